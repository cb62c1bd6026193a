"""Where one part of an application contradicts another. Each is a flag, and changes no other finding."""

from ..base.formatting import format_amount, format_sqft
from ..gis.shapes import sqft
from ..model.facts import LandUse
from ..model.findings import RuleKind, Status
from .context import RuleContext
from .rule import Findings, RuleResult, join_sentences, rule, those_that_hold

DRAFTING_SQFT = 10  # less than this outside the limits is two lines that were meant to be one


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
    if not (found := "; ".join(those_that_hold(faults))):
        return None
    understated = "the disturbed area, the earthwork and the work near property lines may be understated"
    message = join_sentences([found, understated])
    remedy = "Draw the limits of disturbance around all of the work."
    return RuleResult(Status.FLAG, message, shape=paved if is_paved else None, remedy=remedy)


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
