"""What is on a sheet beside the plan: its border, and a legend's swatches on the layers that they explain."""

import cmath
import math
import re
from collections.abc import Sequence

import numpy as np
import shapely

from ...base.arrays import BoolArray, GeometryArray, IntArray
from .edge_labels import count_bearings
from .linework import Text

_HEADING = re.compile(r"(?i)\W*(?:\w+ ){0,3}(?:legend|key|symbols)\W*")
_SHEET_PARTS = (
    _HEADING,
    re.compile(r"(?is).{0,30}(?:\bscale\b|1(?:\"|''| ?in(?:ch)?) ?= ?\d).{0,30}"),
    re.compile(r"(?i)\W*(?:n|north)\W*"),
    re.compile(r"(?is)\W*(?:sheet|drawn|checked|revisions?|(?:project|job) (?:no|number|#))\b.{0,30}"),
)
# In letter heights:
_WIDEST, _TALLEST, _CAPTION_REACH, _LEGEND_REACH, _ROW_REACH = 25, 8, 8, 100, 12


def count_border_signs(shapes: GeometryArray, texts: Sequence[Text]) -> IntArray:
    """How many of a legend, a scale, a north arrow and a title block each unsurveyed rectangle holds."""
    counts, tree = np.zeros(len(shapes), int), shapely.STRtree(shapes)
    for pattern in _SHEET_PARTS:
        if boxes := [text.box for text in texts if pattern.fullmatch(text.words)]:
            counts[np.unique(tree.query(shapely.centroid(boxes), "within")[1])] += 1
    holders = shapes[counts > 0]
    is_rectangle = shapely.area(holders) > 0.97 * shapely.area(shapely.oriented_envelope(holders))
    counts[counts > 0] *= is_rectangle & (count_bearings(shapely.boundary(holders), texts) < 2)
    return counts


def find_swatches(shapes: GeometryArray, texts: Sequence[Text]) -> BoolArray:
    """Which shapes are small and captioned on their right, under a legend's heading or beside their like."""
    is_swatch = np.zeros(len(shapes), bool)
    captions = [text for text in texts if re.search(r"[^\W\d]{3}", text.words)]
    if not captions or not len(shapes):
        return is_swatch
    along = np.array([cmath.rect(text.height, math.radians(text.angle_degrees)) for text in captions])
    corners = shapely.get_coordinates([text.box for text in captions]).reshape(-1, 5, 2) @ (1, 1j)
    starts = (corners[:, 0] + corners[:, 3]) / 2
    strips = starts[:, None] + along[:, None] * np.array([1j, 1j - _CAPTION_REACH, -1j - _CAPTION_REACH, -1j])
    beside = shapely.polygons(np.stack([strips.real, strips.imag], axis=-1))
    headings = shapely.STRtree([text.box for text in captions if _HEADING.fullmatch(text.words)])
    boxes = shapely.envelope(shapes)
    sizes = np.hypot(*np.diff(shapely.bounds(shapes).reshape(-1, 2, 2), axis=1)[:, 0].T)
    rows = []
    for caption, index in shapely.STRtree(boxes).query(beside, "intersects").T:
        height = captions[caption].height
        if sizes[index] > 2 * _WIDEST * height:
            continue
        points = (shapely.get_coordinates(shapes[index]) @ (1, 1j) - starts[caption]) / along[caption]
        wide, tall = np.ptp(points.real), np.ptp(points.imag)
        if wide > _WIDEST or tall > min(_TALLEST, 1.1 * wide) or points.real.max() > 1:
            continue
        if len(headings.query(boxes[index], "dwithin", _LEGEND_REACH * height)):
            is_swatch[index] = True
        elif shapely.area(shapes[index]) > 0.98 * wide * tall * height**2 > 0:
            rows.append((index, height, caption))
    for one, other in _stacked_pairs(rows, boxes):
        is_swatch[[one, other]] = True
    return is_swatch


def _stacked_pairs(rows: list[tuple[int, float, int]], boxes: GeometryArray) -> list[tuple[int, int]]:
    """Pairs of captioned rectangles of one size, one close above the other."""
    if len(rows) < 2:
        return []
    indexes, heights, captions = map(np.array, zip(*rows, strict=True))
    one, other = shapely.STRtree(boxes[indexes]).query(boxes[indexes], "dwithin", _ROW_REACH * heights)
    first, second = shapely.bounds(boxes[indexes[one]]), shapely.bounds(boxes[indexes[other]])
    is_in_line = np.abs(first - second)[:, (0, 2)].max(axis=1) < 0.05 * heights[one]
    is_alike = np.isclose(first[:, 3] - first[:, 1], second[:, 3] - second[:, 1], rtol=0.01)
    is_pair = is_in_line & is_alike & (first[:, 1] > second[:, 3]) & (captions[one] != captions[other])
    return list(zip(indexes[one[is_pair]], indexes[other[is_pair]], strict=True))
