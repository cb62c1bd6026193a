"""What is still open in a review, as comments, and the one number that each has everywhere."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from shapely.geometry.base import BaseGeometry

from ..gis.place_names import describe_part_of_site
from ..model.comments import CHECKLIST_PREFIX, REQUEST_KEY, Comment, CommentState, ReviewerComment
from ..model.entries import CommentNumber, CommentNumbers
from ..model.findings import UNSETTLED, Action, Finding, FindingGroup, Status
from ..model.needs import get_need
from ..model.review import CheckMark, Review
from ..ordinance.catalog import load_catalog
from ..store.journal import Journal
from ..store.migrations import is_first_release, is_ordered_by_urgency
from .applicant_text import applicant_text
from .relevance import inputs_to_request, matters, urgency

_MAPPED_GROUPS = (FindingGroup.ATTENTION, FindingGroup.UNKNOWN, FindingGroup.APPLIES)


def open_comments(review: Review, journal: Journal) -> list[Comment]:
    """The review's open comments, in order of their numbers.

    A number that a letter has used wins, since the first release gave others to the marks on its maps.
    """
    lettered = numbers_in_letters(journal)
    numbers = {key: n for key, n in numbers_in_review(review).items() if n not in lettered.values()}
    numbers |= lettered
    return sort_comments([replace(c, number=numbers.get(c.key)) for c in raised_comments(review)])


def sort_comments(comments: Sequence[Comment]) -> list[Comment]:
    """The comments by number, those without one last."""
    return sorted(comments, key=lambda comment: (comment.number is None, comment.number))


def assign_numbers(review: Review, journal: Journal, is_printed: bool = False) -> Review:
    """The review with the most urgent findings first, and a number on each that a letter or map can cite.

    A number stays once a letter, an exhibit or the reviewer's own comment has it. Later ones close up, with
    what is asked of the applicant first, so that a letter need skip none.
    """
    lettered, numbers = numbers_in_letters(journal), numbers_in_review(review)
    comments, is_by_urgency = raised_comments(review), is_ordered_by_urgency(review)
    if is_current := not is_first_release(review):  # which keeps its own numbers and order
        taken = {number: key for key, number in lettered.items()}
        clashes = any(lettered.get(key, n) != n or taken.get(n, key) != key for key, n in numbers.items())
        numbers = lettered if clashes else numbers | lettered
        asked = [comment.key for comment in comments if comment.remedy]
        items = [f.rule for f in review.group(FindingGroup.ATTENTION) if matters(f, review)]
        keys = [*asked, *items, *(comment.key for comment in comments)]
        if not is_printed and (is_by_urgency or any(key not in numbers for key in asked)):
            kept = [c.key for c in review.comments] if is_by_urgency else [*asked, *review.numbers]
            last = max([0, *lettered.values(), *(numbers.get(key, 0) for key in kept)])
            keys += sorted(numbers, key=numbers.__getitem__)
            numbers = {key: n for key, n in numbers.items() if n <= last}
    else:
        keys = [comment.key for comment in review.comments]
    drawn = sorted((f for f in review.findings if f.shape is not None), key=lambda f: f.computed_group.rank)
    keys += [f.rule for f in drawn if f.computed_group in _MAPPED_GROUPS or f.group in _MAPPED_GROUPS]
    unnumbered = [key for key in dict.fromkeys(keys) if key not in numbers]
    last = max([0, *numbers.values(), *lettered.values()])
    numbers |= {key: number for number, key in enumerate(unnumbered, last + 1)}
    findings = (replace(finding, number=numbers.get(finding.rule)) for finding in review.findings)

    def place(finding: Finding) -> tuple[float, ...]:
        lead = urgency(finding.rule) if is_by_urgency else 0
        return finding.group.rank, lead, is_current and (finding.number or math.inf)

    others = {key: number for key, number in numbers.items() if key not in review.findings_by_id}
    return replace(review, findings=tuple(sorted(findings, key=place)), numbers=others)


def assign_letter_numbers(
    review: Review, journal: Journal, comments: Sequence[Comment]
) -> tuple[list[Comment], Journal]:
    """The comments with their numbers, and the journal with any new ones recorded.

    From its first letter on, a comment keeps its number in every round.
    """
    lettered = numbers_in_letters(journal)
    free = count(max([0, *lettered.values(), *numbers_in_review(review).values()]) + 1)
    comments = sort_comments([replace(comment, number=comment.number or next(free)) for comment in comments])
    new = (comment for comment in comments if comment.key not in lettered)
    fresh = tuple(CommentNumber(c.key, c.number or 0, c.title, c.clause, c.declared) for c in new)
    return comments, journal.with_entries(CommentNumbers(fresh)) if fresh else journal


def changed_numbers(journal: Journal) -> dict[int, int]:
    """Numbers that a letter used before an earlier round was carried in, and what they have become."""
    final = numbers_in_letters(journal)
    used = (entry for letter in journal.entries_of(CommentNumbers) for entry in letter.numbers)
    return {entry.number: final[entry.key] for entry in used if entry.number != final[entry.key]}


def numbers_in_letters(journal: Journal) -> dict[str, int]:
    """The number that letters give each comment, by its key."""
    return {entry.key: entry.number for entry in lettered_numbers(journal)}


def lettered_numbers(journal: Journal) -> list[CommentNumber]:
    """The first number that each comment had in a letter. If one went to two, the earlier keeps it."""
    given: dict[str, CommentNumber] = {}
    for entry in (entry for letter in journal.entries_of(CommentNumbers) for entry in letter.numbers):
        if entry.key not in given:
            taken = {other.number for other in given.values()}
            given[entry.key] = replace(entry, number=max(taken) + 1) if entry.number in taken else entry
    return list(given.values())


def numbers_in_review(review: Review) -> dict[str, int]:
    return {**review.numbers, **{f.rule: f.number for f in review.findings if f.number}}


def raised_comments(review: Review) -> list[Comment]:
    """The open comments, the most urgent first. One that cannot change an answer asks nothing."""
    flagged = sorted(review.group(FindingGroup.ATTENTION), key=lambda finding: urgency(finding.rule))
    findings = (_finding_comment(finding, review) for finding in flagged)
    own = (reviewer_comment(c, review) for c in review.comments if c.state is CommentState.OPEN)
    return [*findings, *own, *filter(None, [missing_items(review), information_request(review)])]


def _finding_comment(finding: Finding, review: Review) -> Comment:
    decision, text = finding.decision, applicant_text(finding)
    remedy = finding.remedy if finding.status in UNSETTLED else ""
    found_wanting = decision is not None and decision.status is Status.NOT_MET
    is_short = found_wanting or finding.status is Status.NOT_MET
    if decision and found_wanting and decision.stale:
        reason = finding.subject + "." if decision.action is Action.CONFIRM else decision.reason
        text = f"From the last round, and not yet checked again: {reason}"
    if is_short:
        remedy = remedy or f"Revise the plan so that it meets {finding.clause}."
    if finding.variance and finding.status is not Status.UNKNOWN:
        remedy = "Revise the plan so that it meets the standard as the variance sets it." if is_short else ""
    for part in review.findings:
        if part.is_part_of_another and part.part_of == finding.rule and part.remedy:
            text, remedy = f"{text}\n{applicant_text(part)}", f"{remedy}\n{part.remedy}".strip()
    remedy = remedy if matters(finding, review) else ""
    stale = decision is not None and decision.stale
    location = finding.location or _describe_location(finding.shape, review)
    comment = Comment(finding.rule, finding.title, finding.clause, text, location, remedy, stale)
    return replace(comment, declared=finding.declared, shape=finding.shape)


def reviewer_comment(comment: ReviewerComment, review: Review) -> Comment:
    """The reviewer's own comment, in the form that letters and maps show."""
    clause = comment.clause
    title = comment.title or (load_catalog()[clause].heading if clause else "Reviewer's comment")
    pin, number = None if comment.sheet else comment.shape, review.numbers.get(comment.key)
    location = f"on {comment.sheet.label}" if comment.sheet else _describe_location(pin, review)
    return Comment(comment.key, title, clause, "", location, comment.text, number=number, shape=pin)


def _describe_location(shape: BaseGeometry | None, review: Review) -> str:
    site = review.layer_union("site")
    return "" if shape is None or site.is_empty else describe_part_of_site(shape, site, review.north_degrees)


def information_request(review: Review) -> Comment | None:
    """One comment for all that is missing, however many findings wait."""
    if not (wanted := inputs_to_request(review)):
        return None
    request = Comment(REQUEST_KEY, "Information that we need", "14.10(3)(a)", "", remedy="Tell or send us:")
    items = tuple(get_need(need).description for need in wanted)
    return replace(request, number=review.numbers.get(REQUEST_KEY), items=items)


def missing_items(review: Review) -> Comment | None:
    """One comment for all the items marked missing. Where each once had a number, it keeps the first."""
    if not (missing := [item for item in review.checklist if item.mark is CheckMark.MISSING]):
        return None
    key = next((key for key in review.numbers if key.startswith(CHECKLIST_PREFIX)), f"{CHECKLIST_PREFIX}all")
    items = {}
    for item in missing:
        name = load_catalog()[item.key].heading.partition(", if ")[0]  # marking it settled the "if"
        clause = "" if item.clause == "14.10(2)" else f" ({item.clause})"
        items[item.key] = f"{name}{clause}{item.reason and f': {item.reason}'}"
    remedy = f"Add {'these' if missing[1:] else 'this'} to the application:"
    comment = Comment(key, "Missing from the application", "14.10(2)", "", remedy=remedy, declared=(*items,))
    return replace(comment, number=review.numbers.get(key), items=(*items.values(),))
