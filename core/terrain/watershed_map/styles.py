"""What lets QGIS draw a large map promptly: styles, kept in the file, that ask for few of its shapes."""

from pathlib import Path

from ...base.version import PACKAGE
from ...gis import geopackage

OVERVIEW = "closed_watersheds_overview"
_STYLE_FILES = {
    "closed_watersheds": "closed_watersheds_large.qml",
    "inundation": "inundation_large.qml",
    OVERVIEW: f"{OVERVIEW}.qml",
}
_STYLE_NAME = "planreview, large map"
_SCALE_IN_STYLES, _CELL_FT_IN_STYLES = 12_000, 2  # where the overview takes over


def has_only_our_styles(path: Path) -> bool:
    return geopackage.has_only_styles_named(path, _STYLE_NAME)


def add_styles_and_indexes(path: Path, cell_ft: float) -> None:
    """Store default styles and indexes in a large map. A style that someone saved as a default stays so."""
    scale = f'"{round(_SCALE_IN_STYLES * cell_ft / _CELL_FT_IN_STYLES)}"'
    styles = {
        layer: (PACKAGE / "styles" / name).read_text("utf-8").replace(f'"{_SCALE_IN_STYLES}"', scale)
        for layer, name in _STYLE_FILES.items()
    }
    with geopackage.transaction(path, "the map's styles could not be written") as database:
        geopackage.set_default_styles(database, _STYLE_NAME, styles)
        # Without these, SQLite reads through each shape to reach the field after it.
        for layer in ("closed_watersheds", "inundation"):
            geopackage.index_field(database, layer, "parent")
        geopackage.mark_as_nested(database, "closed_watersheds")
