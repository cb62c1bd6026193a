"""What the reviewer has set up for a review, and running it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path

from shapely.geometry.base import BaseGeometry

from ..base.atomic import temporary_folder
from ..base.errors import InputError
from ..base.progress import SILENT, Progress
from ..intake.documents.application import Application, parse_application
from ..intake.inspection import Inspection
from ..intake.plan_reader import PlanReader
from ..intake.submission import open_submission
from ..intake.takeoff.candidates import MapView
from ..jobs.carry_takeoff import carry_takeoff
from ..jobs.review import ReviewRequest, inspect_request, review_in_memory, review_into
from ..model.erosion import SiteRunoff
from ..model.notes import Note
from ..model.plan import Role
from ..model.review import INPUTS_ZIP, REVIEW_JSON, Review
from ..model.takeoff import XY, Takeoff
from ..office.settings import Office, load_office
from ..store.inputs import unpack_inputs
from .draft_facts import DraftFacts
from .tracing import write_tracing


class DraftSource(Enum):
    """Where a draft's submission is read from."""

    FILES = auto()
    SAVED_COPY = auto()  # the copy in the review's folder, where the files have moved or gone
    TRACED = auto()


@dataclass(frozen=True)
class HalfTraced:
    """The corners of an outline or a line that is not yet finished."""

    role: Role
    corners: tuple[XY, ...]
    is_cut: bool
    source_index: int


@dataclass(frozen=True)
class Draft:
    """A submission with the reviewer's facts and choices, as the Plan tab holds them."""

    folder: Path  # of the review
    name: str
    submission: tuple[Path, ...] = ()
    source: DraftSource = DraftSource.FILES
    facts: DraftFacts = field(default_factory=DraftFacts)
    layers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # as chosen, by role
    units: str | None = None
    own_office: Office | None = None  # the example's, or a saved review's where today's differs
    uses_own_office: bool = False
    earlier: Path | None = None  # the round that a first review is to be compared with
    takeoff: Takeoff = field(default_factory=Takeoff)
    earlier_shapes: Mapping[Role, BaseGeometry] = field(default_factory=dict)  # to show over a revised sheet
    half_traced: HalfTraced | None = None
    as_declared: bool = False  # to be reviewed on the applicant's figures
    sent_takeoff: Takeoff = field(default_factory=Takeoff)  # the one that came with the sheets

    @property
    def reviewed_takeoff(self) -> Takeoff:
        """The takeoff that a review is given. A tracing's is written out as the submission instead."""
        return Takeoff() if self.source is DraftSource.TRACED else self.takeoff

    def work_in(self, takeoff: Takeoff) -> Takeoff:
        """A takeoff less what the reviewer has only looked at."""
        used = _without_idle_pages(takeoff)
        return Takeoff() if used == _without_idle_pages(self.sent_takeoff) else used

    def office(self, office_file: Path | None) -> Office:
        """The office to review in: the draft's own if it uses that, or else today's."""
        if self.own_office and self.uses_own_office:
            return replace(self.own_office, dwg2dxf=office_if_readable(office_file).dwg2dxf)
        return load_office(office_file)

    def differs_from(self, review: Review) -> bool:
        """Whether something was changed after that review was run."""
        settings = review.settings
        return (
            dict(self.facts.reviewer) != parse_application(settings.facts, REVIEW_JSON).facts
            or (self.units, self.as_declared) != (settings.units, settings.as_declared)
            or self.work_in(self.reviewed_takeoff) != self.work_in(settings.takeoff)
            or dict(self.layers) != {role: tuple(names) for role, names in settings.layers.items()}
        )

    def with_folder(self, folder: Path) -> "Draft":
        """With another folder for its review, unless that holds a review or lies within the submission."""
        if any(any(folder.glob(f"{depth}{REVIEW_JSON}")) for depth in ("", "*/", "*/*/")):
            raise InputError(f"{folder} holds another review. Choose a new or empty folder.")
        if any(folder.resolve().is_relative_to(path.resolve()) for path in self.submission):
            raise InputError(f"{folder} is in the submission, which is never changed. Choose another folder.")
        return replace(self, folder=folder)


def _without_idle_pages(takeoff: Takeoff) -> Takeoff:
    if takeoff.sheets and not takeoff.picks:
        return Takeoff()
    used = {pick.selection.page for pick in takeoff.picks} if takeoff.sheets else set()
    return replace(takeoff, sheets=(*takeoff.sheets[:1], *(p for p in takeoff.sheets[1:] if p.key in used)))


def inspect_draft(draft: Draft, office_file: Path | None, progress: Progress = SILENT) -> Inspection:
    """What intake makes of the draft's submission. A refusal is returned in it, not raised."""
    try:
        with _build_request(draft, office_file) as request:
            found = inspect_request(request, list_candidates=False, progress=progress)
    except InputError as error:
        found = Inspection().with_refusal(error)
    if draft.source is DraftSource.TRACED:
        return replace(found, pick_sources=(MapView(),), layers=(), shapes={}, is_gis=False)
    return found


def with_earlier_takeoff(
    draft: Draft, earlier: Path, to_sheets: bool, office_file: Path | None, progress: Progress
) -> tuple[Draft, tuple[Note, ...]]:
    """The draft with an earlier round's takeoff found again on its plan, and what came of that."""
    with _build_request(draft, office_file) as request:
        found, carried = carry_takeoff(request, earlier, to_sheets, progress)
    draft = replace(draft, takeoff=found.takeoff, units=found.units, earlier_shapes=carried.earlier_shapes)
    return draft, carried.notes


def office_if_readable(office_file: Path | None) -> Office:
    """Today's office, or a blank one if its file is at fault, which a review would say."""
    with suppress(InputError):
        return load_office(office_file)
    return Office()


def review_draft(
    draft: Draft, office_file: Path | None, progress: Progress = SILENT, same_project: bool = False
) -> Review:
    """Review the draft into its folder."""
    draft = replace(draft, takeoff=draft.work_in(draft.takeoff)) if draft.as_declared else draft
    with _build_request(draft, office_file) as request:
        request = replace(request, same_project=same_project, as_declared=draft.as_declared)
        return review_into(draft.folder, request, progress=progress)


def review_without_terrain(draft: Draft, office_file: Path | None, progress: Progress = SILENT) -> Review:
    """Review the draft in memory and with no DEM, to get the plan's measures quickly."""
    with _build_request(draft, office_file) as request:
        return review_in_memory(replace(request, office=replace(request.office, dem=None)), progress=progress)


def preview_runoff(draft: Draft, office_file: Path | None, progress: Progress = SILENT) -> SiteRunoff | None:
    """Where the runoff goes with the practices marked so far. None where the ground is not known."""
    from ..measures.erosion.site_runoff import measure_site_runoff, open_ground

    with (
        _build_request(draft, office_file) as request,
        open_submission(request.submission, progress.part(0, 0.1), request.office.dwg2dxf) as submission,
    ):
        settings = replace(request.intake_settings(False), lists_candidates=False)
        plan = PlanReader(submission, settings).read(progress.part(0.1, 0.3))
        ground = open_ground(plan, request.office.dem, request.office.dem_units)
        return measure_site_runoff(plan, ground, progress=progress.part(0.3, 1)) if ground else None


@contextmanager
def submission_paths(draft: Draft, only: str = "") -> Iterator[tuple[Path, ...]]:
    """The paths of the draft's submission, within a `with` block. Of a saved copy, `only` may be enough."""
    with temporary_folder() as scratch:
        if draft.source is DraftSource.TRACED:
            yield (write_tracing(scratch, draft.takeoff),)
        elif draft.source is DraftSource.SAVED_COPY:
            original_paths = [str(path) for path in draft.submission]
            yield unpack_inputs(draft.folder / INPUTS_ZIP, scratch, original_paths, only)[0]
        else:
            yield draft.submission


@contextmanager
def _build_request(draft: Draft, office_file: Path | None) -> Iterator[ReviewRequest]:
    with submission_paths(draft) as submission:
        name = None if draft.source is DraftSource.FILES else draft.name
        facts, office = Application(draft.facts.reviewer), draft.office(office_file)
        request = ReviewRequest(submission, facts, draft.layers, draft.units, office, name)
        yield replace(request, takeoff=draft.reviewed_takeoff, earlier_round=draft.earlier)
