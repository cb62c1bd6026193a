"""Whether the site lies in a closed watershed, permit or no permit: 14.04 and 14.12(2)(g)."""

from dataclasses import replace

from ..base.formatting import format_feet, format_list, format_sentence, format_sqft
from ..model.findings import OnSheet, RuleKind, RuleTopic, Status
from .context import RuleContext
from .rule import Findings, RuleResult, needs_reviewer, rule, unknown_result

_DISTURBED = "of the disturbed area"


@rule(
    "Historically closed area",
    '14.04, "Closed watershed"',
    RuleKind.QUESTION,
    "site",
    judgment=True,
    topic=RuleTopic.WATERSHED,
    on_sheet=OnSheet.IF_REMARKED,
)
def historically_closed(context: RuleContext, findings: Findings) -> RuleResult:
    return needs_reviewer(
        "Land that has never drained by a surface outlet is a closed watershed if staff find it so."
    )


@rule(
    "Closed watershed",
    "14.12(2)(g)",
    RuleKind.WATERSHED,
    "site",
    "closed_watersheds",
    "terrain",
    rests_on_value=False,
    topic=RuleTopic.WATERSHED,
)
def closed_watershed(context: RuleContext, findings: Findings) -> RuleResult:
    mapped, drainage, history = context.closed, context.drainage, findings["historically_closed"].status
    if history is Status.APPLIES:
        message = "The reviewer found that the site lies in a historically closed area."
        return RuleResult(Status.APPLIES, message)
    by_dem = _describe_dem(context)
    if mapped.found:
        message = f"A mapped closed watershed takes in {format_sqft(mapped.site_sqft)} of the site"
        if context.as_declared:
            return RuleResult(Status.FLAG, f"{message}.", shape=mapped.shape)
        message += f" and {format_sqft(mapped.disturbed_sqft)} {_DISTURBED}."
        result = RuleResult(Status.FLAG, message, mapped.disturbed_sqft, unit="sq ft", shape=mapped.shape)
        return replace(result.with_sentence(by_dem), quantity=_DISTURBED, to_applicant=message)
    if context.site_watersheds:
        return _result_from_dem(context)
    if mapped.mapped:
        message = "The site lies in no mapped closed watershed."
        return RuleResult(Status.DOES_NOT_APPLY, message, 0, unit="sq ft").with_sentence(by_dem)
    need = context.need_for_layer("closed_watersheds")
    if drainage is None:
        return unknown_result("Whether the site lies in a closed watershed is not known", need)
    if not drainage.sure:
        return unknown_result("No map of closed watersheds covers the site", need).with_sentence(by_dem)
    if history is Status.DOES_NOT_APPLY:
        message = "The DEM shows no closed watershed here, and the reviewer found none historically."
        return RuleResult(Status.DOES_NOT_APPLY, message)
    message = (
        "The DEM shows no closed watershed here, but the area may be historically closed. That needs the "
        "county's map or the reviewer's decision."
    )
    return RuleResult(Status.UNKNOWN, message, needs=(need,))


def _result_from_dem(context: RuleContext) -> RuleResult:
    doubts = set(context.drainage.doubts if context.drainage else ())
    # Gaps in the DEM blur the figures. Only ground that was never read leaves the answer itself open.
    sure, is_settled = not doubts, doubts <= {"voids", "partial_cover"}
    against_the_map = "the county's map shows no closed watershed here, but " if context.closed.mapped else ""
    return RuleResult(
        Status.FLAG if is_settled or context.closed.mapped else Status.UNKNOWN,
        format_sentence(against_the_map + _describe_dem(context)),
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


def _describe_dem(context: RuleContext) -> str:
    drainage = context.drainage
    if drainage is None:
        return ""
    doubt = "" if drainage.sure else f". {drainage.why_unsure}"
    if not context.site_watersheds:
        return "the DEM shows none" if drainage.sure else f"the DEM could not settle it{doubt}"
    outermost = [watershed for watershed in context.site_watersheds if watershed.parent is None]
    largest = max(outermost or context.site_watersheds, key=lambda watershed: watershed.site_sqft)
    others = f" (and more of it in {len(outermost) - 1} more)" if len(outermost) > 1 else ""
    puts = f"the DEM {'puts' if drainage.sure else 'may put'} {format_sqft(largest.site_sqft)} of the site"
    work = f", with {format_sqft(largest.disturbed_sqft)} {_DISTURBED}" if largest.disturbed_sqft else ""
    areas = {
        "site": largest.site_below_outlet_sqft,
        "proposed impervious area": largest.impervious_below_outlet_sqft,
    }
    below = format_list(f"{format_sqft(area)} of the {what}" for what, area in areas.items() if area)
    return (
        f"{puts} in a closed watershed{others}{work}. Its pond is {format_feet(largest.depth_ft)} deep and "
        f"covers {format_sqft(largest.pond_sqft)}, with {below or 'none of the site'} below its outlet at "
        f"{format_feet(largest.outlet_ft)}{doubt}"
    )
