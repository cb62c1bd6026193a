"""Review an inbox, and write its summary, index and map of sites."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...base.atomic import stage_files
from ...base.errors import InputError
from ...base.formatting import format_limited_list
from ...base.locks import write_lock
from ...base.ownership import OwnershipTest, check_replaceable, ours_by_name
from ...base.progress import SILENT, Progress
from ...cases.parcel_history import parcel_history_changed
from ...cases.register import refresh_index
from ...gis.geopackage import field_names, table_names
from ...intake.documents.application import Application
from ...intake.documents.application_table import ApplicationRow, ApplicationTable, read_applications
from ...model.batch import Batch, BatchRecord, BatchResult
from ...model.files import file_sha256, printable_name
from ...model.notes import Note
from ...model.review import REVIEW_JSON
from ...office.reference import FileReference
from ...office.settings import PATH_KEYS, Office
from ...ordinance.catalog import load_catalog
from ...outputs.report.batch import (
    INDEX_PAGE,
    SUMMARY_START,
    SiteShapes,
    batch_index_html,
    write_sites,
    write_summary,
)
from ...store.batch_record import (
    BATCH_FILES,
    BATCH_JSON,
    INDEX_HTML,
    SITES_GPKG,
    SITES_LAYER,
    SUMMARY_CSV,
    draft_batch_record,
    read_batch_record,
)
from ...store.folder import load_review
from ...store.migrations import EARLIER_SUMMARY_START
from .inbox import InboxItem, assign_folders, read_inbox
from .loose_files import name_key
from .review_one import BatchContext, BatchJob, JobResult, refusal_result, run_serially, unchanged_result
from .stamps import office_fingerprint
from .table_rows import match_rows

# Does the jobs, and gives an answer for each in any order.
Runner = Callable[[BatchContext, Sequence[BatchJob], Progress], Iterable[JobResult]]

_MAX_NAMED = 20


@dataclass(frozen=True)
class BatchRequest:
    inbox: Path
    out: Path
    applications: Path | None = None
    office: Office = field(default_factory=Office)
    office_file: Path | None = None
    as_declared: bool = False  # for those that would wait to be measured

    @property
    def office_files(self) -> list[Path]:
        """The office's own files, which are no submission even if they lie in the inbox."""
        paths = [self.applications, self.office_file, self.office.letterhead.logo]
        paths += [source.path for source in self.office.sources.values()]
        return [path for path in (*paths, *(getattr(self.office, key) for key in PATH_KEYS)) if path]


def run_batch(request: BatchRequest, *, runner: Runner = run_serially, progress: Progress = SILENT) -> Batch:
    """Review each submission that has changed, and write the batch's summary, index and map.

    A fault in the table or the office's data is refused before anything is written.
    """
    out, office = request.out, request.office
    progress.step(0, "Reading the inbox")
    arrivals, notes = read_inbox(request.inbox, out, request.office_files, office.layer_names)
    if not arrivals:
        remedy = "Name a folder of zips, folders or plan files."
        raise InputError(f"{request.inbox} holds no submission. {remedy}")
    table = _read_table(request)
    load_catalog(office.official_text)
    files = FileReference(office.reference, office.sources)
    data = office_fingerprint(office, files.files)
    earlier = read_batch_record(out) or BatchRecord()
    for name in BATCH_FILES:
        check_replaceable(out / name, _own_files(out))
    folders = assign_folders(arrivals, out, earlier.folders, [request.inbox, *request.office_files])
    source = request.applications.name if request.applications else ""
    rows, unmatched, row_notes = match_rows(arrivals, folders, table.rows, source)
    jobs = _plan_jobs(arrivals, folders, rows, out, source)
    results: dict[str, BatchResult] = {}
    if office.register:
        refresh_index(office.register, progress.part(0, 0))
    with write_lock(out), SiteShapes() as shapes:

        def keep(answers: Iterable[JobResult]) -> None:
            for done in answers:
                results[done.result.submission] = done.result
                if done.site:
                    shapes.put(done.result.submission, done.site)

        for number, (arrival, job) in enumerate(zip(arrivals, jobs, strict=True)):
            progress.step(0.05 * number / len(jobs), "Looking for what has changed")
            problem = rows[arrival.key].problem if arrival.key in rows else None
            if done := refusal_result(job, problem) if problem else unchanged_result(job, office, data):
                keep([done])
        if waiting := [job for job in jobs if job.folder.name not in results]:
            progress.step(0.05, "Reading the reference layers")
            shared = BatchContext(office, data, files.load_into_memory(), request.as_declared)
            _mark_unfinished(request, folders, shapes)
            keep(runner(shared, waiting, progress.part(0.05, 0.97)))
            if again := _jobs_with_new_history(office, jobs, results):
                keep(runner(shared, again, progress.part(0.97, 0.97)))
        progress.step(0.97, "Writing the summary")
        ordered = tuple(results[job.folder.name] for job in jobs)
        notes += [*table.notes, *row_notes, *_omission_notes(ordered, folders, arrivals, out)]
        printable = tuple(Note(printable_name(note.text), note.prominent) for note in notes)
        batch = Batch(printable_name(request.inbox.resolve().name), ordered, printable)
        _write_batch(out, batch, shapes, folders, unmatched)
    return batch


def _jobs_with_new_history(
    office: Office, jobs: Sequence[BatchJob], results: Mapping[str, BatchResult]
) -> list[BatchJob]:
    """The jobs to do again, since submissions that came in together reach the register only afterward."""
    if (register := office.register) is None:
        return []
    refresh_index(register)
    reviewed = (job for job in jobs if results[job.folder.name].headline)
    return [job for job in reviewed if parcel_history_changed(register, job.folder, load_review(job.folder))]


def _read_table(request: BatchRequest) -> ApplicationTable:
    table = request.applications
    if table is None:
        return ApplicationTable()
    if table.resolve().parent == request.out.resolve() and table.name.lower() == SUMMARY_CSV:
        raise InputError(f"{table} would be replaced by this batch's summary. Save it under another name.")
    return read_applications(table, request.office.uses)


def _plan_jobs(
    arrivals: Sequence[InboxItem],
    folders: Mapping[str, str],
    rows: Mapping[str, ApplicationRow],
    out: Path,
    table: str,
) -> list[BatchJob]:
    namesakes = Counter(name_key(arrival.name) for arrival in arrivals)
    jobs = []
    for arrival in arrivals:
        name, row = folders[arrival.key], rows.get(arrival.key)
        if namesakes[name_key(arrival.name)] > 1:
            arrival = arrival.with_remark("Another submission has the same name. Each has its own folder.")
        elif name != arrival.name:
            text = f"The name '{arrival.name}' was taken, or cannot be a folder's."
            arrival = arrival.with_remark(text, prominent=False)
        if table and row is None:
            arrival = arrival.with_remark(f"It has no row in {printable_name(table)}.")
        for word in row.unknown_uses if row else ():
            arrival = arrival.with_remark(
                f"The table gives a use as '{word}', which could mean more than one, so it was left "
                "unstated. Say once what it means, under [uses] in the office file or when the dock asks."
            )
        facts = row.application if row and row.application else Application()
        extras = row.extra_columns if row else {}
        jobs.append(BatchJob(arrival.paths, out / name, facts, extras, arrival.remarks))
    return jobs


def _own_files(out: Path) -> OwnershipTest:
    """A test of whether a file in the batch's folder is ours to replace."""
    record = read_batch_record(out)
    has_our_index = (out / INDEX_HTML).is_file() and INDEX_PAGE.is_ours(out / INDEX_HTML)

    def is_our_summary(path: Path) -> bool:
        """Whether no clerk has typed in it. The first release kept no hash by which to tell."""
        if record and record.summary_sha256:
            return file_sha256(path) == record.summary_sha256
        return path.read_bytes().startswith((SUMMARY_START, EARLIER_SUMMARY_START))

    return ours_by_name(
        {
            BATCH_JSON: lambda path: bool(record) or has_our_index,
            INDEX_HTML: INDEX_PAGE.is_ours,
            SUMMARY_CSV: is_our_summary,
            SITES_GPKG: lambda path: {"submission", "fee_complete"} <= field_names(path, SITES_LAYER),
        }
    )


def _mark_unfinished(request: BatchRequest, folders: Mapping[str, str], shapes: SiteShapes) -> None:
    """Clear the summary, so that however the run ends none is left that disagrees with the reviews."""
    out, empty = request.out, Batch(printable_name(request.inbox.name), (), ())
    with stage_files(out, _own_files(out)) as drafts:
        drafts.remove(SUMMARY_CSV)
        if table_names(out / SITES_GPKG) <= {SITES_LAYER}:
            drafts.remove(SITES_GPKG)
        else:
            write_sites(drafts / SITES_GPKG, empty, shapes, previous=out / SITES_GPKG)
        (drafts / INDEX_HTML).write_bytes(INDEX_PAGE.seal(batch_index_html(empty)))
        draft_batch_record(drafts, BatchRecord(folders))


def _write_batch(
    out: Path, batch: Batch, shapes: SiteShapes, folders: Mapping[str, str], unmatched: list[ApplicationRow]
) -> None:
    with stage_files(out, _own_files(out)) as drafts:
        write_sites(drafts / SITES_GPKG, batch, shapes, previous=out / SITES_GPKG)
        write_summary(drafts / SUMMARY_CSV, batch)
        (drafts / INDEX_HTML).write_bytes(INDEX_PAGE.seal(batch_index_html(batch)))
        record = BatchRecord(
            folders,
            finished=True,
            reviewed=tuple(result.submission for result in batch.results if result.headline),
            refused=tuple(result.submission for result in batch.refused),
            rows_without_submission=tuple(row.submission for row in unmatched),
            waiting=tuple(result.submission for result in batch.with_status("waiting")),
            summary_sha256=file_sha256(drafts / SUMMARY_CSV),
        )
        draft_batch_record(drafts, record)


def _omission_notes(
    results: Iterable[BatchResult], folders: Mapping[str, str], arrivals: Iterable[InboxItem], out: Path
) -> list[Note]:
    """Notes on the reviews that the map or the summary leaves out."""
    measured = [(each.submission, each.headline) for each in results if each.headline]
    unplaced = [name for name, headline in measured if not (headline.located or headline.as_declared)]
    present = {arrival.key for arrival in arrivals}
    gone = [
        name for key, name in folders.items() if key not in present and (out / name / REVIEW_JSON).is_file()
    ]
    omitted = {
        f"Drawn in local coordinates, so {SITES_GPKG} lists but cannot place": unplaced,
        "No longer in the inbox, so left out here, though their reviews are kept": gone,
    }
    return [
        Note(f"{why}: {format_limited_list(names, _MAX_NAMED)}.") for why, names in omitted.items() if names
    ]
