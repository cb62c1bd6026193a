"""The Plan tab: the layers, the facts, and where the review is saved."""

from pathlib import Path

from qgis.gui import QgisInterface
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QScrollArea, QWidget

from ..core.base.wording import counted
from ..core.dock.draft import Draft, Source
from ..core.intake.takeoff.picking import is_picks
from ..core.model.plan import Role
from ..core.model.ponds import POND_MODEL
from .desk import OPEN, REVIEW, Desk
from .facts_form import FactsForm
from .page import colours_for
from .pick_form import PickForm
from .pickers import pick_folder
from .pond_bar import PondBar
from .roles_form import RolesForm
from .sheet_form import SheetForm
from .tracing_form import TracingForm
from .widgets import Combo, Label, button, column, row, scrolling


class PlanTab(QScrollArea):
    def __init__(self, session: Desk, iface: QgisInterface) -> None:
        super().__init__()
        self._session = session
        self.verdict, self.cautions_label, self.folder_label = Label(), Label(), Label()
        self.trace = button("Trace the plan instead", self._start_tracing, icon="mActionCapturePolygon.svg")
        self._layers_heading = Label("Layers", bold=True)
        self.roles = RolesForm(session)
        self.tracing = TracingForm(session, iface)
        self.facts = FactsForm(session)
        self.picks = PickForm(session)
        self.sheet = SheetForm(session, self.picks.placing)
        self.ponds = PondBar(session)
        self.office_combo = Combo("Office settings")
        self.office_combo.addItems(
            ["Use the office settings that came with it", "Use today's office settings"]
        )
        self.office_combo.activated.connect(lambda index: session.amend(uses_own_office=index == 0))
        self.change_folder_button = button(
            "Change\u2026", self._change_folder, "Save the review in another folder"
        )
        where = row(self.folder_label, self.change_folder_button, stretch=self.folder_label)
        top = (
            self.verdict,
            self.sheet,
            self.trace,
            self.picks,
            where,
            self.office_combo,
            self._layers_heading,
        )
        scrolling(
            self,
            column(
                *top, self.roles, self.tracing, self.cautions_label, self.ponds, self.facts, None, margin=6
            ),
        )
        session.drafted.connect(self._refresh)
        session.opened.connect(self.sheet.opened)
        session.opened.connect(lambda: self.verticalScrollBar().setValue(0))

    def lead_to_fact(self, key: str) -> None:
        """Scroll to a fact's editor, and give it the focus."""
        self._scroll_and_focus(self.ponds.open if key == POND_MODEL else self.facts.editors[key])

    def lead_to_role(self, role: Role) -> None:
        """Scroll to where a role's layer is chosen, picked or traced, and give that the focus."""
        if self._session.inspection.drawings and role in self.picks.roles:
            self._scroll_and_focus(self.picks.roles[role])
            self._session.picker.start(role)
        else:
            self._scroll_and_focus(
                self.tracing.draw[role] if self._session.is_traced else self.roles.combos[role]
            )

    def _scroll_and_focus(self, widget: QWidget) -> None:
        self.ensureWidgetVisible(widget, 0, self.viewport().height() // 2)
        widget.setFocus(Qt.FocusReason.TabFocusReason)

    def _refresh(self) -> None:
        session, draft, inspection = self._session, self._session.draft, self._session.inspection
        if draft is None:
            return
        colors = colours_for(self)
        cautions = [note.in_dock for note in inspection.notes if note.prominent]
        if inspection.problem or session.is_traced:
            self.verdict.say(inspection.problem_in_dock)
        else:
            notes_phrase = f", the {counted(len(cautions), 'note')} below them" if cautions else ""
            to_check = "the shapes" if inspection.replay else f"the layers{notes_phrase}"
            self.verdict.say(
                f"The site is {inspection.site_sqft:,} sq ft, and {inspection.disturbed_sqft:,} sq ft is "
                f"disturbed. Check {to_check} and the facts, then press Review."
            )
        self.verdict.set_color(colors.attention if inspection.problem else "")
        self.cautions_label.say("\n\n".join(cautions))
        self.cautions_label.set_color(colors.unknown)
        self.trace.setVisible(
            bool(inspection.problem) and not (inspection.layers or inspection.replay or session.saved)
        )
        self.sheet.setVisible(inspection.offers_sheets)
        has_layers = any(not is_picks(layer.name) for layer in inspection.layers)
        self._layers_heading.setVisible(has_layers or session.is_traced)
        self.roles.setVisible(has_layers)
        self.tracing.setVisible(session.is_traced)
        lacks_scale = any(not first.scale for first in session.takeoff.sheets[:1])
        self.picks.setVisible(bool(inspection.drawings) and not lacks_scale)
        self.office_combo.setVisible(draft.own_office is not None)
        self.office_combo.setCurrentIndex(0 if draft.uses_own_office else 1)
        copy_note = " The submission is read from the copy there." if draft.source is Source.KEPT else ""
        where = Path(draft.folder.parent.name, draft.folder.name)
        self.folder_label.setText(f"{'Saved' if session.saved else 'To be saved'} in {where}.{copy_note}")
        self.change_folder_button.setVisible(not (session.saved or session.is_traced))

    def _start_tracing(self) -> None:
        if self._session.draft:
            self._session.start_tracing(self._session.draft.folder, self._session.draft.facts)

    def _change_folder(self) -> None:
        session, draft = self._session, self._session.draft
        if (
            draft
            and not session.jobs.has(OPEN, REVIEW)
            and (folder := pick_folder(self, "Folder for the review"))
        ):

            def on_done(moved: Draft) -> None:
                session.amend(folder=moved.folder)

            session.jobs.start(
                OPEN, "Checking the folder", lambda _: draft.saved_in(folder), on_done, session.refuse
            )
