"""A page of the dock that lists many reviews, describes the selected one, and opens it."""

from collections.abc import Sequence
from pathlib import Path

from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import QLayout, QWidget

from ..core.dock.lists import Heading, Line
from .desk import Desk
from .listing import Listing
from .page import Page, colours_for
from .widgets import button, column, row, split_panes


class ListPage(QWidget):
    def __init__(self, session: Desk, name: str) -> None:
        super().__init__()
        self._session = session
        self._lines: dict[str, Line] = {}
        self.tree, self.page = Listing(name), Page(f"{name}: the one in hand")
        self.open = button("Open it", self.open_current, bold=True)
        self.tree.currentItemChanged.connect(self._on_selected)
        self.tree.itemActivated.connect(self.open_current)

    @property
    def line(self) -> Line | None:
        """The selected row."""
        return self._lines.get(self.tree.current_key())

    def lay_out(self, top: QWidget | QLayout, *buttons: QWidget) -> None:
        """Put `top` above the list, and `buttons` beside Open."""
        splitter = split_panes(self.tree, self.page, 70)
        self.setLayout(column(top, splitter, row(self.open, *buttons, even=True)))
        self.layout().setStretchFactor(splitter, 1)

    def fill(self, headings: Sequence[Heading], opens_all: bool = False) -> None:
        self._lines = {line.folder: line for heading in headings for line in heading.lines}
        red = colours_for(self.tree).attention
        with self.tree.refilling():
            for heading in headings:
                color = red if heading.is_urgent else ""
                section = self.tree.add_section(heading.title, len(heading.lines), color, heading.starts_open)
                rows = [self.tree.new_row(line.folder, line.title, line.state) for line in heading.lines]
                for line, item in zip(heading.lines, rows, strict=True):
                    if line.is_urgent:
                        item.setForeground(1, QColor(red))
                section.addChildren(rows)
                section.setExpanded(opens_all or section.isExpanded())
        self._on_selected()

    def described(self, line: Line | None) -> str:
        """The HTML for a row, or with None for the whole list."""
        raise NotImplementedError

    def open_current(self) -> None:
        if self.line:
            self._session.open_folder(Path(self.line.folder))

    def _on_selected(self) -> None:
        self.open.setEnabled(self.line is not None)
        self.page.show_page(self.described(self.line))
