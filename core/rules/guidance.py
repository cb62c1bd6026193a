"""County guidance that bears on a plan but is not in Chapter 14."""

from ..base.wording import amount, listed
from ..gis.shapes import sqft
from ..model.findings import Permit, Status
from ..model.needs import describe_need
from ..model.review import Guidance
from ..ordinance.guidance import (
    CLOSED_SOURCE,
    GLOSSES,
    GREEN_CAPTURE_IN,
    GREEN_OVER_EXISTING_PCT,
    GREEN_SOURCE,
    MIXED_SITE,
    PERMITS_SOURCE,
    SECURITY,
    STEEP_SLOPE_CITY,
    STEEP_SLOPE_PCT,
    STEEP_SLOPE_SOURCE,
    Gloss,
)
from .case import Case
from .permits import permit_rulings
from .rule import DECLARED, Found


def county_guidance(context: Case, findings: Found) -> tuple[Guidance, ...]:
    """Each item of county guidance that bears on this plan."""
    items = (
        _shoreland(context),
        _green_infrastructure(context, findings),
        _depression(context),
        _steep_slopes(context),
    )
    glosses = (
        Guidance(gloss.topic, gloss.title, Status.APPLIES, gloss.words, gloss.source)
        for gloss in _glosses(findings)
    )
    return (*(item for item in items if item), *glosses)


def _glosses(findings: Found) -> list[Gloss]:
    in_play = {
        rule.gloss
        for rule in DECLARED.values()
        if rule.name in findings and findings[rule.name].status in (Status.APPLIES, Status.FLAG)
    }
    glosses = [gloss for gloss in GLOSSES if gloss in in_play]
    is_mixed = all(
        findings[rule].status is Status.APPLIES
        for rule in ("new_development", "redevelopment", "sediment_control")
    )
    needs_a_permit = any(ruling.permit is Permit.REQUIRED for ruling in permit_rulings(findings).values())
    return glosses + ([MIXED_SITE] if is_mixed else []) + ([SECURITY] if needs_a_permit else [])


def _shoreland(context: Case) -> Guidance:
    nouns = {"streams": "stream", "lakes": "lake", "wetlands": "wetland", "floodplain": "floodplain"}
    near, unmapped = [], []
    for layer, noun in nouns.items():
        nearest = context.shores[layer]
        if layer == "streams" and not nearest.near and context.shores["trout_streams"].near:
            nearest = context.shores["trout_streams"]
        name = nearest.name if nearest.name and layer in ("streams", "lakes") else f"a mapped {noun}"
        if nearest.near:
            near.append(
                f"{amount(nearest.distance_ft, 'ft')} from {name}" if nearest.distance_ft else f"in {name}"
            )
        elif not nearest.mapped:
            unmapped.append(layer)
    permit = "a Chapter 11 shoreland permit"
    unchecked = f"we have no map of {listed(unmapped, 'or')} there"
    if near:
        status, message = Status.FLAG, f"The work is {listed(near)}, so it may need {permit}"
        message += f"; {unchecked}." if unmapped else "."
    elif unmapped:
        status, message = (
            Status.UNKNOWN,
            f"The work may need {permit}, whatever Chapter 14 requires: {unchecked}.",
        )
    else:
        status = Status.DOES_NOT_APPLY
        message = "The work is outside the floodplain and the zones along mapped streams, lakes and wetlands."
    return Guidance("shoreland", "Shoreland permit", status, message, PERMITS_SOURCE)


def _green_infrastructure(context: Case, findings: Found) -> Guidance | None:
    redevelopment = findings["redevelopment"]
    if redevelopment.status is Status.DOES_NOT_APPLY:
        return None
    before, after = sqft(context.ledger.existing), sqft(context.ledger.standing)
    test = f"more than {GREEN_OVER_EXISTING_PCT}% of the existing impervious area"
    duty = f"capture the first {amount(GREEN_CAPTURE_IN, 'in')} with green infrastructure"
    areas = f"{amount(after, 'sq ft')} impervious where there was {amount(before, 'sq ft')}"
    if redevelopment.status is not Status.APPLIES or context.impervious_needs:
        needs = listed(map(describe_need, context.impervious_needs or redevelopment.needs))
        status, message = (
            Status.UNKNOWN,
            f"Redevelopment that leaves {test} must {duty}; the review needs {needs}.",
        )
    elif 100 * after > GREEN_OVER_EXISTING_PCT * before:
        status = Status.FLAG
        message = (
            f"The redevelopment leaves {areas}; that is {test}, so under a stormwater permit it must {duty}."
        )
    else:
        status, message = Status.DOES_NOT_APPLY, f"The redevelopment leaves {areas}, which is not {test}."
    return Guidance("green_infrastructure", "Green infrastructure", status, message, GREEN_SOURCE)


def _depression(context: Case) -> Guidance | None:
    if not context.dem_watersheds:
        return None
    largest = max(context.dem_watersheds, key=lambda watershed: watershed.site_sqft)
    figure = context.figures["closed_watershed_sqft"]
    agree = figure.holds_for(largest.pond_sqft) == figure.holds_for(largest.watershed_sqft)
    message = (
        f"The county's manual holds the depression against {amount(figure.value, 'sq ft')}, and the "
        f"ordinance its watershed. Here the depression covers {amount(largest.pond_sqft, 'sq ft')} and the "
        f"watershed {amount(largest.watershed_sqft, 'sq ft')}, so the two {'agree' if agree else 'disagree'}."
    )
    status = Status.DOES_NOT_APPLY if agree else Status.FLAG
    return Guidance("depression", "Size of the depression", status, message, CLOSED_SOURCE)


def _steep_slopes(context: Case) -> Guidance | None:
    if not any(place.is_called(STEEP_SLOPE_CITY) for place in context.municipalities):
        return None
    slopes = context.grading.existing_slopes if context.grading else None
    message = f"The {STEEP_SLOPE_CITY} adds a permit trigger for {STEEP_SLOPE_PCT}% slopes; "
    if slopes is None:
        status, message = Status.UNKNOWN, message + "the review needs a DEM to measure them."
    else:
        steep = amount(slopes.over_12_pct_sqft, "sq ft")
        status, message = Status.FLAG, message + f"{steep} of the disturbed area is steeper than that."
    return Guidance("steep_slopes", "Steep slopes", status, message, STEEP_SLOPE_SOURCE)
