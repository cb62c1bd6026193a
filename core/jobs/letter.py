"""Writing a letter from a review."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from enum import StrEnum
from pathlib import Path

from ..base.atomic import free_name, staging, write_atomically
from ..base.errors import InputError
from ..base.locks import writing
from ..base.wording import day, listed, money
from ..model.review import REVIEW_JSON, Review
from ..office.settings import Office
from ..outputs.letters import blocks
from ..outputs.letters.docx import Filling, Parts, read_parts, zipped
from ..outputs.letters.logo import with_logo
from ..outputs.letters.template import default_template
from ..reviewing.changes import earlier_comments
from ..reviewing.comments import Comment, in_order, numbers_given, open_comments
from ..store.folder import load_review
from ..store.journal import CommentNumber, CommentNumbers, Journal, draft_entries, read_journal
from .saved import open_whole, saved_office
from .saving import draft_comparison, own_files

LETTERS_FOLDER = "letters"


class LetterKind(StrEnum):
    DEFICIENCY = "deficiency"
    DETERMINATION = "determination"
    PRELIMINARY = "preliminary"

    @property
    def label(self) -> str:
        return {
            LetterKind.DEFICIENCY: "Deficiency notice",
            LetterKind.DETERMINATION: "Permit determination",
            LetterKind.PRELIMINARY: "Preliminary review letter",
        }[self]


def write_letter(
    folder: Path, kind: LetterKind, *, office: Office | None = None, signer: str = "", out: Path | None = None
) -> Path:
    """Write to the review's letters folder, and to `out` as well. No letter is ever overwritten.

    The letterhead and template are those of `office`, or else those that the review was made with.
    """
    if out and (out.exists() or out.suffix.lower() != ".docx"):
        raise InputError(f"The letter cannot go to {out}. Give a new name that ends in .docx.")
    load_review(folder, shapes=False)
    with writing(folder):
        review = open_whole(folder)
        letter, journal = _composed(
            review, read_journal(folder), kind, office or saved_office(folder, review), signer
        )
        kept = free_name(folder / LETTERS_FOLDER / f"{date.today()}-{kind}.docx")
        with staging(folder, own_files(folder)) as drafts:
            draft_entries(drafts, folder, journal)
            (drafts / f"{LETTERS_FOLDER}/{kept.name}").write_bytes(letter)
            # The folder's review can change later, so the figures behind this letter are kept beside it.
            drafts.keep(folder / REVIEW_JSON, f"{LETTERS_FOLDER}/{kept.stem}.json")
            draft_comparison(drafts, folder, review, journal)  # it shows the comments' numbers
    if out:
        write_atomically(out, letter)
    return out or kept


def _composed(
    review: Review, journal: Journal, kind: LetterKind, office: Office, signer: str
) -> tuple[bytes, Journal]:
    stale = [finding.title for finding in review.findings if finding.decision and finding.decision.stale]
    if stale and kind is LetterKind.DETERMINATION:
        raise InputError(
            f"The plan has changed since these were decided: {listed(stale)}. Decide each again, or "
            "withdraw the decision, before writing a determination."
        )
    parts, logo = _template(office), ""
    if office.letterhead.logo:
        parts, logo = with_logo(parts, office.letterhead.logo)

    resolved, unchecked = earlier_comments(review, journal)
    asked = [comment for comment in open_comments(review, journal) if comment.remedy]
    asked += [replace(comment, remedy="Send what is needed to check it again.") for comment in unchecked]
    if kind is LetterKind.DEFICIENCY and not asked:
        raise InputError(
            "The review asks nothing of the applicant, so there is no deficiency to give notice of. Mark an "
            "item missing or a finding not met, or write a determination."
        )
    asked, journal = numbered_for_letter(journal, asked)
    lists = {
        "logo": logo,
        "comments": blocks.comments(asked),
        "resolved": blocks.resolved(resolved),
        "permits": blocks.permits(review),
        "standards": blocks.applicable_standards(review),
        "findings": blocks.other_findings(review, [comment.key for comment in (*asked, *resolved)]),
        "fee": blocks.fee(review),
        "runoff": blocks.runoff(review),
        "guidance": blocks.guidance(review),
        "dates": blocks.dates(review),
    }
    sections = {name: bool(xml) for name, xml in lists.items()} | {
        one.value: one is kind for one in LetterKind
    }
    filling = Filling(_fields(review, kind, office, signer), lists, sections)
    letter = zipped(filling.of(parts))
    if asked and "comments" not in filling.used:
        raise InputError(
            f"The letter template leaves the comments out of a {kind.label.lower()}. Add {{{{comments}}}}."
        )
    return letter, journal


def _template(office: Office) -> Parts:
    if (path := office.letter_template) is None:
        return default_template()
    try:
        return read_parts(path.read_bytes(), path.name)
    except OSError as error:
        raise InputError(
            f"Cannot read the letter template {path}: {error.strerror}. Check its path."
        ) from error


def _fields(review: Review, kind: LetterKind, office: Office, signer: str) -> dict[str, str]:
    head, facts = office.letterhead, review.facts
    permit = f"permit {facts.permit_number}" if facts.permit_number else ""
    return {
        "office_name": head.name,
        "office_address": head.address,
        "office_contact": head.contact,
        "signature": "\n".join(filter(None, (signer or head.signer, head.signer_title, head.name))),
        "date": day(date.today()),
        "kind": kind.label,
        "subject": ", ".join(filter(None, (review.title, review.municipality, permit))),
        "project_name": review.title,
        "permit_number": facts.permit_number or "",
        "applicant": facts.applicant or "",
        "municipality": review.municipality or "",
        "fee_total": review.fee.text,
        "letter_fee": money(review.figures["fee_preliminary_letter"]),
        "letter_credit": money(review.figures["fee_letter_credit"]),
    }


def numbered_for_letter(journal: Journal, comments: Sequence[Comment]) -> tuple[list[Comment], Journal]:
    """Give the next free numbers to those that have none."""
    last = max((entry.number for entry in numbers_given(journal)), default=0)
    fresh = [comment for comment in comments if comment.number is None]
    if fresh:
        entries = (
            CommentNumber(c.key, number, c.title, c.clause, c.declared)
            for number, c in enumerate(fresh, last + 1)
        )
        journal = journal.adding(CommentNumbers(tuple(entries)))
    numbers = {entry.key: entry.number for entry in numbers_given(journal)}
    return in_order([replace(comment, number=numbers[comment.key]) for comment in comments]), journal
