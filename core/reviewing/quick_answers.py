"""The decisions that one press makes, since a reviewer makes them on most plans and for the same reason."""

from dataclasses import dataclass

from ..model.findings import RULED_OUT, Finding, Status
from ..model.review import Review
from ..rules.closed_watershed import closed_watershed
from ..rules.cold_water import cold_water
from ..rules.property_line import five_foot_strip, strip_grade
from ..rules.rule import Rule
from ..rules.standards import infiltration, oil_grease, rate_control, thermal_control
from ..rules.stormwater import stormwater_cumulative_impervious
from .lookup import findings_by_rule
from .next_step import pending_judgments

_CLEAR = "The work stays clear of the line"
_OUTSIDE = "The site is in no closed watershed, and does not drain to cold water"


@dataclass(frozen=True)
class QuickAnswer:
    key: str  # the word for it on the command line
    label: str  # which is also the reason that is recorded
    status: Status
    findings: tuple[Finding, ...]  # all that it gives that status


def quick_answers(review: Review, rule: str) -> list[QuickAnswer]:
    """The answers to offer beside one finding."""

    def left_as(status: Status, *rules: Rule) -> list[Finding]:
        found = findings_by_rule(review, lambda one: one in rules)
        return [f for f in found if f.status is f.computed_status is status]

    strips = left_as(Status.FLAG, five_foot_strip)
    if (grade := review.findings_by_id.get(strip_grade.name)) and not grade.decided:  # which speaks for it
        strips = [*strips, grade] if grade.status is Status.UNKNOWN else []
    is_unmapped = len(left_as(Status.UNKNOWN, closed_watershed, cold_water)) == 2
    waters = left_as(Status.UNKNOWN, closed_watershed, cold_water, thermal_control) if is_unmapped else []
    adds_none = [f for f in left_as(Status.FLAG, stormwater_cumulative_impervious) if f.value is None]
    is_open_ground = review.findings_by_id[closed_watershed.name].status in RULED_OUT
    spared = left_as(Status.FLAG, rate_control, *[infiltration] if is_open_ground else [])
    offers = (
        ("restored", "The grade is restored", Status.MET, strips),
        ("clear", _CLEAR, Status.DOES_NOT_APPLY, strips if review.settings.as_declared else []),
        ("outside", _OUTSIDE, Status.DOES_NOT_APPLY, waters),
        ("covered", "No earlier surface needs a permit", Status.DOES_NOT_APPLY, adds_none),
        ("exempt", "The work is exempt as redevelopment", Status.EXEMPT, spared),
        ("clean", "Oil or grease is not likely", Status.DOES_NOT_APPLY, left_as(Status.FLAG, oil_grease)),
        ("approve", "The materials and the design are adequate", Status.MET, pending_judgments(review)),
    )
    return [
        QuickAnswer(key, label, status, tuple(findings))
        for key, label, status, findings in offers
        if any(finding.rule == rule for finding in findings)
    ]
