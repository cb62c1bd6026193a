"""A review's map layers, to and from a GeoPackage."""

import sqlite3
from collections.abc import Collection, Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..gis import vectors
from ..gis.geopackage import (
    LayerData,
    add_small_layers,
    copy_database,
    copy_other_layers,
    read_features,
    update_fields,
)
from ..gis.shapes import as_multi
from ..gis.units import COUNTY_CRS
from ..model.review import FINDING_LAYERS, MAP_LAYERS, MapFeature

MapLayers = Mapping[str, tuple[MapFeature, ...]]


def write_layers(path: Path, layers: Mapping[str, Sequence[MapFeature]]) -> None:
    """Write the layers to a GeoPackage.

    GDAL writes the first, and with it the coordinate system, and those that need an index.
    """
    tables = {name: _layer_data(features) for name, features in layers.items()}
    others = list(tables)[1:]
    small = {name: tables[name] for name in others if len(layers[name]) < vectors.MIN_INDEXED_FEATURES}
    for name, (shapes, columns) in tables.items():
        if name not in small:
            kind = shapes[0].geom_type if shapes else "MultiPolygon"
            vectors.write_raw(path, name, shapes, columns, kind, COUNTY_CRS)
    if small:
        add_small_layers(path, small, like=next(iter(tables)))


def _layer_data(features: Sequence[MapFeature]) -> LayerData:
    if not features:
        return [], {}
    dimension = int(shapely.get_dimensions(features[0].shape))
    columns = {key: _column([feature.fields.get(key) for feature in features]) for key in features[0].fields}
    return [as_multi(feature.shape, dimension) for feature in features], columns


def _column(values: list[Any]) -> tuple[type, list[Any]]:
    """The narrowest type that holds the values, and the values. Whole numbers stay whole among nulls."""
    filled = [value for value in values if value is not None]
    for kind, family in ((bool, bool | np.bool_), (int, Integral), (float, Real)):
        if filled and all(isinstance(value, family) for value in filled):
            return kind, values
    return str, [None if value is None else str(value) for value in values]


def read_layers(path: Path, wanted: Collection[str]) -> MapLayers:
    """Read those of the wanted layers that the file has. A damaged file raises ValueError."""
    try:
        rows_by_layer = read_features(path, wanted)
    except (sqlite3.Error, IndexError, shapely.errors.ShapelyError) as error:
        raise ValueError(error) from error
    return {name: tuple(MapFeature(*row) for row in rows) for name, rows in rows_by_layer.items() if rows}


def update_layers(existing: Path, draft: Path, was: MapLayers, now: MapLayers) -> None:
    """Draft the file with its layers as they now are, unless nothing has changed.

    Most entries change only the fields of some findings, which are then set in a copy.
    """
    replaced = (name for name in MAP_LAYERS if was.get(name) is not now.get(name))
    changed = [name for name in replaced if _comparable_rows(was, name) != _comparable_rows(now, name)]
    if not changed:
        return
    are_findings = set(changed) <= set(FINDING_LAYERS.values())
    if are_findings and all(_finding_shapes(was, name) == _finding_shapes(now, name) for name in changed):
        copy_database(existing, draft)
        if all(update_fields(draft, name, "rule", [row.fields for row in now[name]]) for name in changed):
            return
        draft.unlink()
    copy_other_layers(existing, draft, but_for=changed)
    write_layers(draft, {name: now[name] for name in changed if name in now})


def _comparable_rows(layers: MapLayers, name: str) -> list[tuple[bytes, dict[str, Any]]]:
    return [(feature.shape.wkb, dict(feature.fields)) for feature in layers.get(name, ())]


def _finding_shapes(layers: MapLayers, name: str) -> dict[str, tuple[bytes, bool]]:
    """Each finding's shape and whether it lacks a number, since a column written with none holds text."""
    return {row.fields["rule"]: (row.shape.wkb, row.fields["number"] is None) for row in layers.get(name, ())}
