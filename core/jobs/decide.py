"""What a reviewer can enter. Each action saves its entry first, and only then updates the review."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path

from ..base.errors import InputError
from ..base.progress import SILENT, Progress
from ..model.entries import ChecklistMark, Withdrawal
from ..model.findings import Action, Decision, Finding, Status
from ..model.review import CheckMark, Review
from ..store.journal import read_journal
from .saved_review import save_entries


def possible_actions(finding: Finding) -> tuple[Action, ...]:
    if finding.judgment:
        actions: tuple[Action, ...] = (Action.ANSWER,)
    elif finding.computed_status is Status.UNKNOWN:
        actions = (Action.OVERRIDE,)
    else:
        actions = (Action.CONFIRM, Action.OVERRIDE)
    return (*actions, Action.ANNOTATE, *([Action.WITHDRAW] if finding.decision else []))


def decide(
    folder: Path,
    finding: Finding,
    action: Action,
    *,
    name: str,
    reason: str,
    status: Status | None = None,
    made_on: date | None = None,
    private: bool = False,
    progress: Progress = SILENT,
) -> Review:
    """Save a decision or a note on a finding, and return the review with it.

    `finding` is the one that the reviewer saw: if it has changed since, the decision is stale.
    """
    if action not in (actions := possible_actions(finding)):
        verb = action.past_tense.lower()
        raise InputError(f"'{finding.title}' cannot be {verb}. Choose from: {', '.join(actions)}.")
    if action in (Action.OVERRIDE, Action.ANSWER):
        if status not in (statuses := finding.kind.choices):
            raise InputError(f"Say what '{finding.title}' becomes. Choose from: {', '.join(statuses)}.")
    elif status is not None:
        raise InputError(f"To {action} a finding takes no status. Override it instead.")
    elif action is Action.CONFIRM and finding.computed_status is Status.FLAG:
        status = Status.APPLIES if finding.kind.applies_once_confirmed else None
    if private and action is not Action.ANNOTATE:
        raise InputError(
            "Only a note can be private. A decision changes the result, so every output shows it."
        )
    if not reason.strip():
        raise InputError("A decision must give its reason. Add one.")
    name, day = require_name(name), made_on or date.today()
    decision = Decision(
        finding.rule, action, status, name, day, reason.strip(), finding.basis, private=private
    )
    return save_entries(folder, decision, progress=progress)


def withdraw_entry(
    folder: Path, entry: str, *, name: str, reason: str = "", progress: Progress = SILENT
) -> Review:
    """Take back a note, or any other entry, by its name. Both stay on the record."""
    if entry not in read_journal(folder).active_entries:
        raise InputError(f"{folder} has no standing entry '{entry}'. It may have been withdrawn already.")
    withdrawal = Withdrawal(entry, require_name(name), date.today(), reason.strip())
    return save_entries(folder, withdrawal, progress=progress)


def mark_checklist(
    folder: Path,
    review: Review,
    marks: Mapping[str, CheckMark],
    *,
    name: str,
    reason: str = "",
    progress: Progress = SILENT,
) -> Review:
    """Mark items of the checklist, by their keys."""
    items, reviewer = {item.key: item for item in review.checklist}, require_name(name)
    if unknown := marks.keys() - items.keys():
        raise InputError(
            f"{min(unknown)} is not on this checklist. Choose from: {', '.join(items) or 'none'}."
        )
    entries = (
        ChecklistMark(key, mark, reviewer, date.today(), reason.strip(), items[key].shown_by)
        for key, mark in marks.items()
    )
    return save_entries(folder, *entries, progress=progress)


def require_name(name: str) -> str:
    """The reviewer's name without spaces round it. A blank one is refused."""
    if not name.strip():
        raise InputError("An entry must say who made it. Give your name.")
    return name.strip()
