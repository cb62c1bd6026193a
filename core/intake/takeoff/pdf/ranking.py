"""Which of a page's shapes are likeliest to be the lot, the limits of disturbance, or a stated surface."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from ....model.sheets import POINTS_PER_INCH
from ....model.takeoff import DEFAULT_SIZE_PT, Tool
from ..stated_areas import StatedArea
from ..topics import BEARING, Topic, label_topic, layer_topic
from .page_content import PageContent
from .search import PageCandidate
from .selection import margins_reached

_LOT_LINE = re.compile(r"(?i)\b(?:(?:lot|property|parcel|site)\W+(?:line|boundary)|p/l)\b")
_BUILDING_PLAN = re.compile(
    r"(?i)\b(?:(?:floor|ceiling|framing|foundation|roof|level)\W+plan"
    r"|(?:bed|bath|living |dining )room|kitchen)"
)
_SITE_PLAN = re.compile(r"(?i)\b(?:(?:site|plot|grading|landscape|control)\W+plan|survey)\b")
_FINEST_FEET_PER_INCH = 10  # a building's own plans are at 8 or less
_SMALLEST_LOT_SQFT, _SMALLEST_LOT_SHARE = 2_000, 0.01  # of the page
_LABEL_REACH = 4  # in letter heights
_MOST_WEIGHED, _MEANT_SIDE = 300, 0.5


class RankedShape(NamedTuple):
    score: float
    candidate: PageCandidate
    reasons: tuple[str, ...]


def rank_shapes(
    page: PageContent,
    candidates: Sequence[PageCandidate],
    topic: Topic,
    stated: Sequence[StatedArea],
    feet_per_inch: float | None,
) -> list[RankedShape]:
    """The shapes that something shows to be of a topic, best first. `stated` are the topic's known areas."""
    sqft_per_sq_pt, ranked = ((feet_per_inch or 0) / POINTS_PER_INCH) ** 2, []
    plain = sorted((item for item in candidates if item.penalty < 1), key=lambda item: -item.shape.area)
    words = "\n".join(text.words for text in page.texts)
    is_building = bool(_BUILDING_PLAN.search(words)) and not _SITE_PLAN.search(words)
    for place, item in enumerate(plain):
        sqft = item.shape.area * sqft_per_sq_pt
        agrees = bool(sqft) and any(area.agrees_with(sqft) for area in stated)
        is_outline = item.tool is Tool.OUTLINE
        is_weighed = is_outline and topic in (Topic.LOT, Topic.LIMITS) and (agrees or place < _MOST_WEIGHED)
        cues = tuple(_cues(page, item, topic)) if is_weighed else ()
        score = 3 * agrees + 1.5 * len(cues) - item.penalty
        if topic is Topic.LOT:
            if (
                margins_reached(item.shape, page) > 1 and not (agrees or cues)
            ) or item.closed_side is not None:
                continue
            width_pt = (page.pens[item.pen_or_color].width_pt or 1) if is_outline else 0
            score += item.shape.area / plain[0].shape.area + min(width_pt, 2) / 2
            is_likely = agrees or (is_weighed and _looks_like_a_lot(page, item, feet_per_inch, bool(stated)))
            is_likely = is_likely and not is_building
        elif topic is Topic.LIMITS and item.closed_side is not None:
            score, is_likely = score + item.closed_side, agrees or item.closed_side >= _MEANT_SIDE
        else:
            is_likely = agrees
        if cues or is_likely:
            closing = () if item.closed_side is None else ("closed along the lot line",)
            ranked.append(RankedShape(score, item, (*closing, *cues)))
    return sorted(ranked, key=lambda shape: -shape.score)


def _looks_like_a_lot(
    page: PageContent, item: PageCandidate, feet_per_inch: float | None, has_lot_area: bool
) -> bool:
    """Whether an outline that nothing names is large enough, and drawn as a site plan's are."""
    width, height = page.pdf_page.size
    if item.shape.area < _SMALLEST_LOT_SHARE * width * height:
        return False
    if not feet_per_inch:
        return has_lot_area or item.size_pt > DEFAULT_SIZE_PT
    sqft = item.shape.area * (feet_per_inch / POINTS_PER_INCH) ** 2
    return feet_per_inch >= _FINEST_FEET_PER_INCH and sqft >= _SMALLEST_LOT_SQFT


def _cues(page: PageContent, item: PageCandidate, topic: Topic) -> Iterator[str]:
    """What an outline's layer, and the lettering along it, say for its being of a topic."""
    edge = item.shape.boundary
    if any(page.layers):
        lines = page.line_tree.query(edge, "dwithin", 0.01)
        lines = lines[page.pen_of[lines] == item.pen_or_color]
        lengths = np.bincount(page.layer_of[lines], shapely.length(page.lines[lines]), 1)
        if layer_topic(layer := page.layers[int(lengths.argmax())]) is topic and len(lines):
            yield f"it is on the layer '{layer}'"
    near = page.text_tree.query(edge, "dwithin", POINTS_PER_INCH / 2)
    texts = zip(near.tolist(), shapely.distance(page.text_tree.geometries[near], edge), strict=True)
    beside = [
        page.texts[index].words for index, away in texts if away <= _LABEL_REACH * page.texts[index].height
    ]
    is_label = _LOT_LINE.search if topic is Topic.LOT else lambda words: label_topic(words) is topic
    if label := next(filter(is_label, beside), None):
        yield f'it is labeled "{label[:60]}"'
    if topic is Topic.LOT and sum(bool(BEARING.search(words)) for words in beside) > 1:
        yield "bearings are written along it"
