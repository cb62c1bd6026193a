"""A case's state in plain sentences, for the Case tab and the terminal."""

from collections.abc import Iterator
from datetime import date

from ..base.formatting import format_date, format_list, format_money, format_sentence
from ..cases.case_file import CaseFile
from ..model.case_state import Account, Appeal, Application, Inspection, Order, Permit
from ..model.events import format_moment
from ..model.findings import PERMIT_TITLES
from ..model.steps import Step


def summarize_case(case: CaseFile) -> dict[str, list[str]]:
    """The sentences under each heading that has any."""
    state = case.state
    applications = state.applications if case.own_round.needs_permit or state.events else ()
    sections = {
        "Applications": map(_describe_application, applications),
        "Permit": (words for permit in state.permits for words in _describe_permit(permit, case)),
        "Account": _describe_account(state.account),
        "Stop work orders": map(_describe_order, state.orders),
        "Inspections": map(_describe_inspection, state.inspections),
        "Appeals": map(_describe_appeal, state.appeals),
    }
    written = {heading: list(map(format_sentence, lines)) for heading, lines in sections.items()}
    return {heading: lines for heading, lines in written.items() if lines}


def describe_oddities(case: CaseFile) -> list[str]:
    return [f"{oddity.event.title}: {oddity.cause}." for oddity in case.state.oddities]


def summary_lines(case: CaseFile) -> Iterator[str]:
    """The summary for a terminal, with whatever needs settling."""
    doubts = [f"{links.description} {why}.  [{links.folder}]" for links, why in case.doubts]
    sections = summarize_case(case) | {
        "Entries that cannot be right": describe_oddities(case),
        "One case or two? Settle it with --join or --keep-apart": doubts,
    }
    for heading, lines in sections.items():
        yield from (heading, *(f"  {line}" for line in lines)) if lines else ()


def _on(day: date | None) -> str:
    return f" on {format_date(day)}" if day else ""


def _describe_application(application: Application) -> str:
    kind = "Revision" if application.is_revision else "Application"
    name = f" \u201c{application.terms.name}\u201d" if application.terms else ""
    filed = f", filed{_on(application.applied_on)}" if application.applied_on else ""
    decided = _on(application.decision.when if application.decision else None)
    return f"{kind}{name}{filed}: {application.status}{decided}"


def _describe_permit(permit: Permit, case: CaseFile) -> Iterator[str]:
    terms, transfer = permit.approval.approved, permit.transfer
    kinds = format_list(PERMIT_TITLES[key].lower() for key in terms.permits) if terms else ""
    amended = f", and last amended{_on(permit.approval.when)}" if permit.amendments else ""
    yield f"Issued{_on(permit.issued.when)}{amended}{kinds and f': {kinds}'}"
    if permittee := case.listing.applicant:
        yield f"Permittee: {permittee}" + (f", since {format_date(transfer.when)}" if transfer else "")
    for key in ("start_on", "stabilize_by", "expires_on"):
        if day := getattr(permit, key):
            yield f"{Step.ISSUED.spec.label_of(key)}: {format_date(day)}"
    yield from (f"Condition: {condition}" for condition in permit.conditions)
    if permit.ended:
        counts = "still counts" if permit.is_counted else "was not built, and does not count"
        yield f"Ended{_on(permit.ended.when)}. Its impervious surface {counts}"


def _describe_account(account: Account) -> Iterator[str]:
    yield from (f"{charge.label}: {format_money(charge.amount)}" for charge in account.charges)
    yield from (f"Paid{_on(day)}: {format_money(amount)}" for day, amount in account.payments)
    if account.owed:
        yield f"{'Still owed' if account.owed > 0 else 'Paid beyond that'}: {format_money(abs(account.owed))}"
    for words, amount in (("held", account.security_held), ("still owed", account.security_owed)):
        if amount != 0:
            yield f"Financial security {words}: {format_money(amount) if amount else 'no amount was given'}"


def _describe_order(order: Order) -> str:
    lifted = order.lifted_by
    end = f"Lifted{_on(lifted.when)}: {lifted.step.spec.label.lower()}" if lifted else "It stands"
    reason = format_sentence(order.given.reason or "No reason was given")
    return f"{format_moment(order.given.moment)}: {reason} {end}"


def _describe_inspection(inspection: Inspection) -> str:
    event, follow_up = inspection.event, inspection.follow_up
    found = "no problems"
    if event.found_problems:
        due = f", to correct by {format_date(event.correct_by)}" if event.correct_by else ""
        since = f"Followed up{_on(follow_up.when)}" if follow_up else "Not yet followed up"
        found = f"problems{due}. {since}"
    return f"{format_date(event.when)}, {format_list(aim.words for aim in inspection.purposes)}: {found}"


def _describe_appeal(appeal: Appeal) -> str:
    filed, against = appeal.filed, appeal.against
    decision = "stop work order" if against and against.step is Step.STOP_WORK else "decision"
    what = f", against the {decision} of {format_date(against.when)}" if against else ""
    end = f"Decided{_on(appeal.decision.when)}" if appeal.decision else "Not yet decided"
    return f"Filed{_on(filed.when)}{filed.party and f' by {filed.party}'}{what}. {end}"
