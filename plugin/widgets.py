"""Small widgets. Qt guesses whether text is HTML, so an applicant's words go only through these."""

import html
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QObject, Qt, QTimer, QUrl
from qgis.PyQt.QtGui import QDesktopServices, QPalette, QResizeEvent, QWheelEvent
from qgis.PyQt.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

Choices = Sequence[tuple[str, Callable[[], object]]]
_LONG_WORD = re.compile(r"\S{28,}")
_PIECE = re.compile(r"[^/\\_]{1,14}[/\\_]?|.")
_LONGEST_BANNER = 420
_NARROWEST_BUTTON_PX = 48


class Label(QLabel):
    """Plain text that wraps, even within a long path, and so never widens the dock."""

    def __init__(self, text: str = "", bold: bool = False, color: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        if bold:
            self.setStyleSheet("font-weight: bold")
        elif color:
            self.set_color(color)
        self.setText(text)

    def set_color(self, color: str) -> None:
        """Set the text's color, or with an empty one go back to the theme's."""
        self.setStyleSheet(f"color: {color}" if color else "")

    def setText(self, text: str) -> None:
        super().setText(_LONG_WORD.sub(lambda word: "\u200b".join(_PIECE.findall(word[0])), text))

    def say(self, text: str) -> None:
        """Show the text, or take up no room if there is none."""
        self.setText(text)
        self.setVisible(bool(text))


class Check(QCheckBox):
    """Its words wrap, which Qt's own do not."""

    def __init__(self, words: str) -> None:
        super().__init__(words)
        self._words = words.split()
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


class Combo(QComboBox):
    """As narrow as it must be, and never changed by scrolling past it."""

    def __init__(self, name: str = "", labels: Mapping[Any, str] | None = None, min_chars: int = 10) -> None:
        """`name` is for screen readers. `labels` are the items' texts, by their data."""
        super().__init__()
        self.setAccessibleName(name)
        self.set_items(labels or {})
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(min_chars)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def set_items(self, labels: Mapping[Any, str]) -> None:
        self.clear()
        for data, label in labels.items():
            self.addItem(label, data)

    def choose(self, data: object) -> None:
        self.setCurrentIndex(max(self.findData(data), 0))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Banner(QFrame):
    """One message at a time, with at most two things to do about it."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.message = ""
        self._label = Label()
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._offers: Choices = ()
        self.offer, self.other_offer = (button("", partial(self._take_offer, index)) for index in (0, 1))
        close = button("\u00d7", self.hide, "Dismiss")
        close.setAutoRaise(True)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 4, 2, 4)
        layout.addLayout(column(self._label, row(self.offer, self.other_offer, None)), 1)
        layout.addWidget(close, 0, Qt.AlignmentFlag.AlignTop)
        self.hide()

    def say(self, message: str, is_problem: bool = False, offer: Choices = ()) -> None:
        self.message = message
        is_long = len(message) > _LONGEST_BANNER
        self._label.setText(message[:_LONGEST_BANNER] + "\u2026" * is_long)
        self.setToolTip(tip(message) if is_long else "")
        tint = "214, 69, 56" if is_problem else "52, 130, 214"
        self.setStyleSheet(
            f"#banner {{ background: rgba({tint}, 45); border-left: 3px solid rgb({tint}); }}"
            "QLabel { background: transparent; }"
        )
        self._offers = offer
        for index, shown in enumerate((self.offer, self.other_offer)):
            shown.setText(offer[index][0] if index < len(offer) else "")
            shown.setVisible(index < len(offer))
        self.setVisible(bool(message))

    def show_error(self, error: Exception | str) -> None:
        self.say(str(error), is_problem=True)

    def _take_offer(self, index: int) -> None:
        self.hide()
        self._offers[index][1]()


class Question(QDialog):
    """A dialog with one button to go on, and Cancel."""

    def __init__(self, parent: QWidget, title: str, go_on: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        kinds = QDialogButtonBox.StandardButton
        self.button_box = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        self.button_box.accepted.connect(self.accept)
        self.button_box.rejected.connect(self.reject)
        self.ok = self.button_box.button(kinds.Ok)
        self.ok.setText(go_on)

    def lay_out(self, *parts: QWidget | QLayout | None) -> None:
        self.setLayout(column(*parts, self.button_box, margin=12))
        self.layout().setSpacing(8)


def tip(text: str) -> str:
    """A tooltip has no plain mode, so its text is escaped and marked as HTML."""
    return f"<p>{html.escape(textwrap.shorten(text, 2000))}</p>"


def button(
    text: str, act: Callable[[], object] | None, about: str = "", icon: str = "", bold: bool = False
) -> QToolButton:
    made = QToolButton()
    made.setText(text)
    made.setToolTip(about)
    made.setAccessibleName(about if len(text) < 2 else "")
    made.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    if icon:
        made.setIcon(QgsApplication.getThemeIcon(icon))
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    if bold:
        made.setStyleSheet("QToolButton { font-weight: bold; }")
    if act:
        made.clicked.connect(lambda: act())
    return made


def menu_button(text: str, choices: Choices, about: str = "", icon: str = "") -> QToolButton:
    made = button(f"{text} \u25be", None, about, icon)
    made.setStyleSheet("QToolButton::menu-indicator { image: none; width: 0; }")
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setMenu(QMenu(made))
    fill_menu(made.menu(), choices)
    return made


def fill_menu(menu: QMenu, choices: Choices) -> None:
    for text, act in choices:
        menu.addAction(text.replace("&", "&&")).triggered.connect(lambda _=False, act=act: act())


def row(*parts: QWidget | None, even: bool = False, stretch: QWidget | None = None) -> QHBoxLayout:
    """Lay widgets side by side. None is a gap that stretches.

    With `even` they share the width. Otherwise `stretch` is the one that takes what is left over.
    """
    layout = QHBoxLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(4)
    for part in parts:
        if part is None:
            layout.addStretch()
            continue
        if even:
            part.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
            part.setMinimumWidth(_NARROWEST_BUTTON_PX)
        layout.addWidget(part, int(part is stretch))
    return layout


def column(*parts: QWidget | QLayout | None, margin: int = 0) -> QVBoxLayout:
    layout = QVBoxLayout()
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(4)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def form() -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setVerticalSpacing(4)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return layout


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(area: QScrollArea, layout: QLayout) -> None:
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(holder(layout))


def split_panes(top: QWidget, bottom: QWidget, top_percent: int) -> QSplitter:
    splitter = QSplitter(Qt.Orientation.Vertical)
    splitter.setChildrenCollapsible(False)
    splitter.addWidget(top)
    splitter.addWidget(bottom)
    splitter.setSizes([20 * top_percent, 20 * (100 - top_percent)])
    return splitter


def single_shot_timer(parent: QObject, delay_ms: int, slot: Callable[[], object]) -> QTimer:
    """A timer that calls `slot` once, that long after it was last started."""
    timer = QTimer(parent)
    timer.setSingleShot(True)
    timer.setInterval(delay_ms)
    timer.timeout.connect(slot)
    return timer


def is_dark(widget: QWidget) -> bool:
    widget.ensurePolished()
    return bool(widget.palette().color(QPalette.ColorGroup.Active, QPalette.ColorRole.Text).lightness() > 128)


def open_outside(path: Path) -> bool:
    """Open a file or folder in the program that the system has for it."""
    return bool(QDesktopServices.openUrl(QUrl.fromLocalFile(str(path))))
