"""Bridging the seams between a DEM's tiles, which reach its edge and so would drain any pond they cross."""

import numpy as np

from ...base.arrays import BoolArray
from ..grid import HeightReader, Heights, Window
from ..regions.runs import expand_ranges

MAX_SEAM_WIDTH_CELLS = 32
# A gap must run straight for this far, or across the whole of a small DEM. A ragged shore does not.
_MIN_SEAM_LENGTH_CELLS = 48
_SMALLEST_DEM_CELLS = 16


class SeamBridger:
    """Reads a DEM with its seams bridged, the same whatever the window."""

    def __init__(self, read: HeightReader, read_without_voids: HeightReader, whole: Window) -> None:
        self._read, self._without_voids, self._whole = read, read_without_voids, whole

    def read(self, window: Window) -> Heights:
        heights, inside = self._read(window), window.intersection(self._whole)
        if not np.isnan(heights[inside.slices(window)]).any():
            return heights
        is_seam, bridged = self.find(window)
        return np.where(is_seam, bridged, heights)

    def find(self, window: Window) -> tuple[BoolArray, Heights]:
        """Which cells are in a seam, and their heights."""
        around = window.padded(MAX_SEAM_WIDTH_CELLS + _MIN_SEAM_LENGTH_CELLS)
        before, own = self._without_voids(around), window.slices(around)
        if not np.isnan(before[window.intersection(self._whole).slices(around)]).any():
            return np.zeros(window.shape, bool), before[own]
        down, across = np.clip(self._whole.shape, _SMALLEST_DEM_CELLS, _MIN_SEAM_LENGTH_CELLS)
        after = before.copy()
        _bridge_rows(after, down)
        _bridge_rows(after.T, across)
        return np.isnan(before[own]) & ~np.isnan(after[own]), after[own]


def _bridge_rows(heights: Heights, min_rows: int) -> None:
    """Run a straight slope across each narrow gap that stays narrow down `min_rows` rows."""
    is_gap = np.isnan(heights)
    row, left = np.nonzero(is_gap[:, 1:] != is_gap[:, :-1])  # the cell before each change
    widths = np.diff(left)
    is_narrow = (row[1:] == row[:-1]) & ~is_gap[row, left][:-1] & (widths <= MAX_SEAM_WIDTH_CELLS)
    row, left, widths = row[:-1][is_narrow], left[:-1][is_narrow], widths[is_narrow]
    if len(row) < min_rows:
        return
    gap = np.repeat(np.arange(len(row)), widths)
    column = expand_ranges(left + 1, widths)
    order = np.lexsort((row[gap], column))
    continues = (np.diff(column[order]) == 0) & (np.diff(row[gap][order]) == 1)
    run = np.cumsum(np.append(0, ~continues))
    is_seam = np.zeros(len(row), bool)
    is_seam[gap[order][np.bincount(run)[run] >= min_rows]] = True
    gap, column = gap[is_seam[gap]], column[is_seam[gap]]
    west, east = heights[row, left], heights[row, left + widths + 1]
    heights[row[gap], column] = west[gap] + (east - west)[gap] * (column - left[gap]) / (widths[gap] + 1)
