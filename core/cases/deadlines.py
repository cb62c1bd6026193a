"""The dates that follow from applying, deciding, building and stopping work."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, time
from decimal import Decimal

from ..base.formatting import format_count
from ..model.cases import RunningDeadline
from ..model.events import Event
from ..model.review import Deadline
from ..model.steps import NoticeMethod, Step
from ..ordinance.day_count import BY_STATUTE, DayCount
from ..ordinance.figures import Figure, Figures
from ..rules.rule import clause_link
from .state import DECISION_STEPS, WORK_STEPS, CaseState

START_FIGURE = "start_within_years"
APPEAL_FIGURE = "appeal_days"
INSPECTION_FIGURE = "inspection_interval_days"
_SINGULAR = {"days": "day", "years": "year"}
# Each figure, what must be done, and the name and the words of what starts its clock.
_CLOCKS = (
    (START_FIGURE, "Work must start", "application", "the application"),
    (APPEAL_FIGURE, "An appeal must be filed", "decision", "the decision"),
    (
        INSPECTION_FIGURE,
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
    "correct_told_hours": {NoticeMethod.PERSONAL, NoticeMethod.CERTIFIED_MAIL},
    "correct_posted_hours": {NoticeMethod.POSTED, NoticeMethod.FAX},
}
CLOCK_FIGURES = (*(key for key, *_ in _CLOCKS), *_HOURS_TO_CORRECT)


def all_deadlines(
    figures: Figures,
    applied_on: date | None,
    state: CaseState,
    county: bool | None,
    days: DayCount = BY_STATUTE,
) -> tuple[Deadline, ...]:
    """Every clock that a permit has, whether or not it has started or been met."""
    starters = {step.value: state.last(step) for step in _STOPPED_BY}
    starters["decision"] = state.last(*DECISION_STEPS)
    starters["inspection"] = state.last(Step.STARTED, Step.INSPECTED)
    starts = {name: event.when for name, event in starters.items() if event} | {"application": applied_on}
    clocks = []
    for key, label, event, words in _CLOCKS:
        figure = inspection_interval(figures, state) if key == INSPECTION_FIGURE else figures[key]
        start = starts.get(event)
        clause, due = figure.clause, days.last_day(start, figure) if start else None
        rule = f"within {format_count(int(figure.value), _SINGULAR[figure.unit])} after {words}"
        if key == APPEAL_FIGURE and county is None:
            rule += ", where the county administers the chapter; elsewhere see 14.16(2)"
        elif key == APPEAL_FIGURE and not county:
            clause, due, rule = "14.16(2)", None, "as the municipality's own appeal process provides"
        clocks.append(Deadline(key, label, clause, clause_link(clause), rule, event, start, due))
    return tuple(clocks)


def inspection_interval(figures: Figures, state: CaseState) -> Figure:
    """The most days between inspections. Staff may set fewer when they approve the plan."""
    days = [event.inspect_every_days for event in state.events if event.inspect_every_days]
    figure = figures[INSPECTION_FIGURE]
    return replace(figure, value=Decimal(days[-1])) if days else figure


def due_after(start: date, period: Figure, days: DayCount = BY_STATUTE) -> date:
    return days.last_day(start, period)


def permit_expiration(figures: Figures, issued_on: date, stabilize_by: date | None, days: DayCount) -> date:
    """When an erosion control permit expires, by the 2017 edition. `stabilize_by` is its plan's date."""
    return min(days.last_day(issued_on, figures["permit_years"]), stabilize_by or date.max)


def running_deadlines(
    figures: Figures, applied_on: date | None, state: CaseState, county: bool | None
) -> tuple[RunningDeadline, ...]:
    """Each clock that has started and has not been met, the soonest first."""
    dues = [*_unmet_dues(all_deadlines(figures, applied_on, state, county), state, county)]
    dues += filter(None, [correction_deadline(figures, state.stop_orders)])
    return tuple(sorted(dues, key=lambda due: due.date))


def _unmet_dues(
    clocks: tuple[Deadline, ...], state: CaseState, county: bool | None
) -> Iterator[RunningDeadline]:
    for clock in clocks:
        if clock.due is None:
            continue
        if clock.key == APPEAL_FIGURE:
            decision = state.last(*DECISION_STEPS)
            if decision and not state.after_last(*DECISION_STEPS).last(Step.APPEALED):
                where = "" if county else ", if the county administers the site"
                what = f"Last day to appeal ({decision.step.spec.label.lower()}){where}"
                yield RunningDeadline(clock.due, clock.clause, what, lapses=True)
        elif not state.has_ended and not _is_met(clock, state):
            yield RunningDeadline(clock.due, clock.clause, clock.label)


def _is_met(clock: Deadline, state: CaseState) -> bool:
    if clock.key == START_FIGURE:
        return state.last(*WORK_STEPS) is not None
    if clock.key == INSPECTION_FIGURE:  # a visit to a site that has no permit yet starts nothing
        return state.is_stabilized or not (state.approval or state.last(*WORK_STEPS))
    return bool(state.since(state.last(Step(clock.event)), _STOPPED_BY[Step(clock.event)]))


def correction_deadline(
    figures: Figures, orders: Sequence[Event], days: DayCount = BY_STATUTE
) -> RunningDeadline | None:
    """When a stop work order must be obeyed by, from the first notice of the kind that counts.

    The chapter gives e-mail no clock.
    """
    for key, means in _HOURS_TO_CORRECT.items():
        if notices := [order for order in orders if means.intersection(order.means)]:
            first, figure = min(notices, key=lambda order: (order.when, order.at or "24")), figures[key]
            end = days.end_of_hours(first.when, time.fromisoformat(first.at or "12:00"), figure)
            hours = format_count(int(figure.value), "hour")
            what = f"The noncompliance must be corrected, {hours} after notice"
            return RunningDeadline(end.date(), figure.clause, what, f"{end:%H:%M}" if first.at else "")
    return None


def enforcement_cautions(figures: Figures, state: CaseState) -> Iterator[str]:
    """What staff should know while a stop work order stands."""
    if not state.stop_orders:
        return
    yield "Check the written order against 14.18(1)(b), since our copy has lost what it must say."
    due, appeal = correction_deadline(figures, state.stop_orders), state.appeal
    if due is None:
        yield (
            "Notice by e-mail alone starts no clock under 14.18(2). Record notice by another means to "
            "start one."
        )
    elif appeal and (appeal.when, appeal.at) <= (due.date, due.at or "24"):
        is_sure = appeal.when < due.date or (appeal.at and due.at)
        start = "The appeal came in time, so" if is_sure else "If the appeal came before that time ran out,"
        yield (
            f"{start} the office may act only against an imminent hazard, or to prevent injury or damage off "
            "the site (14.18(4))."
        )
