"""What stands between a review and its permit, and between a permit and its close."""

from dataclasses import dataclass

from ..base.wording import day, listed, money
from ..model.comments import REQUEST
from ..model.events import Step
from ..model.findings import PERMIT_TITLES, Permit
from ..model.needs import need_called
from ..model.review import Review
from ..store.journal import Journal
from .comments import wanted_inputs
from .life import Life
from .next_step import may_need_a_permit, pressing_comments, unjudged


@dataclass(frozen=True)
class Matter:
    """One thing that must be settled, and whether it is."""

    words: str
    is_done: bool = False
    step: Step | None = None  # the event that settles it
    rule: str = ""  # or the finding


def open_in_the_review(review: Review, journal: Journal) -> list[Matter]:
    """What the review still leaves open: unknown permits, comments and undecided findings."""
    if not may_need_a_permit(review):
        return [Matter("The review finds that no permit is required")]
    unknown = [title.lower() for key, title in PERMIT_TITLES.items() if review.permits[key] is Permit.UNKNOWN]
    comments = {comment.key: comment.title for comment in pressing_comments(review, journal)}
    if REQUEST in comments:
        comments[REQUEST] = f"Missing: {listed(need_called(need).title for need in wanted_inputs(review))}"
    return [
        *(Matter(f"Whether the {title} is required") for title in unknown),
        *(Matter(title, rule=_finding_for(key, review)) for key, title in comments.items()),
        *(
            Matter(f"Not yet decided: {finding.subject}", rule=finding.rule)
            for finding in unjudged(review)
            if finding.rule not in comments
        ),
    ]


def _finding_for(key: str, review: Review) -> str:
    """The finding of that name, or the first that lacks that input."""
    return key if key in review.found else next((f.rule for f in review.findings if key in f.needs), "")


def paperwork(review: Review, life: Life) -> list[Matter]:
    """What must be in hand before the permit is issued, whether or not it is."""
    items = [_fee_item(review, life)] if review.fee.total or life.last(Step.FEE_PAID) else []
    if life.last(Step.SECURITY_REQUIRED, Step.SECURITY_RECEIVED):
        items.append(_security_item(life))
    if review.permits["stormwater"] is Permit.REQUIRED:
        items += [
            _item_for_step(
                life, Step.AFFIDAVIT_RECORDED, "The affidavit is not yet recorded with the Register of Deeds"
            ),
            _item_for_step(life, Step.AGREEMENT_RECEIVED, "The maintenance agreement is not yet received"),
        ]
    return items


def close_out(review: Review, life: Life) -> list[Matter]:
    """What must be done before the case is closed, whether or not it is.

    `review` is the one that was approved.
    """
    notice = _item_for_step(life, Step.STABILIZED_NOTICE, "No notice of stabilization has come")
    text = (
        "Staff have inspected the stabilized site"
        if life.is_stable
        else "Staff have not yet found the site stabilized"
    )
    items = [notice, Matter(text, life.is_stable, Step.INSPECTED)]
    if review.permits["stormwater"] is Permit.REQUIRED:
        visits = life.since(life.last(Step.AS_BUILT_NOTICE), Step.INSPECTED)
        is_sound = bool(visits) and not visits[-1].found_problems
        text = (
            "Staff have inspected the practices as built"
            if is_sound
            else "Staff have not yet passed the practices as built"
        )
        items += [
            _item_for_step(life, Step.AS_BUILT_NOTICE, "No as-built certification has come"),
            Matter(text, is_sound, Step.INSPECTED),
        ]
    if life.last(Step.SECURITY_RECEIVED):
        items.append(
            _item_for_step(life, Step.SECURITY_RELEASED, "The financial security is not yet released")
        )
    if life.stop_orders:
        items.append(Matter("A stop work order stands", step=Step.CORRECTED))
    if life.appeal:
        items.append(Matter("An appeal is not yet decided", step=Step.APPEAL_DECIDED))
    return items


def _item_for_step(life: Life, step: Step, otherwise: str) -> Matter:
    event = life.last(step)
    return Matter(f"{step.spec.label} on {day(event.when)}" if event else otherwise, event is not None, step)


def _fee_item(review: Review, life: Life) -> Matter:
    """Whether the fee is paid. A payment with no amount is taken as the whole."""
    paid, fee = life.total(Step.FEE_PAID), review.fee.total
    if paid and paid < fee:
        return Matter(f"{money(fee - paid)} of the {money(fee)} fee is not yet paid", step=Step.FEE_PAID)
    if (last := life.last(Step.FEE_PAID)) and (paid != 0 or not fee):
        paid_text = "" if paid is None else f", {money(paid)},"
        return Matter(f"Fee paid{paid_text} on {day(last.when)}", True, Step.FEE_PAID)
    return Matter(f"The fee of {money(fee)} is not yet paid", step=Step.FEE_PAID)


def _security_item(life: Life) -> Matter:
    required, received = life.last(Step.SECURITY_REQUIRED), life.total(Step.SECURITY_RECEIVED)
    needed = required.amount if required else None
    if needed and received is not None and received < needed:
        words = f"{money(needed - received)} of financial security is not yet received"
        return Matter(words, step=Step.SECURITY_RECEIVED)
    return _item_for_step(life, Step.SECURITY_RECEIVED, "The financial security is not yet received")
