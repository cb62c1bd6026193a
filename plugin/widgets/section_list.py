"""A list in sections, each row with its state, that keeps its place when it is filled again."""

from collections.abc import Iterator
from contextlib import contextmanager

from qgis.PyQt.QtCore import QSignalBlocker, QSize, Qt
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from .controls import plain_tooltip

_KEY_ROLE = Qt.ItemDataRole.UserRole


class SectionList(QTreeWidget):
    def __init__(self, name: str) -> None:
        super().__init__(accessibleName=name, columnCount=2, headerHidden=True, indentation=12)
        self.items_by_key: dict[str, QTreeWidgetItem] = {}
        self._was_expanded: dict[str, bool] = {}
        self.setUniformRowHeights(True)
        self.setAllColumnsShowFocus(True)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)

    def current_key(self) -> str:
        return str(self.currentItem().data(0, _KEY_ROLE)) if self.currentItem() else ""

    def selected_keys(self) -> list[str]:
        return [key for key, item in self.items_by_key.items() if item.isSelected()]

    def select(self, key: str) -> None:
        if key in self.items_by_key:
            self.setCurrentItem(self.items_by_key[key])
            self.scrollToItem(self.items_by_key[key])

    def clear_rows(self) -> None:
        """Empty the list, and keep no place in it."""
        with QSignalBlocker(self):
            self.items_by_key = {}
            self.clear()
            self.verticalScrollBar().setValue(0)

    @contextmanager
    def refilling(self) -> Iterator[None]:
        """Empty the list for a `with` block to fill, then restore the selection and the scroll position."""
        current, selected, scroll = self.current_key(), self.selected_keys(), self.verticalScrollBar().value()
        self._was_expanded = {key: item.isExpanded() for key, item in self.items_by_key.items()}
        self.clear_rows()
        self.blockSignals(True)
        try:
            yield
            # A decided finding moves to another section. The view stays, since the next one is here.
            self.setAutoScroll(False)
            if current in self.items_by_key:
                self.setCurrentItem(self.items_by_key[current])
            for key in self.items_by_key.keys() & selected:
                self.items_by_key[key].setSelected(True)
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scroll)
        finally:
            self.setAutoScroll(True)
            self.blockSignals(False)

    def add_headline(self, key: str, title: str, state: str) -> None:
        """Add a bold row at the top level."""
        self._make_bold(self.add_row(self.invisibleRootItem(), key, title, state))

    def add_section(self, title: str, count: int, color: str = "", is_open: bool = True) -> QTreeWidgetItem:
        item = self.add_row(self.invisibleRootItem(), title, f"{title} ({count})", "")
        self._make_bold(item)
        item.setFirstColumnSpanned(True)
        item.setExpanded(self._was_expanded.get(title, is_open))
        if color:
            item.setForeground(0, QColor(color))
        return item

    def add_row(self, parent: QTreeWidgetItem, key: str, title: str, state: str) -> QTreeWidgetItem:
        item = self.new_row(key, title, state)
        parent.addChild(item)
        item.setFirstColumnSpanned(not state)
        return item

    def new_row(self, key: str, title: str, state: str) -> QTreeWidgetItem:
        """Make a row without adding it. Add many at once: each change in the list measures all rows again."""
        item = QTreeWidgetItem([" ".join(title.split()), state])
        item.setData(0, _KEY_ROLE, key)
        item.setSizeHint(0, QSize(0, self.fontMetrics().height() + 4))
        item.setToolTip(0, plain_tooltip(title))
        item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.items_by_key[key] = item
        return item

    def _make_bold(self, item: QTreeWidgetItem) -> None:
        font = self.font()
        font.setBold(True)
        for column in range(self.columnCount()):
            item.setFont(column, font)
