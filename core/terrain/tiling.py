"""Cutting a DEM into tiles, bands and blocks, and working on them in threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import numpy as np

from ..base.progress import Progress
from .grid import HeightReader, Heights, Window

Item = TypeVar("Item")
Result = TypeVar("Result")
_MAX_THREADS = 4  # numpy holds the interpreter's lock for too much of the work for more to help


@dataclass(frozen=True)
class Tiling:
    """How the work is cut up. No result depends on it."""

    tile_cells: int = 500  # along a side; its arrays stay in cache, and its basins are numbered in 16 bits
    block_tiles: int = 12  # along a side; a block's tiles are stitched before the blocks are
    threads: int = field(default_factory=lambda: min(os.cpu_count() or 1, _MAX_THREADS))
    memory_bytes: int = 128 * 2**20  # held between passes; the rest goes to a scratch file
    outline_runs: int = 100_000  # runs of cells, or corners, that are turned into polygons at a time
    scratch_folder: Path | None = None  # for a large map's unfinished work; else beside the map

    @property
    def block_cells(self) -> int:
        return self.tile_cells * self.block_tiles

    def tiles(self, window: Window) -> list[Window]:
        return window.split(self.tile_cells, self.tile_cells)

    def bands(self, window: Window) -> list[Window]:
        """Rows of tiles, a block wide. A thread reads and works on one at a time."""
        return window.split(self.tile_cells, self.block_cells)

    def map_bands(
        self, work: Callable[[Window], Result], bands: list[Window], progress: Progress, message: str
    ) -> Iterator[Result]:
        """Run `work` on each band in threads, reporting progress. The results come in order."""
        for done, result in enumerate(map_in_threads(work, bands, self.threads)):
            progress.step(done / len(bands), message)
            yield result


def map_in_threads(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Map `work` over items in threads, yielding the results in order.

    Only a few items are started ahead, so memory is bounded and stopping is quick.
    """
    if threads == 1:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        waiting: deque[Future[Result]] = deque()
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def read_window(read: HeightReader, window: Window, tiling: Tiling, progress: Progress) -> Heights:
    """Read a window into one array, a band at a time."""
    heights = np.empty(window.shape, np.float32)

    def copy(band: Window) -> None:
        heights[band.slices(window)] = read(band)

    list(tiling.map_bands(copy, tiling.bands(window), progress, "Reading the DEM"))
    return heights
