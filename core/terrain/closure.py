"""Which depressions are closed, and so where each basin's water ends up.

A depression that is not closed counts as full, and its land drains on over its outlet. So depressions
are tested from upstream down, and from the outermost in. Of two that share a pass, the shallower
overflows into the deeper, unless only the shallower is closed.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import IntArray
from ..base.graphs import find_roots
from ..gis.grid import round_half_up, whole_sqft
from ..model.terrain import ClosedBy
from .cells import Heights
from .criteria import Criteria
from .graph import OUTSIDE
from .nesting import Nesting
from .ponds import Ponds

OPEN = 0  # in place of an id, for land in no closed watershed


@dataclass(frozen=True)
class Depression:
    """A closed one."""

    id: int
    parent: int | None
    test: ClosedBy
    invert_ft: float
    outlet_ft: float
    depth_ft: float
    watershed_sqft: int
    pond_sqft: int
    storage_cuft: int
    outlet_cell: int


@dataclass(frozen=True)
class Closure:
    closed: list[Depression]  # in order of id, from 1; a parent comes before those nested in it
    drains_to: IntArray  # by basin: the id of the innermost closed watershed that it is in
    pond_in: IntArray  # by depression: the id of the innermost closed one around it
    full_at: Heights  # by basin: how high water stands in it on its way to a closed depression, or out
    overflows_to: IntArray  # by id: the id that water over its outlet comes to
    outlet: Heights  # by id, not rounded

    @cached_property
    def parents(self) -> IntArray:
        return np.array([OPEN] + [found.parent or OPEN for found in self.closed])

    @cached_property
    def outermost(self) -> IntArray:
        """By id."""
        return find_roots(np.where(self.parents == OPEN, np.arange(len(self.parents)), self.parents))


def find_closed(
    nesting: Nesting, land: IntArray, ponds: Ponds, cell_sqft: float, criteria: Criteria
) -> Closure:
    """`land` is the number of cells that drain to each basin."""
    tests = _Tests(nesting, land, ponds, cell_sqft, criteria)
    passed = tests.passed
    is_closed = np.zeros(nesting.size, bool)
    is_closed[list(passed)] = is_closed[OUTSIDE] = True
    is_listed = is_closed.copy()
    is_listed[_lower_stages(nesting, is_closed, list(passed))] = False

    node = np.arange(nesting.size)
    listed = [found for found in passed if is_listed[found]]
    ids = np.zeros(nesting.size, np.int32)
    ids[listed] = np.arange(1, len(listed) + 1)
    pond_in = ids[find_roots(np.where(is_listed, node, nesting.parent))]

    # The lower part of a union has nowhere to go but into the union.
    onward = np.where(tests.lower_part[nesting.parent] == node, nesting.parent, nesting.overflow)
    onward[is_closed] = node[is_closed]
    full_at = np.where(is_closed, -np.inf, nesting.outlet).astype(np.float32)
    while not is_closed[onward].all():
        full_at, onward = np.maximum(full_at, full_at[onward]), onward[onward]
    drains_to = pond_in[onward]

    closed = [
        Depression(
            id=int(ids[found]),
            parent=int(pond_in[nesting.parent[found]]) or None,
            test=passed[found][0],
            invert_ft=round_half_up(nesting.invert[found], 2),
            outlet_ft=round_half_up(nesting.outlet[found], 2),
            depth_ft=round_half_up(nesting.outlet[found] - nesting.invert[found], 2),
            watershed_sqft=whole_sqft(passed[found][1]),
            pond_sqft=whole_sqft(ponds.cells[found] * cell_sqft),
            storage_cuft=int(round_half_up(ponds.volume[found] * cell_sqft)),
            outlet_cell=int(nesting.outlet_cell[found]),
        )
        for found in listed
    ]
    by_id = [OUTSIDE, *listed]
    return Closure(
        closed=closed,
        drains_to=drains_to[: nesting.basins],
        pond_in=pond_in,
        full_at=full_at[: nesting.basins],
        overflows_to=drains_to[nesting.overflow[by_id]],
        outlet=nesting.outlet[by_id],
    )


class _Tests:
    """Tests every depression, on its own land and on what overflows into it."""

    def __init__(
        self, nesting: Nesting, land: IntArray, ponds: Ponds, cell_sqft: float, criteria: Criteria
    ) -> None:
        self._nesting, self._ponds, self._cell_sqft, self._criteria = nesting, ponds, cell_sqft, criteria
        self._first, self._count = _basin_ranges(nesting)
        self._inflow = np.zeros(nesting.basins, np.int64)
        self._inflow[self._first[1 : nesting.basins]] = land[1:]
        self.passed: dict[int, tuple[ClosedBy, float]] = {}  # with the watershed's sq ft; parents come first
        self.lower_part = np.zeros(
            nesting.size, np.int64
        )  # of a union: the one that the other overflows into

        to_do = [(node, tested) for node in nesting.outermost for tested in (True, False)]
        while to_do:
            node, tested = to_do.pop()
            if tested:
                self._overflow(node)
                continue
            if nesting.is_one_pond(node) and (test := self._test(node)):
                self.passed[node] = (test, self._watershed_sqft(node))
            if node >= nesting.basins:
                upper, lower = int(nesting.shallower[node]), int(nesting.deeper[node])
                if self._test(upper) and not self._test(lower):
                    upper, lower = lower, upper
                self.lower_part[node] = lower
                to_do += [(lower, False), (upper, True), (upper, False)]

    def _watershed_sqft(self, node: int) -> float:
        first = self._first[node]
        return float(self._inflow[first : first + self._count[node]].sum() * self._cell_sqft)

    def _test(self, node: int) -> ClosedBy | None:
        return self._criteria.closed_by(
            depth_ft=float(self._nesting.outlet[node] - self._nesting.invert[node]),
            watershed_sqft=self._watershed_sqft(node),
            pond_sqft=self._ponds.cells[node] * self._cell_sqft,
            storage_cuft=self._ponds.volume[node] * self._cell_sqft,
        )

    def _overflow(self, node: int) -> None:
        """Pass on what nothing in a depression holds, which has by now gathered in one of its basins."""
        beyond = self._nesting.overflow[node]
        while node >= self._nesting.basins and node not in self.passed:
            node = int(self.lower_part[node])
        if node not in self.passed and beyond != OUTSIDE:
            self._inflow[self._first[beyond]] += self._inflow[self._first[node]]


def _basin_ranges(nesting: Nesting) -> tuple[IntArray, IntArray]:
    """An order of the basins in which each depression's lie together: its first place, and how many."""
    count = nesting.totals((np.arange(nesting.size) < nesting.basins).astype(np.int64))
    first = np.zeros(nesting.size, np.int64)
    first[nesting.outermost] = np.cumsum(count[nesting.outermost]) - count[nesting.outermost]
    for node in reversed(range(nesting.basins, nesting.size)):
        first[nesting.deeper[node]] = first[node]
        first[nesting.shallower[node]] = first[node] + count[nesting.deeper[node]]
    return first, count


def _lower_stages(nesting: Nesting, is_closed: np.ndarray, closed: list[int]) -> list[int]:
    """Closed depressions that are only their closed parent, part full.

    Each small pit on a pond's side would otherwise list the pond once more, at the level that reaches it.
    """
    closed_around = find_roots(np.where(is_closed, np.arange(nesting.size), nesting.parent))
    parents = closed_around[nesting.parent[closed]].tolist()
    children = Counter(parents)
    return [
        node
        for node, parent in zip(closed, parents, strict=True)
        if children[parent] == 1 and nesting.pit[node] == nesting.pit[parent]
    ]
