"""Recording what happens to a case after its review."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import fields, replace
from datetime import date
from pathlib import Path

from ..base.atomic import Drafts, stage_files
from ..base.errors import ChoiceNeededError, InputError, Remedy
from ..base.formatting import format_date
from ..base.locks import read_lock, write_lock
from ..base.progress import SILENT, Progress
from ..cases.case_file import CaseFile, approved_folder, find_open_items, load_case_file
from ..cases.deadlines import INSPECTION_FIGURE
from ..cases.parcel_history import describe_changed_permits
from ..cases.permit_records import record_permits
from ..cases.rounds import review_plan_digest, round_terms
from ..gis.geopackage import copy_database
from ..model.entries import Withdrawal
from ..model.events import APPROVED_FOLDER, ATTACHMENTS_FOLDER, Event, RoundTerms
from ..model.files import file_sha256
from ..model.review import EARLIER_FOLDER, REPORT_HTML, REVIEW_GPKG, REVIEW_JSON, Review
from ..model.steps import ROUND_STEPS, NoticeMethod, Step
from ..ordinance.figures import figures_as_saved
from ..store.folder import load_review
from ..store.journal import Journal, draft_entries, read_journal
from .decide import require_name
from .saved_review import open_consistent_review, open_review, save_entries, saved_office
from .saving import save_review

APPROVAL_STEPS = (Step.ISSUED, Step.AMENDED)
MAX_ATTACHMENT_BYTES = 200_000_000
_COMMON_FIELDS = ("step", "when", "name", "made_on", "reason")
_LONGEST_FILE_STEM = 20
_OPEN_ITEMS_ADVICE = Remedy(
    "Settle those first, or give --despite-open-items with a --reason.",
    "Settle those first, or check the box to go ahead anyway and say why.",
)


def find_register(folder: Path, current: Path | None = None) -> Path | None:
    """The register to use: today's, or else the one that the review was made with, if that is in reach."""
    register = current or saved_office(folder, load_review(folder, with_shapes=False)).register
    return register if register and (current or register.is_dir()) else None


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
    event, register = _validate_event(event, files), find_register(folder, register)
    case = load_case_file(folder, register, rescan=True)
    is_approval = event.step in APPROVAL_STEPS
    changed = describe_changed_permits(register, folder) if is_approval and register else ""
    missed = [f"{changed}. It must be reviewed again, with today's office settings"] if changed else []
    with write_lock(folder):
        review = open_consistent_review(folder) if is_approval else open_review(folder)
        left_open = (*find_open_items(folder, review, case).items_blocking(event.step), *missed)
        if is_approval:
            _check_approval(event, review, case, left_open, despite_open_items)
        with stage_files(folder) as drafts:
            approved = _copy_approved(drafts, folder, review, event.when) if is_approval else None
            attached = tuple(dict.fromkeys(_attach(drafts, path, event.when) for path in files))
        terms = round_terms(review) if event.step in ROUND_STEPS else None
        event = replace(event, left_open=left_open, approved=approved, entered_on=terms, files=attached)
        review = save_entries(folder, event, progress=progress)
    if register:
        _keep_permit_records(folder, register)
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


def _validate_event(event: Event, files: Sequence[Path]) -> Event:
    """The event, tidied and dated. One with a field that its step does not take is refused."""
    spec, blank = event.step.spec, Event(event.step, event.when, "")
    if "reason" in spec.needs and not event.reason.strip():
        raise InputError(f"'{spec.label}' must give its reason. Add one.")
    for key in (item.name for item in fields(Event) if item.name not in (*_COMMON_FIELDS, *spec.takes)):
        if getattr(event, key) != getattr(blank, key):
            words = {"at": "time"}.get(key, key.replace("_", " "))
            raise InputError(f"'{spec.label}' takes no {words}. Leave that out, or put it in the reason.")
    if event.amount is not None and event.amount < 0:
        raise InputError("An amount cannot be below zero. To undo an event, withdraw it.")
    for path in files:
        if not path.is_file():
            raise InputError(f"There is no file {path}. Check the path.")
        if path.stat().st_size > MAX_ATTACHMENT_BYTES:
            megabytes = MAX_ATTACHMENT_BYTES // 10**6
            raise InputError(f"{path.name} is over {megabytes} MB. Attach a smaller copy.")
    # An order is always posted (14.18(1)(a)).
    default_means = (NoticeMethod.POSTED,) if event.step is Step.STOP_WORK else ()
    return replace(
        event,
        name=require_name(event.name),
        made_on=date.today(),
        reason=event.reason.strip(),
        party=event.party.strip(),
        means=tuple(dict.fromkeys(event.means)) or default_means,
        conditions=tuple(filter(None, map(str.strip, event.conditions))),
    )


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


def _check_approval(
    event: Event, review: Review, case: CaseFile, left_open: Sequence[str], despite: bool
) -> None:
    before, interval = case.state.approval, figures_as_saved(review.figures)[INSPECTION_FIGURE]
    if event.step is Step.AMENDED and before is None:
        raise InputError("No permit has been issued, so there is none to amend. Record its issue first.")
    is_same_plan = before and before.approved and before.approved.plan == review_plan_digest(review)
    if event.step is Step.ISSUED and before and is_same_plan and not case.state.has_ended:
        raise InputError(
            f"This plan was approved on {format_date(before.when)}. Record an amendment, or withdraw that "
            "entry first."
        )
    if event.inspect_every_days is not None and not 1 <= event.inspect_every_days <= interval.value:
        raise InputError(
            f"Staff must inspect at least every {int(interval.value)} days ({interval.clause}). Give 1 to "
            f"{int(interval.value)}."
        )
    if left_open and not (despite and event.reason):
        is_issue = event.step is Step.ISSUED
        what = "The permit cannot be issued" if is_issue else "The amendment cannot be approved"
        raise ChoiceNeededError(f"{what} while anything is open: {'; '.join(left_open)}.", _OPEN_ITEMS_ADVICE)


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
    approval = case.state.approval
    source = approved_folder(case.rounds, approval) if approval else None
    if source is None or (approval and approval.approved and approval.approved.plan == case.own_round.plan):
        return
    with read_lock(source, REVIEW_JSON):
        approved = load_review(source)
    with write_lock(folder):
        review = open_review(folder)
        with save_review(folder, review, read_journal(folder), saved=review, earlier=approved) as drafts:
            for name in (REVIEW_JSON, REVIEW_GPKG):
                shutil.copyfile(source / name, drafts / f"{EARLIER_FOLDER}/{name}")
