"""What a rule is, and the few forms that most rules take."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from shapely.geometry.base import BaseGeometry

from ..base.formatting import COMPARISON_WORDS, format_amount, format_list, format_sentence
from ..model.findings import (
    RULED_OUT,
    TRIGGER_KINDS,
    UNSETTLED,
    Finding,
    OnSheet,
    RuleKind,
    RuleTopic,
    Status,
)
from ..model.needs import WHOLE_SITE, describe_need, format_request
from ..model.review import REPORT_HTML
from ..ordinance.catalog import load_catalog
from ..ordinance.figures import Figure
from .context import RuleContext

Findings = Mapping[str, Finding]  # the findings so far, each as the reviewer has decided it


@dataclass(frozen=True)
class RuleResult:
    """What a rule finds, before any decision by the reviewer."""

    status: Status
    message: str
    value: float | None = None
    figure: Figure | None = None  # what the value was held against
    unit: str = ""  # where no figure gives one
    shape: BaseGeometry | None = None
    location: str = ""
    needs: tuple[str, ...] = ()
    remedy: str = ""
    quantity: str = ""  # what the value is of, where the title leaves that open
    to_applicant: str = ""  # in place of the message, where that is for the reviewer
    judgment: bool | None = None  # where it is not the rule's usual
    part_of: str = ""  # the id of an earlier finding with the same cause

    def as_part_of(self, findings: Findings, *causes: str) -> "RuleResult":
        """The result as no item of its own, while the first of those findings that is open stands for it.

        That one's comment takes in its remedy. With no remedy it is only an echo, and stays one for good.
        """
        for cause in (findings[name] for name in causes if name in findings and not findings[name].judgment):
            is_open = cause.status in UNSETTLED or (not self.remedy and cause.computed_status in UNSETTLED)
            if is_open and self.status in UNSETTLED and not self.judgment:
                item = findings[cause.part_of] if cause.is_part_of_another else cause
                message, words = f'{self.message} See "{item.title}".', self.to_applicant or self.message
                return replace(self, message=message, to_applicant=words, part_of=item.rule)
        return self

    def while_open(self, findings: Findings, *causes: str) -> "RuleResult":
        """A flag as part of another flag or fault, and as an item of its own once that one is settled."""
        still_open = (name for name in causes if status_of(findings, name) in (Status.FLAG, Status.NOT_MET))
        return self.as_part_of(findings, *still_open) if self.status is Status.FLAG else self

    def with_shape(self, shape: BaseGeometry | None) -> "RuleResult":
        return replace(self, shape=shape)

    def with_sentence(self, words: str) -> "RuleResult":
        """The result with a further sentence, unless `words` is empty."""
        if not words:
            return self
        to_applicant = self.to_applicant and f"{self.to_applicant} {format_sentence(words)}"
        return replace(self, message=f"{self.message} {format_sentence(words)}", to_applicant=to_applicant)


RuleTest = Callable[[RuleContext, Findings], RuleResult | None]


@dataclass(frozen=True)
class Rule:
    """One question that the ordinance asks of a plan, and all that other code needs to know of it."""

    name: str  # the id of its finding, which reviews and decisions store
    title: str
    clause: str
    kind: RuleKind
    test: RuleTest  # None means that there is nothing to list for this project
    rests_on: tuple[str, ...]  # the layers, facts and measures whose change makes a decision stale
    subject: str  # the title as a sentence names it
    declares: tuple[str, ...]  # the applicant's own figures that it checks
    judgment: bool = False  # only the reviewer can settle it
    covers_standards: bool = False  # its answer is for those under its clause that apply at the time
    rests_on_value: bool = True  # else a change in its value alone makes no decision stale

    # What it does to the permits, which go by their keys in PERMIT_TITLES. A trigger says so by its kind.
    requires_permit: str = ""  # where staff find that it applies
    lifts_permits: tuple[str, ...] = ()  # where it is exempt
    rests_on_document: bool = False  # an exemption that is a flag until the reviewer confirms it
    unsettles_permits: bool = False  # while it is flagged, no permit can be ruled out

    # How it follows from another rule.
    arises_from: "Rule | None" = None  # a comment on it is settled once that one does not apply
    settles: "Rule | None" = None  # a comment on that one is settled once this is met
    sets_limit_of: "Rule | None" = None  # that standard's sentence gives this one's threshold

    # Where the outputs show it.
    topic: RuleTopic | None = None
    on_sheet: OnSheet = OnSheet.ALWAYS  # of its topic, in an exhibit
    with_standards_of: str = ""  # the permit among whose standards a letter states it
    if_unclaimed: str = ""  # what a letter says where this exemption may fit, but was not claimed

    @property
    def bears_on_a_permit(self) -> bool:
        is_trigger = self.kind in TRIGGER_KINDS.values()
        return is_trigger or bool(self.requires_permit or self.lifts_permits or self.unsettles_permits)


RULES_BY_ID: dict[str, Rule] = {}  # the engine imports every rule, and puts them in order


def rule(
    title: str,
    clause: str,
    kind: RuleKind,
    *rests_on: str,
    subject: str = "",
    declares: tuple[str, ...] = (),
    **fields: Any,
) -> Callable[[RuleTest], Rule]:
    """Declare a function as a rule, whose id is the function's name. `fields` are any others of `Rule`."""

    def declare(test: RuleTest) -> Rule:
        name, inputs, words = test.__name__, (*rests_on, *declares), subject or title.lower()
        if name in RULES_BY_ID:
            raise ValueError(f"Two rules are named {name}.")
        RULES_BY_ID[name] = Rule(name, title, clause, kind, test, inputs, words, declares, **fields)
        return RULES_BY_ID[name]

    return declare


def findings_where(findings: Findings, holds: Callable[[Rule], object]) -> list[Finding]:
    """The findings whose rules pass a test, in the order given."""
    return [finding for name, finding in findings.items() if name in RULES_BY_ID and holds(RULES_BY_ID[name])]


def status_of(findings: Findings, name: str) -> Status | None:
    """The status of a finding that is not listed for every project. None where it is not."""
    return findings[name].status if name in findings else None


def statuses_of(findings: Findings, kind: RuleKind) -> set[Status]:
    return {finding.status for finding in findings.values() if finding.kind is kind}


def was_found_to_apply(finding: Finding) -> bool:
    """Whether the reviewer's last decision, stale or not, was that it applies."""
    return finding.decision is not None and finding.decision.status is Status.APPLIES


@cache
def clause_link(citation: str) -> str:
    """A link to a clause in the report, which holds each clause that it cites and so works offline."""
    return f"{REPORT_HTML}#{load_catalog()[citation].anchor}"


def those_that_hold(conditions: Mapping[str, object]) -> list[str]:
    """The words whose conditions are true."""
    return [words for words, holds in conditions.items() if holds]


def join_sentences(clauses: Iterable[str]) -> str:
    """Each clause as a sentence, in one paragraph."""
    return " ".join(map(format_sentence, clauses))


def format_limit(figure: Figure) -> str:
    """A threshold in words, such as "more than 4,000 sq ft"."""
    return f"{COMPARISON_WORDS[figure.comparison]} {format_amount(figure.value, figure.unit)}"


def check_trigger(subject: str, value: float, figure: Figure) -> RuleResult:
    """Hold a value against a threshold. `subject` leads up to the value: "The work disturbs"."""
    reached = figure.holds_for(value)
    verdict = f"which is {format_limit(figure)}" if reached else f"and the trigger is {format_limit(figure)}"
    message = f"{subject} {format_amount(value, figure.unit)}, {verdict}."
    return RuleResult(Status.APPLIES if reached else Status.DOES_NOT_APPLY, message, value, figure)


def unknown_result(
    question: str, *needs: str, value: float | None = None, figure: Figure | None = None
) -> RuleResult:
    """A result that lacks an input. `question` is what cannot be told; `needs` would tell it."""
    message = f"{question}. Still needed: {format_list(map(describe_need, needs))}."
    result = RuleResult(Status.UNKNOWN, message, value, figure, needs=needs)
    return replace(result, remedy=format_request(needs), to_applicant=f"{question}.")


def is_part_of_larger_site(findings: Findings) -> bool:
    """Whether the reviewer has found a larger common plan, the rest of which has not been sent."""
    return status_of(findings, "whole_site") in (Status.FLAG, Status.NOT_MET)


def unless_site_is_partial(result: RuleResult, findings: Findings) -> RuleResult:
    """Turn a "no" into an unknown where only part of the site was sent: a small size then says nothing."""
    if result.status not in RULED_OUT or not is_part_of_larger_site(findings):
        return result
    part = "but that is only part of a larger common plan, and the whole of it counts"
    return replace(result, status=Status.UNKNOWN, needs=(WHOLE_SITE,)).with_sentence(part)


def needs_reviewer(message: str) -> RuleResult:
    """A result that only the reviewer can settle."""
    return RuleResult(Status.FLAG, message)
