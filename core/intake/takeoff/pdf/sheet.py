"""What a reviewer may mean by pointing at a page, whichever tool and gap it takes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....base.errors import InputError
from ....base.progress import SILENT, Progress
from ....gis.faces import TooManyCrossingsError
from ....model.takeoff import XY, Selection, Tool
from ..linework import DrawingText
from ..stated_areas import StatedArea, find_stated_areas
from . import search
from .flood_fill import UnboundedFloodError
from .page_content import PageContent
from .search import SMALLEST_SQ_PT, PageCandidate, raggedness
from .selection import GAPS_PT, WALL_PT, Shades, is_border, outline_face, selection_shape

_ON_THE_EDGE_PT = 1.5
_MAX_RAGGED, _MAX_FLOOD_CORNERS = 8, 4_000  # beyond them, a flood has run in among trees or hatching
_HEAVY_LINE_PT = 1.5
_MAX_AT_A_POINT = 10
_Found = tuple[list[PageCandidate], shapely.STRtree]  # candidates, and an index of their shapes


class Sheet:
    """A page, with all that has been worked out on it. Its selections are for page 0 until given a key."""

    def __init__(self, page: PageContent) -> None:
        self.page, self._shades = page, Shades(page)
        self._found: _Found | None = None
        self._shapes: dict[Selection, BaseGeometry] = {}
        self._selections: dict[PageCandidate, Selection | None] = {}
        self._floods: dict[int, list[PageCandidate]] = {}  # by the id of a shape that the bitmap keeps
        self._buildings: dict[PageCandidate, tuple[Selection, BaseGeometry] | None] = {}
        self._searched_pens: set[tuple[int, float]] = set()
        self._can_flood = self.is_searched_closely = self.has_unsearched_lines = False

    @cached_property
    def stated_areas(self) -> tuple[StatedArea, ...]:
        return find_stated_areas(DrawingText(self.page.texts))

    def shape(self, selection: Selection, progress: Progress = SILENT) -> BaseGeometry:
        """The shape that a selection makes, worked out once."""
        if (key := replace(selection, page=0)) not in self._shapes:
            self._shapes[key] = selection_shape(selection, self._shades, progress)
        return self._shapes[key]

    def candidates(self, progress: Progress = SILENT) -> Sequence[PageCandidate]:
        """The shapes found so far. The first call does the quick search."""
        return self._search(progress)[0]

    def _search(self, progress: Progress = SILENT) -> _Found:
        if self._found is None:
            if self.page.is_scan:
                self._prepare_flood(progress)
            self._found = self._find([], False, progress)
        return self._found

    def _find(self, found: Sequence[PageCandidate], is_thorough: bool, progress: Progress) -> _Found:
        outlines = search.OutlineSearch(self.page, is_thorough, progress.part(0.3, 1))
        shades = search.find_shades(self._shades, is_thorough, progress.part(0, 0.3))
        found = search.deduplicate([*found, *shades, *outlines.find(self._searched_pens)], self.page)
        found = search.deduplicate([*found, *search.find_closed_by_lots(self.page, found)], self.page)
        self._searched_pens |= outlines.finished
        is_cut_short = any((pen, GAPS_PT[0]) not in self._searched_pens for pen in range(len(self.page.pens)))
        self.has_unsearched_lines |= outlines.has_skipped or (is_thorough and is_cut_short)
        return found, shapely.STRtree([candidate.shape for candidate in found])

    def search_closely(self, progress: Progress = SILENT) -> None:
        """Add the shapes that take longer to find. Another thread may go on asking meanwhile."""
        if not self.is_searched_closely:
            quick = self.candidates(progress.part(0, 0.1))
            self._found = self._find(quick, True, progress.part(0.1, 0.8))
            self._prepare_flood(progress.part(0.8, 1))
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
        floors = (item for item in near if item.tool is Tool.SHADE and not (item.takes_all or item.penalty))
        buildings = filter(None, map(self._building_on, floors))
        return [*buildings, *islice(selected, _MAX_AT_A_POINT)]

    def _building_on(self, floor: PageCandidate) -> tuple[Selection, BaseGeometry] | None:
        """The building whose floor a shade is, if its furniture and walls add a little to it."""
        if floor not in self._buildings:
            building = None
            with suppress(shapely.errors.GEOSException):
                is_furnished = self._shades.is_furnished(floor.shape, floor.pen_or_color)
                if is_furnished and (plain := self.selection_for(floor)):
                    shape = self.shape(selection := replace(plain, size_pt=WALL_PT))
                    building = (selection, shape) if 1.02 < shape.area / floor.shape.area < 1.3 else None
            self._buildings[floor] = building
        return self._buildings[floor]

    def _flood_candidates(self, at: XY) -> list[PageCandidate]:
        try:
            flood = self.page.bitmap().flood_fill(at := _round_click(at)) if self._can_flood else None
        except UnboundedFloodError:
            return []
        if flood is None or flood.area < SMALLEST_SQ_PT or is_border(flood, self.page):
            return []
        if raggedness(flood) > _MAX_RAGGED or shapely.get_num_coordinates(flood) > _MAX_FLOOD_CORNERS:
            return []
        if id(flood) not in self._floods:
            width_pt, candidates = self.page.bitmap().line_width_pt(flood), []
            # A wall drawn solid is measured to its outer face.
            for share in (0.5, 1) if width_pt >= _HEAVY_LINE_PT else (0.5,):
                selection = Selection(0, Tool.FLOOD, (at,), round(share * width_pt, 2))
                # Lines are truer, where there are any. Lettering that touches an edge notches a flood.
                penalty = raggedness(shape := self.shape(selection)) + (0 if self.page.is_scan else 1)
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

        def click_in(part: BaseGeometry) -> XY | None:
            for at in _points_inside(part):
                face = outline_face(page, pen_or_color, candidate.size_pt, at, candidate.takes_all)
                if face is not None and face.equals_exact(part, 0):
                    return at
            return None

        try:
            inside = [at for at in map(click_in, shapely.get_parts(shape)) if at]
        except (TooManyCrossingsError, shapely.errors.GEOSException):
            return None
        on_top = (at for at in _points_on_lines(page, candidate) if page.pen_near(at) == pen_or_color)
        if len(inside) < shapely.get_num_geometries(shape) or not (on_line := next(on_top, None)):
            return None
        return Selection(0, Tool.OUTLINE, (on_line, *inside), candidate.size_pt, candidate.takes_all)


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
