"""What the application says about its own hydrologic model."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from ..base.errors import InputError
from ..base.keys import Keys, Range, toml_key_namer
from ..base.parsing import is_not_stated, snake_case
from ..model.notes import Note
from . import limits
from .covers import COVER_NAMES, IMPERVIOUS, Cover, parse_cover, parse_soil_group
from .travel_time import FlowSegment, read_flow_path

NUMBER_RANGES = {
    "acres": limits.ACRES,
    "acres_pre": limits.ACRES,
    "cn_pre": limits.CURVE_NUMBER,
    "cn_post": limits.CURVE_NUMBER,
    "cn_pervious_post": limits.CURVE_NUMBER,
    "tc_pre_min": limits.TC_MIN,
    "tc_post_min": limits.TC_MIN,
}
_PEAK_KEYS = ("peaks_pre_cfs", "peaks_post_cfs", "peaks_released_cfs")
_FLOW_PATH_KEYS = ("flow_pre", "flow_post")
_AREA_KEYS = (*NUMBER_RANGES, *_PEAK_KEYS, *_FLOW_PATH_KEYS)
_COVER_KEYS = ("cover_before", "cover_2001", "cover_after")


@dataclass(frozen=True)
class DeclaredArea:
    """The numbers declared for one drainage area or the whole site, named as in application.toml."""

    acres: float | None = None
    acres_pre: float | None = None
    cn_pre: float | None = None
    cn_post: float | None = None
    cn_pervious_post: float | None = None
    tc_pre_min: float | None = None
    tc_post_min: float | None = None
    peaks_pre_cfs: Mapping[int, float] = field(default_factory=dict)
    peaks_post_cfs: Mapping[int, float] = field(default_factory=dict)  # before any pond
    peaks_released_cfs: Mapping[int, float] = field(default_factory=dict)  # after the ponds
    flow_pre: tuple[FlowSegment, ...] = ()
    flow_post: tuple[FlowSegment, ...] = ()

    def merge(self, other: "DeclaredArea") -> tuple["DeclaredArea", list[str]]:
        """These values, filled out with another's; and the keys on which the two disagree."""
        merged: dict[str, Any] = {}
        disputed = []
        for key in (item.name for item in fields(self)):
            own, theirs = getattr(self, key), getattr(other, key)
            if key in _PEAK_KEYS:
                merged[key], reverse = {**theirs, **own}, {**own, **theirs}
            else:
                merged[key], reverse = own or theirs, theirs or own
            if merged[key] != reverse:
                disputed.append(key)
        return replace(self, **merged), disputed


@dataclass(frozen=True)
class DeclaredRunoff:
    """All of application.toml's [runoff] table."""

    site: DeclaredArea = field(default_factory=DeclaredArea)
    areas: Mapping[str, DeclaredArea] = field(default_factory=dict)
    rain_in: Mapping[int, float] = field(default_factory=dict)
    # These four stand for ground that no layer describes.
    soil_group: str | None = None
    cover_before: Cover | None = None
    cover_2001: Cover | None = None
    cover_after: Cover | None = None
    notes: tuple[Note, ...] = ()


def read_declared_runoff(
    table: Mapping[str, Any], tc_pre_min: float | None = None, tc_post_min: float | None = None
) -> DeclaredRunoff:
    """Read the [runoff] table. The two times are site-wide facts, which override the table's."""
    known = (*_AREA_KEYS, *_COVER_KEYS, "soil_group", "rain_in", "areas")
    keys = Keys(table, known, toml_key_namer("[runoff]"))
    facts = Keys({"tc_pre_min": tc_pre_min, "tc_post_min": tc_post_min}, None, toml_key_namer("The facts"))
    site, disputed = _read_area(facts).merge(_read_area(keys))
    overrides = (f"The fact {key} was used in place of the different one in [runoff]." for key in disputed)
    return DeclaredRunoff(
        site=site,
        areas=_read_areas(keys),
        rain_in=read_by_storm(keys, "rain_in", limits.RAIN_IN),
        soil_group=_read_soil_group(keys),
        cover_before=_read_cover(keys, "cover_before"),
        cover_2001=_read_cover(keys, "cover_2001"),
        cover_after=_read_cover(keys, "cover_after"),
        notes=tuple(Note(text, prominent=True) for text in overrides),
    )


def name_key(name: str) -> str:
    """A key for matching names: `DA-1`, `da 1` and `DA1` name one area, but `1.1` and `11` do not."""
    return re.sub(r"(?<!\d)_|_(?!\d)", "", snake_case(name)) or name


def parse_return_period(storm: str) -> int | None:
    """A storm's return period in years, from a name such as `100`, `100-yr` or `100 year`."""
    found = re.fullmatch(r"([1-9]\d{0,3})_?(?:y|yrs?|years?)?", snake_case(storm))
    return int(found[1]) if found else None


def read_by_storm(keys: Keys, key: str, allowed: Range) -> dict[int, float]:
    """A number for each storm, by its return period in years."""
    table, where = keys.values.get(key, {}), keys.location(key)
    example = "Give a figure for each storm's years, as in { 2 = 2.84, 100 = 6.66 }."
    if not isinstance(table, Mapping):
        raise InputError(f"{where} does not say which storm it is for. {example}")
    by_years = {}
    for storm, value in table.items():
        years = parse_return_period(str(storm))
        if not years:
            raise InputError(f"{where} has an unknown storm, '{storm}'. {example}")
        if years in by_years:
            raise InputError(f"{where} gives the {years}-year storm twice. Keep one.")
        if not is_not_stated(value):
            by_years[years] = allowed.read(value, f"{where}, for the {years}-year storm,")
    return by_years


def _read_area(keys: Keys) -> DeclaredArea:
    values: dict[str, Any] = {}
    for key in keys:
        if key in NUMBER_RANGES:
            values[key] = keys.number(key, NUMBER_RANGES[key])
        elif key in _PEAK_KEYS:
            values[key] = read_by_storm(keys, key, limits.PEAK_CFS)
        elif key in _FLOW_PATH_KEYS:
            values[key] = read_flow_path(keys, key)
    return DeclaredArea(**values)


def _read_areas(runoff: Keys) -> dict[str, DeclaredArea]:
    """From a list of [[runoff.areas]] with names, or from [runoff.areas.NAME] tables."""
    given, tables = runoff.values.get("areas"), runoff.as_list("areas")
    if isinstance(given, Mapping) and all(isinstance(table, Mapping) for table in given.values()):
        tables = [{"name": name, **table} for name, table in given.items()]
    areas: dict[str, DeclaredArea] = {}
    for number, table in enumerate(tables, 1):
        keys = runoff.child(table, ("name", *_AREA_KEYS), "areas", number)
        if "name" not in keys:
            raise InputError(f"{keys.location()} has no name. Give it its drainage area's name.")
        name = str(keys.values["name"]).strip()
        if name_key(name) in map(name_key, areas):
            raise runoff.error("areas", f"names '{name}' twice. Join the two, or rename one.")
        areas[name] = _read_area(runoff.child(table, None, "areas", name))
    return areas


def _read_soil_group(keys: Keys) -> str | None:
    if "soil_group" not in keys:
        return None
    if group := parse_soil_group(str(keys.values["soil_group"])):
        return group
    raise keys.value_error("soil_group", "Give A, B, C, D or a dual group like B/D.")


def _read_cover(keys: Keys, key: str) -> Cover | None:
    if key not in keys:
        return None
    cover = parse_cover(str(keys.values[key]))
    if cover in (None, IMPERVIOUS):
        covers = ", ".join(COVER_NAMES)
        raise keys.value_error(key, f"Give the cover of the ground that is not impervious, one of: {covers}.")
    return cover
