"""What a drawing's text says of its shapes. Lengths are in feet."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from shapely import Point

from ....base.arrays import BoolArray, FloatArray, GeometryArray
from ...layers.outlines import line_merge
from ...layers.source import geometry_array
from ..lettering import LONGEST_LABEL
from ..linework import Linework, Text
from ..stated_areas import StatedArea
from ..topics import Topic, label_topic, layer_topic

_LEADER_REACH = 8  # in letter heights, from a leader's tail to its text
_LOOSE_LEADER_REACH = 3
_TIP_REACH_FT = 2.5
_ON_EDGE_FT = 0.6
_MIN_SHARE_NAMED = 0.35


@dataclass(frozen=True)
class Arrow:
    """Where a leader points, and what its text says."""

    tip: Point
    words: str


class TextCues:
    """Matches text to shapes. Each method gives shapes by their index, with the words that speak of them."""

    def __init__(self, linework: Linework, shapes: GeometryArray, stated: Sequence[StatedArea]) -> None:
        self._shapes, self._stated = shapes, stated
        self._areas = shapely.area(shapes)
        self._tree, self.edges = shapely.STRtree(shapes), shapely.boundary(shapes)
        drawn = linework.shapes
        self._line_middles = shapely.centroid(drawn[:: len(drawn) // 1_000 + 1])
        texts = linework.text.texts
        sample = [text.box for text in texts[:: len(texts) // 300 + 1]] if len(texts) >= 5 else []
        self.share_of_text = _shares_inside(self._tree, shapely.centroid(geometry_array(sample)))  # by shape
        self._labels = [text for text in texts if len(text.words) <= LONGEST_LABEL]
        self._arrows = [*_leaders(linework), *_loose_leaders(linework, self._labels)]

    def stated_areas(self, topics: Collection[Topic]) -> dict[int, StatedArea]:
        """The shapes whose areas are stated. Arrows or places tell apart two statements of one figure."""
        stated = [area for area in self._stated if area.topic in topics]
        order = np.argsort(self._areas)
        sizes, statement_of = self._areas[order], np.full(len(order), -1)
        distinct = {(area.sqft, area.tolerance_sqft): number for number, area in enumerate(stated)}
        for (sqft, slack), number in distinct.items():
            least, most = np.searchsorted(sizes, [sqft - slack, sqft + slack])
            statement_of[order[least:most]] = number
        found = {index: stated[statement_of[index]] for index in np.flatnonzero(statement_of >= 0).tolist()}
        tips = defaultdict(list)
        for arrow in self._arrows:
            tips[arrow.words].append(arrow.tip)
        by_words = {area.text.words: (area.text.box.centroid, area) for area in stated if area.text}
        pointing = [(tip, area) for words, (_, area) in by_words.items() for tip in tips[words]]
        if anchors := [*by_words.values(), *pointing]:
            for anchor, index in sorted(self._tree.query([at for at, _ in anchors], "intersects").T.tolist()):
                if anchors[anchor][1].agrees_with(self._areas[index]):
                    found[index] = anchors[anchor][1]
        return found

    def wording_of(self, area: StatedArea) -> str:
        """All of the text that states an area, or only its line where the text states several."""
        is_alone = sum(other.text is area.text for other in self._stated) == 1
        return area.text.words if area.text and is_alone else area.quote

    def labels_inside(self, topics: Sequence[Topic], is_whole: BoolArray | None) -> dict[int, list[str]]:
        """The labels on these topics in each shape. One names only the smallest whole shape around it."""
        labels = [text for text in self._labels if len(text.words) < 50 and label_topic(text.words) in topics]
        if not labels:
            return {}
        pairs = self._tree.query(shapely.centroid([text.box for text in labels]), "within")
        named_sqft = np.full(len(labels), np.inf)
        if is_whole is not None:
            np.minimum.at(named_sqft, pairs[0, is_whole[pairs[1]]], self._areas[pairs[1, is_whole[pairs[1]]]])
        labels_in = defaultdict(list)
        for label, index in pairs.T.tolist():
            labels_in[index].append(label)
        return {
            index: [labels[label].words for label in inside]
            for index, inside in labels_in.items()
            if named_sqft[inside].sum() >= _MIN_SHARE_NAMED * self._areas[index]
        }

    def edges_pointed_at(self, topic: Topic) -> dict[int, str]:
        """The shapes whose edges an arrow on this topic points at: the nearest, though others run close."""
        found: dict[int, str] = {}
        for arrow in self._arrows:
            if label_topic(arrow.words) is topic:
                near = self._tree.query(arrow.tip, "dwithin", _TIP_REACH_FT)
                distances = shapely.distance(self.edges[near], arrow.tip)
                reach_ft = min(distances.min(initial=np.inf) + 0.3, _TIP_REACH_FT)
                found |= dict.fromkeys(near[distances <= reach_ft].tolist(), arrow.words)
        return found

    def areas_pointed_at(self, topics: Collection[Topic]) -> dict[int, str]:
        """The shapes in which an arrow on one of these topics ends."""
        return {
            index: arrow.words
            for arrow in self._arrows
            if label_topic(arrow.words) in topics
            for index in self._tree.query(arrow.tip, "dwithin", 0.2).tolist()
        }

    def points_on_edges(self, points: GeometryArray) -> dict[int, GeometryArray]:
        """The points that lie along each shape's edge."""
        on_edge = defaultdict(list)
        for point, index in shapely.STRtree(self.edges).query(points, "dwithin", _ON_EDGE_FT).T.tolist():
            on_edge[index].append(point)
        return {index: points[along] for index, along in on_edge.items()}

    def share_of_lines(self, indexes: list[int]) -> FloatArray:
        """The share of the drawing's lines that lies in each of these shapes."""
        return _shares_inside(shapely.STRtree(self._shapes[indexes]), self._line_middles)


def _shares_inside(shapes: shapely.STRtree, points: GeometryArray) -> FloatArray:
    counts = np.bincount(shapes.query(points, "within")[1], minlength=len(shapes.geometries))
    return counts / max(len(points), 1)


def surface_labels(linework: Linework) -> list[Arrow]:
    """Each label that names a roof or paving, with where it points, or else where it stands."""
    texts = [text for text in linework.text.texts if len(text.words) < 50]
    arrows = [*_leaders(linework), *_loose_leaders(linework, texts)]
    pointing = {arrow.words for arrow in arrows}
    arrows += [Arrow(text.box.centroid, text.words) for text in texts if text.words not in pointing]
    named = (arrow for arrow in arrows if len(arrow.words) < 50)
    return [arrow for arrow in named if label_topic(arrow.words) in (Topic.BUILDING, Topic.PAVING)]


def _leaders(linework: Linework) -> Iterator[Arrow]:
    texts = linework.text.texts
    tree = shapely.STRtree([text.box for text in texts])
    for leader in linework.text.leaders:
        tip, tail = shapely.get_point(leader.line, [0, -1])
        if leader.words:
            yield Arrow(tip, leader.words)
        elif texts:
            text = texts[tree.nearest(tail)]
            if text.box.distance(tail) <= _LEADER_REACH * text.height:
                yield Arrow(tip, text.words)


def _loose_leaders(linework: Linework, labels: Sequence[Text]) -> Iterator[Arrow]:
    """Arrows drawn as plain lines and arcs that start beside a label, on a layer that is for annotation."""
    by_layer = defaultdict(list)
    for text in labels:
        is_among_notes = text.layer in linework.lines and layer_topic(text.layer) is Topic.CLUTTER
        if is_among_notes and label_topic(text.words) is not Topic.OTHER:
            by_layer[text.layer].append(text)
    for layer, texts in by_layer.items():
        lines = np.append(linework.lines[layer], line_merge(linework.lines[layer]))
        tree = shapely.STRtree([text.box for text in texts])
        for tail, tip in ((0, -1), (-1, 0)):
            tails, tips = shapely.get_point(lines, tail), shapely.get_point(lines, tip)
            (starts, nearest), distances = tree.query_nearest(tails, return_distance=True, all_matches=False)
            for line, index, distance in zip(starts, nearest, distances, strict=True):
                reach = _LOOSE_LEADER_REACH * texts[index].height
                if distance <= reach < texts[index].box.distance(tips[line]):
                    yield Arrow(tips[line], texts[index].words)
