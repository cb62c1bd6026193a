"""The pages of a submission's PDFs, as thumbnails."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from qgis.PyQt.QtCore import QSize, Qt, pyqtSignal
from qgis.PyQt.QtGui import QIcon, QPainter, QPixmap
from qgis.PyQt.QtWidgets import QListView, QListWidget, QListWidgetItem, QWidget

from ...core.dock.sheets import THUMBNAIL_PX, Thumbnail, draw_thumbnails
from ...core.model.packet import DocumentKind
from ..jobs import JobQueue
from ..map.sheet_picture import to_qimage
from ..session import ReviewSession
from ..widgets.controls import ComboBox, plain_tooltip
from ..widgets.layouts import column

_DRAW_JOB = "draw"
_ICON_SIZE = QSize(THUMBNAIL_PX, 2 * THUMBNAIL_PX // 3)
_MAX_ROWS, _PAGES_AHEAD = 3, 4


class PageChooser(QWidget):
    page_chosen = pyqtSignal(str, int)  # a file, and a page from 1
    pages_counted = pyqtSignal(str, int)  # a file, and how many pages it has

    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session, self.jobs = session, JobQueue(self, session.show_refusal)
        self._files: tuple[str, ...] = ()
        self._current_page: tuple[str, int] | None = None
        self._pages_to_draw: deque[int] = deque()  # the worker takes from this, and adds to the next
        self._finished: deque[Thumbnail] = deque()
        self._has_picture: set[int] = set()
        self.file_combo = ComboBox("The PDF to measure")
        self.file_combo.activated.connect(self._open_file)
        self.page_list = pages = QListWidget(accessibleName="The pages of the PDF")
        pages.setViewMode(QListView.ViewMode.IconMode)
        pages.setMovement(QListView.Movement.Static)
        pages.setResizeMode(QListView.ResizeMode.Adjust)
        pages.itemClicked.connect(self._on_item_chosen)
        pages.itemActivated.connect(self._on_item_chosen)
        pages.verticalScrollBar().valueChanged.connect(self._queue_visible_pages)
        self.jobs.changed.connect(self._show_finished)
        self.setLayout(column(self.file_combo, pages))

    def show_files(self, files: Sequence[str], current: tuple[str, int] | None, is_new_plan: bool) -> None:
        """List those PDFs, and select the current page, which is a file and a number from 1."""
        is_another_page, self._current_page = current != self._current_page, current
        documents = self._session.inspection.application.packet.documents
        plans = {each.file for each in documents if each.kind is DocumentKind.PLAN}
        maybe = {each.file for each in documents if each.kind.may_be_plan}
        files = sorted(files, key=lambda file: (file not in plans, file not in maybe))
        if tuple(files) != self._files or is_new_plan:
            self._files = tuple(files)
            index = files.index(current[0]) if current and current[0] in files else 0
            self.file_combo.set_texts(files, index)
            self.file_combo.setVisible(len(files) > 1)
            self._open_file()
        elif current and is_another_page and current[0] != self.file_combo.currentText():
            self.file_combo.setCurrentText(current[0])
            self._open_file()
        self._select_current_page()

    def _open_file(self) -> None:
        self.jobs.cancel()
        self.page_list.clear()
        self._pages_to_draw, self._finished, self._has_picture = deque(), deque(), set()
        self._select_current_page()
        self._start_drawing()

    def _start_drawing(self) -> None:
        if self._files and self._session.draft:
            wanted = self._pages_to_draw

            def next_page() -> int | None:
                with suppress(IndexError):
                    return wanted.popleft()
                return None

            file, show = self.file_combo.currentText(), self._finished.append
            work = partial(draw_thumbnails, self._session.draft, file, next_page, show)
            self.jobs.start(_DRAW_JOB, "", work, self._on_drawing_done)

    def _on_drawing_done(self, _: None) -> None:
        self._show_finished()
        self._queue_visible_pages()

    def _show_finished(self) -> None:
        while self._finished:
            thumbnail = self._finished.popleft()
            if not self.page_list.count():
                labels = self._page_labels()
                for number in range(1, thumbnail.pages + 1):
                    label = labels.get(number, f"Page {number}")
                    QListWidgetItem(_page_icon(None), label, self.page_list).setToolTip(plain_tooltip(label))
                self._select_current_page()
                self.pages_counted.emit(self.file_combo.currentText(), thumbnail.pages)
            if thumbnail.number:
                self._has_picture.add(thumbnail.number)
                self.page_list.item(thumbnail.number - 1).setIcon(_page_icon(thumbnail))

    def _page_labels(self) -> dict[int, str]:
        """Each sheet's own title, and for a page that is no plan what it is."""
        labels: dict[int, str] = {}
        for each in self._session.inspection.application.packet.documents:
            if each.file == self.file_combo.currentText():
                labels |= {ref.page: each.kind.label for ref in each.page_refs if not each.kind.may_be_plan}
                labels |= {sheet.page: sheet.label for sheet in each.sheets}
        return labels

    def _queue_visible_pages(self) -> None:
        pages, count = self.page_list, self.page_list.count()
        visible = [
            row for row in range(count) if pages.visualItemRect(pages.item(row)).intersects(pages.rect())
        ]
        rows = range(min(visible, default=0), min(max(visible, default=0) + 1 + _PAGES_AHEAD, count))
        self._pages_to_draw.clear()
        self._pages_to_draw.extend(row + 1 for row in rows if row + 1 not in self._has_picture and count > 1)
        if self._pages_to_draw and not self.jobs.has(_DRAW_JOB):
            self._start_drawing()

    def _select_current_page(self) -> None:
        """Select the current page, and size the list. Once a page is chosen, one low row is enough."""
        pages, current = self.page_list, self._current_page
        is_here = current is not None and current[0] == self.file_combo.currentText()
        rows = 1 if current else min((pages.count() + 1) // 2, _MAX_ROWS)
        pages.setIconSize(icon := _ICON_SIZE / 3 if current else _ICON_SIZE)
        pages.setGridSize(QSize(THUMBNAIL_PX, icon.height() + pages.fontMetrics().height()) + QSize(10, 4))
        pages.setFixedHeight(max(rows, 1) * pages.gridSize().height() + 6)
        pages.setVisible(pages.count() > 1 or (pages.count() == 1 and not is_here))
        pages.setCurrentRow(current[1] - 1 if current and is_here else -1)

    def _on_item_chosen(self, item: QListWidgetItem) -> None:
        self.page_chosen.emit(self.file_combo.currentText(), self.page_list.row(item) + 1)


def _page_icon(thumbnail: Thumbnail | None) -> QIcon:
    paper = QPixmap(2 * _ICON_SIZE)
    paper.fill(Qt.GlobalColor.white)
    painter = QPainter(paper)
    if thumbnail and thumbnail.pixels is not None:
        how = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        image = to_qimage(thumbnail.pixels).scaled(paper.size(), *how)
        painter.drawImage((paper.width() - image.width()) // 2, (paper.height() - image.height()) // 2, image)
    painter.setPen(Qt.GlobalColor.darkGray)
    painter.drawRect(paper.rect().adjusted(1, 1, -2, -2))
    painter.end()
    return QIcon(paper)
