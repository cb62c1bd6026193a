"""Which of a drawing's shapes are likeliest to be the lot, the limits and the impervious areas, and why.

Each cue adds to a shape's score. The scores only order what is offered: none is ever measured unasked.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....base.arrays import BoolArray, GeometryArray
from ....gis.faces import SMALLEST_SQFT
from ....gis.shapes import EMPTY, intersection, union
from ...layers.names import phase_in_name, surface_kind
from ...layers.off_plan import is_congruent
from ...layers.outlines import points_along
from ...layers.source import geometry_array
from ..candidates import SMALLEST_LOT_SQFT, CandidateKind
from ..closing import share_curled_around
from ..lettering import count_bearings, count_border_signs, find_edge_labels, find_swatches, quote_label
from ..linework import Linework
from ..stated_areas import StatedArea, find_stated_areas
from ..topics import Topic, layer_topic
from .cues import TextCues
from .found import HATCH_METHODS, WHOLE_METHODS, FindMethod, FoundShape, parts_on, parts_seen
from .scores import RankedShape, Ranking, Scores

MAX_CANDIDATES = {CandidateKind.SITE: 10, CandidateKind.DISTURBED: 10, CandidateKind.IMPERVIOUS: 40}
_SHORTLIST = 150  # shapes whose overlaps are worked out
_OTHER_LOTS = 20
_LIKE_PARCEL = 0.03  # a tax map is no survey
_SURFACES = (Topic.BUILDING, Topic.PAVING)
_SMALLEST_LIMITS_SQFT, _PROBES = 400, 200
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


def rank_shapes(pool: list[FoundShape], linework: Linework, parcel: BaseGeometry | None) -> Ranking:
    """The best shapes of each kind. `pool` gains surfaces as they show, and as they lie on the lot."""
    if not pool:
        return {kind: [] for kind in CandidateKind}
    stated = find_stated_areas(linework.text)
    ranker = _Ranker(pool, linework, stated)
    limits = ranker.limits()
    sites = ranker.sites(limits, parcel)
    lot = pool[sites.best(1)[0]].shape if sites.scores.max() >= _SURE_SCORE / 2 else None
    lists = {CandidateKind.SITE: ranker.rank(CandidateKind.SITE, sites)}
    lists[CandidateKind.DISTURBED] = ranker.rank_limits(limits, sites, lot)
    count = len(pool)
    pool += parts_on(lot, pool) if lot is not None else []
    seen = parts_seen(pool, linework)
    pool += [item for item in seen.values() if item.shape.area >= SMALLEST_SQFT]
    ranker = _Ranker(pool, linework, stated) if len(pool) > count else ranker
    surfaces = ranker.surfaces(lot)
    surfaces.add(seen, -np.inf)
    return lists | {CandidateKind.IMPERVIOUS: ranker.rank(CandidateKind.IMPERVIOUS, surfaces)}


def parts_on_other_lots(pool: list[FoundShape], linework: Linework) -> list[FoundShape]:
    """The parts of surfaces on each shape that could be taken for the lot."""
    if not pool:
        return []
    ranker = _Ranker(pool, linework, find_stated_areas(linework.text))
    lots = ranker.sites(ranker.limits(), None).best(_OTHER_LOTS)
    lots += np.flatnonzero(ranker.is_border)[:_OTHER_LOTS].tolist()
    parts = [part for index in lots for part in parts_on(pool[index].shape, pool)]
    return [*parts, *parts_seen(parts, linework).values()]


def _points_on_limits(linework: Linework) -> GeometryArray:
    """Points at equal steps along the lines of the layers that are named for the limits."""
    layers = (lines for layer, lines in linework.lines.items() if layer_topic(layer) is Topic.LIMITS)
    lines = [line for own in layers for line in own]
    return points_along(shapely.MultiLineString(lines), _PROBES) if lines else geometry_array([])


def _penalty(item: FoundShape) -> float:
    """The penalty for gaps, corner marks and mixed layers, which often enclose an area by chance."""
    # But they seldom meet both ends of an open line by chance.
    is_closed_by_line = item.method is FindMethod.CLOSED_BY_LINE or FindMethod.CLOSED_ALONG in item.methods
    by_chance = 0 if is_closed_by_line else min(max(len(item.layers) - 1, 0), 3)
    return by_chance + 2 * item.has_corner_marks + 0.1 * min(item.gap_ft, 6) + 0.9 * (item.gap_ft > 6)


class _Ranker:
    def __init__(self, pool: list[FoundShape], linework: Linework, stated: Sequence[StatedArea]) -> None:
        self._pool = list(pool)
        self._shapes = geometry_array([item.shape for item in pool])
        self._areas = shapely.area(self._shapes)
        self._cues = TextCues(linework, self._shapes, stated)
        self._texts = linework.text.texts
        self._is_swatch = find_swatches(self._shapes, self._texts)
        is_whole = self._found_by(*WHOLE_METHODS)
        is_large = self._areas >= _SMALLEST_NAMED_SQFT
        self._surface_labels = self._cues.labels_inside(_SURFACES, is_whole & is_large)
        west, south, east, north = shapely.bounds(self._shapes).T
        is_rectangle = self._areas > 0.995 * ((east - west) * (north - south))
        self._bearings = count_bearings(self._cues.edges, self._texts)
        self._on_limits = self._cues.points_on_edges(_points_on_limits(linework))
        is_surveyed = self._bearings > 1
        is_surveyed[[index for index, along in self._on_limits.items() if len(along) > 0.15 * _PROBES]] = True
        self._is_frame = is_rectangle & (self._cues.share_of_text > 0.3) & ~is_surveyed
        is_surveyed[list(self._cues.stated_areas([Topic.LOT, Topic.LIMITS]))] = True
        self._border_signs = signs = count_border_signs(self._shapes, self._texts) * ~is_surveyed
        self.is_border = signs > 1
        for index in np.flatnonzero((signs == 1) & (self._cues.share_of_text > 0.8)):
            corners = self._shapes[index].oriented_envelope.exterior.coords[:3]
            narrow, wide = sorted(np.hypot(*np.diff(corners, axis=0).T))
            self.is_border[index] = 1.2 < wide / narrow < 1.8  # as paper is
        sides = np.round([east - west, north - south], 1)
        _, size, counts = np.unique(sides, axis=1, return_inverse=True, return_counts=True)
        self._is_grid_cell = is_rectangle & (counts[size.ravel()] > 5) & ~is_surveyed

    def _found_by(self, *methods: FindMethod) -> BoolArray:
        return np.array([not item.methods.isdisjoint(methods) for item in self._pool])

    def _named_for(self, *topics: Topic) -> BoolArray:
        return np.array([not item.topics.isdisjoint(topics) for item in self._pool])

    def _base_scores(self, kind: CandidateKind, topics: Sequence[Topic]) -> Scores:
        """First scores, from layer names, stated areas and the way of finding."""
        scoreboard, names = Scores(len(self._pool)), _NAME_SCORES[kind]
        for index, item in enumerate(self._pool):
            named = {names.get(layer_topic(one), _OTHER_NAME_SCORE): one for one in item.main_layers[::-1]}
            score = max(named, default=0)
            scoreboard.scores[index] = score - _penalty(item)
            if score > 0:
                meaning = _NAME_MEANINGS[layer_topic(named[score])]
                scoreboard.reasons[index].append(f"'{named[score]}' is a name for {meaning}")
            elif self._is_frame[index]:
                scoreboard.add([index], -4, "it may be the sheet's border")
        self._penalize_sheet(scoreboard)
        scoreboard.stated = self._cues.stated_areas([Topic.OTHER]) | self._cues.stated_areas(topics)
        for index, area in scoreboard.stated.items():
            miss = abs(self._areas[index] - area.sqft) / area.tolerance_sqft
            suits_a_lot = area.is_acres and kind is CandidateKind.SITE
            score = 4.5 if area.topic in topics else 3 if suits_a_lot else 1.5
            scoreboard.add([index], score - miss, f'the sheet states "{area.quote}"')
        return scoreboard

    def _penalize_sheet(self, scoreboard: Scores) -> None:
        """Rule out the sheet's border, and lower the scores of what else is on its layer."""
        borders = np.flatnonzero(self.is_border)
        is_lot = [Topic.LOT in self._pool[index].topics for index in borders]
        may_be_lot = (self._border_signs[borders] < 3) & np.array(is_lot, bool)
        scoreboard.add(borders[may_be_lot], -6, "it may be the sheet's border")
        scoreboard.add(borders := borders[~may_be_lot], -np.inf)
        layers = {layer for index in borders for layer in self._pool[index].main_layers}
        alike = np.flatnonzero([layers.issuperset(item.main_layers) for item in self._pool])
        edges = shapely.STRtree(shapely.boundary(self._shapes[borders]))
        touching = alike[np.unique(edges.query(self._shapes[alike], "dwithin", 0.01)[0])]
        scoreboard.add(touching, -8, "it may be part of the sheet's border")
        scoreboard.scores[alike] -= 1

    def _boundary_scores(self, kind: CandidateKind, topic: Topic, smallest_sqft: float) -> Scores:
        """Scores for a kind that is one boundary: a lot, or limits of disturbance."""
        scoreboard = self._base_scores(kind, [topic])
        for index, words in (pointed_at := self._cues.edges_pointed_at(topic)).items():
            scoreboard.add([index], 3, f"an arrow from {quote_label(words)} points at its edge")
        if not pointed_at:  # a label with an arrow may stand beside any line
            for index, reason in find_edge_labels(self._cues.edges, self._texts, topic).items():
                scoreboard.add([index], 1.5, reason)
        is_whole = self._found_by(FindMethod.OUTLINE, FindMethod.OUTER_EDGE)
        is_whole |= self._found_by(FindMethod.CLOSED_BY_LINE, FindMethod.CLOSED_ALONG)
        is_holed = np.array([item.method is FindMethod.FACE_WITH_HOLES for item in self._pool])
        scoreboard.scores += 0.7 * is_whole - 3 * (self._areas < smallest_sqft) - 2 * is_holed
        scoreboard.scores += 0.3 * np.log10(np.minimum(self._areas, 1e6) / smallest_sqft)
        scoreboard.add(np.flatnonzero(self._is_swatch), -6, "it may be a legend's swatch")
        return scoreboard

    def limits(self) -> Scores:
        scoreboard = self._boundary_scores(CandidateKind.DISTURBED, Topic.LIMITS, _SMALLEST_LIMITS_SQFT)
        is_named = self._named_for(Topic.LIMITS)
        named = {index: points for index, points in self._on_limits.items() if is_named[index]}
        most = max(map(len, named.values()), default=0)
        is_fill = self._found_by(FindMethod.HATCH) & ~self._is_swatch
        is_practice = is_fill & self._named_for(Topic.LIMITS, Topic.EROSION)
        phases = np.array([phase_in_name(" ".join(item.main_layers[:1])) for item in self._pool])
        is_work = is_practice | (self._is_built & (phases == "after"))
        work = shapely.point_on_surface(self._shapes[is_work])
        maybe_work = shapely.point_on_surface(self._shapes[self._is_built & (phases != "before")])
        for index, points in named.items():
            scoreboard.add([index], 3 * len(points) / most)
            if len(points) < 0.8 * most:
                continue
            # Of their two sides, open limits bend around the one with the entrance and the new surfaces.
            shape = self._shapes[index]
            scoreboard.add([index], 1.3 * share_curled_around(shape, points))
            for score, at, reason in ((3, work, "it holds the work"), (1, maybe_work, "")):
                if len(at) and (share := shapely.contains(shape, at).mean()):
                    scoreboard.add([index], score * share, reason)
        return scoreboard

    def sites(self, limits: Scores, parcel: BaseGeometry | None) -> Scores:
        scoreboard = self._boundary_scores(CandidateKind.SITE, Topic.LOT, SMALLEST_LOT_SQFT)
        for index, labels in self._cues.labels_inside([Topic.LOT], None).items():
            if not self._is_frame[index]:
                score = 1 if len(labels) < 3 else 0.3
                scoreboard.add([index], score, f"{quote_label(labels[0])} is written in it")
        for index in np.flatnonzero(self._bearings > 1).tolist():
            scoreboard.add([index], 0.5 * min(self._bearings[index], 4), "surveyed bearings run along it")
        scoreboard.scores -= 2 * (self._is_grid_cell & ~self._named_for(Topic.LOT))
        if parcel:
            scoreboard.add(self._like(parcel), 4, "it matches the county's parcel")
        work = self._shapes[limits.best(1)[0]] if limits.scores.max() >= _SURE_SCORE else EMPTY
        built = shapely.STRtree(shapely.point_on_surface(self._shapes[self._is_built]))
        along = self._cues.points_on_edges(points_along(work.boundary, _PROBES)) if work.area else {}
        shortlist = scoreboard.best(_SHORTLIST)
        for index, share in zip(shortlist, self._cues.share_of_lines(shortlist), strict=True):
            shape = self._shapes[index]
            if self._is_frame[index] and scoreboard.scores[index] < 0:
                continue
            reason = "most of what is drawn lies in it" if share > 0.5 else ""
            scoreboard.add([index], 2 * min(share, 0.4), reason)  # neighbors' lots are drawn nearly bare
            if not work.is_empty and shape is not work and intersection(shape, work).area > 0.7 * work.area:
                scoreboard.add([index], 2, "it holds the likeliest limits of disturbance")
                if len(along.get(index, ())) > 0.1 * _PROBES and Topic.LIMITS not in self._pool[index].topics:
                    scoreboard.add([index], 1.5, "the limits run along it")
            if held := len(built.query(shape, "contains")):
                scoreboard.add([index], 1 + 0.1 * np.log10(held), "it holds buildings or paving")
        self._penalize_copies(scoreboard)
        return scoreboard

    def _like(self, parcel: BaseGeometry) -> list[int]:
        """The shapes of a parcel's size and form. If any lies on the parcel, only those."""
        alike = [index for index, own in enumerate(self._shapes) if is_congruent(own, parcel, _LIKE_PARCEL)]
        return [index for index in alike if self._shapes[index].contains(parcel.point_on_surface())] or alike

    @cached_property
    def _is_built(self) -> BoolArray:
        is_labeled = [index in self._surface_labels for index in range(len(self._pool))]
        return self._named_for(*_SURFACES) | (is_labeled & self._found_by(*HATCH_METHODS))

    def _penalize_copies(self, scoreboard: Scores) -> None:
        """Lower the scores of shapes on another sheet's copy of the likeliest lot."""
        first, *rest = scoreboard.best(_SHORTLIST)
        best = self._shapes[first]
        alike = (shape for shape in self._shapes[rest] if is_congruent(shape, best, 2e-3))
        copies = [shape for shape in alike if not shapely.dwithin(best, shape, _ANOTHER_SHEET_FT)]
        if 0 < len(copies) < 8:  # more are the lots of a plat
            is_on_copy = shapely.intersects(union(copies), self._shapes)
            on_copies = np.flatnonzero(is_on_copy & ~shapely.intersects(best, self._shapes))
            scoreboard.add(on_copies, -5, "it seems to be on another sheet's copy of the lot")

    def rank_limits(self, limits: Scores, sites: Scores, lot: BaseGeometry | None) -> list[RankedShape]:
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

    def _score_position(self, scoreboard: Scores, index: int, lot: BaseGeometry, least: float) -> None:
        share = intersection(self._shapes[index], lot).area / self._areas[index]
        if share >= least:
            scoreboard.add([index], 1.5, "it lies on the likeliest lot")
        elif share < 0.05:
            scoreboard.add([index], -3, "it lies off the likeliest lot")

    def surfaces(self, lot: BaseGeometry | None) -> Scores:
        scoreboard = self._base_scores(CandidateKind.IMPERVIOUS, _SURFACES)
        for index, labels in self._surface_labels.items():
            is_one_thing = len({surface_kind(label) for label in labels} - {None}) < 2
            scoreboard.add([index], 2 if is_one_thing else 0.7, f"{quote_label(labels[0])} is written in it")
        for index, words in self._cues.areas_pointed_at(_SURFACES).items():
            scoreboard.add([index], 1, f"an arrow from {quote_label(words)} points at it")
        is_hatch = self._found_by(FindMethod.HATCH)
        scoreboard.scores += np.where(is_hatch, 1.5, 0.7 * self._found_by(*HATCH_METHODS))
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

    def _penalize_chance_matches(self, scoreboard: Scores) -> None:
        """Lower the scores of shapes that match a stated area by chance, since it speaks of only one."""
        best_match: dict[StatedArea, int] = {}
        for index in scoreboard.best(_SHORTLIST):
            if (area := scoreboard.stated.get(index)) is None:
                continue
            likeliest = self._shapes[best_match.setdefault(area, index)]
            if intersection(self._shapes[index], likeliest).area < 0.5 * area.sqft:
                score = -3 if area.topic in _SURFACES else -1
                scoreboard.add([index], score, "another shape suits that figure better")

    def rank(self, kind: CandidateKind, scoreboard: Scores) -> list[RankedShape]:
        """The best shapes in order, with a near twin of one already offered moved down."""
        waiting, scores, shapes = scoreboard.best(_SHORTLIST), scoreboard.scores, self._shapes
        chosen: list[RankedShape] = []
        own_scores = scores.copy()
        while waiting and len(chosen) < MAX_CANDIDATES[kind]:
            best = max(waiting, key=lambda index: round(float(scores[index]), 6))
            waiting.remove(best)
            if scores[best] < (-1 if chosen else -1e9):
                break
            surface = self._surface(best) if kind is CandidateKind.IMPERVIOUS else ""
            verdict = float(scores[best]), float(own_scores[best]), tuple(scoreboard.reasons[best])
            area = scoreboard.stated.get(best)
            stated = [self._cues.wording_of(area)] if area and area.topic in _SURFACES else []
            labels = tuple(stated or self._surface_labels.get(best, ()))
            is_doubted = best in scoreboard.doubted
            chosen.append(RankedShape(self._pool[best], *verdict, is_doubted, labels, bool(stated), surface))
            for index in waiting:
                least, most = sorted(self._areas[[best, index]])
                if least > 0.9 * most and intersection(shapes[best], shapes[index]).area > 0.9 * most:
                    scores[index] -= 2.5
        return chosen

    def _surface(self, index: int) -> str:
        """The kind of surface that a shape's layers and labels call it, where they agree."""
        layers = self._pool[index].main_layers
        is_one_part = shapely.get_num_geometries(self._shapes[index]) == 1  # or a label names only its own
        labels = self._surface_labels.get(index, ()) if is_one_part else ()
        kinds = {surface_kind(words) for words in (*layers, *labels)}
        kinds |= {"roof" for layer in layers if layer_topic(layer) is Topic.BUILDING}
        return str(kinds.pop()) if len(kinds := kinds - {None}) == 1 else ""
