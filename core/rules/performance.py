"""Declared performance against a numeric limit of the chapter. The model behind it is for staff."""

from dataclasses import replace

from ..base.formatting import format_amount
from ..model.findings import RULED_OUT, PermitStatus, RuleKind, RuleTopic, Status
from ..ordinance.figures import Figure
from .closed_watershed import closed_watershed
from .context import RuleContext
from .permits import may_need_stormwater_permit, stormwater_permit
from .rule import Findings, RuleResult, format_limit, rule, unknown_result
from .standards import infiltration


def check_declared(
    subject: str, declared: float, figure: Figure, surely_applies: bool, remedy: str, basis: str = ""
) -> RuleResult:
    """Hold a declared value against its limit. A miss is only a flag unless the standard `surely_applies`."""
    amount = format_amount(declared, figure.unit)
    words = f"The declared {subject} is {amount}{basis}, and it must be {format_limit(figure)}"
    if figure.holds_for(declared):
        message = f"{words}; the model behind it is for staff to judge."
        return RuleResult(Status.MET, message, declared, figure, to_applicant=f"{words}.")
    if surely_applies:
        return RuleResult(Status.NOT_MET, f"{words}.", declared, figure, remedy=remedy)
    message = f"{words} if the standard applies to this site."
    return RuleResult(Status.FLAG, message, declared, figure, remedy=remedy)


@rule(
    "Stay-on in a closed watershed",
    "14.12(2)(g)",
    RuleKind.LIMIT,
    "closed_watersheds",
    "terrain",
    declares=("declared_stay_on_pct",),
    arises_from=closed_watershed,
    sets_limit_of=infiltration,
    topic=RuleTopic.WATERSHED,
    with_standards_of="stormwater",
)
def stay_on(context: RuleContext, findings: Findings) -> RuleResult | None:
    figure, declared = context.figures["stay_on_pct"], context.facts.declared_stay_on_pct
    closed = findings["closed_watershed"].status
    if closed in RULED_OUT or not may_need_stormwater_permit(findings):
        return None
    wholly_mapped = context.closed.site_sqft == context.measures["site_sqft"]
    is_closed = closed is Status.APPLIES or (closed is Status.FLAG and wholly_mapped)
    applies = is_closed and stormwater_permit(findings).permit is PermitStatus.REQUIRED
    if declared is None:
        result = unknown_result("No stay-on is declared", "declared_stay_on_pct", figure=figure)
        return result if applies else None
    limit = format_limit(figure)
    remedy = f"Add infiltration until the yearly stay-on is {limit} of what it was before development."
    result = check_declared("stay-on", declared, figure, applies, remedy, " of that before development")
    if result.status is not Status.FLAG:
        return result
    result = replace(result, remedy=f"{remedy} Or show that the standard does not apply to this project.")
    return result.as_part_of(findings, "closed_watershed")


@rule(
    "Declared infiltration",
    "14.12(2)(e)",
    RuleKind.LIMIT,
    declares=("declared_stay_on_pct",),
    arises_from=infiltration,
)
def declared_infiltration(context: RuleContext, findings: Findings) -> RuleResult | None:
    declared = context.facts.declared_stay_on_pct
    goal, cap = (float(context.figures[key]) for key in ("infiltration_pct", "infiltration_cap_pct"))
    if declared is None or declared >= goal or findings["infiltration"].status is not Status.APPLIES:
        return None
    if findings["closed_watershed"].status not in (*RULED_OUT, Status.UNKNOWN):
        return None  # the stay-on of a closed watershed stands in its place
    # Only a flag: the terms are the 2017 edition's, and a large enough practice may do with less.
    message = f"The declared stay-on is {declared:g}% of that before development, and the goal is {goal:g}%."
    remedy = (
        f"Add infiltration to reach {goal:g}%, or show that it takes {cap:g}% of the site and keeps the "
        "recharge that there was before."
    )
    return RuleResult(Status.FLAG, message, declared, unit="%", remedy=remedy)
