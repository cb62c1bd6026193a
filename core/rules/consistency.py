"""Where one part of an application contradicts another. Each is a flag, and changes no other finding."""

from ..base.formatting import format_amount, format_sentence, format_sqft
from ..gis.shapes import sqft
from ..gis.units import round_half_up
from ..model.facts import LandUse
from ..model.findings import RuleKind, Status
from .context import RuleContext
from .rule import Findings, RuleResult, rule, those_that_hold

DRAFTING_SQFT = 10  # less than this outside the limits is two lines that were meant to be one


def _flag_faults(faults: dict[str, bool], remedy: str) -> RuleResult | None:
    """A flag that names each fault that holds, or None where none does."""
    holding = those_that_hold(faults)
    return RuleResult(Status.FLAG, format_sentence("; ".join(holding)), remedy=remedy) if holding else None


@rule(
    "Work outside the limits of disturbance",
    "14.11(1)(a)",
    RuleKind.LIMIT,
    "disturbed",
    "impervious_proposed",
)
def work_outside_limits(context: RuleContext, findings: Findings) -> RuleResult | None:
    paved = context.ledger.beyond_limits
    moved_cy = (context.grading and context.grading.outside_earthwork_cy) or 0
    is_paved, is_moved = sqft(paved) >= DRAFTING_SQFT, moved_cy >= 1
    outside = "lies outside the limits of disturbance"
    faults = {
        f"{format_sqft(sqft(paved))} of proposed impervious surface {outside}": is_paved,
        f"the finished grade moves {format_amount(moved_cy, 'cu yd')} of earth outside the limits": is_moved,
    }
    result = _flag_faults(faults, "Draw the limits of disturbance around all of the work.")
    if result is None:
        return None
    understated = "the disturbed area, the earthwork and the work near property lines may be understated"
    return result.with_sentence(understated).with_shape(paved if is_paved else None)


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
    return _flag_faults(faults, remedy)


@rule(
    "Existing use that the plan puts in doubt", "14.08", RuleKind.LIMIT, "existing_use", "impervious_existing"
)
def doubtful_claims(context: RuleContext, findings: Findings) -> RuleResult | None:
    standing = sqft(context.ledger.existing)
    if context.facts.existing_use is not LandUse.UNDEVELOPED or not standing:
        return None
    message = f"The site is called undeveloped, yet has {format_sqft(standing)} of impervious surface."
    return RuleResult(Status.FLAG, message, remedy="Tell us how the land is used now.")


@rule(
    "Permeable surface marked as approved",
    '14.04, "Impervious surface"',
    RuleKind.LIMIT,
    "impervious_proposed",
)
def permeable_approval(context: RuleContext, findings: Findings) -> RuleResult | None:
    shape, area = context.marked_permeable, sqft(context.marked_permeable)
    if not area:
        return None
    marked = f"The plan marks {format_sqft(area)} of permeable surface as approved"
    message = f"{marked}, so it is not counted. If the office did not approve it, override this as not met."
    remedy = "Send the approval for the permeable surface, or count it as impervious."
    why = f"{marked}. It can be left out of the impervious area only with our approval."
    return RuleResult(Status.FLAG, message, area, unit="sq ft", shape=shape, remedy=remedy, to_applicant=why)
