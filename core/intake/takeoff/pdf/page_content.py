"""A page's lines and fills, each cut to its clip path."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import shapely

from ....base.arrays import FloatArray, GeometryArray, IntArray
from ....base.errors import InputError
from ....base.graphs import connected_components
from ....base.progress import SILENT, Progress
from ....gis.faces import LineNetwork
from ....gis.shapes import intersection, polygons_only, union
from ....model.takeoff import XY
from ...layers.source import geometry_array
from ..linework import Text
from .document import ASK_AGAIN, PdfPage, refusing_damage
from .flood_fill import Bitmap
from .graphics import Clip, Color, Fill, PageGraphics, Pen, Subpath, complex_to_xy, filled_area
from .interpreter import interpret_page
from .text import extract_texts

if TYPE_CHECKING:
    from scipy.spatial import KDTree

REACH_PT = 5.0  # of a click, to a line or a corner
_THICKEST_TRIANGLE_PT = 1.0
_HAIR_PT = 0.01  # shapes nearer than this touch
_SCAN_SHARE = 0.25

_T = TypeVar("_T")


@dataclass(frozen=True, eq=False)
class PageContent:
    """All that is drawn on a PDF page, in points from its top left."""

    pdf_page: PdfPage
    lines: GeometryArray
    pen_of: IntArray  # for each line
    pens: Sequence[Pen]
    fills: GeometryArray  # the topmost last
    color_of: IntArray  # for each fill
    colors: Sequence[Color]
    corners: "KDTree"  # as a tree of points
    texts: tuple[Text, ...]
    is_scan: bool  # pictures cover much of it
    _networks: dict[tuple[int, float], LineNetwork] = field(default_factory=dict)
    _shades: dict[int, GeometryArray] = field(default_factory=dict)
    _bitmaps: list[Bitmap] = field(default_factory=list)

    @cached_property
    def line_tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.lines)

    @cached_property
    def _fill_tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.fills)

    def corner_near(self, at: XY, reach_pt: float = REACH_PT) -> XY | None:
        distance, index = self.corners.query(at)
        x, y = self.corners.data[index] if distance <= reach_pt else (None, None)
        return None if x is None or y is None else (float(x), float(y))

    def snap(self, at: XY) -> XY:
        """The nearest corner within reach, or else the same point."""
        return self.corner_near(at) or at

    def pen_near(self, at: XY, reach_pt: float = REACH_PT) -> int | None:
        """The pen of the nearest line, and of the topmost among equals."""
        nearest = self.line_tree.query_nearest(shapely.Point(at), reach_pt)
        return int(self.pen_of[nearest.max()]) if len(nearest) else None

    def colors_at(self, at: XY) -> list[int]:
        """The colors of the fills under a point, the topmost first."""
        under = np.sort(self._fill_tree.query(shapely.Point(at), "intersects"))
        return list(dict.fromkeys(self.color_of[under[::-1]].tolist()))

    def network(self, pen: int, gap_pt: float) -> LineNetwork:
        if (pen, gap_pt) not in self._networks:
            self._networks[pen, gap_pt] = LineNetwork(self.lines[self.pen_of == pen], gap_pt)
        return self._networks[pen, gap_pt]

    def shaded_areas(self, color: int) -> GeometryArray:
        """The pieces of all that is filled in one color."""
        if color not in self._shades:
            # A solid hatch is triangles, whose rounded corners leave cracks between them.
            whole = union(self.fills[self.color_of == color]).buffer(_HAIR_PT, join_style="mitre")
            whole = polygons_only(whole.buffer(-_HAIR_PT, join_style="mitre"))
            self._shades[color] = shapely.get_parts(whole)
        return self._shades[color]

    def bitmap(self, progress: Progress = SILENT) -> Bitmap:
        """The page in black and white, rendered when first needed."""
        if not self._bitmaps:
            self._bitmaps.append(Bitmap.render(self.pdf_page, progress))
        return self._bitmaps[0]


def read_page_content(pdf_page: PdfPage, progress: Progress = SILENT) -> PageContent:
    try:
        with refusing_damage(pdf_page.label):
            return _read(pdf_page, progress)
    except shapely.errors.GEOSException as error:
        raise InputError(f"{pdf_page.label} has shapes that cannot be read ({error}). {ASK_AGAIN}") from error


def _read(pdf_page: PdfPage, progress: Progress) -> PageContent:
    from scipy.spatial import KDTree

    source = pdf_page.pypdf_page()
    found = interpret_page(pdf_page, source, progress.part(0, 0.7))
    progress.step(0.7, f"Sorting the lines of {pdf_page.label}")
    lines, pens = _lines(found)
    fills = _fills(found.fills, progress.part(0.8, 0.95))
    is_seen = ~shapely.is_empty(fills)
    colors = [fill.color for fill, seen in zip(found.fills, is_seen, strict=True) if seen]
    vertices = np.unique(shapely.get_coordinates(lines) @ (1, 1j))
    corners = vertices[~np.isin(vertices, np.reshape(found.curve_points, (-1, 2)) @ (1, 1j))]
    width, height = pdf_page.size
    pictured = shapely.area(_polygons(found.images)).sum()
    return PageContent(
        pdf_page,
        lines,
        *_factorize(pens),
        fills[is_seen],
        *_factorize(colors),
        KDTree(complex_to_xy(corners)),
        extract_texts(pdf_page, source, found),
        bool(pictured > _SCAN_SHARE * width * height),
    )


def _factorize(kinds: Sequence[_T]) -> tuple[IntArray, list[_T]]:
    """Each value's index among the distinct values, and those values."""
    seen: dict[_T, int] = {}
    return np.array([seen.setdefault(kind, len(seen)) for kind in kinds], np.intp), list(seen)


def _coords_and_indices(paths: Sequence[Subpath]) -> dict[str, FloatArray | IntArray]:
    """Paths as the `coords` and `indices` that shapely's constructors take."""
    points = np.array([point for path in paths for point in path], float)
    if not np.isfinite(points).all():
        raise ValueError("a number is out of range")
    return {"coords": points, "indices": np.repeat(np.arange(len(paths)), [len(path) for path in paths])}


def _polygons(rings: Sequence[Subpath]) -> GeometryArray:
    if not rings:
        return geometry_array([])
    return shapely.polygons(shapely.linearrings(**_coords_and_indices(rings)))


def _apply_clips(shapes: GeometryArray, clips: Sequence[Clip]) -> GeometryArray:
    numbers, distinct = _factorize(clips)
    areas = geometry_array([clip.shape for clip in distinct])
    shapely.prepare(areas)
    cut = shapes.copy()
    for index in np.flatnonzero(~shapely.covers(areas[numbers], shapes)):
        cut[index] = intersection(shapes[index], areas[numbers[index]])
    return cut


def _lines(found: PageGraphics) -> tuple[GeometryArray, list[Pen]]:
    lines, pens = _triangle_lines(found.fills)
    if found.strokes:
        whole = shapely.linestrings(**_coords_and_indices([stroke.points for stroke in found.strokes]))
        cut = _apply_clips(whole, [stroke.clip for stroke in found.strokes])
        is_split = shapely.get_num_geometries(cut) > 1
        cut[is_split] = shapely.line_merge(cut[is_split])
        pieces, owners = shapely.get_parts(cut, return_index=True)
        is_seen = ~shapely.is_empty(pieces)
        lines = np.append(lines, pieces[is_seen])
        pens += [found.strokes[owner].pen for owner in owners[is_seen]]
    return lines, pens


def _triangle_lines(fills: Sequence[Fill]) -> tuple[GeometryArray, list[Pen]]:
    """The lines that some plotters draw as two thin triangles for each dash, with their pens."""
    rings = [(ring, fill) for fill in fills for ring in fill.path if len(ring) < 6 and len(set(ring)) == 3]
    triangles = _polygons([list(dict.fromkeys(ring)) for ring, _ in rings])
    corners = shapely.get_coordinates(triangles).reshape(-1, 4, 2)
    longest, areas = np.linalg.norm(np.diff(corners, axis=1), axis=2).max(axis=1), shapely.area(triangles)
    thin = np.flatnonzero((areas > 0) & (2 * areas <= _THICKEST_TRIANGLE_PT * longest + 1e-9))
    triangles = _apply_clips(triangles[thin], [rings[index][1].clip for index in thin])
    numbers, colors = _factorize([rings[index][1].color for index in thin])
    axes, pens = [geometry_array([])], []
    for number, color in enumerate(colors):
        own = triangles[(numbers == number) & ~shapely.is_empty(triangles)]
        if len(own):
            touching = shapely.STRtree(own).query(own, "dwithin", _HAIR_PT)
            axes.append(_long_axes(own, connected_components(len(own), touching)))
            pens += [Pen(color, None)] * len(axes[-1])
    return np.concatenate(axes), pens


def _long_axes(shapes: GeometryArray, group_of: IntArray) -> GeometryArray:
    order = np.argsort(group_of, kind="stable")
    boxes = shapely.oriented_envelope(shapely.geometrycollections(shapes[order], indices=group_of[order]))
    corners = shapely.get_coordinates(boxes[shapely.get_num_coordinates(boxes) == 5]).reshape(-1, 5, 2)
    sides = np.linalg.norm(np.diff(corners[:, :3], axis=1), axis=2)
    middles = (corners[:, :-1] + corners[:, 1:]) / 2
    is_tall = (sides[:, 0] < sides[:, 1])[:, None, None]
    return shapely.linestrings(np.where(is_tall, middles[:, ::2], middles[:, 1::2]))


def _fills(fills: Sequence[Fill], progress: Progress) -> GeometryArray:
    shapes = geometry_array([None] * len(fills))
    plain = [index for index, fill in enumerate(fills) if len(fill.path) == 1 and len(fill.path[0]) > 2]
    shapes[plain] = _polygons([fills[index].path[0] for index in plain])
    for index in np.flatnonzero(~shapely.is_valid(shapes)).tolist():
        progress.step(index / len(fills))
        shapes[index] = filled_area(fills[index].path, fills[index].is_even_odd)
    return _apply_clips(shapes, [fill.clip for fill in fills])
