"""Review one submission into a folder, and review it again from that folder alone."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from ..base.atomic import temporary_folder
from ..base.errors import InputError
from ..base.locks import read_lock, write_lock
from ..base.progress import SILENT, Progress
from ..cases.parcel_history import PlanIdentity, find_other_cases, has_earlier_permit
from ..cases.register import refresh_index
from ..cases.rounds import plan_digest
from ..gis.units import UNIT_NAMES
from ..intake.documents.application import (
    Application,
    merge_facts,
    parse_application,
    read_application,
    with_pond_model,
)
from ..intake.inspection import Inspection, inspect_submission
from ..intake.plan_reader import declared_plan, read_plan
from ..intake.settings import IntakeSettings
from ..intake.submission import open_submission
from ..intake.takeoff.parsing import parse_takeoff
from ..model.facts import Facts
from ..model.files import OFFICIAL_TEXT_FILE, hash_file, printable_name, with_modified_date
from ..model.notes import Note
from ..model.parcel_history import OtherCase
from ..model.plan import Feature, Plan
from ..model.review import INPUTS_ZIP, REVIEW_JSON, TERRAIN_TIF, Review, ReviewSettings
from ..model.takeoff import Takeoff
from ..office.parcels import find_parcels
from ..office.reference import FileReference, Reference
from ..office.settings import Office
from ..office.sources import PARCELS
from ..ordinance.catalog import Catalog, load_catalog
from ..reviewing.measuring import MeasuredPlan, measure_plan
from ..reviewing.parcel_facts import with_parcel_facts
from ..reviewing.remeasuring import stored_reference
from ..store.folder import check_is_review, load_review
from ..store.inputs import unpack_inputs, write_inputs
from ..store.journal import Journal, read_journal
from ..store.migrations import migrate_decisions
from ..store.serialization import serialize
from .assembly import ReviewOrigin, assemble_review
from .saved_review import saved_office
from .saving import check_review_folder, cut_terrain, save_new_review

_UNLOCATED_NOTE = Note(
    "The plan is in local coordinates, so only its parcel number could find earlier permits."
)
_FindOtherCases = Callable[[Plan, Facts], tuple[OtherCase, ...]]
NamesByRole = Mapping[str, str | Sequence[str]]


@dataclass(frozen=True)
class ReviewRequest:
    """What one review is asked for: the submission, the reviewer's choices and the office's settings."""

    submission: tuple[Path, ...]  # a folder, a zip, one file, or a group of loose files
    facts: Application = field(default_factory=Application)  # the reviewer's, which win
    layers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    units: str | None = None
    office: Office = field(default_factory=Office)
    name: str | None = None
    same_project: bool = False  # as the review in the folder, whatever their names and ground suggest
    takeoff: Takeoff = field(default_factory=Takeoff)
    earlier_round: Path | None = None  # a review that is known to be of an earlier round
    as_declared: bool = False  # on the applicant's figures, with nothing measured

    @classmethod
    def as_before(
        cls, saved: ReviewSettings, submission: tuple[Path, ...], office: Office, name: str
    ) -> Self:
        """A request with the reviewer's choices that a review saved."""
        facts = parse_application(saved.facts, REVIEW_JSON)
        request = cls(submission, facts, saved.layers, saved.units, office, name)
        return replace(request, takeoff=saved.takeoff, as_declared=saved.as_declared)

    @property
    def chosen_layers(self) -> dict[str, tuple[str, ...]]:
        """The layers that the reviewer has given to roles, in the facts or directly."""
        return {**self.facts.layers, **self.layers}

    def intake_settings(
        self, allow_empty_disturbed: bool, reference: Reference | None = None
    ) -> IntakeSettings:
        def parcels(number: str) -> Sequence[Feature]:
            layers = reference or FileReference(None, self.office.sources)
            return find_parcels(layers, number) if PARCELS in layers.names else ()

        return IntakeSettings(
            parcel_number=self.facts.facts.get("parcel_number"),
            declared_disturbed_sqft=self.facts.facts.get("declared_disturbed_sqft"),
            county_parcels=parcels,
            layers=self.chosen_layers,
            units=self.units,
            extent_ft=self.office.extent_ft,
            office_names=self.office.layer_names,
            allow_empty_disturbed=allow_empty_disturbed,
            takeoff=self.takeoff,
            dwg2dxf=self.office.dwg2dxf,
            forms=tuple(self.office.forms.values()),
        )


def inspect_request(
    request: ReviewRequest, *, list_candidates: bool = True, progress: Progress = SILENT
) -> Inspection:
    """Read a submission without reviewing it. `list_candidates` also searches its drawings, which is slow."""
    no_grading = request.facts.facts.get("declared_disturbed_sqft") == 0
    settings = replace(request.intake_settings(no_grading), lists_candidates=list_candidates)
    return inspect_submission(request.submission, settings, progress)


def review_into(
    folder: Path,
    request: ReviewRequest,
    *,
    reference: Reference | None = None,
    is_indexed: bool = False,
    progress: Progress = SILENT,
) -> Review:
    """Write the review's files, taking in the decisions that the folder holds. Nothing changes on refusal.

    `is_indexed` says that the register was looked through a moment ago.
    """
    office, register = request.office, request.office.register

    def identify(plan: Plan, facts: Facts) -> PlanIdentity:
        digest = plan_digest(file.sha256 for file in plan.files)
        folders = (folder, request.earlier_round or folder)
        return PlanIdentity(facts, plan.site if plan.located else None, digest, folders)

    def other_cases(plan: Plan, facts: Facts) -> tuple[OtherCase, ...]:
        return find_other_cases(register, identify(plan, facts)) if register else ()

    check_review_folder(folder, (*request.submission, office.dem, office.reference), bool(office.dem))
    read_journal(folder)
    if register and not is_indexed:
        refresh_index(register, progress.part(0, 0.05))
    with _run(request, reference, other_cases, progress.part(0.05, 0.85)) as run, write_lock(folder):
        progress.step(0.85, "Writing the review")
        files, context = {INPUTS_ZIP: run.scratch / INPUTS_ZIP}, run.measuring.context
        write_inputs(files[INPUTS_ZIP], run.received, office.official_text)
        if terrain_file := cut_terrain(context, run.scratch / TERRAIN_TIF):
            files[TERRAIN_TIF] = run.scratch / TERRAIN_TIF
            run = replace(run, inputs=(*run.inputs, terrain_file))
        if register and context.facts.permit_revision:
            has_permit = has_earlier_permit(register, identify(run.measuring.plan, context.facts))
            run = replace(run, settings=replace(run.settings, has_permit=has_permit))
        return save_new_review(folder, run.evaluate, context, files, request.same_project, progress)


def review_again(folder: Path, *, dwg2dxf: Path | None = None, progress: Progress = SILENT) -> Review:
    """Review from the inputs and settings that the folder keeps, with today's rules, and save that."""
    check_is_review(folder)
    with write_lock(folder), _rerun(folder, load_review(folder), dwg2dxf, progress.part(0, 0.85)) as run:
        return save_new_review(folder, run.evaluate, run.measuring.context, {}, True, progress)


def preview_review_again(folder: Path, *, dwg2dxf: Path | None = None, progress: Progress = SILENT) -> Review:
    """What reviewing again would give. Nothing is written."""
    with read_lock(folder, REVIEW_JSON):
        saved = load_review(folder)
        with _rerun(folder, saved, dwg2dxf, progress) as run:
            review, _ = migrate_decisions(saved, read_journal(folder), run.evaluate)
    return replace(review, reviewed_at=saved.reviewed_at)


def review_in_memory(request: ReviewRequest, *, progress: Progress = SILENT) -> Review:
    """Review a submission with no journal and no register, and write nothing."""
    with _run(request, None, lambda *_: (), progress) as run:
        return run.evaluate(Journal())


@dataclass(frozen=True)
class _Run(ReviewOrigin):
    """A submission that has been read and measured, and is still open."""

    measuring: MeasuredPlan
    catalog: Catalog
    received: Mapping[str, Path]
    scratch: Path

    def evaluate(self, journal: Journal) -> Review:
        return assemble_review(self, self.measuring, journal, self.catalog)


@contextmanager
def _rerun(folder: Path, saved: Review, dwg2dxf: Path | None, progress: Progress) -> Iterator[_Run]:
    """Measure from the folder's own copies, so that no later change to the originals can move a figure."""
    settings = saved.settings
    with temporary_folder() as scratch:
        submission, official_text = unpack_inputs(folder / INPUTS_ZIP, scratch, settings.submission)
        dem = folder / TERRAIN_TIF if saved.terrain else None
        office = saved_office(folder, saved)
        office = replace(office, official_text=official_text, dem=dem, dem_units=None, dwg2dxf=dwg2dxf)
        request = ReviewRequest.as_before(settings, submission, office, saved.name)
        with _run(request, stored_reference(saved), lambda *_: settings.other_cases, progress) as run:
            # These tell where the originals came from, which their copies cannot.
            yield replace(run, settings=settings, inputs=saved.inputs)


@contextmanager
def _run(
    request: ReviewRequest, reference: Reference | None, other_cases: _FindOtherCases, progress: Progress
) -> Iterator[_Run]:
    """Open, read and measure a submission."""
    office = request.office
    catalog, forms = load_catalog(office.official_text), tuple(office.forms.values())
    reference = reference or FileReference(office.reference, office.sources)
    with (
        open_submission(
            request.submission, progress.part(0, 0.1), office.dwg2dxf, forms, not request.as_declared
        ) as submission,
        temporary_folder() as scratch,
    ):
        facts, notes = merge_facts(submission.application, request.facts)
        intake = request.intake_settings(facts.declared_disturbed_sqft == 0, reference)
        if request.as_declared:
            plan = declared_plan(submission, facts, intake)
        else:
            plan = read_plan(submission, intake, progress.part(0.1, 0.3))
        facts, from_parcels = with_parcel_facts(facts, plan, reference)
        plan = replace(plan, other_cases=other_cases(plan, facts))
        notes += from_parcels
        if office.register and not (plan.located or plan.as_declared):
            notes += (_UNLOCATED_NOTE,)
        measuring = measure_plan(plan, facts, office, reference, progress.part(0.3, 0.9))
        progress.step(0.9, "Applying the ordinance")
        settings = ReviewSettings(
            submission=tuple(printable_name(str(path.absolute())) for path in request.submission),
            facts=serialize(request.facts.facts),
            layers=request.chosen_layers,
            units=request.units,
            office=office.as_table(),
            reference_layers=tuple(sorted(reference.names)),
            reference_notes=reference.notes,
            other_cases=plan.other_cases,
            takeoff=request.takeoff,
            as_declared=request.as_declared,
        )
        inputs = [with_modified_date(file, submission.received[file.name]) for file in submission.files]
        inputs += reference.files
        if text := office.official_text:
            inputs.append(with_modified_date(hash_file(OFFICIAL_TEXT_FILE + text.name, text), text))
        name = printable_name(request.name or submission.name)
        packet, received = submission.application.packet, submission.received
        yield _Run(name, settings, tuple(inputs), notes, measuring, catalog, received, scratch, packet=packet)


def build_request(
    submission: Iterable[Path],
    office: Office,
    *,
    facts: Path | Application | None = None,
    ponds: Path | None = None,
    layers: NamesByRole | None = None,
    layers_label: str = "layers",
    units: str | None = None,
    picks: Sequence[str] | NamesByRole = (),
    place: Sequence[str] = (),
    north: float | None = None,
    same_project: bool = False,
    as_declared: bool = False,
) -> ReviewRequest:
    """Read and check the options of a review. A refusal of `layers` calls them `layers_label`."""
    if units not in (None, *UNIT_NAMES):
        raise InputError(f"units cannot be {units!r}. Choose from: {', '.join(UNIT_NAMES)}.")
    if north is not None and not -360 <= north <= 360:
        raise InputError(
            f"North cannot lie at {north:g} degrees. Give 0 to 360, clockwise from the plan's top."
        )
    application = read_application(facts) if isinstance(facts, Path) else facts or Application()
    application = with_pond_model(application, ponds)
    chosen = parse_application({"layers": layers or {}}, layers_label).layers
    request = ReviewRequest(tuple(submission), application, chosen, units, office, same_project=same_project)
    return replace(request, as_declared=as_declared, takeoff=parse_takeoff(picks, place).with_north(north))
