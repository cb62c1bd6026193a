"""Lots made to share their edges, so that a hairline between two is not taken for the site's edge."""

from collections.abc import Sequence

import numpy as np
import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from ..base.arrays import FloatArray, GeometryArray, IntArray
from ..gis.shapes import union
from .outlines import drop_duplicates
from .repair import HAIRLINE_FT, LayerLog, parts_of_dimension
from .source import geometry_array


def snap_lots(shapes: Sequence[BaseGeometry], log: LayerLog, reach_ft: float = HAIRLINE_FT) -> list[Polygon]:
    """Each separate polygon once, with vertices that lie within reach of a neighbor made common to both."""
    lots = drop_duplicates(parts_of_dimension(geometry_array(shapes), 2))
    if len(lots) < 2:
        return list(lots)
    rings, lot_of_ring = shapely.get_rings(lots, return_index=True)
    drawn, ring_of_point = shapely.get_coordinates(rings, return_index=True)
    owners = lot_of_ring[ring_of_point]
    points = _snap_to_vertices(drawn, owners, reach_ft)
    places, additions = _vertices_to_insert(points, ring_of_point, owners, reach_ft)
    if not len(places) and (points == drawn).all():
        return list(lots)
    rings = shapely.linearrings(
        np.insert(points, places, additions, axis=0),
        indices=np.insert(ring_of_point, places, ring_of_point[places]),
    )
    snapped = shapely.polygons(rings, indices=lot_of_ring)
    is_invalid = ~shapely.is_valid(snapped)
    snapped[is_invalid] = [union([shapely.make_valid(lot)]) for lot in snapped[is_invalid]]
    if np.abs(shapely.area(snapped) - shapely.area(lots)).max() > 0.005:
        change = union(snapped).area - union(lots).area
        log.note(f"lots within {reach_ft:.2g} ft of each other were snapped together.", area_sqft=change)
    return list(parts_of_dimension(snapped, 2))


def _snap_to_vertices(points: FloatArray, owners: IntArray, reach_ft: float) -> FloatArray:
    """Move each vertex to the nearest one of an earlier lot."""
    vertices = shapely.points(points)
    later, earlier = shapely.STRtree(vertices).query(vertices, "dwithin", reach_ft)
    is_pair = owners[earlier] < owners[later]
    later, earlier = later[is_pair], earlier[is_pair]
    order = np.lexsort((earlier, np.hypot(*(points[later] - points[earlier]).T), later))
    movers, first = np.unique(later[order], return_index=True)
    target = np.arange(len(points))
    target[movers] = earlier[order][first]
    while (target != target[target]).any():
        target = target[target]
    return points[target]


def _vertices_to_insert(
    points: FloatArray, ring_of_point: IntArray, owners: IntArray, reach_ft: float
) -> tuple[IntArray, FloatArray]:
    """Where to insert which vertices, so that a side passes through each corner that all but lies on it."""
    starts = np.flatnonzero(ring_of_point[:-1] == ring_of_point[1:])
    sides: GeometryArray = shapely.linestrings(np.stack([points[starts], points[starts + 1]], axis=1))
    vertices = shapely.points(points)
    corner, side = shapely.STRtree(sides).query(vertices, "dwithin", reach_ft)
    is_foreign = owners[corner] != owners[starts[side]]
    corner, side = corner[is_foreign], side[is_foreign]
    # A corner joins only the nearest side of each neighbor, and none if it is already that lot's vertex.
    place_of_point = np.unique(points, axis=0, return_inverse=True)[1].ravel()
    pair = place_of_point[corner] * (owners.max() + 1) + owners[starts[side]]
    order = np.lexsort((shapely.distance(vertices[corner], sides[side]), pair))
    chosen = order[np.unique(pair[order], return_index=True)[1]]
    chosen = chosen[~np.isin(pair[chosen], place_of_point * (owners.max() + 1) + owners)]
    corner, side = corner[chosen], side[chosen]
    along = np.hypot(*(points[corner] - points[starts[side]]).T)
    order = np.lexsort((along, side))
    return starts[side[order]] + 1, points[corner[order]]
