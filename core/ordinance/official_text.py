"""The office's own copy of the law's words: a CSV or JSON file of clause ids and text."""

import csv
import io
import json
import re
from itertools import islice
from pathlib import Path

from ..base.atomic import write_atomically
from ..base.errors import InputError
from ..base.text import read_text
from .clause import Clause, summarized_clauses
from .clause_numbers import possible_ids

LARGEST_FILE_MB = 5
_TEMPLATE = "Start from the template that `planreview ordinance --template FILE.csv` writes."
_IDS_SHOWN = 8
_MAX_TITLE_ROWS = 50


def write_official_template(path: Path) -> None:
    """A CSV with a row for each clause. Ids start with "s." so that no spreadsheet makes 14.10 into 14.1."""
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(["id", "heading", "text"])
    writer.writerows([f"s. {clause.id}", clause.heading, ""] for clause in summarized_clauses())
    write_atomically(path, table.getvalue().encode("utf-8-sig"))


def read_official_text(path: Path) -> dict[str, str]:
    """The text of each clause that has any, by id."""
    clauses = {clause.id: clause for clause in summarized_clauses()}
    texts: dict[str, str] = {}
    unknown = []
    for written_id, text in _read_rows(path):
        text = text.replace("\r\n", "\n").strip()
        if not text:
            continue
        clause_id = next((candidate for candidate in possible_ids(written_id) if candidate in clauses), None)
        if clause_id is None:
            unknown.append(f"'{written_id[:40]}'" if written_id.strip() else "a row with no id")
        elif texts.setdefault(clause_id, text) != text:
            raise InputError(f"{path.name} gives two texts for {clause_id}. Join them in one row.")
    if unknown:
        more = f" and {len(unknown) - _IDS_SHOWN} more" if len(unknown) > _IDS_SHOWN else ""
        raise InputError(
            f"{path.name} has text under ids that are not in the catalog: {', '.join(unknown[:_IDS_SHOWN])}"
            f"{more}. Correct each id, or add its text to the row of the clause that it belongs to."
        )
    if not texts:
        raise InputError(
            f"{path.name} holds no text of any clause. Fill in its text column, or take official_text out "
            "of the office file."
        )
    _refuse_misplaced_definitions(path, texts, [clause for clause in clauses.values() if clause.terms])
    return texts


def _refuse_misplaced_definitions(path: Path, texts: dict[str, str], definitions: list[Clause]) -> None:
    """Our numbers for the definitions may not be the county's, so a row keyed by theirs could misquote."""
    by_term = {term.lower(): clause for clause in definitions for term in (clause.heading, *clause.terms)}
    for clause in definitions:
        opening = re.match(r"\W*(.{1,60}?)[\"\u201d]? (?:means|refers|has the)\b", texts.get(clause.id, ""))
        defined = by_term.get(opening[1].lower(), clause) if opening else clause
        if defined is not clause:
            raise InputError(
                f"In {path.name}, {clause.id} defines '{defined.heading}', but the catalog keeps "
                f"'{clause.heading}' under that id. Its numbers may differ from the county's: "
                f"move the text to {defined.id}, and match the other definitions by their terms."
            )


def _read_rows(path: Path) -> list[tuple[str, str]]:
    if not path.is_file():
        raise InputError(f"The official text {path} is not there. Correct official_text in the office file.")
    if path.suffix.lower() not in (".json", ".csv", ".tsv", ".txt"):
        raise InputError(
            f"The official text {path.name} is neither CSV nor JSON. {_TEMPLATE} Save it as CSV."
        )
    if path.stat().st_size > LARGEST_FILE_MB * 2**20:
        raise InputError(
            f"{path.name} is over {LARGEST_FILE_MB} MB, too large to be the chapter. {_TEMPLATE}"
        )
    content = read_text(path)
    try:
        return _json_rows(content) if path.suffix.lower() == ".json" else _csv_rows(content)
    except (ValueError, csv.Error, RecursionError) as error:
        raise InputError(f"Cannot read the official text {path.name}: {error}. {_TEMPLATE}") from error


def _json_rows(content: str) -> list[tuple[str, str]]:
    entries = json.loads(content)
    if not isinstance(entries, list):
        raise ValueError('it is not a list of entries, each with an "id" and a "text"')
    for number, entry in enumerate(entries, 1):
        if not (isinstance(entry, dict) and "id" in entry and isinstance(entry.get("text", 0), str | None)):
            raise ValueError(f'entry {number} lacks an "id" or a "text"')
    return [(str(entry["id"]), entry["text"] or "") for entry in entries]


def _csv_rows(content: str) -> list[tuple[str, str]]:
    delimiter, titles, columns = _find_header(content)
    rows = list(csv.reader(io.StringIO(content, newline=""), delimiter=delimiter, strict=True))[titles + 1 :]
    column_count = max(place for place, name in enumerate(columns, 1) if name)
    for number, row in enumerate(rows, titles + 2):
        if any(cell.strip() for cell in row[column_count:]):
            raise ValueError(f"row {number} has more cells than there are columns, so put its text in quotes")
        row += [""] * (column_count - len(row))
    return [(row[columns.index("id")], row[columns.index("text")]) for row in rows]


def _find_header(content: str) -> tuple[str, int, list[str]]:
    """The delimiter, the number of title rows, and the columns' names."""
    for delimiter in ",;\t":
        rows = csv.reader(io.StringIO(content, newline=""), delimiter=delimiter)
        for titles, row in enumerate(islice(rows, _MAX_TITLE_ROWS)):
            columns = [name.strip().lower() for name in row]
            if "id" in columns and "text" in columns:
                return delimiter, titles, columns
    raise ValueError("none of its first rows names the columns id and text")
