"""The applicant's ponds, as routed here. Nothing is met until the reviewer decides that it is."""

from collections.abc import Iterator

from ..base.formatting import format_amount, format_hundredths, format_list, format_sqft
from ..model.findings import RULED_OUT, Status
from ..model.ponds import POND_MODEL, Outfall, PondCheck
from .context import RuleContext
from .pond_model import differences_from_plan
from .pond_results import DRAWN_POND_INPUTS, format_storms, locate_at_ponds, no_fault_found, pond_rule
from .rule import Findings, RuleResult, join_sentences, those_that_hold

_REDEVELOPMENT_MICRONS, _NEW_DEVELOPMENT_MICRONS = 20, 5
_REMOVAL_PCT = {_NEW_DEVELOPMENT_MICRONS: 80, _REDEVELOPMENT_MICRONS: 40}
_VELOCITY_YEARS = (2, 10, 100, 200)


@pond_rule("Peak flows with the ponds", "14.12(2)(c)", *DRAWN_POND_INPUTS)
def pond_release(check: PondCheck, context: RuleContext, findings: Findings) -> RuleResult | None:
    if not any(outfall.storms for outfall in check.outfalls):
        return None
    rises = list(filter(None, map(_describe_rises, check.outfalls)))
    gaps = [words for outfall in check.outfalls for words in _describe_gaps(outfall)]
    rate_control = findings["rate_control"].status
    if rate_control in RULED_OUT:
        return RuleResult(rate_control, join_sentences([*rises, "rate control does not reach this project"]))
    if rises:
        remedy = (
            "Add storage or restrict the outlets so that the peaks meet 14.12(2)(c) in each storm that it "
            "names, and send the revised routing."
        )
        location = f"at {format_list(outfall.name for outfall in check.outfalls if _describe_rises(outfall))}"
        return RuleResult(Status.FLAG, join_sentences([*rises, *gaps]), remedy=remedy, location=location)
    if gaps:
        return RuleResult(Status.UNKNOWN, join_sentences(gaps), needs=(POND_MODEL,))
    is_short = any(pond.drawn and pond.drawn.is_short for pond in check.ponds)
    differs = any(any(differences_from_plan(area, context)) for area in check.areas)
    doubts = {
        "storage that the finished grade does not show": is_short,
        "figures in the model that differ from the plan's": differs,
    }
    words = ["in no design storm does a routed peak leave the site above the peak before development"]
    if resting := those_that_hold(doubts):
        words.append(f"that rests on {format_list(resting)}")
    words.append("see the ordinance for the standard itself, which may ask for more")
    return no_fault_found(join_sentences(words))


def _describe_rises(outfall: Outfall) -> str:
    peaks = [
        f"{format_hundredths(storm.routed.ours)} cfs against {format_hundredths(storm.before.ours)} in the "
        f"{storm.years}-year storm"
        for storm in outfall.storms
        if storm.rises
    ]
    higher = f"by our routing, the peak that leaves at {outfall.name} is higher than before development"
    words = [f"{higher}: {format_list(peaks)}"] if peaks else []
    held = (storm for storm in outfall.storms if storm.rises is False)
    as_drawn = [storm.years for storm in held if (storm.as_drawn_cfs or 0) > (storm.before.ours or 0)]
    if as_drawn:
        words.append(
            f"with only the storage that is drawn, the peak at {outfall.name} is "
            f"{'also ' if peaks else ''}higher than before in {format_storms(as_drawn)}"
        )
    return join_sentences(words)


def _describe_gaps(outfall: Outfall) -> Iterator[str]:
    if any(storm.before.ours is None for storm in outfall.storms):
        yield f"neither the model nor the plan gives the flow at {outfall.name} before development"
    if years := [storm.years for storm in outfall.storms if storm.routed.ours is None]:
        yield (
            f"there is no routed peak at {outfall.name} in {format_storms(years)}, where a pond overtops or "
            "has a submerged outlet"
        )


@pond_rule("Overtopping and tailwater", "14.12(1)(f)", POND_MODEL)
def pond_overtopping(check: PondCheck, context: RuleContext, findings: Findings) -> RuleResult | None:
    words, remedies = [], []
    for pond in check.ponds:
        if years := [storm.years for storm in pond.storms if storm.overtopped]:
            is_bank = pond.ceiling_ft == pond.top_ft
            ceiling = "its top in the model" if is_bank else "the end of its outlet rating"
            passes = f"passes {format_hundredths(pond.ceiling_ft)} ft, which is {ceiling}"
            words.append(f"in {format_storms(years)}, the water in {pond.name} {passes}")
            higher = "raise the bank, add storage or add a spillway, or show where the overflow goes"
            remedies.append(higher if is_bank else "carry the rating up to the top of the bank")
        if years := [storm.years for storm in pond.storms if storm.drowned]:
            outlets = dict.fromkeys(f'"{name}"' for storm in pond.storms for name in storm.drowned)
            submerges = f"submerges its outlet {format_list(outlets)}"
            words.append(f"in {format_storms(years)}, water downstream of {pond.name} {submerges}")
            remedies.append("send a routing that takes that tailwater into account")
    if not words:
        return None
    words.append("we give no outflow or water level for those storms, there or downstream")
    ponds = [pond for pond in check.ponds if any(storm.overtopped or storm.drowned for storm in pond.storms)]
    result = RuleResult(Status.FLAG, join_sentences(words), remedy=join_sentences(dict.fromkeys(remedies)))
    return locate_at_ponds(result, ponds)


@pond_rule("Settling in a wet pond", "14.12(2)(a)", *DRAWN_POND_INPUTS)
def pond_settling(check: PondCheck, context: RuleContext, findings: Findings) -> RuleResult | None:
    only_redevelops = findings["new_development"].status is Status.DOES_NOT_APPLY
    microns = _REDEVELOPMENT_MICRONS if only_redevelops else _NEW_DEVELOPMENT_MICRONS
    words, small, unanswered = [], [], False
    for pond, pool in ((pond, pond.settling) for pond in check.ponds if pond.settling):
        size = (
            f"the permanent pool of {pond.name} covers {format_sqft(pool.pool_sqft)} at "
            f"{format_hundredths(pool.pool_ft)} ft{', as drawn' if pool.is_as_drawn else ''}"
        )
        needed_sqft = dict(pool.needed).get(microns)
        if needed_sqft is None:
            outcome = "has no 1-year outflow to test" if pool.pool_sqft else "settles nothing"
            words.append(f"{size}, and {outcome}")
            unanswered |= bool(pool.pool_sqft)
        elif not pool.outflow_cfs:
            words.append(f"{size}, and releases nothing in the 1-year storm")
        else:
            words.append(
                f"{size}. With a 1-year peak outflow of {format_hundredths(pool.outflow_cfs)} cfs it traps "
                f"particles down to {format_amount(pool.microns)} microns; {microns} microns, taken as "
                f"{_REMOVAL_PCT[microns]}% of the sediment, needs {format_sqft(needed_sqft)}"
            )
        if not pool.pool_sqft or pool.pool_sqft < (needed_sqft or 0):
            small.append(pond)
    if not words:
        return None
    words.append("this is the Wisconsin DNR's sizing rule for wet ponds, used here as a guide")
    message = join_sentences(words)
    if small:
        remedy = (
            "Enlarge the pool or reduce the 1-year outflow, or send the calculation that shows how the "
            "site's practices together meet 14.12(2)(a)."
        )
        return locate_at_ponds(RuleResult(Status.FLAG, message, remedy=remedy), small)
    return RuleResult(Status.UNKNOWN, message, needs=(POND_MODEL,)) if unanswered else no_fault_found(message)


@pond_rule("Velocity at pond outlets", "14.12(2)(d)", POND_MODEL)
def pond_outlet_velocity(check: PondCheck, context: RuleContext, findings: Findings) -> RuleResult | None:
    words = []
    culverts = [(pond, device) for pond in check.ponds for device in pond.devices if device.is_culvert]
    for pond, device in culverts:
        speeds = [
            f"{flow.ft_per_s:.1f} ft/s ({format_hundredths(flow.cfs)} cfs) in the {flow.years}-year storm"
            for flow in device.discharges
            if flow.years in _VELOCITY_YEARS
        ]
        culvert = f'the culvert "{device.name}" of {pond.name}'
        words.append(
            f"water leaves {culvert} at {format_list(speeds)}" if speeds else f"{culvert} has no routed flow"
        )
    if not words:
        return None
    words.append("the ordinance asks for a velocity that does not erode, and gives no figure")
    remedy = "Show the protection at each outlet, sized for that flow and velocity."
    return no_fault_found(join_sentences(words), remedy)
