"""What an exhibit says and shows, before it is put on any paper."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from pathlib import Path

from shapely.geometry.base import BaseGeometry

from ...model.sheets import SheetPicture
from ..maps.scene import MapLayer
from ..tables.table import Table


@dataclass(frozen=True)
class Heading:
    """What the title block needs that a review does not know."""

    number: str = "1"
    hearing: date | None = None
    preparer: str = ""
    office: str = ""
    imagery: str = ""  # the name of a layer drawn underneath


class Lettering(StrEnum):
    """The kinds of text on a map."""

    FINDING = "finding"  # a number in a disc
    SQUARE = "square"  # a letter or a lot's name in one
    NOTE = "note"  # words at the end of a leader
    FIGURE = "figure"  # a dimension
    MATCH = "match"  # at the top of a match line
    WATER = "water"
    ROAD = "road"
    CONTOUR = "contour"


@dataclass(frozen=True)
class Callout:
    """Text to put on a map, and the shape that it names."""

    kind: Lettering
    text: str
    shape: BaseGeometry
    keyed: bool = False  # shown only on the page that has its row
    needed: bool = False  # a name that takes a leader where it cannot lie along its line


class Tone(StrEnum):
    """The styles of a paragraph."""

    BODY = "body"
    HEADING = "heading"
    ASIDE = "aside"
    DECISION = "decision"


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Tone = Tone.BODY


@dataclass(frozen=True)
class Inset:
    """An enlarged detail of a map, with its caption."""

    mark: str
    title: str
    words: str
    centre: tuple[float, float]
    span_ft: float
    drawn: tuple[MapLayer, ...]
    dimensions: tuple[Callout, ...]


@dataclass(frozen=True)
class Insets:
    members: tuple[Inset, ...]


Block = Paragraph | Table | Insets


@dataclass(frozen=True)
class Sheet:
    """One subject of an exhibit: a map and its text. It may take several pages."""

    key: str
    title: str
    focus: BaseGeometry  # the ground that the map must show
    drawn: tuple[MapLayer, ...]  # from the bottom up
    callouts: tuple[Callout, ...]
    blocks: tuple[Block, ...]
    terrain: Path | None = None  # for shaded relief and contours
    abridged: tuple[Block, ...] = ()  # used in place of the blocks where that saves a page
    picture: SheetPicture | None = None  # the applicant's sheet, to lie under the map
    backdrop: Path | None = None  # that picture, once it is written as a raster


@dataclass(frozen=True)
class Locator:
    """The small map that shows where the site is."""

    caption: str
    focus: BaseGeometry
    drawn: tuple[MapLayer, ...]
    shows_frame: bool  # near enough for the outline of a sheet's map to be seen


@dataclass(frozen=True)
class Exhibit:
    words: Mapping[str, str]  # by the title block's slots
    located: bool
    ground: BaseGeometry  # the site and the work
    locator: Locator
    sheets: tuple[Sheet, ...]
