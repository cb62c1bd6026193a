"""The Plan tab's line about the soil loss worksheet, and the slope that a reviewer draws to check it."""

from dataclasses import replace
from functools import partial
from typing import Any

from qgis.PyQt.QtWidgets import QWidget

from ...core.base.errors import InputError
from ...core.model.soil_loss import DRAWN_SLOPE, WORKSHEET
from ...core.ordinance.figures import COUNTY_FIGURES
from ...core.reviewing.soil_loss import read_drawn_slope
from ..dialogs.soil_loss import WorksheetDialog
from ..map.pin_tool import Pin, PinTool
from ..session import ReviewSession
from ..widgets.controls import Label, button, line_edit
from ..widgets.layouts import column, row, widget_with


class SoilLossBar(QWidget):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session, self.status_label = session, Label()
        self.open_form_button = button("Worksheet…", self._open_form, "Enter or change it, and work it again")
        self.remove_button = button("", partial(self._set_fact, WORKSHEET, {}))
        self.slope_tool = PinTool(session.picker.pointer.canvas(), self._on_drawn)
        self.draw_button, self.fall_edit = self.slope_tool.buttons["Line"], line_edit("Fall", "Its fall, ft")
        self.draw_button.setText("Draw a slope")
        self.clear_button = button("Clear", partial(self._set_fact, DRAWN_SLOPE, {}))
        self._slope_row = widget_with(row(self.draw_button, self.fall_edit, self.clear_button))
        buttons = row(self.open_form_button, self.remove_button, None)
        self.setLayout(column(Label("Soil loss", bold=True), buttons, self._slope_row, self.status_label))
        self.layout().setContentsMargins(0, 10, 0, 0)
        self.fall_edit.textEdited.connect(lambda text: self._change_slope(fall_ft=text.strip()))
        session.draft_changed.connect(self._refresh)
        session.plan_opened.connect(self.slope_tool.pointer.restore_previous_tool)
        session.picker.shutting_down.connect(self.slope_tool.shut_down)

    def _fact(self, key: str) -> dict[str, Any]:
        draft = self._session.draft
        return dict({**draft.facts.applicant, **draft.facts.reviewer}.get(key, {})) if draft else {}

    def _refresh(self) -> None:
        if (draft := self._session.draft) is None:
            return
        was_sent, is_own = WORKSHEET in draft.facts.applicant, WORKSHEET in draft.facts.reviewer
        self.remove_button.setText("Use the applicant's" if was_sent else "Remove it")
        self.remove_button.setVisible(is_own)
        self._slope_row.setVisible(was_sent or is_own)
        drawn = self._fact(DRAWN_SLOPE)
        if self.fall_edit.text().strip() != (fall := str(drawn.get("fall_ft", ""))):
            self.fall_edit.setText(fall)
        words, slope = "With no DEM or no placement, draw the worst slope and type its fall.", None
        try:
            if slope := read_drawn_slope(drawn):
                words = f"The drawn slope is {slope.text}."
            elif "line" in drawn:
                words = "The slope is drawn. Type its fall."
        except InputError as refusal:
            words = str(refusal)
        self.slope_tool.show_pin(sum(slope.shape.coords, ()) if slope else None)
        whose = f"{'Your' if is_own else 'The sent'} worksheet is used. {words}"
        self.status_label.setText(
            whose if was_sent or is_own else "No worksheet was read. Enter one to check it."
        )

    def _open_form(self) -> None:
        def on_accepted() -> None:
            if dialog.is_edited:
                self._set_fact(WORKSHEET, dialog.worksheet)
            self._session.review()

        figures = self._session.saved.review.figures if self._session.saved else COUNTY_FIGURES
        dialog = WorksheetDialog(self, self._fact(WORKSHEET), float(figures["soil_loss_tons"]))
        dialog.accepted.connect(on_accepted)
        dialog.open()

    def _on_drawn(self, pin: Pin) -> None:
        self._change_slope(line=[list(pin[:2]), list(pin[2:])])
        self.slope_tool.show_pin(pin)
        self.fall_edit.setFocus()

    def _change_slope(self, **changes: object) -> None:
        self._set_fact(
            DRAWN_SLOPE, {key: value for key, value in (self._fact(DRAWN_SLOPE) | changes).items() if value}
        )

    def _set_fact(self, key: str, table: dict[str, Any]) -> None:
        if draft := self._session.draft:
            reviewer = {
                name: fact for name, fact in {**draft.facts.reviewer, key: table}.items() if fact != {}
            }
            self._session.update_draft(facts=replace(draft.facts, reviewer=reviewer))
