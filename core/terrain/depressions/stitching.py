"""Joining the basin graphs of neighboring tiles into blocks, and of blocks into the whole DEM."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...base.arrays import BoolArray, IntArray
from ...base.graphs import label_trees
from ..array_cache import Arrays
from ..grid import CellSize, Heights, Window
from ..regions.runs import concatenate_fields
from .basins import find_basins
from .graph import OUTSIDE, PLACES_PER_CELL, BasinGraph, Passes, Spills, spill_shallow_basins

_CULVERT_PLACE = PLACES_PER_CELL - 1


class CulvertPasses(NamedTuple):
    """Passes between cells that are not neighbors, each at the height of its upper end."""

    upper: IntArray
    lower: IntArray
    height: Heights

    @property
    def ends(self) -> IntArray:
        return np.concatenate([self.upper, self.lower])


NO_CULVERTS = CulvertPasses(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.float32))


class BorderCells(NamedTuple):
    """Cells where water crosses between patches, by their number in the whole DEM, with their basins."""

    cell: IntArray
    basin: IntArray

    def select(self, which: IntArray | BoolArray) -> "BorderCells":
        return BorderCells(self.cell[which], self.basin[which])

    def relabel(self, into: IntArray) -> "BorderCells":
        return BorderCells(self.cell, into[self.basin])


@dataclass(frozen=True)
class BasinPatch:
    """The basin graph of a piece of the DEM, with the cells by which it connects to the rest."""

    graph: BasinGraph
    rim: BorderCells  # its own cells that other pieces or culverts may lead to
    halo: BorderCells  # other pieces' cells that it leads to

    @property
    def arrays(self) -> Arrays:
        """The patch as flat arrays, for the cache."""
        return (self.graph.invert, self.graph.cells, *self.graph.passes, *self.rim, *self.halo)

    @staticmethod
    def from_arrays(arrays: Arrays) -> "BasinPatch":
        graph = BasinGraph(arrays[0], arrays[1], Passes(*arrays[2:6]))
        return BasinPatch(graph, BorderCells(*arrays[6:8]), BorderCells(*arrays[8:]))


@dataclass(frozen=True)
class Stitcher:
    """Builds and joins patches, letting each basin shallower than `depth_ft` spill as soon as it can."""

    columns: int
    cell_ft: CellSize
    depth_ft: float
    culverts: CulvertPasses

    def build_tile(self, heights: Heights, tile: Window) -> tuple[IntArray, Spills, BasinPatch]:
        """From the heights of a tile and its halo: each cell's basin, where each spills, and the patch."""
        labels, graph = find_basins(heights, tile, self.columns, self.cell_ft)
        around = tile.padded(1)

        def border_cells(row: IntArray, column: IntArray) -> BorderCells:
            return BorderCells(row * self.columns + column, labels[row - around.top, column - around.left])

        end_row, end_column = np.divmod(self.culverts.ends, self.columns)
        here = tile.contains(end_row, end_column)
        row, column = _border(tile)
        rim = border_cells(np.append(row, end_row[here]), np.append(column, end_column[here]))
        halo = border_cells(*_border(around))
        spills, patch = self._contract_interior(graph, rim, halo.select(halo.basin != OUTSIDE))
        return labels[1:-1, 1:-1].astype(np.min_scalar_type(graph.size)), spills, patch

    def join_block(self, patches: list[BasinPatch], block: Window) -> tuple[list[Spills], BasinPatch]:
        """Join the patches that fill a block. Also gives where the basins of each patch spill."""
        joined, into = _join(patches)
        row, column = np.divmod(joined.rim.cell, self.columns)
        needed = ~block.padded(-1).contains(row, column) | np.isin(joined.rim.cell, self.culverts.ends)
        spills, patch = self._contract_interior(joined.graph, joined.rim.select(needed), joined.halo)
        return [Spills(spills.into[own], spills.level[own]) for own in into], patch

    def join_all(self, patches: list[BasinPatch]) -> tuple[list[Spills], BasinGraph]:
        """Join every block and add the culverts, which leaves only the deep basins."""
        joined, into = _join(patches)
        rim = joined.rim
        upper, lower = (rim.basin[np.searchsorted(rim.cell, ends)] for ends in self.culverts[:2])
        place = self.culverts.upper * PLACES_PER_CELL + _CULVERT_PLACE
        culverts = Passes(upper, lower, self.culverts.height, place).select(np.flatnonzero(upper != lower))
        graph = replace(joined.graph, passes=_sort_by_place([joined.graph.passes, culverts]))
        graph, spills = spill_shallow_basins(graph, np.arange(graph.size) == OUTSIDE, self.depth_ft)
        return [Spills(spills.into[own], spills.level[own]) for own in into], graph

    def _contract_interior(
        self, graph: BasinGraph, rim: BorderCells, halo: BorderCells
    ) -> tuple[Spills, BasinPatch]:
        frozen = np.zeros(graph.size, bool)
        frozen[OUTSIDE] = frozen[rim.basin] = frozen[halo.basin] = True
        graph, spills = spill_shallow_basins(graph, frozen, self.depth_ft)
        return spills, BasinPatch(graph, rim.relabel(spills.into), halo.relabel(spills.into))


def _border(window: Window) -> tuple[IntArray, IntArray]:
    """The rows and columns of a window's outermost cells."""
    across = np.arange(window.left, window.right, dtype=np.int64)
    down = np.arange(window.top + 1, window.bottom - 1, dtype=np.int64)
    rows = [np.full_like(across, window.top), np.full_like(across, window.bottom - 1), down, down]
    columns = [across, across, np.full_like(down, window.left), np.full_like(down, window.right - 1)]
    return np.concatenate(rows), np.concatenate(columns)


def _join(patches: list[BasinPatch]) -> tuple[BasinPatch, list[IntArray]]:
    """One patch, with its rim in order of cell, and the new numbers of each old patch's basins."""
    starts = np.cumsum([0] + [patch.graph.size for patch in patches])
    placed = list(zip(patches, starts, strict=False))
    rim = concatenate_fields([each.rim._replace(basin=each.rim.basin + start) for each, start in placed])
    halo = concatenate_fields([each.halo._replace(basin=each.halo.basin + start) for each, start in placed])
    rim = rim.select(np.argsort(rim.cell, kind="stable"))

    at = np.searchsorted(rim.cell, halo.cell).clip(max=len(rim.cell) - 1)
    met = rim.cell[at] == halo.cell
    pointer = np.arange(starts[-1])
    pointer[halo.basin[met]] = rim.basin[at[met]]
    pointer[starts[:-1]] = OUTSIDE
    roots, into = label_trees(pointer)

    passes = [
        patch.graph.passes._replace(near=patch.graph.passes.near + start, far=patch.graph.passes.far + start)
        for patch, start in placed
    ]
    invert = np.concatenate([patch.graph.invert for patch in patches])
    cells = np.concatenate([patch.graph.cells for patch in patches])
    graph = BasinGraph(invert, cells, _sort_by_place(passes)).merge(into, len(roots))
    return BasinPatch(graph, rim.relabel(into), halo.select(~met).relabel(into)), np.split(into, starts[1:-1])


def _sort_by_place(parts: list[Passes]) -> Passes:
    passes = concatenate_fields(parts)
    return passes.select(np.argsort(passes.place, kind="stable"))
