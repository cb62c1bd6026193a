"""Granting a variance from one standard."""

import re
from dataclasses import replace
from datetime import date
from pathlib import Path

from ..base.errors import Advice, ChoiceNeededError, InputError
from ..base.progress import SILENT, Progress
from ..base.wording import amount, listed
from ..model.findings import VARIANCE_FINDINGS, Action, Decision, Finding, VarianceTerms
from ..model.review import Review
from ..rules.variance import can_be_varied, has_a_limit, holds
from .decide import signed
from .saved import enter

_FIGURE = re.compile(r"(?<![\w.(])(\d+(?:\.\d+)?)(?![\d(]|\.\d)")
_CLAUSE = re.compile(r"\b14\.\d\d(\(\w+\))*")


def grant_variance(
    folder: Path,
    finding: Finding,
    terms: VarianceTerms,
    *,
    name: str,
    granted_on: date | None = None,
    progress: Progress = SILENT,
) -> Review:
    if not can_be_varied(finding):
        raise InputError(
            f"'{finding.title}' ({finding.clause}) cannot be varied. A variance relaxes only a standard of "
            "14.11 or 14.12 that reaches this project."
        )
    said = {key: " ".join(getattr(terms, key).split()) for key in (*VARIANCE_FINDINGS, "extent")}
    if lacking := [label.lower() for key, label in VARIANCE_FINDINGS.items() if not said[key]]:
        raise InputError(
            f"A variance needs all three findings of 14.17(1). Add the one on {listed(lacking)}."
        )
    if not said["extent"]:
        raise InputError("A variance must say how far it relaxes the standard (14.17(2)). Give its extent.")
    terms = replace(terms, **said, limit=_limit(finding, terms))
    decision = Decision(
        finding.rule,
        Action.VARY,
        None,
        signed(name),
        granted_on or date.today(),
        terms.extent,
        finding.basis,
        terms=terms,
    )
    return enter(folder, decision, progress=progress)


def figures_in(extent: str, finding: Finding) -> list[float]:
    """Those that could be the relaxed limit: "82% in place of 90%" has one."""
    figures = dict.fromkeys(map(float, _FIGURE.findall(_CLAUSE.sub("", extent))))
    return [figure for figure in figures if figure != finding.threshold] if has_a_limit(finding) else []


def _limit(finding: Finding, terms: VarianceTerms) -> float | None:
    if not has_a_limit(finding) or finding.threshold is None:
        if terms.limit is not None:
            raise InputError(f"'{finding.title}' has no figure to relax. Give its extent in words alone.")
        return None
    figures = figures_in(terms.extent, finding) if terms.limit is None else [terms.limit]
    if len(figures) > 1:
        choices = listed((amount(figure, finding.unit) for figure in figures), "or")
        raise ChoiceNeededError(
            f"The new limit could be {choices}.", Advice("Give --limit.", "Type the new limit.")
        )
    if figures and not (0 <= figures[0] < float("inf") and not holds(finding, figures[0], finding.threshold)):
        raise ChoiceNeededError(
            f"{amount(figures[0], finding.unit)} would not relax the standard, which "
            f"{finding.threshold_text}.",
            Advice("Give the new limit with --limit.", "Type the new limit."),
        )
    return figures[0] if figures else None
