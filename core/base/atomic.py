"""The one way to write: files appear together or not at all, and never in place of someone else's."""

import filecmp
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from .errors import InputError, input_error_from
from .locks import LOCKED_SCRATCH_PREFIX, SCRATCH_PREFIX, Move, holds_lock, link_or_copy, swap_in
from .ownership import OwnershipTest, check_replaceable, never_ours

SQLITE_SIDECARS = ("-wal", "-shm", "-journal")


class Drafts:
    """The files that one save will write. `drafts / name` is where to write one; a name may hold folders."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.paths: dict[str, Path] = {}
        self.removed: list[str] = []

    def __truediv__(self, name: str) -> Path:
        # Numbered, since Windows' paths stop at 260 characters.
        return self.paths.setdefault(name, self.scratch / f"{len(self.paths)}{Path(name).suffix}")

    def keep_as(self, source: Path, name: str) -> None:
        """Keep a file that is about to be replaced, under another name."""
        link_or_copy(source, self / name)

    def remove(self, name: str) -> None:
        """Have the save delete the folder's file of that name."""
        self.removed.append(name)


@contextmanager
def stage_files(folder: Path, ours: OwnershipTest = never_ours) -> Iterator[Drafts]:
    """Give drafts that move into `folder`, in the order named, only if the block ends well.

    `ours` says which files there may be replaced. Under the folder's write lock, even a kill leaves all or
    none.
    """
    if re.search("[\udc80-\udcff]", str(folder.absolute())):  # GDAL could not open it
        raise InputError(f"The name of the folder {str(folder)!r} is not valid Unicode. Choose another.")
    prefix = LOCKED_SCRATCH_PREFIX if holds_lock(folder) else SCRATCH_PREFIX
    scratch = folder / f"{prefix}{secrets.token_hex(3)}"
    try:
        # On Windows, a file made in one of tempfile's folders would admit only its owner, wherever it went.
        scratch.mkdir(parents=True)
        try:
            yield (drafts := Drafts(scratch))
            moves = _plan_moves(drafts, folder, ours)
        except BaseException:
            shutil.rmtree(scratch, ignore_errors=True)
            raise
        swap_in(scratch, moves)
    except OSError as error:
        raise input_error_from(error, f"write to {folder}") from error


def _plan_moves(drafts: Drafts, folder: Path, ours: OwnershipTest) -> list[Move]:
    """The files that the save changes. Refuses to touch another's file."""
    moves: list[Move] = [(name, None) for name in drafts.removed if (folder / name).exists()]
    filecmp.clear_cache()
    for name, draft in drafts.paths.items():
        target = folder / name
        if not draft.exists() or (target.is_file() and filecmp.cmp(draft, target, shallow=False)):
            continue
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        moves.append((name, draft))
    for name, _ in moves:
        check_replaceable(folder / name, ours)
    # SQLite would replay a replaced GeoPackage's journal into the new one.
    journals = [name + suffix for name, _ in moves if name.endswith(".gpkg") for suffix in SQLITE_SIDECARS]
    return [*((name, None) for name in journals if (folder / name).exists()), *moves]


@contextmanager
def stage_file(path: Path, ours: OwnershipTest = never_ours) -> Iterator[Path]:
    """Give a path to write to, which takes the place of `path` only if the block ends well."""
    with stage_files(path.parent, ours) as drafts:
        yield drafts / path.name


def write_atomically(path: Path, content: str | bytes, ours: OwnershipTest = never_ours) -> None:
    """Write one file whole or not at all. Text is written as UTF-8."""
    with stage_file(path, ours) as draft:
        draft.write_bytes(content.encode("utf-8") if isinstance(content, str) else content)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """A folder that is deleted after the block, as far as no other program holds its files."""
    with tempfile.TemporaryDirectory(prefix="planreview-", ignore_cleanup_errors=True) as name:
        yield Path(name)


def unused_path(path: Path) -> Path:
    """This name or, where it is taken, the next free one: name-2, name-3 and so on."""
    names = (path.with_stem(f"{path.stem}-{number}") if number > 1 else path for number in count(1))
    return next(name for name in names if not name.exists())
