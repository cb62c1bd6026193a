"""The NRCS runoff equation (TR-55, equations 2-1 to 2-4), and storm hydrographs by its unit hydrograph."""

from collections.abc import Sequence
from typing import overload

import numpy as np
import shapely
from numpy.typing import ArrayLike

from ..base.arrays import FloatArray
from ..base.errors import InputError
from ..gis.units import round_half_up
from .rainfall import STEP_HOURS, Distribution, Rainfall, cumulative_rainfall, load_table

Hydrograph = FloatArray  # cubic feet a second, at every STEP_HOURS from the storm's start
Subarea = tuple[float, float]  # square feet, and their curve number

IMPERVIOUS_CURVE_NUMBER = 98
INITIAL_ABSTRACTION_RATIO = 0.2
# The lag is 0.6 Tc and the unit rain lasts 0.133 Tc, half of which adds to the time to peak.
_PEAK_TIME_OVER_TC = 2 / 3
_PLOT_HOURS = 2  # as wide on a plot as the peak is high
_PLOT_TOLERANCE = 0.002  # of the peak


def volume_cuft(parts: Sequence[Subarea], rain_in: float) -> float:
    return sum(area_sqft * runoff_in(rain_in, curve_number) / 12 for area_sqft, curve_number in parts)


def runoff_hydrograph(
    parts: Sequence[Subarea], rain_in: float, tc_min: float, distribution: Rainfall = Distribution.MSE4
) -> Hydrograph:
    """The flow from ground whose parts each shed rain by their own curve number."""
    fallen_in = rain_in * cumulative_rainfall(distribution)
    shed_cuft = np.zeros_like(fallen_in)
    for area_sqft, curve_number in parts:
        shed_cuft += area_sqft * runoff_in(fallen_in, curve_number) / 12
    excess_cfs = np.diff(shed_cuft) / (STEP_HOURS * 3600)
    return np.convolve(excess_cfs, unit_hydrograph(tc_min))


def unit_hydrograph(tc_min: float) -> FloatArray:
    """The share of one step's runoff that arrives in each later step."""
    times, flows = load_table("unit_hydrograph.csv").T
    peak_hours = _PEAK_TIME_OVER_TC * tc_min / 60
    hours = np.arange(0, times[-1] * peak_hours + STEP_HOURS, STEP_HOURS)
    response = np.interp(hours / peak_hours, times, flows)
    return np.asarray(response / response.sum())


def sum_hydrographs(hydrographs: Sequence[Hydrograph]) -> Hydrograph:
    """The sum of hydrographs, which may differ in length."""
    total = np.zeros(max(map(len, hydrographs)))
    for series in hydrographs:
        total[: len(series)] += series
    return total


def plot_points(series: Hydrograph) -> tuple[tuple[float, float], ...]:
    """A few (hour, cfs) points that plot like the whole series, its peak among them."""
    peak, step_width = int(series.argmax()), STEP_HOURS / _PLOT_HOURS
    curve = np.column_stack([np.arange(len(series)) * step_width, series / (series[peak] or 1)])
    outline = shapely.get_coordinates(shapely.simplify(shapely.LineString(curve), _PLOT_TOLERANCE))
    steps = sorted({peak, *np.rint(outline[:, 0] / step_width).astype(int).tolist()})
    return tuple((round_half_up(step * STEP_HOURS, 3), round_half_up(series[step], 2)) for step in steps)


@overload
def runoff_in(rain_in: float, curve_number: float) -> float: ...
@overload
def runoff_in(rain_in: FloatArray, curve_number: ArrayLike) -> FloatArray: ...
def runoff_in(rain_in: ArrayLike, curve_number: ArrayLike) -> float | FloatArray:
    """Inches of runoff from inches of rain: a float for two numbers, an array if either is one."""
    rain, number = np.asarray(rain_in, float), np.asarray(curve_number, float)
    if not np.all(np.isfinite(rain) & (rain >= 0)):
        raise InputError("A rainfall depth is negative or not a number. Give it in inches, 0 or more.")
    if not np.all((number > 0) & (number <= 100)):
        raise InputError("A curve number is out of range. Give one above 0 and no more than 100.")
    retention = 1000 / number - 10
    excess = np.maximum(rain - INITIAL_ABSTRACTION_RATIO * retention, 0)
    depth = np.divide(excess**2, excess + retention, out=np.zeros(np.shape(excess)), where=excess > 0)
    return float(depth) if depth.ndim == 0 else depth
