"""Drops of water followed from all over the disturbed area, on one grade. Points are x + iy."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np
import shapely
from scipy import ndimage, spatial
from shapely.geometry.base import BaseGeometry

from ...base.arrays import BoolArray, ComplexArray, FloatArray, GeometryArray, IntArray
from ...base.graphs import connected_components
from ...base.progress import Progress
from ...gis.shapes import EMPTY, single_parts
from ...hydrology.usle import ls_factor
from ...model.erosion import CONCENTRATED_SQFT, CONCENTRATED_WIDTH_FT, ESCAPE_FT
from ...terrain.elevation.sampling import cells_along
from ...terrain.site.finished_grade import polygonize_cells
from ...terrain.site.flow_field import FlowField, Step, scatter

_DROPS, _LEAST_SQFT, _MOST_SQFT = 8_000, 3, 100  # how many are followed, and the ground that each stands for
_LEVEL_SLOPE = 0.001  # on less, the DEM's noise decides where water goes
_SHORTEST_RUN_FT = 25  # or the wall of any pit would be the worst slope
_STRETCH_GAP_FT = 20
_CROSSING = np.dtype([("drop", int), ("piece", int), ("run_ft", float), ("fall_ft", float)])


def to_xy(points: ComplexArray) -> FloatArray:
    return np.stack([points.real, points.imag], axis=-1)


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
        self.starts = scatter(work, min(max(work.area / _DROPS, _LEAST_SQFT), _MOST_SQFT, work.area / 50))
        count, self._tree = len(self.starts), shapely.STRtree(barriers.shapes)
        self.each_sqft = work.area / count
        self.left_at = self.starts.copy()  # where each was last on disturbed ground
        self.is_caught, has_left = np.zeros(count, bool), np.zeros(count, bool)
        run_ft, fall_ft, way_ft, descent_ft = np.zeros((4, count))  # since the last barrier, and in all
        crossed_at_ft, flow_ft = np.full(count, -np.inf), np.zeros(self._share.size)
        within = field.coverage(work.buffer(ESCAPE_FT))
        is_trap, is_near = (
            field.coverage(traps).ravel() > 0.25 if traps else np.zeros(within.size, bool),
            self._near_barriers(),
        )
        crossings = [np.empty(0, _CROSSING)]
        for step in field.walk(self.starts):
            drops, (share, length, fall) = step.drops, self._measure(step)
            progress.step(1 - len(drops) / count, "Following the runoff")
            run_ft[drops] += share * length
            fall_ft[drops] += share * fall
            way_ft[drops] += length
            descent_ft[drops] += fall
            np.add.at(flow_ft, step.cell, length)
            self.left_at[drops[share > 0.5]] = step.end[share > 0.5]
            if len(near := np.flatnonzero(is_near[step.cell])):
                index, piece, past = self._cross(step, near)
                own, run_past, fall_past = (
                    drops[index],
                    past * (share * length)[index],
                    past * (share * fall)[index],
                )
                rows = np.rec.fromarrays(
                    [own, piece, run_ft[own] - run_past, fall_ft[own] - fall_past], _CROSSING
                )
                crossings.append(
                    rows[way_ft[own] - crossed_at_ft[own] > CONCENTRATED_WIDTH_FT]
                )  # once a fence
                self.is_caught[own], crossed_at_ft[own] = True, way_ft[own]
                run_ft[own], fall_ft[own] = run_past, fall_past
            self.is_caught[drops[is_trap[step.cell]]] = True
            outside = np.flatnonzero(share < 0.5)
            has_left[drops[outside]] = field.sample(within, step.end[outside]) < 0.5
            step.goes_on[is_trap[step.cell] | has_left[drops]] = False
        self.escapes = has_left & ~self.is_caught & (descent_ft > _LEVEL_SLOPE * way_ft)
        self.crossings = np.concatenate(crossings)
        # Spread over this much, a thin stream has the same peak as a sheet of the same flow and that width.
        spread = CONCENTRATED_WIDTH_FT / math.sqrt(2 * math.pi) / field.cell_ft
        per_ft = (
            ndimage.gaussian_filter(flow_ft.reshape(self._share.shape), spread).ravel() / field.cell_ft**2
        )
        self._is_concentrated = per_ft * self.each_sqft * CONCENTRATED_WIDTH_FT > CONCENTRATED_SQFT

    def ground_of(self, chosen: BoolArray) -> BaseGeometry:
        """The ground that some of the drops stand for, to a cell or so."""
        if not chosen.any():
            return EMPTY
        field, cells = self.field, np.flatnonzero(self._share > 0)
        votes = np.zeros((2, *self._share.shape))
        np.add.at(votes.reshape(2, -1), (chosen.astype(int), field.cells(self.starts)), 1)
        lead = ndimage.gaussian_filter(
            votes[1] - votes[0], max(self.each_sqft**0.5 / field.cell_ft, 1)
        ).ravel()
        return polygonize_cells(cells[lead[cells] > 0], field.grid).simplify(field.cell_ft)

    def worst_run(self) -> tuple[float, float, float, BaseGeometry] | None:
        """The LS, length, slope in percent and line of the run of sheet flow whose LS is greatest."""
        starts = self.starts[: max(_DROPS, len(self.starts) // 4)]
        (run_ft, fall_ft), best = np.zeros((2, len(starts))), (0.0, 0.0, 0.0, 0, 0)
        for count, step in enumerate(self.field.walk(starts), 1):
            drops, (share, length, fall) = step.drops, self._measure(step)
            is_sheet = ~self._is_concentrated[step.cell]
            run_ft[drops] += share * length * is_sheet
            fall_ft[drops] += share * fall * is_sheet
            slope_pct = np.round(100 * fall_ft[drops] / np.maximum(run_ft[drops], 1), 1).clip(0)
            top = (
                factor := ls_factor(slope_pct, run_ft[drops])
                * (slope_pct > 0)
                * (run_ft[drops] >= _SHORTEST_RUN_FT)
            ).argmax()
            if factor[top] > best[0]:
                best = (factor[top], run_ft[drops[top]], slope_pct[top], drops[top], count)
            step.goes_on[~is_sheet | (share == 0)] = False
        return (*best[:3], course_from(self.field, starts[best[3]], best[4])) if best[0] else None

    def _measure(self, step: Step) -> tuple[FloatArray, FloatArray, FloatArray]:
        """The share of each move that is over disturbed ground, its length and its fall."""
        move = step.end - step.start
        share = self.field.sample(self._share, step.start + move / 2)
        return share, np.abs(move), -(self.field.gradient[step.cell].conj() * move).real

    def _near_barriers(self) -> BoolArray:
        is_under = np.zeros(self._share.shape, bool)
        is_under[cells_along(self._barriers.lines, self.field.grid)] = True
        return np.asarray(ndimage.maximum_filter(is_under, 5)).ravel()

    def _cross(self, step: Step, near: IntArray) -> tuple[IntArray, IntArray, FloatArray]:
        """Which moves cross a barrier, the piece that each crosses, and the share of the move past it."""
        index, piece = self._tree.query(_segments(step.start[near], step.end[near]))
        index, origin = near[index], self._barriers.start[piece]
        along = self._barriers.end[piece] - origin
        with np.errstate(divide="ignore", invalid="ignore"):  # each piece is turned to run from 0 to 1
            start, end = (step.start[index] - origin) / along, (step.end[index] - origin) / along
            past = end.imag / (end.imag - start.imag)
            crosses = (np.abs(past - 0.5) <= 0.5) & (
                np.abs((end + past * (start - end)).real - 0.5) <= 0.5001
            )
        index, first = np.unique(index[crosses], return_index=True)
        return index, piece[crosses][first], past[crosses][first]


def course_from(field: FlowField, start: complex, steps: int | None = None) -> BaseGeometry:
    """The line that water takes from a point."""
    points = [start, start, *(step.end[0] for step in islice(field.walk(np.array([start])), steps))]
    return shapely.linestrings(to_xy(np.array(points))).simplify(field.cell_ft / 2)
