"""The dialog that asks for a journal entry, built from a list of fields, and the editors that they use."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from ...core.base.formatting import format_limited_list
from ...core.model.packet import SheetRef
from ..map.pin_tool import Pin, PinTool
from ..preferences import set_preference
from ..widgets.controls import ComboBox, Label, OkCancelDialog, button
from ..widgets.html_view import theme_colors
from ..widgets.layouts import StatusArea, column, form_layout, row, show_form_row
from .files import pick_files

Values = dict[str, Any]  # by the fields' keys
_ATTACHMENT_FILTER = "Photos and documents (*.jpg *.jpeg *.png *.heic *.pdf *.docx);;All files (*)"


class LineEditor(QLineEdit):
    """One line of text. `parse` raises ValueError, with a whole sentence, for what it cannot read."""

    def __init__(self, text: str = "", hint: str = "", parse: Callable[[str], object] = str) -> None:
        super().__init__(text, placeholderText=hint)
        self.changed, self._parse = self.textChanged, parse

    def value(self) -> object:
        return self._parse(self.text())


class TextEditor(QPlainTextEdit):
    """Several lines of text: three high, unless it is to fill the dialog."""

    def __init__(self, hint: str = "", parse: Callable[[str], object] = str, fills: bool = False) -> None:
        super().__init__(tabChangesFocus=True, placeholderText=hint)
        self.changed, self._parse = self.textChanged, parse
        if not fills:
            self.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 12)

    def value(self) -> object:
        return self._parse(self.toPlainText())


class ChoiceEditor(ComboBox):
    """One of the keys of `labels`."""

    def __init__(self, labels: Mapping[Any, str], chosen: object = None) -> None:
        super().__init__()
        self.changed, self._choices = self.currentIndexChanged, list(labels)
        self.addItems(labels.values())
        self.setCurrentIndex(self._choices.index(chosen) if chosen in labels else 0)

    def value(self) -> object:
        return self._choices[self.currentIndex()]


class FlagEditor(QCheckBox):
    def __init__(self, label: str) -> None:
        super().__init__(label)
        self.changed = self.toggled

    def value(self) -> bool:
        return bool(self.isChecked())


class FlagsEditor(QWidget):
    """Any number of the keys of `labels`."""

    changed = pyqtSignal()

    def __init__(self, labels: Mapping[Any, str], checked: Collection[object]) -> None:
        super().__init__()
        self._boxes = {choice: QCheckBox(label) for choice, label in labels.items()}
        for choice, box in self._boxes.items():
            box.setChecked(choice in checked)
            box.toggled.connect(self.changed)
        self.setLayout(column(*self._boxes.values()))

    def value(self) -> tuple[object, ...]:
        return tuple(choice for choice, box in self._boxes.items() if box.isChecked())


class DaysEditor(QSpinBox):
    def __init__(self, days: int, max_days: int) -> None:
        super().__init__(minimum=1, maximum=max_days, suffix=" days")
        self.changed = self.valueChanged
        self.setValue(days)


class FilesEditor(QWidget):
    changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self._paths: list[Path] = []
        self._names = Label()
        self.setLayout(row(button("Attach…", self._attach), self._names, stretch=self._names))

    def value(self) -> tuple[Path, ...]:
        return tuple(self._paths)

    def _attach(self) -> None:
        picked = pick_files(self, "Files to keep", _ATTACHMENT_FILTER)
        self._paths += [path for path in picked if path not in self._paths]
        self._names.setText(format_limited_list([path.name for path in self._paths], 3))
        self.changed.emit()


class PinEditor(QWidget):
    """A comment's pin and the sheet that it is on, if not the map. Shut its pointer down with the dialog."""

    changed = pyqtSignal()

    def __init__(self, canvas: QgsMapCanvas, pin: Pin | None, sheet: SheetRef | None) -> None:
        super().__init__()
        self._status, self.tool = Label(), PinTool(canvas, self._set_pin)
        self._remove_button = button("Remove", self._set_pin)
        buttons = (*self.tool.buttons.values(), self._remove_button)
        self.setLayout(row(*buttons, self._status, stretch=self._status))
        self._set_pin(pin, sheet)

    def value(self) -> tuple[Pin | None, SheetRef | None]:
        return self._place

    def _set_pin(self, pin: Pin | None = None, sheet: SheetRef | None = None) -> None:
        self._place = pin, sheet
        self.tool.show_pin(None if sheet else pin)
        self._status.setText(f"On {sheet.label if sheet else 'the map'}." if pin or sheet else "")
        self._remove_button.setEnabled(bool(pin or sheet))
        self.window().raise_()
        self.changed.emit()


@dataclass(frozen=True)
class Field:
    key: str
    label: str
    editor: QWidget  # with a `value()` and a `changed` signal
    required: bool | Callable[[Values], bool] = False
    shown_if: Callable[[Values], bool] = lambda values: True  # of the fields above it
    valid_if: Callable[[Any], bool] = lambda value: True
    note: Callable[[Any], str] | None = None  # what is said below it, of its value


class EntryDialog(OkCancelDialog):
    """Calls `save` with the shown fields' values as keywords, once each is readable and complete."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        fields: Sequence[Field],
        save: Callable[..., object],
        heading: str = "",
        about: str = "",
        *,
        refusal: Callable[[Values], str] = lambda values: "",
        caution: Callable[[Values], str] = lambda values: "",
        message_lines: int = 1,
        width: int = 520,
        height: int | None = None,
    ) -> None:
        """Any `refusal` or `caution` is said below the fields. Only a refusal stands in the way of saving."""
        super().__init__(parent, title, "Save")
        self._fields, self._save, self._refusal, self._caution = fields, save, refusal, caution
        self.editors = {field.key: field.editor for field in fields}
        self._notes = {field.key: Label() for field in fields if field.note}
        self._form, self._message = form_layout(), Label(color=theme_colors(self).attention)
        for field in fields:
            self._form.addRow(field.label, field.editor)
            if field.note:
                self._form.addRow("", StatusArea(self._notes[field.key], lines=2))
            field.editor.changed.connect(self._validate)
        above = (Label(heading, bold=True), Label(about))
        slack = [] if height else [None]
        status = StatusArea(self._message, lines=message_lines)
        self.lay_out(*(label for label in above if label.text()), self._form, *slack, status)
        self._validate()
        self.resize(width, height or self.sizeHint().height())

    def accept(self) -> None:
        if name := self._values.get("name"):
            set_preference("name", name.strip())
        super().accept()
        self._save(**self._values)

    def focus_on(self, key: str) -> None:
        editor = self.editors[key]
        editor.setFocus()
        if isinstance(editor, QLineEdit):
            editor.selectAll()

    def _validate(self) -> None:
        """Read the fields, show those that apply, and enable saving if nothing is amiss."""
        self._values: Values = {}
        errors, is_complete = [], True
        for field in self._fields:
            show_form_row(self._form, field.editor, is_shown := field.shown_if(self._values))
            if not is_shown:
                continue
            try:
                self._values[field.key] = value = field.editor.value()
            except ValueError as error:
                errors.append(str(error))
                continue
            is_filled = bool(value.strip() if isinstance(value, str) else value)
            is_required = field.required(self._values) if callable(field.required) else field.required
            is_complete &= (is_filled or not is_required) and field.valid_if(value)
            if field.note:
                self._notes[field.key].setText(field.note(value))
        errors = errors or list(filter(None, [self._refusal(self._values)]))
        self._message.setText(errors[0] if errors else self._caution(self._values))
        self.ok_button.setEnabled(is_complete and not errors)
