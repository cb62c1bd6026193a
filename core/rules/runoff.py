"""The applicant's hydrologic model against our own figures. Nothing here says that rate control is met."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal

from ..base.formatting import format_amount, format_count, format_list, format_sentence, format_sqft
from ..gis.shapes import union
from ..model.findings import RULED_OUT, PermitStatus, RuleKind, RuleTopic, Status
from ..model.needs import format_request
from ..model.plan import Role
from ..model.runoff import ComparedValue, ModelComparison
from ..office.settings import Screening
from ..ordinance.figures import Figure
from .context import RuleContext
from .declared import exceeds_tolerance
from .permits import may_need_stormwater_permit, stormwater_permit
from .rule import Findings, RuleResult, rule, unknown_result
from .standards import without_stormwater_permit
from .stormwater import IMPERVIOUS_INPUTS

_DRAWN_INPUTS = ("site", "disturbed", "land_cover", "drainage_areas")
_RUNOFF_INPUTS = (*_DRAWN_INPUTS, "runoff", "tc_pre_min", "tc_post_min", *IMPERVIOUS_INPUTS)
_MAX_NAMED = 24
_CORRECT_THE_MODEL = "Correct the model or the drawing so that they agree, or explain each difference."
_USE_DESIGN_STORMS = "Run the model with the ordinance's storm depths."
_REDRAW = "Draw the drainage areas so that each part of the site lies in exactly one."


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


def _join_first(clauses: Sequence[str]) -> str:
    rest = len(clauses) - _MAX_NAMED
    more = [f"and {rest} more in the review's report"] if rest > 0 else []
    return "; ".join([*clauses[:_MAX_NAMED], *more])


def _describe_areas(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return f"in the {format_list(distinct)} drainage area{'s' if len(distinct) > 1 else ''}"


def _unknown_runoff(context: RuleContext, question: str) -> RuleResult:
    """An unknown, with the inputs that the runoff check found wanting."""
    wanted = " ".join(context.runoff.missing) if context.runoff else ""
    soils = () if context.mapped_layers.get("soils") else (context.need_for_layer("soils"),)
    cover = () if context.sent.get(Role.LAND_COVER) else ("land_cover",)
    needs = (*context.impervious_needs, *cover, *soils) or ("runoff",)
    if not wanted:
        return unknown_result(question, *needs)
    return RuleResult(Status.UNKNOWN, f"{question}. {wanted}", needs=needs, to_applicant=f"{question}.")


@rule("Independent runoff check", "14.12(1)(d)", RuleKind.RUNOFF, *_RUNOFF_INPUTS, topic=RuleTopic.RUNOFF)
def runoff_check(context: RuleContext, findings: Findings) -> RuleResult | None:
    if stormwater_permit(findings).permit is not PermitStatus.REQUIRED:
        return None
    storms = context.runoff.total.storms if context.runoff else ()
    if storms and all(storm.increase.peak_cfs is not None for storm in storms):
        return None
    has_volumes = bool(storms) and storms[0].increase.volume_cuft is not None
    wanted = "peaks" if has_volumes else "runoff"
    result = _unknown_runoff(context, f"We could not work out our own {wanted} for this site")
    gaps = union(gap.shape for gap in context.runoff.gaps) if context.runoff else None
    # The chapter does not ask for these inputs, so the letter must not demand them.
    result = replace(result, remedy="", needs=("tc_pre_min", "tc_post_min") if has_volumes else result.needs)
    return result.with_shape(gaps)


@rule(
    "Pre-development curve numbers", "14.12 Table 1", RuleKind.RUNOFF, *_RUNOFF_INPUTS, topic=RuleTopic.RUNOFF
)
def runoff_curve_numbers(context: RuleContext, findings: Findings) -> RuleResult | None:
    checks, areas = (context.runoff.cap_checks, context.runoff.areas) if context.runoff else ((), ())
    if not checks:
        return None
    if not may_need_stormwater_permit(findings):
        return without_stormwater_permit(findings)
    standards = [findings[name].status for name in ("rate_control", "infiltration")]
    if all(status is Status.EXEMPT for status in standards):
        message = "Rate control and infiltration are both exempt, so no model rests on Table 1."
        return RuleResult(Status.EXEMPT, message)
    if over := [check for check in checks if check.exceeds]:
        words = [
            f"{check.area} declares {format_amount(check.declared)} where Table 1 allows "
            f"{format_amount(check.cap)}"
            for check in over
        ]
        return RuleResult(
            Status.NOT_MET if Status.APPLIES in standards else Status.FLAG,
            f"A pre-development curve number is too high: {_join_first(words)}.",
            over[0].declared,
            Figure("", "", Decimal(str(over[0].cap)), "14.12 Table 1", comparison="<="),
            to_applicant=" ".join(
                f"For {check.area}, your model uses {format_amount(check.declared)} before development, "
                f"and the most that Table 1 allows on that ground is {format_amount(check.cap)}."
                for check in over[:_MAX_NAMED]
            ),
            shape=union(area.shape for area in areas if area.name in {check.area for check in over}),
            location=_describe_areas(check.area for check in over),
            remedy="Model the ground before development with curve numbers no higher than Table 1's.",
        )
    if any(check.exceeds is None for check in checks):
        if context.runoff and not context.runoff.missing:
            message = "Table 1 has no row for some of this ground, so staff must judge the number."
            return RuleResult(Status.FLAG, message)
        return _unknown_runoff(context, "What Table 1 allows on this ground is not known")
    message = "No declared pre-development curve number is above what Table 1 allows there."
    return RuleResult(Status.MET, message)


@rule("Design storm depths", '14.04, "Design storm"', RuleKind.RUNOFF, "storm_depths", topic=RuleTopic.RUNOFF)
def runoff_storm_depths(context: RuleContext, findings: Findings) -> RuleResult | None:
    depths = [depth for depth in context.runoff.comparisons if depth.kind == "rain"] if context.runoff else []
    if not depths:
        return None
    wrong = [
        f"the {depth.label} is declared as {format_amount(depth.declared, 'in')}, not the ordinance's "
        f"{format_amount(depth.ours, 'in')}"
        for depth in depths
        if is_beyond_tolerance(depth, context.office.screening)
    ]
    if wrong:
        remedy = _USE_DESIGN_STORMS if may_need_stormwater_permit(findings) else ""
        return RuleResult(Status.FLAG, format_sentence("; ".join(wrong)), remedy=remedy)
    return RuleResult(Status.MET, "Each declared storm depth is the ordinance's.")


@rule("Declared model figures", "14.12(1)(d)", RuleKind.RUNOFF, *_RUNOFF_INPUTS, topic=RuleTopic.RUNOFF)
def runoff_model(context: RuleContext, findings: Findings) -> RuleResult | None:
    values = [value for value in context.runoff.comparisons if value.kind != "rain"] if context.runoff else []
    if not values:
        return None
    screening = context.office.screening
    tolerances = (
        f"{format_amount(screening.drainage_area_tolerance_pct, '%')} for areas, "
        f"{format_amount(screening.curve_number_tolerance)} for curve numbers and "
        f"{format_amount(screening.peak_tolerance_pct, '%')} for peaks and times"
    )
    if off := [value for value in values if is_beyond_tolerance(value, screening)]:
        words = [
            f"{value.area}, {value.label.lower()}: {format_amount(value.declared, value.unit)} against our "
            f"{format_amount(value.ours, value.unit)}"
            for value in off
        ]
        return RuleResult(
            Status.FLAG,
            f"The model differs from the plan ({_join_first(words)}); the tolerances are {tolerances}.",
            to_applicant=" ".join(
                f"For {value.area}, your {value.label.lower()} is {format_amount(value.declared, value.unit)}"
                f", and from the plan we get {format_amount(value.ours, value.unit)}."
                for value in off[:_MAX_NAMED]
            ),
            location=_describe_areas(value.area for value in off),
            remedy=_CORRECT_THE_MODEL if may_need_stormwater_permit(findings) else "",
        )
    if unchecked := sum(value.ours is None for value in values):
        return _unknown_runoff(context, f"{format_count(unchecked, 'declared figure')} could not be checked")
    return RuleResult(Status.MET, f"The declared figures agree with ours, within {tolerances}.")


@rule("Drainage areas", "14.12(1)(c)", RuleKind.RUNOFF, "site", "drainage_areas", topic=RuleTopic.RUNOFF)
def runoff_drainage_areas(context: RuleContext, findings: Findings) -> RuleResult | None:
    runoff = context.runoff
    if runoff is None or not runoff.areas_drawn:
        return None
    faults = {"overlap by {}": runoff.overlap_sqft, "leave out {} of the site": runoff.left_out_sqft}
    if not any(faults.values()):
        return RuleResult(Status.MET, "The drainage areas cover the site, and do not overlap.")
    words = format_list(fault.format(format_sqft(area)) for fault, area in faults.items() if area)
    message, area_sqft = f"The drainage areas {words}.", runoff.left_out_sqft or runoff.overlap_sqft
    shape = union(filter(None, (runoff.overlap_shape, runoff.left_out_shape)))
    remedy = _REDRAW if may_need_stormwater_permit(findings) else ""
    return RuleResult(Status.FLAG, message, area_sqft, unit="sq ft", shape=shape, remedy=remedy)


@rule(
    "Declared peak flows", "14.03(2)(h)", RuleKind.RUNOFF, "runoff", "drainage_areas", topic=RuleTopic.RUNOFF
)
def runoff_peak_increase(context: RuleContext, findings: Findings) -> RuleResult | None:
    peaks, missing = (context.runoff.declared_peaks, context.runoff.missing) if context.runoff else ((), ())
    unpaired = [words for words in missing if "peaks_pre_cfs" in words]
    if not peaks and not unpaired:
        return None
    higher = [
        f"{peak.area}, {peak.years}-year storm: {format_amount(peak.post_cfs, 'cfs')} "
        f"{'released' if peak.released else 'after'} against {format_amount(peak.pre_cfs, 'cfs')} before"
        for peak in peaks
        if peak.post_cfs > peak.pre_cfs
    ]
    if unpaired and not higher:
        message = f"A declared peak has none from before to set it against. {' '.join(unpaired)}"
        return RuleResult(Status.UNKNOWN, message, needs=("runoff",), remedy=format_request(["runoff"]))
    if not higher:
        message = "No declared peak is higher after development; staff decide whether rate control is met."
        return RuleResult(Status.DOES_NOT_APPLY, message)
    rises = f"A declared peak rises ({_join_first(higher)})"
    if (rate_control := findings["rate_control"].status) in RULED_OUT:
        return RuleResult(rate_control, f"{rises}, but rate control does not reach this project.")
    message = f"{rises}; the chapter aims at no rise, and the ordinance has the standard (14.12(2)(c))."
    remedy = "Show the peaks that leave the site after the ponds, and how they meet 14.12(2)(c)."
    return RuleResult(Status.FLAG, message, remedy=remedy)
