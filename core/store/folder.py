"""A review's folder, read back as a Review."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import shapely

from ..base.errors import InputError, LaterVersionError
from ..base.locks import reading
from ..base.plain import from_plain, to_plain
from ..gis import vectors
from ..model.findings import Finding
from ..model.plan import Feature
from ..model.review import (
    FINDING_LAYERS,
    FORMAT,
    MAP_LAYERS,
    REFERENCE_LAYERS,
    REVIEW_GPKG,
    REVIEW_JSON,
    Review,
)
from ..office.reference import HeldReference
from ..ordinance.catalogue import OFFICIAL_URL
from .first_release import completed
from .geopackage import read_layers


def as_json(review: Review) -> dict[str, Any]:
    document = {"format": FORMAT, **to_plain(review), "official_url": OFFICIAL_URL}
    for stored, finding in zip(document["findings"], review.findings, strict=True):
        stored |= {"group": finding.group.value, "shape": _shape_reference(finding)}
    return document


def _shape_reference(finding: Finding) -> dict[str, Any] | None:
    if finding.shape is None:
        return None
    layer = FINDING_LAYERS[int(shapely.get_dimensions(finding.shape))]
    return {"layer": layer, "bounds": [round(edge, 1) for edge in finding.shape.bounds]}


def load_review(folder: Path, *, shapes: bool = True) -> Review:
    """Open a saved review. Without `shapes`, its GeoPackage is left unread."""
    with reading(folder, REVIEW_JSON):
        return _loaded(folder, shapes)


def _loaded(folder: Path, shapes: bool) -> Review:
    path = folder / REVIEW_JSON
    if not path.is_file():
        raise InputError(f"{folder} holds no {REVIEW_JSON}. Name the folder that a review was written to.")
    remedy = "Review the submission again into this folder; its decisions are kept."
    try:
        document = json.loads(path.read_text("utf-8-sig"))
        if document["format"] > FORMAT:
            raise LaterVersionError(path)
        review: Review = from_plain(Review, completed(document))
    except (OSError, ValueError, KeyError, TypeError, AttributeError, ArithmeticError) as error:
        raise InputError(f"{path} cannot be read ({error}). {remedy}") from error
    if not shapes:
        return review
    try:
        with (folder / REVIEW_GPKG).open("rb") as start:
            if start.read(6) != b"SQLite":
                raise ValueError("it is not a GeoPackage")
        layers = read_layers(folder / REVIEW_GPKG, MAP_LAYERS)
        if "site" not in layers:
            raise ValueError("it has no site")
    except vectors.read_errors() as error:
        raise InputError(f"{folder / REVIEW_GPKG} cannot be read ({error}). {remedy}") from error
    drawn = {f.fields["rule"]: f.shape for name in FINDING_LAYERS.values() for f in layers.get(name, ())}
    findings = tuple(replace(finding, shape=drawn.get(finding.rule)) for finding in review.findings)
    return replace(review, findings=findings, layers=layers)


def stored_reference(review: Review) -> HeldReference:
    """The reference features that the review used, which its GeoPackage keeps."""
    layers: dict[str, list[Feature]] = {name: [] for name in review.settings.reference_layers}
    kept = [feature for name in REFERENCE_LAYERS for feature in review.layers.get(name, ())]
    for feature in sorted(kept, key=lambda feature: feature.fields["position"]):
        shape = feature.shape.geoms[0] if len(feature.shape.geoms) == 1 else feature.shape
        layers[feature.fields["layer"]].append(Feature(shape, json.loads(feature.fields["fields"])))
    return HeldReference(layers, notes=review.settings.reference_notes)
