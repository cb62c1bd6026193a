"""A file that a review was made from."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

# How the names of the office's own files begin.
REFERENCE_FILE = "reference/"
OFFICIAL_TEXT_FILE = "official text/"
TERRAIN_FILE = "terrain.tif, cut from "
_NO_DOCUMENT = re.compile(r"\.(shx|dbf|prj|cpg|qix|sb[nx]|(shp|aux)\.xml|toml)$", re.IGNORECASE)


@dataclass(frozen=True)
class InputFile:
    name: str
    sha256: str
    size: int
    modified: str = ""  # an ISO date, where the file system gave one

    @property
    def is_office_file(self) -> bool:
        return self.name.startswith((REFERENCE_FILE, OFFICIAL_TEXT_FILE, TERRAIN_FILE))


def document_dates(files: Iterable[InputFile]) -> dict[str, str]:
    """Each document's date by its name. A shapefile or a geodatabase is one document."""
    days: dict[str, str] = {}
    for file in files:
        name = re.sub(r"(?i)(?<=\.gdb)/.*", "", file.name).rpartition("/")[2]
        days[name] = max(days.get(name, ""), file.modified)
    return {name: day for name, day in days.items() if not _NO_DOCUMENT.search(name)} or days


def printable_name(name: str) -> str:
    """The name with anything that is not UTF-8 escaped, so that it can be written to a review."""
    return name.encode("utf-8", "backslashreplace").decode()


def hash_file(name: str, path: Path) -> InputFile:
    """The file's hash and size, under that name."""
    with path.open("rb") as file:
        return InputFile(name, hashlib.file_digest(file, "sha256").hexdigest(), file.tell())


def file_sha256(path: Path) -> str:
    return hash_file("", path).sha256


def with_modified_date(file: InputFile, path: Path) -> InputFile:
    """The file with its modification date.

    That is kept apart from hashing, since a batch tells a changed file by its content alone.
    """
    return replace(file, modified=date.fromtimestamp(max(path.stat().st_mtime, 0)).isoformat())
