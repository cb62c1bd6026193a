"""A finding made of several faults, some of which may only follow from an earlier finding."""

from collections.abc import Sequence
from typing import NamedTuple

from ..model.findings import Status
from .rule import Findings, RuleResult, join_sentences


class Fault(NamedTuple):
    found: str
    remedy: str
    causes: tuple[str, ...] = ()  # the ids of the findings that would account for it


def found_faulty(findings: Findings, *names: str) -> list[str]:
    """Those of the findings that found a fault, whatever the reviewer has made of it."""
    found = (findings[name] for name in names if name in findings)
    return [f.rule for f in found if f.computed_status in (Status.FLAG, Status.NOT_MET) and not f.judgment]


def flag_faults(
    faults: Sequence[Fault], findings: Findings, background: Sequence[str] = (), adds_remedies: bool = False
) -> RuleResult:
    """A flag for the faults, which is part of another item if earlier findings account for them all.

    Nothing is asked twice: a fault that is accounted for has no remedy, unless it `adds_remedies`.
    """
    own = [fault for fault in faults if not found_faulty(findings, *fault.causes)]
    asked = faults if adds_remedies else own
    message = join_sentences([*(fault.found for fault in faults), *background])
    remedy = join_sentences(dict.fromkeys(fault.remedy for fault in asked))
    to_applicant = "" if asked == faults else join_sentences(fault.found for fault in asked)
    result = RuleResult(Status.FLAG, message, remedy=remedy, to_applicant=to_applicant)
    return result if own else result.as_part_of(findings, *found_faulty(findings, *faults[0].causes))
