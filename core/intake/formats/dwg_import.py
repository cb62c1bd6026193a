"""The GeoPackage that QGIS's Import Layers from DWG/DXF writes: a table for each kind of entity."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import shapely

from ...model.notes import Note
from ..source import Fields, Records, SourceLayer, shape_array

_MEASURED = ("polylines", "lines", "hatches")
_ALWAYS_THERE = {*_MEASURED, "drawing", "layers"}
_LETTERING = {"texts", "points", "inserts", "blocks"}
_SETTINGS = {"headers", "linetypes", "dimstyles", "textstyles", "appids", "appdata"}
_UNITS = {"1": "in", "2": "ft", "4": "mm", "5": "cm", "6": "m", "21": "ft"}  # by $INSUNITS
_FROZEN = 1


def with_drawings_own_layers(layers: Sequence[SourceLayer]) -> list[SourceLayer]:
    """The tables of any other GeoPackage come back as they are."""
    tables = {layer.title: layer for layer in layers}
    if not tables.keys() >= _ALWAYS_THERE:
        return list(layers)
    file, crs = layers[0].file, None
    drawn: dict[str, list[tuple[Any, Fields]]] = defaultdict(list)
    for table in _MEASURED:
        records = tables[table].read()
        crs = crs or records.crs
        for shape, row in zip(records.shapes, records.fields, strict=True):
            if _is_in_model_space(row):
                drawn[row.get("layer", "0")].append((shape, row))
    hidden = _hidden(tables["layers"].read().fields)
    headers = tables["headers"].read().fields if "headers" in tables else ()
    units = next((_UNITS.get(row.get("v", "")) for row in headers if row.get("k") == "$INSUNITS"), None)
    own = [
        SourceLayer(
            title,
            file,
            len(rows),
            partial(_read, file, rows, crs, units),
            is_drawing=True,
            is_hidden=title in hidden,
        )
        for title, rows in drawn.items()
    ]
    return own + [layer for layer in layers if layer.title not in _ALWAYS_THERE | _LETTERING | _SETTINGS]


def _read(file: str, rows: list[tuple[Any, Fields]], crs: str | None, units: str | None) -> Records:
    bands = {
        index: shapely.buffer(shape, float(row["width"]) / 2, cap_style="flat", join_style="mitre")
        for index, (shape, row) in enumerate(rows)
        if shapely.get_type_id(shape) == shapely.GeometryType.LINESTRING
        and row.get("width", "").replace(".", "", 1).isdecimal()
    }
    text = (
        f"{file} is QGIS's import of a drawing, and was read by the drawing's own layers. Blocks count only "
        "if the import expanded them."
    )
    return Records(
        shape_array([shape for shape, _ in rows]), [{}] * len(rows), crs, units, (Note(text),), bands
    )


def _is_in_model_space(row: Fields) -> bool:
    """The tables also hold the paper layouts, and each block's definition at its own origin."""
    return (row.get("space", "0"), row.get("block", "-1")) == ("0", "-1")


def _hidden(layers: Sequence[Fields]) -> set[str]:
    """A layer that is switched off has a colour below zero."""
    return {
        row.get("name", "")
        for row in layers
        if row.get("ocolor", "").startswith("-")
        or (row.get("flags", "").isdecimal() and int(row["flags"]) & _FROZEN)
    }
