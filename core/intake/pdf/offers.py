"""What a reviewer may mean by pointing at a page, whichever tool and gap it takes."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import shapely

from ...base.errors import InputError
from ...base.progress import SILENT, Progress
from ...gis.shapes import overlap, united
from ...model.takeoff import XY
from ..source import shape_array
from ..takeoff.enclosing import TangledError
from ..takeoff.linework import Lettering
from ..takeoff.stated import StatedArea, stated_areas
from .faces import Network
from .flood import OpenFloodError
from .marks import DEFAULT_PT, Mark, Tool, shape_of
from .page import Page

GAPS_PT = (DEFAULT_PT, 2, 3, 4, 6, 10, 16)
_SMALLEST_SQ_PT = 150.0  # letters, symbols and the cells of a hatch are smaller
_ON_THE_EDGE_PT = 1.5
# With more joins than these for each line, a group is lettering or stipple that a wide gap has run together.
_MOST_JOINS_A_LINE, _MOST_AMONG_FEW, _FEW_LINES = 5, 12, 300
_MOST_LINES_A_GROUP = 6_000
_QUICK_PEN_LINES = 300  # a pen with more has its gaps tried only on the closer look
_QUICK_FILLS, _SMALL_FILL_SQ_PT = 1_000, 10
_MOST_LINES_SEARCHED = 400_000  # over all pens and gaps
_MOST_JOINS_SEARCHED = 150_000  # a pen with more at one gap is tried at no wider one
_LARGEST_PAGE_SHARE = 0.7  # more is the border
_MOST_RAGGED, _MOST_FLOOD_CORNERS = 8, 4_000  # beyond them, a flood has run in among trees or hatching
_HEAVY_LINE_PT = 1.5
_MOST_AT_A_POINT = 10


@dataclass(frozen=True, eq=False)
class Offer:
    shape: Any
    tool: Tool
    source: int = 0  # its pen or colour
    size_pt: float = 0.0
    takes_all: bool = False
    doubt: float = 0.0  # from 0 for a shape that is plainly drawn


class Sheet:
    """A page, with all that has been worked out on it. Its marks are for page 0 until given a key."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self._found: tuple[list[Offer], shapely.STRtree] | None = None
        self._shapes: dict[Mark, Any] = {}
        self._marks: dict[Offer, Mark | None] = {}
        self._floods: dict[int, list[Offer]] = {}  # by the id of a shape that the bitmap keeps
        self._can_flood = self.is_searched_closely = False

    @cached_property
    def stated(self) -> tuple[StatedArea, ...]:
        return stated_areas(Lettering(self.page.texts))

    def shape(self, mark: Mark, progress: Progress = SILENT) -> Any:
        if (key := replace(mark, page=0)) not in self._shapes:
            self._shapes[key] = shape_of(mark, self.page, progress)
        return self._shapes[key]

    def offers(self, progress: Progress = SILENT) -> Sequence[Offer]:
        return self._searched(progress)[0]

    def _searched(self, progress: Progress = SILENT) -> tuple[list[Offer], shapely.STRtree]:
        if self._found is None:
            if self.page.is_scan:
                self._draw(progress)
            shades = list(_shades(self.page, False, progress.part(0, 0.3)))
            self._found = _distinct([*shades, *_outlines(self.page, False, progress.part(0.3, 1))], self.page)
        return self._found

    def look_closer(self, progress: Progress = SILENT) -> None:
        """Add the offers that take longer to find. Another thread may go on asking meanwhile."""
        if not self.is_searched_closely:
            quick = self.offers(progress.part(0, 0.1))
            self._draw(progress.part(0.1, 0.3))
            self._found = _distinct(
                [
                    *quick,
                    *_shades(self.page, True, progress.part(0.3, 0.3)),
                    *_outlines(self.page, True, progress.part(0.3, 1)),
                ],
                self.page,
            )
            self.is_searched_closely = True

    def _draw(self, progress: Progress) -> None:
        with suppress(InputError):  # too large to flood, or not to be drawn: the other tools still serve
            self.page.bitmap(progress)
            self._can_flood = True

    def at(self, at: XY) -> list[tuple[Mark, Any]]:
        """The likeliest first: what a line under the pointer bounds, a shade, then the smallest round it."""
        (offers, tree), point = self._searched(), shapely.Point(at)
        near = [offers[index] for index in tree.query(point, "dwithin", _ON_THE_EDGE_PT)]
        seen = next((one for one in self.page.colours_at(at) if not self.page.colours[one].is_white), None)

        def order(offer: Offer) -> tuple[int, float]:
            is_on_edge = offer.tool is Tool.OUTLINE and offer.shape.boundary.dwithin(point, _ON_THE_EDGE_PT)
            is_seen = offer.tool is Tool.SHADE and offer.source == seen
            rank = 2 if offer.doubt >= 1 else 0 if is_on_edge else 1 if is_seen else 2
            return rank, offer.shape.area * (1 + offer.doubt) ** 2

        ordered = sorted([*near, *self._flood(at)], key=order)
        marked = ((mark, offer.shape) for offer in ordered if (mark := self.mark_of(offer)))
        return list(islice(marked, _MOST_AT_A_POINT))

    def _flood(self, at: XY) -> list[Offer]:
        try:
            flood = self.page.bitmap().flooded(at := _click(at)) if self._can_flood else None
        except OpenFloodError:
            return []
        if flood is None or flood.area < _SMALLEST_SQ_PT or _is_border(flood, self.page):
            return []
        if _raggedness(flood) > _MOST_RAGGED or shapely.get_num_coordinates(flood) > _MOST_FLOOD_CORNERS:
            return []
        if id(flood) not in self._floods:
            width_pt, offers = self.page.bitmap().line_width_pt(flood), []
            # A wall drawn solid is measured to its outer face.
            for share in (0.5, 1) if width_pt >= _HEAVY_LINE_PT else (0.5,):
                mark = Mark(0, Tool.FLOOD, (at,), round(share * width_pt, 2))
                # Lines are truer, where there are any. Lettering that touches an edge notches a flood.
                doubt = _raggedness(shape := self.shape(mark)) + (0 if self.page.is_scan else 1)
                offers.append(Offer(shape, Tool.FLOOD, size_pt=mark.size_pt, doubt=doubt))
                self._marks[offers[-1]] = mark
            self._floods[id(flood)] = offers
        return self._floods[id(flood)]

    def mark_of(self, offer: Offer) -> Mark | None:
        """Clicks that give the shape again, the same wherever it is pointed at. None if it is all covered."""
        if offer not in self._marks:
            self._marks[offer] = mark = self._clicks_for(offer)
            if mark:
                self._shapes[mark] = offer.shape
        return self._marks[offer]

    def _clicks_for(self, offer: Offer) -> Mark | None:
        page = self.page
        if offer.tool is Tool.SHADE:
            at = next((at for at in _inside(offer.shape) if page.colours_at(at)[:1] == [offer.source]), None)
            return at and Mark(0, Tool.SHADE, (at,), takes_all=offer.takes_all)
        network = page.network(offer.source, offer.size_pt)
        take = network.outline_at if offer.takes_all else network.face_at
        try:
            inside = next((at for at in _inside(offer.shape) if take(at) is offer.shape), None)
        except TangledError:
            return None
        on_line = inside and next(
            (at for at in _on_lines(page, offer) if page.pen_near(at) == offer.source), None
        )
        if not (inside and on_line):
            return None
        return Mark(0, Tool.OUTLINE, (on_line, inside), offer.size_pt, offer.takes_all)


def _click(at: Sequence[float]) -> XY:
    return round(float(at[0]), 2), round(float(at[1]), 2)


def _inside(shape: Any) -> Iterator[XY]:
    yield _click(shape.point_on_surface().coords[0])
    left, top, right, bottom = shape.bounds
    xs, ys = (
        grid.ravel() for grid in np.meshgrid(np.linspace(left, right, 23), np.linspace(top, bottom, 19))
    )
    points = shapely.points(xs, ys)
    points = points[shapely.STRtree(points).query(shape, "contains")]
    yield from map(_click, shapely.get_coordinates(points[:: len(points) // 40 + 1]))


def _on_lines(page: Page, offer: Offer) -> Iterator[XY]:
    """On the shape's own edge if another pen does not cover all of it."""
    near = np.sort(page.line_tree.query(offer.shape.boundary, "intersects"))
    own = np.flatnonzero(page.pen_of == offer.source)
    for line in page.lines[
        np.append(near[page.pen_of[near] == offer.source][:20], own[:: len(own) // 40 + 1])
    ]:
        yield _click(line.interpolate(0.37, normalized=True).coords[0])


def _raggedness(shape: Any) -> float:
    """0 for the plain outline of a lot or a building."""
    return max(0.0, 4 * (shape.length / shape.convex_hull.length - 1.35))


def _shades(page: Page, is_closer_look: bool, progress: Progress) -> Iterator[Offer]:
    areas = shapely.area(page.fills)
    for colour, tint in enumerate(page.colours):
        progress.step(colour / len(page.colours), f"Finding the shapes on {page.leaf.label}")
        own = page.colour_of == colour
        if tint.is_white or areas[own].sum() < _SMALLEST_SQ_PT:
            continue
        # Lettering and wide lines are thousands of small fills, and slow to unite.
        if is_closer_look != (own.sum() > _QUICK_FILLS and areas[own].mean() < _SMALL_FILL_SQ_PT):
            continue
        pieces = page.shade(colour)
        is_wide = shapely.area(pieces) > 1.0 * shapely.length(pieces)  # unlike a letter or a heavy line
        kept = pieces[is_wide & (shapely.area(pieces) >= _SMALLEST_SQ_PT / 3)]
        yield from (Offer(piece, Tool.SHADE, colour) for piece in kept)
        if len(kept) and len(pieces) > 1 and shapely.area(kept).sum() > 0.8 * shapely.area(pieces).sum():
            yield Offer(united(pieces), Tool.SHADE, colour, takes_all=True)


def _outlines(page: Page, is_closer_look: bool, progress: Progress) -> Iterator[Offer]:
    counts = np.bincount(page.pen_of, minlength=len(page.pens))
    searched, tangled = 0, set()
    for step, gap_pt in enumerate(GAPS_PT):
        for pen in map(int, np.argsort(counts, kind="stable")):
            if (
                pen in tangled
                or not counts[pen]
                or is_closer_look != bool(step and counts[pen] > _QUICK_PEN_LINES)
            ):
                continue
            if (searched := searched + counts[pen]) > _MOST_LINES_SEARCHED and counts[pen] > _QUICK_PEN_LINES:
                break
            here = progress.part(step / len(GAPS_PT), step / len(GAPS_PT))
            here.step(0, f"Finding the shapes on {page.leaf.label}")
            try:
                narrower = page.network(pen, GAPS_PT[step - 1]) if step else None
                yield from _of_network(network := page.network(pen, gap_pt), narrower, pen, gap_pt, here)
                if network.join_counts.sum() > _MOST_JOINS_SEARCHED:
                    tangled.add(pen)
            except TangledError:
                tangled.add(pen)


def _of_network(
    network: Network, narrower: Network | None, pen: int, gap_pt: float, progress: Progress
) -> Iterator[Offer]:
    sizes, counts = network.boxes[:, 2:] - network.boxes[:, :2], network.line_counts
    is_worth = (
        (sizes.prod(axis=1) >= _SMALLEST_SQ_PT) & (sizes.min(axis=1) > 3) & (counts <= _MOST_LINES_A_GROUP)
    )
    if narrower:
        is_worth &= network.join_counts <= counts * np.where(
            counts > _FEW_LINES, _MOST_JOINS_A_LINE, _MOST_AMONG_FEW
        )
    for group in map(int, np.flatnonzero(is_worth)):
        progress.step(0)
        if narrower and network.is_as_in(narrower, group):
            continue
        faces = network.faces(group)
        if not len(large := faces[shapely.area(faces) >= _SMALLEST_SQ_PT]):
            continue
        outlines = network.outlines(group) if len(faces) > 1 else shape_array([])
        drawn = shapely.STRtree(network.lines_in(group))
        for takes_all, shapes in (
            (False, large),
            (True, outlines[shapely.area(outlines) >= _SMALLEST_SQ_PT]),
        ):
            for shape in shapes:
                doubt = _raggedness(shape) + (_undrawn(shape, drawn) if narrower else 0)
                yield Offer(shape, Tool.OUTLINE, pen, gap_pt, takes_all, doubt)


def _undrawn(shape: Any, drawn: Any) -> float:
    """Small for a dashed line, which is mostly dashes."""
    probes = shapely.line_interpolate_point(shape.exterior, np.arange(40) / 40, normalized=True)
    share = 1 - len(np.unique(drawn.query(probes, "dwithin", 0.01)[0])) / len(probes)
    return 0.05 + 10 * max(0.0, share - 0.5)


def _is_border(shape: Any, page: Page) -> bool:
    width, height = page.leaf.size
    return bool(shape.envelope.area > _LARGEST_PAGE_SHARE * width * height)


def _distinct(offers: list[Offer], page: Page) -> tuple[list[Offer], shapely.STRtree]:
    """Of shapes that are all but the same, the first: a shade, then the narrowest gap."""
    offers = [offer for offer in offers if not _is_border(offer.shape, page)]
    shapes = shape_array([offer.shape for offer in offers])
    areas, boxes = shapely.area(shapes), shapely.bounds(shapes)
    for first, later in shapely.STRtree(shapes).query(shapes).T:
        one, other = offers[first], offers[later]
        if (
            first >= later
            or math.inf in (one.doubt, other.doubt)
            or not 0.6 < areas[later] / areas[first] < 1.6
        ):
            continue
        is_alike = (
            abs(areas[first] / areas[later] - 1) < 0.004 and np.abs(boxes[first] - boxes[later]).max() < 3
        )
        # What a narrow gap closes is whole. A wider one only chops it up, or webs its corners.
        is_rival = one.tool is other.tool is Tool.OUTLINE and one.source == other.source
        is_rival = is_rival and (one.takes_all or not other.takes_all or areas[later] < 1.05 * areas[first])
        is_rival = is_rival and one.size_pt < other.size_pt and max(one.doubt, other.doubt) < 1
        if (is_alike or is_rival) and overlap(other.shape, one.shape).area > 0.99 * areas[
            [first, later]
        ].min():
            is_same = is_alike or 0.85 < areas[later] / areas[first] < 1.15
            offers[later] = replace(other, doubt=math.inf if is_same else other.doubt + 1)
    kept = [offer for offer in offers if offer.doubt < math.inf]
    return kept, shapely.STRtree([offer.shape for offer in kept])
