"""A case's events in order, and what follows from them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal

from ..base.wording import sentence
from ..model.cases import Stage
from ..model.entries import Withdrawal
from ..model.events import Event, Step
from ..model.findings import Decision
from ..store.journal import Journal
from ..store.migrations import migrate_typed_dates
from .lookup import rule_named

WORK_SEEN = (Step.STARTED, Step.STABILIZED, Step.STABILIZED_NOTICE, Step.INSTALLED, Step.AS_BUILT_NOTICE)
ENDINGS = (Step.CLOSED, Step.NOT_BUILT)
CORRECTIONS = (Step.CORRECTED, Step.CORRECTED_BY_OFFICE)
DECISIONS = (Step.ISSUED, Step.DENIED, Step.DECIDED, Step.VARIED, Step.AMENDED, Step.STOP_WORK)


def events_in(journal: Journal) -> tuple[dict[str, Event], tuple[str, ...]]:
    """Every event by its entry's name, and the names of those that no longer stand."""
    events, withdrawn = migrate_typed_dates(journal)
    for name, entry in journal.entries.items():
        if isinstance(entry, Event):
            events[name] = entry
        elif isinstance(entry, Withdrawal):
            withdrawn.append(entry.entry)
        elif isinstance(entry, Decision) and entry.terms:
            title = f"{rule.title}, {rule.clause}: " if (rule := rule_named(entry.rule)) else ""
            events[name] = Event(
                Step.VARIED, entry.made_on, entry.name, reason=sentence(title + entry.reason)
            )
    return events, tuple(withdrawn)


@dataclass(frozen=True)
class Life:
    """A case's events, and the state that follows from them."""

    events: tuple[Event, ...] = ()  # those that stand: by date, and within a day as they were entered

    @classmethod
    def of(cls, events: Mapping[str, Event], withdrawn: Collection[str]) -> "Life":
        """The state from events by their entries' names, less those that were withdrawn."""
        standing = sorted((event.when, name) for name, event in events.items() if name not in withdrawn)
        return cls(tuple(events[name] for _, name in standing))

    def all(self, *steps: Step) -> list[Event]:
        """The events of those kinds."""
        return [event for event in self.events if event.step in steps]

    def last(self, *steps: Step) -> Event | None:
        return next(reversed(self.all(*steps)), None)

    def after_last(self, *steps: Step) -> "Life":
        """The events after the last of those kinds; all of them, where there is none."""
        places = [place for place, event in enumerate(self.events, 1) if event.step in steps]
        return Life(self.events[max(places, default=0) :])

    def since(self, start: Event | None, step: Step) -> list[Event]:
        """The events of a kind on the day of `start` or later, in whatever order they were entered."""
        return [event for event in self.all(step) if start and event.when >= start.when]

    def total(self, step: Step) -> Decimal | None:
        """The sum of the amounts of the events of a kind. None where one of them gives no amount."""
        amounts = [event.amount for event in self.all(step)]
        return None if None in amounts else sum(filter(None, amounts), Decimal(0))

    @property
    def approval(self) -> Event | None:
        """The event that last issued or amended the permit."""
        return self.last(Step.ISSUED, Step.AMENDED)

    @property
    def stop_orders(self) -> list[Event]:
        """Each notice of noncompliance that has not been corrected."""
        return self.after_last(*CORRECTIONS, *ENDINGS).all(Step.STOP_WORK)

    @property
    def appeal(self) -> Event | None:
        """The appeal that is not yet decided, if any."""
        return self.after_last(Step.APPEAL_DECIDED).last(Step.APPEALED)

    @property
    def has_ended(self) -> bool:
        """Whether the case was closed, dropped or denied, and not taken up again."""
        last = self.last(*ENDINGS, Step.DENIED, Step.ISSUED, Step.STARTED)
        return last is not None and last.step in (*ENDINGS, Step.DENIED)

    @property
    def is_stable(self) -> bool:
        """Whether staff have found nothing wrong with the stabilized site, and work has not begun again."""
        since_start = self.after_last(Step.STARTED)
        inspections = self.since(since_start.last(Step.STABILIZED_NOTICE), Step.INSPECTED)
        return bool(inspections) and not inspections[-1].found_problems

    @property
    def stage(self) -> Stage | None:
        """The stage that the events put the case in. None while it is still the review that tells."""
        if self.stop_orders:
            return Stage.STOP_WORK
        if self.appeal:
            return Stage.APPEALED
        if self.has_ended:
            return Stage.CLOSED if self.after_last(Step.DENIED).last(*ENDINGS) else Stage.DENIED
        if self.is_stable:
            return Stage.STABILIZED
        if self.last(*WORK_SEEN):
            return Stage.CONSTRUCTION
        return Stage.ISSUED if self.approval else None


def life_in(journal: Journal) -> Life:
    return Life.of(*events_in(journal))
