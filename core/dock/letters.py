"""A letter as the dock writes it."""

from pathlib import Path

from ..jobs.letter import LetterKind, write_letter
from ..jobs.papers import PaperKind, write_paper
from ..jobs.saved import saved_office
from ..office.comments import StockComment, load_comments
from .draft import stationery
from .saved import Saved


def letter_for(saved: Saved, kind: LetterKind | PaperKind, office_file: Path | None, reviewer: str) -> Path:
    """On today's letterhead. The reviewer signs, unless the office has named who does."""
    office = stationery(office_file) or saved_office(saved.folder, saved.review)
    signer = office.letterhead.signer or reviewer
    if isinstance(kind, PaperKind):
        return write_paper(saved.folder, kind, office=office, signer=signer)
    return write_letter(saved.folder, kind, office=office, signer=signer)


def library_for(saved: Saved, office_file: Path | None) -> tuple[StockComment, ...]:
    return load_comments(
        (stationery(office_file) or saved_office(saved.folder, saved.review)).comments
    ).library
