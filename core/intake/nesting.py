"""What an outline means where it stands free inside another: a hole, a setback line or a second edge."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely

from ..base.arrays import IntArray
from ..base.errors import InputError
from ..base.graphs import connected_components
from ..base.wording import counted
from ..gis.shapes import outside, overlap, united
from ..gis.vectors import Shapes
from ..model.plan import Feature
from .repair import HAIRLINE_FT, HARMLESS_SQFT, Log
from .source import shape_array

_WORKED_SHARE = 0.1  # of the outline or of the disturbed area; less is work that strays over a line
_WIDEST_DOUBLE_LINE_FT = 2.5  # a wall, an eave or a curb
_SMALLEST_DOUBLED_SQFT = 200.0
_NO_LOT = re.compile(r"(?i)set.?back|sbck|easement|esmt|envelope|buildable|building.line")
_A_LOT = re.compile(r"(?i)\b(out)?lot[ _#-]*\d|^(out)?lot(_no|_num|_number|_id)?=")
_SET_ASIDE = "set aside as a setback line or an easement"

_Around = Mapping[int, list[int]]  # for an outline, those that it stands free inside


def nested(outlines: Shapes, filled: Shapes, log: Log, disturbed: Any = None) -> list[Any]:
    """The areas that outlines bound. `disturbed` is given where they are a site's or its lots'."""
    around = _around(outlines)
    if not around:
        return list(outlines)
    if disturbed is not None and any(
        _is_site(outlines[inner], outlines[outer[0]], disturbed) for inner, outer in around.items()
    ):
        return _without_setbacks(outlines, around, log)
    return _with_holes(outlines, around, filled, log)


def without_setback_polygons(features: list[Feature], log: Log) -> list[Feature]:
    """Less each polygon in a lot that is called a setback, or is alone there and not called a lot."""
    shapes = shape_array([feature.shape for feature in features])
    if len(shapes) < 2:
        return features
    words = [[f"{name}={value}" for name, value in feature.fields.items()] for feature in features]
    is_named = np.array([any(map(_NO_LOT.search, feature.fields.values())) for feature in features])
    cores = shapely.buffer(shapes[is_named], -HAIRLINE_FT)
    aside = set(np.flatnonzero(is_named)[shapely.STRtree(shapes[~is_named]).query(cores, "covered_by")[0]])
    rest = np.array([row for row in range(len(shapes)) if row not in aside])
    for inside in _held(_around(shapes[rest])).values():
        if len(inside) == 1 and not any(map(_A_LOT.search, words[rest[inside[0]]])):
            aside.add(rest[inside[0]])
    if aside:
        text = f"{counted(len(aside), 'polygon')} inside another {_SET_ASIDE}"
        log.note(f"{text}, as at {log.at(shapes[min(aside)])}.", prominent=True, area_sqft=0)
    return [feature for row, feature in enumerate(features) if row not in aside]


def _held(around: _Around) -> dict[int, list[int]]:
    """For an outline, those that stand directly inside it."""
    held = defaultdict(list)
    for inner, outer in around.items():
        held[outer[0]].append(inner)
    return held


def _around(outlines: Shapes) -> _Around:
    """The closest comes first."""
    sizes = shapely.area(outlines)
    pairs = shapely.STRtree(outlines).query(outlines, "covers")
    pairs = pairs[:, sizes[pairs[1]] < sizes[pairs[0]]]
    if not pairs.size:
        return {}
    group = connected_components(len(outlines), _sharing_edges(outlines))
    around = defaultdict(list)
    for outer, inner in pairs.T[np.argsort(sizes[pairs[0]], kind="stable")]:
        if group[outer] != group[inner]:
            around[inner].append(outer)
    return dict(around)


def _is_site(inner: Any, outer: Any, disturbed: Any) -> bool:
    """A true hole in a site is someone else's land, so it is the lesser part and the work keeps off it."""
    worked_sqft = overlap(inner, disturbed).area
    return bool(inner.area > outer.area / 2 or worked_sqft > _WORKED_SHARE * min(inner.area, disturbed.area))


def _without_setbacks(outlines: Shapes, around: _Around, log: Log) -> list[Any]:
    """One outline alone in a lot is its setback line. Several may be lots, so their edges are kept."""
    held = _held(around)
    setbacks = [inside[0] for inside in held.values() if len(inside) == 1]
    lots = [inner for inside in held.values() if len(inside) > 1 for inner in inside]
    for found, meaning in (
        (setbacks, _SET_ASIDE),
        (lots, "read as lots, whose edges are property lines"),
    ):
        if found:
            text = f"{counted(len(found), 'outline')} inside another {meaning}"
            log.note(f"{text}, as at {log.at(outlines[found[0]])}.", prominent=True, area_sqft=0)
    return list(np.delete(outlines, setbacks))


def _with_holes(outlines: Shapes, around: _Around, filled: Shapes, log: Log) -> list[Any]:
    """An outline inside another is a hole, and one inside that is an island."""
    depth = [0] * len(outlines)
    holes: dict[int, list[Any]] = defaultdict(list)
    for index in sorted(around, key=lambda index: -shapely.area(outlines[index])):
        depth[index] = max(depth[outer] for outer in around[index]) + 1
        for outer in around[index]:
            if depth[index] % 2 and depth[outer] == depth[index] - 1:
                holes[outer].append(outlines[index])
    _refuse_double_lines(outlines, around, filled, log)
    areas = [
        outside(outline, united(holes[index])) if index in holes else outline
        for index, outline in enumerate(outlines)
        if depth[index] % 2 == 0
    ]
    cut = outside(united(hole for held in holes.values() for hole in held), united([*areas, *filled]))
    if cut.area > HARMLESS_SQFT:
        text = f"{cut.area:,.0f} sq ft inside other outlines was read as holes, as at {log.at(cut)}."
        log.note(text, prominent=True, area_sqft=-cut.area)
    return areas


def _refuse_double_lines(outlines: Shapes, around: _Around, filled: Shapes, log: Log) -> None:
    """Two lines close together all the way round may bound a building, or only a curb. A hatch tells."""
    hatches = shapely.STRtree(filled)
    for index, (closest, *_) in around.items():
        inner, outer = outlines[index], outlines[closest]
        apart_ft = (outer.area - inner.area) / ((outer.length + inner.length) / 2)
        if apart_ft > _WIDEST_DOUBLE_LINE_FT or inner.area < _SMALLEST_DOUBLED_SQFT:
            continue
        if not len(hatches.query(inner, "dwithin", HAIRLINE_FT)):
            raise InputError(
                f"{log.label} has two outlines {apart_ft:.1f} ft apart, as a wall, an eave or a curb is "
                f"drawn, at {log.at(inner)}. The {inner.area:,.0f} sq ft inside may or may not count. "
                "Keep one outline, or hatch the area that counts."
            )


def _sharing_edges(outlines: Shapes) -> IntArray:
    """Pairs that run together for a way, as lots in a boundary do. Touching at a point is not enough."""
    edges = shapely.boundary(outlines)
    pairs = shapely.STRtree(edges).query(edges, "dwithin", HAIRLINE_FT)
    pairs = pairs[:, pairs[0] < pairs[1]]
    bands = np.full(len(edges), None)
    used = np.unique(pairs[1])
    bands[used] = shapely.buffer(shapely.simplify(edges[used], HAIRLINE_FT / 4), HAIRLINE_FT, quad_segs=1)
    shared_ft = shapely.length(shapely.intersection(edges[pairs[0]], bands[pairs[1]]))
    return pairs[:, shared_ft > 10 * HAIRLINE_FT]
