"""The vector files that mapping reads and writes."""

from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..base.errors import InputError
from ..gis.projection import moved, mover
from ..gis.tables import field_names, last_row
from ..gis.vectors import Columns, layer_names, read_errors, read_raw, write_raw
from ..model.notes import Note
from .cells import Grid
from .watersheds import Watershed

WATERSHEDS, INUNDATION, COVERAGE = "closed_watersheds", "inundation", "coverage"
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


class WatershedFile:
    """A GeoPackage that grows a few watersheds at a time."""

    def __init__(self, path: Path, crs: str, curve_number: float, coverage: Any) -> None:
        self._path, self._crs, self._curve_number = path, crs, curve_number
        for layer in (WATERSHEDS, INUNDATION):
            self._write(layer, [], _columns([]), append=False)
        self._write(COVERAGE, [coverage], {"layer": (str, [WATERSHEDS])}, append=False)

    def add(self, watersheds: list[Watershed], on_road: list[bool] | None) -> None:
        rows = [
            vars(one.depression)
            | {
                "test": one.depression.test.value,
                "at_edge": one.at_edge,
                "has_void": one.has_void,
                "outlet_on_road": None if on_road is None else on_road[index],
                "outlet_x": one.outlet.x,
                "outlet_y": one.outlet.y,
                "curve_number": self._curve_number,
            }
            for index, one in enumerate(watersheds)
        ]
        self._write(WATERSHEDS, [one.shape for one in watersheds], _columns(rows), append=True)
        self._write(INUNDATION, [one.inundation for one in watersheds], _columns(rows), append=True)

    def _write(self, layer: str, shapes: list[Any], columns: Columns, append: bool) -> None:
        multis = [shapely.MultiPolygon([one]) if one.geom_type == "Polygon" else one for one in shapes]
        write_raw(self._path, layer, multis, columns, "MultiPolygon", self._crs, append, will_grow=True)


def _columns(rows: list[dict[str, Any]]) -> Columns:
    return {name: (kind, [row[name] for row in rows]) for name, kind in _FIELDS.items()}
