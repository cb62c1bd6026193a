"""From an open submission to a Plan: by its takeoff or layers, at the size that they show, or as declared."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING

from ..base.errors import ChoiceNeededError, InputError, Remedy
from ..base.formatting import format_brief_list, format_list
from ..base.progress import SILENT, Progress
from ..gis.shapes import EMPTY, single_parts, union
from ..gis.units import FEET_PER_UNIT
from ..model.facts import Facts
from ..model.notes import Note
from ..model.packet import DocumentKind
from ..model.plan import ROLE_LABELS, Feature, Plan, Role
from ..model.review import AS_DECLARED
from .layers.cleaning import LOT_ROLES
from .layers.source import LayersByRole
from .plan_builder import PlanBuilder
from .settings import IntakeSettings
from .submission import Submission
from .takeoff.linework import Text
from .takeoff.parcel_fit import NumberedParcel, look_up_parcels
from .takeoff.picks import Drawings, PickNeededError
from .takeoff.size.drawings import check_units, drawn_evidence, drawn_shapes, linework_of
from .takeoff.size.evidence import KnownArea
from .takeoff.size.weighing import SizeCheck

if TYPE_CHECKING:
    from .takeoff.pdf.replay import TakeoffReplay


def read_plan(submission: Submission, settings: IntakeSettings, progress: Progress = SILENT) -> Plan:
    """Read a submission's plan, with the pictures of any PDF sheets that it was taken off."""
    reader = PlanReader(submission, settings)
    plan = reader.read(progress)
    if replay := reader.replay:
        size = reader.size or SizeCheck("")
        summary = replace(replay.summary(), scale_check=size.sentence, scale_in_doubt=size.in_doubt)
        return replace(plan, taken_off=summary, pictures=replay.pictures(progress.part(1, 1)))
    return plan


class PlanReader:
    """Reads one submission's plan. What it has found so far can be shown after a refusal too."""

    def __init__(self, submission: Submission, settings: IntakeSettings) -> None:
        self._submission = submission
        self._settings = settings = replace(settings, county_parcels=cache(settings.county_parcels))
        self.replay: TakeoffReplay | None = None  # of a takeoff from PDF sheets
        self.drawings = Drawings(submission.layers, settings.coordinates(settings.units), self.find_parcels)
        self.builder = PlanBuilder(submission, settings, self.drawings, settings.units)

    def find_parcels(self, texts: Sequence[Text]) -> tuple[NumberedParcel, ...]:
        """The county's parcels under the number in the facts, or else under those in a plan's lettering."""
        try:
            number = self._settings.parcel_number_of(self._submission)
            return look_up_parcels(self._settings.county_parcels, number, texts)
        except InputError:  # in the application, whose refusal is given elsewhere
            return ()

    def read(self, progress: Progress) -> Plan:
        """Read the plan at the size that the evidence shows, and say what that is."""
        try:
            plan = self._read_in(self._settings.units, progress)
        except InputError:
            views = [] if self._settings.units or self.replay else self.drawings.local_views()
            shown = {view.units for view in views if view.units != (view.linework.units or "ft")}
            if len(shown) != 1:
                raise
            plan = self._read_in(shown.pop(), progress)
        system = self.builder.first_layer.placed.system
        if not self.replay and (system.is_local or system.placement):
            units, self.size = self._check_units(plan, self._settings.units)
            if FEET_PER_UNIT[units] != system.feet_per_unit:
                plan = self._read_in(units, progress)
                _, self.size = self._check_units(plan, units)
        if self.size and not self.size.in_doubt:
            return replace(plan, notes=(*plan.notes, Note(self.size.sentence, self.size.is_notable)))
        return replace(plan, size_doubt=self.size.sentence if self.size else "")

    @cached_property
    def size(self) -> SizeCheck | None:
        """The check of a sheet's scale. Reading a plan in local coordinates sets that of its units."""
        if self.replay is None:
            return None
        from .takeoff.size.sheets import check_scale

        return check_scale(self.replay, self._known_areas(self.replay.unplaced_views[0].sheet.page.texts))

    def _check_units(self, plan: Plan, units: str | None) -> tuple[str, SizeCheck]:
        lot, settings = self.builder.first_layer, self._settings
        view = next((view for view in self.drawings.local_views() if view.file == lot.source.file), None)
        linework = view.linework if view else linework_of(lot.source.read())
        found = view.size_evidence if view else drawn_evidence(linework)
        shapes, known = drawn_shapes(plan, lot.placed.system), self._known_areas(linework.text.texts)
        return check_units(linework, found, shapes, known, settings.takeoff, units, bool(settings.units))

    def _known_areas(self, texts: Sequence[Text]) -> list[KnownArea]:
        declared = self._settings.declared_disturbed_sqft
        with suppress(InputError):  # in the application, whose refusal is given elsewhere
            declared = declared or self._submission.application.facts.get("declared_disturbed_sqft")
        parcels = tuple(parcel.shape.area for parcel in self.find_parcels(texts))
        return [
            KnownArea("the area of the county's parcel", Role.SITE, parcels),
            KnownArea("the declared disturbed area", Role.DISTURBED, (declared,) if declared else ()),
        ]

    def _read_in(self, units: str | None, progress: Progress) -> Plan:
        submission, settings = self._submission, self._settings
        if units != settings.units and any(view.units != units for view in self.drawings.local_views()):
            self.drawings = Drawings(submission.layers, settings.coordinates(units), self.find_parcels)
        self.builder = PlanBuilder(submission, settings, self.drawings, units)
        picked = self._layers_from_picks(progress.part(0, 0.1))
        progress.step(0.1, "Matching layers")
        return self.builder.build((self.replay or settings).takeoff, picked, progress)

    def _layers_from_picks(self, progress: Progress) -> LayersByRole:
        """The layers that picks make. The reviewer's own win over a takeoff that came with the submission."""
        submission, takeoff, files = self._submission, self._settings.takeoff, self._submission.takeoff_files
        names = format_brief_list(files)
        if files and (takeoff.picks or takeoff.sheets):
            self.builder.add_notes([Note(f"Not read: {names}. The reviewer's own picks were used.")])
        elif len(files) > 1:
            raise InputError(f"There is more than one takeoff: {names}. Keep one.")
        elif files:
            from .takeoff.pdf.takeoff_file import read_takeoff_file

            [(name, path)] = files.items()
            sent = read_takeoff_file(path, name)
            sheets = tuple(replace(page, file=submission.sheet_file(page.file)) for page in sent.sheets)
            sent = replace(sent, sheets=sheets)
            takeoff = replace(
                sent.with_north(takeoff.north_degrees), placement=takeoff.placement or sent.placement
            )
        if not takeoff.sheets:
            if submission.no_takeoff_message:
                if {document.kind for document in submission.documents()} == {DocumentKind.UNREADABLE}:
                    raise InputError(submission.no_takeoff_message)
                in_dock = "Choose the page that shows the site plan."
                raise PickNeededError(submission.no_takeoff_message, in_dock, ())
            return self.drawings.layers_from_picks(takeoff.picks, progress)
        from .takeoff.pdf.replay import replay_takeoff

        extent_ft = self._settings.extent_ft
        self.replay = replay_takeoff(takeoff, submission.pdfs, extent_ft, progress.part(0, 0.7))
        self.replay.check(progress.part(0.7, 1))
        layers = self.replay.layers()
        for roles in (LOT_ROLES, [Role.DISTURBED]):
            if not submission.layers and layers.keys().isdisjoint(roles):
                advice = Remedy(f'Add a [[shape]] with role = "{roles[0]}".', "Pick it on the sheet.")
                raise ChoiceNeededError(f"The takeoff has no {ROLE_LABELS[roles[0]].lower()} yet.", advice)
        self.builder.add_notes(self.replay.notes())
        return layers


def declared_plan(submission: Submission, facts: Facts, settings: IntakeSettings) -> Plan:
    """A plan with nothing drawn. Whatever could have been measured is named in a note."""
    notes = [Note(AS_DECLARED), *submission.notes]
    passed_over = {
        "layers": submission.layers,
        "takeoff": submission.takeoff_files or settings.takeoff.picks,
        "runoff and pond models": facts.pond_model or facts.runoff,
    }
    if unread := format_list(words for words, sent in passed_over.items() if sent):
        notes.append(Note(f"The submission's {unread} could be checked, but that was not done.", True))
    plan = Plan(EMPTY, (), EMPTY, located=False, files=submission.files, as_declared=True)
    try:
        parcels = settings.county_parcels(number := facts.parcel_number or "")
    except InputError:
        text = f"The county's tax parcels have no number {number}, so the site is not on the map."
        return replace(plan, notes=(*notes, Note(f"{text} Check the number.", prominent=True)))
    if not parcels:
        return replace(plan, notes=tuple(notes))
    notes.append(Note(f"The county's tax parcels gave the site, by the number {number}."))
    lots = tuple(lot for parcel in parcels for lot in single_parts(parcel.shape, 2))
    named = tuple(Feature(parcel.shape, {"lot": parcel.fields["parcel_number"]}) for parcel in parcels)
    return replace(plan, site=union(lots), lots=lots, drawn_lots=named, located=True, notes=tuple(notes))
