"""A page of the dock that lists many reviews, describes the selected one, and opens it."""

from collections.abc import Sequence
from pathlib import Path

from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import QLayout, QWidget

from ...core.dock.lists import ListRow, ListSection
from ..session import ReviewSession
from ..widgets.controls import button
from ..widgets.html_view import HtmlView, theme_colors
from ..widgets.layouts import column, row, split_panes
from ..widgets.section_list import SectionList


class ListPage(QWidget):
    def __init__(self, session: ReviewSession, name: str) -> None:
        super().__init__()
        self._session = session
        self._lines: dict[str, ListRow] = {}
        self.tree, self.page = SectionList(name), HtmlView(f"{name}: the one in hand")
        self.open_row_button = button("Open it", self.open_current, bold=True)
        self.tree.currentItemChanged.connect(self._on_selected)
        self.tree.itemActivated.connect(self.open_current)

    @property
    def selected_row(self) -> ListRow | None:
        return self._lines.get(self.tree.current_key())

    def lay_out(self, top: QWidget | QLayout, *buttons: QWidget) -> None:
        """Put `top` above the list, and `buttons` beside Open."""
        self.splitter = splitter = split_panes(self.tree, self.page, 70)
        bottom = row(self.open_row_button, *buttons, even=True)
        self.setLayout(column(top, splitter, bottom, stretch=splitter))

    def fill(self, headings: Sequence[ListSection], expand_all: bool = False) -> None:
        self._lines = {line.folder: line for heading in headings for line in heading.rows}
        red = theme_colors(self.tree).attention
        with self.tree.refilling():
            for heading in headings:
                color = red if heading.is_urgent else ""
                section = self.tree.add_section(heading.title, len(heading.rows), color, heading.starts_open)
                rows = [self.tree.new_row(line.folder, line.title, line.state) for line in heading.rows]
                for line, item in zip(heading.rows, rows, strict=True):
                    if line.is_urgent:
                        item.setForeground(1, QColor(red))
                section.addChildren(rows)
                section.setExpanded(expand_all or section.isExpanded())
        self._on_selected()

    def details_html(self, subject: object) -> str:
        """The HTML for a row's subject, or with None for the whole list."""
        raise NotImplementedError

    def open_current(self) -> None:
        if self.selected_row:
            self._session.open_folder(Path(self.selected_row.folder))

    def _on_selected(self) -> None:
        self.open_row_button.setEnabled(self.selected_row is not None)
        self.page.show_html(self.details_html(self.selected_row.subject if self.selected_row else None))
