"""The submission's documents and sheets, to read beside the review and to comment on."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from uuid import uuid4

import shapely
from qgis.core import QgsProcessingUtils, QgsRectangle
from qgis.gui import QgsMapCanvas, QgsMapToolPan
from qgis.PyQt.QtCore import QPoint, QRect, Qt, QTimer
from qgis.PyQt.QtWidgets import QDialog, QSplitter, QWidget

from ...core.base.arrays import Geometries
from ...core.base.errors import InputError
from ...core.dock.sheets import copy_document, list_every_sheet, read_page
from ...core.intake.documents.forms import find_form
from ...core.intake.takeoff.pdf.document import PdfPage
from ...core.model.comments import CommentState
from ...core.model.packet import Document, DocumentKind, Packet, SheetRef
from ...processing.geometry import county_crs
from ..jobs import JobQueue
from ..map.pin_tool import PIN_COLOR, Pin, PinTool
from ..map.pointer import RubberBands
from ..map.sheet_picture import SheetRenderer
from ..session import ReviewSession
from ..widgets.controls import Label, button, open_externally
from ..widgets.layouts import column, row, widget_with
from ..widgets.section_list import SectionList
from .form_mapper import FormMapper


def _flip(shapes: Geometries) -> Geometries:
    """Between a page, whose y runs down, and the canvas."""
    return shapely.transform(shapes, lambda points: points * (1, -1))


class DocumentsWindow(QDialog):
    """Nothing here changes the review, but a comment that the reviewer saves."""

    def __init__(
        self, parent: QWidget, session: ReviewSession, write_comment: Callable[[Pin, SheetRef], object]
    ) -> None:
        super().__init__(parent, windowTitle="Documents")
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self._session, self._write_comment = session, write_comment
        self._rows: dict[str, tuple[Document, SheetRef | None]] = {}
        self._packet = Packet()
        self.page: PdfPage | None = None
        self.tree, self.canvas, self.status_label = SectionList("Documents"), QgsMapCanvas(), Label()
        self.canvas.setDestinationCrs(county_crs())  # a point stands for a foot
        self._pan_tool, self._bands = QgsMapToolPan(self.canvas), RubberBands(self.canvas)
        self.canvas.setMapTool(self._pan_tool)
        self.jobs = JobQueue(self, self._show_error)
        self.title_jobs = JobQueue(self, session.show_refusal)  # its own, so that no page waits on it
        self._lacks_titles = False
        self.renderer = SheetRenderer(self.canvas, self._show_error, self)
        self.pin_tool = PinTool(self.canvas, self._on_pinned)
        self.open_button = button("Open a copy", self._open_copy, "In your usual program for it")
        fit_button = button("Whole page", self._zoom_to_page, "The wheel zooms, and dragging moves the page")
        self.map_button = button("Match its fields…", lambda: self.map_form(self._selected_name))
        pins = (Label("Comment:"), *self.pin_tool.buttons.values())
        tools = row(fit_button, self.open_button, self.map_button, None, *pins)
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(self.tree)
        splitter.addWidget(widget_with(column(tools, self.canvas, self.status_label, stretch=self.canvas)))
        splitter.setSizes([220, 700])
        self.setLayout(column(splitter, margin=4))
        self.tree.currentItemChanged.connect(self._show_selected)
        session.shutting_down.connect(self.pin_tool.pointer.shut_down)
        session.shutting_down.connect(self.renderer.shut_down)
        session.plan_opened.connect(self._on_plan_opened)
        session.draft_changed.connect(self._list_documents)
        session.review_loaded.connect(self._draw_comments)

    @property
    def sheet(self) -> SheetRef | None:
        return self._rows.get(self.tree.current_key(), (None, None))[1]

    @property
    def _selected_name(self) -> str:
        return self._rows[self.tree.current_key()][0].name

    def show_document(self, name: str) -> None:
        self.show_sheet()
        self.tree.select(name)

    def map_form(self, name: str) -> None:
        """Ask which fact each field of that document states."""
        with self._session.showing_refusal():
            FormMapper(self.parentWidget(), self._session, self._rows[name][0]).open()

    def show_sheet(self, sheet: SheetRef | None = None) -> None:
        """Come up over the map, at that sheet, or else where it was left."""
        if not self.isVisible():
            map_ = self._session.map.canvas
            corner = map_.mapToGlobal(map_.rect().bottomRight())
            window = map_.window()
            self.setGeometry(QRect(window.mapToGlobal(QPoint(0, 60)), corner))
        self.show()
        self.raise_()
        if self._lacks_titles and (draft := self._session.draft):
            self._lacks_titles = False
            self.title_jobs.start("", "", partial(list_every_sheet, draft), self._show_titles)
        if sheet or not self.tree.currentItem():
            keys = [key for key, (_, listed) in self._rows.items() if sheet in (listed, None)]
            self.tree.select(keys[-1 if sheet else 0] if keys else "")

    def _show_error(self, error: InputError) -> None:
        self.status_label.show_text(error.in_dock)

    def _on_plan_opened(self) -> None:
        self._packet = Packet()
        self.hide()

    def _list_documents(self) -> None:
        if (packet := self._session.inspection.application.packet) == self._packet:
            return
        self._packet, self._rows = packet, {}
        self.title_jobs.cancel()
        self._lacks_titles = any(each.problem for each in packet.documents if each.kind is DocumentKind.PLAN)
        self.map_button.hide()
        self.tree.clear_rows()
        for document in packet.documents:
            pages = document.page_refs
            title = f"{document.title} \u00b7 {document.name}"
            parent = self.tree.add_row(self.tree.invisibleRootItem(), document.name, title)
            self._rows[document.name] = document, next(iter(pages), None)
            labels = {sheet.page: sheet.label for sheet in document.sheets}
            for sheet in pages if len(pages) > 1 or labels else ():
                self._rows[key := f"{document.name}/{sheet.page}"] = document, sheet
                self.tree.add_row(parent, key, labels.get(sheet.page, f"Page {sheet.page}"))
            parent.setExpanded(document.kind is DocumentKind.PLAN)
        self._show_page(None)

    def _show_titles(self, documents: list[Document]) -> None:
        labels = {(each.file, sheet.page): sheet.label for each in documents for sheet in each.sheets}
        for key, (document, sheet) in self._rows.items():
            if sheet and key != document.name and (label := labels.get((sheet.file, sheet.page))):
                self.tree.items_by_key[key].setText(0, label)

    def _show_selected(self) -> None:
        draft, (document, sheet) = self._session.draft, self._rows[self.tree.current_key()]
        self.map_button.setVisible(bool(document.fields) and not find_form(document.fields, ()))
        self.jobs.cancel()
        self._show_page(None)
        self.status_label.show_text(document.problem or ("" if sheet else "Open a copy to read it."))

        def on_done(page: PdfPage) -> None:
            if sheet == self.sheet:
                self._show_page(page)

        if draft and sheet:
            self.jobs.run(partial(read_page, draft, sheet), on_done)

    def _show_page(self, page: PdfPage | None) -> None:
        self.page = page
        self.renderer.show(page, _flip)
        self._draw_comments()
        QTimer.singleShot(0, self._zoom_to_page)  # once the window has its size

    def _zoom_to_page(self) -> None:
        if self.page:
            self.canvas.setExtent(QgsRectangle(0, -self.page.size[1], self.page.size[0], 0).buffered(8))
            self.canvas.refresh()

    def _draw_comments(self) -> None:
        saved, sheet = self._session.saved, self.page and self.sheet
        self._bands.clear()
        if self.page:
            self._bands.draw("edge", [_flip(shapely.box(0, 0, *self.page.size))], "#8b9098", 1)
        if saved and sheet:
            comments = (each for each in saved.review.comments if each.state is CommentState.OPEN)
            here = (each for each in comments if each.sheet and self._packet.find_sheet(each.sheet) == sheet)
            self._bands.draw("comments", [_flip(each.shape) for each in here if each.shape], PIN_COLOR)
        for kind_button in self.pin_tool.buttons.values():
            kind_button.setEnabled(bool(sheet))

    def _on_pinned(self, pin: Pin) -> None:
        if not self._session.saved:
            self.status_label.show_text("A comment belongs to a review. Press Review first.")
        elif self.sheet:
            self._write_comment(tuple(value * (-1) ** axis for axis, value in enumerate(pin)), self.sheet)

    def _open_copy(self) -> None:
        def on_done(copy: Path) -> None:
            if not open_externally(copy):
                self.status_label.show_text(f"No program here would open {copy}.")

        if (draft := self._session.draft) and (selected := self._rows.get(self.tree.current_key())):
            folder = Path(QgsProcessingUtils.tempFolder(), uuid4().hex[:8])  # QGIS deletes it on quitting
            self.jobs.run(partial(copy_document, draft, selected[0].file, folder), on_done)
