"""The faces that loose lines enclose, on a layer, in a drawing or on a sheet. Lengths are the lines' own."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np
import shapely
from shapely import Point, Polygon, STRtree
from shapely.geometry.base import BaseGeometry

from ..base.arrays import GeometryArray, IntArray
from ..base.graphs import connected_components
from .shapes import single_parts, union

GAP_FT = 1.0
SMALLEST_SQFT = 25.0
NODING_GRID_FT = 1e-6
_FARTHEST = 20_000.0
MAX_PAIRS = 20_000_000  # of lines within a gap of each other, in one network
_PAIRS_AT_ONCE = 4_000_000
_MAX_NEIGHBORS_A_LINE, _FEW_PAIRS = 60, 200_000
_FEW_POINTS, _MAX_POINTS, _MAX_CROSSINGS = 600, 400_000, 150_000
_FEW_JOINS, _MAX_JOINS = 3_000, 100_000  # among lines that all connect
_SAMPLE = 200
_NO_LINES: GeometryArray = np.empty(0, object)


class TooManyCrossingsError(Exception):
    """So many lines cross that finding their faces would take minutes."""


def line_ends(lines: GeometryArray) -> tuple[GeometryArray, GeometryArray]:
    return shapely.get_point(lines, 0), shapely.get_point(lines, -1)


def fill_holes(polygons: GeometryArray) -> GeometryArray:
    return shapely.polygons(shapely.get_exterior_ring(polygons)) if len(polygons) else polygons


def without_holes(area: BaseGeometry) -> BaseGeometry:
    return union(fill_holes(shapely.get_parts(area)))


def bridge_gaps(lines: GeometryArray, reach: float, fixed: GeometryArray = _NO_LINES) -> GeometryArray:
    """A short line across each gap at a loose end, to another end or line, or to one of `fixed`."""
    ends = np.concatenate(line_ends(lines))
    places = shapely.get_coordinates(ends)
    _, first, meetings = np.unique(places, axis=0, return_index=True, return_counts=True)
    loose = first[meetings == 1]
    tips, owners = ends[loose], loose % len(lines)
    pairs = STRtree(tips).query(tips, "dwithin", reach)
    pairs = pairs[:, pairs[0] < pairs[1]]
    is_short = shapely.length(lines[owners[pairs[0]]]) < 4 * reach
    is_stub = is_short & (owners[pairs[0]] == owners[pairs[1]])
    pairs = pairs[:, ~is_stub]
    bridges, joined = [], set()
    for one, other in pairs.T[np.argsort(shapely.distance(tips[pairs[0]], tips[pairs[1]]), kind="stable")]:
        if one not in joined or other not in joined:
            bridges.append(shapely.LineString([tips[one], tips[other]]))
            joined |= {one, other}
    others = np.append(lines, fixed)
    for tip, other in STRtree(others).query(tips, "dwithin", reach).T:
        if other != owners[tip] and (tip not in joined or other >= len(lines)):
            bridges.append(shapely.shortest_line(tips[tip], others[other]))
    return np.array([bridge for bridge in bridges if bridge.length], object)


def _near_pairs(
    tree: STRtree, shapes: GeometryArray, predicate: str, gap: float | None = None
) -> Iterator[IntArray]:
    """The pairs of a shape and a line that a predicate holds for, in batches that fit memory."""
    for start in range(0, len(shapes), size := _PAIRS_AT_ONCE // (len(tree.geometries) + 1) + 1):
        pairs = tree.query(shapes[start : start + size], predicate, gap)
        pairs[0] += start
        yield pairs


def _has_more_pairs(tree: STRtree, gap: float | None, most: float) -> bool:
    """Whether a sample shows that more pairs of the lines than that come within a gap, or else cross."""
    step = len(tree.geometries) // _SAMPLE + 1
    batches = np.array_split(tree.geometries[::step], 10)
    predicate = "crosses" if gap is None else "dwithin"
    counts = (pairs.shape[1] for batch in batches for pairs in _near_pairs(tree, batch, predicate, gap))
    return any(step * count > most for count in accumulate(counts))


def check_crossings(lines: GeometryArray) -> GeometryArray:
    """The lines, if cutting them at every crossing fits in memory. Raises TooManyCrossingsError."""
    points, owners = shapely.get_coordinates(lines, return_index=True)
    if len(points) > _MAX_POINTS:
        raise TooManyCrossingsError
    if len(points) > _FEW_POINTS:
        sides = shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1)[owners[1:] == owners[:-1]])
        if _has_more_pairs(STRtree(sides), None, 2 * _MAX_CROSSINGS):
            raise TooManyCrossingsError
    return lines


def _bridge_loose_ends(lines: GeometryArray, gap: float) -> GeometryArray:
    most = max(_FEW_PAIRS, _MAX_NEIGHBORS_A_LINE * len(lines))
    if len(lines) ** 2 > most and _has_more_pairs(STRtree(lines), gap, most):
        raise TooManyCrossingsError
    is_ring = shapely.is_closed(lines)
    return bridge_gaps(lines[~is_ring], gap, lines[is_ring])


def _joins(tree: STRtree, gap: float) -> Iterator[IntArray]:
    """Each end, counting all starts first, paired with each other line within a gap of it."""
    for pairs in _near_pairs(tree, np.concatenate(line_ends(tree.geometries)), "dwithin", gap + 1e-9):
        yield pairs[:, pairs[0] % len(tree.geometries) != pairs[1]]


def _bridge_every_end(lines: GeometryArray, gap: float) -> GeometryArray:
    joins = np.empty((2, 0), int)
    for pairs in _joins(STRtree(lines), gap):
        if (joins := np.hstack([joins, pairs])).shape[1] > _MAX_JOINS:
            raise TooManyCrossingsError
    ends, others = joins
    first, last = line_ends(lines)
    is_nearly_ring = (shapely.length(lines) > 4 * gap) & shapely.dwithin(first, last, gap)
    starts = np.append(np.append(first, last)[ends], first[is_nearly_ring])
    bridges = shapely.shortest_line(starts, np.append(lines[others], last[is_nearly_ring]))
    return check_crossings(np.append(lines, bridges[shapely.length(bridges) > 0]))[len(lines) :]


@dataclass(frozen=True)
class Joining:
    """A way to close the gaps between lines. Saved picks rest on each one's exact result."""

    bridge: Callable[[GeometryArray, float], GeometryArray]
    grid: float  # off a grid, a bridge could miss by a rounding the line that it ends on


LOOSE_ENDS = Joining(_bridge_loose_ends, NODING_GRID_FT)  # for drafted lines, whose ends mostly meet
EVERY_END = Joining(_bridge_every_end, 1e-4)  # for plotted lines, in points, which are cut into dashes


@dataclass(frozen=True)
class Polygonized:
    pieces: GeometryArray  # the lines, cut wherever they cross
    bridges: GeometryArray  # the lines added across gaps

    @cached_property
    def faces(self) -> GeometryArray:
        """The faces, with their islands as holes."""
        return shapely.get_parts(shapely.polygonize(self.pieces))

    def leftovers(self) -> tuple[BaseGeometry, ...]:
        """The lines that bound no face."""
        return tuple(shapely.polygonize_full(self.pieces)[1:])

    def outer_outlines(self) -> GeometryArray:
        """The outline around each group of faces that touch, islands in other faces included."""
        rings, owners = shapely.get_rings(self.faces, return_index=True)
        islands = rings[1:][owners[1:] == owners[:-1]]
        outlines = np.append(_outlines(self.faces), shapely.polygons(islands) if len(islands) else [])
        return outlines[shapely.is_valid(outlines)]


def _outlines(faces: GeometryArray) -> GeometryArray:
    with suppress(shapely.errors.GEOSException):  # one of them is an island in another
        if len(faces) and (whole := shapely.coverage_union_all(faces)).is_valid:
            return fill_holes(shapely.get_parts(whole))
    return fill_holes(np.array(single_parts(union(faces), 2), object))


def node_lines(lines: GeometryArray, grid: float | None, bridges: GeometryArray = _NO_LINES) -> Polygonized:
    """Lines and bridges cut wherever they cross, ready to give their faces."""
    noded = shapely.union_all(np.append(lines, bridges), grid_size=grid)
    return Polygonized(shapely.get_parts(noded), bridges)


def polygonize_lines(lines: GeometryArray, gap: float = GAP_FT, joining: Joining = LOOSE_ENDS) -> Polygonized:
    """The faces that lines form, once gaps of up to `gap` are bridged. Raises TooManyCrossingsError."""
    return node_lines(lines, joining.grid, joining.bridge(lines, gap) if len(lines) else _NO_LINES)


def face_at(lines: STRtree, point: Point, max_lines: int) -> Polygon | None:
    """The face around a point of a drawing, with its holes, or None. Raises TooManyCrossingsError."""

    def faces_of(near: GeometryArray) -> GeometryArray:
        if len(near) > max_lines:
            raise TooManyCrossingsError
        return polygonize_lines(near).faces

    if len(lines.query(point, "dwithin", NODING_GRID_FT)):
        return None
    ends = _FARTHEST * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
    rays = shapely.linestrings([[(point.x, point.y), (point.x + x, point.y + y)] for x, y in ends])
    if any(not len(lines.query(ray, "dwithin", GAP_FT)) for ray in rays):
        return None  # a clear way out, which joining up every line is slow to show
    return _face_nearby(lines, point, GAP_FT, _squares(point, 40 * 3 ** np.arange(6)), faces_of)


def _squares(center: Point, reaches: IntArray) -> Iterable[Polygon]:
    return (center.buffer(reach, cap_style="square") for reach in reaches)


def _face_nearby(
    lines: STRtree,
    point: Point,
    gap: float,
    windows: Iterable[Polygon],
    faces_of: Callable[[GeometryArray], GeometryArray],
) -> Polygon | None:
    """The face at a point, from only the lines near the first window that holds it."""
    for window in windows:
        near = np.sort(lines.query(window, "dwithin", 2 * gap))
        face = _smallest_containing(faces_of(lines.geometries[near]), point)
        if len(near) == len(lines) or (face and window.covers(face)):
            return face
    return None


def _smallest_containing(faces: GeometryArray, point: Point) -> Polygon | None:
    return min(faces[shapely.intersects(faces, point)], key=shapely.area, default=None)


class LineNetwork:
    """Plotted lines in connected groups, with every end joined across gaps. Raises TooManyCrossingsError.

    Only the groups that reach around a click are worked out, which leaves out most stroked text.
    """

    def __init__(self, lines: GeometryArray, gap: float, max_pairs: int = MAX_PAIRS) -> None:
        tree, count, self._lines, self._gap = STRtree(lines), len(lines), lines, gap
        if count**2 > max_pairs / 4 and _has_more_pairs(tree, gap, max_pairs / 4):
            raise TooManyCrossingsError
        links, joined, pair_count = [np.empty((2, 0), int)], np.zeros(count, int), 0
        for is_join, batches in ((True, _joins(tree, gap)), (False, _near_pairs(tree, lines, "intersects"))):
            for pairs in batches:
                np.add.at(joined, pairs[1], is_join)
                links.append(pairs % count)
                if (pair_count := pair_count + pairs.shape[1]) > max_pairs:
                    raise TooManyCrossingsError
                if pair_count // _PAIRS_AT_ONCE > (pair_count - pairs.shape[1]) // _PAIRS_AT_ONCE:
                    _, first, group = np.unique(connected_components(count, np.hstack(links)), True, True)
                    links = [np.array([np.arange(count), first[group]])]  # the same groups, in fewer links
        self._group_of = connected_components(count, np.hstack(links))
        boxes = shapely.bounds(lines)
        self.boxes = np.full((self._group_of.max(initial=-1) + 1, 4), (np.inf, np.inf, -np.inf, -np.inf))
        np.minimum.at(self.boxes[:, :2], self._group_of, boxes[:, :2])
        np.maximum.at(self.boxes[:, 2:], self._group_of, boxes[:, 2:])
        self.line_counts = np.bincount(self._group_of, minlength=len(self.boxes))
        self.join_counts = np.bincount(self._group_of, joined, len(self.boxes))
        self._faces: dict[int, GeometryArray] = {}
        self._outlines: dict[int, GeometryArray] = {}

    def face_at(self, at: tuple[float, float]) -> Polygon | None:
        """The smallest face around a point, with its holes filled, or None."""
        return self._smallest_face(at)[0]

    def outline_at(self, at: tuple[float, float]) -> Polygon | None:
        """The outline of all the faces that adjoin the one at a point, or None."""
        face, group = self._smallest_face(at)
        return face and _smallest_containing(self.outlines(group), face.point_on_surface())

    def _smallest_face(self, at: tuple[float, float]) -> tuple[Polygon | None, int]:
        around = np.flatnonzero(((self.boxes[:, :2] <= at) & (self.boxes[:, 2:] >= at)).all(axis=1))
        best, point = (None, -1), Point(at)
        for group in sorted(around.tolist(), key=lambda group: self.join_counts[group]):
            if group in self._faces or self.join_counts[group] <= _FEW_JOINS:
                face = _smallest_containing(self.faces(group), point)
            else:  # a line that misses the best face so far makes no smaller one
                windows = [best[0]] if best[0] else _squares(point, 50 * 2 ** np.arange(12))
                face = _face_nearby(STRtree(self.lines_in(group)), point, self._gap, windows, self._faces_of)
            if face and (best[0] is None or face.area < best[0].area):
                best = face, group
        return best

    def outlines(self, group: int) -> GeometryArray:
        """The outer edges of a group's faces."""
        if group not in self._outlines:
            self._outlines[group] = _outlines(self.faces(group))
        return self._outlines[group]

    def is_unchanged_from(self, narrower: "LineNetwork", group: int) -> bool:
        """Whether the wider gap has added nothing to a group."""
        other = narrower._group_of[np.argmax(self._group_of == group)]
        has_same_lines = narrower.line_counts[other] == self.line_counts[group] > 1
        return bool(has_same_lines and narrower.join_counts[other] == self.join_counts[group])

    def lines_in(self, group: int) -> GeometryArray:
        return self._lines[self._group_of == group]

    def faces(self, group: int) -> GeometryArray:
        if group not in self._faces:
            self._faces[group] = self._faces_of(self.lines_in(group))
        return self._faces[group]

    def _faces_of(self, lines: GeometryArray) -> GeometryArray:
        return fill_holes(polygonize_lines(lines, self._gap, EVERY_END).faces)
