"""takeoff.toml: the clicks that measure a sheet."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ....base.errors import InputError
from ....base.keys import Dialect, Keys, Range, never_blank, toml_key_namer
from ....base.text import read_toml
from ....model.plan import GRADE_ROLES, Role
from ....model.takeoff import NO_SHAPE, XY, Pick, Placement, Scale, Selection, SheetPage, Takeoff, Tool
from ...layers.cleaning import LINE_ROLES, LOT_ROLES
from ...layers.source import cell_text

MAX_SHAPES = 2_000
MAX_PAGES_USED = 20
_PAGE = Range("a page number", 1, 100_000)
_LOT_SQFT = Range("an area in square feet", 1, 1e9)
_FEET_PER_INCH = Range("the feet to an inch of the sheet", 0.1, 10_000)
_LENGTH_FT = Range("a length in feet", 0.1, 100_000)
_MISFIT_FT = Range("a distance in feet", 0, 10_000)
_SIZE_PT = Range("a width in points", 0, 72)  # a gap, a flood's growth or a wall
_NORTH_DEGREES = Range("an angle in degrees, clockwise from the top of the sheet", -360, 360)
_FARTHEST_PT, _MAX_CLICKS = 100_000, 10_000
_ROLES = [role for role in Role if role not in GRADE_ROLES]
_TOOLS = {"outline": Tool.OUTLINE, "shade": Tool.SHADE, "trace": Tool.TRACE, "flood": Tool.FLOOD}
_SETTINGS = {"outline": ("gap", "all"), "shade": ("all", "walls"), "trace": ("snap",), "flood": ("grow",)}
_SIZE_KEYS = {Tool.OUTLINE: "gap", Tool.FLOOD: "grow", Tool.SHADE: "walls"}
_COMMON_SHAPE_KEYS = ("role", "tool", "at", "sheet", "page", "cut")
_FIELDS = {
    **dict.fromkeys(LOT_ROLES, ("lot", "name")),
    Role.IMPERVIOUS_PROPOSED: ("surface", "connected"),
    Role.IMPERVIOUS_EXISTING: ("surface", "connected", "built", "removed"),
}
_TAKE_ANY_FIELD = (Role.DRAINAGE_AREAS, Role.LAND_COVER)
_PAGE_KEYS = ("sheet", "page", "feet_per_inch", "scale", "lot_sqft")
_CONFIRMATIONS = {"scale_confirmed": "is_confirmed", "scale_for_all_views": "is_for_all_views"}
_SECTIONS = ("place", "earlier_sheet", "other_page", "shape")
_KEYS = (*_PAGE_KEYS, *_CONFIRMATIONS, "none", "north_degrees", *_SECTIONS)
_DIALECT = Dialect(never_blank, top_keys=_KEYS)


def _points(keys: Keys, key: str, least: int, most: int, farthest: float = _FARTHEST_PT) -> tuple[XY, ...]:
    given = keys.as_list(key)
    given = [given] if _is_point(given, farthest) else given
    if not (least <= len(given) <= most and all(_is_point(at, farthest) for at in given)):
        count = f"{least} points" if least == most else f"{least} or more points"
        raise keys.value_error(key, f"Give {count}, as in {key} = [[210, 237.5], [180, 222]].")
    return tuple((float(x), float(y)) for x, y in given)


def _two_points(keys: Keys, key: str, farthest: float = _FARTHEST_PT) -> tuple[XY, XY]:
    first, second = _points(keys, key, 2, 2, farthest)
    return first, second


def _matching_points(keys: Keys) -> tuple[XY, ...]:
    """Two points on one page, then the same two on another."""
    return (*_two_points(keys, "at"), *_two_points(keys, "same_as"))


def _file_and_page(keys: Keys, default: tuple[str, int]) -> tuple[str, int]:
    file = cell_text(keys.values.get("sheet", default[0]))
    return file, keys.integer("page", _PAGE, default[1] if file == default[0] else 1)


def _is_point(given: Any, farthest: float) -> bool:
    is_pair = isinstance(given, list) and len(given) == 2
    return is_pair and all(type(value) in (int, float) and abs(value) <= farthest for value in given)


def read_takeoff_file(path: Path, name: str) -> Takeoff:
    """Read a takeoff.toml, which refusals call `name`."""
    table = read_toml(path, name, ("sheet", "lot", "name", "surface"))
    top = Keys(table, _KEYS, toml_key_namer(name), dialect=_DIALECT)
    for key, most in (("other_page", MAX_PAGES_USED), ("shape", MAX_SHAPES)):
        if len(top.as_list(key)) > most:
            raise InputError(f"{name} is over the limit of {most:,} [[{key}]] sections. Join some.")
    first = _file_and_page(top, ("", 1))
    lot_sqft = top.optional_number("lot_sqft", _LOT_SQFT)
    scale, moved_by = _confirmed_scale(top), tuple[XY, ...]()
    if "earlier_sheet" in top:  # how a revised sheet lies over the first round's, whose frame is kept
        moved_by = _matching_points(top.section("earlier_sheet", ("at", "same_as")))
    pages = {first: SheetPage(1, *first, scale, lot_sqft, moved_by)}
    for other in top.sections("other_page", ("sheet", "page", "at", "same_as")):
        if (file_and_page := _file_and_page(other, first)) in pages:
            raise InputError(f"{other.location()}: page {file_and_page[1]} is set out already. Keep one.")
        pages[file_and_page] = SheetPage(len(pages) + 1, *file_and_page, match=_matching_points(other))
    picks = []
    for shape in top.sections("shape", None):
        file_and_page = _file_and_page(shape, first)
        page = pages.setdefault(file_and_page, SheetPage(len(pages) + 1, *file_and_page))
        picks.append(_pick(shape, page.key))
    if not picks:
        raise InputError(f"{name} has no [[shape]]. Add one for the site and one for the disturbed area.")
    if len(pages) > MAX_PAGES_USED:
        raise InputError(f"{name} is over the limit of {MAX_PAGES_USED} pages in one takeoff. Use fewer.")
    for role in top.as_list("none"):
        picks.append(Pick(Role(top.child({"none": role}, None).choice("none", _ROLES)), NO_SHAPE))
    north_degrees = top.optional_number("north_degrees", _NORTH_DEGREES)
    return Takeoff(tuple(picks), _placement(top), tuple(pages.values()), north_degrees)


def _confirmed_scale(top: Keys) -> Scale | None:
    scale, (confirmed, for_all) = _scale(top), map(top.yes_no, _CONFIRMATIONS)
    if not (confirmed or for_all):
        return scale
    return replace(scale or Scale(), is_confirmed=confirmed, is_for_all_views=for_all)


def _scale(top: Keys) -> Scale | None:
    """The scale that is given. With none, the sheet's own is taken."""
    if "feet_per_inch" in top and "scale" in top:
        raise InputError(f"{top.location()} needs one scale. Keep feet_per_inch, or the [scale] section.")
    if "feet_per_inch" in top:
        return Scale(feet_per_inch=top.number("feet_per_inch", _FEET_PER_INCH))
    if "scale" not in top:
        return None
    scale = top.section("scale", None)
    if "lot_sqft" in scale:
        return Scale(lot_sqft=scale.allow_only(["lot_sqft"]).number("lot_sqft", _LOT_SQFT))
    scale.allow_only(("at", "feet", "snap"))
    at, feet = _two_points(scale, "at"), scale.number("feet", _LENGTH_FT)
    return Scale(at=at, feet=feet, snaps=scale.yes_no("snap", True))


def _placement(top: Keys) -> Placement | None:
    if "place" not in top:
        return None
    place = top.section("place", ("at", "county", "parcel_misfit_ft"))
    misfit_ft = place.optional_number("parcel_misfit_ft", _MISFIT_FT)
    return Placement(_flip_y(_two_points(place, "at")), _two_points(place, "county", 1e8), misfit_ft)


def _flip_y(pair: tuple[XY, XY]) -> tuple[XY, XY]:
    (x, y), (other_x, other_y) = pair
    return (x, -y), (other_x, -other_y)


def _pick(shape: Keys, page: int) -> Pick:
    role, word = Role(shape.choice("role", _ROLES)), shape.choice("tool", _TOOLS)
    if role in LINE_ROLES and word != "trace":
        raise shape.value_error("tool", f"Give trace, since {role} are lines.")
    settings = (*_COMMON_SHAPE_KEYS, *_SETTINGS[word], *(() if role in LOT_ROLES else ("clip",)))
    if role not in _TAKE_ANY_FIELD:
        shape.allow_only((*settings, *_FIELDS.get(role, ())))
    tool = Tool.LINE if role in LINE_ROLES else _TOOLS[word]
    clicks = _points(shape, "at", {Tool.OUTLINE: 2, Tool.LINE: 2, Tool.TRACE: 3}.get(tool, 1), _MAX_CLICKS)
    size_pt = shape.number(_SIZE_KEYS[tool], _SIZE_PT, tool.default_size_pt) if tool in _SIZE_KEYS else 0
    selection = Selection(page, tool, clicks, size_pt, shape.yes_no("all"), shape.yes_no("snap", True))
    fields = {key: cell_text(value) for key, value in shape.values.items() if key not in settings}
    surface, built = fields.pop("surface", ""), fields.pop("built", "")
    removed = bool(fields.pop("removed", "")) and shape.yes_no("removed")
    connected = shape.yes_no("connected") if fields.pop("connected", "") else None
    is_cut, is_clipped = shape.yes_no("cut"), shape.yes_no("clip")
    others = tuple(fields.items())
    return Pick(role, selection.id, surface, built, removed, connected, is_cut, others, is_clipped)


def format_takeoff_file(takeoff: Takeoff) -> str:
    """The TOML that `read_takeoff_file` reads back as the same takeoff."""
    import tomlkit

    first, *others = takeoff.sheets
    scale, placement = first.scale or Scale(), takeoff.placement
    top: dict[str, Any] = {"sheet": first.file, "page": first.number, "feet_per_inch": scale.feet_per_inch}
    top |= {"lot_sqft": first.lot_sqft, "north_degrees": takeoff.north_degrees}
    top |= {key: getattr(scale, field) or None for key, field in _CONFIRMATIONS.items()}
    top["none"] = [pick.role.value for pick in takeoff.picks if pick.id == NO_SHAPE]
    if scale.at:
        top["scale"] = {"at": scale.at, "feet": scale.feet, "snap": scale.snaps}
    elif scale.lot_sqft:
        top["scale"] = {"lot_sqft": scale.lot_sqft}
    if placement:
        top["place"] = {"at": _flip_y(placement.drawn), "county": placement.known}
        top["place"] |= _without_blanks({"parcel_misfit_ft": placement.parcel_misfit_ft})
    if first.match:
        top["earlier_sheet"] = _match_section(first)
    pages: dict[int | None, Any] = {page.key: {"sheet": page.file, "page": page.number} for page in others}
    top["other_page"] = [pages[page.key] | _match_section(page) for page in others if page.match]
    top["shape"] = [_shape_section(pick) | pages.get(pick.selection.page, {}) for pick in takeoff.shape_picks]
    return tomlkit.dumps(_without_blanks(top))


def _match_section(page: SheetPage) -> dict[str, Any]:
    return {"at": page.match[:2], "same_as": page.match[2:]}


def _shape_section(pick: Pick) -> dict[str, Any]:
    selection = pick.selection
    word = next((word for word, tool in _TOOLS.items() if tool is selection.tool), "trace")
    section: dict[str, Any] = {"role": pick.role.value, **pick.columns, "cut": pick.is_cut or None}
    section |= {"tool": word, "all": selection.takes_all or None, "snap": None if selection.snaps else False}
    if selection.tool in _SIZE_KEYS and (selection.size_pt or selection.tool is not Tool.SHADE):
        section[_SIZE_KEYS[selection.tool]] = selection.size_pt
    return _without_blanks(section | {"clip": pick.is_clipped or None, "at": selection.clicks})


def _without_blanks(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if value is not None and value != []}
