"""A table that is typed or pasted into, as a spreadsheet is."""

from collections.abc import Callable, Mapping, Sequence

from qgis.PyQt.QtCore import QAbstractItemModel, QModelIndex, QSignalBlocker, Qt, pyqtSignal
from qgis.PyQt.QtGui import QBrush, QColor, QKeyEvent, QKeySequence, QPalette
from qgis.PyQt.QtWidgets import (
    QAction,
    QApplication,
    QComboBox,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from ...core.base.parsing import snake_case
from ...core.intake.documents.pond_model import parse_table_text
from .controls import as_slot

Row = Mapping[str, str]
ChoiceSource = Callable[[], Mapping[str, str]]  # each value, and how it is shown
_HINT_ROLE = Qt.ItemDataRole.UserRole
_MAX_VISIBLE_ROWS = 14
_MAX_PASTED_ROWS = 2000
_READ_ONLY_COLOR = QColor(128, 128, 128, 36)


class EditableTable(QTableWidget):
    """A table of text cells by column key. Unless its rows are fixed, it always ends in a blank one."""

    edited = pyqtSignal()

    def __init__(
        self,
        name: str,
        columns: Mapping[str, str],
        choices: Mapping[str, ChoiceSource] | None = None,
        is_fixed: bool = False,
        pasted_columns: int | None = None,
    ) -> None:
        """`columns` are headings by key. `choices` drop down. A paste fills only `pasted_columns`."""
        super().__init__(0, len(columns), accessibleName=name, tabKeyNavigation=True, wordWrap=False)
        self.column_keys, self.choices = list(columns), choices or {}
        self._is_fixed, self._pasted_columns = is_fixed, pasted_columns
        self.setHorizontalHeaderLabels(list(columns.values()))
        self.setItemDelegate(_CellDelegate(self))
        self.setEditTriggers(self.editTriggers() | QTableWidget.EditTrigger.SelectedClicked)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.horizontalHeader().setMinimumSectionSize(7 * self.fontMetrics().averageCharWidth())
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        commands = {"Copy": self.copy, "Paste": self.paste}
        if not is_fixed:
            commands |= {"Insert a row": self._insert_row, "Remove the row": self._remove_selected_rows}
        self.addActions([QAction(text, self, triggered=as_slot(call)) for text, call in commands.items()])
        self.itemChanged.connect(self._on_changed)

    def rows(self) -> list[Row]:
        keys = self.column_keys
        return [{key: self.cell(row, key).text().strip() for key in keys} for row in range(self.rowCount())]

    def cell(self, row: int, key: str) -> QTableWidgetItem:
        return self.item(row, self.column_keys.index(key))

    def fill(self, rows: Sequence[Row]) -> None:
        with QSignalBlocker(self):
            while self.rowCount() != len(rows):
                self._add_row(self.rowCount()) if self.rowCount() < len(rows) else self.removeRow(len(rows))
            for number, row in enumerate(rows):
                for key in self.column_keys:
                    self.cell(number, key).setText(row.get(key, ""))
        self.fit_to_contents()

    def style_cell(self, row: int, key: str, hint: str = "", is_open: bool = True) -> None:
        """Give a cell a hint, shown gray while it is empty, and make it editable or else shaded."""
        item, editable = self.cell(row, key), Qt.ItemFlag.ItemIsEditable
        with QSignalBlocker(self):
            item.setData(_HINT_ROLE, hint)
            item.setFlags(item.flags() | editable if is_open else item.flags() & ~editable)
            item.setBackground(QBrush() if is_open else QBrush(_READ_ONLY_COLOR))

    def replace_in_column(self, key: str, old: str, new: str) -> None:
        """Replace `old` by `new` in each cell of a column."""
        for row in range(self.rowCount()):
            if old and self.cell(row, key).text() == old:
                self.cell(row, key).setText(new)

    def copy(self) -> None:
        lines: dict[int, list[str]] = {}
        for index in sorted(self.selectedIndexes()):
            lines.setdefault(index.row(), []).append(index.data() or index.data(_HINT_ROLE) or "")
        QApplication.clipboard().setText("\n".join("\t".join(cells) for cells in lines.values()))

    def paste(self) -> None:
        top, left = max(self.currentRow(), 0), max(self.currentColumn(), 0)
        text = QApplication.clipboard().text()
        if self.column_keys[left] == "flows":
            rows = [["; ".join(" ".join(cells[:2]) for cells in parse_table_text(text))]]
        elif self._pasted_columns and left < self._pasted_columns:
            rows = [cells[: self._pasted_columns - left] for cells in parse_table_text(text)]
        else:
            rows = [line.split("\t") for line in text.splitlines()]
        columns = [column for column in range(left, self.columnCount()) if not self.isColumnHidden(column)]
        max_rows = self.rowCount() - top if self._is_fixed else _MAX_PASTED_ROWS
        with QSignalBlocker(self):
            for row, cells in enumerate(rows[:max_rows], top):
                if row == self.rowCount():
                    self._add_row(row)
                for column, cell_text in zip(columns, cells, strict=False):
                    value = self._choice_for_label(self.column_keys[column], cell_text.strip())
                    self._set_if_editable(self.item(row, column), value)
        self._on_changed()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.paste()
        elif event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            with QSignalBlocker(self):
                for item in self.selectedItems():
                    self._set_if_editable(item, "")
            self._on_changed()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.setCurrentCell(min(self.currentRow() + 1, self.rowCount() - 1), self.currentColumn())
        else:
            super().keyPressEvent(event)

    def fit_to_contents(self) -> None:
        """Keep a blank row at the end, and size the table to its contents."""
        last = self.rowCount() - 1
        if not self._is_fixed and (last < 0 or any(self.cell(last, key).text() for key in self.column_keys)):
            with QSignalBlocker(self):
                self._add_row(last + 1)
        self.resizeColumnsToContents()
        for column in range(self.columnCount()):
            self.setColumnWidth(column, self.columnWidth(column) + 4)
        rows_px = min(self.rowCount(), _MAX_VISIBLE_ROWS) * self.verticalHeader().defaultSectionSize()
        bars = (self.horizontalHeader(), self.horizontalScrollBar())
        around_px = sum(bar.sizeHint().height() for bar in bars)
        self.setFixedHeight(rows_px + around_px + 2 * self.frameWidth())

    def _set_if_editable(self, item: QTableWidgetItem, text: str) -> None:
        if item.flags() & Qt.ItemFlag.ItemIsEditable:
            item.setText(text)

    def _choice_for_label(self, key: str, text: str) -> str:
        choices = self.choices[key]() if key in self.choices else {}
        matches = (value for value, label in choices.items() if snake_case(label) == snake_case(text))
        return next(matches, text)

    def _add_row(self, row: int) -> None:
        self.insertRow(row)
        for column in range(self.columnCount()):
            self.setItem(row, column, QTableWidgetItem())

    def _insert_row(self) -> None:
        with QSignalBlocker(self):
            self._add_row(max(self.currentRow(), 0))
        self._on_changed()

    def _remove_selected_rows(self) -> None:
        for row in sorted({index.row() for index in self.selectedIndexes()}, reverse=True):
            self.removeRow(row)
        self._on_changed()

    def _on_changed(self) -> None:
        self.fit_to_contents()
        self.edited.emit()


class _CellDelegate(QStyledItemDelegate):
    """Shows hints and choices' labels, and edits a choice in a drop-down."""

    def __init__(self, grid: EditableTable) -> None:
        super().__init__(grid)
        self._grid = grid

    def _choices(self, index: QModelIndex) -> Mapping[str, str] | None:
        source = self._grid.choices.get(self._grid.column_keys[index.column()])
        return source() if source else None

    def initStyleOption(self, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        super().initStyleOption(option, index)
        option.features |= QStyleOptionViewItem.ViewItemFeature.HasDisplay
        if text := index.data():
            option.text = (self._choices(index) or {}).get(text, text)
        else:
            option.text = index.data(_HINT_ROLE) or ""
            option.font.setItalic(True)
            faint = option.palette.color(QPalette.ColorRole.Text)
            faint.setAlpha(150)
            option.palette.setColor(QPalette.ColorRole.Text, faint)

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: QModelIndex) -> QWidget:
        choices = self._choices(index)
        if choices is None:
            return super().createEditor(parent, option, index)
        combo = QComboBox(parent)
        for value, label in {"": "", **choices}.items():
            combo.addItem(label, value)
        combo.view().setMinimumWidth(combo.sizeHint().width())
        combo.activated.connect(lambda: (self.commitData.emit(combo), self.closeEditor.emit(combo)))
        return combo

    def setEditorData(self, editor: QWidget, index: QModelIndex) -> None:
        if isinstance(editor, QComboBox):
            editor.setCurrentIndex(editor.findData(index.data() or ""))
        else:
            super().setEditorData(editor, index)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: QModelIndex) -> None:
        if not isinstance(editor, QComboBox):
            super().setModelData(editor, model, index)
        elif editor.currentIndex() >= 0:
            model.setData(index, editor.currentData())
