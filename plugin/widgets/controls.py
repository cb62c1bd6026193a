"""Small widgets. Qt guesses whether text is HTML, so an applicant's words go only through these."""

import html
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QObject, Qt, QTimer, QUrl
from qgis.PyQt.QtGui import QDesktopServices, QResizeEvent, QWheelEvent
from qgis.PyQt.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFrame,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QMessageBox,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from .layouts import column, row, widget_with

Command = tuple[str, Callable[[], object]]  # a button's or menu item's text, and what it does
Commands = Sequence[Command]
_LONG_WORD = re.compile(r"\S{28,}")
_WORD_PIECE = re.compile(r"[^/\\_]{1,14}[/\\_]?|.")
_MAX_BANNER_CHARS = 420


class Label(QLabel):
    """Plain text that wraps, even within a long path, and so never widens the dock."""

    def __init__(self, text: str = "", bold: bool = False, color: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        if bold or color:
            self.setStyleSheet("font-weight: bold" if bold else f"color: {color}")
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(_LONG_WORD.sub(lambda word: "\u200b".join(_WORD_PIECE.findall(word[0])), text))

    def show_text(self, text: str, color: str | None = None) -> None:
        """Show the text, or take up no room if there is none. An empty `color` is the theme's."""
        self.setText(text)
        self.setVisible(bool(text))
        if color is not None:
            self.setStyleSheet(f"color: {color}" if color else "")


class WrappingCheckBox(QCheckBox):
    """A check box whose label wraps, which Qt's own does not."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._words = text.split()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        metrics, lines = self.fontMetrics(), self._words[:1]
        beside_px = self.sizeHint().width() - metrics.size(0, self.text()).width()
        for word in self._words[1:]:
            if beside_px + metrics.horizontalAdvance(f"{lines[-1]} {word}") <= self.width():
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        self.setText("\n".join(lines))


class ComboBox(QComboBox):
    """A combo box that is as narrow as it must be, and never changed by scrolling past it."""

    def __init__(self, name: str = "", labels: Mapping[Any, str] | None = None, min_chars: int = 10) -> None:
        """`name` is for screen readers. `labels` are the items' texts, by their data."""
        super().__init__(accessibleName=name, minimumContentsLength=min_chars)
        self.set_items(labels or {})
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def set_items(self, labels: Mapping[Any, str]) -> None:
        self.clear()
        for data, label in labels.items():
            self.addItem(label, data)

    def set_texts(self, texts: Iterable[str], current: int = 0) -> None:
        self.clear()
        self.addItems(texts)
        self.setCurrentIndex(current)

    def on_chosen(self, callback: Callable[[Any], object]) -> None:
        """Call back with the data of each item that the user chooses."""
        self.activated.connect(lambda: callback(self.currentData()))

    def select_data(self, data: object) -> None:
        """Select the item with that data, or else the first."""
        self.setCurrentIndex(max(self.findData(data), 0))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Banner(QFrame):
    """One message at a time, with at most two things to do about it."""

    def __init__(self) -> None:
        super().__init__(objectName="banner")
        self.message = ""
        self._label = Label()
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._offers: Commands = ()
        self._is_problem = False
        self.first_button = button("", partial(self._take_offer, 0))
        self.second_button = button("", partial(self._take_offer, 1))
        close = button("\u00d7", self.hide, "Dismiss")
        close.setAutoRaise(True)
        words = widget_with(column(self._label, row(self.first_button, self.second_button, None)))
        self.setLayout(row(words, column(close, None), stretch=words))
        self.layout().setContentsMargins(8, 4, 2, 4)
        self.hide()

    def show_message(self, message: str, *offers: Command, is_problem: bool = False) -> None:
        """Show a message with a button for each offer, or hide the banner if it is empty."""
        self.message = message
        is_long = len(message) > _MAX_BANNER_CHARS
        self._label.setText(f"{message[:_MAX_BANNER_CHARS]}…" if is_long else message)
        self.setToolTip(plain_tooltip(message) if is_long else "")
        tint = "214, 69, 56" if is_problem else "52, 130, 214"
        self.setStyleSheet(
            f"#banner {{ background: rgba({tint}, 45); border-left: 3px solid rgb({tint}); }}"
            "QLabel, .QWidget { background: transparent; }"
        )
        self._offers, self._is_problem = offers, is_problem
        set_button_texts((self.first_button, self.second_button), [text for text, _ in offers])
        self.setVisible(bool(message))

    def show_error(self, error: Exception | str, *offers: Command) -> None:
        self.show_message(str(error), *offers, is_problem=True)

    def clear_refusal(self) -> None:
        """Hide an error that the user has moved on from. One that offers a way out stays."""
        if self._is_problem and not self._offers:
            self.show_message("")

    def _take_offer(self, index: int) -> None:
        self.hide()
        self._offers[index][1]()


class OkCancelDialog(QDialog):
    """A dialog with one button to go on, and Cancel, which asks first once it `is_edited`."""

    is_edited = False

    def __init__(self, parent: QWidget, title: str, ok_text: str) -> None:
        super().__init__(parent, windowTitle=title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        kinds = QDialogButtonBox.StandardButton
        self.button_box = box = QDialogButtonBox(kinds.Cancel, accepted=self.accept, rejected=self.reject)
        self.ok_button = box.addButton(kinds.Ok)
        self.ok_button.setText(ok_text)

    def reject(self) -> None:
        discard, cancel = QMessageBox.StandardButton.Discard, QMessageBox.StandardButton.Cancel
        question = self.windowTitle(), "Discard what you have typed?"
        if not self.is_edited or QMessageBox.question(self, *question, discard | cancel, cancel) == discard:
            super().reject()

    def lay_out(self, *parts: QWidget | QLayout | None) -> None:
        """Stack the parts above the buttons. None is a gap that stretches."""
        self.setLayout(column(*parts, self.button_box, margin=12))
        self.layout().setSpacing(8)


def plain_tooltip(text: str) -> str:
    """Text as a tooltip. A tooltip has no plain mode, so it is escaped and marked as HTML."""
    return f"<p>{html.escape(textwrap.shorten(text, 2000))}</p>"


def button(
    text: str, callback: Callable[[], object] | None, tooltip: str = "", icon: str = "", bold: bool = False
) -> QToolButton:
    """A tool button. `icon` names one of QGIS's theme."""
    tool_button = QToolButton(text=text, toolTip=tooltip, accessibleName=tooltip if len(text) < 2 else "")
    tool_button.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    if icon:
        tool_button.setIcon(QgsApplication.getThemeIcon(icon))
        tool_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    if bold:
        tool_button.setStyleSheet("QToolButton { font-weight: bold; }")
    if callback:
        tool_button.clicked.connect(as_slot(callback))
    return tool_button


def toggle_button(text: str, callback: Callable[[], object], tooltip: str = "") -> QToolButton:
    """A tool button that stays down."""
    toggle = button(text, callback, tooltip)
    toggle.setCheckable(True)
    return toggle


def set_button_texts(buttons: Sequence[QToolButton], texts: Sequence[str]) -> None:
    """Give the first buttons those texts, and hide the rest."""
    for index, tool_button in enumerate(buttons):
        tool_button.setText(texts[index] if index < len(texts) else "")
        tool_button.setVisible(index < len(texts))


def as_slot(callback: Callable[[], object]) -> Callable[[], object]:
    """Wrap a callback, so that a signal's arguments never fill its optional parameters."""
    return lambda: callback()


def line_edit(name: str, hint: str) -> QLineEdit:
    """A line to type in. `name` is for screen readers, and `hint` shows while it is empty."""
    return QLineEdit(accessibleName=name, placeholderText=hint)


def menu_button(text: str, choices: Commands, tooltip: str = "", icon: str = "") -> QToolButton:
    """A tool button that drops down a menu."""
    tool_button = button(f"{text} \u25be", None, tooltip, icon)
    tool_button.setStyleSheet("QToolButton::menu-indicator { image: none; width: 0; }")
    tool_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    tool_button.setMenu(QMenu(tool_button))
    fill_menu(tool_button.menu(), choices)
    return tool_button


def fill_menu(menu: QMenu, choices: Commands) -> None:
    for text, callback in choices:
        menu.addAction(text.replace("&", "&&")).triggered.connect(as_slot(callback))


def single_shot_timer(parent: QObject, delay_ms: int, slot: Callable[[], object]) -> QTimer:
    """A timer that calls `slot` once, that long after it was last started."""
    return QTimer(parent, singleShot=True, interval=delay_ms, timeout=slot)


def open_externally(path: Path) -> bool:
    """Open a file or folder in the program that the system has for it."""
    return bool(QDesktopServices.openUrl(QUrl.fromLocalFile(str(path))))
