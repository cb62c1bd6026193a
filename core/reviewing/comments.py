"""What is still open in a review, as comments whose numbers hold from one round to the next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..base.wording import listed
from ..gis.shapes import parts
from ..model.findings import TRIGGER_KINDS, Finding, Group, Permit, Status
from ..model.needs import DECISION, ask_for, need_called
from ..model.review import Mark, Review
from ..store.journal import CommentNumber, CommentNumbers, Journal

NEED = "need:"
ITEM = "item:"
_APPLICATION = "the application"


@dataclass(frozen=True)
class Comment:
    key: str  # a rule's id, NEED and an input, or ITEM and a checklist item
    title: str
    clause: str
    text: str
    location: str = _APPLICATION
    remedy: str = ""  # empty where the matter is the reviewer's, and nothing is asked of the applicant
    stale: bool = False  # a decision on it must be made again
    declared: tuple[str, ...] = ()  # the applicant's figures that it is about
    number: int | None = None  # given when a letter first carries it


def open_comments(review: Review, journal: Journal) -> list[Comment]:
    numbers = {entry.key: entry.number for entry in numbers_given(journal)}
    comments = (*map(_from_finding, review.group(Group.ATTENTION)), *_needs(review), *_missing_items(review))
    return in_order([replace(comment, number=numbers.get(comment.key)) for comment in comments])


def in_order(comments: Sequence[Comment]) -> list[Comment]:
    return sorted(comments, key=lambda comment: (comment.number is None, comment.number))


def renumbered(journal: Journal) -> dict[int, int]:
    """Numbers that a letter used before an earlier round was carried in, and what they have become."""
    final = {entry.key: entry.number for entry in numbers_given(journal)}
    used = (entry for letter in journal.of(CommentNumbers) for entry in letter.numbers)
    return {entry.number: final[entry.key] for entry in used if entry.number != final[entry.key]}


def numbers_given(journal: Journal) -> list[CommentNumber]:
    """The first number that each comment was given. If one went to two comments, the earlier keeps it."""
    given: dict[str, CommentNumber] = {}
    for entry in (entry for letter in journal.of(CommentNumbers) for entry in letter.numbers):
        if entry.key not in given:
            taken = {other.number for other in given.values()}
            given[entry.key] = replace(entry, number=max(taken) + 1) if entry.number in taken else entry
    return list(given.values())


def _from_finding(finding: Finding) -> Comment:
    decision, text = finding.decision, finding.account
    remedy = finding.remedy if finding.status in (Status.FLAG, Status.NOT_MET, Status.UNKNOWN) else ""
    found_wanting = decision is not None and decision.status is Status.NOT_MET
    if decision and found_wanting and (finding.judgement or decision.stale):
        text = (
            f"From the last round, and not yet checked again: {decision.reason}"
            if decision.stale
            else decision.reason
        )
    if found_wanting or finding.status is Status.NOT_MET:
        remedy = remedy or f"Revise the plan so that it meets {finding.clause}."
    stale = decision is not None and decision.stale
    return Comment(
        finding.rule, finding.title, finding.clause, text, _location(finding), remedy, stale, finding.declared
    )


def _location(finding: Finding) -> str:
    """In words that the applicant can follow without the review's map."""
    if finding.shape is None:
        return finding.location or ("the plan" if finding.judgement else _APPLICATION)
    pieces = parts(finding.shape, 2) or [finding.shape]
    point = max(pieces, key=lambda piece: piece.area).representative_point()
    which = "the largest part " if len(pieces) > 1 else ""
    at = f"{which}at easting {point.x:,.0f}, northing {point.y:,.0f} ft"
    return f"{finding.location} ({at})" if finding.location else at


def _needs(review: Review) -> Iterator[Comment]:
    """One comment for each missing input that could still change something, however many findings wait."""
    moot = {kind for key, kind in TRIGGER_KINDS.items() if review.permits[key] is not Permit.UNKNOWN}
    may_need_a_permit = not {Permit.REQUIRED, Permit.UNKNOWN}.isdisjoint(review.permits.values())
    waiting: dict[str, list[Finding]] = {}
    for finding in review.findings:
        if finding.status is Status.UNKNOWN and finding.kind not in moot:
            for need in (need for need in finding.needs if need != DECISION):
                waiting.setdefault(need, []).append(finding)
    for need, findings in waiting.items():
        asking = [finding for finding in findings if finding.remedy and may_need_a_permit]
        checks = listed(f"{f.subject} ({f.clause})" for f in (asking or findings)[:4])
        remedy = ask_for([need]) if asking else ""
        text = f"Without it we could not check {checks}."
        yield Comment(
            NEED + need,
            f"Missing: {need_called(need).title}",
            (asking or findings)[0].clause,
            text,
            remedy=remedy,
        )


def _missing_items(review: Review) -> Iterator[Comment]:
    for item in review.checklist:
        if item.mark is Mark.MISSING:
            text = item.reason or "The application does not include this."
            yield Comment(
                ITEM + item.key,
                f"Missing: {item.heading}",
                item.clause,
                text,
                remedy="Add it to the application.",
            )
