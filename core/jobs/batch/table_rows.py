"""Joining the table of applications to the submissions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...base.formatting import format_list
from ...intake.documents.application_table import ApplicationRow
from ...model.notes import Note
from .inbox import InboxItem
from .loose_files import name_key


@dataclass
class RowMatches:
    rows: dict[str, ApplicationRow] = field(default_factory=dict)  # by arrival
    unmatched: list[ApplicationRow] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


def match_rows(
    arrivals: Sequence[InboxItem], folders: Mapping[str, str], rows: Sequence[ApplicationRow], source: str
) -> RowMatches:
    """Match rows to submissions by the most exact spelling. A row that could mean two is given to neither."""

    file_names = {a.key: {folders[a.key], *(path.name for path in a.paths)} - {a.name} for a in arrivals}
    all_names = {arrival.key: {arrival.name, *file_names[arrival.key]} for arrival in arrivals}
    joined, waiting = RowMatches(), list(rows)
    ambiguous: dict[str, list[InboxItem]] = {}
    for names, spelling in ((file_names, str), (all_names, str), (all_names, name_key)):
        index = _index_by_name(arrivals, names, spelling)
        unmatched = []
        for row in waiting:
            found = index.get(spelling(row.submission), [])
            found = [arrival for arrival in found if arrival.key not in joined.rows] or found
            if len(found) == 1:
                joined.rows[found[0].key] = _merge_rows(joined.rows.get(found[0].key), row, source)
            else:
                unmatched.append(row)
                ambiguous[row.submission] = found
        waiting = unmatched
    without_row = [arrival for arrival in arrivals if arrival.key not in joined.rows]
    alike = _index_by_name(without_row, all_names, _loose_key)
    for row in waiting:
        where = f"{source}, line {row.line}: '{row.submission}'"
        if found := ambiguous[row.submission]:
            choices = format_list((arrival.paths[0].name for arrival in found), "or")
            text = f"{where} could be {choices}, so its facts were not used. Write the file's whole name."
        else:
            meant = format_list((f"'{a.name}'" for a in alike.get(_loose_key(row.submission), [])), "or")
            text = f"{where} has no submission in the inbox." + (f" Did you mean {meant}?" if meant else "")
        joined.unmatched.append(row)
        joined.notes.append(Note(text, prominent=True))
    return joined


def _index_by_name(
    arrivals: Iterable[InboxItem], names: Mapping[str, set[str]], spelling: Callable[[str], object]
) -> dict[object, list[InboxItem]]:
    index: dict[object, list[InboxItem]] = defaultdict(list)
    for arrival in arrivals:
        for name in set(map(spelling, names[arrival.key])):
            index[name].append(arrival)
    return index


def _loose_key(name: str) -> str:
    """A name without punctuation or leading zeros, which a spreadsheet drops from 0042."""
    return "".join(word.lstrip("0") for word in name_key(name))


def _merge_rows(first: ApplicationRow | None, row: ApplicationRow, source: str) -> ApplicationRow:
    """The row for a submission that may have had one already. Two that differ are a problem."""
    if first is None or (first.application, first.problem) == (row.application, row.problem):
        return first or row
    problem = f"{source}: lines {first.line} and {row.line} give it different facts. Keep one."
    return replace(first, application=None, problem=problem)
