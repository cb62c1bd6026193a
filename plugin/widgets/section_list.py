"""A list in sections, each row with its state, that keeps its place when it is filled again."""

from collections.abc import Iterator
from contextlib import contextmanager

from qgis.PyQt.QtCore import QModelIndex, QSignalBlocker, QSize, Qt
from qgis.PyQt.QtGui import QColor, QPainter
from qgis.PyQt.QtWidgets import (
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from .controls import plain_tooltip

_KEY_ROLE = Qt.ItemDataRole.UserRole


class _RowDelegate(QStyledItemDelegate):
    """Gives each row's state only the room that it needs, where a column would cut every title short."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        state, left, right = (
            index.siblingAtColumn(1),
            QStyleOptionViewItem(option),
            QStyleOptionViewItem(option),
        )
        if state.data():
            right.rect.setLeft(option.rect.right() - self.sizeHint(option, state).width() - 4)
            right.state &= ~QStyle.StateFlag.State_HasFocus
            left.rect.setRight(right.rect.left() - 1)
            super().paint(painter, right, state)
        super().paint(painter, left, index)


class SectionList(QTreeWidget):
    def __init__(self, name: str) -> None:
        super().__init__(accessibleName=name, columnCount=2, headerHidden=True, indentation=12)
        self.items_by_key: dict[str, QTreeWidgetItem] = {}
        self._was_expanded: dict[str, bool] = {}
        self.setUniformRowHeights(True)
        self.setItemDelegate(_RowDelegate(self))
        self.hideColumn(1)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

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

    def add_headline(self, key: str, title: str, state: str = "") -> QTreeWidgetItem:
        """Add a bold row at the top level."""
        item, font = self.add_row(self.invisibleRootItem(), key, title, state), self.font()
        font.setBold(True)
        for column in (0, 1):
            item.setFont(column, font)
        return item

    def add_section(self, title: str, count: int, color: str = "", is_open: bool = True) -> QTreeWidgetItem:
        item = self.add_headline(title, f"{title} ({count})")
        item.setExpanded(self._was_expanded.get(title, is_open))
        if color:
            item.setForeground(0, QColor(color))
        return item

    def add_row(
        self, parent: QTreeWidgetItem, key: str, title: str, state: str = "", state_color: str = ""
    ) -> QTreeWidgetItem:
        self.items_by_key[key] = item = QTreeWidgetItem([" ".join(title.split()), state])
        item.setData(0, _KEY_ROLE, key)
        item.setData(0, Qt.ItemDataRole.AccessibleDescriptionRole, state)
        item.setSizeHint(0, QSize(0, self.fontMetrics().height() + 4))
        item.setToolTip(0, plain_tooltip(title))
        item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        if state_color:
            item.setForeground(1, QColor(state_color))
        parent.addChild(item)
        return item
