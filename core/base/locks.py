"""One program at a time in a folder, on any system and across a share.

The lock is SQLite's, on an empty file. The system lets go of it when its holder dies, so none is ever stale.
"""

import errno
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from .errors import InputError, refusal_of
from .swapping import is_cut_short, recover

LOCK_FILE = ".lock"
MOST_WAIT_S = 60
LONGEST_OWN_NAME = 60  # within a folder, with its separators
_WINDOWS_PATH = 259
_held: set[tuple[int, Path]] = set()


def is_held(folder: Path) -> bool:
    return _key(folder) in _held


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Hold the folder, with any save that was cut short undone."""
    if is_held(folder):
        yield
        return
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            _check_depth(folder)
            stack.enter_context(_locked(folder))
        except OSError as error:
            raise refusal_of(error, f"write to {folder}") from error
        yield


@contextmanager
def reading(folder: Path, last_written: str) -> Iterator[None]:
    """Keep the folder whole while it is read. This adds no file to it, and needs no right to write."""
    with ExitStack() as stack:
        is_locked = is_held(folder)
        if not is_locked and ((folder / LOCK_FILE).exists() or is_cut_short(folder)):
            try:
                stack.enter_context(_locked(folder))
                is_locked = True
            except OSError:
                pass  # it may be read-only, so it is watched instead
        before = _written(folder / last_written)
        if not is_locked and is_cut_short(folder):
            raise InputError(
                f"A save to {folder} is under way or was cut short. Try again, or have someone who may write "
                "there open it, which puts it right."
            )
        yield
        if not is_locked and (is_cut_short(folder) or _written(folder / last_written) != before):
            raise InputError(f"{folder} was saved while it was being read. Try again.")


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            lock = sqlite3.connect(folder.absolute() / LOCK_FILE, MOST_WAIT_S, isolation_level=None)
            stack.enter_context(closing(lock))
            lock.executescript("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE; PRAGMA user_version = 1;")
        except sqlite3.Error as error:
            if error.sqlite_errorname == "SQLITE_BUSY":
                raise InputError(f"Another program is still saving in {folder}. Try again later.") from error
            raise OSError(errno.EACCES, f"its {LOCK_FILE} cannot be taken ({error})") from error
        recover(folder)
        _held.add(key := _key(folder))
        stack.callback(_held.discard, key)
        yield


def _key(folder: Path) -> tuple[int, Path]:
    return threading.get_ident(), folder.resolve()


def _written(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


def _check_depth(folder: Path) -> None:
    """By trying, since some Windows machines allow longer paths."""
    if len(str(folder.absolute())) + LONGEST_OWN_NAME <= _WINDOWS_PATH:
        return
    probe = folder / ".writing-".ljust(LONGEST_OWN_NAME - 1, "x")
    try:
        probe.touch()
    except PermissionError:
        raise
    except OSError as error:
        raise InputError(
            f"The path {folder} is too long: a review's own names need {LONGEST_OWN_NAME} characters more, "
            f"and Windows stops at {_WINDOWS_PATH}. Choose a shorter name, or a folder nearer the top of the "
            "drive."
        ) from error
    probe.unlink(missing_ok=True)
