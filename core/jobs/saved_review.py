"""Opening a saved review and making entries in it, from what was saved alone."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..base.atomic import stage_files, temporary_folder
from ..base.errors import EntryNotAppliedError, InputError
from ..base.formatting import format_list
from ..base.locks import read_lock, write_lock
from ..base.progress import SILENT, Progress
from ..cases.case_file import CaseFile, load_case_file
from ..cases.indexing import indexed_round
from ..cases.joining import own_case_folders
from ..cases.register import refresh_index
from ..model.cases import Round
from ..model.review import EXHIBITS, INPUTS_ZIP, REVIEW_JSON, Review, format_changes
from ..office.settings import Office, parse_office
from ..ordinance.catalog import load_catalog
from ..ordinance.figures import figures_as_saved
from ..reviewing.changes import changed_results
from ..reviewing.citations import lacks_clauses, with_clauses
from ..rules.context import RuleContext
from ..store.folder import check_is_review, find_inconsistencies, load_review, read_measurements
from ..store.inputs import REVIEW_AGAIN, unpack_official_text
from ..store.journal import Entry, Journal, draft_entries, entry_files, read_journal, review_entry_names
from ..store.migrations import is_by_this_engine, migrate_decisions
from ..store.register_index import index_path, open_index
from .apply_journal import apply_journal
from .saving import draft_report, review_ownership, save_review


def has_applied_journal(folder: Path, review: Review) -> bool:
    """Whether the review has taken in every entry, including any that another program has just made."""
    return review.journal == review_entry_names(entry_files(folder))


def open_review(folder: Path, *, progress: Progress = SILENT) -> Review:
    """A saved review, brought up to date if an entry was made that it has not taken in."""
    with read_lock(folder, REVIEW_JSON):
        review = load_review(folder)
        if has_applied_journal(folder, review):
            return review
    return save_entries(folder, progress=progress)


def open_consistent_review(folder: Path, *, progress: Progress = SILENT) -> Review:
    """Open a review for what leaves the office, refusing a folder whose files are of different runs."""
    with read_lock(folder, REVIEW_JSON):
        review = open_review(folder, progress=progress)
        if faults := find_inconsistencies(folder, review):
            cause = f"The files in {folder} are not all of one review: {format_list(faults)}."
            raise InputError(f"{cause} {REVIEW_AGAIN}")
    return review


def save_entries(folder: Path, *entries: Entry, progress: Progress = SILENT) -> Review:
    """Save the entries, and update the review's files with all that it has not taken in.

    Entries are saved first, so that none is lost to a fault or a cancel.
    """
    check_is_review(folder)
    with write_lock(folder):
        journal = read_journal(folder).with_entries(*entries)
        review = apply_entries(folder, saved := load_review(folder), journal)
        with stage_files(folder) as drafts:
            draft_entries(drafts, folder, journal)
        try:
            with save_review(folder, review, journal, saved=saved):
                progress.step(0.5, "Saving the review")
        except InputError as error:
            if not entries:
                raise
            message = f"Your entry is saved, but the review could not take it in yet. {error}"
            raise EntryNotAppliedError(message) from error
    return review


def update_reports(rounds: Iterable[Round], register: Path | None) -> None:
    """Write the rounds' reports again, once their case has changed. One that cannot be written waits."""
    with suppress(InputError):
        if register:
            refresh_index(register)
    for folder in (Path(round_.folder) for round_ in rounds):
        with (
            suppress(InputError),
            write_lock(folder),
            stage_files(folder, review_ownership(folder)) as drafts,
        ):
            draft_report(drafts, folder, load_review(folder), read_journal(folder))


def apply_entries(folder: Path, saved: Review, journal: Journal) -> Review:
    """The saved review with the journal applied, and any clause that it newly cites. Nothing is written."""
    is_printed = (folder / EXHIBITS).is_dir()
    review = apply_journal(saved, journal, partial(_saved_context, folder, saved), is_printed)
    if not lacks_clauses(review):
        return review
    with temporary_folder() as scratch:
        return with_clauses(review, load_catalog(unpack_official_text(folder / INPUTS_ZIP, scratch)))


def saved_office(folder: Path, review: Review) -> Office:
    """The office's settings as they were, with today's figures where it had not changed them."""
    table = dict(review.settings.office)
    table["readings"] = {"simplified_fee": "with_area", **table.get("readings", {})}  # as before it was one
    return replace(parse_office(table, folder, REVIEW_JSON), dwg2dxf=None)


def load_case_to_print(folder: Path, office: Office | None) -> tuple[CaseFile, Path | None]:
    """The case for a letter or an exhibit, and its register if that has ever been read here.

    While the register is out of reach, the folder does alone, unless it is known to lack some of the events.
    """
    register = office and office.register
    register = register or saved_office(folder, load_review(folder, with_shapes=False)).register
    if register and register.is_dir():
        return load_case_file(folder, register, rescan=True), register
    case = load_case_file(folder, None)
    if not (register and index_path(register).is_file()):
        return case, None
    with open_index(register) as index, index.transaction():
        folders = own_case_folders(case.own_round.links, index.round_links(), ())
        rounds = [found[0] for name in folders if (found := indexed_round(index, name))]
    own = case.own_round
    if any({*one.events} - {*own.events} or {*one.withdrawn} - {*own.withdrawn} for one in rounds):
        raise InputError(
            f"The register {register} cannot be reached, and it has entries in this case that this folder "
            "lacks. Connect its drive, or correct the register in the office's settings."
        )
    return case, register


def _saved_context(folder: Path, saved: Review) -> RuleContext:
    """What the rules look at, from measured.json or, failing that, from the review's map layers."""
    office, figures = saved_office(folder, saved), figures_as_saved(saved.figures)
    if measured := read_measurements(folder, saved):
        return RuleContext(
            **vars(measured), facts=saved.facts, office=office, figures=figures, plan_measures=saved.measures
        )
    from ..reviewing.remeasuring import remeasure_from_layers

    return replace(remeasure_from_layers(saved, replace(office, figures=figures)).context, office=office)


def describe_drift(folder: Path) -> str:
    """Say where this version would answer differently, if anywhere. It goes by the saved shapes alone."""
    if is_by_this_engine(load_review(folder, with_shapes=False)):
        return ""
    from ..reviewing.remeasuring import remeasure_from_layers
    from .assembly import ReviewOrigin, assemble_review

    saved = load_review(folder)
    origin = ReviewOrigin(saved.name, saved.settings, saved.inputs, ())
    measuring = remeasure_from_layers(saved, saved_office(folder, saved))
    evaluate = partial(assemble_review, origin, measuring, catalog=load_catalog())
    today, _ = migrate_decisions(saved, read_journal(folder), evaluate)
    if not (changes := changed_results(saved, today)):
        return ""
    return f"This review stands as it was saved, but this version would change it. {format_changes(changes)}"
