"""What each review of a batch was made from, so that a later run can tell whether it still stands."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...base.atomic import write_atomically
from ...base.errors import InputError
from ...base.ownership import always_ours
from ...cases.parcel_history import parcel_history_changed
from ...intake.documents.application import Application
from ...intake.files import received_files
from ...model.batch import BatchStamp
from ...model.files import InputFile, hash_file
from ...model.review import INPUTS_ZIP, REPORT_HTML, REVIEW_GPKG, REVIEW_JSON, TERRAIN_TIF, Review
from ...office.settings import Office
from ...ordinance.readings import DEFAULT_READINGS
from ...store.folder import load_review, try_load_review
from ...store.migrations import is_by_this_engine
from ...store.serialization import deserialize, serialize, serialize_keys
from ..saved_review import saved_office

STAMP_FILE = ".batch-stamp.json"
OfficeFingerprint = tuple[Any, ...]  # what tells whether the office's maps, DEM or official text have changed


def _digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(serialize(values), sort_keys=True).encode()).hexdigest()


def review_digest(review: Review) -> str:
    """A digest of the review that stays the same as decisions are taken in, and differs for any other run."""
    settings, keys = review.settings, ("submission", "facts", "layers", "units", "office", "reference_layers")
    notes = [
        serialize_keys(note, "text", "prominent", "area_changed_sqft") for note in settings.reference_notes
    ]
    stored = serialize_keys(settings, *keys) | {"reference_notes": notes}
    return _digest(review.reviewed_at, _file_records(review.inputs), stored)


def inputs_digest(
    files: Iterable[InputFile], row: Application, data: OfficeFingerprint, review: Review
) -> str:
    """A digest of a submission, its row and the office's data.

    It has the review's own version and settings, so that an upgrade alone has nothing reviewed again.
    """
    office = _digest(review.versions["planreview"], review.settings.office, *data)
    return _digest(_file_records(files), {"facts": row.facts, "layers": row.layers}, office)


def _has_same_settings(office: Office, review: Review, folder: Path) -> bool:
    """Whether the review was made with these settings. A default that a version has changed is no change."""
    saved = saved_office(folder, review)
    if not is_by_this_engine(review):
        defaults = dict(office.readings.items() & DEFAULT_READINGS.items())
        saved = replace(saved, readings={**saved.readings, **defaults})
    return saved.as_table() == office.as_table()


def _file_records(files: Iterable[InputFile]) -> list[dict[str, Any]]:
    return [serialize_keys(file, "name", "sha256", "size", "modified") for file in files]


def submission_files(paths: Iterable[Path]) -> tuple[InputFile, ...]:
    try:
        return tuple(hash_file(name, path) for name, path in received_files(list(paths)).items())
    except OSError as error:
        cause = f"Cannot read {error.filename}: {error.strerror}."
        raise InputError(f"{cause} Check that you may open it.") from error


def office_fingerprint(office: Office, reference_files: Iterable[InputFile]) -> OfficeFingerprint:
    """What tells whether the office's data has changed. A DEM is too large to hash, so its times serve."""
    watched = [office.letterhead.logo] if office.letterhead.logo else []
    if office.dem:
        from ...terrain.elevation.files import dem_files

        watched += [file for tile in dem_files(office.dem) for file in (tile, *_sidecars(tile))]
    if office.reference:
        # Edits made in a QGIS that is still open lie in the journal, not yet in the GeoPackage.
        watched += [Path(f"{office.reference}-wal"), *office.reference.glob("*.gpkg-wal")]
    watched += [Path(f"{source.path}-wal") for source in office.sources.values()]
    stats = [(file, file.stat()) for file in watched if file.is_file()]
    return (
        _file_records(reference_files),
        _file_records([hash_file("", office.official_text)])[0] if office.official_text else None,
        [(file, stat.st_size, stat.st_mtime_ns) for file, stat in stats if stat.st_size],
    )


def _sidecars(tile: Path) -> list[Path]:
    return [Path(f"{tile}.aux.xml"), *(tile.with_suffix(ending) for ending in (".prj", ".tfw", ".hdr"))]


def read_stamp(folder: Path) -> BatchStamp | None:
    """The stamp in a review's folder. None where it is missing or damaged."""
    try:
        return deserialize(BatchStamp, json.loads((folder / STAMP_FILE).read_text("utf-8")))
    except (OSError, ValueError, TypeError, AttributeError):
        return None


def unchanged_review(
    folder: Path, paths: Iterable[Path], row: Application, office: Office, data: OfficeFingerprint
) -> Review | None:
    """The folder's review, if nothing that it was made from has changed."""
    stamp = read_stamp(folder)
    if not (stamp and (saved := try_load_review(folder)) and review_digest(saved) == stamp.review):
        return None
    is_whole = set(stamp.outputs) <= set(_outputs_in(folder))
    is_same = stamp.made_from == inputs_digest(submission_files(paths), row, data, saved)
    if not (is_whole and is_same and _has_same_settings(office, saved, folder)):
        return None
    if office.register and parcel_history_changed(office.register, folder, load_review(folder)):
        return None
    return saved


def write_stamp(folder: Path, made_from: str, review: Review, facts: Mapping[str, Any], lapsed: str) -> None:
    stamp = BatchStamp(made_from, review_digest(review), _outputs_in(folder), facts, lapsed)
    write_atomically(folder / STAMP_FILE, json.dumps(serialize(stamp)), always_ours)


def _outputs_in(folder: Path) -> tuple[str, ...]:
    names = (REVIEW_JSON, REVIEW_GPKG, REPORT_HTML, INPUTS_ZIP, TERRAIN_TIF)
    return tuple(name for name in names if (folder / name).is_file() and (folder / name).stat().st_size)
