"""Drops of water followed from all over the disturbed area, on one grade. Points are x + iy."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np
import shapely
from scipy import ndimage, spatial
from shapely.geometry.base import BaseGeometry

from ...base.arrays import BoolArray, ComplexArray, FloatArray, GeometryArray, IntArray, to_xy
from ...base.graphs import connected_components
from ...base.progress import Progress
from ...gis.projection import transform_shapes
from ...gis.shapes import EMPTY, single_parts
from ...hydrology.usle import ls_factor
from ...model.erosion import CONCENTRATED_SQFT, CONCENTRATED_WIDTH_FT, ESCAPE_FT
from ...terrain.elevation.sampling import cells_along
from ...terrain.site.finished_grade import polygonize_cells
from ...terrain.site.flow_field import FlowField, Step, scatter

_DROPS, _LEAST_SQFT, _MOST_SQFT = 6_000, 3, 160  # how many are followed, and the ground that each stands for
_LEVEL_SLOPE = 0.001  # on less, the DEM's noise decides where water goes
_SHORTEST_RUN_FT = 25  # where there is one so long, or the wall of any pit would be the worst slope
_TIED_SHARE = 0.99
_STRETCH_GAP_FT = 20
_CROSSING = np.dtype([("drop", int), ("piece", int), ("run_ft", float), ("fall_ft", float)])


class Pieces:
    """Lines cut into short pieces, in order along each."""

    def __init__(self, lines: BaseGeometry, piece_ft: float) -> None:
        self.lines: GeometryArray = np.array(single_parts(shapely.line_merge(lines), 1), object)
        xy, line = shapely.get_coordinates(shapely.segmentize(self.lines, piece_ft), return_index=True)
        points, is_joined = xy @ (1, 1j), line[1:] == line[:-1]
        self.start, self.end, self.line = points[:-1][is_joined], points[1:][is_joined], line[1:][is_joined]
        self.middle = to_xy((self.start + self.end) / 2)
        self.shapes = _segments(self.start, self.end)

    def stretches(self, pieces: IntArray) -> Iterator[tuple[BoolArray, BaseGeometry]]:
        """For each group of those pieces that lie close together: which they are, and their line."""
        used, place = np.unique(pieces, return_inverse=True)
        pairs = spatial.KDTree(self.middle[used]).query_pairs(_STRETCH_GAP_FT, output_type="ndarray")
        groups = connected_components(len(used), pairs.T)
        for group in np.unique(groups):
            yield groups[place] == group, self.join(used[groups == group])

    def join(self, pieces: IntArray) -> BaseGeometry:
        return shapely.line_merge(shapely.multilinestrings(self.shapes[pieces])).simplify(0.01)


def _segments(start: ComplexArray, end: ComplexArray) -> GeometryArray:
    return np.asarray(shapely.linestrings(to_xy(np.column_stack([start, end]))))


class Drops:
    """What became of each drop. A barrier catches a drop, and its water runs on."""

    def __init__(
        self, field: FlowField, work: BaseGeometry, barriers: Pieces, traps: BaseGeometry, progress: Progress
    ) -> None:
        self.field, self._barriers, self._share = field, barriers, field.coverage(work)
        each_sqft = min(max(work.area / _DROPS, _LEAST_SQFT), _MOST_SQFT, work.area / 50)
        self.starts = scatter(work, each_sqft, field.frame.turn)
        count, self._tree = len(self.starts), shapely.STRtree(barriers.shapes)
        self.each_sqft = work.area / count
        self._is_edge = ndimage.morphological_gradient(self._share, 3).ravel() > 0
        self.left_at = self.starts.copy()  # where each was last on disturbed ground
        self.is_caught, has_left = np.zeros(count, bool), np.zeros(count, bool)
        run_ft, fall_ft, way_ft, descent_ft = np.zeros((4, count))  # since the last barrier, and in all
        crossed_at_ft, flow_ft = np.full(count, -np.inf), np.zeros(self._share.size)
        within, is_near = field.coverage(work.buffer(ESCAPE_FT)), self._near_barriers()
        is_trap = field.coverage(traps).ravel() > 0.25 if traps else np.zeros(within.size, bool)
        crossings = [np.empty((4, 0))]
        for step in field.walk(self.starts):
            drops, (share, length, fall) = step.drops, self._measure(step)
            progress.step(1 - len(drops) / count, "Following the runoff")
            run_ft[drops] += (run := share * length)
            fall_ft[drops] += (drop := share * fall)
            way_ft[drops] += length
            descent_ft[drops] += fall
            np.add.at(flow_ft, step.cell, length)
            outside = (share < 0.5).nonzero()[0]
            self.left_at[drops] = np.where(share < 0.5, self.left_at[drops], step.end)
            if len(near := np.flatnonzero(is_near[step.cell])):
                index, piece, past = self._cross(step, near)
                own, run_past, fall_past = drops[index], past * run[index], past * drop[index]
                rows = np.array([own, piece, run_ft[own] - run_past, fall_ft[own] - fall_past])
                is_new = way_ft[own] - crossed_at_ft[own] > CONCENTRATED_WIDTH_FT  # once a fence
                crossings.append(rows[:, is_new])
                self.is_caught[own], crossed_at_ft[own] = True, way_ft[own]
                run_ft[own], fall_ft[own] = run_past, fall_past
            self.is_caught[drops[is_trap[step.cell]]] = True
            has_left[drops[outside]] = field.sample(within, step.end[outside]) < 0.5
            step.goes_on[is_trap[step.cell] | has_left[drops]] = False
        self.escapes = has_left & ~self.is_caught & (descent_ft > _LEVEL_SLOPE * way_ft)
        self.crossings = np.rec.fromarrays(list(np.hstack(crossings)), _CROSSING)
        # Spread over this much, a thin stream has the same peak as a sheet of the same flow and that width.
        spread = CONCENTRATED_WIDTH_FT / math.sqrt(2 * math.pi) / field.cell_ft
        per_ft = ndimage.gaussian_filter(flow_ft.reshape(within.shape), spread).ravel() / field.cell_ft**2
        self._is_concentrated = per_ft * self.each_sqft * CONCENTRATED_WIDTH_FT > CONCENTRATED_SQFT

    def ground_of(self, chosen: BoolArray) -> BaseGeometry:
        """The ground that some of the drops stand for, to a cell or so."""
        if not chosen.any():
            return EMPTY
        field, cells = self.field, np.flatnonzero(self._share > 0)
        votes = np.zeros((2, *self._share.shape))
        np.add.at(votes.reshape(2, -1), (chosen.astype(int), field.cells(self.starts)), 1)
        spread = max(self.each_sqft**0.5 / field.cell_ft, 1)
        lead = ndimage.gaussian_filter(votes[1] - votes[0], spread).ravel()
        ground = polygonize_cells(cells[lead[cells] > 0], field.grid).simplify(field.cell_ft)
        return transform_shapes(ground, field.frame.to_county)

    def worst_run(self) -> tuple[float, float, float, BaseGeometry] | None:
        """The LS, length, slope in percent and line of the run of sheet flow whose LS is greatest.

        Of runs that nearly tie it is the longest, or noise would choose among them.
        """
        starts = self.starts[: max(_DROPS // 2, len(self.starts) // 8)]
        (run_ft, fall_ft), tops = np.zeros((2, len(starts))), []
        for count, step in enumerate(self.field.walk(starts), 1):
            share, length, fall = self._measure(step) * ~self._is_concentrated[step.cell]
            run_ft[step.drops] += share * length
            fall_ft[step.drops] += share * fall
            runs = run_ft[step.drops]
            slopes = (100 * fall_ft[step.drops] / runs.clip(1)).clip(0).round(2)
            factors = ls_factor(slopes, runs) * (slopes > 0.05) * np.where(runs < _SHORTEST_RUN_FT, 1e-3, 1)
            if factors[top := factors.argmax()]:
                tops.append((runs[top], factors[top], slopes[top], step.drops[top], count))
            step.goes_on[share == 0] = False
        if not tops:
            return None
        least = _TIED_SHARE * max(top[1] for top in tops)
        length_ft, factor, slope_pct, drop, count = max(top for top in tops if top[1] >= least)
        return factor, length_ft, round(slope_pct, 1), course_from(self.field, starts[drop], count)

    def _measure(self, step: Step) -> FloatArray:
        """The share of each move that is over disturbed ground, its length and its fall."""
        move = step.end - step.start
        share, edge = self._share.ravel()[step.cell], self._is_edge[step.cell].nonzero()[0]
        share[edge] = self.field.sample(self._share, step.start[edge] + move[edge] / 2)
        return np.array([share, np.abs(move), -(self.field.gradient[step.cell].conj() * move).real])

    def _near_barriers(self) -> BoolArray:
        is_under = np.zeros(self._share.shape, bool)
        lines = transform_shapes(self._barriers.lines, self.field.frame.to_own)
        is_under[cells_along(lines, self.field.grid)] = True
        return np.asarray(ndimage.maximum_filter(is_under, 5)).ravel()

    def _cross(self, step: Step, near: IntArray) -> tuple[IntArray, IntArray, FloatArray]:
        """Which moves cross a barrier, the piece that each crosses, and the share of the move past it."""
        index, piece = self._tree.query(_segments(step.start[near], step.end[near]))
        index, origin = near[index], self._barriers.start[piece]
        along = self._barriers.end[piece] - origin
        with np.errstate(divide="ignore", invalid="ignore"):  # each piece is turned to run from 0 to 1
            start, end = (step.start[index] - origin) / along, (step.end[index] - origin) / along
            past = end.imag / (end.imag - start.imag)
            place = (end + past * (start - end)).real
            crosses = (np.abs(past - 0.5) <= 0.5) & (np.abs(place - 0.5) <= 0.5001)
        index, first = np.unique(index[crosses], return_index=True)
        return index, piece[crosses][first], past[crosses][first]


def course_from(field: FlowField, start: complex, steps: int | None = None) -> BaseGeometry:
    """The line that water takes from a point."""
    points = [start, start, *(step.end[0] for step in islice(field.walk(np.array([start])), steps))]
    return shapely.linestrings(to_xy(np.array(points))).simplify(field.cell_ft / 2)
