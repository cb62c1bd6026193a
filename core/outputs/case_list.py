"""The list of cases, for a terminal, a script, a spreadsheet or a calendar."""

import csv
import hashlib
import io
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from itertools import groupby
from pathlib import Path
from typing import Any

from ..base.atomic import write_atomically
from ..base.errors import InputError
from ..base.formatting import escape_formula, format_count
from ..model.cases import ListedCase, RunningDeadline
from ..model.events import Event

_HEADINGS = (
    *("Permit number", "Project", "Applicant", "Parcel number", "Address", "Stage"),
    *("Next due", "What is due", "Clause", "Overdue", "Also due", "Rounds", "Folder", "Problem"),
)
_CALENDAR_START = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//planreview//cases//EN\r\n"
_LINE_OCTETS = 75


def format_days_left(due: RunningDeadline, today: date) -> str:
    """When something is due, in words: today, in 3 days, or 2 days overdue."""
    days = (due.date - today).days
    if days == 0:
        return "today"
    return f"in {format_count(days, 'day')}" if days > 0 else f"{format_count(-days, 'day')} overdue"


def case_json(case: ListedCase) -> dict[str, Any]:
    stated = ("permit_number", "project_name", "applicant", "parcel_number", "site_address", "problem")
    dues = [
        {"date": due.date.isoformat(), "clause": due.clause, "what": due.what, "time": due.at or None}
        for due in case.due
    ]
    return {
        **{key: getattr(case, key) or None for key in stated},
        "stage": case.stage.value,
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
            yield f"  {case.title}  [{case.folder}]"
            yield from [f"      {case.problem}"] if case.problem else ()
            for due in case.due:
                yield f"      {due.when} ({format_days_left(due, today)}): {due.what}, {due.clause}"


def event_lines(events: Sequence[tuple[str, Event, bool]]) -> Iterator[str]:
    """A case's events for a terminal, each with the name by which it can be withdrawn."""
    for name, event, is_standing in events:
        withdrawn = "" if is_standing else " (withdrawn)"
        yield f"{event.when}  {event.step.spec.label}{withdrawn}, by {event.name}  [{name}]"
        yield from (f"{'':12}{words}" for words in (*event.details, *event.files) if is_standing)


def export_cases(path: Path, cases: Sequence[ListedCase], today: date) -> Path:
    """Write the cases as a .csv or an .ics file.

    A calendar of ours is replaced. A spreadsheet is not, since someone may have typed in it.
    """
    if path.suffix.lower() == ".ics":
        start = _CALENDAR_START.encode()
        write_atomically(path, _calendar(cases), lambda old: old.read_bytes().startswith(start))
    elif path.suffix.lower() == ".csv":
        write_atomically(path, _spreadsheet(cases, today).encode("utf-8-sig"))
    else:
        raise InputError(f"The cases cannot go to {path.name}. End its name in .csv, or .ics for a calendar.")
    return path


def _spreadsheet(cases: Sequence[ListedCase], today: date) -> str:
    table = csv.writer(text := io.StringIO())
    table.writerow(_HEADINGS)
    for case in cases:
        named = (case.permit_number, case.project_name, case.applicant, case.parcel_number, case.site_address)
        first = [(due.date, due.what, due.clause, "yes" if due.date < today else "no") for due in case.due]
        others = "; ".join(f"{due.date} {due.what}, {due.clause}" for due in case.due[1:])
        due = first[0] if first else ("",) * 4
        row = (*named, case.stage.label, *due, others, len(case.rounds), case.folder, case.problem)
        table.writerow(map(escape_formula, row))
    return text.getvalue()


def _calendar(cases: Sequence[ListedCase]) -> str:
    """The due dates as iCalendar (RFC 5545). Each keeps its UID when it moves, so an import moves it."""
    lines = []
    for case in cases:
        for due in case.due:
            uid = hashlib.sha256(f"{case.permit_number or case.rounds[0]} {due.clause}".encode()).hexdigest()
            lines += [
                "BEGIN:VEVENT",
                f"UID:{uid[:32]}-planreview",
                f"DTSTAMP:{datetime.now(UTC):%Y%m%dT%H%M%SZ}",
                f"DTSTART;VALUE=DATE:{due.date:%Y%m%d}",
                f"DTEND;VALUE=DATE:{due.date + timedelta(1):%Y%m%d}",
                f"SUMMARY:{_escape_ical(f'{case.title}: {due.what}')}",
                f"DESCRIPTION:{_escape_ical(f'By {due.when}, under {due.clause}. {case.folder}')}",
                *([f"LOCATION:{_escape_ical(case.site_address)}"] if case.site_address else []),
                "TRANSP:TRANSPARENT",
                "END:VEVENT",
            ]
    return _CALENDAR_START + "".join(f"{_fold_line(line)}\r\n" for line in [*lines, "END:VCALENDAR"])


def _escape_ical(text: str) -> str:
    return re.sub(r"[\\;,]", r"\\\g<0>", " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split()))


def _fold_line(line: str) -> str:
    pieces = [""]
    for letter in line:
        if len((pieces[-1] + letter).encode()) > _LINE_OCTETS:
            pieces.append(" ")
        pieces[-1] += letter
    return "\r\n".join(pieces)
