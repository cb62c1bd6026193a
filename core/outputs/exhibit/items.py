"""The things on a page. Places and sizes are millimeters from its top left corner."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from shapely.geometry.base import BaseGeometry

from ..maps.scene import MapLayer
from .content import Lettering
from .scales import Box, View

INK = "#14181f"
SOFT_INK = "#454d59"
SHADE = "#eceef1"


class Align(StrEnum):
    LEFT = "left"
    CENTRE = "centre"
    RIGHT = "right"


@dataclass(frozen=True)
class Text:
    name: str
    box: Box
    lines: tuple[str, ...]
    pt: float
    bold: bool = False
    align: Align = Align.LEFT
    colour: str = INK
    padding: float = 0  # text with padding is shaded


@dataclass(frozen=True)
class Rule:
    """A straight line."""

    name: str
    box: Box  # of no width or no height
    width: float


@dataclass(frozen=True)
class GridRow:
    cells: tuple[str, ...]  # one cell alone spans the table
    height: float  # of its text
    bold: tuple[bool, ...]
    shaded: bool = False


@dataclass(frozen=True)
class Grid:
    """The part of a table that is on one page."""

    name: str
    box: Box
    widths: tuple[float, ...]  # of the text
    aligns: tuple[Align, ...]
    rows: tuple[GridRow, ...]
    pt: float
    padding: float
    rule_width: float


@dataclass(frozen=True)
class Label:
    """A callout's text, placed on a map."""

    kind: Lettering
    text: str
    at: tuple[float, float]  # its center, in county feet
    angle: float  # degrees counterclockwise
    outline: BaseGeometry  # the room that it takes on the page


@dataclass(frozen=True)
class Map:
    name: str
    view: View
    drawn: tuple[MapLayer, ...]
    labels: tuple[Label, ...] = ()
    guides: tuple[MapLayer, ...] = ()  # leaders, dimensions and outlines that belong to this map alone
    shade: Path | None = None
    takes_imagery: bool = False

    @property
    def box(self) -> Box:
        return self.view.box


@dataclass(frozen=True)
class Legend:
    """One column of a legend."""

    name: str
    box: Box
    entries: tuple[MapLayer, ...]
    pt: float
    swatch: tuple[float, float]
    gap: float


@dataclass(frozen=True)
class ScaleBar:
    name: str
    box: Box
    map_name: str
    segment_ft: float
    segments: int
    bar_height: float
    pt: float


@dataclass(frozen=True)
class NorthArrow:
    name: str
    box: Box
    map_name: str


Item = Text | Rule | Grid | Map | Legend | ScaleBar | NorthArrow


@dataclass(frozen=True)
class Page:
    width: float
    height: float
    items: tuple[Item, ...]
    template_page: int | None = None  # the page of an office's template whose other items go here too
    title: str = ""
