"""Whether the applicant's pond model has the right inputs, can be routed, and gives what it claims."""

from collections.abc import Iterator

from ..base.formatting import format_amount, format_hundredths, format_list, format_storms
from ..hydrology.declared import name_key
from ..model.findings import Status
from ..model.ponds import FLOOD_YEARS, POND_MODEL, SHORT_TC_MIN, ModelArea, Peak, PondCheck
from ..model.runoff import ComparedValue, ModelComparison, Phase
from ..ordinance.figures import rate_control_years
from .context import RuleContext
from .faults import Fault, flag_faults
from .model_rules import locate_at_ponds, no_fault_found, pond_rule
from .rule import Findings, RuleResult, join_sentences
from .runoff import COMPACTED, is_beyond_tolerance, possible_causes

_CORRECT_IT = "correct the model or the plan so that they agree, and run it again"


def _years_that_count(context: RuleContext) -> set[int]:
    return {*rate_control_years(context.figures), FLOOD_YEARS}


@pond_rule("Pond model", "14.12(1)(d)", POND_MODEL)
def pond_model(check: PondCheck, context: RuleContext, findings: Findings) -> RuleResult:
    if check.fault:
        message = f"The pond model could not be routed, so no pond was checked. {check.fault}"
        remedy = "Send a corrected model, or the full summary page of each subcatchment and pond."
        return RuleResult(Status.FLAG, message, remedy=remedy)
    if check.unfilled:
        message = (
            "No pond was checked, because neither the model nor the plan gives the area, curve number and "
            f"time of concentration of {format_list(check.unfilled)}."
        )
        return RuleResult(Status.FLAG, message, remedy="Give those three figures for each subcatchment.")
    results = list(_differing_results(check, context))
    if faults := [*_wrong_inputs(check, context), *results]:
        result = flag_faults(faults, findings)
    else:
        declared = any(peak.declared is not None for *_, peaks in _peaks(check) for peak in peaks.values())
        agrees = "its declared results agree with ours" if declared else "it declares no results to compare"
        result = no_fault_found(f"In the storms that count, the model's inputs have no fault, and {agrees}.")
    is_low = any(
        area.curve_number < (area.plan_curve_number or 0) and any(differences_from_plan(area, context))
        for area in check.areas
        if area.phase is Phase.AFTER
    )
    untested = format_list(dict.fromkeys(area.name for area in check.areas if area.plan_curve_number is None))
    remarks = {
        COMPACTED: is_low and context.runoff and context.runoff.compacted_sqft,
        f"the plan gives no area and curve number to check {untested} against": untested,
        f"with a time of concentration under {SHORT_TC_MIN} minutes, programs can differ by 12% in inflow": (
            results and not result.part_of and any(area.tc_min < SHORT_TC_MIN for area in check.areas)
        ),
    }
    return result.with_sentence(join_sentences(words for words, holds in remarks.items() if holds))


def _wrong_inputs(check: PondCheck, context: RuleContext) -> Iterator[Fault]:
    counted = _years_that_count(context)
    storms = [storm for storm in check.other_storms if storm.years in counted]
    for storm in (storm for storm in storms if storm.rain_in != storm.design_in):
        modeled, design = format_amount(storm.rain_in, "in"), format_amount(storm.design_in, "in")
        found = f"the {storm.years}-year storm is modeled as {modeled}, where the ordinance has {design}"
        yield Fault(found, "run the model with the ordinance's storms", ("runoff_storm_depths",))
    if years := [storm.years for storm in storms if not storm.is_mse4]:
        found = f"the model does not use the ordinance's MSE4 distribution in {format_storms(years)}"
        yield Fault(found, "run the model with the ordinance's storms")
    if years := [years for years in check.unrouted_years if years in counted]:
        yield Fault(f"the model has no inflow hydrograph for {format_storms(years)}", "route each storm")
    for area in check.areas:
        yield from differences_from_plan(area, context)
    acres = round(sum(area.acres for area in check.areas if area.phase is Phase.AFTER), 3)
    whole = ModelComparison("", ComparedValue.AREA, "", acres, check.plan_acres, "acres")
    is_short = check.left_out and 0 < acres < (check.plan_acres or 0)
    if is_short and is_beyond_tolerance(whole, context.office.screening):
        found = (
            f"the model covers {format_amount(acres, 'acres')} of the plan's "
            f"{format_amount(check.plan_acres, 'acres')}, and has no subcatchment named "
            f"{format_list(check.left_out, 'or')}"
        )
        yield Fault(found, _CORRECT_IT)
    for pond in (pond for pond in check.ponds if pond.undrained_ft is not None):
        found = (
            f"the model starts {pond.name} at {format_hundredths(pond.start_ft)} ft, but nothing drains it "
            f"below {format_hundredths(pond.undrained_ft)} ft, so it counts storage that would be full"
        )
        yield Fault(found, "start the pond at its lowest outlet, or show how it drains below that")


def _causes(value: ModelComparison, context: RuleContext) -> tuple[str, ...]:
    """The runoff check's findings that would account for a figure of the pond model being off."""
    rows = context.runoff.comparisons if context.runoff else ()
    same = (value.kind, name_key(value.area))
    is_found = any(
        row.differs and (value.kind is ComparedValue.PEAK or (row.kind, name_key(row.area)) == same)
        for row in rows
        if row.phase is value.phase
    )
    return *possible_causes(value, context.runoff), *(("runoff_model",) if is_found else ())


def differences_from_plan(area: ModelArea, context: RuleContext) -> Iterator[Fault]:
    """A fault for each of a subcatchment's area and curve number that differs from the plan's."""
    for kind, label, modeled, drawn, unit in (
        (ComparedValue.AREA, "an area", area.acres, area.plan_acres, "acres"),
        (ComparedValue.CURVE_NUMBER, "a curve number", area.curve_number, area.plan_curve_number, ""),
    ):
        value = ModelComparison(area.name, kind, label, modeled, drawn, unit, phase=area.phase)
        if is_beyond_tolerance(value, context.office.screening):
            amounts = f"{format_amount(modeled, unit)}, where the plan gives {format_amount(drawn, unit)}"
            found = f"{area.phase} development, {area.name} is modeled with {label} of {amounts}"
            yield Fault(found, _CORRECT_IT, _causes(value, context))


def _peaks(check: PondCheck) -> Iterator[tuple[str, str, Phase, dict[int, Peak]]]:
    """Each figure that can be declared, with its unit and its value in each storm."""
    for pond in check.ponds:
        yield f"outflow from {pond.name}", "cfs", Phase.AFTER, {s.years: s.outflow for s in pond.storms}
        yield f"water level in {pond.name}", "ft", Phase.AFTER, {s.years: s.level for s in pond.storms}
    for outfall in check.outfalls:
        flow, storms = f"flow at {outfall.name}", outfall.storms
        yield f"{flow} before development", "cfs", Phase.BEFORE, {s.years: s.before for s in storms}
        yield f"{flow} without the ponds", "cfs", Phase.AFTER, {s.years: s.after for s in storms}
        if all(pond.name != outfall.name for pond in check.ponds):
            yield f"{flow} with the ponds", "cfs", Phase.AFTER, {s.years: s.routed for s in storms}


def _differing_results(check: PondCheck, context: RuleContext) -> Iterator[Fault]:
    """A fault for each declared peak that differs from ours, but for storms that were modeled otherwise."""
    compared = _years_that_count(context) - {storm.years for storm in check.other_storms}
    for what, unit, phase, peaks in _peaks(check):
        differences = format_list(
            f"{format_hundredths(peak.declared)} {unit} against our {format_hundredths(peak.ours)} in the "
            f"{years}-year storm"
            for years, peak in peaks.items()
            if peak.differs and years in compared
        )
        if differences:
            causes = _causes(ModelComparison("", ComparedValue.PEAK, what, 0, 0, unit, phase=phase), context)
            remedy = "send the model's full output for those storms, or explain each difference"
            yield Fault(f"the peak {what} is declared as {differences}", remedy, causes)


@pond_rule("Overtopping and tailwater", "14.12(1)(f)", POND_MODEL)
def pond_overtopping(check: PondCheck, context: RuleContext, findings: Findings) -> RuleResult | None:
    faults = []
    for pond in check.ponds:
        if years := [storm.years for storm in pond.storms if storm.overtopped]:
            ceiling = "its top in the model"
            remedy = "raise the bank, add storage or add a spillway, or show where the overflow goes"
            if pond.ceiling_ft != pond.top_ft:
                ceiling, remedy = "the end of its outlet rating", "carry the rating up to the top of the bank"
            passes = f"passes {format_hundredths(pond.ceiling_ft)} ft, which is {ceiling}"
            faults.append(Fault(f"in {format_storms(years)}, the water in {pond.name} {passes}", remedy))
        if years := [storm.years for storm in pond.storms if storm.drowned]:
            outlets = format_list(dict.fromkeys(f'"{key}"' for storm in pond.storms for key in storm.drowned))
            found = f"in {format_storms(years)}, water below {pond.name} submerges its outlet {outlets}"
            faults.append(Fault(found, "send a routing that takes that tailwater into account"))
    if not faults:
        return None
    result = flag_faults(faults, findings, ["we give no outflow or level for that, there or downstream"])
    failing = [(pond, s.years) for pond in check.ponds for s in pond.storms if s.overtopped or s.drowned]
    if _years_that_count(context).isdisjoint(years for _, years in failing):
        result = no_fault_found(f"{result.message} No standard tests so large a storm.", result.remedy)
    return locate_at_ponds(result, (pond for pond, _ in failing))
