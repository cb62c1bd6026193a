"""Which pieces of the strip are only a drive meeting the road."""

from collections.abc import Iterator
from dataclasses import replace

import shapely
from shapely.geometry.base import BaseGeometry

from ..gis.shapes import difference, intersection, single_parts, union, union_lines
from ..model.measured import Strip, StripPiece, StripSide
from ..model.plan import APPROVED_PERMEABLE, Plan
from ..office.sources import PARCELS
from .erosion.neighbors import ROAD_REACH_FT
from .surroundings import Surroundings

_DRIVE_KINDS = ("pavement", "gravel", "permeable", APPROVED_PERMEABLE)
_SHOULDER_FT, _HALF_WIDTH_FT = 10, 6  # graded beside a drive; and of one that is drawn as a line
_WIDEST_FT, _WIDEST_APRON_FT = 40, 80  # more along the line is a lot or a shared drive
_STRAIGHT = 0.93  # of a line's length that it spans: a cul-de-sac's curve passes, and a corner does not


def mark_entrances(strip: Strip, width_ft: float, plan: Plan, surroundings: Surroundings) -> Strip:
    """The strip, with each piece marked that lies wholly at a drive's entrance, and near no other line."""
    zone = union(_entrances(plan, surroundings) if strip.pieces else ())

    def is_entrance(piece: StripPiece) -> bool:
        if piece.side is StripSide.INTERIOR or not piece.shape.covered_by(zone):
            return False
        near = strip.property_lines.intersection(piece.shape.buffer(width_ft - 0.1))
        return bool(2 * shapely.minimum_bounding_radius(near) >= _STRAIGHT * near.length)

    return replace(strip, pieces=tuple(replace(one, is_entrance=is_entrance(one)) for one in strip.pieces))


def _entrances(plan: Plan, surroundings: Surroundings) -> Iterator[BaseGeometry]:
    """The ground around each place where a drive's line or its paving meets a road at the lots' edge."""
    land = union([plan.site, *plan.lots])
    edge = land.boundary
    shapely.prepare(edge)
    surfaces = [surface for surface in plan.proposed or () if edge.dwithin(surface.shape, _SHOULDER_FT)]
    if not (surfaces or plan.drives):
        return
    around = land.buffer(2)
    paving = union(surface.shape for surface in surfaces if surface.kind in _DRIVE_KINDS)
    unmarked = (s.shape for s in surfaces if s.kind == "unspecified" and not s.shape.within(around))
    for drive, is_line in ((union([paving, *unmarked]), False), (union_lines(plan.drives or ()), True)):
        beyond = drive if is_line else difference(drive, around)
        contact = union_lines(single_parts(edge.intersection(drive.buffer(1)), 1))
        for mouth in single_parts(shapely.line_merge(contact), 1):
            if _opens_on_road(mouth, land, surroundings, crosses=beyond.dwithin(mouth, 3)):
                yield mouth.buffer(_SHOULDER_FT + (_HALF_WIDTH_FT if is_line else 0), cap_style="square")


def _opens_on_road(
    mouth: BaseGeometry, land: BaseGeometry, surroundings: Surroundings, crosses: bool
) -> bool:
    """By the mapped roads or a gap in the tax parcels. With neither map, by its crossing the line."""
    owned = [parcel.shape for parcel in surroundings.features(PARCELS) if "parcel_number" in parcel.fields]
    outside = difference(mouth.buffer(2 * _SHOULDER_FT), land.buffer(_SHOULDER_FT))
    is_owned = intersection(outside, union(owned)).area >= outside.area / 4
    is_narrow = mouth.length <= (_WIDEST_APRON_FT if crosses else _WIDEST_FT)
    for road in surroundings.features("roads") if is_narrow else ():
        way = shapely.shortest_line(mouth.interpolate(0.5, normalized=True), road.shape)
        leads_out = way.interpolate(10).distance(land) > 7  # and not along a side line
        if way.length <= _SHOULDER_FT or (way.length <= ROAD_REACH_FT and leads_out and not is_owned):
            return True
    is_by_a_gap = not is_owned if owned else crosses and "roads" not in surroundings.names
    return bool(mouth.length <= _WIDEST_FT and is_by_a_gap)
