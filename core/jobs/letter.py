"""Writing a letter from a review, and the marked-up plan that it encloses."""

import filecmp
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path

from ..base.atomic import stage_files, temporary_folder, unused_path, write_atomically
from ..base.errors import ChoiceNeededError, InputError, Remedy
from ..base.formatting import format_list
from ..base.locks import write_lock
from ..base.ownership import check_replaceable
from ..base.progress import SILENT, Progress
from ..cases.parcel_history import describe_changed_permits
from ..model.comments import CHECKLIST_PREFIX, REQUEST_KEY, Comment
from ..model.entries import CommentNumbers
from ..model.findings import Status
from ..model.review import INPUTS_ZIP, REVIEW_JSON, Review
from ..office.comments import load_comments
from ..office.settings import Office
from ..ordinance.figures import figures_as_saved
from ..outputs.letter.letter import Letter, LetterKind, letter_docx
from ..outputs.letter.permit_documents import addressed_to_permittee
from ..reviewing.applicant_text import has_ruling, word_comment
from ..reviewing.changes import earlier_comments
from ..reviewing.comments import assign_letter_numbers, numbers_in_letters, open_comments
from ..reviewing.relevance import matters
from ..rules.engine import RULES
from ..store.folder import check_is_review
from ..store.inputs import unpack_inputs
from ..store.journal import Journal, draft_entries, read_journal
from .saved_review import load_case_to_print, open_consistent_review, saved_office
from .saving import draft_comparison, review_ownership

LETTERS_FOLDER = "letters"
_MARKUP_ENDING = "-markup.pdf"
REPLY_DAYS = 30  # the office's request, since the chapter sets no time
_REVIEW_FIRST = Remedy(
    "Run 'planreview review' on the submission again, with --office, before writing a letter.",
    "Press Review before writing a letter.",
)


def write_letter(
    folder: Path,
    kind: LetterKind,
    *,
    office: Office | None = None,
    signer: str = "",
    out: Path | None = None,
    reply_by: date | None = None,
    warn: Callable[[str], object] = warnings.warn,
) -> Path:
    """Write to the review's letters folder, and to `out` as well. No letter is ever overwritten.

    The letterhead, template and wording are those of `office`, or else those that the review was made with.
    """
    check_letter_path(out)
    if reply_by and reply_by < date.today():
        raise InputError(f"The date to reply by, {reply_by}, has passed. Give a later one.")
    check_is_review(folder)
    case, register = load_case_to_print(folder, office)
    if register and (changed := describe_changed_permits(register, folder)):
        raise ChoiceNeededError(f"{changed}.", _REVIEW_FIRST)
    with write_lock(folder):
        letter, journal = _compose_letter(folder, kind, office, signer)
        review, due = letter.review, reply_by or letter.reply_by
        addressed = addressed_to_permittee(review, case.state.live_permit)
        letter, markup = replace(letter, review=addressed, reply_by=due), b""
        try:
            markup = _mark_up(folder, letter, SILENT) if letter.comments else b""
        except InputError as error:
            warn(f"The letter has every comment, but encloses no marked-up plan. {error}")
        content = letter_docx(letter, encloses_markup=bool(markup))
        asks = letter.comments and kind in (LetterKind.DEFICIENCY, LetterKind.DETERMINATION)
        return save_letter(folder, kind, content, review, journal, out, due if asks else None, markup)


def write_markup(
    folder: Path,
    *,
    office: Office | None = None,
    signer: str = "",
    out: Path | None = None,
    progress: Progress = SILENT,
) -> Path:
    """Write the applicant's sheets, marked up, to the review's letters folder, and to `out` as well."""

    def is_kept(path: Path) -> bool:
        return any(filecmp.cmp(path, kept, shallow=False) for kept in (folder / LETTERS_FOLDER).glob("*.pdf"))

    if out and out.suffix.lower() != ".pdf":
        raise InputError(f"The marked-up plan cannot go to {out}. Give a name that ends in .pdf.")
    check_is_review(folder)
    with write_lock(folder):
        letter, journal = _compose_letter(folder, LetterKind.PRELIMINARY, office, signer)
        if out:
            check_replaceable(out, is_kept)
        content = _mark_up(folder, letter, progress)
        path = unused_path(folder / LETTERS_FOLDER / f"{date.today()}{_MARKUP_ENDING}")
        _save_files(folder, letter.review, journal, {path.name: content})
    if out:
        write_atomically(out, content, is_kept)
    return out or path


def _mark_up(folder: Path, letter: Letter, progress: Progress) -> bytes:
    from ..intake.submission import unpack_document
    from ..outputs.markup.markup import markup_pdf

    @cache
    def find_pdf(file: str) -> Path:
        own = unused_path(scratch / "pdf")
        submission, _ = unpack_inputs(folder / INPUTS_ZIP, own, letter.review.settings.submission, file)
        return unpack_document(submission, file, own)

    author = letter.signer or letter.office.letterhead.signer or letter.office.letterhead.name
    with temporary_folder() as scratch:
        return markup_pdf(letter, find_pdf, author or "Plan review", progress)


def check_letter_path(out: Path | None) -> None:
    """Refuse a path for a letter's copy that exists or is not a .docx."""
    if out and (out.exists() or out.suffix.lower() != ".docx"):
        raise InputError(f"The letter cannot go to {out}. Give a new name that ends in .docx.")


def save_letter(
    folder: Path,
    kind: str,
    content: bytes,
    review: Review,
    journal: Journal,
    out: Path | None,
    reply_by: date | None = None,
    markup: bytes = b"",
) -> Path:
    """Save a letter in the review's folder, and at `out` if that is given. Hold the folder's lock."""
    path = unused_path(folder / LETTERS_FOLDER / f"{date.today()}-{kind}.docx")
    journal = journal.with_entries(CommentNumbers((), path.stem, reply_by)) if reply_by else journal
    # The folder's review can change later, so the figures behind this letter are kept beside it.
    files = {path.name: content, f"{path.stem}.json": (folder / REVIEW_JSON).read_bytes()}
    _save_files(folder, review, journal, files | ({path.stem + _MARKUP_ENDING: markup} if markup else {}))
    if out:
        write_atomically(out, content)
    if out and markup:
        write_atomically(unused_path(out.with_name(out.stem + _MARKUP_ENDING)), markup)
    return out or path


def _save_files(folder: Path, review: Review, journal: Journal, files: Mapping[str, bytes]) -> None:
    """Save files in the letters folder, with the numbers that they give their comments."""
    with stage_files(folder, review_ownership(folder)) as drafts:
        draft_entries(drafts, folder, journal)
        for name, content in files.items():
            (drafts / f"{LETTERS_FOLDER}/{name}").write_bytes(content)
        draft_comparison(drafts, folder, review, journal)  # it shows those numbers


def _with_earlier_numbers(comment: Comment, journal: Journal) -> Comment:
    """The list of missing items, with the number that an earlier release's letter gave each."""
    if not comment.key.startswith(CHECKLIST_PREFIX):
        return comment
    numbers = (numbers_in_letters(journal).get(CHECKLIST_PREFIX + key) for key in comment.declared)
    earlier = ("" if number in (None, comment.number) else f" (was comment {number})" for number in numbers)
    return replace(comment, items=tuple(item + was for item, was in zip(comment.items, earlier, strict=True)))


def _compose_letter(
    folder: Path, kind: LetterKind, office: Office | None, signer: str
) -> tuple[Letter, Journal]:
    """The letter's content, and the journal with the numbers that it gives its comments."""
    review, journal = open_consistent_review(folder), read_journal(folder)
    office = office or saved_office(folder, review)
    stale = [f.title for f in review.findings if f.decision and f.decision.stale and matters(f, review)]
    if stale and kind is LetterKind.DETERMINATION:
        raise InputError(
            f"The plan has changed since these were decided: {format_list(stale)}. Decide each again, or "
            "withdraw the decision, before writing a determination."
        )
    wording = load_comments(office.comments)
    wording.check_keys([REQUEST_KEY, *(rule.name for rule in RULES)])
    resolved, unchecked = earlier_comments(review, journal)
    comments = (comment for comment in open_comments(review, journal) if comment.remedy)
    asked = [word_comment(review, _with_earlier_numbers(c, journal), wording.reword) for c in comments]
    # The result of a test that is now passed is of no use to the applicant. A decision or a note is.
    untouched = {finding.rule for finding in review.findings if not has_ruling(finding)}
    resolved = [replace(comment, text="") if comment.key in untouched else comment for comment in resolved]
    ours = {finding.rule for finding in review.findings if finding.status is Status.FLAG}
    resend = "Send what is needed to check it again."
    asked += [replace(c, remedy=resend) for c in unchecked if c.key not in ours]
    if kind is LetterKind.DEFICIENCY and not asked:
        raise InputError(
            "The review asks nothing of the applicant, so there is no deficiency to give notice of. Add a "
            "comment, mark an item missing or a finding not met, or write a determination."
        )
    waiting = "You need do nothing yet. We are still reviewing this."
    asked += [replace(c, text="", remedy=waiting) for c in unchecked if asked and c.key in ours]
    asked, journal = assign_letter_numbers(review, journal, asked)
    filing = figures_as_saved(review.figures)["appeal_days"]  # which moves off a weekend or a holiday
    days = Decimal(office.letterhead.reply_days or REPLY_DAYS)
    reply_by = office.day_count.last_day(date.today(), replace(filing, value=days))
    return Letter(kind, review, office, asked, resolved, signer, reply_by), journal
