"""What a page's operators paint, before any of it is cut to its clip, and the ground that a path covers."""

import math
from array import array
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from pypdf.generic import DictionaryObject
from shapely.geometry.base import BaseGeometry

from ....base.arrays import FloatArray, GeometryArray
from ....gis.faces import check_crossings, node_lines
from ....gis.shapes import EMPTY, intersection, union
from ....model.takeoff import XY
from .document import Matrix
from .objects import Operation

Subpath = list[XY]

_FLAT_PT = 0.01  # how far a curve's chords may stray from it
_MAX_CHORDS = 200


def box_path(left: float, bottom: float, right: float, top: float, matrix: Matrix) -> Subpath:
    """A rectangle as a closed path, transformed by `matrix`."""
    a, b, c, d, e, f = matrix
    corners = (left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)
    return [(a * x + c * y + e, b * x + d * y + f) for x, y in corners]


def flatten_curve(start: XY, first: XY, second: XY, end: XY) -> list[XY]:
    """Points on a cubic curve, without its ends."""
    p, q, r, s = complex(*start), complex(*first), complex(*second), complex(*end)
    bend = max(abs(p - 2 * q + r), abs(q - 2 * r + s))
    chords = min(math.ceil(math.sqrt(0.75 * bend / _FLAT_PT)), _MAX_CHORDS)
    linear, square, cube = 3 * (q - p), 3 * (p - 2 * q + r), s - p + 3 * (q - r)
    shares = (step / chords for step in range(1, chords))
    points = (p + t * (linear + t * (square + t * cube)) for t in shares)
    return [(point.real, point.imag) for point in points]


def filled_area(path: list[Subpath], is_even_odd: bool) -> BaseGeometry:
    """The area that a path fills, by the even-odd rule or the nonzero winding rule."""
    rings = [ring if ring[0] == ring[-1] else [*ring, ring[0]] for ring in path]
    if not (rings := [ring for ring in rings if len(ring) > 3]):
        return EMPTY
    points = np.array([point for ring in rings for point in ring])
    owners = np.repeat(np.arange(len(rings)), [len(ring) for ring in rings])
    outlines = shapely.linearrings(points, indices=owners)
    apart = shapely.multipolygons(shapely.polygons(outlines))
    if apart.is_valid:
        return apart
    faces = node_lines(check_crossings(outlines), None).faces
    faces = faces[shapely.area(faces) > 0]
    is_side = owners[1:] == owners[:-1]
    turns = _windings(shapely.point_on_surface(faces), points[:-1][is_side], points[1:][is_side])
    return union(faces[turns % 2 == 1 if is_even_odd else turns != 0])


def _windings(probes: GeometryArray, starts: FloatArray, ends: FloatArray) -> FloatArray:
    """How many times the sides go around each point, by those that cross the ray to its right."""
    turns = []
    for x, y in shapely.get_coordinates(probes):
        crosses = (starts[:, 1] <= y) != (ends[:, 1] <= y)
        start, step = starts[crosses], ends[crosses] - starts[crosses]
        is_right = start[:, 0] + (y - start[:, 1]) * step[:, 0] / step[:, 1] > x
        turns.append(np.sign(step[is_right, 1]).sum())
    return np.array(turns)


@dataclass(frozen=True, eq=False)
class Clip:
    """A clip path, within those set before it."""

    within: BaseGeometry | None  # the ground left by the clips before it, or None for the page's own edge
    path: list[Subpath]
    is_even_odd: bool = False

    @cached_property
    def shape(self) -> BaseGeometry:
        own = filled_area(self.path, self.is_even_odd)
        return own if self.within is None else intersection(own, self.within)


class Color(NamedTuple):
    components: tuple[float | str, ...]  # red, green and blue; or a pattern's or ink's name and strength
    opacity: float = 1.0

    @property
    def rgb(self) -> tuple[float, ...]:
        """Its red, green and blue, or nothing for a pattern or an ink."""
        levels = tuple(part for part in self.components if not isinstance(part, str))
        return levels if len(levels) == len(self.components) == 3 else ()

    @property
    def is_green(self) -> bool:
        return bool(self.rgb) and self.rgb[1] > max(self.rgb[::2]) + 0.04

    @property
    def is_white(self) -> bool:
        return self.components == (1, 1, 1)


class Pen(NamedTuple):
    color: Color
    width_pt: float | None  # None for a line made of filled triangles


class Style(NamedTuple):
    pen: Pen
    clip: Clip
    layer: str


class Fill(NamedTuple):
    path: list[Subpath]
    is_even_odd: bool
    color: Color
    clip: Clip
    hides: bool  # what lies under it
    strokes_before: int


@dataclass
class PageGraphics:
    # Strokes are most of a busy sheet, so they are kept flat: x and y in turn, and each one's size and style.
    stroke_points: "array[float]" = field(default_factory=lambda: array("d"))
    stroke_sizes: list[int] = field(default_factory=list)
    stroke_styles: list[Style] = field(default_factory=list)
    fills: list[Fill] = field(default_factory=list)  # the topmost last
    curve_points: "array[float]" = field(default_factory=lambda: array("d"))  # vertices that are no corners
    defects: int = 0  # parts that could not be read, and may have drawn something
    images: list[Subpath] = field(default_factory=list)
    # Text operations with the resources that they need, by the `id` of those.
    text: dict[int, tuple[DictionaryObject | None, list[Operation]]] = field(default_factory=dict)
