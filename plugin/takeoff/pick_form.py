"""The form for a takeoff: the roles, the shapes picked for each, and the candidates."""

import re
from functools import partial
from typing import Any

from qgis.PyQt.QtCore import QSignalBlocker, Qt, QTimer
from qgis.PyQt.QtGui import QColor, QHideEvent, QIcon, QPixmap, QShowEvent
from qgis.PyQt.QtWidgets import QCheckBox, QGridLayout, QListWidget, QListWidgetItem, QSizePolicy, QWidget

from ...core.base.parsing import parse_period
from ...core.dock.pick_state import PickState
from ...core.dock.tracing import OPTIONAL_ROLES, TRACED_ROLES
from ...core.gis.shapes import sqft, union
from ...core.intake.layers.cleaning import LINE_ROLES
from ...core.intake.takeoff.candidates import Candidate
from ...core.intake.takeoff.picks import is_picks_layer
from ...core.model.plan import IMPERVIOUS_ROLES, ROLE_LABELS, Role
from ...core.model.takeoff import Pick
from ..map.traced_layers import ROLE_COLORS, SURFACE_CHOICES
from ..session import ReviewSession
from ..widgets.controls import ComboBox, Label, button, line_edit, plain_tooltip
from ..widgets.layouts import column, row, widget_with
from .place_form import PlaceForm
from .shape_picker import HOVER_COLOR, PickMode

_INSTRUCTIONS = {
    PickMode.CLICK: "Click a shape on the map, or check one below. Right-click for another under the "
    "pointer.",
    PickMode.TRACE: "Click each corner, and right-click to finish. Clicks snap to the plan's own corners.",
    PickMode.EDIT: "Drag a corner of a picked shape, or a side to add one.",
}
_VISIBLE_ROWS = 6


class PickForm(QWidget):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self._picker = picker = session.picker
        self.source_combo = ComboBox("The drawing to pick from")
        self.instructions_label, self.reasons_label = Label(), Label()
        self.source_combo.activated.connect(picker.show_source)
        self.role_buttons: dict[Role, QWidget] = {}
        self.amount_labels: dict[Role, Label] = {}
        self.none_boxes: dict[Role, QCheckBox] = {}
        self.mode_buttons = {mode: button(mode.value, partial(self._set_mode, mode)) for mode in PickMode}
        self.cut_button = button("Cut", self._toggle_cutting, "Take shapes out of what is picked")
        self.undo_button = button("Undo", picker.undo, "Ctrl+Z or Backspace on the map")
        for toggle in (*self.mode_buttons.values(), self.cut_button):
            toggle.setCheckable(True)
        self.shape_list = QListWidget()
        self._rows: list[Pick | Candidate] = []
        self._set_up_shape_list()
        self.place_form = PlaceForm(session)
        tools = row(*self.mode_buttons.values(), self.cut_button, self.undo_button, even=True)
        roles = (self.source_combo, self._build_role_grid(), tools, self.instructions_label)
        shapes = (self._build_details(), self.shape_list, self.reasons_label)
        self.setLayout(column(*roles, *shapes, self.place_form))
        picker.changed.connect(self._refresh)
        picker.pick_added.connect(self._select)

    def showEvent(self, event: QShowEvent) -> None:
        self._picker.set_visible(True)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # as it is when the window is minimized
            self._picker.set_visible(False)

    def _build_role_grid(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(2)
        grid.setColumnStretch(1, 1)
        for row_index, role in enumerate(TRACED_ROLES):
            swatch = QPixmap(10, 10)
            swatch.fill(QColor(ROLE_COLORS[role]))
            self.role_buttons[role] = toggle = button(ROLE_LABELS[role], partial(self._picker.start, role))
            toggle.setCheckable(True)
            toggle.setIcon(QIcon(swatch))
            toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            toggle.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
            self.amount_labels[role] = amount = Label()
            grid.addWidget(toggle, row_index, 0)
            if role in OPTIONAL_ROLES:
                self.none_boxes[role] = box = QCheckBox("None")
                box.setAccessibleName(f"The plan has none: {ROLE_LABELS[role]}")
                box.setToolTip("The plan has none. Otherwise, with nothing picked, it is not known")
                box.clicked.connect(partial(self._set_has_none, role))
            boxes = [self.none_boxes[role]] if role in self.none_boxes else []
            grid.addLayout(row(amount, *boxes, stretch=amount), row_index, 1)
        return grid

    def _set_up_shape_list(self) -> None:
        shapes = self.shape_list
        shapes.setAccessibleName("Shapes picked and on offer")
        shapes.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        shapes.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        shapes.setFixedHeight(_VISIBLE_ROWS * (shapes.fontMetrics().height() + 3) + 4)
        shapes.setTextElideMode(Qt.TextElideMode.ElideRight)
        shapes.setMouseTracking(True)
        shapes.itemChanged.connect(self._on_item_checked)
        shapes.itemEntered.connect(self._highlight)
        shapes.itemSelectionChanged.connect(self._on_selection_changed)

    def _build_details(self) -> QWidget:
        surfaces = {surface: surface.replace("_", " ").capitalize() for surface in SURFACE_CHOICES}
        self.surface_combo = ComboBox("Surface", {"": "Surface not stated", **surfaces})
        connections = {None: "Connected?", True: "Connected", False: "Disconnected"}
        self.connected_combo = ComboBox("Directly connected", connections)
        self.built_edit = line_edit("Year or date built", "Year built")
        self.removed_box = QCheckBox("To be removed")
        self.surface_combo.on_chosen(lambda surface: self._update_selected(surface=surface))
        self.connected_combo.on_chosen(lambda connected: self._update_selected(connected=connected))
        self.removed_box.clicked.connect(lambda removed: self._update_selected(removed=removed))
        self.built_edit.editingFinished.connect(self._commit_built_date)
        self._existing_details = widget_with(row(self.built_edit, self.removed_box, even=True))
        combos = row(self.surface_combo, self.connected_combo, even=True)
        self.details_panel = widget_with(column(combos, self._existing_details))
        return self.details_panel

    def _set_mode(self, mode: PickMode) -> None:
        self._picker.start(mode=mode, is_cutting=self._picker.is_cutting and mode is not PickMode.EDIT)

    def _toggle_cutting(self) -> None:
        mode = PickMode.CLICK if self._picker.pick_mode is PickMode.EDIT else self._picker.pick_mode
        self._picker.start(mode=mode, is_cutting=self.cut_button.isChecked())

    def _set_has_none(self, role: Role, has_none: bool) -> None:
        self._picker.apply_change(lambda state: state.with_none_stated(role, has_none))

    def _refresh(self) -> None:
        picker, state = self._picker, self._picker.pick_state
        if not state.sources:
            return
        self.source_combo.set_texts([source.file for source in state.sources], state.source_index)
        self.source_combo.setVisible(len(state.sources) > 1)
        for role, toggle in self.role_buttons.items():
            toggle.setChecked(picker.is_picking and role is picker.role)
            self.amount_labels[role].show_text(amount := self._format_amount(role))
            if role in self.none_boxes:
                self.none_boxes[role].setChecked(state.has_none(role))
                self.none_boxes[role].setVisible(not state.picks(role) and not amount)
        current_mode = PickMode.TRACE if picker.is_tracing else picker.pick_mode
        for mode, toggle in self.mode_buttons.items():
            toggle.setChecked(picker.is_picking and mode is current_mode)
        self.mode_buttons[PickMode.CLICK].setEnabled(picker.role not in LINE_ROLES)
        self.cut_button.setChecked(picker.is_picking and picker.is_cutting)
        self.cut_button.setEnabled(picker.role not in LINE_ROLES and bool(state.picks(picker.role)))
        self.undo_button.setEnabled(bool(picker.undo_stack))
        at_rest = "Press a role to pick its shapes on the map."
        self.instructions_label.setText(_INSTRUCTIONS[current_mode] if picker.is_picking else at_rest)
        self._list_shapes()

    def _format_amount(self, role: Role) -> str:
        state, inspection = self._picker.pick_state, self._session.inspection
        if state.picks(role) or state.has_none(role):
            return state.format_amount(role)
        if (shapes := inspection.shapes.get(role)) and role not in LINE_ROLES:
            return state.format_with_stated(role, sqft(union(shapes)))
        roles = (role, Role.PARCELS) if role is Role.SITE else (role,)
        names = [layer.name for layer in inspection.layers if layer.role in roles]
        names = [name for name in names if not is_picks_layer(name)]
        if names and role not in inspection.unsettled_roles:
            return f"layer {names[0][:40]}"
        return "" if role in OPTIONAL_ROLES else "to be picked"

    def _list_shapes(self) -> None:
        state, role = self._picker.pick_state, self._picker.role
        rows: list[Pick | Candidate] = []
        if state.is_searched:
            rows = [*state.picks(role), *state.unpicked_candidates(role)]
        if rows != self._rows:
            selected, self._rows = [pick.id for pick in self._selected_picks()], rows
            with QSignalBlocker(self.shape_list):
                self.shape_list.clear()
                for subject in rows:
                    is_picked = isinstance(subject, Pick)
                    item = QListWidgetItem(_row_label(state, subject), self.shape_list)
                    item.setCheckState(Qt.CheckState.Checked if is_picked else Qt.CheckState.Unchecked)
                    item.setToolTip(plain_tooltip(_row_reasons(state, subject)))
                    item.setSelected(is_picked and subject.id in selected)
        self._show_details()

    def _selected_rows(self) -> list[Pick | Candidate]:
        return [self._rows[index.row()] for index in self.shape_list.selectedIndexes()]

    def _selected_picks(self) -> list[Pick]:
        return [pick for pick in self._selected_rows() if isinstance(pick, Pick) and not pick.is_cut]

    def _select(self, pick: Pick) -> None:
        if pick in self._rows:
            self.shape_list.clearSelection()
            self.shape_list.setCurrentRow(self._rows.index(pick))
            self._picker.rubber_bands.clear("hover")

    def _on_selection_changed(self) -> None:
        self._show_details()
        for item in self.shape_list.selectedItems()[-1:]:
            self._highlight(item)

    def _show_details(self) -> None:
        picks, role = self._selected_picks(), self._picker.role
        self.details_panel.setVisible(role in IMPERVIOUS_ROLES)
        self._existing_details.setVisible(role is Role.IMPERVIOUS_EXISTING)
        self.details_panel.setEnabled(bool(picks))
        shown = picks[0] if picks else Pick(role, "")
        if self.surface_combo.findData(shown.surface) < 0:
            self.surface_combo.addItem(shown.surface.capitalize(), shown.surface)
        self.surface_combo.select_data(shown.surface)
        self.connected_combo.setCurrentIndex((None, True, False).index(shown.connected))
        self.removed_box.setChecked(shown.removed)
        if not (self.built_edit.hasFocus() and self.built_edit.isModified()):
            self.built_edit.setText(shown.built)
        rows = self._selected_rows()
        self.reasons_label.show_text(_row_reasons(self._picker.pick_state, rows[0]) if len(rows) == 1 else "")

    def _highlight(self, item: QListWidgetItem) -> None:
        state, subject = self._picker.pick_state, self._rows[self.shape_list.row(item)]
        if not isinstance(subject, Pick):
            self._picker.rubber_bands.draw("hover", [state.source.to_map(subject.shape)], HOVER_COLOR, 3, 60)
        elif subject.id in state.shapes_by_id:
            self._picker.rubber_bands.draw("hover", [state.map_shape_of(subject)], HOVER_COLOR, 3, 60)

    def _on_item_checked(self, item: QListWidgetItem) -> None:
        subject, role = self._rows[self.shape_list.row(item)], self._picker.role
        if isinstance(subject, Pick):
            change = partial(PickState.without_pick, pick=subject)
        else:
            change = partial(PickState.with_pick, role=role, candidate=subject)
        # Later, since the list is rebuilt, and Qt is still using the item.
        QTimer.singleShot(0, lambda: self._picker.apply_change(change))

    def _update_selected(self, **changes: Any) -> None:
        picks = self._selected_picks()
        self._picker.apply_change(lambda state: state.with_details(picks, **changes))

    def _commit_built_date(self) -> None:
        if not self.built_edit.isModified():
            return
        self.built_edit.setModified(False)
        text = self.built_edit.text().strip()
        try:
            if text:
                parse_period(text)
        except ValueError:
            self._session.show_refusal(f"'{text}' is not a date. Give a year, such as 1995.")
        else:
            self._update_selected(built=text)


def _row_label(state: PickState, subject: Pick | Candidate) -> str:
    if not isinstance(subject, Pick):
        quotes = [quote for reason in subject.reasons for quote in re.findall('"(.+)"', reason)]
        return f"{subject.sqft:,} sq ft: {quotes[-1] if quotes else subject.reasons[0]}"
    if subject.id not in state.shapes_by_id:
        return "A shape that is no longer in the drawing"
    source, candidate = state.shapes_by_id[subject.id]
    shape = candidate.shape
    size = f"{candidate.sqft:,} sq ft" if shape.area else f"{source.to_map(shape).length:,.1f} ft"
    built, removed = subject.built and f"built {subject.built}", "removed" if subject.removed else ""
    details = (f"Less {size}" if subject.is_cut else size, subject.surface.replace("_", " "), built, removed)
    return ", ".join(filter(None, details))


def _row_reasons(state: PickState, subject: Pick | Candidate) -> str:
    candidate = state.shapes_by_id.get(subject.id, (None, None))[1] if isinstance(subject, Pick) else subject
    reasons = "; ".join(candidate.reasons) if candidate else "uncheck it, and pick the shape again"
    return f"{reasons[0].upper()}{reasons[1:]}."
