"""The tools that turn clicks on a page into a shape."""

from contextlib import suppress

import numpy as np
import shapely
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from ....base.arrays import GeometryArray
from ....base.errors import InputError
from ....base.progress import SILENT, Progress
from ....gis.faces import TooManyCrossingsError
from ....gis.shapes import union
from ....model.takeoff import DEFAULT_SIZE_PT, XY, Selection, Tool
from ...layers.repair import parts_of_dimension
from ...layers.source import geometry_array
from ..closing import close_along, join_runs
from .flood_fill import UnboundedFloodError, grow_flood
from .page_content import REACH_PT, PageContent
from .shades import Shades

GAPS_PT = (DEFAULT_SIZE_PT, 2, 3, 4, 6, 10, 16)
_STOP_REACH_PT = 3.0  # limits that end this near the lot line stop at it
_ENTRANCE_GAP_PT, _MAX_CLOSING_LINES = 72, 3_000
_LARGEST_PAGE_SHARE, _MARGIN_SHARE = 0.7, 0.1


def selection_shape(
    selection: Selection, page: PageContent, shades: Shades, progress: Progress = SILENT
) -> BaseGeometry:
    """The shape that a selection makes, in the page's points. A click that finds nothing is refused."""
    (width, height), clicks = page.pdf_page.size, selection.clicks
    for x, y in clicks:
        if not (0 <= x <= width and 0 <= y <= height):
            fault = f"is off the page, which is {width:g} by {height:g} pt. Count from its top left"
            raise _click_error(page, (x, y), fault)
    if selection.tool is Tool.OUTLINE:
        return _outline_shape(selection, page)
    if selection.tool is Tool.SHADE:
        pieces = [piece for at in clicks for piece in _shade_pieces(at, selection.takes_all, page, shades)]
        has_walls = selection.size_pt > DEFAULT_SIZE_PT
        return union(shades.with_walls(one, selection.size_pt) if has_walls else one for one in pieces)
    if selection.tool is Tool.FLOOD:
        return union(grow_flood(_flood_shape(at, page, progress), selection.size_pt) for at in clicks)
    return _traced_shape(selection, page)


def _click_error(page: PageContent, at: XY, fault: str) -> InputError:
    return InputError(f"On {page.pdf_page.label}, the click at {at[0]:g}, {at[1]:g} {fault}.")


def _scan_hint(page: PageContent) -> str:
    return ". Much of this page is a picture: use flood or trace there" if page.is_scan else ""


def _outline_shape(selection: Selection, page: PageContent) -> BaseGeometry:
    if (pen := page.pen_near(selection.clicks[0])) is None:
        fault = f"finds no line within {REACH_PT:g} pt. Click the line{_scan_hint(page)}"
        raise _click_error(page, selection.clicks[0], fault)
    faces = []
    for at in selection.clicks[1:]:
        try:
            faces.append(outline_face(page, pen, selection.size_pt, at, selection.takes_all))
        except TooManyCrossingsError:
            fault = "is among too many lines to join. Narrow the gap, or trace the shape"
            raise _click_error(page, at, fault) from None
        if faces[-1] is None:
            gap_pt = selection.size_pt
            fault = f"finds no face: that pen's lines do not close round it with a gap of {gap_pt:g} pt"
            raise _click_error(page, at, f"{fault}. Widen the gap, or trace the shape")
    return union(faces)


def outline_face(page: PageContent, pen: int, gap_pt: float, at: XY, takes_all: bool) -> Polygon | None:
    """The face of a pen's lines at a point. Lines that stop at a lot's line are closed along it."""
    network = page.network(pen, gap_pt)
    if takes_all:
        return network.outline_at(at)
    if face := network.face_at(at):
        return face
    few = set(np.flatnonzero(np.bincount(page.pen_of) <= _MAX_CLOSING_LINES).tolist())
    if pen not in few:
        return None
    runs = join_runs(page.lines_of(pen), gap_pt)
    for other in sorted(few - {pen}, key=lambda other: (-(page.pens[other].width_pt or 0), other)):
        with suppress(TooManyCrossingsError):
            lot = next(filter(None, (page.network(other, gap).face_at(at) for gap in GAPS_PT)), None)
            if lot and not is_border(lot, page):
                faces = parts_of_dimension(sides_of_limits(runs, gap_pt, lot), 2)
                if len(around := faces[shapely.contains_xy(faces, *at)]):
                    return around[0]
    return None


def sides_of_limits(runs: GeometryArray, gap_pt: float, lot: Polygon) -> GeometryArray:
    """The ground on each side of a pen's runs, which were joined across a gap, closed along a lot's line."""
    return geometry_array(close_along(runs, lot, max(gap_pt, _STOP_REACH_PT), _ENTRANCE_GAP_PT))


def margins_reached(shape: BaseGeometry, page: PageContent) -> int:
    """How many of the page's four margins a shape reaches into."""
    (left, top, right, bottom), (width, height) = shape.bounds, page.pdf_page.size
    margin_pt = _MARGIN_SHARE * min(width, height)
    return sum(space < margin_pt for space in (left, top, width - right, height - bottom))


def is_border(shape: BaseGeometry, page: PageContent) -> bool:
    """Whether a shape is the sheet's frame, with or without its title block."""
    width, height = page.pdf_page.size
    box_area = shape.envelope.area
    signs = margins_reached(shape, page) > 2, shape.area > 0.8 * box_area
    return any(signs) if box_area > _LARGEST_PAGE_SHARE * width * height else all(signs)


def _shade_pieces(at: XY, takes_all: bool, page: PageContent, shades: Shades) -> list[BaseGeometry]:
    if not (colors := page.colors_at(at)):
        raise _click_error(page, at, f"finds no fill. Click inside the shading{_scan_hint(page)}")
    pieces = shades.pieces(colors[0])
    if not len(under := pieces[shapely.dwithin(pieces, shapely.Point(at), 0.01)]):
        raise _click_error(page, at, "finds no fill with any width. Click inside the shading")
    return [shades.visible(piece, colors[0]) for piece in (pieces if takes_all else under)]


def _flood_shape(at: XY, page: PageContent, progress: Progress) -> Polygon:
    try:
        flood = page.bitmap(progress).flood_fill(at)
    except UnboundedFloodError:
        fault = "floods to the page's edge, since no line closes round it. Trace the shape"
        raise _click_error(page, at, fault) from None
    if flood is None or not flood.area:
        fault = "is on a line or a dark patch. Click on the light ground inside the shape"
        raise _click_error(page, at, fault)
    return flood


def _traced_shape(selection: Selection, page: PageContent) -> Polygon | LineString:
    corners = [page.snap(at) if selection.snaps else at for at in selection.clicks]
    if selection.tool is Tool.LINE:
        if len(set(corners)) < 2:
            fault = "starts a line with no length. Give two points or more"
            raise _click_error(page, selection.clicks[0], fault)
        return shapely.LineString(corners)
    if len(set(corners)) < 3 or not (shape := shapely.Polygon(corners)).is_valid:
        fault = "starts an outline that crosses itself or has no area. Give three corners or more, in order"
        raise _click_error(page, selection.clicks[0], fault)
    return shape
