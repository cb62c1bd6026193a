"""A GeoPackage as a database, for what neither vector engine offers."""

import shutil
import sqlite3
import struct
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import shapely

Columns = Mapping[str, tuple[type, Sequence[Any]]]
Table = tuple[Sequence[Any], Columns]

# A geometry's header, and its envelope by the code in its flags: GeoPackage 1.4, clause 2.1.3.
_HEADER_BYTES, _ENVELOPE_BYTES = 8, (0, 32, 48, 48, 64)
_LITTLE_ENDIAN, _WITH_ENVELOPE, _EMPTY = 1, 2, 16
_ROW_ID = "fid INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL"
_SQL_TYPES = {str: "TEXT", int: "INTEGER", float: "REAL", bool: "BOOLEAN"}
_REGISTERS = (
    "gpkg_extensions",
    "gpkg_ogr_contents",
    "gpkg_data_columns",
    "gpkg_metadata_reference",
    "gpkg_geometry_columns",
    "gpkg_contents",
)
_NESTED = "As mapped: each row with a parent lies within that parent."


def query(path: Path, sql: str, *values: object) -> list[Any]:
    """Nothing, where the file is no database or lacks what is asked for."""
    try:
        if not path.is_file():
            return []
        with closing(sqlite3.connect(path.absolute())) as database:
            return database.execute(sql, values).fetchall()
    except sqlite3.Error:
        return []


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def table_names(path: Path) -> set[str]:
    """Its layers, and any other table that someone has put there."""
    rows = query(path, "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
    return {name for (name,) in rows if not name.startswith(("gpkg_", "rtree_", "sqlite_"))}


def field_names(path: Path, layer: str) -> set[str]:
    return {name for (name,) in query(path, "SELECT name FROM pragma_table_info(?)", layer)}


def last_row(path: Path, layer: str) -> int | None:
    """None where there is no such layer."""
    if not query(
        path,
        "SELECT 1 FROM gpkg_contents JOIN gpkg_geometry_columns USING (table_name) WHERE table_name = ?",
        layer,
    ):
        return None
    rows = query(path, f"SELECT coalesce(max(rowid), 0) FROM {quoted(layer)}")  # nosec B608
    return int(rows[0][0]) if rows else None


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
    """With the edits that a program which still has it open has saved to its journal."""
    shutil.copyfile(source, copy)
    if (journal := Path(f"{source}-wal")).is_file():
        shutil.copyfile(journal, f"{copy}-wal")
    query(copy, "PRAGMA journal_mode = DELETE")


def carry_over(existing: Path, draft: Path, *, but_for: Collection[str]) -> None:
    """Start a draft with all that the existing file holds beside the layers that are to be written anew."""
    present = table_names(existing)
    if not present - set(but_for):
        return
    copy_database(existing, draft)
    try:
        with closing(sqlite3.connect(draft.absolute())) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            registers = {name for (name,) in database.execute("SELECT name FROM sqlite_master")} & set(
                _REGISTERS
            )
            for layer in present & set(but_for):
                database.execute(f"DROP TABLE IF EXISTS {quoted(f'rtree_{layer}_geom')}")
                database.execute(f"DROP TABLE {quoted(layer)}")
                for register in registers:
                    database.execute(f"DELETE FROM {register} WHERE table_name = ?", (layer,))  # nosec B608
    except sqlite3.Error as error:
        raise OSError(f"the other layers of {existing.name} could not be carried over ({error})") from error


def read_features(path: Path, wanted: Collection[str]) -> dict[str, list[tuple[Any, dict[str, Any]]]]:
    """Each row's shape and fields, from a GeoPackage of our own.

    Loading GDAL would take ten times as long.
    """
    with closing(sqlite3.connect(path.absolute())) as database:
        layers = database.execute(
            "SELECT table_name, column_name FROM gpkg_geometry_columns ORDER BY rowid"
        ).fetchall()
        return {layer: _features(database, layer, column) for layer, column in layers if layer in wanted}


def _features(database: sqlite3.Connection, layer: str, geometry: str) -> list[tuple[Any, dict[str, Any]]]:
    kinds = _field_types(database, layer, geometry)
    columns = ", ".join(map(quoted, [geometry, *kinds]))
    rows = database.execute(f"SELECT {columns} FROM {quoted(layer)} ORDER BY rowid")  # nosec B608
    return [
        (
            shapely.from_wkb(blob[_HEADER_BYTES + _ENVELOPE_BYTES[blob[3] >> 1 & 7] :]),
            {
                name: bool(cell) if kinds[name] == "BOOLEAN" and cell is not None else cell
                for name, cell in zip(kinds, cells, strict=True)
            },
        )
        for blob, *cells in rows
        if blob
    ]


def _field_types(database: sqlite3.Connection, layer: str, geometry: str) -> dict[str, str]:
    columns = database.execute("SELECT name, type FROM pragma_table_info(?) WHERE NOT pk", (layer,))
    return {name: kind for name, kind in columns if name != geometry}


def add_small_layers(path: Path, layers: Mapping[str, Table], like: str) -> None:
    """Add layers with no index to a draft, in the coordinate system of one that it has.

    GDAL opens the file anew for each layer, which was half the time of a review in a batch.
    """
    try:
        with closing(sqlite3.connect(path.absolute())) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("BEGIN")
            (srs,) = database.execute(
                "SELECT srs_id FROM gpkg_contents WHERE table_name = ?", (like,)
            ).fetchone()
            for layer, (shapes, columns) in layers.items():
                _add_layer(database, layer, shapes, columns, srs)
    except sqlite3.Error as error:
        raise OSError(f"the map's layers could not be written ({error})") from error


def _add_layer(
    database: sqlite3.Connection, layer: str, shapes: Sequence[Any], columns: Columns, srs: int
) -> None:
    geometry = shapes[0].geom_type.upper()
    fields = "".join(f", {quoted(name)} {_SQL_TYPES[kind]}" for name, (kind, _) in columns.items())
    database.execute(f"CREATE TABLE {quoted(layer)} ({_ROW_ID}, geom {geometry}{fields})")
    database.execute(
        "INSERT INTO gpkg_contents (table_name, data_type, identifier, min_x, min_y, max_x, max_y, srs_id) "
        "VALUES (?, 'features', ?, ?, ?, ?, ?, ?)",
        (layer, layer, *shapely.total_bounds(shapes).tolist(), srs),
    )
    database.execute(
        "INSERT INTO gpkg_geometry_columns VALUES (?, 'geom', ?, ?, 0, 0)", (layer, geometry, srs)
    )
    cells = [
        [None if value is None else kind(value) for value in values] for kind, values in columns.values()
    ]
    database.executemany(
        f"INSERT INTO {quoted(layer)} VALUES (NULL, ?{', ?' * len(cells)})",  # nosec B608
        zip((_blob(shape, srs) for shape in shapes), *cells, strict=True),
    )


def _blob(shape: Any, srs: int) -> bytes:
    west, south, east, north = shape.bounds
    flags = _LITTLE_ENDIAN | _WITH_ENVELOPE | _EMPTY * shape.is_empty
    header = struct.pack("<2sBBi4d", b"GP", 0, flags, srs, west, east, south, north)
    return header + bytes(shapely.to_wkb(shape, output_dimension=2))


def update_fields(path: Path, layer: str, key: str, rows: Sequence[Mapping[str, Any]]) -> bool:
    """Set the fields of the rows with those keys. False where it takes GDAL, as an index's triggers do."""
    try:
        with closing(sqlite3.connect(path.absolute())) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            for row in rows:
                settings = ", ".join(f"{quoted(name)} = ?" for name in row)
                statement = f"UPDATE {quoted(layer)} SET {settings} WHERE {quoted(key)} = ?"  # nosec B608
                database.execute(statement, (*row.values(), row[key]))
    except sqlite3.Error:
        return False
    return True
