"""The list of cases, for a terminal, a script, a spreadsheet, a web page or a calendar."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

from ..base.atomic import write_atomically
from ..base.errors import InputError
from ..base.formatting import escape_formula, format_count, format_date
from ..base.ownership import SealedPage
from ..base.parsing import Period
from ..model.cases import ListedCase, RunningDeadline
from ..model.events import Event
from .due_calendar import write_calendar
from .tables.table import Table, text_table
from .work_summary import HEADINGS, activity_in, add_up, describe_period, summarize_work, work_tables

_PAGE = SealedPage("cases", "planreview cases")
_NOTHING = ("0", "0.00", "$0", "$0.00", "none")
_NAME_HEADINGS = ("Permit number", "Project", "Applicant", "Parcel number", "Address")


@dataclass(frozen=True)
class CaseList:
    """The register's cases on one day, narrowed to those with some words or with work in a period."""

    everything: Sequence[ListedCase]  # in order of stage
    today: date
    words: str = ""
    period: Period | None = None

    @cached_property
    def cases(self) -> list[ListedCase]:
        matching = (case for case in self.everything if case.matches(self.words))
        return [case for case in matching if not self.period or activity_in(case, self.period)]

    @property
    def overdue(self) -> int:
        return sum(case.is_overdue(self.today) for case in self.cases)

    @property
    def title(self) -> str:
        period = self.period
        title = f"Work from {describe_period(period)}" if period else f"Cases on {format_date(self.today)}"
        return f"{title}, matching \u201c{self.words.strip()}\u201d" if self.words.strip() else title

    @property
    def work_tables(self) -> list[Table]:
        return work_tables(self.cases, self.period) if self.period else []

    @property
    def cautions(self) -> list[str]:
        """What a period's totals may lack."""
        damaged = sum(bool(case.problem) for case in self.everything) if self.period else 0
        caution = f"The totals leave out {format_count(damaged, 'folder')} that cannot be read."
        return [caution] if damaged else []


def format_days_left(due: RunningDeadline, today: date) -> str:
    """When something is due, in words: today, in 3 days, or 2 days overdue."""
    days = (due.date - today).days
    if days == 0:
        return "today"
    return f"in {format_count(days, 'day')}" if days > 0 else f"{format_count(-days, 'day')} overdue"


def _describe_due(due: RunningDeadline, today: date) -> str:
    return f"{due.when} ({format_days_left(due, today)}): {due.what}, {due.clause}"


def list_json(listing: CaseList) -> Any:
    """The cases; or with a period, its totals and then its cases."""
    cases = [_case_json(case) for case in listing.cases]
    if not (period := listing.period):
        return cases
    totals, dates = summarize_work(listing.cases, period), {"from": str(period.first), "to": str(period.last)}
    return {**dates, **totals, "total": totals["total"]["All"], "cautions": listing.cautions, "cases": cases}


def _case_json(case: ListedCase) -> dict[str, Any]:
    names = ("permit_number", "project_name", "applicant", "parcel_number", "site_address")
    stated = (*names, "problem", "town", "reviewer", "waiting_on")
    dues = [
        {"date": due.date.isoformat(), "clause": due.clause, "what": due.what, "time": due.at or None}
        for due in case.due
    ]
    return {
        **{key: getattr(case, key) or None for key in stated},
        "stage": case.stage.value,
        "reply_by": case.reply_by and case.reply_by.isoformat(),
        "folder": case.folder,
        "rounds": case.rounds,
        "due": dues,
    }


def case_lines(cases: Sequence[ListedCase], today: date) -> Iterator[str]:
    """The cases by stage with what is due, for a terminal. They must be in order of stage."""
    for stage, group in groupby(cases, lambda case: case.stage):
        members = list(group)
        yield f"{stage.label} ({len(members):,})"
        for case in members:
            waits = f"  (waiting on the {case.waiting_on})" if case.waiting_on else ""
            yield f"  {case.title}{waits}  [{case.folder}]"
            yield from [f"      {case.problem}"] if case.problem else ()
            yield from (f"      {_describe_due(due, today)}" for due in case.due)


def work_lines(listing: CaseList) -> Iterator[str]:
    """A period's totals for a terminal, with a line for each figure that is not zero."""
    yield from (listing.title, *listing.cautions)
    for table in listing.work_tables:
        yield f"\n{table.title}"
        for row in table.rows:
            figures = zip(table.headings[1:], row.cells[1:], strict=True)
            yield f"  {row.cells[0]}"
            shown = ((words, cell) for words, cell in figures if row.is_total or cell not in _NOTHING)
            yield from (f"      {words:30}{cell:>12}" for words, cell in shown)


def event_lines(events: Sequence[tuple[str, Event, bool]]) -> Iterator[str]:
    """A case's events for a terminal, each with the name by which it can be withdrawn."""
    for name, event, is_standing in events:
        withdrawn = "" if is_standing else " (withdrawn)"
        yield f"{event.when}  {event.step.spec.label}{withdrawn}, by {event.name}  [{name}]"
        yield from (f"{'':12}{words}" for words in (*event.details, *event.files) if is_standing)


def export_cases(path: Path, listing: CaseList) -> Path:
    """Write the list as a .csv, an .html or an .ics file.

    A page or a calendar of ours is replaced. A spreadsheet is not, since someone may have typed in it.
    """
    if (suffix := path.suffix.lower()) == ".ics":
        listed = {case.folder for case in listing.cases}
        others = [case for case in listing.everything if case.folder not in listed]
        write_calendar(path, listing.cases, others, listing.today)
    elif suffix == ".html":
        write_atomically(path, _PAGE.seal(_page(listing)), _PAGE.is_ours)
    elif suffix == ".csv":
        rows = _work_rows(listing.cases, listing.period) if listing.period else _case_rows(listing)
        csv.writer(text := io.StringIO()).writerows(map(escape_formula, row) for row in rows)
        write_atomically(path, text.getvalue().encode("utf-8-sig"))
    else:
        raise InputError(
            f"The cases cannot go to {path.name}. End its name in .csv, .html, or .ics for a calendar."
        )
    return path


def _names(case: ListedCase) -> tuple[str, ...]:
    return case.permit_number, case.project_name, case.applicant, case.parcel_number, case.site_address


def _case_rows(listing: CaseList) -> Iterator[Sequence[object]]:
    """A line for each case, with its totals."""
    yield (
        *(*_NAME_HEADINGS, "Stage", "Next due", "What is due", "Clause", "Overdue", "Also due"),
        *("Rounds", "Folder"),
        *("Problem", "Waiting on", "Reply by", "Town", "Reviewer", "Applied", "Decided", *HEADINGS.values()),
    )
    for case in listing.cases:
        dues = [
            (due.date, due.what, due.clause, "yes" if due.date < listing.today else "no") for due in case.due
        ]
        others = "; ".join(f"{due.date} {due.what}, {due.clause}" for due in case.due[1:])
        firsts = (
            next((done.when for done in case.activity if not keys.isdisjoint(done.amounts)), "")
            for keys in ({"applications"}, {"permits", "denials"})
        )
        yield (
            *(*_names(case), case.stage.label, *(dues[0] if dues else ("",) * 4), others, len(case.rounds)),
            *(case.folder, case.problem, case.waiting_on, case.reply_by, case.town, case.reviewer, *firsts),
            *add_up(case.activity).values(),
        )


def _work_rows(cases: Sequence[ListedCase], period: Period) -> Iterator[Sequence[object]]:
    """A line for each thing that was done, so that a pivot table gives the same totals as the list."""
    yield "Date", "What", "Town", "Reviewer", *_NAME_HEADINGS, *HEADINGS.values()
    work = [(case, done) for case in cases for done in activity_in(case, period)]
    for case, done in sorted(work, key=lambda row: row[1].when):
        yield done.when, done.what, case.town, done.by, *_names(case), *map(done.amounts.get, HEADINGS)


def _page(listing: CaseList) -> str:
    from .report.rendering import render_page

    def row(case: ListedCase) -> tuple[str, ...]:
        due = _describe_due(case.due[0], listing.today) if case.due else ""
        return case.title, case.applicant, case.town, case.reviewer, case.waiting_on.capitalize(), due

    headings = ("Case", "Applicant", "Town", "Reviewer", "Waiting on", "Next due")
    stages = groupby(listing.cases, lambda case: case.stage)
    tables = [
        *listing.work_tables,
        *(text_table(stage.label, headings, map(row, cases)) for stage, cases in stages),
    ]
    return render_page("case_list.html", title=listing.title, cautions=listing.cautions, tables=tables)
