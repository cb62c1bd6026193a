"""The dates that follow from applying, deciding, building and stopping work."""

import calendar
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

from ..base.wording import counted
from ..model.cases import Due
from ..model.events import Event, Means, Step
from ..model.review import Deadline
from ..ordinance.figures import Figure, Figures
from ..rules.rule import link_to
from .life import DECISIONS, WORK_SEEN, Life

START, APPEAL, INSPECT = "start_within_years", "appeal_days", "inspection_interval_days"
_COUNTY_TIME = "America/Chicago"
_SINGULAR = {"days": "day", "years": "year"}
# Each figure, what must be done, and the name and the words of what starts its clock.
_CLOCKS = (
    (START, "Work must start", "application", "the application"),
    (APPEAL, "An appeal must be filed", "decision", "the decision"),
    (
        INSPECT,
        "Staff must inspect during construction",
        "inspection",
        "the start of work or the last inspection",
    ),
    (
        "stabilized_notice_days",
        "The permittee must report stabilization",
        "stabilized",
        "the site is stabilized",
    ),
    (
        "stabilized_inspection_days",
        "Staff must inspect the stabilized site",
        "stabilized_notice",
        "notice that the site is stabilized",
    ),
    (
        "as_built_notice_days",
        "The permittee must certify the practices as built",
        "installed",
        "the stormwater practices are installed",
    ),
    (
        "as_built_inspection_days",
        "Staff must inspect the built practices",
        "as_built_notice",
        "the as-built notice",
    ),
)
_STOPPED_BY = {
    Step.STABILIZED: Step.STABILIZED_NOTICE,
    Step.STABILIZED_NOTICE: Step.INSPECTED,
    Step.INSTALLED: Step.AS_BUILT_NOTICE,
    Step.AS_BUILT_NOTICE: Step.INSPECTED,
}
# The second holds only where no notice of the first kind was given.
_HOURS_TO_CORRECT = {
    "correct_told_hours": {Means.PERSONAL, Means.CERTIFIED_MAIL},
    "correct_posted_hours": {Means.POSTED, Means.FAX},
}
CLOCK_FIGURES = (*(key for key, *_ in _CLOCKS), *_HOURS_TO_CORRECT)


def deadlines(
    figures: Figures, applied_on: date | None, life: Life, county: bool | None
) -> tuple[Deadline, ...]:
    """Every clock that a permit has, whether or not it has started or been met."""
    starters = {step.value: life.last(step) for step in _STOPPED_BY}
    starters["decision"] = life.last(*DECISIONS)
    starters["inspection"] = life.last(Step.STARTED, Step.INSPECTED)
    starts = {name: event.when for name, event in starters.items() if event} | {"application": applied_on}
    clocks = []
    for key, label, event, words in _CLOCKS:
        figure, start = (
            inspection_interval(figures, life) if key == INSPECT else figures[key],
            starts.get(event),
        )
        clause, due = figure.clause, due_after(start, figure) if start else None
        rule = f"within {counted(int(figure.value), _SINGULAR[figure.unit])} after {words}"
        if key == APPEAL and county is None:
            rule += ", where the county administers the chapter; elsewhere see 14.16(2)"
        elif key == APPEAL and not county:
            clause, due, rule = "14.16(2)", None, "as the municipality's own appeal process provides"
        clocks.append(Deadline(key, label, clause, link_to(clause), rule, event, start, due))
    return tuple(clocks)


def inspection_interval(figures: Figures, life: Life) -> Figure:
    """The most days between inspections. Staff may set fewer when they approve the plan."""
    days = [event.inspect_every_days for event in life.events if event.inspect_every_days]
    return replace(figures[INSPECT], value=Decimal(days[-1])) if days else figures[INSPECT]


def due_after(start: date, period: Figure) -> date:
    """The date a period of days or years after `start`."""
    if period.unit == "days":
        return start + timedelta(days=int(period.value))
    year = start.year + int(period.value)
    return date(year, start.month, min(start.day, calendar.monthrange(year, start.month)[1]))


def running(figures: Figures, applied_on: date | None, life: Life, county: bool | None) -> tuple[Due, ...]:
    """Each clock that has started and has not been met, the soonest first."""
    dues = [*_unmet_dues(deadlines(figures, applied_on, life, county), life, county)]
    dues += filter(None, [time_to_correct(figures, life.stop_orders)])
    return tuple(sorted(dues, key=lambda due: due.date))


def _unmet_dues(clocks: tuple[Deadline, ...], life: Life, county: bool | None) -> Iterator[Due]:
    for clock in clocks:
        if clock.due is None:
            continue
        if clock.key == APPEAL:
            if (decision := life.last(*DECISIONS)) and not life.after_last(*DECISIONS).last(Step.APPEALED):
                where = "" if county else ", if the county administers the site"
                what = f"Last day to appeal ({decision.step.spec.label.lower()}){where}"
                yield Due(clock.due, clock.clause, what, lapses=True)
        elif not life.has_ended and not _is_met(clock, life):
            yield Due(clock.due, clock.clause, clock.label)


def _is_met(clock: Deadline, life: Life) -> bool:
    if clock.key == START:
        return life.last(*WORK_SEEN) is not None
    if clock.key == INSPECT:  # a visit to a site that has no permit yet starts nothing
        return life.is_stable or not (life.approval or life.last(*WORK_SEEN))
    return bool(life.since(life.last(Step(clock.event)), _STOPPED_BY[Step(clock.event)]))


def time_to_correct(figures: Figures, orders: list[Event]) -> Due | None:
    """When a stop work order must be obeyed by, from the first notice of the kind that counts.

    The chapter gives e-mail no clock.
    """
    for key, means in _HOURS_TO_CORRECT.items():
        if notices := [order for order in orders if means.intersection(order.means)]:
            first, figure = min(notices, key=lambda order: (order.when, order.at or "24")), figures[key]
            zone = ZoneInfo(_COUNTY_TIME)
            start = datetime.combine(first.when, time.fromisoformat(first.at or "12:00"), zone)
            end = (start.astimezone(UTC) + timedelta(hours=float(figure))).astimezone(zone)
            what = f"The noncompliance must be corrected, {counted(int(figure.value), 'hour')} after notice"
            return Due(end.date(), figure.clause, what, f"{end:%H:%M}" if first.at else "")
    return None


def enforcement_cautions(figures: Figures, life: Life) -> Iterator[str]:
    """What staff should know while a stop work order stands."""
    if not life.stop_orders:
        return
    yield "Check the written order against 14.18(1)(b), since our copy has lost what it must say."
    due, appeal = time_to_correct(figures, life.stop_orders), life.appeal
    if due is None:
        yield (
            "Notice by e-mail alone starts no clock under 14.18(2). Record notice by another means to "
            "start one."
        )
    elif appeal and (appeal.when, appeal.at) <= (due.date, due.at or "24"):
        is_sure = appeal.when < due.date or (appeal.at and due.at)
        lead = "The appeal came in time, so" if is_sure else "If the appeal came before that time ran out,"
        yield (
            f"{lead} the office may act only against an imminent hazard, or to prevent injury or damage off "
            "the site (14.18(4))."
        )
