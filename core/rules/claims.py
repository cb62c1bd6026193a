"""An applicant's claim against the plan, which may contradict it or leave it untested."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..base.formatting import format_list, format_sqft
from ..gis.shapes import sqft
from ..model.facts import USE_WORDS, LandUse
from ..model.findings import Status
from ..model.plan import APPROVED_PERMEABLE
from .context import RuleContext
from .rule import Findings, RuleResult, those_that_hold, unknown_result

# Our own screens, which are not the chapter's limits.
MAX_INCIDENTAL_SURFACE_SQFT = 4000
MAX_SIMPLIFIED_SQFT = 20_000
_OUR_SCREEN = "(a screen of ours, and not a limit in the chapter)"
_OVER_INCIDENTAL = f"which is more than {format_sqft(MAX_INCIDENTAL_SURFACE_SQFT)} {_OUR_SCREEN}"
_UNBUILT_USES = (None, LandUse.UNDEVELOPED, LandUse.AGRICULTURAL, LandUse.OTHER)
_NOT_BUILDINGS = {"pavement", "gravel", "walk", "permeable", APPROVED_PERMEABLE}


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
        message = f"The application claims {claim}, which was not applied because {against}."
        remedy = f"Withdraw the claim to {claim}, or show that it fits this project."
        return RuleResult(Status.FLAG, message, remedy=remedy, judgment=False)
    if evidence.needs:
        return unknown_result(f"The claim to {claim} could not be checked", *evidence.needs)
    return as_claimed


def dwelling_evidence(context: RuleContext) -> Evidence:
    kinds = {kind for kind, shape in context.ledger.proposed_by_kind.items() if sqft(shape)}
    against = {
        **_plat_evidence(context),
        _describe_proposed_use(context): context.facts.proposed_use not in (None, LandUse.ONE_TWO_FAMILY),
        "the plan builds nothing": not (_surface_needs(context) or kinds or context.proposed_sqft),
        "the plan builds only paving, gravel or walks": kinds and kinds <= _NOT_BUILDINGS,
    }
    return Evidence(against, _use_needs(context) + _surface_needs(context))


def crops_evidence(context: RuleContext) -> Evidence:
    against = {
        **_plat_evidence(context),
        _describe_proposed_use(context): context.facts.proposed_use not in _UNBUILT_USES,
        _describe_built_area(context): context.proposed_sqft,
    }
    return Evidence(against, _use_needs(context) + _surface_needs(context))


def cropped_field_evidence(context: RuleContext) -> Evidence:
    as_crops, use = crops_evidence(context), context.facts.existing_use
    against = {**as_crops.against, _describe_existing_use(context): use not in (None, LandUse.AGRICULTURAL)}
    return Evidence(against, as_crops.needs)


def conservation_practice_evidence(context: RuleContext) -> Evidence:
    built, roof = context.proposed_sqft, context.ledger.proposed_by_kind.get("roof")
    builds = _describe_built_area(context)
    for_a_built_use = built and context.facts.proposed_use not in _UNBUILT_USES
    against = {
        **_plat_evidence(context),
        "the plan has a building": roof is not None and sqft(roof),
        f"{builds} and {_describe_proposed_use(context)}": for_a_built_use,
        f"{builds}, {_OVER_INCIDENTAL}": built > MAX_INCIDENTAL_SURFACE_SQFT and not for_a_built_use,
    }
    return Evidence(against, _surface_needs(context) + _area_needs(context))


def road_maintenance_evidence(context: RuleContext, findings: Findings) -> Evidence:
    new = context.new_sqft if context.existing_is_known or context.as_declared else 0
    adds = f"the plan adds {format_sqft(new)} of new surface"
    against = {
        **_plat_evidence(context),
        _describe_existing_use(context): context.facts.existing_use not in (None, LandUse.ROAD),
        _describe_proposed_use(context): context.facts.proposed_use not in (None, LandUse.ROAD),
        "the plan builds a new road (14.06(4))": findings["erosion_drive"].status is Status.APPLIES,
        f"{adds}, {_OVER_INCIDENTAL}": new > MAX_INCIDENTAL_SURFACE_SQFT,
    }
    return Evidence(against, _use_needs(context))


def simplified_plan_evidence(context: RuleContext) -> Evidence:
    area, screen = format_sqft(context.disturbed_sqft), format_sqft(MAX_SIMPLIFIED_SQFT)
    words = f"the work disturbs {area}, which is more than {screen} {_OUR_SCREEN}"
    return Evidence({words: context.disturbed_sqft > MAX_SIMPLIFIED_SQFT}, _area_needs(context))


def floodplain_fill_evidence(context: RuleContext) -> Evidence:
    is_outside = context.floodplain.mapped and not context.floodplain.found
    return Evidence({"the mapped floodplain does not reach the site": is_outside})


def _plat_evidence(context: RuleContext) -> dict[str, object]:
    return {"the project is a plat": context.facts.plat}


def _describe_proposed_use(context: RuleContext) -> str:
    return f"the proposed use is {USE_WORDS.get(context.facts.proposed_use)}"


def _describe_existing_use(context: RuleContext) -> str:
    return f"the existing use is {USE_WORDS.get(context.facts.existing_use)}"


def _describe_built_area(context: RuleContext) -> str:
    return f"the plan builds {format_sqft(context.proposed_sqft)} of impervious surface"


def _area_needs(context: RuleContext) -> tuple[str, ...]:
    return ("declared_disturbed_sqft",) if context.measures["disturbed_sqft"] is None else ()


def _use_needs(context: RuleContext) -> tuple[str, ...]:
    return () if context.facts.proposed_use else ("proposed_use",)


def _surface_needs(context: RuleContext) -> tuple[str, ...]:
    need = "declared_new_impervious_sqft" if context.as_declared else "impervious_proposed"
    return () if context.new_is_known else (need,)
