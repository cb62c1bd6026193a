"""The tools that turn clicks on a page into a shape, and the ground that a person sees a shade cover."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np
import shapely
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from ....base.arrays import BoolArray, GeometryArray, IntArray
from ....base.errors import InputError
from ....base.progress import Progress
from ....gis.faces import TooManyCrossingsError
from ....gis.shapes import difference, intersection, polygons_only, union
from ....model.takeoff import DEFAULT_SIZE_PT, XY, Selection, Tool
from ...layers.repair import drop_small, parts_of_dimension
from ...layers.source import geometry_array
from ..closing import close_along, join_runs
from .flood_fill import UnboundedFloodError, grow_flood
from .graphics import Color
from .page_content import HAIR_PT, REACH_PT, PageContent

GAPS_PT = (DEFAULT_SIZE_PT, 2, 3, 4, 6, 10, 16)
_STOP_REACH_PT = 3.0  # limits that end this near the lot line stop at it
_ENTRANCE_GAP_PT, _MAX_CLOSING_LINES = 72, 3_000
_LARGEST_PAGE_SHARE, _MARGIN_SHARE = 0.7, 0.1
# Sizes are on paper, since a sheet's scale may itself come from a shape.
_WIDEST_STRIPE_PT, _WIDEST_FURNITURE_PT, _TALLEST_LINE_OF_TEXT_PT, _TALLEST_LABEL_PT = 4, 12, 20, 72
_LARGEST_FURNITURE_PT, _LARGEST_TAG_PT, _LARGEST_SYMBOL_PT = 24, 38, 56
_LARGEST_FURNISHED_SQ_PT = 10_000
_MAX_STRIPED_CORNERS = 20_000
_LETTERED_SHARE = 0.2
WALL_PT, _FEWEST_FURNITURE_COLORS, _LARGEST_FURNITURE_SHARE = 4, 4, 0.05
_SAME_COLOR_WITHIN = 0.03  # as a flattened see-through tint leaves it
_MAX_CORNERS, _MAX_TRIANGLES = 200, 20_000  # more triangles of one color are lettering or stipple


class Shades:
    """A page's fills, by color: less their islands, but with what stands on them."""

    def __init__(self, page: PageContent) -> None:
        self.page, self.areas = page, shapely.area(page.fills)
        self._pieces: dict[int, GeometryArray] = {}

    def pieces(self, color: int) -> GeometryArray:
        """All that is filled in one color, with the stripes and furniture that are cut out of it."""
        if color not in self._pieces:
            pieces = _merge(self.page.fills[self.page.color_of == color])
            is_lawn = self.page.colors[color].is_green  # it has no stripes, and is slow to search
            for find in (self._furnished_holes,) if is_lawn else (self._striped_slits, self._furnished_holes):
                large = drop_small(pieces, _LARGEST_SYMBOL_PT**2)
                if inlays := [inlay for piece in large for inlay in find(piece)]:
                    pieces = shapely.get_parts(union([*pieces, *inlays]))
            self._pieces[color] = pieces
        return self._pieces[color]

    def _striped_slits(self, piece: Polygon) -> Iterator[BaseGeometry]:
        """A piece's narrow slits that other paint takes up. A bare or a green one is left open."""
        page, plain = self.page, piece.simplify(0.05, preserve_topology=False)
        if shapely.get_num_coordinates(plain) > _MAX_STRIPED_CORNERS:  # buffering it could take minutes
            return
        grown = plain.buffer(_WIDEST_STRIPE_PT / 2, quad_segs=2)
        closed = grown.buffer(-_WIDEST_STRIPE_PT / 2, join_style="mitre")
        slits = parts_of_dimension(difference(closed, plain.buffer(0.1, quad_segs=1)), 2)
        for slit in slits[shapely.length(slits) > 4 * _WIDEST_STRIPE_PT]:
            under = page.fill_tree.query(slit.point_on_surface(), "intersects")
            if len(under) and not page.colors[page.color_of[under.max()]].is_green:
                yield intersection(slit.buffer(0.3, quad_segs=1), closed)

    def _furnished_holes(self, piece: Polygon) -> Iterator[BaseGeometry]:
        """A piece's holes that furniture or symbols take up. An island or a bare hole is left open."""
        for hole in (hole for hole in map(Polygon, piece.interiors) if hole.area <= _LARGEST_FURNISHED_SQ_PT):
            around, grounds = hole.simplify(0.25).buffer(1, quad_segs=1), self._grounds[0]
            inside = self.page.fill_tree.query(around, "contains")
            is_paint = [not self.page.colors[color].is_green for color in self.page.color_of[inside]]
            ground = shapely.area(grounds.geometries[grounds.query(around, "contains")]).sum()
            if self.areas[inside][is_paint].sum() > 0.6 * hole.area and ground < 0.5 * hole.area:
                yield hole

    def visible(self, piece: BaseGeometry, color: int) -> BaseGeometry:
        """A piece of a color, less the ground that later fills paint over."""
        page, (tree, fill_of) = self.page, self._grounds
        own = (near := page.fill_tree.query(piece))[page.color_of[near] == color]
        if not (fill_of[tree.query(piece)] > own.min(initial=len(page.fills))).any():
            return piece
        inner = piece.simplify(0.05, preserve_topology=False).buffer(-0.25, quad_segs=1)  # many only touch it
        for index in np.sort(tree.query(inner)):
            cover, fill = tree.geometries[index], fill_of[index]
            is_unlike = not _look_alike(page.colors[page.color_of[fill].item()], page.colors[color])
            if page.hides[fill] and fill > own.min(initial=fill) and is_unlike:
                shapely.prepare(cover)
                if not cover.intersects(inner):
                    continue
                under = own[shapely.intersects(cover, page.fills[own])]
                if (under < fill).any():
                    piece = difference(piece, difference(cover, union(page.fills[under[under > fill]])))
        return piece

    def with_walls(self, floor: BaseGeometry, reach_pt: float) -> BaseGeometry:
        """A floor's shade, with the furniture that stands on it and the walls within reach around it."""
        page, around = self.page, floor.convex_hull.buffer(reach_pt, join_style="mitre")

        def may_stand(shapes: GeometryArray) -> BoolArray:  # as small as furniture, or as narrow as a wall
            most = np.maximum(_LARGEST_FURNITURE_SHARE * floor.area, reach_pt * shapely.length(shapes) / 2)
            return np.asarray(shapely.area(shapes) < most)

        near, standing = page.fill_tree.query(around, "intersects"), []
        near = np.setdiff1d(near, page.fill_tree.query(_filled(floor), "contains"))
        near = near[may_stand(page.fills[near])]
        for color in np.unique(page.color_of[near]).tolist():
            if not page.colors[color].is_green:
                pieces = shapely.get_parts(union(page.fills[near[page.color_of[near] == color]]))
                standing += list(pieces[may_stand(pieces) & shapely.contains(around, pieces)])
        plain = shapely.simplify([_filled(floor), *standing], 0.1, preserve_topology=False)
        whole = union(shapely.buffer(plain, reach_pt / 2, join_style="mitre", mitre_limit=1.5))
        return _filled(_filled(whole).buffer(-reach_pt / 2, join_style="mitre"))

    def is_furnished(self, piece: BaseGeometry, color: int) -> bool:
        """Whether a shade may be a building's floor: things of many colors stand in it, and no planting."""
        page, outline = self.page, _filled(piece)
        if page.colors[color].is_green or shapely.get_num_coordinates(outline) > _MAX_STRIPED_CORNERS:
            return False
        inside = page.fill_tree.query(outline, "contains_properly")
        areas = np.bincount(page.color_of[inside], self.areas[inside], len(page.colors))
        colors = [page.colors[own] for own in np.flatnonzero(areas > _WIDEST_FURNITURE_PT**2).tolist()]
        return len(colors) >= _FEWEST_FURNITURE_COLORS and not any(tint.is_green for tint in colors)

    @cached_property
    def _grounds(self) -> tuple[shapely.STRtree, IntArray]:
        """The paint that is ground of its own, and the last fill of each piece of it."""
        page = self.page
        parts, fill_of = shapely.get_parts(page.fills, return_index=True)
        is_triangle = shapely.get_num_coordinates(parts) == 4
        is_whole = ~is_triangle & (shapely.area(parts) > _WIDEST_STRIPE_PT**2)
        covers = list(zip(parts[is_whole], fill_of[is_whole], strict=True))
        is_large = shapely.area(parts) > 2 * _WIDEST_STRIPE_PT**2
        for color in np.unique(page.color_of[fill_of[is_triangle & is_large]]):
            if len(own := np.flatnonzero(is_triangle & (page.color_of[fill_of] == color))) < _MAX_TRIANGLES:
                tree = shapely.STRtree(parts[own])
                merged = drop_small(_merge(parts[own]), _WIDEST_STRIPE_PT**2)
                covers += [(cover, fill_of[own[tree.query(cover, "intersects")]].max()) for cover in merged]
        covers = [(cover, fill) for cover, fill in covers if _is_ground(cover, fill, page)]
        return shapely.STRtree([cover for cover, _ in covers]), np.array([fill for _, fill in covers], int)


def _merge(fills: GeometryArray) -> GeometryArray:
    """The pieces that fills make together. A solid hatch is triangles, whose rounded corners leave cracks."""
    whole = union(fills).buffer(HAIR_PT, join_style="mitre").buffer(-HAIR_PT, join_style="mitre")
    return shapely.get_parts(polygons_only(whole))


def _filled(shape: BaseGeometry) -> Polygon:
    """A shape's largest part, without its holes."""
    return Polygon(max(shapely.get_parts(shape), key=shapely.area).exterior)


def _look_alike(one: Color, other: Color) -> bool:
    if one.rgb and other.rgb:
        return bool(np.abs(np.subtract(one.rgb, other.rgb)).max() <= _SAME_COLOR_WITHIN)
    return one == other


def _is_wider(shape: BaseGeometry, width_pt: float) -> bool:
    plain = shape.simplify(0.25, preserve_topology=False)
    if shapely.get_num_coordinates(plain) > _MAX_CORNERS:  # buffering it could take minutes
        return bool(3 * plain.area > width_pt * plain.length)
    return not plain.buffer(-width_pt / 2).is_empty


def _is_ground(cover: Polygon, fill: int, page: PageContent) -> bool:
    """Whether a piece of paint is ground of its own, and no stripe, furniture, symbol or label's mask."""
    color = page.colors[page.color_of[fill]]
    width_pt = _WIDEST_STRIPE_PT if color.is_green else _WIDEST_FURNITURE_PT
    if cover.area < width_pt**2 or not _is_wider(cover, width_pt):
        return False
    box = cover.convex_hull.oriented_envelope
    short_pt, long_pt = sorted(np.linalg.norm(np.diff(box.exterior.coords[:3], axis=0), axis=1))
    if long_pt <= min(_LARGEST_SYMBOL_PT, 1.6 * short_pt) and cover.area < 0.9 * box.area:
        return False  # a circle, a star or an arrowhead
    if not color.is_white:
        return color.is_green or long_pt > _LARGEST_FURNITURE_PT  # green is planting, however small
    lines = page.line_tree.query(cover.envelope.buffer(1))
    is_edge = shapely.covers(cover.exterior.simplify(0.25).buffer(1), page.lines[lines])
    is_outlined = shapely.length(page.lines[lines[is_edge]]).sum() > 0.7 * cover.length
    if long_pt <= _LARGEST_TAG_PT if is_outlined else not _is_wider(cover, _TALLEST_LINE_OF_TEXT_PT):
        return False
    lettering = list(page.text_tree.geometries[page.text_tree.query(cover, "intersects")])
    if short_pt <= _TALLEST_LABEL_PT:  # in strokes, or in filled outlines
        strokes = page.lines[lines[~is_edge & (page.stroke_of[lines] >= page.strokes_before[fill])]]
        glyphs = page.fill_tree.query(cover, "contains")
        marks = [*strokes[shapely.contains(cover, strokes)], *page.fills[glyphs[glyphs > fill]]]
        lettering += [shapely.GeometryCollection(marks).convex_hull] if len(marks) > 2 else []
    return long_pt > _LARGEST_FURNITURE_PT and union(lettering).area < _LETTERED_SHARE * cover.area


def selection_shape(selection: Selection, shades: Shades, progress: Progress) -> BaseGeometry:
    """The shape that a selection makes, in the page's points. A click that finds nothing is refused."""
    page, clicks = shades.page, selection.clicks
    width, height = page.pdf_page.size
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
