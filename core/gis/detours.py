"""pyogrio takes `!` and `;` in a path for the syntax of a URI, so such a file is reached through a copy."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

_Signature = tuple[tuple[Path, int, int, int], ...]


def _is_misread(path: Path) -> bool:
    from pyogrio.util import vsi_path

    return path.suffix.lower() != ".zip" and vsi_path(str(path)) != str(path)


def to_read(path: Path) -> Path:
    if not _is_misread(path) or not path.exists():
        return path
    kin = path.iterdir() if path.is_dir() else (p for p in path.parent.iterdir() if p.stem == path.stem)
    stats = ((file, file.stat()) for file in sorted(kin) if file.is_file())
    signature = tuple((file, stat.st_ino, stat.st_size, stat.st_mtime_ns) for file, stat in stats)
    return Path(_copied(path, signature).name, f"layers{path.suffix}")


@lru_cache(maxsize=8)
def _copied(path: Path, signature: _Signature) -> Any:
    """Kept for a while, since a file is read a layer or a window at a time."""
    scratch = tempfile.TemporaryDirectory(prefix="planreview-", ignore_cleanup_errors=True)
    if path.is_dir():
        shutil.copytree(path, Path(scratch.name, f"layers{path.suffix}"), copy_function=shutil.copyfile)
    else:
        for file, *_ in signature:
            shutil.copyfile(file, Path(scratch.name, f"layers{file.suffix}"))
    return scratch


@contextmanager
def to_write(path: Path) -> Iterator[Path]:
    """For a draft GeoPackage, which may already hold other layers."""
    if not _is_misread(path):
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="planreview-", ignore_cleanup_errors=True) as scratch:
        copy = Path(scratch, "layers.gpkg")
        if path.exists():
            shutil.copyfile(path, copy)
        yield copy
        shutil.copyfile(copy, path)
