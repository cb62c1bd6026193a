"""A drawing's shapes, each once and under a lasting id."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...base.arrays import GeometryArray
from ...base.wording import format_brief_list
from ..source import geometry_array
from .finding import FindMethod, FoundShape

_SAME_WITHIN_FT = 0.03
_BATCH_SIZE = 200  # so that a pile of copies does not fill memory with pairs
# Drafters type round numbers, so the cut between one hundredth and the next is kept away from them.
_OFF_ROUND = 0.381966


@dataclass(frozen=True)
class DistinctShape:
    """One shape, in feet, and every way in which it was found."""

    found: FoundShape  # the plainest
    methods: frozenset[FindMethod]
    layers: tuple[str, ...]  # those that give the whole shape, or most of its edge

    @property
    def description(self) -> str:
        """How it was found, in words for the reviewer."""
        found = self.found
        names = format_brief_list((f"'{layer}'" for layer in found.layers), 3)
        where = f" on layer{'s' if len(found.layers) > 1 else ''} {names}" if names else ""
        gap = f", with a gap of {found.gap_ft:,.1f} ft closed straight" if found.gap_ft else ""
        return f"{found.method}{where}{gap}"


def merge_duplicates(everything: Iterable[FoundShape]) -> list[DistinctShape]:
    """Merge the shapes that are all but the same, keeping the most plainly drawn of each."""
    order = {method: rank for rank, method in enumerate(FindMethod)}
    found = sorted(everything, key=lambda item: (item.gap_ft > 0, len(item.layers) > 1, order[item.method]))
    if not found:
        return []
    from scipy.spatial import KDTree

    shapes = geometry_array([item.shape for item in found])
    middles = shapely.get_coordinates(shapely.centroid(shapes))
    signatures = np.column_stack([shapely.bounds(shapes), middles, np.sqrt(shapely.area(shapes)) * 3])
    tree, is_taken, merged = KDTree(signatures), np.zeros(len(found), bool), []
    for start in range(0, len(found), _BATCH_SIZE):
        indexes = start + np.flatnonzero(~is_taken[start : start + _BATCH_SIZE])
        groups = tree.query_ball_point(signatures[indexes], _SAME_WITHIN_FT, p=np.inf, return_sorted=True)
        for index, alike in zip(indexes.tolist(), groups, strict=True):
            if not is_taken[index]:
                is_taken[alike] = True
                layers = dict.fromkeys(layer for other in alike for layer in found[other].layers[:1])
                merged.append(
                    DistinctShape(
                        found[index], frozenset(found[other].method for other in alike), tuple(layers)
                    )
                )
    return merged


def as_distinct(found: FoundShape) -> DistinctShape:
    """A shape that was found in one way only."""
    return DistinctShape(found, frozenset({found.method}), found.layers[:1])


def clip_to_part(whole: DistinctShape, part: BaseGeometry) -> DistinctShape:
    """A shape cut down to `part`, which is the part of it on the lot."""
    return replace(whole, found=replace(whole.found, shape=part, method=FindMethod.CLIPPED))


def shape_ids(shapes: GeometryArray) -> list[str]:
    """Each shape's id.

    It comes from where the shape lies and its size, so it outlasts edits elsewhere in the drawing.
    """
    if not len(shapes):
        return []
    middles = shapely.get_coordinates(shapely.centroid(shapes))
    signatures = np.column_stack([shapely.bounds(shapes), middles, shapely.area(shapes) / 10])
    rounded = np.floor(signatures * 100 + _OFF_ROUND).astype("<f8")
    return [hashlib.sha256((row + 0.0).tobytes()).hexdigest()[:8] for row in rounded]
