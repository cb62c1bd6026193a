"""Writing a letter from a review."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from enum import StrEnum
from pathlib import Path

from ..base.atomic import write_atomically, write_new
from ..base.errors import InputError
from ..base.wording import day, listed, money
from ..model.review import REVIEW_JSON, Review
from ..office.settings import Office, office_from
from ..outputs.letters import blocks
from ..outputs.letters.docx import Filling, Parts, read_parts, zipped
from ..outputs.letters.logo import with_logo
from ..outputs.letters.template import default_template
from ..reviewing.changes import earlier_comments
from ..reviewing.comments import Comment, in_order, numbers_given, open_comments
from ..store.journal import CommentNumber, CommentNumbers, append, read_journal
from .review import open_review
from .saving import write_comparison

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
    review = open_review(folder)
    stale = [finding.title for finding in review.findings if finding.decision and finding.decision.stale]
    if stale and kind is LetterKind.DETERMINATION:
        raise InputError(
            f"The plan has changed since these were decided: {listed(stale)}. Decide each again, or "
            "withdraw the decision, before writing a determination."
        )
    reviewed_with = office_from(review.settings.office, folder, REVIEW_JSON)
    office = replace(office or reviewed_with, figures=reviewed_with.figures)
    parts, logo = _template(office), ""
    if office.letterhead.logo:
        parts, logo = with_logo(parts, office.letterhead.logo)

    journal = read_journal(folder)
    resolved, unchecked = earlier_comments(review, journal)
    asked = [comment for comment in open_comments(review, journal) if comment.remedy]
    asked += [replace(comment, remedy="Send what is needed to check it again.") for comment in unchecked]
    if kind is LetterKind.DEFICIENCY and not asked:
        raise InputError(
            "The review asks nothing of the applicant, so there is no deficiency to give notice of. Mark an "
            "item missing or a finding not met, or write a determination."
        )
    lists = {
        "logo": logo,
        "comments": blocks.comments(numbered_for_letter(folder, asked)),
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
    kept = write_new(folder / LETTERS_FOLDER / f"{date.today()}-{kind}.docx", letter)
    # The folder's review can be replaced later, so the figures behind this letter are kept beside it.
    write_atomically(kept.with_suffix(".json"), (folder / REVIEW_JSON).read_bytes())
    if out:
        write_atomically(out, letter)
    write_comparison(folder)  # it shows the comments' numbers
    return out or kept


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
    permit = f"permit {facts['permit_number']}" if facts["permit_number"] else ""
    return {
        "office_name": head.name,
        "office_address": head.address,
        "office_contact": head.contact,
        "signature": "\n".join(filter(None, (signer or head.signer, head.signer_title, head.name))),
        "date": day(date.today()),
        "kind": kind.label,
        "subject": ", ".join(filter(None, (review.title, review.municipality, permit))),
        "project_name": review.title,
        "permit_number": facts["permit_number"] or "",
        "applicant": facts["applicant"] or "",
        "municipality": review.municipality or "",
        "fee_total": review.fee.text,
        "letter_fee": money(office.figures["fee_preliminary_letter"].value),
        "letter_credit": money(office.figures["fee_letter_credit"].value),
    }


def numbered_for_letter(folder: Path, comments: Sequence[Comment]) -> list[Comment]:
    """Give the next free numbers to those that have none, and save them."""
    last = max((entry.number for entry in numbers_given(read_journal(folder))), default=0)
    fresh = [comment for comment in comments if comment.number is None]
    if fresh:
        entries = (
            CommentNumber(c.key, number, c.title, c.clause, c.declared)
            for number, c in enumerate(fresh, last + 1)
        )
        append(folder, CommentNumbers(tuple(entries)))
    numbers = {entry.key: entry.number for entry in numbers_given(read_journal(folder))}
    return in_order([replace(comment, number=numbers[comment.key]) for comment in comments])
