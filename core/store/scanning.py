"""Finding the reviews under a folder, and telling which have changed, without opening any."""

import os
import zlib
from collections.abc import Iterator
from pathlib import Path

from ..base.errors import InputError
from ..base.progress import Progress

# Spelled out, since the modules that name them take longer to load than a list of cases may.
_REVIEW_FILES = frozenset(["review.json", "review.gpkg", "measured.json"])
_JOURNAL, _EARLIER = "decisions", "earlier"
SET_ASIDE_FOLDER = "set-aside"  # what came from another case
OWN_FOLDERS = frozenset(
    [_JOURNAL, _EARLIER, "history", "approved", "attachments", "letters", "exhibits", "layouts"]
)
PERMITS_FOLDER = "permit-records"
_PERMITS_ENDING = os.sep + PERMITS_FOLDER
UNREADABLE = "unreadable"
_STEP_EVERY = 100


def scan_register(register: Path, progress: Progress) -> dict[str, str]:
    """Find each review's folder, even a damaged one, and each permit's record, with a stamp of its files."""
    if not register.is_dir():
        raise InputError(
            f"The register {register} cannot be reached, so earlier permits and open cases are not known. "
            "Connect its drive or create that folder, or correct the register in the office's settings."
        )
    top = os.path.abspath(register)  # noqa: PTH100
    found: dict[str, str] = {}
    pending, visited_links = [top], {Path(os.path.realpath(top))}
    while pending:
        if not len(found) % _STEP_EVERY:
            progress.step(0, "Looking through the register")
        folder = pending.pop()
        try:
            entries = list(os.scandir(folder))
            if folder.endswith(_PERMITS_ENDING):
                found |= _record_stamps(entries)
                continue
            stats = sorted(_file_stats(entries))
        except FileNotFoundError:
            continue  # moved this moment
        except OSError:
            found[folder] = UNREADABLE
            continue
        if stats:
            found[folder] = str(zlib.crc32(repr(stats).encode()))
        for entry in entries:
            if entry.name[0] == "." or (stats and entry.name in OWN_FOLDERS) or not entry.is_dir():
                continue
            if entry.is_symlink():
                real = Path(os.path.realpath(entry))
                if any(real.is_relative_to(seen) or seen.is_relative_to(real) for seen in visited_links):
                    continue
                visited_links.add(real)
            pending.append(entry.path)
    return found


def is_permit_record(path: str) -> bool:
    return path.rpartition(os.sep)[0].endswith(_PERMITS_ENDING)


def _record_stamps(entries: list[os.DirEntry[str]]) -> dict[str, str]:
    records = (file for file in entries if file.name[0] != "." and file.name.endswith(".json"))
    return {file.path: f"{file.stat().st_size} {file.stat().st_mtime_ns}" for file in records}


def _file_stats(entries: list[os.DirEntry[str]]) -> Iterator[tuple[str, int, int]]:
    """The name, size and time of each file of a review or its journal."""
    files = [entry for entry in entries if entry.name in _REVIEW_FILES]
    within = (_JOURNAL, _EARLIER) if files else (_JOURNAL,)
    for folder in (entry for entry in entries if entry.name in within and entry.is_dir()):
        files += [entry for entry in os.scandir(folder) if entry.name.endswith(".json")]
    files += [entry for entry in entries if files and entry.name == "letters"]
    for file in files:
        stat = file.stat()
        yield file.name, stat.st_size, stat.st_mtime_ns
