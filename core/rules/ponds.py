"""The applicant's peaks and ponds against the standards. Nothing is met until the reviewer decides so."""

from collections.abc import Iterator
from dataclasses import replace

from ..base.formatting import format_amount, format_hundredths, format_list, format_sqft, format_storms
from ..model.findings import RULED_OUT, Status
from ..model.needs import format_request
from ..model.ponds import POND_MODEL, Outfall, PondCheck
from ..model.runoff import RunoffCheck
from ..ordinance.figures import rate_control_years
from .context import RuleContext
from .faults import Fault, flag_faults
from .model_rules import (
    DRAWN_POND_INPUTS,
    locate_at_ponds,
    no_fault_found,
    no_routed_answer,
    pond_rule,
    runoff_rule,
)
from .pond_model import differences_from_plan
from .rule import Findings, RuleResult, join_sentences, those_that_hold

_VELOCITY_YEARS = (2, 10, 100, 200)
_LOWER_THE_PEAKS = "add storage or restrict the outlets until no peak is higher than before development"
_NO_RATE_CONTROL = "rate control does not apply to this project"


@pond_rule("Peak flows with the ponds", "14.12(2)(c)", *DRAWN_POND_INPUTS)
def pond_release(check: PondCheck, context: RuleContext, findings: Findings) -> RuleResult | None:
    tested = sorted({s.years for outfall in check.outfalls for s in outfall.storms if s.is_tested})
    if not tested:
        return None
    rises = {outfall.name: list(_rises(outfall)) for outfall in check.outfalls}
    faults = [fault for found in rises.values() for fault in found]
    gaps = [words for outfall in check.outfalls for words in _describe_gaps(outfall)]
    voids = [
        f"we leave out the {format_amount(pond.voids_cuft, 'cu ft')} of voids below the bottom of "
        f"{pond.name}, since the county's manual gives them no credit in peak rates"
        for pond in check.ponds
        if pond.voids_cuft
    ]
    if (rate_control := findings["rate_control"].status) in RULED_OUT:
        return RuleResult(rate_control, join_sentences([*(f.found for f in faults), _NO_RATE_CONTROL]))
    if faults:
        result = flag_faults(faults, findings, [*voids, *gaps], adds_remedies=True)
        return replace(result, location=f"at {format_list(those_that_hold(rises))}")
    if gaps:
        return no_routed_answer(join_sentences(gaps), findings)
    differs = any(any(differences_from_plan(area, context)) for area in check.areas)
    is_short = any(pond.drawn and pond.drawn.is_short for pond in check.ponds)
    doubts = {
        "storage that the finished grade does not show": is_short,
        "figures in the model that differ from the plan's": differs,
    }
    words = [f"by our routing, no peak is higher than before development in {format_storms(tested)}", *voids]
    if resting := those_that_hold(doubts):
        words.insert(1, f"that rests on {format_list(resting)}")
    return no_fault_found(join_sentences(words))


def _rises(outfall: Outfall) -> Iterator[Fault]:
    if rising := [storm for storm in outfall.storms if storm.rises]:
        peaks = format_list(
            f"{format_hundredths(storm.routed.ours)} cfs against {format_hundredths(storm.before.ours)} in "
            f"the {storm.years}-year storm"
            for storm in rising
        )
        # A pond that holds to the applicant's own peaks from before fails only because those are too high.
        meets_theirs = all((storm.routed.ours or 0) <= (storm.before.declared or 0) for storm in rising)
        found = f"by our routing, the peak at {outfall.name} is higher than before development: {peaks}"
        yield Fault(found, _LOWER_THE_PEAKS, ("runoff_curve_numbers", "pond_model") if meets_theirs else ())
    held = (storm for storm in outfall.storms if storm.rises is False)
    if years := [storm.years for storm in held if (storm.as_drawn_cfs or 0) > (storm.before.ours or 0)]:
        found = f"with the storage that is drawn, the peak at {outfall.name} rises in {format_storms(years)}"
        yield Fault(found, _LOWER_THE_PEAKS, ("pond_storage",))


def _describe_gaps(outfall: Outfall) -> Iterator[str]:
    storms = [storm for storm in outfall.storms if storm.is_tested]
    if any(storm.before.ours is None for storm in storms):
        yield f"neither the model nor the plan gives the flow at {outfall.name} before development"
    if years := [storm.years for storm in storms if storm.routed.ours is None]:
        yield f"a pond overtops or is submerged, so {outfall.name} has no peak in {format_storms(years)}"


@runoff_rule("Declared peak flows", "14.03(2)(h)", "runoff", "drainage_areas")
def runoff_peak_increase(runoff: RunoffCheck, context: RuleContext, findings: Findings) -> RuleResult | None:
    # Where the ponds were routed, a peak without them says nothing of what leaves the site.
    is_routed = "pond_release" in findings and findings["pond_release"].computed_status is not Status.UNKNOWN
    years = rate_control_years(context.figures)
    peaks = [p for p in runoff.declared_peaks if p.years in years and (p.released or not is_routed)]
    higher = [
        Fault(
            f"for {peak.area}, the declared {peak.years}-year peak rises from "
            f"{format_amount(peak.pre_cfs, 'cfs')} to {format_amount(peak.post_cfs, 'cfs')}",
            _LOWER_THE_PEAKS if peak.released else "show the peaks that leave the site after any ponds",
            ("pond_release",),
        )
        for peak in peaks
        if peak.post_cfs > peak.pre_cfs
    ]
    if not (peaks or runoff.unpaired_peaks):
        return None
    if (rate_control := findings["rate_control"].status) in RULED_OUT:
        return RuleResult(rate_control, join_sentences([*(f.found for f in higher), _NO_RATE_CONTROL]))
    if higher:
        return flag_faults(higher, findings, ["rate control allows no rise (14.12(2)(c))"])
    if runoff.unpaired_peaks and not is_routed:
        areas = format_list(runoff.unpaired_peaks)
        message = f"For {areas}, a peak released from the ponds has none from before to compare it with."
        return RuleResult(Status.UNKNOWN, message, needs=("runoff",), remedy=format_request(["runoff"]))
    message = "No declared peak is higher after development; staff decide whether rate control is met."
    return RuleResult(Status.DOES_NOT_APPLY, message) if peaks else None


@pond_rule("Settling in a wet pond", "14.12(2)(a)", *DRAWN_POND_INPUTS)
def pond_settling(check: PondCheck, context: RuleContext, findings: Findings) -> RuleResult | None:
    kind = "redevelopment" if findings["new_development"].status is Status.DOES_NOT_APPLY else "new"
    microns, percent = (float(context.figures[f"sediment_{kind}_{unit}"]) for unit in ("microns", "pct"))
    words, small, is_unanswered, is_only_as_drawn = [], [], False, True
    for pond, pool in ((wet, wet.settling) for wet in check.ponds if wet.settling):
        needed_sqft = pool.needed_sqft(microns)
        size = (
            f"the permanent pool of {pond.name} covers {format_sqft(pool.pool_sqft)} at "
            f"{format_hundredths(pool.pool_ft)} ft{', as drawn' if pool.is_as_drawn else ''}"
        )
        if not pool.pool_sqft:
            words.append(f"{size}, and settles nothing")
        elif not pool.outflow_cfs:
            is_unanswered |= pool.outflow_cfs is None
            outcome = "has no routed outflow" if pool.outflow_cfs is None else "releases nothing"
            words.append(f"{size}, and {outcome} in the 1-year storm")
        else:
            words.append(
                f"{size}. At its 1-year peak outflow of {format_hundredths(pool.outflow_cfs)} cfs, it traps "
                f"particles down to {format_amount(pool.microns)} microns. Trapping {microns:g} microns "
                f"({percent:g}% of the sediment) takes {format_sqft(needed_sqft)}"
            )
        if not pool.pool_sqft or pool.pool_sqft < needed_sqft:
            small.append(pond)
            modeled = {s.level_ft: s.modeled_sqft for s in pond.drawn.stages} if pond.drawn else {}
            is_only_as_drawn &= modeled.get(pool.pool_ft, -1) >= needed_sqft
    if not words:
        return None
    message = join_sentences([*words, "that is the Wisconsin DNR's rule for wet ponds, used here as a guide"])
    if not small:
        return no_routed_answer(message, findings) if is_unanswered else no_fault_found(message)
    remedy = "Enlarge the pool, reduce the 1-year outflow, or show that other practices trap the rest."
    result = locate_at_ponds(RuleResult(Status.FLAG, message, remedy=remedy), small)
    return result.as_part_of(findings, "pond_storage") if is_only_as_drawn else result


@pond_rule("Velocity at pond outlets", "14.12(2)(d)", POND_MODEL)
def pond_outlet_velocity(check: PondCheck, context: RuleContext, findings: Findings) -> RuleResult | None:
    words = []
    culverts = [(pond, device) for pond in check.ponds for device in pond.devices if device.is_culvert]
    for pond, device in culverts:
        speeds = format_list(
            f"{flow.ft_per_s:.1f} ft/s ({format_hundredths(flow.cfs)} cfs) in the {flow.years}-year storm"
            for flow in device.discharges
            if flow.years in _VELOCITY_YEARS
        )
        culvert = f'the culvert "{device.name}" of {pond.name}'
        words.append(f"water leaves {culvert} at {speeds}" if speeds else f"{culvert} has no routed flow")
    message = join_sentences([*words, "the ordinance sets no figure, only that the flow must not erode"])
    remedy = "Show the protection at each outlet, sized for that flow and velocity."
    return no_fault_found(message, remedy) if words else None
