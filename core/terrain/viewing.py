"""What lets QGIS draw a large map promptly: styles, kept in the file, that ask for few of its shapes."""

import sqlite3
from pathlib import Path

from ..base.version import PACKAGE
from ..gis.tables import editing, field_names, mark_as_nested, query

OVERVIEW, STYLES = "closed_watersheds_overview", "layer_styles"
_STYLE_FILES = {
    "closed_watersheds": "closed_watersheds_large.qml",
    "inundation": "inundation_large.qml",
    OVERVIEW: f"{OVERVIEW}.qml",
}
_STYLE_NAME = "planreview, large map"
_SCALE_IN_STYLES, _CELL_FT_IN_STYLES = 12_000, 2  # where the overview takes over
_STYLES_TABLE = """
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


def has_only_our_styles(path: Path) -> bool:
    return query(path, f"SELECT min({_IS_OUR_STYLE}) FROM layer_styles", _STYLE_NAME) == [(1,)]  # nosec B608


def prepare_for_viewing(path: Path, cell_ft: float) -> None:
    """Store default styles and indexes in a large map. A style that someone saved as a default stays so."""
    scale = f'"{round(_SCALE_IN_STYLES * cell_ft / _CELL_FT_IN_STYLES)}"'
    has_styles = bool(field_names(path, STYLES))
    try:
        with editing(path) as database:
            if not has_styles:
                database.executescript(_STYLES_TABLE)
            database.execute(f"DELETE FROM layer_styles WHERE {_IS_OUR_STYLE}", (_STYLE_NAME,))  # nosec B608
            for layer, name in _STYLE_FILES.items():
                style = (PACKAGE / "styles" / name).read_text("utf-8").replace(f'"{_SCALE_IN_STYLES}"', scale)
                database.execute(_ADD_STYLE, {"layer": layer, "name": _STYLE_NAME, "style": style})
            # Without these, SQLite reads through each shape to reach the field after it.
            for layer in ("closed_watersheds", "inundation"):
                database.execute(f"CREATE INDEX {layer}_parent ON {layer} (parent)")
            mark_as_nested(database, "closed_watersheds")
    except sqlite3.Error as error:
        raise OSError(f"the map's styles could not be written ({error})") from error
