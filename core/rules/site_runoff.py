"""The plan's practices against where its runoff goes. Each limit is a screen, so a miss is only a flag."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps

from ..base.formatting import format_amount, format_feet, format_sqft
from ..gis.shapes import union, union_lines
from ..gis.units import SQFT_PER_ACRE, round_half_up
from ..model.erosion import (
    CONCENTRATED_SQFT,
    CONCENTRATED_WIDTH_FT,
    UNPROTECTED_SQFT,
    BarrierLoad,
    RunoffExit,
    SlopeRun,
    TrapLoad,
)
from ..model.findings import RULED_OUT, RuleKind, RuleTopic, Status
from ..model.plan import Role
from .context import RuleContext
from .rule import Findings, Rule, RuleResult, join_sentences, rule

_MOST_LISTED = 3
_OUR_SCREEN = "This limit is our screen, not the chapter's"
_STATE_STANDARD = "The limit is from an older edition of Wisconsin DNR's standard {}, not from the chapter"
_CATCHERS = (Role.SEDIMENT_BARRIERS.value, Role.SEDIMENT_TRAPS.value)
_SOILS = {"sand": "sandy soil", "silt": "loam or silt loam", "clay": "clay"}

_Test = Callable[[RuleContext], RuleResult | None]
_Fault = tuple[
    str, str, RunoffExit | SlopeRun | BarrierLoad | TrapLoad
]  # what was found, the remedy, the place


def _practice_rule(title: str, clause: str, source: str, *rests_on: str) -> Callable[[_Test], Rule]:
    """Declare a rule that says whose limit it uses, and asks nothing where the standards do not reach."""

    def declare(test: _Test) -> Rule:
        @rule(title, clause, RuleKind.LIMIT, "disturbed", *rests_on, topic=RuleTopic.EROSION)
        @wraps(test)
        def where_required(context: RuleContext, findings: Findings) -> RuleResult | None:
            result, standards = test(context), findings["erosion_standards"].status
            if result and standards in RULED_OUT:
                lifted = RuleResult(standards, "The erosion control standards do not reach this project.")
                return lifted.with_sentence(result.message)
            return result and result.with_sentence(source)

        return where_required

    return declare


def _flag(faults: Sequence[_Fault], opening: Sequence[str] = ()) -> RuleResult:
    """A flag that states the first few faults with their remedies, and has the shapes of them all."""
    listed, shapes = faults[:_MOST_LISTED], [place.shape for *_, place in faults]
    more = [f"the map shows {len(faults) - len(listed)} more"] if len(faults) > len(listed) else []
    return RuleResult(
        Status.FLAG,
        join_sentences([*opening, *(found for found, _, _ in listed), *more]),
        shape=union(shapes) or union_lines(shapes),
        location=listed[0][2].where if len(faults) == 1 else "",
        remedy=join_sentences(dict.fromkeys(remedy for _, remedy, _ in listed)) or "Catch that runoff.",
    )


def describe_exit(stretch: RunoffExit) -> str:
    reaches = f", and reaches {', then '.join(stretch.reaches)}" if stretch.reaches else ""
    over = f"over about {format_feet(stretch.length_ft)} {stretch.where}"
    return f"runoff from {format_sqft(stretch.area_sqft)} leaves {over}{reaches}"


def _exit_remedy(stretch: RunoffExit) -> str:
    length, area = f"about {format_feet(stretch.length_ft)}", format_sqft(stretch.area_sqft)
    if stretch.area_sqft / max(stretch.length_ft / CONCENTRATED_WIDTH_FT, 1) > CONCENTRATED_SQFT:
        return f"add a sediment trap {stretch.where}; {area} drains there, too narrowly for a fence"
    if stretch.fence_ends == 1:
        return f"extend the fence {length} {stretch.direction} {stretch.where}; {area} drains past its end"
    if stretch.fence_ends == 2:
        return f"close the gap of {length} in the fence {stretch.where}; {area} drains through it"
    return f"add {length} of silt fence or sock {stretch.where}; {area} drains off there"


@_practice_rule("Unprotected runoff", "14.11(3)(b)", _OUR_SCREEN, *_CATCHERS)
def unprotected_runoff(context: RuleContext) -> RuleResult | None:
    if (runoff := context.site_runoff) is None or not context.catchers_are_known:
        return None
    words = [
        f"on the {runoff.grade} grade, runoff from {format_sqft(runoff.uncaught_sqft)} of disturbed ground "
        f"leaves without crossing a barrier or entering a trap, and we flag over {UNPROTECTED_SQFT} sq ft"
    ]
    if runoff.held_sqft > UNPROTECTED_SQFT:
        words.append(f"another {format_sqft(runoff.held_sqft)} is level or drains to a hollow that holds it")
    result = RuleResult(Status.MET, join_sentences(words))
    if runoff.uncaught_sqft > UNPROTECTED_SQFT:
        result = _flag([(describe_exit(each), _exit_remedy(each), each) for each in runoff.exits], words)
        if Role.SEDIMENT_BARRIERS not in context.sent:
            result = result.with_sentence("no silt fence or sock is marked, so none was counted")
    return replace(result, value=runoff.uncaught_sqft, unit="sq ft")


@_practice_rule("Slope above a sediment barrier", "14.11(3)(b)", _STATE_STANDARD.format(1056), *_CATCHERS)
def barrier_spacing(context: RuleContext) -> RuleResult | None:
    if (runoff := context.site_runoff) is None or runoff.longest_run_ft is None:
        return None
    runs = sorted(runoff.overlong_runs, key=lambda run: -run.length_ft / run.allowed_ft)
    faults = [
        (
            f"{'' if place else f'on the {run.grade} grade, '}{format_feet(run.length_ft)} of disturbed "
            f"slope at {format_amount(run.slope_pct, '%')} drains to the barrier {run.where}, and the "
            f"maximum slope length at that steepness is {format_feet(run.allowed_ft)}",
            f"above the barrier {run.where}, add fence or sock on the contour every "
            f"{format_feet(run.allowed_ft)}, or divert the water to a sediment trap",
            run,
        )
        for place, run in enumerate(runs)
    ]
    longest = f"The longest disturbed slope above a barrier is {format_feet(runoff.longest_run_ft)}"
    result = (
        _flag(faults) if faults else RuleResult(Status.MET, f"{longest}, and none is too long for its grade.")
    )
    return replace(result, value=runoff.longest_run_ft, unit="ft")


@_practice_rule("Concentrated flow at a barrier", "14.11(3)(a)", _OUR_SCREEN, *_CATCHERS)
def barrier_concentrated_flow(context: RuleContext) -> RuleResult | None:
    if (runoff := context.site_runoff) is None or runoff.longest_run_ft is None:
        return None
    limit, faults = f"{format_sqft(CONCENTRATED_SQFT)} to {format_feet(CONCENTRATED_WIDTH_FT)}", []
    for load in sorted(runoff.loads, key=lambda load: -load.area_sqft):
        area = format_sqft(load.area_sqft)
        if load.is_steered:
            found = f"a barrier runs down the slope and steers {area} to its end, {load.where}"
            remedy = f"hook the barrier's low end {load.where} uphill, or set it on the contour"
        else:
            found = f"runoff from {area} gathers at one spot on the barrier {load.where}"
            remedy = f"put a sediment trap or a stone outlet where {area} gathers {load.where}"
        faults.append((found, remedy, load))
    if faults:
        return _flag(faults).with_sentence(
            f"that is on the {runoff.loads[0].grade} grade, and we flag over {limit}"
        )
    sound = f"Nowhere does the ground send over {limit} of a barrier, and none steers water to its end."
    return RuleResult(Status.MET, sound)


@_practice_rule("Sediment trap size", "14.11(3)(b)", _STATE_STANDARD.format(1063), *_CATCHERS)
def trap_size(context: RuleContext) -> RuleResult | None:
    traps = context.site_runoff.traps if context.site_runoff else ()
    faults, sound = [], []
    for trap in (trap for trap in traps if trap.is_settled):
        acres = format_amount(round_half_up(trap.drains_sqft / SQFT_PER_ACRE, 2), "acres")
        least, needed = "" if trap.is_whole else "at least ", format_sqft(trap.needed_sqft)
        soil = _SOILS.get(trap.soil, "even sandy soil" if trap.is_small else "even clay")
        found = (
            f"the trap {trap.where} has {format_sqft(trap.area_sqft)}, and drains {least}{acres}, which on "
            f"{soil} needs {least}{needed}"
        )
        if trap.is_small:
            faults.append(
                (found, f"enlarge the trap {trap.where} to {least}{needed}, or divert water from it", trap)
            )
        else:
            sound.append(found)
    grouping = "An AI model grouped the soils"
    if faults:
        return _flag(faults).with_sentence(grouping)
    is_settled = traps and len(sound) == len(traps)
    return RuleResult(Status.MET, join_sentences([*sound[:_MOST_LISTED], grouping])) if is_settled else None


@_practice_rule("Tracking pad", "14.11(1)(o)", "Asking for a pad is our screen", Role.TRACKING_PADS.value)
def tracking_pad(context: RuleContext) -> RuleResult | None:
    if (entrance := context.entrance) is None:
        return None
    place = f"where the work meets {entrance.road}, {entrance.where}"
    if entrance.has_pad:
        return RuleResult(Status.MET, f"A tracking pad lies {place}.", shape=entrance.shape)
    remedy = f"Show a stone tracking pad {place}, or say how mud will be kept off the road."
    message = f"No tracking pad lies {place}."
    return RuleResult(Status.FLAG, message, shape=entrance.shape, location=entrance.where, remedy=remedy)
