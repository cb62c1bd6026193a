"""What the findings about ponds share: when they arise, and how they are worded."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import wraps

from ..base.formatting import format_list, format_sentence
from ..gis.shapes import union
from ..model.findings import Status
from ..model.ponds import POND_MODEL, PondCheck, RoutedPond
from .context import RuleContext
from .permits import may_need_stormwater_permit, stormwater_permit
from .rule import Findings, RuleResult, RuleTest
from .standards import result_without_permit

DRAWN_POND_INPUTS = (POND_MODEL, "ponds_as_drawn")


def with_pond_check(test: Callable[[PondCheck, RuleContext, Findings], RuleResult | None]) -> RuleTest:
    """Make a rule of a test that takes the pond check, to run only where there is a pond model.

    With no stormwater permit the figures are still given, but nothing is asked.
    """

    @wraps(test)
    def where_modeled(context: RuleContext, findings: Findings) -> RuleResult | None:
        result = test(context.ponds, context, findings) if context.ponds else None
        if result is None or may_need_stormwater_permit(findings):
            return result
        lifted = result_without_permit(stormwater_permit(findings), "a stormwater")
        return lifted and lifted.with_sentence(result.message)

    return where_modeled


def no_fault_found(message: str, remedy: str = "") -> RuleResult:
    """A result for the reviewer to decide: no fault was found, which is not yet to say that a standard is
    met.
    """
    return RuleResult(Status.FLAG, message, remedy=remedy, judgment=True)


def join_sentences(words: Iterable[str]) -> str:
    """Each clause as a sentence, in one paragraph."""
    return " ".join(map(format_sentence, words))


def locate_at_ponds(result: RuleResult, ponds: Sequence[RoutedPond]) -> RuleResult:
    """The result, with these ponds as its shape and location."""
    shape = union(pond.drawn.shape for pond in ponds if pond.drawn)
    return replace(result, shape=shape, location=f"at {format_list(pond.name for pond in ponds)}")


def format_storms(years: Iterable[int]) -> str:
    """Name storms by their return periods: "the 10- and 100-year storms"."""
    *first, last = years
    return (
        f"the {format_list([*(f'{period}-' for period in first), f'{last}-year'])} "
        f"storm{'s' if first else ''}"
    )
