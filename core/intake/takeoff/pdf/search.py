"""Searching a page for every shape that one might pick, within a fixed amount of work."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np
import shapely
from shapely import Polygon
from shapely.errors import GEOSException
from shapely.geometry.base import BaseGeometry

from ....base.arrays import FloatArray, GeometryArray
from ....base.progress import Progress
from ....gis.faces import LineNetwork, TooManyCrossingsError
from ....gis.shapes import intersection, union
from ....model.takeoff import Tool
from ...layers.repair import drop_small
from ...layers.source import geometry_array
from ..closing import join_runs, share_curled_around
from .page_content import PageContent
from .selection import GAPS_PT, Shades, is_border, sides_of_limits

SMALLEST_SQ_PT = 150.0  # letters, symbols and the cells of a hatch are smaller
# With more joins than these for each line, a group is lettering or stipple that a gap has run together.
_MAX_JOINS_A_LINE, _MAX_AMONG_FEW, _MAX_AT_NO_GAP, _FEW_LINES = 5, 12, 40, 300
_MAX_LINES_A_GROUP, _POINTS_A_LINE = 6_000, 4  # so many more points cost as much as a line
_QUICK_SMALL_FILLS, _QUICK_FILLS, _MAX_FILLS, _MAX_PIECES = 1_000, 5_000, 50_000, 1_000
_MAX_PAIRS = 1_000_000  # a pen with more at one gap is tried at no wider one
# Work is counted in lines and joins whose faces are found. Only grouping them costs a tenth as much.
_QUICK_WORK, _CLOSER_WORK, _GROUPING_SHARE = 45_000, 200_000, 0.1
_CLOSING_GAPS_PT, _MAX_LIMITS_LINES, _SHORTEST_LIMITS_PT = (GAPS_PT[0], 4, 10), 600, 72
_MAX_CANDIDATES, _MAX_LOTS, _MAX_PARTS_OF_A_LOT = 5_000, 4, 4


@dataclass(frozen=True, eq=False)
class PageCandidate:
    """A shape found on a page, in its points, with the tool and settings that give it."""

    shape: BaseGeometry
    tool: Tool
    pen_or_color: int = 0  # its index on the page
    size_pt: float = 0.0
    takes_all: bool = False
    penalty: float = 0.0  # from 0 for a shape that is plainly drawn
    closed_side: float | None = None  # if a lot's line closes it: how far it seems the side that is meant


def raggedness(shape: BaseGeometry) -> float:
    """A penalty for a winding edge, which is 0 for the plain outline of a lot or a building."""
    return max(0.0, 4 * (shape.length / shape.convex_hull.length - 1.35))


def find_shades(shades: Shades, is_thorough: bool, progress: Progress) -> Iterator[PageCandidate]:
    page, areas = shades.page, shades.areas
    for color, tint in enumerate(page.colors):
        progress.step(color / len(page.colors), f"Finding the shapes on {page.pdf_page.label}")
        own = page.color_of == color
        if tint.is_white or areas[own].sum() < SMALLEST_SQ_PT:
            continue
        # Lettering and wide lines are thousands of small fills, and slow to unite.
        is_slow = own.sum() > (_QUICK_SMALL_FILLS if areas[own].mean() < SMALLEST_SQ_PT else _QUICK_FILLS)
        if is_thorough != is_slow or own.sum() > _MAX_FILLS:
            continue
        with suppress(GEOSException):
            pieces = shades.pieces(color)
            is_wide = shapely.area(pieces) > 1.0 * shapely.length(pieces)  # unlike a letter or a heavy line
            is_kept = is_wide & (shapely.area(pieces) >= SMALLEST_SQ_PT / 3)
            kept = [shades.visible(piece, color) for piece in pieces[is_kept][:_MAX_PIECES]]
            penalties = [float(piece.area < 3.5 * piece.length) for piece in kept]  # as narrow as furniture
            for piece, penalty in zip(kept, penalties, strict=True):
                yield PageCandidate(piece, Tool.SHADE, color, penalty=penalty)
            is_mostly_kept = shapely.area(pieces[is_kept]).sum() > 0.8 * shapely.area(pieces).sum()
            if 1 < len(pieces) < _MAX_PIECES and is_mostly_kept:
                rest = [shades.visible(piece, color) for piece in pieces[~is_kept]]
                whole = union([*kept, *rest])
                yield PageCandidate(whole, Tool.SHADE, color, takes_all=True, penalty=min(penalties))


class OutlineSearch:
    """The search of a page's pens, the simplest and heaviest first, until its allowance of work is spent."""

    def __init__(self, page: PageContent, is_thorough: bool, progress: Progress) -> None:
        self._page, self._progress = page, progress
        self._allowance, self._work = _CLOSER_WORK if is_thorough else _QUICK_WORK, 0.0
        self._gap_cost = 50 if is_thorough else 2  # given time, every pen's plain outlines come first
        sizes = 1 + (shapely.get_num_coordinates(page.lines) - 2) / _POINTS_A_LINE
        self._counts = np.bincount(page.pen_of, sizes, len(page.pens))
        self.finished: set[tuple[int, float]] = set()
        self.has_skipped = False  # lines too dense to be searched even with no gap

    def find(self, skipped: set[tuple[int, float]]) -> Iterator[PageCandidate]:
        """The outlines of each pen at each gap, but for the skipped. Those that it gets to are `finished`."""
        costs = self._counts / np.array([0.25 + (pen.width_pt or 0.5) for pen in self._page.pens]) ** 2
        tries = product(range(len(costs)), range(len(GAPS_PT)))
        for pen, step in sorted(tries, key=lambda one: costs[one[0]] * (1 + self._gap_cost * one[1])):
            is_new = (pen, GAPS_PT[step]) not in skipped and (pen, GAPS_PT[step]) not in self.finished
            is_next = not step or any((pen, GAPS_PT[step - 1]) in done for done in (skipped, self.finished))
            if is_new and is_next and self._spend(0, self._counts[pen] * 4 * _GROUPING_SHARE):
                try:
                    yield from self._candidates(pen, step)
                except (TooManyCrossingsError, GEOSException):  # a wider gap would be no better
                    self.finished |= {(pen, gap_pt) for gap_pt in GAPS_PT}
                    self.has_skipped |= not step

    def _spend(self, work: float, more: float = 0) -> bool:
        """Count work, and tell whether there is room for `more`."""
        self._work += work
        share = min(self._work / self._allowance, 1)
        self._progress.step(share, f"Finding the shapes on {self._page.pdf_page.label}")
        return self._work + more < self._allowance

    def _candidates(self, pen: int, step: int) -> Iterator[PageCandidate]:
        network, gap_pt = self._page.network(pen, GAPS_PT[step], _MAX_PAIRS), GAPS_PT[step]
        sizes, counts = network.boxes[:, 2:] - network.boxes[:, :2], network.line_counts
        self._spend((self._counts[pen] + network.join_counts.sum() / 2) * _GROUPING_SHARE)
        is_large = (sizes.prod(axis=1) >= SMALLEST_SQ_PT) & (sizes.min(axis=1) > 3)
        is_worth = is_large & (counts <= _MAX_LINES_A_GROUP)
        most_joins = counts * np.where(counts > _FEW_LINES, _MAX_JOINS_A_LINE, _MAX_AMONG_FEW)
        is_worth &= network.join_counts <= (most_joins if step else counts * _MAX_AT_NO_GAP)
        self.has_skipped |= not step and bool((is_large & ~is_worth).any())
        for group in sorted(np.flatnonzero(is_worth).tolist(), key=lambda group: -sizes[group].prod()):
            if not (step and network.is_unchanged_from(self._page.network(pen, GAPS_PT[step - 1]), group)):
                if not self._spend(10 + counts[group] + network.join_counts[group]):
                    return
                with suppress(TooManyCrossingsError, GEOSException):
                    yield from _group_candidates(network, group, pen, gap_pt)
                    self._spend(len(network.faces(group)))
        self.finished.add((pen, gap_pt))


def _group_candidates(network: LineNetwork, group: int, pen: int, gap_pt: float) -> Iterator[PageCandidate]:
    faces = network.faces(group)
    is_divided = len(faces) > 1 and shapely.area(faces).sum() >= SMALLEST_SQ_PT
    outlines = network.outlines(group) if is_divided else faces[:0]
    drawn = shapely.STRtree(network.lines_in(group))
    for takes_all, shapes in ((False, faces), (True, outlines)):
        for shape in drop_small(shapes, SMALLEST_SQ_PT):
            penalty = raggedness(shape) + (_gap_penalty(shape, drawn) if gap_pt > GAPS_PT[0] else 0)
            yield PageCandidate(shape, Tool.OUTLINE, pen, gap_pt, takes_all, penalty)


def find_closed_by_lots(page: PageContent, found: Sequence[PageCandidate]) -> Iterator[PageCandidate]:
    """The areas that lines enclose together with the edge of one of the largest outlines."""
    plain = (item for item in found if item.tool is Tool.OUTLINE and item.penalty < 1 and not item.takes_all)
    lots = sorted(plain, key=lambda item: -item.shape.area)[:_MAX_LOTS]
    shaded = geometry_array([item.shape for item in found if item.tool is Tool.SHADE and not item.takes_all])
    for pen in np.flatnonzero(np.bincount(page.pen_of) <= _MAX_LIMITS_LINES).tolist():
        own = page.lines[page.pen_of == pen]
        middles = shapely.line_interpolate_point(own, 0.5, normalized=True)
        runs_at = cache(lambda gap_pt, pen=pen: join_runs(page.lines_of(pen), gap_pt))
        for lot in lots if shapely.length(own).sum() > _SHORTEST_LIMITS_PT else ():
            if pen != lot.pen_or_color and shapely.dwithin(lot.shape.exterior, own, GAPS_PT[-2]).any():
                with suppress(GEOSException):
                    gap_pt, sides = _narrowest_closing(runs_at, lot.shape)
                    has_shade = shapely.contains(sides[:, None], shaded).any(axis=1)
                    for side, is_shaded in zip(sides, has_shade & ~has_shade.all(), strict=True):
                        # The work is on the side that the line curls around, and where the shading is.
                        drawn = own[shapely.dwithin(side.boundary, middles, 0.01)]
                        meant = share_curled_around(side, drawn) + float(is_shaded) / 2
                        yield PageCandidate(side, Tool.OUTLINE, pen, gap_pt, penalty=0.9, closed_side=meant)


def _narrowest_closing(
    runs_at: Callable[[float], GeometryArray], lot: Polygon
) -> tuple[float, GeometryArray]:
    """The narrowest gap at which a pen cuts a lot in two, and the two sides. Hatching gives none."""
    for gap_pt in _CLOSING_GAPS_PT:
        sides = drop_small(sides_of_limits(runs_at(gap_pt), gap_pt, lot), lot.area / 50)
        if len(sides) > 1:
            return gap_pt, sides[: 2 if len(shapely.get_parts(sides)) <= _MAX_PARTS_OF_A_LOT else 0]
    return gap_pt, sides[:0]


def _gap_penalty(shape: Polygon, drawn: shapely.STRtree) -> float:
    """A penalty for an edge that is mostly bridged gaps. A dashed line, being mostly dashes, gets little."""
    shares = np.arange(60) * 0.618034 % 1  # even steps could all fall between the dashes
    probes = shapely.line_interpolate_point(shape.exterior, shares, normalized=True)
    share = 1 - len(np.unique(drawn.query(probes, "dwithin", 0.01)[0])) / len(probes)
    return 0.05 + 10 * max(0.0, share - 0.5)


def deduplicate(candidates: list[PageCandidate], page: PageContent) -> list[PageCandidate]:
    """The largest shapes, less the border. Of those all but the same, a shade stays, or the narrowest gap."""
    candidates = sorted((item for item in candidates if item.shape.area), key=lambda item: -item.shape.area)
    candidates = [item for item in candidates[:_MAX_CANDIDATES] if not is_border(item.shape, page)]
    candidates.sort(key=lambda item: (item.size_pt, item.takes_all))
    candidates.sort(key=lambda item: (item.tool is Tool.OUTLINE, item.closed_side is not None))
    shapes = geometry_array([item.shape for item in candidates])
    gaps = np.array([item.size_pt for item in candidates])
    areas, boxes, tree = shapely.area(shapes), shapely.bounds(shapes), shapely.STRtree(shapes)
    pairs = ((first, later) for first in range(len(shapes)) for later in _rivals(first, tree, areas, gaps))
    for first, later in pairs:
        one, other = candidates[first], candidates[later]
        if math.inf in (one.penalty, other.penalty):
            continue
        growth = areas[later] / areas[first]
        is_in_place = np.abs(boxes[first] - boxes[later]).max() < 10
        is_alike = is_in_place and abs(areas[first] / areas[later] - 1) < 0.004
        # What a narrow gap closes is whole. A wider one only chops it up, or webs its corners.
        is_rival = one.tool is other.tool is Tool.OUTLINE and one.pen_or_color == other.pen_or_color
        is_rival = is_rival and (one.takes_all or not other.takes_all or areas[later] < 1.05 * areas[first])
        is_rival = is_rival and one.size_pt < other.size_pt and max(one.penalty, other.penalty) < 1
        smaller = min(areas[first], areas[later])
        if (is_alike or is_rival) and intersection(other.shape, one.shape).area > 0.99 * smaller:
            is_same = is_alike or 0.85 < growth < 1.15
            candidates[later] = replace(other, penalty=math.inf if is_same else other.penalty + 1)
    return [candidate for candidate in candidates if candidate.penalty < math.inf]


def _rivals(first: int, tree: shapely.STRtree, areas: FloatArray, gaps: FloatArray) -> list[int]:
    """The later shapes that may be one shape again: as large, or nearly so at a wider gap."""
    later = (near := tree.query(tree.geometries[first]))[near > first]
    growth = areas[later] / areas[first]
    is_near = (abs(growth - 1) < 0.005) | ((gaps[later] > gaps[first]) & (growth > 0.6) & (growth < 1.6))
    return list(later[is_near].tolist())
