"""Setting north on a plan that is not placed, by a drag along its north arrow."""

import math
from dataclasses import replace

import shapely
from qgis.PyQt.QtGui import QHideEvent
from qgis.PyQt.QtWidgets import QWidget

from ...core.model.takeoff import XY
from ..map.pointer import CursorPosition, PointerTool, RubberBands
from ..session import ReviewSession
from ..widgets.controls import Label, button
from ..widgets.layouts import StatusArea, row
from .shape_picker import HOVER_COLOR

_SIDES: dict[float, str] = {0: "at the top", 90: "to the right", 180: "at the bottom", 270: "to the left"}
_SNAP_DEGREES = 3


class NorthForm(QWidget):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._picker, canvas = session.picker, session.picker.pointer.canvas()
        self.pointer, self._marks = PointerTool(canvas), RubberBands(canvas)
        self._tail: XY | None = None
        self.status_label = Label()
        self.set_button = button(
            "Set north…", self._toggle, "Letters name no compass direction until it is set"
        )
        self.set_button.setCheckable(True)
        self.clear_button = button("Clear", lambda: self._set_north(None))
        self.setLayout(row(self.set_button, StatusArea(None, self.status_label, lines=2), self.clear_button))
        self.pointer.pressed.connect(self._on_pressed)
        self.pointer.moved.connect(self._on_moved)
        self.pointer.clicked.connect(self._on_released)
        self.pointer.deactivated.connect(self._reset)
        for signal in (self.pointer.escape_pressed, session.plan_opened):
            signal.connect(self.pointer.restore_previous_tool)
        self._picker.changed.connect(self._refresh)
        self._picker.shutting_down.connect(self.pointer.shut_down)
        self.hide()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.set_button.isChecked() and not event.spontaneous():
            self.pointer.restore_previous_tool()

    def _refresh(self) -> None:
        state = self._picker.pick_state
        self.setVisible(bool(state.sources) and state.is_scaled and not state.source.located)
        if self.set_button.isChecked():
            self.status_label.setText("Drag along the plan's north arrow, from its tail to its tip.")
        elif (degrees := state.takeoff.north_degrees) is None:
            self.status_label.setText("North is not set.")
        else:
            self.status_label.setText(
                f"North is {_SIDES.get(degrees, f'{degrees:g}° clockwise from the top')}."
            )
        self.clear_button.setVisible(state.takeoff.north_degrees is not None)

    def _toggle(self) -> None:
        self.pointer.make_current() if self.set_button.isChecked() else self.pointer.restore_previous_tool()
        self._refresh()

    def _reset(self) -> None:
        self._tail = None
        self._marks.clear()
        self.set_button.setChecked(False)
        self._refresh()

    def _on_pressed(self, cursor: CursorPosition) -> None:
        self._tail = self._tail or cursor.xy_ft

    def _on_moved(self, cursor: CursorPosition) -> None:
        if self._tail:
            self._marks.draw("north", [shapely.LineString([self._tail, cursor.xy_ft])], HOVER_COLOR, 3)

    def _on_released(self, cursor: CursorPosition) -> None:
        """End the drag. After a mere click on the tail, the next click is the tip."""
        if self._tail and math.dist(self._tail, cursor.xy_ft) > cursor.reach_ft:
            degrees = math.degrees(
                math.atan2(cursor.xy_ft[0] - self._tail[0], cursor.xy_ft[1] - self._tail[1])
            )
            square = 90 * round(degrees / 90)
            self._set_north((square if abs(degrees - square) <= _SNAP_DEGREES else round(degrees)) % 360)

    def _set_north(self, degrees: float | None) -> None:
        self.pointer.restore_previous_tool()
        self._picker.apply_change(
            lambda state: replace(state, takeoff=replace(state.takeoff, north_degrees=degrees))
        )
