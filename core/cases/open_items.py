"""What stands between a review and its permit, and between a permit and its close."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from ..base.formatting import format_date, format_limited_list, format_money
from ..model.case_state import Account, CaseState
from ..model.events import Event
from ..model.findings import PermitStatus
from ..model.review import Review
from ..model.steps import APPROVAL_STEPS, Step
from ..office.settings import saved_day_count
from ..ordinance.figures import figures_as_saved
from ..reviewing.next_step import list_items
from ..reviewing.relevance import may_need_permit
from .account import build_account
from .case_file import CaseFile
from .deadlines import START_FIGURE, permit_expiration
from .rounds import round_terms, state_of_rounds


@dataclass(frozen=True)
class OpenItem:
    """One thing that must be settled, and whether it is."""

    text: str
    is_done: bool = False
    step: Step | None = None  # the event that settles it
    rule: str = ""  # or the finding or comment


def issuance_items(review: Review, state: CaseState) -> list[OpenItem]:
    """The money and papers that must be in hand for a permit on this round, whether or not they are."""
    account = build_account(state.events, round_terms(review))
    items = [_fee_item(account)] if account.charges or account.payments else []
    if account.owed > 0 and any(charge.is_surcharge for charge in account.charges):
        words = "Work began before the permit, which doubles the fee (14.15), unless you record why not"
        items.append(OpenItem(words, step=Step.DOUBLING_WAIVED))
    if account.has_security:
        items.append(_security_item(account, state))
    if review.permits["stormwater"] is PermitStatus.REQUIRED:
        unrecorded = "The affidavit is not yet recorded with the Register of Deeds"
        items.append(_step_item(state.affidavit, Step.AFFIDAVIT_RECORDED, unrecorded))
        missing = "The maintenance agreement is not yet received"
        items.append(_step_item(state.agreement, Step.AGREEMENT_RECEIVED, missing))
    return items


def _standing_items(review: Review, case: CaseFile, state: CaseState, day: date) -> Iterator[OpenItem]:
    """What else keeps a round from being approved on that day: doubts about its case, its fee or its age."""
    for round_ in case.unreadable_rounds:
        yield OpenItem(f"A round of this case cannot be read, so events may be missing: {round_.title}")
    if case.doubts:
        others = format_limited_list(list(dict.fromkeys(links.description for links, _ in case.doubts)), 3)
        yield OpenItem(f"Whether this is one case with {others}")
    yield from _earlier_outcome(round_terms(review).plan, state)
    claim = review.findings_by_id.get("permit_revision")
    if round_terms(review).is_revision and not state.permit and not (claim and claim.decided):
        yield OpenItem("The fee is that of a revision, but this case has no permit to revise")
    applied_on, period = state.applied_on, figures_as_saved(review.figures)[START_FIGURE]
    if applied_on and not (state.permit and state.started):
        last_day = saved_day_count(review.settings.office).last_day(applied_on, period)
        if (state.started.when if state.started else day) > last_day:
            yield OpenItem(f"The time to start work ran out on {format_date(last_day)} ({period.clause})")


def _earlier_outcome(plan: str, state: CaseState) -> Iterator[OpenItem]:
    """What became of this plan, if approving it would undo that. A decision on appeal may order it."""
    decided = [one for one in state.applications if one.terms and one.terms.plan == plan]
    if not (decided and (decision := decided[-1].decision)):
        return
    if any(appeal.decision and appeal.filed.when >= decision.when for appeal in state.appeals):
        return
    if not decision.approved:
        yield OpenItem(f"This plan's application was {decided[-1].status} on {format_date(decision.when)}")
    elif state.approval and state.approval is not decision:
        yield OpenItem(f"This plan was replaced by the one approved on {format_date(state.approval.when)}")


def closeout_items(state: CaseState) -> list[OpenItem]:
    """What must be done before the case is closed, whether or not it is."""
    items, terms = [], state.approval.approved if state.approval else None
    if state.permit or state.started:
        missing = "No notice of stabilization has come"
        items.append(_step_item(state.stabilization.notice, Step.STABILIZED_NOTICE, missing))
        done = "inspected the stabilized site" if state.is_stabilized else "not yet found the site stabilized"
        items.append(OpenItem(f"Staff have {done}", state.is_stabilized, Step.INSPECTED))
    if terms and "stormwater" in terms.permits:
        is_sound, missing = state.as_built.is_passed, "No as-built certification has come"
        verb = "inspected" if is_sound else "not yet passed"
        items.append(_step_item(state.as_built.notice, Step.AS_BUILT_NOTICE, missing))
        items.append(OpenItem(f"Staff have {verb} the practices as built", is_sound, Step.INSPECTED))
    for visit in (inspection.event for inspection in state.inspections if inspection.needs_follow_up):
        words = f"The problems found on {format_date(visit.when)} are not yet followed up"
        items.append(OpenItem(words, step=Step.INSPECTED))
    if (account := build_account(state.events, None)).owed > 0:
        items.append(_fee_item(account))
    if account.security_held != 0:
        items.append(OpenItem("The financial security is not yet released", step=Step.SECURITY_RELEASED))
    for order in state.standing_orders:
        words = f"The stop work order of {format_date(order.given.when)} stands"
        items.append(OpenItem(words, step=Step.CORRECTED))
    if state.open_appeals:
        items.append(OpenItem("An appeal is not yet decided", step=Step.APPEAL_DECIDED))
    return items


def _step_item(event: Event | None, step: Step, otherwise: str) -> OpenItem:
    text = f"{step.spec.label} on {format_date(event.when)}" if event else otherwise
    return OpenItem(text, event is not None, step)


def _security_item(account: Account, state: CaseState) -> OpenItem:
    owed, step = account.security_owed, Step.SECURITY_RECEIVED
    if owed != 0:
        short = f"{format_money(owed)} of" if owed else "The"
        return OpenItem(f"{short} financial security is not yet received", step=step)
    if account.security_held == 0:
        return OpenItem("The financial security has been released", state.permit is not None, step)
    return OpenItem("The financial security is received", True, step)


def _fee_item(account: Account) -> OpenItem:
    charged = format_money(account.charged)
    if account.owed <= 0:
        words = f"Fee paid, {format_money(account.paid)}, on {format_date(account.payments[-1][0])}"
    elif account.charges[1:]:
        part = f"{format_money(account.owed)} of " if account.paid else ""
        words = f"{part}{charged} in fees and charges is not yet paid"
    elif account.paid:
        words = f"{format_money(account.owed)} of the {charged} fee is not yet paid"
    else:
        words = f"The fee of {charged} is not yet paid"
    return OpenItem(words, account.owed <= 0, Step.FEE_PAID)


@dataclass(frozen=True)
class OpenItems:
    """What is open in a case, seen from one of its rounds."""

    case: CaseFile
    review: Review
    review_items: tuple[OpenItem, ...]

    def for_approval(self, state: CaseState, day: date) -> tuple[OpenItem, ...]:
        """All that issuing or amending on this round takes."""
        standing = _standing_items(self.review, self.case, state, day)
        return (*self.review_items, *standing, *issuance_items(self.review, state))

    def items_blocking(self, event: Event) -> list[str]:
        """What was open on an event's day that bears on it, in words."""
        step, day = event.step, event.when
        state, items = self.case.state_on(day), list[OpenItem]()
        if step in APPROVAL_STEPS:
            items += self._expiry_items(replace(event, approved=self.case.own_round.terms))
            items += sorted(self.for_approval(state, day), key=lambda item: item in self.review_items)
        elif step is Step.CLOSED:
            items += closeout_items(state)
        elif step is Step.NOT_BUILT:
            if state.started and state.permit:
                began = format_date(state.started.when)
                items.append(OpenItem(f"Work started on {began}, and its surface would stop counting"))
            items += [item for item in closeout_items(state) if item.step is Step.CORRECTED]
        return [item.text for item in items if not item.is_done]

    def _expiry_items(self, approval: Event) -> Iterator[OpenItem]:
        """An item if the permit, on the dates that it is given, would have expired already."""
        state = state_of_rounds(self.case.rounds, approval.when, approval)
        figures, days = figures_as_saved(self.review.figures), saved_day_count(self.review.settings.office)
        last_day = state.permit and permit_expiration(figures, state.permit, days)
        if last_day and last_day < approval.when and not state.is_stabilized:
            yield OpenItem(f"The permit's last day would be {format_date(last_day)}, so it needs later dates")


def find_open_items(review: Review, case: CaseFile, more: Sequence[str] = ()) -> OpenItems:
    """What is open in a review, with any `more` that the register tells of."""
    items = [] if may_need_permit(review) else [OpenItem("The review finds that no permit is required")]
    items += [OpenItem(item.title, rule=item.key) for item in list_items(review)]
    return OpenItems(case, review, (*items, *map(OpenItem, more)))
