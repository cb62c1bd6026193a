"""What the findings about the applicant's runoff and pond models share."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import wraps
from typing import Any

from ..base.formatting import format_list
from ..gis.shapes import union
from ..model.findings import OnSheet, RuleKind, RuleTopic, Status
from ..model.ponds import POND_MODEL, RoutedPond
from .context import RuleContext
from .permits import may_need_stormwater_permit
from .rule import Findings, Rule, RuleResult, rule
from .standards import without_stormwater_permit

DRAWN_POND_INPUTS = (POND_MODEL, "ponds_as_drawn")

_Test = Callable[[Any, RuleContext, Findings], RuleResult | None]


def runoff_rule(
    title: str, clause: str, *rests_on: str, topic: RuleTopic = RuleTopic.RUNOFF, **fields: Any
) -> Callable[[_Test], Rule]:
    """Declare a rule whose test takes its topic's check first, and runs only where that check was made.

    With no stormwater permit the figures are still given, but nothing is asked.
    """

    def declare(test: _Test) -> Rule:
        @rule(title, clause, RuleKind.RUNOFF, *rests_on, topic=topic, **fields)
        @wraps(test)
        def where_checked(context: RuleContext, findings: Findings) -> RuleResult | None:
            check = context.ponds if topic is RuleTopic.PONDS else context.runoff
            result = test(check, context, findings) if check else None
            if result is None or may_need_stormwater_permit(findings):
                return result
            lifted = without_stormwater_permit(findings)
            return lifted and lifted.with_sentence(result.to_applicant or result.message)

        return where_checked

    return declare


def pond_rule(
    title: str, clause: str, *rests_on: str, on_sheet: OnSheet = OnSheet.IF_REMARKED
) -> Callable[[_Test], Rule]:
    return runoff_rule(title, clause, *rests_on, topic=RuleTopic.PONDS, on_sheet=on_sheet)


def no_fault_found(message: str, remedy: str = "") -> RuleResult:
    """A result for the reviewer to decide, since finding no fault does not show that a standard is met."""
    return RuleResult(Status.FLAG, message, remedy=remedy, judgment=True)


def no_routed_answer(message: str, findings: Findings) -> RuleResult:
    """An unknown, which is part of the item on any pond that overtops or is submerged."""
    return RuleResult(Status.UNKNOWN, message, needs=(POND_MODEL,)).as_part_of(findings, "pond_overtopping")


def locate_at_ponds(result: RuleResult, ponds: Iterable[RoutedPond]) -> RuleResult:
    """The result, with these ponds as its shape and location."""
    shapes = {pond.name: pond.drawn and pond.drawn.shape for pond in ponds}
    return replace(result, shape=union(shapes.values()), location=f"at {format_list(shapes)}")
