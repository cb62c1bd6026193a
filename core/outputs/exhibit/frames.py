"""The frame of a page: its title block, and the room that it leaves for the map and the tables."""

from collections.abc import Mapping
from dataclasses import dataclass

from .items import INK, SOFT_INK, Align, Item, Rule, Text
from .paper import Paper, line_mm
from .scales import Box

AREA_SLOTS = ("body", "locator", "scale")
TEXT_SLOTS = ("title", "project", "permit", "exhibit", "sheet", "hearing", "preparer", "notes")
OPTIONAL_SLOTS = ("office",)
BLANK = "{}"
_MARGIN_MM = 10.0


@dataclass(frozen=True)
class Slot:
    """A place in a frame for one part of a sheet, and the look of any text in it."""

    box: Box
    pt: float = 0
    bold: bool = False
    align: Align = Align.LEFT
    colour: str = INK
    pattern: str = BLANK  # the words go in place of the braces


@dataclass(frozen=True)
class Frame:
    width: float
    height: float
    slots: Mapping[str, Slot]
    furniture: tuple[Item, ...] = ()
    template_page: int | None = None

    @property
    def is_upright(self) -> bool:
        return self.height > self.width


def default_frames(paper: Paper) -> tuple[Frame, ...]:
    """The standard frame for each way that the paper turns."""
    long, short = paper.landscape_mm
    if paper is Paper.SLIDE:
        return (_slide_frame(long, short),)
    return _print_frame(paper, long, short), _print_frame(paper, short, long)


def _print_frame(paper: Paper, width: float, height: float) -> Frame:
    sizes, weight = paper.sizes, paper.sizes.weight
    page = Box(0, 0, width, height).inset(_MARGIN_MM, _MARGIN_MM)
    pad, tall = 1.6 * weight, 29.8 * weight
    notes_apart = page.width < 240 * weight
    notes_height = 3 * line_mm(sizes.least_pt) + pad if notes_apart else 0
    block = Box(page.x, page.bottom - tall - notes_height, page.width, tall)

    locator = Box(block.x, block.y, 35 * weight, tall)
    scale = Box(locator.right, block.y, 49 * weight**2.5, tall)
    numbers = Box(block.right - 21 * weight, block.y, 21 * weight, tall)
    fields_width = numbers.x - scale.right if notes_apart else 0.52 * (numbers.x - scale.right)
    fields = Box(numbers.x - fields_width, block.y, fields_width, tall)
    notes = Box(scale.right, block.y, fields.x - scale.right, tall).inset(pad, pad)
    if notes_apart:
        notes = Box(page.x, block.bottom + pad, page.width, notes_height - pad)
    project = Box(fields.x, fields.y, fields.width, 13.4 * weight)
    upper, lower = Box(fields.x, project.bottom, fields.width, tall - project.height).rows(2, 0)
    permit, hearing = upper.columns(2, 0)
    exhibit, sheet = (
        Box(numbers.x, numbers.y, numbers.width, lower.y - numbers.y),
        lower._replace(x=numbers.x),
    )
    sheet = sheet._replace(width=numbers.width)

    title = Box(page.x, page.y, 0.56 * page.width, line_mm(sizes.title_pt))
    office = Box(title.right, title.y + 0.4 * weight, page.right - title.right, title.height - 0.4 * weight)
    top = title.bottom + 4.5 * weight
    slots = {
        "title": Slot(title, sizes.title_pt, True),
        "office": Slot(office, sizes.least_pt + 0.5, align=Align.RIGHT, colour=SOFT_INK),
        "body": Slot(Box(page.x, top, page.width, block.y - 3 * weight - top)),
        "locator": Slot(locator.inset(pad, pad)),
        "scale": Slot(scale.inset(pad, pad)),
        "notes": Slot(notes, sizes.least_pt),
        "project": Slot(project.inset(pad, 0.7 * weight), sizes.body_pt + 4, True),
    }
    furniture: list[Item] = []
    cells = {
        "permit": ("Permit number", permit, sizes.body_pt),
        "hearing": ("Hearing date", hearing, sizes.body_pt),
        "preparer": ("Prepared by", lower, sizes.body_pt),
        "exhibit": ("Exhibit", exhibit, 1.7 * sizes.title_pt),
        "sheet": ("Sheet", sheet, sizes.body_pt),
    }
    for name, (caption, cell, pt) in cells.items():
        inner, is_number = cell.inset(pad, 0.6 * weight), name in ("exhibit", "sheet")
        align = Align.CENTRE if is_number else Align.LEFT
        above = inner._replace(height=line_mm(sizes.least_pt))
        furniture.append(Text(f"{name} caption", above, (caption,), sizes.least_pt, False, align, SOFT_INK))
        below = Box(inner.x, above.bottom, inner.width, inner.height - above.height)
        slots[name] = Slot(below, pt, is_number, align)

    thin = [Box(x, block.y, 0, tall) for x in sorted({scale.x, scale.right, fields.x, numbers.x})]
    thin += [
        upper._replace(height=0),
        Box(lower.x, lower.y, block.right - lower.x, 0),
        hearing._replace(width=0),
    ]
    heavy = [Box(page.x, y, page.width, 0) for y in (title.bottom + 1.2 * weight, block.y, block.bottom)]
    heavy += [Box(x, block.y, 0, tall) for x in (block.x, block.right)]
    rules = [(box, 0.15 * weight) for box in thin] + [(box, 0.4 * weight) for box in heavy]
    furniture += [Rule(f"rule {number}", *rule) for number, rule in enumerate(rules, 1)]
    return Frame(width, height, slots, tuple(furniture))


def _slide_frame(width: float, height: float) -> Frame:
    sizes = Paper.SLIDE.sizes
    page, pt = Box(0, 0, width, height).inset(8, 5), sizes.body_pt
    line = line_mm(pt)
    title = Box(page.x, page.y, 205, line_mm(sizes.title_pt))
    project = Box(page.x, title.bottom, 208, line)
    foot = Box(page.x, page.bottom - 3 * line, page.width, 3 * line)
    sheet = Box(page.right - 52, title.bottom - line - 0.6, 52, line)
    exhibit = Box(title.right, sheet.y, sheet.x - title.right, line)
    permit = Box(project.right, project.y, page.right - project.right, line)
    hearing = Box(foot.x + 116, foot.y, 90, line)
    preparer = Box(hearing.right, foot.y, foot.right - hearing.right, line)
    top = project.bottom + 2
    slots = {
        "title": Slot(title, sizes.title_pt, True),
        "project": Slot(project, pt),
        "exhibit": Slot(exhibit, pt, True, Align.RIGHT, pattern="Exhibit {}"),
        "sheet": Slot(sheet, pt, align=Align.RIGHT, pattern="Sheet {}"),
        "permit": Slot(permit, pt, align=Align.RIGHT, pattern="Permit: {}"),
        "body": Slot(Box(page.x, top, page.width, foot.y - 3.5 - top)),
        "locator": Slot(Box(foot.x, foot.y, 30, foot.height)),
        "scale": Slot(Box(foot.x + 33, foot.y, 79, foot.height)),
        "hearing": Slot(hearing, pt, pattern="Hearing: {}"),
        "preparer": Slot(preparer, pt, align=Align.RIGHT, pattern="By: {}"),
        "notes": Slot(Box(hearing.x, hearing.bottom, foot.right - hearing.x, 2 * line), pt, colour=SOFT_INK),
    }
    return Frame(width, height, slots, (Rule("rule 1", Box(page.x, foot.y - 1.5, page.width, 0), 0.5),))
