"""What a submission holds and how it would be read, without reviewing it."""

import textwrap
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from typing import TYPE_CHECKING, Any

from shapely.geometry.base import BaseGeometry

from ..base.errors import InputError
from ..base.progress import SILENT, Progress
from ..gis.units import whole_sqft
from ..model.facts import FACT_SPECS
from ..model.notes import Note
from ..model.packet import Packet
from ..model.plan import ROLE_LABELS, LayerUse, Role
from .documents.application import Application, format_fact, merge_facts
from .files import Paths
from .plan_reader import PlanReader
from .settings import IntakeSettings
from .submission import Submission, open_submission
from .takeoff.candidates import OVER_LAYERS, Candidate, CandidateKind, PickSource
from .takeoff.parcel_fit import NumberedParcel
from .takeoff.picks import CandidatesByKind, PickNeededError, format_candidates
from .takeoff.size.weighing import SizeCheck

if TYPE_CHECKING:
    from .takeoff.pdf.replay import TakeoffReplay

_MAX_LISTED = {Role.SITE: 5, Role.DISTURBED: 5, Role.IMPERVIOUS_PROPOSED: 15}
_MAX_STATED = 40
_HOW_TO_PICK = (
    "Check each against the plan, or see them in the dock. For a surface that is there already, write "
    "impervious_existing, and add :built=YEAR or :removed."
)


@dataclass(frozen=True)
class Inspection:
    """What reading a submission found. It is plain data, which may pass between threads and processes."""

    name: str = ""
    layers: tuple[LayerUse, ...] = ()
    application: Application = field(default_factory=Application)
    notes: tuple[Note, ...] = ()
    problem: str | None = None  # the refusal that a review would give
    site_sqft: int | None = None
    disturbed_sqft: int | None = None
    problem_in_dock: str = ""
    pick_sources: tuple[PickSource, ...] = field(default=(), compare=False)
    candidates: CandidatesByKind = field(default_factory=dict, compare=False)
    unsettled_roles: tuple[Role, ...] = ()  # the roles that picks would settle
    shapes: Mapping[Role, Sequence[BaseGeometry]] = field(default_factory=dict, compare=False)  # in feet
    stated_areas: tuple[str, ...] = ()  # the areas that the drawings state, in their own words
    pdfs: tuple[str, ...] = ()
    replay: "TakeoffReplay | None" = field(default=None, compare=False)  # of a takeoff from them
    size: SizeCheck | None = field(default=None, compare=False)  # of a sheet, or of local coordinates
    parcels: tuple[NumberedParcel, ...] = ()  # the county's, by the number in the facts or those on the plan
    needs_picks: bool = False  # its problem is only that a page or a shape is still to be chosen
    is_gis: bool = False  # it is on the map with no drawing or sheet, so that only practices are traced

    @property
    def uses_pdf_sheets(self) -> bool:
        """Whether its PDFs are being measured, or are the only way forward."""
        return bool(self.replay or (self.pdfs and self.problem and not self.pick_sources))

    @property
    def _facts(self) -> dict[str, Any]:
        return {key: fact for key, fact in self.application.facts.items() if key in FACT_SPECS}

    def with_facts(self, reviewer: Application) -> "Inspection":
        """With the reviewer's facts over the applicant's, and the notes that a review would make of them."""
        own, (_, notes) = self.application, merge_facts(self.application, reviewer)
        kept = tuple(each for each in own.packet.statements if each.fact not in reviewer.facts)
        merged = Application(
            {**own.facts, **reviewer.facts}, own.layers, replace(own.packet, statements=kept)
        )
        return replace(self, application=merged, notes=self.notes + notes)

    def with_refusal(self, refusal: InputError) -> "Inspection":
        refused = replace(self, problem=str(refusal), problem_in_dock=refusal.in_dock)
        if isinstance(refusal, PickNeededError):
            return replace(refused, needs_picks=True, unsettled_roles=refusal.roles)
        return refused

    def as_json(self) -> dict[str, Any]:
        candidates = {
            kind.value: [_candidate_json(*offer) for offer in self.candidates.get(kind, ())]
            for kind in CandidateKind
        }
        packet = self.application.packet
        layer_keys = ("name", "file", "role", "features", "crs")
        return {
            "name": self.name,
            "facts": {
                key: str(fact) if isinstance(fact, date) else fact for key, fact in self._facts.items()
            },
            "fact_sources": {key: source for key in self._facts if (source := packet.source(key))},
            "documents": [asdict(document) for document in packet.documents],
            "checklist": packet.checklist,
            "candidates": candidates,
            "stated": list(self.stated_areas),
            "layers": [{key: getattr(layer, key) for key in layer_keys} for layer in self.layers],
            "notes": [note.text for note in self.notes],
            "problem": self.problem,
            "site_sqft": self.site_sqft,
            "disturbed_sqft": self.disturbed_sqft,
        }

    def _candidate_lines(self) -> list[str]:
        lines = []
        for role, most in _MAX_LISTED.items() if any(self.candidates.values()) else ():
            title = "impervious areas" if most > 5 else f"the {ROLE_LABELS[role].lower()}"
            lines.append(f"Likeliest shapes for {title}")
            lines += [_wrap(line, "  ") for line in format_candidates(self.candidates, role, most)]
        return [*lines, _wrap(_HOW_TO_PICK, "")] if lines else []

    def as_text(self) -> str:
        packet, facts, documents = self.application.packet, [], []
        for key, fact in self._facts.items():
            source = f"  ({packet.source(key)})" if packet.documents and packet.source(key) else ""
            facts.append(f"  {key} = {', '.join(format_fact(fact).splitlines())}{source}")
        for document in packet.documents:
            documents.append(f"  {document.name}: {document.description}")
            documents += [f"    {sheet.label}" for sheet in document.sheets if sheet.number or sheet.title]
            documents += [_wrap(document.problem, "    ")] if document.problem else []
        areas = [f"  {words}" for words in self.stated_areas]
        notes = [
            _wrap(note.text + _area_changed(note), "  ! " if note.prominent else "  - ")
            for note in sorted(self.notes, key=lambda note: not note.prominent)
        ]
        if self.problem:
            verdict = f"A review would refuse it. {self.problem}"
        else:
            site, disturbed = f"{self.site_sqft:,} sq ft", f"{self.disturbed_sqft:,} sq ft"
            verdict = f"It can be reviewed: the site is {site}, and {disturbed} is disturbed."
        sections = [
            [f"Layers in {self.name}", *_layer_table(self.layers)] if self.layers else [],
            [f"Documents in {self.name}", *documents] if documents else [],
            ["Facts", *(facts or ["  None stated."])] if self.layers or documents else [],
            ["Notes (! could change an answer)", *notes] if notes else [],
            ["Areas that the drawing states", *areas] if areas else [],
            self._candidate_lines(),
            [_wrap(self.size.sentence, "")] if self.size and self.size.in_doubt else [],
            [verdict],
        ]
        return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _candidate_json(file: str, candidate: Candidate) -> dict[str, Any]:
    return {
        "id": candidate.id,
        "sqft": candidate.sqft,
        "bounds": list(candidate.shape.bounds),
        "why": "; ".join(candidate.reasons),
        "surface": candidate.surface or None,
        "file": file,
    }


def inspect_submission(paths: Paths, settings: IntakeSettings, progress: Progress = SILENT) -> Inspection:
    """Read a submission as a review would. A refusal is recorded in the result, not raised."""
    try:
        with open_submission(paths, progress.part(0, 0.4), settings.dwg2dxf, settings.forms) as submission:
            reader = PlanReader(submission, replace(settings, lists_candidates=False))
            inspection = _inspect(submission, reader, progress.part(0.4, 0.6))
            pdfs = tuple(submission.pdfs)
            inspection = replace(inspection, pdfs=pdfs, replay=reader.replay, size=reader.size)
            if reader.replay:
                views = reader.replay.unplaced_views
                parcels = reader.find_parcels([text for view in views for text in view.sheet.page.texts])
                if len(parcels) == 1:
                    views = tuple(replace(view, parcel_sqft=parcels[0].shape.area) for view in views)
                return replace(_with_sources(inspection, views), parcels=parcels)
            return _with_drawings(inspection, reader, settings.lists_candidates, progress.part(0.6, 1))
    except InputError as refusal:
        return Inspection().with_refusal(refusal)


def _with_sources(inspection: Inspection, views: tuple[PickSource, ...]) -> Inspection:
    stated = dict.fromkeys(area.quote for view in views for area in view.stated_areas)
    return replace(inspection, pick_sources=views, stated_areas=tuple(stated)[:_MAX_STATED])


def _with_drawings(found: Inspection, reader: PlanReader, searches: bool, progress: Progress) -> Inspection:
    notes, drawings = list(found.notes), reader.drawings
    try:
        views = drawings.views(progress.part(0, 0.3))
        offers = drawings.candidates(progress.part(0.3, 1)) if searches and views else {}
    except InputError as refusal:
        return replace(found, notes=(*notes, Note(f"No shapes can be offered. {refusal}", prominent=True)))
    if found.problem and not drawings.placement:
        notes += [note for view in views for note in view.notes]
    notes += [Note(view.skipped_layers_message) for view in views if searches and view.skipped_layers_message]
    texts = [text for view in views for text in view.linework.text.texts]
    parcels = reader.find_parcels(texts) if views else ()
    found = replace(found, candidates=offers, notes=tuple(dict.fromkeys(notes)), parcels=parcels)
    return _with_sources(found, views)


def _inspect(submission: Submission, reader: PlanReader, progress: Progress) -> Inspection:
    try:
        application = submission.application
    except InputError as refusal:
        with suppress(InputError):
            reader.builder.match_layers({})
        listed = Application(packet=Packet(tuple(submission.documents())))
        return _refused(submission, reader, listed, refusal)
    try:
        plan = reader.read(progress)
    except InputError as refusal:
        return _refused(submission, reader, application, refusal)
    areas = whole_sqft(plan.site.area), whole_sqft(plan.disturbed.area)
    shapes = {
        Role.SITE: plan.lots,
        Role.DISTURBED: [plan.disturbed],
        Role.IMPERVIOUS_PROPOSED: [surface.shape for surface in plan.proposed or ()],
        Role.IMPERVIOUS_EXISTING: [surface.shape for surface in plan.existing or ()],
        Role.DRIVES: plan.drives or (),
        Role.CHANNELS: plan.channels or (),
        **plan.practices,
    }
    found = Inspection(submission.name, plan.layers, application, plan.notes, None, *areas, shapes=shapes)
    return replace(found, is_gis=plan.located and not (reader.drawings.files or reader.replay))


def _refused(submission: Submission, reader: PlanReader, facts: Application, why: InputError) -> Inspection:
    layers, notes = reader.builder.layer_uses(), reader.builder.notes()
    is_gis = any(layer.file == OVER_LAYERS.file for layer in layers)  # a shape at fault can then be dropped
    return Inspection(submission.name, layers, facts, notes, is_gis=is_gis).with_refusal(why)


def _area_changed(note: Note) -> str:
    return "" if note.area_changed_sqft is None else f" Area changed: {note.area_changed_sqft:,.2f} sq ft."


def _wrap(text: str, bullet: str) -> str:
    indent = "    " if bullet else ""
    return textwrap.fill(text, 100, initial_indent=bullet, subsequent_indent=indent, break_on_hyphens=False)


def _layer_table(layers: tuple[LayerUse, ...]) -> list[str]:
    rows = [("Layer", "Role", "Features", "File", "Read as")]
    for layer in sorted(layers, key=lambda layer: layer.role is None):
        rows.append((layer.name, layer.role or "(not used)", f"{layer.features:,}", layer.file, layer.crs))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
