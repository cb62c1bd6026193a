"""Every overlay of shapes, and small operations that shapely leaves to its callers.

Where edges touch, an overlay leaves stray lines and points, on which the next one fails. These drop them.
"""

import hashlib
from collections.abc import Callable, Iterable

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..base.arrays import GeometryArray
from .units import whole_sqft

EMPTY = shapely.Polygon()
_CHUNK_VERTICES = 64
_MANY_PIECES = 50
_SNAPPING_GRID = 1e-6
_MULTI_TYPES = (shapely.MultiPoint, shapely.MultiLineString, shapely.MultiPolygon)


def single_parts(shape: BaseGeometry, dimension: int) -> list[BaseGeometry]:
    """The single polygons (2), lines (1) or points (0) in any shape."""
    members = shapely.get_parts(shape)
    if shape.geom_type == "GeometryCollection":
        return [part for member in members for part in single_parts(member, dimension)]
    return list(members[~shapely.is_empty(members)]) if shapely.get_dimensions(shape) == dimension else []


def as_multi(shape: BaseGeometry, dimension: int) -> BaseGeometry:
    """The polygons (2), lines (1) or points (0) of any shape, as one multi-geometry."""
    return _MULTI_TYPES[dimension](single_parts(shape, dimension))


def _keep_dimension(shape: BaseGeometry, dimension: int) -> BaseGeometry:
    is_pure = shape.geom_type != "GeometryCollection" and shapely.get_dimensions(shape) == dimension
    return shape if is_pure else as_multi(shape, dimension)


def polygons_only(shape: BaseGeometry) -> BaseGeometry:
    return _keep_dimension(shape, 2)


def make_valid(shape: BaseGeometry) -> BaseGeometry:
    """The shape made valid, where its polygons overlap or their rings cross."""
    if shapely.get_dimensions(shape) != 2 or shape.is_valid:
        return shape
    return union(shapely.make_valid(part) for part in single_parts(shape, 2))


def intersection(shape: BaseGeometry, area: BaseGeometry) -> BaseGeometry:
    """The part of an area, of lines or of points that lies in `area`."""
    return _overlay(shapely.intersection, shape, area)


def difference(shape: BaseGeometry, area: BaseGeometry) -> BaseGeometry:
    """The part of an area, of lines or of points that lies outside `area`."""
    return _overlay(shapely.difference, shape, area)


def _overlay(operation: Callable[..., BaseGeometry], shape: BaseGeometry, area: BaseGeometry) -> BaseGeometry:
    if shape.geom_type == "GeometryCollection" and not shape.is_empty:
        results = (_overlay(operation, part, area) for part in shape.geoms)
        return collect(result for result in results if not result.is_empty)
    dimension = int(shapely.get_dimensions(shape)) % 3  # an empty collection's is -1, and counts as an area
    shape, area = _keep_dimension(shape, dimension), polygons_only(area)
    # In floating point, edges that all but coincide can silently give the wrong side. On a grid they cannot.
    on_a_grid = dimension == 2 and not (shape.is_empty or area.is_empty)
    try:
        result = operation(shape, area, grid_size=_SNAPPING_GRID if on_a_grid else None)
    except shapely.errors.GEOSException:
        result = operation(make_valid(shape), make_valid(area), grid_size=_SNAPPING_GRID)
    return _keep_dimension(result, dimension)


def union(shapes: Iterable[BaseGeometry | None]) -> BaseGeometry:
    """The union of the shapes' polygons. Lines, points and None are ignored."""
    pieces = _all_parts(shapes, 2)
    if len(pieces) < _MANY_PIECES:
        return _union_all(pieces, 2)
    # Uniting is slow, and most of a plat's roofs touch nothing.
    boxes = shapely.envelope(pieces)
    tree = shapely.STRtree(boxes)  # asked one by one, or a pile of copies would fill memory
    alone = np.array([len(tree.query(box)) == 1 for box in boxes])
    return shapely.multipolygons([*pieces[alone], *single_parts(_union_all(pieces[~alone], 2), 2)])


def union_lines(lines: Iterable[BaseGeometry]) -> BaseGeometry:
    """The union of the shapes' lines, with each stretch once."""
    return _union_all(_all_parts(lines, 1), 1)


def _all_parts(shapes: Iterable[BaseGeometry | None], dimension: int) -> GeometryArray:
    parts = [part for shape in shapes if shape is not None for part in single_parts(shape, dimension)]
    return np.array(parts, object)


def _union_all(pieces: GeometryArray, dimension: int) -> BaseGeometry:
    try:
        return _keep_dimension(shapely.union_all(pieces), dimension)
    except shapely.errors.GEOSException:
        valid = _all_parts(shapely.make_valid(pieces), dimension)
        return _keep_dimension(shapely.union_all(valid, grid_size=_SNAPPING_GRID), dimension)


def collect(shapes: Iterable[BaseGeometry]) -> BaseGeometry:
    """Shapes of any kinds as one geometry collection, with no overlay."""
    return shapely.GeometryCollection(list(shapes))


def sqft(shape: BaseGeometry) -> int:
    """A shape's area in whole square feet."""
    return whole_sqft(shape.area)


def to_hex(shape: BaseGeometry) -> str:
    """A shape as WKB in hexadecimal, or "" for an empty one."""
    return "" if shape.is_empty else str(shape.wkb_hex)


def from_hex(wkb: str | None) -> BaseGeometry:
    return shapely.from_wkb(wkb) if wkb else EMPTY


def padded_bounds(shape: BaseGeometry, margin_ft: float) -> tuple[float, float, float, float]:
    west, south, east, north = shape.bounds
    return west - margin_ft, south - margin_ft, east + margin_ft, north + margin_ft


def buffer_lines(lines: BaseGeometry, distance_ft: float, near: BaseGeometry) -> BaseGeometry:
    """The ground within a distance of the lines, as far as it can touch `near`.

    Buffering a long jagged line whole takes time and memory that grow faster than its length.
    """
    chunks = []
    for line in single_parts(lines, 1):
        points = shapely.get_coordinates(line)
        starts = range(0, len(points) - 1, _CHUNK_VERTICES)
        chunks += [shapely.LineString(points[start : start + _CHUNK_VERTICES + 1]) for start in starts]
    if not chunks or near.is_empty:
        return EMPTY
    close = shapely.STRtree(chunks).query(near, predicate="dwithin", distance=distance_ft)
    return union(shapely.buffer([chunks[index] for index in sorted(close)], distance_ft, quad_segs=32))


def vertex_digest(shapes: Iterable[BaseGeometry]) -> str:
    """A short fingerprint of where the vertices lie, to 0.01 ft, whatever their order."""
    points = np.round(shapely.get_coordinates(list(shapes)) * 100).astype("<i8")
    return hashlib.sha256(np.unique(points, axis=0).tobytes()).hexdigest()[:16]
