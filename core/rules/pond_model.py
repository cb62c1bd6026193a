"""Whether the applicant's pond model has the right inputs, and gives the results that it claims."""

from collections.abc import Iterator

from ..base.wording import amount, hundredths, listed, some_of
from ..model.findings import Kind, OnSheet, RuleTopic, Status
from ..model.ponds import POND_MODEL, SHORT_TC_MIN, ModelArea, Peak, PondCheck
from ..model.runoff import Compared, Comparison, Phase
from .case import Case
from .pond_results import of_the_ponds, sentences, storms_called, to_decide
from .rule import Found, Result, rule
from .runoff import is_off

_MOST_AREAS = 4


@rule(
    "Pond model", "14.12(1)(d)", Kind.RUNOFF, POND_MODEL, topic=RuleTopic.PONDS, on_sheet=OnSheet.IF_REMARKED
)
@of_the_ponds
def pond_model(check: PondCheck, context: Case, findings: Found) -> Result:
    if check.fault:
        return Result(
            Status.FLAG,
            f"The pond model could not be routed, so no pond was checked. {check.fault}",
            remedy="Send a corrected model, or the full summary page of each subcatchment and pond.",
        )
    if check.unfilled:
        message = (
            "No pond was checked, because neither the model nor the plan gives the area, curve number and "
            f"time of concentration of {listed(check.unfilled)}."
        )
        return Result(Status.FLAG, message, remedy="Give those three figures for each subcatchment.")
    inputs, results = list(_wrong_inputs(check, context)), list(_differing_results(check))
    untested = [area.name for area in check.areas if area.plan_curve_number is None]
    unchecked = (
        f"the plan gave no area and curve number to hold {listed(dict.fromkeys(untested))} against"
        if untested
        else ""
    )
    if not inputs and not results:
        declared = any(peak.declared is not None for *_, peaks in _peaks(check) for _, peak in peaks)
        agreement = (
            "its declared results agree with ours" if declared else "it declares no results to compare"
        )
        return to_decide(
            f"No fault was found in the model's storms or subcatchments, and {agreement}."
        ).adding(unchecked)
    remedies = ["correct the model or the plan so that the two agree, and run it again"] if inputs else []
    remedies += (
        ["send the model's full output for those storms, or explain each difference"] if results else []
    )
    result = Result(Status.FLAG, sentences([*inputs, *results]), remedy=sentences(remedies))
    for words in _why_results_may_differ(check) if results else ():
        result = result.adding(words)
    return result.adding(unchecked)


def _why_results_may_differ(check: PondCheck) -> Iterator[str]:
    phases = {phase for _, _, phase, peaks in _peaks(check) if any(peak.differs for _, peak in peaks)}
    areas = [area for area in check.areas if area.phase in phases]
    before = [
        f"{area.name} as {amount(area.acres, 'acres')} with a curve number of {amount(area.curve_number)} "
        f"and a time of concentration of {amount(area.tc_min, 'minutes')}"
        for area in areas
        if area.phase is Phase.BEFORE and area.from_plan
    ]
    if before:
        yield f"from the plan, we take the ground before development in {some_of(before, _MOST_AREAS)}"
    if short_tc_names := dict.fromkeys(area.name for area in areas if area.tc_min < SHORT_TC_MIN):
        yield (
            f"with a time of concentration under {SHORT_TC_MIN} minutes, as in {listed(short_tc_names)}, "
            "programs can differ by up to 12% in inflow through the way that they fill in the rainfall table"
        )


def _wrong_inputs(check: PondCheck, context: Case) -> Iterator[str]:
    for storm in check.other_storms:
        if storm.rain_in != storm.design_in:
            yield (
                f"the {storm.years}-year storm is modeled as {amount(storm.rain_in, 'in')}, where the "
                f"ordinance has {amount(storm.design_in, 'in')}"
            )
    if years := [storm.years for storm in check.other_storms if not storm.is_mse4]:
        yield f"the model does not use the ordinance's MSE4 distribution in {storms_called(years)}"
    if check.unrouted_years:
        yield f"the model has no inflow hydrograph for {storms_called(check.unrouted_years)}"
    for area in check.areas:
        yield from unlike_the_plan(area, context)
    after = [area for area in check.areas if area.phase is Phase.AFTER]
    acres = round(sum(area.acres for area in after), 3)
    whole = Comparison("", Compared.AREA, "", acres, check.plan_acres, "acres")
    if (
        after
        and check.left_out
        and acres < (check.plan_acres or 0)
        and is_off(whole, context.office.screening)
    ):
        yield (
            f"the model covers {amount(acres, 'acres')} of the plan's {amount(check.plan_acres, 'acres')}, "
            f"and has no subcatchment named {listed(check.left_out, 'or')}"
        )
    for pond in check.ponds:
        if pond.undrained_ft is not None:
            yield (
                f"the model starts {pond.name} at {hundredths(pond.start_ft)} ft, but nothing drains it "
                f"below {hundredths(pond.undrained_ft)} ft, so it counts storage that would already be full"
            )


def unlike_the_plan(area: ModelArea, context: Case) -> Iterator[str]:
    """A clause for each of a subcatchment's area and curve number that differs from the plan's."""
    comparisons = (
        Comparison("", Compared.AREA, "an area", area.acres, area.plan_acres, "acres"),
        Comparison(
            "", Compared.CURVE_NUMBER, "a curve number", area.curve_number, area.plan_curve_number, ""
        ),
    )
    for comparison in comparisons:
        if is_off(comparison, context.office.screening):
            yield (
                f"{area.phase} development, {area.name} is modeled with {comparison.label} of "
                f"{amount(comparison.declared, comparison.unit)}, where the plan gives "
                f"{amount(comparison.ours, comparison.unit)}"
            )


def _peaks(check: PondCheck) -> Iterator[tuple[str, str, Phase, list[tuple[int, Peak]]]]:
    """Each figure that can be declared, with its unit and its value in each storm."""
    for pond in check.ponds:
        yield (
            f"outflow from {pond.name}",
            "cfs",
            Phase.AFTER,
            [(storm.years, storm.outflow) for storm in pond.storms],
        )
        yield (
            f"water level in {pond.name}",
            "ft",
            Phase.AFTER,
            [(storm.years, storm.level) for storm in pond.storms],
        )
    for outfall in check.outfalls:
        at, storms = f"flow at {outfall.name}", outfall.storms
        yield (
            f"{at} before development",
            "cfs",
            Phase.BEFORE,
            [(storm.years, storm.before) for storm in storms],
        )
        yield f"{at} without the ponds", "cfs", Phase.AFTER, [(storm.years, storm.after) for storm in storms]
        if all(pond.name != outfall.name for pond in check.ponds):
            yield (
                f"{at} with the ponds",
                "cfs",
                Phase.AFTER,
                [(storm.years, storm.routed) for storm in storms],
            )


def _differing_results(check: PondCheck) -> Iterator[str]:
    """A clause for each declared peak that differs from ours.

    A storm that was modeled otherwise is expected to differ, and is left out.
    """
    nonstandard_years = {storm.years for storm in check.other_storms}
    for what, unit, _, peaks in _peaks(check):
        differences = [
            f"{hundredths(peak.declared)} {unit} against our {hundredths(peak.ours)} in the {years}-year "
            "storm"
            for years, peak in peaks
            if peak.differs and years not in nonstandard_years
        ]
        if differences:
            yield f"the peak {what} is declared as {listed(differences)}"
