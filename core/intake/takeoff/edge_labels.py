"""What the lettering along a shape's edge says of it, in a drawing or on a sheet."""

import re
from collections.abc import Sequence

import numpy as np
import shapely

from ...base.arrays import GeometryArray, IntArray
from .linework import Text
from .topics import BEARING, Topic, label_topic

LONGEST_LABEL = 120  # in letters; anything longer is a note
_LOT_LINE = re.compile(r"(?i)\b(?:(?:lot|property|parcel|site)\W+(?:line|boundary)|p/l)\b")
_REACH = 3  # in letter heights
_LONGEST_QUOTE = 40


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
