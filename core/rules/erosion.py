"""When an erosion control permit is required: 14.06."""

from dataclasses import replace

from ..base.formatting import format_amount, format_feet, format_list, format_sqft
from ..gis.units import round_half_up, tenth_ft
from ..model.findings import RuleKind, RuleTopic, Status
from ..model.plan import Role
from ..ordinance.figures import Figure
from .context import RuleContext
from .rule import (
    Findings,
    RuleResult,
    check_trigger,
    format_limit,
    needs_reviewer,
    rule,
    statuses_of,
    those_that_hold,
    unknown_result,
    unless_site_is_partial,
)

SHOW_OR_CORRECT = "Show it on the plan, or correct the application."


@rule("Disturbed area", "14.06(1)", RuleKind.EROSION_TRIGGER, "disturbed", topic=RuleTopic.DISTURBED)
def erosion_disturbed_area(context: RuleContext, findings: Findings) -> RuleResult:
    figure = context.figures["erosion_disturbed_sqft"]
    result = disturbance_trigger("The work disturbs", context, findings, figure)
    if off_site := context.measures["disturbed_off_site_sqft"]:
        result = result.with_sentence(f"that includes {format_sqft(off_site)} off the site")
    return result.with_shape(context.disturbed)


def disturbance_trigger(subject: str, context: RuleContext, findings: Findings, figure: Figure) -> RuleResult:
    """Hold the disturbed area against a threshold. Paving outside the limits can turn a "no" into a flag."""
    result = check_trigger(subject, context.disturbed_sqft, figure)
    if result.status is Status.APPLIES or not figure.holds_for(context.disturbed_or_paved_sqft):
        return unless_site_is_partial(result, findings)
    with_paving = format_sqft(context.disturbed_or_paved_sqft)
    beyond = f"with the surface proposed outside the limits, it would be {with_paving}"
    result = replace(result, status=Status.FLAG).with_sentence(beyond)
    return result.while_open(findings, "work_outside_limits")


@rule("Cut and fill", "14.06(2)", RuleKind.EROSION_TRIGGER)
def erosion_earthwork(context: RuleContext, findings: Findings) -> RuleResult:
    figure = context.figures["erosion_earthwork_cy"]
    cut, fill = context.cut_and_fill_cy
    total = context.measures["earthwork_cy"]
    measured_in_part = (context.grading and context.grading.covered_earthwork_cy) or 0.0
    if total is None:
        known = round_half_up(max((cut or 0) + (fill or 0), measured_in_part), 1)
        if figure.holds_for(known):
            return check_trigger("The part of the cut and fill that is known already comes to", known, figure)
        needs = those_that_hold({"cut_cy": cut is None, "fill_cy": fill is None})
        return unknown_result("The volume of earthwork is not known", *needs, figure=figure)
    source = "Measured" if context.earthwork_is_measured else "Declared"
    parts = (
        f"{source} cut of {format_amount(cut, 'cu yd')} and fill of {format_amount(fill, 'cu yd')} come to"
    )
    if not figure.holds_for(total) and figure.holds_for(measured_in_part):
        parts, total = "The part that the finished grade covers already moves", measured_in_part
    result = check_trigger(parts, total, figure)
    declared = {"cut": context.facts.cut_cy, "fill": context.facts.fill_cy}
    stated = [f"{format_amount(cy, 'cu yd')} of {word}" for word, cy in declared.items() if cy is not None]
    if stated and context.earthwork_is_measured:
        result = result.with_sentence(f"the application declares {format_list(stated)}")
    return unless_site_is_partial(result, findings)


@rule("Open channel disturbed", "14.06(3)", RuleKind.EROSION_TRIGGER, "channels", topic=RuleTopic.CHANNELS)
def erosion_channel(context: RuleContext, findings: Findings) -> RuleResult:
    figure, feet = context.figures["erosion_channel_ft"], context.measures["channel_disturbed_ft"]
    if feet is None:
        return unknown_result("The length of open channel disturbed is not known", "channels", figure=figure)
    if context.channel is None:
        result = check_trigger("The declared length of open channel disturbed is", feet, figure)
        return unless_site_is_partial(result, findings)
    if conflict := _flag_empty_layer(context.sent[Role.CHANNELS], context.facts.channel_disturbed_ft, figure):
        return conflict
    result = check_trigger("The open channel inside the disturbed area runs", feet, figure)
    return unless_site_is_partial(result, findings).with_shape(context.channel.shape)


@rule("New road or drive", "14.06(4)", RuleKind.EROSION_TRIGGER, "drives", topic=RuleTopic.DRIVES)
def erosion_drive(context: RuleContext, findings: Findings) -> RuleResult:
    figure, feet = context.figures["erosion_drive_ft"], context.measures["longest_drive_ft"]
    if feet is None:
        return unknown_result("The length of new roads and drives is not known", "drives", figure=figure)
    if context.drive is None:
        result = check_trigger("The declared length of the longest new drive is", feet, figure)
        return unless_site_is_partial(result, findings)
    if conflict := _flag_empty_layer(context.sent[Role.DRIVES], context.facts.longest_drive_ft, figure):
        return conflict
    runs = "runs" if context.drive.exact else "runs at least"
    result = check_trigger(f"The longest new drive {runs}", feet, figure)
    return unless_site_is_partial(result, findings).with_shape(context.drive.shape)


def _flag_empty_layer(features: int, declared_ft: float | None, figure: Figure) -> RuleResult | None:
    """An empty layer means none, but gives a flag where the declared length would trigger a permit."""
    if features or declared_ft is None or not figure.holds_for(tenth_ft(declared_ft)):
        return None
    declared, limit = format_feet(declared_ft), format_limit(figure)
    message = f"The plan shows none, yet {declared} is declared, which is {limit}."
    return RuleResult(Status.FLAG, message, figure=figure, remedy=SHOW_OR_CORRECT)


def plat_trigger(context: RuleContext) -> RuleResult:
    """Whether the development needs a plat, which triggers both permits."""
    if context.facts.plat is None:
        return unknown_result("The application does not say whether the development needs a plat", "plat")
    if context.facts.plat:
        return RuleResult(Status.APPLIES, "The development needs a plat.")
    return RuleResult(Status.DOES_NOT_APPLY, "The application says that no plat is needed.")


@rule("Plat (erosion control)", "14.06(5)", RuleKind.EROSION_TRIGGER, "plat", subject="the plat")
def erosion_plat(context: RuleContext, findings: Findings) -> RuleResult:
    return plat_trigger(context)


@rule(
    "High risk of erosion",
    "14.06(6)",
    RuleKind.QUESTION,
    "site",
    "disturbed",
    judgment=True,
    requires_permit="erosion",
)
def erosion_discretion(context: RuleContext, findings: Findings) -> RuleResult | None:
    if Status.APPLIES in statuses_of(findings, RuleKind.EROSION_TRIGGER):
        return None
    return needs_reviewer(
        "Staff may require an erosion control permit for smaller work that puts soil or water at risk."
    )
