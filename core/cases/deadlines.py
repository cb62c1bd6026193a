"""The dates that follow from applying, deciding, building and stopping work."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, time
from decimal import Decimal

from ..base.formatting import format_count, format_date
from ..model.case_state import CaseState, Order, Permit
from ..model.cases import LetterSent, RunningDeadline
from ..model.events import Event, format_moment
from ..model.review import Deadline
from ..model.steps import NoticeMethod, Step
from ..ordinance.day_count import DayCount
from ..ordinance.figures import Figure, Figures
from ..rules.rule import clause_link

START_FIGURE = "start_within_years"
APPEAL_FIGURE = "appeal_days"
INSPECTION_FIGURE = "inspection_interval_days"
_MUST = {
    START_FIGURE: "Work must start",
    APPEAL_FIGURE: "An appeal must be filed",
    INSPECTION_FIGURE: "Staff must inspect during construction",
    "stabilized_notice_days": "The permittee must report stabilization",
    "stabilized_inspection_days": "Staff must inspect the stabilized site",
    "as_built_notice_days": "The permittee must certify the practices as built",
    "as_built_inspection_days": "Staff must inspect the built practices",
}
# The name and the words of what starts each clock.
_STARTS = {
    START_FIGURE: ("application", "the application"),
    APPEAL_FIGURE: ("decision", "the decision"),
    INSPECTION_FIGURE: ("inspection", "the start of work or the last inspection"),
    "stabilized_notice_days": ("stabilized", "the site is stabilized"),
    "stabilized_inspection_days": ("stabilized_notice", "notice that the site is stabilized"),
    "as_built_notice_days": ("installed", "the stormwater practices are installed"),
    "as_built_inspection_days": ("as_built_notice", "the as-built notice"),
}
# The second holds only where no notice of the first kind was given.
_HOURS_TO_CORRECT = {
    "correct_told_hours": {NoticeMethod.PERSONAL, NoticeMethod.CERTIFIED_MAIL},
    "correct_posted_hours": {NoticeMethod.POSTED, NoticeMethod.FAX},
}
_EXPIRY_FIGURES = ("application_unanswered_years", "application_years", "permit_years")
CLOCK_FIGURES = (*_STARTS, *_HOURS_TO_CORRECT, *_EXPIRY_FIGURES)


def all_deadlines(
    figures: Figures, applied_on: date | None, state: CaseState, county: bool | None, days: DayCount
) -> tuple[Deadline, ...]:
    """Every clock that a permit has, whether or not it has started or been met."""
    starters = {
        "decision": state.decisions[-1] if state.decisions else None,
        "inspection": state.last_visit,
        "stabilized": state.stabilization.done,
        "stabilized_notice": state.stabilization.notice,
        "installed": state.as_built.done,
        "as_built_notice": state.as_built.notice,
    }
    starts = {name: event.when for name, event in starters.items() if event} | {"application": applied_on}
    clocks = []
    for key, (event, words) in _STARTS.items():
        figure = inspection_interval(figures, state) if key == INSPECTION_FIGURE else figures[key]
        start = starts.get(event)
        clause, due = figure.clause, days.last_day(start, figure) if start else None
        rule = f"within {format_count(int(figure.value), figure.unit.removesuffix('s'))} after {words}"
        if key == APPEAL_FIGURE and county is None:
            rule += ", where the county administers the chapter; elsewhere see 14.16(2)"
        elif key == APPEAL_FIGURE and not county:
            clause, due, rule = "14.16(2)", None, "as the municipality's own appeal process provides"
        clocks.append(Deadline(key, _MUST[key], clause, clause_link(clause), rule, event, start, due))
    return tuple(clocks)


def inspection_interval(figures: Figures, state: CaseState) -> Figure:
    """The most days between inspections. Staff may set fewer when they approve the plan."""
    days, figure = state.permit.inspect_every_days if state.permit else None, figures[INSPECTION_FIGURE]
    return replace(figure, value=Decimal(days)) if days else figure


def permit_expiration(figures: Figures, permit: Permit, days: DayCount) -> date | None:
    """When a permit expires: as the reviewer set it, or by the 2017 edition. A stormwater permit does not."""
    terms = permit.approval.approved
    if permit.expires_on or (terms and terms.permits == ("stormwater",)):
        return permit.expires_on
    return min(days.last_day(permit.issued.when, figures["permit_years"]), permit.stabilize_by or date.max)


def case_deadlines(
    figures: Figures,
    applied_on: date | None,
    state: CaseState,
    county: bool | None,
    days: DayCount,
    notice: LetterSent | None = None,
) -> list[RunningDeadline]:
    """Each clock that has started, met or not, the soonest first. `notice` is a letter with no answer yet."""
    dues = [
        *_permit_deadlines(figures, applied_on, state, days),
        *_application_deadlines(figures, state, days, notice),
    ]
    dues = [replace(due, is_met=True) for due in dues] if state.has_ended else dues
    dues += _enforcement_deadlines(figures, state, days)
    dues += _appeal_deadlines(figures, state, county, days)
    return sorted({due.key: due for due in dues}.values(), key=lambda due: due.date)


def _permit_deadlines(
    figures: Figures, applied_on: date | None, state: CaseState, days: DayCount
) -> Iterator[RunningDeadline]:
    stabilization, as_built = state.stabilization, state.as_built
    met_by = {
        START_FIGURE: state.started,
        # A visit to a site that has no permit yet starts nothing.
        INSPECTION_FIGURE: state.is_stabilized or not (state.permit or state.started),
        "stabilized_notice_days": stabilization.notice or stabilization.is_passed,
        "stabilized_inspection_days": stabilization.inspection,
        "as_built_notice_days": as_built.notice,
        "as_built_inspection_days": as_built.inspection,
    }
    for clock in all_deadlines(figures, applied_on, state, True, days):
        if clock.due and clock.key in met_by:
            is_met = bool(met_by[clock.key])
            yield RunningDeadline(clock.due, clock.clause, clock.label, key=clock.key, is_met=is_met)
    if state.permit and (expires_on := permit_expiration(figures, state.permit, days)):
        awaits_staff = stabilization.notice and not stabilization.inspection
        is_met = bool(state.permit.ended or state.is_stabilized or awaits_staff)
        clause = figures["permit_years"].clause
        yield RunningDeadline(expires_on, clause, "The permit expires", key="permit", is_met=is_met)


def _enforcement_deadlines(figures: Figures, state: CaseState, days: DayCount) -> Iterator[RunningDeadline]:
    """Follow-ups and corrections. They run for what is found after the case has ended, too."""
    for visit in (visit for visit in state.inspections if visit.event.found_problems):
        seen_on = visit.event.when
        day = visit.event.correct_by or days.last_day(seen_on, inspection_interval(figures, state))
        what = f"Staff must follow up on the problems found on {format_date(seen_on)}"
        is_met = bool(visit.follow_up or (state.ended and state.ended.when >= seen_on))
        yield RunningDeadline(day, "14.10(5)", what, key=f"follow {seen_on} {day}", is_met=is_met)
    for order in state.orders:
        if due := correction_deadline(figures, order.notices, days):
            what = f"{due.what} (order of {format_moment(order.given.moment)})"
            yield replace(due, what=what, key=f"correct {order.given.moment}", is_met=bool(order.lifted_by))


def _application_deadlines(
    figures: Figures, state: CaseState, days: DayCount, notice: LetterSent | None
) -> Iterator[RunningDeadline]:
    if not (pending := state.pending):
        return
    if notice and notice.reply_by:
        what = f"The applicant is asked to answer the letter of {format_date(notice.sent_on)}"
        yield RunningDeadline(notice.reply_by, "14.10(3)", what, key="reply")
    starts = {
        "application_years": pending.applied_on,
        "application_unanswered_years": notice.sent_on if notice and notice.is_deficiency else None,
    }
    if ends := [days.last_day(start, figures[key]) for key, start in starts.items() if start]:
        what = f"The application{' for a revision' if pending.is_revision else ''} expires"
        yield RunningDeadline(min(ends), figures["application_years"].clause, what, key="application")


def _appeal_deadlines(
    figures: Figures, state: CaseState, county: bool | None, days: DayCount
) -> Iterator[RunningDeadline]:
    figure, appealed = figures[APPEAL_FIGURE], [appeal.against for appeal in state.appeals]
    for decision in state.decisions if county is not False else ():
        label = decision.step.spec.label.lower()
        label += f" {format_moment(decision.moment)}" if decision.step is Step.STOP_WORK else ""
        what = f"Last day to appeal ({label}){'' if county else ', if the county administers the site'}"
        due, key = days.last_day(decision.when, figure), f"appeal {decision.step} {decision.moment}"
        yield RunningDeadline(due, figure.clause, what, lapses=True, key=key, is_met=decision in appealed)


def correction_deadline(figures: Figures, notices: Sequence[Event], days: DayCount) -> RunningDeadline | None:
    """When a stop work order must be obeyed by, from the first notice of the kind that counts.

    The chapter gives e-mail no clock.
    """
    for key, means in _HOURS_TO_CORRECT.items():
        if timed := [notice for notice in notices if means.intersection(notice.means)]:
            first, figure = min(timed, key=lambda notice: (notice.when, notice.at or "24")), figures[key]
            end = days.end_of_hours(first.when, time.fromisoformat(first.at or "12:00"), figure)
            hours = format_count(int(figure.value), "hour")
            what = f"The noncompliance must be corrected, {hours} after notice"
            return RunningDeadline(end.date(), figure.clause, what, f"{end:%H:%M}" if first.at else "")
    return None


def enforcement_cautions(figures: Figures, state: CaseState, days: DayCount) -> Iterator[str]:
    """What staff should know of each stop work order that stands."""
    for order in state.standing_orders:
        named = f"The order of {format_moment(order.given.moment)}: " if state.standing_orders[1:] else ""
        yield from (named + words for words in _order_cautions(figures, order, state, days))


def _order_cautions(figures: Figures, order: Order, state: CaseState, days: DayCount) -> Iterator[str]:
    due = correction_deadline(figures, order.notices, days)
    appeal = next((appeal.filed for appeal in state.open_appeals if appeal.against in order.notices), None)
    if due is None:
        yield "Notice by e-mail alone starts no clock under 14.18(2). Record notice by another means as well."
    elif appeal and (appeal.when, appeal.at) <= (due.date, due.at or "24"):
        is_sure = appeal.when < due.date or (appeal.at and due.at)
        start = "The appeal came in time, so" if is_sure else "If the appeal came before that time ran out,"
        yield (
            f"{start} the office may act only against an imminent hazard, or to prevent injury or damage off "
            "the site (14.18(4))."
        )
