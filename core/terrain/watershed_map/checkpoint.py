"""The folder in which a large map is made, so that a run that was stopped can go on."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from ...base.errors import InputError, input_error_from
from ...base.version import ENGINE_VERSION
from ...model.notes import Note
from ..array_cache import ArrayCache
from ..tiling import Tiling

_CACHE_FILE, _DRAFT_FILE = "work.sqlite", "map.draft.gpkg"
_DIGEST_KEY = "basis"
_RESUMED = "This run went on from where an earlier one was stopped."
_OUTDATED = "An earlier run was stopped, but had other inputs or another version, so this one started afresh."


def checkpoint_folder(out: Path, scratch_folder: Path | None = None) -> Path:
    return (scratch_folder or out.parent) / f"{out.name}.unfinished"


@contextmanager
def open_checkpoint(
    out: Path, resume_key: object, tiling: Tiling
) -> Iterator[tuple[ArrayCache, Path, list[Note]]]:
    """Yield a run's cache, its draft map and a note of any earlier run. Delete them if the block ends well.

    An earlier run's cache is kept if it had the same `resume_key`, which is all that its contents depend on.
    """
    folder = checkpoint_folder(out, tiling.scratch_folder)
    values = json.dumps([ENGINE_VERSION, tiling.tile_cells, tiling.block_tiles, resume_key], default=str)
    digest = hashlib.sha256(values.encode()).digest()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with ArrayCache(tiling, _open_locked(folder)) as cache:
            earlier = b"".join(array.tobytes() for array in cache.get(_DIGEST_KEY))
            if earlier != digest:
                cache.clear()
                cache.put(_DIGEST_KEY, np.frombuffer(digest, np.uint8))
            notes = [Note(_RESUMED if earlier == digest else _OUTDATED)] if earlier else []
            _remove(folder, _DRAFT_FILE)
            try:
                yield cache, folder / _DRAFT_FILE, notes
            except BaseException:
                with suppress(OSError):
                    _remove(folder, _DRAFT_FILE)
                    cache.save()
                raise
    except OSError as error:
        raise input_error_from(error, f"write to {folder}") from error
    with suppress(OSError):
        _remove(folder, _CACHE_FILE)
        folder.rmdir()


def _open_locked(folder: Path) -> sqlite3.Connection:
    """Open the cache's database. SQLite's lock keeps a second run out, and ends with the process."""
    database = None
    try:
        database = sqlite3.connect((folder / _CACHE_FILE).absolute(), timeout=0, check_same_thread=False)
        database.executescript(
            "PRAGMA page_size = 65536; PRAGMA locking_mode = EXCLUSIVE; PRAGMA secure_delete = OFF;"
            "BEGIN EXCLUSIVE; COMMIT;"
        )
    except sqlite3.Error as error:
        if database:
            database.close()
        is_busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        busy = f"Another run is making this map, in {folder}. Wait for it, or stop it."
        damaged = f"Cannot use the unfinished work in {folder} ({error}). Delete that folder."
        raise InputError(busy if is_busy else damaged) from error
    return database


def _remove(folder: Path, name: str) -> None:
    """Delete a database with its journals."""
    for suffix in ("", "-journal", "-wal", "-shm"):
        (folder / f"{name}{suffix}").unlink(missing_ok=True)
