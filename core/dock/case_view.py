"""The Case tab: where a case stands, and the one thing to do next."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from ..base.errors import InputError
from ..base.progress import SILENT, Progress
from ..cases.case_file import OpenItems, find_open_items, load_case_file
from ..cases.open_items import OpenItem
from ..cases.state import CaseState
from ..jobs.events import find_register, record_event, withdraw_event
from ..model.cases import CaseStage
from ..model.events import Event
from ..model.review import Review
from ..model.steps import Step
from ..office.settings import load_office
from ..reviewing.next_step import assumptions_to_weigh

# The menu of steps, in groups.
STEP_MENU = {
    "Before the permit": (
        *(Step.FEE_PAID, Step.SECURITY_REQUIRED, Step.SECURITY_RECEIVED, Step.AFFIDAVIT_RECORDED),
        Step.AGREEMENT_RECEIVED,
    ),
    "Decision": (Step.ISSUED, Step.DENIED, Step.AMENDED, Step.TRANSFERRED, Step.DECIDED),
    "Construction": (
        *(Step.STARTED, Step.INSPECTED, Step.STABILIZED, Step.STABILIZED_NOTICE, Step.INSTALLED),
        Step.AS_BUILT_NOTICE,
    ),
    "Enforcement and appeal": (
        *(Step.STOP_WORK, Step.CORRECTED, Step.CORRECTED_BY_OFFICE, Step.APPEALED),
        Step.APPEAL_DECIDED,
    ),
    "Close-out": (Step.SECURITY_RELEASED, Step.CLOSED, Step.NOT_BUILT),
}
_BUTTON_LABELS = {
    Step.FEE_PAID: "Record the fee",
    Step.SECURITY_RECEIVED: "Record the security",
    Step.AFFIDAVIT_RECORDED: "Record the affidavit",
    Step.AGREEMENT_RECEIVED: "Record the agreement",
    Step.ISSUED: "Issue the permit",
    Step.STARTED: "Record the start of work",
    Step.INSPECTED: "Record an inspection",
    Step.STABILIZED_NOTICE: "Record the notice",
    Step.AS_BUILT_NOTICE: "Record the as-builts",
    Step.CORRECTED: "Record the correction",
    Step.SECURITY_RELEASED: "Release the security",
    Step.CLOSED: "Close the case",
}


@dataclass(frozen=True)
class NextAction:
    """The one thing to do next: a button's label, and the link that it follows."""

    label: str
    scheme: str
    key: str = ""


@dataclass(frozen=True)
class CaseView:
    """All that the Case tab shows of a case."""

    status: OpenItems
    stage: CaseStage
    next_action: NextAction | None
    open_items_heading: str
    open_items: tuple[OpenItem, ...]
    is_outside_register: bool
    fee: Decimal
    to_consider: tuple[str, ...]

    @property
    def case_state(self) -> CaseState:
        return self.status.case.state

    def suggested_amount(self, step: Step) -> Decimal | None:
        """The dollars still to be paid, received or released at that step, for its form to suggest."""
        required = self.case_state.last(Step.SECURITY_REQUIRED)
        total = {
            Step.FEE_PAID: self.fee,
            Step.SECURITY_RECEIVED: required.amount if required else None,
            Step.SECURITY_RELEASED: self.case_state.total(Step.SECURITY_RECEIVED),
        }.get(step)
        so_far = self.case_state.total(step)
        return total - so_far if total and so_far is not None and total > so_far else None


def record_office_event(
    folder: Path,
    event: Event,
    files: Sequence[Path],
    despite: bool,
    office_file: Path | None,
    progress: Progress = SILENT,
) -> None:
    """Record an event, in the office's register if it has one. `despite` goes ahead with items open."""
    register = load_office(office_file).register
    record_event(folder, event, files, despite_open_items=despite, register=register, progress=progress)


def withdraw_office_event(
    folder: Path, entry: str, name: str, reason: str, office_file: Path | None, progress: Progress = SILENT
) -> None:
    """Withdraw an event, in every round that the office's register has of the case."""
    register = load_office(office_file).register
    withdraw_event(folder, entry, name=name, reason=reason, register=register, progress=progress)


def load_case_view(folder: Path, review: Review, office_file: Path | None) -> CaseView:
    """Read the case that a review belongs to, and work out what is open and what comes next."""
    register = find_register(folder, load_office(office_file).register)
    try:
        case = load_case_file(folder, register)
    except InputError:  # the index is out of order, which the list of cases tells and mends
        case = load_case_file(folder, None)
    status = find_open_items(folder, review, case)
    stage, state = case.state.stage or case.own_round.stage, case.state
    heading, items = "", tuple[OpenItem, ...]()
    if state.approval and not state.has_ended:
        heading, items = "Still owed", tuple(item for item in status.issuance_items if not item.is_done)
        if state.last(Step.STABILIZED, Step.STABILIZED_NOTICE, Step.INSTALLED, Step.AS_BUILT_NOTICE):
            heading, items = "Before it can close", (*items, *status.closeout_items)
    elif not (state.has_ended or stage is CaseStage.NO_PERMIT):
        heading, items = "Before the permit", (*status.review_items, *status.issuance_items)
    is_outside = register is not None and not folder.resolve().is_relative_to(register.resolve())
    to_consider = tuple(assumptions_to_weigh(review)) if stage is CaseStage.IN_REVIEW else ()
    action = _next_action(stage, state, items)
    return CaseView(status, stage, action, heading, items, is_outside, review.fee.total, to_consider)


def _next_action(stage: CaseStage, state: CaseState, items: tuple[OpenItem, ...]) -> NextAction | None:
    waiting = [item for item in items if not item.is_done]
    if state.appeal:
        return NextAction("Save the record…", "record")
    if state.has_ended and not state.stop_orders:
        return None
    if stage is CaseStage.WAITING:
        return NextAction("Write the deficiency notice", "letter", "deficiency")
    awaits_decision = not state.approval and not state.stop_orders and waiting and not waiting[0].step
    if stage is CaseStage.IN_REVIEW or awaits_decision:
        rule = next((item.rule for item in waiting if item.rule), "")
        return NextAction("Decide what is open", "finding", rule)
    step = _next_step(stage, state, waiting)
    return NextAction(f"{_BUTTON_LABELS.get(step, step.spec.label)}…", "event", step)


def _next_step(stage: CaseStage, state: CaseState, waiting: list[OpenItem]) -> Step:
    if stage is CaseStage.CONSTRUCTION and state.approval:
        stabilized = state.last(Step.STABILIZED)
        is_notice_due = stabilized and not state.since(stabilized, Step.STABILIZED_NOTICE)
        return Step.STABILIZED_NOTICE if is_notice_due else Step.INSPECTED
    usual = {CaseStage.STOP_WORK: Step.CORRECTED, CaseStage.ISSUED: Step.STARTED}.get(stage)
    last = Step.CLOSED if state.approval or stage is CaseStage.NO_PERMIT else Step.ISSUED
    return usual or next((item.step for item in waiting if item.step), last)
