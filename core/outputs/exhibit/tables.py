"""A table, set to the width of a column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..tables.table import Column, Row, Table
from .items import Align, TableItemRow
from .paper import line_height_mm
from .typesetting import Typesetter

TABLE_LINE_MM = 0.12
_MOST_LINES = 6  # a longer row is cut into several, so that it can run over a page


@dataclass(frozen=True)
class TypesetTable:
    """A table with its columns sized in mm and its cells broken into lines."""

    widths: tuple[float, ...]
    aligns: tuple[Align, ...]
    padding: float
    head: tuple[TableItemRow, ...]
    groups: tuple[tuple[str, tuple[TableItemRow, ...]], ...]  # each row's mark, and it with its decisions

    def height(self, rows: Sequence[TableItemRow]) -> float:
        return sum(row.height + 2 * self.padding + TABLE_LINE_MM for row in rows)


def typeset_table(table: Table, width: float, setter: Typesetter) -> TypesetTable:
    """Fit a table to `width` mm, stacking the columns that allow it if room is short."""
    pt, padding = setter.sizes.table_pt, 0.62 * setter.sizes.weight
    gutter = 0.16 * pt  # kept clear in each column, beyond the padding
    if table.stacked and sum(_column_widths(table, setter)[1]) > width - len(table.columns) * (
        2 * padding + gutter
    ):
        table = _stack_columns(table)
    widths = _share_width(*_column_widths(table, setter), width - len(table.columns) * (2 * padding + gutter))

    def rows(
        cells: Sequence[str], bold: Sequence[bool], rooms: Sequence[float], shaded: bool
    ) -> list[TableItemRow]:
        wrapped = [
            setter.wrap(words, room, pt, heavy) for words, room, heavy in zip(cells, rooms, bold, strict=True)
        ]
        depth = max(map(len, wrapped))
        return [
            TableItemRow(
                tuple("\n".join(lines[start : start + _MOST_LINES]) for lines in wrapped),
                min(depth - start, _MOST_LINES) * line_height_mm(pt),
                tuple(bold),
                shaded,
            )
            for start in range(0, depth, _MOST_LINES)
        ]

    def group(row: Row) -> tuple[TableItemRow, ...]:
        whole = [width - 2 * padding - gutter]
        decisions = [part for words in row.decisions for part in rows([words], [False], whole, True)]
        return (*rows(row.cells, _bold_cells(row), widths, False), *decisions)

    headings = [column.heading for column in table.columns]
    return TypesetTable(
        tuple(room + gutter for room in widths),
        tuple(Align.RIGHT if column.is_numeric else Align.LEFT for column in table.columns),
        padding,
        tuple(rows(headings, [True] * len(headings), widths, True)),
        tuple((row.mark, group(row)) for row in table.rows),
    )


def _bold_cells(row: Row) -> list[bool]:
    return [row.is_total or (index == 0 and bool(row.mark)) for index in range(len(row.cells))]


def _stack_columns(table: Table) -> Table:
    def joined(words: Sequence[str]) -> tuple[str, ...]:
        return tuple("\n".join(filter(None, (words[index] for index in shared))) for shared in table.stacked)

    headings = [
        " and ".join(both.split("\n")).capitalize() for both in joined([c.heading for c in table.columns])
    ]
    columns = tuple(
        Column(heading, table.columns[shared[0]].is_numeric)
        for heading, shared in zip(headings, table.stacked, strict=True)
    )
    return Table(table.title, columns, tuple(replace(row, cells=joined(row.cells)) for row in table.rows))


def _column_widths(table: Table, setter: Typesetter) -> tuple[list[float], list[float]]:
    """For each column, the width of its longest word and of its longest line."""
    pt, least, natural = setter.sizes.table_pt, [], []
    for index, column in enumerate(table.columns):
        cells = [(column.heading, True), *((row.cells[index], _bold_cells(row)[index]) for row in table.rows)]
        least.append(max(setter.widest_word(words, pt, bold) for words, bold in cells))
        natural.append(max(setter.width(words, pt, bold) for words, bold in cells))
    return least, natural


def _share_width(least: Sequence[float], natural: Sequence[float], room: float) -> list[float]:
    """Share `room` among the columns. Where there is too little, the widest ones wrap."""
    if sum(natural) <= room:
        return [width * room / sum(natural) for width in natural]

    def capped(cap: float) -> list[float]:
        floors = [min(width, room / len(least)) for width in least] if sum(least) > room else least
        return [min(most, max(cap, floor)) for floor, most in zip(floors, natural, strict=True)]

    low, high = 0.0, room
    while high - low > 0.01:
        cap = (low + high) / 2
        low, high = (cap, high) if sum(capped(cap)) <= room else (low, cap)
    return capped(low)
