"""Areas from outlines that were drawn as lines."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from ...base.arrays import BoolArray, FloatArray, GeometryArray
from ...base.errors import InputError
from ...base.formatting import format_count
from ...gis.shapes import EMPTY, difference, union
from .nesting import resolve_nesting
from .repair import HAIRLINE_FT, LayerLog, parts_of_dimension, repair_polygons
from .source import geometry_array

_VISIBLE_GAP_FT = 5.0  # lines that would close across gaps like this were meant to close
_SMALLEST_OUTLINE_SQFT = 25.0
_LARGEST_ROUND_MARK_SQFT = 400.0
_WIDEST_GAP_SHARE = (
    0.7  # an open outline's gap as a share of its length: a square's three sides 0.33, an L 0.71
)
_WIDEST_INNER_GAP_SHARE = 0.25
NODING_GRID_FT = 1e-6


@dataclass(frozen=True)
class LotContext:
    """What other layers tell of a site or lots that are drawn as lines."""

    disturbed: BaseGeometry = EMPTY
    site: BaseGeometry | None = None  # the site, on whose edge lot lines may end


def areas_from_lines(
    lines: GeometryArray, filled: GeometryArray, log: LayerLog, lots: LotContext | None = None
) -> list[BaseGeometry]:
    """The areas that lines enclose. They may end on `filled`, the layer's own polygons."""
    lines = drop_duplicates(lines[shapely.length(lines) > 0])
    # Marks go first: one on a corner would cut its piece out of the lot.
    is_mark = np.array([lots is not None and _is_corner_mark(line) for line in lines], bool)
    lines, marks = lines[~is_mark], int(is_mark.sum())
    is_ring = _is_ring(lines)
    edges = shapely.boundary(np.append(filled, [lots.site] if lots and lots.site else []))
    loose, gaps = bridge_gaps(lines[~is_ring], np.append(lines[is_ring], edges), HAIRLINE_FT)
    chains = line_merge(loose)
    is_joined = _is_ring(chains)
    rings = drop_duplicates(np.append(lines[is_ring], chains[is_joined]))
    gaps += int((_end_gaps(rings) > NODING_GRID_FT).sum())
    outlines = [repair_polygons(shapely.Polygon(shapely.get_coordinates(ring)), log) for ring in rings]
    faces, leftovers = _faces(chains[~is_joined], np.append(rings, edges))
    outlines = [outline for outline in (*outlines, *faces) if outline.area > 0]
    if lots:
        marks += sum(outline.area < _SMALLEST_OUTLINE_SQFT for outline in outlines)
        outlines = [outline for outline in outlines if outline.area >= _SMALLEST_OUTLINE_SQFT]
    if marks:
        log.note(f"{format_count(marks, 'outline')} too small to be a lot, such as a corner mark, left out.")
    areas = resolve_nesting(geometry_array(outlines), filled, log, lots.disturbed if lots else None)
    if len(leftovers):
        _check_leftovers(leftovers, [*areas, *filled], log, is_lots=lots is not None)
    if areas:
        log.note(f"{format_count(len(areas), 'area')} built from lines.")
    if gaps:
        log.note(
            f"{format_count(gaps, 'gap')} of {HAIRLINE_FT} ft or less closed with a straight line.",
            area_sqft=0,
        )
    return areas


def _is_corner_mark(line: LineString) -> bool:
    """Whether a line is a small ring, or a somewhat larger circle."""
    if not line.is_closed or len(line.coords) < 4:
        return False
    area = shapely.Polygon(line.coords).convex_hull.area
    is_round = 4 * np.pi * area > 0.95 * line.length**2
    return bool(area < (_LARGEST_ROUND_MARK_SQFT if is_round else _SMALLEST_OUTLINE_SQFT))


def _ends(lines: GeometryArray) -> tuple[GeometryArray, GeometryArray]:
    return shapely.get_point(lines, 0), shapely.get_point(lines, -1)


def _end_gaps(lines: GeometryArray) -> FloatArray:
    return shapely.distance(*_ends(lines))


def _is_ring(lines: GeometryArray) -> BoolArray:
    return (
        (_end_gaps(lines) <= HAIRLINE_FT)
        & (shapely.length(lines) > 4 * HAIRLINE_FT)
        & (shapely.get_num_points(lines) > 3)
    )


def drop_duplicates(shapes: GeometryArray) -> GeometryArray:
    """The shapes without duplicates, whichever way they run."""
    by_wkb = dict(zip(shapely.to_wkb(shapely.normalize(shapes)), shapes, strict=True))
    return geometry_array(list(by_wkb.values()))


def line_merge(lines: GeometryArray) -> GeometryArray:
    """The lines joined end to end, wherever just two meet."""
    return parts_of_dimension(shapely.line_merge(shapely.MultiLineString(list(lines))), 1)


def bridge_gaps(lines: GeometryArray, fixed: GeometryArray, reach_ft: float) -> tuple[GeometryArray, int]:
    """The lines with a short one added across each gap at a loose end, and how many gaps there were.

    An end may also be joined to one of `fixed`. No drawn point moves.
    """
    if not len(lines):
        return lines, 0
    ends = np.concatenate(_ends(lines))
    _, first, meetings = np.unique(
        shapely.get_coordinates(ends), axis=0, return_index=True, return_counts=True
    )
    loose = first[meetings == 1]
    tips, owners = ends[loose], loose % len(lines)
    pairs = shapely.STRtree(tips).query(tips, "dwithin", reach_ft)
    pairs = pairs[:, pairs[0] < pairs[1]]
    is_stub = (owners[pairs[0]] == owners[pairs[1]]) & (
        shapely.length(lines[owners[pairs[0]]]) < 4 * reach_ft
    )
    pairs = pairs[:, ~is_stub]
    bridges, joined = [], set()
    for one, other in pairs.T[np.argsort(shapely.distance(tips[pairs[0]], tips[pairs[1]]), kind="stable")]:
        if one not in joined or other not in joined:
            bridges.append(shapely.LineString([tips[one], tips[other]]))
            joined |= {one, other}
    others = np.append(lines, fixed)
    for tip, other in shapely.STRtree(others).query(tips, "dwithin", reach_ft).T:
        if other != owners[tip] and (tip not in joined or other >= len(lines)):
            bridges.append(shapely.shortest_line(tips[tip], others[other]))
    lengths = shapely.length(geometry_array(bridges))
    return np.append(lines, geometry_array(bridges)[lengths > 0]), int((lengths > NODING_GRID_FT).sum())


def _faces(loose: GeometryArray, closed: GeometryArray) -> tuple[list[Polygon], GeometryArray]:
    """The outlines that loose lines form with each other and with closed ones, and the lines left over."""
    if not len(loose):
        return [], loose
    near = closed[np.unique(shapely.STRtree(closed).query(loose, "dwithin", HAIRLINE_FT)[1])]
    noded = shapely.union_all(np.append(loose, near), grid_size=NODING_GRID_FT)
    polygons, *unused = shapely.polygonize_full(shapely.get_parts(noded))
    shells = shapely.get_exterior_ring(shapely.get_parts(polygons))
    if len(near):  # a gap among closed outlines is not an area
        pieces = parts_of_dimension(noded, 1)
        middles = shapely.line_interpolate_point(pieces, 0.5, normalized=True)
        is_drawn_loose = shapely.length(pieces) > HAIRLINE_FT
        is_drawn_loose[shapely.STRtree(near).query(middles, "dwithin", 10 * NODING_GRID_FT)[0]] = False
        shells = shells[
            np.unique(shapely.STRtree(shells).query(middles[is_drawn_loose], "dwithin", NODING_GRID_FT)[1])
        ]
    leftovers = line_merge(parts_of_dimension(unused, 1))
    return list(shapely.polygons(shells)) if len(shells) else [], leftovers[
        shapely.length(leftovers) > 2 * HAIRLINE_FT
    ]


def _check_leftovers(
    leftovers: GeometryArray, areas: Sequence[BaseGeometry], log: LayerLog, is_lots: bool
) -> None:
    """Refuse lines that look like an unfinished outline. Set the rest aside, and say so."""
    whole = union(areas)
    edge = whole.boundary
    if not whole.is_empty:
        shapely.prepare(edge)
        is_retraced = np.logical_and.reduce(
            [
                shapely.dwithin(
                    edge, shapely.line_interpolate_point(leftovers, share, normalized=True), HAIRLINE_FT
                )
                for share in np.linspace(0, 1, 7)
            ]
        )
        leftovers = leftovers[~is_retraced]
    if not len(leftovers):
        return
    nearly_joined = line_merge(bridge_gaps(leftovers, geometry_array([]), _VISIBLE_GAP_FT)[0])
    for chain in (*leftovers, *nearly_joined):
        points = shapely.get_coordinates(chain)
        if len(points) < 4:
            continue
        inside = shapely.make_valid(shapely.Polygon(points))
        if inside.area < _SMALLEST_OUTLINE_SQFT:
            continue
        adds_area = difference(inside, whole).area > _SMALLEST_OUTLINE_SQFT
        if np.hypot(*(points[0] - points[-1])) < chain.length * (
            _WIDEST_GAP_SHARE if adds_area else _WIDEST_INNER_GAP_SHARE
        ):
            raise _not_closed_error(leftovers[shapely.intersects(leftovers, chain)], log)
    if whole.is_empty:
        raise _not_closed_error(leftovers, log)
    longest = max(leftovers, key=shapely.length)
    log.note(
        f"{format_count(len(leftovers), 'line')} enclosing nothing set aside, "
        f"{shapely.length(leftovers).sum():,.0f} ft in all. The longest starts at "
        f"{log.format_place(longest)}.",
        prominent=longest.length > (50 if is_lots else _VISIBLE_GAP_FT),
    )


def _not_closed_error(lines: GeometryArray, log: LayerLog) -> InputError:
    longest = max(lines, key=shapely.length)
    start, end = shapely.get_point(longest, 0), shapely.get_point(longest, -1)
    tips = [tip for tip in np.concatenate(_ends(lines)) if not tip.equals(end)] or [start]
    nearest = min(tips, key=end.distance)
    return InputError(
        f"{log.label} has an outline that is not closed: there is a gap of {end.distance(nearest):,.2f} ft "
        f"from {log.format_place(end)} to {log.format_place(nearest)}. Close the outline, or move the line "
        "to another layer."
    )
