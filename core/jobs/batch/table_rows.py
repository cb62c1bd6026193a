"""The table of applications: joining its rows to the submissions, and a clerk's own words for a use."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ...base.formatting import format_list
from ...base.parsing import snake_case
from ...intake.documents.application_table import ApplicationRow, read_applications
from ...model.facts import LandUse
from ...model.notes import Note
from ...office.editing import save_settings
from ...office.settings import load_office
from .inbox import InboxItem
from .loose_files import name_key


def match_rows(
    arrivals: Sequence[InboxItem], folders: Mapping[str, str], rows: Sequence[ApplicationRow], source: str
) -> tuple[dict[str, ApplicationRow], list[ApplicationRow], list[Note]]:
    """Match rows to submissions by the most exact spelling. A row that could mean two is given to neither.

    Returns the rows by arrival, those left over, and a note on each of those.
    """
    file_names = {a.key: {folders[a.key], *(path.name for path in a.paths)} - {a.name} for a in arrivals}
    all_names = {arrival.key: {arrival.name, *file_names[arrival.key]} for arrival in arrivals}
    matched, waiting, notes = dict[str, ApplicationRow](), list(rows), []
    ambiguous: dict[str, list[InboxItem]] = {}
    for names, spelling in ((file_names, str), (all_names, str), (all_names, name_key)):
        index = _index_by_name(arrivals, names, spelling)
        unmatched = []
        for row in waiting:
            found = index.get(spelling(row.submission), [])
            found = [arrival for arrival in found if arrival.key not in matched] or found
            if len(found) == 1:
                matched[found[0].key] = _merge_rows(matched.get(found[0].key), row, source)
            else:
                unmatched.append(row)
                ambiguous[row.submission] = found
        waiting = unmatched
    without_row = [arrival for arrival in arrivals if arrival.key not in matched]
    alike = _index_by_name(without_row, all_names, _loose_key)
    for row in waiting:
        where = f"{source}, line {row.line}: '{row.submission}'"
        if found := ambiguous[row.submission]:
            choices = format_list((arrival.paths[0].name for arrival in found), "or")
            text = f"{where} could be {choices}, so its facts were not used. Write the file's whole name."
        else:
            meant = format_list((f"'{a.name}'" for a in alike.get(_loose_key(row.submission), [])), "or")
            text = f"{where} has no submission in the inbox." + (f" Did you mean {meant}?" if meant else "")
        notes.append(Note(text, prominent=True))
    return matched, waiting, notes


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


def unknown_uses(table: Path, office_file: Path | None) -> list[str]:
    """The words for a use in a table of applications that the office has not explained."""
    return read_applications(table, load_office(office_file).uses).unknown_uses


def save_uses(office_file: Path, answers: Mapping[str, LandUse]) -> None:
    """Save in the office file what those words mean."""
    if answers:
        save_settings(office_file, {f"uses.{snake_case(word)}": use.value for word, use in answers.items()})
