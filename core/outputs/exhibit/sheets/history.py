"""What has happened in a case: its inspections, orders and appeals, and the changes between its rounds."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from ....base.formatting import format_date, format_sentence
from ....cases.case_file import CaseFile
from ....cases.deadlines import correction_deadline
from ....gis.shapes import union
from ....model.case_state import CaseState
from ....model.cases import RunningDeadline
from ....model.events import Event
from ....model.review import Review
from ....model.steps import Step, StepGroup
from ....ordinance.day_count import DayCount
from ....ordinance.figures import figures_as_saved
from ....reviewing.changes import RoundComparison
from ....reviewing.next_step import list_items
from ....reviewing.relevance import may_need_permit
from ...maps.scene import map_layer
from ...maps.styles import styles_of
from ...photos import FindFile, load_photos
from ...tables.table import numeric_table, text_table
from ..content import Block, ExhibitSheet, Paragraph, aside, heading
from ..scene import ExhibitScene
from .statements import area_note

_TOLD_IN_FULL = (StepGroup.CONSTRUCTION, StepGroup.ENFORCEMENT)
_ALSO_TOLD = (Step.DENIED, Step.DECIDED, Step.VARIED, Step.TRANSFERRED)
_PHOTOGRAPHED = {Step.INSPECTED: "inspection", Step.STOP_WORK: "order"}
_MAX_ROWS_ON_SLIDES = 6


def enforcement_sheet(scene: ExhibitScene, case: CaseFile, days: DayCount) -> ExhibitSheet | None:
    state, figures = case.state, figures_as_saved(scene.review.figures)
    if not (state.orders or state.appeals or state.inspections):
        return None
    events = [event for event in state.events if event.step.spec.group is not StepGroup.PAPERS]
    dues = {order.given: correction_deadline(figures, order.notices, days) for order in state.orders}
    rows = [(format_date(event.when), _describe(event, state, dues.get(event))) for event in events]
    blocks: list[Block] = (
        [heading(f"Where the case stands: {state.stage.label.lower()}.")] if state.stage else []
    )
    blocks += [text_table("What happened", ("Date", "What happened"), rows), *_photos(state, case.find_file)]
    layers = scene.base_map("disturbed_outline", "kept", "proposed", "building")
    return scene.sheet("enforcement", "Inspections, orders and appeals", layers, (), blocks)


def to_be_decided(review: Review, state: CaseState) -> Iterator[Paragraph]:
    """The matter of a hearing: each open appeal, or else a standing order, or else the application."""
    for appeal in state.open_appeals:
        filed, against = appeal.filed, appeal.against
        yield heading(
            f"The appeal of {format_date(filed.when)}{f', against {against.title}' if against else ''}"
        )
        yield Paragraph(" ".join(filed.details))
        if against and against.details:
            yield Paragraph(f"The decision appealed. {' '.join(against.details)}")
    if state.open_appeals:
        yield aside(
            "The committee may uphold, overturn or change the decision, in whole or in part (14.16(1)(c))."
        )
    elif state.standing_orders:
        for order in (order.given for order in state.standing_orders):
            yield heading(f"Whether the stop work order of {format_date(order.when)} can be lifted")
            yield Paragraph(" ".join(order.details))
    elif any(finding.is_past_deciding for finding in review.findings):
        yield Paragraph("No appeal, order or application is waiting for a decision.")
    else:
        question = "the plan can be approved" if may_need_permit(review) else "it needs a permit"
        yield heading(f"Whether {question}")
        titles = [item.title.replace("Approve the", "Approval of the") for item in list_items(review)]
        yield Paragraph(f"Still open: {'; '.join(titles)}." if titles else "The review leaves nothing open.")


def _describe(event: Event, state: CaseState, due: RunningDeadline | None) -> str:
    spec = event.step.spec
    words = [format_sentence(f"{spec.label} ({spec.clause})" if spec.clause else spec.label)]
    if spec.group in _TOLD_IN_FULL or event.step in _ALSO_TOLD:
        words += event.details
    if any(one.decision is event and one.is_revision for one in state.applications) and not event.approved:
        words.insert(1, "It was for a revision, so the permit stood.")
    words += [format_sentence(f"To be corrected by {due.when} ({due.clause})")] if due else []
    return " ".join([*words, format_sentence(f"Entered by {event.name}")])


def _photos(state: CaseState, find_file: FindFile) -> Iterator[Block]:
    for event in (event for event in state.events if event.files and event.step.spec.group in _TOLD_IN_FULL):
        what = _PHOTOGRAPHED.get(event.step, f"entry \u201c{event.step.spec.label}\u201d")
        photos, others = load_photos(event.files, find_file, f"the {what} of {format_date(event.when)}")
        yield from photos
        yield from [aside(others)] if others else []


def changes_sheet(scene: ExhibitScene, comparison: RoundComparison | None) -> ExhibitSheet | None:
    if comparison is None:
        return None
    moved = [figure for figure in comparison.rows if figure.change]
    standings = comparison.standings
    if not (moved or comparison.changes or any(standings.values())):
        return None
    counts = ", ".join(f"{len(comments)} {standing.lower()}" for standing, comments in standings.items())
    earlier = format_date(date.fromisoformat(comparison.earlier.reviewed_at[:10]))
    blocks: list[Block] = [heading(f"Since the review of {earlier}\nComments: {counts}")]
    if comparison.remark:
        blocks.append(Paragraph(comparison.remark))
    if moved:
        rows = [(row.label, row.earlier, row.later, row.change) for row in moved]
        most = _MAX_ROWS_ON_SLIDES if scene.brief else len(rows)
        table = numeric_table("Figures that moved", ("What moved", "Earlier", "Now", "Change"), rows[:most])
        blocks.append(table.select("Earlier", "Now") if scene.brief else table)
        if rows[most:]:
            blocks.append(aside(f"The comparison lists {len(rows[most:])} more."))
    else:
        blocks.append(Paragraph("No figure has changed."))
    comments = [
        (f"{f'{one.number}. ' if one.number else ''}{one.title}{comparison.was(one)}", one.clause, standing)
        for standing, group in standings.items()
        for one in group
    ]
    if comments and not scene.brief:
        table = text_table("Comments", ("Comment", "Clause", "Standing"), comments)
        blocks.append(table.with_stacking((0, 1), (2,)))

    layers = scene.base_map("disturbed_outline", "kept_and_proposed", "building")
    notes = []
    for style in styles_of("changes"):
        changes = [change for change in comparison.changes if style.matches(change.fields)]
        layers.append(map_layer(style.key, (change.shape for change in changes)))
        notes += [] if scene.brief else [area_note(style.label, change) for change in changes]
    notes.sort(key=lambda note: -note.shape.area)
    sheet = scene.sheet("changes", "Changes since the last submittal", layers, notes, blocks)
    return replace(sheet, focus=union([scene.ground, *(change.shape for change in comparison.changes)]))
