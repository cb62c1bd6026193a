"""Transforming shapes between coordinate systems, with no false datum shift and no network."""

import re
from collections.abc import Callable
from functools import lru_cache

import numpy as np
import shapely
from numpy.typing import ArrayLike
from pyproj import CRS, Transformer

from ..base.arrays import FloatArray, Geometries
from ..base.errors import InputError
from .units import COUNTY_CRS, COUNTY_EXTENT_FT

Transform = Callable[..., tuple[FloatArray, FloatArray]]  # from x and y, as numbers or arrays, to x and y

# GRS 80 and WGS 84. PROJ would put 3 ft between NAD83's versions, which local surveys treat as one.
_SEMI_MAJOR_M = 6_378_137.0
COUNTY_METERS_CRS = "EPSG:8191"
_FEET = re.compile(r'(?i)UNIT\["[^"]*(foot|feet)|units=(us-)?ft|to_meter=0.3048')
# The county's first grid: its meridian, origin and one parallel. Today's grid was fitted to reproduce it.
_OLD_COUNTY_GRID_PARAMETERS = ("89.4222", "41.75", "42.9083")
_SAME_GRID_TOLERANCE = 1e-4  # in the target's units


def horizontal_crs(crs: CRS | str) -> CRS:
    """The plane part of a system, without its heights or a TOWGS84 clause."""
    text = _definition(crs)
    if all(parameter in text for parameter in _OLD_COUNTY_GRID_PARAMETERS):
        return CRS(COUNTY_CRS if _FEET.search(text.split("VERT")[0]) else COUNTY_METERS_CRS)
    plane = CRS.from_user_input(crs)
    while plane.is_compound or plane.is_bound:
        plane = plane.sub_crs_list[0] if plane.is_compound else CRS(plane.source_crs)
    return plane


def _definition(crs: CRS | str) -> str:
    return crs if isinstance(crs, str) else str(CRS.from_user_input(crs).to_wkt())


def crs_transform(source: CRS | str, target: CRS | str = COUNTY_CRS) -> Transform:
    """A function from x and y arrays in `source` to the same in `target`, keeping latitude and longitude."""
    steps = [Transformer.from_pipeline(text) for text in _pipelines(_definition(source), _definition(target))]

    def transform(x: ArrayLike, y: ArrayLike) -> tuple[FloatArray, FloatArray]:
        x, y = np.asarray(x, float), np.asarray(y, float)
        for step in steps:
            # pyproj takes an array of one for a scalar, which numpy warns of.
            x, y = step.transform(x.tolist(), y.tolist()) if x.size == 1 else step.transform(x, y)
            x, y = np.asarray(x, float), np.asarray(y, float)
        return x, y

    return transform


@lru_cache(maxsize=256)
def _pipelines(source: str, target: str) -> tuple[str, ...]:
    """PROJ's pipelines between two systems, cached as text: a pyproj object must not outlive its thread."""
    start, end = horizontal_crs(source), horizontal_crs(target)
    if start.equals(end, ignore_axis_order=True):
        return ()
    for crs in (start, end):
        if not _is_nad83_or_wgs84(crs):
            raise InputError(
                f"The coordinate system '{crs.name}' is on neither NAD83 nor WGS 84, and shifting its datum "
                f"could move it by several feet. Reproject the data to {COUNTY_CRS} and try again."
            )
    steps = (
        Transformer.from_crs(start, start.geodetic_crs, always_xy=True),
        Transformer.from_crs(end.geodetic_crs, end, always_xy=True),
    )
    if start.is_projected and end.is_projected:
        west, south, east, north = COUNTY_EXTENT_FT
        corners = ([west, east, east], [south, south, north])
        moved = steps[1].transform(*steps[0].transform(*corners))
        if np.allclose(moved, corners, rtol=0, atol=_SAME_GRID_TOLERANCE):
            return ()  # one grid under two names
    return tuple(step.definition for step in steps if not step.definition.startswith("proj=noop"))


def _is_nad83_or_wgs84(crs: CRS) -> bool:
    if crs.ellipsoid is None:
        return False
    # Wisconsin's first county grids put NAD83's latitudes and longitudes on an enlarged ellipsoid.
    is_enlarged = re.search(r"(?i)1980.Adj.WI", crs.ellipsoid.name) is not None
    return is_enlarged or abs(crs.ellipsoid.semi_major_metre - _SEMI_MAJOR_M) <= 0.5


def transform_shapes(shapes: Geometries, transform: Transform) -> Geometries:
    """One geometry or an array of them, transformed and flattened to two dimensions."""
    return shapely.transform(shapes, lambda points: np.column_stack(transform(points[:, 0], points[:, 1])))
