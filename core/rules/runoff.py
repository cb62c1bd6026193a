"""The applicant's hydrologic model against our own figures. Nothing here says that rate control is met."""

from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal

from ..base.formatting import format_amount, format_count, format_list, format_sqft
from ..gis.shapes import union
from ..model.findings import PermitStatus, RuleKind, RuleTopic, Status
from ..model.plan import Role
from ..model.runoff import ComparedValue, ModelComparison, Phase, RunoffCheck
from ..office.settings import Screening
from ..ordinance.figures import Figure
from .context import RuleContext
from .declared import exceeds_tolerance
from .faults import Fault, flag_faults, found_faulty
from .model_rules import runoff_rule
from .permits import stormwater_permit
from .rule import Findings, RuleResult, join_sentences, rule, unknown_result
from .stormwater import IMPERVIOUS_INPUTS

_TIMES = ("tc_pre_min", "tc_post_min")
_DRAWN_INPUTS = ("site", "disturbed", "land_cover", "drainage_areas")
_RUNOFF_INPUTS = (*_DRAWN_INPUTS, "runoff", *_TIMES, *IMPERVIOUS_INPUTS)
_MAX_NAMED = 24
COMPACTED = (
    "our figures after development put disturbed ground one soil group lower, such as B to C, since the "
    "application does not say that the soil will be restored"
)


def is_beyond_tolerance(comparison: ModelComparison, screening: Screening) -> bool | None:
    """Whether a declared figure is beyond its tolerance; None where we have no figure of our own."""
    declared, ours = comparison.declared, comparison.ours
    if ours is None:
        return None
    apart = abs(Decimal(str(declared)) - Decimal(str(ours)))
    if comparison.kind is ComparedValue.RAIN:
        return apart > 0
    if comparison.kind is ComparedValue.CURVE_NUMBER:
        return apart > Decimal(str(screening.curve_number_tolerance))
    is_area = comparison.kind is ComparedValue.AREA
    percent = screening.drainage_area_tolerance_pct if is_area else screening.peak_tolerance_pct
    # Acres and cfs are usually printed to two places, so that much is no difference.
    return apart > Decimal("0.005") and exceeds_tolerance(declared, ours, percent)


def possible_causes(value: ModelComparison, runoff: RunoffCheck | None) -> tuple[str, ...]:
    """The ids of the findings that would account for a figure's being off."""
    if value.kind is ComparedValue.AREA:
        return ("runoff_drainage_areas",)
    causes = ("runoff_storm_depths",) if value.kind is ComparedValue.PEAK else ()
    if runoff is None or value.phase is not Phase.BEFORE or value.kind is ComparedValue.TC:
        return causes
    too_high = {check.area for check in runoff.cap_checks if check.exceeds}
    others = {area.name for area in runoff.areas} - too_high
    is_elsewhere = value.area in others and runoff.total.name not in too_high
    return causes if is_elsewhere else ("runoff_curve_numbers", *causes)


def _describe_areas(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return f"in the {format_list(distinct)} drainage area{'s' if len(distinct) > 1 else ''}"


def _unknown_runoff(context: RuleContext, question: str) -> RuleResult:
    """An unknown that asks nothing of the applicant, since the chapter does not ask for these inputs."""
    soils = () if context.mapped_layers.get("soils") else (context.need_for_layer("soils"),)
    cover = () if context.sent.get(Role.LAND_COVER) else ("land_cover",)
    result = unknown_result(question, *(*context.impervious_needs, *cover, *soils) or ("runoff",))
    missing = context.runoff.missing if context.runoff else ()
    message = join_sentences([question, *missing]) if missing else result.message
    return replace(result, message=message, remedy="")


def _rests_on_no_model(findings: Findings) -> bool:
    return all(findings[name].status is Status.EXEMPT for name in ("rate_control", "infiltration"))


@rule("Independent runoff check", "14.12(1)(d)", RuleKind.RUNOFF, *_RUNOFF_INPUTS, topic=RuleTopic.RUNOFF)
def runoff_check(context: RuleContext, findings: Findings) -> RuleResult | None:
    if stormwater_permit(findings).permit is not PermitStatus.REQUIRED or _rests_on_no_model(findings):
        return None
    runoff = context.runoff
    increase = runoff and runoff.total.storms[0].increase
    if increase and increase.peak_cfs is not None:
        return None
    if increase and increase.volume_cuft is not None:
        return replace(_unknown_runoff(context, "We could not work out our own peak flows"), needs=_TIMES)
    result = _unknown_runoff(context, "We could not work out our own runoff for this site")
    return result.with_shape(runoff and union(gap.shape for gap in runoff.gaps))


@runoff_rule("Pre-development curve numbers", "14.12 Table 1", *_RUNOFF_INPUTS)
def runoff_curve_numbers(runoff: RunoffCheck, context: RuleContext, findings: Findings) -> RuleResult | None:
    if not runoff.cap_checks:
        return None
    if _rests_on_no_model(findings):
        message = "Rate control and infiltration are both exempt, so no model rests on Table 1."
        return RuleResult(Status.EXEMPT, message)
    if over := [check for check in runoff.cap_checks if check.exceeds]:
        applies = any(findings[name].status is Status.APPLIES for name in ("rate_control", "infiltration"))
        message = join_sentences(
            f"for {check.area}, the model's curve number before development is "
            f"{format_amount(check.declared)}, and Table 1 allows at most {format_amount(check.cap)}"
            for check in over[:_MAX_NAMED]
        )
        return RuleResult(
            Status.NOT_MET if applies else Status.FLAG,
            message,
            over[0].declared,
            Figure("", "", Decimal(str(over[0].cap)), "14.12 Table 1", comparison="<="),
            shape=union(area.shape for area in runoff.areas if area.name in {check.area for check in over}),
            location=_describe_areas(check.area for check in over),
            remedy="Use curve numbers no higher than Table 1's before development, and run the model again.",
        )
    if all(check.exceeds is False for check in runoff.cap_checks):
        return RuleResult(Status.MET, "No curve number before development is above what Table 1 allows.")
    if runoff.missing:
        result = _unknown_runoff(context, "What Table 1 allows on this ground is not known")
        return result.as_part_of(findings, "runoff_check")
    return RuleResult(Status.FLAG, "Table 1 has no row for some of this ground, so staff judge the number.")


@runoff_rule("Design storm depths", '14.04, "Design storm"', "storm_depths")
def runoff_storm_depths(runoff: RunoffCheck, context: RuleContext, findings: Findings) -> RuleResult | None:
    depths = [depth for depth in runoff.comparisons if depth.kind is ComparedValue.RAIN]
    wrong = join_sentences(
        f"the model's {depth.label} is {format_amount(depth.declared, 'in')}, and the ordinance's is "
        f"{format_amount(depth.ours, 'in')}"
        for depth in depths
        if is_beyond_tolerance(depth, context.office.screening)
    )
    if wrong:
        return RuleResult(Status.FLAG, wrong, remedy="Run the model with the ordinance's storm depths.")
    return RuleResult(Status.MET, "Each declared storm depth is the ordinance's.") if depths else None


@runoff_rule("Drainage areas", "14.12(1)(c)", "site", "drainage_areas")
def runoff_drainage_areas(runoff: RunoffCheck, context: RuleContext, findings: Findings) -> RuleResult | None:
    if not runoff.areas_drawn:
        return None
    faults = {"overlap by {}": runoff.overlap_sqft, "leave out {} of the site": runoff.left_out_sqft}
    if not any(faults.values()):
        return RuleResult(Status.MET, "The drainage areas cover the site, and do not overlap.")
    words = format_list(fault.format(format_sqft(area)) for fault, area in faults.items() if area)
    message, area_sqft = f"The drainage areas {words}.", runoff.left_out_sqft or runoff.overlap_sqft
    shape = union([runoff.overlap_shape, runoff.left_out_shape])
    remedy = "Draw the drainage areas so that each part of the site lies in exactly one."
    return RuleResult(Status.FLAG, message, area_sqft, unit="sq ft", shape=shape, remedy=remedy)


@runoff_rule("Declared model figures", "14.12(1)(d)", *_RUNOFF_INPUTS, "soil_restored")
def runoff_model(runoff: RunoffCheck, context: RuleContext, findings: Findings) -> RuleResult | None:
    values = [value for value in runoff.comparisons if value.kind is not ComparedValue.RAIN]
    screening = context.office.screening
    off = [value for value in values if is_beyond_tolerance(value, screening)]
    if off:
        off.sort(key=lambda value: bool(found_faulty(findings, *possible_causes(value, runoff))))
        faults = [
            Fault(
                f"for {value.area}, the model's {value.label.lower()} is "
                f"{format_amount(value.declared, value.unit)}, and the plan gives "
                f"{format_amount(value.ours, value.unit)}",
                "correct the model or the plan so that they agree, or explain each difference",
                possible_causes(value, runoff),
            )
            for value in off[:_MAX_NAMED]
        ]
        more = [f"the report lists {len(off) - len(faults)} more"] if len(off) > len(faults) else []
        result = replace(flag_faults(faults, findings, more), location=_describe_areas(v.area for v in off))
        is_low = any(
            value.phase is Phase.AFTER and value.declared < (value.ours or 0)
            for value in off
            if value.kind in (ComparedValue.CURVE_NUMBER, ComparedValue.PEAK)
        )
        return result.with_sentence(COMPACTED if is_low and runoff.compacted_sqft else "")
    unchecked = sum(value.ours is None for value in values)
    left = f"{format_count(unchecked, 'declared figure')} could not be checked" if unchecked else ""
    if unchecked and runoff.missing:
        return _unknown_runoff(context, left).as_part_of(findings, "runoff_check")
    message = (
        f"The declared figures agree with ours, within {screening.drainage_area_tolerance_pct:g}% for areas, "
        f"{screening.curve_number_tolerance:g} for curve numbers and {screening.peak_tolerance_pct:g}% for "
        "peaks and times."
    )
    return RuleResult(Status.MET, message).with_sentence(left) if unchecked < len(values) else None
