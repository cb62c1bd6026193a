"""Writing a letter from a review."""

from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from ..base.atomic import stage_files, unused_path, write_atomically
from ..base.errors import ChoiceNeededError, InputError, Remedy
from ..base.formatting import format_list
from ..base.locks import write_lock
from ..cases.case_file import load_case_file
from ..cases.parcel_history import describe_changed_permits
from ..model.comments import REQUEST_KEY
from ..model.entries import CommentNumbers
from ..model.review import REVIEW_JSON, Review
from ..office.comments import load_comments
from ..office.settings import Office
from ..outputs.letter.letter import Letter, LetterKind, letter_docx
from ..outputs.letter.permit_documents import addressed_to_permittee
from ..reviewing.changes import earlier_comments
from ..reviewing.comments import assign_letter_numbers, open_comments
from ..rules.engine import RULES
from ..store.folder import check_is_review
from ..store.journal import Journal, draft_entries, read_journal
from .events import find_register
from .saved_review import open_consistent_review, saved_office
from .saving import draft_comparison, review_ownership

LETTERS_FOLDER = "letters"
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
    register = find_register(folder, office.register if office else None)
    case = load_case_file(folder, register, rescan=True)
    if register and (changed := describe_changed_permits(register, folder)):
        raise ChoiceNeededError(f"{changed}.", _REVIEW_FIRST)
    with write_lock(folder):
        review = open_consistent_review(folder)
        office = office or saved_office(folder, review)
        letter, journal = _compose_letter(review, read_journal(folder), kind, office, signer)
        letter = replace(letter, reply_by=reply_by or letter.reply_by)
        addressed = addressed_to_permittee(review, case.state.live_permit)
        content = letter_docx(replace(letter, review=addressed), office)
        asks = letter.comments and kind in (LetterKind.DEFICIENCY, LetterKind.DETERMINATION)
        return save_letter(folder, kind, content, review, journal, out, letter.reply_by if asks else None)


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
) -> Path:
    """Save a letter in the review's folder, and at `out` if that is given. Hold the folder's lock."""
    path = unused_path(folder / LETTERS_FOLDER / f"{date.today()}-{kind}.docx")
    journal = journal.with_entries(CommentNumbers((), path.stem, reply_by)) if reply_by else journal
    with stage_files(folder, review_ownership(folder)) as drafts:
        draft_entries(drafts, folder, journal)
        (drafts / f"{LETTERS_FOLDER}/{path.name}").write_bytes(content)
        # The folder's review can change later, so the figures behind this letter are kept beside it.
        drafts.keep_as(folder / REVIEW_JSON, f"{LETTERS_FOLDER}/{path.stem}.json")
        draft_comparison(drafts, folder, review, journal)  # it shows the comments' numbers
    if out:
        write_atomically(out, content)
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
