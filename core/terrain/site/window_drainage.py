"""A site's closed watersheds and flow paths within one window of a DEM, in the DEM's coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...base.arrays import BoolArray, FloatArray, IntArray
from ...base.progress import Progress
from ...model.notes import Note
from ...model.terrain import PathEnding
from ..array_cache import ArrayCache
from ..criteria import WatershedCriteria
from ..depressions.basin_map import FlowSurface
from ..depressions.closure import OPEN, ClosedDepressions
from ..depressions.culverts import snap_culverts
from ..depressions.watersheds import Watershed, WatershedFinder
from ..elevation.sampling import cell_coverage, cells_along
from ..elevation.units import cell_size_ft
from ..grid import Grid, Heights, array_reader
from ..nodata.coverage import DataCoverage, scan_coverage
from ..tiling import Tiling
from .flow_paths import FlowRouter

# Overflow that has fallen this far is taken not to back up over the outlet that it came from.
_OVERFLOW_FALL_FT = 30.0
_STREAM_REACH_FT = 30.0  # a mapped stream can lie this far from the DEM's channel
_START_POINTS = 120  # about this many places on the site, and as many on its disturbed area, are traced


@dataclass(frozen=True)
class FlowPath:
    """The way that water takes from one start, and how it ends."""

    points: FloatArray  # x and y, from the start
    last_on_site: int  # the index of the last point that is on the site
    ending: PathEnding  # LEAVES_DEM stands for any edge of the window's data
    target: int  # the closed watershed's id, or the stream's index
    end_level_ft: float  # the water's level at the end
    disturbed: bool = False  # starts on disturbed ground


@dataclass(frozen=True)
class WindowDrainage:
    """What one window shows of a site's drainage."""

    grid: Grid
    coverage: DataCoverage
    containing: list[Watershed]  # those that some of the site is in, outermost first
    receiving: list[Watershed]  # those that take their overflow in the storm
    flow_paths: list[FlowPath]
    overflow: list[tuple[Watershed, FlowPath]]  # where each outermost one's overflow finally goes
    notes: list[Note]

    @property
    def overflow_that_may_back_up(self) -> list[FlowPath]:
        outlets = ((watershed.depression.outlet_ft, path) for watershed, path in self.overflow)
        return [path for outlet_ft, path in outlets if path.end_level_ft > outlet_ft - _OVERFLOW_FALL_FT]


def find_window_drainage(
    heights: Heights,
    grid: Grid,
    site: BaseGeometry,
    disturbed: BaseGeometry,
    culverts: Sequence[BaseGeometry],
    streams: Sequence[BaseGeometry],
    criteria: WatershedCriteria,
    progress: Progress,
) -> WindowDrainage | None:
    """Find the site's closed watersheds and flow paths. None where the window has no data.

    `site` includes `disturbed`, and `heights` is changed. Water that reaches one of the `streams` has left,
    so a bridge downstream does not make a pond.
    """
    tiling, cell_ft, read = Tiling(), cell_size_ft(grid), array_reader(heights)
    coverage = scan_coverage(read, grid, cell_ft, tiling, progress.part(0, 0.05))
    if coverage is None:
        return None
    if len(coverage.void_shapes):
        heights[:] = coverage.voids.read(grid.full_window)
    passes, notes = snap_culverts(culverts, read, grid, cell_ft, tiling)
    if streams:
        heights[cells_along(np.array(streams, object), grid)] = np.nan

    with ArrayCache(tiling) as cache:
        ground = FlowSurface(read, grid.full_window, cell_ft, passes)
        watersheds = WatershedFinder(ground, criteria, tiling, cache, progress.part(0.05, 0.8))
        closure, router = watersheds.closure, FlowRouter(watersheds)
        on_site, on_disturbed = _cells_under(site, grid, router), _cells_under(disturbed, grid, router)
        holding = _with_parents(np.unique(router.drains_to[on_site]).tolist(), closure)
        receiving = _receiving_ids(holding, closure, criteria)
        batches = watersheds.delineate(grid, coverage, progress.part(0.8, 0.9), holding + receiving)
        outlined = {watershed.depression.id: watershed for batch in batches for watershed in batch}

    progress.step(0.9, "Following the runoff")
    reach = _STREAM_REACH_FT * grid.cell_x / cell_ft[0]
    follower = _PathFollower(router, grid, shapely.STRtree(streams), reach, on_site, on_disturbed)
    starts = np.union1d(_start_cells(on_site, router), _start_cells(on_disturbed, router))
    overflow = [
        (outlined[number], path)
        for number in holding
        if closure.outermost[number] == number
        for path in follower.follow(_last_overflow(number, closure, router, grid))
    ]
    containing, below = [outlined[number] for number in holding], [outlined[number] for number in receiving]
    paths = follower.follow(starts)
    return WindowDrainage(grid, coverage, containing, below, paths, overflow, [*coverage.notes, *notes])


def _cells_under(shape: BaseGeometry, grid: Grid, router: FlowRouter) -> IntArray:
    """The cells with data that a shape touches, in order."""
    if shape.is_empty or not (window := grid.window_over(shape).intersection(grid.full_window)).cells:
        return np.empty(0, np.int64)
    row, column = np.nonzero(cell_coverage(shape, grid.subgrid(window)) > 1e-4)
    cells = router.cell_at(row + window.top, column + window.left)
    return cells[~np.isnan(router.level[cells])]


def _start_cells(cells: IntArray, router: FlowRouter) -> IntArray:
    """A lattice of cells, with the highest in each watershed so that none is missed."""
    row, column = router.row_and_column(cells)
    spacing = max(int((len(cells) / _START_POINTS) ** 0.5), 1)
    on_lattice = (row % spacing == spacing // 2) & (column % spacing == spacing // 2)
    downward = cells[np.argsort(-router.level[cells], kind="stable")]
    return np.append(cells[on_lattice], downward[np.unique(router.drains_to[downward], return_index=True)[1]])


def _with_parents(ids: list[int], closure: ClosedDepressions) -> list[int]:
    lineage: set[int] = set()
    for number in ids:
        while number != OPEN and number not in lineage:
            lineage.add(number)
            number = int(closure.parents[number])
    return sorted(lineage)


def _receiving_ids(holding: list[int], closure: ClosedDepressions, criteria: WatershedCriteria) -> list[int]:
    """The other outermost watersheds that take the overflow of the site's in the storm."""
    held = (closure.closed[number - 1] for number in holding if closure.parents[number] == OPEN)
    spilling = [pond.id for pond in held if not criteria.holds_storm(pond.watershed_sqft, pond.storage_cuft)]
    return sorted(set(closure.outermost[closure.overflows_to[spilling]].tolist()) - {OPEN, *holding})


def _last_overflow(number: int, closure: ClosedDepressions, router: FlowRouter, grid: Grid) -> IntArray:
    """Where water that overflows a closed watershed, and each one below it, comes onto open ground."""
    passed = {OPEN, number}
    while (downstream := int(closure.outermost[closure.overflows_to[number]])) not in passed:
        passed.add(number := downstream)
    outlet = int(router.cell_at(*divmod(closure.closed[number - 1].outlet_cell, grid.columns)))
    start = router.cell_beyond(outlet, OPEN)
    return np.array([] if start is None else [start], np.int64)


@dataclass(frozen=True)
class _PathFollower:
    """Turns paths of cells into flow paths with an ending. Each stops at the first stream that it meets."""

    router: FlowRouter
    grid: Grid
    streams: shapely.STRtree
    reach: float  # within which a path is near a stream
    site: IntArray
    disturbed: IntArray

    def follow(self, starts: IntArray) -> list[FlowPath]:
        return [self._describe(path) for path in self.router.paths(starts)]

    def _describe(self, path: IntArray) -> FlowPath:
        row, column = self.router.row_and_column(path)
        points = np.column_stack(self.grid.to_map(column + 0.5, row + 0.5))
        target = int(self.router.drains_to[path[-1]])
        ending = PathEnding.LEAVES_DEM if target == OPEN else PathEnding.CLOSED_WATERSHED
        if target == OPEN and (met := self._meets_stream(points)) is not None:
            path, last = path[: met + 1], shapely.Point(points[met])
            ending, target = PathEnding.TROUT_STREAM, int(self.streams.query_nearest(last).min())
            bank = shapely.shortest_line(last, self.streams.geometries[target]).coords[-1]
            points = np.vstack([points[: met + 1], bank])
        on_site = int(np.flatnonzero(_is_in_sorted(path, self.site)).max(initial=0))
        disturbed = bool(_is_in_sorted(path[:1], self.disturbed)[0])
        return FlowPath(points, on_site, ending, target, float(self.router.level[path[-1]]), disturbed)

    def _meets_stream(self, points: FloatArray) -> int | None:
        """The index of the point at which a path runs into a stream, or else first comes near one."""
        touching = 2.2 * max(self.grid.cell_x, self.grid.cell_y)  # a path ends beside a stream's cell
        if len(self.streams.query(shapely.Point(points[-1]), "dwithin", touching)):
            return len(points) - 1
        reach = max(self.reach, touching)
        if len(points) > 1 and not len(self.streams.query(shapely.LineString(points), "dwithin", reach)):
            return None
        near = self.streams.query(shapely.points(points), "dwithin", reach)[0]
        return int(near.min()) if len(near) else None


def _is_in_sorted(cells: IntArray, ordered: IntArray) -> BoolArray:
    return np.searchsorted(ordered, cells, "right") > np.searchsorted(ordered, cells, "left")
