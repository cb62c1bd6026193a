"""Moving several files into a folder, with a list from which a swap that was cut short is undone."""

import errno
import json
import os
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .errors import InputError, input_error_from

Move = tuple[str, Path | None]  # a name in the folder, and its draft or None to delete the file

SCRATCH_PREFIX = ".writing-"
LOCKED_SCRATCH_PREFIX = ".writing-run-"  # of a writer that holds the folder's lock
_STEPS_FILE = "steps.json"
_RETRY_PAUSES_S = (0.05, 0.15, 0.3, 0.5, 1.0)  # a virus scanner or an indexer lets go within this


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


def has_unfinished_swap(folder: Path) -> bool:
    """Whether a swap into the folder is under way, or was interrupted."""
    return any(folder.glob(f"{LOCKED_SCRATCH_PREFIX}*/{_STEPS_FILE}"))


def undo_unfinished_swaps(folder: Path) -> None:
    """Undo every interrupted swap. Only the lock's holder may, since no other such writer is then alive."""
    for scratch in folder.glob(f"{LOCKED_SCRATCH_PREFIX}*"):
        _undo(scratch)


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
