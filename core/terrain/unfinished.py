"""The folder in which a large map is made, so that a run that was stopped can go on."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..base.errors import InputError, refusal_of
from ..base.version import ENGINE_VERSION
from ..model.notes import Note
from .array_cache import ArrayCache
from .workers import Tiling

_SHELF, _DRAFT = "work.sqlite", "map.draft.gpkg"
_BASIS = "basis"
_RESUMED = "This run went on from where an earlier one was stopped."
_OUTDATED = "An earlier run was stopped, but had other inputs or another version, so this one started afresh."


@dataclass(frozen=True)
class Unfinished:
    shelf: ArrayCache
    draft: Path
    notes: list[Note]


def unfinished_folder(out: Path, scratch_folder: Path | None = None) -> Path:
    return (scratch_folder or out.parent) / f"{out.name}.unfinished"


@contextmanager
def unfinished_work(out: Path, basis: object, tiling: Tiling) -> Iterator[Unfinished]:
    """The folder goes only if the block ends well. `basis` is all that the shelf's contents depend on."""
    folder = unfinished_folder(out, tiling.scratch_folder)
    digest = hashlib.sha256(
        repr((ENGINE_VERSION, tiling.tile_cells, tiling.block_tiles, basis)).encode()
    ).digest()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with ArrayCache(tiling, _held(folder)) as shelf:
            earlier = b"".join(array.tobytes() for array in shelf.get(_BASIS))
            if earlier != digest:
                shelf.clear()
                shelf.put(_BASIS, np.frombuffer(digest, np.uint8))
            notes = [Note(_RESUMED if earlier == digest else _OUTDATED)] if earlier else []
            _remove(folder, _DRAFT)
            try:
                yield Unfinished(shelf, folder / _DRAFT, notes)
            except BaseException:
                with suppress(OSError):
                    _remove(folder, _DRAFT)
                    shelf.save()
                raise
    except OSError as error:
        raise refusal_of(error, f"write to {folder}") from error
    with suppress(OSError):
        _remove(folder, _SHELF)
        folder.rmdir()


def _held(folder: Path) -> sqlite3.Connection:
    """SQLite's lock keeps a second run out, and goes with the process that holds it."""
    database = None
    try:
        database = sqlite3.connect((folder / _SHELF).absolute(), timeout=0, check_same_thread=False)
        database.executescript(
            "PRAGMA page_size = 65536; PRAGMA locking_mode = EXCLUSIVE; PRAGMA secure_delete = OFF;"
            "BEGIN EXCLUSIVE; COMMIT;"
        )
    except sqlite3.Error as error:
        if database:
            database.close()
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError(
                f"Another run is making this map, in {folder}. Wait for it, or stop it."
            ) from error
        raise InputError(
            f"Cannot use the unfinished work in {folder} ({error}). Delete that folder."
        ) from error
    return database


def _remove(folder: Path, name: str) -> None:
    for ending in ("", "-journal", "-wal", "-shm"):
        (folder / f"{name}{ending}").unlink(missing_ok=True)
