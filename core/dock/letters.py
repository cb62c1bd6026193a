"""A letter as the dock writes it."""

from pathlib import Path

from ..jobs.letter import LetterKind, write_letter
from ..jobs.papers import PaperKind, write_paper
from ..jobs.saved import saved_office
from ..office.comments import StockComment, load_comments
from ..office.settings import Letterhead, Office, load_office
from .saved import Saved


def letter_for(saved: Saved, kind: LetterKind | PaperKind, office_file: Path | None, reviewer: str) -> Path:
    """Write a letter on today's letterhead, and return its path.

    The reviewer signs, unless the office has named who does.
    """
    office = _letterhead_office(saved, office_file)
    signer = office.letterhead.signer or reviewer
    if isinstance(kind, PaperKind):
        return write_paper(saved.folder, kind, office=office, signer=signer)
    return write_letter(saved.folder, kind, office=office, signer=signer)


def library_for(saved: Saved, office_file: Path | None) -> tuple[StockComment, ...]:
    """The office's stock comments."""
    return load_comments(_letterhead_office(saved, office_file).comments).library


def _letterhead_office(saved: Saved, office_file: Path | None) -> Office:
    """Today's office if it has a letterhead, template or comments; else the one the review was run in."""
    office = load_office(office_file)
    has_files = office.letter_template or office.exhibit_template or office.comments
    return (
        office if has_files or office.letterhead != Letterhead() else saved_office(saved.folder, saved.review)
    )
