"""DXF entities as runs of points, with curves divided so finely that no area shows it.

Curves are sampled on whole arrays. ezdxf's paths stand Beziers in for arcs, which adds 0.03% to a circle, and
its `flattening` works a point at a time.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely
from ezdxf.entities import Circle, DXFGraphic, Face3d, LWPolyline, Polyline, Solid, Spline
from ezdxf.entities.boundary_paths import ArcEdge, EllipseEdge, LineEdge, PolylinePath, SplineEdge
from ezdxf.entities.dxfns import DXFNamespace
from ezdxf.entities.polygon import DXFPolygon
from ezdxf.math import OCS, Z_AXIS, ConstructionEllipse, UVec
from ezdxf.render.trace import TraceBuilder
from numpy.typing import ArrayLike, NDArray
from shapely.geometry.base import BaseGeometry

from ....gis.shapes import union
from ....gis.vectors import ARC_STEP_DEGREES
from ... import limits
from .loading import DxfItem

Points = NDArray[np.floating]

_SPLINE_FRAME_VERTEX = 16
_TEXT_BOX_PATH = 8
_DEEPEST_RING = {1: 1, 2: 0}  # by a hatch's style: "outer" stops at the first islands, "ignore" has none


@dataclass(frozen=True)
class Flattened:
    """An entity's lines, or the rings of its filled area."""

    runs: Sequence[Points]
    is_filled: bool = False
    deepest_ring: int | None = None  # rings inside more than this many others are ignored
    width_buffer: BaseGeometry | None = None  # the ground that a polyline with a width covers


class Flattener:
    """Flattens entities into runs of points, keeping count of the vertices made."""

    def __init__(self, where: str, is_fine: bool = False) -> None:
        """A layer that is measured is flattened finely. In a whole drawing, a circle loses 0.03 sq units."""
        self._where, self._vertices = where, 0
        self._most_vertices = limits.MAX_VERTICES if is_fine else limits.MAX_DRAWN_VERTICES
        self._pitch = 0.06 if is_fine else 0.25  # between an arc's points, within the bounds on the angle
        self._widest_step_degrees = 1 if is_fine else 15
        self._spline_steps_a_span = 400 if is_fine else 24
        self.scale = 1.0  # of the block being traced

    def flatten(self, item: DxfItem) -> Flattened:
        """Flatten an item. Raises ValueError, with words for a refusal, or LookupError."""
        if item.kind not in _FLATTENERS:
            raise ValueError(f"{item.kind} objects")
        if item.entity is None:
            raise ValueError(f"a damaged {item.kind}")
        flattened = _FLATTENERS[item.kind](self, item.entity)
        self.count_vertices(flattened)
        return flattened

    def count_vertices(self, flattened: Flattened) -> None:
        self._vertices += sum(map(len, flattened.runs))
        self._reserve(0)

    def _reserve(self, vertices: int) -> None:
        limits.check_limit(self._vertices + vertices, self._most_vertices, "vertices", self._where)

    def _ellipse(self, center: UVec, major: Points, minor: Points, start: float, sweep: float) -> Points:
        radius = max(math.hypot(*major), math.hypot(*minor)) * self.scale
        step = max(self._pitch / max(radius, 1e-9), math.radians(ARC_STEP_DEGREES))
        step = min(step, math.radians(self._widest_step_degrees))
        steps = max(8, math.ceil(abs(sweep) / step))
        angles = start + np.arange(steps + 1)[:, None] * (sweep / steps)
        points: Points = _xy(center) + np.cos(angles) * major + np.sin(angles) * minor
        if math.isclose(abs(sweep), math.tau):
            points[-1] = points[0]
        return points

    def _circular(self, center: UVec, radius: float, start_degrees: float, end_degrees: float) -> Points:
        major, start = np.array([radius, 0]), math.radians(start_degrees)
        return self._ellipse(center, major, _left_of(major), start, _sweep(start, math.radians(end_degrees)))

    def _elliptical(self, ellipse: ConstructionEllipse) -> Points:
        start, sweep = ellipse.start_param, _sweep(ellipse.start_param, ellipse.end_param)
        return self._ellipse(ellipse.center, _xy(ellipse.major_axis), _xy(ellipse.minor_axis), start, sweep)

    def _bulged_points(self, corners: ArrayLike, is_closed: bool) -> Points:
        """The points of a polyline, whose corners are x, y and the bulge of the side that follows."""
        table = np.array(corners, float).reshape(-1, 3)
        table = np.concatenate([table, table[:1]]) if is_closed else table
        points, pieces, done, made = table[:, :2], [], 0, 0
        for index in np.flatnonzero(np.abs(table[:-1, 2]) > 1e-8):
            start, end, bulge = points[index], points[index + 1], table[index, 2]
            center = (start + end) / 2 + _left_of(end - start) * (1 - bulge**2) / (4 * bulge)
            arc = self._ellipse(center, start - center, _left_of(start - center), 0, 4 * math.atan(bulge))
            pieces += [points[done : index + 1], arc[1:-1]]
            done, made = int(index) + 1, made + len(arc)
            self._reserve(made)
        return np.vstack([*pieces, points[done:]]) if pieces else points

    def _spline(self, spline: Spline | SplineEdge) -> Points:
        from scipy.interpolate import BSpline, CubicSpline

        shape: DXFNamespace | SplineEdge  # has the degree and the tangents
        if isinstance(spline, SplineEdge):
            knot_values, shape, is_closed = spline.knot_values, spline, False
        else:
            knot_values, shape, is_closed = spline.knots, spline.dxf, spline.closed

        controls, fitted = _all_xy(spline.control_points), _all_xy(spline.fit_points)
        steps = self._spline_steps_a_span
        self._reserve(max(len(controls), len(fitted)) * steps)
        if not len(controls):
            if is_closed and (fitted[0] != fitted[-1]).any():
                fitted = np.vstack([fitted, fitted[:1]])
            chords = np.r_[0, np.hypot(*np.diff(fitted, axis=0).T).cumsum()]
            tangents = shape.start_tangent, shape.end_tangent
            ends = [(1, _xy(given.normalize())) if given else "natural" for given in tangents]
            curve = CubicSpline(chords, fitted, bc_type="periodic" if is_closed else ends)
            return np.asarray(curve(_subdivide(chords, steps)))
        knots, degree = np.array(knot_values), shape.degree
        weights = np.array(list(spline.weights) or [1.0] * len(controls))[:, None]
        if len(knots) != len(controls) + degree + 1 or not 0 < degree < 26 or weights.min() <= 0:
            raise ValueError("a spline whose knots do not suit its points")
        curve = BSpline(knots, np.hstack([(controls - controls[0]) * weights, weights]), degree)
        weighted = curve(_subdivide(np.unique(knots[degree:-degree]), steps))
        return np.asarray(controls[0] + weighted[:, :2] / weighted[:, 2:])

    def _lwpolyline(self, polyline: LWPolyline) -> Flattened:
        table = np.array(polyline.lwpoints.values, float).reshape(-1, 5)  # x, y, two widths, bulge
        run = self._bulged_points(table[:, (0, 1, 4)], polyline.closed)
        widths = table[: None if polyline.closed else -1, 2:4]
        band = _band(polyline, run, widths if widths.any() else np.array([polyline.dxf.const_width]))
        return _to_world(Flattened([run], width_buffer=band), polyline, polyline.dxf.elevation)

    def _polyline(self, polyline: Polyline) -> Flattened:
        if polyline.is_polygon_mesh or polyline.is_poly_face_mesh:
            raise ValueError("a 3D mesh")
        vertices = [vertex.dxf for vertex in polyline.vertices if not vertex.dxf.flags & _SPLINE_FRAME_VERTEX]
        corners = [(vertex.location.x, vertex.location.y, vertex.bulge) for vertex in vertices]
        run = self._bulged_points(corners, polyline.is_closed)
        if polyline.is_3d_polyline:
            return Flattened([run])
        start, end = polyline.dxf.default_start_width, polyline.dxf.default_end_width
        widths = np.array([(at.get("start_width", start), at.get("end_width", end)) for at in vertices])
        band = _band(polyline, run, widths[: None if polyline.is_closed else -1])
        return _to_world(Flattened([run], width_buffer=band), polyline, polyline.dxf.elevation.z)

    def _arc(self, arc: Circle) -> Flattened:
        angles = (arc.dxf.start_angle, arc.dxf.end_angle) if arc.dxftype() == "ARC" else (0, 360)
        run = self._circular(arc.dxf.center, arc.dxf.radius, *angles)
        return _to_world(Flattened([run]), arc, arc.dxf.center.z)

    def _face(self, face: Solid | Face3d) -> Flattened:
        if not face.dxf.hasattr("vtx3"):
            face.dxf.vtx3 = face.dxf.vtx2
        return Flattened([_all_xy(face.wcs_vertices())], is_filled=True)

    def _hatch(self, hatch: DXFPolygon) -> Flattened:
        is_hatch = hatch.dxftype() == "HATCH"
        offset = np.zeros(2) if is_hatch else _xy(hatch.dxf.offset_vector)
        rings, made = [], 0
        for path in hatch.paths:
            if isinstance(path, PolylinePath):
                edges = [self._bulged_points(path.vertices, True)]
            else:
                edges = []
                for edge in path.edges:
                    edges.append(self._edge(edge))
                    self._reserve(made := made + len(edges[-1]))
            if edges and not path.path_type_flags & _TEXT_BOX_PATH:
                rings.append(_chain_edges(edges) + offset)
                made += len(rings[-1]) if isinstance(path, PolylinePath) else 0
                self._reserve(made)
        deepest = _DEEPEST_RING.get(hatch.dxf.get("hatch_style", 0)) if is_hatch else None
        return _to_world(Flattened(rings, True, deepest), hatch, hatch.dxf.elevation.z)

    def _edge(self, edge: LineEdge | ArcEdge | EllipseEdge | SplineEdge) -> Points:
        if isinstance(edge, LineEdge):
            return _all_xy([edge.start, edge.end])
        if isinstance(edge, SplineEdge):
            return self._spline(edge)
        if isinstance(edge, ArcEdge):
            run = self._circular(edge.center, edge.radius, edge.start_angle, edge.end_angle)
        else:
            run = self._elliptical(edge.construction_tool())
        return run if edge.ccw else run[::-1]


_FLATTENERS: dict[str, Callable[[Flattener, Any], Flattened]] = {
    "LINE": lambda _, ends: Flattened([np.array(ends)]),
    "LWPOLYLINE": Flattener._lwpolyline,
    "POLYLINE": Flattener._polyline,
    "ELLIPSE": lambda flattener, ellipse: Flattened([flattener._elliptical(ellipse.construction_tool())]),
    "SPLINE": lambda flattener, spline: Flattened([flattener._spline(spline)]),
    "WIPEOUT": lambda _, wipeout: Flattened([_all_xy(wipeout.boundary_path_wcs())]),
    **dict.fromkeys(("ARC", "CIRCLE"), Flattener._arc),
    **dict.fromkeys(("SOLID", "TRACE", "3DFACE"), Flattener._face),
    **dict.fromkeys(("HATCH", "MPOLYGON"), Flattener._hatch),
}


def ocs_matrix(entity: DXFGraphic, elevation: float) -> Points:
    """The 3 by 3 matrix from an entity's own plane (its OCS) to the drawing's."""
    axes = OCS(entity.dxf.extrusion)
    matrix = np.eye(3)
    matrix[:2] = _all_xy([axes.ux, axes.uy, axes.uz * elevation]).T
    return matrix


def transform_points(points: Points, matrix: Points | None) -> Points:
    if matrix is None:
        return points
    return points[:, :1] * matrix[:2, 0] + points[:, 1:] * matrix[:2, 1] + matrix[:2, 2]


def transform_shape(shape: BaseGeometry, matrix: Points | None) -> BaseGeometry:
    return shape if matrix is None else shapely.transform(shape, lambda at: transform_points(at, matrix))


def _to_world(flattened: Flattened, entity: DXFGraphic, elevation: float) -> Flattened:
    if entity.dxf.extrusion == Z_AXIS:
        return flattened
    plane = ocs_matrix(entity, elevation)
    runs = [transform_points(run, plane) for run in flattened.runs]
    return replace(flattened, runs=runs, width_buffer=transform_shape(flattened.width_buffer, plane))


def _band(polyline: LWPolyline | Polyline, run: Points, widths: Points) -> BaseGeometry | None:
    """The ground that a polyline covers, or None if it has no width."""
    if len(run) < 2 or not widths.any() or not np.isfinite(run).all():
        return None
    if widths.min() == widths.max():
        line = shapely.linestrings(run)
        return shapely.buffer(line, widths.max() / 2, cap_style="flat", join_style="mitre")
    faces = [shapely.Polygon(_all_xy(face)) for face in TraceBuilder.from_polyline(polyline).faces()]
    return union(shapely.make_valid(faces))


def _xy(vector: UVec) -> Points:
    return np.array([vector[0], vector[1]], float)


def _all_xy(vectors: Iterable[UVec]) -> Points:
    return np.array([(vector[0], vector[1]) for vector in vectors], float).reshape(-1, 2)


def _left_of(vector: Points) -> Points:
    return np.array([-vector[1], vector[0]])


def _sweep(start: float, end: float) -> float:
    sweep = (end - start) % math.tau
    return sweep if sweep > 1e-9 else math.tau


def _subdivide(breaks: Points, steps: int) -> Points:
    """The parameters that cut each span between breaks into equal steps."""
    spans = len(breaks) - 1
    return np.interp(np.linspace(0, spans, spans * steps + 1), np.arange(spans + 1), breaks)


def _chain_edges(edges: list[Points]) -> Points:
    """Join a hatch's edges into a ring. They come in order, but each may run either way."""

    def distance(end: Points, edge: Points) -> float:
        return min(math.dist(end, edge[0]), math.dist(end, edge[-1]))

    if len(edges) > 1 and distance(edges[0][0], edges[1]) < distance(edges[0][-1], edges[1]) - 1e-6:
        edges[0] = edges[0][::-1]
    for index in range(1, len(edges)):
        end = edges[index - 1][-1]
        if math.dist(end, edges[index][-1]) < math.dist(end, edges[index][0]):
            edges[index] = edges[index][::-1]
    return np.vstack(edges)
