"""Flood fill: the light ground around a click on a picture of the page."""

from dataclasses import dataclass, field

import numpy as np
import shapely
from shapely import Polygon

from ....base.arrays import FloatArray, IntArray
from ....base.errors import InputError
from ....base.progress import Progress
from ....gis.shapes import single_parts, union
from ....model.sheets import POINTS_PER_INCH
from ....model.takeoff import XY
from .document import PdfPage
from .rendering import render_window

DPI = 200
MAX_SQUARE_INCHES = 48 * 72
_PIXELS_PER_PT = DPI / POINTS_PER_INCH
_LIGHT_LEVEL = 128
_PIXELS_AT_ONCE = 40_000_000
_WIDEST_LINE_PIXELS = 20
_RUN_POINTS = 24


class UnboundedFloodError(Exception):
    """The light ground reaches the page's edge."""


@dataclass(frozen=True, eq=False)
class Bitmap:
    """A page in black and white: a byte a pixel, 1 where it is light, with a dark frame one pixel wide."""

    cells: bytearray
    stride: int
    # By each pixel that has the dark on its left: the leftmost of an island's edge, or an outer edge's shape.
    _edges: dict[int, int | Polygon | None] = field(default_factory=dict)

    @classmethod
    def render(cls, pdf_page: PdfPage, progress: Progress) -> "Bitmap":
        width, height = pdf_page.size
        if width * height > MAX_SQUARE_INCHES * POINTS_PER_INCH**2:
            advice = "Trace the shape."
            raise InputError(f"{pdf_page.label} is over the limit of 48 by 72 in for a flood. {advice}")
        columns, rows = round(width * _PIXELS_PER_PT), round(height * _PIXELS_PER_PT)
        cells = bytearray((columns + 2) * (rows + 2))
        inner = np.frombuffer(cells, np.uint8).reshape(rows + 2, -1)[1:-1, 1:-1]
        for top in range(0, rows, band := _PIXELS_AT_ONCE // columns):
            progress.step(top / rows, f"Drawing {pdf_page.label}")
            right_pt, bottom_pt = columns / _PIXELS_PER_PT, min(top + band, rows) / _PIXELS_PER_PT
            pixels = render_window(pdf_page, (0, top / _PIXELS_PER_PT, right_pt, bottom_pt), _PIXELS_PER_PT)
            for row in range(0, len(pixels), 256):
                red, green, blue = np.moveaxis(pixels[row : row + 256], -1, 0).astype(np.uint16)
                is_light = 77 * red + 150 * green + 29 * blue >= 256 * _LIGHT_LEVEL
                inner[top + row : top + row + len(red)] = is_light
        return cls(cells, columns + 2)

    def flood_fill(self, at: XY) -> Polygon | None:
        """The outer edge of the light pixels that connect to a click, or None on a dark one.

        Following edges leftward, island by island, spares labeling the page. Raises UnboundedFloodError.
        """
        column, row = (int(value * _PIXELS_PER_PT) + 1 for value in at)
        cell = row * self.stride + column
        if not (0 < column < self.stride and 0 < cell < len(self.cells) and self.cells[cell]):
            return None
        found: int | Polygon | None = cell
        while isinstance(found, int):
            if (start := self.cells.rindex(0, 0, found) + 1) not in self._edges:
                self._follow_edge(start)
            found = self._edges[start]
        if found is None:
            raise UnboundedFloodError
        return found

    def _follow_edge(self, start: int) -> None:
        """Follow the edge that passes on a pixel's left, and record in `_edges` what it bounds."""
        light, dark = self._edge_from(start)
        middles = (self._centers(light) + self._centers(dark)) / 2
        frame = (self.stride - 2, len(self.cells) // self.stride - 2)
        found: int | Polygon | None = None
        if not shapely.is_ccw(ring := shapely.linearrings(middles / _PIXELS_PER_PT)):
            found = int(light[np.argmin(light % self.stride)])
        elif (middles.min(axis=0) > 0).all() and (middles.max(axis=0) < frame).all():
            found = _smooth(shapely.get_coordinates(ring.normalize()))
        self._edges.update(dict.fromkeys(light[dark == light - 1].tolist(), found))

    def is_dark_near(self, at: XY, reach_pt: float) -> bool:
        rows = np.frombuffer(self.cells, np.uint8).reshape(-1, self.stride)[1:-1, 1:-1]
        left, top = (max(0, round((value - reach_pt) * _PIXELS_PER_PT)) for value in at)
        right, bottom = (max(0, round((value + reach_pt) * _PIXELS_PER_PT)) for value in at)
        return not rows[top:bottom, left:right].all()

    def _centers(self, cells: IntArray) -> FloatArray:
        """The centers of cells, in pixels of the page."""
        return np.column_stack([cells % self.stride, cells // self.stride]) - 0.5

    def _edge_from(self, start: int) -> tuple[IntArray, IntArray]:
        """The light and the dark pixel at each step around the edge that passes on a pixel's left."""
        cells, steps = self.cells, (-self.stride, 1, self.stride, -1)
        light, dark = [], []
        cell, heading = start, 0
        while True:
            ahead, beside = steps[heading], steps[heading - 1]
            light.append(cell)
            dark.append(cell + beside)
            if not cells[cell + ahead]:
                heading = (heading + 1) % 4
            elif cells[cell + ahead + beside]:
                cell, heading = cell + ahead + beside, (heading - 1) % 4
            else:
                cell += ahead
            if cell == start and not heading:
                return np.array(light), np.array(dark)

    def line_width_pt(self, flood: Polygon) -> float:
        """The width of the line around a flood, by the usual depth of the dark just outside it."""
        ring, along = flood.exterior, np.linspace(0, flood.length, 80, endpoint=False)
        points = (shapely.line_interpolate_point(ring, (along + step) % ring.length) for step in (-2, 0, 2))
        behind, here, ahead = (shapely.get_coordinates(at) @ (1, 1j) for at in points)
        outward = np.exp(1j * np.angle(ahead - behind)) * (-1j if ring.is_ccw else 1j)
        steps = np.arange(-1, _WIDEST_LINE_PIXELS, 0.25)
        probes = here[:, None] * _PIXELS_PER_PT + outward[:, None] * steps + 1 + 1j
        cells = probes.imag.astype(int) * self.stride + probes.real.astype(int)
        is_dark = np.frombuffer(self.cells, np.uint8).take(cells, mode="clip") == 0
        has_ended = np.cumsum(~is_dark & (np.cumsum(is_dark, axis=1) > 0), axis=1) > 0
        depths = np.sort((is_dark & ~has_ended).sum(axis=1))
        return float(depths[len(depths) // 4 : -len(depths) // 4].mean()) / 4 / _PIXELS_PER_PT


def _smooth(ring: FloatArray) -> Polygon:
    """A ring's polygon, without the pixels' steps."""
    runs = [shapely.LineString(ring[start : start + 513]) for start in range(0, len(ring) - 1, 512)]
    points = shapely.get_coordinates(shapely.simplify(runs, 0.5 / _PIXELS_PER_PT, preserve_topology=False))
    outline = shapely.linearrings(points if len(points) > 3 else ring)
    return shapely.Polygon(shapely.remove_repeated_points(outline))


def grow_flood(flood: Polygon, by_pt: float) -> Polygon:
    """A flood's outline, buffered outward in short runs, since a ragged edge whole would take minutes."""
    points, wider = shapely.get_coordinates(flood), flood if flood.is_valid else flood.buffer(0)
    starts = range(0, len(points) - 1, _RUN_POINTS)
    runs = [shapely.LineString(points[start : start + _RUN_POINTS + 2]) for start in starts]
    runs.append(shapely.LineString([points[-2], *points[:2]]))
    bands = shapely.buffer(runs, by_pt, cap_style="flat", join_style="mitre", mitre_limit=1.5)
    return shapely.Polygon(max(single_parts(union([wider, *bands]), 2), key=shapely.area).exterior)
