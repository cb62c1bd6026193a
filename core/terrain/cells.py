"""A north-up grid of cells, and windows on it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ..base.arrays import BoolArray, IntArray

Heights = NDArray[np.float32]  # feet, NaN where there is no data

# Rows and columns to a cell's eight neighbours, clockwise from north.
NEIGHBOURS = ((-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1))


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

    def grown(self, cells: int) -> "Window":
        return Window(self.top - cells, self.left - cells, self.bottom + cells, self.right + cells)

    def overlap(self, other: "Window") -> "Window":
        top, left = max(self.top, other.top), max(self.left, other.left)
        return Window(
            top, left, max(top, min(self.bottom, other.bottom)), max(left, min(self.right, other.right))
        )

    def within(self, outer: "Window") -> "Window":
        """The same cells, counted from the corner of `outer`."""
        return Window(
            self.top - outer.top, self.left - outer.left, self.bottom - outer.top, self.right - outer.left
        )

    def slices(self, outer: "Window") -> tuple[slice, slice]:
        """Where this window lies in an array that holds `outer`."""
        top, left, bottom, right = self.within(outer)
        return slice(top, bottom), slice(left, right)

    def holds(self, row: IntArray, column: IntArray) -> BoolArray:
        return (row >= self.top) & (row < self.bottom) & (column >= self.left) & (column < self.right)

    def split(self, rows: int, columns: int) -> list["Window"]:
        return [
            Window(top, left, min(top + rows, self.bottom), min(left + columns, self.right))
            for top in range(self.top, self.bottom, rows)
            for left in range(self.left, self.right, columns)
        ]


Reader = Callable[[Window], Heights]  # what it gives may be shared, so it is not to be changed


def reader_of(heights: Heights) -> Reader:
    """Reads an array as a DEM is read: with no data beyond its edge."""
    whole = Window(0, 0, *heights.shape)

    def read(window: Window) -> Heights:
        shared = window.overlap(whole)
        if shared == window:
            return heights[window.slices(whole)]
        found = np.full(window.shape, np.nan, np.float32)
        found[shared.slices(window)] = heights[shared.slices(whole)]
        return found

    return read


@dataclass(frozen=True)
class Grid:
    """Where the cells lie, in the units of `crs`."""

    west: float
    north: float
    cell_x: float
    cell_y: float
    rows: int
    columns: int
    crs: str

    @property
    def whole(self) -> Window:
        return Window(0, 0, self.rows, self.columns)

    def to_map(self, column: Any, row: Any) -> tuple[Any, Any]:
        return self.west + column * self.cell_x, self.north - row * self.cell_y

    def to_cells(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Rounded, so that a point on a cell's edge falls on the same side in a copy of part of the grid."""
        return np.round((x - self.west) / self.cell_x, 6), np.round((self.north - y) / self.cell_y, 6)

    def part(self, window: Window) -> "Grid":
        west, north = self.to_map(window.left, window.top)
        return replace(self, west=west, north=north, rows=window.shape[0], columns=window.shape[1])

    def outline(self) -> Any:
        """The grid's box, with enough points to bend with a change of coordinate system."""
        east, south = self.to_map(self.columns, self.rows)
        box = shapely.box(self.west, south, east, self.north)
        return shapely.segmentize(box, max(box.length / 64, self.cell_x))

    def window_over(self, shape: Any) -> Window:
        west, south, east, north = shape.bounds
        (left, top), (right, bottom) = self.to_cells(west, north), self.to_cells(east, south)
        return Window(math.floor(top), math.floor(left), math.ceil(bottom), math.ceil(right))
