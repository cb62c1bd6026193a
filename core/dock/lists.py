"""The register's cases and an inbox's submissions, as the dock lists them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from pathlib import Path

from ..model.batch import Batch, NextStep
from ..model.cases import ListedCase, Stage
from ..outputs.lists.cases import how_soon

_COLLAPSED_STAGES = (Stage.NO_PERMIT, Stage.DENIED, Stage.CLOSED)
_URGENT_STAGES = (Stage.DAMAGED, Stage.STOP_WORK, Stage.APPEALED)
_WITHIN_DAYS = {"Overdue": -1, "Due within a week": 7, "Due within 30 days": 30, "Due later": 10**7}


@dataclass(frozen=True)
class Line:
    """A case or a submission in a list."""

    folder: str
    title: str
    state: str
    subject: object
    is_urgent: bool = False


@dataclass(frozen=True)
class Heading:
    """A section of a list."""

    title: str
    lines: tuple[Line, ...]
    is_urgent: bool = False
    starts_open: bool = True


def by_stage(cases: Sequence[ListedCase], today: date) -> list[Heading]:
    """Group cases by stage. They must be in the order of their stages."""
    return [
        Heading(
            stage.label,
            tuple(_case_row(case, today) for case in group),
            stage in _URGENT_STAGES,
            stage not in _COLLAPSED_STAGES,
        )
        for stage, group in groupby(cases, lambda case: case.stage)
    ]


def by_due(cases: Sequence[ListedCase], today: date) -> list[Heading]:
    """Group cases by how soon something is due.

    Those that cannot be read may hide anything, so they come first.
    """

    def period(case: ListedCase) -> str:
        return next(title for title, days in _WITHIN_DAYS.items() if (case.due[0].date - today).days <= days)

    timed = sorted((case for case in cases if case.due), key=lambda case: case.due[0].date)
    idle = tuple(_case_row(case, today) for case in cases if not (case.due or case.problem))
    return [
        *by_stage([case for case in cases if case.problem], today),
        *(
            Heading(title, tuple(_case_row(case, today) for case in group), title == "Overdue")
            for title, group in groupby(timed, period)
        ),
        *([Heading("Nothing is due", idle, starts_open=False)] if idle else []),
    ]


def _case_row(case: ListedCase, today: date) -> Line:
    state = how_soon(case.due[0], today) if case.due else ""
    return Line(case.folder, case.title, state, case, case.is_overdue(today))


def by_next_step(batch: Batch, out: Path) -> list[Heading]:
    """Group a batch's submissions by what to do next. `out` holds their reviews."""
    return [
        Heading(
            step.label,
            tuple(
                Line(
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
