"""A case's inspections, orders and appeals, with their photos."""

from collections.abc import Iterator

from ....base.formatting import format_date, format_sentence
from ....cases.case_file import CaseFile
from ....cases.deadlines import correction_deadline
from ....model.case_state import CaseState
from ....model.cases import RunningDeadline
from ....model.events import Event
from ....model.review import Review
from ....model.steps import Step, StepGroup
from ....ordinance.day_count import DayCount
from ....ordinance.figures import figures_as_saved
from ....reviewing.next_step import list_items
from ....reviewing.relevance import may_need_permit
from ...photos import FindFile, load_photos
from ...tables.table import text_table
from ..content import Block, ExhibitSheet, Paragraph, aside, heading
from ..scene import ExhibitScene

_TOLD_IN_FULL = (StepGroup.CONSTRUCTION, StepGroup.ENFORCEMENT)
_ALSO_TOLD = (Step.DENIED, Step.DECIDED, Step.VARIED, Step.TRANSFERRED)
_PHOTOGRAPHED = {Step.INSPECTED: "inspection", Step.STOP_WORK: "order"}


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
        yield heading(
            "Whether the plan can be approved" if may_need_permit(review) else "Whether it needs a permit"
        )
        titles = [item.title for item in list_items(review)]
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
