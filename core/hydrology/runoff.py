"""The NRCS runoff equation (TR-55, equations 2-1 to 2-4)."""

from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import FloatArray
from ..base.errors import InputError

INITIAL_ABSTRACTION_RATIO = 0.2


@overload
def runoff_in(rain_in: float, curve_number: float) -> float: ...
@overload
def runoff_in(rain_in: FloatArray, curve_number: ArrayLike) -> FloatArray: ...
@overload
def runoff_in(rain_in: ArrayLike, curve_number: FloatArray) -> FloatArray: ...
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
