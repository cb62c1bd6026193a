"""Placing callouts and names on a map, so that none covers another or leaves the frame."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import shapely
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from ...base.arrays import BoolArray, FloatArray, GeometryArray
from ...gis.shapes import intersection, single_parts
from .content import Callout, TextKind
from .items import MapLabel
from .paper import MM_PER_PT, LayoutSizes, Typesetter, line_height_mm
from .views import MapView

NUMBER_KINDS = (TextKind.FINDING, TextKind.SQUARE)
LEADER_KINDS = (*NUMBER_KINDS, TextKind.NOTE)
DISC_PER_DIGIT = 0.45  # a number of three digits or more needs a larger disc
_ALONG_LINES = (TextKind.WATER, TextKind.ROAD, TextKind.CONTOUR)
_ANGLES = np.radians(np.arange(15, 375, 15))
_REACHES = (1.0, 1.6, 2.3, 3.2, 4.4, 6.0, 8.0, 11.0, 15.0, 21.0)  # in the widths of a number's disc
_TIP_COUNT = 10
_PLACES_ALONG = sorted(np.linspace(0.06, 0.94, 23), key=lambda share: abs(share - 0.5))


def text_size_pt(kind: TextKind, sizes: LayoutSizes) -> float:
    if kind is TextKind.CONTOUR:
        return sizes.min_pt
    return sizes.body_pt if kind in NUMBER_KINDS else sizes.table_pt


def is_bold(kind: TextKind) -> bool:
    return kind in (*NUMBER_KINDS, TextKind.DIMENSION)


def disc_diameter_mm(sizes: LayoutSizes) -> float:
    """The diameter of the disc behind a number."""
    return sizes.body_pt * MM_PER_PT * 1.35 + 1.3


class LabelPlacer:
    """Places a map's labels, in millimeters on the page. What is placed first has the best place."""

    def __init__(
        self, view: MapView, busy: Sequence[BaseGeometry], lines: Sequence[BaseGeometry], setter: Typesetter
    ) -> None:
        """Labels keep off `busy` where they can, and try harder to keep off `lines`."""
        self.labels: list[MapLabel] = []
        self.leaders: list[BaseGeometry] = []
        self._view, self._setter, self._disc = view, setter, disc_diameter_mm(setter.sizes)
        self._frame = view.box.inset(1.2, 1.2).shape
        self._busy = shapely.STRtree(view.to_page(np.array(busy, object)))
        self._lines = shapely.STRtree(view.to_page(np.array(lines, object)))
        self._targets: list[BaseGeometry] = []
        self._taken: list[BaseGeometry] = []
        shapely.prepare(self._frame)

    def place(self, callouts: Sequence[Callout]) -> None:
        """Add a label, and a leader if it needs one, for each callout that there is room for."""
        window = self._view.to_ground(self._frame)
        shapes = [self._view.to_page(intersection(callout.shape, window)) for callout in callouts]
        visible = [(callout, shape) for callout, shape in zip(callouts, shapes, strict=True) if shape]
        pointed = []
        for callout, shape in visible:
            if callout.kind is TextKind.DIMENSION:
                self._place_dimension(callout)
            elif callout.kind is TextKind.MATCH_LINE:
                self._place_match_label(callout, shape)
            elif callout.kind in LEADER_KINDS:
                target = self._choose_target(shape)
                self._taken.append(target.buffer(2.2 if callout.shape.length == 0 else 0.9))
                pointed.append((callout, target, shape))
        for callout, target, shape in pointed:
            self._place_with_leader(callout, target, shape)
        for callout, shape in visible:
            needs_leader = callout.kind in _ALONG_LINES and not self._place_along_line(callout, shape)
            if needs_leader and callout.is_required:
                self._place_with_leader(callout, self._choose_target(shape), shape)

    @property
    def _outlines(self) -> list[BaseGeometry]:
        return [label.outline for label in self.labels]

    def _place_match_label(self, callout: Callout, line: BaseGeometry) -> None:
        width, height = self._size(callout)
        room = self._view.box.inset(width / 2 + 1.3, height / 2 + 1.3)
        x, y = np.clip(line.bounds[:2], (room.x, room.y), (room.right, room.bottom))
        self._add(callout, _centered_box(x, y, width, height))

    def _size(self, callout: Callout) -> tuple[float, float]:
        if callout.kind in NUMBER_KINDS:
            side = self._disc * max(1, len(callout.text) * DISC_PER_DIGIT)
            return side, side
        pt = text_size_pt(callout.kind, self._setter.sizes)
        width = self._setter.width(callout.text, pt, is_bold(callout.kind))
        return width + 1.2, line_height_mm(pt) * (callout.text.count("\n") + 1) + 0.4

    def _choose_target(self, shape: BaseGeometry) -> BaseGeometry:
        """A point well inside the shape, and clear of the points that other callouts have."""
        if self._targets:
            free = shape - shapely.MultiPoint(self._targets).buffer(self._disc)
            shape = shape if free.is_empty else free
        if areas := single_parts(shape, 2):
            cores = (single_parts(shape.buffer(-depth), 2) for depth in (4, 2, 1, 0.4))
            target = max(next(filter(None, cores), areas), key=lambda area: area.area).representative_point()
        elif lines := single_parts(shape, 1):
            target = max(lines, key=lambda line: line.length).interpolate(0.5, normalized=True)
        else:
            target = single_parts(shape, 0)[0]
        self._targets.append(target)
        return target

    def _place_with_leader(self, callout: Callout, target: BaseGeometry, shape: BaseGeometry) -> None:
        """Label a shape at the end of a leader. A note's may end nearer an area's edge, if shorter."""
        tips, is_note = [target], callout.kind is TextKind.NOTE
        if is_note and (cores := single_parts(shape.buffer(-2) or shape.buffer(-0.6), 2)):
            edge = max(cores, key=lambda core: core.area).exterior
            tips += [edge.interpolate(share, normalized=True) for share in np.arange(0, 1, 1 / _TIP_COUNT)]
        options = [self._best_place(callout, tip, target) for tip in tips]
        cost, outline, leader = min(options, key=lambda option: option[0])
        if np.isfinite(cost):
            self._add(callout, outline)
            self.leaders.append(leader)

    def _best_place(
        self, callout: Callout, tip: BaseGeometry, target: BaseGeometry
    ) -> tuple[float, BaseGeometry, BaseGeometry]:
        """The cost, outline and leader of the best place for a label that points at `tip`."""
        width, height = self._size(callout)
        reach, turn = (grid.ravel() for grid in np.meshgrid(np.array(_REACHES) * self._disc, _ANGLES))
        x = tip.x + (reach + width / 2) * np.cos(turn)
        y = tip.y + (reach + height / 2) * np.sin(turn)
        boxes = _centered_box(x, y, width, height)
        is_number = callout.kind in NUMBER_KINDS
        leaders = shapely.shortest_line(shapely.points(x, y) if is_number else boxes, tip)
        outlines = self._outlines
        clutter = 3.0 if is_number else 9.0  # a number has a ground of its own
        cost = reach / self._disc + (0 if tip is target else 0.5)
        cost += clutter * _intersects_any(self._busy, boxes)
        cost += 1.3 * clutter * _intersects_any(self._lines, shapely.buffer(boxes, 0.8, quad_segs=1))
        cost += 1.0 * _intersects_any(self._lines, leaders)
        cost += 0.9 * np.abs(np.cos(2 * turn))  # a slanting leader is not mistaken for a line of the plan
        cost += 12 * _is_near_any(leaders, self.leaders) + 60 * _is_near_any(leaders, outlines, 0.3)
        cost += 8 * _is_near_any(leaders, [other for other in self._targets if other is not target], 1)
        cost += 200 * _is_near_any(boxes, self.leaders, 0.3) + 100 * _is_near_any(boxes, self._taken)
        cost[_is_near_any(boxes, outlines, 0.6) | ~shapely.contains(self._frame, boxes)] = np.inf
        best = int(np.argmin(cost))
        return cost[best], boxes[best], leaders[best]

    def _place_dimension(self, callout: Callout) -> None:
        """Put a figure in its dimension line, or beyond an end where that is too short."""
        width, height = self._size(callout)
        start, end = shapely.get_coordinates(self._view.to_page(callout.shape))
        length = math.dist(start, end)
        along = (end - start) / length
        size = abs(along[0]) * width + abs(along[1]) * height
        spots = [(start + end) / 2] if length > size + 3.5 else []
        spots += [start - along * (size / 2 + 1.6), end + along * (size / 2 + 1.6)]
        aside = along[::-1] * (1, -1) * (max(width, height) / 2 + 1.5)
        spots += [(start + end) / 2 + aside, (start + end) / 2 - aside]
        for x, y in spots:
            box = _centered_box(x, y, width, height)
            if self._frame.contains(box) and not _is_near_any([box], self._outlines)[0]:
                self._add(callout, box)
                return

    def _place_along_line(self, callout: Callout, shape: BaseGeometry) -> bool:
        """Write a name along its line. False if there is no clear place."""
        width, height = self._size(callout)
        obstacles, options = [*self._taken, *self.leaders, *self._outlines], []
        for box, angle in _places_along(callout.kind, shape, width, height, self._disc):
            if self._frame.contains(box) and not _is_near_any([box], obstacles, 0.8)[0]:
                trouble = 2 * _intersects_any(self._lines, [box])[0] + _intersects_any(self._busy, [box])[0]
                options.append((trouble, box, angle))
        if not options:
            return False
        trouble, outline, angle = min(options, key=lambda option: option[0])
        if trouble >= 2 or (trouble and callout.kind is TextKind.CONTOUR):
            return False
        self._add(callout, outline, angle)
        return True

    def _add(self, callout: Callout, outline: BaseGeometry, angle: float = 0) -> None:
        center = self._view.to_ground(outline.centroid)
        self.labels.append(MapLabel(callout.kind, callout.text, (center.x, center.y), angle, outline))


def _centered_box(x: float | FloatArray, y: float | FloatArray, width: float, height: float) -> BaseGeometry:
    return shapely.box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)


def _intersects_any(tree: shapely.STRtree, shapes: Sequence[BaseGeometry] | GeometryArray) -> BoolArray:
    return np.isin(np.arange(len(shapes)), tree.query(shapes, "intersects")[0])


def _is_near_any(
    shapes: Sequence[BaseGeometry] | GeometryArray, others: Sequence[BaseGeometry], within: float = 0
) -> BoolArray:
    met = np.zeros(len(shapes), bool)
    if others:
        met[shapely.STRtree(others).query(shapes, "dwithin", within)[0]] = True
    return met


def _places_along(
    kind: TextKind, shape: BaseGeometry, width: float, height: float, disc: float
) -> Iterator[tuple[BaseGeometry, float]]:
    """Upright places along the straighter stretches of a line: on a contour, and beside anything else."""
    longest = sorted(single_parts(shape, 1), key=lambda line: -line.length)[:3]
    for line in (line for line in longest if line.length > 1.2 * width):
        for share in _PLACES_ALONG:
            along = width / 2 + share * (line.length - width)
            stretch = shapely.line_interpolate_point(line, along + np.linspace(-0.5, 0.5, 7) * width)
            chord = shapely.LineString([stretch[0], stretch[-1]])
            bend = float(shapely.distance(chord, stretch).max())
            if bend > (0.15 if kind is TextKind.CONTOUR else 0.6) * height:
                continue
            slope = math.degrees(math.atan2(stretch[-1].y - stretch[0].y, stretch[-1].x - stretch[0].x))
            slope = (slope + 90) % 180 - 90
            x, y = chord.centroid.x, chord.centroid.y
            clear = height / 2 + bend + disc * (0.2 if kind is TextKind.ROAD else 0.12)
            for offset in (0,) if kind is TextKind.CONTOUR else (-clear, clear):
                yield affinity.rotate(_centered_box(x, y + offset, width, height), slope, (x, y)), -slope
