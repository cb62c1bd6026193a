"""Who administers the chapter where the site lies: 14.05."""

from ..base.wording import listed
from ..model.findings import Kind, Status
from ..office.settings import COUNTY
from .case import Case
from .rule import Found, Result, rule, unknown

_MAY_DIFFER = "so the county's thresholds, fee and appeal route shown here may not be the ones that apply"


def county_administers(findings: Found) -> bool | None:
    """Whether the county administers the chapter at the site. None while that is not settled."""
    return {Status.APPLIES: True, Status.DOES_NOT_APPLY: False}.get(findings["jurisdiction"].status)


@rule("County jurisdiction", "14.05", Kind.QUESTION, "site", "municipalities")
def jurisdiction(context: Case, findings: Found) -> Result:
    places, office = context.municipalities, context.office.jurisdiction
    location = (
        f"The site lies in the {listed(map(str, places))}" if places else "The municipality is not known"
    )
    if office == COUNTY:
        return Result(
            Status.APPLIES, f"{location}, and the office's settings say that the county administers it."
        )
    if office and all(place.is_called(office) for place in places):
        return Result(
            Status.DOES_NOT_APPLY, f"{location}, and by the office's settings {office} runs its own program."
        )
    if office:
        return Result(Status.FLAG, f"{location}, but this office's jurisdiction is {office}.")
    if not places and "municipalities" in context.mapped_layers:
        return Result(Status.FLAG, "The site lies in none of the mapped municipalities.")
    if not places:
        return unknown(f"{location}, {_MAY_DIFFER}", context.map_need("municipalities"))
    if all(place.kind == "Town" for place in places):
        return Result(Status.APPLIES, f"{location}, where the county administers the chapter (14.05(2)).")
    return Result(
        Status.FLAG,
        f"{location}; a city or village may run its own, stricter program (14.05(3)), {_MAY_DIFFER}.",
    )
