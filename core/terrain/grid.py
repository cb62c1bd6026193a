"""A north-up grid of cells, and windows on it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, overload

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from ..base.arrays import BoolArray, FloatArray, IntArray

Heights = NDArray[np.float32]  # feet, with NaN for nodata
CellSize = tuple[float, float]  # width and height
_Numbers = IntArray | FloatArray

# Rows and columns to a cell's eight neighbors, clockwise from north.
NEIGHBORS = ((-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1))


class Window(NamedTuple):
    """Rows `top` to `bottom` and columns `left` to `right`, ends excluded. It may overhang its grid."""

    top: int
    left: int
    bottom: int
    right: int

    @staticmethod
    def enclosing(windows: Iterable["Window"]) -> "Window":
        """The smallest window that holds them all."""
        tops, lefts, bottoms, rights = zip(*windows, strict=True)
        return Window(min(tops), min(lefts), max(bottoms), max(rights))

    @property
    def shape(self) -> tuple[int, int]:
        return max(self.bottom - self.top, 0), max(self.right - self.left, 0)

    @property
    def cells(self) -> int:
        return math.prod(self.shape)

    def padded(self, cells: int) -> "Window":
        """The window with a margin of so many cells on every side. A negative margin shrinks it."""
        return Window(self.top - cells, self.left - cells, self.bottom + cells, self.right + cells)

    def intersection(self, other: "Window") -> "Window":
        top, left = max(self.top, other.top), max(self.left, other.left)
        bottom, right = min(self.bottom, other.bottom), min(self.right, other.right)
        return Window(top, left, max(top, bottom), max(left, right))

    def relative_to(self, outer: "Window") -> "Window":
        """The same cells, counted from the corner of `outer`."""
        top, left = outer.top, outer.left
        return Window(self.top - top, self.left - left, self.bottom - top, self.right - left)

    def slices(self, outer: "Window") -> tuple[slice, slice]:
        """Where this window lies in an array that holds `outer`."""
        top, left, bottom, right = self.relative_to(outer)
        return slice(top, bottom), slice(left, right)

    def contains(self, row: _Numbers, column: _Numbers) -> BoolArray:

        return (row >= self.top) & (row < self.bottom) & (column >= self.left) & (column < self.right)

    def split(self, rows: int, columns: int) -> list["Window"]:
        """Cut it into windows of at most that size, row by row."""
        return [
            Window(top, left, min(top + rows, self.bottom), min(left + columns, self.right))
            for top in range(self.top, self.bottom, rows)
            for left in range(self.left, self.right, columns)
        ]


HeightReader = Callable[[Window], Heights]  # what it gives may be shared, so it is not to be changed


def array_reader(heights: Heights) -> HeightReader:
    """A function that reads windows of an array as a DEM is read, with nodata beyond its edge."""
    whole = Window(0, 0, *heights.shape)

    def read(window: Window) -> Heights:
        shared = window.intersection(whole)
        if shared == window:
            return heights[window.slices(whole)]
        padded = np.full(window.shape, np.nan, np.float32)
        padded[shared.slices(window)] = heights[shared.slices(whole)]
        return padded

    return read


@dataclass(frozen=True)
class Grid:
    """Where a raster's cells lie, in the units of `crs`."""

    west: float
    north: float
    cell_x: float
    cell_y: float
    rows: int
    columns: int
    crs: str

    @property
    def full_window(self) -> Window:
        return Window(0, 0, self.rows, self.columns)

    @overload
    def to_map(self, column: float, row: float) -> tuple[float, float]: ...
    @overload
    def to_map(self, column: _Numbers, row: _Numbers) -> tuple[FloatArray, FloatArray]: ...
    def to_map(self, column: float | _Numbers, row: float | _Numbers) -> tuple[ArrayLike, ArrayLike]:
        """The x and y of a column and row, counted from the northwest corner."""
        return self.west + column * self.cell_x, self.north - row * self.cell_y

    @overload
    def to_cells(self, x: float, y: float) -> tuple[float, float]: ...
    @overload
    def to_cells(self, x: FloatArray, y: FloatArray) -> tuple[FloatArray, FloatArray]: ...
    def to_cells(self, x: float | FloatArray, y: float | FloatArray) -> tuple[ArrayLike, ArrayLike]:
        """The fractional column and row of an x and y.

        Rounding makes a point on a cell's edge fall on the same side in a copy of part of the grid.
        """
        return np.round((x - self.west) / self.cell_x, 6), np.round((self.north - y) / self.cell_y, 6)

    def subgrid(self, window: Window) -> "Grid":
        """The grid of just a window's cells."""
        west, north = self.to_map(window.left, window.top)
        return replace(self, west=west, north=north, rows=window.shape[0], columns=window.shape[1])

    def outline(self) -> Polygon:
        """The grid's box, with enough points to bend with a change of coordinate system."""
        east, south = self.to_map(self.columns, self.rows)
        box = shapely.box(self.west, south, east, self.north)
        return shapely.segmentize(box, max(box.length / 64, self.cell_x))

    def window_over(self, shape: BaseGeometry) -> Window:
        """The smallest window that covers a shape in the grid's coordinates."""
        west, south, east, north = shape.bounds
        (left, top), (right, bottom) = self.to_cells(west, north), self.to_cells(east, south)
        return Window(math.floor(top), math.floor(left), math.ceil(bottom), math.ceil(right))
