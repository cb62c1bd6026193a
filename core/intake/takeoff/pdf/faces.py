"""The faces that one pen's lines enclose, once their ends are joined across gaps."""

from contextlib import suppress

import numpy as np
import shapely
from shapely import Point, Polygon
from shapely.geometry.base import BaseGeometry

from ....base.arrays import BoolArray, GeometryArray
from ....base.graphs import connected_components
from ....gis.shapes import union
from ....model.takeoff import XY
from ..cad.faces import TooManyCrossingsError, enclosed_faces, fill_holes

_GRID_PT = 1e-4
_MAX_PAIRS = 4_000_000
_FEW_JOINS, _MAX_JOINS = 3_000, 100_000  # among lines that all connect
_FIRST_REACH_PT = 50
_SAMPLE = 200


class LineNetwork:
    """One pen's lines in connected groups, with their ends joined across gaps. Raises TooManyCrossingsError.

    Only the groups that reach around a click are worked out, which leaves out most stroked text.
    """

    def __init__(self, lines: GeometryArray, gap_pt: float) -> None:
        tree = shapely.STRtree(lines)
        self._tree, self._lines, self._gap_pt = tree, lines, gap_pt
        step = len(lines) // _SAMPLE + 1
        if tree.query(lines[::step], "dwithin", gap_pt).shape[1] * step > _MAX_PAIRS:
            raise TooManyCrossingsError
        self._ends = np.append(shapely.get_point(lines, 0), shapely.get_point(lines, -1))
        ends, others = tree.query(self._ends, "dwithin", gap_pt + 1e-9)
        is_other = ends % len(lines) != others
        self._joins = np.array([ends[is_other], others[is_other]])
        links = np.hstack([self._joins % len(lines), tree.query(lines, "intersects")])
        self._group_of = connected_components(len(lines), links)
        boxes = shapely.bounds(lines)
        self.boxes = np.full((self._group_of.max(initial=-1) + 1, 4), (np.inf, np.inf, -np.inf, -np.inf))
        np.minimum.at(self.boxes[:, :2], self._group_of, boxes[:, :2])
        np.maximum.at(self.boxes[:, 2:], self._group_of, boxes[:, 2:])
        self.line_counts = np.bincount(self._group_of, minlength=len(self.boxes))
        self.join_counts = np.bincount(self._group_of[self._joins[1]], minlength=len(self.boxes))
        self._faces: dict[int, GeometryArray] = {}
        self._outlines: dict[int, GeometryArray] = {}

    def face_at(self, at: XY) -> Polygon | None:
        """The smallest face around a point, with its holes filled, or None."""
        return self._smallest_face(at)[0]

    def outline_at(self, at: XY) -> Polygon | None:
        """The outline of all the faces that adjoin the one at a point, or None."""
        face, group = self._smallest_face(at)
        return face and _smallest_containing(self.outlines(group), face.point_on_surface())

    def _smallest_face(self, at: XY) -> tuple[Polygon | None, int]:
        around = np.flatnonzero(((self.boxes[:, :2] <= at) & (self.boxes[:, 2:] >= at)).all(axis=1))
        best, point = (None, -1), shapely.Point(at)
        for group in sorted(around.tolist(), key=lambda group: self.join_counts[group]):
            if group in self._faces or self.join_counts[group] <= _FEW_JOINS:
                face = _smallest_containing(self.faces(group), point)
            else:
                face = self._face_nearby(group, point, best[0])
            if face and (best[0] is None or face.area < best[0].area):
                best = face, group
        return best

    def _face_nearby(self, group: int, point: Point, within: Polygon | None) -> Polygon | None:
        """The face at a point, from only nearby lines. A line that misses `within` makes no smaller face."""
        is_own = self._group_of == group
        windows = (point.buffer(_FIRST_REACH_PT * 2**step, cap_style="square") for step in range(12))
        for window in [within] if within else windows:
            is_near = np.zeros(len(is_own), bool)
            is_near[self._tree.query(window, "dwithin", 2 * self._gap_pt)] = True
            face = _smallest_containing(self._faces_of(is_near & is_own), point)
            if is_near[is_own].all() or (face and window.covers(face)):
                return face
        return None

    def outlines(self, group: int) -> GeometryArray:
        """The outer edges of a group's faces."""
        if group not in self._outlines:
            self._outlines[group] = fill_holes(shapely.get_parts(_dissolve(self.faces(group))))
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
            self._faces[group] = self._faces_of(self._group_of == group)
        return self._faces[group]

    def _faces_of(self, is_used: BoolArray) -> GeometryArray:
        lines = self._lines[is_used]
        ends, others = self._joins[:, is_used[self._joins % len(is_used)].all(axis=0)]
        if len(ends) > _MAX_JOINS:
            raise TooManyCrossingsError
        if not len(lines):
            return lines
        joins = shapely.shortest_line(self._ends[ends], self._lines[others])
        first, last = shapely.get_point(lines, 0), shapely.get_point(lines, -1)
        is_long = shapely.length(lines) > 4 * self._gap_pt
        is_nearly_ring = is_long & shapely.dwithin(first, last, self._gap_pt)
        joins = np.append(joins, shapely.shortest_line(first[is_nearly_ring], last[is_nearly_ring]))
        joined = shapely.multilinestrings(np.append(lines, joins[shapely.length(joins) > 0]))
        # Off a grid, a join could miss by a rounding the line that it ends on.
        return fill_holes(enclosed_faces(joined, _GRID_PT))


def _smallest_containing(faces: GeometryArray, point: Point) -> Polygon | None:
    return min(faces[shapely.intersects(faces, point)], key=shapely.area, default=None)


def _dissolve(faces: GeometryArray) -> BaseGeometry:
    with suppress(shapely.errors.GEOSException):  # one of them is an island in another
        if (whole := shapely.coverage_union_all(faces)).is_valid:
            return whole
    return union(faces)
