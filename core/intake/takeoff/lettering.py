"""What the lettering on a drawing or a sheet says of a shape: its edge's labels, a border, a legend."""

import cmath
import math
import re
from collections.abc import Sequence

import numpy as np
import shapely

from ...base.arrays import BoolArray, GeometryArray, IntArray, to_xy
from .linework import Text
from .topics import BEARING, Topic, label_topic

LONGEST_LABEL = 120  # in letters; anything longer is a note
_LOT_LINE = re.compile(r"(?i)\b(?:(?:lot|property|parcel|site)\W+(?:line|boundary)|p/l)\b")
_REACH = 3  # in letter heights
_LONGEST_QUOTE = 40
_HEADING = re.compile(r"(?i)\W*(?:\w+ ){0,3}(?:legend|key|symbols)\W*")
_SHEET_PARTS = (
    _HEADING,
    re.compile(r"(?is).{0,30}(?:\bscale\b|1(?:\"|''| ?in(?:ch)?) ?= ?\d).{0,30}"),
    re.compile(r"(?i)\W*(?:n|north)\W*"),
    re.compile(r"(?is)\W*(?:sheet|drawn|checked|revisions?|(?:project|job) (?:no|number|#))\b.{0,30}"),
)
# In letter heights:
_WIDEST, _TALLEST, _CAPTION_REACH, _LEGEND_REACH, _ROW_REACH = 25, 8, 8, 100, 12


def count_bearings(edges: GeometryArray, texts: Sequence[Text]) -> IntArray:
    """How many surveyed bearings are written along each edge."""
    bearings = [text for text in texts if len(text.words) <= LONGEST_LABEL and BEARING.search(text.words)]
    return np.bincount(_pairs(edges, bearings)[1], minlength=len(edges))


def find_edge_labels(edges: GeometryArray, texts: Sequence[Text], topic: Topic) -> dict[int, str]:
    """The reason to take each edge, by its index, that is lettered as a lot line or as the limits."""
    names = _LOT_LINE.search if topic is Topic.LOT else lambda words: label_topic(words) is topic
    labels = [text for text in texts if len(text.words) <= LONGEST_LABEL and names(text.words)]
    pairs = _pairs(edges, labels).T.tolist()
    return {edge: f"it is labeled {quote_label(labels[label].words)}" for label, edge in reversed(pairs)}


def _pairs(edges: GeometryArray, texts: Sequence[Text]) -> IntArray:
    """Each text paired with each edge that it is beside."""
    boxes, reach = np.array([text.box for text in texts], object), [_REACH * text.height for text in texts]
    return shapely.STRtree(edges).query(boxes, "dwithin", np.array(reach))


def quote_label(words: str) -> str:
    """The words on one line and in quotes, shortened if they are long."""
    plain = " ".join(words.split())
    short = plain if len(plain) <= _LONGEST_QUOTE else f"{plain[:_LONGEST_QUOTE].rpartition(' ')[0]}..."
    return f'"{short}"'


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
    beside = shapely.polygons(to_xy(strips))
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
    if len(rows) > 1:
        is_swatch[_stacked(rows, boxes)] = True
    return is_swatch


def _stacked(rows: list[tuple[int, float, int]], boxes: GeometryArray) -> IntArray:
    """The captioned rectangles that have another of their size close above or below."""
    indexes, heights, captions = map(np.array, zip(*rows, strict=True))
    one, other = shapely.STRtree(boxes[indexes]).query(boxes[indexes], "dwithin", _ROW_REACH * heights)
    first, second = shapely.bounds(boxes[indexes[one]]), shapely.bounds(boxes[indexes[other]])
    is_in_line = np.abs(first - second)[:, (0, 2)].max(axis=1) < 0.05 * heights[one]
    is_alike = np.isclose(first[:, 3] - first[:, 1], second[:, 3] - second[:, 1], rtol=0.01)
    is_pair = is_in_line & is_alike & (first[:, 1] > second[:, 3]) & (captions[one] != captions[other])
    return np.append(indexes[one[is_pair]], indexes[other[is_pair]])
