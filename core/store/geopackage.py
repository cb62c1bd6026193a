"""Map layers to and from a GeoPackage."""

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
from ..gis.grid import COUNTY_CRS
from ..gis.shapes import multi
from ..model.review import FINDING_LAYERS, MAP_LAYERS, MapFeature

Layers = Mapping[str, tuple[MapFeature, ...]]


def write_layers(path: Path, layers: Mapping[str, Sequence[MapFeature]]) -> None:
    """GDAL writes the first, and with it the coordinate system, and those that need an index."""
    tables = {name: _table(features) for name, features in layers.items()}
    small = {
        name: tables[name] for name in list(tables)[1:] if len(layers[name]) < vectors.FEATURES_WORTH_AN_INDEX
    }
    for name, (shapes, columns) in tables.items():
        if name not in small:
            vectors.write_raw(path, name, shapes, columns, shapes[0].geom_type, COUNTY_CRS)
    if small:
        add_small_layers(path, small, like=next(iter(tables)))


def _table(features: Sequence[MapFeature]) -> LayerData:
    dimension = int(shapely.get_dimensions(features[0].shape))
    columns = {key: _column([feature.fields.get(key) for feature in features]) for key in features[0].fields}
    return [multi(feature.shape, dimension) for feature in features], columns


def _column(values: list[Any]) -> tuple[type, list[Any]]:
    """The narrowest type that holds the values. Whole numbers stay whole where some rows have none."""
    filled = [value for value in values if value is not None]
    for kind, family in ((bool, bool | np.bool_), (int, Integral), (float, Real)):
        if filled and all(isinstance(value, family) for value in filled):
            return kind, values
    return str, [None if value is None else str(value) for value in values]


def read_layers(path: Path, wanted: Collection[str]) -> Layers:
    try:
        read = read_features(path, wanted)
    except (sqlite3.Error, IndexError, shapely.errors.ShapelyError) as error:
        raise ValueError(error) from error
    return {name: tuple(MapFeature(*row) for row in rows) for name, rows in read.items()}


def redraw(existing: Path, draft: Path, was: Layers, now: Layers) -> None:
    """Draft the file with its layers as they now are, unless nothing has changed.

    Most entries change only the fields of some findings, which are then set in a copy.
    """
    changed = [
        name
        for name in MAP_LAYERS
        if was.get(name) is not now.get(name) and _rows(was, name) != _rows(now, name)
    ]
    if changed and all(
        name in FINDING_LAYERS.values() and _shapes(was, name) == _shapes(now, name) for name in changed
    ):
        copy_database(existing, draft)
        if all(update_fields(draft, name, "rule", [one.fields for one in now[name]]) for name in changed):
            return
        draft.unlink()
    if changed:
        copy_other_layers(existing, draft, but_for=changed)
        write_layers(draft, {name: now[name] for name in changed if name in now})


def _rows(layers: Layers, name: str) -> list[tuple[bytes, dict[str, Any]]]:
    return [(one.shape.wkb, dict(one.fields)) for one in layers.get(name, ())]


def _shapes(layers: Layers, name: str) -> dict[str, tuple[bytes, bool]]:
    """With whether each has a number, since a column that was written with none holds text."""
    return {one.fields["rule"]: (one.shape.wkb, one.fields["number"] is None) for one in layers.get(name, ())}
