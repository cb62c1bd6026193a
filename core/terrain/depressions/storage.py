"""The second pass over a DEM, which measures each depression's pond and records which cells are whose."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import FloatArray, IntArray
from ...base.progress import Progress
from ..array_cache import Arrays
from ..grid import Heights, Window
from ..regions.runs import Runs, concatenate_fields, encode_runs, runs_at
from .basin_map import BasinMap, BasinTile
from .hierarchy import DepressionTree


@dataclass(frozen=True)
class DepressionStorage:
    """The area and volume of each depression when full, those nested in it included."""

    cell_sqft: float
    cells: IntArray
    volume: FloatArray  # feet times cells
    catchment_cells: IntArray  # by basin: how many drain to it
    catchment_runs: IntArray  # and in how many runs
    pond_runs: IntArray  # of its own cells alone


def measure_storage(basin_map: BasinMap, tree: DepressionTree, progress: Progress) -> DepressionStorage:
    """Measure every pond, and cache each band's runs under ("land", band) and ("water", band)."""
    top_outlet, cache = tree.top_outlet, basin_map.cache

    def measure(band: Window) -> Arrays:
        land, water, height_sums = [], [], []
        for tile in basin_map.read_tiles(band):
            land.append(encode_runs(tile.spills.into.astype(np.int32).take(tile.basin), tile.window))
            runs, sums = _submerged_runs(tile, tree, top_outlet)
            water.append(runs)
            height_sums.append(sums)
        drained, wet = concatenate_fields(land), concatenate_fields(water)
        cache.put(("land", band), *drained)
        cache.put(("water", band), *wet)
        return wet.region, wet.end - wet.start, np.concatenate(height_sums), drained.region

    cells, height_sum = np.zeros(tree.size), np.zeros(tree.size)
    land_runs, water_runs = np.zeros(tree.basins, np.int64), np.zeros(tree.size, np.int64)
    bands = basin_map.tiling.bands(basin_map.surface.full_window)
    measured = basin_map.tiling.map_bands(cache.memoize("ponds", measure), bands, progress, "Measuring ponds")
    for pond, length, sums, basin in measured:
        np.add.at(cells, pond, length.astype(float))
        np.add.at(height_sum, pond, sums)
        np.add.at(land_runs, basin, 1)
        np.add.at(water_runs, pond, 1)
    cells = tree.totals(cells)
    volume = cells * np.where(cells > 0, tree.outlet, 0) - tree.totals(height_sum)
    cell_sqft, catchment_cells = basin_map.surface.cell_sqft, basin_map.graph.cells
    return DepressionStorage(
        cell_sqft, cells.astype(np.int64), volume, catchment_cells, land_runs, water_runs
    )


def _submerged_runs(tile: BasinTile, tree: DepressionTree, top_outlet: Heights) -> tuple[Runs, FloatArray]:
    """Runs of cells by the smallest pond that covers them, and the sum of each run's heights."""
    deep, level = tile.spills
    surface = np.where(level < top_outlet[deep], top_outlet[deep], -np.inf)
    wet = np.flatnonzero(tile.heights < surface.take(tile.basin))
    basin, height = tile.basin.take(wet), tile.heights.take(wet)
    lowest_pond = tree.innermost_above(deep, np.where(surface > -np.inf, level, np.nan))
    pond = tree.innermost_above(lowest_pond.take(basin), height)

    starts = np.ones(len(wet), bool)
    row = wet // tile.window.shape[1]
    starts[1:] = (pond[1:] != pond[:-1]) | (np.diff(wet + row) != 1)
    first = np.flatnonzero(starts)
    runs = runs_at(pond[first], wet[first], np.diff(first, append=len(wet)), tile.window)
    return runs, np.add.reduceat(height, first, dtype=np.float64)
