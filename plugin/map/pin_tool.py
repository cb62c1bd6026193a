"""Marking a comment's place on a map or a sheet: with a point, a line or a cloud."""

import math
from collections.abc import Callable
from functools import partial

from qgis.gui import QgsMapCanvas

from ...core.model.comments import cloud_pin, pin_shape
from ...core.model.takeoff import XY
from ..widgets.controls import button
from .pointer import CursorPosition, PointerTool

Pin = tuple[float, ...]
PIN_COLOR = "#c1121f"
_HINTS = {"Point": "Click the place.", "Line": "Drag from end to end.", "Cloud": "Drag a box around it."}


class PinTool:
    """Three buttons, each of which has the mouse draw one pin and pass it to `on_pinned`."""

    def __init__(self, canvas: QgsMapCanvas, on_pinned: Callable[[Pin], object]) -> None:
        self.pointer, self._on_pinned, self._kind = PointerTool(canvas), on_pinned, ""
        self._start: XY | None = None
        self.buttons = {kind: button(kind, partial(self.begin, kind), hint) for kind, hint in _HINTS.items()}
        self.pointer.pressed.connect(self._on_pressed)
        self.pointer.moved.connect(self._on_moved)
        self.pointer.clicked.connect(self._on_released)
        self.pointer.escape_pressed.connect(self.pointer.restore_previous_tool)
        self.pointer.deactivated.connect(partial(self.pointer.marks.clear, "drawing"))

    def show_pin(self, pin: Pin | None) -> None:
        self.pointer.marks.draw("pin", [pin_shape(pin)] if pin else [], PIN_COLOR)

    def begin(self, kind: str) -> None:
        self._kind, self._start = kind, None
        self.pointer.make_current()

    def _pin_to(self, cursor: CursorPosition) -> Pin | None:
        """The pin from where the mouse went down to here, once that has a size."""
        start, end = self._start, cursor.xy_ft
        if self._kind == "Point":
            return end
        if start is None or math.dist(start, end) < cursor.reach_ft:
            return None
        pin = cloud_pin(*start, *end) if self._kind == "Cloud" else (*start, *end)
        return pin if pin_shape(pin).is_valid else None

    def _on_pressed(self, cursor: CursorPosition) -> None:
        self._start = self._start or cursor.xy_ft

    def _on_moved(self, cursor: CursorPosition) -> None:
        pin = self._start and self._pin_to(cursor)
        self.pointer.marks.draw("drawing", [pin_shape(pin)] if pin else [], PIN_COLOR, dashed=True)
        self.pointer.show_hint(_HINTS[self._kind])

    def _on_released(self, cursor: CursorPosition) -> None:
        if pin := self._pin_to(cursor):  # or else a second click ends it
            self.pointer.restore_previous_tool()
            self._on_pinned(tuple(round(value, 1) for value in pin))
