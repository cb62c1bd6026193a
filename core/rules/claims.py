"""An applicant's claim against the plan, which may contradict it or leave it untested."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..base.formatting import format_list, format_sqft
from ..model.facts import USE_WORDS, LandUse
from ..model.findings import Status
from ..model.plan import OUTBUILDING, PAVING
from .context import RuleContext
from .rule import Findings, RuleResult, those_that_hold, unknown_result

MAX_INCIDENTAL_SURFACE_SQFT = 4000
_UNBUILT_USES = (None, LandUse.UNDEVELOPED, LandUse.AGRICULTURAL, LandUse.OTHER)


@dataclass(frozen=True)
class Evidence:
    """What the plan says against a claim, and the inputs that would be needed to check it."""

    against: Mapping[str, object] = field(default_factory=dict)  # each contradiction, and whether it holds
    needs: tuple[str, ...] = ()

    @property
    def contradictions(self) -> list[str]:
        return those_that_hold(self.against)


def check_claim(claim: str, evidence: Evidence, as_claimed: RuleResult) -> RuleResult:
    """`as_claimed`, unless the evidence contradicts or cannot check the `claim` ("the crop exemption")."""
    if against := format_list(evidence.contradictions):
        message = f"The application claims {claim}, but {against}, so the claim was not applied."
        remedy = f"Withdraw the claim to {claim}, or show that it fits this project."
        return RuleResult(Status.FLAG, message, remedy=remedy, judgment=False)
    if evidence.needs:
        return unknown_result(f"The claim to {claim} could not be checked", *evidence.needs)
    return as_claimed


def dwelling_evidence(context: RuleContext) -> Evidence:
    kinds = context.proposed_kinds
    has_no_dwelling = all(PAVING.fullmatch(kind) or OUTBUILDING.fullmatch(kind) for kind in kinds)
    against = {
        **_plat_or_use(context, LandUse.ONE_TWO_FAMILY),
        "the plan builds nothing": context.new_is_known and not (kinds or context.proposed_sqft),
        "none of what the plan builds is a house": kinds and has_no_dwelling,
    }
    return Evidence(against, _use_needs(context) + _surface_needs(context))


def crops_evidence(context: RuleContext, *existing_uses: LandUse) -> Evidence:
    """`existing_uses` are those that the claim allows, if it limits them."""
    use = context.facts.existing_use
    against = {
        **_plat_or_use(context, *_UNBUILT_USES),
        _describe_built_area(context): context.proposed_sqft,
        f"the existing use is {USE_WORDS.get(use)}": existing_uses and use not in (None, *existing_uses),
    }
    return Evidence(against, _use_needs(context) + _surface_needs(context))


def conservation_practice_evidence(context: RuleContext) -> Evidence:
    built, builds, use = context.proposed_sqft, _describe_built_area(context), context.facts.proposed_use
    for_a_built_use = built and use not in _UNBUILT_USES
    is_over = built > MAX_INCIDENTAL_SURFACE_SQFT and not for_a_built_use
    has_building = any(kind == "roof" or OUTBUILDING.fullmatch(kind) for kind in context.proposed_kinds)
    against = {
        "the project is a plat": context.facts.plat,
        "the plan has a building": has_building,
        f"{builds} and the proposed use is {USE_WORDS.get(use)}": for_a_built_use,
        f"{builds}, {_over_our_screen(MAX_INCIDENTAL_SURFACE_SQFT)}": is_over,
    }
    return Evidence(against, _surface_needs(context) + _area_needs(context))


def road_maintenance_evidence(context: RuleContext, findings: Findings) -> Evidence:
    new = context.new_sqft if context.existing_is_known or context.as_declared else 0
    adds = f"the plan adds {format_sqft(new)} of new surface, {_over_our_screen(MAX_INCIDENTAL_SURFACE_SQFT)}"
    use = context.facts.existing_use
    against = {
        **_plat_or_use(context, LandUse.ROAD),
        f"the existing use is {USE_WORDS.get(use)}": use not in (None, LandUse.ROAD),
        "the plan builds a new road (14.06(4))": findings["erosion_drive"].status is Status.APPLIES,
        adds: new > MAX_INCIDENTAL_SURFACE_SQFT,
    }
    return Evidence(against, _use_needs(context))


def simplified_plan_evidence(context: RuleContext) -> Evidence:
    area, screen = context.disturbed_sqft, context.figures["simplified_site_sqft"]
    words = f"the work disturbs {format_sqft(area)}, {_over_our_screen(float(screen))}"
    return Evidence({words: not screen.holds_for(area)}, _area_needs(context))


def floodplain_fill_evidence(context: RuleContext) -> Evidence:
    is_outside = context.floodplain.mapped and not context.floodplain.found
    return Evidence({"the mapped floodplain does not reach the site": is_outside})


def _plat_or_use(context: RuleContext, *fitting_uses: LandUse | None) -> dict[str, object]:
    use = context.facts.proposed_use
    return {
        "the project is a plat": context.facts.plat,
        f"the proposed use is {USE_WORDS.get(use)}": use not in (None, *fitting_uses),
    }


def _over_our_screen(limit_sqft: float) -> str:
    return f"more than the {format_sqft(limit_sqft)} that we use as a screening value"


def _describe_built_area(context: RuleContext) -> str:
    return f"the plan builds {format_sqft(context.proposed_sqft)} of impervious surface"


def _area_needs(context: RuleContext) -> tuple[str, ...]:
    return ("declared_disturbed_sqft",) if context.measures["disturbed_sqft"] is None else ()


def _use_needs(context: RuleContext) -> tuple[str, ...]:
    return () if context.facts.proposed_use else ("proposed_use",)


def _surface_needs(context: RuleContext) -> tuple[str, ...]:
    need = "declared_new_impervious_sqft" if context.as_declared else "impervious_proposed"
    return () if context.new_is_known else (need,)
