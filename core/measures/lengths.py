"""Lengths of new drives and of disturbed channels."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry
from shapely.ops import substring

from ..base.arrays import GeometryArray
from ..base.graphs import connected_components
from ..gis.shapes import as_multi, buffer_lines, collect, difference, intersection, single_parts, union
from ..gis.units import tenth_ft
from ..model.measured import Length

JOIN_FT = 1.0  # an end this close to another line continues it
SAME_LINE_FT = 0.25  # a line that runs this close along another is a copy of it
_MAX_MEETING_FT = 2
_EDGE_TOLERANCE_FT = 0.02  # coordinates are often rounded to a hundredth
_MAX_CROSSING_FT = 0.05
_MIN_LENGTH_FT = 0.001
_MAX_SEARCH_STEPS = 200_000


def measure_disturbed_channel(channels: Sequence[BaseGeometry], disturbed: BaseGeometry) -> Length:
    """The length of all channel inside the disturbed area or on its edge."""
    lines = shapely.MultiLineString(_without_duplicates(channels))
    reaches = as_multi(intersection(lines, disturbed), 1)
    if not lines.is_empty:
        # Rounding puts a line that was drawn along the edge now just inside it, now just outside.
        fringe = union([disturbed, buffer_lines(disturbed.boundary, _EDGE_TOLERANCE_FT, lines)])
        near = []
        for reach in single_parts(intersection(lines, fringe), 1):
            start, end = shapely.distance(disturbed, _end_points([reach]))  # what the fringe added
            near.append(substring(reach, start, max(start, reach.length - end)))
        if sum(reach.length for reach in near) > reaches.length + _MAX_CROSSING_FT:
            reaches = shapely.MultiLineString(single_parts(collect(near), 1))
    return Length(tenth_ft(reaches.length), reaches)


def measure_longest_drive(drives: Sequence[BaseGeometry]) -> Length:
    """The longest route along joined centerlines that uses no stretch twice."""
    lines = single_parts(shapely.line_merge(shapely.MultiLineString(_without_duplicates(drives))), 1)
    if not lines:
        return Length(0.0, shapely.MultiLineString())
    stretches = _cut_at_branches(lines)
    ends = _end_points(stretches)
    meeting = shapely.STRtree(ends).query(ends, "dwithin", distance=JOIN_FT)
    junctions = connected_components(len(ends), meeting).reshape(-1, 2).tolist()  # at each stretch's ends
    route, exact = _longest_route(junctions, [stretch.length for stretch in stretches])
    shape = shapely.MultiLineString([stretches[index] for index in route])
    return Length(tenth_ft(shape.length), shape, exact)


def _end_points(lines: Sequence[BaseGeometry]) -> GeometryArray:
    return np.column_stack([shapely.get_point(lines, 0), shapely.get_point(lines, -1)]).ravel()


def _without_duplicates(shapes: Sequence[BaseGeometry]) -> list[BaseGeometry]:
    """The lines, less each stretch that runs along a longer one."""
    lines = [line for shape in shapes for line in single_parts(shape, 1)]
    lines.sort(key=lambda line: -line.length)
    tree, distinct = shapely.STRtree(lines), []
    for index, line in enumerate(lines):
        longer = [lines[at] for at in tree.query(line, "dwithin", distance=SAME_LINE_FT) if at < index]
        beside = union(shapely.buffer(longer, SAME_LINE_FT, cap_style="flat"))
        # A line that only meets or crosses another is beside it for a few inches, and stays whole.
        along = sum(piece.length for piece in single_parts(intersection(line, beside), 1))
        is_copy = along > min(_MAX_MEETING_FT * len(longer), line.length / 2)
        distinct += single_parts(difference(line, beside), 1) if is_copy else [line]
    return [line for line in distinct if line.length > _MIN_LENGTH_FT]


def _cut_at_branches(lines: list[BaseGeometry]) -> list[BaseGeometry]:
    """The lines, each cut wherever another one ends on it. Drives that merely cross stay apart."""
    ends = _end_points(lines)
    cuts: dict[int, set[float]] = {index: {0.0, line.length} for index, line in enumerate(lines)}
    for end, index in shapely.STRtree(lines).query(ends, "dwithin", distance=JOIN_FT).T:
        along_ft = lines[index].project(ends[end])
        if end // 2 != index and JOIN_FT < along_ft < lines[index].length - JOIN_FT:
            cuts[index].add(along_ft)
    return [
        substring(line, start, stop)
        for index, line in enumerate(lines)
        for start, stop in pairwise(sorted(cuts[index]))
    ]


def _longest_route(junctions: list[list[int]], lengths: list[float]) -> tuple[list[int], bool]:
    """The stretches of the longest route, by depth-first search, and whether the search was completed."""
    leaving: dict[int, list[tuple[int, int]]] = {}
    for stretch, (start, end) in enumerate(junctions):
        leaving.setdefault(start, []).append((stretch, end))
        leaving.setdefault(end, []).append((stretch, start))
    best_ft = max(lengths)
    best = [lengths.index(best_ft)]
    steps = 0
    for origin in sorted(leaving, key=lambda junction: len(leaving[junction])):
        route: dict[int, float] = {}  # each stretch taken, in order, and the distance at its end
        choices = [iter(leaving[origin])]
        while choices:
            taken = next((choice for choice in choices[-1] if choice[0] not in route), None)
            so_far_ft = next(reversed(route.values()), 0.0)
            if taken is not None:
                route[taken[0]] = so_far_ft + lengths[taken[0]]
                choices.append(iter(leaving[taken[1]]))
                continue
            if so_far_ft > best_ft:
                best_ft, best = so_far_ft, list(route)
            choices.pop()
            if route:
                route.popitem()
            steps += 1
            if steps > _MAX_SEARCH_STEPS:
                return best, False
    return best, True
