"""Who administers the chapter where the site lies: 14.05."""

from dataclasses import dataclass

from ..base.values import snake
from ..base.wording import listed
from ..gis.shapes import overlap, sqft
from ..model.findings import Status
from ..model.plan import Feature
from ..office.settings import COUNTY
from .case import Case
from .rule import Found, Result, rule, unknown

_KINDS = {"c": "City", "v": "Village", "t": "Town"}
_MAY_DIFFER = "so the county's thresholds, fee and appeal route shown here may not be the ones that apply"


@dataclass(frozen=True)
class Municipality:
    name: str
    kind: str | None  # City, Village or Town

    def __str__(self) -> str:
        return f"{self.kind} of {self.name}" if self.kind else self.name

    def is_called(self, words: str) -> bool:
        return snake(words) == snake(str(self)) or (snake(words) == snake(self.name) and self.kind != "Town")


def municipalities(case: Case) -> list[Municipality]:
    """Those that hold part of the site, the largest share first."""
    shares = [
        (sqft(overlap(f.shape, case.plan.site)), f) for f in case.surroundings.features("municipalities")
    ]
    ordered = sorted(shares, key=lambda share: -share[0])
    return list(dict.fromkeys(_municipality(feature) for area, feature in ordered if area))


def _municipality(feature: Feature) -> Municipality:
    name = feature.fields.get("name", "an unnamed municipality")
    name = name.title() if name.isupper() else name
    lead, of, rest = name.partition(" of " if " of " in name else " Of ")
    if of and lead in _KINDS.values():
        return Municipality(rest, lead)
    written = feature.fields.get("kind", "").lower()
    return Municipality(name, next((k for code, k in _KINDS.items() if written in (code, k.lower())), None))


def county_administers(found: Found) -> bool | None:
    return {Status.APPLIES: True, Status.DOES_NOT_APPLY: False}.get(found["jurisdiction"].status)


@rule("County jurisdiction", "14.05", "site", "municipalities")
def jurisdiction(case: Case, found: Found) -> Result:
    places, office = municipalities(case), case.office.jurisdiction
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
    if not places and "municipalities" in case.surroundings.names:
        return Result(Status.FLAG, "The site lies in none of the mapped municipalities.")
    if not places:
        return unknown(f"{lies}, {_MAY_DIFFER}", case.map_need("municipalities"))
    if all(place.kind == "Town" for place in places):
        return Result(Status.APPLIES, f"{lies}, where the county administers the chapter (14.05(2)).")
    return Result(
        Status.FLAG, f"{lies}; a city or village may run its own, stricter program (14.05(3)), {_MAY_DIFFER}."
    )
