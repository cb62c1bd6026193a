"""What an outline means where it stands free inside another: a hole, a setback line or a second edge."""

import re
from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...base.arrays import GeometryArray, IntArray
from ...base.errors import InputError
from ...base.formatting import format_count
from ...base.graphs import connected_components
from ...gis.shapes import difference, intersection, union
from ...model.plan import Feature
from .repair import HAIRLINE_FT, NEGLIGIBLE_SQFT, LayerLog
from .source import geometry_array

_WORKED_SHARE = 0.1  # of the outline or of the disturbed area; less is work that strays over a line
_WIDEST_DOUBLE_LINE_FT = 2.5  # a wall, an eave or a curb
_SMALLEST_DOUBLED_SQFT = 200.0
_NO_LOT = re.compile(r"(?i)set.?back|sbck|easement|esmt|envelope|buildable|building.line")
_A_LOT = re.compile(r"(?i)\b(out)?lot[ _#-]*\d|^(out)?lot(_no|_num|_number|_id)?=")
_SET_ASIDE = "set aside as a setback line or an easement"

_Containers = Mapping[int, list[int]]  # for an outline, those that it stands free inside


def resolve_nesting(
    outlines: GeometryArray, filled: GeometryArray, log: LayerLog, disturbed: BaseGeometry | None = None
) -> list[BaseGeometry]:
    """The areas that outlines bound. `disturbed` is given where they are a site's or its lots'."""
    containers = _containers_of(outlines)
    if not containers:
        return list(outlines)
    pairs = ((outlines[inner], outlines[outer[0]]) for inner, outer in containers.items())
    if disturbed is not None and any(_is_site(inner, outer, disturbed) for inner, outer in pairs):
        return _without_setbacks(outlines, containers, log)
    _refuse_double_lines(outlines, containers, filled, log)
    return _with_holes(outlines, containers, filled, log)


def without_setback_polygons(features: list[Feature], log: LayerLog) -> list[Feature]:
    """The features, less each in a lot that is called a setback, or is alone there and not called a lot."""
    shapes = geometry_array([feature.shape for feature in features])
    if len(shapes) < 2:
        return features
    words = [[f"{name}={value}" for name, value in feature.fields.items()] for feature in features]
    is_named = np.array([any(map(_NO_LOT.search, feature.fields.values())) for feature in features])
    cores = shapely.buffer(shapes[is_named], -HAIRLINE_FT)
    aside = set(np.flatnonzero(is_named)[shapely.STRtree(shapes[~is_named]).query(cores, "covered_by")[0]])
    rest = np.array([row for row in range(len(shapes)) if row not in aside])
    for inside in _contents_of(_containers_of(shapes[rest])).values():
        if len(inside) == 1 and not any(map(_A_LOT.search, words[rest[inside[0]]])):
            aside.add(rest[inside[0]])
    if aside:
        text = f"{format_count(len(aside), 'polygon')} inside another {_SET_ASIDE}"
        log.warn_at(text, shapes[min(aside)], area_sqft=0)
    return [feature for row, feature in enumerate(features) if row not in aside]


def _contents_of(containers: _Containers) -> dict[int, list[int]]:
    """For an outline, those that stand directly inside it."""
    contents = defaultdict(list)
    for inner, outer in containers.items():
        contents[outer[0]].append(inner)
    return contents


def _containers_of(outlines: GeometryArray) -> _Containers:
    """For each outline that stands free inside others, those others, the closest first."""
    sizes = shapely.area(outlines)
    pairs = shapely.STRtree(outlines).query(outlines, "covers")
    pairs = pairs[:, sizes[pairs[1]] < sizes[pairs[0]]]
    if not pairs.size:
        return {}
    group = connected_components(len(outlines), _sharing_edges(outlines))
    containers = defaultdict(list)
    for outer, inner in pairs.T[np.argsort(sizes[pairs[0]], kind="stable")]:
        if group[outer] != group[inner]:
            containers[inner].append(outer)
    return dict(containers)


def _is_site(inner: BaseGeometry, outer: BaseGeometry, disturbed: BaseGeometry) -> bool:
    """Whether an inner outline is no hole. That is another's land: the lesser part, and free of the work."""
    worked_sqft = intersection(inner, disturbed).area
    return bool(inner.area > outer.area / 2 or worked_sqft > _WORKED_SHARE * min(inner.area, disturbed.area))


def _without_setbacks(outlines: GeometryArray, containers: _Containers, log: LayerLog) -> list[BaseGeometry]:
    """The outlines, less each that is alone in a lot, as its setback line is. Several may be lots."""
    contents = _contents_of(containers)
    setbacks = [inside[0] for inside in contents.values() if len(inside) == 1]
    lots = [inner for inside in contents.values() if len(inside) > 1 for inner in inside]
    for found, meaning in ((setbacks, _SET_ASIDE), (lots, "read as lots, whose edges are property lines")):
        if found:
            text = f"{format_count(len(found), 'outline')} inside another {meaning}"
            log.warn_at(text, outlines[found[0]], area_sqft=0)
    return list(np.delete(outlines, setbacks))


def _with_holes(
    outlines: GeometryArray, containers: _Containers, filled: GeometryArray, log: LayerLog
) -> list[BaseGeometry]:
    """Polygons in which an outline inside another is a hole, and one inside that is an island."""
    depth = [0] * len(outlines)
    holes: dict[int, list[BaseGeometry]] = defaultdict(list)
    for index in sorted(containers, key=lambda index: -shapely.area(outlines[index])):
        depth[index] = max(depth[outer] for outer in containers[index]) + 1
        for outer in containers[index]:
            if depth[index] % 2 and depth[outer] == depth[index] - 1:
                holes[outer].append(outlines[index])
    areas = [
        difference(outline, union(holes[index])) if index in holes else outline
        for index, outline in enumerate(outlines)
        if depth[index] % 2 == 0
    ]
    all_holes = union(hole for contents in holes.values() for hole in contents)
    if (cut := difference(all_holes, union([*areas, *filled]))).area > NEGLIGIBLE_SQFT:
        text = f"{cut.area:,.0f} sq ft inside other outlines was read as holes"
        log.warn_at(text, cut, area_sqft=-cut.area)
    return areas


def _refuse_double_lines(
    outlines: GeometryArray, containers: _Containers, filled: GeometryArray, log: LayerLog
) -> None:
    """Refuse two outlines that run close together, unless a hatch says if a building or a curb is meant."""
    hatches = shapely.STRtree(filled)
    for index, (closest, *_) in containers.items():
        inner, outer = outlines[index], outlines[closest]
        apart_ft = (outer.area - inner.area) / ((outer.length + inner.length) / 2)
        if apart_ft > _WIDEST_DOUBLE_LINE_FT or inner.area < _SMALLEST_DOUBLED_SQFT:
            continue
        if not len(hatches.query(inner, "dwithin", HAIRLINE_FT)):
            raise InputError(
                f"{log.label} has two outlines {apart_ft:.1f} ft apart, as a wall, an eave or a curb is "
                f"drawn, at {log.format_place(inner)}. The {inner.area:,.0f} sq ft inside may or may not "
                "count. Keep one outline, or hatch the area that counts."
            )


def _sharing_edges(outlines: GeometryArray) -> IntArray:
    """Pairs that run together for a way, as lots in a boundary do. Touching at a point is not enough."""
    edges = shapely.boundary(outlines)
    pairs = shapely.STRtree(edges).query(edges, "dwithin", HAIRLINE_FT)
    pairs = pairs[:, pairs[0] < pairs[1]]
    bands = np.full(len(edges), None)
    used = np.unique(pairs[1])
    bands[used] = shapely.buffer(shapely.simplify(edges[used], HAIRLINE_FT / 4), HAIRLINE_FT, quad_segs=1)
    shared_ft = shapely.length(shapely.intersection(edges[pairs[0]], bands[pairs[1]]))
    return pairs[:, shared_ft > 10 * HAIRLINE_FT]
