"""The ordinance viewer: contents, search, and every cross-reference and defined term as a link."""

import html
from collections.abc import Callable
from functools import partial
from pathlib import Path

from qgis.PyQt.QtCore import QMimeData, QSignalBlocker, Qt, QUrl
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

from ...core.dock.clauses import load_office_catalog
from ...core.dock.pages import search_results_page, section_page
from ...core.ordinance.catalog import OFFICIAL_URL, Catalog, load_catalog
from ...core.ordinance.clause import Clause
from ...core.outputs.report.ordinance import write_ordinance_page
from ...processing.settings import office_file
from ..jobs import JobQueue
from ..preferences import profile_folder
from ..widgets.controls import Banner, Label, button, open_externally, plain_tooltip
from ..widgets.html_view import HtmlView
from ..widgets.layouts import column, row, widget_with
from .files import pick_new_file

_ANCHOR_ROLE = Qt.ItemDataRole.UserRole
_PAGE_FILE = "ordinance.html"


class OrdinanceViewer(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, windowTitle="Dane County Chapter 14")
        self.resize(900, 620)
        self.catalog: Catalog = load_catalog()
        self.clause: Clause | None = None
        self._history: list[tuple[str, Clause | None, int]] = []  # each page's search, clause and scroll
        self._query = ""
        self._items: dict[str, QTreeWidgetItem] = {}
        self._lay_out()
        self.jobs = JobQueue(self, self.banner.show_error)
        self.search_box.textEdited.connect(self._search_as_typed)
        self.search_box.returnPressed.connect(self._open_best_match)
        self.contents_tree.currentItemChanged.connect(self._on_contents_selected)
        self.page.link_clicked.connect(self._on_link)
        self.page.highlighted.connect(self._preview_link)
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self._focus_search)
        QShortcut(QKeySequence.StandardKey.Back, self).activated.connect(self.back_button.click)
        for section in self.catalog.sections:
            self._add_to_contents(self.contents_tree.invisibleRootItem(), section)
        self._display(None)

    def show_at(self, anchor: str = "") -> None:
        """Bring the window to the front, at a clause or else ready to search."""
        if not self.isVisible():
            self.load_text()
        self.show()
        self.raise_()
        self.activateWindow()
        if anchor:
            self.open_clause(anchor)
        else:
            self._focus_search()

    def load_text(self) -> None:
        """Load the office's official text in the background, and show it in place of the summaries."""

        def on_done(loaded: tuple[Catalog, str]) -> None:
            catalog, problem = loaded
            self.banner.show_error(problem)
            if catalog is not self.catalog:
                self.catalog = catalog
                self._display(self.clause and catalog[self.clause.id], self._query)

        self.jobs.run(partial(load_office_catalog, office_file()), on_done)

    def open_clause(self, anchor: str) -> None:
        try:
            clause = self.catalog.by_anchor(anchor)
        except KeyError:
            self.banner.show_error("That clause was not found. Search for its number or words.")
            return
        if clause is not self.clause:
            self._push_history()
        self._display(clause)

    def copy_link(self, clause: Clause | None = None) -> None:
        """Copy a link to a clause, or else the current one, in the stand-alone page; and write that page."""
        if (clause := clause or self.clause) is None:
            return
        page = profile_folder() / _PAGE_FILE
        link, data = f"{page.absolute().as_uri()}#{clause.anchor}", QMimeData()
        data.setText(link)
        data.setHtml(f'<a href="{html.escape(link)}">{html.escape(clause.citation)}</a>')
        QApplication.clipboard().setMimeData(data)
        self._write_page(page, lambda _: self.status_label.setText(f"Copied a link to {clause.citation}."))

    def shut_down(self) -> None:
        self.jobs.shut_down()
        self.close()

    def _lay_out(self) -> None:
        self.page, self.banner, self.status_label = HtmlView("The clause"), Banner(), Label()
        self.search_box = QLineEdit(placeholderText="Number, words or a question", clearButtonEnabled=True)
        self.search_box.setAccessibleName("Search by clause number, words or a question")
        self.contents_tree = QTreeWidget(accessibleName="Contents", headerHidden=True, indentation=14)
        self.status_label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.status_label.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.back_button = button("Back", self._go_back, icon="mActionArrowLeft.svg")
        self.copy_link_button = button("Copy link", self.copy_link, icon="mActionEditCopy.svg")
        tooltip = "One file that works offline and on a phone"
        self.save_button = button("Save as a page…", self._save_page, tooltip)
        splitter = QSplitter()
        splitter.addWidget(self.contents_tree)
        splitter.addWidget(widget_with(column(self.page, self.banner)))
        splitter.setSizes([320, 580])
        top = row(self.back_button, self.search_box, self.copy_link_button, self.save_button)
        self.setLayout(column(top, splitter, self.status_label, margin=8, stretch=splitter))
        self.setTabOrder(self.search_box, self.page)

    def _add_to_contents(self, parent: QTreeWidgetItem, clause: Clause) -> None:
        item = QTreeWidgetItem(parent, [clause.heading if clause.terms or clause.doubtful else clause.title])
        item.setData(0, _ANCHOR_ROLE, clause.anchor)
        item.setToolTip(0, plain_tooltip(clause.title))
        self._items[clause.anchor] = item
        for child in self.catalog.children(clause):
            self._add_to_contents(item, child)

    def _search_as_typed(self, text: str) -> None:
        """Show the results for the search box. However often the words change, they are one step for Back."""
        if text.strip():
            if not self._query:
                self._push_history()
            self._display(None, text)
        elif self._query:
            self._go_back()

    def _push_history(self) -> None:
        self._history.append((self._query, self.clause, self.page.verticalScrollBar().value()))

    def _display(self, clause: Clause | None, query: str = "") -> None:
        self.clause, self._query = clause, query
        if self.search_box.text() != query:
            self.search_box.setText(query)
        page = search_results_page(self.catalog, query) if query else section_page(self.catalog, clause)
        self.page.show_html(page)
        if clause and clause.parent_id:
            self.page.scrollToAnchor(clause.anchor)
            bar = self.page.verticalScrollBar()
            if bar.value() < bar.maximum():
                bar.setValue(bar.value() - 40)  # a little of what leads up to it
        with QSignalBlocker(self.contents_tree):
            self.contents_tree.setCurrentItem(self._items.get(clause.anchor) if clause else None)
        self.back_button.setEnabled(bool(self._history))
        self.copy_link_button.setEnabled(clause is not None)

    def _on_contents_selected(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self.open_clause(item.data(0, _ANCHOR_ROLE))

    def _open_best_match(self) -> None:
        if found := self.catalog.find(self._query):
            self.open_clause(found[0].anchor)
            self.page.setFocus()

    def _focus_search(self) -> None:
        self.search_box.setFocus()
        self.search_box.selectAll()

    def _go_back(self) -> None:
        query, clause, scroll = self._history.pop()
        self._display(clause and self.catalog[clause.id], query)
        self.page.verticalScrollBar().setValue(scroll)
        if query:
            self.search_box.setFocus()

    def _on_link(self, scheme: str, key: str) -> None:
        if scheme == "clause":
            self.open_clause(key)
        elif scheme == "copy":
            self.copy_link(self.catalog.by_anchor(key))
        elif f"{scheme}:{key}" == OFFICIAL_URL:
            QDesktopServices.openUrl(QUrl(OFFICIAL_URL))

    def _preview_link(self, url: QUrl) -> None:
        clause = self.catalog.by_anchor(url.path()) if url.scheme() == "clause" else None
        self.status_label.setText(f"{clause.title}: {clause.text}" if clause else "")

    def _save_page(self) -> None:
        if page := pick_new_file(self, "Save the ordinance as a page", Path(_PAGE_FILE), "Page (*.html)"):
            self._write_page(page, open_externally)

    def _write_page(self, page: Path, on_done: Callable[[Path], object]) -> None:
        self.jobs.run(partial(write_ordinance_page, page, self.catalog), on_done)
