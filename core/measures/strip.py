"""A site's lots, the disturbed ground close to their lines in located pieces, and each lot's areas."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import shapely
from shapely.geometry.base import BaseGeometry

from ..base.errors import InputError
from ..base.formatting import format_list
from ..base.parsing import parse_number
from ..gis.place_names import describe_along_sides, describe_part_of_site, site_sides
from ..gis.shapes import buffer_lines, difference, intersection, single_parts, sqft, union, union_lines
from ..gis.units import tenth_ft, whole_sqft
from ..model.measured import (
    UNNAMED_LOT_PREFIX,
    ImperviousLedger,
    Lot,
    Strip,
    StripPiece,
    StripSide,
    lot_label,
)
from ..model.plan import PAVING, Plan

SURVEY_TOLERANCE_FT = 2
_MOST_PAVED_SHARE_IF_EMPTY = 0.1  # such as a shared drive
_NAME_FIELDS = (
    *("lot", "lot_no", "lotno", "lot_num", "lotnum", "lot_number", "lotnumber", "lot_name", "lotname"),
    *("lot_id", "lotid", "name", "label", "parcel_number", "parcelno", "parcel_no"),
)
_ALLOWANCE_FIELDS = ("allowance", "allowance_sqft", "lot_allowance_sqft")
_NOT_FOR_BUILDING = re.compile(
    r"(?i)out ?lot|\bo\.?l\b|right.of.way|\br\.?o\.?w\b|^(?!lot\b|\d+\b).*\b(road|street)\b"
)
_SLIVER_SQFT = 0.01  # what floating point leaves where an edge lies exactly at the strip's width
_MAX_LOTS_NAMED = 4


@dataclass(frozen=True)
class SiteLot:
    """A lot that lies on the site, with the fields of the feature that it was drawn as."""

    name: str
    shape: BaseGeometry
    fields: Mapping[str, str]

    @property
    def is_named(self) -> bool:
        return not self.name.startswith(UNNAMED_LOT_PREFIX)


def site_lots(plan: Plan) -> list[SiteLot]:
    """The lots on the site, named and in order. A neighbor's that overlaps by a sliver is left out."""
    shapely.prepare(plan.site)
    drawn = shapely.STRtree([feature.shape for feature in plan.drawn_lots])
    lots: dict[str, SiteLot] = {}
    for shape in plan.lots:
        if not plan.site.contains(shape) and is_survey_sliver(intersection(shape, plan.site)):
            continue
        holding = [plan.drawn_lots[index] for index in drawn.query(shape.representative_point(), "within")]
        fields = min(holding, key=lambda feature: feature.shape.area).fields if holding else {}
        name = next((" ".join(fields[key].split()) for key in _NAME_FIELDS if key in fields), "")
        name = name.removesuffix(".0") or f"{UNNAMED_LOT_PREFIX}{len(lots) + 1}"
        same_lot = next((lot for lot in lots.values() if lot.name == name and lot.fields is fields), None)
        key = name if same_lot or name not in lots else f"{name} {len(lots)}"
        lots[key] = SiteLot(name, union([same_lot.shape, shape]) if same_lot else shape, fields)
    return sorted(lots.values(), key=lambda lot: _natural_sort_key(lot.name))


def is_survey_sliver(shape: BaseGeometry) -> bool:
    """Whether a shape is nowhere wider than two surveys of one line differ."""
    return bool(shape.buffer(-SURVEY_TOLERANCE_FT / 2).is_empty)


def _natural_sort_key(name: str) -> list[str]:
    return [part.zfill(12) if part.isdigit() else part.lower() for part in re.split(r"(\d+)", name)]


def measure_lots(
    plan: Plan, lots: Sequence[SiteLot], ledger: ImperviousLedger, strip: Strip, allowance_sqft: float | None
) -> tuple[Lot, ...]:
    """Each lot's areas. `allowance_sqft` is the impervious area allowed to a lot that states none."""
    site = plan.site
    shapes = [lot.shape if site.contains(lot.shape) else intersection(lot.shape, site) for lot in lots]
    on_site = union(piece.shape for piece in strip.pieces if piece.side is not StripSide.OFF_SITE)
    kinds = (*ledger.existing_by_kind.items(), *ledger.proposed_by_kind.items())
    buildings = union(shape for kind, shape in kinds if not PAVING.fullmatch(kind))
    layers = plan.disturbed, on_site, ledger.proposed, ledger.standing, difference(buildings, ledger.removed)
    disturbed, near_lines, proposed, standing, built = (_areas_within(layer, shapes) for layer in layers)
    rows = []
    for index, lot in enumerate(lots):
        allowed, area = _allowance(lot, allowance_sqft), sqft(shapes[index])
        to_come = None if allowed is None else max(0, min(whole_sqft(allowed), area) - standing[index])
        paved = None if plan.proposed is None else proposed[index]
        is_bare = not built[index] and standing[index] < _MOST_PAVED_SHARE_IF_EMPTY * area
        is_empty = is_bare and not _NOT_FOR_BUILDING.search(lot.name)
        rows.append(Lot(lot.name, area, disturbed[index], near_lines[index], paved, to_come, is_empty))
    return tuple(rows)


def _areas_within(layer: BaseGeometry, lots: Sequence[BaseGeometry]) -> list[int]:
    pieces = single_parts(layer, 2)
    tree = shapely.STRtree(pieces)
    near = ((lot, sorted(tree.query(lot))) for lot in lots)
    return [whole_sqft(sum(intersection(pieces[at], lot).area for at in found)) for lot, found in near]


def _allowance(lot: SiteLot, for_each_sqft: float | None) -> float | None:
    stated = next((lot.fields[key] for key in _ALLOWANCE_FIELDS if key in lot.fields), None)
    if stated is None:
        return 0 if for_each_sqft is not None and _NOT_FOR_BUILDING.search(lot.name) else for_each_sqft
    try:
        return parse_number(stated)
    except ValueError as error:
        fault = f"The allowance of the lot '{lot.name}' is '{stated}', which is not a number"
        raise InputError(f"{fault}. Give it in square feet.") from error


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
        brief = "along lot lines within the site"
        if side is StripSide.INTERIOR:
            return brief, self._between_lots(shape)
        line, stretch = describe_along_sides(shape, self._sides, self._width_ft, self._north)
        if not line:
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
