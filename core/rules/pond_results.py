"""What the findings about ponds share: when they arise, and how they are worded."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import wraps

from ..base.formatting import format_list
from ..gis.shapes import union
from ..model.findings import OnSheet, RuleKind, RuleTopic, Status
from ..model.ponds import POND_MODEL, PondCheck, RoutedPond
from .context import RuleContext
from .permits import may_need_stormwater_permit
from .rule import Findings, Rule, RuleResult, rule
from .standards import without_stormwater_permit

DRAWN_POND_INPUTS = (POND_MODEL, "ponds_as_drawn")

PondTest = Callable[[PondCheck, RuleContext, Findings], RuleResult | None]


def pond_rule(
    title: str, clause: str, *rests_on: str, on_sheet: OnSheet = OnSheet.IF_REMARKED
) -> Callable[[PondTest], Rule]:
    """Declare a rule whose test takes the pond check first, and runs only where there is a pond model.

    With no stormwater permit the figures are still given, but nothing is asked.
    """

    def declare(test: PondTest) -> Rule:
        @rule(title, clause, RuleKind.RUNOFF, *rests_on, topic=RuleTopic.PONDS, on_sheet=on_sheet)
        @wraps(test)
        def where_modeled(context: RuleContext, findings: Findings) -> RuleResult | None:
            result = test(context.ponds, context, findings) if context.ponds else None
            if result is None or may_need_stormwater_permit(findings):
                return result
            lifted = without_stormwater_permit(findings)
            return lifted and lifted.with_sentence(result.message)

        return where_modeled

    return declare


def no_fault_found(message: str, remedy: str = "") -> RuleResult:
    """A result for the reviewer to decide, since finding no fault does not show that a standard is met."""
    return RuleResult(Status.FLAG, message, remedy=remedy, judgment=True)


def locate_at_ponds(result: RuleResult, ponds: Sequence[RoutedPond]) -> RuleResult:
    """The result, with these ponds as its shape and location."""
    shape = union(pond.drawn.shape for pond in ponds if pond.drawn)
    return replace(result, shape=shape, location=f"at {format_list(pond.name for pond in ponds)}")


def format_storms(years: Iterable[int]) -> str:
    """Name storms by their return periods: "the 10- and 100-year storms"."""
    *first, last = years
    periods = format_list([*(f"{period}-" for period in first), f"{last}-year"])
    return f"the {periods} storm{'s' if first else ''}"
