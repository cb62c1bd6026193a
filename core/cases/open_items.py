"""What stands between a review and its permit, and between a permit and its close."""

from dataclasses import dataclass

from ..base.formatting import format_date, format_list, format_money
from ..model.comments import REQUEST_KEY
from ..model.events import Step
from ..model.findings import PERMIT_TITLES, PermitStatus
from ..model.needs import get_need
from ..model.review import Review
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
    unknown = [
        title.lower() for key, title in PERMIT_TITLES.items() if review.permits[key] is PermitStatus.UNKNOWN
    ]
    comments = {comment.key: comment.title for comment in outstanding_comments(review, journal)}
    if REQUEST_KEY in comments:
        comments[REQUEST_KEY] = (
            f"Missing: {format_list(get_need(need).title for need in inputs_to_request(review))}"
        )
    return [
        *(OpenItem(f"Whether the {title} is required") for title in unknown),
        *(OpenItem(title, rule=_finding_for(key, review)) for key, title in comments.items()),
        *(
            OpenItem(f"Not yet decided: {finding.subject}", rule=finding.rule)
            for finding in pending_judgments(review)
            if finding.rule not in comments
        ),
    ]


def _finding_for(key: str, review: Review) -> str:
    """The finding of that name, or the first that lacks that input."""
    return (
        key if key in review.findings_by_id else next((f.rule for f in review.findings if key in f.needs), "")
    )


def issuance_items(review: Review, life: CaseState) -> list[OpenItem]:
    """What must be in hand before the permit is issued, whether or not it is."""
    items = [_fee_item(review, life)] if review.fee.total or life.last(Step.FEE_PAID) else []
    if life.last(Step.SECURITY_REQUIRED, Step.SECURITY_RECEIVED):
        items.append(_security_item(life))
    if review.permits["stormwater"] is PermitStatus.REQUIRED:
        items += [
            _item_for_step(
                life, Step.AFFIDAVIT_RECORDED, "The affidavit is not yet recorded with the Register of Deeds"
            ),
            _item_for_step(life, Step.AGREEMENT_RECEIVED, "The maintenance agreement is not yet received"),
        ]
    return items


def closeout_items(review: Review, life: CaseState) -> list[OpenItem]:
    """What must be done before the case is closed, whether or not it is.

    `review` is the one that was approved.
    """
    notice = _item_for_step(life, Step.STABILIZED_NOTICE, "No notice of stabilization has come")
    text = (
        "Staff have inspected the stabilized site"
        if life.is_stabilized
        else "Staff have not yet found the site stabilized"
    )
    items = [notice, OpenItem(text, life.is_stabilized, Step.INSPECTED)]
    if review.permits["stormwater"] is PermitStatus.REQUIRED:
        visits = life.since(life.last(Step.AS_BUILT_NOTICE), Step.INSPECTED)
        is_sound = bool(visits) and not visits[-1].found_problems
        text = (
            "Staff have inspected the practices as built"
            if is_sound
            else "Staff have not yet passed the practices as built"
        )
        items += [
            _item_for_step(life, Step.AS_BUILT_NOTICE, "No as-built certification has come"),
            OpenItem(text, is_sound, Step.INSPECTED),
        ]
    if life.last(Step.SECURITY_RECEIVED):
        items.append(
            _item_for_step(life, Step.SECURITY_RELEASED, "The financial security is not yet released")
        )
    if life.stop_orders:
        items.append(OpenItem("A stop work order stands", step=Step.CORRECTED))
    if life.appeal:
        items.append(OpenItem("An appeal is not yet decided", step=Step.APPEAL_DECIDED))
    return items


def _item_for_step(life: CaseState, step: Step, otherwise: str) -> OpenItem:
    event = life.last(step)
    return OpenItem(
        f"{step.spec.label} on {format_date(event.when)}" if event else otherwise, event is not None, step
    )


def _fee_item(review: Review, life: CaseState) -> OpenItem:
    """Whether the fee is paid. A payment with no amount is taken as the whole."""
    paid, fee = life.total(Step.FEE_PAID), review.fee.total
    if paid and paid < fee:
        return OpenItem(
            f"{format_money(fee - paid)} of the {format_money(fee)} fee is not yet paid", step=Step.FEE_PAID
        )
    if (last := life.last(Step.FEE_PAID)) and (paid != 0 or not fee):
        paid_text = "" if paid is None else f", {format_money(paid)},"
        return OpenItem(f"Fee paid{paid_text} on {format_date(last.when)}", True, Step.FEE_PAID)
    return OpenItem(f"The fee of {format_money(fee)} is not yet paid", step=Step.FEE_PAID)


def _security_item(life: CaseState) -> OpenItem:
    required, received = life.last(Step.SECURITY_REQUIRED), life.total(Step.SECURITY_RECEIVED)
    needed = required.amount if required else None
    if needed and received is not None and received < needed:
        words = f"{format_money(needed - received)} of financial security is not yet received"
        return OpenItem(words, step=Step.SECURITY_RECEIVED)
    return _item_for_step(life, Step.SECURITY_RECEIVED, "The financial security is not yet received")
