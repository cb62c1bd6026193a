"""What a rule is, and the few forms that most rules take."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from shapely.geometry.base import BaseGeometry

from ..base.wording import COMPARISON_WORDS, amount, listed, sentence
from ..model.findings import Finding, Kind, Status
from ..model.needs import ask_for, describe_need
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

    def about(self, shape: BaseGeometry | None) -> "Result":
        return replace(self, shape=shape)

    def adding(self, words: str) -> "Result":
        """The result with a further sentence."""
        return replace(self, message=f"{self.message} {sentence(words)}") if words else self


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
    declares: tuple[str, ...]  # the applicant's own figures that it checks


def rule(
    title: str,
    clause: str,
    kind: Kind,
    *rests_on: str,
    judgement: bool = False,
    subject: str = "",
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
    return Result(Status.UNKNOWN, message, value, figure, needs=needs, remedy=ask_for(needs))


def yours(message: str) -> Result:
    """A matter that only the reviewer can settle."""
    return Result(Status.FLAG, message)
