"""What is being reviewed: all of the site or a part, at a sure scale or not, in a full or simplified plan."""

from ..model.findings import Kind, RuleTopic, Status
from . import claims
from .case import Case
from .claims import tested
from .rule import Found, Result, rule, was_found_to_apply, yours


@rule("Larger common plan", '14.04, "Site"', Kind.QUESTION, "site", "related_cases", judgement=True)
def common_plan(context: Case, findings: Found) -> Result:
    consequence = "If what was sent is only part of a larger plan, the site takes in all of that plan."
    if context.history is None or not context.history.related:
        return yours(consequence)
    message = f"This may be one plan with {'; and with '.join(context.history.related)}. {consequence}"
    return Result(Status.FLAG, message, shape=context.history.related_ground, judgement=False)


@rule("The rest of the common plan", '14.04, "Site"', Kind.LIMIT, "site", unsettles_permits=True)
def whole_site(context: Case, findings: Found) -> Result | None:
    if not was_found_to_apply(findings["common_plan"]):
        return None
    message = (
        "The reviewer found this to be part of a larger plan, so its figures are only part of the site's."
    )
    to_applicant = (
        "What you sent is part of a larger common plan, and the ordinance measures all of that as one site."
    )
    return Result(
        Status.FLAG,
        message,
        to_applicant=to_applicant,
        remedy="Send the whole common plan, with every phase, as the site.",
    )


@rule(
    "Scale of the plan sheet",
    "14.11(1)(a)",
    Kind.LIMIT,
    "site",
    unsettles_permits=True,
    topic=RuleTopic.TAKEOFF,
)
def takeoff_scale(context: Case, findings: Found) -> Result | None:
    if not (context.taken_off and context.taken_off.scale_in_doubt):
        return None
    return Result(Status.FLAG, context.taken_off.scale_check).adding("every area and length rests on it")


@rule("Simplified plan", "14.11(2)", Kind.QUESTION, "simplified_plan", "disturbed", judgement=True)
def simplified_plan(context: Case, findings: Found) -> Result | None:
    as_claimed = yours("A simplified plan is claimed; see the official text for who may send one.")
    return (
        tested("a simplified plan", claims.simplified_plan(context), as_claimed)
        if context.facts.simplified_plan
        else None
    )


def claims_simplified_plan(findings: Found) -> bool:
    """Whether a simplified plan is claimed, and neither the plan nor the reviewer rules it out."""
    claim = findings.get("simplified_plan")
    if claim is None:
        return False
    return claim.status is Status.APPLIES or (claim.status is Status.FLAG and claim.judgement)
