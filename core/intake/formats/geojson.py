"""GeoJSON and Esri JSON, parsed here because GDAL follows a `crs` link and calls county feet degrees."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import shapely
from shapely.geometry.base import BaseGeometry

from ...base.errors import InputError
from ...base.formatting import format_count
from ...base.text import read_text
from .. import limits
from ..files import unreadable_shapes_error
from ..layers.names import ParsedName, parse_layer_name, suggests_role
from ..layers.source import Records, SourceLayer, cell_text, geometry_array, nonblank_fields, refusing_layer
from .arcs import Point, arc_points, arc_through, polygons_from_rings
from .domains import apply_domains

_MALFORMED = (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError)
_FIRST_ESRI_CODE = 100_000
_WEB_MERCATOR = 102100


def geojson_layers(name: str, path: Path) -> list[SourceLayer]:
    """One layer, or none for a .json that holds something else."""
    limits.check_size(path, limits.MAX_TEXT_LAYER_BYTES, name)
    title = PurePosixPath(name).stem
    text = read_text(path, limits.MAX_TEXT_LAYER_BYTES, name)
    if not name.lower().endswith(".geojson") and not re.search('"(features|coordinates)"', text):
        return []
    try:
        document = json.loads(text)
        is_esri = _is_esri_json(document)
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
            return _esri_records(name, document)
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


def _is_esri_json(document: Mapping[str, Any]) -> bool:
    if document.get("type") in ("FeatureCollection", "Feature"):
        return False
    has_header = "spatialReference" in document or "geometryType" in document
    return has_header or any("attributes" in feature for feature in document.get("features", ())[:1])


def _esri_records(name: str, document: Mapping[str, Any]) -> Records:
    if "transform" in document:
        raise InputError(f"{name} has its coordinates rounded for display. Export it as a shapefile.")
    geometries = [feature.get("geometry") or {} for feature in document["features"]]
    shapes, vertices = [], 0
    for geometry in geometries:
        runs = list(_runs(name, geometry))
        vertices += sum(map(len, runs))
        limits.check_vertices(vertices, name)
        shapes.append(_shape(geometry, runs))
    rows = [nonblank_fields((feature.get("attributes") or {}).items()) for feature in document["features"]]
    domains = {
        field["name"]: {cell_text(value["code"]): cell_text(value["name"]) for value in values}
        for field in document.get("fields") or ()
        if (values := (field.get("domain") or {}).get("codedValues"))
    }
    systems = (part["spatialReference"] for part in (document, *geometries) if part.get("spatialReference"))
    return apply_domains(Records(geometry_array(shapes), rows, _esri_crs(next(systems, {}))), domains, name)


def _esri_crs(system: Mapping[str, Any]) -> str | None:
    code = int(system.get("latestWkid") or system.get("wkid") or 0)
    if code == _WEB_MERCATOR:
        return "EPSG:3857"
    if code:
        return f"{'EPSG' if code < _FIRST_ESRI_CODE else 'ESRI'}:{code}"
    return str(system.get("wkt") or "") or None


def _runs(name: str, geometry: Mapping[str, Any]) -> Iterator[list[Point]]:
    """The points of each ring or path, with its arcs divided."""
    keys = ("curveRings", "rings", "curvePaths", "paths")
    for steps in next((geometry[key] for key in keys if geometry.get(key)), ()):
        run: list[Point] = []
        for step in steps:
            run += _curve(name, run[-1], step) if isinstance(step, Mapping) else [step[:2]]
            if len(run) > limits.MAX_VERTICES:
                break
        yield run


def _curve(name: str, start: Point, curve: Mapping[str, Any]) -> list[Point]:
    if "c" in curve:
        end, middle = curve["c"]
        return arc_through(start, middle[:2], end[:2])
    arc = curve.get("a")  # an ellipse adds its rotation, its axis and the ratio of its axes
    if not arc or (len(arc) > 4 and arc[-1] != 1):
        raise InputError(f"{name} has Bezier or elliptical curves. Export it as a shapefile or as GeoJSON.")
    end, center, _, is_clockwise = arc[:4]
    return arc_points(start, center[:2], end[:2], bool(is_clockwise))


def _shape(geometry: Mapping[str, Any], runs: list[list[Point]]) -> BaseGeometry | None:
    if geometry.get("rings") or geometry.get("curveRings"):
        return polygons_from_rings([shapely.Polygon(run) for run in runs])
    if runs:
        return shapely.MultiLineString(runs)
    if geometry.get("points"):
        return shapely.MultiPoint([point[:2] for point in geometry["points"]])
    return shapely.Point(geometry["x"], geometry["y"]) if isinstance(geometry.get("x"), int | float) else None
