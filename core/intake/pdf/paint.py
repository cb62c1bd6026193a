"""What a page's operators paint, before any of it is cut to its clip."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pypdf.generic import DictionaryObject

from ...model.takeoff import XY
from .operators import Operation
from .paths import Clip, Subpath


class Color(NamedTuple):
    components: tuple[
        float | str, ...
    ]  # red, green and blue; or the name of a pattern or an ink, and its strength
    opacity: float = 1.0

    @property
    def is_white(self) -> bool:
        return self.components == (1, 1, 1)


class Pen(NamedTuple):
    color: Color
    width_pt: float | None  # None for a line made of filled triangles


class Stroke(NamedTuple):
    points: Subpath
    pen: Pen
    clip: Clip


class Fill(NamedTuple):
    path: list[Subpath]
    is_even_odd: bool
    color: Color
    clip: Clip


@dataclass
class PageGraphics:
    """All that a page's operators paint."""

    strokes: list[Stroke] = field(default_factory=list)
    fills: list[Fill] = field(default_factory=list)  # the topmost last
    curve_points: list[XY] = field(default_factory=list)  # vertices that are no corners
    images: list[Subpath] = field(default_factory=list)
    # Text operations, by the resources that they need.
    text: list[tuple[DictionaryObject | None, list[Operation]]] = field(default_factory=list)
