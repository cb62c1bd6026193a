"""Rasterizing shapes: the share of each cell that a polygon covers, and the cells under a line."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..base.arrays import FloatArray, GeometryArray, IntArray
from ..gis.projection import Geometries, transform_shapes
from .cells import Grid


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
    column, row = (
        shapely.get_coordinates(shapely.segmentize(_to_cell_coordinates(lines, grid), 0.5)).astype(int).T
    )
    return row.clip(0, grid.rows - 1), column.clip(0, grid.columns - 1)


def _to_cell_coordinates(shape: Geometries, grid: Grid) -> Geometries:
    in_cells = shapely.make_valid(transform_shapes(shape, grid.to_cells))
    return shapely.intersection(in_cells, shapely.box(0, 0, grid.columns, grid.rows))
