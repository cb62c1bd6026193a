"""Describing a place on a site in words, such as "along the east line".

`north_degrees` is where north lies, clockwise from up. Where it is None, places go by the plan as drawn.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from shapely.affinity import rotate
from shapely.geometry.base import BaseGeometry
from shapely.ops import nearest_points

from ..base.arrays import FloatArray
from ..base.formatting import format_amount, format_list
from .shapes import difference, intersection, single_parts

_COMPASS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")
_AS_DRAWN = ("top", "upper right", "right", "lower right", "bottom", "lower left", "left", "upper left")
_CORNER_DEGREES = 30  # a gentler turn is a bend in one line
_DIAGONAL_DEGREES = 10
_END_TOLERANCE_FT = 2
_ALONG_A_LINE_FT = 40
_MAX_SIDES = 100  # beside more, a shape follows a jagged outline, and no line that has a name


@dataclass(frozen=True)
class SiteSide:
    """One side of a site, with the way that it faces and its starting corner's, in eighths from north."""

    line: BaseGeometry  # from its north end or, if it runs east and west, its west end
    facing: int
    corner: int


def site_sides(site: BaseGeometry, north_degrees: float | None) -> list[SiteSide]:
    """Split a site's outline into sides at its corners."""
    sides = []
    for polygon in single_parts(site, 2):
        ring = shapely.get_coordinates(shapely.geometry.polygon.orient(polygon.simplify(0.5)).exterior)[:-1]
        steps = np.roll(ring, -1, axis=0) - ring
        bearings = np.degrees(np.arctan2(*steps.T))
        turns = (bearings - np.roll(bearings, 1) + 180) % 360 - 180
        corners = np.flatnonzero(np.abs(turns) >= _CORNER_DEGREES)
        for start, end in zip(corners, np.roll(corners, -1), strict=True):
            points = np.roll(ring, -start, axis=0)[: (end - start) % len(ring) + 1]
            if len(points) > 1:
                sides.append(_side(points, north_degrees))
    return sides


def _side(points: FloatArray, north_degrees: float | None) -> SiteSide:
    """The side along some points of a counterclockwise ring, whose outside is on its right."""
    east, north = _turn_north_up(shapely.Point(points[-1] - points[0]), north_degrees).coords[0]
    runs_north = abs(north) > abs(east)
    is_reversed = north > 0 if runs_north else east < 0
    line = shapely.LineString(points[::-1] if is_reversed else points)
    return SiteSide(line, _eighth(north, -east, _DIAGONAL_DEGREES), 0 if runs_north else 6)


def _turn_north_up(shape: BaseGeometry, north_degrees: float | None) -> BaseGeometry:
    return rotate(shape, north_degrees, (0, 0)) if north_degrees else shape


def _eighth(east: float, north: float, diagonal_degrees: float = 22.5) -> int:
    bearing = np.degrees(np.arctan2(east, north)) % 360
    is_diagonal = abs(bearing % 90 - 45) <= diagonal_degrees
    return (2 * int(bearing // 90) + 1 if is_diagonal else 2 * round(bearing / 90)) % 8


def describe_along_sides(
    shape: BaseGeometry, sides: Sequence[SiteSide], width_ft: float, north_degrees: float | None
) -> tuple[str, str]:
    """Where a shape lies, such as "the east line" and "60 to 140 ft from the north corner", or else ""."""
    shapely.prepare(shape)
    beside = [side for side in sides if shapely.dwithin(shape, side.line, width_ft)]
    if len(beside) > _MAX_SIDES:
        return "", ""
    near = [(side, intersection(shape, side.line.buffer(width_ft + 0.1))) for side in beside]
    # A strip along one line touches the next at the corner, and that does not put it along both.
    along = [(side, part) for side, part in near if part.area > min(0.5 * shape.area, 2 * width_ft**2)]
    if sum(part.area for _, part in along) < 0.5 * shape.area:
        return "", ""
    words, ways = _AS_DRAWN if north_degrees is None else _COMPASS, {side.facing for side, _ in along}
    names, noun = format_list(words[way] for way in sorted(ways)), "lines" if len(ways) > 1 else "line"
    line = f"the {noun} at the {names} of the plan" if north_degrees is None else f"the {names} {noun}"
    side, part = along[0]
    if len(along) > 1 or sum(other.facing == side.facing for other in sides) > 1:
        return line, ""
    stations_ft = shapely.line_locate_point(side.line, shapely.points(shapely.get_coordinates(part)))
    first, last = round(stations_ft.min()), round(stations_ft.max())
    if first <= _END_TOLERANCE_FT and last >= side.line.length - _END_TOLERANCE_FT:
        return line, "for its whole length"
    stretch = f"{first:,} to {format_amount(last, 'ft')}" if last > first else format_amount(last, "ft")
    return line, f"{stretch} from the {words[side.corner]} corner"


def describe_place(shape: BaseGeometry, site: BaseGeometry, north_degrees: float | None) -> str:
    """Where a shape lies: "along the east line" if it is near one, or else its part of the site."""
    sides = site_sides(site, north_degrees)
    line, _ = describe_along_sides(shape.buffer(20), sides, _ALONG_A_LINE_FT, north_degrees)
    return f"along {line}" if line else describe_part_of_site(shape, site, north_degrees)


def describe_from_corner(shape: BaseGeometry, site: BaseGeometry, north_degrees: float | None) -> str:
    """A shape's distance from the site's nearest corner: "about 120 ft from the northeast corner"."""
    shape, site = _turn_north_up(shape, north_degrees), _turn_north_up(site, north_degrees)
    west, south, east, north = site.bounds
    corners = {1: (east, north), 3: (east, south), 5: (west, south), 7: (west, north)}
    ends = {way: nearest_points(site, shapely.Point(corner))[0] for way, corner in corners.items()}
    feet, way = min((shape.centroid.distance(end), way) for way, end in ends.items())
    words = _AS_DRAWN if north_degrees is None else _COMPASS
    return f"about {format_amount(5 * round(feet / 5), 'ft')} from the {words[way]} corner"


def describe_direction(start: shapely.Point, end: shapely.Point, north_degrees: float | None) -> str:
    """The way from one point to another, such as "east" or "toward the right of the plan"."""
    way = _eighth(*_turn_north_up(shapely.Point(end.x - start.x, end.y - start.y), north_degrees).coords[0])
    return f"toward the {_AS_DRAWN[way]} of the plan" if north_degrees is None else _COMPASS[way]


def describe_part_of_site(shape: BaseGeometry, site: BaseGeometry, north_degrees: float | None) -> str:
    """Describe roughly where a shape lies, such as "in the northeast part of the site"."""
    shape, site = _turn_north_up(shape, north_degrees), _turn_north_up(site, north_degrees)
    (west, south, east, north), (left, bottom, right, top) = site.bounds, shape.bounds
    across = ((left + right - west - east) / (east - west), (bottom + top - south - north) / (north - south))
    way = (_AS_DRAWN if north_degrees is None else _COMPASS)[_eighth(*across)]
    as_drawn = " as drawn" if north_degrees is None else ""
    if difference(shape, site.buffer(1)).equals(shape):
        return f"off the site, to the {way}{as_drawn}"
    if right - left > 0.6 * (east - west) and top - bottom > 0.6 * (north - south):
        return "across the site"
    if np.hypot(*across) < 0.3:
        return "in the middle of the site"
    return f"in the {way} part of the site{as_drawn}"
