"""A plan's measures, lot by lot."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import shapely
from shapely.geometry.base import BaseGeometry

from ..base.errors import InputError
from ..base.parsing import parse_number
from ..gis.shapes import difference, intersection, single_parts, sqft, union
from ..gis.units import whole_sqft
from ..model.measured import UNNAMED_LOT_PREFIX, ImperviousLedger, Lot, Strip, StripSide
from ..model.plan import PAVING, Plan

SURVEY_TOLERANCE_FT = 2
_MOST_PAVED_SHARE_IF_EMPTY = 0.1  # such as a shared drive
_NAME_FIELDS = (
    *("lot", "lot_no", "lotno", "lot_num", "lotnum", "lot_number", "lotnumber", "lot_name", "lotname"),
    *("lot_id", "lotid", "name", "label", "parcel_number", "parcelno", "parcel_no"),
)
_ALLOWANCE_FIELDS = ("allowance", "allowance_sqft", "lot_allowance_sqft")
_NOT_FOR_BUILDING = re.compile(r"(?i)out ?lot|\bo\.?l\b|right.of.way|\br\.?o\.?w\b|\broad\b|\bstreet\b")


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
    buildings = difference(
        union(shape for kind, shape in kinds if not PAVING.fullmatch(kind)), ledger.removed
    )
    layers = (plan.disturbed, on_site, ledger.proposed, ledger.standing, buildings)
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
    for key in _ALLOWANCE_FIELDS:
        if key in lot.fields:
            try:
                return parse_number(lot.fields[key])
            except ValueError as error:
                raise InputError(
                    f"The allowance of the lot '{lot.name}' is '{lot.fields[key]}', which is not a number. "
                    "Give it in square feet."
                ) from error
    return 0 if for_each_sqft is not None and _NOT_FOR_BUILDING.search(lot.name) else for_each_sqft
