"""The decisions that one press makes, since a reviewer makes them on most plans and for the same reason."""

from dataclasses import dataclass

from ..model.findings import Finding, RuleKind, Status
from ..model.review import Review
from .next_step import pending_judgments

_OUTSIDE = "The site is in no closed watershed, and does not drain to cold water"


@dataclass(frozen=True)
class QuickAnswer:
    key: str  # the word for it on the command line
    label: str  # which is also the reason that is recorded
    status: Status
    findings: tuple[Finding, ...]  # all that it gives that status


def quick_answers(review: Review, rule: str) -> list[QuickAnswer]:
    """The answers to offer beside one finding."""
    undecided = {finding.rule: finding for finding in review.findings if not finding.decided}
    strips = [f for f in undecided.values() if f.kind is RuleKind.STRIP and f.status is Status.FLAG]
    if grade := undecided.get("strip_grade"):  # where the surfaces were compared, they speak for it
        strips = [*strips, grade] if grade.status is Status.UNKNOWN else []
    waters = (undecided.get(name) for name in ("closed_watershed", "cold_water", "thermal_control"))
    unmapped = [f for f in waters if f and f.status is Status.UNKNOWN]
    is_asked = {"closed_watershed", "cold_water"} <= {finding.rule for finding in unmapped}
    unmeasured = strips if review.settings.as_declared else []
    earlier = (undecided.get("stormwater_cumulative_impervious"),)
    adds_none = [f for f in earlier if f and f.status is Status.FLAG and f.value is None]
    offers = (
        ("restored", "The grade is restored", Status.MET, strips),
        ("clear", "The work stays clear of the line", Status.DOES_NOT_APPLY, unmeasured),
        ("outside", _OUTSIDE, Status.DOES_NOT_APPLY, unmapped if is_asked else []),
        ("covered", "No earlier surface needs a permit", Status.DOES_NOT_APPLY, adds_none),
        ("approve", "The materials and the design are adequate", Status.MET, pending_judgments(review)),
    )
    return [
        QuickAnswer(key, label, status, tuple(findings))
        for key, label, status, findings in offers
        if any(finding.rule == rule for finding in findings)
    ]
