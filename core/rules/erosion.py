"""When an erosion control permit is required: 14.06."""

from dataclasses import replace

from ..base.formatting import format_amount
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
    unknown_result,
    unless_site_is_partial,
)


@rule("Disturbed area", "14.06(1)", RuleKind.EROSION_TRIGGER, "disturbed", topic=RuleTopic.DISTURBED)
def erosion_disturbed_area(context: RuleContext, findings: Findings) -> RuleResult:
    result = disturbance_trigger("The work disturbs", context, context.figures["erosion_disturbed_sqft"])
    off_site = context.measures["disturbed_off_site_sqft"]
    off_site_remark = f"that includes {format_amount(off_site, 'sq ft')} off the site" if off_site else ""
    return unless_site_is_partial(result.with_sentence(off_site_remark), findings).with_shape(
        context.disturbed
    )


def disturbance_trigger(subject: str, context: RuleContext, figure: Figure) -> RuleResult:
    """Hold the disturbed area against a threshold.

    Limits drawn too tight to hold the plan's own paving give a flag, never a "no".
    """
    result = check_trigger(subject, context.disturbed_sqft, figure)
    if result.status is Status.APPLIES or not figure.holds_for(context.ledger.disturbed_or_paved_sqft):
        return result
    with_paving = format_amount(context.ledger.disturbed_or_paved_sqft, "sq ft")
    beyond = f"with the surface proposed outside the limits, it would be {with_paving}"
    return replace(result, status=Status.FLAG).with_sentence(beyond)


@rule("Cut and fill", "14.06(2)", RuleKind.EROSION_TRIGGER)
def erosion_earthwork(context: RuleContext, findings: Findings) -> RuleResult:
    figure = context.figures["erosion_earthwork_cy"]
    cut, fill = context.cut_and_fill_cy
    total = context.measures["earthwork_cy"]
    if total is None:
        known = round_half_up(max((cut or 0) + (fill or 0), _measured_in_part_cy(context)), 1)
        if figure.holds_for(known):
            return check_trigger("The part of the cut and fill that is known already comes to", known, figure)
        needs = [key for key, volume in (("cut_cy", cut), ("fill_cy", fill)) if volume is None]
        return unknown_result("The volume of earthwork is not known", *needs, figure=figure)
    source = "Measured" if context.earthwork_is_measured else "Declared"
    parts = (
        f"{source} cut of {format_amount(cut, 'cu yd')} and fill of {format_amount(fill, 'cu yd')} come to"
    )
    if not figure.holds_for(total) and figure.holds_for(_measured_in_part_cy(context)):
        parts, total = "The part that the finished grade covers already moves", _measured_in_part_cy(context)
    return unless_site_is_partial(
        check_trigger(parts, total, figure).with_sentence(_describe_declared_earthwork(context)), findings
    )


def _measured_in_part_cy(context: RuleContext) -> float:
    return (context.grading and context.grading.covered_earthwork_cy) or 0.0


def _describe_declared_earthwork(context: RuleContext) -> str:
    declared = {"cut": context.facts.cut_cy, "fill": context.facts.fill_cy}
    stated = [
        f"{format_amount(volume, 'cu yd')} of {word}"
        for word, volume in declared.items()
        if volume is not None
    ]
    return (
        f"the application declares {' and '.join(stated)}" if stated and context.earthwork_is_measured else ""
    )


@rule("Open channel disturbed", "14.06(3)", RuleKind.EROSION_TRIGGER, "channels", topic=RuleTopic.CHANNELS)
def erosion_channel(context: RuleContext, findings: Findings) -> RuleResult:
    figure, feet = context.figures["erosion_channel_ft"], context.measures["channel_disturbed_ft"]
    if feet is None:
        return unknown_result("The length of open channel disturbed is not known", "channels", figure=figure)
    if context.channel is None:
        return unless_site_is_partial(
            check_trigger("The declared length of open channel disturbed is", feet, figure), findings
        )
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
        return unless_site_is_partial(
            check_trigger("The declared length of the longest new drive is", feet, figure), findings
        )
    if conflict := _flag_empty_layer(context.sent[Role.DRIVES], context.facts.longest_drive_ft, figure):
        return conflict
    runs = "runs" if context.drive.exact else "runs at least"
    return unless_site_is_partial(
        check_trigger(f"The longest new drive {runs}", feet, figure), findings
    ).with_shape(context.drive.shape)


def _flag_empty_layer(features: int, declared_ft: float | None, figure: Figure) -> RuleResult | None:
    """A flag where a layer is empty but the declared length would trigger a permit.

    Otherwise an empty layer means none.
    """
    if features or declared_ft is None or not figure.holds_for(tenth_ft(declared_ft)):
        return None
    message = (
        f"The plan shows none, yet {format_amount(declared_ft, 'ft')} is declared, which is "
        f"{format_limit(figure)}."
    )
    return RuleResult(
        Status.FLAG, message, figure=figure, remedy="Show it on the plan, or correct the application."
    )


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
