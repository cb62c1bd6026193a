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
from ..base.values import nearest, snake
from ..base.wording import listed, some_of
from ..gis import vectors
from ..gis.grid import COUNTY_CRS
from ..gis.projection import moved, mover
from ..gis.shapes import mended
from ..gis.vectors import Bounds
from ..model.plan import Feature
from . import publishers
from .sources import PARCELS, PURPOSES, Source, guessed_fields

AREA_LAYERS = (
    *("closed_watersheds", "thermal_watersheds", "wetlands", "floodplain", "municipalities", "soils"),
    *("county", "coverage"),
)
_MOST_NAMED = 12


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except vectors.read_errors() as error:
        raise InputError(
            f"Cannot read the reference file {path.name} ({error}). Save a new copy of it."
        ) from error


@dataclass(frozen=True)
class Outline:
    """Plain data, since a pyproj object must not outlive the thread that made it."""

    fields: Mapping[str, bool]  # and whether each holds text
    is_empty: bool
    has_shapes: bool
    crs: str | None


def outline_of(path: Path, layer: str) -> Outline:
    """It is asked for at every window, so it is kept for as long as the file stays the same."""
    kin = (
        path.iterdir()
        if path.is_dir()
        else (path, Path(f"{path}-wal"), path.with_suffix(".prj"), path.with_suffix(".dbf"))
    )
    stats = (file.stat() for file in kin if file.exists())
    return _outline(path, layer, vectors.engine(), tuple((one.st_size, one.st_mtime_ns) for one in stats))


@lru_cache(maxsize=64)
def _outline(path: Path, layer: str, _engine: str, _version: object) -> Outline:
    first = vectors.read_layer(path, layer, rows=1)
    geometry, crs = getattr(first, "active_geometry_name", None), getattr(first, "crs", None)
    fields = {str(name): first[name].dtype.kind == "O" for name in first.columns if name != geometry}
    return Outline(fields, first.empty, geometry is not None, crs and crs.to_wkt())


def layers_in(path: Path) -> list[str]:
    if not path.exists():
        raise InputError(f"There is nothing at {path}. Connect its drive, or choose the layer again.")
    with reading(path):
        return [layer for layer in vectors.layer_names(path) if layer != "layer_styles"]


def columns_in(source: Source) -> list[str]:
    with reading(source.path):
        first = outline_of(source.path, source.layer)
    if not first.has_shapes:
        raise InputError(
            f"'{source.layer}' in {source.path.name} is a table with no shapes. Choose a map layer."
        )
    return list(first.fields)


def settled(name: str, source: Source) -> Source:
    """With its layer and its fields as the file spells them. What would read as "nothing here" is refused."""
    title, layers = PURPOSES[name].title, layers_in(source.path)
    matching = [layer for layer in layers if source.layer.casefold() in ("", layer.casefold())]
    if len(matching) != 1:
        fault = f"has no layer '{source.layer}'" if source.layer else f"has {len(layers)} layers"
        choices = some_of(layers, _MOST_NAMED)
        raise InputError(f"{title}: {source.path.name} {fault}. Choose the layer from among {choices}.")
    source = replace(source, layer=matching[0])
    columns = {column.casefold(): column for column in columns_in(source)}
    for theirs in source.fields.values():
        if theirs.casefold() not in columns:
            meant = nearest(theirs, columns.values())
            raise InputError(f"{title}: {source.path.name} has no field '{theirs}'. Did you mean '{meant}'?")
    fields = guessed_fields(name, columns.values())
    fields |= {ours: columns[theirs.casefold()] for ours, theirs in source.fields.items()}
    if name == PARCELS and "parcel_number" not in fields:
        choices = listed(columns.values(), "or")
        raise InputError(f"{title}: choose the field that holds the parcel number, from {choices or 'none'}.")
    if source.where:
        _check_filter(title, source, list(columns.values()))
    return replace(source, fields=fields)


def _check_filter(title: str, source: Source, columns: list[str]) -> None:
    try:
        is_empty = vectors.read_layer(source.path, source.layer, where=source.where, rows=1).empty
    except vectors.read_errors() as error:
        raise InputError(
            f"{title}: the filter {source.where} cannot be read. Write it like STATUS = 'current', with one "
            f"of the fields {some_of(columns, _MOST_NAMED)}."
        ) from error
    if is_empty:
        raise InputError(
            f"{title}: no shape in {source.path.name} passes the filter {source.where}, so every site would "
            "seem clear of it. Correct the filter, or remove the layer."
        )


def column_of(source: Source, column: str) -> list[Any]:
    """Its filled-in values, in every row."""
    with reading(source.path):
        table = vectors.read_layer(source.path, source.layer, columns=[column], ignore_geometry=True)
    return list(table[column].dropna().tolist())


def read_source(name: str, source: Source, window: Bounds | None = None, **options: Any) -> list[Feature]:
    with reading(source.path):
        return _read(name, source, window, options | ({"where": source.where} if source.where else {}))


def _read(name: str, source: Source, window: Bounds | None, options: Mapping[str, Any]) -> list[Feature]:
    path, layer = source.path, source.layer
    first = outline_of(path, layer)
    if first.is_empty:
        return []
    if first.crs is None:
        raise InputError(
            f"The reference layer '{layer}' in {path.name} has no coordinate system. "
            f"Assign its own, or export it in {COUNTY_CRS}."
        )
    if window:
        outline = shapely.box(*window).buffer(10).segmentize(500)
        window = moved(outline, mover(COUNTY_CRS, first.crs)).bounds
    frame = vectors.read_layer(path, layer, window, **options)
    drawn = np.asarray(frame.geometry.values)
    kept = np.flatnonzero(~(shapely.is_missing(drawn) | shapely.is_empty(drawn)))
    shapes = moved(drawn[kept], mover(first.crs))
    if not np.isfinite(shapely.bounds(shapes)).all():
        raise InputError(
            f"The coordinates of the reference layer '{layer}' do not fit its coordinate system. "
            f"Export it in {COUNTY_CRS}."
        )
    allowed = (0, 2) if name == "wetlands" else (2,)
    if name in (*AREA_LAYERS, PARCELS) and not np.isin(shapely.get_dimensions(shapes), allowed).all():
        raise InputError(f"The reference layer '{layer}' must hold polygons. Convert its outlines to areas.")
    columns = {key: frame[key].tolist() for key in frame.columns if key != frame.active_geometry_name}
    rows = [{key: cells[row] for key, cells in columns.items()} for row in kept]
    return [
        Feature(mended(shape), _fields(name, source, row)) for shape, row in zip(shapes, rows, strict=True)
    ]


def _fields(name: str, source: Source, row: Mapping[str, Any]) -> dict[str, str]:
    """A review is a public record, so it keeps no parcel's owner or value."""
    chosen = {ours: _whole(row[theirs]) for ours, theirs in source.fields.items()} | dict(source.values)
    others = {key: value for key, value in row.items() if name != PARCELS and snake(key) not in chosen}
    return publishers.our_fields(chosen | others)


def _whole(value: Any) -> Any:
    """Whole numbers arrive as floats from a column with nulls."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def rows_in(source: Source) -> int:
    """Those that pass its filter."""
    with reading(source.path):
        if not source.where:
            return vectors.count_features(source.path, source.layer)
        return len(vectors.read_layer(source.path, source.layer, where=source.where, ignore_geometry=True))


def bounds_of(source: Source) -> Bounds:
    """In county feet."""
    with reading(source.path):
        crs = cast(str, outline_of(source.path, source.layer).crs)  # reading it refuses a layer with none
        outline = shapely.box(*vectors.layer_bounds(source.path, source.layer))
    west, south, east, north = moved(outline, mover(crs)).bounds
    return west, south, east, north
