"""The applicant's own areas against the measured ones."""

from dataclasses import replace
from decimal import Decimal

from ..base.formatting import format_amount, format_list, format_sentence
from ..gis.units import round_half_up
from ..model.findings import RuleKind, Status
from ..ordinance.figures import Figure
from .context import RuleContext
from .rule import Findings, RuleResult, rule, unknown_result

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


@rule(
    "Declared areas",
    "14.11(1)",
    RuleKind.LIMIT,
    "disturbed",
    "impervious_proposed",
    "impervious_existing",
    declares=(*_AREAS,),
)
def declared_areas(context: RuleContext, findings: Findings) -> RuleResult:
    tolerance = Figure.office_limit(context.office.screening.declared_tolerance_pct, "<=", "%")
    within = format_amount(tolerance.value, "%")
    stated = {key: value for key in _AREAS if (value := getattr(context.facts, key)) is not None}
    if not stated:
        # The chapter asks for the limits to be drawn, not for a figure, so nothing is asked of the applicant.
        return replace(
            unknown_result("The application declares no area to compare", "declared_disturbed_sqft"),
            remedy="",
        )
    wrong, unmeasured, percents = [], [], []
    for key, declared in stated.items():
        words, measure = _AREAS[key]
        ours = context.measures[measure]
        if ours is None:
            unmeasured.append(words)
            continue
        percents += [round_half_up(100 * abs(declared - ours) / ours, 2)] if ours else []
        if exceeds_tolerance(declared, ours, float(tolerance)):
            wrong.append(
                f"the {words} is declared as {format_amount(declared, 'sq ft')} and measures "
                f"{format_amount(ours, 'sq ft')}"
            )
    worst_pct = max(percents, default=None)
    if wrong:
        assumed = "impervious" in "".join(wrong) and not context.existing_is_known
        message = format_sentence(f"{'; '.join(wrong)}, which is more than {within} apart")
        to_applicant = " ".join(map(format_sentence, wrong))
        largest_pct = worst_pct if worst_pct is not None and not tolerance.holds_for(worst_pct) else None
        remedy = "Correct the application or the drawing so that they agree."
        message += f" The largest difference is {format_amount(largest_pct, '%')}." if largest_pct else ""
        result = RuleResult(
            Status.FLAG,
            message,
            largest_pct,
            tolerance,
            remedy=remedy,
            quantity="apart",
            to_applicant=to_applicant,
        )
        return result.with_sentence(
            "with no existing impervious surface shown, all was measured as new" if assumed else ""
        )
    if unmeasured:
        return unknown_result(
            f"The declared {format_list(unmeasured)} could not be measured", "impervious_proposed"
        )
    checked = format_list(_AREAS[key][0] for key in stated)
    verb = "is" if len(stated) == 1 else "are"
    return RuleResult(
        Status.MET,
        f"The declared {checked} {verb} within {within} of what was measured.",
        worst_pct,
        tolerance,
        quantity="apart",
    )
