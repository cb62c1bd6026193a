"""Outlines from arcs and rings. An arc is divided as finely as GDAL divides one for us."""

import math
from collections.abc import Sequence

import numpy as np
import shapely
from shapely import LinearRing, MultiPolygon, Polygon

from ...gis.vectors import ARC_STEP_DEGREES

Point = Sequence[float]


def arc_points(start: Point, center: Point, end: Point, is_clockwise: bool) -> list[Point]:
    """The points of an arc after `start`. An arc that ends where it starts is a whole circle."""
    first, last = (math.atan2(y - center[1], x - center[0]) for x, y in (start, end))
    turn = -1 if is_clockwise else 1
    sweep = (turn * (last - first)) % math.tau or math.tau
    shares = np.linspace(0, 1, math.ceil(math.degrees(sweep) / ARC_STEP_DEGREES) + 1)[1:-1]
    radii = math.dist(start, center) * (1 - shares) + math.dist(end, center) * shares
    angles = first + turn * sweep * shares
    return [*(np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]) + center).tolist(), end]


def arc_through(start: Point, middle: Point, end: Point) -> list[Point]:
    """The points after `start` of the arc through three points."""
    if start == end:
        return arc_points(start, (np.add(start, middle) / 2).tolist(), end, is_clockwise=True)
    sides = np.subtract([middle, end], start)
    bend = float(np.linalg.det(sides))
    if abs(bend) <= 1e-9 * math.dist(start, end) ** 2:
        return [end]
    center = np.linalg.solve(sides, (sides**2).sum(axis=1) / 2) + start
    return arc_points(start, center.tolist(), end, is_clockwise=bend < 0)


def polygons_from_rings(rings: list[Polygon]) -> Polygon | MultiPolygon:
    """One shape from filled rings. As in a shapefile, one inside another is a hole, however it runs."""
    if len(rings) == 1:
        return rings[0]
    rings = sorted(rings, key=lambda ring: -ring.area)
    filled = shapely.make_valid(rings)
    tree = shapely.STRtree(filled)
    holes: dict[int, list[LinearRing]] = {}
    for index, ring in enumerate(rings):
        around = [outer for outer in tree.query(filled[index], "covered_by") if rings[outer].area > ring.area]
        if around and max(around) in holes:
            holes[max(around)].append(ring.exterior)
        else:
            holes[index] = []
    return shapely.MultiPolygon([shapely.Polygon(rings[at].exterior, inner) for at, inner in holes.items()])
