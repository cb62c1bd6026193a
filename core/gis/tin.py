"""A surface made of triangles, and the exact overlay of two."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from ..base.arrays import FloatArray
from ..base.errors import InputError
from ..base.progress import SILENT, Progress
from .triangles import LEAST_SQFT, Triangles, areas, extended, in_common, within

MOST_CROSSINGS = 100_000_000
_FACES_AT_A_TIME = 500
_PAIRS_AT_A_TIME = 50_000
_ON_THE_EDGE_FT = 0.01
CHANGE, HEIGHT = 2, 3  # an overlay's columns after x and y


@dataclass(frozen=True, eq=False)
class Tin:
    name: str
    faces: Triangles  # x, y and height in feet, anticlockwise

    @cached_property
    def sqft(self) -> float:
        return float(areas(self.faces).sum())

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        (west, south, _), (east, north, _) = self.faces.min(axis=(0, 1)), self.faces.max(axis=(0, 1))
        return float(west), float(south), float(east), float(north)

    @cached_property
    def _index(self) -> Any:
        return shapely.STRtree(_diagonals(self.faces))

    def faces_near(self, shape: Any) -> Triangles:
        """Those whose boxes meet the shape's."""
        return self.faces[np.sort(self._index.query(shape))]

    def heights_at(self, x: FloatArray, y: FloatArray) -> FloatArray:
        """NaN off the surface."""
        reach = _ON_THE_EDGE_FT
        point, face = self._index.query(shapely.box(x - reach, y - reach, x + reach, y + reach))
        apart_ft = shapely.distance(
            shapely.polygons(self.faces[face, :, :2]), shapely.points(x[point], y[point])
        )
        order = np.argsort(apart_ft, kind="stable")[: np.count_nonzero(apart_ft <= reach)]
        nearest = order[np.unique(point[order], return_index=True)[1]]
        point, faces = point[nearest], self.faces[face[nearest]]
        heights = np.full(len(x), np.nan)
        heights[point] = extended(faces, faces[:, :, 2], np.column_stack([x, y])[point, None])[:, 0]
        return heights

    def under(self, shape: Any) -> Iterator[Triangles]:
        for faces in _neighbourhoods(self.faces_near(shape)):
            yield within(faces, shape)

    def over(self, ground: "Tin", shape: Any = None, progress: Progress = SILENT) -> Iterator[Triangles]:
        """Where both have faces, cut along the edges of both. The values are CHANGE and this HEIGHT."""
        own = self.faces_near(shapely.box(*ground.bounds) if shape is None else shape)
        done = crossings = 0
        for faces in _neighbourhoods(own):
            pairs = ground._index.query(_diagonals(faces))
            if (crossings := crossings + pairs.shape[1]) > MOST_CROSSINGS:
                raise InputError(
                    f"'{self.name}' and '{ground.name}' are over the limit of {MOST_CROSSINGS:,} crossing "
                    "triangles. Cut both surfaces to the site, and export them again."
                )
            for start in range(0, pairs.shape[1], _PAIRS_AT_A_TIME):
                progress.step(done / len(own), "Measuring cut and fill")
                above, below = pairs[:, start : start + _PAIRS_AT_A_TIME]
                x, y, height, before = np.moveaxis(in_common(faces[above], ground.faces[below]), 2, 0)
                pieces = np.dstack([x, y, height - before, height])
                yield pieces if shape is None else within(pieces, shape)
            done += len(faces)


def tin_of(name: str, corners: Triangles) -> Tin:
    """From faces that run either way round. One with no area, such as a wall's, covers no ground."""
    signed = areas(corners)
    faces = np.where((signed < 0)[:, None, None], corners[:, ::-1], corners)[np.abs(signed) > LEAST_SQFT]
    if not len(faces):
        raise InputError(f"The surface '{name}' covers no ground. Rebuild it and export it again.")
    return Tin(name, faces)


def _diagonals(faces: Triangles) -> NDArray[np.object_]:
    """The smallest shapes with the faces' boxes."""
    return np.asarray(shapely.linestrings(np.stack([faces.min(axis=1), faces.max(axis=1)], axis=1)[:, :, :2]))


def _neighbourhoods(faces: Triangles) -> Iterator[Triangles]:
    if len(faces) > _FACES_AT_A_TIME:
        places = faces[:, 0, :2]
        for half in np.array_split(np.argsort(places[:, np.ptp(places, axis=0).argmax()], kind="stable"), 2):
            yield from _neighbourhoods(faces[half])
    elif len(faces):
        yield faces
