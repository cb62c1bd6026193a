"""A letter as the dock writes it."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..base.progress import Progress
from ..jobs.letter import write_letter, write_markup
from ..jobs.permit_documents import write_permit_document
from ..jobs.saved_review import saved_office
from ..office.comments import LibraryComment, load_comments
from ..office.settings import Letterhead, Office, load_office
from ..outputs.letter.letter import LetterKind
from ..outputs.letter.permit_documents import PermitDocumentKind
from .saved_review import SavedReview


def write_dock_letter(
    saved: SavedReview,
    kind: LetterKind | PermitDocumentKind,
    office_file: Path | None,
    reviewer: str,
    of: str = "",
    warn: Callable[[str], object] = warnings.warn,
) -> Path:
    """Write a letter on today's letterhead. The reviewer signs, unless the office has named who does."""
    office = _letterhead_office(saved, office_file)
    signer = office.letterhead.signer or reviewer
    if isinstance(kind, PermitDocumentKind):
        return write_permit_document(saved.folder, kind, of=of, office=office, signer=signer)
    return write_letter(saved.folder, kind, office=office, signer=signer, warn=warn)


def write_dock_markup(
    saved: SavedReview, office_file: Path | None, reviewer: str, progress: Progress
) -> Path:
    office = _letterhead_office(saved, office_file)
    return write_markup(saved.folder, office=office, signer=reviewer, progress=progress)


def load_comment_library(saved: SavedReview, office_file: Path | None) -> tuple[LibraryComment, ...]:
    """The office's stock comments."""
    return load_comments(_letterhead_office(saved, office_file).comments).library


def _letterhead_office(saved: SavedReview, office_file: Path | None) -> Office:
    """Today's office. If that has no letterhead, template or comments, they are the review's own office's."""
    office = load_office(office_file)
    files = (office.letter_template, office.exhibit_template, office.comments)
    if any(files) or office.letterhead != Letterhead():
        return office
    today = {key: getattr(office, key) for key in ("register", "readings", "holidays") if office_file}
    return replace(saved_office(saved.folder, saved.review), **today)
