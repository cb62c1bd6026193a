"""Everything that a reviewer enters, kept one file an entry.

No entry is ever rewritten or removed. So a crash can lose only the entry being saved, two programs can
write at once with no lock, and carrying a round forward is copying files.
"""

import json
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any

from ..base.atomic import write_atomically
from ..base.errors import InputError
from ..base.plain import from_plain, to_plain
from ..model.findings import Decision
from ..model.review import Mark

JOURNAL_FOLDER = "decisions"
FORMAT = 1
_STAMP = "%Y%m%dT%H%M%S%f"


@dataclass(frozen=True)
class ChecklistMark:
    key: str
    mark: Mark
    name: str
    made_on: date
    reason: str
    shown_by: str  # the layers that showed the item when it was marked


@dataclass(frozen=True)
class EventDate:
    event: str
    when: date | None
    name: str


@dataclass(frozen=True)
class CommentNumber:
    key: str
    number: int
    title: str
    clause: str
    declared: tuple[str, ...] = ()  # the applicant's figures that it was about


@dataclass(frozen=True)
class CommentNumbers:
    numbers: tuple[CommentNumber, ...]


Entry = Decision | ChecklistMark | EventDate | CommentNumbers
_KINDS: dict[str, type] = {
    "decision": Decision,
    "checklist": ChecklistMark,
    "date": EventDate,
    "comments": CommentNumbers,
}


@dataclass(frozen=True)
class Journal:
    entries: dict[str, Entry] = field(default_factory=dict)  # by name, oldest first

    def of(self, kind: type) -> list[Any]:
        return [entry for entry in self.entries.values() if isinstance(entry, kind)]


def entry_paths(review_folder: Path) -> list[Path]:
    return sorted((review_folder / JOURNAL_FOLDER).glob("[!.]*.json"))


def bearing_on_the_review(names: Iterable[str]) -> tuple[str, ...]:
    """Numbering comments changes nothing that a review says."""
    return tuple(name for name in names if not name.endswith("-comments"))


def read_journal(review_folder: Path) -> Journal:
    return Journal({path.stem: _read_entry(path) for path in entry_paths(review_folder)})


def append(review_folder: Path, entry: Entry) -> None:
    kind = next(name for name, kind in _KINDS.items() if isinstance(entry, kind))
    text = json.dumps({"format": FORMAT, "kind": kind, **to_plain(entry)}, indent=1, ensure_ascii=False)
    name = f"{_next_moment(review_folder):{_STAMP}}-{uuid.uuid4().hex[:12]}-{kind}.json"
    write_atomically(review_folder / JOURNAL_FOLDER / name, text + "\n")


def carry_forward(earlier_folder: Path, later_folder: Path) -> int:
    """Copy the entries that the later review lacks, and say how many."""
    read_journal(earlier_folder)
    have = {path.name for path in entry_paths(later_folder)}
    lacking = [path for path in entry_paths(earlier_folder) if path.name not in have]
    for path in lacking:
        write_atomically(later_folder / JOURNAL_FOLDER / path.name, path.read_bytes())
    return len(lacking)


def _next_moment(review_folder: Path) -> datetime:
    """Now, or just after the newest entry where another computer's clock runs ahead of this one."""
    moments = [datetime.now(UTC)]
    for path in entry_paths(review_folder):
        try:
            written = datetime.strptime(path.stem.partition("-")[0], _STAMP)
        except ValueError:
            continue
        moments.append(written.replace(tzinfo=UTC) + timedelta(microseconds=1))
    return max(moments)


def _read_entry(path: Path) -> Entry:
    try:
        stored = json.loads(path.read_text("utf-8-sig"))
        if stored["format"] > FORMAT:
            raise InputError(f"{path} was written by a later version of planreview. Upgrade to open it.")
        entry: Entry = from_plain(_KINDS[stored["kind"]], stored)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"The reviewer's entry {path} cannot be read ({error}). Restore it from a backup, or move it out "
            "of that folder and enter it again."
        ) from error
    return entry
