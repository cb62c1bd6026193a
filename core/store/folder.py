"""Writing a Review as review.json, and reading a review's folder back as a Review."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import shapely

from ..base.errors import InputError, NewerVersionError
from ..base.locks import read_lock
from ..model.findings import Finding
from ..model.review import FINDING_LAYERS, FORMAT, MAP_LAYERS, REVIEW_GPKG, REVIEW_JSON, Review
from ..ordinance.catalog import OFFICIAL_URL
from .inputs import REVIEW_AGAIN
from .map_layers import read_layers
from .migrations import migrate_review
from .serialization import deserialize, serialize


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
