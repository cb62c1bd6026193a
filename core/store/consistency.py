"""Whether the files in a review's folder are all of one run."""

import hashlib
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from ..base.formatting import format_amount
from ..model.files import TERRAIN_FILE, file_sha256
from ..model.review import (
    FINDING_LAYERS,
    INPUTS_ZIP,
    REPORT_HTML,
    REVIEW_GPKG,
    REVIEW_JSON,
    TERRAIN_TIF,
    Review,
)
from .inputs import SUBMISSION_FOLDER


def find_inconsistencies(folder: Path, review: Review) -> list[str]:
    """Each way in which a folder's files differ from its review.json. A missing file differs in none."""
    checks = {REVIEW_GPKG: _map_agrees, REPORT_HTML: _report_agrees, TERRAIN_TIF: _terrain_agrees}
    faults = [
        f"{name} does not agree with {REVIEW_JSON}"
        for name, agrees in checks.items()
        if (folder / name).is_file() and not agrees(folder / name, review)
    ]
    if (folder / INPUTS_ZIP).is_file():
        faults += _changed_inputs(folder / INPUTS_ZIP, review)
    return faults


def _map_agrees(path: Path, review: Review) -> bool:
    areas = (
        sum(feature.fields["area_sqft"] or 0 for feature in review.layers.get(name, ()))
        == review.measures[f"{name}_sqft"]
        for name in ("site", "disturbed")
        if name in review.layers or not review.settings.as_declared
    )
    rows = (feature.fields for name in FINDING_LAYERS.values() for feature in review.layers.get(name, ()))
    results = {finding.rule: (finding.status, finding.message) for finding in review.findings}
    return all(areas) and all(results.get(row["rule"]) == (row["status"], row["message"]) for row in rows)


def _report_agrees(path: Path, review: Review) -> bool:
    page = path.read_text("utf-8", errors="replace")
    unshown = "cold_water_distance_ft" if review.cold_water.is_far else ""
    measures = (format_amount(value) for key, value in review.measures.items() if value and key != unshown)
    permits = (f"<b>{permit.label}</b>" for permit in review.permits.values())
    hashes = (file.sha256 for file in review.inputs)
    return all(words in page for words in (review.fee.text, *permits, *measures, *hashes))


def _terrain_agrees(path: Path, review: Review) -> bool:
    return all(
        file_sha256(path) == file.sha256 for file in review.inputs if file.name.startswith(TERRAIN_FILE)
    )


def _changed_inputs(path: Path, review: Review) -> Iterator[str]:
    """A sentence for each submitted file whose hash is not the one that the report printed."""
    printed = {(f"{SUBMISSION_FOLDER}/{file.name}", file.sha256) for file in review.inputs}
    try:
        with zipfile.ZipFile(path) as archive:
            for name in (name for name in archive.namelist() if name.startswith(f"{SUBMISSION_FOLDER}/")):
                with archive.open(name) as member:
                    if (name, hashlib.file_digest(member, "sha256").hexdigest()) not in printed:  # type: ignore[call-overload]
                        yield f"the submitted file {name.partition('/')[2]} is not the one that was reviewed"
    except (EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        yield f"{INPUTS_ZIP} cannot be opened ({error})"
