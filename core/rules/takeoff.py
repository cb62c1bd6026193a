"""What a takeoff is not exact enough to settle."""

import math
from dataclasses import replace

from ..base.formatting import format_amount, format_feet, format_list, format_sentence
from ..gis.units import round_half_up
from ..model.findings import RULED_OUT, TRIGGER_KINDS, RuleKind, RuleTopic, Status
from ..model.needs import DECISION
from ..model.plan import IMPERVIOUS_ROLES, Role
from .context import RuleContext
from .rule import Findings, Rule, RuleResult, rule
from .scope import size_is_in_doubt


def _takeoff_error(context: RuleContext, rests_on: tuple[str, ...], value: float, unit: str) -> float:
    """How far a figure may be off, as far as it was taken off a sheet."""
    shares = context.taken_off.error_shares if context.taken_off else {}
    if unit == "ft":
        share = max(shares.get(role, 0) if role in rests_on else 0 for role in (Role.DRIVES, Role.CHANNELS))
        return round_half_up(share * value, 1)
    if unit != "sq ft":
        return 0
    if Role.DISTURBED in rests_on and value == context.disturbed_sqft:
        return math.ceil(shares.get(Role.DISTURBED, 0) * value)
    surfaces = zip(IMPERVIOUS_ROLES, (context.ledger.proposed, context.ledger.existing), strict=True)
    return math.ceil(sum(shares.get(role, 0) * shape.area for role, shape in surfaces if role in rests_on))


def with_takeoff_doubts(
    rule: Rule, result: RuleResult, context: RuleContext, findings: Findings
) -> RuleResult:
    """Withhold a "no" that rests on a doubtful size, and flag a trigger within the takeoff's error."""
    figure, value = result.figure, result.value
    is_settled = result.status in (Status.APPLIES, Status.DOES_NOT_APPLY)
    is_measured = figure and value and figure.unit in ("ft", "sq ft") and context.sent.keys() & rule.rests_on
    is_a_no = (
        result.status in RULED_OUT if is_measured else rule.kind is RuleKind.STRIP and result.shape is None
    )
    if is_a_no and size_is_in_doubt(context, findings):
        doubt = "but the plan's size is in doubt, so this is not settled"
        return replace(result, status=Status.UNKNOWN, needs=(DECISION,)).with_sentence(doubt)
    if is_measured and result.status is Status.APPLIES and size_is_in_doubt(context, findings):
        result = result.with_sentence("that rests on the plan's size, which is in doubt")
    if not (context.taken_off and is_settled and rule.kind in TRIGGER_KINDS.values() and figure and value):
        return result
    error = _takeoff_error(context, rule.rests_on, value, figure.unit)
    if figure.holds_for(value - error) == figure.holds_for(value + error):
        return result
    amount = format_amount(error, figure.unit)
    doubt = f"taken off a sheet, it may be out by {amount}, which could cross the threshold"
    return replace(result, status=Status.FLAG).with_sentence(doubt)


@rule(
    "Figures within the takeoff's error",
    "14.11(1)(a)",
    RuleKind.LIMIT,
    "site",
    "disturbed",
    *IMPERVIOUS_ROLES,
    topic=RuleTopic.TAKEOFF,
)
def takeoff_error(context: RuleContext, findings: Findings) -> RuleResult | None:
    """Flag the other thresholds that the error could cross. Triggers flag themselves."""
    if context.taken_off is None:
        return None
    near = [
        f"{finding.subject} ({finding.clause}), at {finding.value_text} against "
        f"{format_amount(finding.threshold, finding.unit)}"
        for finding in findings.values()
        if finding.kind not in TRIGGER_KINDS.values() and finding.value and finding.margin is not None
        if (error := _takeoff_error(context, tuple(finding.basis), finding.value, finding.unit))
        and abs(finding.margin) <= error
    ]
    strip_ft = float(context.figures["strip_ft"])
    if not context.disturbed.is_empty and Role.DISTURBED in context.taken_off.error_shares:
        apart_ft = context.strip.property_lines.distance(context.disturbed)
        if abs(apart_ft - strip_ft) <= context.taken_off.edge_error_ft:
            strip = findings["five_foot_strip"]
            near.append(
                f"{strip.subject} ({strip.clause}), at {apart_ft:.2f} ft against {format_feet(strip_ft)}"
            )
    words = f"the takeoff's error could change the result for {format_list(near)}"
    return RuleResult(Status.FLAG, format_sentence(words)) if near else None
