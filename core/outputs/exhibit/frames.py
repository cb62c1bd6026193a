"""The frame of a page: its title block, and the room that it leaves for the map and the tables."""

from collections.abc import Mapping
from dataclasses import dataclass

from .items import INK, SOFT_INK, Align, LayoutItem, LineItem, TextItem
from .paper import PaperSize, line_height_mm
from .views import PageBox

AREA_SLOTS = ("body", "locator", "scale")
PLACEHOLDER = "{}"
_MARGIN_MM = 10.0


@dataclass(frozen=True)
class Slot:
    """A place in a frame for one part of a sheet, and the look of any text in it."""

    box: PageBox
    pt: float = 0
    bold: bool = False
    align: Align = Align.LEFT
    color: str = INK
    pattern: str = PLACEHOLDER  # the words go in place of the braces


@dataclass(frozen=True)
class PageFrame:
    width: float
    height: float
    slots: Mapping[str, Slot]
    fixed_items: tuple[LayoutItem, ...] = ()
    template_page: int | None = None

    @property
    def is_portrait(self) -> bool:
        return self.height > self.width


def default_frames(paper: PaperSize) -> tuple[PageFrame, ...]:
    """The standard frame for each way that the paper turns."""
    long, short = paper.landscape_mm
    if paper is PaperSize.SLIDE:
        return (_slide_frame(long, short),)
    return _print_frame(paper, long, short), _print_frame(paper, short, long)


def _print_frame(paper: PaperSize, width: float, height: float) -> PageFrame:
    sizes, weight = paper.sizes, paper.sizes.weight
    page = PageBox(0, 0, width, height).inset(_MARGIN_MM, _MARGIN_MM)
    pad, tall = 1.6 * weight, 29.8 * weight
    notes_apart = page.width < 240 * weight
    notes_height = 3 * line_height_mm(sizes.min_pt) + pad if notes_apart else 0
    block = PageBox(page.x, page.bottom - tall - notes_height, page.width, tall)

    locator = PageBox(block.x, block.y, 35 * weight, tall)
    scale = PageBox(locator.right, block.y, 49 * weight**2.5, tall)
    numbers = PageBox(block.right - 21 * weight, block.y, 21 * weight, tall)
    fields_width = numbers.x - scale.right if notes_apart else 0.52 * (numbers.x - scale.right)
    fields = PageBox(numbers.x - fields_width, block.y, fields_width, tall)
    notes = PageBox(scale.right, block.y, fields.x - scale.right, tall).inset(pad, pad)
    if notes_apart:
        notes = PageBox(page.x, block.bottom + pad, page.width, notes_height - pad)
    project = PageBox(fields.x, fields.y, fields.width, 13.4 * weight)
    upper, lower = PageBox(fields.x, project.bottom, fields.width, tall - project.height).rows(2, 0)
    permit, hearing = upper.columns(2, 0)
    exhibit = numbers._replace(height=lower.y - numbers.y)
    sheet = lower._replace(x=numbers.x, width=numbers.width)

    title = PageBox(page.x, page.y, 0.56 * page.width, line_height_mm(sizes.title_pt))
    drop = 0.4 * weight
    office = PageBox(title.right, title.y + drop, page.right - title.right, title.height - drop)
    top = title.bottom + 4.5 * weight
    slots = {
        "title": Slot(title, sizes.title_pt, True),
        "office": Slot(office, sizes.min_pt + 0.5, align=Align.RIGHT, color=SOFT_INK),
        "body": Slot(PageBox(page.x, top, page.width, block.y - 3 * weight - top)),
        "locator": Slot(locator.inset(pad, pad)),
        "scale": Slot(scale.inset(pad, pad)),
        "notes": Slot(notes, sizes.min_pt),
        "project": Slot(project.inset(pad, 0.7 * weight), sizes.body_pt + 4, True),
    }
    furniture: list[LayoutItem] = []
    cells = {
        "permit": ("Permit number", permit, sizes.body_pt),
        "hearing": ("Hearing date", hearing, sizes.body_pt),
        "preparer": ("Prepared by", lower, sizes.body_pt),
        "exhibit": ("Exhibit", exhibit, 1.7 * sizes.title_pt),
        "sheet": ("Sheet", sheet, sizes.body_pt),
    }
    for name, (caption, cell, pt) in cells.items():
        inner, is_number = cell.inset(pad, 0.6 * weight), name in ("exhibit", "sheet")
        align = Align.CENTER if is_number else Align.LEFT
        above = inner._replace(height=line_height_mm(sizes.min_pt))
        furniture.append(TextItem(f"{name} caption", above, (caption,), sizes.min_pt, False, align, SOFT_INK))
        below = PageBox(inner.x, above.bottom, inner.width, inner.height - above.height)
        slots[name] = Slot(below, pt, is_number, align)

    thin = [PageBox(x, block.y, 0, tall) for x in sorted({scale.x, scale.right, fields.x, numbers.x})]
    above_preparer = PageBox(lower.x, lower.y, block.right - lower.x, 0)
    thin += [upper._replace(height=0), above_preparer, hearing._replace(width=0)]
    heavy = [PageBox(page.x, y, page.width, 0) for y in (title.bottom + 1.2 * weight, block.y, block.bottom)]
    heavy += [PageBox(x, block.y, 0, tall) for x in (block.x, block.right)]
    rules = [(box, 0.15 * weight) for box in thin] + [(box, 0.4 * weight) for box in heavy]
    furniture += [LineItem(f"rule {number}", *rule) for number, rule in enumerate(rules, 1)]
    return PageFrame(width, height, slots, tuple(furniture))


def _slide_frame(width: float, height: float) -> PageFrame:
    sizes = PaperSize.SLIDE.sizes
    page, pt = PageBox(0, 0, width, height).inset(8, 5), sizes.body_pt
    line = line_height_mm(pt)
    title = PageBox(page.x, page.y, 205, line_height_mm(sizes.title_pt))
    project = PageBox(page.x, title.bottom, 208, line)
    foot = PageBox(page.x, page.bottom - 3 * line, page.width, 3 * line)
    sheet = PageBox(page.right - 52, title.bottom - line - 0.6, 52, line)
    exhibit = PageBox(title.right, sheet.y, sheet.x - title.right, line)
    permit = PageBox(project.right, project.y, page.right - project.right, line)
    hearing = PageBox(foot.x + 116, foot.y, 90, line)
    preparer = PageBox(hearing.right, foot.y, foot.right - hearing.right, line)
    notes = PageBox(hearing.x, hearing.bottom, foot.right - hearing.x, 2 * line)
    top = project.bottom + 2
    slots = {
        "title": Slot(title, sizes.title_pt, True),
        "project": Slot(project, pt),
        "exhibit": Slot(exhibit, pt, True, Align.RIGHT, pattern="Exhibit {}"),
        "sheet": Slot(sheet, pt, align=Align.RIGHT, pattern="Sheet {}"),
        "permit": Slot(permit, pt, align=Align.RIGHT, pattern="Permit: {}"),
        "body": Slot(PageBox(page.x, top, page.width, foot.y - 3.5 - top)),
        "locator": Slot(PageBox(foot.x, foot.y, 30, foot.height)),
        "scale": Slot(PageBox(foot.x + 33, foot.y, 79, foot.height)),
        "hearing": Slot(hearing, pt, pattern="Hearing: {}"),
        "preparer": Slot(preparer, pt, align=Align.RIGHT, pattern="By: {}"),
        "notes": Slot(notes, pt, color=SOFT_INK),
    }
    rule = LineItem("rule 1", PageBox(page.x, foot.y - 1.5, page.width, 0), 0.5)
    return PageFrame(width, height, slots, (rule,))
