"""An office's template: a layout whose items, named by id, say where each part of a sheet goes."""

from dataclasses import dataclass, replace
from pathlib import Path

from qgis.core import (
    QgsFillSymbol,
    QgsLayoutItem,
    QgsLayoutItemLabel,
    QgsLayoutItemPage,
    QgsLayoutItemShape,
    QgsLayoutPoint,
    QgsPathResolver,
    QgsPrintLayout,
    QgsProject,
    QgsReadWriteContext,
)
from qgis.PyQt.QtXml import QDomDocument

from ...core.base.atomic import stage_file
from ...core.base.errors import InputError
from ...core.base.formatting import format_list
from ...core.outputs.exhibit.frames import AREA_SLOTS, PLACEHOLDER, PageFrame, Slot, default_frames
from ...core.outputs.exhibit.items import Align, LayoutPage, TextItem
from ...core.outputs.exhibit.paper import PaperSize
from ...core.outputs.exhibit.views import PageBox
from .layers import LayoutLayers, default_font_family
from .layout import QT_ALIGNMENTS, LayoutBuilder, new_layout

_TEXT_SLOTS = ("title", "project", "permit", "exhibit", "sheet", "hearing", "preparer", "notes")
_SLOTS = (*AREA_SLOTS, *_TEXT_SLOTS, "office")  # the last may be left out
_REMEDY = (
    "Start from the standard one: run 'Save the exhibit template', or planreview exhibit --save-template."
)
_MAX_BYTES = 50 * 2**20


@dataclass(frozen=True)
class LayoutTemplate:
    path: Path
    xml: bytes
    frames: tuple[PageFrame, ...]
    family: str


def read_template(path: Path, paper: PaperSize) -> LayoutTemplate:
    """Read an office's .qpt, refusing one that lacks a slot or has too little room for the paper's type."""
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"The template {path} is over {_MAX_BYTES >> 20} MB. {_REMEDY}")
        xml = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the template {path}: {error.strerror}. Check the path.") from error
    project = QgsProject()
    layout = _load_layout(path, xml, project)
    frames, family = [], ""
    for index, page in enumerate(layout.pageCollection().pages()):
        items = {item.id(): item for item in _items_on(layout, index) if item.id() in _SLOTS}
        missing = [name for name in AREA_SLOTS if name not in items]
        missing += [name for name in _TEXT_SLOTS if not isinstance(items.get(name), QgsLayoutItemLabel)]
        where = f"{index + 1} of {path.name}"
        if missing:
            raise InputError(f"Page {where} lacks the items {format_list(missing)}. {_REMEDY}")
        slots = {name: _read_slot(item) for name, item in items.items()}
        _check_room(slots, paper, f"page {where}")
        frames.append(PageFrame(page.rect().width(), page.rect().height(), slots, template_page=index))
        family = family or items["project"].textFormat().font().family()
    return LayoutTemplate(path, xml, tuple(frames), family)


def _check_room(slots: dict[str, Slot], paper: PaperSize, where: str) -> None:
    usual = default_frames(paper)[0].slots
    least = {name: (0.8 * usual[name].box.width, 0.8 * usual[name].box.height) for name in AREA_SLOTS}
    least["body"] = (1.6 * paper.sizes.column_mm, 120)
    for name, (width, height) in least.items():
        if slots[name].box.width < width or slots[name].box.height < height:
            raise InputError(
                f"On {where}, '{name}' is too small for the type of '{paper}'. Make it at least "
                f"{width:.0f} by {height:.0f} mm, or choose the paper that the template was made for."
            )


def copy_template_items(template: LayoutTemplate, index: int, builder: LayoutBuilder) -> None:
    """Copy all but the slots from a page of the template to the page being built."""
    source = _load_layout(template.path, template.xml, builder.layout.project())
    document, context = QDomDocument(), _read_write_context(template.path)
    holder = document.createElement("Items")
    for item in _items_on(source, index):
        if item.id() not in _SLOTS:
            item.attemptMove(item.pagePositionWithUnits(), page=0)
            item.writeXml(holder, document, context)
    written = holder.elementsByTagName("LayoutItem")
    for position in range(written.count()):
        written.at(position).toElement().removeAttribute("uuid")
    for item in builder.layout.addItemsFromXml(holder, document, context):
        place = item.positionWithUnits()
        item.attemptMove(QgsLayoutPoint(place.x(), place.y(), place.units()), page=builder.page_index)
        builder.add_on_top(item, item.id() or "template")


def write_default_template(path: Path, paper: PaperSize = PaperSize.LETTER) -> None:
    """Save the standard frame as a .qpt to edit, with a page for each way that the paper turns."""
    if path.suffix.lower() != ".qpt":
        raise InputError(f"A template cannot be written as '{path.name}'. End the name in .qpt.")
    project, family = QgsProject(), default_font_family()
    layout = new_layout(project)
    builder = LayoutBuilder(layout, family, LayoutLayers(family, paper.sizes, None), numbered=False)
    outline = {"style": "no", "outline_color": "#8d949e", "outline_style": "dash"}
    for frame in default_frames(paper):
        builder.add_page(LayoutPage(frame.width, frame.height, ()))
        builder.add_items(frame.fixed_items)
        for name, slot in frame.slots.items():
            if name in AREA_SLOTS:
                shape = QgsLayoutItemShape(layout)
                shape.setSymbol(QgsFillSymbol.createSimple(outline))
                builder.place(shape, name, slot.box)
            else:
                words = (slot.pattern.replace(PLACEHOLDER, f"{{{name}}}"),)
                text = TextItem(name, slot.box, words, slot.pt, slot.bold, slot.align, slot.color)
                builder.add_items([text])
    with stage_file(path) as draft:
        if not layout.saveAsTemplate(str(draft), QgsReadWriteContext()):
            raise OSError("QGIS could not save the template")


def _read_write_context(path: Path) -> QgsReadWriteContext:
    context = QgsReadWriteContext()
    context.setPathResolver(QgsPathResolver(str(path.absolute())))
    return context


def _load_layout(path: Path, xml: bytes, project: QgsProject) -> QgsPrintLayout:
    document, layout = QDomDocument(), QgsPrintLayout(project)
    document.setContent(xml)
    is_layout = document.documentElement().tagName() == "Layout"
    if not is_layout or not layout.loadFromTemplate(document, _read_write_context(path))[1]:
        raise InputError(f"{path} is not a QGIS layout template. {_REMEDY}")
    if not layout.pageCollection().pageCount():
        raise InputError(f"The template {path} has no page. {_REMEDY}")
    return layout


def _items_on(layout: QgsPrintLayout, index: int) -> list[QgsLayoutItem]:
    items = layout.pageCollection().itemsOnPage(index)
    return sorted((i for i in items if not isinstance(i, QgsLayoutItemPage)), key=lambda item: item.zValue())


def _read_slot(item: QgsLayoutItem) -> Slot:
    slot = Slot(PageBox(item.pagePos().x(), item.pagePos().y(), item.rect().width(), item.rect().height()))
    if not isinstance(item, QgsLayoutItemLabel):
        return slot
    form, blank = item.textFormat(), f"{{{item.id()}}}"
    return replace(
        slot,
        pt=form.size(),
        bold=form.font().bold() or form.forcedBold(),
        align=next((ours for ours, qt in QT_ALIGNMENTS.items() if qt == item.hAlign()), Align.LEFT),
        color=form.color().name(),
        pattern=item.text().replace(blank, PLACEHOLDER) if blank in item.text() else PLACEHOLDER,
    )
