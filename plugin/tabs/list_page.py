"""A page of the dock that lists many reviews, describes the selected one, and opens it."""

from collections.abc import Sequence
from pathlib import Path

from qgis.PyQt.QtWidgets import QLayout, QWidget

from ...core.dock.lists import ListRow, ListSection
from ..session import ReviewSession
from ..widgets.controls import Label, button
from ..widgets.html_view import HtmlView, theme_colors
from ..widgets.layouts import SplitPanes, column, row, widget_with
from ..widgets.section_list import SectionList


class ListPage(QWidget):
    def __init__(self, session: ReviewSession, name: str) -> None:
        super().__init__()
        self._session = session
        self._lines: dict[str, ListRow] = {}
        self.tree, self.page = SectionList(name), HtmlView(f"{name}: the selected one")
        self.open_row_button = button("Open it", self.open_current, bold=True)
        self.tree.currentItemChanged.connect(self._on_selected)
        self.tree.itemActivated.connect(self.open_current)

    @property
    def selected_row(self) -> ListRow | None:
        return self._lines.get(self.tree.current_key())

    def lay_out(self, top: QWidget | QLayout, *buttons: QWidget) -> None:
        """Put `top` above the list, and `buttons` beside Open."""
        self.splitter, self.status_label = SplitPanes(self.tree, self.page, 62), Label()
        self.status_label.hide()
        self.foot = widget_with(row(self.open_row_button, *buttons, even=True))
        self.setLayout(column(top, self.splitter, self.status_label, stretch=self.splitter))

    def fill(self, sections: Sequence[ListSection], expand_all: bool = False) -> None:
        self._lines = {line.folder: line for section in sections for line in section.rows}
        red = theme_colors(self.tree).attention
        with self.tree.refilling():
            for section in sections:
                color = red if section.is_urgent else ""
                parent = self.tree.add_section(section.title, len(section.rows), color, section.starts_open)
                for line in section.rows:
                    self.tree.add_row(
                        parent, line.folder, line.title, line.state, red if line.is_urgent else ""
                    )
                parent.setExpanded(expand_all or parent.isExpanded())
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
