"""Where arrays wait between passes over a DEM."""

import errno
import json
import math
import sqlite3
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .cells import Window
from .workers import Tiling

Arrays = tuple[NDArray[Any], ...]  # of any dtypes
SAVED_EVERY_S = 10


class ArrayCache(ExitStack):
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
