"""Folding a case's events into its state, and finding those that cannot be true."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import TypeVar

from ..base.formatting import format_date, format_sentence
from ..model.case_state import Appeal, Application, CaseState, Inspection, Oddity, Order, Permit, Signoff
from ..model.entries import Withdrawal
from ..model.events import Event, RoundTerms, format_moment
from ..model.findings import Decision
from ..model.steps import (
    APPROVAL_STEPS,
    BUILT_STEPS,
    CORRECTION_STEPS,
    ENDING_STEPS,
    UNAPPROVED_STEPS,
    WORK_STEPS,
    Purpose,
    Step,
)
from ..reviewing.lookup import rule_named
from ..store.journal import Journal
from ..store.migrations import migrate_typed_dates
from .account import build_account, fold_security

T = TypeVar("T")
_PLACE_IN_DAY = {step: place for place, step in enumerate(Step)}
_LAST_STANDS = (*APPROVAL_STEPS, Step.TRANSFERRED)  # where an earlier version stored two on one day
_FURTHER_NOTICE_DAYS = 7  # time enough for certified mail


def journal_events(journal: Journal) -> tuple[dict[str, Event], tuple[str, ...]]:
    """Every event by its entry's name, and the names of those that no longer stand."""
    events, withdrawn = migrate_typed_dates(journal)
    for name, entry in journal.entries.items():
        if isinstance(entry, Event):
            events[name] = entry
        elif isinstance(entry, Withdrawal):
            withdrawn.append(entry.entry)
        elif isinstance(entry, Decision) and entry.terms:
            title = f"{rule.title}, {rule.clause}: " if (rule := rule_named(entry.rule)) else ""
            reason = format_sentence(title + entry.reason)
            events[name] = Event(Step.VARIED, entry.made_on, entry.name, reason=reason)
    return events, tuple(withdrawn)


def case_state(journal: Journal) -> CaseState:
    """The state that one folder's entries give."""
    return fold_events(*journal_events(journal))


def fold_events(
    events: Mapping[str, Event],
    withdrawn: Collection[str] = (),
    latest: RoundTerms | None = None,
    applied_on: date | None = None,
) -> CaseState:
    """A case's state, from its events by their entries' names, its latest round and its first filing date.

    It never refuses. An event that cannot be true is listed among the state's oddities.
    """
    ordered = _in_order([events[name] for name in sorted(events) if name not in withdrawn])
    fold = _Fold(applied_on)
    for event in ordered:
        fold.take(event)
    fold.add_pending(latest)
    state, pending = fold.state, fold.state.pending
    account = build_account(ordered, pending.terms if pending else None)
    oddities = (*state.oddities, *fold_security(ordered)[1])
    return replace(state, events=ordered, account=account, oddities=oddities)


def _in_order(events: Sequence[Event]) -> tuple[Event, ...]:
    """Events by date, kind and content. They come as entered, which settles only what nothing else can."""
    # An earlier version's corrections and inspections are known only by when they were entered.
    unnamed = [event for event in events if event.step in CORRECTION_STEPS and not event.order]
    is_older = unnamed or any(event.step is Step.INSPECTED and event.purposes is None for event in events)

    def sort_key(event: Event) -> tuple[object, ...]:
        if event in unnamed:
            return event.when, _PLACE_IN_DAY[Step.STOP_WORK], False, False
        takes_the_rest = event.amount is None and "amount" in event.step.spec.takes
        follows = bool(event.order) or Purpose.FOLLOW_UP in (event.purposes or ())
        last_stands = is_older or event.step in _LAST_STANDS
        content = () if last_stands else (event.at, event.found_problems, repr(event))
        return event.when, _PLACE_IN_DAY[event.step], takes_the_rest, follows, *content

    return tuple(sorted(events, key=sort_key))


class _Fold:
    """A state that takes in one event at a time."""

    def __init__(self, applied_on: date | None) -> None:
        self.state = CaseState(applied_on=applied_on)
        self._built: Event | None = None  # the first sign that the permit's work was finished
        self._as_built_plans: set[str] = set()
        self._last: tuple[date, Step] | None = None

    def take(self, event: Event) -> None:
        takers: dict[Step, Callable[[Event], None]] = {
            **dict.fromkeys(APPROVAL_STEPS, self._approve),
            **dict.fromkeys(UNAPPROVED_STEPS, self._end_application),
            **dict.fromkeys(WORK_STEPS, self._work),
            **dict.fromkeys(CORRECTION_STEPS, self._lift),
            **dict.fromkeys(ENDING_STEPS, self._end),
            Step.TRANSFERRED: self._transfer,
            Step.INSPECTED: self._inspect,
            Step.STOP_WORK: self._order,
            Step.APPEALED: self._appeal,
            Step.APPEAL_DECIDED: self._decide_appeal,
            Step.AFFIDAVIT_RECORDED: lambda event: self._set(affidavit=event),
            Step.AGREEMENT_RECEIVED: lambda event: self._set(agreement=event),
        }
        if event.step in takers:
            takers[event.step](event)
        is_doubted = any(oddity.event is event for oddity in self.state.oddities)
        if event.step in _LAST_STANDS and (event.when, event.step) == self._last and not is_doubted:
            self._doubt(event, "That day has another, and only one can stand, so withdraw the wrong one")
        self._last = event.when, event.step
        if event.step in (*APPROVAL_STEPS, Step.DENIED, Step.DECIDED, Step.VARIED):
            self._set(decisions=(*self.state.decisions, event))

    def add_pending(self, latest: RoundTerms | None) -> None:
        """Add the latest round as an application, unless it is decided, as built, or predates the close."""
        state = self.state
        plans = {one.terms.plan for one in state.applications if one.terms} | self._as_built_plans
        if latest is None or latest.plan in plans:
            return
        if state.ended and state.ended.step in ENDING_STEPS:
            if (latest.applied_on or date.min) <= state.ended.when:
                return
            self._forget_work()
        self._add_application(latest, None)
        self._set(ended=None)

    def _forget_work(self) -> None:
        """Set aside the work of a permit that has ended, which is not the next one's."""
        self._set(started=None, last_visit=None, stabilization=Signoff(), as_built=Signoff())
        self._built = None

    def _set(self, **changes: object) -> None:
        self.state = replace(self.state, **changes)  # type: ignore[arg-type]

    def _set_permit(self, **changes: object) -> None:
        if permit := self.state.permit:
            self._set(permits=(*self.state.permits[:-1], replace(permit, **changes)))  # type: ignore[arg-type]

    def _doubt(self, event: Event, cause: str) -> None:
        self._set(oddities=(*self.state.oddities, Oddity(event, cause)))

    def _check_filed(self, event: Event, applied_on: date | None) -> None:
        if applied_on and event.when < applied_on:
            self._doubt(event, f"The application was not made until {format_date(applied_on)}")

    def _add_application(self, terms: RoundTerms | None, decision: Event | None) -> None:
        state, own = self.state, terms.applied_on if terms else None
        earlier = state.applications[-1].decision if state.applications else None
        if own and earlier and own >= earlier.when and not state.live_permit:
            self._set(applied_on=own)
        applied_on = own if earlier else state.applied_on or own
        if decision:
            self._check_filed(decision, applied_on or state.applied_on)
        known = (state.applied_on, *(one.terms.applied_on for one in state.applications if one.terms))
        if state.live_permit and own and own < state.live_permit.issued.when and own in known:
            applied_on = None  # a revision often repeats the first application's date
        application = Application(terms, applied_on, state.live_permit is not None, decision)
        self._set(applications=(*state.applications, application))

    def _why_no_permit(self, verb: str) -> str:
        if ended := self.state.permit and self.state.permit.ended:
            return f"The permit ended on {format_date(ended.when)}, so there is none to {verb}"
        return f"No permit had been issued by that day, so there is none to {verb}"

    def _approve(self, event: Event) -> None:
        live, terms = self.state.live_permit, event.approved
        before = live.approval.approved if live else None
        is_same_plan = bool(before and terms and before.plan == terms.plan)
        if event.step is Step.AMENDED and not live:
            self._doubt(event, self._why_no_permit("amend"))
        elif event.step is Step.ISSUED and live and is_same_plan:
            self._doubt(event, f"This plan was approved on {format_date(live.approval.when)}")
        self._add_application(terms, event)
        if live:
            permit = replace(live, amendments=(*live.amendments, event))
        else:
            if self.state.permit:
                self._forget_work()
            elif not self.state.started:  # a look at the site before the permit starts no clock
                self._set(last_visit=None)
            permit = Permit(event)
            self._set(permits=(*self.state.permits, permit), ended=None)
        plan = terms if terms and not is_same_plan else RoundTerms("", "")
        self._set_permit(
            amendments=permit.amendments,
            conditions=tuple(dict.fromkeys((*permit.conditions, *event.conditions))),
            inspect_every_days=event.inspect_every_days or permit.inspect_every_days,
            start_on=event.start_on or plan.start_on or permit.start_on,
            stabilize_by=event.stabilize_by or plan.stabilize_by or permit.stabilize_by,
            expires_on=event.expires_on or permit.expires_on,
        )

    def _end_application(self, event: Event) -> None:
        """Deny, withdraw or expire an application. One to revise a permit leaves the permit as it is."""
        state, terms = self.state, event.entered_on
        same = [one for one in state.applications if terms and one.terms and one.terms.plan == terms.plan]
        if same and (earlier := same[-1].decision) and (earlier.approved or not state.appeals):
            self._doubt(event, f"This application was {same[-1].status} on {format_date(earlier.when)}")
        self._add_application(terms, event)
        if not (state.live_permit or (state.ended and state.ended.step not in UNAPPROVED_STEPS)):
            self._set(ended=event)

    def _transfer(self, event: Event) -> None:
        if not self.state.permit:
            self._doubt(event, self._why_no_permit("transfer"))
        elif event.party:
            self._set_permit(transfer=event)

    def _work(self, event: Event) -> None:
        state = self.state
        if state.ended and (event.step is Step.STARTED or state.ended.step is Step.NOT_BUILT):
            self._set(ended=None)
            self._set_permit(ended=None, is_counted=True)
        self._set(started=state.started or event)
        self._built = self._built or (event if event.step in BUILT_STEPS else None)
        if event.step is Step.STARTED:
            is_under_way = state.started and state.last_visit and not (state.is_stabilized or state.ended)
            self._set(last_visit=state.last_visit if is_under_way else event, stabilization=Signoff())
        elif event.step is Step.STABILIZED:
            self._set(stabilization=Signoff(event))
        elif event.step is Step.INSTALLED:
            self._set(as_built=Signoff(event))
        elif event.step is Step.STABILIZED_NOTICE:
            self._set(stabilization=_with_notice(state.stabilization, event))
        else:
            self._set(as_built=_with_notice(state.as_built, event))
            self._as_built_plans |= {event.entered_on.plan} if event.entered_on else set()

    def _inspect(self, event: Event) -> None:
        state = self.state
        if event.purposes is None:  # the version that stored it took it for all that had been reported
            unstated = tuple(purpose for purpose, work in state.signoffs.items() if work.notice)
        else:
            unstated = state.awaited_purposes[:1]
        purposes = event.purposes or unstated or (Purpose.ROUTINE,)
        follows_all = Purpose.FOLLOW_UP in purposes or not event.purposes
        followed = [
            earlier
            for earlier in state.inspections
            if earlier.needs_follow_up and (follows_all or set(earlier.purposes) <= set(purposes))
        ]
        purposes = tuple(dict.fromkeys((*purposes, *(aim for one in followed for aim in one.purposes))))
        inspections = _updated(state.inspections, followed, follow_up=event)
        self._set(inspections=(*inspections, Inspection(event, purposes)), last_visit=event)
        if Purpose.STABILIZATION in purposes:
            self._set(stabilization=replace(state.stabilization, inspection=event))
        if Purpose.AS_BUILT in purposes:
            self._set(as_built=replace(state.as_built, inspection=event))
        if state.permit and (Purpose.AS_BUILT in purposes or self.state.is_stabilized):
            self._set(started=state.started or event)
            self._built = self._built or event

    def _named_orders(self, event: Event) -> list[Order]:
        """The standing order that an event names, if it does stand."""
        named = [order for order in self.state.standing_orders if order.is_named(event.order)][:1]
        if event.order and not named:
            self._doubt(event, f"No stop work order of {format_moment(event.order)} stood on that day")
        return named

    def _order(self, event: Event) -> None:
        state = self.state
        repeated = [order for order in state.standing_orders if _is_further_notice(event, order)]
        if same := (self._named_orders(event) or repeated)[-1:]:
            notices = tuple(
                sorted((*same[0].notices, event), key=lambda notice: (notice.when, notice.at or "24"))
            )
            self._set(orders=_updated(state.orders, same, notices=notices))
            return
        if any(order.is_named(event.moment) for order in state.standing_orders):
            self._doubt(event, "Another order has the same date, and no time of day tells them apart")
        orders = sorted((*state.orders, Order((event,))), key=lambda order: order.given.moment)
        self._set(orders=tuple(orders), decisions=(*state.decisions, event))

    def _lift(self, event: Event) -> None:
        lifted = self._named_orders(event) if event.order else self.state.standing_orders
        if not (event.order or lifted):
            self._doubt(event, "No stop work order stood on that day")
        elif len(lifted) > 1:
            self._doubt(event, "It does not say which order it lifts, so it is taken to lift them all")
        self._set(orders=_updated(self.state.orders, lifted, lifted_by=event))

    def _appeal(self, event: Event) -> None:
        notices = [one for order in self.state.orders if order.is_named(event.order) for one in order.notices]
        named = [decision for decision in self.state.decisions if decision in notices]
        if event.order and not named:
            self._doubt(
                event, f"No stop work order of {format_moment(event.order)} had been given by that day"
            )
        against = next(reversed(named or self.state.decisions), None)
        self._set(appeals=(*self.state.appeals, Appeal(event, against)))

    def _decide_appeal(self, event: Event) -> None:
        """Decide the appeals against the order that it overturns, or else against the oldest decision."""
        waiting, overturned = self.state.open_appeals, self._named_orders(event)
        if not waiting:
            self._doubt(event, "No appeal was waiting for a decision on that day")
        named = [appeal for appeal in waiting for order in overturned if appeal.against in order.notices]
        decided = named or [appeal for appeal in waiting if appeal.against == waiting[0].against]
        self._set(
            appeals=_updated(self.state.appeals, decided, decision=event),
            orders=_updated(self.state.orders, overturned, lifted_by=event),
        )

    def _end(self, event: Event) -> None:
        state, is_unbuilt = self.state, event.step is Step.NOT_BUILT
        self._check_filed(event, state.applied_on)
        if is_unbuilt and self._built:
            self._doubt(event, f"It was built, as the entry {self._built.title} shows")
        elif state.ended and state.ended.step is event.step and not state.standing_orders:
            self._doubt(event, f"The case had already ended, on {format_date(state.ended.when)}")
        if state.permit:
            is_counted = state.permit.is_counted and not (is_unbuilt and not self._built)
            self._set_permit(ended=state.permit.ended or event, is_counted=is_counted)
        self._set(ended=event, orders=_updated(state.orders, state.standing_orders, lifted_by=event))


def _updated(items: Sequence[T], chosen: Collection[T], **changes: object) -> tuple[T, ...]:
    """The items, with those changes made to the chosen ones."""
    return tuple(replace(item, **changes) if item in chosen else item for item in items)  # type: ignore[type-var]


def _with_notice(work: Signoff, notice: Event) -> Signoff:
    """A notice asks for an inspection, unless staff have passed the work before any notice came."""
    return Signoff(work.done, notice, work.inspection if work.is_passed and not work.notice else None)


def _is_further_notice(event: Event, order: Order) -> bool:
    """Whether it only repeats the order by another means, soon after."""
    used = {means for notice in order.notices for means in notice.means}
    is_soon = (event.when - order.given.when).days <= _FURTHER_NOTICE_DAYS
    return is_soon and event.reason in ("", order.given.reason) and used.isdisjoint(event.means)
