"""The depression hierarchy: two basins that fill to the same pass become one larger depression."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import IntArray
from ..grid import Heights
from .graph import OUTSIDE, PLACES_PER_CELL, BasinGraph, height_ranks

_Number = TypeVar("_Number", bound=np.number)


@dataclass(frozen=True)
class DepressionTree:
    """A tree of depressions. The deep basins come first, then each union after its two parts.

    OUTSIDE is the parent of an outermost depression.
    """

    basins: int
    parent: IntArray
    deeper: IntArray  # a union's part that holds its lowest point
    shallower: IntArray  # its other part
    pit: IntArray  # the basin with the lowest point
    invert: Heights
    outlet: Heights
    outlet_cell: IntArray
    overflow: IntArray  # the basin on the other side of the outlet
    outermost: list[int]  # each after the one that it overflows into

    @property
    def size(self) -> int:
        return len(self.parent)

    def is_one_pond(self, node: int) -> bool:
        """Whether a full depression holds one pond, not two that overflow at the level where they meet."""
        return node < self.basins or bool(self.outlet[node] > self.outlet[self.deeper[node]])

    def totals(self, own: NDArray[_Number]) -> NDArray[_Number]:
        """Each depression's own amount with those of all nested in it."""
        total = own.tolist()
        for node, parent in enumerate(self.parent.tolist()):
            if parent != OUTSIDE:
                total[parent] += total[node]
        return np.array(total)

    @cached_property
    def _ancestors(self) -> list[IntArray]:
        """The depression 1, 2, 4 ... steps outward from each, stopping at the outermost."""
        jumps: list[IntArray] = [np.where(self.parent == OUTSIDE, np.arange(self.size), self.parent)]
        while not np.array_equal(further := jumps[-1][jumps[-1]], jumps[-1]):
            jumps.append(further)
        return jumps

    @property
    def top_outlet(self) -> Heights:
        """The outlet of the outermost depression around each."""
        return self.outlet[self._ancestors[-1]]

    def innermost_above(self, basin: IntArray, level: Heights) -> IntArray:
        """The innermost depression around each `basin` whose outlet is above `level`. There must be one."""
        node, full = basin.copy(), np.flatnonzero(level >= self.outlet.take(basin))
        node[full] = self.parent.take(self._last_full_ancestor(basin.take(full), level.take(full), 0))
        return node

    def _last_full_ancestor(self, node: IntArray, level: Heights, power: int) -> IntArray:
        """Go outward through full depressions, by steps of 2 ** `power` and more. Few have far to go."""
        if power == len(self._ancestors) or not len(node):
            return node
        jump = self._ancestors[power]
        further = jump.take(node)
        going = np.flatnonzero(level >= self.outlet.take(further))
        level = level.take(going)
        reached = self._last_full_ancestor(further.take(going), level, power + 1)
        further = jump.take(reached)
        node[going] = np.where(level >= self.outlet.take(further), further, reached)
        return node


def build_depression_tree(graph: BasinGraph) -> DepressionTree:
    """Build the tree by Kruskal's method: raise the water through the passes, lowest first."""
    capacity = 2 * graph.size
    parent, deeper, shallower, overflow, outlet_cell = np.zeros((5, capacity), np.int64)
    pit, leader = np.arange(capacity), list(range(capacity))
    outlet = np.full(capacity, -np.inf, np.float32)
    outermost: list[int] = []
    size = graph.size

    def find_root(node: int) -> int:
        while leader[node] != node:
            leader[node] = leader[leader[node]]
            node = leader[node]
        return node

    passes = graph.passes.select(np.argsort(height_ranks(graph.passes.height)))
    for index, (near, far) in enumerate(zip(passes.near.tolist(), passes.far.tolist(), strict=True)):
        first, second = find_root(near), find_root(far)
        if first == second:
            continue
        for node, beyond in ((first, far), (second, near)):
            if node != OUTSIDE:
                outlet[node], overflow[node] = passes.height[index], beyond
                outlet_cell[node] = passes.place[index] // PLACES_PER_CELL
        if graph.invert[pit[second]] < graph.invert[pit[first]]:
            first, second = second, first
        if first == OUTSIDE:
            leader[second] = OUTSIDE
            outermost.append(second)
        else:
            deeper[size], shallower[size], pit[size] = first, second, pit[first]
            parent[first] = parent[second] = leader[first] = leader[second] = size
            size += 1
    return DepressionTree(
        basins=graph.size,
        parent=parent[:size],
        deeper=deeper[:size],
        shallower=shallower[:size],
        pit=pit[:size],
        invert=graph.invert[pit[:size]],
        outlet=outlet[:size],
        outlet_cell=outlet_cell[:size],
        overflow=overflow[:size],
        outermost=outermost,
    )
