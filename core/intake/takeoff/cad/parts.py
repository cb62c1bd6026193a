"""The parts of a drawing's surfaces that count: those that show, and those on the lot."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....gis.faces import SMALLEST_SQFT
from ....gis.shapes import intersection, union
from ...layers.markings import as_seen
from ...layers.source import geometry_array
from ..linework import Linework
from ..topics import Topic
from .found import HATCH_METHODS, DistinctShape, FindMethod


def parts_on(lot: BaseGeometry, pool: list[DistinctShape]) -> list[DistinctShape]:
    """The parts on the lot of the hatches and paving that run off it."""
    shapely.prepare(lot)
    parts = []
    for index in np.flatnonzero(shapely.overlaps(lot, [item.found.shape for item in pool])):
        item = pool[index]
        if item.methods & HATCH_METHODS or Topic.PAVING in item.topics:
            part, whole_sqft = intersection(item.found.shape, lot), item.found.shape.area
            if max(SMALLEST_SQFT, 0.1 * whole_sqft) < part.area < 0.97 * min(whole_sqft, lot.area):
                parts.append(_with_shape(item, part, FindMethod.CLIPPED))
    return parts


def parts_seen(pool: list[DistinctShape], linework: Linework) -> dict[int, DistinctShape]:
    """What a person sees of each shape that is painted over or has holes for markings, by its index."""
    by_layers, seen = defaultdict(list), {}
    for index, item in enumerate(pool):
        by_layers[tuple(filter(linework.painted_over.get, item.layers))].append(index)
    for layers, indexes in by_layers.items():
        shapes = geometry_array([pool[index].found.shape for index in indexes])
        for row, shape in as_seen(shapes, union(map(linework.painted_over.get, layers))).items():
            seen[indexes[row]] = _with_shape(pool[indexes[row]], shape, FindMethod.SEEN)
    return seen


def _with_shape(item: DistinctShape, shape: BaseGeometry, method: FindMethod) -> DistinctShape:
    return replace(item, found=replace(item.found, shape=shape, method=method))
