"""Which of a page's shapes are likeliest to be the lot, the limits of disturbance, or a stated surface."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from ....model.sheets import POINTS_PER_INCH
from ....model.takeoff import DEFAULT_SIZE_PT, Tool
from ...layers.source import geometry_array
from ..candidates import SMALLEST_LOT_SQFT
from ..edge_labels import count_bearings, find_edge_labels
from ..legends import count_border_signs
from ..stated_areas import StatedArea
from ..topics import Topic, layer_topic
from .page_content import PageContent
from .search import PageCandidate
from .selection import margins_reached

_BUILDING_PLAN = re.compile(
    r"(?i)\b(?:(?:floor|ceiling|framing|foundation|roof|level)\W+plan"
    r"|(?:bed|bath|living |dining )room|kitchen)"
)
_SITE_PLAN = re.compile(r"(?i)\b(?:(?:site|plot|grading|landscape|control)\W+plan|survey)\b")
_FINEST_FEET_PER_INCH = 10  # a building's own plans are at 8 or less
_SMALLEST_LOT_SHARE = 0.01  # of the page
_MOST_WEIGHED, _MEANT_SIDE = 300, 0.45  # the limits around a lot's corner bend around half of it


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
    shapes = geometry_array([item.shape for item in plain])
    edges = shapely.boundary(shapes)
    labels = find_edge_labels(edges, page.lettering, topic) if topic in (Topic.LOT, Topic.LIMITS) else {}
    bearings = count_bearings(edges, page.lettering if topic is Topic.LOT else ())
    border_signs = count_border_signs(shapes, page.lettering if topic is Topic.LOT else ())
    for place, item in enumerate(plain):
        sqft = item.shape.area * sqft_per_sq_pt
        agrees = bool(sqft) and any(area.agrees_with(sqft) for area in stated)
        is_outline = item.tool is Tool.OUTLINE
        is_weighed = is_outline and topic in (Topic.LOT, Topic.LIMITS) and (agrees or place < _MOST_WEIGHED)
        cues = []
        if is_weighed:
            surveyed = "surveyed bearings run along it" if bearings[place] > 1 else ""
            cues = [cue for cue in (_layer_cue(page, item, topic), labels.get(place), surveyed) if cue]
        score = 3 * agrees + 1.5 * len(cues) - item.penalty
        if topic is Topic.LOT:
            may_be_border = (border_signs[place] > 1 or margins_reached(item.shape, page) > 1) and not cues
            if ((may_be_border or border_signs[place] > 2) and not agrees) or item.closed_side is not None:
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
    return feet_per_inch >= _FINEST_FEET_PER_INCH and sqft >= SMALLEST_LOT_SQFT


def _layer_cue(page: PageContent, item: PageCandidate, topic: Topic) -> str:
    """The reason that an outline's layer gives for its being of a topic, or nothing."""
    if not any(page.layers):
        return ""
    lines = page.line_tree.query(item.shape.boundary, "dwithin", 0.01)
    lines = lines[page.pen_of[lines] == item.pen_or_color]
    layer = page.layers[int(np.bincount(page.layer_of[lines], shapely.length(page.lines[lines]), 1).argmax())]
    return f"it is on the layer '{layer}'" if len(lines) and layer_topic(layer) is topic else ""
