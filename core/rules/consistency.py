"""Where one part of an application contradicts another. Each is a flag, and changes no other finding."""

from ..base.wording import amount, sentence
from ..gis.grid import round_half_up
from ..gis.shapes import sqft
from ..model.facts import Exemption, Use
from ..model.findings import Kind, Status
from .case import Case
from .rule import Found, Result, rule

_DRAFTING_SQFT = 10  # less than this outside the limits is two lines that were meant to be one
_FARM_USES = (None, Use.AGRICULTURAL, Use.UNDEVELOPED, Use.OTHER)


def _flag(faults: dict[str, bool], remedy: str) -> Result | None:
    found = [words for words, holds in faults.items() if holds]
    return Result(Status.FLAG, sentence("; ".join(found)), remedy=remedy) if found else None


@rule("Work outside the limits of disturbance", "14.11(1)(a)", Kind.LIMIT, "disturbed", "impervious_proposed")
def work_outside_limits(case: Case, found: Found) -> Result | None:
    paved = case.ledger.beyond_limits
    moved_cy = (case.grading and case.grading.outside_earthwork_cy) or 0
    is_paved = sqft(paved) >= _DRAFTING_SQFT
    faults = {
        f"{amount(sqft(paved), 'sq ft')} of proposed impervious surface lies outside them": is_paved,
        f"the finished grade differs from the DEM by {amount(moved_cy, 'cu yd')} outside them": moved_cy >= 1,
    }
    result = _flag(faults, "Draw the limits of disturbance around all of the work.")
    if result is None:
        return None
    understated = "the disturbed area, the earthwork and the work near property lines may be understated"
    return result.adding(understated).about(paved if is_paved else None)


@rule(
    "Declared figures that would trigger a permit",
    "14.06",
    Kind.LIMIT,
    "drives",
    "channels",
    "cut_cy",
    "fill_cy",
)
def declared_triggers(case: Case, found: Found) -> Result | None:
    facts = case.facts
    declared = {
        "erosion_earthwork": ("erosion_earthwork_cy", (facts.cut_cy or 0) + (facts.fill_cy or 0)),
        "erosion_channel": ("erosion_channel_ft", facts.channel_disturbed_ft or 0),
        "erosion_drive": ("erosion_drive_ft", facts.longest_drive_ft or 0),
    }
    faults = {}
    for name, (figure_name, stated) in declared.items():
        finding, figure, rounded = found[name], case.figures[figure_name], round_half_up(stated, 1)
        words = (
            f"{amount(rounded, figure.unit)} is declared, which would trigger {finding.clause}, but the plan "
            f"measures {finding.value_text}"
        )
        faults[words] = finding.computed_status is Status.DOES_NOT_APPLY and figure.holds_for(rounded)
    return _flag(
        faults, "Correct the application or the drawing so that they agree, or explain why they differ."
    )


@rule(
    "Claims that the plan puts in doubt",
    "14.08",
    Kind.LIMIT,
    "exemptions",
    "existing_use",
    "proposed_use",
    "plat",
)
def doubtful_claims(case: Case, found: Found) -> Result | None:
    facts, floodplain = case.facts, case.floodplain
    farming = bool({Exemption.CROPS, Exemption.CROPPED_FIELD} & set(facts.exemptions))
    paved, standing = sqft(case.ledger.proposed), sqft(case.ledger.existing)
    faults = {
        "a farming exemption is claimed for a plat or a use that is not farming": (
            farming and bool(facts.plat or facts.proposed_use not in _FARM_USES)
        ),
        "upkeep of a cropped field is claimed for work that builds impervious surface": (
            Exemption.CROPPED_FIELD in facts.exemptions and paved > 0
        ),
        "floodplain fill is claimed, but the mapped floodplain does not reach the site": (
            Exemption.FLOODPLAIN_FILL in facts.exemptions and floodplain.mapped and not floodplain.found
        ),
        "free road maintenance is claimed for a use that is not a road": (
            facts.municipal_road_maintenance and facts.proposed_use not in (None, Use.ROAD)
        ),
        f"the site is called undeveloped, yet has {amount(standing, 'sq ft')} of impervious surface": (
            facts.existing_use is Use.UNDEVELOPED and standing > 0
        ),
    }
    result = _flag(faults, "Withdraw or support each claim.")
    return result and result.adding("the review follows the application until staff decide otherwise")


@rule(
    "Permeable surface marked as approved", '14.04, "Impervious surface"', Kind.LIMIT, "impervious_proposed"
)
def permeable_approval(case: Case, found: Found) -> Result | None:
    shape = case.ledger.approved_permeable
    if not sqft(shape):
        return None
    message = (
        f"{amount(sqft(shape), 'sq ft')} is left out of the impervious area because the plan marks it as "
        "approved; only the approval authority can approve it."
    )
    remedy = "Show the approval, or mark the surface as permeable so that it counts."
    return Result(Status.FLAG, message, sqft(shape), unit="sq ft", shape=shape, remedy=remedy)


RULES = (work_outside_limits, declared_triggers, doubtful_claims, permeable_approval)
