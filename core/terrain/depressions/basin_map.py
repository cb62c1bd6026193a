"""The first pass over a DEM, which reduces it to its deep basins and records how each cell drains to one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ...base.arrays import IntArray
from ...base.progress import SILENT, Progress
from ..array_cache import ArrayCache
from ..grid import CellSize, HeightReader, Heights, Window, array_reader
from ..tiling import Tiling, map_in_threads
from .graph import BasinGraph, Spills
from .stitching import NO_CULVERTS, BasinPatch, CulvertPasses, Stitcher


@dataclass(frozen=True)
class FlowSurface:
    """The heights that water flows over, with any culverts. Water leaves wherever it meets nodata."""

    read: HeightReader
    full_window: Window
    cell_ft: CellSize
    culverts: CulvertPasses = NO_CULVERTS

    @property
    def cell_sqft(self) -> float:
        return self.cell_ft[0] * self.cell_ft[1]


@dataclass(frozen=True)
class BasinTile:
    """One tile's heights, with the basin of each cell."""

    window: Window
    heights: Heights
    basin: IntArray  # of each cell
    spills: Spills  # of each basin, into the deep ones


class BasinMap:
    """The basin of every cell of a DEM, found a tile at a time and kept in the cache.

    `graph` holds the basins at least `depth_ft` deep; every shallower one has spilled into them.
    """

    def __init__(
        self, ground: FlowSurface, depth_ft: float, tiling: Tiling, cache: ArrayCache, progress: Progress
    ) -> None:
        self.surface, self.tiling, self.cache = ground, tiling, cache
        self._stitcher = Stitcher(ground.full_window.right, ground.cell_ft, depth_ft, ground.culverts)
        # A row of blocks at a time joins all that lies north of it, so only one row's rims are ever held.
        rows = ground.full_window.split(tiling.block_cells, ground.full_window.right)
        north: list[BasinPatch] = []
        for row in rows:
            patches = [self._cached_block(block, progress) for block in self._blocks(row)]
            spills, patch = self._stitcher.join_block([*patches, *north], row._replace(top=0))
            for piece, piece_spills in zip([*self._blocks(row), "north"], spills, strict=False):
                cache.put(("in row", row, piece), *piece_spills)
            north = [patch]
        (to_whole,), graph = self._stitcher.join_all(north)
        self.graph: BasinGraph = graph
        for row in reversed(rows):
            for block in self._blocks(row):
                in_row = Spills(*cache.get(("in row", row, block)))
                cache.put(("in whole", block.top, block.left), *in_row.then(to_whole))
            if row.top:
                to_whole = Spills(*cache.get(("in row", row, "north"))).then(to_whole)

    def for_each_tile(self, work: Callable[[BasinTile], None]) -> None:
        """Go over the DEM again, in threads, giving `work` each tile."""

        def work_on_band(band: Window) -> None:
            for tile in self.read_tiles(band):
                work(tile)

        list(map_in_threads(work_on_band, self.tiling.bands(self.surface.full_window), self.tiling.threads))

    def _blocks(self, row: Window) -> list[Window]:
        return row.split(self.tiling.block_cells, self.tiling.block_cells)

    def _cached_block(self, block: Window, progress: Progress) -> BasinPatch:
        whole = self.surface.full_window
        before = block.top * whole.right + block.left * block.shape[0]
        progress = progress.part(before / whole.cells, (before + block.cells) / whole.cells)
        build = self.cache.memoize("patch", lambda block: self._build_block(block, progress).arrays)
        return BasinPatch.from_arrays(build(block))

    def _build_block(self, block: Window, progress: Progress) -> BasinPatch:
        bands = self.tiling.bands(block)
        built = self.tiling.map_bands(self._build_band, bands, progress, "Finding depressions")
        patches = [patch for band in built for patch in band]
        spills, patch = self._stitcher.join_block(patches, block)
        for tile, tile_spills in zip(self.tiling.tiles(block), spills, strict=True):
            self.cache.put(("in block", tile), tile_spills.into.astype(np.int32), tile_spills.level)
        return patch

    def _build_band(self, band: Window) -> list[BasinPatch]:
        around = band.padded(1)
        heights, patches = self.surface.read(around), []
        for tile in self.tiling.tiles(band):
            basin, spills, patch = self._stitcher.build_tile(heights[tile.padded(1).slices(around)], tile)
            self.cache.put(("in tile", tile), basin, spills.into.astype(basin.dtype), spills.level)
            patches.append(patch)
        return patches

    def read_tiles(self, band: Window) -> Iterator[BasinTile]:
        """Read a band again, giving each of its tiles with its basins."""
        heights = self.surface.read(band)
        block_top = band.top - band.top % self.tiling.block_cells
        in_whole = Spills(*self.cache.get(("in whole", block_top, band.left)))
        for tile in self.tiling.tiles(band):
            basin, *in_tile = self.cache.get(("in tile", tile))
            in_block = Spills(*self.cache.get(("in block", tile)))
            spills = Spills(*in_tile).then(in_block.then(in_whole))
            yield BasinTile(tile, heights[tile.slices(band)], basin, spills)


def fill_depressions(heights: Heights, tiling: Tiling | None = None) -> Heights:
    """The heights with every depression filled to its spill level."""
    tiling = tiling or Tiling()
    ground = FlowSurface(array_reader(heights), Window(0, 0, *heights.shape), (1.0, 1.0))
    filled = np.empty(heights.shape, np.float32)

    def paint(tile: BasinTile) -> None:
        level = tile.spills.level.take(tile.basin)
        np.maximum(tile.heights, level, out=filled[tile.window.slices(ground.full_window)])

    with ArrayCache(tiling) as cache:
        BasinMap(ground, np.inf, tiling, cache, SILENT).for_each_tile(paint)
    return filled
