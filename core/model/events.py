"""What happens to a case after its review. Each step is declared once, here, for every form."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import StrEnum

from ..base.formatting import format_count, format_list, format_money, format_sentence

APPROVED_FOLDER = "approved"
ATTACHMENTS_FOLDER = "attachments"
_NOTES = "Notes"


class Step(StrEnum):
    """A kind of event."""

    FEE_PAID = "fee_paid"
    SECURITY_REQUIRED = "security_required"
    SECURITY_RECEIVED = "security_received"
    AFFIDAVIT_RECORDED = "affidavit_recorded"
    AGREEMENT_RECEIVED = "agreement_received"
    ISSUED = "issued"
    DENIED = "denied"
    DECIDED = "decided"
    VARIED = "varied"  # follows from a variance, and is never entered by itself
    STARTED = "started"
    INSPECTED = "inspected"
    STABILIZED = "stabilized"
    STABILIZED_NOTICE = "stabilized_notice"
    INSTALLED = "installed"
    AS_BUILT_NOTICE = "as_built_notice"
    AMENDED = "amended"
    TRANSFERRED = "transferred"
    STOP_WORK = "stop_work"
    CORRECTED = "corrected"
    CORRECTED_BY_OFFICE = "corrected_by_office"
    APPEALED = "appealed"
    APPEAL_DECIDED = "appeal_decided"
    SECURITY_RELEASED = "security_released"
    CLOSED = "closed"
    NOT_BUILT = "not_built"

    @property
    def spec(self) -> "StepSpec":
        return STEPS[self]


class NoticeMethod(StrEnum):
    """How notice of a stop work order was given."""

    POSTED = "posted"
    PERSONAL = "personal"
    CERTIFIED_MAIL = "certified_mail"
    FAX = "fax"
    EMAIL = "email"

    @property
    def words(self) -> str:
        return {
            NoticeMethod.POSTED: "posting on the site",
            NoticeMethod.PERSONAL: "personal communication",
            NoticeMethod.CERTIFIED_MAIL: "certified mail",
            NoticeMethod.FAX: "fax",
            NoticeMethod.EMAIL: "e-mail",
        }[self]


@dataclass(frozen=True)
class StepSpec:
    """A kind of event's label and clause, and the fields that its form has."""

    label: str
    clause: str = ""
    takes: tuple[str, ...] = ()  # the fields of an Event that it may have, beside a reason and files
    reason: str = _NOTES  # what its reason is called
    needs_reason: bool = False
    party: str = ""  # what its party is called


_SUM = ("amount",)
STEPS = {
    Step.FEE_PAID: StepSpec("Fee paid", "14.15", _SUM),
    Step.SECURITY_REQUIRED: StepSpec("Financial security required", "14.10(2)", _SUM),
    Step.SECURITY_RECEIVED: StepSpec("Financial security received", "14.10(2)", _SUM),
    Step.AFFIDAVIT_RECORDED: StepSpec("Affidavit recorded", "14.10(3)(d)", reason="Document number"),
    Step.AGREEMENT_RECEIVED: StepSpec("Maintenance agreement received", "14.10(2)"),
    Step.ISSUED: StepSpec("Permit issued", "14.10(3)(e)", ("conditions", "inspect_every_days")),
    Step.DENIED: StepSpec("Permit denied", reason="Reasons", needs_reason=True),
    Step.DECIDED: StepSpec("Decision made", reason="What was decided"),
    Step.VARIED: StepSpec("Variance granted", "14.17"),
    Step.STARTED: StepSpec("Work started", "14.10(8)(a)"),
    Step.INSPECTED: StepSpec("Site inspected", "14.10(5)", ("found_problems",), "What was seen"),
    Step.STABILIZED: StepSpec("Site stabilized", "14.10(5)(c)"),
    Step.STABILIZED_NOTICE: StepSpec("Notice of stabilization received", "14.10(5)(c)"),
    Step.INSTALLED: StepSpec("Stormwater practices installed", "14.10(5)(e)"),
    Step.AS_BUILT_NOTICE: StepSpec("As-built certification received", "14.10(5)(e)"),
    Step.AMENDED: StepSpec(
        "Amendment approved", "14.10(7)", ("conditions", "inspect_every_days"), "What changes"
    ),
    Step.TRANSFERRED: StepSpec("Permit transferred", "14.10(6)", ("party",), party="New permittee"),
    Step.STOP_WORK: StepSpec("Stop work order given", "14.18(1)", ("means", "at"), "What must be corrected"),
    Step.CORRECTED: StepSpec("Noncompliance corrected", "14.18(1)(a)"),
    Step.CORRECTED_BY_OFFICE: StepSpec("Corrected by the office", "14.18(3)", _SUM, "What was done"),
    Step.APPEALED: StepSpec("Appeal filed", "14.16", ("party", "at"), "Grounds", party="Appellant"),
    Step.APPEAL_DECIDED: StepSpec("Appeal decided", "14.16", reason="The decision"),
    Step.SECURITY_RELEASED: StepSpec("Financial security released", "14.10(2)", _SUM),
    Step.CLOSED: StepSpec("Case closed"),
    Step.NOT_BUILT: StepSpec("Ended without being built"),
}
ENTERED_STEPS = tuple(step for step in Step if step is not Step.VARIED)


@dataclass(frozen=True)
class ApprovedRound:
    """The round that a permit or an amendment approved."""

    name: str  # of its submission
    plan: str  # a digest of its submitted files
    kept_in: str  # within the folder: a copy of the review as it stood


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
    means: tuple[NoticeMethod, ...] = ()
    at: str = ""  # the time of day, as 14:30
    found_problems: bool = False
    conditions: tuple[str, ...] = ()  # beside the chapter's own
    inspect_every_days: int | None = None
    left_open: tuple[str, ...] = ()  # what was open when it was entered
    approved: ApprovedRound | None = None
    files: tuple[str, ...] = ()  # within the folder

    @property
    def details(self) -> tuple[str, ...]:
        """All that it says beside its step and date, in sentences."""
        interval = self.inspect_every_days
        clauses = (
            self.at and f"At {format_time(self.at)}",
            self.amount is not None and format_money(self.amount),
            self.party and f"{self.step.spec.party}: {self.party}",
            self.means and f"Notice by {format_list(means.words for means in self.means)}",
            self.found_problems and "Problems were found",
            self.approved and f"It approves the submission named \u201c{self.approved.name}\u201d",
            interval and f"Staff inspect at least every {format_count(interval, 'day')}",
            *(f"Condition: {condition}" for condition in self.conditions),
            self.left_open and f"Still open then: {'; '.join(self.left_open)}",
        )
        label = "Reason" if self.left_open else self.step.spec.reason
        reason = self.reason and (self.reason if label == _NOTES else f"{label}: {self.reason}")
        return tuple(format_sentence(words) for words in (*clauses, reason) if words)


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
