"""Who administers the chapter where the site lies: 14.05."""

import re

from ..base.formatting import format_list
from ..model.findings import RuleKind, Status
from ..office.settings import COUNTY
from .context import RuleContext
from .rule import Findings, RuleResult, rule, unknown_result

_IN_A_TOWN = "where the county administers the chapter (14.05(2))"
_MAY_DIFFER = "so the county's thresholds, fee and appeal route shown here may not be the ones that apply"


def county_administers(findings: Findings) -> bool | None:
    """Whether the county administers the chapter at the site. None while that is not settled."""
    return {Status.APPLIES: True, Status.DOES_NOT_APPLY: False}.get(findings["jurisdiction"].status)


@rule("County jurisdiction", "14.05", RuleKind.QUESTION, "site", "municipalities")
def jurisdiction(context: RuleContext, findings: Findings) -> RuleResult:
    places, office = context.municipalities, context.office.jurisdiction
    names = format_list(map(str, places))
    location = f"The site lies in the {names}" if places else "The municipality is not known"
    if office == COUNTY:
        message = f"{location}, and the office's settings say that the county administers it."
        return RuleResult(Status.APPLIES, message)
    if office and all(place.is_named(office) for place in places):
        message = f"{location}, and by the office's settings {office} runs its own program."
        return RuleResult(Status.DOES_NOT_APPLY, message)
    if office:
        return RuleResult(Status.FLAG, f"{location}, but this office's jurisdiction is {office}.")
    if not places and "municipalities" in context.mapped_layers:
        return RuleResult(Status.FLAG, "The site lies in none of the mapped municipalities.")
    if not places and (town := context.facts.site_town):
        location = f'The application gives the municipality as "{town}"'
        if re.fullmatch(r"(?i)town of [a-z ]+", town) and not re.search(r"(?i)\b(city|village)\b", town):
            return RuleResult(Status.APPLIES, f"{location}, {_IN_A_TOWN}.")
    if not places:
        return unknown_result(f"{location}, {_MAY_DIFFER}", context.need_for_layer("municipalities"))
    if all(place.kind == "Town" for place in places):
        return RuleResult(Status.APPLIES, f"{location}, {_IN_A_TOWN}.")
    message = f"{location}; a city or village may run its own, stricter program (14.05(3)), {_MAY_DIFFER}."
    return RuleResult(Status.FLAG, message)
