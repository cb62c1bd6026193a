"""Which of a drawing's shapes are likeliest to be the lot, the limits and the impervious areas, and why.

Each cue adds to a shape's score. The scores only order what is offered: none is ever measured unasked.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import SupportsInt

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....base.arrays import BoolArray
from ....gis.faces import SMALLEST_SQFT
from ....gis.shapes import EMPTY, intersection, union
from ...layers.names import surface_kind
from ...layers.off_plan import is_congruent
from ...layers.source import geometry_array
from ..candidates import CandidateKind
from ..legends import find_swatches
from ..linework import Linework
from ..stated_areas import StatedArea, find_stated_areas
from ..topics import Topic, layer_topic
from .cues import TextCues, quote_label
from .search import DistinctShape, FindMethod, FoundShape


@dataclass(frozen=True)
class RankedShape:
    """A shape, with its score and the reasons for it."""

    item: DistinctShape
    score: float
    own_score: float  # before it was moved down as another's near twin
    reasons: tuple[str, ...]
    is_doubted: bool  # something speaks against it
    labels: tuple[str, ...]  # those in it that name a surface
    surface: str = ""

    @property
    def shape(self) -> BaseGeometry:
        return self.item.found.shape


Ranking = Mapping[CandidateKind, list[RankedShape]]

MAX_CANDIDATES = {CandidateKind.SITE: 10, CandidateKind.DISTURBED: 10, CandidateKind.IMPERVIOUS: 40}
_SHORTLIST = 150  # shapes whose overlaps are worked out
_OTHER_LOTS = 20
_SAME_AS_PARCEL = 0.03  # a tax map is no survey
_SURFACES = (Topic.BUILDING, Topic.PAVING)
_HATCHED = {FindMethod.HATCH, FindMethod.HATCH_PART, FindMethod.TOUCHING_HATCHES, FindMethod.HATCH_OUTER_EDGE}
_SMALLEST_LOT_SQFT, _SMALLEST_LIMITS_SQFT = 2_000, 400
_SMALLEST_NAMED_SQFT = 150  # less may be the box around the label
_ANOTHER_SHEET_FT = 100.0
_SURE_SCORE = 4.0  # a score that takes a name and more, or a stated area
_NAME_SCORES: dict[CandidateKind, dict[Topic, float]] = {
    CandidateKind.SITE: {Topic.LOT: 3.5, Topic.OTHER: 0, Topic.BORDER: 0},
    CandidateKind.DISTURBED: {Topic.LIMITS: 5, Topic.EROSION: 2, Topic.OTHER: 0, Topic.LOT: 0},
    CandidateKind.IMPERVIOUS: {Topic.BUILDING: 2.5, Topic.PAVING: 2, Topic.OTHER: 0},
}
_OTHER_NAME_SCORE = -2.5
_NAME_MEANINGS = {
    Topic.LOT: "property lines",
    Topic.LIMITS: "limits of disturbance",
    Topic.EROSION: "erosion control or grading",
    Topic.BUILDING: "buildings",
    Topic.PAVING: "paving",
}


class _Scores:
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


def rank_shapes(pool: list[DistinctShape], linework: Linework, parcel: BaseGeometry | None) -> Ranking:
    """The best shapes of each kind, in order. `pool` gains the parts on the lot of surfaces that leave it."""
    if not pool:
        return {kind: [] for kind in CandidateKind}
    stated = find_stated_areas(linework.text)
    ranker = _Ranker(pool, linework, stated)
    limits = ranker.limits()
    sites = ranker.sites(limits, parcel)
    lot = pool[sites.best(1)[0]].found.shape if sites.scores.max() >= _SURE_SCORE / 2 else None
    lists = {CandidateKind.SITE: ranker.rank(CandidateKind.SITE, sites)}
    lists[CandidateKind.DISTURBED] = ranker.rank_limits(limits, sites, lot)
    if lot is not None and (parts := ranker.parts_on(lot)):
        pool += parts
        ranker = _Ranker(pool, linework, stated)
    return lists | {CandidateKind.IMPERVIOUS: ranker.rank(CandidateKind.IMPERVIOUS, ranker.surfaces(lot))}


def parts_on_other_lots(pool: list[DistinctShape], linework: Linework) -> list[DistinctShape]:
    """The parts of surfaces on each shape that could be taken for the lot."""
    if not pool:
        return []
    ranker = _Ranker(pool, linework, find_stated_areas(linework.text))
    lots = ranker.sites(ranker.limits(), None).best(_OTHER_LOTS)
    return [part for index in lots for part in ranker.parts_on(pool[index].found.shape)]


def _penalty(found: FoundShape) -> float:
    """The penalty for gaps, and for mixed layers, which often enclose an area by chance."""
    # But they seldom meet both ends of an open line by chance.
    by_chance = 0 if found.method is FindMethod.CLOSED_BY_LINE else min(max(len(found.layers) - 1, 0), 3)
    return by_chance + 0.1 * min(found.gap_ft, 6) + 0.9 * (found.gap_ft > 6)


class _Ranker:
    def __init__(self, pool: list[DistinctShape], linework: Linework, stated: Sequence[StatedArea]) -> None:
        self._pool = list(pool)
        self._shapes = geometry_array([item.found.shape for item in pool])
        self._areas = shapely.area(self._shapes)
        self._cues = TextCues(linework, self._shapes, stated)
        self._is_swatch = find_swatches(self._shapes, linework.text.texts)
        is_whole = self._found_by(FindMethod.OUTLINE, FindMethod.HATCH, FindMethod.OUTER_EDGE)
        is_large = self._areas >= _SMALLEST_NAMED_SQFT
        self._surface_labels = self._cues.labels_inside(_SURFACES, is_whole & is_large)
        west, south, east, north = shapely.bounds(self._shapes).T
        is_rectangle = self._areas > 0.995 * ((east - west) * (north - south))
        self._is_frame = is_rectangle & (self._cues.share_of_text() > 0.3)

    def _found_by(self, *methods: FindMethod) -> BoolArray:
        return np.array([not item.methods.isdisjoint(methods) for item in self._pool])

    def _base_scores(self, kind: CandidateKind, topics: Sequence[Topic]) -> _Scores:
        """First scores, from layer names, stated areas and the way of finding."""
        scoreboard, names = _Scores(len(self._pool)), _NAME_SCORES[kind]
        for index, item in enumerate(self._pool):
            named = {names.get(layer_topic(name), _OTHER_NAME_SCORE): name for name in reversed(item.layers)}
            score = max(named, default=0)
            scoreboard.scores[index] = score - _penalty(item.found)
            if score > 0:
                meaning = _NAME_MEANINGS[layer_topic(named[score])]
                scoreboard.reasons[index].append(f"'{named[score]}' is a name for {meaning}")
            elif self._is_frame[index]:
                scoreboard.add([index], -4, "it may be the sheet's border")
        scoreboard.stated = self._cues.stated_areas([Topic.OTHER]) | self._cues.stated_areas(topics)
        for index, area in scoreboard.stated.items():
            miss = abs(self._areas[index] - area.sqft) / area.tolerance_sqft
            suits_a_lot = area.is_acres and kind is CandidateKind.SITE
            score = 4.5 if area.topic in topics else 3 if suits_a_lot else 1.5
            scoreboard.add([index], score - miss, f'the sheet states "{area.quote}"')
        return scoreboard

    def _boundary_scores(self, kind: CandidateKind, topic: Topic, smallest_sqft: float) -> _Scores:
        """Scores for a kind that is one boundary: a lot, or limits of disturbance."""
        scoreboard = self._base_scores(kind, [topic])
        for index, words in self._cues.edges_pointed_at(topic).items():
            scoreboard.add([index], 3, f"an arrow from {quote_label(words)} points at its edge")
        is_whole = self._found_by(FindMethod.OUTLINE, FindMethod.OUTER_EDGE, FindMethod.CLOSED_BY_LINE)
        is_holed = np.array([item.found.method is FindMethod.FACE_WITH_HOLES for item in self._pool])
        scoreboard.scores += 0.7 * is_whole - 3 * (self._areas < smallest_sqft) - 2 * is_holed
        scoreboard.scores += 0.3 * np.log10(np.minimum(self._areas, 1e6) / smallest_sqft)
        scoreboard.add(np.flatnonzero(self._is_swatch), -6, "it may be a legend's swatch")
        return scoreboard

    def limits(self) -> _Scores:
        return self._boundary_scores(CandidateKind.DISTURBED, Topic.LIMITS, _SMALLEST_LIMITS_SQFT)

    def sites(self, limits: _Scores, parcel: BaseGeometry | None) -> _Scores:
        scoreboard = self._boundary_scores(CandidateKind.SITE, Topic.LOT, _SMALLEST_LOT_SQFT)
        for index, labels in self._cues.labels_inside([Topic.LOT]).items():
            if not self._is_frame[index]:
                score = 1 if len(labels) < 3 else 0.3
                scoreboard.add([index], score, f"{quote_label(labels[0])} is written in it")
        bearings = self._cues.bearing_counts()
        for index in np.flatnonzero(bearings > 1).tolist():
            scoreboard.add([index], 0.5 * min(bearings[index], 4), "surveyed bearings run along it")
        if parcel:
            scoreboard.add(self._like(parcel), 4, "it matches the county's parcel")
        work = self._shapes[limits.best(1)[0]] if limits.scores.max() >= _SURE_SCORE else EMPTY
        built = self._built_points()
        shortlist = scoreboard.best(_SHORTLIST)
        for index, share in zip(shortlist, self._cues.share_of_lines(shortlist), strict=True):
            shape = self._shapes[index]
            if self._is_frame[index] and scoreboard.scores[index] < 0:
                continue
            reason = "most of what is drawn lies in it" if share > 0.5 else ""
            scoreboard.add([index], 2 * min(share, 0.4), reason)  # neighbors' lots are drawn nearly bare
            if not work.is_empty and shape is not work and intersection(shape, work).area > 0.7 * work.area:
                scoreboard.add([index], 2, "it holds the likeliest limits of disturbance")
            if held := len(built.query(shape, "contains")):
                scoreboard.add([index], 1 + 0.1 * np.log10(held), "it holds buildings or paving")
        self._penalize_copies(scoreboard)
        return scoreboard

    def _like(self, parcel: BaseGeometry) -> list[int]:
        """The shapes of a parcel's size and form. If any lies on the parcel, only those."""
        alike = [
            index for index, shape in enumerate(self._shapes) if is_congruent(shape, parcel, _SAME_AS_PARCEL)
        ]
        return [index for index in alike if self._shapes[index].contains(parcel.point_on_surface())] or alike

    def _built_points(self) -> shapely.STRtree:
        is_named = [any(layer_topic(layer) in _SURFACES for layer in item.layers) for item in self._pool]
        is_labeled = [index in self._surface_labels for index in range(len(self._pool))]
        is_built = is_named | (is_labeled & self._found_by(*_HATCHED))
        return shapely.STRtree(shapely.point_on_surface(self._shapes[is_built]))

    def _penalize_copies(self, scoreboard: _Scores) -> None:
        """Lower the scores of shapes on another sheet's copy of the likeliest lot."""
        first, *rest = scoreboard.best(_SHORTLIST)
        best = self._shapes[first]
        alike = (shape for shape in self._shapes[rest] if is_congruent(shape, best, 2e-3))
        copies = [shape for shape in alike if not shapely.dwithin(best, shape, _ANOTHER_SHEET_FT)]
        if 0 < len(copies) < 8:  # more are the lots of a plat
            is_on_copy = shapely.intersects(union(copies), self._shapes)
            on_copies = np.flatnonzero(is_on_copy & ~shapely.intersects(best, self._shapes))
            scoreboard.add(on_copies, -5, "it seems to be on another sheet's copy of the lot")

    def rank_limits(self, limits: _Scores, sites: _Scores, lot: BaseGeometry | None) -> list[RankedShape]:
        """Rank the limits of disturbance, favoring those on the likeliest lot."""
        if lot is not None:
            for index in limits.best(_SHORTLIST):
                if self._shapes[index] is not lot:
                    self._score_position(limits, index, lot, 0.5)
            (whole,) = sites.best(1)
            limits.add([whole], 0, "it is the likeliest lot, all of which may be disturbed")
            limits.scores[whole] = max(limits.scores[whole], _SURE_SCORE - 0.5)
        is_cued = np.array([bool(limits.reasons.get(index)) for index in range(len(self._pool))])
        limits.scores[~is_cued] -= 3
        return self.rank(CandidateKind.DISTURBED, limits)

    def _score_position(self, scoreboard: _Scores, index: int, lot: BaseGeometry, least: float) -> None:
        share = intersection(self._shapes[index], lot).area / self._areas[index]
        if share >= least:
            scoreboard.add([index], 1.5, "it lies on the likeliest lot")
        elif share < 0.05:
            scoreboard.add([index], -3, "it lies off the likeliest lot")

    def parts_on(self, lot: BaseGeometry) -> list[DistinctShape]:
        """The parts on the lot of the hatches and paving that run off it."""
        shapely.prepare(lot)
        parts = []
        for index in np.flatnonzero(shapely.overlaps(lot, self._shapes)).tolist():
            item = self._pool[index]
            if item.methods & _HATCHED or any(layer_topic(layer) is Topic.PAVING for layer in item.layers):
                part, whole_sqft = intersection(self._shapes[index], lot), self._areas[index]
                if max(SMALLEST_SQFT, 0.1 * whole_sqft) < part.area < 0.97 * min(whole_sqft, lot.area):
                    clipped = replace(item.found, shape=part, method=FindMethod.CLIPPED)
                    parts.append(replace(item, found=clipped))
        return parts

    def surfaces(self, lot: BaseGeometry | None) -> _Scores:
        scoreboard = self._base_scores(CandidateKind.IMPERVIOUS, _SURFACES)
        for index, labels in self._surface_labels.items():
            is_one_thing = len({surface_kind(label) for label in labels} - {None}) < 2
            scoreboard.add([index], 2 if is_one_thing else 0.7, f"{quote_label(labels[0])} is written in it")
        for index, words in self._cues.areas_pointed_at(_SURFACES).items():
            scoreboard.add([index], 1, f"an arrow from {quote_label(words)} points at it")
        scoreboard.scores += np.where(self._found_by(FindMethod.HATCH), 1.5, 0.7 * self._found_by(*_HATCHED))
        is_whole = self._found_by(FindMethod.OUTLINE, FindMethod.OUTER_EDGE, FindMethod.HATCH_OUTER_EDGE)
        scoreboard.scores += 0.7 * is_whole
        scoreboard.scores += np.log10(np.minimum(self._areas, 50_000) / 100)
        scoreboard.add(np.flatnonzero(self._is_swatch), -4, "it may be a legend's swatch")
        if lot is not None:
            is_off_lot = ~shapely.intersects(lot, self._shapes)
            scoreboard.scores -= 3 * is_off_lot + 5 * (self._areas > 0.8 * lot.area)
            for index in scoreboard.best(2 * _SHORTLIST):
                self._score_position(scoreboard, index, lot, 0.9)
        self._penalize_chance_matches(scoreboard)
        return scoreboard

    def _penalize_chance_matches(self, scoreboard: _Scores) -> None:
        """Lower the scores of shapes that match a stated area by chance, since it speaks of only one."""
        best_match: dict[StatedArea, int] = {}
        for index in scoreboard.best(_SHORTLIST):
            if (area := scoreboard.stated.get(index)) is None:
                continue
            likeliest = self._shapes[best_match.setdefault(area, index)]
            if intersection(self._shapes[index], likeliest).area < 0.5 * area.sqft:
                score = -3 if area.topic in _SURFACES else -1
                scoreboard.add([index], score, "another shape suits that figure better")

    def rank(self, kind: CandidateKind, scoreboard: _Scores) -> list[RankedShape]:
        """The best shapes in order, with a near twin of one already offered moved down."""
        waiting, scores, shapes = scoreboard.best(_SHORTLIST), scoreboard.scores, self._shapes
        chosen: list[RankedShape] = []
        own_scores = scores.copy()
        while waiting and len(chosen) < MAX_CANDIDATES[kind]:
            best = max(waiting, key=lambda index: round(float(scores[index]), 6))
            waiting.remove(best)
            if chosen and scores[best] < -1:
                break
            surface = self._surface(best) if kind is CandidateKind.IMPERVIOUS else ""
            verdict = float(scores[best]), float(own_scores[best]), tuple(scoreboard.reasons[best])
            labels = tuple(self._surface_labels.get(best, ()))
            chosen.append(
                RankedShape(self._pool[best], *verdict, best in scoreboard.doubted, labels, surface)
            )
            for index in waiting:
                least, most = sorted(self._areas[[best, index]])
                if least > 0.9 * most and intersection(shapes[best], shapes[index]).area > 0.9 * most:
                    scores[index] -= 2.5
        return chosen

    def _surface(self, index: int) -> str:
        """The kind of surface that a shape's layers and labels call it, where they agree."""
        layers = self._pool[index].layers
        kinds = {surface_kind(words) for words in (*layers, *self._surface_labels.get(index, ()))}
        kinds |= {"roof" for layer in layers if layer_topic(layer) is Topic.BUILDING}
        return str(kinds.pop()) if len(kinds := kinds - {None}) == 1 else ""
