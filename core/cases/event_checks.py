"""Checking a new event against its declaration and its case, for the dock and the command alike."""

from dataclasses import replace
from datetime import date

from ..base.errors import ChoiceNeededError, InputError, Remedy
from ..base.formatting import format_list
from ..model.events import Event, RoundTerms, format_moment
from ..model.steps import (
    APPROVAL_STEPS,
    CORRECTION_STEPS,
    FIELDS,
    ROUND_STEPS,
    NoticeMethod,
    Step,
    option_for,
)
from .case_file import CaseFile
from .rounds import state_of_rounds

_FIRST_YEAR, _YEARS_AHEAD = 1990, 10  # beyond these, the year is mistyped
_WHICH_ORDER = Remedy("Give its date, and any time, with --order.", "Choose which.")


def check_required(event: Event) -> None:
    """Refuse an event that lacks a field which its step needs, or has one that it does not take."""
    spec, blank = event.step.spec, Event(event.step, event.when, "")
    for key in (key for key in spec.needs if not getattr(event, key).strip()):
        option = option_for(key)
        cause = f"'{spec.label}' must give its {option} ({spec.label_of(key).lower()})."
        raise ChoiceNeededError(cause, Remedy(f"Add --{option}.", "Add it."))
    for key, field in FIELDS.items():
        if key not in spec.takes and getattr(event, key) != getattr(blank, key):
            raise InputError(
                f"'{spec.label}' takes no {field.option}. Leave that out, or put it in the reason."
            )


def complete_event(event: Event, case: CaseFile) -> Event:
    """The event, tidied and tied to its order or round. One that cannot be true in this case is refused."""
    takes = event.step.spec.takes
    event = replace(
        event,
        reason=event.reason.strip(),
        party=event.party.strip(),
        address=event.address.strip(),
        # An order is always posted (14.18(1)(a)).
        means=tuple(dict.fromkeys(event.means)) or ((NoticeMethod.POSTED,) if "means" in takes else ()),
        purposes=tuple(dict.fromkeys(event.purposes or ())) if "purposes" in takes else None,
        found_problems=event.found_problems or not all(seen.is_sound for seen in event.observations),
        conditions=tuple(filter(None, map(str.strip, event.conditions))),
        order=_order_meant(event, case),
        approved=case.own_round.terms if event.step in APPROVAL_STEPS else None,
        entered_on=_round_meant(event, case) if event.step in ROUND_STEPS else None,
    )
    _check_values(event)
    known = [oddity.event for oddity in case.state.oddities]
    oddities = state_of_rounds(case.rounds, more=event).oddities
    new = [odd for odd in oddities if odd.event is event or odd.event not in known]
    if own := [oddity for oddity in new if oddity.event is event]:
        raise InputError(
            f"{event.title} cannot be right. {own[0].cause}. Check it, or enter first what came before."
        )
    if new:
        raise InputError(
            f"{event.title} does not fit with {new[0].event.title}, which could then not be right. "
            f"{new[0].cause}. Check the date, or withdraw that entry first."
        )
    return event


def _check_values(event: Event) -> None:
    for day in (event.when, event.correct_by, event.start_on, event.stabilize_by, event.expires_on):
        if day and not _FIRST_YEAR <= day.year <= date.today().year + _YEARS_AHEAD:
            raise InputError(f"The date is in the year {day.year}. Check it.")
    if event.amount is not None and event.amount < 0:
        raise InputError("An amount cannot be below zero. To undo an event, withdraw it.")
    if event.correct_by and not event.found_problems:
        raise InputError("There is a date to correct by, but no problem. Say what is wrong, or leave it out.")
    in_order = (
        ("inspection", event.when, "date to correct by", event.correct_by),
        ("approval", event.when, "expiration date", event.expires_on),
        ("start date", event.start_on, "stabilization date", event.stabilize_by),
        ("start date", event.start_on, "expiration date", event.expires_on),
    )
    for first, earlier, second, later in in_order:
        if earlier and later and later < earlier:
            raise InputError(f"The {second} comes before the {first}. Check both.")


def _order_meant(event: Event, case: CaseFile) -> str:
    """The order that an event names, by its date alone if that will do. A correction must name one."""
    is_correction = event.step in CORRECTION_STEPS
    if not (event.order or is_correction):
        return ""
    orders = [
        order
        for order in case.state_on(event.when).orders
        if not (end := order.lifted_by)
        or event.step is Step.APPEALED
        or (end.when == event.when and end.step not in CORRECTION_STEPS)
    ]
    if any(order.is_named(event.order) for order in orders):
        return event.order
    named = [order for order in orders if any(one.moment.startswith(event.order) for one in order.notices)]
    if len(named) > 1:
        moments = format_list((format_moment(order.given.moment) for order in named), "or")
        raise ChoiceNeededError(f"This could be about the stop work order of {moments}.", _WHICH_ORDER)
    return named[0].given.moment if named else event.order


def _round_meant(event: Event, case: CaseFile) -> RoundTerms | None:
    """The round that it is entered on or, where that had been decided by then, the pending one."""
    own, state = case.own_round.terms, case.state_on(event.when)
    decided = {one.terms.plan for one in state.applications if one.terms and one.decision}
    is_moot = own and own.plan in decided and event.step is not Step.AS_BUILT_NOTICE
    return state.pending.terms if is_moot and state.pending else own
