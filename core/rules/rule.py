"""What a rule is, and the few forms that most rules take."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from shapely.geometry.base import BaseGeometry

from ..base.wording import COMPARISON_WORDS, amount, listed, sentence
from ..model.findings import TRIGGER_KINDS, Finding, Kind, OnSheet, RuleTopic, Status
from ..model.needs import WHOLE_SITE, ask_for, describe_need
from ..model.review import REPORT_HTML
from ..ordinance.catalogue import load_catalogue
from ..ordinance.figures import Figure
from ..ordinance.guidance import Gloss
from .case import Case

Found = Mapping[str, Finding]  # the findings so far, each as the reviewer has decided it


@dataclass(frozen=True)
class Result:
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
    judgement: bool | None = None  # where it is not the rule's usual

    def about(self, shape: BaseGeometry | None) -> "Result":
        """The result, with the shape that it points to on the map."""
        return replace(self, shape=shape)

    def adding(self, words: str) -> "Result":
        """The result with a further sentence."""
        if not words:
            return self
        to_applicant = self.to_applicant and f"{self.to_applicant} {sentence(words)}"
        return replace(self, message=f"{self.message} {sentence(words)}", to_applicant=to_applicant)


Test = Callable[[Case, Found], Result | None]


@dataclass(frozen=True)
class Rule:
    """One question that the ordinance asks of a plan, and all that other code needs to know of it."""

    name: str  # the id of its finding, which reviews and decisions store
    title: str
    clause: str
    kind: Kind
    test: Test  # None means that there is nothing to list for this project
    rests_on: tuple[str, ...]  # the layers, facts and measures whose change makes a decision stale
    subject: str  # the title as a sentence names it
    declares: tuple[str, ...]  # the applicant's own figures that it checks
    judgement: bool = False  # only the reviewer can settle it
    rests_on_value: bool = True  # else a change in its value alone makes no decision stale

    # What it does to the permits, which go by their keys in PERMIT_TITLES. A trigger says so by its kind.
    requires_permit: str = ""  # where staff find that it applies
    lifts_permits: tuple[str, ...] = ()  # where it is exempt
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
    gloss: Gloss | None = None  # the county's guidance, shown wherever it may apply

    @property
    def bears_on_a_permit(self) -> bool:
        is_trigger = self.kind in TRIGGER_KINDS.values()
        return is_trigger or bool(self.requires_permit or self.lifts_permits or self.unsettles_permits)


DECLARED: dict[str, Rule] = {}  # by id; `docket` imports every rule, and puts them in order


def rule(
    title: str,
    clause: str,
    kind: Kind,
    *rests_on: str,
    subject: str = "",
    declares: tuple[str, ...] = (),
    **fields: Any,
) -> Callable[[Test], Rule]:
    """Declare a function as a rule, whose id is the function's name. `fields` are any others of `Rule`."""

    def declare(test: Test) -> Rule:
        name, inputs = test.__name__, (*rests_on, *declares)
        if name in DECLARED:
            raise ValueError(f"Two rules are named {name}.")
        DECLARED[name] = Rule(
            name, title, clause, kind, test, inputs, subject or title.lower(), declares, **fields
        )
        return DECLARED[name]

    return declare


def findings_where(findings: Found, holds: Callable[[Rule], object]) -> list[Finding]:
    """The findings whose rules pass a test, in the order given."""
    return [finding for name, finding in findings.items() if name in DECLARED and holds(DECLARED[name])]


def statuses_of(findings: Found, kind: Kind) -> set[Status]:
    return {finding.status for finding in findings.values() if finding.kind is kind}


def was_found_to_apply(finding: Finding) -> bool:
    """Whether the reviewer's last decision, stale or not, was that it applies."""
    return finding.decision is not None and finding.decision.status is Status.APPLIES


def link_to(citation: str) -> str:
    """A link to a clause in the report, which holds each clause that it cites and so works offline."""
    return f"{REPORT_HTML}#{load_catalogue()[citation].anchor}"


def limit(figure: Figure) -> str:
    """A threshold in words, such as "more than 4,000 sq ft"."""
    return f"{COMPARISON_WORDS[figure.comparison]} {amount(figure.value, figure.unit)}"


def trigger(subject: str, value: float, figure: Figure) -> Result:
    """Hold a value against a threshold. `subject` leads up to the value: "The work disturbs"."""
    reached = figure.holds_for(value)
    verdict = f"which is {limit(figure)}" if reached else f"and the trigger is {limit(figure)}"
    message = f"{subject} {amount(value, figure.unit)}, {verdict}."
    return Result(Status.APPLIES if reached else Status.DOES_NOT_APPLY, message, value, figure)


def unknown(question: str, *needs: str, value: float | None = None, figure: Figure | None = None) -> Result:
    """A result that lacks an input.

    `question` is what cannot be told; `needs` are the inputs that would tell.
    """
    message = f"{question}; the review needs {listed(map(describe_need, needs))}."
    return Result(
        Status.UNKNOWN,
        message,
        value,
        figure,
        needs=needs,
        remedy=ask_for(needs),
        to_applicant=f"{question}.",
    )


def is_only_part(findings: Found) -> bool:
    """Whether the reviewer has found a larger common plan, the rest of which has not been sent."""
    return "whole_site" in findings and findings["whole_site"].status in (Status.FLAG, Status.NOT_MET)


def for_the_whole_site(result: Result, findings: Found) -> Result:
    """Turn a "no" into an unknown where only part of the site was sent, since a size under its limit then
    says nothing.
    """
    if result.status not in (Status.DOES_NOT_APPLY, Status.EXEMPT) or not is_only_part(findings):
        return result
    part = "but that is only part of a larger common plan, and the whole of it counts"
    return replace(result, status=Status.UNKNOWN, needs=(WHOLE_SITE,)).adding(part)


def yours(message: str) -> Result:
    """A result that only the reviewer can settle."""
    return Result(Status.FLAG, message)
