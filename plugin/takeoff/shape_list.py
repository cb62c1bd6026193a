"""The list of one role's shapes, picked and on offer, with the details of those that are selected."""

from functools import partial
from typing import Any

from qgis.PyQt.QtCore import QEvent, QObject, QSignalBlocker, Qt, QTimer
from qgis.PyQt.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QWidget

from ...core.base.parsing import parse_period
from ...core.dock.pick_list import ShapeRow, keep_order, list_shapes
from ...core.dock.pick_state import PickState
from ...core.model.plan import APPROVED_PERMEABLE, IMPERVIOUS_ROLES, Role
from ...core.model.takeoff import Pick
from ..dialogs.soil_loss import SwaleDialog
from ..session import ReviewSession
from ..widgets.controls import ComboBox, Label, button, line_edit, plain_tooltip, toggle_button
from ..widgets.layouts import StatusArea, column, row, widget_with
from .overlay import HOVER_COLOR

_SURFACES = ("roof", "pavement", "gravel", "walk", "permeable", APPROVED_PERMEABLE)
_VISIBLE_ROWS = 4


class ShapeList(QWidget):
    def __init__(self, session: ReviewSession, runoff_label: Label) -> None:
        super().__init__()
        self._session, self._picker = session, session.picker
        self._rows: list[ShapeRow] = []
        self._listed: tuple[PickState, Role] | None = None
        tooltip = "Keep only the part that lies on the site: of the selected shapes, or else of all"
        self.clip_button = toggle_button("Clip", self._toggle_clip, tooltip)
        self.sum_label, self.reasons_label = Label(), Label()
        self.shape_list = shapes = QListWidget(
            accessibleName="Shapes picked and on offer", mouseTracking=True
        )
        shapes.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        shapes.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        shapes.setFixedHeight(_VISIBLE_ROWS * (shapes.fontMetrics().height() + 3) + 4)
        shapes.installEventFilter(self)
        shapes.itemChanged.connect(self._on_item_checked)
        shapes.itemEntered.connect(self._highlight)
        shapes.itemSelectionChanged.connect(self._on_selection_changed)
        self.details_panel = self._build_details()
        status = StatusArea(runoff_label, self.sum_label, self.reasons_label, lines=3)
        self.setLayout(column(self.details_panel, shapes, status))
        self._picker.pick_added.connect(self._select)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:  # of the list, whose rows may then be put in order
            self._listed = None
            QTimer.singleShot(0, self.refresh)
        return False

    def _build_details(self) -> QWidget:
        surfaces = {surface: surface.replace("_", " ").capitalize() for surface in _SURFACES}
        self.surface_combo = ComboBox("Surface", {"": "Surface not stated", **surfaces})
        connections = {None: "Connected?", True: "Connected", False: "Disconnected"}
        self.connected_combo = ComboBox("Directly connected", connections)
        self.built_edit, self.removed_box = line_edit("Date built", "Year built"), QCheckBox("To be removed")
        self.surface_combo.on_chosen(lambda surface: self._update_selected(surface=surface))
        self.connected_combo.on_chosen(lambda connected: self._update_selected(connected=connected))
        self.removed_box.clicked.connect(lambda removed: self._update_selected(removed=removed))
        self.built_edit.editingFinished.connect(self._commit_built_date)
        self._existing_details = widget_with(row(self.built_edit, self.removed_box, even=True))
        self._surface_details = widget_with(row(self.surface_combo, self.connected_combo, even=True))
        self.swale_button = button("Section and flow…", self._edit_swale, "Check this channel's lining")
        return widget_with(column(self._surface_details, self._existing_details, self.swale_button))

    def _toggle_clip(self) -> None:
        picks, is_clipped = self._picks_to_clip(), self.clip_button.isChecked()
        site = self._session.inspection.shapes.get(Role.SITE, ())
        self._picker.apply_change(lambda state: state.with_clip(picks, is_clipped, site))
        self.refresh()

    def _picks_to_clip(self) -> list[Pick]:
        state, role = self._picker.pick_state, self._picker.role
        return self._selected_picks() or [pick for pick in state.picks(role) if not pick.is_cut]

    def refresh(self) -> None:
        state, role, shapes = self._picker.pick_state, self._picker.role, self.shape_list
        if self._picker.is_shut_down or not state.sources:
            return
        if not self._listed or state is not self._listed[0] or role is not self._listed[1]:
            rows, text = list_shapes(state, role)
            if self._listed and role is self._listed[1] and shapes.underMouse():
                rows = keep_order(rows, self._rows)
            is_same_role = self._listed is None or role is self._listed[1]
            selected = {row.key for row in self._selected_rows() if is_same_role}
            self._rows, self._listed = rows, (state, role)
            if state.picks(role) and self._session.draft and self._session.draft.layers.get(role):
                text = f"{text} The layer that you chose for this counts too.".strip()
            self.sum_label.show_text(text)
            with QSignalBlocker(shapes):
                while shapes.count() > len(rows):
                    shapes.takeItem(len(rows))
                for index, shape in enumerate(rows):
                    item = shapes.item(index) or QListWidgetItem(shapes)
                    item.setText(shape.label)
                    item.setCheckState(Qt.CheckState.Checked if shape.is_checked else Qt.CheckState.Unchecked)
                    item.setToolTip(plain_tooltip(shape.reasons))
                    item.setSelected(shape.key in selected)
        self._show_details()

    def _selected_rows(self) -> list[ShapeRow]:
        return [self._rows[index.row()] for index in self.shape_list.selectedIndexes()]

    def _selected_picks(self) -> list[Pick]:
        subjects = (row.subject for row in self._selected_rows() if row.is_checked)
        return [pick for pick in subjects if isinstance(pick, Pick) and not pick.is_cut]

    def _select(self, pick: Pick) -> None:
        for index in (index for index, shape in enumerate(self._rows) if shape.subject == pick):
            self.shape_list.clearSelection()
            self.shape_list.setCurrentRow(index)
            self.shape_list.item(index).setSelected(True)
            self._picker.rubber_bands.clear("hover")

    def _on_selection_changed(self) -> None:
        self._show_details()
        for item in self.shape_list.selectedItems()[-1:]:
            self._highlight(item)

    def _show_details(self) -> None:
        picks, role = self._selected_picks(), self._picker.role
        self.details_panel.setVisible(role in (*IMPERVIOUS_ROLES, Role.CHANNELS))
        self._surface_details.setVisible(role in IMPERVIOUS_ROLES)
        self.swale_button.setVisible(role is Role.CHANNELS)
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
        self.reasons_label.show_text(rows[0].reasons if len(rows) == 1 else "")
        clippable = self._picks_to_clip() if role is not Role.SITE else []
        self.clip_button.setVisible(not self._picker.is_over_layers)
        self.clip_button.setEnabled(bool(clippable))
        self.clip_button.setChecked(bool(clippable) and all(pick.is_clipped for pick in clippable))

    def _highlight(self, item: QListWidgetItem) -> None:
        shape = self._rows[self.shape_list.row(item)].shape
        self._picker.rubber_bands.draw("hover", [shape] if shape else [], HOVER_COLOR, 3, 60)

    def _on_item_checked(self, item: QListWidgetItem) -> None:
        shape = self._rows[self.shape_list.row(item)]
        if isinstance(shape.subject, Pick):
            toggle = PickState.without_pick if shape.is_checked else PickState.with_pick_again
            change = partial(toggle, pick=shape.subject)
        else:
            change = partial(PickState.with_pick, role=self._picker.role, candidate=shape.subject)
        # Later, since the list is rebuilt, and Qt is still using the item.
        QTimer.singleShot(0, lambda: self._picker.apply_change(change))

    def _update_selected(self, **changes: Any) -> None:
        picks = self._selected_picks()
        self._picker.apply_change(lambda state: state.with_details(picks, **changes))

    def _edit_swale(self) -> None:
        dialog = SwaleDialog(self, self._selected_picks()[0].columns)
        dialog.accepted.connect(lambda: self._update_selected(fields=dialog.fields))
        dialog.open()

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
