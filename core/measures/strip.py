"""Disturbed ground close to a property line, in separate, located pieces."""

from collections.abc import Sequence

import shapely
from shapely.geometry.base import BaseGeometry

from ..base.formatting import format_list
from ..gis.place_names import describe_along_sides, describe_part_of_site, site_sides
from ..gis.shapes import buffer_lines, difference, intersection, single_parts, sqft, union, union_lines
from ..gis.units import tenth_ft
from ..model.measured import Strip, StripPiece, StripSide, lot_label
from ..model.plan import Plan
from .lots import SiteLot, is_survey_sliver, site_lots

_SLIVER_SQFT = 0.01  # what floating point leaves where an edge lies exactly at the strip's width
_MAX_LOTS_NAMED = 4


def measure_strip(plan: Plan, width_ft: float, lots: Sequence[SiteLot] | None = None) -> Strip:
    """Find the disturbed ground within `width_ft` of a property line, and say where each piece is."""
    lots = site_lots(plan) if lots is None else lots
    lotted = union(plan.lots)
    # The site's own edge stands for the property line where no lot covers it.
    is_all_lots = is_survey_sliver(difference(plan.site, lotted))
    unlotted = [] if is_all_lots else single_parts(difference(plan.site.boundary, lotted), 1)
    lines = union_lines([*(lot.boundary for lot in plan.lots), *unlotted])
    band = intersection(plan.disturbed, buffer_lines(lines, width_ft, plan.disturbed))
    on_site, off_site = intersection(band, plan.site), difference(band, plan.site)
    perimeter = on_site
    if len(lots) > 1:
        outer = union_lines([union(lot.shape for lot in lots).boundary, *unlotted])
        perimeter = intersection(on_site, buffer_lines(outer, width_ft, on_site))
    interior = difference(on_site, perimeter)

    sides = {StripSide.PERIMETER: perimeter, StripSide.INTERIOR: interior, StripSide.OFF_SITE: off_site}
    side_parts = [
        (side, part)
        for side, shape in sides.items()
        if sqft(off_site if side is StripSide.OFF_SITE else on_site) > 0
        for part in sorted(single_parts(shape, 2), key=_north_to_south)
        if part.area > _SLIVER_SQFT
    ]
    shapely.prepare(lines)
    places = _PlaceNamer(union([*(lot.shape for lot in lots), plan.site]), lots, width_ft, plan.north_degrees)
    pieces = []
    for number, (side, part) in enumerate(side_parts, 1):
        x, y = map(tenth_ft, part.representative_point().coords[0][:2])
        closest_ft = tenth_ft(shapely.shortest_line(lines, part).length)
        line, where = places.describe(side, part)
        pieces.append(StripPiece(number, side, where, sqft(part), closest_ft, x, y, part, line))
    whole = union(piece.shape for piece in pieces)
    return Strip(sqft(on_site), sqft(off_site), sqft(interior), tuple(pieces), whole, lines)


def _north_to_south(shape: BaseGeometry) -> tuple[float, float]:
    west, _, _, north = shape.bounds
    return -round(north, 1), round(west, 1)


class _PlaceNamer:
    def __init__(
        self, ground: BaseGeometry, lots: Sequence[SiteLot], width_ft: float, north: float | None
    ) -> None:
        self._ground, self._lots, self._width_ft, self._north = ground, lots, width_ft, north
        self._sides, self._tree = site_sides(ground, north), shapely.STRtree([lot.shape for lot in lots])

    def describe(self, side: StripSide, shape: BaseGeometry) -> tuple[str, str]:
        """Where a piece lies, in brief and in full."""
        if side is StripSide.INTERIOR:
            return "along lines between the site's own lots", self._between_lots(shape)
        line, stretch = describe_along_sides(shape, self._sides, self._width_ft, self._north)
        if not line:
            brief = "along lot lines within the site"
            return brief, f"along lot lines, {describe_part_of_site(shape, self._ground, self._north)}"
        is_beyond = not self._ground.intersects(shape.representative_point())
        brief = f"{'beyond' if is_beyond else 'along'} {line}"
        brief += ", off the site" if side is StripSide.OFF_SITE else ""
        return brief, ", ".join(filter(None, (brief, stretch)))

    def _between_lots(self, shape: BaseGeometry) -> str:
        near = [self._lots[at] for at in sorted(self._tree.query(shape, "dwithin", self._width_ft - 0.01))]
        if 1 < len(near) <= _MAX_LOTS_NAMED and all(lot.is_named for lot in near):
            names = format_list(lot_label(lot.name) for lot in near)
            return f"along the {'lines' if len(near) > 2 else 'line'} between {names}"
        lines = "a line" if len(near) <= 2 else "lines"
        part = describe_part_of_site(shape, self._ground, self._north)
        return f"along {lines} between the site's own lots, {part}"
