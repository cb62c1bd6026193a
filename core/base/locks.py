"""One program at a time in a folder, and swaps of its files that are undone if they are cut short.

The lock is SQLite's, on an empty file, so it holds across a share. The system lets go of it when its holder
dies, so none is ever stale.
"""

import errno
import json
import os
import shutil
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .errors import InputError, input_error_from

LOCK_FILE = ".lock"
LOCK_TIMEOUT_S = 60
MAX_OWN_NAME_LENGTH = 60  # within a folder, with its separators
_WINDOWS_MAX_PATH = 259
_held_locks: set[tuple[int, Path]] = set()
Move = tuple[str, Path | None]  # a name in the folder, and its draft or None to delete the file

SCRATCH_PREFIX = ".writing-"
LOCKED_SCRATCH_PREFIX = ".writing-run-"  # of a writer that holds the folder's lock
_STEPS_FILE = "steps.json"
_RETRY_PAUSES_S = (0.05, 0.15, 0.3, 0.5, 1.0)  # a virus scanner or an indexer lets go within this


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
        if not is_locked and ((folder / LOCK_FILE).exists() or _has_unfinished_swap(folder)):
            with suppress(OSError):  # it may be read-only, so it is watched instead
                stack.enter_context(_take_lock(folder))
                is_locked = True
        before = _modified_ns(folder / last_written)
        if not is_locked and _has_unfinished_swap(folder):
            raise InputError(
                f"A save to {folder} is under way or was cut short. Try again, or have someone who may write "
                "there open it, which puts it right."
            )
        yield
        if not is_locked and (_has_unfinished_swap(folder) or _modified_ns(folder / last_written) != before):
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
        for scratch in folder.glob(f"{LOCKED_SCRATCH_PREFIX}*"):  # no other such writer is now alive
            _undo(scratch)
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
    probe = folder / SCRATCH_PREFIX.ljust(MAX_OWN_NAME_LENGTH - 1, "x")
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


class _Step(NamedTuple):
    name: str  # in the folder
    draft: str  # in the scratch folder; empty to remove the file
    backup: str  # in the scratch folder; empty where there was no file


def link_or_copy(source: Path, copy: Path) -> None:
    try:
        os.link(source, copy)
    except OSError:  # many shares have no links
        shutil.copy2(source, copy)


def swap_in(scratch: Path, moves: Sequence[Move]) -> None:
    """Move every draft into the scratch folder's parent, or none."""
    folder, steps = scratch.parent, []
    try:
        for number, (name, draft) in enumerate(moves):
            backup = f"was{number}" if len(moves) > 1 and (folder / name).exists() else ""
            if backup:
                _retry(partial(link_or_copy, folder / name, scratch / backup), folder / name)
            steps.append(_Step(name, draft.name if draft else "", backup))
        if len(steps) > 1:
            with (scratch / "steps").open("w", encoding="utf-8") as file:
                json.dump(steps, file)
                file.flush()
                os.fsync(file.fileno())
            (scratch / "steps").replace(scratch / _STEPS_FILE)
        for step in steps:
            target = folder / step.name
            target.parent.mkdir(parents=True, exist_ok=True)
            _retry(partial((scratch / step.draft).replace, target) if step.draft else target.unlink, target)
        _retry(partial((scratch / _STEPS_FILE).unlink, missing_ok=True), scratch)
    finally:
        _undo(scratch)


def _has_unfinished_swap(folder: Path) -> bool:
    """Whether a swap into the folder is under way, or was interrupted."""
    return any(folder.glob(f"{LOCKED_SCRATCH_PREFIX}*/{_STEPS_FILE}"))


def _undo(scratch: Path) -> None:
    """Put back whatever an unfinished swap has moved. This can itself be cut short, and done again."""
    if (scratch / _STEPS_FILE).exists():
        for step in reversed(_read_steps(scratch)):
            target, backup = scratch.parent / step.name, scratch / step.backup
            if (scratch / step.draft if step.draft else target).exists():
                continue  # this step was never taken
            if not step.backup:
                _retry(partial(target.unlink, missing_ok=True), target)
                for parent in Path(step.name).parents[:-1]:
                    with suppress(OSError):
                        (scratch.parent / parent).rmdir()
            elif backup.exists():
                _retry(partial(backup.replace, target), target)
        (scratch / _STEPS_FILE).unlink()
    shutil.rmtree(scratch, ignore_errors=True)


def _read_steps(scratch: Path) -> list[_Step]:
    """Read a swap's list of steps, refusing one that is damaged or that leads out of the folder."""
    with suppress(ValueError, TypeError):
        steps = [_Step(*step) for step in json.loads((scratch / _STEPS_FILE).read_text("utf-8"))]
        paths = [Path(name) for step in steps for name in step]
        if not any(path.anchor or ".." in path.parts for path in paths):
            return steps
    raise InputError(
        f"A save was cut short, and {scratch} no longer says how. Restore the folder from a backup."
    )


def _retry(action: Callable[[], object], path: Path) -> None:
    """Do `action`, and try again for two seconds while another program holds the file."""
    for pause in (*_RETRY_PAUSES_S, None):
        try:
            action()
            return
        except OSError as error:
            if pause is None or error.errno not in (errno.EACCES, errno.EPERM, errno.EBUSY):
                raise input_error_from(error, f"replace {path}") from error
            time.sleep(pause)
