"""What the county's manual and pages say that bears on a plan."""

from ..base.formatting import format_amount, format_feet, format_list, format_sqft
from ..gis.shapes import sqft
from ..model.findings import PermitStatus, Status
from ..model.needs import describe_need
from ..model.review import Guidance
from ..ordinance import guidance as manual
from .context import RuleContext
from .permits import may_need_stormwater_permit, permit_rulings
from .rule import Findings, status_of


def county_guidance(context: RuleContext, findings: Findings) -> tuple[Guidance, ...]:
    """Each item of county guidance that bears on this plan."""
    items = _shoreland(context), _green_infrastructure(context, findings), _depression(context)
    return (*filter(None, (*items, _steep_slopes(context))), *_notes(findings))


def _notes(findings: Findings) -> list[Guidance]:
    of_a_mixed_site = ("new_development", "redevelopment", "sediment_control")
    is_shown = {
        "mixed_site": all(findings[name].status is Status.APPLIES for name in of_a_mixed_site),
        "security": any(
            ruling.permit is PermitStatus.REQUIRED for ruling in permit_rulings(findings).values()
        ),
    }
    return [
        Guidance(note.topic, note.title, Status.APPLIES, note.text, note.source)
        for note in manual.GUIDANCE_NOTES
        if is_shown.get(note.topic) or status_of(findings, note.rule) in (Status.APPLIES, Status.FLAG)
    ]


def _shoreland(context: RuleContext) -> Guidance:
    nouns = {"streams": "stream", "lakes": "lake", "wetlands": "wetland", "floodplain": "floodplain"}
    near, unmapped = [], []
    for layer, noun in nouns.items():
        nearest = context.shores[layer]
        if layer == "streams" and not nearest.near and context.shores["trout_streams"].near:
            nearest = context.shores["trout_streams"]
        name = nearest.name if nearest.name and layer in ("streams", "lakes") else f"a mapped {noun}"
        if nearest.near:
            feet = nearest.distance_ft
            touching = "on" if context.as_declared and layer in ("streams", "lakes") else "in"
            near.append(f"{format_feet(feet)} from {name}" if feet else f"{touching} {name}")
        elif not nearest.mapped:
            unmapped.append(layer)
    permit = "a Chapter 11 shoreland permit"
    unchecked = f"we have no map of {format_list(unmapped, 'or')} there"
    where = f"The {'site' if context.as_declared else 'work'} is {format_list(near)}"
    if context.facts.seeks_shoreland_permit:
        status, message = Status.FLAG, f"The application is for {permit}, which has its own rules and fee. "
        message += "Only once it is approved can it stand in for the erosion control permit (14.08(2)(b))."
        message += f" {where}." if near else ""
    elif near:
        status, message = Status.FLAG, f"{where}, so it may need {permit}"
        message += f"; {unchecked}." if unmapped else "."
    elif unmapped:
        status = Status.UNKNOWN
        why = unchecked if context.located else "we have not located the site on our maps"
        message = f"Work near water may need {permit}. We could not check that, since {why}."
    else:
        status = Status.DOES_NOT_APPLY
        message = "The work is outside the floodplain and the zones along mapped streams, lakes and wetlands."
    return Guidance("shoreland", "Shoreland permit", status, message, manual.PERMITS_SOURCE)


def _green_infrastructure(context: RuleContext, findings: Findings) -> Guidance | None:
    redevelopment = findings["redevelopment"]
    is_moot = context.builds_nothing or not may_need_stormwater_permit(findings)
    if is_moot or redevelopment.status is Status.DOES_NOT_APPLY:
        return None
    before, after = sqft(context.ledger.existing), sqft(context.ledger.standing)
    test = f"more than {manual.GREEN_OVER_EXISTING_PCT}% of the existing impervious area"
    duty = f"capture the first {format_amount(manual.GREEN_CAPTURE_IN, 'in')} with green infrastructure"
    areas = f"{format_sqft(after)} impervious where there was {format_sqft(before)}"
    if redevelopment.status is not Status.APPLIES or context.impervious_needs:
        needs = format_list(map(describe_need, context.impervious_needs or redevelopment.needs))
        status = Status.UNKNOWN
        message = f"Redevelopment that leaves {test} must {duty}. Still needed: {needs}."
    elif 100 * after > manual.GREEN_OVER_EXISTING_PCT * before:
        status = Status.FLAG
        message = f"The redevelopment leaves {areas}. That is {test}, so it must {duty}."
    else:
        status, message = Status.DOES_NOT_APPLY, f"The redevelopment leaves {areas}, which is not {test}."
    return Guidance("green_infrastructure", "Green infrastructure", status, message, manual.GREEN_SOURCE)


def _depression(context: RuleContext) -> Guidance | None:
    if not context.site_watersheds:
        return None
    largest = max(context.site_watersheds, key=lambda watershed: watershed.site_sqft)
    figure = context.figures["closed_watershed_sqft"]
    agree = figure.holds_for(largest.pond_sqft) == figure.holds_for(largest.watershed_sqft)
    message = (
        f"The county's manual applies the {format_sqft(figure.value)} test to the depression, which covers "
        f"{format_sqft(largest.pond_sqft)}. The ordinance applies it to the watershed, which covers "
        f"{format_sqft(largest.watershed_sqft)}. Here the two {'agree' if agree else 'disagree'}."
    )
    status = Status.DOES_NOT_APPLY if agree else Status.FLAG
    return Guidance("depression", "Size of the depression", status, message, manual.CLOSED_SOURCE)


def _steep_slopes(context: RuleContext) -> Guidance | None:
    if not any(place.is_named(manual.STEEP_SLOPE_CITY) for place in context.municipalities):
        return None
    slopes = context.grading.existing_slopes if context.grading else None
    message = f"The {manual.STEEP_SLOPE_CITY} adds a permit trigger for {manual.STEEP_SLOPE_PCT}% slopes; "
    if slopes is None:
        status, message = Status.UNKNOWN, message + "the review needs an elevation model to measure them."
    else:
        steep = format_sqft(slopes.over_12_pct_sqft)
        status, message = Status.FLAG, message + f"{steep} of the disturbed area is steeper than that."
    return Guidance("steep_slopes", "Steep slopes", status, message, manual.STEEP_SLOPE_SOURCE)
