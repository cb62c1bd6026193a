"""Disturbed ground close to a property line, in separate, located pieces."""

from collections import Counter

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..base.wording import listed
from ..gis.grid import tenth_ft
from ..gis.shapes import (
    joined,
    outside,
    overlap,
    parts,
    sqft,
    united,
    within_distance,
)
from ..model.measured import Side, Strip, StripPiece
from ..model.plan import Plan

_SLIVER_SQFT = 0.01  # what floating point leaves where an edge lies exactly at the strip's width
_SURVEYS_DIFFER_FT = 2
_SAMPLES = 80
_COMPASS = ("north", "east", "south", "west")


def measure_strip(plan: Plan, width_ft: float) -> Strip:
    lotted = united(plan.lots)
    lines = joined([*(lot.boundary for lot in plan.lots), *_edge_with_no_lot(plan.site, lotted)])
    band = overlap(plan.disturbed, within_distance(lines, width_ft, plan.disturbed))
    on_site, off_site = overlap(band, plan.site), outside(band, plan.site)
    shapely.prepare(plan.site)
    own_lots = [lot for lot in plan.lots if _is_on_the_site(lot, plan.site)]
    perimeter = on_site
    if len(own_lots) > 1:
        perimeter = overlap(on_site, within_distance(united(own_lots).boundary, width_ft, on_site))
    interior = outside(on_site, perimeter)

    sides = {Side.PERIMETER: perimeter, Side.INTERIOR: interior, Side.OFF_SITE: off_site}
    counted = {Side.PERIMETER: on_site, Side.INTERIOR: on_site, Side.OFF_SITE: off_site}
    found = [
        (side, part)
        for side, shape in sides.items()
        if sqft(counted[side]) > 0
        for part in sorted(parts(shape, 2), key=_north_to_south)
        if part.area > _SLIVER_SQFT
    ]
    shapely.prepare(lines)
    shapely.prepare(held := united([lotted, plan.site]))
    pieces = tuple(_piece(number, side, part, lines, held) for number, (side, part) in enumerate(found, 1))
    return Strip(
        sqft(on_site), sqft(off_site), sqft(interior), pieces, united(p.shape for p in pieces), lines
    )


def _edge_with_no_lot(site: BaseGeometry, lots: BaseGeometry) -> list[BaseGeometry]:
    """Where the lots cover only part of the site, its own edge stands for the property line."""
    uncovered = outside(site, lots)
    if uncovered.buffer(-_SURVEYS_DIFFER_FT / 2).is_empty:
        return []
    return parts(outside(site.boundary, lots), 1)


def _is_on_the_site(lot: BaseGeometry, site: BaseGeometry) -> bool:
    """A neighbour's lot often overlaps the site by a sliver, where the two come from different surveys."""
    return site.contains(lot) or not overlap(lot, site).buffer(-_SURVEYS_DIFFER_FT / 2).is_empty


def _north_to_south(shape: BaseGeometry) -> tuple[float, float]:
    west, _, _, north = shape.bounds
    return -round(north, 1), round(west, 1)


def _piece(
    number: int, side: Side, shape: BaseGeometry, lines: BaseGeometry, lots: BaseGeometry
) -> StripPiece:
    inside = shape.representative_point()
    closest_ft = tenth_ft(shapely.shortest_line(lines, shape).length)
    where = _where(side, shape, lines, is_beyond=not lots.intersects(inside))
    return StripPiece(
        number, side, where, sqft(shape), closest_ft, tenth_ft(inside.x), tenth_ft(inside.y), shape
    )


def _where(side: Side, shape: BaseGeometry, lines: BaseGeometry, is_beyond: bool) -> str:
    """Name the lines that a piece lies along, by the direction in which each is met from the site."""
    if side is Side.INTERIOR:
        return "along a line between the site's own lots"
    along = np.linspace(0, 1, _SAMPLES, endpoint=False)
    rings = shapely.get_rings(shape)[:, None]
    samples = shapely.line_interpolate_point(rings, along, normalized=True).ravel()
    ends = shapely.get_coordinates(shapely.shortest_line(lines, samples)).reshape(-1, 2, 2)
    outward = (ends[:, 0] - ends[:, 1]) * (-1 if is_beyond else 1)
    outward = outward[np.hypot(*outward.T) > 1e-4]
    votes = Counter(np.round(np.arctan2(*outward.T) / (np.pi / 2)).astype(int) % 4)
    names = [name for index, name in enumerate(_COMPASS) if votes[index] > 0.08 * len(outward)]
    line = f"the {listed(names)} line{'s' if len(names) > 1 else ''}" if names else "the property line"
    return f"{'beyond' if is_beyond else 'along'} {line}{', off the site' if side is Side.OFF_SITE else ''}"
