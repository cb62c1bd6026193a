"""Slow, plain floods to check the fast one against. Cells join to eight neighbors; NaN is no data."""

import heapq
import math

import numpy as np
from scipy import ndimage

AROUND = [(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1) if row or column]
EIGHT = np.ones((3, 3), bool)


def outlets(heights):
    """Cells on the edge or beside no data."""
    known = ~np.isnan(heights)
    return known & ~ndimage.binary_erosion(known, EIGHT)


def neighbors(cell, heights, culverts=()):
    cells = [(cell[0] + row, cell[1] + column) for row, column in AROUND]
    cells += [ends[1 - ends.index(cell)] for ends in culverts if cell in ends]
    rows, columns = heights.shape
    return [(r, c) for r, c in cells if 0 <= r < rows and 0 <= c < columns and not np.isnan(heights[r, c])]


def fill(heights, culverts=()):
    """Priority flood: the lowest level at which water on each cell can leave."""
    filled, seen = heights.copy(), outlets(heights)
    heap = sorted((heights[cell], cell) for cell in zip(*np.nonzero(seen), strict=True))
    while heap:
        level, cell = heapq.heappop(heap)
        for other in neighbors(cell, heights, culverts):
            if not seen[other]:
                seen[other] = True
                filled[other] = max(heights[other], level)
                heapq.heappush(heap, (filled[other], other))
    return filled


def outermost_ponds(heights):
    """A mask for each, with its outlet's height."""
    filled = fill(heights)
    labels, count = ndimage.label(filled > heights, EIGHT)
    return [(labels == n, float(filled[labels == n][0])) for n in range(1, count + 1)]


def pond_of_each_pit(heights, min_depth):
    """(invert, outlet, cells) of each pit as it spills out or to a lower one. Ties go to the first."""
    found, leaves = [], outlets(heights)
    for pit in zip(*np.nonzero(~np.isnan(heights)), strict=True):
        invert = level = heights[pit]
        heap, seen, levels = [(invert, pit)], {pit}, []
        while True:
            height, cell = heapq.heappop(heap)
            level = max(level, height)
            if (height, cell) < (invert, pit) or leaves[cell]:
                break
            levels.append(level)
            for other in set(neighbors(cell, heights)) - seen:
                seen.add(other)
                heapq.heappush(heap, (heights[other], other))
        if level - invert >= min_depth:
            found.append((float(invert), float(level), sum(reached < level for reached in levels)))
    return sorted(found)


def land_above(surface, targets, blocked):
    """Cells from which some path that never climbs leads to `targets`."""
    reached, stops = targets.copy(), blocked | outlets(surface)
    queue = list(zip(*np.nonzero(targets), strict=True))
    for cell in queue:
        for other in neighbors(cell, surface):
            if not reached[other] and not stops[other] and surface[other] >= surface[cell]:
                reached[other] = True
                queue.append(other)
    return reached


def watershed_bounds(heights, pond, other_closed):
    """The cells that must, and those that may, drain to an outermost pond. Flats allow a choice."""
    surface = fill(heights)
    may = land_above(surface, pond, other_closed)
    return may & ~land_above(surface, outlets(heights) | other_closed, pond), may


def steepest_pits(heights):
    """The cell at which steepest descent from each cell ends."""
    leaves, ends = outlets(heights), {}
    for cell in sorted(np.ndindex(heights.shape), key=lambda cell: heights[cell]):
        slope, below = max(
            ((heights[cell] - heights[other]) / math.dist(cell, other), other)
            for other in neighbors(cell, heights)
        )
        ends[cell] = cell if leaves[cell] or slope <= 0 else ends[below]
    return ends
