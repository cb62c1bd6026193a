"""How steep the ground is within a shape."""

import math
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from shapely.geometry.base import BaseGeometry

from ...base.arrays import FloatArray
from ...gis.tin import MIN_TRIANGLE_SQFT, Tin, Triangles, gradients, signed_areas
from ...gis.units import round_half_up, whole_sqft
from ...model.terrain import SlopeClass, Slopes
from ...terrain.elevation.dem import Dem
from ...terrain.elevation.sampling import sample_cells

CLASS_LIMITS_PCT = (2, 6, 12, 20)


def measure_slopes(surface: Dem, shape: BaseGeometry) -> Slopes | None:
    """The slopes of a DEM's cells under a shape. None where it has no data there."""
    return _summarize((cells.slope_pct, cells.sqft) for cells in sample_cells(surface, shape))


def measure_tin_slopes(surface: Tin, shape: BaseGeometry) -> Slopes | None:
    """The slopes of a TIN's faces under a shape. None where it has none there."""

    def slopes(faces: Triangles) -> tuple[FloatArray, FloatArray]:
        faces = faces[np.abs(signed_areas(faces)) > MIN_TRIANGLE_SQFT]
        return np.round(100 * np.hypot(*gradients(faces, faces[:, :, 2])), 2), signed_areas(faces)

    return _summarize(map(slopes, surface.clip(shape)))


def _summarize(pieces: Iterable[tuple[FloatArray, FloatArray]]) -> Slopes | None:
    """Sort slopes in percent, each with its square feet, into classes."""
    class_sqft, weighted, steepest = np.zeros(len(CLASS_LIMITS_PCT) + 1), 0.0, 0.0
    for slope, sqft in pieces:
        slope, sqft = slope[~np.isnan(slope)], sqft[~np.isnan(slope)]
        class_sqft += np.bincount(np.searchsorted(CLASS_LIMITS_PCT, slope), sqft, len(class_sqft))
        weighted += float((slope * sqft).sum())
        steepest = max(steepest, float(slope.max(initial=0)))
    if not (covered := math.fsum(class_sqft)):
        return None
    # Rounding the running total makes the classes add up to the area covered.
    totals = [0, *map(whole_sqft, np.cumsum(class_sqft))]
    limits = zip((0, *CLASS_LIMITS_PCT), (*CLASS_LIMITS_PCT, None), pairwise(totals), strict=True)
    classes = tuple(SlopeClass(over, up_to, after - before) for over, up_to, (before, after) in limits)
    return Slopes(
        mean_pct=round_half_up(weighted / covered, 1),
        max_pct=round_half_up(steepest, 1),
        classes=classes,
        over_12_pct_sqft=sum(slope_class.sqft for slope_class in classes if slope_class.over_pct >= 12),
        covered_sqft=totals[-1],
    )
