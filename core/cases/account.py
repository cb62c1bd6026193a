"""A case's money: what it was charged and has paid, and its financial security."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from ..base.formatting import format_money
from ..model.case_state import Account, Charge, Oddity
from ..model.events import Event, RoundTerms
from ..model.steps import APPROVAL_STEPS, ENDING_STEPS, UNAPPROVED_STEPS, WORK_STEPS, Step

_ZERO = Decimal(0)


def build_account(events: Sequence[Event], pending: RoundTerms | None) -> Account:
    """The account of these events, which are in order, if the `pending` round were approved next."""
    payments: list[tuple[date, Decimal]] = []
    for event in (event for event in events if event.step is Step.FEE_PAID):
        if (amount := event.amount) is None:  # it settles what was owed that day
            so_far = [earlier for earlier in events if earlier.when <= event.when]
            charges = tuple(_charges(so_far, payments, event.entered_on))
            amount = max(Account(charges, tuple(payments)).owed, _ZERO)
        payments.append((event.when, amount))
    security, _ = fold_security(events)
    return replace(security, charges=tuple(_charges(events, payments, pending)), payments=tuple(payments))


def _charges(
    events: Sequence[Event], payments: Sequence[tuple[date, Decimal]], pending: RoundTerms | None
) -> Iterator[Charge]:
    """Each charge. A revision or a new permit pays its own fee, and any other round only the rise."""
    charges: list[Charge] = []
    fees: dict[str, Decimal] = {}  # charged so far: by plan for a revision, and under "" for the rest
    approved_plans: set[str] = set()
    has_ended = False

    def charge_fee(terms: RoundTerms, when: date | None, most: Decimal | None = None) -> None:
        nonlocal has_ended
        if has_ended and terms.plan not in approved_plans:
            fees.clear()
        has_ended, key = False, terms.plan if terms.is_revision else ""
        if terms.is_revision and terms.plan in approved_plans:
            return
        rise = (terms.fee or _ZERO) - fees.get(key, _ZERO)
        amount = max(rise if most is None else min(rise, most), _ZERO)
        label = "Revision fee" if key else "Rise in the permit fee" if key in fees else "Permit fee"
        charges.append(Charge(label, amount, when))
        fees[key] = fees.get(key, _ZERO) + amount

    for event in events:
        if event.approved:
            charge_fee(event.approved, event.when)
            approved_plans.add(event.approved.plan)
        elif event.step in UNAPPROVED_STEPS and event.entered_on:
            # What was paid for it is spent, and what was not is no debt.
            paid = tuple(payment for payment in payments if payment[0] <= event.when)
            charge_fee(event.entered_on, event.when, -Account(tuple(charges), paid).owed)
        elif event.step is Step.CORRECTED_BY_OFFICE:
            charges.append(Charge("The office's costs", event.amount or _ZERO, event.when))
        elif event.step in (*ENDING_STEPS, Step.STARTED):
            has_ended = event.step in ENDING_STEPS
    if pending:
        charge_fee(pending, None)
    return (charge for charge in (*charges, *_surcharge(events, pending)) if charge.amount)


def _surcharge(events: Sequence[Event], pending: RoundTerms | None) -> Iterator[Charge]:
    """The charge for work that was under way before the day of the permit, unless it was waived."""
    issue = next((event for event in events if event.step in APPROVAL_STEPS), None)
    work = next((event for event in events if event.step in (*WORK_STEPS, Step.STOP_WORK)), None)
    terms = issue.approved if issue else pending
    is_waived = any(event.step is Step.DOUBLING_WAIVED for event in events)
    if work and terms and not is_waived and (issue is None or work.when < issue.when):
        yield Charge("Added for work before the permit", terms.late_surcharge, work.when, is_surcharge=True)


def fold_security(events: Sequence[Event]) -> tuple[Account, list[Oddity]]:
    """An account of the security alone, and each release of more than was held. No amount means the whole."""
    owed = held = _ZERO  # `owed` falls below zero where more came than was required
    owes_unstated = holds_unstated = has_security = False
    oddities = []
    for event in events:
        amount = event.amount
        if event.step is Step.SECURITY_REQUIRED:
            owed, owes_unstated = owed + (amount or 0), owes_unstated or amount is None
        elif event.step is Step.SECURITY_RECEIVED:
            received = max(owed, _ZERO) if amount is None else amount
            holds_unstated |= amount is None and (owes_unstated or not (received or held))
            owed = _ZERO if owes_unstated and received > owed else owed - received
            held, owes_unstated = held + received, owes_unstated and amount == 0
        elif event.step is Step.SECURITY_RELEASED:
            if not holds_unstated and (not held or (amount or 0) > held):
                words = f"only {format_money(held)} of" if held else "no"
                oddities.append(Oddity(event, f"The office held {words} financial security on that day"))
            released = held if amount is None else min(amount, held)
            owed = min(owed + released, _ZERO) if owed < 0 else owed
            held, holds_unstated = held - released, holds_unstated and amount is not None
        has_security |= event.step in (Step.SECURITY_REQUIRED, Step.SECURITY_RECEIVED)
    still_owed = owed if owed > 0 else None if owes_unstated else _ZERO
    return Account((), (), still_owed, None if holds_unstated else held, has_security), oddities
