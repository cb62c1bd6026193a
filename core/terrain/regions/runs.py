"""Regions of cells, run-length encoded along rows or kept as corners. Both are far smaller than the cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from ...base.arrays import BoolArray, FloatArray, IntArray
from ..grid import Window

ArrayTuple = TypeVar("ArrayTuple", bound=tuple[IntArray | FloatArray, ...])
_WEIGHT_BITS = 3


class Runs(NamedTuple):
    """Runs of cells: columns `start` to `end` (excluded) of a row belong to one region."""

    region: IntArray
    row: IntArray
    start: IntArray
    end: IntArray

    def select(self, which: IntArray) -> "Runs":
        return Runs(*(array[which] for array in self))

    def relabel(self, labels: IntArray) -> "Runs":
        """Replace each region by its entry in `labels`. Region 0 is dropped; runs that meet are joined."""
        runs = self._replace(region=labels[self.region])
        region, row, start, end = runs.select(np.flatnonzero(runs.region))
        breaks = np.ones(len(region) + 1, bool)
        breaks[1:-1] = (region[1:] != region[:-1]) | (row[1:] != row[:-1]) | (start[1:] != end[:-1])
        at = np.flatnonzero(breaks)
        return Runs(region[at[:-1]], row[at[:-1]], start[at[:-1]], end[at[1:] - 1])


def concatenate_fields(parts: Sequence[ArrayTuple]) -> ArrayTuple:
    """Join named tuples of arrays end to end, field by field."""
    return type(parts[0])(*map(np.concatenate, zip(*parts, strict=True)))


def expand_ranges(starts: IntArray, lengths: IntArray) -> IntArray:
    """Every integer of each range in turn: starts (5, 20) and lengths (2, 3) give 5, 6, 20, 21, 22."""
    return np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)


def runs_at(region: IntArray | BoolArray, first: IntArray, length: IntArray, window: Window) -> Runs:
    """Runs that start at the flat indices `first` of a window."""
    row = first // window.shape[1]
    start = first - row * window.shape[1] + window.left
    return Runs(*(array.astype(np.int32) for array in (region, row + window.top, start, start + length)))


def encode_runs(labels: IntArray | BoolArray, window: Window) -> Runs:
    """Run-length encode a window's array of region labels. Label 0 is left out."""
    starts = np.ones(labels.shape, bool)
    np.not_equal(labels[:, 1:], labels[:, :-1], out=starts[:, 1:])
    first = np.flatnonzero(starts)
    region, length = labels.ravel()[first], np.diff(first, append=labels.size)
    labeled = np.flatnonzero(region)
    return runs_at(region[labeled], first[labeled], length[labeled], window)


class Corners(NamedTuple):
    """Where regions' outlines turn, in order of region, row and column.

    The weights above and to the left of a cell sum to 1 if it is the region's, else to 0. So adding regions
    is adding weights: seams between tiles cancel, and nested regions sum to their parent. A weight of 2 or -2
    marks two cells that touch only at that corner.
    """

    region: IntArray
    row: IntArray
    column: IntArray
    weight: IntArray

    def select(self, which: IntArray | slice) -> "Corners":
        return Corners(*(array[which] for array in self))

    def mask(self, window: Window) -> BoolArray:
        """A mask of the window's cells that belong to any region."""
        rows, columns = window.shape
        row, column = (self.row - window.top).clip(0, rows), (self.column - window.left).clip(0, columns)
        weights = np.zeros((rows + 1, columns + 1), np.int32)
        np.add.at(weights, (row, column), self.weight)
        return weights.cumsum(0, np.int32).cumsum(1, np.int32)[:-1, :-1] > 0


@dataclass(frozen=True)
class CornerPacking:
    """Packs each corner into one integer, since those sort several times as fast as four keys."""

    rows: int
    columns: int

    @property
    def _row_shift(self) -> int:
        return _WEIGHT_BITS + self.columns.bit_length()

    @property
    def region_shift(self) -> int:
        return self._row_shift + self.rows.bit_length()

    def pack(self, corners: Corners) -> IntArray:
        region, row, column, weight = corners
        return self._row_start(region, row) | column.astype(np.int64) << _WEIGHT_BITS | (weight + 2)

    def pack_runs(self, runs: Runs) -> IntArray:
        """The packed corners of runs, in order."""
        row_start, down = self._row_start(runs.region, runs.row), 1 << self._row_shift
        start, end = (row_start | at.astype(np.int64) << _WEIGHT_BITS for at in (runs.start, runs.end))
        return sum_packed([start + 3, end + 1, start + (down + 1), end + (down + 3)])

    def relabel(self, packed: IntArray, labels: IntArray) -> IntArray:
        """Packed corners with each region replaced by its entry in `labels`."""
        region = labels.take(packed >> self.region_shift).astype(np.int64)
        return region << self.region_shift | packed & (2**self.region_shift - 1)

    def unpack(self, packed: IntArray) -> Corners:
        return Corners(
            (packed >> self.region_shift).astype(np.int32),
            (packed >> self._row_shift).astype(np.int32) & (2 ** self.rows.bit_length() - 1),
            (packed >> _WEIGHT_BITS).astype(np.int32) & (2 ** self.columns.bit_length() - 1),
            (packed.astype(np.int8) & 7) - 2,
        )

    def _row_start(self, region: IntArray, row: IntArray) -> IntArray:
        return region.astype(np.int64) << self.region_shift | row.astype(np.int64) << self._row_shift


def sum_packed(parts: Sequence[IntArray]) -> IntArray:
    """Add up packed corners that coincide, and put them in order."""
    packed = np.concatenate(parts)
    packed.sort()
    is_last = np.ones(len(packed), bool)
    np.greater(packed[1:] ^ packed[:-1], 7, out=is_last[:-1])
    last = np.flatnonzero(is_last)
    # The running sum wraps around, but its differences are right.
    total = np.diff(np.cumsum((packed.astype(np.int8) & 7) - 2, dtype=np.int8).take(last), prepend=np.int8(0))
    left = np.flatnonzero(total != 0)
    return packed.take(last.take(left)) & ~7 | (total.take(left) + 2)


def runs_to_corners(runs: Runs) -> Corners:
    packing = CornerPacking(int(runs.row.max(initial=0)) + 1, int(runs.end.max(initial=0)))
    return packing.unpack(packing.pack_runs(runs))


def sum_corners(parts: Sequence[Corners]) -> Corners:
    """Add regions together, by adding up the corners that coincide."""
    corners = concatenate_fields(parts)
    packing = CornerPacking(int(corners.row.max(initial=0)), int(corners.column.max(initial=0)))
    return packing.unpack(sum_packed([packing.pack(corners)]))
