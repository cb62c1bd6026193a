"""Layouts, each made in one call."""

from collections.abc import Iterable

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import (
    QFormLayout,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

_MIN_BUTTON_PX = 48


def row(*parts: QWidget | None, even: bool = False, stretch: QWidget | None = None) -> QHBoxLayout:
    """Lay widgets side by side, as `column` stacks them. With `even` they share the width."""
    for part in parts:
        if even and part is not None:
            part.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
            part.setMinimumWidth(_MIN_BUTTON_PX)
    return _fill_box(QHBoxLayout(), parts, 0, stretch)


def column(*parts: QWidget | QLayout | None, margin: int = 0, stretch: QWidget | None = None) -> QVBoxLayout:
    """Stack widgets and layouts. None is a gap that stretches, and `stretch` takes what is left over."""
    return _fill_box(QVBoxLayout(), parts, margin, stretch)


def _fill_box(box: QLayout, parts: Iterable[object], margin: int, stretch: QWidget | None) -> QLayout:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(4)
    for part in parts:
        if part is None:
            box.addStretch()
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part, int(part is stretch))
    return box


def form_layout() -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setVerticalSpacing(4)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return layout


def widget_with(layout: QLayout) -> QWidget:
    """A bare widget with that layout."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def set_scroll_contents(area: QScrollArea, layout: QLayout) -> None:
    """Make the layout the frameless contents of a scroll area."""
    area.setWidgetResizable(True)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(widget_with(layout))


def fixed_height(layout: QLayout, lines: int) -> QScrollArea:
    """Room for that many lines of text, which scrolls if it must, so that nothing below it ever moves."""
    set_scroll_contents(area := QScrollArea(), layout)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFixedHeight(lines * area.fontMetrics().lineSpacing() + 4)
    return area


def split_panes(top: QWidget, bottom: QWidget, top_percent: int) -> QSplitter:
    splitter = QSplitter(Qt.Orientation.Vertical)
    splitter.setChildrenCollapsible(False)
    splitter.addWidget(top)
    splitter.addWidget(bottom)
    splitter.setSizes([20 * top_percent, 20 * (100 - top_percent)])
    return splitter
