"""Storms and flow segments, as [runoff] and a pond model write them."""

import re
from collections.abc import Mapping

from ..base.errors import InputError
from ..base.keys import Keys, Range
from ..base.parsing import is_not_stated, snake_case
from . import limits
from .travel_time import SHALLOW_FT_PER_S, SHEET_ROUGHNESS, ChannelFlow, FlowSegment, ShallowFlow, SheetFlow

_SEGMENT_KEYS = {
    "sheet": ("surface", "n"),
    "shallow": ("surface",),
    "channel": ("n", "area_sqft", "wetted_perimeter_ft", "diameter_in"),
}
_COMMON_KEYS = ("type", "length_ft", "slope")
_OTHER_NAMES = {"shallow_concentrated": "shallow", "pipe": "channel"}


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


def read_flow_path(keys: Keys, key: str) -> tuple[FlowSegment, ...]:
    """Read the segments of a time-of-concentration flow path."""
    known = {*_COMMON_KEYS, *(name for names in _SEGMENT_KEYS.values() for name in names)}
    path = tuple(map(_segment, keys.sections(key, known)))
    if sheet_ft := sum(segment.length_ft for segment in path if isinstance(segment, SheetFlow)):
        limits.SHEET_LENGTH_FT.read(sheet_ft, f"{keys.location(key)}: all the sheet flow")
    return path


def _segment(keys: Keys) -> FlowSegment:
    kind = _OTHER_NAMES.get(snake_case(str(keys.values.get("type")))) or keys.choice("type", _SEGMENT_KEYS)
    if unused := sorted(set(keys) - {*_COMMON_KEYS, *_SEGMENT_KEYS[kind]}):
        raise InputError(f"{keys.location()} is {kind} flow, which takes no {unused[0]}. Remove it.")
    keys.refuse_together("n", "surface")
    keys.refuse_together("diameter_in", "area_sqft", "wetted_perimeter_ft")
    length_ft, slope = keys.number("length_ft", limits.LENGTH_FT), keys.number("slope", limits.SLOPE)
    if kind == "shallow":
        return ShallowFlow(length_ft, slope, keys.choice("surface", SHALLOW_FT_PER_S))
    if kind == "sheet" and "n" not in keys:
        return SheetFlow(length_ft, slope, SHEET_ROUGHNESS[keys.choice("surface", SHEET_ROUGHNESS)])
    if kind == "sheet":
        return SheetFlow(length_ft, slope, keys.number("n", limits.ROUGHNESS))
    if "diameter_in" in keys:
        radius_ft = keys.number("diameter_in", limits.DIAMETER_IN) / 12 / 4  # of a round pipe flowing full
    else:
        area_sqft = keys.number("area_sqft", limits.SECTION_SQFT)
        radius_ft = area_sqft / keys.number("wetted_perimeter_ft", limits.SECTION_FT)
    return ChannelFlow(length_ft, slope, keys.number("n", limits.ROUGHNESS), radius_ft)
