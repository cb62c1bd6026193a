"""What is being reviewed: all of the site or a part, at a sure scale or not, in a full or simplified plan."""

from ..model.findings import UNSETTLED, RuleKind, RuleTopic, Status
from . import claims
from .claims import check_claim
from .context import RuleContext
from .rule import Findings, RuleResult, needs_reviewer, rule, status_of, was_found_to_apply


@rule("Larger common plan", '14.04, "Site"', RuleKind.QUESTION, "site", "related_cases", judgment=True)
def common_plan(context: RuleContext, findings: Findings) -> RuleResult:
    consequence = "If this project is part of a larger common plan, all of that plan counts as the site."
    if context.history is None or not context.history.related:
        return needs_reviewer(consequence)
    message = f"This may be one plan with {'; and with '.join(context.history.related)}. {consequence}"
    return RuleResult(Status.FLAG, message, shape=context.history.related_ground, judgment=False)


@rule("The rest of the common plan", '14.04, "Site"', RuleKind.LIMIT, "site", unsettles_permits=True)
def whole_site(context: RuleContext, findings: Findings) -> RuleResult | None:
    if not was_found_to_apply(findings["common_plan"]):
        return None
    found = "The reviewer found this to be part of a larger plan, so its figures are only part of the site's."
    why = "What you sent is part of a larger common plan, and the ordinance measures all of that as one site."
    remedy = "Send the whole common plan, with every phase, as the site."
    return RuleResult(Status.FLAG, found, to_applicant=why, remedy=remedy)


@rule(
    "Units and scale of the plan",
    "14.11(1)(a)",
    RuleKind.LIMIT,
    "site",
    "size_doubt",
    unsettles_permits=True,
    topic=RuleTopic.TAKEOFF,
)
def takeoff_scale(context: RuleContext, findings: Findings) -> RuleResult | None:
    if not context.size_doubt:
        return None
    why = "We could not confirm the size at which the plan is drawn, and every area and length rests on that."
    return RuleResult(Status.FLAG, context.size_doubt, to_applicant=why)


def size_is_in_doubt(context: RuleContext, findings: Findings) -> bool:
    """Whether the plan's units or scale are flagged, or were found to be wrong."""
    return bool(context.size_doubt) and status_of(findings, takeoff_scale.name) in UNSETTLED


@rule("Simplified plan", "14.11(2)", RuleKind.QUESTION, "simplified_plan", "disturbed", judgment=True)
def simplified_plan(context: RuleContext, findings: Findings) -> RuleResult | None:
    if not context.facts.simplified_plan:
        return None
    terms = "" if context.office.official_text else context.describe_duty("14.10(2)(d)1.")
    message = "Staff decide whether the site qualifies under 14.10(2)(d)1."
    as_claimed = needs_reviewer(message).with_sentence(terms)
    return check_claim("a simplified plan", claims.simplified_plan_evidence(context), as_claimed)


@rule("Revision of an issued permit", "14.15", RuleKind.QUESTION, "permit_revision")
def permit_revision(context: RuleContext, findings: Findings) -> RuleResult | None:
    if not context.facts.permit_revision or context.has_permit is not False:
        return None
    evidence = claims.Evidence({"the register holds no issued permit for this case": True})
    return check_claim("the fee for a revision", evidence, RuleResult(Status.APPLIES, ""))


def claims_simplified_plan(findings: Findings) -> bool:
    """Whether a simplified plan is claimed, and neither the plan nor the reviewer rules it out."""
    status = status_of(findings, "simplified_plan")
    return status is Status.APPLIES or (status is Status.FLAG and findings["simplified_plan"].judgment)
