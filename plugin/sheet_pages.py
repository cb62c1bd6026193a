"""The pages of a submission's PDFs, as thumbnails."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from qgis.PyQt.QtCore import QSize, Qt, pyqtSignal
from qgis.PyQt.QtGui import QIcon, QPainter, QPixmap
from qgis.PyQt.QtWidgets import QListView, QListWidget, QListWidgetItem, QWidget

from ..core.dock.sheets import THUMBNAIL_PX, Thumbnail, draw_thumbnails
from .desk import Desk
from .jobs import Jobs
from .sheet_picture import image_of
from .widgets import Combo, column

_DRAW = "draw"
_ICON = QSize(THUMBNAIL_PX, 2 * THUMBNAIL_PX // 3)
_ROWS_TO_CHOOSE_FROM, _AHEAD = 3, 4


class SheetPages(QWidget):
    chosen = pyqtSignal(str, int)  # a file, and a page from 1
    counted = pyqtSignal(str, int)  # a file, and how many pages it has

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self.jobs = desk, Jobs(self)
        self._files: tuple[str, ...] = ()
        self._in_hand: tuple[str, int] | None = None
        self._wanted: deque[int] = deque()  # the worker takes from this, and adds to the next
        self._drawn: deque[Thumbnail] = deque()
        self._has_picture: set[int] = set()
        self.file, self.pages = Combo("The PDF to measure"), QListWidget()
        self.file.activated.connect(self._open_file)
        pages = self.pages
        pages.setAccessibleName("The pages of the PDF")
        pages.setViewMode(QListView.ViewMode.IconMode)
        pages.setMovement(QListView.Movement.Static)
        pages.setResizeMode(QListView.ResizeMode.Adjust)
        pages.setIconSize(_ICON)
        pages.setGridSize(_ICON + QSize(10, 10 + pages.fontMetrics().height()))
        pages.itemClicked.connect(self._choose)
        pages.itemActivated.connect(self._choose)
        pages.verticalScrollBar().valueChanged.connect(self._ask_for_those_in_view)
        self.jobs.changed.connect(self._take_drawn)
        self.setLayout(column(self.file, pages))

    def show_files(
        self, files: Sequence[str], in_hand: tuple[str, int] | None, is_another_plan: bool
    ) -> None:
        is_turned, self._in_hand = in_hand != self._in_hand, in_hand
        if tuple(files) != self._files or is_another_plan:
            self._files = tuple(files)
            self.file.clear()
            self.file.addItems(files)
            self.file.setVisible(len(files) > 1)
            self.file.setCurrentIndex(self._files.index(in_hand[0]) if in_hand and in_hand[0] in files else 0)
            self._open_file()
        elif in_hand and is_turned and in_hand[0] != self.file.currentText():
            self.file.setCurrentText(in_hand[0])
            self._open_file()
        self._mark()

    def _open_file(self) -> None:
        self.jobs.cancel()
        self.pages.clear()
        self._wanted, self._drawn, self._has_picture = deque(), deque(), set()
        self._mark()
        self._draw()

    def _draw(self) -> None:
        if self._files and self._desk.draft:
            wanted = self._wanted

            def next_page() -> int | None:
                with suppress(IndexError):
                    return wanted.popleft()
                return None

            work = partial(
                draw_thumbnails, self._desk.draft, self.file.currentText(), next_page, self._drawn.append
            )
            self.jobs.start(_DRAW, "", work, lambda _: self._drew(), self._desk.refuse)

    def _drew(self) -> None:
        self._take_drawn()
        self._ask_for_those_in_view()

    def _take_drawn(self) -> None:
        while self._drawn:
            drawn = self._drawn.popleft()
            if not self.pages.count():
                for number in range(1, drawn.pages + 1):
                    QListWidgetItem(_framed(None), f"Page {number}", self.pages)
                self._mark()
                self.counted.emit(self.file.currentText(), drawn.pages)
            if drawn.number:
                self._has_picture.add(drawn.number)
                self.pages.item(drawn.number - 1).setIcon(_framed(drawn))

    def _ask_for_those_in_view(self) -> None:
        pages = self.pages
        seen = [
            row
            for row in range(pages.count())
            if pages.visualItemRect(pages.item(row)).intersects(pages.rect())
        ]
        rows = range(min(seen, default=0), min(max(seen, default=0) + 1 + _AHEAD, pages.count()))
        self._wanted.clear()
        self._wanted.extend(row + 1 for row in rows if row + 1 not in self._has_picture and pages.count() > 1)
        if self._wanted and not self.jobs.has(_DRAW):
            self._draw()

    def _mark(self) -> None:
        """Once a page is chosen, one row is enough."""
        pages, in_hand = self.pages, self._in_hand
        is_here = in_hand is not None and in_hand[0] == self.file.currentText()
        rows = 1 if in_hand else min((pages.count() + 1) // 2, _ROWS_TO_CHOOSE_FROM)
        pages.setFixedHeight(max(rows, 1) * pages.gridSize().height() + 6)
        pages.setVisible(pages.count() > 1 or (pages.count() == 1 and not is_here))
        pages.setCurrentRow(in_hand[1] - 1 if in_hand and is_here else -1)

    def _choose(self, item: QListWidgetItem) -> None:
        self.chosen.emit(self.file.currentText(), self.pages.row(item) + 1)


def _framed(thumbnail: Thumbnail | None) -> QIcon:
    paper = QPixmap(2 * _ICON)
    paper.fill(Qt.GlobalColor.white)
    painter = QPainter(paper)
    if thumbnail and thumbnail.pixels is not None:
        how = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        image = image_of(thumbnail.pixels).scaled(paper.size(), *how)
        painter.drawImage((paper.width() - image.width()) // 2, (paper.height() - image.height()) // 2, image)
    painter.setPen(Qt.GlobalColor.darkGray)
    painter.drawRect(paper.rect().adjusted(1, 1, -2, -2))
    painter.end()
    return QIcon(paper)
