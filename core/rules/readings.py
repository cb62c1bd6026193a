"""What the other reading of each unsettled passage would change."""

from collections.abc import Sequence
from dataclasses import replace

from ..model.findings import PERMIT_TITLES, STANDARD_KINDS, Decision
from ..model.review import ReadingUsed
from ..ordinance.readings import READINGS
from .case import Case
from .docket import RULES, apply_rules
from .fee import CLAUSE as FEE_CLAUSE
from .fee import permit_fee
from .permits import erosion_permit, stormwater_permit
from .rule import Found


def readings_used(case: Case, found: Found, decisions: Sequence[Decision]) -> tuple[ReadingUsed, ...]:
    ours = _outcomes(case, found)
    used = []
    for name, reading in READINGS.items():
        choice = case.office.readings[name]
        other = reading.other_than(choice)
        other_case = replace(
            case, office=replace(case.office, readings={**case.office.readings, name: other})
        )
        theirs = _outcomes(
            other_case, found if reading.clause == FEE_CLAUSE else apply_rules(other_case, decisions)
        )
        differences = tuple(
            f"{subject}: {theirs[subject]} instead of {outcome}"
            for subject, outcome in ours.items()
            if theirs[subject] != outcome
        )
        meaning, other_meaning = reading.choices[choice], reading.choices[other]
        used.append(
            ReadingUsed(
                name, reading.question, reading.clause, choice, meaning, other, other_meaning, differences
            )
        )
    return tuple(used)


def _outcomes(case: Case, found: Found) -> dict[str, str]:
    rules = [rule for rule in RULES if rule.kind in STANDARD_KINDS.values()]
    return {
        PERMIT_TITLES["erosion"]: erosion_permit(found).permit.label.lower(),
        PERMIT_TITLES["stormwater"]: stormwater_permit(found).permit.label.lower(),
        **{rule.title: found[rule.name].status.label.lower() for rule in rules},
        "Fee": permit_fee(case, found).text.lower(),
    }
