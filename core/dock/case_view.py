"""The Case tab: where a case stands, and the one thing to do next."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from pathlib import Path

from ..base.errors import ChoiceNeededError, InputError
from ..cases.case_file import CaseFile, approved_review, load_case_file
from ..cases.event_checks import complete_event
from ..cases.open_items import OpenItem, OpenItems, closeout_items, find_open_items, issuance_items
from ..jobs.events import find_register, uncounted_permits
from ..model.case_state import CaseState
from ..model.cases import CaseStage
from ..model.events import Event
from ..model.review import Review
from ..model.steps import BUILT_STEPS, ENTERED_STEPS, Step, StepGroup
from ..office.settings import load_office
from ..reviewing.next_step import assumptions_to_weigh
from ..store.register_index import index_path

# What an inspector looks at on any site, beside the permit's own conditions.
_PRACTICES = (
    *("Tracking pad", "Silt fence and other barriers", "Inlet protection", "Sediment traps and basins"),
    *("Seeding, mulch and matting", "Roads clear of mud", "Permit and plan on site"),
    "Weekly self-inspections",
)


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
    to_consider: tuple[str, ...]

    @property
    def case_state(self) -> CaseState:
        return self.status.case.state

    @property
    def step_menu(self) -> dict[StepGroup, list[Step]]:
        """The steps that can come next, by heading."""
        steps = [step for step in ENTERED_STEPS if _can_come_next(step, self.status.case)]
        groups = {group: [step for step in steps if step.spec.group is group] for group in StepGroup}
        return {group: steps for group, steps in groups.items() if steps}

    @property
    def inspection_subjects(self) -> tuple[str, ...]:
        """The practices and the permit's conditions, for an inspector to mark."""
        permit, ponds = self.case_state.permit, self.status.review.ponds
        has_works = self.status.review.permits["stormwater"].may_be_required
        works = ["Stormwater practices"] if has_works else []
        works = [pond.name for pond in ponds.ponds] if ponds else works
        return (*_PRACTICES, *works, *(permit.conditions if permit else ()))

    def suggested_amount(self, step: Step) -> Decimal | None:
        """The dollars still to be paid, received or released at that step, for its form to suggest."""
        account = self.case_state.account
        return {
            Step.FEE_PAID: max(account.owed, Decimal(0)),
            Step.SECURITY_RECEIVED: account.security_owed,
            Step.SECURITY_RELEASED: account.security_held,
        }.get(step)


def _can_come_next(step: Step, case: CaseFile) -> bool:
    """Whether the step could be true after all that has happened, and would mean something."""
    state = case.state
    is_pointless = {
        **dict.fromkeys(BUILT_STEPS, state.has_ended or not (state.permit or state.started)),
        **dict.fromkeys((Step.SECURITY_REQUIRED, Step.SECURITY_RECEIVED, Step.TRANSFERRED), state.has_ended),
        Step.ISSUED: state.live_permit,
        Step.DOUBLING_WAIVED: not any(charge.is_surcharge for charge in state.account.charges),
    }
    day = max([date.today(), *(event.when for event in state.events)])
    try:
        complete_event(Event(step, day, ""), case)
    except ChoiceNeededError:
        return True
    except InputError:
        # A second one needs only another time or day.
        return step is Step.STOP_WORK or bool(state.live_permit and step in (Step.AMENDED, Step.TRANSFERRED))
    return not is_pointless.get(step)


def in_office_register(
    folder: Path, job: Callable[..., object], office_file: Path | None, /, **keywords: object
) -> None:
    """Run a job on a case, such as `record_event`, in the office's register if it has one."""
    job(folder, register=load_office(office_file).register, **keywords)


def load_case_view(folder: Path, review: Review, office_file: Path | None) -> CaseView:
    """Read the case that a review belongs to, and work out what is open and what comes next."""
    office = load_office(office_file)
    register = find_register(folder, office.register)
    # The list of cases keeps the index up to date, but only for an office's own register.
    is_indexed = bool(office.register and index_path(office.register).is_file())
    try:
        case = load_case_file(folder, register, rescan=not is_indexed)
        missed = uncounted_permits(register, folder)
    except InputError:  # the index is out of order, which the list of cases tells and mends
        case, missed = load_case_file(folder, None), ()
    case = replace(case, days=office.day_count if office_file else None)
    status = find_open_items(review, case, missed)
    stage, state = case.state.stage or case.own_round.stage, case.state
    is_pending = state.pending is not None and case.own_round == case.rounds[-1]
    heading, items = "", tuple[OpenItem, ...]()
    if state.live_permit and is_pending:
        heading, items = "Before this revision is approved", status.for_approval(state, date.today())
    elif state.live_permit:
        owed = issuance_items(approved_review(case) or review, state)
        heading, items = "Still owed", tuple(item for item in owed if not item.is_done)
        if any(work.done or work.notice or work.inspection for work in state.signoffs.values()):
            heading, items = "Before it can close", tuple(dict.fromkeys((*items, *closeout_items(state))))
    elif not (state.has_ended or stage is CaseStage.NO_PERMIT):
        heading, items = "Before the permit", status.for_approval(state, date.today())
    is_outside = register is not None and not folder.resolve().is_relative_to(register.resolve())
    to_consider = tuple(assumptions_to_weigh(review)) if stage is CaseStage.IN_REVIEW else ()
    action = _next_action(case.own_round.stage if is_pending else stage, state, items, is_pending)
    return CaseView(status, stage, action, heading, items, is_outside, to_consider)


def _next_action(
    stage: CaseStage, state: CaseState, items: tuple[OpenItem, ...], is_pending: bool
) -> NextAction | None:
    waiting = [item for item in items if not item.is_done]
    if state.open_appeals:
        return NextAction("Save the record…", "record")
    if state.standing_orders:
        return _action_for(Step.CORRECTED)
    if state.has_ended or stage is CaseStage.WAITING:
        return None
    if stage is CaseStage.LETTER_DUE:
        return NextAction("Write the deficiency notice", "letter", "deficiency")
    if stage is CaseStage.IN_REVIEW or (waiting and waiting[0].rule):
        rule = next((item.rule for item in waiting if item.rule), "")
        return NextAction("Decide what is open", "finding", rule)
    if stage is CaseStage.CONSTRUCTION and state.live_permit:
        is_notice_due = state.stabilization.done and not state.stabilization.notice
        return _action_for(Step.STABILIZED_NOTICE if is_notice_due else Step.INSPECTED)
    if stage is CaseStage.ISSUED:
        return _action_for(Step.STARTED)
    if state.live_permit:
        last = Step.AMENDED if is_pending else Step.CLOSED
    else:
        last = Step.CLOSED if stage is CaseStage.NO_PERMIT else Step.ISSUED
    return _action_for(next((item.step for item in waiting if item.step), last))


def _action_for(step: Step) -> NextAction:
    return NextAction(f"{step.spec.action}…", "event", step)
