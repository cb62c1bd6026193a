"""Making polygons valid. A repair that would change an area is refused."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import shapely
from shapely import GeometryType, LinearRing, Polygon
from shapely.geometry.base import BaseGeometry

from ...base.arrays import GeometryArray
from ...base.errors import InputError
from ...gis.shapes import difference, union
from ...model.notes import Note

HAIRLINE_FT = 0.1
NEGLIGIBLE_SQFT = 0.5  # areas are rounded to the square foot
_LARGEST_LOOP_SQFT = 1.0  # where an outline overshoots a corner


@dataclass
class LayerLog:
    """The notes on one layer."""

    label: str
    is_local: bool = False
    notes: list[Note] = field(default_factory=list)

    def note(self, text: str, prominent: bool = False, area_sqft: float | None = None) -> None:
        """Add a note on the layer. `area_sqft` is how much area the change added or took away."""
        area = None if area_sqft is None else round(float(area_sqft), 2) + 0.0
        self.notes.append(Note(f"{self.label}: {text}", bool(prominent), area))

    def format_place(self, where: BaseGeometry | tuple[float, float]) -> str:
        """A point, or the first point of a shape, as a reader can find it."""
        x, y = (shapely.get_coordinates(where)[0] if isinstance(where, BaseGeometry) else where)[:2]
        return f"x {x:,.2f}, y {y:,.2f} ({'feet' if self.is_local else 'county feet'})"


def simple_parts(shapes: BaseGeometry | GeometryArray | Sequence[BaseGeometry]) -> GeometryArray:
    """The points, lines and polygons in any shapes, however they are collected."""
    parts = shapely.get_parts(shapes)
    while (shapely.get_type_id(parts) >= GeometryType.MULTIPOINT).any():
        parts = shapely.get_parts(parts)
    return parts[~shapely.is_empty(parts)]


def parts_of_dimension(
    shapes: BaseGeometry | GeometryArray | Sequence[BaseGeometry], dimensions: int
) -> GeometryArray:
    """The simple parts of one dimension (1 for lines, 2 for polygons), from a whole layer at once."""
    parts = simple_parts(shapes)
    return parts[shapely.get_dimensions(parts) == dimensions]


def repair_polygons(shape: BaseGeometry, log: LayerLog) -> BaseGeometry:
    """A valid area.

    Each polygon is repaired by itself and then all are united, so that parts which overlap are not lost.
    """
    return union(
        [part if part.is_valid else _repair_polygon(part, log) for part in parts_of_dimension(shape, 2)]
    )


def _repair_polygon(polygon: Polygon, log: LayerLog) -> BaseGeometry:
    shell, *holes = (_fill_ring(ring, log) for ring in shapely.get_rings(polygon))
    whole = difference(shell, union(holes)) if holes else shell
    if abs(whole.area - (shell.area - sum(hole.area for hole in holes))) > NEGLIGIBLE_SQFT:
        raise InputError(
            f"{log.label} has a hole that leaves its outline or overlaps another, at "
            f"{log.format_place(_invalid_place(polygon))}, so its area is not clear. Redraw that shape."
        )
    return whole


def _fill_ring(ring: LinearRing, log: LayerLog) -> BaseGeometry:
    drawn = shapely.Polygon(ring)
    if drawn.is_valid:
        return drawn
    filled = union([shapely.make_valid(drawn)])
    if abs(filled.area - drawn.area) > 2 * _LARGEST_LOOP_SQFT:  # a loop adds to one and takes from the other
        raise InputError(
            f"{log.label} has an outline that crosses itself at {log.format_place(_invalid_place(drawn))}: "
            f"it could mean {drawn.area:,.0f} or {filled.area:,.0f} sq ft. Redraw that outline."
        )
    return filled


def _invalid_place(shape: BaseGeometry) -> BaseGeometry | tuple[float, float]:
    """Where a shape is invalid, or else the shape itself."""
    place = re.search(r"\[(\S+) (\S+)[] ]", shapely.is_valid_reason(shape))
    return (float(place[1]), float(place[2])) if place else shape
