"""Basins and the passes between them, and how shallow basins spill into their neighbors."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base.arrays import BoolArray, IntArray
from ...base.graphs import label_trees
from ..grid import Heights

OUTSIDE = 0  # the basin that stands for everywhere beyond the DEM
_INDEX_BITS = 32
_INDEX_MASK = 2**_INDEX_BITS - 1
_NO_PASS = np.iinfo(np.int64).max


class Passes(NamedTuple):
    """The saddles between basins, one array a field.

    They rank by height and then by place, so that no two are equal and no tiling changes their order.
    """

    near: IntArray  # the basin that the pass's own cell drains to
    far: IntArray
    height: Heights
    place: IntArray  # PLACES_PER_CELL times the cell's number, plus a count within the cell

    def select(self, which: IntArray) -> "Passes":
        return Passes(self.near[which], self.far[which], self.height[which], self.place[which])


PLACES_PER_CELL = 8


@dataclass(frozen=True)
class BasinGraph:
    """Basins as nodes, and passes as edges."""

    invert: Heights  # of each basin
    cells: IntArray  # that drain to each basin
    passes: Passes  # in order of place

    @property
    def size(self) -> int:
        return len(self.invert)

    def merge(self, into: IntArray, size: int) -> "BasinGraph":
        """The graph in which each basin has become part of basin `into`."""
        invert = np.full(size, np.inf, np.float32)
        np.minimum.at(invert, into, self.invert)
        cells = np.bincount(into, self.cells, size).astype(np.int64)
        passes = self.passes._replace(near=into[self.passes.near], far=into[self.passes.far])
        return BasinGraph(invert, cells, passes.select(np.flatnonzero(passes.near != passes.far)))


class Spills(NamedTuple):
    """For each basin: the basin that it ends up in, and how high its water must rise to get there."""

    into: IntArray
    level: Heights

    def then(self, later: "Spills") -> "Spills":
        """These spills followed by `later`, as one step."""
        return Spills(later.into[self.into], np.maximum(self.level, later.level[self.into]))


def height_ranks(height: Heights) -> IntArray:
    """Integers that sort as (height, index) does, with the index in their low bits."""
    bits = (height + np.float32(0)).view(np.int32).astype(np.int64)  # adding 0 turns -0 into 0
    bits ^= (bits >> 31) & 0x7FFFFFFF
    return (bits << _INDEX_BITS) | np.arange(len(height))


def spill_shallow_basins(graph: BasinGraph, frozen: BoolArray, depth_ft: float) -> tuple[BasinGraph, Spills]:
    """Let each basin shallower than `depth_ft` spill over its lowest pass, until none is left.

    This is Boruvka's method. A frozen basin has passes that this graph lacks, so it only receives.
    """
    invert, passes = graph.invert, graph.passes
    near, far, rank = passes.near, passes.far, height_ranks(passes.height)
    rounds: list[Spills] = []
    while True:
        lowest = np.full(len(invert), _NO_PASS)
        np.minimum.at(lowest, near, rank)
        np.minimum.at(lowest, far, rank)
        free = np.flatnonzero((lowest != _NO_PASS) & ~frozen)
        spill_pass = lowest[free] & _INDEX_MASK
        height = passes.height[spill_pass]
        shallow = np.flatnonzero(height - invert[free] < depth_ft)
        if not len(shallow):
            break
        spilling, spill_pass = free[shallow], spill_pass[shallow]
        level = np.full(len(invert), -np.inf, np.float32)
        level[spilling] = height[shallow]

        target = np.arange(len(invert))
        other = near[spill_pass] + far[spill_pass] - spilling
        target[spilling] = other
        mutual = spilling[(target[other] == spilling) & (spilling < other)]
        target[mutual] = mutual
        roots, into = label_trees(target)
        rounds.append(Spills(into, level))

        merged_invert = invert[roots]
        np.minimum.at(merged_invert, into, invert)
        invert, frozen = merged_invert, frozen[roots]
        near, far = into[near], into[far]
        between = np.flatnonzero(near != far)
        passes = Passes(near, far, passes.height, passes.place).select(between)
        near, far, rank = passes.near, passes.far, (rank[between] & ~_INDEX_MASK) | np.arange(len(between))

    spills = Spills(np.arange(len(invert)), np.full(len(invert), -np.inf, np.float32))
    for earlier in reversed(rounds):
        spills = earlier.then(spills)
    cells = np.bincount(spills.into, graph.cells, len(invert)).astype(np.int64)
    return BasinGraph(invert, cells, _lowest_pass_per_pair(passes, rank, len(invert))), spills


def _lowest_pass_per_pair(passes: Passes, rank: IntArray, size: int) -> Passes:
    if not len(rank):
        return passes
    pair = np.minimum(passes.near, passes.far) * size + np.maximum(passes.near, passes.far)
    order = np.argsort(pair)
    firsts = np.flatnonzero(np.diff(pair[order], prepend=-1))
    return passes.select(np.sort(np.minimum.reduceat(rank[order], firsts) & _INDEX_MASK))
