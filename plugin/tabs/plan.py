"""The Plan tab: the layers, the facts, and where the review is saved."""

import math
from pathlib import Path

from qgis.PyQt.QtCore import QEventLoop, Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QApplication, QWidget

from ...core.dock.draft import Draft, DraftSource
from ...core.dock.pages import packet_page
from ...core.intake.takeoff.picks import is_picks_layer
from ...core.model.plan import Role
from ...core.model.ponds import POND_MODEL
from ..dialogs.files import pick_folder
from ..open_plan import OPEN_JOB, REVIEW_JOB
from ..session import ReviewSession
from ..takeoff.north_form import NorthForm
from ..takeoff.pick_form import PickForm, practices_button
from ..takeoff.sheet_form import SheetForm
from ..takeoff.size_form import SizeForm
from ..widgets.controls import ComboBox, Label, button
from ..widgets.html_view import HtmlLabel, theme_colors
from ..widgets.layouts import ScrollArea, StatusArea, column, row, widget_with
from .facts_form import FactsForm
from .model_bars import PondBar, SoilLossBar
from .roles_form import RolesForm

_LINE_CHARS, _MAX_STATUS_LINES = 50, 5
_OFFICE_CHOICES = ("Use the office settings that came with it", "Use today's office settings")


class PacketSummary(QWidget):
    """What a packet declares, and the press that accepts it."""

    accepted = pyqtSignal()  # the applicant's figures
    measuring_chosen = pyqtSignal()

    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session, self.page = session, HtmlLabel()
        tooltip = "Accept the declared areas, and measure nothing. Every output will say so."
        label = "Review on the applicant's figures"
        self.accept_button = button(label, self.accepted.emit, tooltip, bold=True)
        self.measure_button = button("Measure the plan instead", self.measuring_chosen.emit)
        self.setLayout(column(self.page, row(self.accept_button, self.measure_button, even=True)))
        session.draft_changed.connect(self._refresh)

    def _refresh(self) -> None:
        session, draft = self._session, self._session.draft
        if draft is None:
            return
        packet = session.inspection.application.packet
        review = session.saved.review if session.saved else None
        declares = draft.facts.value("declared_disturbed_sqft") is not None
        is_offered = bool(packet.documents and (declares or packet.forms)) and not session.is_traced
        self.page.show_html(packet_page(packet, draft.facts, review, is_offered))
        self.accept_button.setVisible(is_offered and not draft.as_declared)
        self.measure_button.setVisible(draft.as_declared)


class PlanTab(QWidget):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self.summary_label, self.cautions_label, self.folder_label = Label(), Label(), Label()
        self.trace_button = button("Trace the plan instead", self._trace, icon="mActionCapturePolygon.svg")
        self._layers_heading = Label("Layers", bold=True)
        self.packet_summary = PacketSummary(session)
        self.roles_form = RolesForm(session)
        self.facts_form = FactsForm(session)
        self.pick_form, self.practices_button = PickForm(session), practices_button(session)
        self.practices_button.clicked.connect(self._refresh)
        self.sheet_form = SheetForm(session, self.pick_form.place_form)
        self.size_form, self.north_form = SizeForm(session), NorthForm(session)
        self.soil_loss_bar, self.pond_bar = SoilLossBar(session), PondBar(session)
        self.office_combo = ComboBox("Office settings", dict(enumerate(_OFFICE_CHOICES)))
        self.office_combo.activated.connect(lambda index: session.update_draft(uses_own_office=index == 0))
        self.change_folder_button = button("Change…", self._move, "Save the review in another folder")
        where = row(self.folder_label, self.change_folder_button, stretch=self.folder_label)
        takeoff = (self.packet_summary, self.sheet_form, self.pick_form, self.trace_button)
        layers = (self._layers_heading, self.roles_form, self.practices_button)
        models = widget_with(column(self.soil_loss_bar, self.pond_bar))
        self.facts_form.all_shown.connect(models.setVisible)
        parts = (*takeoff, *layers, self.facts_form, models, self.office_combo, where)
        self.scroll_area = area = ScrollArea(column(*parts, None, margin=6))
        # Text that grows and shrinks stands below the controls, which then never move under the pointer.
        self._status_area = StatusArea(self.summary_label, self.cautions_label, lines=2)
        self.foot = widget_with(column(self.size_form, self.north_form))
        self.setLayout(column(area, self._status_area))
        self.packet_summary.measuring_chosen.connect(self._measure)
        session.draft_changed.connect(self._refresh)
        session.plan_opened.connect(self.sheet_form.on_plan_opened)
        session.plan_opened.connect(lambda: area.verticalScrollBar().setValue(0))

    def focus_fact(self, key: str) -> None:
        """Scroll to a fact's editor, and give it the focus."""
        self.facts_form.reveal(key)
        editor = self.pond_bar.open_form_button if key == POND_MODEL else self.facts_form.editors[key]
        self._scroll_and_focus(editor)

    def focus_role(self, role: Role) -> None:
        """Scroll to where a role's layer is chosen, picked or traced, and give that the focus."""
        if self._session.inspection.pick_sources and role in self.pick_form.role_buttons:
            self._scroll_and_focus(self.pick_form.role_buttons[role])
            self._session.picker.start(role)
        else:
            self._scroll_and_focus(self.roles_form.combos[role])

    def focus_placing(self) -> None:
        """Go to where the plan is placed on the map, or else to the parcel number, which locates it too."""
        if (fit_button := self.pick_form.place_form.fit_button).isVisibleTo(self):
            self._scroll_and_focus(fit_button)
        else:
            self.focus_fact("parcel_number")

    def _scroll_and_focus(self, widget: QWidget) -> None:
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)  # to lay it out
        self.scroll_area.ensureWidgetVisible(widget, 0, self.scroll_area.viewport().height() // 2)
        widget.setFocus(Qt.FocusReason.TabFocusReason)

    def _refresh(self) -> None:
        session, draft, inspection = self._session, self._session.draft, self._session.inspection
        if draft is None:
            return
        self._show_status(draft)
        has_shapes = inspection.layers or inspection.replay or session.saved or session.is_traced
        self.trace_button.setVisible(bool(inspection.problem) and not has_shapes)
        self.soil_loss_bar.setVisible(not draft.as_declared)
        self.sheet_form.setVisible(inspection.uses_pdf_sheets)
        has_layers = any(not is_picks_layer(layer.name) for layer in inspection.layers)
        self._layers_heading.setVisible(has_layers)
        self.roles_form.setVisible(has_layers)
        is_scaled = inspection.replay and inspection.replay.scale.feet_per_inch
        lacks_scale = any(not (first.scale or is_scaled) for first in session.takeoff.sheets[:1])
        is_adding = session.picker.is_over_layers
        self.pick_form.setVisible(is_adding or (bool(inspection.pick_sources) and not lacks_scale))
        self.practices_button.setVisible(inspection.is_gis and not (is_adding or draft.as_declared))
        self.office_combo.setVisible(draft.own_office is not None)
        self.office_combo.setCurrentIndex(0 if draft.uses_own_office else 1)
        copy_note = " It holds a copy of the submission." if draft.source is DraftSource.SAVED_COPY else ""
        where = Path(draft.folder.parent.name, draft.folder.name)
        self.folder_label.setText(f"{'Saved' if session.saved else 'To be saved'} in {where}.{copy_note}")
        self.change_folder_button.setVisible(not (session.saved or session.is_traced))

    def _show_status(self, draft: Draft) -> None:
        """Say what was measured, or what stands in the way. A step still to be taken is no fault."""
        session, inspection, colors = self._session, self._session.inspection, theme_colors(self)
        cautions = [note.dock_text for note in inspection.notes if note.prominent]
        if draft.as_declared or inspection.problem:
            summary = "" if draft.as_declared else inspection.problem_in_dock
        else:
            site, disturbed = inspection.site_sqft, inspection.disturbed_sqft
            summary = f"The site is {site:,} sq ft, and {disturbed:,} sq ft is disturbed."
            if not session.saved:
                to_check = "shapes" if inspection.replay or session.is_traced else "layers"
                summary += f" Check the {to_check} and the facts, then press Review."
        is_fault = inspection.problem and not (inspection.pick_sources or inspection.needs_picks)
        self.summary_label.show_text(summary, colors.attention if is_fault else "")
        self.cautions_label.show_text("\n".join(cautions), colors.unknown)
        length = len(summary) + sum(map(len, cautions))
        self._status_area.set_lines(min(math.ceil(length / _LINE_CHARS) + bool(cautions), _MAX_STATUS_LINES))

    def _measure(self) -> None:
        if self._session.inspection.problem and self._session.inspection.uses_pdf_sheets:
            self.sheet_form.start_measuring()
        else:
            self._session.update_draft(as_declared=False)
            self._session.review()

    def _trace(self) -> None:
        if self._session.draft:
            self._session.start_tracing(self._session.draft.folder, self._session.draft.facts)

    def _move(self) -> None:
        session, draft = self._session, self._session.draft

        def on_done(moved: Draft) -> None:
            session.update_draft(folder=moved.folder)

        is_busy = session.jobs.has(OPEN_JOB, REVIEW_JOB)
        if draft and not is_busy and (folder := pick_folder(self, "Folder for the review")):
            session.jobs.start(OPEN_JOB, "Checking the folder", lambda _: draft.with_folder(folder), on_done)
