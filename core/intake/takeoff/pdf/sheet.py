"""What a reviewer may mean by pointing at a page, whichever tool and gap it takes."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np
import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from ....base.errors import InputError
from ....base.progress import SILENT, Progress
from ....gis.faces import LineNetwork, TooManyCrossingsError
from ....gis.shapes import intersection, union
from ....model.takeoff import DEFAULT_SIZE_PT, XY, Selection, Tool
from ...layers.outlines import points_along
from ...layers.repair import drop_small
from ...layers.source import geometry_array
from ..linework import DrawingText
from ..stated_areas import StatedArea, find_stated_areas
from .flood_fill import UnboundedFloodError
from .page_content import PageContent
from .selection import selection_shape

GAPS_PT = (DEFAULT_SIZE_PT, 2, 3, 4, 6, 10, 16)
_SMALLEST_SQ_PT = 150.0  # letters, symbols and the cells of a hatch are smaller
_ON_THE_EDGE_PT = 1.5
# With more joins than these for each line, a group is lettering or stipple that a wide gap has run together.
_MAX_JOINS_A_LINE, _MAX_AMONG_FEW, _FEW_LINES = 5, 12, 300
_MAX_LINES_A_GROUP = 6_000
_QUICK_PEN_LINES = 300  # a pen with more has its gaps tried only on the closer look
_QUICK_FILLS, _SMALL_FILL_SQ_PT = 1_000, 10
_MAX_LINES_SEARCHED = 400_000  # over all pens and gaps
_MAX_JOINS_SEARCHED = 150_000  # a pen with more at one gap is tried at no wider one
_LARGEST_PAGE_SHARE = 0.7  # more is the border
_MAX_RAGGED, _MAX_FLOOD_CORNERS = 8, 4_000  # beyond them, a flood has run in among trees or hatching
_HEAVY_LINE_PT = 1.5
_MAX_AT_A_POINT = 10


@dataclass(frozen=True, eq=False)
class PageCandidate:
    """A shape found on a page, in its points, with the tool and settings that give it."""

    shape: BaseGeometry
    tool: Tool
    pen_or_color: int = 0  # its index on the page
    size_pt: float = 0.0
    takes_all: bool = False
    penalty: float = 0.0  # from 0 for a shape that is plainly drawn


_Found = tuple[list[PageCandidate], shapely.STRtree]  # candidates, and an index of their shapes


class Sheet:
    """A page, with all that has been worked out on it. Its selections are for page 0 until given a key."""

    def __init__(self, page: PageContent) -> None:
        self.page = page
        self._found: _Found | None = None
        self._shapes: dict[Selection, BaseGeometry] = {}
        self._selections: dict[PageCandidate, Selection | None] = {}
        self._floods: dict[int, list[PageCandidate]] = {}  # by the id of a shape that the bitmap keeps
        self._can_flood = self.is_searched_closely = False

    @cached_property
    def stated_areas(self) -> tuple[StatedArea, ...]:
        return find_stated_areas(DrawingText(self.page.texts))

    def shape(self, selection: Selection, progress: Progress = SILENT) -> BaseGeometry:
        """The shape that a selection makes, worked out once."""
        if (key := replace(selection, page=0)) not in self._shapes:
            self._shapes[key] = selection_shape(selection, self.page, progress)
        return self._shapes[key]

    def candidates(self, progress: Progress = SILENT) -> Sequence[PageCandidate]:
        """The shapes found so far. The first call does the quick search."""
        return self._search(progress)[0]

    def _search(self, progress: Progress = SILENT) -> _Found:
        if self._found is None:
            if self.page.is_scan:
                self._prepare_flood(progress)
            shades = _shade_candidates(self.page, False, progress.part(0, 0.3))
            outlines = _outline_candidates(self.page, False, progress.part(0.3, 1))
            self._found = _deduplicate([*shades, *outlines], self.page)
        return self._found

    def search_closely(self, progress: Progress = SILENT) -> None:
        """Add the shapes that take longer to find. Another thread may go on asking meanwhile."""
        if not self.is_searched_closely:
            quick = self.candidates(progress.part(0, 0.1))
            self._prepare_flood(progress.part(0.1, 0.3))
            shades = _shade_candidates(self.page, True, progress.part(0.3, 0.3))
            outlines = _outline_candidates(self.page, True, progress.part(0.3, 1))
            self._found = _deduplicate([*quick, *shades, *outlines], self.page)
            self.is_searched_closely = True

    def _prepare_flood(self, progress: Progress) -> None:
        with suppress(InputError):  # too large to flood, or not to be drawn: the other tools still serve
            self.page.bitmap(progress)
            self._can_flood = True

    def selections_at(self, at: XY) -> list[tuple[Selection, BaseGeometry]]:
        """What a click may mean: what a line under it bounds, a shade, then the smallest shape around it."""
        (candidates, tree), point = self._search(), shapely.Point(at)
        near = [candidates[index] for index in tree.query(point, "dwithin", _ON_THE_EDGE_PT)]
        tints = (color for color in self.page.colors_at(at) if not self.page.colors[color].is_white)
        seen = next(tints, None)

        def order(candidate: PageCandidate) -> tuple[int, float]:
            is_outline = candidate.tool is Tool.OUTLINE
            is_on_edge = is_outline and candidate.shape.boundary.dwithin(point, _ON_THE_EDGE_PT)
            is_seen = candidate.tool is Tool.SHADE and candidate.pen_or_color == seen
            rank = 2 if candidate.penalty >= 1 else 0 if is_on_edge else 1 if is_seen else 2
            return rank, candidate.shape.area * (1 + candidate.penalty) ** 2

        ordered = sorted([*near, *self._flood_candidates(at)], key=order)
        selected = ((found, item.shape) for item in ordered if (found := self.selection_for(item)))
        return list(islice(selected, _MAX_AT_A_POINT))

    def _flood_candidates(self, at: XY) -> list[PageCandidate]:
        try:
            flood = self.page.bitmap().flood_fill(at := _round_click(at)) if self._can_flood else None
        except UnboundedFloodError:
            return []
        if flood is None or flood.area < _SMALLEST_SQ_PT or _is_border(flood, self.page):
            return []
        if _raggedness(flood) > _MAX_RAGGED or shapely.get_num_coordinates(flood) > _MAX_FLOOD_CORNERS:
            return []
        if id(flood) not in self._floods:
            width_pt, candidates = self.page.bitmap().line_width_pt(flood), []
            # A wall drawn solid is measured to its outer face.
            for share in (0.5, 1) if width_pt >= _HEAVY_LINE_PT else (0.5,):
                selection = Selection(0, Tool.FLOOD, (at,), round(share * width_pt, 2))
                # Lines are truer, where there are any. Lettering that touches an edge notches a flood.
                penalty = _raggedness(shape := self.shape(selection)) + (0 if self.page.is_scan else 1)
                candidate = PageCandidate(shape, Tool.FLOOD, size_pt=selection.size_pt, penalty=penalty)
                candidates.append(candidate)
                self._selections[candidate] = selection
            self._floods[id(flood)] = candidates
        return self._floods[id(flood)]

    def selection_for(self, candidate: PageCandidate) -> Selection | None:
        """The selection that gives a shape again, wherever it is pointed at. None if it is all covered."""
        if candidate not in self._selections:
            self._selections[candidate] = selection = self._find_selection(candidate)
            if selection:
                self._shapes[selection] = candidate.shape
        return self._selections[candidate]

    def _find_selection(self, candidate: PageCandidate) -> Selection | None:
        page, shape, pen_or_color = self.page, candidate.shape, candidate.pen_or_color
        if candidate.tool is Tool.SHADE:
            at = next((at for at in _points_inside(shape) if page.colors_at(at)[:1] == [pen_or_color]), None)
            return at and Selection(0, Tool.SHADE, (at,), takes_all=candidate.takes_all)
        network = page.network(pen_or_color, candidate.size_pt)
        take = network.outline_at if candidate.takes_all else network.face_at
        try:
            inside = next((at for at in _points_inside(shape) if take(at) is shape), None)
        except TooManyCrossingsError:
            return None
        on_top = (at for at in _points_on_lines(page, candidate) if page.pen_near(at) == pen_or_color)
        if not (inside and (on_line := next(on_top, None))):
            return None
        return Selection(0, Tool.OUTLINE, (on_line, inside), candidate.size_pt, candidate.takes_all)


def _round_click(at: Sequence[float]) -> XY:
    return round(float(at[0]), 2), round(float(at[1]), 2)


def _points_inside(shape: BaseGeometry) -> Iterator[XY]:
    yield _round_click(shape.point_on_surface().coords[0])
    left, top, right, bottom = shape.bounds
    xs, ys = np.meshgrid(np.linspace(left, right, 23), np.linspace(top, bottom, 19))
    points = shapely.points(xs.ravel(), ys.ravel())
    points = points[shapely.STRtree(points).query(shape, "contains")]
    yield from map(_round_click, shapely.get_coordinates(points[:: len(points) // 40 + 1]))


def _points_on_lines(page: PageContent, candidate: PageCandidate) -> Iterator[XY]:
    """Points on the lines of a shape's pen, first those on its own edge, which another pen may cover."""
    near = np.sort(page.line_tree.query(candidate.shape.boundary, "intersects"))
    own = np.flatnonzero(page.pen_of == candidate.pen_or_color)
    on_edge = near[page.pen_of[near] == candidate.pen_or_color][:20]
    for line in page.lines[np.append(on_edge, own[:: len(own) // 40 + 1])]:
        yield _round_click(line.interpolate(0.37, normalized=True).coords[0])


def _raggedness(shape: BaseGeometry) -> float:
    """A penalty for a winding edge, which is 0 for the plain outline of a lot or a building."""
    return max(0.0, 4 * (shape.length / shape.convex_hull.length - 1.35))


def _shade_candidates(page: PageContent, is_thorough: bool, progress: Progress) -> Iterator[PageCandidate]:
    areas = shapely.area(page.fills)
    for color, tint in enumerate(page.colors):
        progress.step(color / len(page.colors), f"Finding the shapes on {page.pdf_page.label}")
        own = page.color_of == color
        if tint.is_white or areas[own].sum() < _SMALLEST_SQ_PT:
            continue
        # Lettering and wide lines are thousands of small fills, and slow to unite.
        if is_thorough != (own.sum() > _QUICK_FILLS and areas[own].mean() < _SMALL_FILL_SQ_PT):
            continue
        pieces = page.shaded_areas(color)
        is_wide = shapely.area(pieces) > 1.0 * shapely.length(pieces)  # unlike a letter or a heavy line
        kept = pieces[is_wide & (shapely.area(pieces) >= _SMALLEST_SQ_PT / 3)]
        yield from (PageCandidate(piece, Tool.SHADE, color) for piece in kept)
        if len(kept) and len(pieces) > 1 and shapely.area(kept).sum() > 0.8 * shapely.area(pieces).sum():
            yield PageCandidate(union(pieces), Tool.SHADE, color, takes_all=True)


def _outline_candidates(page: PageContent, is_thorough: bool, progress: Progress) -> Iterator[PageCandidate]:
    counts = np.bincount(page.pen_of, minlength=len(page.pens))
    searched, tangled = 0, set()
    for step, gap_pt in enumerate(GAPS_PT):
        for pen in map(int, np.argsort(counts, kind="stable")):
            is_slow = bool(step and counts[pen] > _QUICK_PEN_LINES)
            if pen in tangled or not counts[pen] or is_thorough != is_slow:
                continue
            if (searched := searched + counts[pen]) > _MAX_LINES_SEARCHED and counts[pen] > _QUICK_PEN_LINES:
                break
            here = progress.part(step / len(GAPS_PT), step / len(GAPS_PT))
            here.step(0, f"Finding the shapes on {page.pdf_page.label}")
            try:
                narrower = page.network(pen, GAPS_PT[step - 1]) if step else None
                network = page.network(pen, gap_pt)
                yield from _network_candidates(network, narrower, pen, gap_pt, here)
                if network.join_counts.sum() > _MAX_JOINS_SEARCHED:
                    tangled.add(pen)
            except TooManyCrossingsError:
                tangled.add(pen)


def _network_candidates(
    network: LineNetwork, narrower: LineNetwork | None, pen: int, gap_pt: float, progress: Progress
) -> Iterator[PageCandidate]:
    sizes, counts = network.boxes[:, 2:] - network.boxes[:, :2], network.line_counts
    is_worth = (sizes.prod(axis=1) >= _SMALLEST_SQ_PT) & (sizes.min(axis=1) > 3)
    is_worth &= counts <= _MAX_LINES_A_GROUP
    if narrower:
        max_joins = counts * np.where(counts > _FEW_LINES, _MAX_JOINS_A_LINE, _MAX_AMONG_FEW)
        is_worth &= network.join_counts <= max_joins
    for group in map(int, np.flatnonzero(is_worth)):
        progress.step(0)
        if narrower and network.is_unchanged_from(narrower, group):
            continue
        faces = network.faces(group)
        if not len(large := drop_small(faces, _SMALLEST_SQ_PT)):
            continue
        outlines = network.outlines(group) if len(faces) > 1 else geometry_array([])
        drawn = shapely.STRtree(network.lines_in(group))
        for takes_all, shapes in ((False, large), (True, drop_small(outlines, _SMALLEST_SQ_PT))):
            for shape in shapes:
                penalty = _raggedness(shape) + (_gap_penalty(shape, drawn) if narrower else 0)
                yield PageCandidate(shape, Tool.OUTLINE, pen, gap_pt, takes_all, penalty)


def _gap_penalty(shape: Polygon, drawn: shapely.STRtree) -> float:
    """A penalty for an edge that is mostly bridged gaps. A dashed line, being mostly dashes, gets little."""
    probes = points_along(shape.exterior, 40)
    share = 1 - len(np.unique(drawn.query(probes, "dwithin", 0.01)[0])) / len(probes)
    return 0.05 + 10 * max(0.0, share - 0.5)


def _is_border(shape: BaseGeometry, page: PageContent) -> bool:
    width, height = page.pdf_page.size
    return bool(shape.envelope.area > _LARGEST_PAGE_SHARE * width * height)


def _deduplicate(candidates: list[PageCandidate], page: PageContent) -> _Found:
    """Of shapes that are all but the same, keep the first: a shade, then the narrowest gap."""
    candidates = [candidate for candidate in candidates if not _is_border(candidate.shape, page)]
    shapes = geometry_array([candidate.shape for candidate in candidates])
    areas, boxes = shapely.area(shapes), shapely.bounds(shapes)
    for first, later in shapely.STRtree(shapes).query(shapes).T:
        one, other = candidates[first], candidates[later]
        if first >= later or math.inf in (one.penalty, other.penalty):
            continue
        if not 0.6 < (growth := areas[later] / areas[first]) < 1.6:
            continue
        is_in_place = np.abs(boxes[first] - boxes[later]).max() < 3
        is_alike = is_in_place and abs(areas[first] / areas[later] - 1) < 0.004
        # What a narrow gap closes is whole. A wider one only chops it up, or webs its corners.
        is_rival = one.tool is other.tool is Tool.OUTLINE and one.pen_or_color == other.pen_or_color
        is_rival = is_rival and (one.takes_all or not other.takes_all or areas[later] < 1.05 * areas[first])
        is_rival = is_rival and one.size_pt < other.size_pt and max(one.penalty, other.penalty) < 1
        smaller = min(areas[first], areas[later])
        if (is_alike or is_rival) and intersection(other.shape, one.shape).area > 0.99 * smaller:
            is_same = is_alike or 0.85 < growth < 1.15
            candidates[later] = replace(other, penalty=math.inf if is_same else other.penalty + 1)
    kept = [candidate for candidate in candidates if candidate.penalty < math.inf]
    return kept, shapely.STRtree([candidate.shape for candidate in kept])
