"""Time of concentration from the segments of a flow path (TR-55, chapter 3)."""

from typing import NamedTuple

from ..base.errors import InputError
from ..base.keys import Keys
from ..base.parsing import snake_case
from . import limits

MIN_COMPUTED_TC_MIN = 6.0
SHEET_ROUGHNESS = {  # TR-55, Table 3-1
    "smooth": 0.011,
    "paved": 0.011,
    "gravel": 0.011,
    "bare_soil": 0.011,
    "fallow": 0.05,
    "cultivated_light_residue": 0.06,
    "cultivated_heavy_residue": 0.17,
    "short_grass": 0.15,
    "dense_grass": 0.24,
    "bermudagrass": 0.41,
    "range": 0.13,
    "light_woods": 0.40,
    "dense_woods": 0.80,
}
SHALLOW_FT_PER_S = {"paved": 20.3282, "unpaved": 16.1345}  # times the square root of the slope
_SEGMENT_KEYS = {
    "sheet": ("surface", "n"),
    "shallow": ("surface",),
    "channel": ("n", "area_sqft", "wetted_perimeter_ft", "diameter_in"),
}
_COMMON_KEYS = ("type", "length_ft", "slope")
_OTHER_NAMES = {"shallow_concentrated": "shallow", "pipe": "channel"}


class FlowSegment(NamedTuple):
    length_ft: float
    slope: float
    sheet_n: float = 0  # the roughness, if it is sheet flow
    ft_per_s: float = 0  # times the square root of the slope, if it is not

    def minutes(self, two_year_rain_in: float) -> float:
        if self.ft_per_s:
            return float(self.length_ft / (self.ft_per_s * self.slope**0.5) / 60)
        resistance = (self.sheet_n * self.length_ft) ** 0.8
        return float(60 * 0.007 * resistance / (two_year_rain_in**0.5 * self.slope**0.4))


def read_flow_path(keys: Keys, key: str) -> tuple[FlowSegment, ...]:
    """Read the segments of a time-of-concentration flow path."""
    known = {*_COMMON_KEYS, *(name for names in _SEGMENT_KEYS.values() for name in names)}
    path = tuple(map(_segment, keys.sections(key, known)))
    if sheet_ft := sum(segment.length_ft for segment in path if segment.sheet_n):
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
        return FlowSegment(
            length_ft, slope, ft_per_s=SHALLOW_FT_PER_S[keys.choice("surface", SHALLOW_FT_PER_S)]
        )
    if kind == "sheet" and "n" not in keys:
        return FlowSegment(length_ft, slope, SHEET_ROUGHNESS[keys.choice("surface", SHEET_ROUGHNESS)])
    if kind == "sheet":
        return FlowSegment(length_ft, slope, keys.number("n", limits.ROUGHNESS))
    if "diameter_in" in keys:
        radius_ft = keys.number("diameter_in", limits.DIAMETER_IN) / 12 / 4  # of a round pipe flowing full
    else:
        area_sqft = keys.number("area_sqft", limits.SECTION_SQFT)
        radius_ft = area_sqft / keys.number("wetted_perimeter_ft", limits.SECTION_FT)
    return FlowSegment(length_ft, slope, 0, 1.49 * radius_ft ** (2 / 3) / keys.number("n", limits.ROUGHNESS))
