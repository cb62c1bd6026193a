"""A letter as the dock writes it."""

from pathlib import Path

from ..jobs.letter import LetterKind, write_letter
from ..model.review import REVIEW_JSON
from ..office.settings import office_from
from .draft import stationery
from .saved import Saved


def letter_for(saved: Saved, kind: LetterKind, office_file: Path | None, reviewer: str) -> Path:
    """On today's letterhead. The reviewer signs, unless the office has named who does."""
    office = stationery(office_file) or office_from(saved.review.settings.office, saved.folder, REVIEW_JSON)
    return write_letter(saved.folder, kind, office=office, signer=office.letterhead.signer or reviewer)
