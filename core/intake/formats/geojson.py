"""GeoJSON and Esri JSON, parsed here because GDAL follows a `crs` link and calls county feet degrees."""

import json
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import shapely

from ...base.formatting import format_count
from ...base.text import read_text
from .. import limits
from ..files import unreadable_shapes_error
from ..layers.names import ParsedName, parse_layer_name, suggests_role
from ..layers.source import Records, SourceLayer, cell_text, geometry_array, nonblank_fields, refusing_layer
from .esri_json import esri_records, is_esri_json

_MALFORMED = (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError)


def geojson_layers(name: str, path: Path) -> list[SourceLayer]:
    """One layer, or none for a .json that holds something else."""
    limits.check_size(path, limits.MAX_TEXT_LAYER_BYTES, name)
    title = PurePosixPath(name).stem
    text = read_text(path, limits.MAX_TEXT_LAYER_BYTES, name)
    if not name.lower().endswith(".geojson") and not re.search('"(features|coordinates)"', text):
        return []
    try:
        document = json.loads(text)
        is_esri = is_esri_json(document)
        features = list(document["features"]) if is_esri else _features(document)
        # A server puts this at the top of Esri JSON, and there or under `properties` in GeoJSON.
        if any(part.get("exceededTransferLimit") for part in (document, document.get("properties") or {})):
            rows = format_count(len(features), "row")
            cause = f"the server stopped at its limit (exceededTransferLimit), after {rows}"
            message = f"{name} is incomplete: {cause}. Download a smaller area, or export the layer whole."
            return [refusing_layer(title, name, message, len(features))]
    except _MALFORMED as error:
        message = f"{name} is incomplete or damaged, or is not GeoJSON ({error}). Export it again."
        return [refusing_layer(title, name, message)]
    if parse_layer_name(title) == ParsedName() and suggests_role(inner := cell_text(document.get("name"))):
        title = inner  # the layer that it was exported from
    return [SourceLayer(title, name, len(features), partial(_read, name, features, document, is_esri))]


def _features(document: Mapping[str, Any]) -> list[Any]:
    if document["type"] == "FeatureCollection":
        return list(document["features"])
    return [document if document["type"] == "Feature" else {"geometry": document}]


def _read(name: str, features: list[Any], document: Mapping[str, Any], is_esri: bool) -> Records:
    limits.check_features(len(features), name)
    try:
        if is_esri:
            return esri_records(name, document)
        shapes = [feature["geometry"] and shapely.geometry.shape(feature["geometry"]) for feature in features]
        fields = [nonblank_fields((feature.get("properties") or {}).items()) for feature in features]
    except (*_MALFORMED, shapely.errors.ShapelyError) as error:
        raise unreadable_shapes_error(name) from error
    crs = _named_crs(document.get("crs"))
    return Records(geometry_array([shape or None for shape in shapes]), fields, crs)


def _named_crs(member: Any) -> str | None:
    """The EPSG or ESRI code in a `crs` member. With none, the coordinates decide."""
    code = re.search(r"(?i)(EPSG|ESRI)\W+(?:[\d.]+[:/]|properties\W+code\W+)?(\d{4,6})\b", json.dumps(member))
    return f"{code[1].upper()}:{code[2]}" if code else None
