"""The vector files that mapping reads and writes."""

from concurrent.futures import Future, ThreadPoolExecutor
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..base.errors import InputError
from ..gis.projection import moved, mover
from ..gis.tables import Columns, field_names, last_row
from ..gis.vectors import layer_names, read_errors, read_raw, write_raw
from ..model.notes import Note
from .cells import Grid
from .viewing import OVERVIEW, STYLES, has_only_our_styles, prepare_for_viewing
from .watersheds import Watershed

WATERSHEDS, INUNDATION, COVERAGE = "closed_watersheds", "inundation", "coverage"
_MOST_BYTES_WAITING = 32 * 2**20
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


def read_shapes(path: Path | None, name: str, grid: Grid) -> tuple[list[Any], list[Note]]:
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
        shapes = moved(shapes, mover(layer.crs, grid.crs))
    elif len(shapes):
        notes.append(Note(f"{path.name} names no coordinate system. The DEM's was assumed.", prominent=True))
    shapes = shapes[np.isfinite(shapely.bounds(shapes)).all(axis=1)]
    shapes = shapes[shapely.intersects(shapely.envelope(shapes), grid.outline())]
    if not len(shapes):
        notes.append(Note(f"None of the {name} in {path.name} lies on the DEM.", prominent=True))
    return list(shapes), notes


def is_watershed_file(path: Path) -> bool:
    """One that we mapped, whatever layers have been added. An office's own map has the same layer names."""
    has_our_fields = all(
        field_names(path, layer) - {"fid", "geom"} == set(_FIELDS) for layer in (WATERSHEDS, INUNDATION)
    )
    return has_our_fields and last_row(path, COVERAGE) == 1


def own_tables(path: Path) -> list[str]:
    """Those of an earlier map that a new one replaces."""
    return [WATERSHEDS, INUNDATION, COVERAGE, OVERVIEW, *([STYLES] if has_only_our_styles(path) else [])]


class WatershedFile(ThreadPoolExecutor):
    """A GeoPackage that grows a few watersheds at a time, while the next are being outlined."""

    def __init__(self, path: Path, crs: str, curve_number: float, coverage: Any, is_large: bool) -> None:
        super().__init__(1)
        self._path, self._crs, self._curve_number = path, crs, curve_number
        self._is_large = is_large
        self._waiting: list[tuple[Watershed, bool | None]] = []
        self._bytes = 0
        self._writes: list[Future[None]] = []
        self._begun: set[str] = set()
        self._flush()
        self._write(COVERAGE, _multiple([coverage]), {"layer": (str, [WATERSHEDS])})

    def add(self, watersheds: list[Watershed], on_road: list[bool] | None) -> None:
        self._waiting += zip_longest(watersheds, on_road or ())
        self._bytes += sum(len(one.shape_wkb) + len(one.inundation_wkb) for one in watersheds)
        if self._bytes > _MOST_BYTES_WAITING or not (
            self._is_large or any(map(Future.running, self._writes))
        ):
            self._flush()

    def finish(self, cell_ft: float) -> None:
        if self._waiting:
            self._flush()
        self._wait()
        if self._is_large:
            prepare_for_viewing(self._path, cell_ft)

    def _wait(self) -> None:
        while self._writes:
            self._writes.pop(0).result()

    def _flush(self) -> None:
        waiting = sorted(self._waiting, key=lambda pair: pair[0].depression.id)
        self._waiting, self._bytes = [], 0
        watersheds = [one for one, _ in waiting]
        x, y = shapely.get_coordinates([one.outlet for one in watersheds]).T.tolist()
        rows = [
            vars(one.depression)
            | {
                "test": one.depression.test.value,
                "at_edge": one.at_edge,
                "has_void": one.has_void,
                "outlet_on_road": on_road,
                "outlet_x": x[index],
                "outlet_y": y[index],
                "curve_number": self._curve_number,
            }
            for index, (one, on_road) in enumerate(waiting)
        ]
        columns: Columns = {name: (kind, [row[name] for row in rows]) for name, kind in _FIELDS.items()}
        self._wait()
        self._write(WATERSHEDS, [one.shape_wkb for one in watersheds], columns)
        self._write(INUNDATION, [one.inundation_wkb for one in watersheds], columns)
        if self._is_large:
            drawn = [(one, kind) for kind in (0, 1) for one in watersheds if one.sketches[kind]]
            shows = ["pond" if kind else one.depression.test.value for one, kind in drawn]
            columns = {"id": (int, [one.depression.id for one, _ in drawn]), "shows": (str, shows)}
            self._write(OVERVIEW, _multiple([one.sketches[kind] for one, kind in drawn]), columns)

    def _write(self, layer: str, shapes: list[bytes], columns: Columns) -> None:
        arguments = (self._path, layer, shapes, columns, "MultiPolygon", self._crs)
        self._writes.append(self.submit(write_raw, *arguments, append=layer in self._begun, will_grow=True))
        self._begun.add(layer)


def _multiple(shapes: list[Any]) -> list[bytes]:
    return [(shapely.MultiPolygon([one]) if one.geom_type == "Polygon" else one).wkb for one in shapes]
