"""A finished grade's depressions, and the water that each holds at a level. Shapes are in county feet."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely
from scipy import ndimage
from shapely.geometry.base import BaseGeometry

from ...base.arrays import BoolArray, IntArray
from ...base.graphs import find_roots
from ...base.progress import SILENT, Progress
from ..depressions.basin_map import fill_depressions
from ..elevation.dem import Dem
from ..elevation.units import cell_size_ft
from ..grid import NEIGHBORS, Grid, Heights, Window

_MAX_CELLS = 2_000_000
_BAND_ROWS = 256
_MIN_DEPTH_FT = 0.25
_LEVEL_TOLERANCE_FT = 0.002  # a floor drawn at the water's level is under it
_EIGHT_CONNECTED = np.ones((3, 3), bool)


def steepest_receivers(heights: Heights) -> IntArray:
    """For each cell, its neighbor that is most steeply down from it, or itself if none is lower."""
    rows, columns = heights.shape
    padded, own = np.pad(heights, 1, constant_values=np.nan), np.arange(rows * columns)
    steepest, receiver = np.zeros(rows * columns, np.float32), own.copy()
    for down, across in NEIGHBORS:
        beside = padded[1 + down : rows + 1 + down, 1 + across : columns + 1 + across]
        fall = ((heights - beside) / math.hypot(down, across)).ravel()
        steeper = fall > steepest
        steepest[steeper], receiver[steeper] = fall[steeper], own[steeper] + down * columns + across
    return receiver


def polygonize_cells(cells: IntArray, grid: Grid) -> BaseGeometry:
    """The polygon of the given cells, in the grid's coordinates."""
    row, column = np.divmod(np.sort(cells), grid.columns)
    if not len(row):
        return shapely.Polygon()
    breaks = (np.diff(row) != 0) | (np.diff(column) != 1)
    first, last = np.append(True, breaks), np.append(breaks, True)
    runs = shapely.union_all(shapely.box(column[first], row[first], column[last] + 1, row[last] + 1))
    return shapely.transform(runs.simplify(0), lambda xy: np.column_stack(grid.to_map(*xy.T)))


class FinishedGrade:
    """The proposed surface under `extent`, held in memory. Where there are too many cells, it is thinned."""

    def __init__(self, surface: Dem, extent: BaseGeometry, progress: Progress = SILENT) -> None:
        window = surface.window_under(extent).intersection(surface.grid.full_window)
        step = max(math.ceil(math.sqrt(window.cells / _MAX_CELLS)), 1)
        bands = [np.full((0, -(-window.shape[1] // step)), np.nan, np.float32)]
        for band in window.split(_BAND_ROWS * step, window.shape[1]) if window.cells else ():
            progress.step((band.top - window.top) / window.shape[0], "Reading the finished grade")
            bands.append(surface.read(band)[::step, ::step].copy())
        self.surface, self.heights = surface, np.vstack(bands)
        grid, shift = surface.grid.subgrid(window), (step - 1) / 2
        west, north = grid.to_map(-shift, -shift)
        rows, columns = len(self.heights), self.heights.shape[1]
        self.grid = Grid(west, north, grid.cell_x * step, grid.cell_y * step, rows, columns, grid.crs)

    @cached_property
    def cell_sqft(self) -> float:
        return math.prod(cell_size_ft(self.grid))

    @cached_property
    def depressions(self) -> list["GradeDepression"]:
        if np.isnan(self.heights).all():
            return []
        filled = fill_depressions(self.heights)
        labels, _ = ndimage.label(filled > self.heights, _EIGHT_CONNECTED)
        depressions = []
        for number, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
            cells = labels[rows, columns] == number
            spill_ft = float(filled[rows, columns][cells].max())
            if spill_ft - self.heights[rows, columns][cells].min() >= _MIN_DEPTH_FT:
                row, column = np.nonzero(cells)
                flat = (row + rows.start) * self.grid.columns + column + columns.start
                depressions.append(GradeDepression(self, flat, spill_ft))
        return depressions

    @cached_property
    def pits(self) -> IntArray:
        """For each cell, the one where water that runs down from it first comes to rest."""
        return find_roots(steepest_receivers(self.heights))

    def mask(self, cells: IntArray) -> BoolArray:
        """A grid that is true at the given cells, which are flat indices."""
        marked = np.zeros(self.heights.size, bool)
        marked[cells] = True
        return marked.reshape(self.heights.shape)

    def polygonize(self, cells: IntArray) -> BaseGeometry:
        """The polygon, in county feet, of the given cells."""
        return self.surface.to_county(polygonize_cells(cells, self.grid))

    def lowest_along(self, shape: BaseGeometry) -> float | None:
        """The lowest height along a shape's outline. None unless the surface covers all of that outline."""
        outline = shapely.segmentize(shape.boundary, math.sqrt(self.cell_sqft) if self.heights.size else 10)
        points = shapely.get_coordinates(self.surface.from_county(outline))
        column, row = np.floor(self.grid.to_cells(*points.T))
        if not Window(0, 0, *self.heights.shape).contains(row, column).all():
            return None
        lowest = float(self.heights[row.astype(int), column.astype(int)].min())
        return None if math.isnan(lowest) else lowest


@dataclass(frozen=True, eq=False)
class GradeDepression:
    grade: FinishedGrade
    cells: IntArray  # below the spill level, by their place in the flattened grid
    spill_ft: float

    @cached_property
    def heights(self) -> Heights:
        return self.grade.heights.ravel()[self.cells]

    @property
    def bottom_ft(self) -> float:
        return float(self.heights.min())

    @cached_property
    def shape(self) -> BaseGeometry:
        return self.grade.polygonize(self.cells)

    @cached_property
    def spills_at_the_edge(self) -> bool:
        """Whether the surface ends before its rim is seen, so that the real one may be higher."""
        heights = self.grade.heights
        edge = ndimage.binary_dilation(np.isnan(heights), _EIGHT_CONNECTED, border_value=1)
        rim = ndimage.binary_dilation(self.grade.mask(self.cells), _EIGHT_CONNECTED)
        return bool((rim & edge & (heights <= self.spill_ft)).any())

    def split_at(self, level_ft: float) -> list["GradeDepression"]:
        """The separate pools that it holds at a lower level, as when a pond lies in a wider depression."""
        if level_ft >= self.spill_ft:
            return [self]
        below = self.cells[self.heights < level_ft]
        labels = ndimage.label(self.grade.mask(below), _EIGHT_CONNECTED)[0].ravel()[below]
        return [replace(self, cells=below[labels == number]) for number in np.unique(labels)]

    @cached_property
    def _with_banks(self) -> IntArray:
        """Its own cells and all that drain to them, which bound the water above a spillway's crest."""
        return np.flatnonzero(self.grade.mask(self.cells).ravel()[self.grade.pits])

    def submerged_cells(self, level_ft: float) -> IntArray:
        """The cells that are under water at a level."""
        cells = self._with_banks if level_ft > self.heights.max() else self.cells
        return np.asarray(cells[self.grade.heights.ravel()[cells] <= level_ft + _LEVEL_TOLERANCE_FT])

    def sqft(self, level_ft: float) -> float:
        """The area of the water's surface at a level."""
        return len(self.submerged_cells(level_ft)) * self.grade.cell_sqft

    def cuft(self, level_ft: float) -> float:
        """The volume of water at a level."""
        depths = level_ft - self.grade.heights.ravel()[self.submerged_cells(level_ft)].astype(float)
        return float(depths.clip(0).sum()) * self.grade.cell_sqft
