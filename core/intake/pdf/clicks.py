"""takeoff.toml: the clicks that measure a sheet."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...base.errors import InputError
from ...base.text import read_toml
from ...base.values import nearest, parse_number, parse_yes_no, snake
from ...model.plan import GRADE_ROLES, Role
from ...model.takeoff import NO_SHAPE, XY, Pick, Placement, Scale, SheetPage, Takeoff
from ..layers import LINE_ROLES, LOT_ROLES
from ..source import as_text
from .marks import DEFAULT_PT, Mark, Tool

MOST_SHAPES = 2_000
MOST_PAGES_USED = 20
_WIDEST_PT = 72  # a gap, or a flood's growth
_FARTHEST_PT = 100_000
_ROLES = [role for role in Role if role not in GRADE_ROLES]
_TOOLS = {"outline": Tool.OUTLINE, "shade": Tool.SHADE, "trace": Tool.TRACE, "flood": Tool.FLOOD}
_SETTINGS = {"outline": ("gap", "all"), "shade": ("all",), "trace": ("snap",), "flood": ("grow",)}
_OF_ANY_SHAPE = ("role", "tool", "at", "sheet", "page", "cut")
_FIELDS = {
    **dict.fromkeys(LOT_ROLES, ("lot", "name")),
    Role.IMPERVIOUS_PROPOSED: ("surface", "connected"),
    Role.IMPERVIOUS_EXISTING: ("surface", "connected", "built", "removed"),
}
_TAKE_ANY_FIELD = (Role.DRAINAGE_AREAS, Role.LAND_COVER)
_KEYS = (
    "sheet",
    "page",
    "feet_per_inch",
    "scale",
    "lot_sqft",
    "none",
    "place",
    "earlier_sheet",
    "other_page",
    "shape",
)


class _Table:
    """Each refusal says where in the file the fault is."""

    def __init__(self, values: Any, where: str) -> None:
        if not isinstance(values, Mapping):
            raise InputError(f"{where} must be a section of its own, with one key a line.")
        self.values, self.where = {snake(key): value for key, value in values.items()}, where
        if len(self.values) < len(values):
            raise InputError(f"{where} gives a key twice. Keep one.")

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def only(self, known: Collection[str]) -> "_Table":
        for key in self.values:
            if key not in known:
                advice = f"Did you mean '{nearest(key, known)}'?"
                if key in _KEYS:
                    advice = "Put it at the top of the file, before any section."
                raise InputError(f"{self.where}: '{key}' has no meaning here. {advice}")
        return self

    def wrong(self, key: str, needed: str) -> InputError:
        state = f"is '{str(self.values[key])[:60]}'" if key in self else "is missing"
        return InputError(f"{self.where}: {key} {state}. Give {needed}.")

    def word(self, key: str, choices: Collection[str]) -> str:
        if (word := snake(str(self.values.get(key, "")))) not in choices:
            raise self.wrong(key, f"one of {', '.join(choices)}")
        return word

    def number(self, key: str, least: float, most: float, default: float | None = None) -> float:
        try:
            if least <= (found := parse_number(self.values.get(key, default))) <= most:
                return found
        except (TypeError, ValueError):
            pass
        raise self.wrong(key, f"a number from {least:,g} to {most:,.0f}")

    def is_set(self, key: str, default: bool = False) -> bool:
        try:
            return parse_yes_no(self.values.get(key, default))
        except ValueError:
            raise self.wrong(key, "true or false") from None

    def points(
        self, key: str, least: int, most: int = 10_000, farthest: float = _FARTHEST_PT
    ) -> tuple[XY, ...]:
        given = self.values.get(key)
        given = [given] if _is_point(given, farthest) else given
        if not (
            isinstance(given, list)
            and least <= len(given) <= most
            and all(_is_point(at, farthest) for at in given)
        ):
            count = f"{least} points" if least == most else f"{least} or more points"
            raise self.wrong(key, f"{count}, as in {key} = [[210, 237.5], [180, 222]]")
        return tuple((float(x), float(y)) for x, y in given)

    def pair(self, key: str, farthest: float = _FARTHEST_PT) -> tuple[XY, XY]:
        first, second = self.points(key, 2, 2, farthest)
        return first, second

    def sections(self, key: str, most: int) -> list["_Table"]:
        given = self.values.get(key, [])
        given = given if isinstance(given, list) else [given]
        if len(given) > most:
            raise InputError(f"{self.where} is over the limit of {most:,} [[{key}]] sections. Join some.")
        return [_Table(one, f"{self.where}, {key} {place}") for place, one in enumerate(given, 1)]

    def page(self, usual: tuple[str, int]) -> tuple[str, int]:
        file = as_text(self.values.get("sheet", usual[0]))
        number = self.number("page", 1, 100_000, usual[1] if file == usual[0] else 1)
        if number % 1:
            raise self.wrong("page", "a whole number, counting from 1")
        return file, int(number)


def _is_point(given: Any, farthest: float) -> bool:
    is_pair = isinstance(given, list) and len(given) == 2
    return is_pair and all(type(value) in (int, float) and abs(value) <= farthest for value in given)


def read_clicks(path: Path, name: str) -> Takeoff:
    top = _Table(read_toml(path, name, ("sheet", "lot", "name", "surface")), name).only(_KEYS)
    first = top.page(("", 1))
    lot_sqft = top.number("lot_sqft", 1, 1e9) if "lot_sqft" in top else None
    pages = {first: SheetPage(1, *first, _scale(top), lot_sqft, _moved_by(top))}
    for other in top.sections("other_page", MOST_PAGES_USED):
        if (which := other.only(("sheet", "page", "at", "same_as")).page(first)) in pages:
            raise InputError(f"{other.where}: page {which[1]} is set out already. Keep one.")
        pages[which] = SheetPage(len(pages) + 1, *which, match=(*other.pair("at"), *other.pair("same_as")))
    picks = []
    for shape in top.sections("shape", MOST_SHAPES):
        which = shape.page(first)
        picks.append(_pick(shape, pages.setdefault(which, SheetPage(len(pages) + 1, *which)).key))
    if not picks:
        raise InputError(f"{name} has no [[shape]]. Add one for the site and one for the disturbed area.")
    if len(pages) > MOST_PAGES_USED:
        raise InputError(f"{name} is over the limit of {MOST_PAGES_USED} pages in one takeoff. Use fewer.")
    absent = top.values.get("none", [])
    for role in absent if isinstance(absent, list) else [absent]:
        picks.append(Pick(Role(_Table({"none": role}, name).word("none", _ROLES)), NO_SHAPE))
    return Takeoff(tuple(picks), _placement(top), tuple(pages.values()))


def _scale(top: _Table) -> Scale:
    if ("feet_per_inch" in top) == ("scale" in top):
        raise InputError(
            f"{top.where} needs one scale: either feet_per_inch = 30, or a [scale] section with two clicks "
            "(at) and the feet between them."
        )
    if "feet_per_inch" in top:
        return Scale(feet_per_inch=top.number("feet_per_inch", 0.1, 10_000))
    scale = _Table(top.values["scale"], f"{top.where}, [scale]")
    if "lot_sqft" in scale:
        return Scale(lot_sqft=scale.only(["lot_sqft"]).number("lot_sqft", 1, 1e9))
    scale.only(("at", "feet", "snap"))
    return Scale(
        at=scale.pair("at"), feet=scale.number("feet", 0.1, 100_000), snaps=scale.is_set("snap", True)
    )


def _moved_by(top: _Table) -> tuple[XY, ...]:
    """How a revised sheet lies over the first round's, whose frame the takeoff keeps."""
    if "earlier_sheet" not in top:
        return ()
    earlier = _Table(top.values["earlier_sheet"], f"{top.where}, [earlier_sheet]").only(("at", "same_as"))
    return (*earlier.pair("at"), *earlier.pair("same_as"))


def _placement(top: _Table) -> Placement | None:
    if "place" not in top:
        return None
    place = _Table(top.values["place"], f"{top.where}, [place]").only(("at", "county", "parcel_misfit_ft"))
    misfit_ft = place.number("parcel_misfit_ft", 0, 10_000) if "parcel_misfit_ft" in place else None
    return Placement(_flipped(place.pair("at")), place.pair("county", 1e8), misfit_ft)


def _flipped(pair: tuple[XY, XY]) -> tuple[XY, XY]:
    (x, y), (other_x, other_y) = pair
    return (x, -y), (other_x, -other_y)


def _pick(shape: _Table, page: int) -> Pick:
    role, word = Role(shape.word("role", _ROLES)), shape.word("tool", _TOOLS)
    if role in LINE_ROLES and word != "trace":
        raise shape.wrong("tool", f"trace, since {role} are lines")
    settings = (*_OF_ANY_SHAPE, *_SETTINGS[word])
    if role not in _TAKE_ANY_FIELD:
        shape.only((*settings, *_FIELDS.get(role, ())))
    tool = Tool.LINE if role in LINE_ROLES else _TOOLS[word]
    size = {Tool.OUTLINE: "gap", Tool.FLOOD: "grow"}.get(tool)
    mark = Mark(
        page,
        tool,
        shape.points("at", {Tool.OUTLINE: 2, Tool.LINE: 2, Tool.TRACE: 3}.get(tool, 1)),
        shape.number(size, 0, _WIDEST_PT, DEFAULT_PT) if size else 0,
        shape.is_set("all"),
        shape.is_set("snap", True),
    )
    fields = {key: as_text(value) for key, value in shape.values.items() if key not in settings}
    surface, built = fields.pop("surface", ""), fields.pop("built", "")
    removed = bool(fields.pop("removed", "")) and shape.is_set("removed")
    connected = shape.is_set("connected") if fields.pop("connected", "") else None
    return Pick(role, mark.id, surface, built, removed, connected, shape.is_set("cut"), tuple(fields.items()))


def clicks_text(takeoff: Takeoff) -> str:
    """What `read_clicks` reads back as the same takeoff."""
    import tomlkit

    first, *others = takeoff.sheets
    scale, placement = first.scale or Scale(), takeoff.placement
    top: dict[str, Any] = {"sheet": first.file, "page": first.number, "feet_per_inch": scale.feet_per_inch}
    top |= {
        "lot_sqft": first.lot_sqft,
        "none": [pick.role.value for pick in takeoff.picks if pick.id == NO_SHAPE],
    }
    if scale.at:
        top["scale"] = {"at": _listed(scale.at), "feet": scale.feet, "snap": scale.snaps}
    elif scale.lot_sqft:
        top["scale"] = {"lot_sqft": scale.lot_sqft}
    if placement:
        top["place"] = {"at": _listed(_flipped(placement.drawn)), "county": _listed(placement.known)}
        top["place"] |= _given({"parcel_misfit_ft": placement.parcel_misfit_ft})
    if first.match:
        top["earlier_sheet"] = {"at": _listed(first.match[:2]), "same_as": _listed(first.match[2:])}
    top["other_page"] = [
        {
            "sheet": page.file,
            "page": page.number,
            "at": _listed(page.match[:2]),
            "same_as": _listed(page.match[2:]),
        }
        for page in others
        if page.match
    ]
    pages = {page.key: {"sheet": page.file, "page": page.number} for page in others}
    marks = [(pick, Mark.named(pick.id)) for pick in takeoff.picks]
    top["shape"] = [_section(pick, mark) | pages.get(mark.page, {}) for pick, mark in marks if mark]
    return tomlkit.dumps(_given(top))


def _section(pick: Pick, mark: Mark) -> dict[str, Any]:
    size = {Tool.OUTLINE: "gap", Tool.FLOOD: "grow"}.get(mark.tool)
    word = next((word for word, tool in _TOOLS.items() if tool is mark.tool), "trace")
    section: dict[str, Any] = {
        "role": pick.role.value,
        **pick.columns,
        "cut": pick.is_cut or None,
        "tool": word,
    }
    section |= {"all": mark.takes_all or None, "snap": None if mark.snaps else False}
    return _given(section | ({size: mark.size_pt} if size else {}) | {"at": _listed(mark.at)})


def _listed(points: Sequence[XY]) -> list[list[float]]:
    return [list(point) for point in points]


def _given(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if value is not None and value != []}
