"""Whether the applicant's pond model has the right inputs, and gives the results that it claims."""

from collections.abc import Iterator

from ..base.formatting import format_amount, format_hundredths, format_limited_list, format_list
from ..model.findings import Status
from ..model.ponds import POND_MODEL, SHORT_TC_MIN, ModelArea, Peak, PondCheck
from ..model.runoff import ComparedValue, ModelComparison, Phase
from .context import RuleContext
from .pond_results import format_storms, no_fault_found, pond_rule
from .rule import Findings, RuleResult, join_sentences, those_that_hold
from .runoff import is_beyond_tolerance

_MAX_AREAS = 4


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
    inputs, results = list(_wrong_inputs(check, context)), list(_differing_results(check))
    untested = format_list(dict.fromkeys(area.name for area in check.areas if area.plan_curve_number is None))
    unchecked = untested and f"the plan gave no area and curve number to hold {untested} against"
    if not inputs and not results:
        declared = any(peak.declared is not None for *_, peaks in _peaks(check) for _, peak in peaks)
        agreement = (
            "its declared results agree with ours" if declared else "it declares no results to compare"
        )
        message = f"No fault was found in the model's storms or subcatchments, and {agreement}."
        return no_fault_found(message).with_sentence(unchecked)
    remedies = {
        "correct the model or the plan so that the two agree, and run it again": inputs,
        "send the model's full output for those storms, or explain each difference": results,
    }
    message = join_sentences([*inputs, *results, *(_why_results_may_differ(check) if results else ())])
    remedy = join_sentences(those_that_hold(remedies))
    return RuleResult(Status.FLAG, message, remedy=remedy).with_sentence(unchecked)


def _why_results_may_differ(check: PondCheck) -> Iterator[str]:
    phases = {phase for _, _, phase, peaks in _peaks(check) if any(peak.differs for _, peak in peaks)}
    areas = [area for area in check.areas if area.phase in phases]
    before = [
        f"{area.name} as {format_amount(area.acres, 'acres')} with a curve number of "
        f"{format_amount(area.curve_number)} and a time of concentration of "
        f"{format_amount(area.tc_min, 'minutes')}"
        for area in areas
        if area.phase is Phase.BEFORE and area.from_plan
    ]
    if before:
        ground = format_limited_list(before, _MAX_AREAS)
        yield f"from the plan, we take the ground before development in {ground}"
    if short_tc_names := dict.fromkeys(area.name for area in areas if area.tc_min < SHORT_TC_MIN):
        yield (
            f"with a time of concentration under {SHORT_TC_MIN} minutes, as in "
            f"{format_list(short_tc_names)}, programs can differ by up to 12% in inflow through the way "
            "that they fill in the rainfall table"
        )


def _wrong_inputs(check: PondCheck, context: RuleContext) -> Iterator[str]:
    for storm in check.other_storms:
        if storm.rain_in != storm.design_in:
            modeled, design = format_amount(storm.rain_in, "in"), format_amount(storm.design_in, "in")
            yield f"the {storm.years}-year storm is modeled as {modeled}, where the ordinance has {design}"
    if years := [storm.years for storm in check.other_storms if not storm.is_mse4]:
        yield f"the model does not use the ordinance's MSE4 distribution in {format_storms(years)}"
    if check.unrouted_years:
        yield f"the model has no inflow hydrograph for {format_storms(check.unrouted_years)}"
    for area in check.areas:
        yield from differences_from_plan(area, context)
    after = [area for area in check.areas if area.phase is Phase.AFTER]
    acres = round(sum(area.acres for area in after), 3)
    whole = ModelComparison("", ComparedValue.AREA, "", acres, check.plan_acres, "acres")
    is_short = after and check.left_out and acres < (check.plan_acres or 0)
    if is_short and is_beyond_tolerance(whole, context.office.screening):
        yield (
            f"the model covers {format_amount(acres, 'acres')} of the plan's "
            f"{format_amount(check.plan_acres, 'acres')}, and has no subcatchment named "
            f"{format_list(check.left_out, 'or')}"
        )
    for pond in check.ponds:
        if pond.undrained_ft is not None:
            yield (
                f"the model starts {pond.name} at {format_hundredths(pond.start_ft)} ft, but nothing drains "
                f"it below {format_hundredths(pond.undrained_ft)} ft, so it counts storage that would "
                "already be full"
            )


def differences_from_plan(area: ModelArea, context: RuleContext) -> Iterator[str]:
    """A clause for each of a subcatchment's area and curve number that differs from the plan's."""
    for kind, label, modeled, drawn, unit in (
        (ComparedValue.AREA, "an area", area.acres, area.plan_acres, "acres"),
        (ComparedValue.CURVE_NUMBER, "a curve number", area.curve_number, area.plan_curve_number, ""),
    ):
        comparison = ModelComparison("", kind, label, modeled, drawn, unit)
        if is_beyond_tolerance(comparison, context.office.screening):
            amounts = f"{format_amount(modeled, unit)}, where the plan gives {format_amount(drawn, unit)}"
            yield f"{area.phase} development, {area.name} is modeled with {label} of {amounts}"


def _peaks(check: PondCheck) -> Iterator[tuple[str, str, Phase, list[tuple[int, Peak]]]]:
    """Each figure that can be declared, with its unit and its value in each storm."""
    for pond in check.ponds:
        name, routings = pond.name, pond.storms
        yield f"outflow from {name}", "cfs", Phase.AFTER, [(s.years, s.outflow) for s in routings]
        yield f"water level in {name}", "ft", Phase.AFTER, [(s.years, s.level) for s in routings]
    for outfall in check.outfalls:
        flow, storms = f"flow at {outfall.name}", outfall.storms
        yield f"{flow} before development", "cfs", Phase.BEFORE, [(s.years, s.before) for s in storms]
        yield f"{flow} without the ponds", "cfs", Phase.AFTER, [(s.years, s.after) for s in storms]
        if all(pond.name != outfall.name for pond in check.ponds):
            yield f"{flow} with the ponds", "cfs", Phase.AFTER, [(s.years, s.routed) for s in storms]


def _differing_results(check: PondCheck) -> Iterator[str]:
    """A clause for each declared peak that differs from ours, but for storms that were modeled otherwise."""
    nonstandard_years = {storm.years for storm in check.other_storms}
    for what, unit, _, peaks in _peaks(check):
        differences = [
            f"{format_hundredths(peak.declared)} {unit} against our {format_hundredths(peak.ours)} in the "
            f"{years}-year storm"
            for years, peak in peaks
            if peak.differs and years not in nonstandard_years
        ]
        if differences:
            yield f"the peak {what} is declared as {format_list(differences)}"
