"""The applicant's ponds against the finished grade, the buildings and the property lines."""

from collections.abc import Iterator
from dataclasses import replace

from ..base.formatting import (
    format_amount,
    format_feet,
    format_hundredths,
    format_limited_list,
    format_list,
    format_sqft,
)
from ..model.findings import OnSheet, Status
from ..model.needs import LOCATION
from ..model.plan import Role
from ..model.ponds import FLOOD_YEARS, POND_MODEL, BuildingLevel, DrawnPond, PondCheck, PondStorm, RoutedPond
from .context import RuleContext
from .pond_results import DRAWN_POND_INPUTS, format_storms, locate_at_ponds, no_fault_found, pond_rule
from .rule import Findings, RuleResult, join_sentences, unknown_result

_MIN_FREEBOARD_FT = 1  # HEC-22, section 10.3.3.4, for a small pond
_MAX_BUILDINGS = 6
_RAISE_IT = "raise the opening or lower the water, or show that the water cannot reach it"

Fault = tuple[str, str]  # what was found, and what to do about it


def _flag_ponds(words: list[str], faults: dict[str, list[Fault]], check: PondCheck) -> RuleResult:
    remedies = dict.fromkeys(remedy for pond_faults in faults.values() for _, remedy in pond_faults)
    result = RuleResult(Status.FLAG, join_sentences(words), remedy=join_sentences(remedies))
    return locate_at_ponds(result, [pond for pond in check.ponds if faults.get(pond.name)])


@pond_rule("Pond storage against the grading", "14.12(1)(f)", *DRAWN_POND_INPUTS, on_sheet=OnSheet.IN_FULL)
def pond_storage(check: PondCheck, context: RuleContext, findings: Findings) -> RuleResult | None:
    ponds = [pond for pond in check.ponds if not pond.is_buried]
    if not ponds:
        return None
    if not any(pond.drawn or pond.why_not_drawn for pond in ponds):
        need = LOCATION if Role.PROPOSED_SURFACE in context.sent else Role.PROPOSED_SURFACE.value
        result = unknown_result("The storage in the model was not measured against the ground", need)
        # The chapter does not ask for a surface, so the letter must not demand one.
        return replace(result, remedy="")
    faults = {pond.name: list(_storage_faults(pond)) for pond in ponds}
    words = [fault for pond in ponds for fault, _ in faults[pond.name]]
    words += [_describe_storage(pond, pond.drawn) for pond in ponds if pond.drawn and not faults[pond.name]]
    if any(faults.values()):
        return _flag_ponds(words, faults, check)
    return no_fault_found(join_sentences(words))


def _describe_storage(pond: RoutedPond, drawn: DrawnPond) -> str:
    stage = drawn.compared
    if stage is None:
        return f"the finished grade ends before it shows any storage in {pond.name}"
    return (
        f"from {format_hundredths(pond.start_ft)} to {format_hundredths(stage.level_ft)} ft, the model "
        f"gives {pond.name} {format_amount(stage.modeled_cuft, 'cu ft')} of open storage, and the finished "
        f"grade holds {format_amount(stage.drawn_cuft, 'cu ft')}"
    )


def _storage_faults(pond: RoutedPond) -> Iterator[Fault]:
    drawn = pond.drawn
    if drawn is None:
        yield (
            f"we could not measure {pond.name}, because {pond.why_not_drawn}",
            "label each pond on the grading plan, and send a finished grade that includes it on the "
            "model's datum",
        )
        return
    if drawn.is_short and (stage := drawn.compared):
        yield (
            f"{_describe_storage(pond, drawn)}. At {format_hundredths(stage.level_ft)} ft its area is "
            f"modeled as {format_sqft(stage.modeled_sqft)} and drawn as "
            f"{format_sqft(stage.drawn_sqft)}{_describe_rerouting(pond, drawn)}",
            "regrade the pond to match its stage-area table, or take the table from the grading plan and "
            "route it again",
        )
    if drawn.spills_early:
        yield (
            f"as drawn, {pond.name} spills over its bank at {format_hundredths(drawn.spill_ft)} ft, where "
            f"the model has no overflow below {format_hundredths(drawn.overflow_ft)} ft",
            "raise the low point of the bank, or model it as a spillway",
        )
    if drawn.spill_ft is None:
        fault = f"the finished grade ends before it shows the whole bank of {pond.name}"
        yield fault, "send a finished grade that runs past the top of the bank"


def _describe_rerouting(pond: RoutedPond, drawn: DrawnPond) -> str:
    pairs = zip(pond.storms, drawn.rerouted, strict=False)
    overtops = [storm.years for modeled, storm in pairs if storm.overtopped and not modeled.overtopped]
    effects, flood = [], _flood_as_drawn(pond)
    if flood and pond.flood and flood.level.ours is not None and pond.flood_ft is not None:
        effects.append(
            f"the {FLOOD_YEARS}-year storm peaks at {format_hundredths(flood.level.ours)} ft and "
            f"{format_hundredths(flood.outflow.ours)} cfs, not {format_hundredths(pond.flood_ft)} ft and "
            f"{format_hundredths(pond.flood.outflow.ours)} cfs"
        )
    if overtops:
        effects.append(f"it overtops in {format_storms(overtops)}")
    return f". With the storage that is drawn, {'; '.join(effects)}" if effects else ""


def _flood_as_drawn(pond: RoutedPond) -> PondStorm | None:
    """The flood, routed with only the storage that is drawn, where that is short."""
    storms = pond.drawn.rerouted if pond.drawn else ()
    return next((storm for storm in storms if storm.years == FLOOD_YEARS), None)


@pond_rule(
    f"{FLOOD_YEARS}-year pond level", "14.12(1)(k)", *DRAWN_POND_INPUTS, "buildings", on_sheet=OnSheet.ALWAYS
)
def pond_flood_level(check: PondCheck, context: RuleContext, findings: Findings) -> RuleResult | None:
    if not check.ponds:
        return None
    words = [_describe_flood_level(pond) for pond in check.ponds]
    faults = {pond.name: list(_flood_faults(pond, check)) for pond in check.ponds}
    words += [fault for pond_faults in faults.values() for fault, _ in pond_faults]
    above = [building for building in check.buildings if (building.above_flood_ft or 0) > 0]
    if nearest := min(above, key=lambda building: building.above_flood_ft or 0, default=None):
        words.append(
            f"the lowest opening of {nearest.name}, at {format_hundredths(nearest.lowest_opening_ft)} ft, is "
            f"{format_hundredths(nearest.above_flood_ft)} ft above {format_hundredths(nearest.flood_ft)} ft"
            + (", and the other openings given have as much or more to spare" if len(above) > 1 else "")
        )
    if unstated := _buildings_without_openings(check):
        names = format_limited_list([building.name for building in unstated], _MAX_BUILDINGS)
        words.append(f"no lowest opening is given for {names}")
        for building in unstated:
            remedy = "give the elevation of the lowest opening of each new building"
            faults[building.pond or ""].append(("", remedy))
    if any(faults.values()):
        return _flag_ponds(words, faults, check)
    if any(pond.flood_ft is None for pond in check.ponds):
        return RuleResult(Status.UNKNOWN, join_sentences(words), needs=(POND_MODEL,))
    if not check.buildings:
        words.append("no building is marked on the plan or listed in the model")
    return no_fault_found(join_sentences(words))


def _buildings_without_openings(check: PondCheck) -> list[BuildingLevel]:
    """The new buildings with no lowest opening. A listed one that is not placed may be any of the roofs."""
    unplaced = sum(building.is_named and not building.is_placed for building in check.buildings)
    new = [building for building in check.buildings if building.is_new]
    unlisted = [building for building in new if not building.is_named]
    blank = [building for building in new if building.is_named and building.lowest_opening_ft is None]
    return blank + (unlisted if len(unlisted) > unplaced else [])


def _describe_flood_level(pond: RoutedPond) -> str:
    flood, drawn = pond.flood, pond.drawn
    if flood is None or flood.level.ours is None:
        return f"we could not route a {FLOOD_YEARS}-year level in {pond.name}"
    words = (
        f"the {FLOOD_YEARS}-year storm fills {pond.name} to {format_hundredths(flood.level.ours)} ft, "
        f"{format_hundredths(flood.freeboard_ft)} ft below its top at {format_hundredths(pond.top_ft)} ft"
    )
    if drawn and drawn.flood_to_line_ft:
        words += f", and the water stays {format_feet(drawn.flood_to_line_ft)} from any property line"
    if as_drawn := _flood_as_drawn(pond):
        level_ft = as_drawn.level.ours
        rises = "cannot be routed" if level_ft is None else f"is {format_hundredths(level_ft)} ft"
        words += f". With only the storage that is drawn, that level {rises}"
    return words


def _flood_faults(pond: RoutedPond, check: PondCheck) -> Iterator[Fault]:
    flood, drawn = pond.flood, pond.drawn
    if flood is None or flood.level.ours is None:
        return
    if not pond.is_buried and (flood.freeboard_ft or 0) < _MIN_FREEBOARD_FT:
        yield (
            f"the federal HEC-22 manual advises at least {_MIN_FREEBOARD_FT} ft of freeboard, which "
            f"{pond.name} lacks",
            "raise the bank or widen the spillway, or explain why less freeboard is safe",
        )
    if drawn and drawn.spills_early and flood.level.ours > (drawn.spill_ft or 0):
        spill = format_hundredths(drawn.spill_ft)
        fault = f"that is above the low point drawn in the bank of {pond.name}, at {spill} ft"
        yield fault, "show where the water that passes the bank goes"
    if drawn and drawn.flood_to_line_ft == 0:
        beyond = f" and covers {format_sqft(drawn.flood_off_site_sqft)} off the site"
        fault = (
            f"the water in {pond.name} reaches a property line{beyond if drawn.flood_off_site_sqft else ''}"
        )
        yield fault, "keep the water on its own lot, or show the easement that covers it"
    beside = [building for building in check.buildings if building.pond == pond.name]
    for building in beside:
        if building.above_flood_ft is not None and building.above_flood_ft <= 0:
            opening_ft = format_hundredths(building.lowest_opening_ft)
            opening = f"the lowest opening of {building.name}, at {opening_ft} ft"
            yield f"{opening}, is not above the water in {pond.name}", _RAISE_IT
    as_drawn = _flood_as_drawn(pond)
    for building in beside:
        if as_drawn and flood.level.ours < (building.lowest_opening_ft or 0) <= (as_drawn.level.ours or 0):
            fault = f"with that storage, the water is as high as the lowest opening of {building.name}"
            yield fault, _RAISE_IT
    if touched := [building.name for building in beside if building.distance_ft == 0]:
        fault = f"the water in {pond.name} reaches {format_list(touched)}"
        yield fault, "grade the site to keep the water off the building"
