"""Writing a letter from a review, and the marked-up plan that it encloses."""

import filecmp
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from ..base.atomic import stage_files, temporary_folder, unused_path, write_atomically
from ..base.errors import ChoiceNeededError, InputError, Remedy
from ..base.formatting import format_list
from ..base.locks import write_lock
from ..base.ownership import check_replaceable
from ..base.progress import SILENT, Progress
from ..cases.parcel_history import describe_changed_permits
from ..model.comments import REQUEST_KEY
from ..model.entries import CommentNumbers
from ..model.review import INPUTS_ZIP, REVIEW_JSON, Review
from ..office.comments import load_comments
from ..office.settings import Office
from ..outputs.letter.letter import Letter, LetterKind, letter_docx
from ..outputs.letter.permit_documents import addressed_to_permittee
from ..reviewing.changes import earlier_comments
from ..reviewing.comments import assign_letter_numbers, open_comments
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
        review = open_consistent_review(folder)
        office = office or saved_office(folder, review)
        letter, journal = _compose_letter(review, read_journal(folder), kind, office, signer)
        letter = replace(letter, reply_by=reply_by or letter.reply_by)
        addressed = addressed_to_permittee(review, case.state.live_permit)
        markup = b""
        with suppress(InputError):  # the letter has every comment, and then mentions no enclosure
            markup = _mark_up(folder, letter, office, SILENT) if letter.comments else b""
        content = letter_docx(replace(letter, review=addressed, encloses_markup=bool(markup)), office)
        asks = letter.comments and kind in (LetterKind.DEFICIENCY, LetterKind.DETERMINATION)
        return save_letter(
            folder, kind, content, review, journal, out, letter.reply_by if asks else None, markup
        )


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
        review = open_consistent_review(folder)
        office = office or saved_office(folder, review)
        letter, journal = _compose_letter(
            review, read_journal(folder), LetterKind.PRELIMINARY, office, signer
        )
        if out:
            check_replaceable(out, is_kept)
        content = _mark_up(folder, letter, office, progress)
        path = unused_path(folder / LETTERS_FOLDER / f"{date.today()}{_MARKUP_ENDING}")
        with stage_files(folder) as drafts:
            draft_entries(drafts, folder, journal)
            (drafts / f"{LETTERS_FOLDER}/{path.name}").write_bytes(content)
    if out:
        write_atomically(out, content, is_kept)
    return out or path


def _mark_up(folder: Path, letter: Letter, office: Office, progress: Progress) -> bytes:
    from ..intake.submission import unpack_pdfs
    from ..outputs.markup.markup import markup_pdf

    review, author = letter.review, letter.signer or office.letterhead.signer or office.letterhead.name
    with temporary_folder() as scratch:
        pdfs: Mapping[str, Path] = {}
        if review.packet.documents:
            (scratch / "pdfs").mkdir()
            submission, _ = unpack_inputs(folder / INPUTS_ZIP, scratch, review.settings.submission)
            pdfs = unpack_pdfs(submission, scratch / "pdfs")
        return markup_pdf(review, letter.comments, pdfs, author or "Plan review", progress)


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
    with stage_files(folder, review_ownership(folder)) as drafts:
        draft_entries(drafts, folder, journal)
        (drafts / f"{LETTERS_FOLDER}/{path.name}").write_bytes(content)
        if markup:
            (drafts / f"{LETTERS_FOLDER}/{path.stem}{_MARKUP_ENDING}").write_bytes(markup)
        # The folder's review can change later, so the figures behind this letter are kept beside it.
        drafts.keep_as(folder / REVIEW_JSON, f"{LETTERS_FOLDER}/{path.stem}.json")
        draft_comparison(drafts, folder, review, journal)  # it shows the comments' numbers
    if out:
        write_atomically(out, content)
    if out and markup:
        write_atomically(unused_path(out.with_name(out.stem + _MARKUP_ENDING)), markup)
    return out or path


def _compose_letter(
    review: Review, journal: Journal, kind: LetterKind, office: Office, signer: str
) -> tuple[Letter, Journal]:
    """The letter's content, and the journal with the numbers that it gives its comments."""
    stale = [finding.title for finding in review.findings if finding.decision and finding.decision.stale]
    if stale and kind is LetterKind.DETERMINATION:
        raise InputError(
            f"The plan has changed since these were decided: {format_list(stale)}. Decide each again, or "
            "withdraw the decision, before writing a determination."
        )
    wording = load_comments(office.comments)
    wording.check_keys([REQUEST_KEY, *(rule.name for rule in RULES)])
    resolved, unchecked = earlier_comments(review, journal)
    # The office's own wording would demand the full standard.
    varied = {finding.rule for finding in review.findings if finding.variance}
    comments = (comment for comment in open_comments(review, journal) if comment.remedy)
    asked = [comment if comment.key in varied else wording.reword(comment) for comment in comments]
    asked += [replace(comment, remedy="Send what is needed to check it again.") for comment in unchecked]
    if kind is LetterKind.DEFICIENCY and not asked:
        raise InputError(
            "The review asks nothing of the applicant, so there is no deficiency to give notice of. Add a "
            "comment, mark an item missing or a finding not met, or write a determination."
        )
    asked, journal = assign_letter_numbers(review, journal, asked)
    reply_by = date.today() + timedelta(int(office.letterhead.reply_days or REPLY_DAYS))
    return Letter(kind, review, asked, resolved, signer, reply_by), journal
