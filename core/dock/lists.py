"""The register's cases and an inbox's submissions, as the dock lists them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby
from pathlib import Path

from ..model.batch import Batch, BatchResult, NextStep
from ..model.cases import CaseStage, ListedCase
from ..outputs.case_list import format_days_left

_COLLAPSED_STAGES = (CaseStage.NO_PERMIT, CaseStage.DENIED, CaseStage.CLOSED)
_URGENT_STAGES = (CaseStage.DAMAGED, CaseStage.STOP_WORK, CaseStage.APPEALED)
_WITHIN_DAYS = {"Overdue": -1, "Due within a week": 7, "Due within 30 days": 30, "Due later": 10**7}


@dataclass(frozen=True)
class ListRow:
    """A case or a submission in a list."""

    folder: str
    title: str
    state: str
    subject: object
    is_urgent: bool = False


@dataclass(frozen=True)
class ListSection:
    title: str
    rows: tuple[ListRow, ...]
    is_urgent: bool = False
    starts_open: bool = True


def group_by_stage(cases: Sequence[ListedCase], today: date) -> list[ListSection]:
    """Group cases by stage. They must be in the order of their stages."""
    sections = []
    for stage, group in groupby(cases, lambda case: case.stage):
        is_urgent, starts_open = stage in _URGENT_STAGES, stage not in _COLLAPSED_STAGES
        sections.append(ListSection(stage.label, _case_rows(group, today), is_urgent, starts_open))
    return sections


def group_by_due_date(cases: Sequence[ListedCase], today: date) -> list[ListSection]:
    """Group cases by how soon something is due. Unreadable ones may hide anything, so they come first."""

    def period(case: ListedCase) -> str:
        return next(title for title, days in _WITHIN_DAYS.items() if (case.due[0].date - today).days <= days)

    timed = sorted((case for case in cases if case.due), key=lambda case: case.due[0].date)
    sections = group_by_stage([case for case in cases if case.problem], today)
    for title, group in groupby(timed, period):
        sections.append(ListSection(title, _case_rows(group, today), title == "Overdue"))
    if idle := _case_rows((case for case in cases if not (case.due or case.problem)), today):
        sections.append(ListSection("Nothing is due", idle, starts_open=False))
    return sections


def group_by_who_must_act(cases: Sequence[ListedCase], today: date) -> list[ListSection]:
    """Group cases by whom they are waiting on, the office first."""
    titles = {who: f"Waiting on the {who}" for who in ("office", "applicant", "permittee", "committee")}
    sections = []
    for who, title in (titles | {"": "Waiting on nobody"}).items():
        if rows := tuple(filter(None, (_row_for(who, case, today) for case in cases))):
            sections.append(ListSection(title, rows, starts_open=bool(who)))
    return sections


def _row_for(who: str, case: ListedCase, today: date) -> ListRow | None:
    """The case's row, with only that party's clocks, if it waits on them. It waits on staff who are late."""
    theirs = tuple(due for due in case.due if due.is_for_staff == (who == "office"))
    if case.waiting_on != who and not (who == "office" and theirs and theirs[0].date < today):
        return None
    return replace(_case_rows([replace(case, due=theirs)], today)[0], subject=case)


def _case_rows(cases: Iterable[ListedCase], today: date) -> tuple[ListRow, ...]:
    rows = []
    for case in cases:
        state = format_days_left(case.due[0], today) if case.due else ""
        rows.append(ListRow(case.folder, case.title, state, case, case.is_overdue(today)))
    return tuple(rows)


def group_by_next_step(batch: Batch, out: Path) -> list[ListSection]:
    """Group a batch's submissions by what to do next. `out` holds their reviews."""

    def to_row(result: BatchResult) -> ListRow:
        project = (result.waiting or {}).get("project_name") or ""
        state = result.headline.fee_text if result.headline else project
        return ListRow(str(out / result.submission), result.submission, state, result)

    return [
        ListSection(step.label, tuple(map(to_row, results)), step is NextStep.UNREADABLE)
        for step, results in batch.by_next_step.items()
    ]
