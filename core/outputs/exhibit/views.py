"""Boxes on the page, and the ground that a map shows in one at an engineer's scale."""

from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...base.arrays import FloatArray
from ...gis.shapes import collect, intersection
from .paper import MM_PER_INCH

_ENGINEERS_FACES = (1, 2, 3, 4, 5, 6)
_LARGEST_FT_PER_INCH = 10
_CLEARANCE_MM = 3.0
_PANEL_GAP_MM = 2.5
_MIN_PANEL_MM = 34.0
_LONG = 6  # ground this many times longer than it is wide is cut at match lines


class PageBox(NamedTuple):
    """A rectangle on a page, in millimeters from its top left corner."""

    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def shape(self) -> BaseGeometry:
        return shapely.box(self.x, self.y, self.right, self.bottom)

    def inset(self, across: float, down: float) -> "PageBox":
        """The box less a margin at each side, and one at the top and bottom."""
        return PageBox(self.x + across, self.y + down, self.width - 2 * across, self.height - 2 * down)

    def columns(self, number: int, gap: float) -> list["PageBox"]:
        width = (self.width - gap * (number - 1)) / number
        return [PageBox(self.x + n * (width + gap), self.y, width, self.height) for n in range(number)]

    def rows(self, number: int, gap: float) -> list["PageBox"]:
        height = (self.height - gap * (number - 1)) / number
        return [PageBox(self.x, self.y + n * (height + gap), self.width, height) for n in range(number)]


@dataclass(frozen=True)
class MapView:
    """The ground that a map shows in a box."""

    box: PageBox
    center: tuple[float, float]
    ft_per_inch: float

    @property
    def ft_per_mm(self) -> float:
        return self.ft_per_inch / MM_PER_INCH

    @property
    def ground(self) -> BaseGeometry:
        return self.to_ground(self.box.shape)

    def to_page(self, shape: BaseGeometry) -> BaseGeometry:
        return shapely.transform(shape, lambda xy: (xy - self.center) / self._ft_per_mm_xy + self._box_center)

    def to_ground(self, shape: BaseGeometry) -> BaseGeometry:
        return shapely.transform(shape, lambda xy: (xy - self._box_center) * self._ft_per_mm_xy + self.center)

    @property
    def _ft_per_mm_xy(self) -> FloatArray:
        return np.array([self.ft_per_mm, -self.ft_per_mm])

    @property
    def _box_center(self) -> tuple[float, float]:
        return self.box.x + self.box.width / 2, self.box.y + self.box.height / 2


def engineers_scale(min_ft_per_inch: float) -> int:
    """The largest scale on an engineer's rule that puts at least this many feet in an inch."""
    scales = (face * 10**power for power in count() for face in _ENGINEERS_FACES)
    return int(next(scale for scale in scales if scale >= min_ft_per_inch))


def size_ft(shape: BaseGeometry) -> tuple[float, float]:
    """The width and height of a shape's bounds."""
    west, south, east, north = shape.bounds
    return east - west, north - south


def bounds_center(shape: BaseGeometry) -> tuple[float, float]:
    west, south, east, north = shape.bounds
    return (west + east) / 2, (south + north) / 2


def tightest_ft_per_inch(shape: BaseGeometry, box: PageBox, clearance: float = _CLEARANCE_MM) -> float:
    """The scale at which the shape just fits the box, less `clearance` mm all round."""
    across, up = size_ft(shape)
    room = box.inset(clearance, clearance)
    return MM_PER_INCH * max(across / room.width, up / room.height)


@dataclass(frozen=True)
class Panels:
    """A map as one view, or as several that are cut at match lines."""

    views: tuple[MapView, ...]
    match_lines: tuple[BaseGeometry, ...] = ()

    @property
    def ft_per_inch(self) -> float:
        return self.views[0].ft_per_inch


def fit_panels(focus: BaseGeometry, box: PageBox) -> Panels:
    """One map of the ground, or up to four lengths of it where that doubles the scale of a long site."""
    scale = engineers_scale(max(tightest_ft_per_inch(focus, box), _LARGEST_FT_PER_INCH))
    whole = Panels((MapView(box, bounds_center(focus), scale),))
    across, up = size_ft(focus)
    if max(across, up) < _LONG * min(across, up):
        return whole
    cut = filter(None, (_cut_into_panels(focus, box, number) for number in (2, 3, 4)))
    best = min(cut, key=lambda option: option.ft_per_inch, default=whole)
    return best if 2 * best.ft_per_inch <= scale else whole


def _cut_into_panels(focus: BaseGeometry, box: PageBox, number: int) -> Panels | None:
    west, south, east, north = focus.bounds
    reach = max(size_ft(focus))
    if east - west > north - south:
        boxes, edges = box.rows(number, _PANEL_GAP_MM), np.linspace(west, east, number + 1)
        cuts = [shapely.LineString([(x, south - reach), (x, north + reach)]) for x in edges]
    else:
        boxes, edges = box.columns(number, _PANEL_GAP_MM), np.linspace(south, north, number + 1)
        cuts = [shapely.LineString([(west - reach, y), (east + reach, y)]) for y in edges]
    lengths = [intersection(focus, collect(cuts[n : n + 2]).envelope) for n in range(number)]
    if min(boxes[0].width, boxes[0].height) < _MIN_PANEL_MM or any(part.is_empty for part in lengths):
        return None
    needed = max(tightest_ft_per_inch(part, boxes[0], 2.5 * _CLEARANCE_MM) for part in lengths)
    scale = engineers_scale(max(needed, _LARGEST_FT_PER_INCH))
    views = (MapView(room, bounds_center(part), scale) for room, part in zip(boxes, lengths, strict=True))
    return Panels(tuple(views), tuple(cuts[1:-1]))
