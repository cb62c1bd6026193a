"""When an erosion control permit is required: 14.06."""

from dataclasses import replace

from ..base.wording import amount
from ..gis.grid import round_half_up, tenth_ft
from ..model.findings import Kind, RuleTopic, Status
from ..model.plan import Role
from ..ordinance.figures import Figure
from .case import Case
from .rule import Found, Result, for_the_whole_site, limit, rule, statuses_of, trigger, unknown, yours


@rule("Disturbed area", "14.06(1)", Kind.EROSION_TRIGGER, "disturbed", topic=RuleTopic.DISTURBED)
def erosion_disturbed_area(context: Case, findings: Found) -> Result:
    result = disturbance_trigger("The work disturbs", context, context.figures["erosion_disturbed_sqft"])
    off_site = context.measures["disturbed_off_site_sqft"]
    off_site_remark = f"that includes {amount(off_site, 'sq ft')} off the site" if off_site else ""
    return for_the_whole_site(result.adding(off_site_remark), findings).about(context.disturbed)


def disturbance_trigger(subject: str, context: Case, figure: Figure) -> Result:
    """Hold the disturbed area against a threshold.

    Limits drawn too tight to hold the plan's own paving give a flag, never a "no".
    """
    result = trigger(subject, context.disturbed_sqft, figure)
    if result.status is Status.APPLIES or not figure.holds_for(context.ledger.disturbed_or_paved_sqft):
        return result
    with_paving = amount(context.ledger.disturbed_or_paved_sqft, "sq ft")
    beyond = f"with the surface proposed outside the limits, it would be {with_paving}"
    return replace(result, status=Status.FLAG).adding(beyond)


@rule("Cut and fill", "14.06(2)", Kind.EROSION_TRIGGER)
def erosion_earthwork(context: Case, findings: Found) -> Result:
    figure = context.figures["erosion_earthwork_cy"]
    cut, fill = context.cut_and_fill_cy
    total = context.measures["earthwork_cy"]
    if total is None:
        known = round_half_up(max((cut or 0) + (fill or 0), _measured_in_part_cy(context)), 1)
        if figure.holds_for(known):
            return trigger("The part of the cut and fill that is known already comes to", known, figure)
        needs = [key for key, volume in (("cut_cy", cut), ("fill_cy", fill)) if volume is None]
        return unknown("The volume of earthwork is not known", *needs, figure=figure)
    source = "Measured" if context.earthwork_is_measured else "Declared"
    parts = f"{source} cut of {amount(cut, 'cu yd')} and fill of {amount(fill, 'cu yd')} come to"
    if not figure.holds_for(total) and figure.holds_for(_measured_in_part_cy(context)):
        parts, total = "The part that the finished grade covers already moves", _measured_in_part_cy(context)
    return for_the_whole_site(
        trigger(parts, total, figure).adding(_describe_declared_earthwork(context)), findings
    )


def _measured_in_part_cy(context: Case) -> float:
    return (context.grading and context.grading.covered_earthwork_cy) or 0.0


def _describe_declared_earthwork(context: Case) -> str:
    declared = {"cut": context.facts.cut_cy, "fill": context.facts.fill_cy}
    stated = [
        f"{amount(volume, 'cu yd')} of {word}" for word, volume in declared.items() if volume is not None
    ]
    return (
        f"the application declares {' and '.join(stated)}" if stated and context.earthwork_is_measured else ""
    )


@rule("Open channel disturbed", "14.06(3)", Kind.EROSION_TRIGGER, "channels", topic=RuleTopic.CHANNELS)
def erosion_channel(context: Case, findings: Found) -> Result:
    figure, feet = context.figures["erosion_channel_ft"], context.measures["channel_disturbed_ft"]
    if feet is None:
        return unknown("The length of open channel disturbed is not known", "channels", figure=figure)
    if context.channel is None:
        return for_the_whole_site(
            trigger("The declared length of open channel disturbed is", feet, figure), findings
        )
    if conflict := _flag_empty_layer(context.sent[Role.CHANNELS], context.facts.channel_disturbed_ft, figure):
        return conflict
    result = trigger("The open channel inside the disturbed area runs", feet, figure)
    return for_the_whole_site(result, findings).about(context.channel.shape)


@rule("New road or drive", "14.06(4)", Kind.EROSION_TRIGGER, "drives", topic=RuleTopic.DRIVES)
def erosion_drive(context: Case, findings: Found) -> Result:
    figure, feet = context.figures["erosion_drive_ft"], context.measures["longest_drive_ft"]
    if feet is None:
        return unknown("The length of new roads and drives is not known", "drives", figure=figure)
    if context.drive is None:
        return for_the_whole_site(
            trigger("The declared length of the longest new drive is", feet, figure), findings
        )
    if conflict := _flag_empty_layer(context.sent[Role.DRIVES], context.facts.longest_drive_ft, figure):
        return conflict
    runs = "runs" if context.drive.exact else "runs at least"
    return for_the_whole_site(trigger(f"The longest new drive {runs}", feet, figure), findings).about(
        context.drive.shape
    )


def _flag_empty_layer(features: int, declared_ft: float | None, figure: Figure) -> Result | None:
    """A flag where a layer is empty but the declared length would trigger a permit.

    Otherwise an empty layer means none.
    """
    if features or declared_ft is None or not figure.holds_for(tenth_ft(declared_ft)):
        return None
    message = f"The plan shows none, yet {amount(declared_ft, 'ft')} is declared, which is {limit(figure)}."
    return Result(
        Status.FLAG, message, figure=figure, remedy="Show it on the plan, or correct the application."
    )


def plat_trigger(context: Case) -> Result:
    """Whether the development needs a plat, which triggers both permits."""
    if context.facts.plat is None:
        return unknown("The application does not say whether the development needs a plat", "plat")
    if context.facts.plat:
        return Result(Status.APPLIES, "The development needs a plat.")
    return Result(Status.DOES_NOT_APPLY, "The application says that no plat is needed.")


@rule("Plat (erosion control)", "14.06(5)", Kind.EROSION_TRIGGER, "plat", subject="the plat")
def erosion_plat(context: Case, findings: Found) -> Result:
    return plat_trigger(context)


@rule(
    "High risk of erosion",
    "14.06(6)",
    Kind.QUESTION,
    "site",
    "disturbed",
    judgement=True,
    requires_permit="erosion",
)
def erosion_discretion(context: Case, findings: Found) -> Result | None:
    if Status.APPLIES in statuses_of(findings, Kind.EROSION_TRIGGER):
        return None
    return yours(
        "Staff may require an erosion control permit for smaller work that puts soil or water at risk."
    )
