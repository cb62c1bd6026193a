"""Closing limits of disturbance along the lot line or curb at which they stop, in a drawing or on a sheet."""

import numpy as np
import scipy
import shapely
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry
from shapely.ops import substring

from ...base.arrays import GeometryArray
from ...gis.faces import NODING_GRID_FT, fill_holes, line_ends
from ...gis.shapes import EMPTY, collect, intersection, union
from ..layers.outlines import drop_duplicates, line_merge, points_along
from ..layers.repair import drop_small, parts_of_dimension
from ..layers.source import geometry_array

OVERSHOOT = 4  # limits may run past a line by so many times what they may fall short of it
_MAX_LONG_RUNS, _MAX_STOPPING_RUNS = 50, 12  # more are contours or hatching


def all_ends(lines: GeometryArray) -> GeometryArray:
    """The lines' starts, then their ends."""
    return np.concatenate(line_ends(lines))


def join_runs(lines: GeometryArray, gap: float, stops: BaseGeometry = EMPTY) -> GeometryArray:
    """The open runs that lines make, with each end that is not in `stops` joined to one within a gap."""
    runs = _open_runs(_without_spurs(_open_runs(drop_duplicates(lines[~shapely.is_closed(lines)]))))
    ends = shapely.get_coordinates(all_ends(runs))
    distances, nearest = scipy.spatial.KDTree(ends).query(ends, 4, distance_upper_bound=gap + 1e-9)
    is_free, bridges = np.append(~shapely.intersects_xy(stops, *ends.T), False), []
    for index in np.argsort(distances, axis=None, kind="stable").tolist():
        one, other = index // 4, nearest.flat[index]
        is_dash = one % len(runs) == other % len(runs) and runs[one % len(runs)].length < 4 * gap
        if is_free[one] and is_free[other] and distances.flat[index] and not is_dash:
            is_free[[one, other]] = False
            bridges.append(LineString(ends[[one, other]]))
    return _open_runs(np.append(runs, geometry_array(bridges)))


def _open_runs(lines: GeometryArray) -> GeometryArray:
    runs = line_merge(lines)
    return runs[~shapely.is_closed(runs)]


def _without_spurs(runs: GeometryArray) -> GeometryArray:
    """The runs, less the shortest wherever three or more meet."""
    runs = runs[np.argsort(shapely.length(runs), kind="stable")]
    ends = shapely.get_coordinates(np.column_stack(line_ends(runs)))
    _, first, meetings = np.unique(ends, axis=0, return_index=True, return_counts=True)
    return np.delete(runs, first[meetings > 2] // 2)


def close_along(runs: GeometryArray, area: Polygon, reach: float, gate: float) -> list[BaseGeometry]:
    """The ground on each side of the runs that end within reach of an area's edge, the smaller first.

    Long runs are first joined across a gap of up to `gate`, such as is left for an entrance.
    """
    edge, is_long = LineString(area.exterior), shapely.length(runs) > gate / 2
    shapely.prepare(edge)
    if 1 < is_long.sum() <= _MAX_LONG_RUNS:
        runs = np.append(runs[~is_long], join_runs(runs[is_long], gate, edge.buffer(reach, quad_segs=1)))
    near = runs[shapely.dwithin(edge, np.stack(line_ends(runs)), OVERSHOOT * reach).all(axis=0)]
    near = near[np.argsort(-shapely.length(near), kind="stable")]
    trimmed = (_without_overshoot(run, edge, OVERSHOOT * reach) for run in near[: 4 * _MAX_STOPPING_RUNS])
    runs = geometry_array([run for run in trimmed if run.length and _leaves_and_returns(run, edge, reach)])
    if not 0 < len(runs) <= _MAX_STOPPING_RUNS:
        return []
    ends = all_ends(runs)
    stops = np.sort(shapely.line_locate_point(edge, ends))
    twice = LineString([*edge.coords, *edge.coords[1:]])
    # Going around the edge, each end leads into the limits or out of them.
    arcs = [substring(twice, *span) for span in zip(stops, [*stops[1:], stops[0] + edge.length], strict=True)]
    links = shapely.shortest_line(ends, edge)
    noded = (shapely.union_all([*runs, *links, *arcs[side::2]], grid_size=NODING_GRID_FT) for side in (0, 1))
    # Dashes that overlap leave tiny loops.
    parts = (drop_small(parts_of_dimension(shapely.build_area(lines), 2), reach**2) for lines in noded)
    sides = sorted((union(fill_holes(own)) for own in parts), key=shapely.area)
    is_inside = area.intersects(runs[0].interpolate(0.5, normalized=True))
    return sides if is_inside else sides[:1]  # beside a street, the far way around is no side


def _without_overshoot(run: LineString, edge: LineString, most: float) -> BaseGeometry:
    crossings = shapely.line_locate_point(run, shapely.points(shapely.get_coordinates(run & edge)))
    most = min(most, run.length / 2)
    start, end = crossings[crossings < most], crossings[crossings >= run.length - most]
    return substring(run, start.max(initial=0), end.min(initial=run.length))


def _leaves_and_returns(run: LineString, edge: LineString, reach: float) -> bool:
    ends_on_it = shapely.dwithin(edge, line_ends(run), reach).all()
    return bool(ends_on_it and not shapely.dwithin(edge, points_along(run, 20), reach).all())


def share_curled_around(side: BaseGeometry, drawn: GeometryArray) -> float:
    """How nearly a side is the ground that open limits bend around, from 0 to 1. The work mostly is."""
    hull = collect(drawn).convex_hull
    return float(intersection(side, hull).area / max(side.area, hull.area))
