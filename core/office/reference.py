"""The office's reference layers, in county feet."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..base.errors import InputError
from ..base.values import snake
from ..gis import vectors
from ..gis.grid import COUNTY_CRS, COUNTY_EXTENT_FT
from ..gis.projection import moved, mover
from ..gis.shapes import areal, united
from ..gis.vectors import Bounds
from ..model.files import InputFile, dated, hashed
from ..model.notes import Note
from ..model.plan import Feature
from . import publishers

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

_OTHER_NAMES = {"wetland_points": "wetlands"}  # the state maps its smallest wetlands as points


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
        if unused and not self._sources:
            raise InputError(
                f"None of the layers in {path.name} ({', '.join(unused)}) is a reference layer. "
                f"Name them as some of: {', '.join(LAYERS)}."
            )
        self._unused = unused

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset([*self._sources, *([COVERAGE] if self._cut_short or self._unstudied else [])])

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        notes = [Note(f"Reference layers left unused: {', '.join(self._unused)}.")] if self._unused else []
        notes += [
            Note(f"{_incomplete(path)} It can show that something is there, but not that nothing is.", True)
            for path in self._cut_short.values()
        ]
        left_out = (publishers.what_is_left_out(name, columns) for name, columns in self._columns.items())
        return (*notes, *map(Note, filter(None, left_out)))

    @cached_property
    def _cut_short(self) -> dict[str, Path]:
        found = {
            name: path
            for name, sources in self._sources.items()
            for path, _ in sources
            if publishers.is_cut_short(path)
        }
        for name in found.keys() & {"county", COVERAGE}:
            raise InputError(f"{_incomplete(found[name])} Download it again, whole.")
        return found

    @cached_property
    def _columns(self) -> dict[str, list[str]]:
        columns = {}
        for name in filter(publishers.may_hold_strangers, self._sources):
            path, layer = self._sources[name][0]
            with _reading(path):
                columns[name] = list(map(str, vectors.read_layer(path, layer, rows=1).columns))
        return columns

    @cached_property
    def _unstudied(self) -> list[BaseGeometry]:
        """The ground that FEMA's layer holds only to say that it was not mapped."""
        field = publishers.zone_field(self._columns.get("floodplain", ()))
        if field is None:
            return []
        ((path, layer),) = self._sources["floodplain"]
        with _reading(path):
            if vectors.read_layer(path, layer, rows=1)[field].dtype.kind != "O":
                return []
            where = f'"{field}" IN {publishers.UNSTUDIED_ZONES}'
            return [feature.shape for feature in _read(path, layer, "floodplain", None, where=where)]

    @cached_property
    def files(self) -> tuple[InputFile, ...]:
        paths = sorted(
            {part for found in self._sources.values() for path, _ in found for part in _files_of(path)}
        )
        return tuple(dated(hashed(f"reference/{path.name}", path), path) for path in paths)

    def features(self, name: str, window: Bounds | None = None) -> Sequence[Feature]:
        found = []
        for path, layer in self._sources.get(name, ()):
            with _reading(path):
                found += [
                    one for one in _read(path, layer, name, window) if publishers.belongs(name, one.fields)
                ]
        if name == COVERAGE:
            found = self._less_what_is_not_known(found)
        return HeldReference({name: found}).features(name, window)

    def _less_what_is_not_known(self, coverage: list[Feature]) -> list[Feature]:
        """A layer with no row would be taken as complete, so one that covers nothing keeps a speck."""
        county = shapely.box(*COUNTY_EXTENT_FT)
        everywhere = county.buffer(county.length, join_style="mitre")
        speck = shapely.Point(everywhere.bounds[:2]).buffer(1, quad_segs=1)
        unknown = {"floodplain": united(self._unstudied)} if self._unstudied else {}
        for name, ground in (unknown | dict.fromkeys(self._cut_short, everywhere)).items():
            own = [row for row in coverage if snake(row.fields.get("layer", "")) == name]
            known = areal((united(row.shape for row in own) if own else everywhere).difference(ground))
            coverage = [row for row in coverage if row not in own]
            coverage.append(Feature(speck if known.is_empty else known, {"layer": name}))
        return coverage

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
        files = [file for file in sorted(path.iterdir()) if _may_hold_layers(file)]
    sources: dict[str, list[tuple[Path, str]]] = {}
    unused = []
    for file in files:
        with _reading(file):
            layers = [layer for layer in vectors.layer_names(file) if layer != "layer_styles"]
        for layer in layers:
            spellings = [layer, *([file.stem] if len(layers) == 1 else [])]
            name = next(filter(None, map(_known_name, spellings)), None)
            # A map of closed watersheds brings its own coverage, and wetlands come as areas and as points.
            if name in sources and name not in (COVERAGE, "wetlands"):
                raise InputError(
                    f"Both {sources[name][0][0].name} and {file.name} hold a reference layer '{name}'. "
                    "Merge the two, or remove one."
                )
            if name:
                sources.setdefault(name, []).append((file, layer))
            else:
                unused.append(layer)
    return sources, unused


def _may_hold_layers(file: Path) -> bool:
    is_esri_json = file.suffix.lower() == ".json" and _known_name(file.stem)
    return bool(file.suffix.lower() in _FILE_TYPES or is_esri_json) and file.name[0] != "."


def _known_name(written: str) -> str | None:
    word = snake(written)
    return _OTHER_NAMES.get(word) or next(
        (name for name in LAYERS if name in (word, f"{word}s", word[:-1])), None
    )


def _incomplete(path: Path) -> str:
    return f"{path.name} is incomplete: the server stopped at its limit (exceededTransferLimit)."


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except vectors.read_errors() as error:
        raise InputError(
            f"Cannot read the reference file {path.name} ({error}). Save a new copy of it."
        ) from error


def _read(path: Path, layer: str, name: str, window: Bounds | None, **options: Any) -> list[Feature]:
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
    frame = vectors.read_layer(path, layer, window, **options)
    frame = frame[~(shapely.is_missing(frame.geometry.values) | frame.geometry.is_empty)]
    shapes = moved(np.asarray(frame.geometry.values), mover(first.crs))
    if not np.isfinite(shapely.bounds(shapes)).all():
        raise InputError(
            f"The coordinates of the reference layer '{layer}' do not fit its coordinate system. "
            f"Export it in {COUNTY_CRS}."
        )
    allowed = (0, 2) if name == "wetlands" else (2,)
    if name in AREA_LAYERS and not np.isin(shapely.get_dimensions(shapes), allowed).all():
        raise InputError(f"The reference layer '{layer}' must hold polygons. Convert its outlines to areas.")
    rows = frame.drop(columns=frame.geometry.name).to_dict("records") or [{}] * len(frame)
    return [
        Feature(_valid(shape), publishers.our_fields(row)) for shape, row in zip(shapes, rows, strict=True)
    ]


def _valid(shape: BaseGeometry) -> BaseGeometry:
    if shape.is_valid or shapely.get_dimensions(shape) != 2:
        return shape
    return areal(shapely.union_all([areal(shapely.make_valid(part)) for part in shapely.get_parts(shape)]))
