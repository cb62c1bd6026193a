"""The second pass over a DEM, which measures every pond and notes which cells are whose."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..base.progress import Progress
from .cells import Floats, Heights, Integers, Window
from .flooding import Flood, FloodedTile
from .nesting import Nesting
from .runs import Runs, all_runs, runs_at, runs_in


@dataclass(frozen=True)
class Ponds:
    """By depression, those nested in it included."""

    cells: Integers
    volume: Floats  # feet times cells
    last_row: Integers  # by basin: the southernmost that drains to it
    bands: list[Window]  # the flood's shelf holds ("land", band) and ("water", band), as runs


def measure_ponds(flood: Flood, nesting: Nesting, progress: Progress) -> Ponds:
    top_outlet = nesting.top_outlet

    def measure(tiles: Iterator[FloodedTile]) -> tuple[Runs, Runs, Floats]:
        land, water, height_sums = [], [], []
        for tile in tiles:
            land.append(runs_in(tile.spills.into.astype(np.int32).take(tile.basin), tile.window))
            runs, sums = _under_water(tile, nesting, top_outlet)
            water.append(runs)
            height_sums.append(sums)
        return all_runs(land), all_runs(water), np.concatenate(height_sums)

    cells, height_sum = np.zeros(nesting.size), np.zeros(nesting.size)
    last_row, bands = np.zeros(nesting.basins, np.int32), []
    for band, (land, water, sums) in flood.each_band(measure):
        progress.step(band.top / flood.ground.whole.bottom, "Measuring ponds")
        np.add.at(cells, water.owner, (water.end - water.start).astype(float))
        np.add.at(height_sum, water.owner, sums)
        np.maximum.at(last_row, land.owner, land.row)
        flood.shelf.put(("land", band), *land)
        flood.shelf.put(("water", band), *water)
        bands.append(band)
    cells = nesting.totals(cells)
    volume = cells * np.where(cells > 0, nesting.outlet, 0) - nesting.totals(height_sum)
    return Ponds(cells.astype(np.int64), volume, last_row, bands)


def _under_water(tile: FloodedTile, nesting: Nesting, top_outlet: Heights) -> tuple[Runs, Floats]:
    """Runs of cells by the smallest pond that covers them, and the sum of each run's heights."""
    deep, level = tile.spills
    surface = np.where(level < top_outlet[deep], top_outlet[deep], -np.inf)
    wet = np.flatnonzero(tile.heights < surface.take(tile.basin))
    basin, height = tile.basin.take(wet), tile.heights.take(wet)
    pond = nesting.smallest_holding(deep.take(basin), np.maximum(height, level.take(basin)))

    starts = np.ones(len(wet), bool)
    row = wet // tile.window.shape[1]
    starts[1:] = (pond[1:] != pond[:-1]) | (np.diff(wet + row) != 1)
    first = np.flatnonzero(starts)
    runs = runs_at(pond[first], wet[first], np.diff(first, append=len(wet)), tile.window)
    return runs, np.add.reduceat(height, first, dtype=np.float64)
