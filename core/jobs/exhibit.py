"""Finding and reading the reviews that an exhibit or a packet shows."""

from collections.abc import Sequence
from pathlib import Path

from ..base.errors import InputError
from ..base.formatting import format_list
from ..base.locks import read_lock
from ..model.review import REVIEW_JSON, TERRAIN_TIF
from ..outputs.exhibit.exhibit import ExhibitSource
from ..store.batch_record import BATCH_JSON, read_batch_record, reviewed_folders
from .saved_review import open_consistent_review
from .saving import load_comparison


def read_subject(folder: Path) -> ExhibitSource:
    """Read all that an exhibit shows of one review."""
    with read_lock(folder, REVIEW_JSON):
        review = open_consistent_review(folder)
        terrain = folder / TERRAIN_TIF
        has_terrain = review.terrain is not None and terrain.is_file()
        return ExhibitSource(folder, review, load_comparison(folder), terrain if has_terrain else None)


def review_folders(given: Sequence[Path]) -> list[Path]:
    """The reviews that were named, with a batch's folder standing for all of its own. Each comes once."""
    folders: dict[Path, Path] = {}
    for path in given:
        path = path.parent if path.name in (REVIEW_JSON, BATCH_JSON) and path.is_file() else path
        if (path / REVIEW_JSON).is_file():
            found = [path]
        elif (path / BATCH_JSON).is_file():
            found = reviewed_folders(path)
        else:
            raise InputError(
                f"{path} holds no {REVIEW_JSON}. Name the folder that a review or a batch was written to."
            )
        folders |= {folder.resolve(): folder for folder in found if folder.resolve() not in folders}
    if not folders:
        raise InputError("There is no review to show. Name a review, or a batch that reviewed a submission.")
    return list(folders.values())


def refusal_warnings(given: Sequence[Path]) -> list[str]:
    """A warning for each batch that refused a submission, which therefore has no exhibit."""
    records = (read_batch_record(path.parent if path.is_file() else path) for path in given)
    refusals = (format_list(record.refused) for record in records if record and record.refused)
    return [f"The packet leaves out what the batch refused: {names}." for names in refusals]
