"""The shapes found in a drawing, each once and under a lasting id, and their parts. Lengths are in feet."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import scipy
import shapely
from shapely.geometry.base import BaseGeometry

from ....base.arrays import GeometryArray
from ....base.formatting import format_brief_list
from ....gis.faces import SMALLEST_SQFT
from ....gis.shapes import intersection, union
from ...layers.markings import as_seen
from ...layers.source import geometry_array
from ..linework import Linework
from ..topics import Topic, layer_topic

_SAME_WITHIN_FT = 0.03
_BATCH_SIZE = 200  # so that a pile of copies does not fill memory with pairs
# Drafters type round numbers, so the cut between one hundredth and the next is kept away from them.
_OFF_ROUND = 0.381966


class FindMethod(StrEnum):
    """How a shape was found, plainest first."""

    OUTLINE = "a closed outline"
    HATCH = "a hatch"
    OUTER_EDGE = "the outer edge of the lines"
    FACE = "an area between lines"
    FACE_WITH_HOLES = "an area between lines, less its islands,"
    HATCH_PART = "part of a hatch"
    TOUCHING_HATCHES = "touching hatches"
    HATCH_OUTER_EDGE = "the outer edge of the hatches"
    CLOSED_BY_LINE = "an open line closed by another"
    CLOSED_ALONG = "open limits closed along the line that they stop at,"
    OPEN_LINE = "an open line"
    CLIPPED = "the part on the lot of a shape"
    SEEN = "what shows of a shape, with no holes for markings,"


HATCH_METHODS = frozenset(method for method in FindMethod if "HATCH" in method.name)
WHOLE_METHODS = frozenset({FindMethod.OUTLINE, FindMethod.HATCH, FindMethod.OUTER_EDGE})


@dataclass(frozen=True)
class FoundShape:
    shape: BaseGeometry
    method: FindMethod
    layers: tuple[str, ...]
    gap_ft: float = 0.0  # the widest that was closed
    has_corner_marks: bool = False  # they were among the lines that made it
    # Once its duplicates are merged into it:
    methods: frozenset[FindMethod] = frozenset()  # every way in which it was found
    main_layers: tuple[str, ...] = ()  # those that give the whole shape, or most of its edge

    @property
    def topics(self) -> set[Topic]:
        return set(map(layer_topic, self.main_layers))

    @property
    def description(self) -> str:
        """How it was found, in words for the reviewer."""
        names = format_brief_list((f"'{layer}'" for layer in self.layers), 3)
        where = f" on layer{'s' if len(self.layers) > 1 else ''} {names}" if names else ""
        gap = f", with a gap of {self.gap_ft:,.1f} ft closed straight" if self.gap_ft else ""
        return f"{self.method}{where}{gap}"


def merge_duplicates(everything: Iterable[FoundShape]) -> list[FoundShape]:
    """Merge the shapes that are all but the same, keeping the most plainly drawn of each."""
    order = {method: rank for rank, method in enumerate(FindMethod)}
    if not (found := [item for item in everything if item.shape.is_valid]):
        return []
    found.sort(key=lambda one: (one.has_corner_marks, one.gap_ft > 0, len(one.layers) > 1, order[one.method]))
    shapes = geometry_array([item.shape for item in found])
    middles = shapely.get_coordinates(shapely.centroid(shapes))
    signatures = np.column_stack([shapely.bounds(shapes), middles, np.sqrt(shapely.area(shapes)) * 3])
    tree, is_taken, merged = scipy.spatial.KDTree(signatures), np.zeros(len(found), bool), []
    for start in range(0, len(found), _BATCH_SIZE):
        indexes = start + np.flatnonzero(~is_taken[start : start + _BATCH_SIZE])
        groups = tree.query_ball_point(signatures[indexes], _SAME_WITHIN_FT, p=np.inf, return_sorted=True)
        for index, alike in zip(indexes.tolist(), groups, strict=True):
            if not is_taken[index]:
                is_taken[alike] = True
                layers = dict.fromkeys(layer for other in alike for layer in found[other].layers[:1])
                methods = frozenset(found[other].method for other in alike)
                merged.append(replace(found[index], methods=methods, main_layers=tuple(layers)))
    return merged


def shape_ids(shapes: GeometryArray) -> list[str]:
    """Each shape's id. It comes from the shape's place and size, so it outlasts edits elsewhere."""
    middles = shapely.get_coordinates(shapely.centroid(shapes))
    signatures = np.column_stack([shapely.bounds(shapes), middles, shapely.area(shapes) / 10])
    rounded = np.floor(signatures * 100 + _OFF_ROUND).astype("<f8")
    return [hashlib.sha256((row + 0.0).tobytes()).hexdigest()[:8] for row in rounded]


def parts_on(lot: BaseGeometry, pool: list[FoundShape]) -> list[FoundShape]:
    """The parts on the lot of the hatches and paving that run off it."""
    shapely.prepare(lot)
    parts = []
    for index in np.flatnonzero(shapely.overlaps(lot, [item.shape for item in pool])):
        item = pool[index]
        if item.methods & HATCH_METHODS or Topic.PAVING in item.topics:
            part, whole_sqft = intersection(item.shape, lot), item.shape.area
            if max(SMALLEST_SQFT, 0.1 * whole_sqft) < part.area < 0.97 * min(whole_sqft, lot.area):
                parts.append(replace(item, shape=part, method=FindMethod.CLIPPED))
    return parts


def parts_seen(pool: list[FoundShape], linework: Linework) -> dict[int, FoundShape]:
    """What a person sees of each shape that is painted over or has holes for markings, by its index."""
    by_layers, seen = defaultdict(list), {}
    for index, item in enumerate(pool):
        by_layers[tuple(filter(linework.painted_over.get, item.main_layers))].append(index)
    for layers, indexes in by_layers.items():
        shapes = geometry_array([pool[index].shape for index in indexes])
        for row, shape in as_seen(shapes, union(map(linework.painted_over.get, layers))).items():
            seen[indexes[row]] = replace(pool[indexes[row]], shape=shape, method=FindMethod.SEEN)
    return seen
