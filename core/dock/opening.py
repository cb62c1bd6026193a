"""Opening whatever was picked or dropped: a submission, a saved review, a tracing or the example."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from ..base.errors import InputError
from ..base.progress import SILENT, Progress
from ..intake.documents.application import parse_application
from ..intake.files import received_files
from ..intake.inspection import Inspection
from ..jobs.example import write_example
from ..jobs.saved_review import saved_office
from ..model.files import hash_file
from ..model.notes import Note
from ..model.review import INPUTS_ZIP, REPORT_HTML, REVIEW_GPKG, REVIEW_JSON, Review
from ..model.takeoff import Takeoff
from ..office.settings import Letterhead, Office, load_office
from ..store.folder import load_review
from .draft import Draft, DraftSource, inspect_draft, office_if_readable, with_earlier_takeoff
from .draft_facts import DraftFacts
from .draft_file import DraftFile
from .saved_review import SavedReview, load_saved_review
from .tracing import EDITABLE_LAYERS, TRACING_DRAFT, TRACING_FOLDER, holds_tracing, reviewed_tracing


@dataclass(frozen=True)
class OpenResult:
    """What opening gives the dock: a draft, what intake makes of it, and any saved review."""

    draft: Draft
    inspection: Inspection = field(default_factory=Inspection)
    saved: SavedReview | None = None
    notice: str = ""
    draft_file: DraftFile | None = None
    alternative: Draft | None = None  # without the work that was put back, or with work that was not


def open_paths(paths: Sequence[Path], office_file: Path | None, progress: Progress = SILENT) -> OpenResult:
    """Open a submission. Files that were reviewed before open as that review."""
    if folder := _find_review_folder(paths):
        return open_folder(folder, office_file, progress)
    draft = _new_draft(paths, office_if_readable(office_file).register)
    if _holds_work(draft.folder):
        return open_folder(draft.folder, office_file, progress)
    return _open_draft(draft, office_file, progress)


def open_into(
    paths: Sequence[Path], folder: Path, office_file: Path | None, progress: Progress = SILENT
) -> OpenResult:
    """Open a submission that has its review's folder already, as in a batch."""
    return _open_draft(Draft(folder, folder.name, tuple(paths)), office_file, progress)


def open_folder(folder: Path, office_file: Path | None, progress: Progress = SILENT) -> OpenResult:
    """Open a saved review or a tracing, with the draft that it was made from."""
    is_traced = holds_tracing(folder)
    if is_traced and not (folder / REVIEW_JSON).exists():
        return _open_draft(Draft(folder, folder.name, source=DraftSource.TRACED), office_file, progress)
    saved = load_saved_review(folder, progress.part(0, 0.6))
    review, settings = saved.review, saved.review.settings
    office = saved_office(folder, review)
    own_office = None if _matches_current_office(office, office_file) else office
    draft = Draft(
        folder,
        review.name,
        tuple(map(Path, settings.submission)),
        facts=DraftFacts(reviewer=parse_application(settings.facts, REVIEW_JSON).facts),
        layers={role: tuple(names) for role, names in settings.layers.items()},
        units=settings.units,
        takeoff=settings.takeoff,
        as_declared=settings.as_declared,
        own_office=own_office,
        uses_own_office=own_office is not None,
    )
    notice = ""
    if is_traced:
        tracing = reviewed_tracing(folder, review)
        draft = replace(draft, submission=(), source=DraftSource.TRACED, takeoff=tracing)
    elif not _were_reviewed(draft.submission, review):
        # Reviewing other files into this folder would overwrite the round that it records.
        if all(path.exists() for path in draft.submission):
            notice = (
                "The submitted files have changed since this review, which keeps its own copy of them. "
                "To review the new ones, pick them as a resubmittal under Rounds."
            )
        draft = replace(draft, source=DraftSource.SAVED_COPY)
    return replace(_open_draft(draft, office_file, progress.part(0.6, 1)), saved=saved, notice=notice)


def open_resubmittal(
    paths: Sequence[Path], earlier: Draft, office_file: Path | None, progress: Progress = SILENT
) -> OpenResult:
    """Open the next round, with what still holds of the reviewer's facts and choices."""
    register = office_if_readable(office_file).register
    is_registered = register and earlier.folder.is_relative_to(register)
    if earlier.own_office and earlier.uses_own_office and not is_registered:
        register = earlier.own_office.register  # the example stays out of the office's register
    draft = _new_draft(paths, register)
    folder = _find_review_folder(paths) or draft.folder
    if folder.resolve() == earlier.folder.resolve():
        raise InputError("Those are the files of this round. Pick the ones that were sent after them.")
    if (folder / REVIEW_JSON).is_file():
        opened = open_folder(folder, office_file, progress)
        return replace(opened, draft=replace(opened.draft, earlier=earlier.folder))
    own_office, uses_own_office = earlier.own_office, earlier.uses_own_office
    draft = replace(draft, own_office=own_office, uses_own_office=uses_own_office, earlier=earlier.folder)
    inspection = inspect_draft(draft, office_file, progress.part(0, 0.5))
    facts = earlier.facts.for_resubmittal(inspection.application.facts)
    # A choice of no layer is not carried: the resubmittal may bring the very layer that was asked for.
    sent = {layer.name for layer in inspection.layers}
    layers = {role: names for role, names in earlier.layers.items() if names and sent.issuperset(names)}
    draft = replace(draft, facts=facts, layers=layers)
    notes: tuple[Note, ...] = ()
    takes_picks = inspection.pick_sources or (inspection.is_gis and earlier.reviewed_takeoff.picks)
    if ((to_sheets := inspection.uses_pdf_sheets) or takes_picks) and not inspection.replay:
        part = progress.part(0.5, 0.8)
        draft, notes = with_earlier_takeoff(draft, earlier.folder, to_sheets, office_file, part)
    opened = OpenResult(with_inspection(draft, inspection), inspection)
    if draft.layers or draft.units or draft.takeoff != Takeoff():
        opened = _open_draft(draft, office_file, progress.part(0.8, 1))
    notice = "Press Review. The decisions and comment numbers of the earlier round carry forward."
    if draft.earlier_shapes:
        notice = f"The last round's shapes are dashed over the sheet. {notice}"
    if facts.reviewer:
        notice += " So do the facts that you entered: check that they still hold."
    if len(facts.reviewer) < len(earlier.facts.reviewer):
        notice += " Where the applicant has changed a fact, theirs is used in place of yours."
    return replace(opened, notice=" ".join([*(note.text for note in notes), notice]))


def open_tracing(
    folder: Path, facts: DraftFacts, office_file: Path | None, progress: Progress = SILENT
) -> OpenResult:
    """Open the tracing in a folder, or start one, with any facts that the reviewer typed before."""
    if holds_tracing(folder):
        return open_folder(folder, office_file, progress)
    if (folder / REVIEW_JSON).exists():
        raise InputError(f"{folder} holds the review of a submission. Choose a new folder for the tracing.")
    blank = Draft(folder, folder.name, source=DraftSource.TRACED)
    file, draft = DraftFile.of(blank, None, folder), replace(blank, facts=facts)
    file.save(draft)
    return replace(_open_draft(draft, office_file, progress), draft_file=file)


def open_example(
    folder: Path, office_file: Path | None, progress: Progress = SILENT, *, as_sheets: bool = False
) -> OpenResult:
    """Write the example and open it. It comes with an office of its own, and leaves the real one alone."""
    example = write_example(folder, progress.part(0, 0.5))
    opened = open_paths([example.sheets if as_sheets else example.submission], None, progress.part(0.5, 1))
    draft = replace(opened.draft, own_office=load_office(example.office), uses_own_office=True)
    first_step = "Accept its figures, or click the lot to measure" if as_sheets else "Press Review"
    revised = example.revised_sheets if as_sheets else example.resubmittal
    notice = f"A made-up site. {first_step}. Its resubmittal is {revised.name}."
    return replace(opened, draft=draft, notice="" if opened.saved else notice)


def resume_work(
    opened: OpenResult, drafts_folder: Path, office_file: Path | None, progress: Progress = SILENT
) -> OpenResult:
    """Put back the work that was kept on what has been opened. If that has changed since, only offer it."""
    if opened.draft_file:
        return opened
    file = DraftFile.of(opened.draft, opened.saved.review if opened.saved else None, drafts_folder)
    try:
        kept, is_current = file.load()
    except InputError as refusal:
        return replace(opened, draft_file=file, notice=str(refusal))
    if not file.has_work(kept):
        return replace(opened, draft_file=file)
    if not is_current:
        cause = "This plan has been reviewed" if opened.saved else "The submitted files have changed"
        notice = (
            f"{cause} since you last worked on it here, so that work is not put back. If you put it "
            "back, check the scale and every shape."
        )
        return replace(opened, draft_file=file, alternative=kept, notice=notice)
    return _switch_to(kept, replace(opened, draft_file=file), office_file, progress)


def open_alternative(opened: OpenResult, office_file: Path | None, progress: Progress = SILENT) -> OpenResult:
    """Put the work back, or set it aside. The draft that was open becomes the alternative."""
    draft = opened.alternative or opened.draft
    switched = _switch_to(draft, opened, office_file, progress)
    if opened.draft_file:
        opened.draft_file.save(draft)
    return switched


def _switch_to(draft: Draft, opened: OpenResult, office_file: Path | None, progress: Progress) -> OpenResult:
    has_work = opened.draft_file and opened.draft_file.has_work(draft)
    state = "as you left it, and not yet reviewed" if has_work else "set aside"
    other, notice = _open_draft(draft, office_file, progress), f"Your work on this plan is {state}."
    return replace(
        other, saved=opened.saved, notice=notice, draft_file=opened.draft_file, alternative=opened.draft
    )


def with_inspection(draft: Draft, inspection: Inspection) -> Draft:
    """The draft with the applicant's facts as the inspection read them."""
    if not (inspection.layers or inspection.pdfs):  # it was not read, so it says nothing of the application
        return draft
    if inspection.replay and draft.takeoff == Takeoff():
        draft = replace(draft, sent_takeoff=inspection.replay.takeoff)
    stated = inspection.application
    facts = replace(draft.facts, applicant=stated.facts, doubted=tuple(stated.packet.questions()))
    return replace(draft, facts=facts)


def _open_draft(draft: Draft, office_file: Path | None, progress: Progress) -> OpenResult:
    inspection = inspect_draft(draft, office_file, progress)
    return OpenResult(with_inspection(draft, inspection), inspection)


def _find_review_folder(paths: Sequence[Path]) -> Path | None:
    """The review or tracing whose folder, or one of whose own files, was picked."""
    path = paths[0].absolute()
    for own in (TRACING_FOLDER, TRACING_DRAFT, EDITABLE_LAYERS):
        if path.match(own) and holds_tracing(folder := path.parents[own.count("/")]):
            return folder
    folder = path.parent if path.name in (REVIEW_JSON, REVIEW_GPKG, REPORT_HTML, INPUTS_ZIP) else path
    return folder if _holds_work(folder) else None


def _holds_work(folder: Path) -> bool:
    """Whether it holds a review or a tracing."""
    return (folder / REVIEW_JSON).is_file() or holds_tracing(folder)


def _new_draft(paths: Sequence[Path], register: Path | None) -> Draft:
    """A draft whose folder is in the register, or else beside the submission, and holds no other review."""
    paths = tuple(path.absolute() for path in paths)
    first = paths[0]
    name = first.name if first.is_dir() else first.stem

    def free_in(parent: Path) -> Path:
        folders = (parent / (f"{name}_review_{n}" if n > 1 else f"{name}_review") for n in count(1))
        return next(folder for folder in folders if _is_free_for(paths, folder))

    folder = free_in(first.parent)
    if register and not (_holds_work(folder) or folder.is_relative_to(register)):
        folder = free_in(register)
    return Draft(folder, name, paths)


def _is_free_for(paths: Sequence[Path], folder: Path) -> bool:
    if holds_tracing(folder):
        return paths[0].suffix.lower() == ".pdf"
    with suppress(InputError):
        return _were_reviewed(paths, load_review(folder, with_shapes=False))
    return not folder.is_file() and not any(folder.glob("[!.]*"))


def _were_reviewed(paths: Sequence[Path], review: Review) -> bool:
    """Whether these are the very files that the review was made from."""
    try:
        files = {(name, hash_file(name, path).sha256) for name, path in received_files(paths).items()}
    except (InputError, OSError):
        return False
    used = {layer.file for layer in review.layers_found} | {"application.toml"}
    inputs = {(file.name, file.sha256) for file in review.inputs}  # the office's files among them
    return bool(files) and files <= inputs and not any(name in used for name, _ in inputs - files)


def _matches_current_office(office: Office, office_file: Path | None) -> bool:
    """Whether an office would review as today's does. Their stationery may differ."""

    def without_stationery(office: Office) -> object:
        office = replace(office, letterhead=Letterhead(), letter_template=None, exhibit_template=None)
        return replace(office, comments=None).as_table()

    with suppress(InputError):
        return without_stationery(office) == without_stationery(load_office(office_file))
    return False
