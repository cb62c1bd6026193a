"""Which of the submission's layers plays which role."""

from functools import partial

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QListWidget, QListWidgetItem, QWidget

from ...core.gis.units import UNIT_NAMES
from ...core.intake.takeoff.picks import is_picks_layer
from ...core.model.plan import GRADE_ROLES, PRACTICE_ROLES, ROLE_LABELS, Role
from ..session import ReviewSession
from ..widgets.controls import ComboBox, Label, OkCancelDialog, button, plain_tooltip
from ..widgets.layouts import column, form_layout, row, show_form_row

_UNITS = {None: "As the drawing shows"} | {unit: name.capitalize() for unit, name in UNIT_NAMES.items()}
_NO_LAYER_LABELS = {
    Role.SITE: "(all the lots)",
    Role.PARCELS: "(same as the site)",
    Role.EXISTING_SURFACE: "(the office's elevations)",
}
_SEVERAL = "Several layers…"


class RolesForm(QWidget):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self.combos: dict[Role, ComboBox] = {}
        self._choices: dict[Role, list[tuple[str, ...]]] = {}
        self._form = layout = form_layout()
        for role, label in ROLE_LABELS.items():
            self.combos[role] = combo = ComboBox(label, min_chars=8)
            combo.activated.connect(partial(self._on_activated, role))
            layout.addRow(label, combo)
        self.units_combo = ComboBox(labels=_UNITS, min_chars=8)
        self.units_combo.setToolTip("Only for a drawing in local coordinates")
        self.units_combo.on_chosen(lambda units: session.update_draft(units=units))
        layout.addRow("Units", self.units_combo)
        self.reset_button = button("Undo my choices", lambda: session.update_draft(layers={}, units=None))
        self.setLayout(column(layout, row(None, self.reset_button)))
        session.draft_changed.connect(self._refresh)

    def _layer_names(self, role: Role | None = None) -> tuple[str, ...]:
        """The names of the layers that were sent, or of those that were taken to play a role."""
        names = (layer.name for layer in self._session.inspection.layers if role in (None, layer.role))
        return tuple(dict.fromkeys(name for name in names if not is_picks_layer(name)))

    def _refresh(self) -> None:
        draft = self._session.draft
        if draft is None:
            return
        singles: list[tuple[str, ...]] = [(name,) for name in self._layer_names()]
        for role, combo in self.combos.items():
            used = draft.layers.get(role, self._layer_names(role))
            choices = list(dict.fromkeys([(), *singles, used]))
            if choices != self._choices.get(role):
                self._choices[role] = choices
                combo.set_texts([" + ".join(names) for names in choices])
                if len(singles) > 1 and role not in GRADE_ROLES:
                    combo.addItem(_SEVERAL)
            is_picked = any(pick.role is role for pick in self._session.takeoff.picks)
            no_layer = _NO_LAYER_LABELS.get(role, "(no layer)")
            combo.setItemText(0, "(picked on the plan)" if is_picked else no_layer)
            combo.setCurrentIndex(choices.index(used))
            if role in PRACTICE_ROLES:  # offered only where some layer could be one
                has_spare = any(not use.role for use in self._session.inspection.layers)
                show_form_row(self._form, combo, bool(used or role in draft.layers or has_spare))
            combo.setToolTip(plain_tooltip(combo.currentText()))
        self.units_combo.select_data(draft.units)
        self.reset_button.setVisible(bool(draft.layers or draft.units))

    def _on_activated(self, role: Role, index: int) -> None:
        if index < len(self._choices[role]):
            self._set_layers(role, self._choices[role][index])
        elif self._session.draft:
            self._refresh()
            used = self._session.draft.layers.get(role, self._layer_names(role))
            dialog = LayersDialog(self, ROLE_LABELS[role], self._layer_names(), used)
            dialog.accepted.connect(lambda: self._set_layers(role, dialog.checked_names()))
            dialog.open()

    def _set_layers(self, role: Role, names: tuple[str, ...]) -> None:
        if self._session.draft:
            self._session.update_draft(layers={**self._session.draft.layers, role.value: names})


class LayersDialog(OkCancelDialog):
    """Asks for several layers that play one role."""

    def __init__(self, parent: QWidget, role: str, names: tuple[str, ...], checked: tuple[str, ...]) -> None:
        super().__init__(parent, role, "OK")
        self.name_list = QListWidget()
        for name in names:
            state = Qt.CheckState.Checked if name in checked else Qt.CheckState.Unchecked
            QListWidgetItem(name, self.name_list).setCheckState(state)
        self.lay_out(Label("Check the layers to read together."), self.name_list)

    def checked_names(self) -> tuple[str, ...]:
        items = map(self.name_list.item, range(self.name_list.count()))
        return tuple(item.text() for item in items if item.checkState() == Qt.CheckState.Checked)
