"""A triangulated irregular network (TIN), the exact overlay of two, and exact sums over triangles.

An array of triangles is indexed by triangle, corner and column. The columns are x, y and any values, each of
which is linear on a triangle.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import STRtree
from shapely.geometry.base import BaseGeometry

from ..base.arrays import FloatArray, GeometryArray
from ..base.errors import InputError
from ..base.progress import SILENT, Progress
from .shapes import intersection

MAX_CROSSINGS = 100_000_000
_FACES_PER_CHUNK = _FACES_SAMPLED = 500
_PAIRS_PER_CHUNK = 50_000
_EDGE_TOLERANCE_FT = 0.01
CHANGE, HEIGHT = 2, 3  # an overlay's columns after x and y
Triangles = NDArray[np.float64]
MIN_TRIANGLE_SQFT = 1e-6  # a smaller triangle is the noise where two edges run together


@dataclass(frozen=True, eq=False)
class Tin:
    name: str
    faces: Triangles  # x, y and height in feet, counterclockwise

    @cached_property
    def sqft(self) -> float:
        return float(signed_areas(self.faces).sum())

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        (west, south, _), (east, north, _) = self.faces.min(axis=(0, 1)), self.faces.max(axis=(0, 1))
        return float(west), float(south), float(east), float(north)

    @cached_property
    def _index(self) -> STRtree:
        return shapely.STRtree(_diagonals(self.faces))

    def faces_near(self, shape: BaseGeometry) -> Triangles:
        """The faces whose bounding boxes meet the shape's."""
        return self.faces[np.sort(self._index.query(shape))]

    def heights_at(self, x: FloatArray, y: FloatArray) -> FloatArray:
        """The height at each point, or NaN off the surface."""
        reach = _EDGE_TOLERANCE_FT
        point, face = self._index.query(shapely.box(x - reach, y - reach, x + reach, y + reach))
        outlines = shapely.polygons(self.faces[face, :, :2])
        distance_ft = shapely.distance(outlines, shapely.points(x[point], y[point]))
        order = np.argsort(distance_ft, kind="stable")[: np.count_nonzero(distance_ft <= reach)]
        nearest = order[np.unique(point[order], return_index=True)[1]]
        point, faces = point[nearest], self.faces[face[nearest]]
        heights = np.full(len(x), np.nan)
        heights[point] = plane_values(faces, faces[:, :, 2], np.column_stack([x, y])[point, None])[:, 0]
        return heights

    def clip(self, shape: BaseGeometry) -> Iterator[Triangles]:
        """Yield the surface's triangles clipped to a shape, a chunk at a time."""
        for faces in _spatial_chunks(self.faces_near(shape)):
            yield clip_to_shape(faces, shape)

    def overlay(
        self, ground: "Tin", shape: BaseGeometry | None = None, progress: Progress = SILENT
    ) -> Iterator[Triangles]:
        """Yield, a chunk at a time, the triangles where this surface lies over `ground` and within `shape`.

        They are cut along the edges of both. Their columns are x, y, CHANGE from the ground and this
        surface's HEIGHT.
        """
        own = self.faces_near(shapely.box(*ground.bounds) if shape is None else shape)
        done = crossings = 0
        self._check_crossings(ground, ground._estimate_crossings(own))
        for faces in _spatial_chunks(own):
            pairs = ground._index.query(_diagonals(faces))
            self._check_crossings(ground, crossings := crossings + pairs.shape[1])
            for start in range(0, pairs.shape[1], _PAIRS_PER_CHUNK):
                progress.step(done / len(own), "Measuring cut and fill")
                above, below = pairs[:, start : start + _PAIRS_PER_CHUNK]
                x, y, height, before = np.moveaxis(intersect_pairs(faces[above], ground.faces[below]), 2, 0)
                pieces = np.dstack([x, y, height - before, height])
                yield pieces if shape is None else clip_to_shape(pieces, shape)
            done += len(faces)

    def _estimate_crossings(self, faces: Triangles) -> int:
        """About how many pairs these faces make with ours, from a sample weighted to the largest."""
        order = np.argsort(-np.ptp(faces[:, :, :2], axis=1).prod(axis=1))
        ranks = np.unique(np.geomspace(1, len(faces) + 1, _FACES_SAMPLED).round().astype(int)) - 1
        pairs = 0
        for diagonal, weight in zip(_diagonals(faces[order[ranks[:-1]]]), np.diff(ranks), strict=True):
            if (pairs := pairs + int(weight) * len(self._index.query(diagonal))) > MAX_CROSSINGS:
                break
        return pairs

    def _check_crossings(self, ground: "Tin", count: int) -> None:
        if count > MAX_CROSSINGS:
            raise InputError(
                f"'{self.name}' and '{ground.name}' are over the limit of {MAX_CROSSINGS:,} crossing "
                "triangles. Cut both surfaces to the site, and export them again."
            )


def build_tin(name: str, corners: Triangles) -> Tin:
    """Build a TIN from faces of either winding. One with no area, such as a wall's, is dropped."""
    signed = signed_areas(corners)
    faces = np.where((signed < 0)[:, None, None], corners[:, ::-1], corners)[abs(signed) > MIN_TRIANGLE_SQFT]
    if not len(faces):
        raise InputError(f"The surface '{name}' covers no ground. Rebuild it and export it again.")
    return Tin(name, faces)


def _diagonals(faces: Triangles) -> GeometryArray:
    """The smallest shapes with the faces' boxes."""
    return np.asarray(shapely.linestrings(np.stack([faces.min(axis=1), faces.max(axis=1)], axis=1)[:, :, :2]))


def _spatial_chunks(faces: Triangles) -> Iterator[Triangles]:
    """Split faces into small groups that lie close together."""
    if len(faces) > _FACES_PER_CHUNK:
        places = faces[:, 0, :2]
        for half in np.array_split(np.argsort(places[:, np.ptp(places, axis=0).argmax()], kind="stable"), 2):
            yield from _spatial_chunks(faces[half])
    elif len(faces):
        yield faces


def signed_areas(triangles: Triangles) -> FloatArray:
    """Each triangle's signed area, which is below zero for one that runs clockwise."""
    sides = triangles[:, 1:, :2] - triangles[:, :1, :2]
    return (sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0]) / 2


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
