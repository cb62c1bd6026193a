"""The things on a page. Places and sizes are millimeters from its top left corner."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from shapely.geometry.base import BaseGeometry

from ..maps.scene import MapLayer
from .content import TextKind
from .views import MapView, PageBox

INK = "#14181f"
SOFT_INK = "#454d59"
SHADE = "#eceef1"
TABLE_LINE_MM = 0.12


class Align(StrEnum):
    LEFT = "left"
    CENTER = "center"
    RIGHT = "right"


@dataclass(frozen=True)
class TextItem:
    name: str
    box: PageBox
    lines: tuple[str, ...]
    pt: float
    bold: bool = False
    align: Align = Align.LEFT
    color: str = INK
    padding: float = 0  # text with padding is shaded


@dataclass(frozen=True)
class LineItem:
    name: str
    box: PageBox  # of no width or no height
    width: float


@dataclass(frozen=True)
class TableItemRow:
    cells: tuple[str, ...]  # one cell alone spans the table
    height: float  # of its text
    bold: tuple[bool, ...]
    shaded: bool = False


@dataclass(frozen=True)
class TableItem:
    """The part of a table that is on one page."""

    name: str
    box: PageBox
    widths: tuple[float, ...]  # of the text
    aligns: tuple[Align, ...]
    rows: tuple[TableItemRow, ...]
    pt: float
    padding: float


@dataclass(frozen=True)
class MapLabel:
    """A callout's text, placed on a map."""

    kind: TextKind
    text: str
    center: tuple[float, float]  # its center, in county feet
    angle: float  # degrees counterclockwise
    outline: BaseGeometry  # the room that it takes on the page


@dataclass(frozen=True)
class MapItem:
    name: str
    view: MapView
    layers: tuple[MapLayer, ...]
    labels: tuple[MapLabel, ...] = ()
    guides: tuple[MapLayer, ...] = ()  # leaders, dimensions and outlines that belong to this map alone
    backdrop: Path | None = None
    takes_imagery: bool = False

    @property
    def box(self) -> PageBox:
        return self.view.box


@dataclass(frozen=True)
class LegendItem:
    """One column of a legend."""

    name: str
    box: PageBox
    entries: tuple[MapLayer, ...]
    pt: float
    swatch: tuple[float, float]
    gap: float


@dataclass(frozen=True)
class ScaleBarItem:
    name: str
    box: PageBox
    map_name: str
    segment_ft: float
    segments: int
    bar_height: float
    pt: float


@dataclass(frozen=True)
class NorthArrowItem:
    name: str
    box: PageBox
    map_name: str
    degrees: float  # clockwise from the top of the map


@dataclass(frozen=True)
class PhotoItem:
    name: str
    box: PageBox
    image: bytes  # a JPEG, or SVG


LayoutItem = (
    TextItem | PhotoItem | LineItem | TableItem | MapItem | LegendItem | ScaleBarItem | NorthArrowItem
)


@dataclass(frozen=True)
class LayoutPage:
    width: float
    height: float
    items: tuple[LayoutItem, ...]
    template_page: int | None = None  # the page of an office's template whose other items go here too
    title: str = ""
