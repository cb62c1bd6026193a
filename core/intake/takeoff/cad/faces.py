"""The areas that loose lines enclose. Lengths are in feet."""

from dataclasses import dataclass

import numpy as np
import shapely
from shapely import Point, Polygon
from shapely.geometry.base import BaseGeometry

from ....base.arrays import GeometryArray
from ....gis.shapes import union
from ...layers.outlines import NODING_GRID_FT, bridge_gaps
from ...layers.repair import parts_of_dimension
from ...layers.source import geometry_array

GAP_FT = 1.0
SMALLEST_SQFT = 25.0
_FIRST_REACH_FT, _LAST_REACH_FT = 40.0, 20_000.0
_MAX_NEIGHBORS_A_LINE, _FEW_PAIRS = 60, 200_000
_SAMPLE = 200


class TooManyCrossingsError(Exception):
    """So many lines cross that finding their faces would take minutes."""


@dataclass(frozen=True)
class Polygonized:
    faces: GeometryArray  # with their islands as holes
    bridges: GeometryArray  # the lines added across gaps

    def outer_outlines(self) -> GeometryArray:
        """The outline around each group of faces that touch, islands in other faces included."""
        if not len(self.faces):
            return self.faces
        try:
            whole = shapely.coverage_union_all(self.faces)
        except shapely.errors.GEOSException:
            whole = union(self.faces)
        rings, owners = shapely.get_rings(self.faces, return_index=True)
        islands = rings[1:][owners[1:] == owners[:-1]]
        outer = fill_holes(parts_of_dimension(whole, 2))
        outlines = np.append(outer, shapely.polygons(islands) if len(islands) else [])
        return outlines[shapely.is_valid(outlines)]


def polygonize_lines(lines: GeometryArray, gap_ft: float = GAP_FT) -> Polygonized:
    """The faces that lines form, once gaps of up to `gap_ft` are bridged. Raises TooManyCrossingsError."""
    _check_tangle(lines, gap_ft)
    is_ring = shapely.is_closed(lines)
    loose = lines[~is_ring]
    bridges = bridge_gaps(loose, lines[is_ring], gap_ft)[0][len(loose) :]
    return Polygonized(enclosed_faces(np.append(lines, bridges), NODING_GRID_FT), bridges)


def enclosed_faces(lines: BaseGeometry | GeometryArray, grid_size: float | None = None) -> GeometryArray:
    """The faces that lines enclose, once they are cut wherever they cross."""
    noded = shapely.union_all(lines, grid_size=grid_size)
    return shapely.get_parts(shapely.polygonize(shapely.get_parts(noded)))


def _check_tangle(lines: GeometryArray, gap_ft: float) -> None:
    if len(lines) ** 2 < _FEW_PAIRS:
        return
    sample = lines[:: len(lines) // _SAMPLE + 1]
    each = shapely.STRtree(lines).query(sample, "dwithin", gap_ft).shape[1] / len(sample)
    if each > _MAX_NEIGHBORS_A_LINE and each * len(lines) > _FEW_PAIRS:
        raise TooManyCrossingsError


def face_at(lines: shapely.STRtree, point: Point, max_lines: int) -> Polygon | None:
    """The face around a point, or None. Only nearby lines are joined up. Raises TooManyCrossingsError."""
    if _is_in_no_face(lines, point):
        return None
    reach_ft = _FIRST_REACH_FT
    while reach_ft < _LAST_REACH_FT:
        window = shapely.box(point.x - reach_ft, point.y - reach_ft, point.x + reach_ft, point.y + reach_ft)
        near = np.sort(lines.query(window, "dwithin", 2 * GAP_FT))
        if len(near) > max_lines:
            raise TooManyCrossingsError
        faces = polygonize_lines(lines.geometries[near]).faces if len(near) else geometry_array([])
        is_all = len(near) == len(lines)
        for face in faces[shapely.contains(faces, point)]:
            if is_all or window.contains(face):
                return face
        if is_all:
            break
        reach_ft *= 3
    return None


def _is_in_no_face(lines: shapely.STRtree, point: Point) -> bool:
    """Whether a point is on a line or has a clear way out, which joining up every line is slow to show."""
    if len(lines.query(point, "dwithin", NODING_GRID_FT)):
        return True
    ends = _LAST_REACH_FT * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
    rays = shapely.linestrings([[(point.x, point.y), (point.x + x, point.y + y)] for x, y in ends])
    return any(not len(lines.query(ray, "dwithin", GAP_FT)) for ray in rays)


def fill_holes(polygons: GeometryArray) -> GeometryArray:
    return shapely.polygons(shapely.get_exterior_ring(polygons)) if len(polygons) else polygons
