"""A style's markers as plain shapes, for the back ends that have no symbols of their own."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import shapely
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from ...gis.shapes import single_parts
from .scene import MapLayer
from .styles import Marker, Style

_Placement = tuple[float, float, float]  # x, y, and radians clockwise


def _regular_polygon(corners: int) -> Polygon:
    angles = np.linspace(0, 2 * math.pi, corners, endpoint=False)
    return Polygon(np.column_stack([np.sin(angles), -np.cos(angles)]))


# Of radius 1, as QGIS draws them.
_SHAPES = {
    "circle": _regular_polygon(12),
    "triangle": _regular_polygon(3),
    "diamond": _regular_polygon(4),
    "pentagon": _regular_polygon(5),
    "square": shapely.box(-1, -1, 1, 1),
    "filled_arrowhead": Polygon([(0, 0), (-1, 0.7), (-1, -0.7)]),
    "line": LineString([(0, -1), (0, 1)]),
}


def marker_layer(marker: Marker, shapes: Sequence[BaseGeometry], units_per_mm: float) -> MapLayer:
    """The markers that stand on those shapes, or along them."""
    placements = [spot for shape in shapes for spot in _placements(marker, shape, units_per_mm)]
    return _stamp(marker, placements, units_per_mm)


def marker_grid(marker: Marker, width: float, height: float, units_per_mm: float) -> MapLayer:
    """Staggered rows of a marker that cover a rectangle, edges included."""
    across, down = (step * units_per_mm for step in marker.grid)
    placements = [
        ((column + row % 2 / 2) * across, row * down, 0.0)
        for row in range(round(height / down) + 1)
        for column in range(round(width / across) + 1)
    ]
    return _stamp(marker, placements, units_per_mm)


def _placements(marker: Marker, shape: BaseGeometry, units_per_mm: float) -> Iterator[_Placement]:
    for spot in (*single_parts(shape, 0), *(area.representative_point() for area in single_parts(shape, 2))):
        yield spot.x, spot.y, 0
    for line in single_parts(shape, 1):
        if step := marker.every * units_per_mm:
            distances = np.arange(step / 2, line.length, step)
        else:
            distances = np.array([0, line.length] if marker.at == "ends" else [line.length])
        spots, behind, ahead = (
            shapely.get_coordinates(shapely.line_interpolate_point(line, np.maximum(distances + offset, 0)))
            for offset in (0, -1, 1)
        )
        for (x, y), (dx, dy) in zip(spots, ahead - behind, strict=True):
            yield x, y, math.atan2(dy, dx)


def _stamp(marker: Marker, placements: Sequence[_Placement], units_per_mm: float) -> MapLayer:
    shape = _SHAPES[marker.shape]
    corners = shapely.get_coordinates(shape) @ (1, 1j) * marker.size * units_per_mm / 2
    x, y, angle = np.reshape(placements, (-1, 3, 1)).transpose(1, 0, 2)
    points = x + 1j * y + corners * np.exp(1j * (angle + math.radians(marker.angle)))
    build = shapely.polygons if shape.area else shapely.linestrings
    stamps = build(np.stack([points.real, points.imag], axis=-1))
    return MapLayer(Style(fill=marker.fill, line=marker.line), tuple(stamps))
