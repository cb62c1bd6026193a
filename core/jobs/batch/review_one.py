"""One submission's part of a batch. Jobs and their answers are plain data, so any process can do one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from shapely.geometry.base import BaseGeometry

from ...base.errors import (
    CanceledError,
    ChoiceNeededError,
    DifferentProjectError,
    InputError,
    ReviewAgainError,
    translate_os_errors,
)
from ...base.formatting import format_list
from ...base.progress import SILENT, Progress
from ...gis import vectors
from ...gis.shapes import union
from ...intake.documents.application import Application, merge_facts
from ...intake.submission import NothingToMeasureError, open_submission
from ...intake.takeoff.picks import PickNeededError
from ...model.batch import BatchResult, summarize_facts, summarize_review
from ...model.files import printable_name
from ...model.notes import Note
from ...model.packet import DocumentKind
from ...model.review import REVIEW_GPKG, REVIEW_JSON, Review, ReviewSettings, format_changes
from ...office.reference import Reference
from ...office.settings import Office
from ...reviewing.next_step import next_step
from ...reviewing.relevance import missing_inputs
from ...store.folder import try_load_review
from ...store.migrations import is_by_this_engine
from ...store.serialization import serialize
from ..review import ReviewRequest, review_into
from ..saved_review import describe_drift, has_applied_journal, open_review
from . import stamps

_NOTHING_CHOSEN = ReviewSettings((), {}, {}, None, {}, ())
_WORTH_OPENING = (DocumentKind.APPLICATION, DocumentKind.PLAN, DocumentKind.FORM, DocumentKind.SCAN)


@dataclass(frozen=True)
class BatchContext:
    """What every job of a batch uses."""

    office: Office
    data: stamps.OfficeFingerprint
    reference: Reference
    as_declared: bool = False


@dataclass(frozen=True)
class BatchJob:
    """One submission to review: its files, its folder, and its row of the table."""

    paths: tuple[Path, ...]
    folder: Path
    row: Application = field(default_factory=Application)
    extras: Mapping[str, str] = field(default_factory=dict)
    remarks: tuple[Note, ...] = ()


@dataclass(frozen=True)
class JobResult:
    result: BatchResult
    site: bytes | None = None  # as WKB, where it has a place on the map


@dataclass(frozen=True)
class _Choices:
    """What a reviewer settled by reviewing one submission alone, into its folder in the batch."""

    settings: ReviewSettings = _NOTHING_CHOSEN  # with only the reviewer's own facts, and none of the table's
    lapsed: str = ""  # in words, those that were made for earlier files

    @property
    def text(self) -> str:
        own = self.settings
        words = [f"{key} = {value}" for key, value in own.facts.items()]
        words += [f"layer {role}={name}" for role, names in own.layers.items() for name in names or ("",)]
        words += [option.removeprefix("--") for option in own.takeoff.options]
        words += ["accepting the applicant's figures"] if own.as_declared else []
        return format_list(words + ([f"units {own.units}"] if own.units else []))


def run_serially(shared: BatchContext, jobs: Sequence[BatchJob], progress: Progress) -> Iterator[JobResult]:
    """Do the jobs one by one, in this thread."""
    for number, job in enumerate(jobs):
        progress.step(number / len(jobs), f"{number + 1:,} of {len(jobs):,}: {job.folder.name}")
        yield run_job(shared, job, Progress(is_canceled=progress.is_canceled))


def run_job(shared: BatchContext, job: BatchJob, progress: Progress) -> JobResult:
    """Review one submission. Whatever goes wrong, short of a cancel, is its refusal and no more."""
    try:
        with translate_os_errors():
            return _review(shared, job, progress)
    except CanceledError:
        raise
    except InputError as error:
        needs_a_choice = type(error) in (ChoiceNeededError, DifferentProjectError, PickNeededError)
        return refusal_result(job, str(error), needs_a_choice)
    except Exception as error:  # noqa: BLE001
        cause = f"planreview itself failed on it ({type(error).__name__}: {error})."
        return refusal_result(job, f"{cause} Review it alone for the details, and report the fault.")


def refusal_result(job: BatchJob, problem: str, needs_a_choice: bool = False) -> JobResult:
    """The answer for a submission that could not be reviewed."""
    remarks = job.remarks
    if needs_a_choice:
        advice = "To choose, review it alone into its folder here. The batch then keeps that choice."
        remarks += (Note(advice),)
    if (job.folder / REVIEW_JSON).is_file():
        remarks += (Note("Its folder still holds an earlier review, which this run did not confirm.", True),)
    name, message = job.folder.name, printable_name(problem)
    return JobResult(BatchResult(name, _file_names(job), None, message, remarks, job.extras, paths=job.paths))


def unchanged_result(job: BatchJob, office: Office, data: stamps.OfficeFingerprint) -> JobResult | None:
    """The answer from an earlier run, where nothing that it rests on has changed."""
    try:
        saved = stamps.unchanged_review(job.folder, job.paths, job.row, office, data)
        if saved is None or not has_applied_journal(job.folder, saved):
            return None
        site = union(vectors.read_raw(job.folder / REVIEW_GPKG, "site").shapes)
        done = _job_result(job, saved, site, _reviewer_choices(saved, job))
    except Exception:  # noqa: BLE001 - reviewing it again mends the fault or reports it
        return None
    return replace(done, result=replace(done.result, unchanged=True))


def _review(shared: BatchContext, job: BatchJob, progress: Progress) -> JobResult:
    unchanged = stamps.unchanged_review(job.folder, job.paths, job.row, shared.office, shared.data)
    if unchanged and not has_applied_journal(job.folder, unchanged):
        try:
            review = open_review(job.folder, progress=progress)
        except ReviewAgainError:
            raise
        except InputError:
            pass  # its files are damaged, so it is reviewed from the inbox
        else:
            return _job_result(job, review, review.layer_union("site"), _reviewer_choices(review, job))
    files = stamps.submission_files(job.paths)  # first, so that a file which changes meanwhile is done again
    saved = try_load_review(job.folder)
    choices = _reviewer_choices(saved, job) if saved else _Choices()
    if saved and not {file.sha256 for file in files} <= {file.sha256 for file in saved.inputs}:
        choices = _Choices(lapsed=choices.text)
    request = ReviewRequest.as_before(choices.settings, job.paths, shared.office, job.folder.name)
    request = replace(request, facts=Application({**job.row.facts, **request.facts.facts}))
    run = partial(review_into, job.folder, reference=shared.reference, is_indexed=True, progress=progress)
    try:
        review = run(request)
    except (PickNeededError, NothingToMeasureError):
        waiting, declares = _waiting_result(job, request, choices)
        # A round that was measured is not quietly followed by one that is not.
        if shared.as_declared and declares and not (saved and not saved.settings.as_declared):
            review = run(replace(request, as_declared=True))
        elif waiting:
            return waiting
        else:
            raise
    made_from = stamps.inputs_digest(files, job.row, shared.data, review)
    stamps.write_stamp(job.folder, made_from, review, choices.settings.facts, choices.lapsed)
    return _job_result(job, review, review.layer_union("site"), choices)


def _waiting_result(
    job: BatchJob, request: ReviewRequest, choices: _Choices
) -> tuple[JobResult | None, bool]:
    """The answer for a packet that waits to be measured, if it is one, and whether it declares its area."""
    office = request.office
    with open_submission(job.paths, SILENT, office.dwg2dxf, [*office.forms.values()], False) as submission:
        application = submission.application
    facts, notes = merge_facts(application, request.facts)
    declares = facts.declared_disturbed_sqft is not None
    if not any(document.kind in _WORTH_OPENING for document in application.packet.documents):
        return None, declares
    if facts.seeks_shoreland_permit:
        notes = (Note("The application is for a Chapter 11 shoreland permit."), *notes)
    result = refusal_result(job, "").result
    remarks = (*result.remarks, *notes, *_choice_notes(choices))
    return JobResult(replace(result, remarks=remarks, waiting=summarize_facts(facts))), declares


def _reviewer_choices(saved: Review, job: BatchJob) -> _Choices:
    """The reviewer's own choices in a saved review: by its stamp, or else as they differ from its row."""
    settings, stamp = saved.settings, stamps.read_stamp(job.folder)
    if stamp and stamp.review == stamps.review_digest(saved):
        return _Choices(replace(settings, facts=stamp.own_facts), stamp.lapsed)
    in_row = serialize(job.row.facts)
    facts = {key: value for key, value in settings.facts.items() if in_row.get(key) != value}
    return _Choices(replace(settings, facts=facts))


def _file_names(job: BatchJob) -> str:
    return ", ".join(printable_name(path.name) for path in job.paths)


def _choice_notes(choices: _Choices) -> Iterator[Note]:
    if choices.text:
        yield Note(f"The reviewer's own choices were kept: {choices.text}.")
    if choices.lapsed:
        text = f"The files changed, so the reviewer's choices for the earlier ones lapsed: {choices.lapsed}."
        yield Note(text, prominent=True)


def _job_result(job: BatchJob, review: Review, site: BaseGeometry, choices: _Choices) -> JobResult:
    remarks = (*job.remarks, *_choice_notes(choices))
    if review.replaces and review.replaces.changes:
        moved = format_changes(review.replaces.changes)
        remarks += (Note(f"Changed since the review that is kept in {review.replaces.kept_in}. {moved}"),)
    if not is_by_this_engine(review) and (words := describe_drift(job.folder)):
        remarks += (Note(f"{words} To take that in, run 'planreview again' on its folder.", True),)
    if not (review.located or review.settings.as_declared):
        remarks += (Note("Drawn in local coordinates, so it is not on the map of sites."),)
    headline = summarize_review(review, *next_step(review), missing_inputs(review))
    result = BatchResult(job.folder.name, _file_names(job), headline, "", remarks, job.extras)
    return JobResult(result, site.wkb if review.located else None)
