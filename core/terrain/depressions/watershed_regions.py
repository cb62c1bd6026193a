"""The region of each watershed with all that is nested in it, a few at a time however large its family.

A family is an outermost watershed and those nested in it. Ids are given depth first, so a family's are
consecutive. The corners of each watershed's own cells are sorted into the cache by ranges of ids, and a large
family is added up from its last range back.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from ...base.arrays import IntArray
from ...base.progress import Progress
from ..grid import Window
from ..regions.runs import CornerPacking, Runs, sum_packed
from .basin_map import BasinMap
from .closure import OPEN, ClosedDepressions
from .storage import DepressionStorage

_KINDS = ("land", "water")
_NO_CORNERS: IntArray = np.empty(0, np.int64)


class WatershedRegions:
    """Gives watersheds' regions in batches of bounded size. `only` limits them to those ids' families."""

    def __init__(
        self, basins: BasinMap, storage: DepressionStorage, closure: ClosedDepressions, only: list[int] | None
    ) -> None:
        self._basin_map, self._parents = basins, closure.parents
        self.packing = CornerPacking(*basins.surface.full_window.shape)
        family = closure.outermost
        wanted = np.isin(family, family if only is None else family[only])
        ids = np.where(wanted, np.arange(len(family), dtype=np.int32), np.int32(OPEN))
        self._watershed_ids = (ids[closure.drains_to], ids[closure.pond_in])
        own_runs = np.append(storage.catchment_runs, storage.pond_runs)
        runs = np.bincount(np.concatenate(self._watershed_ids), own_runs, len(ids))
        self._ranges = _ranges(runs, family, basins.tiling.outline_runs)
        depth = [0]
        for parent in self._parents[1:].tolist():
            depth.append(depth[parent] + 1)
        self._depth = np.array(depth, np.int32)

    def batches(self, progress: Progress) -> Iterator[list[IntArray]]:
        """Yield the packed corners of some watersheds' catchments, and those of their ponds."""
        bands_of = self._sort_corners(progress.part(0, 0.2))
        ready: list[list[IntArray]] = []
        waiting = [_NO_CORNERS, _NO_CORNERS]  # what is nested in watersheds of ranges still to come
        for done, (start, _) in enumerate(self._ranges):
            cached = [self._basin_map.cache.get(("corners", band, start)) for band in bands_of[start]]
            own = []
            for kind, inner in enumerate(waiting):
                is_due = inner >= start << self.packing.region_shift
                own.append(np.concatenate([inner[is_due], *(both[kind] for both in cached)]))
                waiting[kind] = inner[~is_due]
            for level in self._accumulate_levels(own, start, waiting):
                progress.step(0.2 + 0.8 * done / len(self._ranges), "Drawing watersheds")
                ready.append(level)
                ready_corners = sum(len(corners) for both in ready for corners in both)
                if ready_corners >= self._basin_map.tiling.outline_runs:
                    yield _merge_levels(ready)
                    ready = []
        if ready:
            yield _merge_levels(ready)

    def _sort_corners(self, progress: Progress) -> dict[int, list[Window]]:
        """Cache each band's corners by range of ids. Returns each range's bands, by the range's start."""
        cache, tiling = self._basin_map.cache, self._basin_map.tiling
        starts = np.array(sorted(start for start, _ in self._ranges), np.int64)
        limits = np.append(starts, len(self._parents)) << self.packing.region_shift

        def sort(band: Window) -> list[int]:
            land, water = (
                self.packing.pack_runs(Runs(*cache.get((kind, band))).relabel(ids))
                for kind, ids in zip(_KINDS, self._watershed_ids, strict=True)
            )
            in_land, in_water = np.searchsorted(land, limits), np.searchsorted(water, limits)
            present = np.flatnonzero(np.diff(in_land + in_water))
            for at in present:
                both = land[in_land[at] : in_land[at + 1]], water[in_water[at] : in_water[at + 1]]
                cache.put(("corners", band, int(starts[at])), *(corners.copy() for corners in both))
            return list(starts[present].tolist())

        bands, bands_of = tiling.bands(self._basin_map.surface.full_window), defaultdict(list)
        sorted_bands = tiling.map_bands(sort, bands, progress, "Drawing watersheds")
        for band, range_starts in zip(bands, sorted_bands, strict=True):
            for start in range_starts:
                bands_of[start].append(band)
        return bands_of

    def _accumulate_levels(
        self, own: list[IntArray], start: int, waiting: list[IntArray]
    ) -> Iterator[list[IntArray]]:
        """Add each watershed to its parent, yielding a level of nesting at a time from the innermost.

        What belongs to a parent before `start` is added to `waiting`.
        """
        shift = self.packing.region_shift
        depths = [self._depth.take(packed >> shift) for packed in own]
        inner = [_NO_CORNERS, _NO_CORNERS]
        for depth in range(max(levels.max(initial=0) for levels in depths), OPEN, -1):
            level = [sum_packed([inner[kind], own[kind][depths[kind] == depth]]) for kind in range(len(own))]
            if len(level[0]):
                yield level
            for kind, packed in enumerate(level if depth > 1 else ()):
                outer = self.packing.relabel(packed, self._parents)
                later = np.searchsorted(outer, start << shift)  # parents are in the order of their children
                inner[kind] = outer[later:]
                if later:
                    waiting[kind] = sum_packed([waiting[kind], outer[:later]])


def _merge_levels(levels: list[list[IntArray]]) -> list[IntArray]:
    return [np.sort(np.concatenate(kind), kind="stable") for kind in zip(*levels, strict=True)]


def _ranges(runs: IntArray, family: IntArray, max_runs: int) -> list[tuple[int, int]]:
    """Ranges of ids with about `max_runs` each, in the order of work. Only a large family is cut."""
    runs[OPEN] = 0
    cuts = np.flatnonzero(np.diff(np.cumsum(runs) // max_runs)) + 1
    is_large = np.bincount(family, runs)[family[cuts]] > max_runs
    starts = np.unique([1, *family[cuts], *cuts[is_large], len(family)]).tolist()
    linked = groupby(pairwise(starts), lambda ids: family[ids[0]])
    return [ids for _, group in linked for ids in reversed(list(group))]
