"""One program at a time in a folder, on any system and across a share.

The lock is SQLite's, on an empty file. The system lets go of it when its holder dies, so none is ever stale.
"""

import errno
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from .errors import InputError, input_error_from
from .swapping import has_unfinished_swap, undo_unfinished_swaps

LOCK_FILE = ".lock"
LOCK_TIMEOUT_S = 60
MAX_OWN_NAME_LENGTH = 60  # within a folder, with its separators
_WINDOWS_MAX_PATH = 259
_held_locks: set[tuple[int, Path]] = set()


def holds_lock(folder: Path) -> bool:
    """Whether this thread holds the folder's lock."""
    return _holder_key(folder) in _held_locks


@contextmanager
def write_lock(folder: Path) -> Iterator[None]:
    """Lock the folder for writing, creating it if need be and undoing any save that was cut short."""
    if holds_lock(folder):
        yield
        return
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            _check_path_length(folder)
            stack.enter_context(_take_lock(folder))
        except OSError as error:
            raise input_error_from(error, f"write to {folder}") from error
        yield


@contextmanager
def read_lock(folder: Path, last_written: str) -> Iterator[None]:
    """Keep the folder from changing while it is read. This adds no file, and needs no right to write.

    Where it cannot be locked, a change to the file `last_written` during the block is refused.
    """
    with ExitStack() as stack:
        is_locked = holds_lock(folder)
        if not is_locked and ((folder / LOCK_FILE).exists() or has_unfinished_swap(folder)):
            try:
                stack.enter_context(_take_lock(folder))
                is_locked = True
            except OSError:
                pass  # it may be read-only, so it is watched instead
        before = _modified_ns(folder / last_written)
        if not is_locked and has_unfinished_swap(folder):
            raise InputError(
                f"A save to {folder} is under way or was cut short. Try again, or have someone who may write "
                "there open it, which puts it right."
            )
        yield
        if not is_locked and (has_unfinished_swap(folder) or _modified_ns(folder / last_written) != before):
            raise InputError(f"{folder} was saved while it was being read. Try again.")


@contextmanager
def _take_lock(folder: Path) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            lock = sqlite3.connect(folder.absolute() / LOCK_FILE, LOCK_TIMEOUT_S, isolation_level=None)
            stack.enter_context(closing(lock))
            lock.executescript("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE; PRAGMA user_version = 1;")
        except sqlite3.Error as error:
            if error.sqlite_errorname == "SQLITE_BUSY":
                raise InputError(f"Another program is still saving in {folder}. Try again later.") from error
            raise OSError(errno.EACCES, f"its {LOCK_FILE} cannot be taken ({error})") from error
        undo_unfinished_swaps(folder)
        _held_locks.add(key := _holder_key(folder))
        stack.callback(_held_locks.discard, key)
        yield


def _holder_key(folder: Path) -> tuple[int, Path]:
    return threading.get_ident(), folder.resolve()


def _modified_ns(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


def _check_path_length(folder: Path) -> None:
    """Refuse a folder too deep for our files. It tries one, since Windows may allow long paths."""
    if len(str(folder.absolute())) + MAX_OWN_NAME_LENGTH <= _WINDOWS_MAX_PATH:
        return
    probe = folder / ".writing-".ljust(MAX_OWN_NAME_LENGTH - 1, "x")
    try:
        probe.touch()
    except PermissionError:
        raise
    except OSError as error:
        raise InputError(
            f"The path {folder} is too long: a review's own names need {MAX_OWN_NAME_LENGTH} characters "
            f"more, and Windows stops at {_WINDOWS_MAX_PATH}. Choose a shorter name, or a folder nearer the "
            "top of the drive."
        ) from error
    probe.unlink(missing_ok=True)
