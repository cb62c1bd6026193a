"""Flow paths, cell by cell, over ground on which every depression that is not closed is full."""

import numpy as np

from ...base.arrays import IntArray
from ..depressions.basin_map import BasinTile
from ..depressions.watersheds import WatershedFinder
from ..grid import NEIGHBORS

_UNKNOWN, _END = -1, -2


class FlowRouter:
    """Finds flow paths by steepest descent (D8), working out each cell's direction when it is first needed.

    Cells are numbered along the rows of the grid with a border of one cell of nodata.
    """

    def __init__(self, watersheds: WatershedFinder) -> None:
        ground, closure = watersheds.basin_map.surface, watersheds.closure
        bordered = ground.full_window.padded(1)
        level = np.full(bordered.shape, np.nan, np.float32)
        drains_to = np.zeros(bordered.shape, np.min_scalar_type(len(closure.closed)))

        def paint(tile: BasinTile) -> None:
            deep, here = tile.spills.into, tile.window.slices(bordered)
            full_at = np.maximum(tile.spills.level, closure.spill_level[deep])
            level[here] = np.maximum(tile.heights, full_at.take(tile.basin))
            drains_to[here] = closure.drains_to[deep].take(tile.basin)

        watersheds.basin_map.for_each_tile(paint)
        self._width = bordered.shape[1]
        self.level, self.drains_to = level.ravel(), drains_to.ravel()
        self._outlet = closure.outlet
        self._steps = np.array([row * self._width + column for row, column in NEIGHBORS])
        self._step_ft = np.hypot(*(np.array(NEIGHBORS) * ground.cell_ft[::-1]).T)
        self._receiver = np.full(level.size, _UNKNOWN, np.int32)
        self._came_from = np.full(level.size, _UNKNOWN, np.int32)
        columns = ground.full_window.right
        upper, lower = (self.cell_at(*np.divmod(ends, columns)) for ends in ground.culverts[:2])
        self._culvert_from, self._culvert_to = np.append(upper, lower), np.append(lower, upper)

    def cell_at(self, row: IntArray | int, column: IntArray | int) -> IntArray:
        return np.asarray((row + 1) * self._width + column + 1)

    def row_and_column(self, cell: IntArray) -> tuple[IntArray, IntArray]:
        return cell // self._width - 1, cell % self._width - 1

    def cell_beyond(self, outlet: int, drains_to: int) -> int | None:
        """The lowest cell at an outlet that is on its far side."""
        piped = self._culvert_to[self._culvert_from == outlet]
        near = np.concatenate([[outlet], outlet + self._steps, piped])
        near = near[(self.drains_to[near] == drains_to) & ~np.isnan(self.level[near])]
        return int(near[np.argmin(self.level[near])]) if len(near) else None

    def paths(self, starts: IntArray) -> list[IntArray]:
        """The cells from each start to a closed watershed's pond, or to the edge of the data."""
        heads = np.unique(starts)
        while len(heads := heads[self._receiver[heads] == _UNKNOWN]):
            receiver = self._steepest_descent(heads)
            self._receiver[heads] = receiver
            across = [self._cross_flat(cell) for cell in heads[receiver == _UNKNOWN].tolist()]
            heads = np.unique(np.append(receiver[receiver >= 0], np.array(across, int)))
        following = memoryview(self._receiver.data)
        paths = []
        for cell in starts.tolist():
            path = [cell]
            while (cell := following[cell]) >= 0:
                path.append(cell)
            paths.append(np.array(path))
        return paths

    def _steepest_descent(self, cells: IntArray, *, anywhere: bool = False) -> IntArray:
        """The steepest way down from each cell within its watershed: a cell, _END or _UNKNOWN."""
        around, level, own = cells[:, None] + self._steps, self.level[cells], self.drains_to[cells]
        slope = (level[:, None] - self.level[around]) / self._step_ft
        ends = np.isnan(slope).any(axis=1) | (level < self._outlet[own])
        if not anywhere:
            slope[self.drains_to[around] != own[:, None]] = 0
        steepest = (np.arange(len(cells)), slope.argmax(axis=1))
        receiver = np.where(slope[steepest] > 0, around[steepest], _UNKNOWN)
        for index, end in zip(*self._through_culverts(cells), strict=True):
            lower = self.level[end] < level[index] and (anywhere or self.drains_to[end] == own[index])
            if lower and receiver[index] == _UNKNOWN:
                receiver[index] = end
        return np.where(ends, _END, receiver)

    def _through_culverts(self, cells: IntArray) -> tuple[IntArray, IntArray]:
        """The index of each cell that is a culvert's end, and its other end."""
        index, pipe = np.nonzero(cells[:, None] == self._culvert_from)
        return index, self._culvert_to[pipe]

    def _cross_flat(self, start: int) -> int:
        """Lay the shortest way over level water to its outlet, and give the cell to go on from."""
        if self._receiver[start] != _UNKNOWN:
            return start
        # A full depression's only way out can lie over the land of a closed one nested in it.
        for anywhere in (False, True):
            if path := self._search_flat(start, anywhere):
                *crossed, last, receiver = path
                self._receiver[crossed] = [*crossed[1:], last] if crossed else []
                if self._receiver[last] == _UNKNOWN:
                    self._receiver[last] = receiver
                return receiver if receiver >= 0 else last
        raise AssertionError("Every flat has a way down or out.")

    def _search_flat(self, start: int, anywhere: bool) -> list[int]:
        """The cells from `start` to the first that has a way on, then that way. Empty if there is none."""
        frontier, searched, path = np.array([start]), [], []
        self._came_from[start] = start
        while len(frontier):
            searched.append(frontier)
            known = self._receiver[frontier]
            receiver = np.where(known == _UNKNOWN, self._steepest_descent(frontier, anywhere=anywhere), known)
            if len(exits := np.flatnonzero(receiver != _UNKNOWN)):
                row, column = np.divmod(frontier[exits], self._width)
                nearest = exits[np.hypot(row - start // self._width, column - start % self._width).argmin()]
                path = [int(receiver[nearest]), int(frontier[nearest])]
                while path[-1] != start:
                    path.append(int(self._came_from[path[-1]]))
                break
            index, ends = self._through_culverts(frontier)
            # Steps along rows and columns come first, so that they are preferred to diagonals.
            steps = np.append(self._steps[0::2], self._steps[1::2])
            sources = np.append(np.tile(frontier, len(steps)), frontier[index])
            cells = np.append(steps[:, None] + frontier, ends)
            new = (self.level[cells] == self.level[start]) & (self._came_from[cells] == _UNKNOWN)
            if not anywhere:
                new &= self.drains_to[cells] == self.drains_to[start]
            frontier, first = np.unique(cells[new], return_index=True)
            self._came_from[frontier] = sources[new][first]
        self._came_from[np.concatenate(searched)] = _UNKNOWN
        return path[::-1]
