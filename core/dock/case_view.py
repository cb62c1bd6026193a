"""The Case tab: where a case stands, and the one thing to do next."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from ..base.errors import InputError
from ..base.progress import SILENT, Progress
from ..jobs.case_file import Standing, case_file, standing
from ..jobs.events import record_event, register_for, withdraw_event
from ..model.cases import Stage
from ..model.events import Event, Step
from ..model.review import Review
from ..office.settings import load_office
from ..reviewing.issuing import Matter
from ..reviewing.life import Life
from ..reviewing.next_step import to_weigh

# The menu of steps, in groups.
MENU = {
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
class Move:
    """The one thing to do next: a button's label, and the link that it follows."""

    words: str
    scheme: str
    key: str = ""


@dataclass(frozen=True)
class CaseView:
    """All that the Case tab shows of a case."""

    standing: Standing
    stage: Stage
    move: Move | None
    heading: str  # over the matters
    matters: tuple[Matter, ...]
    is_outside_register: bool
    fee: Decimal
    to_weigh: tuple[str, ...]

    @property
    def life(self) -> Life:
        return self.standing.case.life

    def amount_for(self, step: Step) -> Decimal | None:
        """The dollars still to be paid, received or released at that step, for its form to suggest."""
        required = self.life.last(Step.SECURITY_REQUIRED)
        total = {
            Step.FEE_PAID: self.fee,
            Step.SECURITY_RECEIVED: required.amount if required else None,
            Step.SECURITY_RELEASED: self.life.total(Step.SECURITY_RECEIVED),
        }.get(step)
        so_far = self.life.total(step)
        return total - so_far if total and so_far is not None and total > so_far else None


def record_in(
    folder: Path,
    event: Event,
    files: Sequence[Path],
    despite: bool,
    office_file: Path | None,
    progress: Progress = SILENT,
) -> None:
    """Record an event, in the office's register if it has one.

    `despite` goes ahead although items are open.
    """
    register = load_office(office_file).register
    record_event(folder, event, files, despite_open_items=despite, register=register, progress=progress)


def withdraw_in(
    folder: Path, entry: str, name: str, reason: str, office_file: Path | None, progress: Progress = SILENT
) -> None:
    """Withdraw an event, in every round that the office's register has of the case."""
    withdraw_event(
        folder, entry, name=name, reason=reason, register=load_office(office_file).register, progress=progress
    )


def case_view(folder: Path, review: Review, office_file: Path | None) -> CaseView:
    """Read the case that a review belongs to, and work out what is open and what comes next."""
    register = register_for(folder, load_office(office_file).register)
    try:
        case = case_file(folder, register)
    except InputError:  # the index is out of order, which the list of cases tells and mends
        case = case_file(folder, None)
    status = standing(folder, review, case)
    stage, state = case.life.stage or case.own.stage, case.life
    heading, items = "", tuple[Matter, ...]()
    if state.approval and not state.has_ended:
        owed = tuple(item for item in status.paperwork if not item.is_done)
        is_ending = state.last(Step.STABILIZED, Step.STABILIZED_NOTICE, Step.INSTALLED, Step.AS_BUILT_NOTICE)
        heading, items = (
            ("Before it can close", (*owed, *status.close_out)) if is_ending else ("Still owed", owed)
        )
    elif not (state.has_ended or stage is Stage.NO_PERMIT):
        heading, items = "Before the permit", (*status.in_the_review, *status.paperwork)
    is_outside = register is not None and not folder.resolve().is_relative_to(register.resolve())
    to_consider = tuple(to_weigh(review)) if stage is Stage.IN_REVIEW else ()
    return CaseView(
        status,
        stage,
        _next_action(stage, state, items),
        heading,
        items,
        is_outside,
        review.fee.total,
        to_consider,
    )


def _next_action(stage: Stage, state: Life, items: tuple[Matter, ...]) -> Move | None:
    waiting = [item for item in items if not item.is_done]
    if state.appeal:
        return Move("Save the record\u2026", "record")
    if state.has_ended and not state.stop_orders:
        return None
    if stage is Stage.WAITING:
        return Move("Write the deficiency notice", "letter", "deficiency")
    if stage is Stage.IN_REVIEW or (
        not state.approval and not state.stop_orders and waiting and not waiting[0].step
    ):
        return Move("Decide what is open", "finding", next((item.rule for item in waiting if item.rule), ""))
    step = _next_step(stage, state, waiting)
    return Move(f"{_BUTTON_LABELS.get(step, step.spec.label)}\u2026", "event", step)


def _next_step(stage: Stage, state: Life, waiting: list[Matter]) -> Step:
    if stage is Stage.CONSTRUCTION and state.approval:
        stabilized = state.last(Step.STABILIZED)
        return (
            Step.STABILIZED_NOTICE
            if stabilized and not state.since(stabilized, Step.STABILIZED_NOTICE)
            else Step.INSPECTED
        )
    usual = {Stage.STOP_WORK: Step.CORRECTED, Stage.ISSUED: Step.STARTED}.get(stage)
    last = Step.CLOSED if state.approval or stage is Stage.NO_PERMIT else Step.ISSUED
    return usual or next((item.step for item in waiting if item.step), last)
