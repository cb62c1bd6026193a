"""Reading a DEM under shapes and at points in county feet, and rasterizing shapes onto its grid."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...base.arrays import BoolArray, FloatArray, Geometries, GeometryArray, IntArray
from ...gis.projection import crs_transform, transform_shapes
from ...gis.units import COUNTY_CRS
from ..grid import CellSize, Grid, Heights, Window
from .dem import Dem
from .units import cell_size_ft

_CHUNK_CELLS = 1024  # along a side, read at a time


class CellSamples(NamedTuple):
    """Cells with data under part of a shape."""

    x: FloatArray
    y: FloatArray
    height: Heights
    slope_pct: FloatArray  # NaN for a cell with no neighbor to measure it by
    share: FloatArray  # of the cell that the shape covers
    sqft: FloatArray  # of the shape in the cell


def sample_cells(dem: Dem, shape: BaseGeometry) -> Iterator[CellSamples]:
    """Yield the cells under a shape, a chunk at a time."""
    if not shape.area or not (window := dem.window_under(shape).intersection(dem.grid.full_window)).cells:
        return
    placed, to_county = dem.from_county(shape), crs_transform(dem.grid.crs, COUNTY_CRS)
    cell_sqft = dem.grid.cell_x * dem.grid.cell_y * shape.area / placed.area
    cell_ft = cell_size_ft(dem.grid.subgrid(window))
    shapely.prepare(placed)
    for chunk in window.split(_CHUNK_CELLS, _CHUNK_CELLS):
        grid = dem.grid.subgrid(chunk)
        if not placed.intersects(grid.outline()):
            continue
        shares, around = cell_coverage(placed, grid), dem.read(chunk.padded(1))
        used = (shares > 0) & ~np.isnan(around[1:-1, 1:-1])
        row, column = np.nonzero(used)
        x, y = to_county(*grid.to_map(column + 0.5, row + 0.5))
        slope = _slopes_pct(around, used, cell_ft)
        yield CellSamples(x, y, around[1:-1, 1:-1][used], slope, shares[used], shares[used] * cell_sqft)


def _slopes_pct(around: Heights, used: BoolArray, cell_ft: CellSize) -> FloatArray:
    """Each used cell's slope, from its neighbors on both sides, or on one where the other is nodata."""
    here = around[1:-1, 1:-1][used].astype(float)

    def rise(before: Heights, after: Heights) -> FloatArray:
        back, forward = here - before[used], after[used] - here
        return (np.fmin(back, forward) + np.fmax(back, forward)) / 2

    east, south = rise(around[1:-1, :-2], around[1:-1, 2:]), rise(around[:-2, 1:-1], around[2:, 1:-1])
    return np.round(100 * np.hypot(east / cell_ft[0], south / cell_ft[1]), 2)


def heights_at(dem: Dem, x: FloatArray, y: FloatArray) -> FloatArray:
    """The height at each point: bilinear between cell centers, and NaN where its own cell is nodata."""
    column, row = dem.grid.to_cells(*crs_transform(COUNTY_CRS, dem.grid.crs)(x, y))
    heights = np.full(len(x), np.nan)
    on_grid = np.flatnonzero(dem.grid.full_window.contains(row, column))
    chunk = row[on_grid] // _CHUNK_CELLS * dem.grid.columns + column[on_grid] // _CHUNK_CELLS
    for number in np.unique(chunk):
        points = on_grid[chunk == number]
        heights[points] = _bilinear(dem, row[points], column[points])
    return heights


def _bilinear(dem: Dem, row: FloatArray, column: FloatArray) -> FloatArray:
    window = Window(int(row.min()), int(column.min()), int(row.max()) + 1, int(column.max()) + 1).padded(1)
    cells = dem.read(window)
    row, column = row - window.top, column - window.left
    top, left = (row - 0.5).astype(int), (column - 0.5).astype(int)
    down, across = row - 0.5 - top, column - 0.5 - left
    total, weights = np.zeros(len(row)), np.zeros(len(row))
    for below, row_weight in ((0, 1 - down), (1, down)):
        for beside, column_weight in ((0, 1 - across), (1, across)):
            height = cells[top + below, left + beside]
            weight = np.where(np.isnan(height), 0, row_weight * column_weight)
            total += weight * np.nan_to_num(height)
            weights += weight
    known = ~np.isnan(cells[row.astype(int), column.astype(int)])
    return np.divide(total, weights, out=np.full(len(row), np.nan), where=known)


def cell_coverage(shape: BaseGeometry, grid: Grid) -> FloatArray:
    """The exact share of each cell that a polygon, in the grid's coordinates, covers.

    Each piece of outline adds its height to every cell to its right, and its part of that to its own.
    """
    parts = shapely.get_parts(shapely.get_parts(_to_cell_coordinates(shape, grid)))
    rings = shapely.get_rings(shapely.segmentize(shapely.normalize(parts), 1))
    points, ring = shapely.get_coordinates(rings, return_index=True)
    same_ring = ring[1:] == ring[:-1]
    start, step = points[:-1][same_ring], np.diff(points, axis=0)[same_ring]

    # No side is longer than a cell, so it crosses at most one grid line each way.
    with np.errstate(divide="ignore", invalid="ignore"):
        crossings = np.nan_to_num((np.floor(np.maximum(start, start + step)) - start) / step).clip(0, 1)
    cuts = np.column_stack([np.zeros(len(start)), np.sort(crossings, axis=1), np.ones(len(start))])
    middle = (cuts[:, 1:] + cuts[:, :-1]) / 2
    x, y = start[:, :1] + middle * step[:, :1], start[:, 1:] + middle * step[:, 1:]
    rise = np.diff(cuts, axis=1) * step[:, 1:]
    column, row = x.astype(int).clip(0, grid.columns - 1), y.astype(int).clip(0, grid.rows - 1)
    steps = np.zeros((grid.rows, grid.columns + 1))
    np.add.at(steps, (row, column), rise * (column + 1 - x))
    np.add.at(steps, (row, column + 1), rise * (x - column))
    return np.abs(steps.cumsum(axis=1)[:, :-1]).round(9)


def cells_along(lines: GeometryArray, grid: Grid) -> tuple[IntArray, IntArray]:
    """The rows and columns of an unbroken chain of cells under lines in the grid's coordinates."""
    chain = shapely.segmentize(_to_cell_coordinates(lines, grid), 0.5)
    column, row = shapely.get_coordinates(chain).astype(int).T
    return row.clip(0, grid.rows - 1), column.clip(0, grid.columns - 1)


def _to_cell_coordinates(shape: Geometries, grid: Grid) -> Geometries:
    in_cells = shapely.make_valid(transform_shapes(shape, grid.to_cells))
    return shapely.intersection(in_cells, shapely.box(0, 0, grid.columns, grid.rows))
