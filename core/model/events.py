"""What happens to a case after its review, as the reviewer enters it."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from ..base.formatting import (
    format_count,
    format_date,
    format_limited_list,
    format_list,
    format_money,
    format_sentence,
)
from ..base.parsing import parse_date, parse_number
from .files import InputFile, document_dates
from .steps import NOTES, NoticeMethod, Purpose, Step

APPROVED_FOLDER = "approved"
ATTACHMENTS_FOLDER = "attachments"


@dataclass(frozen=True)
class RoundTerms:
    """What a round asks for and costs. An event keeps it, since the folder may be reviewed into again."""

    name: str  # of its submission
    plan: str  # a digest of its submitted files
    kept_in: str = ""  # within the folder: a copy of the review as it stood, once it is approved
    applied_on: date | None = None
    permits: tuple[str, ...] = ()  # those that it requires: erosion, stormwater
    fee: Decimal | None = None  # None where an earlier version kept no terms, and the copy is gone
    late_surcharge: Decimal = Decimal(0)  # what work before the permit would add
    is_revision: bool = False  # its fee is that of a significant revision
    start_on: date | None = None  # by the plan's schedule
    stabilize_by: date | None = None
    documents: tuple[InputFile, ...] = ()  # once it is approved


@dataclass(frozen=True)
class Observation:
    """What an inspector saw of one practice or one of the permit's conditions."""

    subject: str
    is_sound: bool
    note: str = ""

    @property
    def verdict(self) -> str:
        return f"{self.subject.rstrip('.')}: {'in order' if self.is_sound else 'a problem'}"


@dataclass(frozen=True)
class Event:
    """Something that happened in a case, as the reviewer entered it."""

    step: Step
    when: date
    name: str  # of who entered it
    made_on: date | None = None
    reason: str = ""
    amount: Decimal | None = None
    party: str = ""
    address: str = ""
    means: tuple[NoticeMethod, ...] = ()
    at: str = ""  # the time of day, as 14:30
    order: str = ""  # the stop work order that it is about, by the `moment` of a notice
    purposes: tuple[Purpose, ...] | None = None  # None where it was stored by a version that never asked
    observations: tuple[Observation, ...] = ()
    found_problems: bool = False
    correct_by: date | None = None
    conditions: tuple[str, ...] = ()  # beside the chapter's own
    inspect_every_days: int | None = None
    start_on: date | None = None
    stabilize_by: date | None = None
    expires_on: date | None = None
    left_open: tuple[str, ...] = ()  # what was open when it was entered
    approved: RoundTerms | None = None
    entered_on: RoundTerms | None = None  # the round that a payment, a denial or an as-built is about
    files: tuple[str, ...] = ()  # within the folder

    @property
    def moment(self) -> str:
        """Its date and any time, as 2026-05-05 14:30."""
        return f"{self.when} {self.at}".strip()

    @property
    def title(self) -> str:
        """Its step and date, as a sentence names it."""
        return f"\u201c{self.step.spec.label}\u201d on {format_date(self.when)}"

    @property
    def details(self) -> tuple[str, ...]:
        """All that it says beside its step and date, in sentences."""
        interval, label_of = self.inspect_every_days, self.step.spec.label_of
        dates = {key: getattr(self, key) for key in ("correct_by", "start_on", "stabilize_by", "expires_on")}
        documents = list(document_dates(self.approved.documents)) if self.approved else []
        clauses = (
            self.at and f"At {format_time(self.at)}",
            self.order and f"{label_of('order')} the order of {format_moment(self.order)}",
            self.amount is not None and format_money(self.amount),
            self.party and f"{label_of('party')}: {', '.join(filter(None, (self.party, self.address)))}",
            self.means and f"Notice by {format_list(means.words for means in self.means)}",
            self.purposes and f"Purpose: {format_list(purpose.words for purpose in self.purposes)}",
            self.found_problems and "Problems were found",
            *(seen.verdict + (seen.note and f" ({seen.note.rstrip('.')})") for seen in self.observations),
            documents and f"It approves {format_limited_list(documents, 4)}",
            *(f"{label_of(key)}: {format_date(day)}" for key, day in dates.items() if day),
            interval and f"Staff inspect at least every {format_count(interval, 'day')}",
            *(f"Condition: {condition}" for condition in self.conditions),
            self.left_open and f"Still open then: {'; '.join(self.left_open)}",
        )
        label = "Reason" if self.left_open else label_of("reason")
        reason = self.reason and (self.reason if label == NOTES else f"{label}: {self.reason}")
        return tuple(format_sentence(words) for words in (*clauses, reason) if words)


def parse_observation(typed: str) -> Observation:
    """An observation typed as "Silt fence: ok" or "Silt fence: problem: down at the inlet"."""
    if not (match := re.fullmatch(r"(.+?)\s*[:=]\s*(ok|problem)\s*(?::(.*))?", typed.strip(), re.I | re.S)):
        raise ValueError('not clear: write it as "Silt fence: ok" or "Silt fence: problem: what is wrong"')
    return Observation(match[1], match[2].lower() == "ok", (match[3] or "").strip())


def parse_dollars(typed: str) -> Decimal:
    try:
        return round(Decimal(str(parse_number(typed))), 2)
    except ArithmeticError:
        raise ValueError("too large") from None


def parse_moment(typed: str) -> str:
    """A typed date, with any time after it, as an event's `moment`."""
    timed = re.fullmatch(
        r"(.+?)(?:,? +(?:at )?|T)(\d\d?(?::\d\d|(?::?\d\d)? ?[ap]\.?(?:m\.?)?))", typed.strip(), re.I
    )
    return f"{parse_date(timed[1])} {parse_time(timed[2])}" if timed else str(parse_date(typed))


def format_moment(moment: str) -> str:
    """ "2026-05-05 14:30" as "May 5, 2026, 2:30 p.m." """
    day, _, at = moment.partition(" ")
    return format_date(date.fromisoformat(day)) + (f", {format_time(at)}" if at else "")


def format_time(at: str) -> str:
    """ "14:30" as "2:30 p.m." """
    hour, minute = map(int, at.split(":"))
    return f"{(hour - 1) % 12 + 1}:{minute:02} {'a.m.' if hour < 12 else 'p.m.'}"


def parse_time(typed: str) -> str:
    """A typed time in the form "14:30". "2:30" could be either half of the day, so it is refused."""
    match = re.fullmatch(r"(\d\d?)(?::?([0-5]\d))? ?(?:([ap])\.?(?:m\.?)?)?", typed.strip().lower())
    if match:
        hour, minute, half = int(match[1]), match[2] or "00", match[3]
        if half and 1 <= hour <= 12:
            return f"{hour % 12 + 12 * (half == 'p'):02}:{minute}"
        if not half and match[2] and len(match[1]) == 2 and hour < 24:
            return f"{hour:02}:{minute}"
    if typed:
        raise ValueError("not a clear time: write it as 2:30 pm or 14:30")
    return ""
