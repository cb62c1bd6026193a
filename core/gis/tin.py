"""A triangulated irregular network (TIN), and the exact overlay of two."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from shapely import STRtree
from shapely.geometry.base import BaseGeometry

from ..base.arrays import FloatArray, GeometryArray
from ..base.errors import InputError
from ..base.progress import SILENT, Progress
from .triangles import Triangles, clip_to_shape, intersect_pairs, plane_values, signed_areas, wind_upward

MAX_CROSSINGS = 100_000_000
_FACES_PER_CHUNK = _FACES_SAMPLED = 500
_PAIRS_PER_CHUNK = 50_000
_EDGE_TOLERANCE_FT = 0.01
CHANGE, HEIGHT = 2, 3  # an overlay's columns after x and y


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
    faces = wind_upward(corners)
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
