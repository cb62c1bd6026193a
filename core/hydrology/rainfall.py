"""Rainfall distributions: how much of a storm has fallen by each time step."""

from enum import StrEnum
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from ..base.arrays import FloatArray

RainCurve = tuple[tuple[float, float], ...]  # (hour, share fallen), from (0, 0)

STEP_HOURS = 0.005
# Shares an hour, fitted so that Type II peaks at short times of concentration come out as HydroCAD's do.
_SHARP_SLOPES = {11.8: 0.75, 11.9: 1.6, 12.0: 0.214}


class Distribution(StrEnum):
    MSE4 = "mse4"
    TYPE2 = "type2"
    TYPE2_SHARP = "type2_sharp"


Rainfall = Distribution | RainCurve


@lru_cache(maxsize=16)
def cumulative_rainfall(distribution: Rainfall) -> FloatArray:
    """The cumulative share of the rain at each time step.

    The curve is a monotone cubic. Straight lines between a table's 6-minute points would flatten the burst
    that makes the peak.
    """
    if isinstance(distribution, tuple):
        hours, shares = np.array(distribution).T
    else:
        hours, mse4, type2 = load_table("rainfall.csv").T
        shares = mse4 if distribution == Distribution.MSE4 else type2
    slopes = _monotone_slopes(hours, shares)
    if distribution == Distribution.TYPE2_SHARP:
        for hour, slope in _SHARP_SLOPES.items():
            slopes[np.isclose(hours, hour)] = slope
    step_hours = np.linspace(0, hours[-1], round(hours[-1] / STEP_HOURS) + 1)
    row = np.clip(np.searchsorted(hours, step_hours, side="right") - 1, 0, len(hours) - 2)
    width, rise = np.diff(hours)[row], np.diff(shares)[row]
    t = (step_hours - hours[row]) / width
    bend = (1 - t) * (slopes[row] * width - rise) - t * (slopes[row + 1] * width - rise)
    return np.maximum.accumulate(shares[row] + t * rise + t * (1 - t) * bend)


def _monotone_slopes(x: FloatArray, y: FloatArray) -> FloatArray:
    """PCHIP's slopes for a rising curve. Importing SciPy's takes longer than routing ten ponds."""
    widths = np.diff(x)
    chords = np.diff(y) / widths
    if len(chords) == 1:
        return np.repeat(chords, 2)
    before, after = 2 * widths[1:] + widths[:-1], widths[1:] + 2 * widths[:-1]
    with np.errstate(divide="ignore", over="ignore"):
        inner = (before + after) / (before / chords[:-1] + after / chords[1:])

    def end(outer: int, next_in: int) -> float:
        share = widths[outer] / (widths[outer] + widths[next_in])
        return float(max(chords[outer] + share * (chords[outer] - chords[next_in]), 0))

    return np.array([end(0, 1), *inner, end(-1, -2)])


@cache
def load_table(name: str) -> FloatArray:
    """One of the tables that ship with the product. Its first two lines credit and describe it."""
    return np.loadtxt(Path(__file__).with_name("tables") / name, delimiter=",", skiprows=2)
