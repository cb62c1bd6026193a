"""A packet: several reviews' exhibits, after a contents page."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...base.formatting import DISCLAIMER_ENDING, format_count, format_date
from ...model.findings import FindingGroup
from ...model.review import Review
from ..tables.table import Column, Row, Table
from .content import TitleBlockFields
from .items import SOFT_INK, Align, LayoutItem, LayoutPage, LineItem, TextItem
from .paper import PaperSize, Typesetter, line_height_mm, shorten
from .text_flow import flow_blocks
from .views import PageBox

PACKET_TITLE = "Hearing packet: contents"
_MAX_NAME_LETTERS = 140
ContentsEntry = tuple[str, Review, int]  # an exhibit's number, its review and how many pages it takes


def exhibit_numbers(first: str, count: int) -> list[str]:
    """Numbers that count on from the first: 7, 8, 9; B-1, B-2; or, from B alone, B-1, B-2."""
    if count == 1:
        return [first]
    match = re.fullmatch(r"(.*?)([0-9]{1,6})", first)
    stem, digits = match.groups() if match else (f"{first}-", "1")
    return [f"{stem}{int(digits) + step:0{len(digits)}}" for step in range(count)]


def _contents_table(entries: Sequence[ContentsEntry], first_page: int) -> Table:
    rows, page = [], first_page
    for number, review, pages in entries:
        name = shorten(review.title, _MAX_NAME_LETTERS)
        permits = (review.permits[key].label for key in ("erosion", "stormwater"))
        attention = str(len(review.group(FindingGroup.ATTENTION)))
        span = f"{page} to {page + pages - 1}" if pages > 1 else str(page)
        permit = str(review.facts.permit_number or "")
        rows.append(Row((number, name, permit, *permits, attention, span), number))
        page += pages
    words = ("Exhibit", "Project", "Permit number", "Erosion\npermit", "Stormwater\npermit")
    columns = (*map(Column, words), Column("Needs\nattention", True), Column("Pages", True))
    return Table("Contents", columns, tuple(rows))


def contents_pages(
    entries: Sequence[ContentsEntry], fields: TitleBlockFields, paper: PaperSize, setter: Typesetter
) -> list[LayoutPage]:
    sizes = setter.sizes
    if paper is not PaperSize.SLIDE:  # a page with no map has room for larger type
        body_pt, table_pt = sizes.body_pt + 1.5, sizes.table_pt + 1.5
        sizes = replace(sizes, body_pt=body_pt, table_pt=table_pt, weight=2 * sizes.weight)
        setter = replace(setter, sizes=sizes)
    width, height = paper.landscape_mm if paper is PaperSize.SLIDE else paper.landscape_mm[::-1]
    room = PageBox(0, 0, width, height).inset(14, 12)
    title = room._replace(height=line_height_mm(sizes.title_pt))
    about = [format_count(len(entries), "exhibit") + "."]
    about += [f"Hearing of {format_date(fields.hearing)}."] if fields.hearing else []
    about += [f"Prepared by {name}."] if (name := fields.preparer or fields.office) else []
    about.append(f"Each review {DISCLAIMER_ENDING}")
    lines, pt = setter.fit(" ".join(about), room.width, 3 * line_height_mm(sizes.body_pt), sizes.body_pt)
    lead = PageBox(room.x, title.bottom + 4, room.width, len(lines) * line_height_mm(pt))
    column = PageBox(room.x, lead.bottom + 4, room.width, room.bottom - lead.bottom - 4)
    head: tuple[LayoutItem, ...] = (
        TextItem("title", title, (PACKET_TITLE,), sizes.title_pt, True),
        LineItem("rule", PageBox(room.x, title.bottom + 1.5, room.width, 0), 0.4 * paper.sizes.weight),
        TextItem("about", lead, lines, pt, color=SOFT_INK),
    )
    count = 1
    while len(pages := flow_blocks([_contents_table(entries, count + 1)], [column], setter)) > count:
        count = len(pages)
    return [LayoutPage(width, height, (*head, *page.items), title=PACKET_TITLE) for page in pages]


def with_page_number(page: LayoutPage, number: int, total: int, paper: PaperSize) -> LayoutPage:
    """The page with its number in the bottom margin. A slide gets none: its viewer counts the pages."""
    if paper is PaperSize.SLIDE:
        return page
    pt, lines = paper.sizes.min_pt, (f"Packet page {number} of {total}",)
    box = PageBox(10, page.height - 8.8, page.width - 20, line_height_mm(pt))
    footer = TextItem("page", box, lines, pt, align=Align.RIGHT, color=SOFT_INK)
    return replace(page, items=(*page.items, footer))
