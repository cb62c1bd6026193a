"""Joining the table of applications to the submissions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...base.wording import listed
from ...intake.table import Row
from ...model.notes import Note
from .inbox import Arrival
from .loose import key_of


@dataclass
class Join:
    rows: dict[str, Row] = field(default_factory=dict)  # by arrival
    left_over: list[Row] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


def join(arrivals: Sequence[Arrival], folders: Mapping[str, str], rows: Sequence[Row], source: str) -> Join:
    """The most exact spelling decides. A row that could mean two submissions is given to neither."""

    def file_names(arrival: Arrival) -> Iterable[str]:
        names = {path.name for path in arrival.paths} | {folders[arrival.key]}
        return names - {arrival.name}

    def all_names(arrival: Arrival) -> Iterable[str]:
        return {arrival.name, *file_names(arrival)}

    joined, waiting = Join(), list(rows)
    passes: tuple[tuple[Callable[[Arrival], Iterable[str]], Callable[[str], object]], ...] = (
        (file_names, str),
        (all_names, str),
        (all_names, key_of),
    )
    rivals: dict[str, list[Arrival]] = {}
    for names_of, spelling in passes:
        index = _index(arrivals, names_of, spelling)
        unmatched = []
        for row in waiting:
            found = index.get(spelling(row.submission), [])
            found = [arrival for arrival in found if arrival.key not in joined.rows] or found
            if len(found) == 1:
                joined.rows[found[0].key] = _settled(joined.rows.get(found[0].key), row, source)
            else:
                unmatched.append(row)
                rivals[row.submission] = found
        waiting = unmatched
    without_row = [arrival for arrival in arrivals if arrival.key not in joined.rows]
    alike = _index(without_row, all_names, _loosely)
    for row in waiting:
        where = f"{source}, line {row.line}: '{row.submission}'"
        if found := rivals[row.submission]:
            choices = listed((arrival.paths[0].name for arrival in found), "or")
            text = f"{where} could be {choices}, so its facts were not used. Write the file's whole name."
        else:
            meant = listed((f"'{a.name}'" for a in alike.get(_loosely(row.submission), [])), "or")
            text = f"{where} has no submission in the inbox." + (f" Did you mean {meant}?" if meant else "")
        joined.left_over.append(row)
        joined.notes.append(Note(text, prominent=True))
    return joined


def _index(
    arrivals: Iterable[Arrival],
    names_of: Callable[[Arrival], Iterable[str]],
    spelling: Callable[[str], object],
) -> dict[object, list[Arrival]]:
    index: dict[object, list[Arrival]] = defaultdict(list)
    for arrival in arrivals:
        for name in {spelling(name) for name in names_of(arrival)}:
            index[name].append(arrival)
    return index


def _loosely(name: str) -> str:
    """A spreadsheet drops the zeros from 0042."""
    return "".join(word.lstrip("0") for word in key_of(name))


def _settled(first: Row | None, row: Row, source: str) -> Row:
    if first is None or (first.application, first.problem) == (row.application, row.problem):
        return first or row
    problem = f"{source}: lines {first.line} and {row.line} give it different facts. Keep one."
    return replace(first, application=None, problem=problem)
