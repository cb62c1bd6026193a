"""What the findings about ponds share: when they arise, and how they are worded."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import wraps

from ..base.wording import listed, sentence
from ..gis.shapes import united
from ..model.findings import Status
from ..model.ponds import POND_MODEL, PondCheck, RoutedPond
from .case import Case
from .permits import stormwater_permit, stormwater_possible
from .rule import Found, Result, Test
from .standards import without_permit

AS_DRAWN = (POND_MODEL, "ponds_as_drawn")


def of_the_ponds(test: Callable[[PondCheck, Case, Found], Result | None]) -> Test:
    """Make a rule of a test that takes the pond check, to run only where there is a pond model.

    With no stormwater permit the figures are still given, but nothing is asked.
    """

    @wraps(test)
    def where_modeled(context: Case, findings: Found) -> Result | None:
        result = test(context.ponds, context, findings) if context.ponds else None
        if result is None or stormwater_possible(findings):
            return result
        lifted = without_permit(stormwater_permit(findings), "a stormwater")
        return lifted and lifted.adding(result.message)

    return where_modeled


def to_decide(message: str, remedy: str = "") -> Result:
    """A result for the reviewer to decide: no fault was found, which is not yet to say that a standard is
    met.
    """
    return Result(Status.FLAG, message, remedy=remedy, judgement=True)


def sentences(words: Iterable[str]) -> str:
    """Each clause as a sentence, in one paragraph."""
    return " ".join(map(sentence, words))


def at_ponds(result: Result, ponds: Sequence[RoutedPond]) -> Result:
    """The result, with these ponds as its shape and location."""
    shape = united(pond.drawn.shape for pond in ponds if pond.drawn)
    return replace(result, shape=shape, location=f"at {listed(pond.name for pond in ponds)}")


def storms_called(years: Iterable[int]) -> str:
    """Name storms by their return periods: "the 10- and 100-year storms"."""
    *first, last = years
    return f"the {listed([*(f'{period}-' for period in first), f'{last}-year'])} storm{'s' if first else ''}"
