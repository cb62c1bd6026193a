"""DXF entities as runs of points, with curves divided so finely that no area shows it."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ...gis.vectors import ARC_STEP_DEGREES
from .. import limits
from .dxf_tags import Record, Tag

Points = NDArray[np.float64]

_CLOSED, _MESH, _POLYFACE = 1, 16, 64
_SPLINE_FRAME_VERTEX = 16
_POLYLINE_PATH, _TEXT_BOX_PATH = 2, 8
_IGNORE_ISLANDS = 2
_ARC_PITCH = 0.06  # drawing units between points, within the bounds on the angle
_SPLINE_STEPS_A_SPAN = 400


@dataclass(frozen=True)
class Traced:
    """An entity's lines, or the rings of its filled area."""

    runs: Sequence[Points]
    is_filled: bool = False
    has_islands: bool = True  # a hatch may be set to fill straight through its inner rings


class Tracer:
    """Traces the entities of one layer, keeping count of the vertices made."""

    def __init__(self, where: str) -> None:
        self.where = where
        self.vertices = 0
        self.scale = 1.0  # of the block being traced

    def trace(self, entity: Record) -> Traced:
        """Raises ValueError or LookupError for an entity that is malformed."""
        tags = entity.tags()
        values = dict(reversed(tags))
        traced, is_on_own_plane = _TRACERS[entity.kind](self, entity, tags, values)
        self.vertices += sum(map(len, traced.runs))
        self._reserve(0)
        if not is_on_own_plane or 230 not in values:
            return traced
        plane = plane_of(values, float(values.get(38, values.get(30, 0))))
        return replace(traced, runs=[transformed(run, plane) for run in traced.runs])

    def _reserve(self, vertices: int) -> None:
        limits.check_limit(self.vertices + vertices, limits.MOST_VERTICES, "vertices", self.where)

    def _angles(self, start: float, sweep: float, radius: float) -> Points:
        step = min(
            max(_ARC_PITCH / max(radius * self.scale, 1e-9), math.radians(ARC_STEP_DEGREES)), math.radians(1)
        )
        return np.linspace(start, start + sweep, max(8, math.ceil(abs(sweep) / step)) + 1)

    def _ellipse(self, centre: Points, major: Points, minor: Points, start: float, sweep: float) -> Points:
        angles = self._angles(start, sweep, max(math.hypot(*major), math.hypot(*minor)))
        points: Points = centre + np.outer(np.cos(angles), major) + np.outer(np.sin(angles), minor)
        if math.isclose(abs(sweep), math.tau):
            points[-1] = points[0]
        return points

    def _bulged(self, corners: Sequence[Sequence[float]], is_closed: bool) -> Points:
        """Corners are x, y and the bulge of the side that follows."""
        table = np.array([*corners, *corners[:1]] if is_closed else corners, float).reshape(-1, 3)
        points, pieces, done, made = table[:, :2], [], 0, 0
        for index in np.flatnonzero(np.abs(table[:-1, 2]) > 1e-8):
            start, end, bulge = points[index], points[index + 1], table[index, 2]
            centre = (start + end) / 2 + _left_of(end - start) * (1 - bulge**2) / (4 * bulge)
            arc = self._ellipse(centre, start - centre, _left_of(start - centre), 0, 4 * math.atan(bulge))
            pieces += [points[done : index + 1], arc[1:-1]]
            done, made = int(index) + 1, made + len(arc)
            self._reserve(made)
        return np.vstack([*pieces, points[done:]])

    def _spline(self, tags: Sequence[Tag], degree: int, weight_code: int, is_closed: bool = False) -> Points:
        from scipy.interpolate import BSpline, CubicSpline

        controls, fitted = _points(tags, 10), _points(tags, 11)
        self._reserve(max(len(controls), len(fitted)) * _SPLINE_STEPS_A_SPAN)
        if not len(controls):
            if is_closed and (fitted[0] != fitted[-1]).any():
                fitted = np.vstack([fitted, fitted[:1]])
            chords = np.r_[0, np.hypot(*np.diff(fitted, axis=0).T).cumsum()]
            ends = [
                (1, _unit(given[0])) if len(given := _points(tags, code)) else "natural" for code in (12, 13)
            ]
            curve = CubicSpline(chords, fitted, bc_type="periodic" if is_closed else ends)
            return np.asarray(curve(_divided(chords)))
        knots = np.array(_numbers(tags, 40))
        weights = np.array(_numbers(tags, weight_code) or [1.0] * len(controls))[:, None]
        if len(knots) != len(controls) + degree + 1 or not 0 < degree < 26 or weights.min() <= 0:
            raise ValueError("a spline whose knots do not suit its points")
        curve = BSpline(knots, np.hstack([(controls - controls[0]) * weights, weights]), degree)
        weighted = curve(_divided(np.unique(knots[degree:-degree])))
        return np.asarray(controls[0] + weighted[:, :2] / weighted[:, 2:])

    # Each of these says too whether the points lie on the entity's own plane, not the drawing's.

    def _line(self, entity: Record, tags: list[Tag], values: Mapping[int, str]) -> tuple[Traced, bool]:
        return Traced([np.array([point(values, 10), point(values, 11)])]), False

    def _light_polyline(
        self, entity: Record, tags: list[Tag], values: Mapping[int, str]
    ) -> tuple[Traced, bool]:
        return Traced([self._bulged(_corners(tags), bool(int(values.get(70, 0)) & _CLOSED))]), True

    def _polyline(self, entity: Record, tags: list[Tag], values: Mapping[int, str]) -> tuple[Traced, bool]:
        flags = int(values.get(70, 0))
        if flags & (_MESH | _POLYFACE):
            raise ValueError("a 3D mesh")
        corners = [
            [*point(vertex, 10), float(vertex.get(42, 0))]
            for vertex in map(Record.values, entity.vertices)
            if not int(vertex.get(70, 0)) & _SPLINE_FRAME_VERTEX
        ]
        is_3d = flags & 8
        return Traced([self._bulged(corners, bool(flags & _CLOSED))]), not is_3d

    def _arc(self, entity: Record, tags: list[Tag], values: Mapping[int, str]) -> tuple[Traced, bool]:
        major = np.array([float(values[40]), 0])
        start, end = (math.radians(float(values.get(code, 0))) for code in (50, 51))
        return Traced(
            [self._ellipse(point(values, 10), major, _left_of(major), start, _sweep(start, end))]
        ), True

    def _whole_ellipse(
        self, entity: Record, tags: list[Tag], values: Mapping[int, str]
    ) -> tuple[Traced, bool]:
        major = np.array([float(values.get(code, 0)) for code in (11, 21, 31)])
        minor = np.cross(_normal(values), major) * float(values[40])
        start, end = float(values.get(41, 0)), float(values.get(42, 0))
        return Traced(
            [self._ellipse(point(values, 10), major[:2], minor[:2], start, _sweep(start, end))]
        ), False

    def _whole_spline(
        self, entity: Record, tags: list[Tag], values: Mapping[int, str]
    ) -> tuple[Traced, bool]:
        return Traced(
            [self._spline(tags, int(values.get(71, 3)), 41, bool(int(values.get(70, 0)) & _CLOSED))]
        ), False

    def _face(self, entity: Record, tags: list[Tag], values: Mapping[int, str]) -> tuple[Traced, bool]:
        is_flat = entity.kind != "3DFACE"
        order = (10, 11, 13, 12) if is_flat else (10, 11, 12, 13)
        return Traced([np.array([point(values, code) for code in order if code in values])], True), is_flat

    def _hatch(self, entity: Record, tags: list[Tag], values: Mapping[int, str]) -> tuple[Traced, bool]:
        start = next(index for index, (code, _) in enumerate([*tags, (91, "")]) if code == 91)
        end = next((index for index in range(start, len(tags)) if tags[index][0] in (75, 76)), len(tags))
        offset = point(dict(reversed(tags[end:])), 11) if entity.kind == "MPOLYGON" else np.zeros(2)
        rings: list[Points] = []
        made = 0
        for path in _groups(tags[start:end], 92):
            flags = int(path[0][1])
            if flags & _POLYLINE_PATH or entity.kind == "MPOLYGON":
                ring = self._bulged(_corners(path), True)
            else:
                ring = _chained(self._edges(path))
            if not flags & _TEXT_BOX_PATH:
                rings.append(ring + offset)
                self._reserve(made := made + len(ring))
        return Traced(rings, True, has_islands=int(values.get(75, 0)) != _IGNORE_ISLANDS), True

    def _edges(self, path: list[Tag]) -> list[Points]:
        edges, made = [], 0
        for tags in _groups(path, 72):
            edges.append(self._edge(tags))
            self._reserve(made := made + len(edges[-1]))
        return edges

    def _edge(self, tags: list[Tag]) -> Points:
        values = dict(reversed(tags))
        kind = int(values[72])
        if kind == 1:
            return np.array([point(values, 10), point(values, 11)])
        if kind == 4:
            return self._spline(tags, int(values[94]), 42)
        major = np.array([float(values[40]), 0]) if kind == 2 else point(values, 11)
        ratio = 1 if kind == 2 else float(values[40])
        start, end = (
            math.atan2(math.sin(angle) / ratio, math.cos(angle))
            for angle in (math.radians(float(values[code])) for code in (50, 51))
        )
        turn = 1 if int(values.get(73, 1)) else -1  # a clockwise edge's angles are measured clockwise
        return self._ellipse(
            point(values, 10), major, _left_of(major) * ratio * turn, start, _sweep(start, end)
        )


_TRACERS: dict[str, Callable[[Tracer, Record, list[Tag], Mapping[int, str]], tuple[Traced, bool]]] = {
    "LINE": Tracer._line,
    "LWPOLYLINE": Tracer._light_polyline,
    "POLYLINE": Tracer._polyline,
    "ARC": Tracer._arc,
    "CIRCLE": Tracer._arc,
    "ELLIPSE": Tracer._whole_ellipse,
    "SPLINE": Tracer._whole_spline,
    "SOLID": Tracer._face,
    "TRACE": Tracer._face,
    "3DFACE": Tracer._face,
    "HATCH": Tracer._hatch,
    "MPOLYGON": Tracer._hatch,
}
TRACEABLE = frozenset(_TRACERS)


def point(values: Mapping[int, str], code: int) -> Points:
    return np.array([float(values.get(code, 0)), float(values.get(code + 10, 0))])


def plane_of(values: Mapping[int, str], elevation: float) -> Points:
    """From an entity's own plane to the drawing's, by DXF's arbitrary axis rule, as a 3 by 3 matrix."""
    normal = _normal(values)
    across = _unit(np.cross((0, 1, 0) if np.abs(normal[:2]).max() < 1 / 64 else (0, 0, 1), normal))
    matrix = np.eye(3)
    matrix[:2] = np.column_stack([across, np.cross(normal, across), normal * elevation])[:2]
    return matrix


def transformed(points: Points, matrix: Points) -> Points:
    return points[:, :1] * matrix[:2, 0] + points[:, 1:] * matrix[:2, 1] + matrix[:2, 2]


def _normal(values: Mapping[int, str]) -> Points:
    return _unit(np.array([float(values.get(210, 0)), float(values.get(220, 0)), float(values.get(230, 1))]))


def _unit(vector: Points) -> Points:
    return vector / (math.hypot(*vector) or 1)


def _left_of(vector: Points) -> Points:
    return np.array([-vector[1], vector[0]])


def _sweep(start: float, end: float) -> float:
    sweep = (end - start) % math.tau
    return sweep if sweep > 1e-9 else math.tau


def _numbers(tags: Sequence[Tag], wanted: int) -> list[float]:
    return [float(value) for code, value in tags if code == wanted]


def _points(tags: Sequence[Tag], code: int) -> Points:
    return np.column_stack([_numbers(tags, code), _numbers(tags, code + 10)])


def _corners(tags: Sequence[Tag]) -> list[list[float]]:
    corners: list[list[float]] = []
    for code, value in tags:
        if code == 10:
            corners.append([float(value), 0, 0])
        elif code in (20, 42):
            corners[-1][1 if code == 20 else 2] = float(value)
    return corners


def _groups(tags: list[Tag], opening: int) -> Iterator[list[Tag]]:
    starts = [index for index, (code, _) in enumerate(tags) if code == opening]
    return (tags[start:end] for start, end in zip(starts, [*starts[1:], len(tags)], strict=False))


def _divided(breaks: Points) -> Points:
    spans = len(breaks) - 1
    return np.interp(np.linspace(0, spans, spans * _SPLINE_STEPS_A_SPAN + 1), np.arange(spans + 1), breaks)


def _chained(edges: list[Points]) -> Points:
    """A hatch's edges come in order, but each may run either way."""

    def distance(end: Points, edge: Points) -> float:
        return min(math.dist(end, edge[0]), math.dist(end, edge[-1]))

    if len(edges) > 1 and distance(edges[0][0], edges[1]) < distance(edges[0][-1], edges[1]) - 1e-6:
        edges[0] = edges[0][::-1]
    for index in range(1, len(edges)):
        end = edges[index - 1][-1]
        if math.dist(end, edges[index][-1]) < math.dist(end, edges[index][0]):
            edges[index] = edges[index][::-1]
    return np.vstack(edges)
