"""Each modeled pond against the finished grade, and its 200-year level against buildings and lot lines."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..gis.shapes import EMPTY, difference, intersection, single_parts, sqft, union
from ..gis.units import round_half_up, tenth_ft, whole_sqft
from ..hydrology.ponds.check import check_settling, reroute_as_drawn
from ..hydrology.ponds.model import Building, Pond, PondModel, Storage
from ..model.plan import Plan
from ..model.ponds import BuildingLevel, DrawnPond, PondCheck, PondStage, RoutedPond
from ..terrain.site.finished_grade import FinishedGrade, GradeDepression

STORAGE_TOLERANCE_PCT = 5
SPILL_TOLERANCE_FT = 0.2
_NEAR_FT = 25  # from a point that marks a pond or a building
_MIN_SCORE_MARGIN = 0.3
_MAX_LOG_AREA_RATIO = math.log(10)  # a depression under a tenth of the pond's area is something else
_MAX_STAGES = 16
_STAGE_STEP_FT = 0.25


def standing_roofs(plan: Plan) -> list[BaseGeometry]:
    """The buildings that will stand, the largest first."""
    surfaces = (*(plan.proposed or ()), *(plan.existing or ()))
    roofs = union(surface.shape for surface in surfaces if surface.kind == "roof" and not surface.removed)
    return sorted(single_parts(roofs, 2), key=lambda roof: -roof.area)


def compare_ponds_with_grade(
    check: PondCheck, model: PondModel, plan: Plan, property_lines: BaseGeometry, grade: FinishedGrade | None
) -> PondCheck:
    """Add to a routed check each pond as it is drawn, and each building's height above the flood.

    Ponds that hold less as drawn than as modeled are routed again.
    """
    ponds = {pond.name: pond for pond in check.ponds}
    open_ponds = {name: part for name in ponds if grade and (part := model.ponds[name].above_ground)}
    matches = {name: _match_depression(part, grade, plan) for name, part in open_ponds.items() if grade}
    depressions = {name: match for name, match in matches.items() if isinstance(match, GradeDepression)}
    as_drawn = {}
    for name, depression in matches.items():
        if isinstance(depression, str):
            ponds[name] = replace(ponds[name], why_not_drawn=depression)
            continue
        cells = depression.cells
        overlapping = (key for key, other in depressions.items() if np.isin(other.cells, cells).any())
        if others := [key for key in overlapping if key != name]:
            ponds[name] = replace(ponds[name], why_not_drawn=f"it cannot be told apart from {others[0]}")
        else:
            drawn = _compare_storage(open_ponds[name], ponds[name], depression)
            drawn = _with_flood_extent(drawn, ponds[name], depression, plan, property_lines)
            ponds[name] = _with_drawn_pool(replace(ponds[name], drawn=drawn), depression)
            if drawn.is_short and drawn.spill_ft is not None:
                as_drawn[name] = _with_drawn_storage(model.ponds[name], depression)
    buildings = _building_levels(model.buildings, plan, list(ponds.values()), grade) if ponds else ()
    check = replace(check, ponds=tuple(ponds.values()), buildings=tuple(buildings))
    return reroute_as_drawn(check, model, as_drawn) if as_drawn else check


def _highest_ft(open_pond: Pond) -> float:
    return min(open_pond.top_ft, max(part.areas[-1][0] for part in open_pond.storage))


def _modeled_sqft(open_pond: Pond, level_ft: float) -> float:
    """The model's water area at a level. It is taken just inside the table, where two parts may meet."""
    return float(open_pond.sqft(np.array([min(level_ft + 1e-6, _highest_ft(open_pond) - 1e-6)]))[0])


def _match_depression(open_pond: Pond, grade: FinishedGrade, plan: Plan) -> GradeDepression | str:
    """The depression at the pond's point, or else the one most like it; or a text of why there is none."""
    low_ft, high_ft = open_pond.bottom_ft, _highest_ft(open_pond)
    at_its_levels = [
        pool
        for depression in grade.depressions
        if depression.spill_ft > low_ft and depression.bottom_ft < high_ft
        for pool in depression.split_at(high_ft)
    ]
    no_match = f"the finished grade shows no hollow like it between {low_ft:,.2f} and {high_ft:,.2f} ft"
    if open_pond.at:
        point = shapely.Point(open_pond.at)
        near = [pool for pool in at_its_levels if pool.shape.distance(point) <= _NEAR_FT]
        no_match += ", where it is marked"
        return min(near, key=lambda pool: pool.shape.distance(point), default=no_match)
    ground = union([plan.site, plan.disturbed])

    def mismatch(depression: GradeDepression) -> float:
        level_ft = min(depression.spill_ft, high_ft)
        drawn_sqft = len(depression.cells) * grade.cell_sqft
        area_error = abs(math.log(drawn_sqft / max(_modeled_sqft(open_pond, level_ft), 1)))
        if area_error > _MAX_LOG_AREA_RATIO or not depression.shape.intersects(ground):
            return math.inf
        floor_error = min(abs(depression.bottom_ft - floor_ft) for floor_ft in (low_ft, open_pond.start_ft))
        return area_error + (floor_error + abs(level_ft - min(_overflow_ft(open_pond), high_ft))) / 2

    scores = {depression: score for depression in at_its_levels if (score := mismatch(depression)) < math.inf}
    best = sorted(scores, key=scores.__getitem__)
    if len(best) > 1 and scores[best[1]] - scores[best[0]] < _MIN_SCORE_MARGIN:
        return "more than one hollow in the finished grade could be it"
    return best[0] if best else no_match


def _overflow_ft(pond: Pond) -> float:
    """The level of the lowest spillway, or else the pond's top."""
    spillways = [weir for weir in pond.outlets.values() if weir.kind == "broad_weir" and not weir.through]
    return min([pond.top_ft, *(weir.invert_ft for weir in spillways)])


def _compare_storage(open_pond: Pond, routed: RoutedPond, depression: GradeDepression) -> DrawnPond:
    spill_ft, overflow_ft = round_half_up(depression.spill_ft, 2), _overflow_ft(open_pond)
    is_open_ended = depression.spills_at_the_edge
    weirs = [weir for weir in open_pond.outlets.values() if weir.kind in ("sharp_weir", "v_notch")]
    crests_ft = [weir.invert_ft for weir in weirs if not weir.through]
    is_at_a_weir = any(abs(spill_ft - crest_ft) <= SPILL_TOLERANCE_FT for crest_ft in crests_ft)
    is_low = round(overflow_ft - spill_ft, 2) > SPILL_TOLERANCE_FT
    start_ft = max(open_pond.start_ft, open_pond.bottom_ft)
    highest_ft = min(_highest_ft(open_pond), spill_ft if is_open_ended else math.inf)

    def stage(level_ft: float) -> PondStage:
        start, held = open_pond.cuft(np.array([start_ft, max(level_ft, start_ft)]))
        drawn_cuft = depression.cuft(max(level_ft, start_ft)) - depression.cuft(start_ft)
        measures = _modeled_sqft(open_pond, level_ft), depression.sqft(level_ft), held - start, drawn_cuft
        return PondStage(round_half_up(level_ft, 2), *map(whole_sqft, measures))

    rows = sorted({level for part in open_pond.storage for level, _ in part.areas if level <= highest_ft})
    compared_ft = min(routed.flood_ft or highest_ft, highest_ft)
    compared = stage(compared_ft) if compared_ft > start_ft else None
    levels = {*rows[:: math.ceil(len(rows) / _MAX_STAGES) or 1], compared_ft, min(start_ft, highest_ft)}
    return DrawnPond(
        bottom_ft=round_half_up(depression.bottom_ft, 2),
        spill_ft=None if is_open_ended else spill_ft,
        overflow_ft=overflow_ft,
        spills_early=is_low and not (is_open_ended or is_at_a_weir),
        stages=tuple(map(stage, sorted(levels))),
        compared=compared,
        is_short=compared is not None and _is_short(compared.drawn_cuft, compared.modeled_cuft),
        shape=depression.shape,
    )


def _is_short(drawn: int, modeled: int) -> bool:
    return 100 * modeled > (100 + STORAGE_TOLERANCE_PCT) * drawn


def _with_flood_extent(
    drawn: DrawnPond, routed: RoutedPond, depression: GradeDepression, plan: Plan, lines: BaseGeometry
) -> DrawnPond:
    """Add the ground that the flood covers. No water is mapped beyond where the surface ends."""
    level_ft = routed.flood_ft
    if level_ft is None or (drawn.spill_ft is None and level_ft > depression.spill_ft):
        return drawn
    flood = depression.grade.polygonize(depression.submerged_cells(level_ft))
    return replace(
        drawn,
        flood=flood,
        flood_sqft=sqft(flood),
        flood_off_site_sqft=sqft(difference(flood, plan.site)),
        flood_to_line_ft=None if flood.is_empty else tenth_ft(flood.distance(lines)),
    )


def _with_drawn_pool(pond: RoutedPond, depression: GradeDepression) -> RoutedPond:
    """Check settling on the pool as drawn, where that is smaller than the model's."""
    pool = pond.settling
    if pool is None or (depression.spills_at_the_edge and pool.pool_ft > depression.spill_ft):
        return pond
    drawn_sqft = whole_sqft(depression.sqft(pool.pool_ft))
    if not _is_short(drawn_sqft, pool.pool_sqft):
        return pond
    settling = check_settling(pool.pool_ft, drawn_sqft, pool.outflow_cfs, is_as_drawn=True)
    return replace(pond, settling=settling)


def _with_drawn_storage(pond: Pond, depression: GradeDepression) -> Pond:
    count = min(math.ceil((pond.top_ft - pond.bottom_ft) / _STAGE_STEP_FT), 200) + 1
    levels = np.linspace(pond.bottom_ft, pond.top_ft, count).tolist()
    rows = tuple((level, depression.sqft(level)) for level in levels)
    return replace(pond, storage=(Storage(rows), *(part for part in pond.storage if part.buried)))


def _building_levels(
    listed: Mapping[str, Building], plan: Plan, ponds: Sequence[RoutedPond], grade: FinishedGrade | None
) -> Iterator[BuildingLevel]:
    roofs = unclaimed = standing_roofs(plan)
    built = union(surface.shape for surface in plan.proposed or () if surface.kind == "roof")

    def is_new(shape: BaseGeometry) -> bool:
        return shape.is_empty or sqft(intersection(shape, built)) > 0

    for name, building in listed.items():
        if building.at:
            point = shapely.Point(building.at)
            near = [roof for roof in roofs if roof.distance(point) <= _NEAR_FT]
            shape = min(near, key=point.distance, default=EMPTY)
        else:
            shape = roofs[0] if len(roofs) == len(listed) == 1 else EMPTY
        unclaimed = [roof for roof in unclaimed if roof is not shape]
        level = BuildingLevel(name, building.lowest_opening_ft, is_new=is_new(shape), shape=shape)
        yield _with_flood_level(replace(level, is_placed=not shape.is_empty), ponds, grade)
    for roof in unclaimed:
        inside = roof.representative_point()
        across, up = ("easting", "northing") if plan.located else ("x", "y")
        name = f"the {sqft(roof):,} sq ft building at {across} {inside.x:,.0f}, {up} {inside.y:,.0f}"
        level = BuildingLevel(name, None, is_named=False, is_new=is_new(roof), shape=roof)
        yield _with_flood_level(level, ponds, grade)


def _with_flood_level(
    building: BuildingLevel, ponds: Sequence[RoutedPond], grade: FinishedGrade | None
) -> BuildingLevel:
    """Set a building against the nearest pond or, where that is not known, the one that floods highest."""
    shape, distance_ft = building.shape, None
    drawn = {pond.name: pond.drawn for pond in ponds if pond.drawn}
    if len(drawn) == len(ponds) and not shape.is_empty:
        pond = min(ponds, key=lambda candidate: drawn[candidate.name].shape.distance(shape))
        if not (flood := drawn[pond.name].flood).is_empty:
            distance_ft = tenth_ft(flood.distance(shape))
    else:
        pond = max(ponds, key=lambda candidate: candidate.flood_ft or math.inf)
    opening_ft, flood_ft = building.lowest_opening_ft, pond.flood_ft
    above_ft = None if opening_ft is None or flood_ft is None else round_half_up(opening_ft - flood_ft, 2)
    if grade and not shape.is_empty and (ground_ft := grade.lowest_along(shape)) is not None:
        building = replace(building, lowest_ground_ft=round_half_up(ground_ft, 2))
    building = replace(building, pond=pond.name, distance_ft=distance_ft)
    return replace(building, flood_ft=flood_ft, above_flood_ft=above_ft)
