"""A case's events in order, and what follows from them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal

from ..base.formatting import format_sentence
from ..model.cases import CaseStage
from ..model.entries import Withdrawal
from ..model.events import Event, Step
from ..model.findings import Decision
from ..reviewing.lookup import rule_named
from ..store.journal import Journal
from ..store.migrations import migrate_typed_dates

WORK_STEPS = (Step.STARTED, Step.STABILIZED, Step.STABILIZED_NOTICE, Step.INSTALLED, Step.AS_BUILT_NOTICE)
ENDING_STEPS = (Step.CLOSED, Step.NOT_BUILT)
CORRECTION_STEPS = (Step.CORRECTED, Step.CORRECTED_BY_OFFICE)
DECISION_STEPS = (Step.ISSUED, Step.DENIED, Step.DECIDED, Step.VARIED, Step.AMENDED, Step.STOP_WORK)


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


@dataclass(frozen=True)
class CaseState:
    """A case's events, and the state that follows from them."""

    events: tuple[Event, ...] = ()  # those that stand: by date, and within a day as they were entered

    @classmethod
    def from_events(cls, events: Mapping[str, Event], withdrawn: Collection[str]) -> "CaseState":
        """The state from events by their entries' names, less those that were withdrawn."""
        standing = sorted((event.when, name) for name, event in events.items() if name not in withdrawn)
        return cls(tuple(events[name] for _, name in standing))

    def events_of(self, *steps: Step) -> list[Event]:
        return [event for event in self.events if event.step in steps]

    def last(self, *steps: Step) -> Event | None:
        return next(reversed(self.events_of(*steps)), None)

    def after_last(self, *steps: Step) -> "CaseState":
        """The events after the last of those kinds; all of them, where there is none."""
        places = [place for place, event in enumerate(self.events, 1) if event.step in steps]
        return CaseState(self.events[max(places, default=0) :])

    def since(self, start: Event | None, step: Step) -> list[Event]:
        """The events of a kind on the day of `start` or later, in whatever order they were entered."""
        return [event for event in self.events_of(step) if start and event.when >= start.when]

    def total(self, step: Step) -> Decimal | None:
        """The sum of the amounts of the events of a kind. None where one of them gives no amount."""
        amounts = [event.amount for event in self.events_of(step)]
        return None if None in amounts else sum(filter(None, amounts), Decimal(0))

    @property
    def approval(self) -> Event | None:
        """The event that last issued or amended the permit."""
        return self.last(Step.ISSUED, Step.AMENDED)

    @property
    def stop_orders(self) -> list[Event]:
        """Each notice of noncompliance that has not been corrected."""
        return self.after_last(*CORRECTION_STEPS, *ENDING_STEPS).events_of(Step.STOP_WORK)

    @property
    def appeal(self) -> Event | None:
        """The appeal that is not yet decided, if any."""
        return self.after_last(Step.APPEAL_DECIDED).last(Step.APPEALED)

    @property
    def has_ended(self) -> bool:
        """Whether the case was closed, dropped or denied, and not taken up again."""
        last = self.last(*ENDING_STEPS, Step.DENIED, Step.ISSUED, Step.STARTED)
        return last is not None and last.step in (*ENDING_STEPS, Step.DENIED)

    @property
    def is_stabilized(self) -> bool:
        """Whether staff have found nothing wrong with the stabilized site, and work has not begun again."""
        since_start = self.after_last(Step.STARTED)
        inspections = self.since(since_start.last(Step.STABILIZED_NOTICE), Step.INSPECTED)
        return bool(inspections) and not inspections[-1].found_problems

    @property
    def stage(self) -> CaseStage | None:
        """The stage that the events put the case in. None while it is still the review that tells."""
        if self.stop_orders:
            return CaseStage.STOP_WORK
        if self.appeal:
            return CaseStage.APPEALED
        if self.has_ended:
            return CaseStage.CLOSED if self.after_last(Step.DENIED).last(*ENDING_STEPS) else CaseStage.DENIED
        if self.is_stabilized:
            return CaseStage.STABILIZED
        if self.last(*WORK_STEPS):
            return CaseStage.CONSTRUCTION
        return CaseStage.ISSUED if self.approval else None


def case_state(journal: Journal) -> CaseState:
    return CaseState.from_events(*journal_events(journal))
