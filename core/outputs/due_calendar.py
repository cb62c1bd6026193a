"""What is due, as an iCalendar file (RFC 5545) that can be imported again as dates move and are met."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from ..base.atomic import write_atomically
from ..base.errors import translate_os_errors
from ..model.cases import ListedCase, RunningDeadline

Entry = dict[str, str]  # a VEVENT's properties

_START = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//planreview//cases//EN\r\n"
_FIRST_DAY, _LAST_DAY = "DTSTART;VALUE=DATE", "DTEND;VALUE=DATE"
_CANCELED = "CANCELLED"
_DAYS_TO_KEEP_CANCELED = 90  # for a colleague who imports the file seldom
_LINE_OCTETS = 75


def write_calendar(
    path: Path, cases: Sequence[ListedCase], left_out: Sequence[ListedCase], today: date
) -> None:
    """Write the cases' clocks, and cancel each that is met or that only the file being replaced has.

    `left_out` are the register's other cases, whose clocks still run.
    """
    with translate_os_errors():
        replaced = path.read_bytes().decode(errors="replace") if path.is_file() else ""
    earlier = {entry["UID"]: entry for entry in _read_entries(replaced)}
    oldest = today - timedelta(_DAYS_TO_KEEP_CANCELED)
    entries = {
        uid: {key: entry[key] for key in ("UID", _FIRST_DAY, _LAST_DAY, "SUMMARY")} | {"STATUS": _CANCELED}
        for uid, entry in earlier.items()
        if entry.get("STATUS") != _CANCELED or entry[_FIRST_DAY] >= f"{oldest:%Y%m%d}"
    }
    for uid in (_uid(case, due) for case in left_out for due in case.due):
        entries.pop(uid, None)
    for case in cases:
        dues = (*case.due, *(due for due in case.met if due.date >= oldest))
        entries |= {_uid(case, due): _entry(case, due) for due in dues}
    lines = (line for uid, entry in entries.items() for line in _lines(entry, earlier.get(uid, {})))
    content = _START + "".join(f"{_fold_line(line)}\r\n" for line in [*lines, "END:VCALENDAR"])
    write_atomically(path, content, lambda _: replaced.startswith(_START))


def _uid(case: ListedCase, due: RunningDeadline) -> str:
    return f"{hashlib.sha256(f'{case.id} {due.key}'.encode()).hexdigest()[:32]}-planreview"


def _entry(case: ListedCase, due: RunningDeadline) -> Entry:
    return {
        "UID": _uid(case, due),
        _FIRST_DAY: f"{due.date:%Y%m%d}",
        _LAST_DAY: f"{due.date + timedelta(1):%Y%m%d}",
        "SUMMARY": _escape(f"{case.title}: {due.what}"),
        "DESCRIPTION": _escape(f"By {due.when}, under {due.clause}."),
        **({"LOCATION": _escape(case.site_address)} if case.site_address else {}),
        "STATUS": _CANCELED if due.is_met else "CONFIRMED",
        "TRANSP": "TRANSPARENT",
        "SEQUENCE": str(case.revision),
    }


def _lines(entry: Entry, earlier: Entry) -> Iterable[str]:
    """An entry's lines. Its SEQUENCE rises when it differs from the earlier one, and only then."""
    sequence = int(earlier.get("SEQUENCE", 0))
    if any(earlier.get(key) != value for key, value in entry.items() if key != "SEQUENCE"):
        sequence = max(sequence + 1, int(entry.get("SEQUENCE", 0)))
    stamped = entry | {"SEQUENCE": str(sequence), "DTSTAMP": f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}"}
    return "BEGIN:VEVENT", *(f"{key}:{value}" for key, value in stamped.items()), "END:VEVENT"


def _read_entries(calendar: str) -> Iterator[Entry]:
    for text in calendar.replace("\r\n ", "").split("\nBEGIN:VEVENT")[1:]:
        entry = dict(re.findall(r"(?m)^([A-Z;=]+):(.*)\r$", text))
        if (
            entry.keys() >= {"UID", _FIRST_DAY, _LAST_DAY, "SUMMARY"}
            and entry.get("SEQUENCE", "0").isdecimal()
        ):
            yield entry


def _escape(text: str) -> str:
    return re.sub(r"[\\;,]", r"\\\g<0>", " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split()))


def _fold_line(line: str) -> str:
    pieces = [""]
    for letter in line:
        if len((pieces[-1] + letter).encode()) > _LINE_OCTETS:
            pieces.append(" ")
        pieces[-1] += letter
    return "\r\n".join(pieces)
