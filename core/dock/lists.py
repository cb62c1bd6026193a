"""The register's cases and an inbox's submissions, as the dock lists them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from pathlib import Path

from ..model.batch import Batch, NextStep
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
    """A section of a list."""

    title: str
    rows: tuple[ListRow, ...]
    is_urgent: bool = False
    starts_open: bool = True


def group_by_stage(cases: Sequence[ListedCase], today: date) -> list[ListSection]:
    """Group cases by stage. They must be in the order of their stages."""
    return [
        ListSection(
            stage.label,
            tuple(_case_row(case, today) for case in group),
            stage in _URGENT_STAGES,
            stage not in _COLLAPSED_STAGES,
        )
        for stage, group in groupby(cases, lambda case: case.stage)
    ]


def group_by_due_date(cases: Sequence[ListedCase], today: date) -> list[ListSection]:
    """Group cases by how soon something is due.

    Those that cannot be read may hide anything, so they come first.
    """

    def period(case: ListedCase) -> str:
        return next(title for title, days in _WITHIN_DAYS.items() if (case.due[0].date - today).days <= days)

    timed = sorted((case for case in cases if case.due), key=lambda case: case.due[0].date)
    idle = tuple(_case_row(case, today) for case in cases if not (case.due or case.problem))
    return [
        *group_by_stage([case for case in cases if case.problem], today),
        *(
            ListSection(title, tuple(_case_row(case, today) for case in group), title == "Overdue")
            for title, group in groupby(timed, period)
        ),
        *([ListSection("Nothing is due", idle, starts_open=False)] if idle else []),
    ]


def _case_row(case: ListedCase, today: date) -> ListRow:
    state = format_days_left(case.due[0], today) if case.due else ""
    return ListRow(case.folder, case.title, state, case, case.is_overdue(today))


def group_by_next_step(batch: Batch, out: Path) -> list[ListSection]:
    """Group a batch's submissions by what to do next. `out` holds their reviews."""
    return [
        ListSection(
            step.label,
            tuple(
                ListRow(
                    str(out / result.submission),
                    result.submission,
                    result.headline.fee_text if result.headline else "",
                    result,
                )
                for result in results
            ),
            step is NextStep.UNREADABLE,
        )
        for step, results in batch.by_next_step.items()
    ]
