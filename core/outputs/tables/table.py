"""A table whose cells are already written out as text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace


class FlaggedText(str):
    """A cell with warnings beside it, such as "Overtopped", for a medium that can show them."""

    flags: tuple[str, ...]


def with_flags(text: str, flags: dict[str, bool | None]) -> FlaggedText:
    """The text, with those of the flags that hold."""
    cell = FlaggedText(text)
    cell.flags = tuple(flag for flag, holds in flags.items() if holds)
    return cell


@dataclass(frozen=True)
class Column:
    heading: str
    is_numeric: bool = False


@dataclass(frozen=True)
class Row:
    cells: tuple[str, ...]
    mark: str = ""  # the text of its callout on a map
    is_total: bool = False
    decisions: tuple[str, ...] = ()  # a reviewer's, each shown under it
    explanation: str = ""  # shown under it on a web page

    @property
    def flags(self) -> list[str]:
        return [flag for cell in self.cells if isinstance(cell, FlaggedText) for flag in cell.flags]


@dataclass(frozen=True)
class Table:
    title: str
    columns: tuple[Column, ...]
    rows: tuple[Row, ...]
    stacked: tuple[tuple[int, ...], ...] = ()  # the columns that share a cell where room is short

    @property
    def headings(self) -> list[str]:
        return [column.heading for column in self.columns]

    def with_stacking(self, *groups: tuple[int, ...]) -> "Table":
        return replace(self, stacked=groups)

    def select(self, *headings: str) -> "Table":
        """Its first column and those named, for a narrow medium."""
        kept = [0, *map(self.headings.index, headings)]
        rows = tuple(replace(row, cells=tuple(row.cells[index] for index in kept)) for row in self.rows)
        return Table(self.title, tuple(self.columns[index] for index in kept), rows)

    def split_by_row(self) -> list["Table"]:
        """For each row a table of headings and values, titled by its first cell, for a narrow medium."""
        return [
            numeric_table(row.cells[0], ("", ""), zip(self.headings[1:], row.cells[1:], strict=True))
            for row in self.rows
        ]


def numeric_table(
    title: str, headings: Sequence[str], rows: Iterable[Sequence[str] | Row], text_columns: int = 1
) -> Table:
    """A table whose columns after the first `text_columns` hold numbers."""
    columns = tuple(Column(heading, index >= text_columns) for index, heading in enumerate(headings))
    return Table(title, columns, tuple(row if isinstance(row, Row) else Row(tuple(row)) for row in rows))


def text_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str] | Row]) -> Table:
    return numeric_table(title, headings, rows, text_columns=len(headings))
