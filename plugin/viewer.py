"""The ordinance viewer: contents, search, and every cross-reference and defined term as a link."""

import html
from collections.abc import Callable
from functools import partial
from pathlib import Path

from qgis.PyQt.QtCore import QMimeData, Qt, QUrl
from qgis.PyQt.QtGui import QDesktopServices, QKeySequence
from qgis.PyQt.QtWidgets import (
    QApplication,
    QDialog,
    QLineEdit,
    QShortcut,
    QSplitter,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from ..core.base.errors import InputError
from ..core.dock.clauses import found, link_to_page, office_catalogue, title_of, write_page
from ..core.dock.pages import section_page
from ..core.ordinance.catalogue import OFFICIAL_URL, Catalogue, Clause, load_catalogue
from ..processing.settings import office_file
from .jobs import Jobs
from .page import Page
from .pickers import pick_new_file
from .preferences import profile_folder
from .widgets import Banner, Label, button, column, holder, open_outside, row, tip

_ANCHOR = Qt.ItemDataRole.UserRole
_PAGE_NAME = "ordinance.html"


class Viewer(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Dane County Chapter 14")
        self.resize(900, 620)
        self.catalogue: Catalogue = load_catalogue()
        self.clause: Clause | None = None
        self.jobs = Jobs(self)
        self._visited: list[tuple[Clause | None, int]] = []
        self._items: dict[str, QTreeWidgetItem] = {}
        self._lay_out()
        self.search.textChanged.connect(self._list)
        self.search.returnPressed.connect(self._open_best)
        self.contents.currentItemChanged.connect(self._picked)
        self.page.followed.connect(self._follow)
        self.page.highlighted.connect(self._preview)
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self._start_search)
        QShortcut(QKeySequence.StandardKey.Back, self).activated.connect(self.back.click)
        self._list()
        self._show(None)

    def present(self, anchor: str = "") -> None:
        if not self.isVisible():
            self.load_text()
        self.show()
        self.raise_()
        self.activateWindow()
        if anchor:
            self.search.clear()
            self.open_clause(anchor)
        else:
            self._start_search()

    def load_text(self) -> None:
        def done(loaded: tuple[Catalogue, str]) -> None:
            catalogue, problem = loaded
            self.banner.say(problem, is_problem=True)
            if catalogue is not self.catalogue:
                self.catalogue = catalogue
                self._show(self.clause and catalogue[self.clause.id])

        path = office_file()
        self.jobs.start("text", "", lambda _: office_catalogue(path), done, self._refuse)

    def open_clause(self, anchor: str) -> None:
        try:
            clause = self.catalogue.by_anchor(anchor)
        except KeyError:
            self._refuse("That clause is not in this catalogue. Search for its number or words.")
            return
        if clause is not self.clause:
            self._visited.append((self.clause, self.page.verticalScrollBar().value()))
        self._show(clause)

    def copy_link(self, clause: Clause | None) -> None:
        """The link opens the stand-alone page, which is written for it."""
        if clause is None:
            return
        page = profile_folder() / _PAGE_NAME
        link, data = link_to_page(page, clause), QMimeData()
        data.setText(link)
        data.setHtml(f'<a href="{html.escape(link)}">{html.escape(clause.citation)}</a>')
        QApplication.clipboard().setMimeData(data)
        self._write_page(page, lambda _: self.status.setText(f"Copied a link to {clause.citation}."))

    def shut_down(self) -> None:
        self.jobs.shut_down()
        self.close()

    def _lay_out(self) -> None:
        self.search, self.contents, self.page = QLineEdit(), QTreeWidget(), Page("The clause")
        self.banner, self.status = Banner(), Label()
        self.search.setPlaceholderText("Number or words")
        self.search.setAccessibleName("Search by clause number or words")
        self.search.setClearButtonEnabled(True)
        self.contents.setHeaderHidden(True)
        self.contents.setIndentation(14)
        self.contents.setAccessibleName("Contents")
        self.status.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.status.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.back = button("Back", self._go_back, icon="mActionArrowLeft.svg")
        self.copy = button("Copy link", lambda: self.copy_link(self.clause), icon="mActionEditCopy.svg")
        self.save = button(
            "Save as a page\u2026", self._save_page, "One file that works offline and on a phone"
        )
        splitter = QSplitter()
        splitter.addWidget(holder(column(self.search, self.contents)))
        splitter.addWidget(holder(column(row(self.back, None, self.copy, self.save), self.banner, self.page)))
        splitter.setSizes([320, 580])
        layout = column(splitter, self.status, margin=8)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def _list(self) -> None:
        """The contents, or what the search finds."""
        typed = self.search.text().strip()
        clauses = found(self.catalogue, typed) if typed else self.catalogue.sections
        self.contents.blockSignals(True)
        self._items = {}
        self.contents.clear()
        for clause in clauses:
            self._add(self.contents.invisibleRootItem(), clause, with_children=not typed)
        self.contents.blockSignals(False)
        self.status.setText("" if clauses else "No clause has that number or those words.")

    def _add(self, parent: QTreeWidgetItem, clause: Clause, with_children: bool) -> None:
        is_short = with_children and (clause.terms or clause.doubtful)
        item = QTreeWidgetItem(parent, [clause.heading if is_short else title_of(clause)])
        item.setData(0, _ANCHOR, clause.anchor)
        item.setToolTip(0, tip(title_of(clause)))
        self._items[clause.anchor] = item
        for child in self.catalogue.children(clause) if with_children else ():
            self._add(item, child, with_children)

    def _show(self, clause: Clause | None) -> None:
        self.clause = clause
        self.page.show_page(section_page(self.catalogue, clause))
        if clause and clause.parent_id:
            self.page.scrollToAnchor(clause.anchor)
            bar = self.page.verticalScrollBar()
            bar.setValue(bar.value() - 40 * (bar.value() < bar.maximum()))  # a little of what leads up to it
        self.contents.blockSignals(True)
        self.contents.setCurrentItem(self._items.get(clause.anchor) if clause else None)
        self.contents.blockSignals(False)
        self.back.setEnabled(bool(self._visited))
        self.copy.setEnabled(clause is not None)

    def _picked(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self.open_clause(item.data(0, _ANCHOR))

    def _open_best(self) -> None:
        if self.contents.topLevelItemCount():
            self._picked(self.contents.topLevelItem(0))
            self.contents.setFocus()

    def _start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _go_back(self) -> None:
        clause, place = self._visited.pop()
        self._show(clause and self.catalogue[clause.id])
        self.page.verticalScrollBar().setValue(place)

    def _follow(self, scheme: str, key: str) -> None:
        if scheme == "clause":
            self.open_clause(key)
        elif scheme == "copy":
            self.copy_link(self.catalogue.by_anchor(key))
        elif f"{scheme}:{key}" == OFFICIAL_URL:
            QDesktopServices.openUrl(QUrl(OFFICIAL_URL))

    def _preview(self, url: QUrl) -> None:
        clause = self.catalogue.by_anchor(url.path()) if url.scheme() == "clause" else None
        self.status.setText(f"{title_of(clause)}: {clause.text}" if clause else "")

    def _save_page(self) -> None:
        if page := pick_new_file(self, "Save the ordinance as a page", Path(_PAGE_NAME), "Page (*.html)"):
            self._write_page(page, open_outside)

    def _write_page(self, page: Path, done: Callable[[Path], object]) -> None:
        write = partial(write_page, page, self.catalogue)
        self.jobs.start("page", "", lambda _: write(), done, self._refuse)

    def _refuse(self, refusal: InputError | str) -> None:
        self.banner.say(str(refusal), is_problem=True)
