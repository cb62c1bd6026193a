"""A standard as the director has relaxed it: 14.17."""

from dataclasses import replace
from decimal import Decimal

from ..model.findings import RULED_OUT, STANDARD_KINDS, Decision, Finding, LimitSource, RuleKind, Status
from ..ordinance.figures import Figure

_SECTIONS = ("14.11", "14.12")
_DRAWN_FIGURES = ("14.11(1)", "14.11(1)(a)")
_STANDARDS = (*STANDARD_KINDS.values(), RuleKind.LIMIT, RuleKind.RUNOFF, RuleKind.STRIP)


def is_variable_standard(clause: str, kind: RuleKind) -> bool:
    """Whether it is a standard that can be varied: no permit, fee or fact such as where a site lies."""
    return clause.startswith(_SECTIONS) and kind in _STANDARDS


def can_be_varied(finding: Finding) -> bool:
    """Whether it is such a standard and reaches the project. A figure that is wrong is corrected instead."""
    is_arithmetic = finding.clause in _DRAWN_FIGURES or finding.clause.startswith("14.12(1)")
    is_standard = is_variable_standard(finding.clause, finding.kind) and not is_arithmetic
    return is_standard and finding.rule != "soil_loss_slope" and finding.computed_status not in RULED_OUT


def has_limit(finding: Finding) -> bool:
    """Whether the finding holds a value against a limit of the ordinance, which a variance can replace."""
    is_ordinances = finding.threshold is not None and not finding.is_offices_threshold
    return finding.kind is RuleKind.LIMIT and is_ordinances


def meets_limit(finding: Finding, value: float, limit: float) -> bool:
    """Whether a value would meet that limit, by the finding's own comparison."""
    return Figure("", "", Decimal(str(limit)), "", comparison=finding.comparison).holds_for(value)


def set_aside_doubted_limit(decision: Decision, finding: Finding) -> Decision:
    """The decision with any doubted limit set aside, unless the finding was saved with a result under it."""
    terms = decision.terms
    if terms is None or not terms.is_limit_in_doubt or any(made.terms == terms for made in finding.history):
        return decision
    return replace(decision, terms=replace(terms, limit_source=LimitSource.SET_ASIDE))


def status_under_variance(variance: Decision, finding: Finding) -> Status:
    """The finding's status under a variance.

    With a new limit, each round is held to it. Without one, a changed plan goes back to the reviewer.
    """
    computed, terms = finding.computed_status, variance.terms
    if finding.judgment or computed not in (Status.NOT_MET, Status.FLAG):
        return computed
    if terms and terms.limit is not None and finding.value is not None and has_limit(finding):
        is_met = meets_limit(finding, finding.value, terms.limit)
        if terms.limit_source is LimitSource.SET_ASIDE:  # it passes only what the words alone would too
            return Status.MET if is_met and not variance.changed else Status.FLAG
        return Status.MET if is_met else computed
    if variance.changed:
        return Status.FLAG
    return Status.APPLIES if finding.kind in STANDARD_KINDS.values() else Status.MET
