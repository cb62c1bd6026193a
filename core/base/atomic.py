"""Files that appear whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from .errors import InputError


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` only if the block ends well."""
    if any("\udc80" <= letter <= "\udcff" for letter in str(folder.absolute())):  # GDAL could not open it
        raise InputError(f"The name of the folder {str(folder)!r} is not valid Unicode. Choose another.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=folder) as scratch:
            yield Path(scratch)
            # Windows will not replace a GeoPackage that is open, so those go first.
            drafts = sorted(Path(scratch).iterdir(), key=lambda draft: (draft.suffix != ".gpkg", draft.name))
            for draft in drafts:
                with draft.open("rb+") as written:
                    os.fsync(written.fileno())
            for draft in drafts:
                draft.replace(folder / draft.name)
                if draft.suffix == ".gpkg":
                    _drop_journal(folder / draft.name)
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror or error}. Close any of its files that are open in "
            "another program, or choose a folder that you can write to."
        ) from error


def _drop_journal(database: Path) -> None:
    """SQLite would replay the replaced file's journal into the new one."""
    for ending in ("-wal", "-shm"):
        database.with_name(database.name + ending).unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if the block ends well."""
    with staging(path.parent) as scratch:
        yield scratch / path.name


def write_atomically(path: Path, content: str | bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode("utf-8") if isinstance(content, str) else content)


def write_new(path: Path, content: bytes) -> Path:
    """Write under this name or, where it is taken, under the next free one: name-2, name-3 and so on."""
    names = (path.with_stem(f"{path.stem}-{number}") if number > 1 else path for number in count(1))
    free = next(name for name in names if not name.exists())
    write_atomically(free, content)
    return free
