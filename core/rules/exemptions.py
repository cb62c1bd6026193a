"""What an applicant can claim, each listed only where it is claimed: chiefly 14.08(1) and (2)."""

from ..base.formatting import format_sqft
from ..model.facts import Exemption, LandUse
from ..model.findings import PERMIT_TITLES, RuleKind, RuleTopic, Status
from . import claims
from .claims import Evidence, check_claim
from .context import RuleContext
from .permits import may_need_any_permit, may_need_erosion_permit
from .rule import Findings, RuleResult, format_limit, rule, statuses_of, unless_site_is_partial

_NEW_WORK = ("impervious_proposed", "proposed_use", "plat")
_ALL_WORK = ("impervious_proposed", "existing_use", "proposed_use", "plat")
_BOTH_PERMITS = tuple(PERMIT_TITLES)
_EROSION_PERMIT = ("erosion",)


def _result_if_claimed(
    context: RuleContext, exemption: Exemption, claim: str, evidence: Evidence, message: str
) -> RuleResult | None:
    if exemption not in context.facts.exemptions:
        return None
    return check_claim(claim, evidence, RuleResult(Status.EXEMPT, f"As claimed, {message}."))


def _awaiting_document(claim: str, document: str, could_lift: object) -> RuleResult:
    """A claim that nothing in a plan can check, and so lifts nothing until the reviewer confirms it."""
    claimed = f"The application claims {claim}."
    if not could_lift:
        return RuleResult(Status.DOES_NOT_APPLY, f"{claimed} The project does not need it.")
    message = f"{claimed} Confirm this once you have seen {document}."
    return RuleResult(Status.FLAG, message, remedy=f"Send us {document}.", to_applicant=claimed)


@rule("Exemption for crops", "14.08(1)(a)", RuleKind.EXEMPTION, *_NEW_WORK, lifts_permits=_BOTH_PERMITS)
def exemption_crops(context: RuleContext, findings: Findings) -> RuleResult | None:
    message = "the work is for raising crops, which needs no permit. All of the work must serve that purpose"
    evidence = claims.crops_evidence(context)
    return _result_if_claimed(context, Exemption.CROPS, "the crop exemption", evidence, message)


@rule(
    "Exemption by statute",
    "14.08(1)(b)",
    RuleKind.EXEMPTION,
    lifts_permits=_BOTH_PERMITS,
    rests_on_document=True,
)
def exemption_statute(context: RuleContext, findings: Findings) -> RuleResult | None:
    if Exemption.STATUTE not in context.facts.exemptions:
        return None
    could_lift = may_need_any_permit(findings) or context.strip.pieces or context.as_declared
    document = "proof that a statute exempts the project"
    return _awaiting_document("an exemption by statute", document, could_lift)


@rule(
    "Exemption for a dwelling",
    "14.08(2)(a)",
    RuleKind.EXEMPTION,
    "disturbed",
    "proposed_use",
    "plat",
    lifts_permits=_EROSION_PERMIT,
    topic=RuleTopic.DISTURBED,
    if_unclaimed="If all of the work is part of building a one- or two-family home, tell us, since it "
    "may then need no erosion control permit",
)
def exemption_udc_dwelling(context: RuleContext, findings: Findings) -> RuleResult | None:
    figure, area = context.figures["dwelling_disturbed_sqft"], context.disturbed_sqft
    evidence = claims.dwelling_evidence(context)
    terms = (
        f"a one- or two-family dwelling that disturbs {format_limit(figure)} needs no erosion control "
        "permit, provided that all the work is part of building it."
    )
    if Exemption.UDC_DWELLING not in context.facts.exemptions:
        if not (figure.holds_for(area) and _may_be_a_house(context, findings)) or evidence.contradictions:
            return None
        message = f"The applicant has not claimed this exemption, but {terms}"
        return RuleResult(Status.FLAG, message, area, figure, judgment=True)
    if not figure.holds_for(area):
        limit = format_limit(figure)
        message = f"An exempt dwelling may disturb {limit}, and the work disturbs {format_sqft(area)}."
        return RuleResult(Status.DOES_NOT_APPLY, message, area, figure)
    as_claimed = RuleResult(Status.EXEMPT, f"As claimed, {terms}", area, figure)
    return unless_site_is_partial(check_claim("the dwelling exemption", evidence, as_claimed), findings)


def _may_be_a_house(context: RuleContext, findings: Findings) -> bool:
    """Whether the dwelling exemption could matter, and nothing says that the project is anything else."""
    is_open = bool(statuses_of(findings, RuleKind.EROSION_TRIGGER) - {Status.DOES_NOT_APPLY})
    looks_like_one = len(context.lots) <= 1 and not context.site_is_developed and not context.facts.exemptions
    return is_open and (context.facts.proposed_use is LandUse.ONE_TWO_FAMILY or looks_like_one)


@rule(
    "Exemption for a shoreland permit",
    "14.08(2)(b)",
    RuleKind.EXEMPTION,
    lifts_permits=_EROSION_PERMIT,
    rests_on_document=True,
)
def exemption_shoreland_permit(context: RuleContext, findings: Findings) -> RuleResult | None:
    if Exemption.SHORELAND_PERMIT not in context.facts.exemptions:
        return None
    claim = "that a Chapter 11 shoreland permit takes the place of the erosion control permit"
    return _awaiting_document(claim, "the approved shoreland permit", may_need_erosion_permit(findings))


@rule(
    "Exemption for a cropped field",
    "14.08(2)(c)",
    RuleKind.EXEMPTION,
    *_ALL_WORK,
    lifts_permits=_EROSION_PERMIT,
)
def exemption_cropped_field(context: RuleContext, findings: Findings) -> RuleResult | None:
    message = (
        "upkeep of a cropped field needs no erosion control permit. The applicant must show an approved "
        "conservation plan"
    )
    claim, evidence = "the cropped field exemption", claims.crops_evidence(context, LandUse.AGRICULTURAL)
    return _result_if_claimed(context, Exemption.CROPPED_FIELD, claim, evidence, message)


@rule(
    "Exemption for a conservation practice",
    "14.08(2)(d)",
    RuleKind.EXEMPTION,
    *_NEW_WORK,
    lifts_permits=_EROSION_PERMIT,
)
def exemption_conservation_practice(context: RuleContext, findings: Findings) -> RuleResult | None:
    message = (
        "a conservation practice needs no erosion control permit. The applicant must show that its design "
        "is approved"
    )
    claim, evidence = "the conservation practice exemption", claims.conservation_practice_evidence(context)
    return _result_if_claimed(context, Exemption.CONSERVATION_PRACTICE, claim, evidence, message)


@rule("Exemption for floodplain fill", "14.11(5)(d)", RuleKind.EXEMPTION, "site")
def exemption_floodplain_fill(context: RuleContext, findings: Findings) -> RuleResult | None:
    message = (
        "floodplain fill may change the grade near a property line. The applicant must show that Chapter "
        "17 requires it"
    )
    claim, evidence = "the floodplain fill exemption", claims.floodplain_fill_evidence(context)
    return _result_if_claimed(context, Exemption.FLOODPLAIN_FILL, claim, evidence, message)


@rule(
    "No fee for road maintenance",
    "14.15",
    RuleKind.EXEMPTION,
    *_ALL_WORK,
    subject="the road maintenance claim",
)
def exemption_road_maintenance(context: RuleContext, findings: Findings) -> RuleResult | None:
    if not context.facts.municipal_road_maintenance:
        return None
    message = (
        "As claimed, road maintenance pays no fee. The applicant must show that the road is a municipal one."
    )
    evidence = claims.road_maintenance_evidence(context, findings)
    return check_claim("the fee exemption for road maintenance", evidence, RuleResult(Status.EXEMPT, message))
