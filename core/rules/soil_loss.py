"""Soil loss: the worksheet worked again and set against the plan, or else the declared figure."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from ..base.formatting import format_date, format_list
from ..gis.units import round_half_up
from ..hydrology.usle import ls_factor
from ..model.findings import RULED_OUT, RuleKind, RuleTopic, Status
from ..model.soil_loss import DRAWN_SLOPE, WORKSHEET, Slope, SoilLoss, format_tons
from .context import RuleContext
from .performance import check_declared
from .rule import Findings, RuleResult, format_limit, join_sentences, rule, status_of, unknown_result
from .scope import claims_simplified_plan
from .standards import erosion_standards

_LS_TOLERANCE, _K_TOLERANCE, _DATE_TOLERANCE = 1.25, 1.1, timedelta(7)
# By the role that would show them: the practices, and the finding that says whether they do their work.
_DRAWN_PRACTICES = {
    "sediment_barriers": (("silt_fence", "silt_sock", "straw_bales"), "unprotected_runoff"),
    "sediment_traps": (("sediment_trap", "sediment_basin"), "trap_size"),
}


@rule(
    "Soil loss",
    "14.11(3)(b)",
    RuleKind.LIMIT,
    "disturbed",
    WORKSHEET,
    declares=("declared_soil_loss",),
    arises_from=erosion_standards,
    sets_limit_of=erosion_standards,
    with_standards_of="erosion",
    topic=RuleTopic.EROSION,
)
def soil_loss(context: RuleContext, findings: Findings) -> RuleResult | None:
    figure, declared = context.figures["soil_loss_tons"], context.facts.declared_soil_loss
    standards, loss = findings["erosion_standards"].status, context.soil_loss
    if declared is None and loss is None:
        if standards is not Status.APPLIES or claims_simplified_plan(findings):
            return None
        return unknown_result("No soil loss is declared", "declared_soil_loss", figure=figure)
    if standards in RULED_OUT:
        message = "The erosion control standards do not reach this project."
        return RuleResult(standards, message, None if loss else declared, figure)
    if loss is None:
        remedy = f"Add or change practices until soil loss is {format_limit(figure)}."
        return check_declared("soil loss", declared or 0, figure, standards is Status.APPLIES, remedy)
    if loss.fault:
        message = f"The soil loss worksheet cannot be worked. {loss.fault}"
        result = RuleResult(Status.FLAG, message, figure=figure, remedy="Send a corrected worksheet.")
        return (
            result
            if declared is None
            else result.with_sentence(f"the declared figure is {format_tons(declared)}")
        )
    tons, doubts = round_half_up(loss.tested, 1), list(_contradictions(loss, context, findings))
    message = f"{loss.summary} What leaves the site must be {format_limit(figure)}."
    result = RuleResult(Status.FLAG if doubts else Status.MET, message, tons, figure, shape=context.disturbed)
    if declared is not None and round_half_up(declared, 1) != tons:
        result = result.with_sentence(f"the application declares {format_tons(declared)}")
    remedies = ["Make the worksheet and the plan agree, and send both again."] if doubts else []
    if not figure.holds_for(tons):
        # Without a texture or a discharge, what settles on the site is not all counted.
        is_sure = standards is Status.APPLIES and loss.discharge is not None and loss.soil_class
        result = replace(result, status=Status.NOT_MET if is_sure else Status.FLAG)
        remedies.insert(0, loss.advice)
    return replace(result, remedy=" ".join(remedies)).with_sentence(join_sentences(doubts))


@rule(
    "Slope in the soil loss worksheet",
    "14.11(3)(b)",
    RuleKind.LIMIT,
    "disturbed",
    WORKSHEET,
    DRAWN_SLOPE,
    "worst_slope_pct",
    "worst_slope_ft",
    arises_from=erosion_standards,
    topic=RuleTopic.EROSION,
)
def soil_loss_slope(context: RuleContext, findings: Findings) -> RuleResult | None:
    loss, ground = context.soil_loss, _worst_slope(context)
    if not (loss and loss.steepest and ground) or findings["erosion_standards"].status in RULED_OUT:
        return None
    found = "A slope drawn on the plan" if ground is loss.drawn_slope else "The worst slope on the ground"
    message = f"{found} is {ground.text}. The worksheet's worst is {loss.steepest.text}."
    if not _is_understated(loss, ground):
        return RuleResult(Status.MET, message, shape=ground.shape)
    remedy = (
        f"Work the soil loss for {ground.slope_pct:g}% over {ground.length_ft:g} ft, or show how that "
        "slope is broken up or kept covered."
    )
    if ground.slope_pct > 33:
        remedy = "Show how that slope is kept covered, since the equation stops at 33%."
    message += " Our screen, which is not the chapter's, allows a quarter more."
    return RuleResult(Status.FLAG, message, shape=ground.shape, remedy=remedy)


def _worst_slope(context: RuleContext) -> Slope | None:
    """The worse of the slope that the ground shows and the one that the reviewer drew."""
    slopes = [context.soil_loss.drawn_slope if context.soil_loss else None]
    if context.site_runoff and (run := context.site_runoff.worst_slope):
        slopes.append(
            Slope(run.slope_pct, run.length_ft, float(ls_factor(run.slope_pct, run.length_ft)), run.shape)
        )
    return max(filter(None, slopes), key=lambda slope: slope.ls, default=None)


def _is_understated(loss: SoilLoss, ground: Slope | None) -> bool:
    return bool(ground and loss.steepest and ground.ls > _LS_TOLERANCE * loss.steepest.ls)


def _contradictions(loss: SoilLoss, context: RuleContext, findings: Findings) -> Iterator[str]:
    """Where the ground, the soil map, the plan or the schedule is worse than the worksheet has it."""
    if (ground := _worst_slope(context)) and _is_understated(loss, ground):
        yield f"the plan has a slope of {ground.text}, which is worse than the worksheet's"
    k = max(period.k for period in loss.periods)
    if (soil := loss.mapped_soil) and soil.k > _K_TOLERANCE * k:
        yield f"the worksheet's K is {k:g}, but the soil map gives {soil.k:g} for {soil.name}"
    credited = {period.practice for period in loss.periods}
    for role, (practices, screen) in _DRAWN_PRACTICES.items():
        claimed = format_list(name.replace("_", " ") for name in practices if name in credited)
        if claimed and not context.sent.get(role) and context.catchers_are_known:
            yield f"the worksheet takes credit for {claimed}, but none was found on the plan"
        elif claimed and {status_of(findings, name) for name in (screen, "unprotected_runoff")} & {
            Status.FLAG,
            Status.NOT_MET,
        }:
            yield (
                f"the worksheet takes full credit for {claimed}, but the plan's would not treat all of "
                "the runoff"
            )
    first, last, facts = loss.periods[0], loss.periods[-1], context.facts
    if (start := facts.start_date) and not first.begin - _DATE_TOLERANCE <= start <= max(
        first.end, first.begin + _DATE_TOLERANCE
    ):
        yield f"the worksheet begins on {format_date(first.begin)}, but work starts on {format_date(start)}"
    if (stable := facts.stabilization_date) and stable > last.end + _DATE_TOLERANCE:
        yield (
            f"the worksheet ends on {format_date(last.end)}, but the site is not stabilized until "
            f"{format_date(stable)}"
        )
    if loss.grown_on:
        yield (
            f"the worksheet ends on {format_date(last.end)}, but its seed needs until "
            f"{format_date(loss.grown_on)}"
        )
