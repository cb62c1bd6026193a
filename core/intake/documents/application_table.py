"""The table of applications for a batch, as a clerk saves it."""

import csv
import io
import re
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path

from ...base.atomic import temporary_folder
from ...base.errors import InputError
from ...base.formatting import format_brief_list
from ...base.parsing import closest_match, similarity, snake_case
from ...base.text import MAX_TEXT_BYTES, read_text
from ...gis import vectors
from ...model.facts import FACT_SPECS, FactKind, LandUse
from ...model.notes import Note
from .. import limits
from .application import Application, parse_application, parse_fact

_KEY = "submission"
_KEY_SPELLINGS = (_KEY, "submissions", "submission_name", "submission_id")
# Taken only where no heading is one of those.
_CLERKS_KEYS = ("file", "file_name", "filename", "folder", "folder_name", "zip_file", "submittal", "plan")
_TITLE_ROWS = 50
_MISSPELLED_LIKENESS = 0.75
_MAX_WORKBOOK_BYTES = 10 * MAX_TEXT_BYTES
_FACT_COLUMNS = {
    heading.replace("_", ""): key
    for key, spec in FACT_SPECS.items()
    for heading in (snake_case(spec.label), snake_case(f"{spec.label} {spec.unit}"), key)
}
_CLERKS_HEADINGS = {
    "permit_number": "permit permit_no permit_num permit_nbr permit_id",
    "project_name": "project project_title",
    "applicant": "applicant_name",
    "parcel_number": "parcel_no parcel_num parcel_id tax_parcel",
    "site_address": "property_address project_address",
    "application_date": "date_received received date_submitted submitted date_filed date_applied app_date",
    "existing_use": "current_use existing_land_use current_land_use",
    "proposed_use": "proposed_land_use",
    "cut_cy": "cut_cubic_yards cut_cu_yds cut_yds",
    "fill_cy": "fill_cubic_yards fill_cu_yds fill_yds",
}
_CLERKS_COLUMNS = {heading: key for key, headings in _CLERKS_HEADINGS.items() for heading in headings.split()}
_DAYS_1900_TO_1904 = timedelta(1462)
# A habit that shows in one cell, and the cells that could then be read two ways.
_FOREIGN_HABITS = {
    FactKind.DATE: (
        re.compile(r"(1[3-9]|[23]\d)[/-]\d\d?[/-]\d{4}\b.*"),
        re.compile(r"0?([1-9]|1[0-2])[/-](?!0?\1[/-])0?([1-9]|1[0-2])[/-]\d+\b.*"),
    ),
    FactKind.NUMBER: (re.compile(r"[\d. ]+,\d\d?"), re.compile(r"[1-9]\d{0,2}[.,]\d{3}")),
}
_Lines = list[tuple[int, list[str]]]  # each row's number and cells
_Patterns = dict[FactKind, re.Pattern[str]]


@dataclass(frozen=True)
class ApplicationRow:
    submission: str
    line: int
    application: Application | None = None  # None where there is a problem
    problem: str | None = None
    extra_columns: Mapping[str, str] = field(default_factory=dict)  # the columns that are no fact
    unknown_uses: tuple[str, ...] = ()  # the clerk's words that the office has yet to explain


@dataclass(frozen=True)
class ApplicationTable:
    rows: tuple[ApplicationRow, ...] = ()
    notes: tuple[Note, ...] = ()

    @property
    def unknown_uses(self) -> list[str]:
        """Each once, however it is capitalized."""
        return list({snake_case(word): word for row in self.rows for word in row.unknown_uses}.values())


def read_applications(path: Path, uses: Mapping[str, LandUse] | None = None) -> ApplicationTable:
    """Read a CSV file or workbook of applications.

    A row that cannot be read carries its problem, and the rest are still read. `uses` says what the clerk's
    own words for a use mean.
    """
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path.name} is in a format that is not read. Save it as XLSX or CSV.")
    is_workbook = path.is_file() and (path.suffix.lower() in (".xlsx", ".xlsm") or zipfile.is_zipfile(path))
    sheets = _read_workbook(path) if is_workbook else _read_delimited(path)
    for spellings in (_KEY_SPELLINGS, _CLERKS_KEYS):
        if tables := [lines[at:] for lines in sheets if (at := _heading_row(lines, spellings)) is not None]:
            break
    else:
        raise InputError(f"{path.name} has no column headed '{_KEY}'. Add one with each submission's name.")
    rows: list[ApplicationRow] = []
    notes: list[Note] = []
    for (_, headings), *lines in tables:
        keys = _column_keys(headings, path.name, notes)
        lines = [(number, cells) for number, cells in lines if any(cells) and cells != headings]
        _copy_clerks_facts(keys, lines, path.name, notes)
        ambiguous = _ambiguous_patterns(keys, lines)
        for number, cells in lines:
            cells, unknown = _with_uses(keys, cells, uses or {})
            row = _read_row(keys, cells, ambiguous, f"{path.name}, line {number}", number)
            rows.append(replace(row, unknown_uses=tuple(unknown)))
        if rows and snake_case(rows[-1].submission) in ("total", "totals", "grand_total", "sum"):
            totals = rows.pop()
            notes.append(Note(f"{path.name}: line {totals.line} was taken for a row of totals and left out."))
    if nameless := format_brief_list(str(row.line) for row in rows if not row.submission):
        notes.append(Note(f"{path.name}: no submission is named on line {nameless}.", prominent=True))
    rows = _without_repeats([row for row in rows if row.submission], path.name, notes)
    return ApplicationTable(tuple(rows), tuple(dict.fromkeys(notes)))


def _read_delimited(path: Path) -> list[_Lines]:
    """The rows under whichever separator gives the most columns beside the key."""
    text = read_text(path)
    attempts = []
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        lines, start = [], 1
        try:
            for cells in reader:
                lines.append((start, [_clean_cell(cell) for cell in cells]))
                start = reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"{path.name}, line {start}: {error}. Check the quotes on that line.") from error
        for spellings in (_KEY_SPELLINGS, _CLERKS_KEYS):
            if (heading := _heading_row(lines, spellings)) is not None:
                attempts.append(((spellings is _KEY_SPELLINGS, len(lines[heading][1])), separator, lines))
    if not attempts:
        return []
    _, separator, lines = max(attempts, key=lambda attempt: attempt[0])
    try:
        list(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        if spanning := [number for number, cells in lines if any("\n" in cell for cell in cells)]:
            raise InputError(f"{path.name}, line {spanning[-1]}: a quote is not closed. Close it.") from error
    return [lines]


def _clean_cell(text: str) -> str:
    """A cell's text, without the marks by which a spreadsheet is told to keep leading zeros."""
    return re.sub(r"""^="(.*)"$|^'(\d[\d-]*)$""", r"\1\2", text.strip())


def _read_workbook(path: Path) -> list[_Lines]:
    unreadable: tuple[type[Exception], ...] = (zipfile.BadZipFile, *vectors.read_errors())
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
            limits.check_limit(unpacked, _MAX_WORKBOOK_BYTES, "unpacked bytes", path.name)
            book = archive.read("xl/workbook.xml") if "xl/workbook.xml" in archive.namelist() else b""
        with temporary_folder() as scratch:
            copy = Path(shutil.copyfile(path, scratch / "table.xlsx"))
            sheets = [vectors.read_worksheet(copy, sheet) for sheet in vectors.layer_names(copy)]
    except unreadable as error:
        advice = "Save it again as XLSX or CSV."
        raise InputError(f"{path.name} cannot be read as a workbook. {advice}") from error
    if not re.search(rb"""date1904\s*=\s*["'](1|true)""", book):
        return sheets
    return [[(number, [*map(_from_1904, cells)]) for number, cells in lines] for lines in sheets]


def _from_1904(cell: str) -> str:
    """Correct a date cell of a workbook that counts from 1904, since GDAL counts every one from 1900."""
    if match := re.fullmatch(r"(\d{4})/(\d\d)/(\d\d)( [\d:.]+)?", cell):  # as GDAL writes any date cell
        with suppress(ValueError, OverflowError):
            day = date(*map(int, match.groups()[:3])) + _DAYS_1900_TO_1904
            return f"{day:%Y/%m/%d}{cell[10:]}"
    return cell


def _heading_row(lines: _Lines, spellings: Sequence[str]) -> int | None:
    """The fullest of the first rows that have the key: a title may be the word alone."""

    def is_key(cell: str) -> bool:
        return snake_case(cell) in spellings and len(cell.strip("\"' #*:")) <= len(snake_case(cell)) + 2

    found = [index for index, (_, cells) in enumerate(lines[:_TITLE_ROWS]) if any(map(is_key, cells))]
    return max(found, key=lambda index: sum(map(bool, lines[index][1])), default=None)


def _column_keys(headings: Sequence[str], source: str, notes: list[Note]) -> list[str]:
    """For each column: the key, a fact's name, its own heading, or "" where it has none."""
    words = [snake_case(heading) for heading in headings]
    spellings = (*_KEY_SPELLINGS, *_CLERKS_KEYS)
    key_column = words.index(next(spelling for spelling in spellings if spelling in words))
    keys: list[str] = []
    for index, (heading, word) in enumerate(zip(headings, words, strict=True)):
        fact_or_heading = _FACT_COLUMNS.get(word.replace("_", ""), " ".join(heading.split()))
        key = _KEY if index == key_column else fact_or_heading
        if key in keys and (key in FACT_SPECS or key == _KEY):
            raise InputError(f"{source} has two columns for {key}. Remove one.")
        if key and key != _KEY and key not in FACT_SPECS and word not in _CLERKS_COLUMNS:
            closest = closest_match(word, FACT_SPECS)
            is_part_of_it = len(word) > 2 and word in closest and "_" in word
            if is_part_of_it or similarity(word, closest) >= _MISSPELLED_LIKENESS:
                text = f"{source}: column '{key}' is no fact and was not used. Did you mean '{closest}'?"
                notes.append(Note(text, prominent=True))
        keys.append(f"{key} ({index + 1})" if key and key in keys else key)
    return keys


def _copy_clerks_facts(keys: list[str], lines: _Lines, source: str, notes: list[Note]) -> None:
    """Copy each column such as "Permit No.", if it all reads as its fact. It also stays, for the summary."""
    copied: dict[str, int] = {}
    for index, heading in enumerate(keys):
        fact = _CLERKS_COLUMNS.get(snake_case(heading))
        if fact is None or fact in keys or fact in copied:
            continue
        try:
            for _, cells in lines if FACT_SPECS[fact].kind is not FactKind.USE else ():
                parse_fact(fact, "".join(cells[index : index + 1]))
        except ValueError:
            text = f"{source}: column '{heading}' does not all read as {fact}, and was not used."
            notes.append(Note(text, prominent=True))
        else:
            copied[fact] = index
            notes.append(Note(f"{source}: column '{heading}' was read as {fact}."))
    keys[:0] = copied
    for _, cells in lines:
        cells[:0] = ["".join(cells[index : index + 1]) for index in copied.values()]


def _with_uses(keys: list[str], cells: list[str], uses: Mapping[str, LandUse]) -> tuple[list[str], list[str]]:
    """The cells with the clerk's words made ours, and those words that could not be, which are left blank."""
    read, unknown = list(cells), []
    for index, (key, cell) in enumerate(zip(keys, cells, strict=False)):
        if key in FACT_SPECS and FACT_SPECS[key].kind is FactKind.USE:
            try:
                read[index] = uses.get(snake_case(cell)) or parse_fact(key, cell) or ""
            except ValueError:
                read[index] = ""
                unknown += [cell[:80]] if snake_case(cell) else []
    return read, list(dict.fromkeys(unknown))


def _ambiguous_patterns(keys: Sequence[str], lines: _Lines) -> _Patterns:
    """The ways of writing a value that cannot be trusted, given how other rows write theirs."""
    return {
        kind: doubtful
        for kind, (foreign, doubtful) in _FOREIGN_HABITS.items()
        for _, cells in lines
        for key, cell in zip(keys, cells, strict=False)
        if key in FACT_SPECS and FACT_SPECS[key].kind is kind and foreign.fullmatch(cell)
    }


def _read_row(keys: list[str], cells: list[str], doubts: _Patterns, where: str, line: int) -> ApplicationRow:
    named = {key: cell for key, cell in zip(keys, [*cells, *[""] * len(keys)], strict=False) if key}
    facts = {key: cell for key, cell in named.items() if key in FACT_SPECS}
    extra = {key: cell for key, cell in named.items() if key not in (_KEY, *facts)}
    row = ApplicationRow(named[_KEY], line, extra_columns=extra)
    if any(cells[len(keys) :]):
        return replace(row, problem=f"{where} has more cells than headings. Quote any cell that has a comma.")
    for key, cell in facts.items():
        # A workbook stores a cell shown as 90% as 0.9.
        if FACT_SPECS[key].unit == "%" and re.fullmatch(r"0?\.\d*[1-9]\d*|1", cell):
            choice = f"{float(cell):g}% or {100 * float(cell):g}%"
            return replace(row, problem=f"{where}: {key} could mean {choice}. Type it as a plain number.")
        if (doubtful := doubts.get(FACT_SPECS[key].kind)) and doubtful.fullmatch(cell):
            cause = "which is ambiguous, as other rows put the day first or use a decimal comma"
            advice = "Write dates as 2025-03-31 and numbers as 1234.5."
            return replace(row, problem=f"{where}: {key} is '{cell}', {cause}. {advice}")
    try:
        return replace(row, application=parse_application(facts, where))
    except InputError as error:
        return replace(row, problem=str(error))


def _without_repeats(rows: Sequence[ApplicationRow], source: str, notes: list[Note]) -> list[ApplicationRow]:
    """The first row for each submission. Repeats with different facts become its problem."""
    by_name: dict[str, list[ApplicationRow]] = defaultdict(list)
    for row in rows:
        by_name[row.submission].append(row)
    unique = []
    for first, *repeats in by_name.values():
        if repeats:
            numbers = format_brief_list(str(row.line) for row in (first, *repeats))
            text = f"{source}: '{first.submission}' is on lines {numbers}"
            if any(row.application != first.application for row in repeats):
                first = replace(first, application=None, problem=f"{text}, with different facts. Keep one.")
            notes.append(Note(f"{text}.", prominent=first.application is None))
        unique.append(first)
    return unique
