"""The hashes of large reference files, remembered so that no review has to read gigabytes again."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path

from ..base.atomic import write_atomically
from ..base.cache import cache_folder
from ..base.errors import InputError
from ..base.ownership import always_ours
from ..model.files import InputFile, hash_file

MIN_CACHED_BYTES = 100_000_000


def hash_file_cached(name: str, path: Path) -> InputFile:
    """Hash a file. A large one is read again only when its size, times or first bytes have changed."""
    if path.stat().st_size < MIN_CACHED_BYTES:
        return hash_file(name, path)
    stamp = _change_stamp(path)
    cache_file = cache_folder() / f"hash-{hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]}.txt"
    with suppress(OSError, ValueError):
        if known := re.fullmatch(f"{stamp} ([0-9a-f]{{64}})", cache_file.read_text("ascii")):
            return InputFile(name, known[1], path.stat().st_size)
    file = hash_file(name, path)
    with suppress(InputError):
        write_atomically(cache_file, f"{stamp} {file.sha256}", always_ours)
    return file


def _change_stamp(path: Path) -> str:
    stat = path.stat()
    with path.open("rb") as file:  # a GeoPackage counts its edits there
        start = hashlib.sha256(file.read(4096)).hexdigest()
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {start}"
