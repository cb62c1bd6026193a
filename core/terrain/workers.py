"""Threads, and room for what waits between passes."""

import os
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..base.progress import Progress
from .cells import Heights, Reader, Window

Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_THREADS = 4  # numpy holds the interpreter's lock for too much of the work for more to help


@dataclass(frozen=True)
class Tiling:
    """How the work is cut up. No result depends on it."""

    tile_cells: int = 500  # along a side; its arrays stay in cache, and its basins are numbered in 16 bits
    block_tiles: int = 12  # along a side; a block's tiles are stitched before the blocks are
    threads: int = field(default_factory=lambda: min(os.cpu_count() or 1, _MOST_THREADS))
    memory_bytes: int = 128 * 2**20  # held between passes; the rest goes to a scratch file
    outline_runs: int = 200_000  # runs of cells that are turned into polygons at a time
    scratch_folder: Path | None = None

    @property
    def block_cells(self) -> int:
        return self.tile_cells * self.block_tiles

    def tiles(self, window: Window) -> list[Window]:
        return window.split(self.tile_cells, self.tile_cells)

    def bands(self, window: Window) -> list[Window]:
        """Rows of tiles, a block wide. A thread reads and works on one at a time."""
        return window.split(self.tile_cells, self.block_cells)


def in_threads(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Results in order. Only a few items are started ahead, so memory is bounded and stopping is quick."""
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


def read_all(read: Reader, window: Window, tiling: Tiling, progress: Progress) -> Heights:
    heights = np.empty(window.shape, np.float32)

    def copy(band: Window) -> None:
        heights[band.slices(window)] = read(band)

    bands = tiling.bands(window)
    for done, _ in enumerate(in_threads(copy, bands, tiling.threads)):
        progress.step(done / len(bands), "Reading the DEM")
    return heights


class Shelf(ExitStack):
    """Arrays kept by key: in memory up to a budget, then in a scratch file that goes when this closes."""

    def __init__(self, tiling: Tiling) -> None:
        super().__init__()
        self._room = tiling.memory_bytes
        self._folder = tiling.scratch_folder
        self._held: dict[Hashable, tuple[NDArray[Any], ...]] = {}
        self._filed: dict[Hashable, tuple[int, int]] = {}
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def put(self, key: Hashable, *arrays: NDArray[Any]) -> None:
        size = sum(array.nbytes for array in arrays)
        with self._lock:
            if size <= self._room:
                self._room -= size
                self._held[key] = arrays
                return
            if self._file is None:
                self._file = self.enter_context(tempfile.TemporaryFile(dir=self._folder))  # noqa: SIM115
            self._filed[key] = (self._file.seek(0, os.SEEK_END), len(arrays))
            for array in arrays:
                np.save(self._file, array)

    def get(self, key: Hashable) -> tuple[NDArray[Any], ...]:
        with self._lock:
            if self._file is None or key in self._held:
                return self._held[key]
            start, count = self._filed[key]
            self._file.seek(start)
            return tuple(np.load(self._file) for _ in range(count))
