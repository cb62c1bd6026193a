"""A review's folder: its review.json and measured.json, and whether its files are all of one run."""

import base64
import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import shapely

from ..base.errors import InputError, NewerVersionError
from ..base.formatting import format_amount
from ..base.locks import read_lock
from ..model.files import TERRAIN_FILE, file_sha256
from ..model.findings import Finding
from ..model.measured import Measurements
from ..model.review import (
    FINDING_LAYERS,
    FORMAT,
    INPUTS_ZIP,
    MAP_LAYERS,
    MEASURED_JSON,
    REPORT_HTML,
    REVIEW_GPKG,
    REVIEW_JSON,
    TERRAIN_TIF,
    Review,
)
from ..ordinance.catalog import OFFICIAL_URL
from .inputs import REVIEW_AGAIN, SUBMISSION_FOLDER
from .map_layers import read_layers
from .migrations import engine_of, migrate_review
from .serialization import deserialize, serialize, serialize_as

_MEASURED_FORMAT = 1
_MEASURED_START = '{"planreview_measured":'


def review_to_json(review: Review) -> dict[str, Any]:
    """The contents of review.json."""
    document = {"format": FORMAT, **serialize(review), "official_url": OFFICIAL_URL}
    for stored, finding in zip(document["findings"], review.findings, strict=True):
        stored |= {"group": finding.group.value, "shape": _shape_reference(finding)}
    return document


def format_review_json(review: Review) -> str:
    """The text of review.json, with a line for each key and for each row of a table.

    Indenting all the way down takes Python far longer.
    """
    dumps = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode

    def format_value(value: Any) -> str:
        is_table = value and isinstance(value, list)
        return "[\n  " + ",\n  ".join(map(dumps, value)) + "\n ]" if is_table else dumps(value)

    lines = (f"{dumps(key)}: {format_value(value)}" for key, value in review_to_json(review).items())
    return "{\n " + ",\n ".join(lines) + "\n}\n"


def _shape_reference(finding: Finding) -> dict[str, Any] | None:
    """Where to find the finding's shape in review.gpkg."""
    if finding.shape is None:
        return None
    layer = FINDING_LAYERS[int(shapely.get_dimensions(finding.shape))]
    return {"layer": layer, "bounds": [round(edge, 1) for edge in finding.shape.bounds]}


def check_is_review(folder: Path) -> None:
    """Refuse a folder that holds no review. Do so before taking its lock, which would leave a file there."""
    if not (folder / REVIEW_JSON).is_file():
        raise InputError(f"{folder} holds no {REVIEW_JSON}. Name the folder that a review was written to.")


def load_review(folder: Path, *, with_shapes: bool = True) -> Review:
    """Open a saved review. Without `with_shapes`, its GeoPackage is left unread."""
    with read_lock(folder, REVIEW_JSON):
        check_is_review(folder)
        review = read_review_json(folder / REVIEW_JSON)
        return _with_layers(review, folder / REVIEW_GPKG) if with_shapes else review


def try_load_review(folder: Path) -> Review | None:
    """A saved review without its shapes, or None where there is none that can be read."""
    try:
        return load_review(folder, with_shapes=False)
    except InputError:
        return None


def read_review_json(path: Path) -> Review:
    """A review without its shapes, from review.json or a copy of it."""
    try:
        document = json.loads(path.read_text("utf-8-sig"))
        if document["format"] > FORMAT:
            raise NewerVersionError(path)
        return deserialize(Review, migrate_review(document))
    except (OSError, ValueError, KeyError, TypeError, AttributeError, ArithmeticError) as error:
        raise InputError(f"{path} cannot be read ({error}). {REVIEW_AGAIN}") from error


def _with_layers(review: Review, path: Path) -> Review:
    try:
        with path.open("rb") as start:
            if start.read(6) != b"SQLite":
                raise ValueError("it is not a GeoPackage")
        layers = read_layers(path, MAP_LAYERS)
        if "site" not in layers and (review.located or not review.settings.as_declared):
            raise ValueError("it has no site")
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read ({error}). {REVIEW_AGAIN}") from error
    features = (feature for name in FINDING_LAYERS.values() for feature in layers.get(name, ()))
    shapes_by_rule = {feature.fields["rule"]: feature.shape for feature in features}
    findings = tuple(replace(finding, shape=shapes_by_rule.get(finding.rule)) for finding in review.findings)
    return replace(review, findings=findings, layers=layers)


def write_measurements(path: Path, measured: Measurements, review: Review) -> None:
    """Write measured.json, so that an entry need measure nothing again. It has each distinct shape once."""
    shapes: dict[bytes, int] = {}
    values = serialize_as(Measurements, measured, lambda shape: shapes.setdefault(shape.wkb, len(shapes)))
    document = {"planreview_measured": _MEASURED_FORMAT, "of": _run_identity(review), "measured": values}
    document["shapes"] = [base64.b64encode(wkb).decode() for wkb in shapes]
    path.write_text(json.dumps(document, allow_nan=False), "utf-8")


def read_measurements(folder: Path, review: Review) -> Measurements | None:
    """Read measured.json. None where the file is missing, damaged or of another run."""
    try:
        document = json.loads((folder / MEASURED_JSON).read_text("utf-8"))
        if document["planreview_measured"] != _MEASURED_FORMAT or document["of"] != _run_identity(review):
            return None
        shapes = shapely.from_wkb([base64.b64decode(text) for text in document["shapes"]])
        return deserialize(Measurements, document["measured"], shapes)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, shapely.errors.ShapelyError):
        return None


def is_measurements_file(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_MEASURED_START)) == _MEASURED_START.encode()


def _run_identity(review: Review) -> list[Any]:
    """What tells the run that made this review from any other."""
    return [review.reviewed_at, engine_of(review), [file.sha256 for file in review.inputs]]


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
