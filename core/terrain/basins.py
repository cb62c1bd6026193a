"""One tile's basins: the cells that run down to each pit, and the passes between them.

Cells are ordered by height and then by position, so no two are equal and flats need no pass of their own.
Arrays are flat, and include a halo of one cell around the tile.
"""

import math
from functools import cache

import numpy as np

from ..base.arrays import IntArray
from ..base.graphs import label_trees
from .cells import NEIGHBOURS, Heights, Window
from .graph import OUTSIDE, PLACES_PER_CELL, Graph, Passes

_FAR_BELOW = np.float32(-1e30)  # stands for no data: lower than any ground, yet safe to subtract
_PIT = 8  # the direction of a cell with no lower neighbour
_NORTH, _NORTH_EAST, _EAST, _SOUTH_EAST, _SOUTH, _SOUTH_WEST, _WEST, _NORTH_WEST = range(8)
_MOST_GROUPS = 4


def find_basins(
    heights: Heights, tile: Window, columns: int, cell_ft: tuple[float, float]
) -> tuple[IntArray, Graph]:
    """Each cell's basin, and their graph. `heights` and the result cover the tile and its halo.

    Each halo cell is a basin of its own, since only the next tile knows where it drains.
    """
    width = heights.shape[1]
    ground = np.fmax(heights, _FAR_BELOW).ravel()
    steps = np.array([row * width + column for row, column in NEIGHBOURS] + [0])
    lower, direction = _look_around(ground, steps, cell_ft)
    gaps = np.flatnonzero(ground == _FAR_BELOW)
    for array, blank in ((lower, 0), (direction, _PIT)):
        rows = array.reshape(heights.shape)
        rows[0] = rows[-1] = rows[:, 0] = rows[:, -1] = array[gaps] = blank

    # Slot 0 is the outside, so cell n has slot n + 1.
    pointer = np.arange(len(ground) + 1)
    pointer[1:] += steps.take(direction)
    pointer[gaps + 1] = OUTSIDE
    roots, basin = label_trees(pointer)
    basin = basin[1:]

    invert = ground[roots - 1]
    invert[OUTSIDE] = -np.inf
    labels = basin.reshape(heights.shape)
    halo = np.concatenate([labels[0], labels[-1], labels[1:-1, 0], labels[1:-1, -1]])
    cells = np.bincount(basin, minlength=len(roots))
    np.subtract.at(cells, halo, 1)

    saddle, way, count = _saddles(lower, direction)
    near, far = basin[saddle], basin[saddle + steps[way]]
    row = saddle // width
    cell = (row + (tile.top - 1)) * columns + (saddle - row * width + (tile.left - 1))
    passes = Passes(near, far, ground[saddle], cell * PLACES_PER_CELL + count)
    return labels, Graph(invert, cells, passes.only(np.flatnonzero(near != far)))


def _look_around(ground: Heights, steps: IntArray, cell_ft: tuple[float, float]) -> tuple[IntArray, IntArray]:
    """For each cell, a bit for each lower neighbour, and the direction of the steepest."""
    reach = steps[_SOUTH_EAST]
    inner = slice(reach, len(ground) - reach)
    here = ground[inner]
    around = [ground[reach + step : len(ground) - reach + step] for step in steps[:_PIT]]

    lower = np.zeros(len(ground), np.uint8)
    bits = lower[inner]
    for step, neighbour in zip(steps[_NORTH_WEST::-1], reversed(around), strict=True):
        bits += bits
        bits += (neighbour <= here if step < 0 else neighbour < here).view(np.uint8)

    def lower_of(first: int, second: int) -> tuple[Heights, IntArray]:
        second_wins = (around[second] < around[first]).view(np.uint8)
        way = second_wins * np.uint8((second - first) % 256) + np.uint8(first)
        return np.minimum(around[first], around[second]), way

    # Neighbours that come earlier in the order are tried first, so that they win on a flat.
    across, along = cell_ft
    diagonal = math.hypot(across, along)
    steepest = np.zeros(len(here), np.float32)
    direction = np.full(len(ground), _PIT, np.uint8)
    best = direction[inner]
    for first, second, distance in (
        (_NORTH, _SOUTH, along),
        (_WEST, _EAST, across),
        (_NORTH_WEST, _SOUTH_EAST, diagonal),
        (_NORTH_EAST, _SOUTH_WEST, diagonal),
    ):
        slope, way = lower_of(first, second)
        np.subtract(here, slope, out=slope)
        slope *= np.float32(1 / distance)
        is_lower = (bits >> way) & np.uint8(1)
        wins = ((slope > steepest) | (best == _PIT)).view(np.uint8) & is_lower
        best += wins * (way - best)
        np.maximum(steepest, slope, out=steepest)
    return lower, direction


def _saddles(lower: IntArray, direction: IntArray) -> tuple[IntArray, IntArray, IntArray]:
    """Cells whose lower neighbours fall into separate groups, once for each group that is not their own.

    Gives the cell, the direction of that group and a count within the cell. No other cell can be a pass.
    """
    is_saddle, other_groups = _group_tables()
    cell = np.flatnonzero(is_saddle.take(lower))
    ways = other_groups.take(lower[cell].astype(np.intp) * _PIT + direction[cell], axis=0).ravel()
    used = np.flatnonzero(ways != _PIT)
    return cell[used >> 2], ways[used], used & (_MOST_GROUPS - 1)


@cache
def _group_tables() -> tuple[np.ndarray, np.ndarray]:
    is_saddle = np.zeros(256, bool)
    other_groups = np.full((256 * _PIT, _MOST_GROUPS), _PIT, np.uint8)
    for bits in range(256):
        groups = _touching_groups([way for way in range(_PIT) if bits >> way & 1])
        is_saddle[bits] = len(groups) > 1
        for own in range(_PIT):
            others = [min(group, key=lambda way: (way % 2, way)) for group in groups if own not in group]
            other_groups[bits * _PIT + own, : len(others)] = others
    return is_saddle, other_groups


def _touching_groups(ways: list[int]) -> list[set[int]]:
    groups: list[set[int]] = []
    for way in ways:
        touched = [group for group in groups if any(_touch(way, other) for other in group)]
        groups = [group for group in groups if group not in touched] + [{way}.union(*touched)]
    return groups


def _touch(first: int, second: int) -> bool:
    return math.dist(NEIGHBOURS[first], NEIGHBOURS[second]) < 2
