"""Describing a place on a site in words, such as "along the east line"."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..base.arrays import FloatArray
from ..base.formatting import format_amount, format_list
from .shapes import difference, intersection, single_parts

_COMPASS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")
_CORNER_DEGREES = 30  # a gentler turn is a bend in one line
_DIAGONAL_DEGREES = 10
_END_TOLERANCE_FT = 2


@dataclass(frozen=True)
class SiteSide:
    """One side of a site, with its compass name and that of the corner at which it starts."""

    line: BaseGeometry  # from its north end or, if it runs east and west, its west end
    name: str
    corner: str


def site_sides(site: BaseGeometry) -> list[SiteSide]:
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
                sides.append(_side(points))
    return sides


def _side(points: FloatArray) -> SiteSide:
    """The side along some points of a counterclockwise ring, whose outside is on its right."""
    east, north = points[-1] - points[0]
    runs_north = abs(north) > abs(east)
    is_reversed = north > 0 if runs_north else east < 0
    line = shapely.LineString(points[::-1] if is_reversed else points)
    name = _compass_direction(north, -east, _DIAGONAL_DEGREES)
    return SiteSide(line, name, "north" if runs_north else "west")


def _compass_direction(east: float, north: float, diagonal_degrees: float = 22.5) -> str:
    bearing = np.degrees(np.arctan2(east, north)) % 360
    is_diagonal = abs(bearing % 90 - 45) <= diagonal_degrees
    return _COMPASS[2 * int(bearing // 90) + 1 if is_diagonal else 2 * round(bearing / 90) % 8]


def describe_along_sides(shape: BaseGeometry, sides: Sequence[SiteSide], width_ft: float) -> tuple[str, str]:
    """Where a shape lies, such as "the east line" and "60 to 140 ft from the north corner", or else ""."""
    near = [
        (side, intersection(shape, side.line.buffer(width_ft + 0.1)))
        for side in sides
        if shapely.dwithin(side.line, shape, width_ft)
    ]
    # A strip along one line touches the next at the corner, and that does not put it along both.
    along = [(side, part) for side, part in near if part.area > min(0.5 * shape.area, 2 * width_ft**2)]
    names = sorted({side.name for side, _ in along}, key=_COMPASS.index)
    if sum(part.area for _, part in along) < 0.5 * shape.area:
        return "", ""
    line = f"the {format_list(names)} line{'s' if len(names) > 1 else ''}"
    side, part = along[0]
    if len(along) > 1 or sum(other.name == side.name for other in sides) > 1:
        return line, ""
    stations_ft = shapely.line_locate_point(side.line, shapely.points(shapely.get_coordinates(part)))
    first, last = round(stations_ft.min()), round(stations_ft.max())
    if first <= _END_TOLERANCE_FT and last >= side.line.length - _END_TOLERANCE_FT:
        return line, "for its whole length"
    stretch = f"{first:,} to {format_amount(last, 'ft')}" if last > first else format_amount(last, "ft")
    return line, f"{stretch} from the {side.corner} corner"


def describe_part_of_site(shape: BaseGeometry, site: BaseGeometry) -> str:
    """Describe roughly where a shape lies, such as "in the northeast part of the site"."""
    (west, south, east, north), (left, bottom, right, top) = site.bounds, shape.bounds
    across = ((left + right - west - east) / (east - west), (bottom + top - south - north) / (north - south))
    if difference(shape, site.buffer(1)).equals(shape):
        return f"off the site, to the {_compass_direction(*across)}"
    if right - left > 0.6 * (east - west) and top - bottom > 0.6 * (north - south):
        return "across the site"
    if np.hypot(*across) < 0.3:
        return "in the middle of the site"
    return f"in the {_compass_direction(*across)} part of the site"
