"""Reading the tables of application.toml's [runoff]: keys, storms and flow segments."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from ..base.errors import InputError
from ..base.values import is_not_stated, nearest, snake
from . import limits
from .travel_time import SHALLOW_FT_PER_S, SHEET_ROUGHNESS, ChannelFlow, Segment, ShallowFlow, SheetFlow

_SEGMENT_KEYS = {
    "sheet": ("surface", "n"),
    "shallow": ("surface",),
    "channel": ("n", "area_sqft", "wetted_perimeter_ft", "diameter_in"),
}
_OTHER_NAMES = {"shallow_concentrated": "shallow", "pipe": "channel"}


def stated(table: Any, known: Collection[str], where: str) -> dict[str, Any]:
    """A table's filled-in values. An unknown key is refused."""
    if not isinstance(table, Mapping):
        raise InputError(f"{where} is not a table. Write it as {{ key = value, ... }}.")
    values = {}
    for written, value in table.items():
        key = snake(str(written))
        if key not in known:
            raise InputError(
                f"{where} has an unknown key, '{written}'. Did you mean '{nearest(key, known)}'?"
            )
        if key in values:
            raise InputError(f"{where} gives '{key}' twice. Keep one.")
        values[key] = value
    return {key: value for key, value in values.items() if not is_not_stated(value)}


def years_of(storm: str) -> int | None:
    """100 from `100`, `100-yr` or `100 year`."""
    found = re.fullmatch(r"([1-9]\d{0,3})_?(?:y|yrs?|years?)?", snake(storm))
    return int(found[1]) if found else None


def by_storm(table: Any, allowed: limits.Range, where: str) -> dict[int, float]:
    example = "Give a figure for each storm's years, as in { 2 = 2.84, 100 = 6.66 }."
    if not isinstance(table, Mapping):
        raise InputError(f"{where} does not say which storm it is for. {example}")
    figures = {}
    for key, value in table.items():
        years = years_of(str(key))
        if not years:
            raise InputError(f"{where} has an unknown storm, '{key}'. {example}")
        if years in figures:
            raise InputError(f"{where} gives the {years}-year storm twice. Keep one.")
        if not is_not_stated(value):
            figures[years] = allowed.read(value, f"{where}, for the {years}-year storm,")
    return figures


def flow_path(segments: Any, where: str) -> tuple[Segment, ...]:
    listed = segments if isinstance(segments, list | tuple) else [segments]
    path = tuple(_segment(table, f"{where}, segment {number}") for number, table in enumerate(listed, 1))
    if sheet_ft := sum(segment.length_ft for segment in path if isinstance(segment, SheetFlow)):
        limits.SHEET_LENGTH_FT.read(sheet_ft, f"{where}: all the sheet flow")
    return path


def _segment(table: Any, where: str) -> Segment:
    common = ("type", "length_ft", "slope")
    values = stated(table, {*common, *(key for keys in _SEGMENT_KEYS.values() for key in keys)}, where)

    def given(key: str) -> Any:
        if key not in values:
            raise InputError(f"{where} has no {key}. Add it.")
        return values[key]

    def number(key: str, allowed: limits.Range) -> float:
        return allowed.read(given(key), f"{where}: {key}")

    def choice(key: str, choices: Collection[str]) -> str:
        word = snake(str(given(key)))
        if _OTHER_NAMES.get(word, word) not in choices:
            raise InputError(f"{where}: {key} is '{given(key)}'. Give one of {', '.join(choices)}.")
        return _OTHER_NAMES.get(word, word)

    kind = choice("type", _SEGMENT_KEYS)
    if unused := sorted(values.keys() - {*common, *_SEGMENT_KEYS[kind]}):
        raise InputError(f"{where} is {kind} flow, which takes no {unused[0]}. Remove it.")
    for one, other in (
        ("n", "surface"),
        ("diameter_in", "area_sqft"),
        ("diameter_in", "wetted_perimeter_ft"),
    ):
        if one in values and other in values:
            raise InputError(f"{where} gives both {one} and {other}. Keep one.")
    length_ft, slope = number("length_ft", limits.LENGTH_FT), number("slope", limits.SLOPE)
    if kind == "shallow":
        return ShallowFlow(length_ft, slope, choice("surface", SHALLOW_FT_PER_S))
    if kind == "sheet" and "n" not in values:
        return SheetFlow(length_ft, slope, SHEET_ROUGHNESS[choice("surface", SHEET_ROUGHNESS)])
    if kind == "sheet":
        return SheetFlow(length_ft, slope, number("n", limits.ROUGHNESS))
    if "diameter_in" in values:
        radius_ft = number("diameter_in", limits.DIAMETER_IN) / 12 / 4  # of a round pipe flowing full
    else:
        radius_ft = number("area_sqft", limits.SECTION_SQFT) / number(
            "wetted_perimeter_ft", limits.SECTION_FT
        )
    return ChannelFlow(length_ft, slope, number("n", limits.ROUGHNESS), radius_ft)
