"""The scores that a drawing's shapes gather, and the first choices that are clear enough to propose."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import SupportsInt

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....gis.faces import GAP_FT
from ....gis.shapes import intersection, union
from ....model.plan import IMPERVIOUS_ROLES, Role
from ...layers.markings import MARK_WIDTHS_FT
from ...layers.names import standard_words
from ..candidates import CandidateKind
from ..stated_areas import StatedArea
from ..topics import Topic, label_topic
from .found import WHOLE_METHODS, FindMethod, FoundShape

_LEAST_SCORE = 5.5  # more than any one cue gives
_LEAST_LEAD = 1.0
_SAME_SHARE = 0.99


@dataclass(frozen=True)
class RankedShape:
    """A shape, with its score and the reasons for it."""

    item: FoundShape
    score: float
    own_score: float  # before it was moved down as another's near twin
    reasons: tuple[str, ...]
    is_doubted: bool  # something speaks against it
    labels: tuple[str, ...]  # the statement of its area, or else those in it that name a surface
    is_stated: bool
    surface: str = ""

    @property
    def shape(self) -> BaseGeometry:
        return self.item.shape


Ranking = Mapping[CandidateKind, list[RankedShape]]


class Scores:
    def __init__(self, count: int) -> None:
        self.scores = np.zeros(count)
        self.reasons: dict[int, list[str]] = defaultdict(list)
        self.stated: dict[int, StatedArea] = {}
        self.doubted: set[int] = set()

    def add(self, indexes: Iterable[SupportsInt], score: float, reason: str = "") -> None:
        for index in map(int, indexes):
            self.scores[index] += score
            if score < 0:
                self.doubted.add(index)
            if reason:
                self.reasons[index].append(reason)

    def best(self, count: int) -> list[int]:
        return list(map(int, np.argsort(-self.scores.round(6), kind="stable")[:count]))


def propose(ranking: Ranking) -> Mapping[Role | None, Sequence[RankedShape]]:
    """The shapes for each role that is clear. Under None are surfaces not said to be existing or proposed."""
    limits, site = _limits(ranking[CandidateKind.DISTURBED]), _clear_first(ranking[CandidateKind.SITE])
    if site and limits and _share_in(union(rank.shape for rank in limits), site[0].shape) < 0.7:
        site = []  # it may be only one of several lots
    proposal: dict[Role | None, list[RankedShape]] = {Role.SITE: site, Role.DISTURBED: limits}
    for rank in _surfaces(ranking[CandidateKind.IMPERVIOUS], site[0].shape) if site else ():
        phase = _phase(rank)
        # Only what is called proposed may lie on what is called existing.
        roles = (phase, None) if phase else (*IMPERVIOUS_ROLES, None)
        taken = [other.shape for role in roles for other in proposal.get(role, ())]
        if _share_in(rank.shape, union(taken)) < 0.5:
            proposal.setdefault(phase, []).append(rank)
    return {role: ranks for role, ranks in proposal.items() if ranks}


def _share_in(shape: BaseGeometry, other: BaseGeometry) -> float:
    return float(intersection(shape, other).area / shape.area)


def _clear_first(ranks: Sequence[RankedShape]) -> list[RankedShape]:
    """The first shape alone, if it scores well and no different one comes near."""
    if not ranks or ranks[0].score < _LEAST_SCORE or ranks[0].item.method is FindMethod.OPEN_LINE:
        return []
    first, *rest = ranks
    rivals = (rank.shape for rank in rest if rank.own_score > first.score - _LEAST_LEAD)
    shares = (min(_share_in(rival, first.shape), _share_in(first.shape, rival)) for rival in rivals)
    return [first] if all(share > _SAME_SHARE for share in shares) else []


def _limits(ranks: Sequence[RankedShape]) -> list[RankedShape]:
    """The clear first limits, with any outlines on their layer that stand apart from them."""
    apart: list[RankedShape] = []
    for rank in ranks[1:]:
        taken = union(other.shape for other in (ranks[0], *apart))
        if Topic.LIMITS not in rank.item.topics or rank.is_doubted or _share_in(rank.shape, taken) > 0.5:
            continue
        found = rank.item
        if found.shape.area < MARK_WIDTHS_FT[1] ** 2 and taken.boundary.dwithin(found.shape.centroid, GAP_FT):
            continue  # a corner mark
        if found.method in WHOLE_METHODS and len(found.layers) == 1 and found.gap_ft <= GAP_FT:
            apart.append(rank)
        elif not rank.shape.intersects(taken):
            return []  # more may be disturbed, and its outline is not clear
    first = _clear_first([rank for rank in ranks if rank not in apart])
    return [*first, *apart] if first else []


def _surfaces(ranks: Sequence[RankedShape], site: BaseGeometry) -> Iterator[RankedShape]:
    """The shapes on the site that are drawn whole, and are called impervious by a layer or a label."""
    for rank in ranks:
        is_hatch = FindMethod.HATCH in rank.item.methods
        is_a_building = any(label_topic(label) is Topic.BUILDING for label in rank.labels)
        is_named = not rank.item.topics.isdisjoint((Topic.BUILDING, Topic.PAVING))
        is_called = is_named or is_a_building or (is_hatch and rank.labels)
        is_drawn = rank.item.methods & WHOLE_METHODS and not rank.item.gap_ft
        # New pavement counts on to the street. Of the old, the street's own does not.
        is_whole = rank.is_stated or _phase(rank) is Role.IMPERVIOUS_PROPOSED
        if is_whole and not rank.is_stated and rank.item.method is FindMethod.CLIPPED:
            continue
        least_share = 0.5 if is_whole else _SAME_SHARE
        if is_called and is_drawn and not rank.is_doubted and _share_in(rank.shape, site) > least_share:
            # An outline around others may be a setback line, or a curb with islands.
            smaller = (other.shape for other in ranks if other.shape.area < 0.8 * rank.shape.area)
            is_plain = is_hatch or not any(shapely.contains_properly(rank.shape, inner) for inner in smaller)
            if is_plain and "removed" not in _words(rank):
                yield rank


def _words(rank: RankedShape) -> set[str]:
    return {word for name in (*rank.item.main_layers, *rank.labels) for word in standard_words(name)}


def _phase(rank: RankedShape) -> Role | None:
    words = _words(rank)
    is_existing, is_proposed = "existing" in words, bool(words & {"proposed", "prop"})
    if is_existing == is_proposed:
        return None
    return Role.IMPERVIOUS_EXISTING if is_existing else Role.IMPERVIOUS_PROPOSED
