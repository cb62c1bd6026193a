"""A case in the office's register: its stage, what is due, and what the index keeps of each round."""

import datetime
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

from ..base.formatting import format_date
from ..base.parsing import snake_case
from .events import Event, RoundTerms, format_time

REVISION_WORDS = ("rev", "resub", "amend", "round", "final")  # how the ending of a resubmittal's name begins
_REVISION = re.compile(rf"(?<=\w)_({'|'.join(REVISION_WORDS)}).*")
_REVISION_ENDING = re.compile(r"(_(rev(ised|ision)?|resub[a-z]*|amend[a-z]*|round|final)(_[a-z]|_\d\d?)?)+$")
_PLACEHOLDER = re.compile(
    r"na|no(ne|number)?(yet)?|nil|null|(un|not|notyet)(assigned|known|applicable)|tobe[a-z]+|new|draft|temp|xx"
)


class CaseStage(StrEnum):
    """Where a case stands, the most urgent first."""

    DAMAGED = "damaged"
    STOP_WORK = "stop_work"
    APPEALED = "appealed"
    IN_REVIEW = "in_review"
    LETTER_DUE = "letter_due"
    READY = "ready"
    WAITING = "waiting"
    ISSUED = "issued"
    CONSTRUCTION = "construction"
    STABILIZED = "stabilized"
    NO_PERMIT = "no_permit"
    DENIED = "denied"
    CLOSED = "closed"

    @property
    def label(self) -> str:
        return _STAGE_LABELS[self]


_STAGE_LABELS = {
    CaseStage.DAMAGED: "Cannot be read",
    CaseStage.STOP_WORK: "Under a stop work order",
    CaseStage.APPEALED: "Under appeal",
    CaseStage.IN_REVIEW: "Needs the reviewer's decision",
    CaseStage.LETTER_DUE: "Needs a letter to the applicant",
    CaseStage.READY: "Ready for a decision",
    CaseStage.WAITING: "Waiting on the applicant",
    CaseStage.ISSUED: "Issued, not started",
    CaseStage.CONSTRUCTION: "Under construction",
    CaseStage.STABILIZED: "Stabilized, not closed",
    CaseStage.NO_PERMIT: "Exempt or not triggered",
    CaseStage.DENIED: "Denied",
    CaseStage.CLOSED: "Closed",
}


@dataclass(frozen=True)
class RunningDeadline:
    date: datetime.date
    clause: str
    what: str
    at: str = ""  # the time of day, where the clock runs in hours
    lapses: bool = False  # nobody owes it, so it is never overdue
    key: str = ""  # tells it from the case's other clocks, and stays as its date moves
    is_met: bool = False

    @property
    def is_for_staff(self) -> bool:
        """Whether it is an inspection or a follow-up that the office owes."""
        return "inspection" in self.key or self.key.startswith("follow")

    def runs_on(self, today: datetime.date) -> bool:
        """Whether it is still to be shown on that day."""
        return not (self.lapses and self.date < today)

    @property
    def when(self) -> str:
        return format_date(self.date) + (f", {format_time(self.at)}" if self.at else "")


def deadlines_json(dues: Iterable[RunningDeadline]) -> str:
    return json.dumps([list(vars(due).values()) for due in dues], default=str)


def deadlines_from_json(text: str, today: date = date.min) -> tuple[RunningDeadline, ...]:
    """The deadlines, but for those that have lapsed by that day."""
    dues = (RunningDeadline(date.fromisoformat(when), *rest) for when, *rest in json.loads(text))
    return tuple(due for due in dues if due.runs_on(today))


@dataclass(frozen=True)
class LetterSent:
    """A letter that asked the applicant for something."""

    sent_on: date
    reply_by: date | None  # None where an earlier version did not keep it
    is_deficiency: bool


class Activity(NamedTuple):
    """One thing done in a case that the office counts."""

    when: str  # in ISO form
    what: str
    by: str
    amounts: Mapping[str, float]


@dataclass(frozen=True)
class ListedCase:
    """A case as the register lists it."""

    permit_number: str
    project_name: str
    applicant: str
    parcel_number: str
    site_address: str
    stage: CaseStage
    folder: str  # of its latest round
    rounds: tuple[str, ...]  # every folder, oldest first
    due: tuple[RunningDeadline, ...]  # soonest first
    problem: str = ""  # why it cannot be read
    id: str = ""
    town: str = ""
    reviewer: str = ""
    waiting_on: str = ""  # the office, applicant, permittee or committee
    # These two stay as JSON until they are asked for, so that a long list opens quickly.
    met_json: str = "[]"
    activity_json: str = "[]"
    revision: int = 0  # rises with every event and every review

    @cached_property
    def met(self) -> tuple[RunningDeadline, ...]:
        return deadlines_from_json(self.met_json)

    @cached_property
    def activity(self) -> tuple[Activity, ...]:
        """What was done in it, oldest first."""
        return tuple(map(Activity._make, json.loads(self.activity_json)))

    @property
    def reply_by(self) -> datetime.date | None:
        return next((due.date for due in self.due if due.key == "reply"), None)

    @property
    def title(self) -> str:
        return " ".join(f"{self.permit_number} {self.project_name}".split())

    def as_of(self, today: datetime.date) -> "ListedCase":
        """The case without the deadlines that have lapsed by that day."""
        running = tuple(due for due in self.due if due.runs_on(today))
        return self if running == self.due else replace(self, due=running)

    def is_overdue(self, today: datetime.date) -> bool:
        return any(due.date < today and not due.lapses for due in self.due)

    def matches(self, words: str) -> bool:
        """Whether every word is somewhere in the case's names, place or stage, whatever the punctuation."""
        if not words:
            return True
        place = self.parcel_number, self.site_address, self.town
        fields = self.title, self.applicant, *place, self.reviewer, self.stage.label
        text = " ".join(map(_alphanumeric, fields))
        return all(_alphanumeric(word) in text for word in words.split())


def _alphanumeric(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


@dataclass(frozen=True)
class Round:
    """What the register's index keeps of one review."""

    folder: str
    title: str
    problem: str = ""  # why it cannot be read
    permit_number: str = ""
    applicant: str = ""
    parcel_number: str = ""
    site_address: str = ""
    plan: str = ""  # a digest of the submitted files
    follows: str = ""  # the same, of the round that it was compared with
    reviewed_at: str = ""
    applied_on: date | None = None
    stage: CaseStage = CaseStage.DAMAGED  # as far as the review alone tells
    needs_permit: bool = True  # or may
    county: bool | None = None
    periods: Mapping[str, Decimal] = field(default_factory=dict)  # those that differ from the county's
    identity: "RoundLinks | None" = None
    terms: RoundTerms | None = None
    events: Mapping[str, Event] = field(default_factory=dict)
    withdrawn: tuple[str, ...] = ()
    town: str = ""
    reviewer: str = ""  # who made its latest entry
    letter: LetterSent | None = None  # that still awaits an answer
    counts_by_statute: bool = True
    holidays: tuple[date, ...] = ()

    @property
    def links(self) -> "RoundLinks":
        """What ties it to other rounds. One that cannot be read has no ties."""
        return self.identity or RoundLinks(self.folder)


@dataclass(frozen=True)
class CaseLink:
    """An entry that keeps a round's id, and may say that some rounds are or are not one case with others."""

    own: str  # the id of the round whose folder holds it
    ours: tuple[str, ...] = ()
    theirs: tuple[str, ...] = ()
    is_joined: bool = False
    our_events: tuple[str, ...] = ()  # where a case was parted: the entries that each side keeps
    their_events: tuple[str, ...] = ()
    name: str = ""
    made_on: date | None = None
    reason: str = ""


@dataclass(frozen=True)
class RoundLinks:
    """All that tells which case a round belongs to."""

    folder: str
    id: str = ""  # given at the folder's first review. It begins with that time, as entries' names do
    typed_number: str = ""
    number: str = ""  # its key; empty for a placeholder
    plan: str = ""
    follows: str = ""
    title: str = ""  # as the application gives it
    applicant: str = ""
    ground: str = ""  # the site as WKT, if it is on the map
    parcels: tuple[str, ...] = ()
    applied_on: date | None = None
    first_entry: str = ""  # two rounds share it once entries are carried from one to the other
    closing: str = ""  # the name of the entry that closed the case
    closed_on: date | None = None
    settled: Mapping[str, CaseLink] = field(default_factory=dict)  # by entry name
    was_grouped_loosely: bool = False  # made by a version that joined rounds by their numbers alone

    @property
    def description(self) -> str:
        words = f"{self.typed_number} {self.title or PurePath(self.folder).name}".strip()
        return f"{words} ({self.applicant})" if self.applicant else words

    def closed_before(self, other: "RoundLinks") -> bool:
        """Whether this round closed its case before the other was applied for or first reviewed."""
        if self.closed_on is None or self.closing == other.closing:
            return False
        return other.id[:15] > self.closing[:15] or (other.applied_on or date.min) > self.closed_on


def permit_number_key(permit_number: str | None) -> str:
    """A number's runs of letters and of digits, less an ending such as "rev 2". Empty for a placeholder."""
    parts = re.findall(r"\d+|[^\W\d_]+", snake_case(permit_number or ""))
    key, whole, digits = "_".join(parts), "".join(parts), "".join(filter(str.isdigit, parts))
    is_unfilled = "?" in (permit_number or "") or re.search(r"(^|_)(t_?b_?[adc]|pending|xxx+)(_|$)", key)
    if is_unfilled or _PLACEHOLDER.fullmatch(whole) or (digits and not digits.strip("0")):
        return ""
    stem = _REVISION_ENDING.sub("", key)
    return key if re.fullmatch(r"(19|20)\d\d", stem) else stem


def loose_number_key(permit_number: str) -> str:
    """A key that look-alike numbers share, by which version 0.2 joined rounds."""
    return _REVISION.sub("", snake_case(permit_number)).replace("_", "")
