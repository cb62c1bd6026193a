"""A trapezoidal channel at normal depth, by Manning's equation."""

import math
import re
from collections.abc import Callable, Mapping

from ..base.errors import InputError
from ..base.formatting import format_list, format_sqft
from ..base.keys import Keys, Range
from ..gis.units import round_half_up
from ..model.soil_loss import SWALE_FIELDS, Swale
from .hydrograph import runoff_hydrograph

Ground = Callable[[], tuple[float | None, float | None, float]]  # its slope, drainage area and rain

FLOW_YEARS = 10
_UNIT = re.compile(r"(?i)(%|h? ?: ?1 ?v?)$")  # as in 2% and 4H:1V
_WATER_LB_PER_CUFT = 62.4
_GRADED_CURVE_NUMBER, _TC_MIN = 86, 6  # TR-55's newly graded ground on soil group B, and its least time
_MATS_PSF = {"iib": 2.0, "iiic": 3.5}  # as WisDOT allows
_RANGES = {
    "flow_cfs": Range("a flow in cfs", 0.001, 10_000),
    "bottom_ft": Range("a width in feet", 0, 500),
    "side_slope": Range("the feet across for each foot up", 0, 100),
    "depth_ft": Range("a depth in feet", 0.05, 100),
    "n": Range("Manning's n", 0.005, 1),
    "slope_pct": Range("a slope in percent", -100, 100),
    "allowed_psf": Range("pounds a square foot", 0.001, 100),
}
_WORDS = {key: label.partition(",")[0].lower() for key, label in SWALE_FIELDS.items()} | {"n": "Manning's n"}


def check_swale(name: str, fields: Mapping[str, str], ground: Ground | None = None) -> Swale:
    """Work a channel from its fields. The ground is asked only for a slope or a flow that they lack."""
    try:
        given = _read_fields(fields)
    except InputError as refusal:
        return Swale(name, str(refusal), is_faulty=True)
    if given.get("slope_pct") == 0 and "flow_cfs" not in given:
        del given["slope_pct"]  # a blank, like its flow
    assumed, lacks = [], {"slope_pct", "flow_cfs"} - given.keys()
    ground_pct, drainage_sqft, rain_in = ground() if ground and lacks else (None, 0, 0)
    if "slope_pct" in lacks and ground_pct is not None:
        given["slope_pct"] = ground_pct
        assumed.append(f"its slope, {ground_pct:g}%, is taken from the ground")
    if "flow_cfs" in lacks and drainage_sqft:
        flows = runoff_hydrograph([(drainage_sqft, _GRADED_CURVE_NUMBER)], rain_in, _TC_MIN)
        given["flow_cfs"] = max(round_half_up(flows.max(), 2), 0.01)
        assumed.append(
            f"its flow, {given['flow_cfs']:g} cfs, is our estimate of the {FLOW_YEARS}-year peak from the "
            f"{format_sqft(round(drainage_sqft))} that the ground drains to it, as newly graded land"
        )
    needed = ("flow_cfs", "bottom_ft", "side_slope", "n", "slope_pct")
    if missing := [_WORDS[key] for key in needed if key not in given]:
        return Swale(name, f"no {format_list(missing, 'or')} is given")
    flow, bottom, side, n, slope_pct = (given[key] for key in needed)
    if not (bottom or side):
        return Swale(name, "it has no width. Give a bottom or a side slope.", is_faulty=True)
    if slope_pct <= 0:
        whose = "the ground's slope along it" if "slope_pct" in lacks else "its slope"
        return Swale(name, f"{whose} is {slope_pct:g}%, so it does not drain", True, flow, slope_pct)
    depth = normal_depth_ft(flow, bottom, side, n, slope_pct / 100)
    velocity, shear = flow / (depth * (bottom + side * depth)), _WATER_LB_PER_CUFT * depth * slope_pct / 100
    depth, velocity, shear = (round_half_up(figure, 2) for figure in (depth, velocity, shear))
    bank, allowed = given.get("depth_ft"), given.get("allowed_psf")
    return Swale(name, "", False, flow, slope_pct, depth, velocity, shear, bank, allowed, tuple(assumed))


def normal_depth_ft(flow_cfs: float, bottom_ft: float, side_slope: float, n: float, slope: float) -> float:
    low, high = 0.0, 1e6
    while high - low > 1e-7:
        depth = (low + high) / 2
        area = depth * (bottom_ft + side_slope * depth)
        perimeter = bottom_ft + 2 * depth * math.hypot(1, side_slope)
        carried_cfs = 1.49 / n * area * (area / perimeter) ** (2 / 3) * math.sqrt(slope)
        low, high = (depth, high) if carried_cfs < flow_cfs else (low, depth)
    return high


def _read_fields(fields: Mapping[str, str]) -> dict[str, float]:
    """The figures that are given. A shapefile cuts names at ten letters, and may store a blank as 0."""
    typed = {key: _UNIT.sub("", fields.get(key) or fields.get(key[:10], "")) for key in _RANGES}
    typed = {
        key: text for key, text in typed.items() if text.strip("0.") or (text and _RANGES[key].lowest <= 0)
    }
    if mat := _MATS_PSF.get(re.sub(r"\W", "", typed.get("allowed_psf", "").lower())):
        typed["allowed_psf"] = str(mat)
    keys = Keys(typed, None, lambda path: f"its {_WORDS[str(path[0])]}")
    return {key: keys.number(key, _RANGES[key]) for key in keys}
