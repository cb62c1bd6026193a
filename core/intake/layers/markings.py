"""Stripes, tables and corner marks, which are no part of an area's shape. Lengths are in feet."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...base.arrays import BoolArray, GeometryArray
from ...gis.faces import SMALLEST_SQFT, fill_holes
from ...gis.shapes import difference, intersection, union
from .repair import NEGLIGIBLE_SQFT, parts_of_dimension

_WIDEST_STRIPE_FT = 1.2
_LARGEST_ROUND_TABLE_SQFT = 51.0  # 8 ft across, with its chairs
_LARGEST_CORNER_MARK_SQFT = 150.0


def without_markings(patches: BaseGeometry) -> BaseGeometry:
    """Patches on a pavement, less those as narrow as a stripe or as small as a table."""
    reach = _WIDEST_STRIPE_FT / 2
    broad = patches.buffer(-reach, join_style="mitre").buffer(reach + 0.01, join_style="mitre")
    parts = parts_of_dimension(intersection(patches, broad), 2)
    sqft = shapely.area(parts).round(2)
    is_round = 4 * np.pi * sqft > 0.95 * shapely.length(parts) ** 2
    return union(parts[sqft >= np.where(is_round, _LARGEST_ROUND_TABLE_SQFT, SMALLEST_SQFT)])


def as_seen(pavements: GeometryArray, painted_over: BaseGeometry) -> dict[int, BaseGeometry]:
    """Each pavement that differs, by its index, less what is painted over and with no hole for a marking."""
    paint, changed = shapely.STRtree(shapely.get_parts(painted_over)), {}
    parts, owners = shapely.get_parts(pavements, return_index=True)
    holed = owners[shapely.get_num_interior_rings(parts) > 0]
    for index in np.union1d(holed, paint.query(pavements, "intersects")[0]).tolist():
        drawn, whole = pavements[index], union(fill_holes(shapely.get_parts(pavements[index])))
        shown = difference(drawn, union(paint.geometries[paint.query(drawn)]))
        seen = difference(whole, without_markings(difference(whole, shown)))
        if difference(seen, drawn).area + difference(drawn, seen).area >= NEGLIGIBLE_SQFT:
            changed[index] = seen
    return changed


def find_corner_marks(shapes: GeometryArray) -> BoolArray:
    """Which of a layer's lines and fills are small, closed and centered on a corner of a larger one."""
    is_closed = shapely.is_closed(shapes) | (shapely.get_dimensions(shapes) == 2)
    small = np.flatnonzero(is_closed & (shapely.length(shapes) ** 2 <= 16 * _LARGEST_CORNER_MARK_SQFT))
    is_mark = np.zeros(len(shapes), bool)
    if len(small):
        corners = shapely.STRtree(shapely.points(shapely.get_coordinates(np.delete(shapes, small))))
        reach = shapely.length(shapes[small]) / 25
        is_mark[small[corners.query(shapely.centroid(shapes[small]), "dwithin", reach)[0]]] = True
    return is_mark
