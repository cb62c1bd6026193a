"""The GeoPackage of closed watersheds, and the layers of culverts and roads that go into making it.

A large map keeps styles that ask for few of its shapes, so that QGIS draws it promptly.
"""

from concurrent.futures import Future, ThreadPoolExecutor
from itertools import zip_longest
from pathlib import Path

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...base.errors import InputError
from ...base.version import PACKAGE
from ...gis import geopackage
from ...gis.geopackage import STYLES_TABLE, Columns, field_names, last_row_id
from ...gis.projection import crs_transform, transform_shapes
from ...gis.vectors import layer_names, read_errors, read_raw, write_raw
from ...model.notes import Note
from ..depressions.watersheds import Watershed
from ..grid import Grid

WATERSHEDS, INUNDATION, COVERAGE = "closed_watersheds", "inundation", "coverage"
_MAX_PENDING_BYTES = 32 * 2**20
_FIELDS: dict[str, type] = {
    "id": int,
    "parent": int,
    "test": str,
    "invert_ft": float,
    "outlet_ft": float,
    "depth_ft": float,
    "watershed_sqft": int,
    "pond_sqft": int,
    "storage_cuft": int,
    "at_edge": bool,
    "has_void": bool,
    "outlet_on_road": bool,
    "outlet_x": float,
    "outlet_y": float,
    "curve_number": float,
}
OVERVIEW = "closed_watersheds_overview"
_STYLE_FILES = {
    "closed_watersheds": "closed_watersheds_large.qml",
    "inundation": "inundation_large.qml",
    OVERVIEW: f"{OVERVIEW}.qml",
}
_STYLE_NAME = "planreview, large map"
_SCALE_IN_STYLES, _CELL_FT_IN_STYLES = 12_000, 2  # where the overview takes over


def read_shapes(path: Path | None, name: str, grid: Grid) -> tuple[list[BaseGeometry], list[Note]]:
    """The shapes on the grid, from a file's only layer or its layer called `name`."""
    if path is None:
        return [], []
    if not path.exists():
        raise InputError(f"There is no file of {name} at {path}. Check the path.")
    try:
        layers = layer_names(path)
        chosen = [layer for layer in layers if layer.lower() == name or len(layers) == 1]
        if not chosen:
            raise InputError(f"{path.name} has no layer called '{name}'. Give a file with that layer alone.")
        layer = read_raw(path, chosen[0])
    except read_errors() as error:
        raise InputError(f"Cannot read {name} from {path.name}: {error}. Save it as a GeoPackage.") from error
    shapes = layer.shapes[shapely.get_num_coordinates(layer.shapes) > 0]
    notes = []
    if blank := len(layer.shapes) - len(shapes):
        notes.append(Note(f"Rows of {path.name} with no readable shape ({blank:,}) were left out.", True))
    if layer.crs:
        shapes = transform_shapes(shapes, crs_transform(layer.crs, grid.crs))
    elif len(shapes):
        notes.append(Note(f"{path.name} names no coordinate system. The DEM's was assumed.", prominent=True))
    shapes = shapes[np.isfinite(shapely.bounds(shapes)).all(axis=1)]
    shapes = shapes[shapely.intersects(shapely.envelope(shapes), grid.outline())]
    if not len(shapes):
        notes.append(Note(f"None of the {name} in {path.name} lies on the DEM.", prominent=True))
    return list(shapes), notes


def is_watershed_file(path: Path) -> bool:
    """Whether we made this map, whatever layers have been added. An office's own has the same layer names."""
    layers = (field_names(path, layer) - {"fid", "geom"} for layer in (WATERSHEDS, INUNDATION))
    return all(fields == set(_FIELDS) for fields in layers) and last_row_id(path, COVERAGE) == 1


def replaced_tables(path: Path) -> list[str]:
    """The tables of an earlier map that a new one replaces."""
    styles = [STYLES_TABLE] if has_only_our_styles(path) else []
    return [WATERSHEDS, INUNDATION, COVERAGE, OVERVIEW, *styles]


class WatershedWriter(ThreadPoolExecutor):
    """A GeoPackage that grows a few watersheds at a time, while the next are being outlined."""

    def __init__(
        self, path: Path, crs: str, curve_number: float, coverage: BaseGeometry, is_large: bool
    ) -> None:
        super().__init__(1)
        self._path, self._crs, self._curve_number = path, crs, curve_number
        self._is_large = is_large
        self._pending: list[tuple[Watershed, bool | None]] = []
        self._pending_bytes = 0
        self._writes: list[Future[None]] = []
        self._created_layers: set[str] = set()
        self._flush()
        self._write(COVERAGE, _multipolygon_wkb([coverage]), {"layer": (str, [WATERSHEDS])})

    def add(self, watersheds: list[Watershed], on_road: list[bool] | None) -> None:
        """Queue watersheds for writing. `on_road` is None where no roads were given."""
        self._pending += zip_longest(watersheds, on_road or ())
        self._pending_bytes += sum(len(found.shape_wkb) + len(found.inundation_wkb) for found in watersheds)
        is_writing = any(map(Future.running, self._writes))
        if self._pending_bytes > _MAX_PENDING_BYTES or not (self._is_large or is_writing):
            self._flush()

    def finish(self, cell_ft: float) -> None:
        """Write what is still queued, and give a large map its styles."""
        if self._pending:
            self._flush()
        self._wait()
        if self._is_large:
            add_styles_and_indexes(self._path, cell_ft)

    def _wait(self) -> None:
        while self._writes:
            self._writes.pop(0).result()

    def _flush(self) -> None:
        pending = sorted(self._pending, key=lambda pair: pair[0].depression.id)
        self._pending, self._pending_bytes = [], 0
        watersheds = [watershed for watershed, _ in pending]
        x, y = shapely.get_coordinates([watershed.outlet for watershed in watersheds]).T.tolist()
        rows = [
            vars(watershed.depression)
            | {
                "test": watershed.depression.test.value,
                "at_edge": watershed.at_edge,
                "has_void": watershed.has_void,
                "outlet_on_road": on_road,
                "outlet_x": x[index],
                "outlet_y": y[index],
                "curve_number": self._curve_number,
            }
            for index, (watershed, on_road) in enumerate(pending)
        ]
        columns: Columns = {name: (kind, [row[name] for row in rows]) for name, kind in _FIELDS.items()}
        self._wait()
        self._write(WATERSHEDS, [watershed.shape_wkb for watershed in watersheds], columns)
        self._write(INUNDATION, [watershed.inundation_wkb for watershed in watersheds], columns)
        if self._is_large:
            self._write_overview(watersheds)

    def _write_overview(self, watersheds: list[Watershed]) -> None:
        """Write the rough outlines of catchments, and then those of ponds."""
        ids, shows, shapes = [], [], []
        for is_pond in (False, True):
            for watershed in watersheds:
                if shape := watershed.overview_shapes[is_pond]:
                    ids.append(watershed.depression.id)
                    shows.append("pond" if is_pond else watershed.depression.test.value)
                    shapes.append(shape)
        self._write(OVERVIEW, _multipolygon_wkb(shapes), {"id": (int, ids), "shows": (str, shows)})

    def _write(self, layer: str, shapes: list[bytes], columns: Columns) -> None:
        arguments = (self._path, layer, shapes, columns, "MultiPolygon", self._crs)
        append = layer in self._created_layers
        self._writes.append(self.submit(write_raw, *arguments, append=append, will_grow=True))
        self._created_layers.add(layer)


def _multipolygon_wkb(shapes: list[BaseGeometry]) -> list[bytes]:
    return [(shapely.MultiPolygon([each]) if each.geom_type == "Polygon" else each).wkb for each in shapes]


def has_only_our_styles(path: Path) -> bool:
    return geopackage.has_only_styles_named(path, _STYLE_NAME)


def add_styles_and_indexes(path: Path, cell_ft: float) -> None:
    """Store default styles and indexes in a large map. A style that someone saved as a default stays so."""
    scale = f'"{round(_SCALE_IN_STYLES * cell_ft / _CELL_FT_IN_STYLES)}"'
    styles = {
        layer: (PACKAGE / "styles" / name).read_text("utf-8").replace(f'"{_SCALE_IN_STYLES}"', scale)
        for layer, name in _STYLE_FILES.items()
    }
    with geopackage.transaction(path, "the map's styles could not be written") as database:
        geopackage.set_default_styles(database, _STYLE_NAME, styles)
        # Without these, SQLite reads through each shape to reach the field after it.
        for layer in ("closed_watersheds", "inundation"):
            geopackage.index_field(database, layer, "parent")
        geopackage.mark_as_nested(database, "closed_watersheds")
