"""Reaching a file through a copy where its path has `!` or `;`, which pyogrio takes for a URI."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from ..base.atomic import temporary_folder

_Signature = tuple[tuple[Path, int, int, int], ...]


def _is_misread(path: Path) -> bool:
    from pyogrio.util import vsi_path

    return path.suffix.lower() != ".zip" and vsi_path(str(path)) != str(path)


def readable_path(path: Path) -> Path:
    """The path itself, or that of a temporary copy (with its sidecar files) if pyogrio would misread it."""
    if not _is_misread(path) or not path.exists():
        return path
    siblings = list((path if path.is_dir() else path.parent).iterdir())
    if not path.is_dir():
        siblings = [file for file in siblings if file.stem == path.stem]
    stats = ((file, file.stat()) for file in sorted(siblings) if file.is_file())
    signature = tuple((file, stat.st_ino, stat.st_size, stat.st_mtime_ns) for file, stat in stats)
    return Path(_cached_copy(path, signature).name, f"layers{path.suffix}")


@lru_cache(maxsize=8)
def _cached_copy(path: Path, signature: _Signature) -> tempfile.TemporaryDirectory[str]:
    """A folder with a copy of the files. It is cached, since a file is read a layer or a window at a time."""
    scratch = tempfile.TemporaryDirectory(prefix="planreview-", ignore_cleanup_errors=True)
    if path.is_dir():
        shutil.copytree(path, Path(scratch.name, f"layers{path.suffix}"), copy_function=shutil.copyfile)
    else:
        for file, *_ in signature:
            shutil.copyfile(file, Path(scratch.name, f"layers{file.suffix}"))
    return scratch


@contextmanager
def writable_path(path: Path) -> Iterator[Path]:
    """Yield a path at which pyogrio can write a draft GeoPackage, which may already hold other layers."""
    if not _is_misread(path):
        yield path
        return
    with temporary_folder() as scratch:
        copy = scratch / "layers.gpkg"
        if path.exists():
            shutil.copyfile(path, copy)
        yield copy
        shutil.copyfile(copy, path)
