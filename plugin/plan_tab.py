"""The Plan tab: the layers, the facts, and where the review is saved."""

from pathlib import Path
from typing import Any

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
    def __init__(self, desk: Desk, iface: Any) -> None:
        super().__init__()
        self._desk = desk
        self.verdict, self.cautions, self.place = Label(), Label(), Label()
        self.trace = button("Trace the plan instead", self._trace, icon="mActionCapturePolygon.svg")
        self._layers_heading = Label("Layers", bold=True)
        self.roles, self.tracing, self.facts = RolesForm(desk), TracingForm(desk, iface), FactsForm(desk)
        self.picks = PickForm(desk)
        self.sheet = SheetForm(desk, self.picks.placing)
        self.ponds = PondBar(desk)
        self.office = Combo("Office settings")
        self.office.addItems(["Use the office settings that came with it", "Use today's office settings"])
        self.office.activated.connect(lambda index: desk.amend(uses_own_office=index == 0))
        self.move = button("Change\u2026", self._move, "Save the review in another folder")
        where = row(self.place, self.move, stretch=self.place)
        top = (self.verdict, self.sheet, self.trace, self.picks, where, self.office, self._layers_heading)
        scrolling(
            self,
            column(*top, self.roles, self.tracing, self.cautions, self.ponds, self.facts, None, margin=6),
        )
        desk.drafted.connect(self._show)
        desk.opened.connect(self.sheet.opened)
        desk.opened.connect(lambda: self.verticalScrollBar().setValue(0))

    def lead_to_fact(self, key: str) -> None:
        self._lead_to(self.ponds.open if key == POND_MODEL else self.facts.editors[key])

    def lead_to_role(self, role: Role) -> None:
        if self._desk.inspection.drawings and role in self.picks.roles:
            self._lead_to(self.picks.roles[role])
            self._desk.picker.start(role)
        else:
            self._lead_to(self.tracing.draw[role] if self._desk.is_traced else self.roles.combos[role])

    def _lead_to(self, widget: QWidget) -> None:
        self.ensureWidgetVisible(widget, 0, self.viewport().height() // 2)
        widget.setFocus(Qt.FocusReason.TabFocusReason)

    def _show(self) -> None:
        desk, draft, inspection = self._desk, self._desk.draft, self._desk.inspection
        if draft is None:
            return
        colours = colours_for(self)
        cautions = [note.in_dock for note in inspection.notes if note.prominent]
        if inspection.problem or desk.is_traced:
            self.verdict.say(inspection.problem_in_dock)
        else:
            noted = f", the {counted(len(cautions), 'note')} below them" if cautions else ""
            checked = "the shapes" if inspection.replay else f"the layers{noted}"
            self.verdict.say(
                f"The site is {inspection.site_sqft:,} sq ft, and {inspection.disturbed_sqft:,} sq ft is "
                f"disturbed. Check {checked} and the facts, then press Review."
            )
        self.verdict.set_color(colours.attention if inspection.problem else "")
        self.cautions.say("\n\n".join(cautions))
        self.cautions.set_color(colours.unknown)
        self.trace.setVisible(
            bool(inspection.problem) and not (inspection.layers or inspection.replay or desk.saved)
        )
        self.sheet.setVisible(inspection.offers_sheets)
        has_layers = any(not is_picks(layer.name) for layer in inspection.layers)
        self._layers_heading.setVisible(has_layers or desk.is_traced)
        self.roles.setVisible(has_layers)
        self.tracing.setVisible(desk.is_traced)
        lacks_scale = any(not first.scale for first in desk.takeoff.sheets[:1])
        self.picks.setVisible(bool(inspection.drawings) and not lacks_scale)
        self.office.setVisible(draft.own_office is not None)
        self.office.setCurrentIndex(0 if draft.uses_own_office else 1)
        kept = " The submission is read from the copy there." if draft.source is Source.KEPT else ""
        where = Path(draft.folder.parent.name, draft.folder.name)
        self.place.setText(f"{'Saved' if desk.saved else 'To be saved'} in {where}.{kept}")
        self.move.setVisible(not (desk.saved or desk.is_traced))

    def _trace(self) -> None:
        if self._desk.draft:
            self._desk.start_tracing(self._desk.draft.folder, self._desk.draft.facts)

    def _move(self) -> None:
        desk, draft = self._desk, self._desk.draft
        if (
            draft
            and not desk.jobs.has(OPEN, REVIEW)
            and (folder := pick_folder(self, "Folder for the review"))
        ):

            def done(moved: Draft) -> None:
                desk.amend(folder=moved.folder)

            desk.jobs.start(OPEN, "Checking the folder", lambda _: draft.saved_in(folder), done, desk.refuse)
