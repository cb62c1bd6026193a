"""A GeoPackage as a database, for what neither vector engine offers."""

import shutil
import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

Columns = Mapping[str, tuple[type, Sequence[Any]]]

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


@contextmanager
def editing(draft: Path) -> Iterator[sqlite3.Connection]:
    """It commits as the block ends. A draft is flushed once, when it is moved into place."""
    with closing(sqlite3.connect(draft.absolute())) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        yield database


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
        with editing(draft) as database:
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
