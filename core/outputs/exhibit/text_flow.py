"""Flowing a sheet's words, tables and insets into columns, over as many pages as they take."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ..photos import Photo
from ..tables.table import Column, Row, Table
from .content import Block, Inset, Insets, Paragraph, ParagraphStyle
from .items import INK, SOFT_INK, TABLE_LINE_MM, Align, PhotoItem, TableItem, TableItemRow, TextItem
from .paper import MM_PER_INCH, Typesetter, line_height_mm
from .views import MapView, PageBox, engineers_scale

_SLACK_MM = 0.3  # QGIS drops a row that only just fits its frame
_MAX_LINES = 6  # a longer row is cut into several, so that it can run over a page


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

    def text_room(table: Table) -> float:
        return width - len(table.columns) * (2 * padding + gutter)

    if table.stacked and sum(_column_widths(table, setter)[1]) > text_room(table):
        table = _stack_columns(table)
    widths = _share_width(*_column_widths(table, setter), text_room(table))

    def rows(
        cells: Sequence[str], bold: Sequence[bool], rooms: Sequence[float], shaded: bool
    ) -> Iterator[TableItemRow]:
        wrapped = [setter.wrap(cell, rooms[n], pt, bold[n]) for n, cell in enumerate(cells)]
        depth = max(map(len, wrapped))
        for start in range(0, depth, _MAX_LINES):
            texts = tuple("\n".join(lines[start : start + _MAX_LINES]) for lines in wrapped)
            height = min(depth - start, _MAX_LINES) * line_height_mm(pt)
            yield TableItemRow(texts, height, tuple(bold), shaded)

    def group(row: Row) -> tuple[TableItemRow, ...]:
        whole = [width - 2 * padding - gutter]
        decisions = [part for words in row.decisions for part in rows([words], [False], whole, True)]
        return (*rows(row.cells, _bold_cells(row), widths, False), *decisions)

    return TypesetTable(
        tuple(room + gutter for room in widths),
        tuple(Align.RIGHT if column.is_numeric else Align.LEFT for column in table.columns),
        padding,
        tuple(rows(table.headings, [True] * len(widths), widths, True)),
        tuple((row.mark, group(row)) for row in table.rows),
    )


def _bold_cells(row: Row) -> list[bool]:
    return [row.is_total or (index == 0 and bool(row.mark)) for index in range(len(row.cells))]


def _stack_columns(table: Table) -> Table:
    def stack(words: Sequence[str]) -> tuple[str, ...]:
        return tuple("\n".join(filter(None, (words[index] for index in shared))) for shared in table.stacked)

    columns = tuple(
        Column(heading.replace("\n", " and ").capitalize(), table.columns[shared[0]].is_numeric)
        for heading, shared in zip(stack(table.headings), table.stacked, strict=True)
    )
    return Table(table.title, columns, tuple(replace(row, cells=stack(row.cells)) for row in table.rows))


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


@dataclass
class FlowedPage:
    """The text, tables and insets that fall on one page, and the marks of the callouts keyed to them."""

    items: list[TextItem | TableItem | PhotoItem] = field(default_factory=list)
    insets: list[tuple[Inset, MapView]] = field(default_factory=list)
    marks: set[str] = field(default_factory=set)


def flow_blocks(blocks: Sequence[Block], columns: Sequence[PageBox], setter: Typesetter) -> list[FlowedPage]:
    """Lay the blocks down the columns, starting a page whenever those are full."""
    flow = _Flow(columns, setter)
    for block in blocks:
        if isinstance(block, Paragraph):
            flow.paragraph(block)
        elif isinstance(block, Table):
            flow.table(block)
        elif isinstance(block, Photo):
            flow.photo(block)
        else:
            flow.insets(block)
    return flow.pages


class _Flow:
    def __init__(self, columns: Sequence[PageBox], setter: Typesetter) -> None:
        self.pages = [FlowedPage()]
        self._columns, self._setter, self._sizes = columns, setter, setter.sizes
        self._column_index, self._y = 0, columns[0].y
        self._gap = 2.2 * setter.sizes.weight**0.5
        self._under_heading = False

    @property
    def _column(self) -> PageBox:
        return self._columns[self._column_index % len(self._columns)]

    @property
    def _room(self) -> float:
        return self._column.bottom - self._y

    def _make_room(self, height: float) -> None:
        """Go on to the next column, unless this one has that many mm left or is empty."""
        if height > self._room and self._y > self._column.y:
            self._column_index += 1
            self._y = self._column.y
            if self._column_index % len(self._columns) == 0:
                self.pages.append(FlowedPage())

    def _take_box(self, height: float) -> PageBox:
        self._y += height
        return PageBox(self._column.x, self._y - height, self._column.width, height)

    def _add_gap(self, share: float = 1) -> None:
        self._y += share * self._gap if self._y > self._column.y else 0
        self._under_heading = False

    def _item_name(self, kind: str) -> str:
        return f"{kind} {len(self.pages[-1].items) + 1}"

    def paragraph(self, paragraph: Paragraph) -> None:
        tone, sizes = paragraph.style, self._sizes
        bold, color = tone is ParagraphStyle.HEADING, SOFT_INK if tone is ParagraphStyle.ASIDE else INK
        pt = max(sizes.table_pt - 0.5, sizes.min_pt) if tone is ParagraphStyle.ASIDE else sizes.body_pt
        padding = sizes.weight if tone is ParagraphStyle.DECISION else 0
        lines = self._setter.wrap(paragraph.text, self._column.width - 2 * padding, pt, bold)
        is_minor = tone in (ParagraphStyle.ASIDE, ParagraphStyle.DECISION)
        self._add_gap(0.25 if self._under_heading else 0.6 if is_minor else 1)
        while lines:
            kept_together = len(lines) + 3 if bold else len(lines) if len(lines) <= 5 else 3
            self._make_room(kept_together * line_height_mm(pt) + 2 * padding)
            most = max(1, int((self._room - 2 * padding) / line_height_mm(pt) + 1e-6))
            box = self._take_box(len(lines[:most]) * line_height_mm(pt) + 2 * padding)
            name, taken, lines = self._item_name("text"), lines[:most], lines[most:]
            self.pages[-1].items.append(TextItem(name, box, taken, pt, bold, color=color, padding=padding))
        self._under_heading = bold

    def table(self, table: Table) -> None:
        typeset = typeset_table(table, self._column.width, self._setter)
        self._add_gap()
        whole = typeset.height([*typeset.head, *(row for _, rows in typeset.groups for row in rows)])
        if whole < (0.45 if len(self._columns) == 1 else 0.98) * self._column.height:
            self._make_room(whole + _SLACK_MM)
        pending: list[TableItemRow] = []
        for mark, rows in typeset.groups:
            fits_a_column = typeset.height([*typeset.head, *rows]) + _SLACK_MM <= self._column.height
            for index, run in enumerate([rows] if fits_a_column else [(row,) for row in rows]):
                if typeset.height([*typeset.head, *pending, *run]) + _SLACK_MM > self._room:
                    self._add_grid(typeset, pending)
                    pending = []
                    self._make_room(self._column.height)
                pending += run
                if index == 0:
                    self.pages[-1].marks.add(mark)
        self._add_grid(typeset, pending)

    def _add_grid(self, typeset: TypesetTable, rows: Sequence[TableItemRow]) -> None:
        if rows:
            rows = (*typeset.head, *rows)
            box, pt = self._take_box(typeset.height(rows) + _SLACK_MM), self._sizes.table_pt
            name = self._item_name("table")
            grid = TableItem(name, box, typeset.widths, typeset.aligns, rows, pt, typeset.padding)
            self.pages[-1].items.append(grid)

    def photo(self, photo: Photo) -> None:
        """Lay out a photo over its caption, small enough for two to share a tall column."""
        column, caption_mm = self._column, 2 * line_height_mm(self._sizes.table_pt) + 2 * self._gap
        tallest = column.height / (2 if column.height > 8 * caption_mm else 1) - caption_mm
        height = min(column.width / photo.aspect, tallest)
        self._add_gap()
        self._make_room(height + caption_mm - self._gap)
        box = self._take_box(height)._replace(width=height * photo.aspect)
        self.pages[-1].items.append(PhotoItem(self._item_name("photo"), box, photo.image))
        self.paragraph(Paragraph(photo.caption, ParagraphStyle.ASIDE))

    def insets(self, insets: Insets) -> None:
        """Lay out enlargements, each with its words under it, or beside it where only one goes in a row."""
        pt, height, wrap = self._sizes.table_pt, self._sizes.inset_mm, self._setter.wrap
        across, share = max(1, int(self._column.width / (5.1 * pt))), 0.44
        if len(insets.members) <= 2 and across == 2 and self._room > 3 * height + 10:  # room for larger ones
            across, share, height = 1, 0.62, 1.47 * height
        for start in range(0, len(insets.members), across):
            self._add_gap(1.2)
            row = insets.members[start : start + across]
            cell = self._column.columns(across, self._gap)[0]
            map_width = cell.width if across > 1 else share * cell.width
            text_width = cell.width if across > 1 else cell.width - map_width - self._gap
            scale = engineers_scale(row[0].span_ft * MM_PER_INCH / min(height, map_width))
            scale_words = f"\nInset at 1 inch = {scale} feet"
            captions = [
                (wrap(inset.title, text_width, pt, True), wrap(inset.caption + scale_words, text_width, pt))
                for inset in row
            ]
            depth = line_height_mm(pt) * max(len(title) + len(words) for title, words in captions)
            needed = height + 0.8 + depth if across > 1 else max(height, depth)
            self._make_room(needed)
            cells = self._take_box(needed).columns(across, self._gap)
            for inset, cell, (title, words) in zip(row, cells, captions, strict=False):
                page = self.pages[-1]
                page.marks.add(inset.mark)
                view = MapView(PageBox(cell.x, cell.y, map_width, height), inset.center, scale)
                page.insets.append((inset, view))
                y = cell.y + (height + 0.8 if across > 1 else 0)
                for lines, bold in ((title, True), (words, False)):
                    box = PageBox(cell.right - text_width, y, text_width, len(lines) * line_height_mm(pt))
                    page.items.append(TextItem(self._item_name("caption"), box, lines, pt, bold))
                    y = box.bottom
