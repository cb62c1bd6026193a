"""The areas that a sheet states in its own words."""

import cmath
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import shapely
from shapely.geometry.base import BaseGeometry

from ...gis.shapes import sqft, union
from ...gis.units import SQFT_PER_ACRE
from ...model.notes import Note
from ...model.plan import ROLE_LABELS, Role
from ..layers.names import standard_words
from .linework import DrawingText, Text
from .topics import Topic, label_topic

_NUMBER = r"(?<![\d.,/])(\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d*\.\d+|\d+)"
_UNIT = r"(s\.? ?f\b\.?|sq(?:uare|\.)? ?f(?:ee|oo)?t\b\.?|ft ?[2²])|(ac(?:res?)?\b\.?)"
_AREA = re.compile(rf"(?i){_NUMBER} ?(?:±|\+/-)? ?(?:{_UNIT})")
_A_RATE_OR_LIMIT = re.compile(
    r"(?i)\b(?:per|max\w*|min(?:imum)?|allow\w*|required|exceed\w*|than|every)\b|/ ?$"
)
_AGREES_WITHIN = 0.01
_ROW_REACH = 40  # in letter heights, from a table's figure back to its heading
_LONGEST_QUOTE = 70


@dataclass(frozen=True)
class StatedArea:
    """An area that a drawing or a sheet states, such as "Lot 2: 43,560 sq ft"."""

    quote: str  # as the sheet has them, shortened
    sqft: float
    topic: Topic
    role: Role | None  # where it is the total for one
    tolerance_sqft: float  # how far a shape may be from it and still be what it speaks of
    is_acres: bool = False
    text: Text | None = None  # None on a title block

    def agrees_with(self, sqft: float) -> bool:
        return abs(sqft - self.sqft) <= self.tolerance_sqft


def find_stated_areas(text: DrawingText) -> tuple[StatedArea, ...]:
    """Every area that the texts state, less rates and limits."""
    placed = _statements(text.texts, is_placed=True)
    return (*placed, *_statements(text.paper_space_texts, is_placed=False))


def nearest_total(stated: Iterable[StatedArea], role: Role, sqft: float) -> StatedArea | None:
    """The stated total for a role nearest to `sqft`. That of "new" surface, being only a part, comes last."""
    totals = [area for area in stated if area.role is role]
    totals.sort(key=lambda area: ("new" in area.quote.lower().split(), abs(area.sqft - sqft)))
    return totals[0] if totals else None


def compare_with_stated(
    stated: Sequence[StatedArea], shapes: Mapping[Role, Sequence[BaseGeometry]], what: str
) -> Iterator[Note]:
    """Notes that set each total that a "drawing" or a "sheet" states beside the one that was measured."""
    for role in (role for role in shapes if any(area.role is role for area in stated)):
        if area := nearest_total(stated, role, measured := sqft(union(shapes[role]))):
            text = f'The {what} states "{area.quote}". {ROLE_LABELS[role]} measures {measured:,} sq ft'
            miss = f"{abs(measured - area.sqft):,.0f} {'more' if measured > area.sqft else 'less'}"
            yield Note(f"{text}.") if area.agrees_with(measured) else Note(f"{text}, which is {miss}.", True)


def _statements(texts: Sequence[Text], is_placed: bool) -> Iterator[StatedArea]:
    tree = shapely.STRtree([text.box for text in texts])
    for text in texts:
        if not _AREA.search(text.words):
            continue
        before: list[str] = []
        for line in (" ".join(line.split()) for line in text.words.split("\n")):
            if not (matches := list(_AREA.finditer(line))):
                before.append(line)
                continue
            if not _has_words(line):
                heading = " ".join(before[-4:]) or _heading(text, texts, tree)
                line = f"{heading} {line}".strip()
            before = [] if _has_words(line) and ":" in line else before
            if not _A_RATE_OR_LIMIT.search(line):
                # An area given in acres too is the same area, more coarsely.
                in_feet = [match for match in matches if match[2]]
                for match in in_feet or matches:
                    yield _statement(line, match, text if is_placed else None)


def _has_words(line: str) -> bool:
    return re.search(r"[^\W\d]{3}", _AREA.sub("", line)) is not None


def _heading(figure: Text, texts: Sequence[Text], tree: shapely.STRtree) -> str:
    """The words that a bare figure follows: those before it in its row, or else just above it."""
    along = cmath.rect(figure.height, math.radians(figure.angle_degrees))
    start = complex(*figure.box.exterior.coords[0])
    for offset, step, reach in ((0.5j, -along, _ROW_REACH), (2, along * 1j, 3)):
        tail = start + along * offset
        ray = shapely.LineString([(end.real, end.imag) for end in (tail, tail + step * reach)])
        worded = [texts[index] for index in tree.query(ray, "intersects") if _has_words(texts[index].words)]
        if worded:
            nearest = min(worded, key=lambda text: text.box.distance(figure.box))
            return "" if _AREA.search(nearest.words) else " ".join(nearest.words.split())
    return ""


def _statement(line: str, match: re.Match[str], text: Text | None) -> StatedArea:
    unit = SQFT_PER_ACRE if match[3] else 1
    sqft = float(match[1].replace(",", "")) * unit
    rounding = unit * 0.5 * 10 ** -len(match[1].partition(".")[2])
    topic = label_topic(line)
    words = line if len(line) <= _LONGEST_QUOTE else f"...{line[-_LONGEST_QUOTE:].partition(' ')[2]}"
    slack = max(_AGREES_WITHIN * sqft, min(rounding, 0.05 * sqft))
    return StatedArea(words, sqft, topic, _total_for(line, topic), slack, bool(match[3]), text)


def _total_for(line: str, topic: Topic) -> Role | None:
    """The role whose total a line states, if any."""
    words = set(standard_words(line))
    if topic is Topic.PAVING and "impervious" in words and "removed" not in words:
        is_existing, is_proposed = "existing" in words, "proposed" in words
        if is_existing != is_proposed:
            return Role.IMPERVIOUS_EXISTING if is_existing else Role.IMPERVIOUS_PROPOSED
    return {Topic.LOT: Role.SITE, Topic.LIMITS: Role.DISTURBED}.get(topic)
