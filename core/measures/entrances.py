"""Which pieces of the strip are only a drive meeting the road."""

from collections.abc import Iterator
from dataclasses import replace

import shapely
from shapely.geometry.base import BaseGeometry

from ..gis.shapes import difference, intersection, single_parts, union, union_lines
from ..model.measured import Strip, StripSide
from ..model.plan import APPROVED_PERMEABLE, Plan
from ..office.sources import PARCELS
from .erosion.neighbors import ROAD_REACH_FT
from .surroundings import Surroundings

_DRIVE_KINDS = ("pavement", "gravel", "permeable", APPROVED_PERMEABLE, "unspecified")
_SHOULDER_FT, _HALF_WIDTH_FT = 10, 6  # graded beside a drive; and of one that is drawn as a line
_WIDEST_FT, _WIDEST_UNMAPPED_FT = 80, 40  # more along the line is a lot or a shared drive


def mark_entrances(strip: Strip, plan: Plan, surroundings: Surroundings) -> Strip:
    """The strip, with each piece marked that lies wholly at a drive's entrance."""
    if not strip.pieces:
        return strip
    zone = union(_entrances(plan, surroundings))
    pieces = (
        replace(piece, is_entrance=piece.side is not StripSide.INTERIOR and piece.shape.covered_by(zone))
        for piece in strip.pieces
    )
    return replace(strip, pieces=tuple(pieces))


def _entrances(plan: Plan, surroundings: Surroundings) -> Iterator[BaseGeometry]:
    """The ground around each place where a drive's line or its paving meets a road at the lots' edge."""
    land = union([plan.site, *plan.lots])
    paving = union(surface.shape for surface in plan.proposed or () if surface.kind in _DRIVE_KINDS)
    for drive, is_line in ((paving, False), (union_lines(plan.drives or ()), True)):
        beyond = drive if is_line else difference(drive, land.buffer(2))
        contact = shapely.line_merge(
            union_lines(single_parts(land.boundary.intersection(drive.buffer(1)), 1))
        )
        for mouth in single_parts(contact, 1):
            if _opens_on_road(mouth, land, surroundings, crosses=beyond.dwithin(mouth, 3)):
                yield mouth.buffer(_SHOULDER_FT + (_HALF_WIDTH_FT if is_line else 0), cap_style="square")


def _opens_on_road(
    mouth: BaseGeometry, land: BaseGeometry, surroundings: Surroundings, crosses: bool
) -> bool:
    """By the mapped roads or a gap in the tax parcels. With neither map, by its crossing the line."""
    middle = mouth.interpolate(0.5, normalized=True)
    for road in surroundings.features("roads") if mouth.length <= _WIDEST_FT else ():
        way = shapely.shortest_line(middle, road.shape)
        if way.length <= _SHOULDER_FT or (
            way.length <= ROAD_REACH_FT and way.interpolate(10).distance(land) > 7
        ):
            return True  # the way to the road leads straight out, and not along a side line
    if mouth.length > _WIDEST_UNMAPPED_FT:
        return False
    if owned := [
        parcel.shape for parcel in surroundings.features(PARCELS) if "parcel_number" in parcel.fields
    ]:
        outside = difference(mouth.buffer(2 * _SHOULDER_FT), land.buffer(_SHOULDER_FT))
        return bool(intersection(outside, union(owned)).area < outside.area / 4)
    return crosses and "roads" not in surroundings.names
