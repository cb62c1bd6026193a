"""The plan's practices against where its runoff goes. Each limit is a screen, so a miss is only a flag."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps

from ..base.formatting import format_feet, format_sqft
from ..gis.shapes import union, union_lines
from ..gis.units import SQFT_PER_ACRE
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
_OUR_SCREEN = "that is our screening value, not a limit in the chapter"
_STATE_STANDARD = "that limit is from an older edition of Wisconsin DNR's standard {}, not from the chapter"
_CATCHERS = (Role.SEDIMENT_BARRIERS.value, Role.SEDIMENT_TRAPS.value)
_SOILS = {"sand": "sandy soil", "silt": "loam or silt loam", "clay": "clay"}

_Test = Callable[[RuleContext], RuleResult | None]
# What was found, the remedy and the place.
_Fault = tuple[str, str, RunoffExit | SlopeRun | BarrierLoad | TrapLoad]


def _practice_rule(
    title: str, clause: str, rests_on: Sequence[str] = _CATCHERS, part_of: Sequence[str] = ()
) -> Callable[[_Test], Rule]:
    """Declare a rule that asks nothing where the standards do not reach. A fence's faults are one item."""

    def declare(test: _Test) -> Rule:
        @rule(title, clause, RuleKind.LIMIT, "disturbed", *rests_on, topic=RuleTopic.EROSION)
        @wraps(test)
        def where_required(context: RuleContext, findings: Findings) -> RuleResult | None:
            result, standards = test(context), findings["erosion_standards"].status
            if result and standards in RULED_OUT:
                lifted = RuleResult(standards, "The erosion control standards do not apply to this project.")
                return lifted.with_sentence(result.message)
            return result and result.as_part_of(findings, *part_of)

        return where_required

    return declare


def _flag(
    faults: Sequence[_Fault], limit: str, opening: Sequence[str] = (), most_listed: int = _MOST_LISTED
) -> RuleResult:
    """A flag that states the first few faults with their remedies, and has the shapes of them all."""
    listed, shapes = faults[:most_listed], [place.shape for *_, place in faults]
    more = [f"the map shows {len(faults) - len(listed)} more like it"] if len(faults) > len(listed) else []
    return RuleResult(
        Status.FLAG,
        join_sentences([*opening, *(found for found, _, _ in listed), *more, limit]),
        shape=union(shapes) or union_lines(shapes),
        location=listed[0][2].where if len(faults) == 1 else "",
        remedy=join_sentences(dict.fromkeys(remedy for _, remedy, _ in listed)) or "Catch that runoff.",
    )


def describe_exit(stretch: RunoffExit) -> str:
    reaches = f", and reaches {', then '.join(stretch.reaches)}" if stretch.reaches else ""
    over = f"over about {format_feet(stretch.length_ft)} {stretch.where}"
    return f"runoff from {format_sqft(stretch.area_sqft)} leaves {over}{reaches}"


def _exit_remedy(stretch: RunoffExit) -> str:
    length = f"about {format_feet(stretch.length_ft)}"
    if stretch.area_sqft / max(stretch.length_ft / CONCENTRATED_WIDTH_FT, 1) > CONCENTRATED_SQFT:
        return f"add a sediment trap {stretch.where}, where the flow is too concentrated for a fence"
    if stretch.fence_ends == 1:
        return f"extend the fence {length} {stretch.direction} {stretch.where}"
    if stretch.fence_ends == 2:
        return f"close the gap of {length} in the fence {stretch.where}"
    return f"add {length} of silt fence or sock {stretch.where}"


@_practice_rule("Unprotected runoff", "14.11(3)(b)")
def unprotected_runoff(context: RuleContext) -> RuleResult | None:
    if (runoff := context.site_runoff) is None or not context.catchers_are_known:
        return None
    area = format_sqft(runoff.uncaught_sqft) if runoff.uncaught_sqft else "none"
    words = [f"on the {runoff.grade} grade, {area} of the work drains off with no barrier or trap"]
    if runoff.held_sqft > UNPROTECTED_SQFT:
        words.append(f"{format_sqft(runoff.held_sqft)} is level or drains to a hollow that holds it")
    limit = f"we flag more than {UNPROTECTED_SQFT} sq ft; {_OUR_SCREEN}"
    result = RuleResult(Status.MET, join_sentences([*words, limit]))
    if runoff.uncaught_sqft > UNPROTECTED_SQFT:
        if Role.SEDIMENT_BARRIERS not in context.sent:
            words.append("no silt fence or sock is marked, so none was counted")
        faults = [(describe_exit(each), _exit_remedy(each), each) for each in runoff.exits]
        result = _flag(faults, limit, words)
    return replace(result, value=runoff.uncaught_sqft, unit="sq ft")


@_practice_rule("Slope above a sediment barrier", "14.11(3)(b)", part_of=["unprotected_runoff"])
def barrier_spacing(context: RuleContext) -> RuleResult | None:
    if (runoff := context.site_runoff) is None or runoff.longest_run_ft is None:
        return None
    source, longest = _STATE_STANDARD.format(1056), format_feet(runoff.longest_run_ft)
    if not runoff.overlong_runs:
        message = f"The longest disturbed slope above a barrier is {longest}, and none is over its limit."
        return RuleResult(Status.MET, message, runoff.longest_run_ft, unit="ft").with_sentence(source)
    worst, *others = sorted(runoff.overlong_runs, key=lambda run: -run.length_ft / run.allowed_ft)
    allowed = format_feet(worst.allowed_ft)
    found = (
        f"on the {worst.grade} grade, {format_feet(worst.length_ft)} of disturbed slope at "
        f"{worst.slope_pct:g}% drains to the barrier {worst.where}, and the limit at that slope is {allowed}"
    )
    remedy = f"add fence or sock on the contour every {allowed}, or divert the water to a sediment trap"
    result = _flag([(found, remedy, run) for run in (worst, *others)], source, most_listed=1)
    return replace(result, value=runoff.longest_run_ft, unit="ft")


@_practice_rule(
    "Concentrated flow at a barrier", "14.11(3)(a)", part_of=["unprotected_runoff", "barrier_spacing"]
)
def barrier_concentrated_flow(context: RuleContext) -> RuleResult | None:
    if (runoff := context.site_runoff) is None or runoff.longest_run_ft is None:
        return None
    limit = f"more than {format_sqft(CONCENTRATED_SQFT)} to {format_feet(CONCENTRATED_WIDTH_FT)} of a barrier"
    if not runoff.loads:
        message = f"The ground nowhere sends {limit}, and no barrier steers water to its end."
        return RuleResult(Status.MET, message).with_sentence(_OUR_SCREEN)
    faults = []
    for load in sorted(runoff.loads, key=lambda load: -load.area_sqft):
        area = format_sqft(load.area_sqft)
        if load.is_steered:
            found = f"a barrier runs down the slope and steers runoff from {area} to its end, {load.where}"
            faults.append((found, "hook each low end uphill, or set the barrier on the contour", load))
        else:
            found = f"runoff from {area} gathers at one spot on the barrier {load.where}"
            faults.append((found, "put a sediment trap or a stone outlet where the runoff gathers", load))
    return _flag(faults, f"we flag {limit}, here on the {runoff.loads[0].grade} grade; {_OUR_SCREEN}")


@_practice_rule("Sediment trap size", "14.11(3)(b)")
def trap_size(context: RuleContext) -> RuleResult | None:
    traps = context.site_runoff.traps if context.site_runoff else ()
    source = f"{_STATE_STANDARD.format(1063)}. An AI model grouped the soils"
    sized = []
    for trap in traps:
        least, needed = "" if trap.is_whole else "at least ", format_sqft(trap.needed_sqft)
        soil = _SOILS.get(trap.soil, "even sandy soil" if trap.is_small else "even clay")
        found = (
            f"the trap {trap.where} has {format_sqft(trap.area_sqft)}, and drains {least}"
            f"{trap.drains_sqft / SQFT_PER_ACRE:,.2f} acres, which on {soil} needs {least}{needed}"
        )
        remedy = f"enlarge the trap {trap.where} to {least}{needed}, or divert water from it"
        sized.append((found, remedy, trap))
    if small := [(found, remedy, trap) for found, remedy, trap in sized if trap.is_small]:
        return _flag(small, source)
    message = join_sentences([*(found for found, _, _ in sized[:_MOST_LISTED]), source])
    return RuleResult(Status.MET, message) if traps and all(trap.is_settled for trap in traps) else None


@_practice_rule("Tracking pad", "14.11(1)(o)", [Role.TRACKING_PADS.value])
def tracking_pad(context: RuleContext) -> RuleResult | None:
    if (entrance := context.entrance) is None:
        return None
    place = f"where the work meets {entrance.road}, {entrance.where}"
    if entrance.has_pad:
        return RuleResult(Status.MET, f"A tracking pad lies {place}.", shape=entrance.shape)
    remedy = "Show a stone tracking pad there, or say how mud will be kept off the road."
    message = f"No tracking pad lies {place}. This is our own screening check."
    return RuleResult(Status.FLAG, message, shape=entrance.shape, location=entrance.where, remedy=remedy)
