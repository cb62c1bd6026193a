"""What a rule is, and the few forms that most rules take."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from shapely.geometry.base import BaseGeometry

from ..base.wording import COMPARISON_WORDS, amount, listed, sentence
from ..model.findings import Finding, Kind, Status
from ..model.needs import WHOLE_SITE, ask_for, describe_need
from ..model.review import REPORT_HTML
from ..ordinance.catalogue import load_catalogue
from ..ordinance.figures import Figure
from .case import Case

Found = Mapping[str, Finding]  # the findings so far, each as the reviewer has decided it


@dataclass(frozen=True)
class Result:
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
    name: str
    title: str
    clause: str
    kind: Kind
    test: Test  # None means that there is nothing to list for this project
    rests_on: tuple[str, ...]  # the layers and facts whose change makes a decision stale
    judgement: bool
    subject: str  # the title as a sentence names it
    rests_on_value: bool  # else a change in its figure alone makes no decision stale
    declares: tuple[str, ...]  # the applicant's own figures that it checks


def rule(
    title: str,
    clause: str,
    kind: Kind,
    *rests_on: str,
    judgement: bool = False,
    subject: str = "",
    rests_on_value: bool = True,
    declares: tuple[str, ...] = (),
) -> Callable[[Test], Rule]:
    """Make a rule of a function, whose name is the finding's id."""
    return lambda test: Rule(
        test.__name__,
        title,
        clause,
        kind,
        test,
        (*rests_on, *declares),
        judgement,
        subject or title.lower(),
        rests_on_value,
        declares,
    )


def link_to(citation: str) -> str:
    """The report holds each clause that it cites, so this works offline."""
    return f"{REPORT_HTML}#{load_catalogue()[citation].anchor}"


def limit(figure: Figure) -> str:
    """Such as "more than 4,000 sq ft"."""
    return f"{COMPARISON_WORDS[figure.comparison]} {amount(figure.value, figure.unit)}"


def trigger(subject: str, value: float, figure: Figure) -> Result:
    """Hold a figure against a threshold. `subject` leads up to the value: "The work disturbs"."""
    reached = figure.holds_for(value)
    verdict = f"which is {limit(figure)}" if reached else f"and the trigger is {limit(figure)}"
    message = f"{subject} {amount(value, figure.unit)}, {verdict}."
    return Result(Status.APPLIES if reached else Status.DOES_NOT_APPLY, message, value, figure)


def unknown(question: str, *needs: str, value: float | None = None, figure: Figure | None = None) -> Result:
    """`question` is what cannot be told; `needs` are the inputs that would tell."""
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


def is_only_part(found: Found) -> bool:
    """Whether the reviewer has found a larger common plan, the rest of which has not been sent."""
    return "whole_site" in found and found["whole_site"].status in (Status.FLAG, Status.NOT_MET)


def for_the_whole_site(result: Result, found: Found) -> Result:
    """A size that is under its limit says nothing, where what was sent is only part of the site."""
    if result.status not in (Status.DOES_NOT_APPLY, Status.EXEMPT) or not is_only_part(found):
        return result
    part = "but that is only part of a larger common plan, and the whole of it counts"
    return replace(result, status=Status.UNKNOWN, needs=(WHOLE_SITE,)).adding(part)


def yours(message: str) -> Result:
    """A matter that only the reviewer can settle."""
    return Result(Status.FLAG, message)
