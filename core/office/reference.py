"""The office's reference layers, in county feet."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import shapely
from shapely.geometry.base import BaseGeometry

from ..base.atomic import write_atomically
from ..base.cache import cache_folder
from ..base.errors import InputError
from ..base.ownership import always_ours
from ..base.parsing import snake_case
from ..gis.geopackage import is_nested, quote_identifier
from ..gis.shapes import polygons_only, union
from ..gis.units import COUNTY_EXTENT_FT
from ..gis.vectors import Bounds
from ..model.files import REFERENCE_FILE, InputFile, hash_file, with_modified_date
from ..model.notes import Note
from ..model.plan import Feature
from . import publishers
from .layer_reading import AREA_LAYERS, list_layers, read_column, read_schema, read_source, resolve_source
from .sources import PARCELS, LayerSource, parcel_key

COVERAGE = "coverage"
LAYERS_FOUND_BY_NAME = (*AREA_LAYERS, "trout_streams", "streams", "lakes", "culverts", "roads")
LAYERS = (*LAYERS_FOUND_BY_NAME, PARCELS)
_FILE_TYPES = (".gpkg", ".shp", ".geojson", ".gdb")

_ALIASES = {"wetland_points": "wetlands"}  # the state maps its smallest wetlands as points
MIN_CACHED_BYTES = 100_000_000


class Reference(Protocol):
    """The county's layers, read from files or held in memory."""

    @property
    def names(self) -> frozenset[str]: ...

    @property
    def files(self) -> tuple[InputFile, ...]: ...

    @property
    def notes(self) -> tuple[Note, ...]: ...

    def features(self, name: str, window: Bounds | None = None) -> Sequence[Feature]:
        """A layer's features that touch the window, in the layer's order."""

    def parcels(self, key: str) -> Sequence[Feature]:
        """The tax parcels whose number has that `parcel_key`."""


class InMemoryReference:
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
        self._trees = {name: shapely.STRtree([row.shape for row in rows]) for name, rows in layers.items()}

    def features(self, name: str, window: Bounds | None = None) -> Sequence[Feature]:
        features = self._layers.get(name, ())
        if window is None or not features:
            return features
        return [features[i] for i in sorted(self._trees[name].query(shapely.box(*window), "intersects"))]

    def parcels(self, key: str) -> Sequence[Feature]:
        parcels = self.features(PARCELS)
        return [parcel for parcel in parcels if parcel_key(parcel.fields.get("parcel_number", "")) == key]


class _MostlyInMemoryReference(InMemoryReference):
    """Layers in memory, but for the tax parcels and a large map of closed watersheds."""

    def __init__(self, files: "FileReference") -> None:
        self._by_window = {PARCELS, *files.outermost_sources}
        features = {name: files.features(name) for name in files.names - self._by_window}
        super().__init__(features, files.files, files.notes)
        self.names, self._files = files.names, files

    def features(self, name: str, window: Bounds | None = None) -> Sequence[Feature]:
        read = self._files.features if name in self._by_window else super().features
        return read(name, window)

    def parcels(self, key: str) -> Sequence[Feature]:
        return self._files.parcels(key)


class FileReference:
    """A GeoPackage or a folder, and layers that are named one by one, read one window at a time."""

    def __init__(self, path: Path | None, named: Mapping[str, LayerSource] | None = None) -> None:
        named = named or {}
        found, unused = _find_layers(path) if path else ({}, [])
        if path and unused and not (found or named):
            raise InputError(
                f"None of the layers in {path.name} ({', '.join(unused)}) is a reference layer. Choose each "
                "under County layers in QGIS's options, or name them as some of: "
                f"{', '.join(LAYERS_FOUND_BY_NAME)}."
            )
        self.sources = found | {name: [resolve_source(name, source)] for name, source in named.items()}
        used = {source.layer for sources in self.sources.values() for source in sources}
        self._unused = [layer for layer in unused if layer not in used]
        self._named = frozenset(named)

    @cached_property
    def names(self) -> frozenset[str]:
        has_gaps = self._partial_layers or self._unstudied_areas
        return frozenset([*self.sources, COVERAGE] if has_gaps else self.sources)

    @cached_property
    def outermost_sources(self) -> dict[str, list[LayerSource]]:
        """Filters for the outermost shapes of a nested watershed map, which measure the same."""
        return {
            name: [replace(source, where="parent IS NULL")]
            for name, (source, *_) in self.sources.items()
            if name == "closed_watersheds"
            and not (source.where or source.fields)
            and is_nested(source.path, source.layer)
        }

    @cached_property
    def _partial_layers(self) -> list[str]:
        """The layers that do not cover the whole county."""
        marked = [name for name, (source, *_) in self.sources.items() if source.partial]
        return [name for name in (*self._truncated, *marked) if name not in (PARCELS, "county", COVERAGE)]

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        notes = [Note(f"Reference layers left unused: {', '.join(self._unused)}.")] if self._unused else []
        caution = "It can show that something is there, but not that nothing is."
        notes += [Note(f"{_truncation_message(path)} {caution}", True) for path in self._truncated.values()]
        left_out = (publishers.describe_exclusions(name, columns) for name, columns in self._columns.items())
        return (*notes, *map(Note, filter(None, left_out)))

    @cached_property
    def _truncated(self) -> dict[str, Path]:
        found = {
            name: source.path
            for name, sources in self.sources.items()
            for source in sources
            if publishers.is_truncated_download(source.path)
        }
        for name in found.keys() & {"county", COVERAGE}:
            raise InputError(f"{_truncation_message(found[name])} Download it again, whole.")
        return found

    @cached_property
    def _columns(self) -> dict[str, Mapping[str, bool]]:
        """The fields of each layer whose publishers keep rows that we leave out, and whether each is text."""
        firsts = {name: sources[0] for name, sources in self.sources.items() if name in publishers.EXCLUSIONS}
        return {name: read_schema(source.path, source.layer).fields for name, source in firsts.items()}

    @cached_property
    def _unstudied_areas(self) -> list[BaseGeometry]:
        """The ground that FEMA's layer holds only to say that it was not mapped."""
        field = publishers.flood_zone_field(self._columns.get("floodplain", ()))
        if field is None or not self._columns["floodplain"][field]:
            return []
        (source,) = self.sources["floodplain"]
        unstudied = replace(source, where=f'"{field}" IN {publishers.UNSTUDIED_ZONES}')
        return [feature.shape for feature in read_source("floodplain", unstudied)]

    @cached_property
    def files(self) -> tuple[InputFile, ...]:
        sources = [source for sources in self.sources.values() for source in sources]
        paths = sorted({part for source in sources for part in _component_files(source.path)})
        files = (hash_file_cached(REFERENCE_FILE + path.name, path) for path in paths)
        return tuple(map(with_modified_date, files, paths))

    def features(self, name: str, window: Bounds | None = None) -> Sequence[Feature]:
        found = [
            feature
            for source in (self.sources | self.outermost_sources).get(name, ())
            for feature in read_source(name, source, window)
            if publishers.belongs_in_layer(name, feature.fields)
        ]
        if name == COVERAGE:
            found = self._subtract_unmapped(found)
        return InMemoryReference({name: found}).features(name, window)

    def parcels(self, key: str) -> Sequence[Feature]:
        if not (spellings := self._parcel_numbers.get(key)):
            return ()
        (source,) = self.sources[PARCELS]
        literals = (
            str(number) if not isinstance(number, str) else "'" + number.replace("'", "''") + "'"
            for number in spellings
        )
        wanted = f"{quote_identifier(source.fields['parcel_number'])} IN ({', '.join(literals)})"
        where = f"({source.where}) AND {wanted}" if source.where else wanted
        return read_source(PARCELS, replace(source, where=where))

    @cached_property
    def _parcel_numbers(self) -> dict[str, set[Any]]:
        numbers = defaultdict(set)
        for source in self.sources.get(PARCELS, ()):
            for number in read_column(source, source.fields["parcel_number"]):
                numbers[parcel_key(number)].add(number)
        return numbers

    def _subtract_unmapped(self, coverage: list[Feature]) -> list[Feature]:
        """The coverage rows, less the ground that was not mapped.

        A layer with no row would be taken as complete, so one that covers nothing keeps a speck.
        """
        county = shapely.box(*COUNTY_EXTENT_FT)
        everywhere = county.buffer(county.length, join_style="mitre")
        speck = shapely.Point(everywhere.bounds[:2]).buffer(1, quad_segs=1)
        # What was mapped for the layer in `reference` says nothing of one that is named in its place.
        replaced = self._named if COVERAGE not in self._named else ()
        coverage = [row for row in coverage if snake_case(row.fields.get("layer", "")) not in replaced]
        unknown = {"floodplain": union(self._unstudied_areas)} if self._unstudied_areas else {}
        for name, ground in (unknown | dict.fromkeys(self._partial_layers, everywhere)).items():
            own = [row for row in coverage if snake_case(row.fields.get("layer", "")) == name]
            known = polygons_only((union(row.shape for row in own) if own else everywhere).difference(ground))
            coverage = [row for row in coverage if row not in own]
            coverage.append(Feature(speck if known.is_empty else known, {"layer": name}))
        return coverage

    def load_into_memory(self) -> InMemoryReference:
        """Read the layers into memory once, for many reviews."""
        return _MostlyInMemoryReference(self)


def _component_files(path: Path) -> list[Path]:
    """Every file that makes up a layer's source, such as a shapefile's parts."""
    if path.is_dir():
        return [part for part in path.iterdir() if part.is_file() and part.suffix != ".lock"]
    sidecars = (".shx", ".dbf", ".prj", ".cpg") if path.suffix.lower() == ".shp" else ()
    return [path, *(part for ending in sidecars if (part := path.with_suffix(ending)).is_file())]


def _find_layers(path: Path) -> tuple[dict[str, list[LayerSource]], list[str]]:
    """The sources in a file or folder by reference layer, and the names of the layers left over."""
    if not path.exists():
        raise InputError(f"The reference layers {path} do not exist. Check the path, or leave it out.")
    files = [path]
    if path.is_dir() and path.suffix.lower() != ".gdb":
        files = [file for file in sorted(path.iterdir()) if _may_hold_layers(file)]
    sources: dict[str, list[LayerSource]] = {}
    unused = []
    for file in files:
        layers = list_layers(file)
        for layer in layers:
            spellings = [layer, *([file.stem] if len(layers) == 1 else [])]
            name = next(filter(None, map(_known_name, spellings)), None)
            # A map of closed watersheds brings its own coverage, and wetlands come as areas and as points.
            if name in sources and name not in (COVERAGE, "wetlands"):
                raise InputError(
                    f"Both {sources[name][0].path.name} and {file.name} hold a reference layer '{name}'. "
                    "Merge the two, or remove one."
                )
            if name:
                sources.setdefault(name, []).append(LayerSource(file, layer))
            else:
                unused.append(layer)
    return sources, unused


def _may_hold_layers(file: Path) -> bool:
    is_esri_json = file.suffix.lower() == ".json" and _known_name(file.stem)
    return bool(file.suffix.lower() in _FILE_TYPES or is_esri_json) and file.name[0] != "."


def _known_name(written: str) -> str | None:
    """The reference layer that a name stands for, in the singular or the plural."""
    word = snake_case(written)
    names = (name for name in LAYERS_FOUND_BY_NAME if name in (word, f"{word}s", word[:-1]))
    return _ALIASES.get(word) or next(names, None)


def _truncation_message(path: Path) -> str:
    return f"{path.name} is incomplete: the server stopped at its limit (exceededTransferLimit)."


def hash_file_cached(name: str, path: Path) -> InputFile:
    """Hash a file. To spare gigabytes, a large one is read again only when its `_change_stamp` changes."""
    if path.stat().st_size < MIN_CACHED_BYTES:
        return hash_file(name, path)
    stamp = _change_stamp(path)
    cache_file = cache_folder() / f"hash-{hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]}.txt"
    with suppress(OSError, ValueError):
        if known := re.fullmatch(f"{stamp} ([0-9a-f]{{64}})", cache_file.read_text("ascii")):
            return InputFile(name, known[1], path.stat().st_size)
    file = hash_file(name, path)
    with suppress(InputError):
        write_atomically(cache_file, f"{stamp} {file.sha256}", always_ours)
    return file


def _change_stamp(path: Path) -> str:
    stat = path.stat()
    with path.open("rb") as file:  # a GeoPackage counts its edits there
        start = hashlib.sha256(file.read(4096)).hexdigest()
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {start}"
