"""A case as its events leave it. `fold_events`, in cases/state.py, makes one, and everything else asks it."""

from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from enum import StrEnum

from .cases import CaseStage
from .events import Event, RoundTerms
from .steps import Purpose, Step


class ApplicationStatus(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    DENIED = "denied"
    WITHDRAWN = "withdrawn"
    EXPIRED = "expired"


@dataclass(frozen=True)
class Application:
    """A request for a permit, or to revise one."""

    terms: RoundTerms | None  # of the round that was decided, or of the latest
    applied_on: date | None
    is_revision: bool  # a permit stood at the time
    decision: Event | None = None

    @property
    def status(self) -> ApplicationStatus:
        statuses = {
            None: ApplicationStatus.PENDING,
            Step.DENIED: ApplicationStatus.DENIED,
            Step.APPLICATION_WITHDRAWN: ApplicationStatus.WITHDRAWN,
            Step.APPLICATION_EXPIRED: ApplicationStatus.EXPIRED,
        }
        return statuses.get(self.decision.step if self.decision else None, ApplicationStatus.APPROVED)


@dataclass(frozen=True)
class Permit:
    """An issued permit, as its amendments and transfers leave it."""

    issued: Event
    amendments: tuple[Event, ...] = ()
    conditions: tuple[str, ...] = ()
    inspect_every_days: int | None = None
    start_on: date | None = None
    stabilize_by: date | None = None
    expires_on: date | None = None  # only where the reviewer set it
    transfer: Event | None = None  # its `party` is the permittee. With none, the applicant is
    ended: Event | None = None
    is_counted: bool = True  # toward the site's impervious area: until it ends without being built

    @property
    def approval(self) -> Event:
        """The event that approved the plan now in force."""
        return (self.issued, *self.amendments)[-1]


@dataclass(frozen=True)
class Charge:
    label: str
    amount: Decimal
    when: date | None = None  # None while its application is pending
    is_surcharge: bool = False  # for work before the permit


@dataclass(frozen=True)
class Account:
    """A case's charges against its payments, and its financial security."""

    charges: tuple[Charge, ...] = ()
    payments: tuple[tuple[date, Decimal], ...] = ()
    security_owed: Decimal | None = Decimal(0)  # None where some is, and no amount was given
    security_held: Decimal | None = Decimal(0)  # the same
    has_security: bool = False  # was ever required or received

    @property
    def charged(self) -> Decimal:
        return sum((charge.amount for charge in self.charges), Decimal(0))

    @property
    def paid(self) -> Decimal:
        return sum((amount for _, amount in self.payments), Decimal(0))

    @property
    def owed(self) -> Decimal:
        """Below zero where too much was paid."""
        return self.charged - self.paid


@dataclass(frozen=True)
class Order:
    """A stop work order."""

    notices: tuple[Event, ...]  # oldest first
    lifted_by: Event | None = None  # a correction, a decision on appeal, or the end of the case

    @property
    def given(self) -> Event:
        return self.notices[0]

    def is_named(self, moment: str) -> bool:
        return any(notice.moment == moment for notice in self.notices)


@dataclass(frozen=True)
class Inspection:
    event: Event
    purposes: tuple[Purpose, ...]  # as stated, or as what was waiting for it tells
    follow_up: Event | None = None  # the inspection that went back to its problems

    @property
    def needs_follow_up(self) -> bool:
        return self.event.found_problems and self.follow_up is None


@dataclass(frozen=True)
class Appeal:
    filed: Event
    against: Event | None  # None where the decision was never recorded
    decision: Event | None = None


@dataclass(frozen=True)
class Signoff:
    """Work that the permittee finishes and reports, and that staff then inspect."""

    done: Event | None = None
    notice: Event | None = None
    inspection: Event | None = None  # the latest that was for it, since then

    @property
    def is_passed(self) -> bool:
        return self.inspection is not None and not self.inspection.found_problems


@dataclass(frozen=True)
class Oddity:
    """An event that cannot be true beside the others."""

    event: Event
    cause: str


@dataclass(frozen=True)
class CaseState:
    """All that follows from a case's events. Every tuple is oldest first."""

    events: tuple[Event, ...] = ()  # those that stand
    applied_on: date | None = None  # the first filing, or one made afresh once that had come to an end
    applications: tuple[Application, ...] = ()
    permits: tuple[Permit, ...] = ()  # more than one only where a case that had ended was issued another
    account: Account = field(default_factory=Account)  # with the fee of a pending application
    orders: tuple[Order, ...] = ()
    inspections: tuple[Inspection, ...] = ()
    appeals: tuple[Appeal, ...] = ()
    decisions: tuple[Event, ...] = ()  # each that can be appealed
    affidavit: Event | None = None
    agreement: Event | None = None
    started: Event | None = None  # the first sign of work
    last_visit: Event | None = None  # what the next inspection is timed from
    stabilization: Signoff = Signoff()
    as_built: Signoff = Signoff()
    ended: Event | None = None  # unless the case was taken up again
    oddities: tuple[Oddity, ...] = ()

    @property
    def permit(self) -> Permit | None:
        return self.permits[-1] if self.permits else None

    @property
    def live_permit(self) -> Permit | None:
        """The permit, unless it has ended."""
        return self.permit if self.permit and not self.permit.ended else None

    @property
    def approval(self) -> Event | None:
        return self.permit.approval if self.permit else None

    @property
    def pending(self) -> Application | None:
        return next((application for application in self.applications if not application.decision), None)

    @property
    def standing_orders(self) -> tuple[Order, ...]:
        return tuple(order for order in self.orders if not order.lifted_by)

    @property
    def open_appeals(self) -> tuple[Appeal, ...]:
        return tuple(appeal for appeal in self.appeals if not appeal.decision)

    @property
    def signoffs(self) -> dict[Purpose, Signoff]:
        return {Purpose.STABILIZATION: self.stabilization, Purpose.AS_BUILT: self.as_built}

    @property
    def awaited_purposes(self) -> tuple[Purpose, ...]:
        """What has been reported finished, and not yet passed."""
        return tuple(purpose for purpose, work in self.signoffs.items() if work.notice and not work.is_passed)

    @property
    def has_ended(self) -> bool:
        return self.ended is not None

    @property
    def is_stabilized(self) -> bool:
        return self.stabilization.is_passed

    @property
    def stage(self) -> CaseStage | None:
        """The stage that the events put the case in. None while it is still the review that tells."""
        if self.standing_orders:
            return CaseStage.STOP_WORK
        if self.open_appeals:
            return CaseStage.APPEALED
        if self.ended:
            return CaseStage.DENIED if self.ended.step is Step.DENIED else CaseStage.CLOSED
        if self.is_stabilized:
            return CaseStage.STABILIZED
        if self.started:
            return CaseStage.CONSTRUCTION
        return CaseStage.ISSUED if self.live_permit else None
