"""The dates that follow from applying, deciding and building."""

import calendar
from collections.abc import Sequence
from datetime import date, timedelta

from ..base.wording import counted
from ..model.review import Deadline
from ..ordinance.figures import Figure, Figures
from ..rules.rule import link_to
from ..store.journal import EventDate

APPLICATION = "application"
# What starts each clock. The application's date is a fact; the reviewer enters the others.
EVENTS = {
    APPLICATION: "the application",
    "decision": "the decision",
    "inspection": "the start of work or the last inspection",
    "stabilized": "the site is stabilized",
    "stabilized_notice": "notice that the site is stabilized",
    "installed": "the stormwater practices are installed",
    "as_built_notice": "the as-built notice",
}
_SINGULAR = {"days": "day", "years": "year"}
_CLOCKS = (
    ("start_within_years", "Work must start", APPLICATION),
    ("appeal_days", "An appeal must be filed", "decision"),
    ("inspection_interval_days", "Staff must inspect during construction", "inspection"),
    ("stabilized_notice_days", "The permittee must report stabilization", "stabilized"),
    ("stabilized_inspection_days", "Staff must inspect the stabilized site", "stabilized_notice"),
    ("as_built_notice_days", "The permittee must certify the practices as built", "installed"),
    ("as_built_inspection_days", "Staff must inspect the built practices", "as_built_notice"),
)


def deadlines(
    figures: Figures, applied_on: date | None, events: Sequence[EventDate], county: bool | None
) -> tuple[Deadline, ...]:
    starts = {entry.event: entry.when for entry in events} | {APPLICATION: applied_on}
    found = []
    for key, label, event in _CLOCKS:
        figure, start = figures[key], starts.get(event)
        clause, due = figure.clause, due_after(start, figure) if start else None
        rule = f"within {counted(int(figure.value), _SINGULAR[figure.unit])} after {EVENTS[event]}"
        if key == "appeal_days" and county is None:
            rule += ", where the county administers the chapter; elsewhere see 14.16(2)"
        elif key == "appeal_days" and not county:
            clause, due, rule = "14.16(2)", None, "as the municipality's own appeal process provides"
        found.append(Deadline(key, label, clause, link_to(clause), rule, event, start, due))
    return tuple(found)


def due_after(start: date, period: Figure) -> date:
    if period.unit == "days":
        return start + timedelta(days=int(period.value))
    year = start.year + int(period.value)
    return date(year, start.month, min(start.day, calendar.monthrange(year, start.month)[1]))
