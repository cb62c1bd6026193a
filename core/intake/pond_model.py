"""A pond model's file, as a table that needs no other file."""

import csv
from collections.abc import Callable, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

from ..base.errors import InputError
from ..base.text import MOST_TOML_BYTES, read_text, read_toml
from ..base.values import snake

Beside = Callable[[str], Path | None]  # the file of that name which came with the model


def read_model_file(path: Path, name: str = "", beside: Beside | None = None) -> dict[str, Any]:
    """A rainfall table that it names is copied in."""
    name = name or path.name

    def in_its_folder(file: str) -> Path | None:
        return next((one for one in path.parent.iterdir() if one.name.casefold() == file.casefold()), None)

    table = read_toml(path, name)
    for storms in (value for key, value in table.items() if snake(key) == "storms"):
        for title, storm in storms.items() if isinstance(storms, Mapping) else ():
            for key, value in storm.items() if isinstance(storm, dict) else ():
                if snake(key) == "distribution" and isinstance(value, str) and value.lower().endswith(".csv"):
                    file = (beside or in_its_folder)(PureWindowsPath(value).name)
                    if file is None:
                        raise InputError(
                            f"{name}: storms.{title}.distribution names '{value[:80]}', which is not beside "
                            "the model. Put the two files in one folder."
                        )
                    storm[key] = table_rows(read_text(file, MOST_TOML_BYTES))
    return table


def table_rows(text: str) -> list[list[str]]:
    """The cells of a CSV file or of a spreadsheet's clipboard, less comments, blank lines and headings."""
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.lstrip().startswith("#")]
    delimiter = next((mark for mark in "\t;" if any(mark in line for line in lines)), ",")
    if delimiter == "," and all(" " in line.replace(", ", ",") for line in lines):
        rows = [line.split() for line in lines]  # as copied from a printed report
    else:
        rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter)]
    rows = [cells for row in rows if (cells := _trimmed(row))]
    while rows and not rows[0][0].lstrip("-+.")[:1].isdigit():
        del rows[0]
    return rows


def _trimmed(row: list[str]) -> list[str]:
    while row and not row[-1]:
        row = row[:-1]
    return row
