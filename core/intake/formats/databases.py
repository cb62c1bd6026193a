"""GeoPackages and File Geodatabases.

The GeoPackage that QGIS's Import Layers from DWG/DXF writes has a table for each kind of entity, and is read
by the drawing's own layers.
"""

import html
import re
import shutil
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import count
from pathlib import Path
from sqlite3 import Connection
from typing import TypeVar

import shapely
from shapely.geometry.base import BaseGeometry

from ...base.errors import InputError
from ...gis import vectors
from ...gis.geopackage import Content, count_rows, list_contents, list_tables
from ...gis.thread_scope import ignore_warnings
from ...gis.units import CAD_UNITS
from ...model.notes import Note
from .. import limits
from ..files import read_head, unreadable_shapes_error
from ..layers.source import (
    Fields,
    Records,
    SourceLayer,
    field_rows,
    geometry_array,
    refusing_layer,
    refusing_reader,
)
from ..takeoff.linework import DrawingText, Linework, Text
from .domains import apply_domains, apply_geodatabase_domains, geopackage_domains

T = TypeVar("T")
GEODATABASE_FILE = re.compile(r"(?i)a[0-9a-f]{8}\.gdbtabl[ex]")
_INNER_TABLE = re.compile(r"(?i)(GDB|fras|VAT)_")
_UNKNOWN_KIND = "Geometry type is not supported"
_UNTYPED_VIEW = (  # it declares no kind of shape, since pyogrio will not open a layer of multipatches
    '<OGRVRTDataSource><OGRVRTLayer name="{}"><SrcDataSource>{}</SrcDataSource>'
    "<GeometryType>wkbUnknown</GeometryType></OGRVRTLayer></OGRVRTDataSource>"
)
_SQLITE_SIGNATURE = b"SQLite format 3\0"
_MAX_SQL_STEPS = 50_000_000
_FEW_ARCS_BYTES = 100_000
_PLAIN_VIRTUAL_TABLE = re.compile(r'(?i)CREATE VIRTUAL TABLE ("[^"]*"|\w+) USING (rtree|fts\d)\s*\(')
_SHAPE_TABLES = ("polylines", "lines", "hatches")
_REQUIRED_TABLES = {*_SHAPE_TABLES, "drawing", "layers"}
_ANNOTATION_TABLES = {"texts", "points", "inserts", "blocks"}
_SETTINGS_TABLES = {"headers", "linetypes", "dimstyles", "textstyles", "appids", "appdata"}
_IMPORTED_TABLES = _REQUIRED_TABLES | _ANNOTATION_TABLES | _SETTINGS_TABLES
_FROZEN = 1
_DrawnRows = list[tuple[BaseGeometry, Fields]]


def geopackage_layers(name: str, path: Path, journal: Path | None, scratch: Path) -> list[SourceLayer]:
    """List a GeoPackage's layers, from a copy. `journal` is its -wal file, if one was sent."""
    limits.check_size(path, limits.MAX_UNPACKED_BYTES, name)
    if read_head(path, len(_SQLITE_SIGNATURE)) != _SQLITE_SIGNATURE:
        raise InputError(f"{name} is not a GeoPackage, whatever its name says. Export it again.")
    copy = Path(tempfile.mkdtemp(dir=scratch)) / "plan.gpkg"
    shutil.copyfile(path, copy)
    if journal:  # edits saved by a program that still had the file open
        shutil.copyfile(journal, copy.with_name("plan.gpkg-wal"))
    try:
        with closing(sqlite3.connect(copy)) as database:
            database.text_factory = partial(str, encoding="utf-8", errors="replace")
            thousands = count()
            database.set_progress_handler(lambda: next(thousands) > _MAX_SQL_STEPS / 1000, 1000)
            views = _check_schema(name, database)
            tables = list_contents(database, limits.MAX_LAYERS + 1)
            limits.check_limit(len(tables), limits.MAX_LAYERS, "layers", name)
            layers = [_table_layer(name, copy, database, each, each.name.lower() in views) for each in tables]
    except sqlite3.Error as error:
        fault = f"is incomplete or damaged, or is not a GeoPackage ({error})"
        raise InputError(f"{name} {fault}. Export it again.") from error
    return _regroup_by_cad_layer(layers)


def _check_schema(name: str, database: Connection) -> set[str]:
    """The names of its views, in lower case. A table whose rows come from elsewhere is refused."""
    schema = list_tables(database)
    for table, (kind, sql, page) in schema.items():
        is_virtual = kind == "table" and not page and not _PLAIN_VIRTUAL_TABLE.match(sql)
        if is_virtual or (kind == "view" and table.startswith(("gpkg", "rtree_"))):
            advice = "Export the layers to a new GeoPackage."
            raise InputError(f"In {name}, '{table}' draws its rows from elsewhere. {advice}")
    return {table for table, (kind, _, _) in schema.items() if kind == "view"}


def _table_layer(name: str, copy: Path, database: Connection, table: Content, is_view: bool) -> SourceLayer:
    title, crs, where = table.name, table.crs, f"'{table.name}' in {name}"
    if table.is_raster:
        refuse = refusing_reader(f"{where} is a raster. Send a raster as a GeoTIFF of its own.")
        return SourceLayer(title, name, 1, refuse, raster=refuse)
    try:
        rows, shapes, size = count_rows(database, table, is_view)
    except sqlite3.OperationalError as error:
        if not is_view:
            raise
        message = f"{where} is a view that cannot be run here ({error}). Export it as an ordinary layer."
        return refusing_layer(title, name, message)
    domains = geopackage_domains(database, title)

    def read() -> Records:
        limits.check_features(rows, where)
        limits.check_vertices(size / limits.WIDEST_VERTEX_BYTES, where)
        layer = _read_layer(where, copy, title, size)
        if len(layer.shapes) != rows or (~shapely.is_missing(layer.shapes)).sum() < shapes:
            raise unreadable_shapes_error(where)
        return apply_domains(Records(layer.shapes, field_rows(layer), crs), domains, where)

    return SourceLayer(title, name, rows, read if rows else lambda: Records(geometry_array([]), [], crs))


def _with_layer(path: Path, title: str, work: Callable[[Path, str], T]) -> T:
    """Run `work` on a layer, and again through an untyped view if its geometry type is not supported."""
    try:
        return work(path, title)
    except vectors.read_errors() as error:
        if _UNKNOWN_KIND not in str(error):
            raise
    view = Path(tempfile.mkdtemp(dir=path.parent)) / "layer.vrt"
    view.write_text(_UNTYPED_VIEW.format(html.escape(title), html.escape(str(path))), encoding="utf-8")
    return work(view, title)


def _read_layer(where: str, path: Path, title: str, size_bytes: float) -> vectors.RawLayer:
    def read_at_step(step: float) -> vectors.RawLayer:
        return _with_layer(path, title, partial(vectors.read_raw, arc_step=step))

    try:
        if size_bytes > _FEW_ARCS_BYTES:
            # Finely divided arcs could fill the memory, so their size is judged from two coarse readings.
            at_8, at_4 = (shapely.get_num_coordinates(read_at_step(step).shapes).sum() for step in (8, 4))
            limits.check_vertices(at_4 + (at_4 - at_8) * 8 / vectors.ARC_STEP_DEGREES, where)
        layer = read_at_step(vectors.ARC_STEP_DEGREES)
    except vectors.read_errors() as error:
        raise InputError(f"{where} cannot be read. Export it again as plain polygons or lines.") from error
    if layer.unreadable:
        raise unreadable_shapes_error(where)
    return layer


def geodatabase_layers(name: str, tables: Mapping[str, Path], scratch: Path) -> list[SourceLayer]:
    """List a File Geodatabase's layers, from a copy. `tables` holds its files by their lower-case names."""
    size = sum(path.stat().st_size for path in tables.values())
    limits.check_limit(size, limits.MAX_UNPACKED_BYTES, "bytes", name)
    damaged = f"The geodatabase {name} is incomplete or damaged. Zip the whole .gdb folder again."
    if not all(_is_whole(file_name, path) for file_name, path in tables.items()):
        raise InputError(damaged)
    copy = Path(tempfile.mkdtemp(dir=scratch, suffix=".gdb"))
    for file_name, path in tables.items():
        shutil.copyfile(path, copy / file_name)
    try:
        catalog = vectors.read_raw(copy, "GDB_SystemCatalog").columns.get("Name", [])
        items = vectors.read_raw(copy, "GDB_Items").columns if "GDB_Items" in catalog else {}
    except vectors.read_errors() as error:
        raise InputError(damaged) from error
    titles = [str(title) for title in catalog if not _INNER_TABLE.match(str(title))]
    if not catalog:
        raise InputError(damaged)
    counts = {}
    for title in titles:
        with suppress(*vectors.read_errors()), ignore_warnings():  # of M values
            counts[title] = _with_layer(copy, title, vectors.count_features)

    def read(title: str) -> Records:
        where = f"'{title}' in {name}"
        limits.check_features(counts[title], where)
        layer = _read_layer(where, copy, title, size)
        if len(layer.shapes) != counts[title]:
            raise InputError(damaged)
        records = Records(layer.shapes, field_rows(layer), layer.crs)
        return apply_geodatabase_domains(records, title, filter(None, items.get("Definition", ())), where)

    layers = [SourceLayer(title, name, rows, partial(read, title)) for title, rows in counts.items()]
    # GDAL passes over a table that it cannot open, so an impervious layer could go missing unseen.
    lost = [title for title in titles if title not in counts]
    return layers + [refusing_layer(title, name, f"'{title}' cannot be read. {damaged}") for title in lost]


def _is_whole(file_name: str, path: Path) -> bool:
    """Whether a table, or its index of rows, is as long as its header says."""
    header = read_head(path, 32).ljust(32, b"\xff")
    if file_name.endswith(".gdbtable"):
        return path.stat().st_size >= int.from_bytes(header[24:32], "little")
    blocks, offset_bytes = (int.from_bytes(header[at : at + 4], "little") for at in (4, 12))
    return path.stat().st_size >= 16 + 1024 * blocks * offset_bytes


def _regroup_by_cad_layer(layers: Sequence[SourceLayer]) -> list[SourceLayer]:
    """Regroup an imported drawing's entities by CAD layer. Any other GeoPackage's tables stay as they are."""
    tables = {layer.title: layer for layer in layers}
    if not tables.keys() >= _REQUIRED_TABLES:
        return list(layers)
    file, crs = layers[0].file, None
    drawn: dict[str, _DrawnRows] = defaultdict(list)
    for table in _SHAPE_TABLES:
        records = tables[table].read()
        crs = crs or records.crs
        for shape, row in zip(records.shapes, records.fields, strict=True):
            if _is_in_model(row):
                drawn[row.get("layer", "0")].append((shape, row))
    hidden = _hidden_layers(tables["layers"].read().fields)
    headers = tables["headers"].read().fields if "headers" in tables else ()
    codes = [row.get("v") for row in headers if row.get("k") == "$INSUNITS"]
    units = next((unit for code, unit in CAD_UNITS.items() if str(code) in codes), None)
    shown = drawn.keys() - hidden
    lines = {title: geometry_array([shape for shape, _ in drawn[title] if shape]) for title in shown}
    texts = tuple(_texts(tables["texts"].read(), hidden)) if "texts" in tables else ()
    linework, own = Linework(lines, {}, DrawingText(texts), units), []
    for title, rows in drawn.items():
        read = partial(_cad_records, file, rows, crs, linework)
        own.append(SourceLayer(title, file, len(rows), read, is_drawing=True, is_hidden=title in hidden))
    return own + [layer for layer in layers if layer.title not in _IMPORTED_TABLES]


def _is_in_model(row: Fields) -> bool:
    """The tables also hold the paper layouts, and each block's definition at its own origin."""
    return (row.get("space", "0"), row.get("block", "-1")) == ("0", "-1")


def _texts(records: Records, hidden: set[str]) -> Iterator[Text]:
    """The lettering that shows, each as a speck at its anchor. It serves only to check the units."""
    for point, row in zip(records.shapes, records.fields, strict=True):
        with suppress(KeyError, ValueError):
            is_shown = point and _is_in_model(row) and row.get("layer") not in hidden
            if is_shown and (height := float(row["height"])) > 0:
                yield Text(row["text"], point.buffer(height / 2).envelope, height, float(row.get("angle", 0)))


def _cad_records(file: str, rows: _DrawnRows, crs: str | None, linework: Linework) -> Records:
    bands = {
        index: shapely.buffer(shape, float(row["width"]) / 2, cap_style="flat", join_style="mitre")
        for index, (shape, row) in enumerate(rows)
        if shapely.get_type_id(shape) == shapely.GeometryType.LINESTRING
        and row.get("width", "").replace(".", "", 1).isdecimal()
    }
    text = f"{file} is QGIS's import of a drawing, and was read by the drawing's own layers."
    note = Note(f"{text} Blocks count only if the import expanded them.")
    shapes = geometry_array([shape for shape, _ in rows])
    return Records(shapes, [{}] * len(rows), crs, linework.units, (note,), bands, linework=linework)


def _hidden_layers(layers: Sequence[Fields]) -> set[str]:
    """The names of the layers that are frozen or off. One that is switched off has a color below zero."""
    off = [row for row in layers if row.get("ocolor", "").startswith("-")]
    frozen = [row for row in layers if row.get("flags", "").isdecimal() and int(row["flags"]) & _FROZEN]
    return {row.get("name", "") for row in off + frozen}
