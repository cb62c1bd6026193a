"""Areas from outlines that were drawn as lines."""

from dataclasses import dataclass

import numpy as np
import shapely
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from ...base.arrays import BoolArray, FloatArray, GeometryArray
from ...base.errors import InputError
from ...base.formatting import format_count
from ...gis.faces import NODING_GRID_FT, SMALLEST_SQFT, bridge_gaps, line_ends, node_lines
from ...gis.shapes import EMPTY, difference, union
from .nesting import resolve_nesting
from .repair import HAIRLINE_FT, LayerLog, parts_of_dimension, repair_polygons
from .source import geometry_array

_VISIBLE_GAP_FT = 5.0  # lines that would close across gaps like this were meant to close
_LARGEST_ROUND_MARK_SQFT = 400.0
_WIDEST_GAP_SHARE = 0.7  # of an open outline's length: a square's three sides have 0.33, an L 0.71
_WIDEST_INNER_GAP_SHARE = 0.25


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
    areas = resolve_nesting(geometry_array(outlines), filled, log, lots.disturbed if lots else None)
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
        if len(points) < 4:
            continue
        inside = shapely.make_valid(shapely.Polygon(points))
        if inside.area < SMALLEST_SQFT:
            continue
        adds_area = difference(inside, whole).area > SMALLEST_SQFT
        widest_gap_ft = chain.length * (_WIDEST_GAP_SHARE if adds_area else _WIDEST_INNER_GAP_SHARE)
        if np.hypot(*(points[0] - points[-1])) < widest_gap_ft:
            raise _not_closed_error(leftovers[shapely.intersects(leftovers, chain)], log)
    # Limits that stop at the lot line enclose nothing, and a hatched entrance may share their layer.
    if shapely.length(shapely.difference(leftovers, whole)).sum() > whole.length / 2 and (
        whole.is_empty or is_limits
    ):
        raise _not_closed_error(leftovers, log)
    longest = max(leftovers, key=shapely.length)
    count, total_ft = format_count(len(leftovers), "line"), shapely.length(leftovers).sum()
    text = f"{count} enclosing nothing set aside, {total_ft:,.0f} ft in all."
    is_long = longest.length > (50 if is_lots else _VISIBLE_GAP_FT)
    log.note(f"{text} The longest starts at {log.format_place(longest)}.", prominent=is_long)


def _not_closed_error(lines: GeometryArray, log: LayerLog) -> InputError:
    longest = max(lines, key=shapely.length)
    start, end = shapely.get_point(longest, 0), shapely.get_point(longest, -1)
    tips = [tip for tip in np.concatenate(line_ends(lines)) if not tip.equals(end)] or [start]
    nearest = min(tips, key=end.distance)
    gap = f"{end.distance(nearest):,.2f} ft from {log.format_place(end)} to {log.format_place(nearest)}"
    advice = "Close the outline, or move the line to another layer."
    return InputError(f"{log.label} has an outline that is not closed: there is a gap of {gap}. {advice}")
