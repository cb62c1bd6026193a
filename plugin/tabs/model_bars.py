"""The Plan tab's lines about the pond model and the soil loss worksheet, and the ways in to their forms."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from qgis.PyQt.QtWidgets import QWidget

from ...core.base.errors import InputError
from ...core.dock.draft import review_without_terrain
from ...core.dock.pond_form import PlanInputs, with_reviewer_model
from ...core.model.ponds import POND_MODEL
from ...core.model.review import Review
from ...core.model.soil_loss import DRAWN_SLOPE, WORKSHEET
from ...core.ordinance.figures import COUNTY_FIGURES
from ...core.reviewing.soil_loss import read_drawn_slope
from ...processing.settings import office_file
from ..dialogs.pond_model import PondDialog
from ..dialogs.soil_loss import WorksheetDialog
from ..map.pin_tool import Pin, PinTool
from ..open_plan import INSPECT_JOB
from ..session import ReviewSession
from ..widgets.controls import Label, button, line_edit
from ..widgets.layouts import StatusArea, column, row, widget_with


class _ModelBar(QWidget):
    """Says whose table is used for the fact `key`, with buttons to edit it and to remove the reviewer's."""

    def __init__(self, session: ReviewSession, key: str, title: str) -> None:
        super().__init__()
        self._session, self._key, self._whose_label = session, key, Label()
        self.open_form_button = button(
            f"{title}…", self._open_form, "Enter or change it, and check its results"
        )
        self.remove_button = button("", partial(self._set_table, key, {}))
        parts = (self.open_form_button, self._whose_label, self.remove_button)
        self.setLayout(column(row(*parts, stretch=self._whose_label)))
        session.draft_changed.connect(self._refresh)

    def _open_form(self) -> None:
        raise NotImplementedError

    def _refresh(self) -> None:
        if draft := self._session.draft:
            was_sent, is_own = self._key in draft.facts.applicant, self._key in draft.facts.reviewer
            whose = "The applicant's" if was_sent else "None was sent"
            self._whose_label.setText("Yours" if is_own else whose)
            self.remove_button.setText("Use the applicant's" if was_sent else "Remove it")
            self.remove_button.setVisible(is_own)

    def _set_table(self, key: str, table: Mapping[str, Any]) -> None:
        if draft := self._session.draft:
            facts = {name: fact for name, fact in {**draft.facts.reviewer, key: table}.items() if fact != {}}
            self._session.update_draft(facts=replace(draft.facts, reviewer=facts))


class PondBar(_ModelBar):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__(session, POND_MODEL, "Pond model")

    def _open_form(self) -> None:
        session, draft = self._session, self._session.draft
        if draft is None or session.jobs.current:
            return
        if session.saved and not session.has_unreviewed_changes:
            self._show_form(session.saved.review)
        else:
            work = partial(review_without_terrain, draft, office_file())
            session.jobs.start(INSPECT_JOB, "Measuring the drainage areas", work, self._show_form)

    def _show_form(self, review: Review) -> None:
        def on_accepted() -> None:
            if draft := self._session.draft:
                self._session.update_draft(
                    facts=with_reviewer_model(draft.facts, dialog.routing_result.table)
                )
                self._session.review()

        dialog = PondDialog(self, review.facts.pond_model, PlanInputs.from_review(review))
        dialog.accepted.connect(on_accepted)
        dialog.open()


class SoilLossBar(_ModelBar):
    """With the slope that a reviewer draws to check the worksheet."""

    def __init__(self, session: ReviewSession) -> None:
        super().__init__(session, WORKSHEET, "Soil loss worksheet")
        self.slope_tool, self.status_label = PinTool(session.map.canvas, self._on_drawn), Label()
        self.draw_button, self.fall_edit = self.slope_tool.buttons["Line"], line_edit("Fall", "Its fall, ft")
        self.draw_button.setText("Draw a slope")
        self.clear_button = button("Clear", partial(self._set_table, DRAWN_SLOPE, {}))
        controls = row(self.draw_button, self.fall_edit, self.clear_button)
        self._slope_rows = widget_with(column(controls, StatusArea(self.status_label, lines=2)))
        self.layout().addWidget(self._slope_rows)
        self.fall_edit.textEdited.connect(lambda text: self._change_slope(fall_ft=text.strip()))
        session.plan_opened.connect(self.slope_tool.pointer.restore_previous_tool)
        session.shutting_down.connect(self.slope_tool.pointer.shut_down)

    def _table(self, key: str) -> dict[str, Any]:
        draft = self._session.draft
        return dict({**draft.facts.applicant, **draft.facts.reviewer}.get(key, {})) if draft else {}

    def _refresh(self) -> None:
        super()._refresh()
        self._slope_rows.setVisible(bool(self._table(WORKSHEET)))
        drawn = self._table(DRAWN_SLOPE)
        if self.fall_edit.text().strip() != (fall := str(drawn.get("fall_ft", ""))):
            self.fall_edit.setText(fall)
        words, slope = "Where there are no elevations, draw the worst slope and type its fall.", None
        try:
            if slope := read_drawn_slope(drawn):
                words = f"The drawn slope is {slope.text}."
            elif "line" in drawn:
                words = "The slope is drawn. Type its fall."
        except InputError as refusal:
            words = str(refusal)
        self.slope_tool.show_pin(sum(slope.shape.coords, ()) if slope else None)
        self.status_label.setText(words)

    def _open_form(self) -> None:
        def on_accepted() -> None:
            if dialog.is_edited:
                self._set_table(WORKSHEET, dialog.worksheet)
            self._session.review()

        figures = self._session.saved.review.figures if self._session.saved else COUNTY_FIGURES
        dialog = WorksheetDialog(self, self._table(WORKSHEET), float(figures["soil_loss_tons"]))
        dialog.accepted.connect(on_accepted)
        dialog.open()

    def _on_drawn(self, pin: Pin) -> None:
        self._change_slope(line=[list(pin[:2]), list(pin[2:])])
        self.slope_tool.show_pin(pin)
        self.fall_edit.setFocus()

    def _change_slope(self, **changes: object) -> None:
        slope = self._table(DRAWN_SLOPE) | changes
        self._set_table(DRAWN_SLOPE, {key: value for key, value in slope.items() if value})
