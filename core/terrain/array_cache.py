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

from .grid import Window
from .tiling import Tiling

Arrays = tuple[NDArray[Any], ...]  # of any dtypes
SAVED_EVERY_S = 10


class ArrayCache(ExitStack):
    """Arrays stored by key: in memory up to a budget, then in a scratch database that is deleted on closing.

    Given a `database`, all go there and stay. Whatever stops the work, it holds all that was put up to some
    moment, and nothing later.
    """

    def __init__(self, tiling: Tiling, database: sqlite3.Connection | None = None) -> None:
        super().__init__()
        self._free_bytes = -1 if database else tiling.memory_bytes
        self._in_memory: dict[Hashable, Arrays] = {}
        self._lock = threading.Lock()
        self._failure: OSError | None = None
        self._database = database or sqlite3.connect("", check_same_thread=False)
        self.callback(self._close)
        self._execute("CREATE TABLE IF NOT EXISTS arrays (key TEXT PRIMARY KEY, kinds TEXT, data BLOB)")
        self._saved_at = time.monotonic()

    def put(self, key: Hashable, *arrays: NDArray[Any]) -> None:
        size = sum(array.nbytes for array in arrays)
        with self._lock:
            if size <= self._free_bytes:
                self._free_bytes -= size
                self._in_memory[key] = arrays
                return
        layouts = json.dumps([(array.dtype.str, array.shape) for array in arrays])
        data = b"".join(np.ascontiguousarray(array).data for array in arrays)
        self._execute("REPLACE INTO arrays VALUES (?, ?, ?)", _key_text(key), layouts, data)

    def get(self, key: Hashable) -> Arrays:
        """The arrays stored under a key, or an empty tuple. They must not be changed."""
        if key in self._in_memory:
            return self._in_memory[key]
        arrays, start = [], 0
        for layouts, data in self._execute("SELECT kinds, data FROM arrays WHERE key = ?", _key_text(key)):
            for dtype, shape in json.loads(layouts):
                array = np.frombuffer(data, dtype, math.prod(shape), start).reshape(shape)
                arrays.append(np.require(array, requirements="A"))
                start += array.nbytes
        return tuple(arrays)

    def memoize(self, name: str, work: Callable[[Window], Arrays]) -> Callable[[Window], Arrays]:
        """Wrap `work` so that each window's result is stored, and an earlier run's is reused."""

        def cached_work(window: Window) -> Arrays:
            if not (arrays := self.get((name, window))):
                self.put((name, window), *(arrays := work(window)))
                if time.monotonic() - self._saved_at > SAVED_EVERY_S:
                    self.save()
            return arrays

        return cached_work

    def clear(self) -> None:
        self._in_memory.clear()
        self._execute("DELETE FROM arrays")

    def save(self) -> None:
        """Commit the database, so that a later run can resume from here."""
        with self._lock, self._stop_after_failure():
            self._database.commit()
            self._saved_at = time.monotonic()

    def _close(self) -> None:
        with self._lock:  # after a stop, a thread may still be at work
            self._failure = OSError("the cache is closed")
            self._database.close()

    def _execute(self, sql: str, *values: object) -> list[Any]:
        with self._lock, self._stop_after_failure():
            return self._database.execute(sql, values).fetchall()

    @contextmanager
    def _stop_after_failure(self) -> Iterator[None]:
        """Raise a database error as an OSError, and again on every later call.

        A failure can undo what was put since the last save, so nothing that rests on it may follow.
        """
        if self._failure:
            raise self._failure
        try:
            yield
        except sqlite3.Error as error:
            code = errno.ENOSPC if error.sqlite_errorcode == sqlite3.SQLITE_FULL else errno.EIO
            self._failure = OSError(code, f"its scratch file failed ({error})")
            raise self._failure from error


def _key_text(key: Hashable) -> str:
    """A key by its values alone, so that a stopped run outlasts the renaming of a class or a field."""
    return repr(json.loads(json.dumps(key, default=int)))
