"""The corners of each watershed with all that is nested in it, a few at a time however large its family.

Ids are given depth first, so those nested in a watershed follow it. The corners of each one's own cells
are sorted onto the shelf by ranges of ids, and a large family is added up from its last range back.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from ..base.arrays import IntArray
from ..base.progress import Progress
from .cells import Window
from .closure import OPEN, Closure
from .flooding import Flood
from .ponds import Ponds
from .runs import Packing, Runs, packed_sum

_KINDS = ("land", "water")
_NONE: IntArray = np.empty(0, np.int64)


class Families:
    def __init__(self, flood: Flood, ponds: Ponds, closure: Closure, only: list[int] | None) -> None:
        self._flood, self._parents = flood, closure.parents
        self.packing = Packing(*flood.ground.whole.shape)
        family = closure.outermost
        wanted = np.isin(family, family if only is None else family[only])
        ids = wanted * np.arange(len(family), dtype=np.int32)
        self._names = (ids[closure.drains_to], ids[closure.pond_in])
        runs = np.bincount(
            np.concatenate(self._names), np.append(ponds.land_runs, ponds.water_runs), len(ids)
        )
        self._ranges = _ranges(runs, family, flood.tiling.outline_runs)
        depth = [0]
        for parent in self._parents[1:].tolist():
            depth.append(depth[parent] + 1)
        self._depth = np.array(depth, np.int32)

    def batches(self, progress: Progress) -> Iterator[list[IntArray]]:
        """Packed corners of land and of water, for the same watersheds."""
        bands_of = self._sort_corners(progress.part(0, 0.2))
        ready: list[list[IntArray]] = []
        waiting = [_NONE, _NONE]  # what is nested in watersheds of ranges still to come
        for done, (start, _) in enumerate(self._ranges):
            shelved = [self._flood.shelf.get(("corners", band, start)) for band in bands_of[start]]
            own = []
            for kind, inner in enumerate(waiting):
                is_due = inner >= start << self.packing.owner_shift
                own.append(np.concatenate([inner[is_due], *(both[kind] for both in shelved)]))
                waiting[kind] = inner[~is_due]
            for level in self._from_the_innermost(own, start, waiting):
                progress.step(0.2 + 0.8 * done / len(self._ranges), "Drawing watersheds")
                ready.append(level)
                if sum(len(its) for both in ready for its in both) >= self._flood.tiling.outline_runs:
                    yield _together(ready)
                    ready = []
        if ready:
            yield _together(ready)

    def _sort_corners(self, progress: Progress) -> dict[int, list[Window]]:
        """Gives the bands that each range of ids has corners in, by the range's start."""
        shelf, tiling = self._flood.shelf, self._flood.tiling
        starts = np.array(sorted(start for start, _ in self._ranges), np.int64)
        limits = np.append(starts, len(self._parents)) << self.packing.owner_shift

        def sort(band: Window) -> list[int]:
            land, water = (
                self.packing.corners_of(Runs(*shelf.get((kind, band))).renamed(names))
                for kind, names in zip(_KINDS, self._names, strict=True)
            )
            in_land, in_water = np.searchsorted(land, limits), np.searchsorted(water, limits)
            present = np.flatnonzero(np.diff(in_land + in_water))
            for at in present:
                both = land[in_land[at] : in_land[at + 1]], water[in_water[at] : in_water[at + 1]]
                shelf.put(("corners", band, int(starts[at])), *(its.copy() for its in both))
            return list(starts[present].tolist())

        bands, bands_of = tiling.bands(self._flood.ground.whole), defaultdict(list)
        for band, found in zip(
            bands, tiling.map_bands(sort, bands, progress, "Drawing watersheds"), strict=True
        ):
            for start in found:
                bands_of[start].append(band)
        return bands_of

    def _from_the_innermost(
        self, own: list[IntArray], start: int, waiting: list[IntArray]
    ) -> Iterator[list[IntArray]]:
        """A level of nesting at a time. What belongs to a parent before `start` is added to `waiting`."""
        shift = self.packing.owner_shift
        depths = [self._depth.take(packed >> shift) for packed in own]
        inner = [_NONE, _NONE]
        for depth in range(max(its.max(initial=0) for its in depths), OPEN, -1):
            level = [
                packed_sum([inner[kind], packed[depths[kind] == depth]]) for kind, packed in enumerate(own)
            ]
            if len(level[0]):
                yield level
            for kind, packed in enumerate(level if depth > 1 else ()):
                outer = self.packing.renamed(packed, self._parents)
                later = np.searchsorted(outer, start << shift)  # parents are in the order of their children
                inner[kind] = outer[later:]
                if later:
                    waiting[kind] = packed_sum([waiting[kind], outer[:later]])


def _together(levels: list[list[IntArray]]) -> list[IntArray]:
    return [np.sort(np.concatenate(kind), kind="stable") for kind in zip(*levels, strict=True)]


def _ranges(runs: IntArray, family: IntArray, most_runs: int) -> list[tuple[int, int]]:
    """Ranges of ids with about `most_runs` each, in the order of work. Only a large family is cut."""
    runs[OPEN] = 0
    cuts = np.flatnonzero(np.diff(np.cumsum(runs) // most_runs)) + 1
    is_large = np.bincount(family, runs)[family[cuts]] > most_runs
    starts = np.unique([1, *family[cuts], *cuts[is_large], len(family)]).tolist()
    linked = groupby(pairwise(starts), lambda ids: family[ids[0]])
    return [ids for _, group in linked for ids in reversed(list(group))]
