"""What each review of a batch was made from, so that a later run can tell whether it still stands."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...base.atomic import write_atomically
from ...base.errors import InputError
from ...base.plain import from_plain, to_plain
from ...base.version import VERSION
from ...intake.received import received_files
from ...model.files import InputFile, hashed
from ...model.review import Review
from ...office.settings import Office

STAMP_FILE = ".batch-stamp.json"


@dataclass(frozen=True)
class Stamp:
    made_from: str  # a digest of the submission, its row and the office's data
    review: str  # a digest of the review that came of them
    outputs: tuple[str, ...]
    own_facts: Mapping[str, Any] = field(default_factory=dict)  # the reviewer's, which are in no table
    lapsed: str = ""  # the reviewer's choices that were made for earlier files


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(to_plain(values), sort_keys=True).encode()).hexdigest()


def identity(review: Review) -> str:
    """The same after a reviewer's decisions are taken in, and different after any other review."""
    return digest(review.reviewed_at, review.inputs, review.settings)


def submission_files(paths: Iterable[Path]) -> tuple[InputFile, ...]:
    try:
        return tuple(hashed(name, path) for name, path in received_files(list(paths)).items())
    except OSError as error:
        raise InputError(
            f"Cannot read {error.filename}: {error.strerror}. Check that you may open it."
        ) from error


def office_digest(office: Office, reference_files: Iterable[InputFile]) -> str:
    """A DEM is too large to read through at each run, so its files' sizes and times stand for it."""
    watched = [office.letterhead.logo] if office.letterhead.logo else []
    if office.dem:
        from ...terrain.files import dem_files

        tiles = dem_files(office.dem)
        watched += [file for tile in tiles for file in (tile, *_sidecars(tile))]
    if office.reference:
        # Edits made in a QGIS that is still open lie in the journal, not yet in the GeoPackage.
        watched += [Path(f"{office.reference}-wal"), *office.reference.glob("*.gpkg-wal")]
    stats = [(file, file.stat()) for file in watched if file.is_file()]
    return digest(
        VERSION,
        office.as_table(),
        tuple(reference_files),
        hashed("", office.official_text) if office.official_text else None,
        [(file, stat.st_size, stat.st_mtime_ns) for file, stat in stats if stat.st_size],
    )


def _sidecars(tile: Path) -> list[Path]:
    return [Path(f"{tile}.aux.xml"), *(tile.with_suffix(ending) for ending in (".prj", ".tfw", ".hdr"))]


def read_stamp(folder: Path) -> Stamp | None:
    try:
        stamp: Stamp = from_plain(Stamp, json.loads((folder / STAMP_FILE).read_text("utf-8")))
    except (OSError, ValueError, TypeError, AttributeError):
        return None
    return stamp


def write_stamp(folder: Path, stamp: Stamp) -> None:
    write_atomically(folder / STAMP_FILE, json.dumps(to_plain(stamp)))
