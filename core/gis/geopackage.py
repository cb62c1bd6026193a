"""A GeoPackage as an SQLite database, for what GDAL does too slowly or not at all.

All SQL that knows the format is here. shapely is loaded late, since listing the register's cases needs none.
"""

import shutil
import sqlite3
import struct
from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

Columns = Mapping[str, tuple[type, Sequence[Any]]]  # each field's type and values
LayerData = tuple[Sequence["BaseGeometry"], Columns]
Row = tuple["BaseGeometry", dict[str, Any]]

STYLES_TABLE = "layer_styles"

# A geometry's header, and its envelope by the code in its flags: GeoPackage 1.4, clause 2.1.3.
_HEADER_BYTES, _ENVELOPE_BYTES = 8, (0, 32, 48, 48, 64)
_LITTLE_ENDIAN, _WITH_ENVELOPE, _EMPTY = 1, 2, 16
_ROW_ID = "fid INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL"
_SQL_TYPES = {str: "TEXT", int: "INTEGER", float: "REAL", bool: "BOOLEAN"}
_OPTIONAL_TABLES = ("gpkg_extensions", "gpkg_ogr_contents", "gpkg_data_columns", "gpkg_metadata_reference")
_METADATA_TABLES = (*_OPTIONAL_TABLES, "gpkg_geometry_columns", "gpkg_contents")
_NESTED = "As mapped: each row with a parent lies within that parent."
_CONTENTS = """
    SELECT c.table_name, c.data_type, g.column_name,
        s.srs_id, s.organization, s.organization_coordsys_id, s.definition, {}
    FROM gpkg_contents c
    LEFT JOIN gpkg_geometry_columns g ON lower(g.table_name) = lower(c.table_name)
    LEFT JOIN gpkg_spatial_ref_sys s ON s.srs_id = g.srs_id
    WHERE c.table_name != 'layer_styles'
"""
_CODED_VALUES = """
    SELECT c.column_name, v.value, v.description
    FROM gpkg_data_columns c JOIN gpkg_data_column_constraints v USING (constraint_name)
    WHERE lower(c.table_name) = lower(?) AND v.constraint_type = 'enum'
"""
_CREATE_STYLES = """
    CREATE TABLE layer_styles (
        id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, f_table_catalog TEXT(256), f_table_schema TEXT(256),
        f_table_name TEXT(256), f_geometry_column TEXT(256), styleName TEXT(30), styleQML TEXT, styleSLD TEXT,
        useAsDefault BOOLEAN, description TEXT, owner TEXT(30), ui TEXT(30), update_time DATETIME
    );
    INSERT INTO gpkg_contents (table_name, data_type, identifier)
    VALUES ('layer_styles', 'attributes', 'layer_styles');
"""
_ADD_STYLE = """
    INSERT INTO layer_styles (
        f_table_catalog, f_table_schema, f_table_name, f_geometry_column, styleName, styleQML, useAsDefault
    )
    SELECT '', '', :layer, 'geom', :name, :style, 1
    WHERE NOT EXISTS (SELECT 1 FROM layer_styles WHERE f_table_name = :layer AND useAsDefault)
"""
_IS_OUR_STYLE = "styleName IS ? AND styleSLD IS NULL"  # QGIS adds the SLD to any style that a person saves


class Content(NamedTuple):
    """A table that a GeoPackage lists."""

    name: str
    is_raster: bool
    geometry_column: str | None
    crs: str | None


def query(path: Path, sql: str, *values: object) -> list[Any]:
    """The rows of one statement; none where the file is no database or lacks what is asked for."""
    try:
        if not path.is_file():
            return []
        with closing(sqlite3.connect(path.absolute())) as database:
            return database.execute(sql, values).fetchall()
    except sqlite3.Error:
        return []


@contextmanager
def transaction(draft: Path, failure: str) -> Iterator[sqlite3.Connection]:
    """Edit a draft, committing as the block ends. A fault is raised as an OSError that says `failure`."""
    try:
        with closing(sqlite3.connect(draft.absolute())) as database, database:
            database.execute("PRAGMA synchronous = OFF")  # a draft is flushed when it is moved into place
            yield database
    except sqlite3.Error as error:
        raise OSError(f"{failure} ({error})") from error


def quote_identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def to_blob(wkb: bytes, srs_id: int, bounds: Sequence[float] | None = None, is_empty: bool = False) -> bytes:
    """A geometry as its column holds it: a header, then its WKB."""
    flags = _LITTLE_ENDIAN | (_WITH_ENVELOPE if bounds else 0) | (_EMPTY if is_empty else 0)
    header = struct.pack("<2sBBi", b"GP", 0, flags, srs_id)
    if bounds:
        west, south, east, north = bounds
        header += struct.pack("<4d", west, east, south, north)
    return header + wkb


def to_wkb(blob: bytes) -> bytes:
    return blob[_HEADER_BYTES + _ENVELOPE_BYTES[blob[3] >> 1 & 7] :]


def table_names(path: Path) -> set[str]:
    """Its layers, and any other table that someone has put there."""
    rows = query(path, "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
    return {name for (name,) in rows if not name.startswith(("gpkg_", "rtree_", "sqlite_"))}


def field_names(path: Path, layer: str) -> set[str]:
    return {name for (name,) in query(path, "SELECT name FROM pragma_table_info(?)", layer)}


def last_row_id(path: Path, layer: str) -> int | None:
    """The highest row id: 0 for an empty layer, and None where there is no such layer."""
    listed = "SELECT 1 FROM gpkg_contents JOIN gpkg_geometry_columns USING (table_name) WHERE table_name = ?"
    if not query(path, listed, layer):
        return None
    rows = query(path, f"SELECT coalesce(max(rowid), 0) FROM {quote_identifier(layer)}")  # nosec B608
    return int(rows[0][0]) if rows else None


def list_tables(database: sqlite3.Connection) -> dict[str, tuple[str, str, int]]:
    """The type, the SQL and the root page of each table and view, by its name in lower case."""
    sql = "SELECT name, type, sql, rootpage FROM sqlite_master WHERE type IN ('table', 'view')"
    return {str(name).lower(): (kind, str(text), page) for name, kind, text, page in database.execute(sql)}


def list_contents(database: sqlite3.Connection, most: int) -> list[Content]:
    """Up to `most` tables of anyone's GeoPackage, without its styles."""
    tables = list_tables(database)
    if "gpkg_contents" in tables and "gpkg_geometry_columns" not in tables:
        database.execute("CREATE TEMP TABLE gpkg_geometry_columns (table_name, column_name, srs_id)")
    has_wkt2 = "definition_12_063" in tables.get("gpkg_spatial_ref_sys", ("", "", 0))[1]
    rows = database.execute(_CONTENTS.format("s.definition_12_063" if has_wkt2 else "NULL"))
    contents = []
    for name, kind, column, srs_id, authority, code, *definitions in rows.fetchmany(most):
        if str(authority).upper() == "EPSG":
            definitions.insert(0, f"EPSG:{code}")
        crs = next((str(text) for text in definitions if text and text != "undefined"), None)
        crs = None if srs_id in (0, -1) else crs
        is_raster = kind not in ("features", "attributes")
        contents.append(Content(str(name), is_raster, column and str(column), crs))
    return contents


def count_rows(database: sqlite3.Connection, table: Content, is_view: bool) -> tuple[int, int, float]:
    """How many rows the table has, how many have a shape that is not empty, and the bytes of its shapes."""
    name = quote_identifier(table.name)
    if is_view:  # run every column once here, where the caller can bound the work
        deque(database.execute(f"SELECT * FROM {name}"), maxlen=0)  # nosec B608
    shape = quote_identifier(table.geometry_column) if table.geometry_column else "NULL"
    # A flag in the fourth byte marks an empty shape, which an engine may hand over as none.
    drawn = f"CASE WHEN hex(substr({shape}, 4, 1)) NOT LIKE '1_' THEN {shape} END"
    sql = f"SELECT count(*), count({drawn}), total(length({shape})) FROM {name}"  # nosec B608
    return database.execute(sql).fetchone()


def coded_values(database: sqlite3.Connection, table: str) -> list[tuple[object, object, object]]:
    """The field, the code and the words of each value in the table's coded domains."""
    if not _has_table(database, "gpkg_data_column_constraints"):
        return []
    return database.execute(_CODED_VALUES, [table]).fetchall()


def _has_table(database: sqlite3.Connection, name: str) -> bool:
    return bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone())


def read_features(path: Path, wanted: Collection[str]) -> dict[str, list[Row]]:
    """Each row's shape and fields, from a GeoPackage of our own. Loading GDAL takes ten times as long."""
    sql = "SELECT table_name, column_name FROM gpkg_geometry_columns ORDER BY rowid"
    with closing(sqlite3.connect(path.absolute())) as database:
        layers = database.execute(sql).fetchall()
        return {layer: _read_layer(database, layer, column) for layer, column in layers if layer in wanted}


def _read_layer(database: sqlite3.Connection, layer: str, geometry_column: str) -> list[Row]:
    import shapely

    types = dict(database.execute("SELECT name, type FROM pragma_table_info(?) WHERE NOT pk", (layer,)))
    types.pop(geometry_column, None)
    columns = ", ".join(map(quote_identifier, [geometry_column, *types]))
    rows = database.execute(f"SELECT {columns} FROM {quote_identifier(layer)} ORDER BY rowid")  # nosec B608
    found = [(to_wkb(blob), dict(zip(types, cells, strict=True))) for blob, *cells in rows if blob]
    booleans = [name for name, kind in types.items() if kind == "BOOLEAN"]
    for _, fields in found:
        fields |= {name: bool(fields[name]) for name in booleans if fields[name] is not None}
    return [(shapely.from_wkb(wkb), fields) for wkb, fields in found]


def add_small_layers(path: Path, layers: Mapping[str, LayerData], like: str) -> None:
    """Add layers with no index to a draft, in the coordinate system of the layer `like`.

    GDAL opens the file anew for each layer, which would be half the time of a review in a batch.
    """
    with transaction(path, "the map's layers could not be written") as database:
        database.execute("BEGIN")
        sql = "SELECT srs_id FROM gpkg_contents WHERE table_name = ?"
        (srs_id,) = database.execute(sql, (like,)).fetchone()
        for layer, (shapes, columns) in layers.items():
            _add_layer(database, layer, shapes, columns, srs_id)


def _add_layer(
    database: sqlite3.Connection, layer: str, shapes: Sequence["BaseGeometry"], columns: Columns, srs_id: int
) -> None:
    import shapely

    table, geometry_type = quote_identifier(layer), shapes[0].geom_type.upper()
    fields = "".join(f", {quote_identifier(name)} {_SQL_TYPES[kind]}" for name, (kind, _) in columns.items())
    database.execute(f"CREATE TABLE {table} ({_ROW_ID}, geom {geometry_type}{fields})")
    database.execute(
        "INSERT INTO gpkg_contents (table_name, data_type, identifier, min_x, min_y, max_x, max_y, srs_id) "
        "VALUES (?, 'features', ?, ?, ?, ?, ?, ?)",
        (layer, layer, *shapely.total_bounds(shapes).tolist(), srs_id),
    )
    describe = "INSERT INTO gpkg_geometry_columns VALUES (?, 'geom', ?, ?, 0, 0)"
    database.execute(describe, (layer, geometry_type, srs_id))
    wkbs = shapely.to_wkb(shapes, output_dimension=2)
    pairs = zip(shapes, wkbs, strict=True)
    blobs = (to_blob(wkb, srs_id, shape.bounds, shape.is_empty) for shape, wkb in pairs)
    cells = [[None if cell is None else kind(cell) for cell in values] for kind, values in columns.values()]
    insert = f"INSERT INTO {table} VALUES (NULL, ?{', ?' * len(cells)})"  # nosec B608
    database.executemany(insert, zip(blobs, *cells, strict=True))


def update_fields(path: Path, layer: str, key: str, rows: Sequence[Mapping[str, Any]]) -> bool:
    """Set the fields of the rows with those keys. False where it takes GDAL, as an index's triggers do."""
    table, where = quote_identifier(layer), f"{quote_identifier(key)} = ?"
    try:
        with transaction(path, "the fields could not be set") as database:
            for row in rows:
                settings = ", ".join(f"{quote_identifier(name)} = ?" for name in row)
                database.execute(f"UPDATE {table} SET {settings} WHERE {where}", (*row.values(), row[key]))  # nosec B608
    except OSError:
        return False
    return True


def clear_extents(database: sqlite3.Connection) -> None:
    """Forget the stored extents, so that GDAL works them out from the rows."""
    database.execute("UPDATE gpkg_contents SET min_x = NULL, min_y = NULL, max_x = NULL, max_y = NULL")


def index_field(database: sqlite3.Connection, layer: str, field: str) -> None:
    database.execute(f"CREATE INDEX {layer}_{field} ON {layer} ({field})")


def set_default_styles(database: sqlite3.Connection, name: str, qml_by_layer: Mapping[str, str]) -> None:
    """Replace our styles of that name. A style that someone has saved as a layer's default stays so."""
    if not _has_table(database, STYLES_TABLE):
        database.executescript(_CREATE_STYLES)
    database.execute(f"DELETE FROM layer_styles WHERE {_IS_OUR_STYLE}", (name,))  # nosec B608
    for layer, qml in qml_by_layer.items():
        database.execute(_ADD_STYLE, {"layer": layer, "name": name, "style": qml})


def has_only_styles_named(path: Path, name: str) -> bool:
    """Whether it has styles, and all are as `set_default_styles` wrote them under that name."""
    return query(path, f"SELECT min({_IS_OUR_STYLE}) FROM layer_styles", name) == [(1,)]  # nosec B608


def mark_as_nested(database: sqlite3.Connection, layer: str) -> None:
    """Record that each shape with a `parent` lies within that parent's. Any edit withdraws this."""
    database.execute("UPDATE gpkg_contents SET description = ? WHERE table_name = ?", (_NESTED, layer))
    for edit in ("INSERT", "UPDATE", "DELETE"):
        database.execute(
            f"CREATE TRIGGER {layer}_after_{edit.lower()} AFTER {edit} ON {layer} BEGIN "  # nosec B608
            f"UPDATE gpkg_contents SET description = '' WHERE table_name = '{layer}' "
            f"AND description = '{_NESTED}'; END"
        )


def is_nested(path: Path, layer: str) -> bool:
    """Whether the rows with no `parent` are known to cover all the ground that the layer does."""
    marked = """
        SELECT 1 FROM gpkg_contents, sqlite_master
        WHERE table_name = ?1 AND description = ?2 AND name = ?1 || '_after_delete'
    """  # a copy of part of the layer may keep the description, but not the trigger
    return path.suffix.lower() == ".gpkg" and bool(query(path, marked, layer, _NESTED))


def copy_database(source: Path, copy: Path) -> None:
    """Copy the file, with the edits that a program which still has it open has saved to its journal."""
    shutil.copyfile(source, copy)
    if (journal := Path(f"{source}-wal")).is_file():
        shutil.copyfile(journal, f"{copy}-wal")
    query(copy, "PRAGMA journal_mode = DELETE")


def copy_other_layers(existing: Path, draft: Path, *, but_for: Collection[str]) -> None:
    """Start a draft with all that the existing file holds beside the layers that are to be written anew."""
    present = table_names(existing)
    if not present - set(but_for):
        return
    copy_database(existing, draft)
    with transaction(draft, f"the other layers of {existing.name} could not be carried over") as database:
        metadata_tables = [name for name in _METADATA_TABLES if _has_table(database, name)]
        for layer in present & set(but_for):
            database.execute(f"DROP TABLE IF EXISTS {quote_identifier(f'rtree_{layer}_geom')}")
            database.execute(f"DROP TABLE {quote_identifier(layer)}")
            for table in metadata_tables:
                database.execute(f"DELETE FROM {table} WHERE table_name = ?", (layer,))  # nosec B608
