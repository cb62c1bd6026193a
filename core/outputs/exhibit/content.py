"""What an exhibit says and shows, before it is put on any paper."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from pathlib import Path

from shapely.geometry.base import BaseGeometry

from ...model.review import Review
from ..maps.scene import MapLayer
from ..photos import Photo
from ..tables.table import Table
from ..takeoff import SheetOverlay


@dataclass(frozen=True)
class TitleBlockFields:
    """What the title block needs that a review does not know."""

    number: str = "1"
    hearing: date | None = None
    preparer: str = ""
    office: str = ""
    imagery: str = ""  # the name of a layer drawn underneath


class TextKind(StrEnum):
    """The kinds of text on a map."""

    FINDING = "finding"  # a number in a disc
    SQUARE = "square"  # a letter or a lot's name in one
    NOTE = "note"  # words at the end of a leader
    DIMENSION = "figure"  # a dimension
    MATCH_LINE = "match"  # at the top of a match line
    WATER = "water"
    ROAD = "road"
    CONTOUR = "contour"


@dataclass(frozen=True)
class Callout:
    """Text to put on a map, and the shape that it names."""

    kind: TextKind
    text: str
    shape: BaseGeometry
    is_keyed_to_row: bool = False  # shown only on the page that has its row
    is_required: bool = False  # a name that takes a leader where it cannot lie along its line


class ParagraphStyle(StrEnum):
    BODY = "body"
    HEADING = "heading"
    ASIDE = "aside"
    DECISION = "decision"


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: ParagraphStyle = ParagraphStyle.BODY


def heading(text: str) -> Paragraph:
    return Paragraph(text, ParagraphStyle.HEADING)


def aside(text: str) -> Paragraph:
    return Paragraph(text, ParagraphStyle.ASIDE)


@dataclass(frozen=True)
class Inset:
    """An enlarged detail of a map, with its caption."""

    mark: str
    title: str
    caption: str
    center: tuple[float, float]
    span_ft: float
    layers: tuple[MapLayer, ...]
    dimensions: tuple[Callout, ...]


@dataclass(frozen=True)
class Insets:
    members: tuple[Inset, ...]


Block = Paragraph | Table | Insets | Photo


@dataclass(frozen=True)
class ExhibitSheet:
    """One subject of an exhibit: a map and its text. It may take several pages."""

    key: str
    title: str
    focus: BaseGeometry  # the ground that the map must show
    layers: tuple[MapLayer, ...]  # from the bottom up
    callouts: tuple[Callout, ...]
    blocks: tuple[Block, ...]
    terrain: Path | None = None  # for shaded relief and contours
    abridged_blocks: tuple[Block, ...] = ()  # used in place of the blocks where that saves a page
    web_blocks: tuple[Block, ...] = ()  # used in their place on the web page, which has room for more
    overlay: SheetOverlay | None = None  # the applicant's sheet, to lie under the map
    backdrop: Path | None = None  # its picture, once it is written as a raster


@dataclass(frozen=True)
class Locator:
    """The small map that shows where the site is."""

    caption: str
    focus: BaseGeometry
    layers: tuple[MapLayer, ...]
    shows_frame: bool  # near enough for the outline of a sheet's map to be seen


@dataclass(frozen=True)
class Exhibit:
    words: Mapping[str, str]  # by the title block's slots
    review: Review  # without its layers
    opening: tuple[Paragraph, ...]  # what is to be decided
    ground: BaseGeometry  # the site and the work
    locator: Locator
    sheets: tuple[ExhibitSheet, ...]
