"""Filling the voids (nodata inside a DEM), which would otherwise drain real ponds."""

import numpy as np

from ..grid import NEIGHBORS, CellSize, HeightReader, Heights, Window
from ..regions.runs import Corners
from ..tiling import Tiling

# Small voids are mostly removed buildings, and large ones open water.
INTERPOLATED_UP_TO_FT = 300.0


class VoidFiller:
    """Reads a DEM with its voids filled, the same whatever the window."""

    def __init__(self, read: HeightReader, voids: list[Corners], cell_ft: CellSize, tiling: Tiling) -> None:
        self._read, self._outlines = read, voids
        boxes = [(void.row.min(), void.column.min(), void.row.max(), void.column.max()) for void in voids]
        self._boxes = np.array(boxes, np.int64).reshape(-1, 4)
        top, left, bottom, right = self._boxes.T
        across_ft = np.maximum((right - left) * cell_ft[0], (bottom - top) * cell_ft[1])
        lakes = np.flatnonzero(across_ft > INTERPOLATED_UP_TO_FT).tolist()
        self._water_ft = {index: self._lowest_shore(index, tiling) for index in lakes}

    def read(self, window: Window) -> Heights:
        top, left, bottom, right = self._boxes.T
        meets = (top < window.bottom) & (bottom > window.top) & (left < window.right) & (right > window.left)
        overlapping = np.flatnonzero(meets).tolist()
        if not overlapping:
            return self._read(window)
        small = [index for index in overlapping if index not in self._water_ft]
        wider = Window.enclosing([window, *(self._box(index).padded(1) for index in small)])
        original = self._read(wider)
        heights = original.copy()
        # The largest go first, since a lake's outline takes in any void on its islands.
        for index in sorted(overlapping, key=lambda index: -self._box(index).cells):
            box = self._box(index).padded(1).intersection(wider)
            before = original[box.slices(wider)]
            void = self._outlines[index].mask(box) & np.isnan(before)
            level = self._water_ft[index] if index in self._water_ft else _interpolate(before)[void]
            heights[box.slices(wider)][void] = level
        return heights[window.slices(wider)]

    def _box(self, index: int) -> Window:
        return Window(*self._boxes[index].tolist())

    def _lowest_shore(self, index: int, tiling: Tiling) -> float:
        lowest = np.inf
        for band in tiling.bands(self._box(index)):
            around = band.padded(1)
            heights = self._read(around)
            void = self._outlines[index].mask(band) & np.isnan(heights[1:-1, 1:-1])
            for row, column in NEIGHBORS:
                beside = heights[1 + row :, 1 + column :][: void.shape[0], : void.shape[1]]
                lowest = np.fmin.reduce(beside, axis=None, where=void, initial=lowest)
        return float(lowest)


def _interpolate(heights: Heights) -> Heights:
    """Each cell from the nearest data to its north, south, east and west, by inverse distance.

    This is exact on a plane, and never goes beyond the heights around the void.
    """
    total, weights = np.zeros(heights.shape), np.zeros(heights.shape)
    for turns in range(4):
        turned = np.rot90(heights, turns)
        column = np.arange(turned.shape[1])
        nearest = np.maximum.accumulate(np.where(np.isnan(turned), 0, column), axis=1)
        weight = 1 / np.maximum(column - nearest, 1)
        total += np.rot90(weight * np.take_along_axis(turned, nearest, axis=1), -turns)
        weights += np.rot90(weight, -turns)
    return (total / weights).astype(np.float32)
