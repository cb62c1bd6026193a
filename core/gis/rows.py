"""The shapes and fields of our own GeoPackages, as rows of SQL, where GDAL would be too slow."""

import sqlite3
import struct
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import shapely

from .tables import Columns, editing, quoted

Table = tuple[Sequence[Any], Columns]

# A geometry's header, and its envelope by the code in its flags: GeoPackage 1.4, clause 2.1.3.
_HEADER_BYTES, _ENVELOPE_BYTES = 8, (0, 32, 48, 48, 64)
_LITTLE_ENDIAN, _WITH_ENVELOPE, _EMPTY = 1, 2, 16
_ROW_ID = "fid INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL"
_SQL_TYPES = {str: "TEXT", int: "INTEGER", float: "REAL", bool: "BOOLEAN"}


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
        with editing(path) as database:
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
        with editing(path) as database:
            for row in rows:
                settings = ", ".join(f"{quoted(name)} = ?" for name in row)
                statement = f"UPDATE {quoted(layer)} SET {settings} WHERE {quoted(key)} = ?"  # nosec B608
                database.execute(statement, (*row.values(), row[key]))
    except sqlite3.Error:
        return False
    return True
