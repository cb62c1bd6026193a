"""The one place that reads and writes vector files, on pyogrio or else fiona."""

import os
import shutil
import struct
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..base.arrays import GeometryArray
from ..base.atomic import temporary_folder
from .geopackage import Columns, last_row_id
from .shapes import union
from .thread_scope import ignore_warnings, pyogrio_options

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

Bounds = tuple[float, float, float, float]

ARC_STEP_DEGREES = 0.05  # GDAL's own 4 degrees reads a 20,005 sq ft circle as 19,989
MIN_INDEXED_FEATURES = 100
_FACE_TYPES = {3, 17}  # a polygon and a triangle, by their codes in well-known binary
_COLLECTION_TYPES = {6, 7, 15, 16}
_Signature = tuple[tuple[Path, int, int, int], ...]


@dataclass(frozen=True)
class RawLayer:
    """A layer as plain data. A shape is None where a row has none, or none that can be read."""

    shapes: GeometryArray
    columns: Mapping[str, list[Any]]
    crs: str | None
    unreadable: int = 0


def vector_engine() -> str:
    """The vector library in use: pyogrio where it is installed, unless PLANREVIEW_ENGINE names one."""
    return os.environ.get("PLANREVIEW_ENGINE") or ("pyogrio" if find_spec("pyogrio") else "fiona")


def read_errors() -> tuple[type[Exception], ...]:
    """What either engine raises for a file that it cannot read."""
    if vector_engine() == "pyogrio":
        return (OSError, RuntimeError, ValueError)
    from fiona.errors import FionaError

    return (OSError, RuntimeError, ValueError, FionaError)


def layer_names(path: Path) -> list[str]:
    if vector_engine() == "pyogrio":
        import pyogrio

        return [str(name) for name, _ in pyogrio.list_layers(_readable_path(path))]
    import fiona

    return list(fiona.listlayers(path))


def read_layer(
    path: Path, layer: str | None = None, window: Bounds | None = None, **options: Any
) -> "GeoDataFrame":
    """Read a GeoDataFrame, or a DataFrame for a table. `window` is in the layer's own coordinates."""
    import geopandas

    with gdal_options(OGR_ARC_STEPSIZE=str(ARC_STEP_DEGREES)):
        path = _readable_path(path)
        return geopandas.read_file(path, layer=layer, bbox=window, engine=vector_engine(), **options)


def gdal_options(**options: str) -> AbstractContextManager[object]:
    if vector_engine() == "pyogrio":
        return pyogrio_options(options)
    import fiona

    return fiona.Env(**options)


def count_features(path: Path, layer: str) -> int:
    if vector_engine() == "pyogrio":
        import pyogrio

        return int(pyogrio.read_info(_readable_path(path), layer=layer, force_feature_count=True)["features"])
    import fiona

    with fiona.open(path, layer=layer) as source:
        return len(source)


def layer_bounds(path: Path, layer: str) -> Bounds:
    """A layer's bounds, in its own coordinates."""
    if vector_engine() == "pyogrio":
        import pyogrio

        info = pyogrio.read_info(_readable_path(path), layer=layer, force_total_bounds=True)
        return tuple(info["total_bounds"])
    import fiona

    with fiona.open(path, layer=layer) as source:
        return tuple(source.bounds)


def read_raw(path: Path, layer: str | None = None, arc_step: float = ARC_STEP_DEGREES) -> RawLayer:
    """Read a layer without pandas, cutting arcs by `arc_step` degrees and ignoring how rings wind."""
    read = _read_with_pyogrio if vector_engine() == "pyogrio" else _read_with_fiona
    with gdal_options(OGR_ARC_STEPSIZE=str(arc_step), OGR_ORGANIZE_POLYGONS="DEFAULT"), ignore_warnings():
        return read(path, layer)


def read_worksheet(path: Path, sheet: str) -> list[tuple[int, list[str]]]:
    """The rows of a workbook's sheet, each with its number and its cells as text."""
    with gdal_options(OGR_XLSX_HEADERS="DISABLE", OGR_XLSX_FIELD_TYPES="STRING"):
        if vector_engine() == "pyogrio":
            import pyogrio.raw

            _, numbers, _, columns = pyogrio.raw.read(_readable_path(path), layer=sheet, return_fids=True)
            rows = list(zip(numbers, zip(*columns, strict=True), strict=False))
        else:
            import fiona

            with fiona.open(path, layer=sheet, allow_unsupported_drivers=True) as source:
                rows = [(row.id, tuple(row.properties.values())) for row in source]
    return [(int(number), [str(cell or "").strip() for cell in cells]) for number, cells in rows]


def _read_with_pyogrio(path: Path, layer: str | None) -> RawLayer:
    import pyogrio.raw

    path = _readable_path(path)
    metadata, _, blobs, values = pyogrio.raw.read(path, layer=layer, force_2d=True, datetime_as_string=True)
    columns = {str(name): column.tolist() for name, column in zip(metadata["fields"], values, strict=True)}
    if blobs is None:
        return RawLayer(np.full(len(values[0]) if len(values) else 0, None), columns, None)
    closes_rings = not shapely.__version__.startswith("2.0.")
    shapes = shapely.from_wkb(blobs, on_invalid="fix" if closes_rings else "ignore")
    for row in np.flatnonzero(shapely.is_missing(shapes)):
        shapes[row] = blobs[row] and _multipatch_footprint(blobs[row])
    unreadable = int(shapely.is_missing(shapes).sum()) - sum(blob is None for blob in blobs)
    return RawLayer(shapes, columns, metadata["crs"], unreadable)


def _multipatch_footprint(wkb: bytes) -> BaseGeometry | None:
    """The ground under Esri's multipatch, whose WKB faces GEOS does not read. None for any other shape."""
    faces, offset = [], 0
    try:
        while offset < len(wkb):
            byte_order = "<" if wkb[offset] else ">"
            kind, count = struct.unpack_from(f"{byte_order}II", wkb, offset + 1)
            start, offset = offset, offset + 9
            if kind in _FACE_TYPES:
                for _ in range(count):
                    offset += 4 + 16 * struct.unpack_from(f"{byte_order}I", wkb, offset)[0]
                faces.append(struct.pack(f"{byte_order}BI", wkb[start], 3) + wkb[start + 5 : offset])
            elif kind not in _COLLECTION_TYPES:
                return None
        return union(shapely.make_valid(shapely.from_wkb(faces))) if faces else None
    except (struct.error, shapely.errors.ShapelyError):
        return None


def _read_with_fiona(path: Path, layer: str | None) -> RawLayer:
    import fiona

    with fiona.open(path, layer=layer) as source:
        features = list(source)
        columns = {name: [row.properties[name] for row in features] for name in source.schema["properties"]}
        crs = source.crs_wkt or None
    shapes, unreadable = np.full(len(features), None), 0
    for index, feature in enumerate(features):
        try:
            shapes[index] = feature.geometry and shapely.force_2d(shapely.geometry.shape(feature.geometry))
        except (ValueError, shapely.errors.ShapelyError):
            unreadable += 1
    return RawLayer(shapes, columns, crs, unreadable)


def write_raw(
    path: Path,
    layer: str,
    shapes: Sequence[BaseGeometry | bytes | None],
    columns: Columns,
    geometry_type: str,
    crs: str,
    append: bool = False,
    will_grow: bool = False,
) -> None:
    """Add plain data to a draft GeoPackage, several times faster than through a GeoDataFrame.

    Each column is its type (str, int, float or bool) and its values. None is a missing value or shape.
    The shapes may all be given as well-known binary.
    """
    indexed = "YES" if will_grow or len(shapes) >= MIN_INDEXED_FEATURES else "NO"
    rows_before = (last_row_id(path, layer) or 0) if append else 0
    is_binary = bool(len(shapes)) and isinstance(shapes[0], bytes)

    def write_with_pyogrio() -> None:
        import pyogrio.raw

        blobs = np.array(shapes, object) if is_binary else shapely.to_wkb(shapes)
        filled = [
            np.array(values, object) if kind is str else np.array([value or 0 for value in values], kind)
            for kind, values in columns.values()
        ]
        missing = [np.array([value is None for value in values], bool) for _, values in columns.values()]
        target = {"layer": layer, "driver": "GPKG", "append": append, "field_mask": missing}
        schema = {"geometry_type": geometry_type, "crs": crs, "layer_options": {"SPATIAL_INDEX": indexed}}
        with _writable_path(path) as draft:
            pyogrio.raw.write(str(draft), blobs, filled, list(columns), **target, **schema)

    def write_with_fiona() -> None:
        import fiona

        types = {name: kind.__name__ for name, (kind, _) in columns.items()}
        schema = {"geometry": geometry_type, "properties": types}
        new = {} if append else {"schema": schema, "crs": crs, "SPATIAL_INDEX": indexed}
        geometries = shapely.from_wkb(shapes) if is_binary else shapes
        with fiona.open(path, "a" if append else "w", driver="GPKG", layer=layer, **new) as sink:
            sink.writerecords(_fiona_record(shape, columns, row) for row, shape in enumerate(geometries))

    write = write_with_pyogrio if vector_engine() == "pyogrio" else write_with_fiona
    try:
        with gdal_options(OGR_SQLITE_SYNCHRONOUS="OFF"):  # a draft is flushed when it is moved into place
            write()
    except read_errors() as error:
        raise OSError(f"the layer '{layer}' could not be written ({error})") from error
    # GDAL writes some of a layer as it closes the file, and says nothing if the disk is full by then.
    if last_row_id(path, layer) != rows_before + len(shapes):
        raise OSError(f"the layer '{layer}' was not written whole")


def _fiona_record(shape: BaseGeometry | None, columns: Columns, row: int) -> dict[str, Any]:
    fields = {key: None if cells[row] is None else kind(cells[row]) for key, (kind, cells) in columns.items()}
    return {"geometry": None if shape is None else shapely.geometry.mapping(shape), "properties": fields}


def _is_misread(path: Path) -> bool:
    """Whether a path has `!` or `;`, so that pyogrio takes it for a URI."""
    from pyogrio.util import vsi_path

    return path.suffix.lower() != ".zip" and vsi_path(str(path)) != str(path)


def _readable_path(path: Path) -> Path:
    """The path itself, or that of a temporary copy (with its sidecar files) if pyogrio would misread it."""
    if vector_engine() != "pyogrio" or not _is_misread(path) or not path.exists():
        return path
    siblings = list((path if path.is_dir() else path.parent).iterdir())
    if not path.is_dir():
        siblings = [file for file in siblings if file.stem == path.stem]
    stats = ((file, file.stat()) for file in sorted(siblings) if file.is_file())
    signature = tuple((file, stat.st_ino, stat.st_size, stat.st_mtime_ns) for file, stat in stats)
    return Path(_cached_copy(path, signature).name, f"layers{path.suffix}")


@lru_cache(maxsize=8)
def _cached_copy(path: Path, signature: _Signature) -> tempfile.TemporaryDirectory[str]:
    """A folder with a copy of the files. It is cached, since a file is read a layer or a window at a time."""
    scratch = tempfile.TemporaryDirectory(prefix="planreview-", ignore_cleanup_errors=True)
    if path.is_dir():
        shutil.copytree(path, Path(scratch.name, f"layers{path.suffix}"), copy_function=shutil.copyfile)
    else:
        for file, *_ in signature:
            shutil.copyfile(file, Path(scratch.name, f"layers{file.suffix}"))
    return scratch


@contextmanager
def _writable_path(path: Path) -> Iterator[Path]:
    """Yield a path at which pyogrio can write a draft GeoPackage, which may already hold other layers."""
    if not _is_misread(path):
        yield path
        return
    with temporary_folder() as scratch:
        copy = scratch / "layers.gpkg"
        if path.exists():
            shutil.copyfile(path, copy)
        yield copy
        shutil.copyfile(copy, path)
