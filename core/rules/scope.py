"""What is being reviewed: all of the site or a part, at a sure scale or not, in a full or simplified plan."""

from ..model.findings import Kind, RuleTopic, Status
from . import claims
from .case import Case
from .claims import tested
from .rule import Found, Result, rule, was_found_to_apply, yours


@rule("Larger common plan", '14.04, "Site"', Kind.QUESTION, "site", "related_cases", judgement=True)
def common_plan(case: Case, found: Found) -> Result:
    matter = "If what was sent is only part of a larger plan, the site takes in all of that plan."
    if case.history is None or not case.history.related:
        return yours(matter)
    message = f"This may be one plan with {'; and with '.join(case.history.related)}. {matter}"
    return Result(Status.FLAG, message, shape=case.history.related_ground, judgement=False)


@rule("The rest of the common plan", '14.04, "Site"', Kind.LIMIT, "site", unsettles_permits=True)
def whole_site(case: Case, found: Found) -> Result | None:
    if not was_found_to_apply(found["common_plan"]):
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
def takeoff_scale(case: Case, found: Found) -> Result | None:
    if not (case.taken_off and case.taken_off.scale_in_doubt):
        return None
    return Result(Status.FLAG, case.taken_off.scale_check).adding("every area and length rests on it")


@rule("Simplified plan", "14.11(2)", Kind.QUESTION, "simplified_plan", "disturbed", judgement=True)
def simplified_plan(case: Case, found: Found) -> Result | None:
    matter = yours("A simplified plan is claimed; see the official text for who may send one.")
    return (
        tested("a simplified plan", claims.simplified_plan(case), matter)
        if case.facts.simplified_plan
        else None
    )


def claims_simplified_plan(found: Found) -> bool:
    """As claimed, unless the plan or the reviewer says otherwise."""
    claim = found.get("simplified_plan")
    if claim is None:
        return False
    return claim.status is Status.APPLIES or (claim.status is Status.FLAG and claim.judgement)
