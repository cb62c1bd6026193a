"""A layer as found in a submitted file, whatever the format."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from shapely.geometry.base import BaseGeometry

from ...base.arrays import GeometryArray
from ...base.errors import InputError
from ...base.parsing import snake_case
from ...gis.tin import Triangles
from ...gis.vectors import RawLayer
from ...model.notes import Note
from ...model.plan import Role
from ..takeoff.linework import Drawing, Linework

if TYPE_CHECKING:
    from .coordinates import CoordinateSystem

Fields = Mapping[str, str]


@dataclass(frozen=True)
class Records:
    """A layer's rows, in the coordinates in which they were sent."""

    shapes: GeometryArray
    fields: Sequence[Fields]
    crs: str | None = None
    units: str | None = None  # what a drawing's header claims
    notes: tuple[Note, ...] = ()
    width_buffers: Mapping[int, BaseGeometry] = field(default_factory=dict)  # by row, under each wide line
    # what tells the coordinate system, where the rows are a few of a drawing's shapes
    crs_sample: GeometryArray | None = None
    system: "CoordinateSystem | None" = None  # where nothing is left to infer
    linework: Linework | None = None  # of the imported drawing that it is a layer of


@dataclass(frozen=True)
class Mesh:
    """A surface of triangles in the coordinates in which it was sent, its heights in the same unit."""

    corners: Triangles
    crs: str | None
    units: str
    feet_per_unit: float
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True, eq=False)
class SourceLayer:
    """A layer as its file lists it. Its rows are read, and its faults found, only if it is used."""

    title: str  # as the applicant named it
    file: str
    feature_count: int
    read: Callable[[], Records]
    name: str = ""  # the title, after its file's name where two layers share it
    is_drawing: bool = False
    is_hidden: bool = False  # frozen or switched off
    raster: Callable[[], Path] | None = None
    drawing: Drawing | None = None  # the whole of the one that it is a layer of
    is_picked: bool = False  # its shapes are those that the reviewer chose
    is_added: bool = False  # to whatever layers the names give its role, which picks otherwise replace
    painted_over: Callable[[], BaseGeometry] | None = None  # of a drawing's layer, in its coordinates
    mesh: Callable[[], Mesh] | None = None
    default_role: Role | None = None  # whatever its title says, and only if no other layer has that role


LayersByRole = dict[Role, list[SourceLayer]]
Listing = tuple[list[SourceLayer], list[Note]]  # a file's layers, and the notes on opening it


def refusing_reader(message: str) -> Callable[[], NoReturn]:
    """A reader for a layer that can be listed but not used."""

    def refuse() -> NoReturn:
        raise InputError(message)

    return refuse


def refusing_layer(title: str, file: str, message: str, feature_count: int = 0) -> SourceLayer:
    return SourceLayer(title, file, feature_count, refusing_reader(message))


def geometry_array(shapes: Sequence[BaseGeometry | None] | GeometryArray) -> GeometryArray:
    """Geometries as a one-dimensional array, as shapely's functions take them."""
    array = np.full(len(shapes), None)
    array[:] = shapes
    return array


def cell_text(value: Any) -> str:
    """A cell as text, empty where it is null. Whole numbers arrive as floats from a column with nulls."""
    if value is None or isinstance(value, bytes) or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    text = str(value).strip()
    # JSON allows half a character.
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def nonblank_fields(pairs: Iterable[tuple[str, Any]]) -> dict[str, str]:
    """The fields that have a value, as text, by their names in snake_case."""
    return {snake_case(name): text for name, value in pairs if (text := cell_text(value))}


def field_rows(layer: RawLayer) -> list[Fields]:
    """Each row's filled-in fields, as text, by their names in snake_case."""
    rows: list[dict[str, str]] = [{} for _ in layer.shapes]
    for name, column in layer.columns.items():
        key = snake_case(name)
        for row, value in zip(rows, column, strict=True):
            if text := cell_text(value):
                row[key] = text
    return list(rows)
