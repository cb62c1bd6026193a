"""What a takeoff from a PDF sheet is not exact enough to settle."""

import math
from dataclasses import replace

from ..base.wording import amount, listed, sentence
from ..gis.grid import round_half_up
from ..model.findings import TRIGGER_KINDS, Kind, RuleTopic, Status
from ..model.plan import IMPERVIOUS_ROLES, Role
from .case import Case
from .rule import Found, Result, Rule, rule


def _error(case: Case, rests_on: tuple[str, ...], value: float, unit: str) -> float:
    """How far a figure may be off, as far as it was taken off a sheet."""
    shares = case.taken_off.error_shares if case.taken_off else {}
    if unit == "ft":
        share = max(
            (shares.get(role, 0) for role in (Role.DRIVES, Role.CHANNELS) if role in rests_on), default=0
        )
        return round_half_up(share * value, 1)
    if unit != "sq ft":
        return 0
    if Role.DISTURBED in rests_on and value == case.disturbed_sqft:
        return math.ceil(shares.get(Role.DISTURBED, 0) * value)
    areas = case.ledger.proposed.area, case.ledger.existing.area
    errors = [
        shares.get(role, 0) * area
        for role, area in zip(IMPERVIOUS_ROLES, areas, strict=True)
        if role in rests_on
    ]
    return math.ceil(sum(errors))


def within_error(rule: Rule, result: Result, case: Case) -> Result:
    """A trigger that the method's error could turn either way is the reviewer's to settle."""
    figure, value = result.figure, result.value
    is_settled = result.status in (Status.APPLIES, Status.DOES_NOT_APPLY)
    if not (case.taken_off and is_settled and rule.kind in TRIGGER_KINDS.values() and figure and value):
        return result
    error = _error(case, rule.rests_on, value, figure.unit)
    if figure.holds_for(value - error) == figure.holds_for(value + error):
        return result
    doubt = (
        f"taken off a sheet, it may be out by {amount(error, figure.unit)}, which could cross the threshold"
    )
    return replace(result, status=Status.FLAG).adding(doubt)


@rule(
    "Figures within the takeoff's error",
    "14.11(1)(a)",
    Kind.LIMIT,
    "site",
    "disturbed",
    *IMPERVIOUS_ROLES,
    topic=RuleTopic.TAKEOFF,
)
def takeoff_error(case: Case, found: Found) -> Result | None:
    """For thresholds other than the triggers, which flag themselves."""
    if case.taken_off is None:
        return None
    near = [
        (
            f"{finding.subject} ({finding.clause}), at {finding.value_text} against "
            f"{amount(finding.threshold, finding.unit)}"
        )
        for finding in found.values()
        if finding.kind not in TRIGGER_KINDS.values() and finding.value and finding.margin is not None
        if (error := _error(case, tuple(finding.basis), finding.value, finding.unit))
        and abs(finding.margin) <= error
    ]
    strip_ft = float(case.figures["strip_ft"])
    if not case.disturbed.is_empty and Role.DISTURBED in case.taken_off.error_shares:
        apart_ft = case.strip.property_lines.distance(case.disturbed)
        if abs(apart_ft - strip_ft) <= case.taken_off.edge_error_ft:
            five = found["five_foot_strip"]
            near.append(
                f"{five.subject} ({five.clause}), at {apart_ft:.2f} ft against {amount(strip_ft, 'ft')}"
            )
    words = f"the takeoff's error could change the result for {listed(near)}"
    return Result(Status.FLAG, sentence(words)) if near else None
