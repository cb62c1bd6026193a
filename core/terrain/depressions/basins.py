"""One tile's basins (the cells that drain to each pit, by D8) and the passes between them.

Cells are ordered by height and then by position, so no two are equal and flats need no special step. Arrays
are flat, and include a halo of one cell around the tile.
"""

import math
from functools import cache

import numpy as np

from ...base.arrays import BoolArray, IntArray
from ...base.graphs import label_trees
from ..grid import NEIGHBORS, CellSize, Heights, Window
from .graph import OUTSIDE, PLACES_PER_CELL, BasinGraph, Passes

_NODATA_HEIGHT = np.float32(-1e30)  # stands for nodata: lower than any ground, yet safe to subtract
_PIT = 8  # the direction of a cell with no lower neighbor
_NORTH, _NORTH_EAST, _EAST, _SOUTH_EAST, _SOUTH, _SOUTH_WEST, _WEST, _NORTH_WEST = range(8)
_MAX_GROUPS = 4


def find_basins(
    heights: Heights, tile: Window, columns: int, cell_ft: CellSize
) -> tuple[IntArray, BasinGraph]:
    """Label each cell with its basin, and build the graph of the basins.

    `heights` and the labels cover the tile and its halo. Each halo cell is a basin of its own, since only the
    next tile knows where it drains.
    """
    width = heights.shape[1]
    ground = np.fmax(heights, _NODATA_HEIGHT).ravel()
    steps = np.array([row * width + column for row, column in NEIGHBORS] + [0])
    lower, direction = _flow_directions(ground, steps, cell_ft)
    nodata = np.flatnonzero(ground == _NODATA_HEIGHT)
    for array, blank in ((lower, 0), (direction, _PIT)):
        rows = array.reshape(heights.shape)
        rows[0] = rows[-1] = rows[:, 0] = rows[:, -1] = array[nodata] = blank

    # Slot 0 is the outside, so cell n has slot n + 1.
    receiver = np.arange(len(ground) + 1)
    receiver[1:] += steps.take(direction)
    receiver[nodata + 1] = OUTSIDE
    roots, basin = label_trees(receiver)
    basin = basin[1:]

    invert = ground[roots - 1]
    invert[OUTSIDE] = -np.inf
    labels = basin.reshape(heights.shape)
    halo = np.concatenate([labels[0], labels[-1], labels[1:-1, 0], labels[1:-1, -1]])
    cells = np.bincount(basin, minlength=len(roots))
    np.subtract.at(cells, halo, 1)

    saddle, heading, count = _saddles(lower, direction)
    near, far = basin[saddle], basin[saddle + steps[heading]]
    row = saddle // width
    cell = (row + (tile.top - 1)) * columns + (saddle - row * width + (tile.left - 1))
    passes = Passes(near, far, ground[saddle], cell * PLACES_PER_CELL + count)
    return labels, BasinGraph(invert, cells, passes.select(np.flatnonzero(near != far)))


def _flow_directions(ground: Heights, steps: IntArray, cell_ft: CellSize) -> tuple[IntArray, IntArray]:
    """For each cell, a bit for each lower neighbor, and the direction of the steepest."""
    reach = steps[_SOUTH_EAST]
    inner = slice(reach, len(ground) - reach)
    here = ground[inner]
    around = [ground[reach + step : len(ground) - reach + step] for step in steps[:_PIT]]

    lower = np.zeros(len(ground), np.uint8)
    bits = lower[inner]
    for step, neighbor in zip(steps[_NORTH_WEST::-1], reversed(around), strict=True):
        bits += bits
        bits += (neighbor <= here if step < 0 else neighbor < here).view(np.uint8)

    def lower_of(first: int, second: int) -> tuple[Heights, IntArray]:
        second_wins = (around[second] < around[first]).view(np.uint8)
        heading = second_wins * np.uint8((second - first) % 256) + np.uint8(first)
        return np.minimum(around[first], around[second]), heading

    # Neighbors that come earlier in the order are tried first, so that they win on a flat.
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
        slope, heading = lower_of(first, second)
        np.subtract(here, slope, out=slope)
        slope *= np.float32(1 / distance)
        is_lower = (bits >> heading) & np.uint8(1)
        wins = ((slope > steepest) | (best == _PIT)).view(np.uint8) & is_lower
        best += wins * (heading - best)
        np.maximum(steepest, slope, out=steepest)
    return lower, direction


def _saddles(lower: IntArray, direction: IntArray) -> tuple[IntArray, IntArray, IntArray]:
    """Cells whose lower neighbors fall into separate groups, once for each group that is not their own.

    Gives the cell, the direction of that group and a count within the cell. No other cell can be a pass.
    """
    is_saddle, other_groups = _saddle_tables()
    cell = np.flatnonzero(is_saddle.take(lower))
    headings = other_groups.take(lower[cell].astype(np.intp) * _PIT + direction[cell], axis=0).ravel()
    used = np.flatnonzero(headings != _PIT)
    return cell[used >> 2], headings[used], used & (_MAX_GROUPS - 1)


@cache
def _saddle_tables() -> tuple[BoolArray, IntArray]:
    """Lookup tables by a cell's bits of lower neighbors: whether it is a saddle, and its other groups."""
    is_saddle = np.zeros(256, bool)
    other_groups = np.full((256 * _PIT, _MAX_GROUPS), _PIT, np.uint8)
    for bits in range(256):
        groups = _touching_groups([heading for heading in range(_PIT) if bits >> heading & 1])
        is_saddle[bits] = len(groups) > 1
        for own in range(_PIT):
            others = [min(group, key=lambda way: (way % 2, way)) for group in groups if own not in group]
            other_groups[bits * _PIT + own, : len(others)] = others
    return is_saddle, other_groups


def _touching_groups(headings: list[int]) -> list[set[int]]:
    """Split directions into groups whose cells adjoin each other."""
    groups: list[set[int]] = []
    for heading in headings:
        here = NEIGHBORS[heading]
        touched = [group for group in groups if any(math.dist(here, NEIGHBORS[way]) < 2 for way in group)]
        groups = [group for group in groups if group not in touched] + [{heading}.union(*touched)]
    return groups
