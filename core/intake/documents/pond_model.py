"""A pond model's file, as a table that needs no other file."""

import csv
import json
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from ...base.errors import InputError
from ...base.formatting import format_list
from ...base.parsing import snake_case
from ...base.text import MAX_TOML_BYTES, read_text, read_toml
from ...model.ponds import POND_MODEL, UNREADABLE_KEY
from ..files import read_head

Table = dict[str, Any]

_MODEL_TABLE = re.compile(rb"(?im)^(\xef\xbb\xbf)?[ \t]*\[[ \t]*(ponds|subcatchments)\b")


def is_pond_model(name: str, path: Path) -> bool:
    """Whether a TOML file is a pond model: by its tables, or else by a name such as ponds.toml."""
    has_tables = _MODEL_TABLE.search(read_head(path, MAX_TOML_BYTES).replace(b"\0", b"").lstrip(b"\xff\xfe"))
    return bool(has_tables) or snake_case(PurePosixPath(name).name.partition(".")[0]) in ("ponds", POND_MODEL)


def read_submitted_model(files: Mapping[str, Path], in_application: Mapping[str, Any] | None) -> Table:
    """The applicant's model. A fault is kept under UNREADABLE_KEY, as a finding that stops no review."""
    try:
        first, *others = (json_safe_table(read_toml(path, name)) for name, path in files.items())
    except InputError as refusal:
        return {UNREADABLE_KEY: str(refusal)}
    if any(other != first for other in (*others, in_application or first)):
        sent = format_list([*files, "the application"] if in_application else files)
        return {UNREADABLE_KEY: f"More than one model was sent, and they differ: {sent}. Keep one."}
    return first or {UNREADABLE_KEY: f"{format_list(files)} is empty. Add the subcatchments and ponds."}


def json_safe_table(table: Mapping[str, Any]) -> Table:
    """The table as it will come back from a saved review, which can hold no date or infinity."""
    return json.loads(json.dumps(table, default=str), parse_constant=str)


def read_model_file(path: Path) -> Table:
    """A model file's table, with any rainfall CSV that it names copied in."""
    table = read_toml(path)
    for storms in (value for key, value in table.items() if snake_case(key) == "storms"):
        for title, storm in storms.items() if isinstance(storms, Mapping) else ():
            for key, value in storm.items() if isinstance(storm, dict) else ():
                is_csv = isinstance(value, str) and value.lower().endswith(".csv")
                if is_csv and snake_case(key) == "distribution":
                    storm[key] = _read_rainfall_csv(path, title, PureWindowsPath(value).name)
    return table


def _read_rainfall_csv(model: Path, storm: str, name: str) -> list[list[str]]:
    for file in model.parent.iterdir():
        if file.name.casefold() == name.casefold():
            return parse_table_text(read_text(file, MAX_TOML_BYTES))
    fault = f"storms.{storm}.distribution names '{name[:80]}', which is not beside the model"
    raise InputError(f"{model.name}: {fault}. Put the two files in one folder.")


def parse_table_text(text: str) -> list[list[str]]:
    """The cells of a CSV file or of a spreadsheet's clipboard, less comments, blank lines and headings."""
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.lstrip().startswith("#")]
    delimiter = next((separator for separator in "\t;" if any(separator in line for line in lines)), ",")
    if delimiter == "," and all(" " in line.replace(", ", ",") for line in lines):
        rows = [line.split() for line in lines]  # as copied from a printed report
    else:
        rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter)]
    for row in rows:
        while row and not row[-1]:
            row.pop()
    rows = [row for row in rows if row]
    while rows and not rows[0][0].lstrip("-+.")[:1].isdigit():
        del rows[0]
    return rows
