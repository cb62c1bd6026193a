"""Which of the submission's layers plays which role."""

from functools import partial

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QListWidget, QListWidgetItem, QWidget

from ..core.dock.roles import layers_for, with_choice
from ..core.intake.takeoff.picking import is_picks
from ..core.model.plan import GRADE_ROLES, ROLE_LABELS, Role
from .desk import Desk
from .widgets import Combo, Label, Question, button, column, form, row, tip

_UNITS = {None: "As the drawing says", "ft": "Feet", "in": "Inches", "m": "Metres"}
_STAND_INS = {
    Role.SITE: "(no layer: the lots together)",
    Role.PARCELS: "(no layer: as the site)",
    Role.EXISTING_SURFACE: "(no layer: the DEM, if any)",
}
_SEVERAL = "Several layers\u2026"


class RolesForm(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.combos: dict[Role, Combo] = {}
        self._offered: dict[Role, list[tuple[str, ...]]] = {}
        layout = form()
        for role, label in ROLE_LABELS.items():
            self.combos[role] = combo = Combo(label, min_chars=8)
            combo.activated.connect(partial(self._picked, role))
            layout.addRow(label, combo)
        self.units = Combo(labels=_UNITS, min_chars=8)
        self.units.setToolTip("Only for a drawing in local coordinates")
        self.units.activated.connect(lambda: desk.amend(units=self.units.currentData()))
        layout.addRow("Units", self.units)
        self.reset = button("Undo my choices", lambda: desk.amend(layers={}, units=None))
        self.setLayout(column(layout, row(None, self.reset)))
        desk.drafted.connect(self._show)

    def _names(self) -> list[str]:
        return list(
            dict.fromkeys(layer.name for layer in self._desk.inspection.layers if not is_picks(layer.name))
        )

    def _show(self) -> None:
        draft = self._desk.draft
        if draft is None:
            return
        singles: list[tuple[str, ...]] = [(name,) for name in self._names()]
        for role, combo in self.combos.items():
            used = layers_for(role, self._desk.inspection, draft.layers)
            offered = list(dict.fromkeys([(), *singles, used]))
            if offered != self._offered.get(role):
                self._offered[role] = offered
                combo.clear()
                combo.addItems([" + ".join(names) for names in offered])
                if len(singles) > 1 and role not in GRADE_ROLES:
                    combo.addItem(_SEVERAL)
            is_picked = any(pick.role is role for pick in self._desk.takeoff.picks)
            combo.setItemText(
                0, "(picked on the plan)" if is_picked else _STAND_INS.get(role, "(no layer: not known)")
            )
            combo.setCurrentIndex(offered.index(used))
            combo.setToolTip(tip(combo.currentText()))
        self.units.choose(draft.units)
        self.reset.setVisible(bool(draft.layers or draft.units))

    def _picked(self, role: Role, index: int) -> None:
        if index < len(self._offered[role]):
            self._choose(role, self._offered[role][index])
        elif self._desk.draft:
            self._show()
            used = layers_for(role, self._desk.inspection, self._desk.draft.layers)
            dialog = LayersDialog(self, ROLE_LABELS[role], self._names(), used)
            dialog.accepted.connect(lambda: self._choose(role, dialog.ticked()))
            dialog.open()

    def _choose(self, role: Role, names: tuple[str, ...]) -> None:
        if self._desk.draft:
            self._desk.amend(layers=with_choice(self._desk.draft.layers, role, names))


class LayersDialog(Question):
    def __init__(self, parent: QWidget, role: str, names: list[str], ticked: tuple[str, ...]) -> None:
        super().__init__(parent, role, "OK")
        self.names = QListWidget()
        for name in names:
            state = Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked
            QListWidgetItem(name, self.names).setCheckState(state)
        self.lay_out(Label("Tick the layers to read together."), self.names)

    def ticked(self) -> tuple[str, ...]:
        items = map(self.names.item, range(self.names.count()))
        return tuple(item.text() for item in items if item.checkState() == Qt.CheckState.Checked)
