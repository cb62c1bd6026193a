"""What stands between a review and its permit, and between a permit and its close."""

from dataclasses import dataclass

from ..base.formatting import format_date, format_list, format_money
from ..model.comments import REQUEST_KEY
from ..model.findings import PERMIT_TITLES, PermitStatus
from ..model.needs import get_need
from ..model.review import Review
from ..model.steps import Step
from ..reviewing.comments import inputs_to_request
from ..reviewing.next_step import may_need_permit, outstanding_comments, pending_judgments
from ..store.journal import Journal
from .state import CaseState


@dataclass(frozen=True)
class OpenItem:
    """One thing that must be settled, and whether it is."""

    text: str
    is_done: bool = False
    step: Step | None = None  # the event that settles it
    rule: str = ""  # or the finding


def review_items(review: Review, journal: Journal) -> list[OpenItem]:
    """What the review still leaves open: unknown permits, comments and undecided findings."""
    if not may_need_permit(review):
        return [OpenItem("The review finds that no permit is required")]
    unknown = [title for key, title in PERMIT_TITLES.items() if review.permits[key] is PermitStatus.UNKNOWN]
    comments = {comment.key: comment.title for comment in outstanding_comments(review, journal)}
    if REQUEST_KEY in comments:
        titles = (get_need(need).title for need in inputs_to_request(review))
        comments[REQUEST_KEY] = f"Missing: {format_list(titles)}"
    undecided = [finding for finding in pending_judgments(review) if finding.rule not in comments]
    return [
        *(OpenItem(f"Whether the {title.lower()} is required") for title in unknown),
        *(OpenItem(title, rule=_finding_for(key, review)) for key, title in comments.items()),
        *(OpenItem(f"Not yet decided: {finding.subject}", rule=finding.rule) for finding in undecided),
    ]


def _finding_for(key: str, review: Review) -> str:
    """The finding of that name, or the first that lacks that input."""
    lacking = (finding.rule for finding in review.findings if key in finding.needs)
    return key if key in review.findings_by_id else next(lacking, "")


def issuance_items(review: Review, state: CaseState) -> list[OpenItem]:
    """What must be in hand before the permit is issued, whether or not it is."""
    items = [_fee_item(review, state)] if review.fee.total or state.last(Step.FEE_PAID) else []
    if state.last(Step.SECURITY_REQUIRED, Step.SECURITY_RECEIVED):
        items.append(_security_item(state))
    if review.permits["stormwater"] is PermitStatus.REQUIRED:
        unrecorded = "The affidavit is not yet recorded with the Register of Deeds"
        items.append(_step_item(state, Step.AFFIDAVIT_RECORDED, unrecorded))
        items.append(
            _step_item(state, Step.AGREEMENT_RECEIVED, "The maintenance agreement is not yet received")
        )
    return items


def closeout_items(review: Review, state: CaseState) -> list[OpenItem]:
    """What must be done before the case is closed, whether or not it is. `review` is the approved one."""
    items = [_step_item(state, Step.STABILIZED_NOTICE, "No notice of stabilization has come")]
    done = "inspected the stabilized site" if state.is_stabilized else "not yet found the site stabilized"
    items.append(OpenItem(f"Staff have {done}", state.is_stabilized, Step.INSPECTED))
    if review.permits["stormwater"] is PermitStatus.REQUIRED:
        visits = state.since(state.last(Step.AS_BUILT_NOTICE), Step.INSPECTED)
        is_sound = bool(visits) and not visits[-1].found_problems
        verb = "inspected" if is_sound else "not yet passed"
        items.append(_step_item(state, Step.AS_BUILT_NOTICE, "No as-built certification has come"))
        items.append(OpenItem(f"Staff have {verb} the practices as built", is_sound, Step.INSPECTED))
    if state.last(Step.SECURITY_RECEIVED):
        items.append(_step_item(state, Step.SECURITY_RELEASED, "The financial security is not yet released"))
    if state.stop_orders:
        items.append(OpenItem("A stop work order stands", step=Step.CORRECTED))
    if state.appeal:
        items.append(OpenItem("An appeal is not yet decided", step=Step.APPEAL_DECIDED))
    return items


def _step_item(state: CaseState, step: Step, otherwise: str) -> OpenItem:
    event = state.last(step)
    text = f"{step.spec.label} on {format_date(event.when)}" if event else otherwise
    return OpenItem(text, event is not None, step)


def _fee_item(review: Review, state: CaseState) -> OpenItem:
    """Whether the fee is paid. A payment with no amount is taken as the whole."""
    paid, fee = state.total(Step.FEE_PAID), review.fee.total
    if paid and paid < fee:
        text = f"{format_money(fee - paid)} of the {format_money(fee)} fee is not yet paid"
        return OpenItem(text, step=Step.FEE_PAID)
    if (last := state.last(Step.FEE_PAID)) and (paid != 0 or not fee):
        paid_text = "" if paid is None else f", {format_money(paid)},"
        return OpenItem(f"Fee paid{paid_text} on {format_date(last.when)}", True, Step.FEE_PAID)
    return OpenItem(f"The fee of {format_money(fee)} is not yet paid", step=Step.FEE_PAID)


def _security_item(state: CaseState) -> OpenItem:
    required, received = state.last(Step.SECURITY_REQUIRED), state.total(Step.SECURITY_RECEIVED)
    needed = required.amount if required else None
    if needed and received is not None and received < needed:
        words = f"{format_money(needed - received)} of financial security is not yet received"
        return OpenItem(words, step=Step.SECURITY_RECEIVED)
    return _step_item(state, Step.SECURITY_RECEIVED, "The financial security is not yet received")
