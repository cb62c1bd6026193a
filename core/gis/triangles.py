"""Exact sums over triangles on which every value is linear.

An array of triangles is indexed by triangle, corner and column. The columns are x, y and any values.
"""

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from ..base.arrays import FloatArray
from .shapes import intersection

Triangles = NDArray[np.float64]
MIN_TRIANGLE_SQFT = 1e-6  # a smaller triangle is the noise where two edges run together


def signed_areas(triangles: Triangles) -> FloatArray:
    """Each triangle's signed area, which is below zero for one that runs clockwise."""
    sides = triangles[:, 1:, :2] - triangles[:, :1, :2]
    return (sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0]) / 2


def wind_upward(triangles: Triangles) -> Triangles:
    """The triangles, all counterclockwise as seen from above. One with no area is dropped."""
    signed = signed_areas(triangles)
    wound = np.where((signed < 0)[:, None, None], triangles[:, ::-1], triangles)
    return wound[np.abs(signed) > MIN_TRIANGLE_SQFT]


def integral(triangles: Triangles, column: int) -> float:
    """The integral of a column over all the triangles, such as the volume under heights."""
    return float(signed_areas(triangles) @ triangles[:, :, column].mean(axis=1))


def gradients(triangles: Triangles, values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The rise eastward and northward of a value that is given at each corner."""
    (x1, x2), (y1, y2) = (triangles[:, 1:, :2] - triangles[:, :1, :2]).T
    rise1, rise2 = (values[:, 1:] - values[:, :1]).T
    twice = 2 * signed_areas(triangles)
    return (rise1 * y2 - rise2 * y1) / twice, (rise2 * x1 - rise1 * x2) / twice


def plane_values(triangles: Triangles, values: FloatArray, points: FloatArray) -> FloatArray:
    """The value that each triangle's plane has at its own row of points."""
    east, north = gradients(triangles, values)
    offsets = points[:, :, :2] - triangles[:, :1, :2]
    return values[:, :1] + east[:, None] * offsets[:, :, 0] + north[:, None] * offsets[:, :, 1]


def clip_above(triangles: Triangles, column: int, level: float = 0.0) -> Triangles:
    """The parts in which a column is above a level."""
    is_above = triangles[:, :, column] > level
    count = is_above.sum(axis=1)
    is_cut = (count == 1) | (count == 2)
    is_tip = count[is_cut] == 1
    alone = np.argmax(is_above[is_cut] == is_tip[:, None], axis=1)
    cut = triangles[is_cut]
    odd, second, third = (cut[np.arange(len(cut)), (alone + step) % 3] for step in range(3))
    on_second, on_third = (
        odd + (far - odd) * ((level - odd[:, column]) / (far[:, column] - odd[:, column]))[:, None]
        for far in (second, third)
    )
    tips = np.stack([odd, on_second, on_third], axis=1)[is_tip]
    halves = (on_second, second, third), (on_second, third, on_third)
    bases = (np.stack(half, axis=1)[~is_tip] for half in halves)
    return np.concatenate([triangles[count == 3], tips, *bases])


def intersect_pairs(first: Triangles, second: Triangles) -> Triangles:
    """The intersection of each pair of triangles, with columns x, y, the first's height and the second's."""
    corner_weights = (np.broadcast_to(unit, (len(second), 3)) for unit in np.eye(3))
    planes = (plane_values(second, values, first) for values in (second[:, :, 2], *corner_weights))
    pieces = np.dstack([first, *planes])
    pieces = pieces[pieces[:, :, 4:].max(axis=1).min(axis=1) > 0]
    for side in (6, 5, 4):
        pieces = clip_above(pieces, side)[:, :, :side]
    return pieces[signed_areas(pieces) > MIN_TRIANGLE_SQFT]


def clip_to_shape(triangles: Triangles, shape: BaseGeometry) -> Triangles:
    """The parts inside a shape. One that its edge crosses becomes a fan, whose signed areas add up."""
    if not len(triangles):
        return triangles
    corners = triangles[:, :, :2]
    near = intersection(shape, shapely.box(*corners.min(axis=(0, 1)) - 1, *corners.max(axis=(0, 1)) + 1))
    shapely.prepare(near)
    outlines = shapely.polygons(corners)
    is_inside = shapely.covers(near, outlines)
    crossed = np.flatnonzero(~is_inside & shapely.intersects(near, outlines))
    parts, of_part = shapely.get_parts(shapely.intersection(outlines[crossed], near), return_index=True)
    has_area = shapely.area(parts) > MIN_TRIANGLE_SQFT
    rings, of_ring = shapely.get_rings(shapely.normalize(parts[has_area]), return_index=True)
    points, of_point = shapely.get_coordinates(rings, return_index=True)
    starts = np.flatnonzero(of_point[:-1] == of_point[1:])
    hubs = np.searchsorted(of_point, of_point[starts])
    fans = np.stack([points[hubs], points[starts + 1], points[starts]], axis=1)  # normal shells run clockwise
    parents = triangles[crossed[of_part[has_area][of_ring[of_point[starts]]]]]
    values = (plane_values(parents, parents[:, :, column], fans) for column in range(2, triangles.shape[2]))
    return np.concatenate([triangles[is_inside], np.dstack([fans, *values])])
