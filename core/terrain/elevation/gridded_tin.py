"""A TIN read as a DEM is, to be compared with one."""

import math

import numpy as np
import shapely

from ...base.arrays import FloatArray, IntArray
from ...gis.tin import Tin, gradients
from ...gis.units import COUNTY_CRS
from ..grid import Grid, Heights, Window
from ..regions.runs import expand_ranges
from .dem import Dem

_FINEST_CELL_FT = 0.5
_MAX_CELLS = 4_000_000  # over the work
_EDGE_TOLERANCE = 1e-9


class GriddedTin(Dem):
    """A TIN rasterized on demand, with cells as fine as the area of the work allows."""

    def __init__(self, tin: Tin, work_sqft: float) -> None:
        west, south, east, north = tin.bounds
        cell = _FINEST_CELL_FT * math.ceil(math.sqrt(max(work_sqft, 1) / _MAX_CELLS) / _FINEST_CELL_FT)
        west, north = math.floor(west), math.ceil(north)
        rows, columns = math.ceil((north - south) / cell), math.ceil((east - west) / cell)
        grid = Grid(west, north, cell, cell, rows, columns, COUNTY_CRS)
        super().__init__(f"'{tin.name}'", grid, [], [], float(tin.faces[0, 0, 2]), False, [])
        self._tin = tin

    def read(self, window: Window) -> Heights:
        """Rasterize a window. Each face fills, row by row, the cells whose centers it holds."""
        heights = np.full(window.shape, np.nan, np.float32)
        grid = self.grid.subgrid(window)
        faces = self._tin.faces_near(shapely.envelope(grid.outline()))
        faces[:, :, 0], faces[:, :, 1] = np.subtract(grid.to_cells(faces[:, :, 0], faces[:, :, 1]), 0.5)
        face, row = _integers_between(faces[:, :, 1].min(axis=1), faces[:, :, 1].max(axis=1), grid.rows)
        starts, ends = faces[face], np.roll(faces, 1, axis=1)[face]
        with np.errstate(divide="ignore", invalid="ignore"):
            along = (row[:, None] - starts[:, :, 1]) / (ends - starts)[:, :, 1]
            is_crossed = np.abs(along - 0.5) <= 0.5 + _EDGE_TOLERANCE
            crossings = starts[:, :, 0] + along * (ends - starts)[:, :, 0]
        west = crossings.min(axis=1, where=is_crossed, initial=grid.columns)
        east = crossings.max(axis=1, where=is_crossed, initial=-1)
        span, column = _integers_between(west, east, grid.columns)
        face, row = face[span], row[span]
        across, down = gradients(faces, faces[:, :, 2])
        x, y, height = faces[face, 0].T
        heights[row, column] = height + across[face] * (column - x) + down[face] * (row - y)
        return heights


def _integers_between(lows: FloatArray, highs: FloatArray, size: int) -> tuple[IntArray, IntArray]:
    """For every integer from 0 to below `size` in each range: the index of its range, and the integer."""
    firsts = np.ceil(lows - _EDGE_TOLERANCE).clip(0, size).astype(int)
    counts = (np.floor(highs + _EDGE_TOLERANCE).clip(-1, size - 1).astype(int) + 1 - firsts).clip(0)
    return np.repeat(np.arange(len(counts)), counts), expand_ranges(firsts, counts)
