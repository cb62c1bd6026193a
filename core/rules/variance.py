"""A standard as the director has relaxed it: 14.17."""

from decimal import Decimal

from ..model.findings import RULED_OUT, STANDARD_KINDS, Decision, Finding, RuleKind, Status
from ..ordinance.figures import Figure

_SECTIONS = ("14.11", "14.12")
_STANDARDS = (*STANDARD_KINDS.values(), RuleKind.LIMIT, RuleKind.RUNOFF, RuleKind.STRIP)


def can_be_varied(finding: Finding) -> bool:
    """Whether it is a standard that reaches the project: no permit, fee or fact such as where a site lies."""
    is_standard = finding.clause.startswith(_SECTIONS) and finding.kind in _STANDARDS
    return is_standard and finding.computed_status not in RULED_OUT


def has_limit(finding: Finding) -> bool:
    """Whether the finding holds a value against a limit of the ordinance, which a variance can replace."""
    is_ordinances = finding.threshold is not None and not finding.is_offices_threshold
    return finding.kind is RuleKind.LIMIT and is_ordinances


def meets_limit(finding: Finding, value: float, limit: float) -> bool:
    """Whether a value would meet that limit, by the finding's own comparison."""
    return Figure("", "", Decimal(str(limit)), "", comparison=finding.comparison).holds_for(value)


def status_under_variance(variance: Decision, finding: Finding) -> Status:
    """The finding's status under a variance.

    With a new limit, each round is held to it. Without one, a changed plan goes back to the reviewer.
    """
    computed, limit = finding.computed_status, variance.terms.limit if variance.terms else None
    if finding.judgment or computed not in (Status.NOT_MET, Status.FLAG):
        return computed
    if limit is not None and finding.value is not None and has_limit(finding):
        return Status.MET if meets_limit(finding, finding.value, limit) else computed
    if variance.changed:
        return Status.FLAG
    return Status.APPLIES if finding.kind in STANDARD_KINDS.values() else Status.MET
