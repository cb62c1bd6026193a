"""The record of a case for an appeal: one zip of every round, which can be checked and reviewed again."""

import hashlib
import json
import re
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import Any

from ..base.atomic import stage_file, temporary_folder
from ..base.errors import InputError, NewerVersionError
from ..base.locks import read_lock
from ..base.progress import SILENT, Progress
from ..base.version import VERSION
from ..cases.case_file import CaseFile, load_case_file, with_sibling_rounds
from ..cases.rounds import first_application_date, review_plan_digest
from ..model.files import file_sha256
from ..model.review import (
    COMPARISON_GPKG,
    COMPARISON_HTML,
    EARLIER_FOLDER,
    EXHIBITS,
    INPUTS_ZIP,
    REVIEW_GPKG,
    REVIEW_JSON,
    ResultChange,
    Review,
)
from ..outputs.report.case_index import CASE_HTML, RecordRound, case_html
from ..outputs.report.comparison import COMPARISON_TITLE
from ..reviewing.changes import changed_results
from ..reviewing.projects import is_round_of
from ..store.folder import find_inconsistencies, load_review, review_to_json
from ..store.inputs import unpack_zip
from ..store.journal import Journal, read_journal
from ..store.public_copies import public_copy
from ..store.scanning import OWN_FOLDERS, SET_ASIDE_FOLDER
from .assembly import installed_versions
from .events import find_register
from .review import preview_review_again
from .saved_review import has_applied_journal, open_consistent_review

FORMAT = 1
MANIFEST_FILE = "manifest.json"
PRIVATE_NOTES_CAUTION = "Any private notes are in the record, so read them before you send it."
_SUMS_FILE = "SHA256SUMS"
_README_FILE = "README.txt"
_TAKEOFF_FILE = "takeoff.toml"
_ROUNDS_FOLDER = "rounds"
_LONGEST_ROUND_NAME = 24
_LAYOUTS_FOLDER = "layouts/"  # the working layers of an exhibit in QGIS's designer
_REMEDY = "Ask the office for the record again."
_RESULT_KEYS = (
    *("measures", "permits", "fee", "findings", "guidance", "ledger", "surfaces", "strip", "cold_water"),
    *("terrain", "grading", "runoff", "ponds", "checklist", "deadlines"),
)
# Sentences may be reworded by a later version without any figure changing.
_WORDING_KEYS = {
    *("message", "title", "label", "remedy", "words", "reason", "remark", "remarks", "heading", "source"),
    *("why_unsure", "why_not_drawn", "fault", "cautions", "missing", "link", "basis", "where", "grade"),
    *("location", "window", "subject", "number", "quantity", "to_applicant", "line", "limit_source"),
}


@dataclass(frozen=True)
class Verification:
    title: str
    file_count: int
    damaged: tuple[str, ...]  # each file that is changed, missing or added
    value_count: int
    differences: tuple[str, ...]  # each figure that reviewing again does not give
    made_with: str
    by_this_version: bool = False  # then reviewing again must give the same
    changes: tuple[ResultChange, ...] = ()  # the differences that matter, in words

    @property
    def passed(self) -> bool:
        """Whether nothing was altered. Another version may still read the law differently."""
        return not (self.damaged or (self.differences and self.by_this_version))


def write_record(
    folder: Path, out: Path, *, register: Path | None = None, progress: Progress = SILENT
) -> Path:
    """Zip the record of a case. All of each round's folder goes in, even a signed letter put there."""
    if out.suffix.lower() != ".zip" or out.resolve() == (folder / INPUTS_ZIP).resolve():
        raise InputError(f"The record cannot go to {out}. Give a name of its own that ends in .zip.")
    review = open_consistent_review(folder, progress=progress.part(0, 0.1))
    if not (folder / INPUTS_ZIP).is_file():
        raise InputError(f"{folder} has lost its {INPUTS_ZIP}. Review the submission again into that folder.")
    register, gathering = find_register(folder, register), progress.part(0.1, 0.3)
    case = load_case_file(folder, register, rescan=True, progress=gathering)
    if not (register and folder.resolve().is_relative_to(register.resolve())):
        case = with_sibling_rounds(case, gathering)
    _write_zip(case, review, out, progress.part(0.3, 1))
    return out


def _round_prefixes(case: CaseFile) -> dict[Path, str]:
    """Each round's folder, and where its files go. The one that was asked for stays at the top."""
    found = {}
    for number, round_ in enumerate((*case.rounds, *case.unreadable_rounds), 1):
        name = re.sub(r"[^A-Za-z0-9]+", "-", Path(round_.folder).name)[:_LONGEST_ROUND_NAME]
        found[Path(round_.folder)] = "" if round_ is case.own_round else f"{_ROUNDS_FOLDER}/{number}-{name}/"
    return found


def _record_files(folder: Path, review: Review, case: CaseFile) -> Iterator[tuple[str, Path]]:
    others = _other_projects_within(folder, review, {round_.plan for round_ in case.rounds})
    left_out = (_LAYOUTS_FOLDER, f"{SET_ASIDE_FOLDER}/", *others)
    for name, path in _files_in(folder):
        if not (name.startswith(left_out) or name == CASE_HTML or _is_record(path)):
            yield name, path


def _other_projects_within(folder: Path, review: Review, plans: Collection[str]) -> Iterator[str]:
    """As prefixes, each review that cannot be shown to be of this case, and all that was drawn from it."""
    for path in folder.glob(f"*/**/{REVIEW_JSON}"):
        inner = path.parent.relative_to(folder)
        if inner.parts[0] in OWN_FOLDERS - {EARLIER_FOLDER} or _is_round_of(review, path.parent, plans):
            continue
        yield f"{inner.as_posix()}/"
        if inner.name == EARLIER_FOLDER:
            yield from ((inner.parent / name).as_posix() for name in _comparing_files(folder / inner.parent))


def _comparing_files(folder: Path) -> Iterator[str]:
    """As prefixes, a review's comparison and each exhibit that has a sheet of it."""
    yield from (COMPARISON_HTML, COMPARISON_GPKG)
    for page in folder.glob(f"{EXHIBITS}/*.html"):
        if COMPARISON_TITLE.encode() in page.read_bytes():
            yield from (f"{EXHIBITS}/{page.stem}{mark}" for mark in "._")


def _is_round_of(review: Review, folder: Path, plans: Collection[str] = ()) -> bool:
    try:
        return review_plan_digest(other := load_review(folder)) in plans or is_round_of(other, review)
    except InputError:
        return False


def _describe_round(folder: Path, prefix: str, files: Mapping[str, Path]) -> RecordRound:
    """A round's line in the record's index, with as much as can be read of it."""
    review, journal = None, Journal()
    with suppress(InputError):
        journal = read_journal(folder)
        review = load_review(folder, with_shapes=False)
    days = {name: date.fromtimestamp(max(path.stat().st_mtime, 0)) for name, path in files.items()}
    return RecordRound(prefix, folder.name, review, journal, days)


def _write_zip(case: CaseFile, review: Review, out: Path, progress: Progress) -> None:
    hashes, rounds, places = {}, [], _round_prefixes(case)
    with (
        temporary_folder() as scratch,
        stage_file(out, partial(_is_record_of, review)) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        for done, (folder, prefix) in enumerate(places.items()):
            with read_lock(folder, REVIEW_JSON):
                files = dict(_record_files(folder, review, case))
                rounds.append(_describe_round(folder, prefix, files))
                for count, (name, path) in enumerate(files.items()):
                    progress.step((done + count / len(files)) / len(places), f"Adding {name}")
                    hashes[prefix + name] = file_sha256(public := public_copy(path, scratch))
                    archive.write(public, prefix + name)
        index = case_html(case.listing, rounds, first_application_date(case.rounds), date.today()).encode()
        archive.writestr(CASE_HTML, index)
        hashes[CASE_HTML] = hashlib.sha256(index).hexdigest()
        if review.settings.takeoff.sheets and _TAKEOFF_FILE not in hashes:
            from ..intake.takeoff.pdf.takeoff_file import format_takeoff_file

            archive.writestr(_TAKEOFF_FILE, clicks := format_takeoff_file(review.settings.takeoff).encode())
            hashes[_TAKEOFF_FILE] = hashlib.sha256(clicks).hexdigest()
        made = datetime.now().astimezone().isoformat(timespec="seconds")
        manifest = {"format": FORMAT, "made": made, "planreview": VERSION, "sha256": hashes}
        archive.writestr(MANIFEST_FILE, json.dumps(manifest, indent=1, ensure_ascii=False))
        archive.writestr(_SUMS_FILE, _format_sums(hashes))
        contents = Path(__file__).with_name("record.txt").read_text("utf-8")
        archive.writestr(_README_FILE, contents.format(title=review.title, made=made[:10], version=VERSION))


def verify_record(record: Path, *, dwg2dxf: Path | None = None, progress: Progress = SILENT) -> Verification:
    """Check a record's hashes, review it again, and compare the results with those recorded."""
    with temporary_folder() as scratch:
        folder = scratch / "record"
        unpack_zip(record, folder, _REMEDY)
        manifest = _read_manifest(folder, record)
        progress.step(0.1, "Checking hashes")
        found = {name: file_sha256(path) for name, path in _files_in(folder)}
        damaged = tuple(_hash_mismatches(manifest["sha256"], found))
        sums = folder / _SUMS_FILE
        if not sums.is_file() or sums.read_bytes() != _format_sums(manifest["sha256"]).encode():
            damaged += (f"{_SUMS_FILE} does not agree with {MANIFEST_FILE}",)
        result = Verification(record.name, len(found), damaged, 0, (), manifest["planreview"])
        try:
            saved = load_review(folder)
        except NewerVersionError:
            raise NewerVersionError(record.name) from None
        except InputError as error:
            return replace(result, damaged=damaged or (f"the review cannot be opened: {error}",))
        damaged += tuple(find_inconsistencies(folder, saved))
        if not has_applied_journal(folder, saved):
            damaged += ("its entries are not those that the review took in",)
        is_same_version = saved.versions == installed_versions()
        result = replace(result, title=saved.title, damaged=damaged, by_this_version=is_same_version)
        try:
            again = preview_review_again(folder, dwg2dxf=dwg2dxf, progress=progress.part(0.2, 1))
        except InputError as error:
            return replace(result, differences=(f"It could not be reviewed again: {error}",))
    recorded, now = dict(recorded_results(saved)), dict(recorded_results(again))
    keys = recorded | now if result.by_this_version else recorded
    differences = tuple(
        f"{key}: recorded {recorded.get(key, 'absent')}, now {now.get(key, 'absent')}"
        for key in keys
        if recorded.get(key, "absent") != now.get(key, "absent")
    )
    changes = changed_results(saved, again)
    return replace(result, value_count=len(recorded), differences=differences, changes=changes)


def _format_sums(hashes: Mapping[str, str]) -> str:
    return "".join(f"{digest}  {name}\n" for name, digest in hashes.items())


def _is_record_of(review: Review, path: Path) -> bool:
    """Whether the file is a record of the same project, which a later one may replace."""
    if _is_record(path):
        with temporary_folder() as scratch, suppress(KeyError, zipfile.BadZipFile):
            with zipfile.ZipFile(path) as archive:
                archive.extractall(scratch, (REVIEW_JSON, REVIEW_GPKG))
            return _is_round_of(review, scratch)
    return False


def _files_in(folder: Path) -> Iterator[tuple[str, Path]]:
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        is_litter = re.search(r"(^|/)(\.|~\$)|-(wal|shm)\Z", name)  # hidden, or Word's or SQLite's own
        if path.is_file() and not is_litter and name not in (MANIFEST_FILE, _SUMS_FILE, _README_FILE):
            yield name, path


def _is_record(path: Path) -> bool:
    if path.suffix.lower() != ".zip" or not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return {MANIFEST_FILE, REVIEW_JSON} <= set(archive.namelist())


def _read_manifest(folder: Path, record: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST_FILE).read_text("utf-8"))
        if manifest["format"] > FORMAT:
            raise NewerVersionError(record.name)
        return {"sha256": dict(manifest["sha256"]), "planreview": str(manifest["planreview"])}
    except (OSError, ValueError, KeyError, TypeError) as error:
        cause = f"{record.name} is not a record: it has no readable {MANIFEST_FILE}."
        raise InputError(f"{cause} {_REMEDY}") from error


def _hash_mismatches(listed: dict[str, str], found: dict[str, str]) -> Iterator[str]:
    for name in sorted(listed.keys() | found.keys()):
        if name not in listed:
            yield f"{name} is not in the manifest"
        elif found.get(name) != listed[name]:
            yield f"{name} {'has changed' if name in found else 'is missing'}"


def recorded_results(review: Review) -> Iterator[tuple[str, Any]]:
    """Each value that reviewing again must reproduce, by its path in review.json."""
    document = review_to_json(review)
    document["findings"] = {finding["rule"]: finding for finding in document["findings"]}
    for key in _RESULT_KEYS:
        yield from _leaves(key, document[key])


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value, 1):
            if key not in _WORDING_KEYS and not (key == "rule" and path.startswith("deadlines")):
                yield from _leaves(f"{path}.{key}", member)
    else:
        yield path, value
