"""Opening a saved review and making entries in it, from what was saved alone."""

import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..base.atomic import staging
from ..base.errors import EntryNotTakenInError, InputError
from ..base.locks import reading, writing
from ..base.progress import SILENT, Progress
from ..base.wording import listed
from ..model.review import EXHIBITS, INPUTS_ZIP, REVIEW_JSON, Review
from ..office.settings import Office, office_from
from ..ordinance.catalogue import load_catalogue
from ..ordinance.figures import figures_as_saved
from ..reviewing.citations import lacks_clauses, with_clauses
from ..reviewing.entries import taken_in
from ..rules.case import Case
from ..store.folder import check_is_review, load_review
from ..store.inputs import unpack_official_text
from ..store.journal import Entry, Journal, bearing_on_the_review, draft_entries, entry_paths, read_journal
from ..store.measured import read_measured
from ..store.wholeness import disagreements
from .saving import saving


def is_current(folder: Path, review: Review) -> bool:
    """Whether the review has taken in every entry, including any that another program has just made."""
    return review.journal == bearing_on_the_review(path.stem for path in entry_paths(folder))


def open_review(folder: Path, *, progress: Progress = SILENT) -> Review:
    """A saved review, brought up to date if an entry was made that it has not taken in."""
    with reading(folder, REVIEW_JSON):
        review = load_review(folder)
        if is_current(folder, review):
            return review
    return enter(folder, progress=progress)


def open_whole(folder: Path, *, progress: Progress = SILENT) -> Review:
    """Open a review for what leaves the office, refusing a folder whose files are of different runs."""
    with reading(folder, REVIEW_JSON):
        review = open_review(folder, progress=progress)
        if faults := disagreements(folder, review):
            raise InputError(
                f"The files in {folder} are not all of one review: {listed(faults)}. Review the submission "
                "again into this folder; its decisions are kept."
            )
    return review


def enter(folder: Path, *entries: Entry, progress: Progress = SILENT) -> Review:
    """Save the entries, and update the review's files with all that it has not taken in.

    Entries are saved first, so that none is lost to a fault or a cancel.
    """
    check_is_review(folder)
    with writing(folder):
        journal = read_journal(folder).adding(*entries)
        review = with_entries(folder, saved := load_review(folder), journal)
        with staging(folder) as drafts:
            draft_entries(drafts, folder, journal)
        try:
            with saving(folder, review, journal, saved=saved):
                progress.step(0.5, "Saving the review")
        except InputError as error:
            if not entries:
                raise
            raise EntryNotTakenInError(
                f"Your entry is saved, but the review could not take it in yet. {error}"
            ) from error
    return review


def with_entries(folder: Path, saved: Review, journal: Journal) -> Review:
    """The saved review with the journal applied, and any clause that it newly cites. Nothing is written."""
    review = taken_in(saved, journal, partial(_saved_context, folder, saved), (folder / EXHIBITS).is_dir())
    if not lacks_clauses(review):
        return review
    with tempfile.TemporaryDirectory(prefix="planreview-", ignore_cleanup_errors=True) as scratch:
        return with_clauses(review, load_catalogue(unpack_official_text(folder / INPUTS_ZIP, Path(scratch))))


def saved_office(folder: Path, review: Review) -> Office:
    """The office's settings as they were, with today's figures where it had not changed them."""
    return replace(office_from(review.settings.office, folder, REVIEW_JSON), dwg2dxf=None)


def _saved_context(folder: Path, saved: Review) -> Case:
    """What the rules look at, from measured.json or, failing that, from the review's map layers."""
    office, figures = saved_office(folder, saved), figures_as_saved(saved.figures)
    if measured := read_measured(folder, saved):
        return Case(
            **vars(measured), facts=saved.facts, office=office, figures=figures, plan_measures=saved.measures
        )
    from ..reviewing.redrawn import redrawn

    return replace(redrawn(saved, replace(office, figures=figures)).context, office=office)
