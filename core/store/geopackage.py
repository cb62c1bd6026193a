"""Map layers to and from a GeoPackage."""

from collections.abc import Collection, Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..gis import vectors
from ..gis.grid import COUNTY_CRS
from ..gis.shapes import multi
from ..model.review import MapFeature


def write_layers(path: Path, layers: Mapping[str, Sequence[MapFeature]]) -> None:
    for name, features in layers.items():
        dimension = int(shapely.get_dimensions(features[0].shape))
        shapes = [multi(feature.shape, dimension) for feature in features]
        columns = {
            key: _column([feature.fields.get(key) for feature in features]) for key in features[0].fields
        }
        vectors.write_raw(path, name, shapes, columns, shapes[0].geom_type, COUNTY_CRS)


def _column(values: list[Any]) -> tuple[type, list[Any]]:
    """The narrowest type that holds the values. Whole numbers stay whole where some rows have none."""
    filled = [value for value in values if value is not None]
    for kind, family in ((bool, bool | np.bool_), (int, Integral), (float, Real)):
        if filled and all(isinstance(value, family) for value in filled):
            return kind, values
    return str, [None if value is None else str(value) for value in values]


def read_layers(path: Path, wanted: Collection[str]) -> dict[str, tuple[MapFeature, ...]]:
    layers = {}
    for name in (name for name in vectors.layer_names(path) if name in wanted):
        raw = vectors.read_raw(path, name)
        layers[name] = tuple(
            # NaN, which stands for a missing number, is the one value that differs from itself.
            MapFeature(
                shape,
                {key: cells[row] if cells[row] == cells[row] else None for key, cells in raw.columns.items()},
            )
            for row, shape in enumerate(raw.shapes)
            if shape is not None
        )
    return layers
