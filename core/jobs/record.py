"""The record of a review for an appeal: one zip, from which the review can be checked and made again."""

import json
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from ..base.atomic import replacing
from ..base.errors import InputError
from ..base.progress import SILENT, Progress
from ..base.version import VERSION
from ..model.files import hashed
from ..model.review import INPUTS_ZIP, REVIEW_JSON, Review
from ..store.folder import as_json, load_review
from ..store.inputs import SUBMISSION, unpack
from .review import open_review, review_again

FORMAT = 1
MANIFEST = "manifest.json"
_SUMS = "SHA256SUMS"
_CONTENTS = "README.txt"
_DRAFTS = "layouts/"  # the working layers of an exhibit in QGIS's designer
_REMEDY = "Ask the office for the record again."
_RECORDED = (
    *("measures", "permits", "fee", "findings", "guidance", "ledger", "surfaces", "strip", "cold_water"),
    *("terrain", "runoff", "checklist", "deadlines"),
)
# Sentences may be reworded by a later version without any figure changing.
_WORDING = {
    "message",
    "title",
    "label",
    "remedy",
    "words",
    "reason",
    "remark",
    "remarks",
    "heading",
    "source",
}
_WORDING |= {"why_unsure", "missing", "link", "basis", "where", "grade", "location", "window"}


@dataclass(frozen=True)
class Verification:
    title: str
    files: int
    damaged: tuple[str, ...]  # each file that is changed, missing or added
    figures: int
    differences: tuple[str, ...]  # each figure that reviewing again does not give
    made_with: str

    @property
    def passed(self) -> bool:
        return not (self.damaged or self.differences)


def write_record(folder: Path, out: Path, *, progress: Progress = SILENT) -> Path:
    """All of the review's folder goes in, so a signed letter or a plan sheet put there does too."""
    if out.suffix.lower() != ".zip" or out.resolve() == (folder / INPUTS_ZIP).resolve():
        raise InputError(f"The record cannot go to {out}. Give a name of its own that ends in .zip.")
    review = open_review(folder, progress=progress.part(0, 0.3))
    if not (folder / INPUTS_ZIP).is_file():
        raise InputError(f"{folder} has lost its {INPUTS_ZIP}. Review the submission again into that folder.")
    files = {
        name: path for name, path in _files_in(folder) if not (_is_record(path) or name.startswith(_DRAFTS))
    }
    hashes = {}
    with (
        replacing(out) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        for done, (name, path) in enumerate(files.items()):
            progress.step(0.3 + 0.7 * done / len(files), f"Adding {name}")
            hashes[name] = hashed(name, path).sha256
            archive.write(path, name)
        made = datetime.now().astimezone().isoformat(timespec="seconds")
        manifest = {"format": FORMAT, "made": made, "planreview": VERSION, "sha256": hashes}
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1, ensure_ascii=False))
        archive.writestr(_SUMS, "".join(f"{digest}  {name}\n" for name, digest in hashes.items()))
        contents = Path(__file__).with_name("record.txt").read_text("utf-8")
        archive.writestr(_CONTENTS, contents.format(title=review.title, made=made[:10], version=VERSION))
    return out


def verify(record: Path, *, progress: Progress = SILENT) -> Verification:
    with tempfile.TemporaryDirectory(prefix="planreview-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, "record")
        unpack(record, folder, _REMEDY)
        manifest = _manifest(folder, record)
        progress.step(0.1, "Checking hashes")
        found = {name: hashed(name, path).sha256 for name, path in _files_in(folder)}
        damaged = list(_damage(manifest["sha256"], found))
        try:
            saved = load_review(folder)
            damaged += _damaged_inputs(folder, saved, Path(scratch, "inputs"))
            figures = [
                dict(_figures(review))
                for review in (saved, review_again(folder, progress=progress.part(0.2, 1)))
            ]
        except InputError as error:
            differences = (f"It could not be reviewed again: {error}",)
            return Verification(
                record.name, len(found), tuple(damaged), 0, differences, manifest["planreview"]
            )
    recorded, again = figures
    moved = tuple(
        f"{key}: recorded {value}, now {again.get(key, 'absent')}"
        for key, value in recorded.items()
        if again.get(key, "absent") != value
    )
    dropped = tuple(
        f"{key}: not recorded, now {value}"
        for key, value in again.items()
        if key not in recorded and saved.versions["planreview"] == VERSION
    )
    return Verification(
        saved.title, len(found), tuple(damaged), len(recorded), moved + dropped, manifest["planreview"]
    )


def _files_in(folder: Path) -> Iterator[tuple[str, Path]]:
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        is_litter = any(part.startswith((".", "~$")) for part in name.split("/")) or name.endswith(
            ("-wal", "-shm")
        )
        if path.is_file() and not is_litter and name not in (MANIFEST, _SUMS, _CONTENTS):
            yield name, path


def _is_record(path: Path) -> bool:
    if path.suffix.lower() != ".zip" or not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return {MANIFEST, REVIEW_JSON} <= set(archive.namelist())


def _manifest(folder: Path, record: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_text("utf-8"))
        if manifest["format"] > FORMAT:
            raise InputError(
                f"{record.name} was written by a later version of planreview. Upgrade to check it."
            )
        return {"sha256": dict(manifest["sha256"]), "planreview": str(manifest["planreview"])}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{record.name} is not a record: it has no readable {MANIFEST}. {_REMEDY}"
        ) from error


def _damage(listed: dict[str, str], found: dict[str, str]) -> Iterator[str]:
    for name in sorted(listed.keys() | found.keys()):
        if name not in listed:
            yield f"{name} is not in the manifest"
        elif found.get(name) != listed[name]:
            yield f"{name} {'has changed' if name in found else 'is missing'}"


def _damaged_inputs(folder: Path, saved: Review, scratch: Path) -> list[str]:
    """The submitted files against the hashes that the report printed for them."""
    unpack(folder / INPUTS_ZIP, scratch, _REMEDY)
    printed = {(file.name, file.sha256) for file in saved.inputs}
    return [
        f"the submitted file {name} is not the one that was reviewed"
        for name, path in _files_in(scratch / SUBMISSION)
        if (name, hashed(name, path).sha256) not in printed
    ]


def _figures(review: Review) -> Iterator[tuple[str, Any]]:
    document = as_json(review)
    document["findings"] = {finding["rule"]: finding for finding in document["findings"]}
    for key in _RECORDED:
        yield from _leaves(key, document[key])


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value, 1):
            if key not in _WORDING and not (key == "rule" and path.startswith("deadlines")):
                yield from _leaves(f"{path}.{key}", member)
    else:
        yield path, value
