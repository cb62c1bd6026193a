"""The office's reference layers, in county feet."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..base.errors import InputError
from ..base.values import snake
from ..gis import vectors
from ..gis.grid import COUNTY_CRS
from ..gis.projection import moved, mover
from ..gis.shapes import areal
from ..gis.vectors import Bounds
from ..model.files import InputFile, dated, hashed
from ..model.notes import Note
from ..model.plan import Feature

COVERAGE = "coverage"
AREA_LAYERS = (
    "closed_watersheds",
    "thermal_watersheds",
    "wetlands",
    "floodplain",
    "municipalities",
    "soils",
    "county",
    COVERAGE,
)
LAYERS = (*AREA_LAYERS, "trout_streams", "streams", "lakes", "culverts", "roads")
_FILE_TYPES = (".gpkg", ".shp", ".geojson", ".gdb")

# The names under which the state and the county publish the fields that a review uses.
_FIELD_NAMES = {
    "name": (
        *("name", "gnis_name", "mcd_name", "basin_name", "basinname", "stream_name", "waterbody_name"),
        *("local_waterbody_name", "official_name", "row_name", "muni_name"),
    ),
    "trout_class": ("trout_class", "trout_class_code", "trout_clas", "class"),
    "kind": ("kind", "ctv", "muni_type", "type"),
}


class Reference(Protocol):
    @property
    def names(self) -> frozenset[str]: ...

    @property
    def files(self) -> tuple[InputFile, ...]: ...

    @property
    def notes(self) -> tuple[Note, ...]: ...

    def features(self, name: str, window: Bounds | None = None) -> Sequence[Feature]:
        """A layer's features that touch the window, in the layer's order."""


class HeldReference:
    """Layers that are all in memory."""

    def __init__(
        self,
        layers: Mapping[str, Sequence[Feature]],
        files: tuple[InputFile, ...] = (),
        notes: tuple[Note, ...] = (),
    ) -> None:
        self.names = frozenset(layers)
        self.files = files
        self.notes = notes
        self._layers = layers
        self._trees = {name: shapely.STRtree([f.shape for f in held]) for name, held in layers.items()}

    def features(self, name: str, window: Bounds | None = None) -> Sequence[Feature]:
        held = self._layers.get(name, ())
        if window is None or not held:
            return held
        return [held[i] for i in sorted(self._trees[name].query(shapely.box(*window), "intersects"))]


class ReferenceFiles:
    """A GeoPackage or a folder, read one window at a time."""

    def __init__(self, path: Path) -> None:
        self._sources, unused = _find_layers(path)
        self.names = frozenset(self._sources)
        if unused and not self._sources:
            raise InputError(
                f"None of the layers in {path.name} ({', '.join(unused)}) is a reference layer. "
                f"Name them as some of: {', '.join(LAYERS)}."
            )
        self.notes = (Note(f"Reference layers left unused: {', '.join(unused)}."),) if unused else ()

    @cached_property
    def files(self) -> tuple[InputFile, ...]:
        paths = sorted(
            {part for found in self._sources.values() for path, _ in found for part in _files_of(path)}
        )
        return tuple(dated(hashed(f"reference/{path.name}", path), path) for path in paths)

    def features(self, name: str, window: Bounds | None = None) -> Sequence[Feature]:
        found = []
        for path, layer in self._sources.get(name, ()):
            try:
                found += _read(path, layer, name, window)
            except vectors.read_errors() as error:
                raise _unreadable(path, error) from error
        return HeldReference({name: found}).features(name, window)

    def loaded(self) -> HeldReference:
        """Every layer, read once, for many reviews."""
        return HeldReference({name: self.features(name) for name in self.names}, self.files, self.notes)


def open_reference(path: Path | None, *, whole: bool = False) -> Reference:
    if path is None:
        return HeldReference({})
    files = ReferenceFiles(path)
    return files.loaded() if whole else files


def _files_of(path: Path) -> list[Path]:
    if path.is_dir():
        return [part for part in path.iterdir() if part.is_file() and part.suffix != ".lock"]
    sidecars = (".shx", ".dbf", ".prj", ".cpg") if path.suffix.lower() == ".shp" else ()
    return [path, *(part for ending in sidecars if (part := path.with_suffix(ending)).is_file())]


def _find_layers(path: Path) -> tuple[dict[str, list[tuple[Path, str]]], list[str]]:
    if not path.exists():
        raise InputError(f"The reference layers {path} do not exist. Check the path, or leave it out.")
    files = [path]
    if path.is_dir() and path.suffix.lower() != ".gdb":
        files = [f for f in sorted(path.iterdir()) if f.suffix.lower() in _FILE_TYPES and f.name[0] != "."]
    sources: dict[str, list[tuple[Path, str]]] = {}
    unused = []
    for file in files:
        try:
            layers = [layer for layer in vectors.layer_names(file) if layer != "layer_styles"]
        except vectors.read_errors() as error:
            raise _unreadable(file, error) from error
        for layer in layers:
            spellings = [snake(layer), *([snake(file.stem)] if len(layers) == 1 else [])]
            name = next((known for s in spellings for known in LAYERS if known in (s, s + "s", s[:-1])), None)
            if name in sources and name != COVERAGE:  # a map of closed watersheds brings its own coverage
                raise InputError(
                    f"Both {sources[name][0][0].name} and {file.name} hold a reference layer '{name}'. "
                    "Merge the two, or remove one."
                )
            if name:
                sources.setdefault(name, []).append((file, layer))
            else:
                unused.append(layer)
    return sources, unused


def _unreadable(path: Path, error: Exception) -> InputError:
    return InputError(f"Cannot read the reference file {path.name} ({error}). Save a new copy of it.")


def _read(path: Path, layer: str, name: str, window: Bounds | None) -> list[Feature]:
    first = vectors.read_layer(path, layer, rows=1)
    if first.empty:
        return []
    if getattr(first, "crs", None) is None:
        raise InputError(
            f"The reference layer '{layer}' in {path.name} has no coordinate system. "
            f"Assign its own, or export it in {COUNTY_CRS}."
        )
    if window:
        outline = shapely.box(*window).buffer(10).segmentize(500)
        window = moved(outline, mover(COUNTY_CRS, first.crs)).bounds
    frame = vectors.read_layer(path, layer, window)
    frame = frame[~(shapely.is_missing(frame.geometry.values) | frame.geometry.is_empty)]
    shapes = moved(np.asarray(frame.geometry.values), mover(first.crs))
    if not np.isfinite(shapely.bounds(shapes)).all():
        raise InputError(
            f"The coordinates of the reference layer '{layer}' do not fit its coordinate system. "
            f"Export it in {COUNTY_CRS}."
        )
    if name in AREA_LAYERS and (shapely.get_dimensions(shapes) != 2).any():
        raise InputError(f"The reference layer '{layer}' must hold polygons. Convert its outlines to areas.")
    rows = frame.drop(columns=frame.geometry.name).to_dict("records") or [{}] * len(frame)
    return [Feature(_valid(shape), _fields(row)) for shape, row in zip(shapes, rows, strict=True)]


def _valid(shape: BaseGeometry) -> BaseGeometry:
    if shape.is_valid or shapely.get_dimensions(shape) != 2:
        return shape
    return areal(shapely.union_all([areal(shapely.make_valid(part)) for part in shapely.get_parts(shape)]))


def _fields(row: Mapping[str, Any]) -> dict[str, str]:
    texts = {snake(key): str(value).strip() for key, value in row.items() if value is not None}
    filled = {key: text for key, text in texts.items() if text not in ("", "nan", "NaT", "<NA>")}
    for name, spellings in _FIELD_NAMES.items():
        if found := next((filled[spelling] for spelling in spellings if spelling in filled), None):
            filled[name] = found
    return filled
