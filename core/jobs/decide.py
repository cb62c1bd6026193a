"""A reviewer's decisions, variances and checklist marks. Each is saved before the review is updated."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from ..base.formatting import format_amount, format_list
from ..base.progress import SILENT, Progress
from ..model.entries import ChecklistMark, Withdrawal
from ..model.findings import VARIANCE_FINDINGS, Action, Decision, Finding, LimitSource, Status, VarianceTerms
from ..model.review import CheckMark, Review
from ..reviewing.quick_answers import QuickAnswer
from ..rules.variance import can_be_varied, has_limit, meets_limit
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
    if not reason.strip() and action is not Action.CONFIRM:
        raise InputError("A decision must give its reason. Add one.")
    name, day = require_name(name), made_on or date.today()
    decision = Decision(
        finding.rule, action, status, name, day, reason.strip(), finding.basis, private=private
    )
    return save_entries(folder, decision, progress=progress)


def give_quick_answer(folder: Path, answer: QuickAnswer, *, name: str, progress: Progress = SILENT) -> Review:
    """Save the decision that an answer makes on each of its findings."""
    name, day, reason = require_name(name), date.today(), f"{answer.label}."
    decisions = (
        Decision(
            f.rule,
            Action.ANSWER if f.judgment else Action.OVERRIDE,
            answer.status,
            name,
            day,
            reason,
            f.basis,
        )
        for f in answer.findings
    )
    return save_entries(folder, *decisions, progress=progress)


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


def grant_variance(
    folder: Path,
    finding: Finding,
    terms: VarianceTerms,
    *,
    name: str,
    granted_on: date | None = None,
    progress: Progress = SILENT,
) -> Review:
    """Check a variance against 14.17 and save it as a decision on the finding."""
    if not can_be_varied(finding):
        raise InputError(
            f"'{finding.title}' ({finding.clause}) cannot be varied. A variance relaxes only a standard of "
            "14.11 or 14.12 that reaches this project."
        )
    texts: dict[str, Any] = {
        key: " ".join(getattr(terms, key).split()) for key in (*VARIANCE_FINDINGS, "extent")
    }
    if lacking := format_list(label.lower() for key, label in VARIANCE_FINDINGS.items() if not texts[key]):
        raise InputError(f"A variance needs all three findings of 14.17(1). Add the one on {lacking}.")
    if not texts["extent"]:
        raise InputError("A variance must say how far it relaxes the standard (14.17(2)). Give its extent.")
    terms = _with_limit(replace(terms, **texts), terms.limit, finding)
    name, day = require_name(name), granted_on or date.today()
    decision = Decision(finding.rule, Action.VARY, None, name, day, terms.extent, finding.basis, terms=terms)
    return save_entries(folder, decision, progress=progress)


def settle_variance_limit(
    folder: Path, finding: Finding, limit: float | None, *, name: str, progress: Progress = SILENT
) -> Review:
    """Enter a variance again with the limit that was granted, or none, in place of a doubted one."""
    if not (finding.doubted_limit and (granted := finding.variance) and granted.terms):
        raise InputError(f"'{finding.title}' has no variance whose limit is in doubt, so leave it as it is.")
    journal, terms = read_journal(folder), _with_limit(granted.terms, limit, finding)
    entries = journal.active_entries.items()
    earlier = [
        key
        for key, made in entries
        if isinstance(made, Decision) and made.rule == finding.rule and made.terms
    ]
    reason = f"Entered again, to settle a limit of {finding.doubted_limit} that an earlier version took."
    withdrawals = [Withdrawal(key, require_name(name), date.today(), reason) for key in earlier[-1:]]
    return save_entries(folder, *withdrawals, replace(granted, terms=terms, changed=()), progress=progress)


def _with_limit(terms: VarianceTerms, limit: float | None, finding: Finding) -> VarianceTerms:
    """The terms with the limit that the reviewer gave, if any. It must relax the standard."""
    if limit is not None:
        if not has_limit(finding) or finding.threshold is None:
            raise InputError(f"'{finding.title}' has no figure to relax. Give its extent in words alone.")
        if not 0 <= limit < float("inf") or meets_limit(finding, limit, finding.threshold):
            raise InputError(
                f"A limit of {format_amount(limit, finding.unit)} would not relax the standard, which "
                f"{replace(finding, variance=None).threshold_text}. Give another limit, or none."
            )
    return replace(terms, limit=limit, limit_source=LimitSource.GIVEN)
