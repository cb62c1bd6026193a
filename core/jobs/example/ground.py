"""The made-up ground around the example: a creek, a kettle, soils and roads, in the site's own feet."""

import numpy as np
import shapely
from shapely import LineString, Polygon, box
from shapely.geometry.base import BaseGeometry

from ...base.arrays import FloatArray
from .site import BASIN, STORE, Rows, smooth_line

DEM_BOUNDS = (-700, -500, 1300, 1100)
DEM_CELL_FT = 4
SURFACE_BOUNDS = (0, -40, 540, 380)
SURFACE_CELL_FT = 2
CREEK = smooth_line(
    (-750, 1040), (-200, 900), (250, 800), (560, 560), (800, 470), (860, 100), (1100, -200), (1400, -300)
)
_KETTLE = (-5, 285)
_RIDGE = smooth_line((-230, 400), (-220, 170), (-60, 90), (40, 110))
_BANK_FT, _SPILLWAY_FT, _POND_FLOOR_FT = 917.0, 915.5, 909.5
_SPILLWAY = LineString([(450, 315), (450, 345)])
_AROUND = box(-3000, -3000, 3500, 3500)


def reference_layers() -> dict[str, Rows]:
    west_soil = Polygon([(-900, -700), (330, -700), (280, 150), (360, 500), (200, 1300), (-900, 1300)])
    return {
        "trout_streams": [(CREEK, {"name": "Example Creek", "trout_class": "Class II"})],
        "streams": [(CREEK, {"name": "Example Creek"})],
        "lakes": [(shapely.Point(2600, -2200).buffer(300), {"name": "Example Pond"})],
        "wetlands": [(CREEK.buffer(45) & shapely.Point(800, 400).buffer(220), {"name": "Creek marsh"})],
        "floodplain": [(CREEK.buffer(70), {"name": "Zone A"})],
        "thermal_watersheds": [(CREEK.buffer(1100), {"name": "Example Creek"})],
        "municipalities": [(_AROUND, {"name": "Example", "kind": "Town"})],
        "soils": [(west_soil, {"hydgrp": "B"}), (_AROUND - west_soil, {"hydgrp": "C"})],
        "roads": [(LineString([(-700, -33), (1300, -33)]), {"name": "Quarry Road"})],
    }


def cell_centers(bounds: tuple[int, int, int, int], cell_ft: int) -> tuple[FloatArray, FloatArray]:
    """The x and y of each cell's center, in rows from the north."""
    west, south, east, north = bounds
    x, y = np.meshgrid(np.arange(west, east, cell_ft), np.arange(north, south, -cell_ft))
    return np.asarray(x + cell_ft / 2, float), np.asarray(y - cell_ft / 2, float)


def existing_heights_ft(x: FloatArray, y: FloatArray) -> FloatArray:
    """The existing heights: a valley side that falls to the creek, with a kettle at the site's northwest."""
    from_creek = _distance(CREEK.simplify(1), x, y)
    valley = 905 - 0.004 * (x - y) + 24 * (1 - np.exp(-from_creek / 520))
    swells = 0.5 * np.sin(x / 130 + 1) * np.cos(y / 110) * np.minimum(from_creek / 250, 1)
    kettle = 5.5 * np.exp(-(((x - _KETTLE[0]) / 95) ** 2 + ((y - _KETTLE[1]) / 75) ** 2))
    ridge = 4.5 * np.exp(-((_distance(_RIDGE, x, y) / 75) ** 2))
    return np.asarray(valley + swells + ridge - kettle)


def finished_heights_ft(x: FloatArray, y: FloatArray, disturbed: BaseGeometry, revised: bool) -> FloatArray:
    """The finished heights: a level pad, a pond and, before the revision, a berm up to the east line."""
    existing = existing_heights_ft(x, y)
    pad_ft = float(existing_heights_ft(*np.array(STORE.centroid.coords).T)[0]) + 0.8
    change = (pad_ft - existing) * np.clip(1 - _distance(STORE, x, y) / 22, 0, 1)
    change += _with_pond(existing + change, x, y) - (existing + change)
    if not revised:
        change += 0.9 * np.clip(1 - _distance(LineString([(503, 100), (510, 185)]), x, y) / 7, 0, 1)
    return np.asarray(existing + change * shapely.contains_xy(disturbed, x, y))


def _with_pond(ground_ft: FloatArray, x: FloatArray, y: FloatArray) -> FloatArray:
    """The heights with the pond dug. Its bank is built up on the low side, and notched for a spillway."""
    inward_ft = _distance(BASIN.exterior, x, y) * np.where(shapely.contains_xy(BASIN, x, y), 1, -1)
    crest_ft = np.where(_distance(_SPILLWAY, x, y) <= 7, _SPILLWAY_FT, _BANK_FT)
    bowl = np.maximum(_BANK_FT - inward_ft / 2.5, _POND_FLOOR_FT)
    bank = np.minimum(_BANK_FT + np.minimum(inward_ft + 3, 0) / 2.5, crest_ft)
    outside = np.maximum(np.minimum(ground_ft, bowl), bank)
    return np.asarray(np.where(inward_ft > 0, np.minimum(bowl, crest_ft), outside))


def _distance(shape: BaseGeometry, x: FloatArray, y: FloatArray) -> FloatArray:
    return np.asarray(shapely.distance(shape, shapely.points(x, y)))
