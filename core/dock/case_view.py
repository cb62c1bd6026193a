"""The Case tab: where a case stands, and the one thing to do next."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from ..base.errors import InputError
from ..base.progress import SILENT, Progress
from ..jobs.case_file import case_file
from ..jobs.events import Standing, record_event, register_for, standing, withdraw_event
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
_DOING = {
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
    """A link, as a page would follow it."""

    words: str
    scheme: str
    key: str = ""


@dataclass(frozen=True)
class CaseView:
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
        """What a form suggests."""
        asked = self.life.last(Step.SECURITY_REQUIRED)
        whole = {
            Step.FEE_PAID: self.fee,
            Step.SECURITY_RECEIVED: asked.amount if asked else None,
            Step.SECURITY_RELEASED: self.life.total(Step.SECURITY_RECEIVED),
        }.get(step)
        so_far = self.life.total(step)
        return whole - so_far if whole and so_far is not None and whole > so_far else None


def record_in(
    folder: Path,
    event: Event,
    files: Sequence[Path],
    despite: bool,
    office_file: Path | None,
    progress: Progress = SILENT,
) -> None:
    register = load_office(office_file).register
    record_event(folder, event, files, despite_open_items=despite, register=register, progress=progress)


def withdraw_in(
    folder: Path, entry: str, name: str, reason: str, office_file: Path | None, progress: Progress = SILENT
) -> None:
    withdraw_event(
        folder, entry, name=name, reason=reason, register=load_office(office_file).register, progress=progress
    )


def case_view(folder: Path, review: Review, office_file: Path | None) -> CaseView:
    register = register_for(folder, load_office(office_file).register)
    try:
        case = case_file(folder, register)
    except InputError:  # the index is out of order, which the list of cases tells and mends
        case = case_file(folder, None)
    stands = standing(folder, review, case)
    stage, life = case.life.stage or case.own.stage, case.life
    heading, matters = "", tuple[Matter, ...]()
    if life.approval and not life.has_ended:
        owed = tuple(matter for matter in stands.paperwork if not matter.is_done)
        is_ending = life.last(Step.STABILIZED, Step.STABILIZED_NOTICE, Step.INSTALLED, Step.AS_BUILT_NOTICE)
        heading, matters = (
            ("Before it can close", (*owed, *stands.close_out)) if is_ending else ("Still owed", owed)
        )
    elif not (life.has_ended or stage is Stage.NO_PERMIT):
        heading, matters = "Before the permit", (*stands.in_the_review, *stands.paperwork)
    is_outside = register is not None and not folder.resolve().is_relative_to(register.resolve())
    weighed = tuple(to_weigh(review)) if stage is Stage.IN_REVIEW else ()
    return CaseView(
        stands, stage, _move(stage, life, matters), heading, matters, is_outside, review.fee.total, weighed
    )


def _move(stage: Stage, life: Life, matters: tuple[Matter, ...]) -> Move | None:
    waiting = [matter for matter in matters if not matter.is_done]
    if life.appeal:
        return Move("Save the record\u2026", "record")
    if life.has_ended and not life.stop_orders:
        return None
    if stage is Stage.WAITING:
        return Move("Write the deficiency notice", "letter", "deficiency")
    if stage is Stage.IN_REVIEW or (
        not life.approval and not life.stop_orders and waiting and not waiting[0].step
    ):
        return Move("Decide what is open", "finding", next((one.rule for one in waiting if one.rule), ""))
    step = _next_step(stage, life, waiting)
    return Move(f"{_DOING.get(step, step.spec.label)}\u2026", "event", step)


def _next_step(stage: Stage, life: Life, waiting: list[Matter]) -> Step:
    if stage is Stage.CONSTRUCTION and life.approval:
        stabilized = life.last(Step.STABILIZED)
        return (
            Step.STABILIZED_NOTICE
            if stabilized and not life.since(stabilized, Step.STABILIZED_NOTICE)
            else Step.INSPECTED
        )
    usual = {Stage.STOP_WORK: Step.CORRECTED, Stage.ISSUED: Step.STARTED}.get(stage)
    last = Step.CLOSED if life.approval or stage is Stage.NO_PERMIT else Step.ISSUED
    return usual or next((matter.step for matter in waiting if matter.step), last)
