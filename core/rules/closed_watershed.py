"""Whether the site lies in a closed watershed, permit or no permit: 14.04 and 14.12(2)(g)."""

from ..base.wording import amount, sentence
from ..model.findings import Kind, OnSheet, RuleTopic, Status
from .case import Case
from .rule import Found, Result, rule, unknown, yours

_DISTURBED = "of the disturbed area"


@rule(
    "Historically closed area",
    '14.04, "Closed watershed"',
    Kind.QUESTION,
    "site",
    judgement=True,
    topic=RuleTopic.WATERSHED,
    on_sheet=OnSheet.IF_REMARKED,
)
def historically_closed(context: Case, findings: Found) -> Result:
    return yours("Land that has never drained by a surface outlet is a closed watershed if staff find it so.")


@rule(
    "Closed watershed",
    "14.12(2)(g)",
    Kind.WATERSHED,
    "site",
    "closed_watersheds",
    "terrain",
    rests_on_value=False,
    topic=RuleTopic.WATERSHED,
)
def closed_watershed(context: Case, findings: Found) -> Result:
    mapped, drainage, history = context.closed, context.drainage, findings["historically_closed"].status
    if history is Status.APPLIES:
        return Result(Status.APPLIES, "The reviewer found that the site lies in a historically closed area.")
    if mapped.found:
        message = (
            f"A mapped closed watershed takes in {amount(mapped.site_sqft, 'sq ft')} of the site and "
            f"{amount(mapped.disturbed_sqft, 'sq ft')} of the disturbed area."
        )
        from_dem = f" {sentence(words)}" if (words := _describe_dem(context)) else ""
        return Result(
            Status.FLAG,
            message + from_dem,
            mapped.disturbed_sqft,
            unit="sq ft",
            shape=mapped.shape,
            quantity=_DISTURBED,
            to_applicant=message,
        )
    if context.dem_watersheds:
        return _result_from_dem(context)
    if mapped.mapped:
        result = Result(
            Status.DOES_NOT_APPLY, "The site lies in no mapped closed watershed.", 0, unit="sq ft"
        )
        return result.adding(_describe_dem(context))
    need = context.map_need("closed_watersheds")
    if drainage is None:
        return unknown("Whether the site lies in a closed watershed is not known", need)
    if not drainage.sure:
        return unknown("No map of closed watersheds covers the site", need).adding(_describe_dem(context))
    if history is Status.DOES_NOT_APPLY:
        message = "The DEM shows no closed watershed here, and the reviewer found none historically."
        return Result(Status.DOES_NOT_APPLY, message)
    message = (
        "The DEM shows no closed watershed here, but cannot speak for history; the review needs the county's "
        "map, or the reviewer's answer on whether the area is historically closed."
    )
    return Result(Status.UNKNOWN, message, needs=(need,))


def _result_from_dem(context: Case) -> Result:
    doubts = set(context.drainage.doubts if context.drainage else ())
    # Gaps in the DEM blur the figures. Only ground that was never read leaves the answer itself open.
    sure, is_settled = not doubts, doubts <= {"voids", "partial_cover"}
    from_dem = _describe_dem(context)
    message = (
        sentence(f"the county's map shows no closed watershed here, but {from_dem}")
        if context.closed.mapped
        else ""
    )
    return Result(
        Status.FLAG if is_settled or context.closed.mapped else Status.UNKNOWN,
        message or sentence(from_dem),
        context.measures["disturbed_in_closed_watershed_sqft"] if sure else None,
        unit="sq ft",
        shape=context.in_dem_watersheds,
        quantity=_DISTURBED,
        to_applicant=(
            f"Our elevation model {'puts' if sure else 'may put'} part or all of the site in a closed "
            "watershed, which is land with no surface outlet."
        ),
        needs=() if is_settled else ("dem",),
    )


def _describe_dem(context: Case) -> str:
    drainage = context.drainage
    if drainage is None:
        return ""
    doubt = "" if drainage.sure else f". {drainage.why_unsure}"
    if not context.dem_watersheds:
        return "the DEM shows none" if drainage.sure else f"the DEM could not settle it{doubt}"
    outermost = [watershed for watershed in context.dem_watersheds if watershed.parent is None]
    largest = max(outermost or context.dem_watersheds, key=lambda watershed: watershed.site_sqft)
    below = f"{amount(largest.site_below_outlet_sqft, 'sq ft')} of the site"
    if largest.impervious_below_outlet_sqft is not None:
        below += (
            f" and {amount(largest.impervious_below_outlet_sqft, 'sq ft')} of the proposed impervious area"
        )
    others = f" (and more of it in {len(outermost) - 1} more)" if len(outermost) > 1 else ""
    return (
        f"the DEM {'puts' if drainage.sure else 'may put'} {amount(largest.site_sqft, 'sq ft')} of the site "
        f"in a closed watershed{others}, with {amount(largest.disturbed_sqft, 'sq ft')} of the disturbed "
        f"area. Its pond is {amount(largest.depth_ft, 'ft')} deep and covers "
        f"{amount(largest.pond_sqft, 'sq ft')}, with {below} below its outlet at "
        f"{amount(largest.outlet_ft, 'ft')}{doubt}"
    )
