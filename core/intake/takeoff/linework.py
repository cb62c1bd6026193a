"""What a person sees in a drawing, whatever its format: lines, filled areas, text and leaders."""

import math
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import shapely
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from ...base.arrays import Geometries, GeometryArray
from ...base.progress import Progress

_LETTER_WIDTH = 0.85  # of its height, with the space beside it
_LINE_PITCH = 5 / 3


@dataclass(frozen=True)
class Text:
    words: str  # its lines are parted by newlines
    box: Polygon  # about where it is written: the corners run counterclockwise from the lower left
    height: float  # of a letter
    angle_degrees: float = 0.0
    layer: str = ""

    @property
    def wrapped(self) -> str:
        """Its paragraphs, broken at about the width of its box."""
        start, end = self.box.exterior.coords[:2]
        letters = max(round(1.25 * math.dist(start, end) / (self.height * _LETTER_WIDTH)), 1)
        lines = self.words.split("\n")
        return "\n".join(textwrap.fill(line, letters, break_long_words=False) for line in lines)

    def scale(self, factor: float) -> "Text":
        return replace(self, box=scale_shapes(self.box, factor), height=self.height * factor)


@dataclass(frozen=True)
class Leader:
    line: LineString  # from the arrow's tip
    words: str = ""  # where the leader holds its own


@dataclass(frozen=True)
class DrawingText:
    texts: tuple[Text, ...] = ()
    leaders: tuple[Leader, ...] = ()
    paper_space_texts: tuple[Text, ...] = ()  # in the title blocks, whose coordinates are not the plan's
    dimensions: tuple[tuple[str, float], ...] = ()  # the words that each shows, and the length that it spans


@dataclass(frozen=True)
class Linework:
    """All that shows in a drawing, in its own coordinates. A format with no layers may group by pen."""

    lines: Mapping[str, GeometryArray]  # by layer
    fills: Mapping[str, GeometryArray]  # by layer; each is one hatch, in all its parts
    text: DrawingText = DrawingText()
    units: str | None = None  # what its header claims
    omissions: tuple[str, ...] = ()  # sentences on what could not be shown
    painted_over: Mapping[str, BaseGeometry] = field(default_factory=dict)  # of each layer's areas
    model_space: "Linework | None" = None  # without layouts and wipeouts, where they change anything

    @property
    def shapes(self) -> GeometryArray:
        return np.concatenate([np.empty(0, object), *self.lines.values(), *self.fills.values()])

    def scale(self, factor: float) -> "Linework":
        if factor == 1:
            return self
        texts = tuple(text.scale(factor) for text in self.text.texts)
        leaders = tuple(Leader(scale_shapes(old.line, factor), old.words) for old in self.text.leaders)
        lines = {layer: scale_shapes(shapes, factor) for layer, shapes in self.lines.items()}
        fills = {layer: scale_shapes(shapes, factor) for layer, shapes in self.fills.items()}
        painted = {layer: scale_shapes(shape, factor) for layer, shape in self.painted_over.items()}
        text = replace(self.text, texts=texts, leaders=leaders)
        return replace(self, lines=lines, fills=fills, text=text, painted_over=painted)


@dataclass(frozen=True, eq=False)
class Drawing:
    """A whole CAD drawing. It is read only when asked for, and only while its submission is open."""

    sha256: str
    read_linework: Callable[[Progress], Linework]
    read_text: Callable[[], DrawingText]


def scale_shapes(shapes: Geometries, factor: float) -> Geometries:
    """The shapes scaled about the origin."""
    return shapes if factor == 1 else shapely.transform(shapes, lambda points: points * factor)


def estimate_text_size(words: str, height: float) -> tuple[float, float]:
    """About how wide and tall a text is. Its font is seldom at hand."""
    lines = words.split("\n")
    return max(map(len, lines)) * height * _LETTER_WIDTH, height * (1 + _LINE_PITCH * (len(lines) - 1))
