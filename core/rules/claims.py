"""An applicant's claim against the plan, which may contradict it or leave it untested."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..base.wording import amount, listed
from ..gis.shapes import sqft
from ..model.facts import USE_WORDS, Use
from ..model.findings import Status
from ..model.plan import APPROVED_PERMEABLE
from .case import Case
from .rule import Found, Result, unknown

# Our own screens, which are not the chapter's limits.
MOST_INCIDENTAL_SURFACE_SQFT = 4000
MOST_SIMPLIFIED_SQFT = 20_000
_OUR_SCREEN = "(a screen of ours, and not a limit in the chapter)"
_UNBUILT_USES = (None, Use.UNDEVELOPED, Use.AGRICULTURAL, Use.OTHER)
_NOT_BUILDINGS = {"pavement", "gravel", "walk", "permeable", APPROVED_PERMEABLE}


@dataclass(frozen=True)
class Evidence:
    against: Mapping[str, object] = field(default_factory=dict)  # each contradiction, and whether it holds
    needs: tuple[str, ...] = ()

    @property
    def contradictions(self) -> list[str]:
        return [words for words, holds in self.against.items() if holds]


def tested(claim: str, evidence: Evidence, as_claimed: Result) -> Result:
    """`claim` names it in a sentence: "the dwelling exemption"."""
    if against := evidence.contradictions:
        return Result(
            Status.FLAG,
            f"The application claims {claim}, which was not applied because {listed(against)}.",
            remedy=f"Withdraw the claim to {claim}, or show that it fits this project.",
            judgement=False,
        )
    if evidence.needs:
        return unknown(f"The claim to {claim} could not be checked", *evidence.needs)
    return as_claimed


def dwelling(case: Case) -> Evidence:
    use, kinds = (
        case.facts.proposed_use,
        {k for k, shape in case.ledger.proposed_by_kind.items() if sqft(shape)},
    )
    against = {
        **_plat(case),
        _proposed_use(case): use not in (None, Use.ONE_TWO_FAMILY),
        "the plan builds nothing": case.proposed_is_known and not kinds,
        "the plan builds only paving, gravel or walks": kinds and kinds <= _NOT_BUILDINGS,
    }
    return Evidence(against, _use_needed(case) + _surfaces_needed(case))


def crops(case: Case) -> Evidence:
    against = {**_plat(case), _proposed_use(case): _has_built_use(case), _builds(case): _built_sqft(case)}
    return Evidence(against, _use_needed(case) + _surfaces_needed(case))


def cropped_field(case: Case) -> Evidence:
    as_crops, use = crops(case), case.facts.existing_use
    return Evidence(
        {**as_crops.against, _existing_use(case): use not in (None, Use.AGRICULTURAL)}, as_crops.needs
    )


def conservation_practice(case: Case) -> Evidence:
    built, roof = _built_sqft(case), case.ledger.proposed_by_kind.get("roof")
    screen = f"more than {amount(MOST_INCIDENTAL_SURFACE_SQFT, 'sq ft')} {_OUR_SCREEN}"
    for_a_built_use = built and _has_built_use(case)
    against = {
        **_plat(case),
        "the plan has a building": roof is not None and sqft(roof),
        f"{_builds(case)} and {_proposed_use(case)}": for_a_built_use,
        f"{_builds(case)}, which is {screen}": built > MOST_INCIDENTAL_SURFACE_SQFT and not for_a_built_use,
    }
    return Evidence(against, _surfaces_needed(case))


def road_maintenance(case: Case, found: Found) -> Evidence:
    new = sqft(case.ledger.new) if case.existing_is_known else 0
    screen = f"more than {amount(MOST_INCIDENTAL_SURFACE_SQFT, 'sq ft')} {_OUR_SCREEN}"
    against = {
        **_plat(case),
        _existing_use(case): case.facts.existing_use not in (None, Use.ROAD),
        _proposed_use(case): case.facts.proposed_use not in (None, Use.ROAD),
        "the plan builds a new road (14.06(4))": found["erosion_drive"].status is Status.APPLIES,
        f"the plan adds {amount(new, 'sq ft')} of new surface, which is {screen}": new
        > MOST_INCIDENTAL_SURFACE_SQFT,
    }
    return Evidence(against, _use_needed(case))


def simplified_plan(case: Case) -> Evidence:
    area, screen = amount(case.disturbed_sqft, "sq ft"), amount(MOST_SIMPLIFIED_SQFT, "sq ft")
    words = f"the work disturbs {area}, which is more than {screen} {_OUR_SCREEN}"
    return Evidence({words: case.disturbed_sqft > MOST_SIMPLIFIED_SQFT})


def floodplain_fill(case: Case) -> Evidence:
    return Evidence(
        {
            "the mapped floodplain does not reach the site": case.floodplain.mapped
            and not case.floodplain.found
        }
    )


def _plat(case: Case) -> dict[str, object]:
    return {"the project is a plat": case.facts.plat}


def _proposed_use(case: Case) -> str:
    return f"the proposed use is {USE_WORDS.get(case.facts.proposed_use)}"


def _existing_use(case: Case) -> str:
    return f"the existing use is {USE_WORDS.get(case.facts.existing_use)}"


def _has_built_use(case: Case) -> bool:
    return case.facts.proposed_use not in _UNBUILT_USES


def _built_sqft(case: Case) -> int:
    return sqft(case.ledger.proposed)


def _builds(case: Case) -> str:
    return f"the plan builds {amount(_built_sqft(case), 'sq ft')} of impervious surface"


def _use_needed(case: Case) -> tuple[str, ...]:
    return () if case.facts.proposed_use else ("proposed_use",)


def _surfaces_needed(case: Case) -> tuple[str, ...]:
    return () if case.proposed_is_known else ("impervious_proposed",)
