"""Threads, and room for what waits between passes."""

import errno
import json
import math
import os
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..base.progress import Progress
from .cells import Heights, Reader, Window

Item = TypeVar("Item")
Result = TypeVar("Result")
Arrays = tuple[NDArray[Any], ...]
SAVED_EVERY_S = 10
_MOST_THREADS = 4  # numpy holds the interpreter's lock for too much of the work for more to help


@dataclass(frozen=True)
class Tiling:
    """How the work is cut up. No result depends on it."""

    tile_cells: int = 500  # along a side; its arrays stay in cache, and its basins are numbered in 16 bits
    block_tiles: int = 12  # along a side; a block's tiles are stitched before the blocks are
    threads: int = field(default_factory=lambda: min(os.cpu_count() or 1, _MOST_THREADS))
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
    """Arrays kept by key: in memory up to a budget, then in a scratch database that goes when this closes.

    Given a `database`, all go there and stay. Whatever stops the work, it holds all that was put up to
    some moment, and nothing later.
    """

    def __init__(self, tiling: Tiling, database: sqlite3.Connection | None = None) -> None:
        super().__init__()
        self._room = -1 if database else tiling.memory_bytes
        self._held: dict[Hashable, Arrays] = {}
        self._lock = threading.Lock()
        self._failure: OSError | None = None
        self._database = database or sqlite3.connect("", check_same_thread=False)
        self.callback(self._close)
        self._run("CREATE TABLE IF NOT EXISTS shelf (key TEXT PRIMARY KEY, kinds TEXT, data BLOB)")
        self._saved_at = time.monotonic()

    def put(self, key: Hashable, *arrays: NDArray[Any]) -> None:
        size = sum(array.nbytes for array in arrays)
        with self._lock:
            if size <= self._room:
                self._room -= size
                self._held[key] = arrays
                return
        kinds = json.dumps([(array.dtype.str, array.shape) for array in arrays])
        data = b"".join(np.ascontiguousarray(array).data for array in arrays)
        self._run("REPLACE INTO shelf VALUES (?, ?, ?)", repr(key), kinds, data)

    def get(self, key: Hashable) -> Arrays:
        """Nothing, where nothing was put. What it gives is not to be changed."""
        if key in self._held:
            return self._held[key]
        arrays, start = [], 0
        for kinds, data in self._run("SELECT kinds, data FROM shelf WHERE key = ?", repr(key)):
            for kind, shape in json.loads(kinds):
                array = np.frombuffer(data, kind, math.prod(shape), start).reshape(shape)
                arrays.append(np.require(array, requirements="A"))
                start += array.nbytes
        return tuple(arrays)

    def once(self, name: str, work: Callable[[Window], Arrays]) -> Callable[[Window], Arrays]:
        """`work`, but passing over each window that an earlier run finished."""

        def recalled(window: Window) -> Arrays:
            if not (arrays := self.get((name, window))):
                self.put((name, window), *(arrays := work(window)))
                if time.monotonic() - self._saved_at > SAVED_EVERY_S:
                    self.save()
            return arrays

        return recalled

    def clear(self) -> None:
        self._held.clear()
        self._run("DELETE FROM shelf")

    def save(self) -> None:
        with self._lock, self._guarded():
            self._database.commit()
            self._saved_at = time.monotonic()

    def _close(self) -> None:
        with self._lock:  # after a stop, a thread may still be at work
            self._failure = OSError("the shelf is closed")
            self._database.close()

    def _run(self, sql: str, *values: object) -> list[Any]:
        with self._lock, self._guarded():
            return self._database.execute(sql, values).fetchall()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """A failure can undo what was put since the last save, so nothing that rests on it may follow."""
        if self._failure:
            raise self._failure
        try:
            yield
        except sqlite3.Error as error:
            is_full = error.sqlite_errorcode == sqlite3.SQLITE_FULL
            self._failure = OSError(
                errno.ENOSPC if is_full else errno.EIO, f"its scratch file failed ({error})"
            )
            raise self._failure from error
