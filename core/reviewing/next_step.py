"""The items that stand between a review and its permit, and whose move it is. Every list of them is this."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from ..base.formatting import format_list
from ..model.batch import NextStep
from ..model.comments import REQUEST_KEY, Comment
from ..model.findings import PERMIT_TITLES, Finding, FindingGroup, PermitStatus, RuleKind, Status
from ..model.needs import DECISION, get_need
from ..model.review import Review
from ..rules.scope import simplified_plan
from .comments import numbers_in_review, raised_comments
from .lookup import findings_by_rule
from .relevance import inputs_to_request, matters, may_need_permit, missing_inputs, urgency, waiting_for_place


class ItemKind(Enum):
    """What clears an item, in the order in which each sets the next step."""

    FAULT = auto()  # the applicant corrects it, or sends what hides a permit
    DECISION = auto()  # the reviewer decides
    REQUEST = auto()  # the applicant sends it; it waits for the decisions, so that one letter asks for all
    APPROVAL = auto()  # the reviewer passes the plan, last of all


@dataclass(frozen=True)
class Item:
    """One cause that keeps a permit from being issued."""

    key: str  # of the finding or the comment at which it is cleared
    title: str
    kind: ItemKind


def list_items(review: Review) -> list[Item]:
    """All that must be cleared before the review is done, the property line and the site's waters first."""
    judgments = {finding.rule: finding for finding in pending_judgments(review)}
    comments = (comment for comment in raised_comments(review) if comment.key not in judgments)
    items = [item for comment in comments if (item := _comment_item(comment, review))]
    items += _reviewer_items(review, {item.key for item in items})
    unknown = [title for key, title in PERMIT_TITLES.items() if review.permits[key] is PermitStatus.UNKNOWN]
    if not items and (unknown or not review.fee.complete):
        title = f"Whether the {unknown[0].lower()} is required" if unknown else "What the fee comes to"
        items.append(Item("", title, ItemKind.DECISION))
    if judgments and PermitStatus.REQUIRED in review.permits.values():
        is_stale = any(finding.decision for finding in judgments.values())
        title = "Approve the changed plan" if is_stale else "Approve the plan"
        items.append(Item(next(iter(judgments)), title, ItemKind.DECISION if is_stale else ItemKind.APPROVAL))
    numbers = numbers_in_review(review)
    return sorted(items, key=lambda item: (urgency(item.key), item.key not in numbers, numbers.get(item.key)))


def _comment_item(comment: Comment, review: Review) -> Item | None:
    finding = review.findings_by_id.get(comment.key)
    if comment.key == REQUEST_KEY:
        missing = format_list(get_need(need).title for need in inputs_to_request(review))
        kind = ItemKind.FAULT if PermitStatus.UNKNOWN in review.permits.values() else ItemKind.REQUEST
        return Item(REQUEST_KEY, f"Missing: {missing}", kind)
    if finding is None or finding.decided:
        return Item(comment.key, comment.title, ItemKind.FAULT) if comment.remedy else None
    if not matters(finding, review):
        return None
    is_open = comment.stale or finding.status is Status.FLAG
    return Item(comment.key, comment.title, ItemKind.DECISION if is_open else ItemKind.FAULT)


def _reviewer_items(review: Review, listed: set[str]) -> Iterator[Item]:
    """The items that are no comment, since only the reviewer can clear them."""
    if unplaced := waiting_for_place(review):
        yield Item(unplaced[0].rule, "Say where the site lies", ItemKind.DECISION)
    has_own_item = findings_by_rule(review, lambda rule: rule.bears_on_a_permit and rule.name in listed)
    if not has_own_item and (waiting := missing_inputs(review).get(DECISION)):
        yield Item(waiting[0].rule, waiting[0].title, ItemKind.DECISION)
    erosion = review.permits["erosion"]
    for f in review.findings:
        is_suspected = f.kind is RuleKind.WATERSHED and f.status is Status.UNKNOWN and "dem" in f.needs
        if is_suspected and f.rule not in listed and matters(f, review):
            yield Item(f.rule, "The site may lie in a closed watershed", ItemKind.DECISION)
        if f.rule == simplified_plan.name and f.group is FindingGroup.JUDGMENT and erosion.may_be_required:
            yield Item(f.rule, "Decide whether a simplified plan will do", ItemKind.APPROVAL)
        # A saved review can pass a plan by a limit that nobody granted.
        is_passed = f.status is Status.MET and f.computed_status is not Status.MET and not f.decided
        if is_passed and f.doubted_limit and f.variance and f.variance.changed:
            yield Item(f.rule, f"Settle the variance's limit on {f.subject}", ItemKind.DECISION)


def pending_judgments(review: Review) -> list[Finding]:
    """The judgments that staff have yet to make: a permit says that a plan will work, which only they can."""
    limits = review.of_kind(RuleKind.LIMIT) if may_need_permit(review) else ()
    return [finding for finding in limits if finding.judgment and not finding.decided]


def assumptions_to_weigh(review: Review) -> list[str]:
    """Assumptions and readings that could change an answer, until the reviewer has judged the plan."""
    if any(finding.decided for finding in review.findings) and not pending_judgments(review):
        return []
    readings = (f"The reading of {reading.clause}" for reading in review.readings if reading.differences)
    return [*(note.public_text for note in review.notes if note.prominent), *readings]


def next_step(review: Review) -> tuple[NextStep, tuple[str, ...]]:
    """Who must act next, and the titles of the items that make it so."""
    items = list_items(review)
    for kind in (ItemKind.FAULT, ItemKind.DECISION, ItemKind.REQUEST):
        step = NextStep.REVIEWER if kind is ItemKind.DECISION else NextStep.APPLICANT
        titles = [item.title for item in items if item.kind is kind]
        if titles := titles + (assumptions_to_weigh(review) if kind is ItemKind.DECISION else []):
            return step, tuple(dict.fromkeys(titles))
    return NextStep.READY, ()
