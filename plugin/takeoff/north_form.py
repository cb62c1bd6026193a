"""Setting north on a plan that is not placed, by a drag along its north arrow."""

import math
from dataclasses import replace

from qgis.PyQt.QtGui import QHideEvent
from qgis.PyQt.QtWidgets import QWidget

from ..map.pin_tool import Pin, PinTool
from ..session import ReviewSession
from ..widgets.controls import Label, button, toggle_button
from ..widgets.layouts import StatusArea, row

_SIDES: dict[float, str] = {0: "at the top", 90: "to the right", 180: "at the bottom", 270: "to the left"}
_SNAP_DEGREES = 3


class NorthForm(QWidget):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__(visible=False)
        self._picker, self._tool = session.picker, PinTool(session.map.canvas, self._on_drawn)
        self._pointer, self.status_label = self._tool.pointer, Label()
        self.set_button = toggle_button("Set north…", self._toggle, "So that letters can give directions")
        self.clear_button = button("Clear", lambda: self._set_north(None))
        self.setLayout(row(self.set_button, StatusArea(None, self.status_label, lines=2), self.clear_button))
        self._pointer.deactivated.connect(self._on_deactivated)
        session.plan_opened.connect(self._pointer.restore_previous_tool)
        session.shutting_down.connect(self._pointer.shut_down)
        self._picker.changed.connect(self._refresh)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.set_button.isChecked() and not event.spontaneous():
            self._pointer.restore_previous_tool()

    def _refresh(self) -> None:
        state = self._picker.pick_state
        self.setVisible(bool(state.sources) and state.is_scaled and not state.source.located)
        side = "not set"
        if (degrees := state.takeoff.north_degrees) is not None:
            side = _SIDES.get(degrees, f"{degrees:g}° clockwise from the top")
        prompt = "Drag along the plan's north arrow, from its tail to its tip."
        self.status_label.setText(prompt if self.set_button.isChecked() else f"North is {side}.")
        self.clear_button.setVisible(degrees is not None)

    def _toggle(self) -> None:
        self._tool.begin("Line") if self.set_button.isChecked() else self._pointer.restore_previous_tool()
        self._refresh()

    def _on_deactivated(self) -> None:
        self.set_button.setChecked(False)
        self._refresh()

    def _on_drawn(self, line: Pin) -> None:
        degrees = math.degrees(math.atan2(line[2] - line[0], line[3] - line[1]))
        square = 90 * round(degrees / 90)
        self._set_north((square if abs(degrees - square) <= _SNAP_DEGREES else round(degrees)) % 360)

    def _set_north(self, degrees: float | None) -> None:
        self._pointer.restore_previous_tool()
        self._picker.change_takeoff(lambda takeoff: replace(takeoff, north_degrees=degrees))
