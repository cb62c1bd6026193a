"""GeoPackages and File Geodatabases."""

import html
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from functools import partial
from itertools import count
from pathlib import Path
from sqlite3 import Connection
from typing import TypeVar

import shapely

from ...base.errors import InputError
from ...gis import vectors
from ...gis.geopackage import Content, count_rows, list_contents, list_tables
from ...gis.thread_scope import ignore_warnings
from .. import limits
from ..files import read_head, unreadable_shapes_error
from ..layers.source import Records, SourceLayer, field_rows, geometry_array, refusing_layer, refusing_reader
from .domains import apply_domains, apply_geodatabase_domains, geopackage_domains
from .qgis_dwg_import import regroup_by_cad_layer

T = TypeVar("T")
GEODATABASE_FILE = re.compile(r"(?i)a[0-9a-f]{8}\.gdbtabl[ex]")
_INNER_TABLE = re.compile(r"(?i)(GDB|fras|VAT)_")
_UNKNOWN_KIND = "Geometry type is not supported"
_SQLITE_SIGNATURE = b"SQLite format 3\0"
_MAX_SQL_STEPS = 50_000_000
_FEW_ARCS_BYTES = 100_000
_PLAIN_VIRTUAL_TABLE = re.compile(r'(?i)CREATE VIRTUAL TABLE ("[^"]*"|\w+) USING (rtree|fts\d)\s*\(')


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
            layers = _list_tables(name, copy, database)
    except sqlite3.Error as error:
        fault = f"is incomplete or damaged, or is not a GeoPackage ({error})"
        raise InputError(f"{name} {fault}. Export it again.") from error
    return regroup_by_cad_layer(layers)


def _list_tables(name: str, copy: Path, database: Connection) -> list[SourceLayer]:
    schema = list_tables(database)
    for table, (kind, sql, page) in schema.items():
        is_virtual = kind == "table" and not page and not _PLAIN_VIRTUAL_TABLE.match(sql)
        if is_virtual or (kind == "view" and table.startswith(("gpkg", "rtree_"))):
            advice = "Export the layers to a new GeoPackage."
            raise InputError(f"In {name}, '{table}' draws its rows from elsewhere. {advice}")
    contents = list_contents(database, limits.MAX_LAYERS + 1)
    limits.check_limit(len(contents), limits.MAX_LAYERS, "layers", name)
    views = {table for table, (kind, _, _) in schema.items() if kind == "view"}
    return [_table_layer(name, copy, database, table, table.name.lower() in views) for table in contents]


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


def _untyped_view(path: Path, title: str) -> Path:
    """A view that declares no kind of shape, since pyogrio will not open a layer of multipatches."""
    view, name = Path(tempfile.mkdtemp(dir=path.parent)) / "layer.vrt", html.escape(title)
    view.write_text(
        f'<OGRVRTDataSource><OGRVRTLayer name="{name}">'
        f"<SrcDataSource>{html.escape(str(path))}</SrcDataSource>"
        "<GeometryType>wkbUnknown</GeometryType></OGRVRTLayer></OGRVRTDataSource>",
        encoding="utf-8",
    )
    return view


def _with_layer(path: Path, title: str, work: Callable[[Path, str], T]) -> T:
    """Run `work` on a layer, and again through an untyped view if its geometry type is not supported."""
    try:
        return work(path, title)
    except vectors.read_errors() as error:
        if _UNKNOWN_KIND not in str(error):
            raise
    return work(_untyped_view(path, title), title)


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
