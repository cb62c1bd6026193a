"""The kinds of entry in a journal, beside decisions, events and the reviewer's own comments."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date

from .findings import Action, Decision, Status
from .review import CheckMark


@dataclass(frozen=True)
class ChecklistMark:
    key: str
    mark: CheckMark
    name: str
    made_on: date
    reason: str
    shown_by: str  # the layers that showed the item when it was marked


@dataclass(frozen=True)
class TypedDate:
    """A date that was typed in the first release, which had no events."""

    event: str
    when: date | None
    name: str


@dataclass(frozen=True)
class CommentNumber:
    key: str
    number: int
    title: str
    clause: str
    declared: tuple[str, ...] = ()  # the applicant's figures that it was about


@dataclass(frozen=True)
class CommentNumbers:
    """The numbers that a letter gave its comments, or the date by which it asked for an answer."""

    numbers: tuple[CommentNumber, ...]
    letter: str = ""  # its file's name, without the ending
    reply_by: date | None = None


@dataclass(frozen=True)
class Restatement:
    """Another version has reviewed the same plan, so decisions that rested on `was` now rest on `now`."""

    rule: str
    was: Mapping[str, str]
    now: Mapping[str, str]
    confirmed: Status | None  # the earlier computed result, where the later differs

    def covers(self, decision: Decision) -> bool:
        """Whether the decision is on this finding and rested on `was`."""
        return decision.rule == self.rule and all(
            self.was.get(key, fingerprint) == fingerprint for key, fingerprint in decision.rests_on.items()
        )

    def apply(self, decision: Decision) -> Decision:
        if not self.covers(decision):
            return decision
        status = decision.status or (self.confirmed if decision.action is Action.CONFIRM else None)
        return replace(decision, basis=self.now, status=status)


@dataclass(frozen=True)
class Withdrawal:
    """Takes back an earlier entry, which stays on the record."""

    entry: str  # its name
    name: str
    made_on: date
    reason: str
