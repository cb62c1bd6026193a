"""Recording what happens to a case after its review."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from ..base.atomic import Drafts, stage_files
from ..base.errors import ChoiceNeededError, InputError, Remedy
from ..base.locks import read_lock, write_lock
from ..base.progress import SILENT, Progress
from ..cases.case_file import CaseFile, load_case_file
from ..cases.deadlines import INSPECTION_FIGURE
from ..cases.event_checks import check_required, complete_event
from ..cases.open_items import find_open_items
from ..cases.parcel_history import describe_changed_permits
from ..cases.permit_records import record_permits
from ..cases.rounds import round_terms
from ..gis.geopackage import copy_database
from ..model.entries import Withdrawal
from ..model.events import APPROVED_FOLDER, ATTACHMENTS_FOLDER, Event, RoundTerms
from ..model.files import file_sha256
from ..model.review import EARLIER_FOLDER, REPORT_HTML, REVIEW_GPKG, REVIEW_JSON, Review
from ..model.steps import APPROVAL_STEPS, ENDING_STEPS, GUARDED_STEPS, UNAPPROVED_STEPS, Step
from ..ordinance.figures import figures_as_saved
from ..store.folder import load_review
from ..store.journal import Journal, draft_entries, read_journal
from .decide import require_name
from .saved_review import open_consistent_review, open_review, save_entries, saved_office, update_reports
from .saving import save_review

MAX_ATTACHMENT_BYTES = 200_000_000
_LONGEST_FILE_STEM = 20
_OPEN_ITEMS_ADVICE = Remedy(
    "Settle those first, or give --despite-open-items with a --reason.",
    "Settle those first, or check the box to go ahead anyway and say why.",
)


def find_register(folder: Path, current: Path | None = None) -> Path | None:
    """The register to use: today's, or else the one that the review was made with, if that is in reach."""
    register = current or saved_office(folder, load_review(folder, with_shapes=False)).register
    return register if register and (current or register.is_dir()) else None


def uncounted_permits(register: Path | None, folder: Path) -> tuple[str, ...]:
    """An open item, if the permits on a review's ground have changed since it was made."""
    changed = describe_changed_permits(register, folder) if register else ""
    return (f"{changed}. It must be reviewed again, with today's office settings",) if changed else ()


def record_event(
    folder: Path,
    event: Event,
    files: Sequence[Path] = (),
    *,
    despite_open_items: bool = False,
    register: Path | None = None,
    progress: Progress = SILENT,
) -> Review:
    """Check an event and save it in the review's journal, with copies of `files`, such as photos."""
    check_required(event)
    _check_files(files)
    event = replace(event, name=require_name(event.name), made_on=date.today())
    register, is_approval = find_register(folder, register), event.step in APPROVAL_STEPS
    case = load_case_file(folder, register, rescan=True)
    event, missed = complete_event(event, case), uncounted_permits(register, folder) if is_approval else ()
    with write_lock(folder):
        review = open_consistent_review(folder) if is_approval else open_review(folder)
        _check_interval(event, review)
        left_open = tuple(find_open_items(review, case, missed).items_blocking(event))
        if left_open and event.step in GUARDED_STEPS and not (despite_open_items and event.reason):
            cause = f"'{event.step.spec.label}' cannot be recorded while anything is open"
            raise ChoiceNeededError(f"{cause}: {'; '.join(left_open)}.", _OPEN_ITEMS_ADVICE)
        with stage_files(folder) as drafts:
            approved = _copy_approved(drafts, folder, review, event.when) if is_approval else None
            attached = tuple(dict.fromkeys(_attach(drafts, path, event.when) for path in files))
        event = replace(event, left_open=left_open, approved=approved, files=attached)
        review = save_entries(folder, event, progress=progress)
    if register:
        _keep_permit_records(folder, register)
    if case.rounds[1:] and event.step in (*APPROVAL_STEPS, *UNAPPROVED_STEPS, *ENDING_STEPS):
        update_reports(case.rounds, register)
    if event.step is Step.AS_BUILT_NOTICE:
        _compare_with_approved(folder, case)
    return review


def withdraw_event(
    folder: Path,
    entry: str,
    *,
    name: str,
    reason: str,
    register: Path | None = None,
    progress: Progress = SILENT,
) -> None:
    """Withdraw an event in every round that holds it, so that none goes on showing it."""
    register = find_register(folder, register)
    case = load_case_file(folder, register, rescan=True)
    if entry not in (known for known, _, stands in case.events if stands):
        raise InputError(f"This case has no standing event '{entry}'. It may have been withdrawn already.")
    if not reason.strip():
        raise InputError("A withdrawal must give its reason. Add one.")
    withdrawn = Journal().with_entries(Withdrawal(entry, require_name(name), date.today(), reason.strip()))
    holders = [Path(round_.folder) for round_ in case.rounds if entry in round_.events]
    for holder in holders:
        with write_lock(holder), stage_files(holder) as drafts:
            draft_entries(drafts, holder, withdrawn)
    for holder in holders:
        open_review(holder, progress=progress)
    if register:
        _keep_permit_records(folder, register)
    update_reports(case.rounds, register)


def _check_files(files: Sequence[Path]) -> None:
    for path in files:
        if not path.is_file():
            raise InputError(f"There is no file {path}. Check the path.")
        if path.stat().st_size > MAX_ATTACHMENT_BYTES:
            megabytes = MAX_ATTACHMENT_BYTES // 10**6
            raise InputError(f"{path.name} is over {megabytes} MB. Attach a smaller copy.")


def _keep_permit_records(folder: Path, register: Path) -> None:
    """Record the case's permits in the register. Where that fails, a folder within it still tells of them."""
    try:
        record_permits(register, load_case_file(folder, register).rounds)
    except InputError as refusal:
        if not folder.resolve().is_relative_to(register.resolve()):
            raise InputError(
                "The entry is saved, but the register has no record of it, so later plans may not count "
                f"this permit. {refusal} Do not enter it again: move this review's folder into the register."
            ) from refusal


def _check_interval(event: Event, review: Review) -> None:
    interval = figures_as_saved(review.figures)[INSPECTION_FIGURE]
    if event.inspect_every_days is not None and not 1 <= event.inspect_every_days <= interval.value:
        raise InputError(
            f"Staff must inspect at least every {int(interval.value)} days ({interval.clause}). Give 1 to "
            f"{int(interval.value)}."
        )


def _copy_approved(drafts: Drafts, folder: Path, review: Review, when: date) -> RoundTerms:
    """Draft a copy of the approved review, since the folder may be reviewed into again."""
    kept_in = f"{APPROVED_FOLDER}/{when}_{file_sha256(folder / REVIEW_JSON)[:6]}"
    if not (folder / kept_in / REVIEW_JSON).is_file():
        copy_database(folder / REVIEW_GPKG, drafts / f"{kept_in}/{REVIEW_GPKG}")
        for name in (name for name in (REPORT_HTML, REVIEW_JSON) if (folder / name).is_file()):
            shutil.copyfile(folder / name, drafts / f"{kept_in}/{name}")
    return round_terms(review, kept_in)


def _attach(drafts: Drafts, path: Path, when: date) -> str:
    """Draft a copy of a file, and return its name. Cameras use a name again, so it has part of the hash."""
    stem, ending = (re.sub(r"[^A-Za-z0-9_-]+", "-", part) for part in (path.stem, path.suffix[1:].lower()))
    digest = file_sha256(path)[:6]
    name = f"{ATTACHMENTS_FOLDER}/{when}_{stem[:_LONGEST_FILE_STEM]}_{digest}.{ending[:5] or 'bin'}"
    shutil.copyfile(path, drafts / name)
    return name


def _compare_with_approved(folder: Path, case: CaseFile) -> None:
    """Compare as-built plans with the approved plan, whatever rounds came between."""
    approval, source = case.state.approval, case.approved_folder
    if source is None or (approval and approval.approved and approval.approved.plan == case.own_round.plan):
        return
    with read_lock(source, REVIEW_JSON):
        approved = load_review(source)
    with write_lock(folder):
        review = open_review(folder)
        with save_review(folder, review, read_journal(folder), saved=review, earlier=approved) as drafts:
            for name in (REVIEW_JSON, REVIEW_GPKG):
                shutil.copyfile(source / name, drafts / f"{EARLIER_FOLDER}/{name}")
