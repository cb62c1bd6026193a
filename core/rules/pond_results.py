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
    """With no stormwater permit the figures are still given, but nothing is asked."""

    @wraps(test)
    def where_modelled(case: Case, found: Found) -> Result | None:
        result = test(case.ponds, case, found) if case.ponds else None
        if result is None or stormwater_possible(found):
            return result
        lifted = without_permit(stormwater_permit(found), "a stormwater")
        return lifted and lifted.adding(result.message)

    return where_modelled


def to_decide(message: str, remedy: str = "") -> Result:
    """Nothing was found wanting, which is not yet to say that a standard is met."""
    return Result(Status.FLAG, message, remedy=remedy, judgement=True)


def sentences(words: Iterable[str]) -> str:
    return " ".join(map(sentence, words))


def at_ponds(result: Result, ponds: Sequence[RoutedPond]) -> Result:
    shape = united(pond.drawn.shape for pond in ponds if pond.drawn)
    return replace(result, shape=shape, location=f"at {listed(pond.name for pond in ponds)}")


def storms_called(years: Iterable[int]) -> str:
    """Such as "the 10- and 100-year storms"."""
    *first, last = years
    return f"the {listed([*(f'{one}-' for one in first), f'{last}-year'])} storm{'s' * bool(first)}"
