"""Layouts, each made in one call."""

from collections.abc import Iterable

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QResizeEvent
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


def row(*parts: QWidget | QLayout | None, even: bool = False, stretch: QWidget | None = None) -> QHBoxLayout:
    """Lay widgets side by side, as `column` stacks them. With `even` they share the width."""
    for part in parts:
        if even and isinstance(part, QWidget):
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


def form_layout(*rows: tuple[QWidget | str, QWidget | QLayout]) -> QFormLayout:
    """A form, with any rows of a label and its field."""
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setVerticalSpacing(4)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for label, field in rows:
        layout.addRow(label, field)
    return layout


def show_form_row(form: QFormLayout, field: QWidget, is_shown: bool) -> None:
    for widget in (field, form.labelForField(field)):
        if widget is not None:
            widget.setVisible(is_shown)


def widget_with(layout: QLayout) -> QWidget:
    """A bare widget with that layout."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def keep_room(widget: QWidget) -> QWidget:
    """Have a widget keep its room while it is hidden."""
    policy = widget.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    widget.setSizePolicy(policy)
    return widget


class ScrollArea(QScrollArea):
    """A layout that scrolls, with no frame."""

    def __init__(self, layout: QLayout) -> None:
        super().__init__(widgetResizable=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setWidget(widget_with(layout))


class StatusArea(ScrollArea):
    """Room for some lines of text, which scrolls if it must, so that nothing around it ever moves."""

    def __init__(self, *parts: QWidget | QLayout | None, lines: int) -> None:
        super().__init__(column(*parts, None))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.set_lines(lines)

    def set_lines(self, lines: int) -> None:
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 4)


class SplitPanes(QSplitter):
    """One pane over another. They share the window's height, but a message takes only from the lower."""

    def __init__(self, top: QWidget, bottom: QWidget, top_percent: int) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._window_px = self._top_px = 0
        self.addWidget(top)
        self.addWidget(bottom)
        bottom.setMinimumHeight(1)
        self.setSizes([20 * top_percent, 20 * (100 - top_percent)])
        self.splitterMoved.connect(self.keep_sizes)

    def keep_sizes(self) -> None:
        self._window_px, self._top_px = self.window().height(), self.sizes()[0]

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._window_px == self.window().height():
            self.setSizes([self._top_px, max(sum(self.sizes()) - self._top_px, 1)])
        else:
            self.keep_sizes()
