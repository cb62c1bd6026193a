"""The second pass over a DEM, which measures every pond and notes which cells are whose."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import FloatArray, IntArray
from ..base.progress import Progress
from .array_cache import Arrays
from .cells import Heights, Window
from .flooding import Flood, FloodedTile
from .nesting import Nesting
from .runs import Runs, concatenate_fields, runs_at, runs_in


@dataclass(frozen=True)
class Ponds:
    """By depression, those nested in it included."""

    cells: IntArray
    volume: FloatArray  # feet times cells
    land_runs: IntArray  # by basin: how many runs of cells drain to it
    water_runs: IntArray  # of its own cells alone


def measure_ponds(flood: Flood, nesting: Nesting, progress: Progress) -> Ponds:
    """Leaves ("land", band) and ("water", band) on the flood's shelf, as runs."""
    top_outlet, shelf = nesting.top_outlet, flood.shelf

    def measure(band: Window) -> Arrays:
        land, water, height_sums = [], [], []
        for tile in flood.flooded(band):
            land.append(runs_in(tile.spills.into.astype(np.int32).take(tile.basin), tile.window))
            runs, sums = _under_water(tile, nesting, top_outlet)
            water.append(runs)
            height_sums.append(sums)
        drained, wet = concatenate_fields(land), concatenate_fields(water)
        shelf.put(("land", band), *drained)
        shelf.put(("water", band), *wet)
        return wet.owner, wet.end - wet.start, np.concatenate(height_sums), drained.owner

    cells, height_sum = np.zeros(nesting.size), np.zeros(nesting.size)
    land_runs, water_runs = np.zeros(nesting.basins, np.int64), np.zeros(nesting.size, np.int64)
    bands = flood.tiling.bands(flood.ground.whole)
    measured = flood.tiling.map_bands(shelf.once("ponds", measure), bands, progress, "Measuring ponds")
    for pond, length, sums, basin in measured:
        np.add.at(cells, pond, length.astype(float))
        np.add.at(height_sum, pond, sums)
        np.add.at(land_runs, basin, 1)
        np.add.at(water_runs, pond, 1)
    cells = nesting.totals(cells)
    volume = cells * np.where(cells > 0, nesting.outlet, 0) - nesting.totals(height_sum)
    return Ponds(cells.astype(np.int64), volume, land_runs, water_runs)


def _under_water(tile: FloodedTile, nesting: Nesting, top_outlet: Heights) -> tuple[Runs, FloatArray]:
    """Runs of cells by the smallest pond that covers them, and the sum of each run's heights."""
    deep, level = tile.spills
    surface = np.where(level < top_outlet[deep], top_outlet[deep], -np.inf)
    wet = np.flatnonzero(tile.heights < surface.take(tile.basin))
    basin, height = tile.basin.take(wet), tile.heights.take(wet)
    lowest_pond = nesting.smallest_holding(deep, np.where(surface > -np.inf, level, np.nan))
    pond = nesting.smallest_holding(lowest_pond.take(basin), height)

    starts = np.ones(len(wet), bool)
    row = wet // tile.window.shape[1]
    starts[1:] = (pond[1:] != pond[:-1]) | (np.diff(wet + row) != 1)
    first = np.flatnonzero(starts)
    runs = runs_at(pond[first], wet[first], np.diff(first, append=len(wet)), tile.window)
    return runs, np.add.reduceat(height, first, dtype=np.float64)
