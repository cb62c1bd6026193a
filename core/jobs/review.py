"""Review one submission into a folder, and review it again from that folder alone."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..base.atomic import staging
from ..base.errors import Advice, AnotherProjectError, InputError
from ..base.plain import to_plain
from ..base.progress import SILENT, Progress
from ..base.wording import listed
from ..intake.application import Application, application_from, merge_facts
from ..intake.inspection import Inspection, inspect_submission
from ..intake.reading import IntakeSettings, read_plan
from ..intake.submission import Submission, open_submission
from ..model.files import InputFile, dated, hashed, printable_name
from ..model.notes import Note
from ..model.review import INPUTS_ZIP, REVIEW_GPKG, REVIEW_JSON, TERRAIN_TIF, Review, Settings
from ..office.reference import Reference, open_reference
from ..office.settings import Office, office_from
from ..ordinance.catalogue import load_catalogue
from ..reviewing.assembly import assemble
from ..reviewing.measuring import measure
from ..rules.case import Case
from ..store.folder import load_review, stored_reference
from ..store.inputs import unpack_inputs, write_inputs
from ..store.journal import Journal, bearing_on_the_review, entry_paths, read_journal
from .saving import write_comparison, write_outputs


@dataclass(frozen=True)
class Request:
    submission: tuple[Path, ...]  # a folder, a zip, one file, or a group of loose files
    facts: Application = field(default_factory=Application)  # the reviewer's, which win
    layers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    units: str | None = None
    office: Office = field(default_factory=Office)
    name: str | None = None

    @property
    def chosen_layers(self) -> dict[str, tuple[str, ...]]:
        return {**self.facts.layers, **self.layers}

    def intake_settings(self, allow_empty_disturbed: bool) -> IntakeSettings:
        return IntakeSettings(
            layers=self.chosen_layers,
            units=self.units,
            extent_ft=self.office.extent_ft,
            office_names=self.office.layer_names,
            allow_empty_disturbed=allow_empty_disturbed,
        )


def review_into(
    folder: Path, request: Request, *, reference: Reference | None = None, progress: Progress = SILENT
) -> Review:
    """Write the review's files, taking in the decisions that the folder holds. Nothing changes on refusal."""
    _check_room(folder, request)
    journal = read_journal(folder)
    with _reviewed(request, journal, reference, progress.part(0, 0.85)) as (review, submission, case):
        progress.step(0.85, "Writing the review")
        review = _following(folder, review)
        with staging(folder) as draft:
            write_inputs(draft / INPUTS_ZIP, submission.received, request.office.official_text)
            review = replace(review, inputs=review.inputs + _keep_terrain(case, draft / TERRAIN_TIF))
            write_outputs(draft, review)
            progress.step(1, "Done")
    if review.terrain is None:
        (folder / TERRAIN_TIF).unlink(missing_ok=True)
    if not is_current(folder, review):
        return refresh(folder)
    write_comparison(folder)
    return review


def _check_room(folder: Path, request: Request) -> None:
    """A review replaces its own files, but never its inputs or someone else's files of the same names."""
    ours = {(folder / name).resolve() for name in ("", INPUTS_ZIP, TERRAIN_TIF, REVIEW_GPKG)}
    for path in (*request.submission, request.office.dem):
        if path and path.resolve() in ours:
            raise InputError(
                f"{path} is an input, which is never changed. Choose another folder for the review."
            )
    holds_a_review = any((folder / name).exists() for name in (REVIEW_GPKG, REVIEW_JSON))
    for name in (INPUTS_ZIP, TERRAIN_TIF):
        if (folder / name).exists() and not holds_a_review:
            raise InputError(
                f"The review would replace {folder / name}. Choose another folder, or move that file."
            )


def check_same_site(decided: Review, other: Review, remedy: Advice) -> None:
    """Entries are never removed, so one project's must not reach another by mistake."""
    sites = [review.layers["site"][0].shape for review in (decided, other)]
    if decided.located and other.located and not sites[0].intersects(sites[1]):
        raise AnotherProjectError(
            f"'{other.title}' is on different ground from '{decided.title}', whose decisions do not apply to "
            "it.",
            remedy,
        )


def _following(folder: Path, review: Review) -> Review:
    """The review, checked against the one that it is about to replace."""
    has_entries = bool(entry_paths(folder))
    try:
        replaced = load_review(folder, shapes=has_entries)
    except InputError:
        return review
    if has_entries:
        check_same_site(
            replaced,
            review,
            Advice("Choose another folder for this review.", "Choose another folder for this review."),
        )
    lapsed = [
        key
        for key, was in replaced.settings.facts.items()
        if key not in review.settings.facts and review.facts.get(key) != was
    ]
    if not lapsed:
        return review
    text = f"The last review here used the reviewer's own {listed(lapsed)}, which this one was not given."
    return replace(review, notes=(*review.notes, Note(text, prominent=True)))


def _keep_terrain(case: Case, path: Path) -> tuple[InputFile, ...]:
    """Copy the ground that was read. A county's whole DEM is too large to keep or to hash."""
    if case.drainage is None or case.office.dem is None:
        return ()
    from ..terrain import dem_files, write_window

    write_window(case.office.dem, case.drainage.window, path, case.office.dem_units)
    newest = max(dem_files(case.office.dem), key=lambda file: file.stat().st_mtime)
    return (dated(hashed(f"{path.name}, cut from {case.office.dem.name}", path), newest),)


def review_in_memory(request: Request, *, progress: Progress = SILENT) -> Review:
    with _reviewed(request, Journal(), None, progress) as (review, _, _):
        return review


def inspect(request: Request, *, progress: Progress = SILENT) -> Inspection:
    no_grading = request.facts.facts.get("declared_disturbed_sqft") == 0
    return inspect_submission(request.submission, request.intake_settings(no_grading), progress)


def is_current(folder: Path, review: Review) -> bool:
    """Whether the review has taken in every entry, including any that another program has just made."""
    return review.journal == bearing_on_the_review(path.stem for path in entry_paths(folder))


def open_review(folder: Path, *, progress: Progress = SILENT) -> Review:
    """A saved review, brought up to date if an entry was made that it has not taken in."""
    review = load_review(folder)
    return review if is_current(folder, review) else refresh(folder, progress=progress)


def refresh(folder: Path, *, progress: Progress = SILENT) -> Review:
    """Bring a review's files up to date with its decisions."""
    while True:
        review = review_again(folder, progress=progress)
        with staging(folder) as draft:
            write_outputs(draft, review)
        if is_current(folder, review):
            write_comparison(folder)
            return review


def review_again(folder: Path, *, progress: Progress = SILENT) -> Review:
    """Review from the inputs that the folder keeps, so that no later change elsewhere can move a figure."""
    saved = load_review(folder)
    settings = saved.settings
    with tempfile.TemporaryDirectory(prefix="planreview-", ignore_cleanup_errors=True) as scratch:
        submission, official_text = unpack_inputs(folder / INPUTS_ZIP, Path(scratch), settings.submission)
        office = office_from(settings.office, folder, REVIEW_JSON)
        dem = folder / TERRAIN_TIF if saved.terrain else None
        office = replace(office, official_text=official_text, dem=dem, dem_units=None)
        facts = application_from(settings.facts, REVIEW_JSON)
        request = Request(submission, facts, settings.layers, settings.units, office, saved.name)
        with _reviewed(request, read_journal(folder), stored_reference(saved), progress) as (review, _, _):
            # These tell how the originals were read, which their copies cannot.
            origin = {key: getattr(saved, key) for key in ("settings", "inputs", "notes", "reviewed_at")}
            return replace(review, **origin)


@contextmanager
def _reviewed(
    request: Request, journal: Journal, reference: Reference | None, progress: Progress
) -> Iterator[tuple[Review, Submission, Case]]:
    office = request.office
    catalogue = load_catalogue(office.official_text)
    reference = reference or open_reference(office.reference)
    with open_submission(request.submission, progress.part(0, 0.1)) as submission:
        facts, notes = merge_facts(submission.application, request.facts)
        intake = request.intake_settings(allow_empty_disturbed=facts.declared_disturbed_sqft == 0)
        plan = read_plan(submission, intake, progress.part(0.1, 0.3))
        case = measure(plan, facts, office, reference, progress.part(0.3, 0.9))
        progress.step(0.9, "Applying the ordinance")
        settings = Settings(
            submission=tuple(printable_name(str(path.absolute())) for path in request.submission),
            facts=to_plain(request.facts.facts),
            layers=request.chosen_layers,
            units=request.units,
            office=office.as_table(),
            reference_layers=tuple(sorted(reference.names)),
            reference_notes=reference.notes,
        )
        inputs = (
            *(dated(file, submission.received[file.name]) for file in submission.files),
            *reference.files,
        )
        if text := office.official_text:
            inputs += (dated(hashed(f"official text/{text.name}", text), text),)
        review = assemble(
            printable_name(request.name or submission.name), case, journal, catalogue, settings, notes, inputs
        )
        yield review, submission, case
