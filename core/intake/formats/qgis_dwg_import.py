"""The GeoPackage that QGIS's Import Layers from DWG/DXF writes: a table for each kind of entity."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

import shapely
from shapely.geometry.base import BaseGeometry

from ...gis.units import CAD_UNITS
from ...model.notes import Note
from ..layers.source import Fields, Records, SourceLayer, geometry_array
from ..takeoff.linework import DrawingText, Linework, Text

_SHAPE_TABLES = ("polylines", "lines", "hatches")
_REQUIRED_TABLES = {*_SHAPE_TABLES, "drawing", "layers"}
_ANNOTATION_TABLES = {"texts", "points", "inserts", "blocks"}
_SETTINGS_TABLES = {"headers", "linetypes", "dimstyles", "textstyles", "appids", "appdata"}
_IMPORTED_TABLES = _REQUIRED_TABLES | _ANNOTATION_TABLES | _SETTINGS_TABLES
_FROZEN = 1


def regroup_by_cad_layer(layers: Sequence[SourceLayer]) -> list[SourceLayer]:
    """Regroup an imported drawing's entities by CAD layer. Any other GeoPackage's tables stay as they are."""
    tables = {layer.title: layer for layer in layers}
    if not tables.keys() >= _REQUIRED_TABLES:
        return list(layers)
    file, crs = layers[0].file, None
    drawn: dict[str, list[tuple[BaseGeometry, Fields]]] = defaultdict(list)
    for table in _SHAPE_TABLES:
        records = tables[table].read()
        crs = crs or records.crs
        for shape, row in zip(records.shapes, records.fields, strict=True):
            if _is_in_model(row):
                drawn[row.get("layer", "0")].append((shape, row))
    hidden = _hidden_layers(tables["layers"].read().fields)
    headers = tables["headers"].read().fields if "headers" in tables else ()
    codes = [row.get("v") for row in headers if row.get("k") == "$INSUNITS"]
    units = next((unit for code, unit in CAD_UNITS.items() if str(code) in codes), None)
    lines = {
        title: geometry_array([shape for shape, _ in drawn[title] if shape])
        for title in drawn.keys() - hidden
    }
    texts = tuple(_texts(tables["texts"].read(), hidden)) if "texts" in tables else ()
    linework, own = Linework(lines, {}, DrawingText(texts), units), []
    for title, rows in drawn.items():
        read = partial(_read, file, rows, crs, linework)
        own.append(SourceLayer(title, file, len(rows), read, is_drawing=True, is_hidden=title in hidden))
    return own + [layer for layer in layers if layer.title not in _IMPORTED_TABLES]


def _is_in_model(row: Fields) -> bool:
    """The tables also hold the paper layouts, and each block's definition at its own origin."""
    return (row.get("space", "0"), row.get("block", "-1")) == ("0", "-1")


def _texts(records: Records, hidden: set[str]) -> Iterator[Text]:
    """The lettering that shows, each as a speck at its anchor. It serves only to check the units."""
    for point, row in zip(records.shapes, records.fields, strict=True):
        with suppress(KeyError, ValueError):
            if (
                point
                and _is_in_model(row)
                and row.get("layer") not in hidden
                and (height := float(row["height"])) > 0
            ):
                yield Text(row["text"], point.buffer(height / 2).envelope, height, float(row.get("angle", 0)))


def _read(file: str, rows: list[tuple[BaseGeometry, Fields]], crs: str | None, linework: Linework) -> Records:
    bands = {
        index: shapely.buffer(shape, float(row["width"]) / 2, cap_style="flat", join_style="mitre")
        for index, (shape, row) in enumerate(rows)
        if shapely.get_type_id(shape) == shapely.GeometryType.LINESTRING
        and row.get("width", "").replace(".", "", 1).isdecimal()
    }
    text = f"{file} is QGIS's import of a drawing, and was read by the drawing's own layers."
    note = Note(f"{text} Blocks count only if the import expanded them.")
    shapes = geometry_array([shape for shape, _ in rows])
    return Records(shapes, [{}] * len(rows), crs, linework.units, (note,), bands, linework=linework)


def _hidden_layers(layers: Sequence[Fields]) -> set[str]:
    """The names of the layers that are frozen or off. One that is switched off has a color below zero."""
    off = [row for row in layers if row.get("ocolor", "").startswith("-")]
    frozen = [row for row in layers if row.get("flags", "").isdecimal() and int(row["flags"]) & _FROZEN]
    return {row.get("name", "") for row in off + frozen}
