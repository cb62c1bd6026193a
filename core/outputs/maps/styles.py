"""The name and look of each map layer, from styles/layers.toml, whose first lines explain the fields.

The plugin reads this before it has checked for its packages, so it imports none.
"""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ...base.version import PACKAGE

MapName = Literal["report", "letter", "exhibit", "erosion", "qgis"]
_NOT_INHERITED = ("source", "where", "maps")


@dataclass(frozen=True)
class LineStyle:
    color: str
    width: float
    dashes: tuple[float, ...] = ()


@dataclass(frozen=True)
class Hatch:
    angles: Sequence[float]  # degrees counterclockwise
    spacing: float
    line: LineStyle


@dataclass(frozen=True)
class Marker:
    shape: str  # as QGIS names it
    size: float
    fill: str = ""
    line: LineStyle | None = None
    angle: float = 0  # degrees clockwise
    every: float = 0
    grid: Sequence[float] = ()  # across and down; every other row is shifted by half
    at: Literal["", "end", "ends", "center"] = ""


@dataclass(frozen=True, eq=False)
class Style:
    key: str = ""
    label: str = ""  # always our own words: QGIS evaluates a legend's text
    source: Sequence[str] = ()
    where: Mapping[str, Sequence[str]] = field(default_factory=dict)
    filter: str = ""
    maps: Sequence[MapName] = ()
    casing: LineStyle | None = None
    fill: str = ""
    hatch: Hatch | None = None
    line: LineStyle | None = None
    marker: Marker | None = None

    @property
    def is_filled(self) -> bool:
        """Whether it puts ink inside an area, and not only along its edge."""
        return bool(self.fill or self.hatch or (self.marker and self.marker.grid))

    def matches(self, fields: Mapping[str, object]) -> bool:
        return all(fields.get(name) in values for name, values in self.where.items())


@dataclass(frozen=True)
class FeatureText:
    """How QGIS labels the features of a layer."""

    expression: str
    color: str = "#1c2430"
    size: float = 9
    placement: str = "Horizontal"  # a member of Qgis.LabelPlacement
    distance: float = 1.5
    smallest_scale: int = 0
    disc: str = ""


def rgba(color: str) -> tuple[int, int, int, int]:
    red, green, blue, alpha = bytes.fromhex(f"{color[1:]}ff"[:8])
    return red, green, blue, alpha


def styles_on(name: MapName) -> list[Style]:
    """The layers that a kind of map always draws, from the bottom up."""
    return [style for style in STYLES.values() if name in style.maps]


def styles_of(source: str) -> list[Style]:
    """The styles that draw one layer of a GeoPackage in QGIS, from the bottom up."""
    styles = [style for style in STYLES.values() if source in style.source]
    return [style for style in styles if "qgis" in style.maps] or styles


def layer_titles(*sources: str) -> dict[str, str]:
    """The name in QGIS of each of those layers of a GeoPackage."""
    return {source: _TABLE["titles"].get(source) or styles_of(source)[0].label for source in sources}


def takeoff_style(role: str) -> Style:
    """The look of shapes in that role, as they are picked, traced or taken off a sheet."""
    return STYLES[f"takeoff_{role}"]


def _parse_lines(table: Mapping[str, Any]) -> dict[str, Any]:
    lines = {key: table[key] for key in ("line", "casing") if key in table}
    return {**table, **{key: LineStyle(v[0], v[1], tuple(v[2:])) if v else None for key, v in lines.items()}}


def _parse_style(key: str, rows: Mapping[str, Mapping[str, Any]]) -> Style:
    row = dict(rows[key])
    if like := row.pop("like", None):
        row = {name: value for name, value in rows[like].items() if name not in _NOT_INHERITED} | row
    for name, part in (("hatch", Hatch), ("marker", Marker)):
        row[name] = part(**_parse_lines(row[name])) if row.get(name) else None
    where = row.get("where", {})
    row["where"] = {name: [value] if isinstance(value, str) else value for name, value in where.items()}
    return Style(key, **_parse_lines(row))


_TABLE = tomllib.loads((PACKAGE / "styles" / "layers.toml").read_text("utf-8"))
_ROWS = _TABLE["layers"] | _TABLE["guides"]
STYLES = {key: _parse_style(key, _ROWS) for key in _ROWS}  # from the bottom up
GROUP_COLORS: dict[str, str] = _TABLE["group_colors"]
FEATURE_TEXT = {source: FeatureText(**row) for source, row in _TABLE["text"].items()}
