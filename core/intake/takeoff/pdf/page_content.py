"""A page's lines and fills, each cut to its clip path, and its text, where that is not only strokes."""

import cmath
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any, TypeVar

import numpy as np
import scipy
import shapely
from pypdf import PageObject
from pypdf.generic import ArrayObject, ContentStream, NameObject

from ....base.arrays import BoolArray, GeometryArray, IntArray, to_xy
from ....base.errors import InputError
from ....base.formatting import format_count
from ....base.graphs import connected_components
from ....base.progress import SILENT, Progress
from ....gis.faces import MAX_PAIRS, LineNetwork, TooManyCrossingsError
from ....gis.shapes import EMPTY, intersection
from ....model.takeoff import XY
from ...layers.markings import MARK_WIDTHS_PT, find_corner_marks
from ...layers.source import geometry_array
from ..linework import Text, estimate_text_size
from .document import ASK_AGAIN, Matrix, PdfPage, multiply_matrices, refusing_damage
from .flood_fill import Bitmap
from .graphics import Clip, Color, Fill, PageGraphics, Pen, Style, Subpath, box_path, filled_area
from .interpreter import interpret_page
from .objects import DAMAGE_ERRORS, Operands, Operation, pdf_list, pdf_rectangle, pdf_value

REACH_PT = 5.0  # of a click, to a line or a corner
_THICKEST_TRIANGLE_PT = 1.0
HAIR_PT = 0.01  # shapes nearer than this touch
_SCAN_SHARE = 0.25

_T = TypeVar("_T")
_CAPITAL_HEIGHT = 0.7  # of the font's size
_LETTER_EMS, _WIDE_SPACE_EMS = 0.55, 2
_MAX_TEXT_OPERATORS = 200_000


@dataclass(frozen=True, eq=False)
class PageContent:
    """All that is drawn on a PDF page, in points from its top left."""

    pdf_page: PdfPage
    lines: GeometryArray
    pen_of: IntArray  # for each line
    pens: Sequence[Pen]
    layer_of: IntArray  # for each line
    layers: Sequence[str]
    stroke_of: IntArray  # for each line, its place in the order of painting, or -1
    fills: GeometryArray  # the topmost last
    color_of: IntArray  # for each fill
    colors: Sequence[Color]
    hides: BoolArray  # for each fill, whether it hides what lies under it
    strokes_before: IntArray  # for each fill
    corners: "scipy.spatial.KDTree"
    texts: tuple[Text, ...]
    is_scan: bool  # pictures cover much of it
    omissions: tuple[str, ...]  # sentences on what could not be read
    _networks: dict[tuple[int, float], LineNetwork] = field(default_factory=dict)
    _bitmaps: list[Bitmap] = field(default_factory=list)

    @cached_property
    def line_tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.lines)

    @cached_property
    def fill_tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.fills)

    @cached_property
    def lettering(self) -> list[Text]:
        """The texts, with y down as the shapes have it."""
        boxes = shapely.transform([text.box for text in self.texts], lambda points: points * (1, -1))
        pairs = zip(self.texts, boxes, strict=True)
        return [replace(text, box=box, angle_degrees=-text.angle_degrees) for text, box in pairs]

    @cached_property
    def text_tree(self) -> shapely.STRtree:
        return shapely.STRtree([text.box for text in self.lettering])

    def corner_near(self, at: XY, reach_pt: float = REACH_PT) -> XY | None:
        distance, index = self.corners.query(at)
        return tuple(self.corners.data[index].tolist()) if distance <= reach_pt else None

    def snap(self, at: XY) -> XY:
        """The nearest corner within reach, or else the same point."""
        return self.corner_near(at) or at

    def pen_near(self, at: XY, reach_pt: float = REACH_PT) -> int | None:
        """The pen of the nearest line, and of the topmost among equals."""
        nearest = self.line_tree.query_nearest(shapely.Point(at), reach_pt)
        return int(self.pen_of[nearest.max()]) if len(nearest) else None

    def colors_at(self, at: XY) -> list[int]:
        """The colors of the fills under a point, the topmost first."""
        under = np.sort(self.fill_tree.query(shapely.Point(at), "intersects"))
        return list(dict.fromkeys(self.color_of[under[::-1]].tolist()))

    def lines_of(self, pen: int) -> GeometryArray:
        """A pen's lines, less any corner marks."""
        lines = self.lines[self.pen_of == pen]
        return lines[~find_corner_marks(lines, MARK_WIDTHS_PT)]

    def network(self, pen: int, gap_pt: float, max_pairs: int = MAX_PAIRS) -> LineNetwork:
        """A pen's lines, joined across gaps. Raises TooManyCrossingsError."""
        if (pen, gap_pt) not in self._networks:
            self._networks[pen, gap_pt] = LineNetwork(self.lines_of(pen), gap_pt, max_pairs)
        return self._networks[pen, gap_pt]

    def bitmap(self, progress: Progress = SILENT) -> Bitmap:
        """The page in black and white, rendered when first needed."""
        if not self._bitmaps:
            self._bitmaps.append(Bitmap.render(self.pdf_page, progress))
        return self._bitmaps[0]


def read_page_content(pdf_page: PdfPage, progress: Progress) -> PageContent:
    try:
        with refusing_damage(pdf_page.label):
            return _read(pdf_page, progress)
    except (shapely.errors.GEOSException, TooManyCrossingsError) as error:
        raise InputError(f"{pdf_page.label} has shapes too tangled to be read. {ASK_AGAIN}") from error


def _read(pdf_page: PdfPage, progress: Progress) -> PageContent:
    source = pdf_page.pypdf_page()
    found = interpret_page(pdf_page, source, progress.part(0, 0.7))
    progress.step(0.7, f"Sorting the lines of {pdf_page.label}")
    lines, styles, stroke_of = _lines(found)
    fills = _fills(found, progress.part(0.8, 0.95))
    is_seen = ~shapely.is_empty(fills)
    seen = list(compress(found.fills, is_seen))
    vertices = np.unique(shapely.get_coordinates(lines).view(complex))
    corners = vertices[~np.isin(vertices, np.frombuffer(found.curve_points, complex))]
    width, height = pdf_page.size
    pictured = shapely.area(_polygons(found.images)).sum()
    lost = (
        f"{format_count(found.defects, 'part')} of {pdf_page.label} could not be read, so lines or shading "
        "may be missing from it. Check that the plan looks whole, or ask for the sheet again."
    )
    return PageContent(
        pdf_page,
        lines,
        *_factorize([style.pen for style in styles]),
        *_factorize([style.layer for style in styles]),
        stroke_of,
        fills[is_seen],
        *_factorize([fill.color for fill in seen]),
        np.array([fill.hides for fill in seen], bool),
        np.array([fill.strokes_before for fill in seen], int),
        scipy.spatial.KDTree(to_xy(corners)),
        _extract_texts(pdf_page, source, found),
        bool(pictured > _SCAN_SHARE * width * height),
        (*pdf_page.omissions, lost) if found.defects else pdf_page.omissions,
    )


def _factorize(kinds: Sequence[_T]) -> tuple[IntArray, list[_T]]:
    """Each value's index among the distinct values, and those values."""
    seen: dict[_T, int] = {}
    return np.array([seen.setdefault(kind, len(seen)) for kind in kinds], np.intp), list(seen)


def _indices(sizes: Sequence[int]) -> IntArray:
    """Each point's path, as shapely's constructors take it."""
    return np.repeat(np.arange(len(sizes)), sizes)


def _polygons(rings: Sequence[Subpath]) -> GeometryArray:
    if not rings:
        return geometry_array([])
    points = np.array([point for ring in rings for point in ring], float)
    return shapely.polygons(shapely.linearrings(points, indices=_indices(list(map(len, rings)))))


def _apply_clips(shapes: GeometryArray, clips: Sequence[Clip]) -> GeometryArray:
    numbers, distinct = _factorize(clips)
    areas = geometry_array([clip.shape for clip in distinct])
    shapely.prepare(areas)
    cut = shapes.copy()
    for index in np.flatnonzero(~shapely.covers(areas[numbers], shapes)):
        cut[index] = intersection(shapes[index], areas[numbers[index]])
    return cut


def _lines(found: PageGraphics) -> tuple[GeometryArray, list[Style], IntArray]:
    """The lines, their styles, and the stroke that each is part of."""
    lines, styles = _triangle_lines(found.fills)
    stroke_of = np.full(len(lines), -1)
    if found.stroke_sizes:
        points = np.frombuffer(found.stroke_points).reshape(-1, 2)
        cut = shapely.linestrings(points, indices=_indices(found.stroke_sizes))
        cut = _apply_clips(cut, [style.clip for style in found.stroke_styles])
        is_split = shapely.get_type_id(cut) != shapely.GeometryType.LINESTRING
        parts, owners = shapely.get_parts(shapely.line_merge(cut[is_split]), return_index=True)
        owners = np.append(np.flatnonzero(~is_split), np.flatnonzero(is_split)[owners])
        order = np.argsort(owners, kind="stable")
        pieces = np.append(cut[~is_split], parts)[order]  # get_parts would copy every line
        owners = owners[order][is_seen := ~shapely.is_empty(pieces)]
        lines, stroke_of = np.append(lines, pieces[is_seen]), np.append(stroke_of, owners)
        styles += [found.stroke_styles[owner] for owner in owners.tolist()]
    return lines, styles, stroke_of


def _triangle_lines(fills: Sequence[Fill]) -> tuple[GeometryArray, list[Style]]:
    """The lines that some plotters draw as two thin triangles for each dash, with their styles."""
    rings = [(ring, fill) for fill in fills for ring in fill.path if len(ring) < 6 and len(set(ring)) == 3]
    triangles = _polygons([list(dict.fromkeys(ring)) for ring, _ in rings])
    corners = shapely.get_coordinates(triangles).reshape(-1, 4, 2)
    longest, areas = np.linalg.norm(np.diff(corners, axis=1), axis=2).max(axis=1), shapely.area(triangles)
    thin = np.flatnonzero((areas > 0) & (2 * areas <= _THICKEST_TRIANGLE_PT * longest + 1e-9))
    triangles = _apply_clips(triangles[thin], [rings[index][1].clip for index in thin])
    numbers, colors = _factorize([rings[index][1].color for index in thin])
    axes, styles = [geometry_array([])], []
    for number, color in enumerate(colors):
        own = triangles[(numbers == number) & ~shapely.is_empty(triangles)]
        if len(own):
            touching = shapely.STRtree(own).query(own, "dwithin", HAIR_PT)
            axes.append(_long_axes(own, connected_components(len(own), touching)))
            styles += [Style(Pen(color, None), fills[0].clip, "")] * len(axes[-1])
    return np.concatenate(axes), styles


def _long_axes(shapes: GeometryArray, group_of: IntArray) -> GeometryArray:
    order = np.argsort(group_of, kind="stable")
    boxes = shapely.oriented_envelope(shapely.geometrycollections(shapes[order], indices=group_of[order]))
    corners = shapely.get_coordinates(boxes[shapely.get_num_coordinates(boxes) == 5]).reshape(-1, 5, 2)
    sides = np.linalg.norm(np.diff(corners[:, :3], axis=1), axis=2)
    middles = (corners[:, :-1] + corners[:, 1:]) / 2
    is_tall = (sides[:, 0] < sides[:, 1])[:, None, None]
    return shapely.linestrings(np.where(is_tall, middles[:, ::2], middles[:, 1::2]))


def _fills(found: PageGraphics, progress: Progress) -> GeometryArray:
    fills, shapes = found.fills, geometry_array([None] * len(found.fills))
    plain = [index for index, fill in enumerate(fills) if len(fill.path) == 1 and len(fill.path[0]) > 2]
    shapes[plain] = _polygons([fills[index].path[0] for index in plain])
    for index in np.flatnonzero(~shapely.is_valid(shapes)).tolist():
        progress.step(index / len(fills))
        try:
            shapes[index] = filled_area(fills[index].path, fills[index].is_even_odd)
        except (shapely.errors.GEOSException, TooManyCrossingsError):
            shapes[index], found.defects = EMPTY, found.defects + 1
    return _apply_clips(shapes, [fill.clip for fill in fills])


def _extract_texts(pdf_page: PdfPage, page: PageObject, painted: PageGraphics) -> tuple[Text, ...]:
    """The page's texts and comments. As in a drawing, y runs up, so below the top edge it is negative."""
    found: list[Text] = []

    def visit(words: str, matrix: Matrix, text_matrix: Matrix, _font: object, size: float) -> None:
        a, b, c, d, e, f = multiply_matrices(text_matrix, matrix)
        height = _CAPITAL_HEIGHT * size * math.hypot(c, d)
        if words.strip() and 0 < height < math.inf:
            found.append(_text(words.strip(), complex(e, -f), height, cmath.phase(complex(a, -b))))

    for resources, operations in painted.text.values():
        # pypdf decodes the fonts. Given the lettering alone, it does not read the whole drawing again.
        text_page, stream = PageObject(page.pdf), ContentStream(None, page.pdf)
        text_page.update({NameObject("/Resources"): resources, NameObject("/Contents"): stream})
        with suppress(InputError), refusing_damage(pdf_page.label):  # no measure rests on a font
            stream.operations = list(_split_at_wide_steps(operations[:_MAX_TEXT_OPERATORS]))
            text_page.extract_text(visitor_text=visit)
    # AutoCAD repeats each piece of stroked lettering as a comment over it.
    for annotation in pdf_list(page, "/Annots"):
        if not (isinstance(words := pdf_value(annotation, "/Contents"), str) and words.strip()):
            continue
        with suppress(*DAMAGE_ERRORS):
            corners = box_path(*pdf_rectangle(pdf_value(annotation, "/Rect")), pdf_page.matrix)
            left, low, right, high = shapely.LineString([(x, -y) for x, y in corners]).bounds
            box = shapely.Polygon([(left, low), (right, low), (right, high), (left, high)])
            found.append(Text(words.strip().replace("\r", "\n"), box, min(high - low, right - left)))
    return tuple(found)


def _split_at_wide_steps(operations: list[Operation]) -> Iterator[Operation]:
    """Set the font again at each wide step, or pypdf would run together a scale bar's numbers."""
    font, letters, start = None, 0, 0j
    for operands, name in operations:
        yield from _split_at_wide_spaces(operands[0], font) if name == b"TJ" and font else [(operands, name)]
        if name == b"Tf":
            font = operands
        elif name in (b"Tj", b"TJ"):
            runs = operands[0] if name == b"TJ" else operands
            letters += sum(len(run) for run in runs if isinstance(run, bytes | str))
        elif name in (b"Td", b"TD", b"Tm") and font:
            step = complex(*operands[-2:])
            if name == b"Tm":
                step, start = (step - start) / (complex(*operands[:2]) or 1), step
            if not -1 <= step.real / (abs(font[1]) or 1) <= _LETTER_EMS * letters + _WIDE_SPACE_EMS:
                yield font, b"Tf"
            letters = 0


def _split_at_wide_spaces(runs: list[Any], font: Operands) -> Iterator[Operation]:
    start, ems, moved = 0, 0.0, 0.0
    for index, run in enumerate(runs):
        ems += _LETTER_EMS * len(run) if isinstance(run, bytes | str) else -run / 1000
        if not isinstance(run, bytes | str) and abs(run) > 1000 * _WIDE_SPACE_EMS:
            yield [ArrayObject(runs[start:index])], b"TJ"
            yield [(ems - moved) * font[1], 0], b"Td"
            yield font, b"Tf"
            start, moved = index + 1, ems
    yield [ArrayObject(runs[start:])], b"TJ"
    if moved:
        yield from ((font, b"Tf"), ([-moved * font[1], 0], b"Td"))


def _text(words: str, start: complex, height: float, angle: float) -> Text:
    width, depth = estimate_text_size(words, height)
    low = (height - depth) * 1j
    upright = (low, low + width, width + height * 1j, height * 1j)
    corners = [start + cmath.rect(1, angle) * at for at in upright]
    return Text(words, shapely.Polygon(to_xy(corners)), height, math.degrees(angle))
