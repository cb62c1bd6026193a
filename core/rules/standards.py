"""Which performance standards reach the project: 14.11(3) and 14.12(2)."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps

from ..base.formatting import format_amount, format_list
from ..gis.shapes import sqft
from ..model.facts import LandUse
from ..model.findings import RULED_OUT, OnSheet, PermitStatus, RuleKind, RuleTopic, Status
from ..model.plan import FOOT_SURFACE
from ..ordinance.guidance import THERMAL_SOURCE
from .cold_water import describe_flow_path, path_to_trout
from .context import RuleContext
from .development import redevelopment_exemption
from .permits import PermitRuling, erosion_permit, is_exempt_from_chapter, stormwater_permit
from .rule import (
    Findings,
    RuleResult,
    findings_where,
    format_limit,
    is_part_of_larger_site,
    needs_reviewer,
    rule,
    status_of,
    unknown_result,
    unless_site_is_partial,
)
from .stormwater import IMPERVIOUS_INPUTS

Standard = Callable[[RuleContext, Findings], RuleResult]


def _without_permit(ruling: PermitRuling, kind: str) -> RuleResult | None:
    """What becomes of a standard whose permit is not required, or not known to be."""
    if ruling.permit is PermitStatus.REQUIRED:
        return None
    if ruling.permit is PermitStatus.UNKNOWN:
        message = f"It is not yet known whether {kind} permit is required."
        return RuleResult(Status.UNKNOWN, message, needs=ruling.needs)
    if ruling.permit is PermitStatus.EXEMPT:
        return RuleResult(Status.EXEMPT, f"The project is exempt from needing {kind} permit.")
    return RuleResult(Status.DOES_NOT_APPLY, f"The project does not need {kind} permit.")


def without_stormwater_permit(findings: Findings) -> RuleResult | None:
    """What becomes of a stormwater standard, unless that permit is required."""
    return _without_permit(stormwater_permit(findings), "a stormwater")


def with_stormwater_permit(standard: Standard) -> Standard:
    """Apply a standard's test only where a stormwater permit is required."""

    @wraps(standard)
    def where_required(context: RuleContext, findings: Findings) -> RuleResult:
        return without_stormwater_permit(findings) or standard(context, findings)

    return where_required


@rule("Erosion control standards", "14.11(3)", RuleKind.EROSION_STANDARD, topic=RuleTopic.DISTURBED)
def erosion_standards(context: RuleContext, findings: Findings) -> RuleResult:
    figure, area = context.figures["conservation_disturbed_sqft"], context.disturbed_sqft
    is_practice = status_of(findings, "exemption_conservation_practice") is Status.EXEMPT
    duty = context.describe_duty("14.11(3)")
    lifted = _without_permit(erosion_permit(findings), "an erosion control")
    if is_practice and lifted and not is_exempt_from_chapter(findings):
        if not figure.holds_for(area):
            return unless_site_is_partial(lifted, findings)
        why = f"A conservation practice that disturbs {format_limit(figure)} must meet these standards"
        return RuleResult(Status.APPLIES, f"{why} (14.08(2)(d)). {duty}", area, figure)
    return lifted or RuleResult(Status.APPLIES, duty)


@rule("Sediment control", "14.12(2)(a)", RuleKind.STORMWATER_STANDARD)
@with_stormwater_permit
def sediment_control(context: RuleContext, findings: Findings) -> RuleResult:
    return RuleResult(Status.APPLIES, "Every stormwater plan must control sediment.")


@rule("Oil and grease control", "14.12(2)(b)", RuleKind.STORMWATER_STANDARD, "proposed_use")
@with_stormwater_permit
def oil_grease(context: RuleContext, findings: Findings) -> RuleResult:
    use, depth = context.facts.proposed_use, format_amount(context.figures["oil_grease_in"].value, "in")
    kinds, area = context.proposed_kinds, context.measures["impervious_proposed_sqft"]
    is_all_for_people = all(map(FOOT_SURFACE.fullmatch, kinds)) and (kinds or area == 0)
    if is_all_for_people and not (context.lots_will_be_built or is_part_of_larger_site(findings)):
        return RuleResult(Status.DOES_NOT_APPLY, "The work lays no roof and no surface for vehicles.")
    if use is None:
        return unknown_result("Oil and grease control depends on the use", "proposed_use")
    if use in (LandUse.COMMERCIAL, LandUse.INDUSTRIAL):
        message = f"The use is {use}. {context.describe_duty('14.12(2)(b)')}"
        if context.runoff and (volume := context.runoff.first_flush_cuft):
            message += f" For the whole impervious area, that is {format_amount(volume, 'cu ft')}."
        return RuleResult(Status.APPLIES, message)
    message = f"If this use could pollute with oil or grease, the first {depth} of runoff must be treated."
    return RuleResult(Status.FLAG, f"{message} Staff decide whether it could.", to_applicant=message)


@rule("Runoff rate control", "14.12(2)(c)", RuleKind.STORMWATER_STANDARD, *IMPERVIOUS_INPUTS)
@with_stormwater_permit
def rate_control(context: RuleContext, findings: Findings) -> RuleResult:
    road = findings.get("exemption_road_project")
    if road and road.status is Status.EXEMPT:
        return RuleResult(Status.EXEMPT, f"We have found the road project exempt ({road.clause}).")
    return redevelopment_exemption(context, findings, "14.08(3)(a)")


@rule("Stable outlets", "14.12(2)(d)", RuleKind.STORMWATER_STANDARD)
@with_stormwater_permit
def stable_outlets(context: RuleContext, findings: Findings) -> RuleResult:
    return RuleResult(Status.APPLIES, context.describe_duty("14.12(2)(d)"))


@rule(
    "Infiltration",
    "14.12(2)(e)",
    RuleKind.STORMWATER_STANDARD,
    "site",
    "closed_watersheds",
    "proposed_use",
    *IMPERVIOUS_INPUTS,
)
@with_stormwater_permit
def infiltration(context: RuleContext, findings: Findings) -> RuleResult:
    closed = findings["closed_watershed"]
    mapped_as_closed = closed.status is Status.FLAG and context.closed.site_sqft > 0
    if closed.status is Status.APPLIES or mapped_as_closed:
        return RuleResult(Status.APPLIES, f"{context.describe_duty('14.12(2)(g)')[:-1]} (14.12(2)(g)).")
    result = _infiltration_outside_closed_watersheds(context, findings)
    spares_a_part = result.status is Status.APPLIES and findings["redevelopment"].status is Status.APPLIES
    if spares_a_part and closed.status in (Status.FLAG, Status.UNKNOWN):
        return result.with_sentence("in a closed watershed no part is exempt (14.12(2)(g))")
    if result.status is Status.EXEMPT and closed.status is Status.FLAG:
        doubt = "that exemption is lost if the site is found to be in a closed watershed (14.12(2)(g))"
        result = replace(result, status=Status.FLAG).with_sentence(doubt)
    if result.status is not Status.EXEMPT or closed.status in RULED_OUT:
        return result.while_open(findings, "closed_watershed", "rate_control")
    doubt = f"{result.message} That holds unless the site is in a closed watershed"
    return unknown_result(doubt, *closed.needs or ("closed_watersheds",))


def _infiltration_outside_closed_watersheds(context: RuleContext, findings: Findings) -> RuleResult:
    result = redevelopment_exemption(context, findings, "14.08(4)(a)")
    others = findings_where(findings, lambda rule: rule.clause.startswith("14.08(4)"))
    if result.status is Status.EXEMPT:
        return result
    if lifting := next((other for other in others if other.status is Status.EXEMPT), None):
        is_overruled = lifting.status is not lifting.computed_status
        why = lifting.decision.reason if lifting.decision and is_overruled else lifting.message
        return RuleResult(Status.EXEMPT, f"It is exempt under {lifting.clause}.").with_sentence(why)
    if result.status is not Status.APPLIES:
        return result
    if unsettled := next((other for other in others if other.status is Status.UNKNOWN), None):
        doubt = f"The {unsettled.subject} ({unsettled.clause}) may apply"
        return unknown_result(doubt, *unsettled.needs or ("impervious_proposed",))
    if not context.facts.proposed_use:
        result = result.with_sentence("with no use stated, it is not exempted as a farm or a road")
    return result


@rule(
    "Thermal control",
    "14.12(2)(f)",
    RuleKind.STORMWATER_STANDARD,
    "site",
    "thermal_watersheds",
    "runoff_paths",
    rests_on_value=False,
    topic=RuleTopic.COLD_WATER,
    on_sheet=OnSheet.IN_FULL_OR_REMARKED,
)
@with_stormwater_permit
def thermal_control(context: RuleContext, findings: Findings) -> RuleResult:
    if context.thermal.found:
        return RuleResult(Status.APPLIES, "The county's map shows that the site drains to cold water.")
    if context.thermal.mapped:
        message = "The site is outside the county's mapped thermal watersheds."
        return RuleResult(Status.DOES_NOT_APPLY, message)
    if flow_path := path_to_trout(context):
        message = f"No thermal map covers the site, but {describe_flow_path(context)}. See {THERMAL_SOURCE}."
        to_applicant = "Runoff from the site appears to reach a trout stream."
        result = RuleResult(Status.FLAG, message, flow_path.length_ft, unit="ft", quantity="of flow")
        return replace(result, shape=flow_path.line, to_applicant=to_applicant)
    by_the_dem = f" ({words})" if (words := describe_flow_path(context)) else ""
    doubt = f"Whether the site drains to cold water is not known{by_the_dem}"
    result = unknown_result(doubt, context.need_for_layer("thermal_watersheds"))
    return replace(result, to_applicant="Whether the site drains to cold water is not known.")


@rule(
    "Sediment goals",
    "14.12(3)",
    RuleKind.QUESTION,
    *IMPERVIOUS_INPUTS,
    "proposed_use",
    judgment=True,
    with_standards_of="stormwater",
)
def stormwater_goals(context: RuleContext, findings: Findings) -> RuleResult | None:
    ledger, facts = context.ledger, context.facts
    older_stays = sqft(ledger.before_cutoff) > ledger.older_removed_sqft or ledger.undated_standing_sqft
    was_a_road = facts.existing_use in (None, LandUse.ROAD) or sqft(ledger.replaced)
    goals = []
    if older_stays or not context.existing_is_known:
        goals.append("20% less sediment from any development that is already there (14.12(3)(a))")
    if facts.proposed_use is LandUse.ROAD and was_a_road:
        goals.append("40% less sediment from a street that is rebuilt (14.12(3)(b))")
    if stormwater_permit(findings).permit is not PermitStatus.REQUIRED or not goals:
        return None
    return needs_reviewer(f"Where possible, the plan should achieve {format_list(goals)}.")
