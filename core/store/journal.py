"""Everything that a reviewer enters, kept one file an entry.

No entry is ever rewritten or removed. So a crash can lose only the entry being saved, and carrying a round
forward is copying files.
"""

import json
import re
import uuid
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from ..base.atomic import Drafts, stage_files
from ..base.errors import InputError, NewerVersionError
from ..model.cases import CaseLink
from ..model.comments import ReviewerComment
from ..model.entries import ChecklistMark, CommentNumbers, Restatement, TypedDate, Withdrawal
from ..model.events import Event
from ..model.findings import Action, Decision
from .keys import ENTRY_KINDS
from .serialization import deserialize, serialize

T = TypeVar("T")

JOURNAL_FOLDER = "decisions"
FORMAT = 2
_TIME_FORMAT = "%Y%m%dT%H%M%S%f"
_ENTRY_NAME = re.compile(rf"\d{{8}}T\d{{12}}-[0-9a-f]{{8}}-({'|'.join(ENTRY_KINDS)})")


Entry = (
    ReviewerComment
    | Withdrawal
    | Decision
    | ChecklistMark
    | TypedDate
    | Event
    | CommentNumbers
    | Restatement
    | CaseLink
)


@dataclass(frozen=True)
class Journal:
    """All the entries of one review."""

    entries: dict[str, Entry] = field(default_factory=dict)  # by name, oldest first

    def entries_of(self, kind: type[T]) -> list[T]:
        """The entries of that class that have not been withdrawn, oldest first."""
        return [entry for entry in self.active_entries.values() if isinstance(entry, kind)]

    @cached_property
    def active_entries(self) -> dict[str, Entry]:
        """The entries that have not been withdrawn, by name."""
        withdrawn = {entry.entry for entry in self.entries.values() if isinstance(entry, Withdrawal)}
        return {name: entry for name, entry in self.entries.items() if name not in withdrawn}

    @property
    def reviewer_comments(self) -> tuple[ReviewerComment, ...]:
        """The reviewer's own comments, each as it last stood."""
        return tuple({comment.key: comment for comment in self.entries_of(ReviewerComment)}.values())

    def notes_on(self, rule: str) -> list[Decision]:
        """The notes on one finding, private ones included, each with its entry's name."""
        return [
            replace(entry, entry=name)
            for name, entry in self.active_entries.items()
            if isinstance(entry, Decision) and entry.rule == rule and entry.action is Action.ANNOTATE
        ]

    @cached_property
    def decisions(self) -> list[Decision]:
        """The decisions and public notes, oldest first, with every restatement applied."""
        decisions: list[Decision] = []
        for entry in self.active_entries.values():
            if isinstance(entry, Decision) and not entry.private:
                decisions.append(entry)
            elif isinstance(entry, Restatement):
                decisions = [entry.apply(decision) for decision in decisions]
        return decisions

    def subset(self, names: Collection[str]) -> "Journal":
        return Journal({name: entry for name, entry in self.entries.items() if name in names})

    def merge(self, other: "Journal") -> "Journal":
        """A journal of the entries of both, in order of time."""
        entries = other.entries | self.entries
        return Journal({name: entries[name] for name in sorted(entries)})

    def with_entries(self, *entries: Entry) -> "Journal":
        """A journal with these entries at its end, each under a new name."""
        added = dict(self.entries)
        for entry in entries:
            name = f"{_next_timestamp(added):{_TIME_FORMAT}}-{uuid.uuid4().hex[:8]}-{_kind_name(entry)}"
            added[name] = entry
        return Journal(added)


def entry_name(file_stem: str) -> str:
    """The name of the entry in a file, whatever a sync client has added to that of a copy."""
    return found[0] if (found := _ENTRY_NAME.search(file_stem)) else file_stem


def entry_files(review_folder: Path) -> dict[str, Path]:
    """One file for each entry, by its name, oldest first. A copy is read only where the original is gone."""
    found = (review_folder / JOURNAL_FOLDER).glob("[!.]*.json")
    paths = sorted(found, key=lambda path: (entry_name(path.stem), -len(path.stem)))
    return {entry_name(path.stem): path for path in paths}


def review_entry_names(names: Iterable[str]) -> tuple[str, ...]:
    """The names of the entries that a review takes in: all but comment numbers and case links."""
    return tuple(name for name in names if not name.endswith(("-comments", "-case")))


def read_journal(review_folder: Path) -> Journal:
    return Journal({name: _read_entry(path) for name, path in entry_files(review_folder).items()})


def append_entry(review_folder: Path, entry: Entry) -> None:
    """Save an entry without taking it into the review."""
    with stage_files(review_folder) as drafts:
        draft_entries(drafts, review_folder, read_journal(review_folder).with_entries(entry))


def draft_entries(
    drafts: Drafts, review_folder: Path, journal: Journal, carried_from: Path | None = None
) -> None:
    """Draft each entry that the folder lacks. One from an earlier round is copied as it was written."""
    saved = entry_files(review_folder)
    carried = entry_files(carried_from) if carried_from else {}
    for name, entry in journal.entries.items():
        if name not in saved:
            stored = {"format": FORMAT, "kind": _kind_name(entry), **serialize(entry)}
            text = json.dumps(stored, indent=1, ensure_ascii=False) + "\n"
            content = carried[name].read_bytes() if name in carried else text.encode("utf-8")
            (drafts / f"{JOURNAL_FOLDER}/{name}.json").write_bytes(content)


def _kind_name(entry: Entry) -> str:
    return next(name for name, kind in ENTRY_KINDS.items() if isinstance(entry, kind))


def _next_timestamp(names: Iterable[str]) -> datetime:
    """Now, or just after the newest entry where another computer's clock runs ahead of this one."""
    times = [datetime.now(UTC)]
    for name in names:
        with suppress(ValueError):
            written = datetime.strptime(name.partition("-")[0], _TIME_FORMAT)
            times.append(written.replace(tzinfo=UTC) + timedelta(microseconds=1))
    return max(times)


def _read_entry(path: Path) -> Entry:
    try:
        stored = json.loads(path.read_text("utf-8-sig"))
        if stored["format"] > FORMAT:
            raise NewerVersionError(path)
        entry: Entry = deserialize(ENTRY_KINDS[stored["kind"]], stored)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"The reviewer's entry {path} cannot be read ({error}). Restore it from a backup, or move it out "
            "of that folder and enter it again."
        ) from error
    return entry
