"""Stripes, tables and corner marks, which are no part of an area's shape."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...base.arrays import BoolArray, GeometryArray
from ...gis.faces import SMALLEST_SQFT, line_ends, without_holes
from ...gis.shapes import difference, intersection, union
from .repair import NEGLIGIBLE_SQFT, parts_of_dimension, unshared_area

_WIDEST_STRIPE_FT = 1.2
_LARGEST_ROUND_TABLE_SQFT = 51.0  # 8 ft across, with its chairs
MARK_WIDTHS_FT, MARK_WIDTHS_PT = (0.0, 15.0), (1.0, 18.0)  # of a corner mark, on the ground and on paper
_MAX_MARKS = 2_000  # more rings than that are lettering or stipple


def _without_markings(patches: BaseGeometry) -> BaseGeometry:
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
        drawn, whole = pavements[index], without_holes(pavements[index])
        shown = difference(drawn, union(paint.geometries[paint.query(drawn)]))
        seen = difference(whole, _without_markings(difference(whole, shown)))
        if unshared_area(seen, drawn) >= NEGLIGIBLE_SQFT:
            changed[index] = seen
    return changed


def find_corner_marks(shapes: GeometryArray, widths: tuple[float, float]) -> BoolArray:
    """Which lines and fills are small rings, with others running in to their middles and out again."""
    edges, is_fill = shapes.copy(), shapely.get_dimensions(shapes) == 2
    edges[is_fill], is_mark = shapely.boundary(shapes[is_fill]), np.zeros(len(shapes), bool)
    sizes = np.diff(shapely.bounds(shapes).reshape(-1, 2, 2), axis=1)[:, 0]
    rings = np.flatnonzero((sizes.min(axis=1) > widths[0]) & (sizes.max(axis=1) <= widths[1]))
    rings = rings[is_fill[rings] | shapely.dwithin(*line_ends(edges[rings]), 0.01)]
    if 0 < len(rings) <= _MAX_MARKS:
        others, marks = np.delete(edges, rings), shapely.convex_hull(edges[rings])
        inside = np.zeros(len(rings))
        across = np.minimum(sizes[rings].min(axis=1), 4 * shapely.area(marks) / shapely.length(marks))
        mark, line = shapely.STRtree(others).query(shapely.centroid(marks), "dwithin", across / 6)
        np.add.at(inside, mark, shapely.length(shapely.intersection(marks[mark], others[line])))
        is_passed, is_met = inside > 0.8 * across, inside > 0
        # Less runs through a mark at a line's end or among dashes, but it is like the others.
        alike = np.isclose(across[:, None], across, rtol=0.02) & is_met
        is_mark[rings] = is_met & ((alike & is_passed).any(axis=1) | (alike.sum(axis=1) > 2))
    return is_mark
