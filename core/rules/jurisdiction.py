"""Who administers the chapter where the site lies: 14.05."""

from ..base.wording import listed
from ..model.findings import Kind, Status
from ..office.settings import COUNTY
from .case import Case
from .rule import Found, Result, rule, unknown

_MAY_DIFFER = "so the county's thresholds, fee and appeal route shown here may not be the ones that apply"


def county_administers(found: Found) -> bool | None:
    return {Status.APPLIES: True, Status.DOES_NOT_APPLY: False}.get(found["jurisdiction"].status)


@rule("County jurisdiction", "14.05", Kind.QUESTION, "site", "municipalities")
def jurisdiction(case: Case, found: Found) -> Result:
    places, office = case.municipalities, case.office.jurisdiction
    lies = f"The site lies in the {listed(map(str, places))}" if places else "The municipality is not known"
    if office == COUNTY:
        return Result(
            Status.APPLIES, f"{lies}, and the office's settings say that the county administers it."
        )
    if office and all(place.is_called(office) for place in places):
        return Result(
            Status.DOES_NOT_APPLY, f"{lies}, and by the office's settings {office} runs its own program."
        )
    if office:
        return Result(Status.FLAG, f"{lies}, but this office's jurisdiction is {office}.")
    if not places and "municipalities" in case.mapped_layers:
        return Result(Status.FLAG, "The site lies in none of the mapped municipalities.")
    if not places:
        return unknown(f"{lies}, {_MAY_DIFFER}", case.map_need("municipalities"))
    if all(place.kind == "Town" for place in places):
        return Result(Status.APPLIES, f"{lies}, where the county administers the chapter (14.05(2)).")
    return Result(
        Status.FLAG, f"{lies}; a city or village may run its own, stricter program (14.05(3)), {_MAY_DIFFER}."
    )
