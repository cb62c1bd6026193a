"""What a reviewer can enter. Each action saves its entry first, and only then redraws the review."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path

from ..base.errors import EntryNotTakenInError, InputError
from ..base.progress import SILENT, Progress
from ..model.findings import Action, Decision, Finding, Status
from ..model.review import Mark, Review
from ..reviewing.deadlines import APPLICATION, EVENTS
from ..store.journal import ChecklistMark, EventDate, append
from .review import refresh

# Flags that ask whether something reaches the project, so that confirming one says that it does.
_CONFIRMED_AS_APPLYING = ("closed_watershed", "thermal_control", "infiltration", "oil_grease", "rate_control")
_AGAINST_A_LIMIT = (
    "declared_",
    "work_outside",
    "doubtful_",
    "permeable_",
    "whole_site",
    "strip_grade",
    "soil_loss",
    "stay_on",
    "runoff_",
    "plan_materials",
)


def possible_actions(finding: Finding) -> tuple[Action, ...]:
    if finding.judgement:
        actions: tuple[Action, ...] = (Action.ANSWER,)
    elif finding.computed_status is Status.UNKNOWN:
        actions = (Action.OVERRIDE,)
    else:
        actions = (Action.CONFIRM, Action.OVERRIDE)
    return (*actions, Action.ANNOTATE, *([Action.WITHDRAW] if finding.decision else []))


def possible_statuses(finding: Finding) -> tuple[Status, ...]:
    """What an override or an answer can make of a finding."""
    if finding.rule.startswith("exemption_"):
        return (Status.EXEMPT, Status.DOES_NOT_APPLY)
    if finding.rule.startswith(_AGAINST_A_LIMIT) or finding.rule.endswith("_design"):
        return (Status.MET, Status.NOT_MET, Status.DOES_NOT_APPLY)
    if finding.rule == "five_foot_strip":
        return (Status.MET, Status.FLAG, Status.EXEMPT, Status.DOES_NOT_APPLY)
    if finding.judgement or finding.rule in ("jurisdiction", "new_development", "redevelopment"):
        return (Status.APPLIES, Status.DOES_NOT_APPLY)
    return (Status.APPLIES, Status.DOES_NOT_APPLY, Status.EXEMPT)


def decide(
    folder: Path,
    finding: Finding,
    action: Action,
    *,
    name: str,
    reason: str,
    status: Status | None = None,
    made_on: date | None = None,
    progress: Progress = SILENT,
) -> Review:
    """`finding` is the one that the reviewer saw: if it has changed since, the decision is stale."""
    if action not in (actions := possible_actions(finding)):
        raise InputError(
            f"'{finding.title}' cannot be {action.done.lower()}. Choose from: {', '.join(actions)}."
        )
    if action in (Action.OVERRIDE, Action.ANSWER):
        if status not in (statuses := possible_statuses(finding)):
            raise InputError(f"Say what '{finding.title}' becomes. Choose from: {', '.join(statuses)}.")
    elif status is not None:
        raise InputError(f"To {action} a finding takes no status. Override it instead.")
    elif action is Action.CONFIRM and finding.computed_status is Status.FLAG:
        status = Status.APPLIES if finding.rule in _CONFIRMED_AS_APPLYING else None
    if not reason.strip():
        raise InputError("A decision must give its reason. Add one.")
    decision = Decision(
        finding.rule, action, status, _signed(name), made_on or date.today(), reason.strip(), finding.basis
    )
    append(folder, decision)
    return _redrawn(folder, progress)


def mark_items(
    folder: Path,
    review: Review,
    marks: Mapping[str, Mark],
    *,
    name: str,
    reason: str = "",
    progress: Progress = SILENT,
) -> Review:
    """Mark items of the checklist, by their keys."""
    items, signed = {item.key: item for item in review.checklist}, _signed(name)
    if strays := marks.keys() - items.keys():
        raise InputError(
            f"{min(strays)} is not on this checklist. Choose from: {', '.join(items) or 'none'}."
        )
    for key, mark in marks.items():
        append(folder, ChecklistMark(key, mark, signed, date.today(), reason.strip(), items[key].shown_by))
    return _redrawn(folder, progress)


def set_date(
    folder: Path, event: str, when: date | None, *, name: str, progress: Progress = SILENT
) -> Review:
    """Enter or clear a date that starts one of the review's clocks."""
    events = [known for known in EVENTS if known != APPLICATION]
    if event not in events:
        raise InputError(f"'{event}' is not a date that can be entered. Choose from: {', '.join(events)}.")
    append(folder, EventDate(event, when, _signed(name)))
    return _redrawn(folder, progress)


def _signed(name: str) -> str:
    if not name.strip():
        raise InputError("An entry must say who made it. Give your name.")
    return name.strip()


def _redrawn(folder: Path, progress: Progress) -> Review:
    try:
        return refresh(folder, progress=progress)
    except InputError as error:
        raise EntryNotTakenInError(
            f"Your entry is saved, but the review could not take it in yet. {error}"
        ) from error
