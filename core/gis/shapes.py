"""Small operations on shapes that shapely leaves to its callers."""

import hashlib
from collections.abc import Iterable

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from .grid import whole_sqft

NOTHING = shapely.Polygon()
_RUN_VERTICES = 64
_MANY = 50


def parts(shape: BaseGeometry, dimension: int) -> list[BaseGeometry]:
    """The single polygons (2), lines (1) or points (0) in any shape."""
    members = shapely.get_parts(shape)
    if shape.geom_type == "GeometryCollection":
        return [part for member in members for part in parts(member, dimension)]
    return list(members[~shapely.is_empty(members)]) if shapely.get_dimensions(shape) == dimension else []


def areal(shape: BaseGeometry) -> BaseGeometry:
    """The shape without the stray lines and points that an overlay leaves where edges touch."""
    if shape.geom_type in ("Polygon", "MultiPolygon"):
        return shape
    return shapely.MultiPolygon(parts(shape, 2))


def united(shapes: Iterable[BaseGeometry]) -> BaseGeometry:
    pieces = np.array([part for shape in shapes for part in parts(shape, 2)], object)
    if len(pieces) < _MANY:
        return areal(shapely.union_all(pieces))
    # Uniting is slow, and most of a plat's roofs touch nothing.
    alone = _touches_no_other(pieces)
    return shapely.multipolygons([*pieces[alone], *parts(shapely.union_all(pieces[~alone]), 2)])


def _touches_no_other(pieces: np.ndarray) -> np.ndarray:
    """By their boxes. One query at a time, so that a pile of copies does not fill memory with pairs."""
    boxes = shapely.envelope(pieces)
    tree = shapely.STRtree(boxes)
    return np.array([len(tree.query(box)) == 1 for box in boxes])


def overlap(first: BaseGeometry, second: BaseGeometry) -> BaseGeometry:
    return areal(first.intersection(second))


def sqft(shape: BaseGeometry) -> int:
    return whole_sqft(shape.area)


def window(shape: BaseGeometry, margin_ft: float) -> tuple[float, float, float, float]:
    west, south, east, north = shape.bounds
    return west - margin_ft, south - margin_ft, east + margin_ft, north + margin_ft


def within_distance(lines: BaseGeometry, distance_ft: float, near: BaseGeometry) -> BaseGeometry:
    """The ground within a distance of the lines, as far as it can touch `near`.

    Buffering a long jagged line whole takes time and memory that grow faster than its length.
    """
    runs = []
    for line in parts(lines, 1):
        points = shapely.get_coordinates(line)
        starts = range(0, len(points) - 1, _RUN_VERTICES)
        runs += [shapely.LineString(points[start : start + _RUN_VERTICES + 1]) for start in starts]
    if not runs or near.is_empty:
        return NOTHING
    close = shapely.STRtree(runs).query(near, predicate="dwithin", distance=distance_ft)
    return united(shapely.buffer([runs[index] for index in sorted(close)], distance_ft, quad_segs=32))


def digest(shapes: Iterable[BaseGeometry]) -> str:
    """A short fingerprint of where the vertices lie, to 0.01 ft, whatever their order."""
    points = np.round(shapely.get_coordinates(list(shapes)) * 100).astype("<i8")
    return hashlib.sha256(np.unique(points, axis=0).tobytes()).hexdigest()[:16]
