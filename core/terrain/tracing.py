"""Following runoff cell by cell, over ground whose open depressions are full."""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import IntArray
from .cells import NEIGHBOURS
from .flooding import FloodedTile
from .watersheds import Watersheds

_UNKNOWN, _END = -1, -2


class Runoff:
    """Cells are numbered along the rows of the ground with a border of one cell, which has no data."""

    def __init__(self, watersheds: Watersheds) -> None:
        ground, closure = watersheds.flood.ground, watersheds.closure
        bordered = ground.whole.grown(1)
        level = np.full(bordered.shape, np.nan, np.float32)
        drains_to = np.zeros(bordered.shape, np.min_scalar_type(len(closure.closed)))

        def paint(tiles: Iterator[FloodedTile]) -> None:
            for tile in tiles:
                deep, here = tile.spills.into, tile.window.slices(bordered)
                full_at = np.maximum(tile.spills.level, closure.full_at[deep])
                level[here] = np.maximum(tile.heights, full_at.take(tile.basin))
                drains_to[here] = closure.drains_to[deep].take(tile.basin)

        for _ in watersheds.flood.each_band(paint):
            pass
        self._width = bordered.shape[1]
        self.level, self.drains_to = level.ravel(), drains_to.ravel()
        self._outlet = closure.outlet
        self._steps = np.array([row * self._width + column for row, column in NEIGHBOURS])
        self._step_ft = np.hypot(*(np.array(NEIGHBOURS) * ground.cell_ft[::-1]).T)
        self._next = np.full(level.size, _UNKNOWN, np.int32)
        self._came_from = np.full(level.size, _UNKNOWN, np.int32)
        upper, lower = (self.cell_at(*np.divmod(ends, ground.whole.right)) for ends in ground.culverts[:2])
        self._pipe_from, self._pipe_to = np.append(upper, lower), np.append(lower, upper)

    def cell_at(self, row: IntArray | int, column: IntArray | int) -> IntArray:
        return np.asarray((row + 1) * self._width + column + 1)

    def row_and_column(self, cell: IntArray) -> tuple[IntArray, IntArray]:
        return cell // self._width - 1, cell % self._width - 1

    def beyond(self, outlet: int, drains_to: int) -> int | None:
        """The lowest cell at an outlet that is on its far side."""
        near = np.concatenate([[outlet], outlet + self._steps, self._pipe_to[self._pipe_from == outlet]])
        near = near[(self.drains_to[near] == drains_to) & ~np.isnan(self.level[near])]
        return int(near[np.argmin(self.level[near])]) if len(near) else None

    def paths(self, starts: IntArray) -> list[IntArray]:
        """From each start to a closed watershed's pond or to the edge of the data."""
        heads = np.unique(starts)
        while len(heads := heads[self._next[heads] == _UNKNOWN]):
            onward = self._downhill(heads)
            self._next[heads] = onward
            across = [self._cross_flat(cell) for cell in heads[onward == _UNKNOWN].tolist()]
            heads = np.unique(np.append(onward[onward >= 0], np.array(across, int)))
        following = memoryview(self._next.data)
        paths = []
        for cell in starts.tolist():
            path = [cell]
            while (cell := following[cell]) >= 0:
                path.append(cell)
            paths.append(np.array(path))
        return paths

    def _downhill(self, cells: IntArray, *, anywhere: bool = False) -> IntArray:
        """The steepest way down from each cell within its watershed: a cell, _END or _UNKNOWN."""
        around, level, own = cells[:, None] + self._steps, self.level[cells], self.drains_to[cells]
        slope = (level[:, None] - self.level[around]) / self._step_ft
        ends = np.isnan(slope).any(axis=1) | (level < self._outlet[own])
        if not anywhere:
            slope[self.drains_to[around] != own[:, None]] = 0
        steepest = (np.arange(len(cells)), slope.argmax(axis=1))
        onward = np.where(slope[steepest] > 0, around[steepest], _UNKNOWN)
        for index, end in zip(*self._piped(cells), strict=True):
            lower = self.level[end] < level[index] and (anywhere or self.drains_to[end] == own[index])
            if lower and onward[index] == _UNKNOWN:
                onward[index] = end
        return np.where(ends, _END, onward)

    def _piped(self, cells: IntArray) -> tuple[IntArray, IntArray]:
        """The index of each cell that is a culvert's end, and its other end."""
        index, pipe = np.nonzero(cells[:, None] == self._pipe_from)
        return index, self._pipe_to[pipe]

    def _cross_flat(self, start: int) -> int:
        """Lay the shortest way over level water to its outlet, and give the cell to go on from."""
        if self._next[start] != _UNKNOWN:
            return start
        # A full depression's only way out can lie over the land of a closed one nested in it.
        for anywhere in (False, True):
            if way := self._search_flat(start, anywhere):
                *crossed, last, onward = way
                self._next[crossed] = [*crossed[1:], last] if crossed else []
                if self._next[last] == _UNKNOWN:
                    self._next[last] = onward
                return onward if onward >= 0 else last
        raise AssertionError("Every flat has a way down or out.")

    def _search_flat(self, start: int, anywhere: bool) -> list[int]:
        """The cells from `start` to the first that has a way on, then that way. Empty if there is none."""
        ring, searched, way = np.array([start]), [], []
        self._came_from[start] = start
        while len(ring):
            searched.append(ring)
            known = self._next[ring]
            onward = np.where(known == _UNKNOWN, self._downhill(ring, anywhere=anywhere), known)
            if len(exits := np.flatnonzero(onward != _UNKNOWN)):
                row, column = np.divmod(ring[exits], self._width)
                nearest = exits[np.hypot(row - start // self._width, column - start % self._width).argmin()]
                way = [int(onward[nearest]), int(ring[nearest])]
                while way[-1] != start:
                    way.append(int(self._came_from[way[-1]]))
                break
            index, ends = self._piped(ring)
            # Steps along rows and columns come first, so that they are preferred to diagonals.
            steps = np.append(self._steps[0::2], self._steps[1::2])
            sources = np.append(np.tile(ring, len(steps)), ring[index])
            cells = np.append(steps[:, None] + ring, ends)
            new = (self.level[cells] == self.level[start]) & (self._came_from[cells] == _UNKNOWN)
            if not anywhere:
                new &= self.drains_to[cells] == self.drains_to[start]
            ring, first = np.unique(cells[new], return_index=True)
            self._came_from[ring] = sources[new][first]
        self._came_from[np.concatenate(searched)] = _UNKNOWN
        return way[::-1]
