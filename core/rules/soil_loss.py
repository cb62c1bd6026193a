"""The applicant's erosion calculations, worked again: soil loss, and the lining of channels."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from typing import Any

from ..base.formatting import format_date, format_list
from ..gis.shapes import union
from ..gis.units import round_half_up
from ..hydrology.usle import ls_factor
from ..model.findings import RULED_OUT, RuleKind, RuleTopic, Status
from ..model.soil_loss import DRAWN_SLOPE, WORKSHEET, Slope, SoilLoss, format_tons
from .context import RuleContext
from .faults import Fault, flag_faults
from .performance import check_declared
from .rule import Findings, RuleResult, format_limit, join_sentences, rule, status_of, unknown_result
from .scope import claims_simplified_plan
from .standards import erosion_standards

_LS_TOLERANCE, _K_TOLERANCE, _WEEK = 1.25, 1.1, timedelta(7)
_SLOPE_INPUTS = ("disturbed", WORKSHEET, DRAWN_SLOPE, "worst_slope_pct", "worst_slope_ft")
_OF_THE_STANDARDS: dict[str, Any] = {"arises_from": erosion_standards, "topic": RuleTopic.EROSION}
_AGREE = "make the worksheet and the plan agree, and send both again"
# By the role that would show them: the practices, and the findings that say whether they do their work.
_DRAWN_PRACTICES = {
    "sediment_barriers": (("silt_fence", "silt_sock", "straw_bales"), ("unprotected_runoff",)),
    "sediment_traps": (("sediment_trap", "sediment_basin"), ("trap_size", "unprotected_runoff")),
}


@rule(
    "Soil loss",
    "14.11(3)(b)",
    RuleKind.LIMIT,
    "disturbed",
    WORKSHEET,
    declares=("declared_soil_loss",),
    sets_limit_of=erosion_standards,
    with_standards_of="erosion",
    **_OF_THE_STANDARDS,
)
def soil_loss(context: RuleContext, findings: Findings) -> RuleResult | None:
    figure, declared = context.figures["soil_loss_tons"], context.facts.declared_soil_loss
    standards, loss = findings["erosion_standards"].status, context.soil_loss
    if declared is None and loss is None:
        if standards is not Status.APPLIES or claims_simplified_plan(findings):
            return None
        return unknown_result("No soil loss is declared", "declared_soil_loss", figure=figure)
    if standards in RULED_OUT:
        message = "The erosion control standards do not apply to this project."
        return RuleResult(standards, message, None if loss else declared, figure)
    if loss is None:
        remedy = f"Add or change practices until soil loss is {format_limit(figure)}."
        return check_declared("soil loss", declared or 0, figure, standards is Status.APPLIES, remedy)
    if loss.fault:
        message = f"The soil loss worksheet cannot be worked. {loss.fault}"
        message += "" if declared is None else f" The application declares {format_tons(declared)}."
        return RuleResult(Status.FLAG, message, figure=figure, remedy="Send a corrected worksheet.")
    tons, doubts = round_half_up(loss.tested, 1), list(_contradictions(loss, context, findings))
    words = [loss.summary, f"what leaves the site must be {format_limit(figure)}"]
    if declared is not None and round_half_up(declared, 1) != tons:
        words.append(f"the application declares {format_tons(declared)}")
    if not figure.holds_for(tons):
        # Without a texture or a discharge, what settles on the site is not all counted.
        is_sure = standards is Status.APPLIES and loss.discharge is not None and loss.soil_class
        message = join_sentences([*words, *(doubt.found for doubt in doubts)])
        remedy = join_sentences([loss.advice, *dict.fromkeys(doubt.remedy for doubt in doubts)])
        return RuleResult(Status.NOT_MET if is_sure else Status.FLAG, message, tons, figure, remedy=remedy)
    if doubts:
        return replace(flag_faults(doubts, findings, words), value=tons, figure=figure)
    return RuleResult(Status.MET, join_sentences(words), tons, figure)


@rule("Slope used for soil loss", "14.11(3)(b)", RuleKind.LIMIT, *_SLOPE_INPUTS, **_OF_THE_STANDARDS)
def soil_loss_slope(context: RuleContext, findings: Findings) -> RuleResult | None:
    loss, ground = context.soil_loss, _worst_slope(context)
    if not (loss and loss.steepest and ground) or findings["erosion_standards"].status in RULED_OUT:
        return None
    found = "A slope drawn on the plan" if ground is loss.drawn_slope else "The worst slope on the ground"
    message = f"{found} is {ground.text}. The worksheet's worst is {loss.steepest.text}."
    if ground.ls <= _LS_TOLERANCE * loss.steepest.ls:
        return RuleResult(Status.MET, message, shape=ground.shape)
    message += " We flag an LS that is over a quarter higher; that is our screening value."
    return RuleResult(Status.FLAG, message, shape=ground.shape).as_part_of(findings, "soil_loss")


@rule("Channel lining", "14.11(3)(a)", RuleKind.LIMIT, "swales", **_OF_THE_STANDARDS)
def channel_lining(context: RuleContext, findings: Findings) -> RuleResult | None:
    swales = context.swales
    failing = [swale for swale in swales if swale.scours or swale.overflows or swale.is_faulty]
    is_checked = swales and all(swale.allowed_psf for swale in swales)
    if not (failing or is_checked) or findings["erosion_standards"].status in RULED_OUT:
        return None
    remedies = []
    for swale in failing:
        if swale.ponds:
            remedies.append(f"grade {swale.name} to fall toward its outlet, and give its slope")
        elif swale.is_faulty:
            remedies.append(f"correct the figures for {swale.name}")
        if swale.scours:
            remedies.append(f"line {swale.name} for {swale.shear_psf:g} lb/sq ft, or widen or flatten it")
        if swale.overflows:
            remedies.append(f"make {swale.name} more than {swale.depth_ft:g} ft deep, or widen it")
    shown = failing or swales
    message = " ".join(swale.summary for swale in shown)
    message += " The shear allowed is the lining's rating, such as WisDOT's, and not a limit of the chapter."
    shape, status = union(swale.shape for swale in shown), Status.FLAG if failing else Status.MET
    return RuleResult(status, message, shape=shape, remedy=join_sentences(remedies))


def _worst_slope(context: RuleContext) -> Slope | None:
    """The worse of the slope that the ground shows and the one that the reviewer drew."""
    slopes = [context.soil_loss.drawn_slope if context.soil_loss else None]
    if context.site_runoff and (run := context.site_runoff.worst_slope):
        ls = float(ls_factor(run.slope_pct, run.length_ft))
        slopes.append(Slope(run.slope_pct, run.length_ft, ls, run.shape))
    return max(filter(None, slopes), key=lambda slope: slope.ls, default=None)


def _contradictions(loss: SoilLoss, context: RuleContext, findings: Findings) -> Iterator[Fault]:
    """Where the ground, the soil map, the plan or the schedule is worse than the worksheet has it."""
    ground, steepest = _worst_slope(context), loss.steepest
    if ground and steepest and ground.ls > _LS_TOLERANCE * steepest.ls:
        remedy = "work the soil loss for that slope, or show how it is broken up or kept covered"
        if ground.slope_pct > 33:
            remedy = "show how that slope is kept covered, since the equation stops at 33%"
        yield Fault(f"the plan has a slope of {ground.text}, and the worksheet only {steepest.text}", remedy)
    k = max(period.k for period in loss.periods)
    if (soil := loss.mapped_soil) and soil.k > _K_TOLERANCE * k:
        yield Fault(f"the worksheet's K is {k:g}, but the soil map gives {soil.k:g} for {soil.name}", _AGREE)
    credited = {period.practice for period in loss.periods}
    for role, (practices, screens) in _DRAWN_PRACTICES.items():
        claimed = format_list(name.replace("_", " ") for name in practices if name in credited)
        failing = tuple(
            name for name in screens if status_of(findings, name) in (Status.FLAG, Status.NOT_MET)
        )
        if claimed and not context.sent.get(role) and context.catchers_are_known:
            yield Fault(f"the worksheet takes credit for {claimed}, but none is on the plan", _AGREE, failing)
        elif claimed and failing:
            found = f"the worksheet takes full credit for {claimed}, but some runoff goes untreated"
            yield Fault(found, _AGREE, failing)
    first, last, start = loss.periods[0], loss.periods[-1], context.facts.start_date
    if start and not first.begin - _WEEK <= start <= max(first.end, first.begin + _WEEK):
        found = f"the worksheet begins on {format_date(first.begin)}, but work starts on {format_date(start)}"
        yield Fault(found, _AGREE)
    ends = f"the worksheet ends on {format_date(last.end)}"
    if (stable := context.facts.stabilization_date) and stable > last.end + _WEEK:
        yield Fault(f"{ends}, but the site is not stabilized until {format_date(stable)}", _AGREE)
    if loss.grown_on:
        yield Fault(f"{ends}, but its seed needs until {format_date(loss.grown_on)}", _AGREE)
