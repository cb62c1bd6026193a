"""What a submission holds and how it would be read, without reviewing it."""

import textwrap
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ..base.errors import InputError
from ..base.progress import SILENT, Progress
from ..gis.grid import whole_sqft
from ..model.notes import Note
from ..model.plan import LayerUse
from .application import Application, shown
from .reading import IntakeSettings, PlanReader
from .received import Paths
from .submission import Submission, open_submission


@dataclass(frozen=True)
class Inspection:
    """Plain data, which may pass between threads and processes."""

    name: str = ""
    layers: tuple[LayerUse, ...] = ()
    application: Application = field(default_factory=Application)
    notes: tuple[Note, ...] = ()
    problem: str | None = None  # the refusal that a review would give
    site_sqft: int | None = None
    disturbed_sqft: int | None = None
    problem_in_dock: str = ""

    def refused(self, refusal: InputError) -> "Inspection":
        return replace(self, problem=str(refusal), problem_in_dock=refusal.in_dock)

    def as_text(self) -> str:
        facts = [
            f"  {key} = {shown(value)}" for key, value in self.application.facts.items() if key != "runoff"
        ]
        notes = [
            _wrapped(note.text + _area_changed(note), "  ! " if note.prominent else "  - ")
            for note in sorted(self.notes, key=lambda note: not note.prominent)
        ]
        if self.problem:
            verdict = f"A review would refuse it. {self.problem}"
        else:
            verdict = (
                f"It can be reviewed: the site is {self.site_sqft:,} sq ft, "
                f"and {self.disturbed_sqft:,} sq ft is disturbed."
            )
        sections = [
            [f"Layers in {self.name}", *_table(self.layers)] if self.layers else [],
            ["Facts", *(facts or ["  None stated."])] if self.layers else [],
            ["Notes (! could change an answer)", *notes] if notes else [],
            [verdict],
        ]
        return "\n\n".join("\n".join(lines) for lines in sections if lines)


def inspect_submission(paths: Paths, settings: IntakeSettings, progress: Progress = SILENT) -> Inspection:
    try:
        with open_submission(paths, progress.part(0, 0.4)) as submission:
            return _inspected(submission, settings, progress.part(0.4, 1))
    except InputError as refusal:
        return Inspection().refused(refusal)


def _inspected(submission: Submission, settings: IntakeSettings, progress: Progress) -> Inspection:
    reader = PlanReader(submission, settings)
    try:
        application = submission.application
    except InputError as refusal:
        with suppress(InputError):
            reader.match({})
        return Inspection(submission.name, reader.uses(), notes=reader.notes()).refused(refusal)
    try:
        plan = reader.read(progress)
    except InputError as refusal:
        return Inspection(submission.name, reader.uses(), application, reader.notes()).refused(refusal)
    areas = whole_sqft(plan.site.area), whole_sqft(plan.disturbed.area)
    return Inspection(submission.name, plan.layers, application, plan.notes, None, *areas)


def _area_changed(note: Note) -> str:
    return "" if note.area_changed_sqft is None else f" Area changed: {note.area_changed_sqft:,.2f} sq ft."


def _wrapped(text: str, mark: str) -> str:
    return textwrap.fill(text, 100, initial_indent=mark, subsequent_indent="    ", break_on_hyphens=False)


def _table(layers: tuple[LayerUse, ...]) -> list[str]:
    rows = [("Layer", "Role", "Features", "File", "Read as")]
    rows += [
        (layer.name, layer.role or "(not used)", f"{layer.features:,}", layer.file, layer.crs)
        for layer in sorted(layers, key=lambda layer: layer.role is None)
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
