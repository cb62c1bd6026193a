"""Reading one of the county's layers as it was published, into county feet and our own field names."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

import numpy as np
import shapely

from ..base.errors import InputError
from ..base.formatting import format_limited_list, format_list
from ..base.parsing import closest_match, snake_case
from ..gis import vectors
from ..gis.projection import crs_transform, transform_shapes
from ..gis.shapes import make_valid
from ..gis.units import COUNTY_CRS
from ..gis.vectors import Bounds
from ..model.plan import Feature
from . import publishers
from .sources import LAYER_PURPOSES, PARCELS, LayerSource, guess_fields, int_if_whole

AREA_LAYERS = (
    *("closed_watersheds", "thermal_watersheds", "wetlands", "floodplain", "municipalities", "soils"),
    *("county", "coverage"),
)
_MAX_NAMES_SHOWN = 12


@contextmanager
def translate_read_errors(path: Path) -> Iterator[None]:
    """Turn a failure to read `path` within the block into an InputError."""
    try:
        yield
    except vectors.read_errors() as error:
        cause = f"Cannot read the reference file {path.name} ({error})."
        raise InputError(f"{cause} Save a new copy of it.") from error


@dataclass(frozen=True)
class LayerSchema:
    """A layer's fields and coordinate system, as plain data: a pyproj object must not outlive its thread."""

    fields: Mapping[str, bool]  # and whether each holds text
    is_empty: bool
    has_geometry: bool
    crs: str | None


def read_schema(path: Path, layer: str) -> LayerSchema:
    """A layer's schema, cached for as long as its file stays the same."""
    if path.is_dir():
        parts = list(path.iterdir())
    else:
        parts = [path, Path(f"{path}-wal"), path.with_suffix(".prj"), path.with_suffix(".dbf")]
    stats = (file.stat() for file in parts if file.exists())
    version = tuple((stat.st_size, stat.st_mtime_ns) for stat in stats)
    with translate_read_errors(path):
        return _read_schema_cached(path, layer, vectors.vector_engine(), version)


@lru_cache(maxsize=64)
def _read_schema_cached(path: Path, layer: str, _engine: str, _version: object) -> LayerSchema:
    first = vectors.read_layer(path, layer, rows=1)
    geometry, crs = getattr(first, "active_geometry_name", None), getattr(first, "crs", None)
    fields = {str(name): first[name].dtype.kind == "O" for name in first.columns if name != geometry}
    return LayerSchema(fields, first.empty, geometry is not None, crs and crs.to_wkt())


def list_layers(path: Path) -> list[str]:
    if not path.exists():
        raise InputError(f"There is nothing at {path}. Connect its drive, or choose the layer again.")
    with translate_read_errors(path):
        return [layer for layer in vectors.layer_names(path) if layer != "layer_styles"]


def list_columns(source: LayerSource) -> list[str]:
    """The names of a source's attribute columns. A table with no geometry is refused."""
    schema = read_schema(source.path, source.layer)
    if not schema.has_geometry:
        raise InputError(
            f"'{source.layer}' in {source.path.name} is a table with no shapes. Choose a map layer."
        )
    return list(schema.fields)


def resolve_source(name: str, source: LayerSource) -> LayerSource:
    """The source with its layer and fields spelled as in the file, and likely fields filled in.

    A source that would read as "nothing here" is refused.
    """
    title, layers = LAYER_PURPOSES[name].title, list_layers(source.path)
    matching = [layer for layer in layers if source.layer.casefold() in ("", layer.casefold())]
    if len(matching) != 1:
        fault = f"has no layer '{source.layer}'" if source.layer else f"has {len(layers)} layers"
        choices = format_limited_list(layers, _MAX_NAMES_SHOWN)
        raise InputError(f"{title}: {source.path.name} {fault}. Choose the layer from among {choices}.")
    source = replace(source, layer=matching[0])
    columns = {column.casefold(): column for column in list_columns(source)}
    for theirs in source.fields.values():
        if theirs.casefold() not in columns:
            remedy = f"Did you mean '{closest_match(theirs, columns.values())}'?"
            raise InputError(f"{title}: {source.path.name} has no field '{theirs}'. {remedy}")
    fields = guess_fields(name, columns.values())
    fields |= {ours: columns[theirs.casefold()] for ours, theirs in source.fields.items()}
    if name == PARCELS and "parcel_number" not in fields:
        choices = format_list(columns.values(), "or")
        raise InputError(f"{title}: choose the field that holds the parcel number, from {choices or 'none'}.")
    if source.where:
        _check_filter(title, source, list(columns.values()))
    return replace(source, fields=fields)


def _check_filter(title: str, source: LayerSource, columns: list[str]) -> None:
    try:
        is_empty = vectors.read_layer(source.path, source.layer, where=source.where, rows=1).empty
    except vectors.read_errors() as error:
        raise InputError(
            f"{title}: the filter {source.where} cannot be read. Write it like STATUS = 'current', with one "
            f"of the fields {format_limited_list(columns, _MAX_NAMES_SHOWN)}."
        ) from error
    if is_empty:
        raise InputError(
            f"{title}: no shape in {source.path.name} passes the filter {source.where}, so every site would "
            "seem clear of it. Correct the filter, or remove the layer."
        )


def read_column(source: LayerSource, column: str) -> list[Any]:
    """The values of one column in every row, less the nulls."""
    with translate_read_errors(source.path):
        table = vectors.read_layer(source.path, source.layer, columns=[column], ignore_geometry=True)
    return list(table[column].dropna().tolist())


def read_source(
    name: str, source: LayerSource, window: Bounds | None = None, **options: Any
) -> list[Feature]:
    """The features of the reference layer `name` in or near `window`, in county feet."""
    if source.where:
        options["where"] = source.where
    with translate_read_errors(source.path):
        return _read_features(name, source, window, options)


def _read_features(
    name: str, source: LayerSource, window: Bounds | None, options: Mapping[str, Any]
) -> list[Feature]:
    path, layer = source.path, source.layer
    schema = read_schema(path, layer)
    if schema.is_empty:
        return []
    if schema.crs is None:
        raise InputError(
            f"The reference layer '{layer}' in {path.name} has no coordinate system. "
            f"Assign its own, or export it in {COUNTY_CRS}."
        )
    if window:
        outline = shapely.box(*window).buffer(10).segmentize(500)
        window = transform_shapes(outline, crs_transform(COUNTY_CRS, schema.crs)).bounds
    frame = vectors.read_layer(path, layer, window, **options)
    geometries = np.asarray(frame.geometry.values)
    present = np.flatnonzero(~(shapely.is_missing(geometries) | shapely.is_empty(geometries)))
    shapes = transform_shapes(geometries[present], crs_transform(schema.crs))
    if not np.isfinite(shapely.bounds(shapes)).all():
        raise InputError(
            f"The coordinates of the reference layer '{layer}' do not fit its coordinate system. "
            f"Export it in {COUNTY_CRS}."
        )
    allowed = (0, 2) if name == "wetlands" else (2,)
    if name in (*AREA_LAYERS, PARCELS) and not np.isin(shapely.get_dimensions(shapes), allowed).all():
        raise InputError(f"The reference layer '{layer}' must hold polygons. Convert its outlines to areas.")
    columns = {key: frame[key].tolist() for key in frame.columns if key != frame.active_geometry_name}
    rows = ({key: cells[row] for key, cells in columns.items()} for row in present)
    fields = [_feature_fields(name, source, row) for row in rows]
    return list(map(Feature, map(make_valid, shapes), fields))


def _feature_fields(name: str, source: LayerSource, row: Mapping[str, Any]) -> dict[str, str]:
    """A row's values under our field names. A review is public, so it keeps no parcel's owner or value."""
    chosen = {ours: int_if_whole(row[theirs]) for ours, theirs in source.fields.items()}
    chosen.update(source.values)
    others = {key: value for key, value in row.items() if name != PARCELS and snake_case(key) not in chosen}
    return publishers.normalize_fields(chosen | others)


def count_rows(source: LayerSource) -> int:
    """How many of a source's rows pass its filter."""
    with translate_read_errors(source.path):
        if not source.where:
            return vectors.count_features(source.path, source.layer)
        return len(vectors.read_layer(source.path, source.layer, where=source.where, ignore_geometry=True))


def source_bounds(source: LayerSource) -> Bounds:
    """A source's extent, in county feet."""
    with translate_read_errors(source.path):
        crs = cast(str, read_schema(source.path, source.layer).crs)  # reading it refuses a layer with none
        outline = shapely.box(*vectors.layer_bounds(source.path, source.layer))
    west, south, east, north = transform_shapes(outline, crs_transform(crs)).bounds
    return west, south, east, north
