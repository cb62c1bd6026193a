"""The applicant's own figures against the measured ones."""

from dataclasses import replace
from decimal import Decimal

from ..base.formatting import format_amount, format_list, format_sentence, format_sqft
from ..gis.units import round_half_up
from ..model.findings import RULED_OUT, PermitStatus, RuleKind, Status
from ..model.plan import IMPERVIOUS_ROLES
from ..ordinance.figures import Figure
from .context import RuleContext
from .permits import stormwater_permit
from .rule import Findings, Rule, RuleResult, join_sentences, rule, those_that_hold, unknown_result

# Each declared fact, its words, and the measure that it is held against.
_AREAS = {
    "declared_disturbed_sqft": ("disturbed area", "disturbed_sqft"),
    "declared_new_impervious_sqft": ("new impervious area", "impervious_new_sqft"),
    "declared_replaced_impervious_sqft": ("replaced impervious area", "impervious_replaced_sqft"),
}


def exceeds_tolerance(declared: float, ours: float, tolerance_pct: float) -> bool:
    """Whether a declared value is further from ours than a percentage of ours."""
    difference = abs(Decimal(str(declared)) - Decimal(str(ours)))
    return 100 * difference > Decimal(str(tolerance_pct)) * Decimal(str(ours))


def on_declared_figures(
    rule: Rule, result: RuleResult, context: RuleContext, findings: Findings
) -> RuleResult:
    """A result as it stands on the applicant's figures, where an area that is not declared gives no "no"."""
    if not context.as_declared:
        return result
    is_of_an_area = result.value is not None and result.figure and result.figure.unit == "sq ft"
    lacks_disturbed = "disturbed" in rule.rests_on and context.measures["disturbed_sqft"] is None
    if is_of_an_area and lacks_disturbed and result.status in RULED_OUT:
        return unknown_result(
            "No disturbed area is declared", "declared_disturbed_sqft", figure=result.figure
        )
    if (
        set(result.needs) & set(IMPERVIOUS_ROLES)
        and stormwater_permit(findings).permit is not PermitStatus.REQUIRED
    ):
        return replace(result, remedy="")  # only a stormwater plan need send those layers
    return result.with_sentence("that is on the applicant's figures") if is_of_an_area else result


@rule("Declared areas", "14.11(1)", RuleKind.LIMIT, "disturbed", *IMPERVIOUS_ROLES, declares=(*_AREAS,))
def declared_areas(context: RuleContext, findings: Findings) -> RuleResult:
    tolerance = Figure.office_limit(context.office.screening.declared_tolerance_pct, "<=", "%")
    within = format_amount(tolerance.value, "%")
    stated = {key: value for key in _AREAS if (value := getattr(context.facts, key)) is not None}
    if context.as_declared:
        return RuleResult(Status.UNKNOWN, "The declared areas were accepted without being measured.")
    if not stated:
        # The chapter asks for the limits to be drawn, not for a figure, so nothing is asked of the applicant.
        message = "The application declares no area to compare."
        return RuleResult(Status.UNKNOWN, message, needs=("declared_disturbed_sqft",))
    wrong, unmeasured, percents = {}, [], []
    for key, declared in stated.items():
        words, measure = _AREAS[key]
        ours = context.measures[measure]
        if ours is None:
            unmeasured.append(words)
            continue
        percents += [round_half_up(100 * abs(declared - ours) / ours, 2)] if ours else []
        if exceeds_tolerance(declared, ours, float(tolerance)):
            found = f"the {words} is declared as {format_sqft(declared)} and measures {format_sqft(ours)}"
            wrong[measure] = found
    worst_pct = max(percents, default=None)
    if wrong:
        largest_pct = worst_pct if worst_pct is not None and not tolerance.holds_for(worst_pct) else None
        message = f"{join_sentences(wrong.values())} The office's tolerance is {within}."
        if largest_pct:
            message += f" The largest difference is {format_amount(largest_pct, '%')}."
        remedy = "Correct the application or the drawing so that they agree."
        result = RuleResult(Status.FLAG, message, largest_pct, tolerance, remedy=remedy, quantity="apart")
        reasons, is_of_surfaces = list(wrong.values()), wrong.keys() != {"disturbed_sqft"}
        if is_of_surfaces and "gravel" in context.proposed_kinds:
            reasons.append("a gravel drive or parking area counts as impervious")
        result = replace(result, to_applicant=join_sentences(reasons))
        if is_of_surfaces and not context.existing_is_known:
            return result.with_sentence("with no existing impervious surface shown, all was measured as new")
        return result
    if unmeasured:
        doubt = f"The declared {format_list(unmeasured)} could not be measured"
        return unknown_result(doubt, "impervious_proposed")
    checked = format_list(_AREAS[key][0] for key in stated)
    verb = "is" if len(stated) == 1 else "are"
    message = f"The declared {checked} {verb} within {within} of what was measured."
    return RuleResult(Status.MET, message, worst_pct, tolerance, quantity="apart")


@rule(
    "Declared figures that would trigger a permit",
    "14.06",
    RuleKind.LIMIT,
    "drives",
    "channels",
    "cut_cy",
    "fill_cy",
)
def declared_triggers(context: RuleContext, findings: Findings) -> RuleResult | None:
    facts = context.facts
    declared = {
        "erosion_earthwork": ("erosion_earthwork_cy", (facts.cut_cy or 0) + (facts.fill_cy or 0)),
        "erosion_channel": ("erosion_channel_ft", facts.channel_disturbed_ft or 0),
        "erosion_drive": ("erosion_drive_ft", facts.longest_drive_ft or 0),
    }
    faults = {}
    for name, (figure_name, stated) in declared.items():
        finding, figure, rounded = findings[name], context.figures[figure_name], round_half_up(stated, 1)
        words = (
            f"{format_amount(rounded, figure.unit)} is declared, which would trigger {finding.clause}, but "
            f"the plan measures {finding.value_text}"
        )
        faults[words] = finding.computed_status is Status.DOES_NOT_APPLY and figure.holds_for(rounded)
    remedy = "Correct the application or the drawing so that they agree, or explain why they differ."
    found = "; ".join(those_that_hold(faults))
    return RuleResult(Status.FLAG, format_sentence(found), remedy=remedy) if found else None
