"""Making polygons valid. A repair that would change an area is refused."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import shapely
from shapely import GeometryType, LinearRing, Polygon
from shapely.geometry.base import BaseGeometry

from ...base.arrays import FloatArray, GeometryArray
from ...base.errors import InputError
from ...gis.shapes import difference, union
from ...model.notes import Note

HAIRLINE_FT = 0.1
NEGLIGIBLE_SQFT = 0.5  # areas are rounded to the square foot
_LARGEST_LOOP_SQFT = 1.0  # where an outline overshoots a corner
_Shapes: TypeAlias = BaseGeometry | GeometryArray | Sequence[BaseGeometry]


@dataclass
class LayerLog:
    label: str
    is_local: bool = False
    notes: list[Note] = field(default_factory=list)

    def note(self, text: str, prominent: bool = False, area_sqft: float | None = None) -> None:
        """Add a note on the layer. `area_sqft` is how much area the change added or took away."""
        area = None if area_sqft is None else round(float(area_sqft), 2) + 0.0
        self.notes.append(Note(f"{self.label}: {text}", bool(prominent), area))

    def warn(self, text: str) -> None:
        """Add a prominent note."""
        self.note(text, prominent=True)

    def warn_at(
        self, text: str, example: BaseGeometry, advice: str = "", area_sqft: float | None = None
    ) -> None:
        """Add a prominent note that says where an example lies."""
        self.note(f"{text}, as at {self.format_place(example)}. {advice}".rstrip(), True, area_sqft)

    def format_place(self, where: BaseGeometry) -> str:
        """A point, or the first point of a shape, as a reader can find it."""
        x, y = shapely.get_coordinates(where)[0]
        return f"x {x:,.2f}, y {y:,.2f} ({'feet' if self.is_local else 'county feet'})"


def simple_parts(shapes: _Shapes) -> GeometryArray:
    """The points, lines and polygons in any shapes, however they are collected."""
    parts = shapely.get_parts(shapes)
    while (shapely.get_type_id(parts) >= GeometryType.MULTIPOINT).any():
        parts = shapely.get_parts(parts)
    return parts[~shapely.is_empty(parts)]


def parts_of_dimension(shapes: _Shapes, dimensions: int) -> GeometryArray:
    """The simple parts of one dimension (1 for lines, 2 for polygons), from a whole layer at once."""
    parts = simple_parts(shapes)
    return parts[shapely.get_dimensions(parts) == dimensions]


def drop_small(shapes: GeometryArray, min_area: float | FloatArray) -> GeometryArray:
    return shapes[shapely.area(shapes) >= min_area]


def unshared_area(one: BaseGeometry, other: BaseGeometry) -> float:
    """The area that lies in only one of two shapes."""
    return float(difference(one, other).area + difference(other, one).area)


def repair_polygons(shape: BaseGeometry, log: LayerLog) -> BaseGeometry:
    """A valid area. Each polygon is repaired alone and then all are united, so that no overlap is lost."""
    polygons = parts_of_dimension(shape, 2)
    return union(part if part.is_valid else _repair_polygon(part, log) for part in polygons)


def _repair_polygon(polygon: Polygon, log: LayerLog) -> BaseGeometry:
    shell, *holes = (_fill_ring(ring, log) for ring in shapely.get_rings(polygon))
    whole = difference(shell, union(holes)) if holes else shell
    if abs(whole.area - (shell.area - sum(hole.area for hole in holes))) > NEGLIGIBLE_SQFT:
        fault = f"has a hole that leaves its outline or overlaps another, at {_invalid_place(polygon, log)}"
        raise InputError(f"{log.label} {fault}, so its area is not clear. Redraw that shape.")
    return whole


def _fill_ring(ring: LinearRing, log: LayerLog) -> BaseGeometry:
    drawn = shapely.Polygon(ring)
    if drawn.is_valid:
        return drawn
    filled = union([shapely.make_valid(drawn)])
    if abs(filled.area - drawn.area) > 2 * _LARGEST_LOOP_SQFT:  # a loop adds to one and takes from the other
        fault = f"has an outline that crosses itself at {_invalid_place(drawn, log)}"
        areas = f"{drawn.area:,.0f} or {filled.area:,.0f} sq ft"
        raise InputError(f"{log.label} {fault}: it could mean {areas}. Redraw that outline.")
    return filled


def _invalid_place(shape: BaseGeometry, log: LayerLog) -> str:
    """Where a shape is invalid, or else where it starts."""
    place = re.search(r"\[(\S+) (\S+)[] ]", shapely.is_valid_reason(shape))
    return log.format_place(shapely.Point(float(place[1]), float(place[2])) if place else shape)
