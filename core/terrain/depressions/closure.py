"""Which depressions are closed, and so where each basin's water ends up.

A depression that is not closed counts as full, and its land drains on over its outlet. So depressions
are tested from upstream down, and from the outermost in. Of two that share a pass, the shallower
overflows into the deeper, unless only the shallower is closed.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...base.arrays import BoolArray, IntArray
from ...base.graphs import find_roots
from ...gis.units import round_half_up, whole_sqft
from ...model.terrain import ClosedBy
from ..criteria import WatershedCriteria
from ..grid import Heights
from .graph import OUTSIDE
from .hierarchy import DepressionTree
from .storage import DepressionStorage

OPEN = 0  # in place of an id, for ground in no closed watershed


@dataclass(frozen=True)
class ClosedDepression:
    """A closed depression, with its figures rounded as they are reported."""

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

    @property
    def figures(self) -> dict[str, Any]:
        """Its fields, but for those that only have a meaning on this grid."""
        return {key: value for key, value in vars(self).items() if key not in ("id", "parent", "outlet_cell")}


@dataclass(frozen=True)
class ClosedDepressions:
    """The closed depressions of a DEM, and how its basins drain to them."""

    closed: list[ClosedDepression]  # in order of id, from 1; a parent comes before those nested in it
    drains_to: IntArray  # by basin: the id of the innermost closed watershed that it is in
    pond_in: IntArray  # by depression: the id of the innermost closed one around it
    spill_level: Heights  # by basin: how high water stands in it on its way to a closed depression, or out
    overflows_to: IntArray  # by id: the id that water over its outlet comes to
    outlet: Heights  # by id, not rounded

    @cached_property
    def parents(self) -> IntArray:
        """By id: the id of the closed depression that it is nested in, or OPEN."""
        return np.array([OPEN] + [depression.parent or OPEN for depression in self.closed])

    @cached_property
    def outermost(self) -> IntArray:
        """By id: the id of the outermost closed depression around it, which may be its own."""
        return find_roots(np.where(self.parents == OPEN, np.arange(len(self.parents)), self.parents))


def find_closed_depressions(
    tree: DepressionTree, storage: DepressionStorage, criteria: WatershedCriteria
) -> ClosedDepressions:
    """Test every depression against the criteria."""
    passed, lower_part = _test_depressions(tree, storage, criteria)
    is_closed = np.zeros(tree.size, bool)
    is_closed[list(passed)] = is_closed[OUTSIDE] = True
    is_listed = is_closed.copy()
    is_listed[_lower_stages(tree, is_closed, list(passed))] = False

    node = np.arange(tree.size)
    listed = [index for index in passed if is_listed[index]]
    ids = np.zeros(tree.size, np.int32)
    ids[listed] = np.arange(1, len(listed) + 1)
    pond_in = ids[find_roots(np.where(is_listed, node, tree.parent))]

    # The lower part of a union has nowhere to go but into the union.
    downstream = np.where(lower_part[tree.parent] == node, tree.parent, tree.overflow)
    downstream[is_closed] = node[is_closed]
    full_at = np.where(is_closed, -np.inf, tree.outlet).astype(np.float32)
    while not is_closed[downstream].all():
        full_at, downstream = np.maximum(full_at, full_at[downstream]), downstream[downstream]
    drains_to = pond_in[downstream]

    closed = [
        ClosedDepression(
            id=int(ids[index]),
            parent=int(pond_in[tree.parent[index]]) or None,
            test=passed[index][0],
            invert_ft=round_half_up(tree.invert[index], 2),
            outlet_ft=round_half_up(tree.outlet[index], 2),
            depth_ft=round_half_up(tree.outlet[index] - tree.invert[index], 2),
            watershed_sqft=whole_sqft(passed[index][1]),
            pond_sqft=whole_sqft(storage.cells[index] * storage.cell_sqft),
            storage_cuft=int(round_half_up(storage.volume[index] * storage.cell_sqft)),
            outlet_cell=int(tree.outlet_cell[index]),
        )
        for index in listed
    ]
    by_id = [OUTSIDE, *listed]
    overflows_to = drains_to[tree.overflow[by_id]]
    drains_to, spill_level = drains_to[: tree.basins], full_at[: tree.basins]
    return ClosedDepressions(closed, drains_to, pond_in, spill_level, overflows_to, tree.outlet[by_id])


def _test_depressions(
    tree: DepressionTree, storage: DepressionStorage, criteria: WatershedCriteria
) -> tuple[dict[int, tuple[ClosedBy, float]], IntArray]:
    """Test every depression, on its own land and on what overflows into it.

    Gives those that pass, parents first, with their watersheds' sq ft; and each union's lower part, which is
    the one that the other overflows into.
    """
    first, count = _basin_ranges(tree)
    cell_sqft = storage.cell_sqft
    inflow = np.zeros(tree.basins, np.int64)
    inflow[first[1 : tree.basins]] = storage.catchment_cells[1:]
    passed: dict[int, tuple[ClosedBy, float]] = {}
    lower_part = np.zeros(tree.size, np.int64)

    def watershed_sqft(node: int) -> float:
        return float(inflow[first[node] : first[node] + count[node]].sum() * cell_sqft)

    def closed_by(node: int) -> ClosedBy | None:
        depth_ft = float(tree.outlet[node] - tree.invert[node])
        pond_sqft, storage_cuft = storage.cells[node] * cell_sqft, storage.volume[node] * cell_sqft
        return criteria.closed_by(depth_ft, watershed_sqft(node), pond_sqft, storage_cuft)

    def overflow(node: int) -> None:
        """Add the catchment of a depression that is not closed to the basin beyond its outlet."""
        beyond = tree.overflow[node]
        while node >= tree.basins and node not in passed:
            node = int(lower_part[node])
        if node not in passed and beyond != OUTSIDE:
            inflow[first[beyond]] += inflow[first[node]]

    stack = [(node, tested) for node in tree.outermost for tested in (True, False)]
    while stack:
        node, tested = stack.pop()
        if tested:
            overflow(node)
            continue
        if tree.is_one_pond(node) and (test := closed_by(node)):
            passed[node] = (test, watershed_sqft(node))
        if node >= tree.basins:
            upper, lower = int(tree.shallower[node]), int(tree.deeper[node])
            if closed_by(upper) and not closed_by(lower):
                upper, lower = lower, upper
            lower_part[node] = lower
            stack += [(lower, False), (upper, True), (upper, False)]
    return passed, lower_part


def _basin_ranges(tree: DepressionTree) -> tuple[IntArray, IntArray]:
    """An order of the basins in which each depression's lie together: its first place, and how many."""
    count = tree.totals((np.arange(tree.size) < tree.basins).astype(np.int64))
    first = np.zeros(tree.size, np.int64)
    first[tree.outermost] = np.cumsum(count[tree.outermost]) - count[tree.outermost]
    for node in reversed(range(tree.basins, tree.size)):
        first[tree.deeper[node]] = first[node]
        first[tree.shallower[node]] = first[node] + count[tree.deeper[node]]
    return first, count


def _lower_stages(tree: DepressionTree, is_closed: BoolArray, closed: list[int]) -> list[int]:
    """Closed depressions that are only their closed parent, part full.

    Each small pit on a pond's side would otherwise list the pond once more, at the level that reaches it.
    """
    closed_around = find_roots(np.where(is_closed, np.arange(tree.size), tree.parent))
    parents = closed_around[tree.parent[closed]].tolist()
    children = Counter(parents)
    pairs = zip(closed, parents, strict=True)
    return [node for node, parent in pairs if children[parent] == 1 and tree.pit[node] == tree.pit[parent]]
