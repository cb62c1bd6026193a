"""Each modelled pond against the finished grade, and its 200-year level against buildings and lot lines."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..gis.grid import round_half_up, tenth_ft, whole_sqft
from ..gis.shapes import NOTHING, outside, overlap, parts, sqft, united
from ..hydrology.ponds.check import Checked, rerouted, settling
from ..hydrology.ponds.network import Building, Pond, Storage
from ..hydrology.ponds.outlets import BroadWeir, SharpWeir, VNotch
from ..model.plan import Plan
from ..model.ponds import BuildingLevel, DrawnPond, PondCheck, RoutedPond, Stage
from ..terrain.hollows import FinishedGrade, Hollow

STORAGE_TOLERANCE_PCT = 5
SPILL_TOLERANCE_FT = 0.2
_NEAR_FT = 25  # from a point that marks a pond or a building
_CLEARLY_LIKELIER = 0.3
_LEAST_LIKE = math.log(10)  # a hollow under a tenth of the pond's area is something else
_MOST_STAGES = 16
_DRAWN_ROW_FT = 0.25


def roofs_of(plan: Plan) -> list[BaseGeometry]:
    """The buildings that will stand, the largest first."""
    surfaces = (*(plan.proposed or ()), *(plan.existing or ()))
    roofs = united(one.shape for one in surfaces if one.kind == "roof" and not one.removed)
    return sorted(parts(roofs, 2), key=lambda roof: -roof.area)


def against_the_ground(
    checked: Checked, plan: Plan, property_lines: BaseGeometry, grade: FinishedGrade | None
) -> PondCheck:
    model, ponds = checked.model, {pond.name: pond for pond in checked.check.ponds}
    basins = {name: basin for name in ponds if (basin := model.ponds[name].in_the_open)} if grade else {}
    found = {name: _hollow_of(basin, grade, plan) for name, basin in basins.items() if grade}
    hollows = {name: hollow for name, hollow in found.items() if isinstance(hollow, Hollow)}
    as_drawn = {}
    for name, hollow in found.items():
        if isinstance(hollow, str):
            ponds[name] = replace(ponds[name], why_not_drawn=hollow)
        elif others := [key for key, one in hollows.items() if key != name and _share_ground(one, hollow)]:
            ponds[name] = replace(ponds[name], why_not_drawn=f"it cannot be told apart from {others[0]}")
        else:
            drawn = _flooded(
                _drawn(basins[name], ponds[name], hollow), ponds[name], hollow, plan, property_lines
            )
            ponds[name] = _with_pool(replace(ponds[name], drawn=drawn), hollow)
            if drawn.is_short and drawn.spill_ft is not None:
                as_drawn[name] = _with_drawn_storage(model.ponds[name], hollow)
    buildings = _buildings(model.buildings, plan, list(ponds.values()), grade) if ponds else ()
    check = replace(checked.check, ponds=tuple(ponds.values()), buildings=tuple(buildings))
    return rerouted(check, model, as_drawn) if as_drawn else check


def _share_ground(one: Hollow, other: Hollow) -> bool:
    return bool(np.isin(one.cells, other.cells).any())


def _highest_ft(basin: Pond) -> float:
    return min(basin.top_ft, max(part.areas[-1][0] for part in basin.storage))


def _modelled_sqft(basin: Pond, level_ft: float) -> float:
    """Just inside the table, where two parts may meet."""
    return float(basin.sqft(np.array([min(level_ft + 1e-6, _highest_ft(basin) - 1e-6)]))[0])


def _hollow_of(basin: Pond, grade: FinishedGrade, plan: Plan) -> Hollow | str:
    """The one at the pond's point, or else the one most like it; or why there is none."""
    low_ft, high_ft = basin.bottom_ft, _highest_ft(basin)
    at_its_levels = [
        pool
        for hollow in grade.hollows
        if hollow.spill_ft > low_ft and hollow.bottom_ft < high_ft
        for pool in hollow.parted_at(high_ft)
    ]
    none = f"the finished grade shows no hollow like it between {low_ft:,.2f} and {high_ft:,.2f} ft"
    if basin.at:
        point = shapely.Point(basin.at)
        near = [one for one in at_its_levels if one.shape.distance(point) <= _NEAR_FT]
        return min(near, key=lambda one: one.shape.distance(point)) if near else f"{none}, where it is marked"

    def unlikeness(hollow: Hollow) -> float:
        level_ft = min(hollow.spill_ft, high_ft)
        drawn_sqft = len(hollow.cells) * grade.cell_sqft
        in_area = abs(math.log(drawn_sqft / max(_modelled_sqft(basin, level_ft), 1)))
        if in_area > _LEAST_LIKE or not hollow.shape.intersects(united([plan.site, plan.disturbed])):
            return math.inf
        in_floor = min(abs(hollow.bottom_ft - floor_ft) for floor_ft in (low_ft, basin.start_ft))
        return in_area + (in_floor + abs(level_ft - min(_overflow_ft(basin), high_ft))) / 2

    scores = {hollow: score for hollow in at_its_levels if (score := unlikeness(hollow)) < math.inf}
    best = sorted(scores, key=scores.__getitem__)
    if len(best) > 1 and scores[best[1]] - scores[best[0]] < _CLEARLY_LIKELIER:
        return "more than one hollow in the finished grade could be it"
    return best[0] if best else none


def _overflow_ft(pond: Pond) -> float:
    spillways = [one for one in pond.outlets.values() if isinstance(one, BroadWeir) and one.through is None]
    return min([pond.top_ft, *(one.invert_ft for one in spillways)])


def _drawn(basin: Pond, routed: RoutedPond, hollow: Hollow) -> DrawnPond:
    spill_ft, overflow_ft = round_half_up(hollow.spill_ft, 2), _overflow_ft(basin)
    is_open_ended = hollow.spills_at_the_edge
    weirs = [one for one in basin.outlets.values() if isinstance(one, SharpWeir | VNotch) and not one.through]
    is_at_a_weir = any(abs(spill_ft - one.invert_ft) <= SPILL_TOLERANCE_FT for one in weirs)
    start_ft = max(basin.start_ft, basin.bottom_ft)
    highest_ft = min(_highest_ft(basin), spill_ft if is_open_ended else math.inf)

    def stage(level_ft: float) -> Stage:
        start, held = basin.cuft(np.array([start_ft, max(level_ft, start_ft)]))
        drawn_cuft = hollow.cuft(max(level_ft, start_ft)) - hollow.cuft(start_ft)
        figures = _modelled_sqft(basin, level_ft), hollow.sqft(level_ft), held - start, drawn_cuft
        return Stage(round_half_up(level_ft, 2), *map(whole_sqft, figures))

    rows = sorted({level for part in basin.storage for level, _ in part.areas if level <= highest_ft})
    compared_ft = min(routed.flood_ft or highest_ft, highest_ft)
    compared = stage(compared_ft) if compared_ft > start_ft else None
    levels = {*rows[:: math.ceil(len(rows) / _MOST_STAGES) or 1], compared_ft, min(start_ft, highest_ft)}
    return DrawnPond(
        bottom_ft=round_half_up(hollow.bottom_ft, 2),
        spill_ft=None if is_open_ended else spill_ft,
        overflow_ft=overflow_ft,
        spills_early=not (is_open_ended or is_at_a_weir)
        and round(overflow_ft - spill_ft, 2) > SPILL_TOLERANCE_FT,
        stages=tuple(map(stage, sorted(levels))),
        compared=compared,
        is_short=compared is not None
        and 100 * compared.modelled_cuft > (100 + STORAGE_TOLERANCE_PCT) * compared.drawn_cuft,
        shape=hollow.shape,
    )


def _flooded(
    drawn: DrawnPond, routed: RoutedPond, hollow: Hollow, plan: Plan, lines: BaseGeometry
) -> DrawnPond:
    """No water is mapped beyond where the surface ends."""
    level_ft = routed.flood_ft
    if level_ft is None or (drawn.spill_ft is None and level_ft > hollow.spill_ft):
        return drawn
    flood = hollow.grade.shape_of(hollow.under(level_ft))
    return replace(
        drawn,
        flood=flood,
        flood_sqft=sqft(flood),
        flood_off_site_sqft=sqft(outside(flood, plan.site)),
        flood_to_line_ft=None if flood.is_empty else tenth_ft(flood.distance(lines)),
    )


def _with_pool(pond: RoutedPond, hollow: Hollow) -> RoutedPond:
    pool = pond.settling
    if pool is None or (hollow.spills_at_the_edge and pool.pool_ft > hollow.spill_ft):
        return pond
    drawn_sqft = whole_sqft(hollow.sqft(pool.pool_ft))
    if 100 * pool.pool_sqft <= (100 + STORAGE_TOLERANCE_PCT) * drawn_sqft:
        return pond
    return replace(pond, settling=settling(pool.pool_ft, drawn_sqft, pool.outflow_cfs, is_as_drawn=True))


def _with_drawn_storage(pond: Pond, hollow: Hollow) -> Pond:
    count = min(math.ceil((pond.top_ft - pond.bottom_ft) / _DRAWN_ROW_FT), 200) + 1
    rows = tuple(
        (level, hollow.sqft(level)) for level in np.linspace(pond.bottom_ft, pond.top_ft, count).tolist()
    )
    return replace(pond, storage=(Storage(rows), *(part for part in pond.storage if part.buried)))


def _buildings(
    listed: Mapping[str, Building],
    plan: Plan,
    ponds: Sequence[RoutedPond],
    grade: FinishedGrade | None,
) -> Iterator[BuildingLevel]:
    roofs = unclaimed = roofs_of(plan)
    built = united(one.shape for one in plan.proposed or () if one.kind == "roof")

    def is_new(shape: BaseGeometry) -> bool:
        return shape.is_empty or sqft(overlap(shape, built)) > 0

    for name, building in listed.items():
        if building.at:
            point = shapely.Point(building.at)
            near = [roof for roof in roofs if roof.distance(point) <= _NEAR_FT]
            shape = min(near, key=point.distance, default=NOTHING)
        else:
            shape = roofs[0] if len(roofs) == len(listed) == 1 else NOTHING
        unclaimed = [roof for roof in unclaimed if roof is not shape]
        level = BuildingLevel(
            name, building.lowest_opening_ft, is_new=is_new(shape), is_placed=not shape.is_empty, shape=shape
        )
        yield _beside_the_water(level, ponds, grade)
    for roof in unclaimed:
        at = roof.representative_point()
        name = f"the {sqft(roof):,} sq ft building at easting {at.x:,.0f}, northing {at.y:,.0f}"
        level = BuildingLevel(name, None, is_named=False, is_new=is_new(roof), shape=roof)
        yield _beside_the_water(level, ponds, grade)


def _beside_the_water(
    building: BuildingLevel, ponds: Sequence[RoutedPond], grade: FinishedGrade | None
) -> BuildingLevel:
    shape, distance_ft = building.shape, None
    drawn = {pond.name: pond.drawn for pond in ponds if pond.drawn}
    if len(drawn) == len(ponds) and not shape.is_empty:
        pond = min(ponds, key=lambda one: drawn[one.name].shape.distance(shape))
        if not (flood := drawn[pond.name].flood).is_empty:
            distance_ft = tenth_ft(flood.distance(shape))
    else:
        pond = max(ponds, key=lambda one: one.flood_ft or math.inf)
    opening_ft, flood_ft = building.lowest_opening_ft, pond.flood_ft
    ground_ft = grade.lowest_beside(shape) if grade and not shape.is_empty else None
    return replace(
        building,
        pond=pond.name,
        flood_ft=flood_ft,
        above_flood_ft=None
        if opening_ft is None or flood_ft is None
        else round_half_up(opening_ft - flood_ft, 2),
        distance_ft=distance_ft,
        lowest_ground_ft=None if ground_ft is None else round_half_up(ground_ft, 2),
    )
