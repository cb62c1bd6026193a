"""Areas from outlines that were drawn as lines.

One that stands free inside another is a hole, a setback line or a second edge.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import shapely
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from ...base.arrays import BoolArray, FloatArray, GeometryArray, IntArray
from ...base.errors import InputError
from ...base.formatting import format_count
from ...base.graphs import connected_components
from ...gis.faces import NODING_GRID_FT, SMALLEST_SQFT, bridge_gaps, line_ends, node_lines
from ...gis.shapes import EMPTY, difference, intersection, union
from ...model.plan import Feature
from .repair import HAIRLINE_FT, NEGLIGIBLE_SQFT, LayerLog, parts_of_dimension, repair_polygons
from .source import geometry_array

_VISIBLE_GAP_FT = 5.0  # lines that would close across gaps like this were meant to close
_LARGEST_ROUND_MARK_SQFT = 400.0
_WIDEST_GAP_SHARE = 0.7  # of an open outline's length: a square's three sides have 0.33, an L 0.71
_WIDEST_INNER_GAP_SHARE = 0.25
_WORKED_SHARE = 0.1  # of the outline or of the disturbed area; less is work that strays over a line
_WIDEST_DOUBLE_LINE_FT = 2.5  # a wall, an eave or a curb
_SMALLEST_DOUBLED_SQFT = 200.0
_NO_LOT = re.compile(r"(?i)set.?back|sbck|easement|esmt|envelope|buildable|building.line")
_A_LOT = re.compile(r"(?i)\b(out)?lot[ _#-]*\d|^(out)?lot(_no|_num|_number|_id)?=")
_SET_ASIDE = "set aside as a setback line or an easement"

_Containers = Mapping[int, list[int]]  # for an outline, those that it stands free inside


@dataclass(frozen=True)
class LotContext:
    """What other layers tell of a site or lots that are drawn as lines."""

    disturbed: BaseGeometry = EMPTY
    site: BaseGeometry | None = None  # the site, on whose edge lot lines may end


def areas_from_lines(
    lines: GeometryArray,
    filled: GeometryArray,
    log: LayerLog,
    lots: LotContext | None = None,
    is_limits: bool = False,
) -> list[BaseGeometry]:
    """The areas that lines enclose. They may end on `filled`, the layer's own polygons."""
    lines = drop_duplicates(lines[shapely.length(lines) > 0])
    # Marks go first: one on a corner would cut its piece out of the lot.
    is_corner_mark = np.array([lots is not None and _is_corner_mark(line) for line in lines], bool)
    lines, marks = lines[~is_corner_mark], int(is_corner_mark.sum())
    is_ring = _is_ring(lines)
    edges = shapely.boundary(np.append(filled, [lots.site] if lots and lots.site else []))
    bridges = bridge_gaps(lines[~is_ring], HAIRLINE_FT, np.append(lines[is_ring], edges))
    chains = line_merge(np.append(lines[~is_ring], bridges))
    is_joined = _is_ring(chains)
    rings = drop_duplicates(np.append(lines[is_ring], chains[is_joined]))
    gaps = int((np.append(shapely.length(bridges), _end_gaps(rings)) > NODING_GRID_FT).sum())
    outlines = [repair_polygons(shapely.Polygon(shapely.get_coordinates(ring)), log) for ring in rings]
    faces, leftovers = _faces(chains[~is_joined], np.append(rings, edges))
    outlines = [outline for outline in (*outlines, *faces) if outline.area > 0]
    if lots:
        marks += sum(outline.area < SMALLEST_SQFT for outline in outlines)
        outlines = [outline for outline in outlines if outline.area >= SMALLEST_SQFT]
    if marks:
        log.note(f"{format_count(marks, 'outline')} too small to be a lot, such as a corner mark, left out.")
    areas = _resolve_nesting(geometry_array(outlines), filled, log, lots.disturbed if lots else None)
    if len(leftovers):
        _check_leftovers(leftovers, union([*areas, *filled]), log, lots is not None, is_limits)
    if areas:
        log.note(f"{format_count(len(areas), 'area')} built from lines.")
    if gaps:
        text = f"{format_count(gaps, 'gap')} of {HAIRLINE_FT} ft or less closed with a straight line."
        log.note(text, area_sqft=0)
    return areas


def _is_corner_mark(line: LineString) -> bool:
    """Whether a line is a small ring, or a somewhat larger circle."""
    if not line.is_closed or len(line.coords) < 4:
        return False
    area = shapely.Polygon(line.coords).convex_hull.area
    is_round = 4 * np.pi * area > 0.95 * line.length**2
    return bool(area < (_LARGEST_ROUND_MARK_SQFT if is_round else SMALLEST_SQFT))


def _end_gaps(lines: GeometryArray) -> FloatArray:
    return shapely.distance(*line_ends(lines))


def _is_ring(lines: GeometryArray) -> BoolArray:
    is_long = (shapely.length(lines) > 4 * HAIRLINE_FT) & (shapely.get_num_points(lines) > 3)
    return is_long & (_end_gaps(lines) <= HAIRLINE_FT)


def points_along(edge: BaseGeometry, count: int) -> GeometryArray:
    """Points at equal steps along a line, from its start."""
    return shapely.line_interpolate_point(edge, np.arange(count) / count, normalized=True)


def drop_duplicates(shapes: GeometryArray) -> GeometryArray:
    """The shapes without duplicates, whichever way they run."""
    by_wkb = dict(zip(shapely.to_wkb(shapely.normalize(shapes)), shapes, strict=True))
    return geometry_array(list(by_wkb.values()))


def line_merge(lines: GeometryArray) -> GeometryArray:
    """The lines joined end to end, wherever just two meet."""
    return parts_of_dimension(shapely.line_merge(shapely.MultiLineString(list(lines))), 1)


def _faces(loose: GeometryArray, closed: GeometryArray) -> tuple[list[Polygon], GeometryArray]:
    """The outlines that loose lines form with each other and with closed ones, and the lines left over."""
    if not len(loose):
        return [], loose
    near = closed[np.unique(shapely.STRtree(closed).query(loose, "dwithin", HAIRLINE_FT)[1])]
    noded = node_lines(np.append(loose, near), NODING_GRID_FT)
    shells = shapely.get_exterior_ring(noded.faces)
    if len(near):  # a gap among closed outlines is not an area
        middles = shapely.line_interpolate_point(noded.pieces, 0.5, normalized=True)
        is_drawn_loose = shapely.length(noded.pieces) > HAIRLINE_FT
        is_drawn_loose[shapely.STRtree(near).query(middles, "dwithin", 10 * NODING_GRID_FT)[0]] = False
        touched = shapely.STRtree(shells).query(middles[is_drawn_loose], "dwithin", NODING_GRID_FT)[1]
        shells = shells[np.unique(touched)]
    leftovers = line_merge(parts_of_dimension(noded.leftovers(), 1))
    outlines = list(shapely.polygons(shells)) if len(shells) else []
    return outlines, leftovers[shapely.length(leftovers) > 2 * HAIRLINE_FT]


def _check_leftovers(
    leftovers: GeometryArray, whole: BaseGeometry, log: LayerLog, is_lots: bool, is_limits: bool
) -> None:
    """Refuse lines that look like an unfinished outline, beside `whole`. Set the rest aside, and say so."""
    if not whole.is_empty:
        shapely.prepare(edge := whole.boundary)
        probes = shapely.line_interpolate_point(leftovers[:, None], np.linspace(0, 1, 7), normalized=True)
        is_retraced = shapely.dwithin(edge, probes, HAIRLINE_FT).all(axis=1)
        leftovers = leftovers[~is_retraced]
    if not len(leftovers):
        return
    nearly_joined = line_merge(np.append(leftovers, bridge_gaps(leftovers, _VISIBLE_GAP_FT)))
    for chain in (*leftovers, *nearly_joined):
        points = shapely.get_coordinates(chain)
        if len(points) < 4 or (inside := shapely.make_valid(shapely.Polygon(points))).area < SMALLEST_SQFT:
            continue
        adds_area = difference(inside, whole).area > SMALLEST_SQFT
        widest_gap_ft = chain.length * (_WIDEST_GAP_SHARE if adds_area else _WIDEST_INNER_GAP_SHARE)
        if np.hypot(*(points[0] - points[-1])) < widest_gap_ft:
            raise _not_closed_error(leftovers[shapely.intersects(leftovers, chain)], log)
    # Limits that stop at the lot line enclose nothing, and a hatched entrance may share their layer.
    outside_ft = shapely.length(shapely.difference(leftovers, whole)).sum()
    if outside_ft > whole.length / 2 and (whole.is_empty or is_limits):
        raise _not_closed_error(leftovers, log)
    longest = max(leftovers, key=shapely.length)
    count, total_ft = format_count(len(leftovers), "line"), shapely.length(leftovers).sum()
    text = f"{count} enclosing nothing set aside, {total_ft:,.0f} ft in all."
    is_long = longest.length > (50 if is_lots else _VISIBLE_GAP_FT)
    log.note(f"{text} The longest starts at {log.format_place(longest)}.", prominent=is_long)


def _not_closed_error(lines: GeometryArray, log: LayerLog) -> InputError:
    longest = max(lines, key=shapely.length)
    start, end = shapely.get_point(longest, [0, -1])
    tips = [tip for tip in np.concatenate(line_ends(lines)) if not tip.equals(end)] or [start]
    nearest = min(tips, key=end.distance)
    gap = f"{end.distance(nearest):,.2f} ft from {log.format_place(end)} to {log.format_place(nearest)}"
    advice = "Close the outline, or move the line to another layer."
    return InputError(f"{log.label} has an outline that is not closed: there is a gap of {gap}. {advice}")


def _resolve_nesting(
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
