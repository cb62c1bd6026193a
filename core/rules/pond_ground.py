"""The applicant's ponds against the finished grade, the buildings and the property lines."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ..base.formatting import (
    format_amount,
    format_feet,
    format_hundredths,
    format_limited_list,
    format_list,
    format_sqft,
    format_storms,
)
from ..model.findings import OnSheet
from ..model.needs import LOCATION
from ..model.plan import Role
from ..model.ponds import FLOOD_YEARS, PondCheck, PondStorm, RoutedPond
from .context import RuleContext
from .faults import Fault, flag_faults
from .model_rules import DRAWN_POND_INPUTS, locate_at_ponds, no_fault_found, no_routed_answer, pond_rule
from .rule import Findings, RuleResult, join_sentences, unknown_result

_MIN_FREEBOARD_FT = 1  # HEC-22, section 10.3.3.4, for a small pond
_MAX_BUILDINGS = 6
_RAISE_IT = "raise the opening or lower the water, or show that the water cannot reach it"


def _flag_ponds(
    ponds: Sequence[RoutedPond],
    faults_of: Callable[[RoutedPond], Iterator[Fault]],
    findings: Findings,
    background: Sequence[str],
) -> RuleResult | None:
    faults = [(pond, fault) for pond in ponds for fault in faults_of(pond)]
    if not faults:
        return None
    result = flag_faults([fault for _, fault in faults], findings, background, adds_remedies=True)
    return locate_at_ponds(result, (pond for pond, _ in faults))


def _format_level(level_ft: float | None) -> str:
    return f"{format_hundredths(level_ft)} ft"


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
    sound = [_describe_storage(pond) for pond in ponds if not any(_storage_faults(pond))]
    return _flag_ponds(ponds, _storage_faults, findings, sound) or no_fault_found(join_sentences(sound))


def _describe_storage(pond: RoutedPond) -> str:
    if not (pond.drawn and (stage := pond.drawn.compared)):
        return f"the finished grade ends before it shows any storage in {pond.name}"
    return (
        f"from {format_hundredths(pond.start_ft)} to {_format_level(stage.level_ft)}, the model gives "
        f"{pond.name} {format_amount(stage.modeled_cuft, 'cu ft')} of open storage, and the finished grade "
        f"holds {format_amount(stage.drawn_cuft, 'cu ft')}"
    )


def _storage_faults(pond: RoutedPond) -> Iterator[Fault]:
    if (drawn := pond.drawn) is None:
        remedy = "label each pond on the grading plan, and send a finished grade on the model's datum"
        yield Fault(f"we could not measure {pond.name}, because {pond.why_not_drawn}", remedy)
        return
    if drawn.is_short:
        found, flood = _describe_storage(pond), _flood_as_drawn(pond)
        pairs = zip(pond.storms, drawn.rerouted, strict=False)
        if years := [storm.years for modeled, storm in pairs if storm.overtopped and not modeled.overtopped]:
            found += f". As drawn, it overtops in {format_storms(years)}"
        if flood and pond.flood and flood.level.ours is not None and pond.flood_ft is not None:
            found += (
                f". As drawn, the {FLOOD_YEARS}-year storm peaks at {_format_level(flood.level.ours)} and "
                f"{format_hundredths(flood.outflow.ours)} cfs, not {_format_level(pond.flood_ft)} and "
                f"{format_hundredths(pond.flood.outflow.ours)} cfs"
            )
        yield Fault(found, "regrade the pond to match its stage-area table, or model the pond as it is drawn")
    if drawn.spills_early:
        found = (
            f"as drawn, {pond.name} spills over its bank at {_format_level(drawn.spill_ft)}, where the model "
            f"has no overflow below {_format_level(drawn.overflow_ft)}"
        )
        yield Fault(found, "raise the low point of the bank, or model it as a spillway")
    if drawn.spill_ft is None:
        found = f"the finished grade ends before it shows the whole bank of {pond.name}"
        yield Fault(found, "send a finished grade that runs past the top of the bank")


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
    above = [building for building in check.buildings if (building.above_flood_ft or 0) > 0]
    if nearest := min(above, key=lambda building: building.above_flood_ft or 0, default=None):
        words.append(
            f"the lowest opening of {nearest.name}, at {_format_level(nearest.lowest_opening_ft)}, is "
            f"{_format_level(nearest.above_flood_ft)} above {_format_level(nearest.flood_ft)}"
            + (", and the other openings given have as much or more to spare" if len(above) > 1 else "")
        )
    if flag := _flag_ponds(check.ponds, lambda pond: _flood_faults(pond, check), findings, words):
        return flag
    if any(pond.flood_ft is None for pond in check.ponds):
        return no_routed_answer(join_sentences(words), findings)
    unmarked = "" if check.buildings else "no building is marked on the plan or listed in the model"
    return no_fault_found(join_sentences(words)).with_sentence(unmarked)


def _buildings_without_openings(pond: RoutedPond, check: PondCheck) -> list[str]:
    """A pond's new buildings with no lowest opening. A listed one that is not placed may be any roof."""
    unplaced = sum(building.is_named and not building.is_placed for building in check.buildings)
    blank = [building for building in check.buildings if building.is_new and not building.lowest_opening_ft]
    has_unlisted = sum(not building.is_named for building in blank) > unplaced
    return [each.name for each in blank if each.pond == pond.name and (each.is_named or has_unlisted)]


def _describe_flood_level(pond: RoutedPond) -> str:
    if pond.flood is None or pond.flood_ft is None:
        return f"we could not route a {FLOOD_YEARS}-year level in {pond.name}"
    words = (
        f"the {FLOOD_YEARS}-year storm fills {pond.name} to {_format_level(pond.flood_ft)}, "
        f"{_format_level(pond.flood.freeboard_ft)} below its top at {_format_level(pond.top_ft)}"
    )
    if pond.drawn and pond.drawn.flood_to_line_ft:
        words += f", and the water stays {format_feet(pond.drawn.flood_to_line_ft)} from any property line"
    if as_drawn := _flood_as_drawn(pond):
        rises = (
            "cannot be routed" if as_drawn.level.ours is None else f"is {_format_level(as_drawn.level.ours)}"
        )
        words += f". With only the storage that is drawn, that level {rises}"
    return words


def _flood_faults(pond: RoutedPond, check: PondCheck) -> Iterator[Fault]:
    if names := format_limited_list(_buildings_without_openings(pond, check), _MAX_BUILDINGS):
        remedy = "give the elevation of the lowest opening of each new building"
        yield Fault(f"no lowest opening is given for {names}", remedy)
    drawn, level_ft, water = pond.drawn, pond.flood_ft, f"the {FLOOD_YEARS}-year water in {pond.name}"
    if pond.flood is None or level_ft is None:
        return
    if not pond.is_buried and (pond.flood.freeboard_ft or 0) < _MIN_FREEBOARD_FT:
        found = f"{pond.name} lacks the {_MIN_FREEBOARD_FT} ft of freeboard that the HEC-22 manual advises"
        yield Fault(found, "raise the bank or widen the spillway, or explain why less freeboard is safe")
    if drawn and drawn.spills_early and level_ft > (drawn.spill_ft or 0):
        found = f"{water} is above the low point drawn in its bank, at {_format_level(drawn.spill_ft)}"
        yield Fault(found, "show where the water that passes the bank goes", ("pond_storage",))
    if drawn and drawn.flood_to_line_ft == 0:
        beyond = f" and covers {format_sqft(drawn.flood_off_site_sqft)} off the site"
        found = f"{water} reaches a property line{beyond if drawn.flood_off_site_sqft else ''}"
        yield Fault(found, "keep the water on its own lot, or show the easement that covers it")
    beside, as_drawn = [each for each in check.buildings if each.pond == pond.name], _flood_as_drawn(pond)
    for building in (building for building in beside if building.above_flood_ft is not None):
        opening_ft = building.lowest_opening_ft or 0
        found = f"{water} is as high as the lowest opening of {building.name}, at {_format_level(opening_ft)}"
        if (building.above_flood_ft or 0) <= 0:
            yield Fault(found, _RAISE_IT)
        elif as_drawn and opening_ft <= (as_drawn.level.ours or 0):
            yield Fault(f"with the storage that is drawn, {found}", _RAISE_IT, ("pond_storage",))
    if touched := format_list(building.name for building in beside if building.distance_ft == 0):
        yield Fault(f"{water} reaches {touched}", "grade the site to keep the water off the building")
