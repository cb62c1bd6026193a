"""Granting a variance from one standard."""

import re
from dataclasses import replace
from datetime import date
from pathlib import Path

from ..base.errors import ChoiceNeededError, InputError, Remedy
from ..base.formatting import format_amount, format_list
from ..base.progress import SILENT, Progress
from ..model.findings import VARIANCE_FINDINGS, Action, Decision, Finding, VarianceTerms
from ..model.review import Review
from ..rules.variance import can_be_varied, has_limit, meets_limit
from .decide import require_name
from .saved_review import save_entries

_NUMBER = re.compile(r"(?<![\w.(])(\d+(?:\.\d+)?)(?![\d(]|\.\d)")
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
    """Check a variance against 14.17 and save it as a decision on the finding."""
    if not can_be_varied(finding):
        raise InputError(
            f"'{finding.title}' ({finding.clause}) cannot be varied. A variance relaxes only a standard of "
            "14.11 or 14.12 that reaches this project."
        )
    texts = {key: " ".join(getattr(terms, key).split()) for key in (*VARIANCE_FINDINGS, "extent")}
    if lacking := format_list(label.lower() for key, label in VARIANCE_FINDINGS.items() if not texts[key]):
        raise InputError(f"A variance needs all three findings of 14.17(1). Add the one on {lacking}.")
    if not texts["extent"]:
        raise InputError("A variance must say how far it relaxes the standard (14.17(2)). Give its extent.")
    terms = replace(terms, **texts, limit=_relaxed_limit(finding, terms))
    name, day = require_name(name), granted_on or date.today()
    decision = Decision(finding.rule, Action.VARY, None, name, day, terms.extent, finding.basis, terms=terms)
    return save_entries(folder, decision, progress=progress)


def candidate_limits(extent: str, finding: Finding) -> list[float]:
    """The numbers in a variance's extent that could be the relaxed limit: "82% in place of 90%" has one."""
    numbers = dict.fromkeys(map(float, _NUMBER.findall(_CLAUSE.sub("", extent))))
    return [number for number in numbers if number != finding.threshold] if has_limit(finding) else []


def _relaxed_limit(finding: Finding, terms: VarianceTerms) -> float | None:
    """The variance's new limit, as given or as its extent states it. It must relax the standard."""
    if not has_limit(finding) or finding.threshold is None:
        if terms.limit is not None:
            raise InputError(f"'{finding.title}' has no figure to relax. Give its extent in words alone.")
        return None
    numbers = candidate_limits(terms.extent, finding) if terms.limit is None else [terms.limit]
    if len(numbers) > 1:
        choices = format_list((format_amount(number, finding.unit) for number in numbers), "or")
        remedy = Remedy("Give --limit.", "Type the new limit.")
        raise ChoiceNeededError(f"The new limit could be {choices}.", remedy)
    if not numbers:
        return None
    limit = numbers[0]
    if not 0 <= limit < float("inf") or meets_limit(finding, limit, finding.threshold):
        raise ChoiceNeededError(
            f"{format_amount(limit, finding.unit)} would not relax the standard, which "
            f"{finding.threshold_text}.",
            Remedy("Give the new limit with --limit.", "Type the new limit."),
        )
    return limit
