"""The form for a takeoff: the roles, the shapes picked for each, and the candidates."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from qgis.PyQt.QtCore import QEvent, QObject, QSignalBlocker, Qt, QTimer
from qgis.PyQt.QtGui import QColor, QHideEvent, QIcon, QPixmap, QShowEvent
from qgis.PyQt.QtWidgets import (
    QAction,
    QCheckBox,
    QGridLayout,
    QLayout,
    QListWidget,
    QListWidgetItem,
    QSizePolicy,
    QToolButton,
    QWidget,
)
from shapely.geometry.base import BaseGeometry

from ...core.base.parsing import parse_period
from ...core.dock.pick_list import ShapeRow, format_total, keep_order, list_shapes
from ...core.dock.pick_state import PickState
from ...core.dock.tracing import OPTIONAL_ROLES, TRACED_ROLES
from ...core.gis.shapes import sqft, union
from ...core.intake.layers.cleaning import LINE_ROLES
from ...core.intake.takeoff.cad.view import DrawingView
from ...core.intake.takeoff.picks import is_picks_layer
from ...core.model.plan import APPROVED_PERMEABLE, IMPERVIOUS_ROLES, PRACTICE_ROLES, ROLE_LABELS, Role
from ...core.model.takeoff import Pick
from ..dialogs.soil_loss import SwaleDialog
from ..session import ReviewSession
from ..widgets.controls import ComboBox, Label, button, line_edit, plain_tooltip
from ..widgets.layouts import StatusArea, column, row, widget_with
from .place_form import PlaceForm
from .runoff_preview import RunoffPreview
from .shape_picker import HOVER_COLOR, ROLE_COLORS, PickMode

_INSTRUCTIONS = {
    PickMode.CLICK: "Click a shape on the map. Right-click for another there.",
    PickMode.TRACE: "Click each corner, and right-click to finish.",
    PickMode.EDIT: "Drag a corner of a picked shape, or a side to add one.",
}
_OVER_THE_MAP = "Put a photo or the sheet on the map. Press a role, click each corner, and right-click."
_OVER_THE_LAYERS = "Press a practice, click each corner, and right-click. It adds to any that was sent."
_CHECK_THE_PROPOSAL = "Check the dashed shapes on the map."
_ASK_FOR_SURFACES = "Are the blue ones proposed, or existing?"
_NO_GEOREFERENCER = "This QGIS has no Georeferencer. Add a sheet that is already georeferenced."
_SURFACES = ("roof", "pavement", "gravel", "walk", "permeable", APPROVED_PERMEABLE)
_VISIBLE_ROWS = 4


def practices_button(session: ReviewSession) -> QToolButton:
    tooltip = "Mark the silt fence, traps and tracking pads, and see what runoff they catch"
    return button("Erosion practices…", partial(session.picker.start, PRACTICE_ROLES[0]), tooltip)


class PickForm(QWidget):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self._picker = picker = session.picker
        self.source_combo = ComboBox("The drawing to pick from")
        self.instructions_label, self.sum_label, self.reasons_label = Label(), Label(), Label()
        self.source_combo.activated.connect(picker.show_source)
        self.role_buttons: dict[Role, QWidget] = {}
        self.amount_labels: dict[Role, Label] = {}
        self.none_boxes: dict[Role, QCheckBox] = {}
        self.mode_buttons = {mode: button(mode.value, partial(self._set_mode, mode)) for mode in PickMode}
        self.cut_button = button("Cut", self._toggle_cutting, "Take shapes out of what is picked")
        self.undo_button = button("Undo", picker.undo, "Ctrl+Z or Backspace on the map")
        tooltip = "Keep only what lies on the site, of the selected shapes or else of all in this role"
        self.clip_button = button("Clip", self._toggle_clip, tooltip)
        for toggle in (*self.mode_buttons.values(), self.cut_button, self.clip_button):
            toggle.setCheckable(True)
        self.practices_button = practices_button(session)
        self.runoff_label, self.runoff_preview = Label(), RunoffPreview(session, self)
        self.runoff_preview.described.connect(self.runoff_label.show_text)
        self.runoff_label.hide()
        self.shape_list = QListWidget()
        self._rows: list[ShapeRow] = []
        self._listed: tuple[PickState, Role] | None = None
        self._set_up_shape_list()
        self.place_form = PlaceForm(session)
        tools = row(
            *self.mode_buttons.values(), self.cut_button, self.clip_button, self.undo_button, even=True
        )
        roles = (self._build_guide(), self._build_role_grid(), tools, self._build_details())
        status = StatusArea(self.runoff_label, self.sum_label, self.reasons_label, lines=3)
        self.setLayout(column(*roles, self.shape_list, status, self.source_combo, self.place_form))
        picker.changed.connect(self._refresh)
        picker.pick_added.connect(self._select)

    def showEvent(self, event: QShowEvent) -> None:
        self._picker.set_visible(True)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # as it is when the window is minimized
            self._picker.set_visible(False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:  # of the list, whose rows may then be put in order
            self._listed = None
            QTimer.singleShot(0, self._refresh)
        return False

    def _build_guide(self) -> QLayout:
        texts = {
            None: "Take all",
            Role.IMPERVIOUS_PROPOSED: "Blue: proposed",
            Role.IMPERVIOUS_EXISTING: "Blue: existing",
        }
        self.proposal_buttons = {
            role: button(text, partial(self._take_proposal, role), bold=role is None)
            for role, text in texts.items()
        }
        self.georeference_button = button(
            "Place a sheet…", self._open_georeferencer, "Open QGIS's Georeferencer"
        )
        self._guide_buttons = widget_with(
            row(*self.proposal_buttons.values(), self.georeference_button, even=True)
        )
        self._guide_buttons.setFixedHeight(self.georeference_button.sizeHint().height())
        return column(StatusArea(self.instructions_label, lines=2), self._guide_buttons)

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
            amount.setWordWrap(False)
            amount.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            grid.addWidget(toggle, row_index, 0)
            if role in OPTIONAL_ROLES:
                self.none_boxes[role] = box = QCheckBox("None")
                box.setAccessibleName(f"The plan has none: {ROLE_LABELS[role]}")
                box.setToolTip("The plan has none. Otherwise, with nothing picked, it is not known")
                box.clicked.connect(partial(self._set_has_none, role))
            boxes = [self.none_boxes[role]] if role in self.none_boxes else []
            grid.addLayout(row(amount, *boxes, stretch=amount), row_index, 1)
        grid.addWidget(self.practices_button, len(TRACED_ROLES), 0)
        return grid

    def _set_up_shape_list(self) -> None:
        shapes = self.shape_list
        shapes.setAccessibleName("Shapes picked and on offer")
        shapes.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        shapes.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        shapes.setFixedHeight(_VISIBLE_ROWS * (shapes.fontMetrics().height() + 3) + 4)
        shapes.setTextElideMode(Qt.TextElideMode.ElideRight)
        shapes.setMouseTracking(True)
        shapes.installEventFilter(self)
        shapes.itemChanged.connect(self._on_item_checked)
        shapes.itemEntered.connect(self._highlight)
        shapes.itemSelectionChanged.connect(self._on_selection_changed)

    def _build_details(self) -> QWidget:
        surfaces = {surface: surface.replace("_", " ").capitalize() for surface in _SURFACES}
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
        self._surface_details = widget_with(combos)
        self.swale_button = button(
            "Section and flow…", self._edit_swale, "Check the selected channel's lining"
        )
        self.details_panel = widget_with(
            column(self._surface_details, self._existing_details, self.swale_button)
        )
        return self.details_panel

    def _set_mode(self, mode: PickMode) -> None:
        self._picker.start(mode=mode, is_cutting=self._picker.is_cutting and mode is not PickMode.EDIT)

    def _toggle_cutting(self) -> None:
        mode = PickMode.CLICK if self._picker.pick_mode is PickMode.EDIT else self._picker.pick_mode
        self._picker.start(mode=mode, is_cutting=self.cut_button.isChecked())

    def _toggle_clip(self) -> None:
        picks, is_clipped = self._picks_to_clip(), self.clip_button.isChecked()
        site = self._session.inspection.shapes.get(Role.SITE, ())
        self._picker.apply_change(lambda state: state.with_clip(picks, is_clipped, site))
        self._refresh()

    def _picks_to_clip(self) -> list[Pick]:
        state, role = self._picker.pick_state, self._picker.role
        return self._selected_picks() or [pick for pick in state.picks(role) if not pick.is_cut]

    def _take_proposal(self, surfaces_role: Role | None) -> None:
        self._picker.apply_change(lambda state: state.with_proposal(surfaces_role))
        needed = (role for role in (Role.SITE, Role.DISTURBED) if not self._shapes(role))
        self._picker.start(next(needed, Role.IMPERVIOUS_PROPOSED))

    def _shapes(self, role: Role) -> Sequence[BaseGeometry]:
        return self._picker.pick_state.shapes(role) or self._session.inspection.shapes.get(role, ())

    def _open_georeferencer(self) -> None:
        if action := self._picker.pointer.canvas().window().findChild(QAction, "mActionShowGeoreferencer"):
            action.trigger()
        else:
            self._session.show_refusal(_NO_GEOREFERENCER)

    def _set_has_none(self, role: Role, has_none: bool) -> None:
        self._picker.apply_change(lambda state: state.with_none_stated(role, has_none))

    def _refresh(self) -> None:
        picker, state = self._picker, self._picker.pick_state
        if picker.is_shut_down or not state.sources:
            return
        self.source_combo.set_texts([source.file for source in state.sources], state.source_index)
        self.source_combo.setVisible(len(state.sources) > 1)
        marked = {picker.role, *self._session.inspection.shapes, *(pick.role for pick in state.takeoff.picks)}
        self.practices_button.setVisible(is_folded := marked.isdisjoint(PRACTICE_ROLES))
        for role, toggle in self.role_buttons.items():
            is_shown = not (is_folded if role in PRACTICE_ROLES else picker.is_over_layers)
            toggle.setVisible(is_shown)
            self.amount_labels[role].setVisible(is_shown)
            toggle.setChecked(picker.is_picking and role is picker.role)
            self.amount_labels[role].setText(amount := self._format_amount(role))
            self.amount_labels[role].setToolTip(amount and plain_tooltip(amount))
            if role in self.none_boxes:
                self.none_boxes[role].setChecked(state.has_none(role))
                self.none_boxes[role].setVisible(
                    is_shown and not (state.picks(role) or amount or picker.is_over_layers)
                )
        current_mode = PickMode.TRACE if picker.is_tracing else picker.pick_mode
        for mode, toggle in self.mode_buttons.items():
            toggle.setChecked(picker.is_picking and mode is current_mode)
        self.mode_buttons[PickMode.CLICK].setEnabled(picker.can_click)
        self.cut_button.setChecked(picker.is_picking and picker.is_cutting)
        self.cut_button.setEnabled(picker.role not in LINE_ROLES and bool(state.picks(picker.role)))
        self.clip_button.setVisible(not picker.is_over_layers)
        self.undo_button.setEnabled(bool(picker.undo_stack))
        self._show_guide(current_mode)
        self._list_shapes()

    def _show_guide(self, mode: PickMode) -> None:
        picker, proposal = self._picker, self._picker.proposal
        text = _INSTRUCTIONS[mode] if picker.is_picking else "Press a role to pick its shapes on the map."
        if picker.is_over_map:
            how = _OVER_THE_LAYERS if picker.is_over_layers else _OVER_THE_MAP
            text = text if mode is PickMode.EDIT else how
        elif proposal and mode is PickMode.CLICK:
            sentences = {_CHECK_THE_PROPOSAL: any(proposal), _ASK_FOR_SURFACES: None in proposal}
            text = " ".join(sentence for sentence, applies in sentences.items() if applies)
        elif picker.role in IMPERVIOUS_ROLES and mode is PickMode.CLICK and picker.is_picking:
            text = f"{picker.search.status} {self._ask_for_surfaces()}"
        else:
            text = f"{picker.search.status} {text}"
        self.instructions_label.setText(text.strip())
        self._guide_buttons.setVisible(not (picker.pick_state.takeoff.sheets or picker.is_over_layers))
        self.georeference_button.setVisible(picker.is_over_map)
        for role, take in self.proposal_buttons.items():
            take.setVisible(None in proposal if role else bool(proposal))
            take.setEnabled(role is not None or any(proposal))

    def _ask_for_surfaces(self) -> str:
        source, shapes = self._picker.pick_state.source, {role: self._shapes(role) for role in TRACED_ROLES}
        if isinstance(source, DrawingView) and (labels := source.uncounted_surfaces(shapes)):
            return f"Not counted yet: {labels}. Click or trace each."
        return "Click or trace every roof and paved area. Right-click for another shape there."

    def _format_amount(self, role: Role) -> str:
        state, inspection = self._picker.pick_state, self._session.inspection
        if state.picks(role) or state.has_none(role):
            total = format_total(state, role)
            return f"{total} added" if total and self._picker.is_over_layers else total
        if proposed := self._picker.proposal.get(role):
            area_sqft = sqft(state.source.to_map(union(one.shape for one in proposed)))
            return state.format_with_stated(role, area_sqft).replace("sq ft", "sq ft?")
        if (shapes := inspection.shapes.get(role)) and role not in LINE_ROLES:
            return state.format_with_stated(role, sqft(union(shapes)))
        roles = (role, Role.PARCELS) if role is Role.SITE else (role,)
        names = [layer.name for layer in inspection.layers if layer.role in roles]
        names = [name for name in names if not is_picks_layer(name)]
        if names and role not in inspection.unsettled_roles:
            return f"layer {names[0][:40]}"
        return "" if role in OPTIONAL_ROLES else "to be picked"

    def _list_shapes(self) -> None:
        state, role, shapes = self._picker.pick_state, self._picker.role, self.shape_list
        if not self._listed or state is not self._listed[0] or role is not self._listed[1]:
            rows, text = list_shapes(state, role)
            if self._listed and role is self._listed[1] and shapes.underMouse():
                rows = keep_order(rows, self._rows)
            selected = (
                {row.key for row in self._selected_rows()}
                if self._listed is None or role is self._listed[1]
                else set()
            )
            self._rows, self._listed = rows, (state, role)
            if state.picks(role) and self._session.draft and self._session.draft.layers.get(role):
                text = f"{text} The layer that you chose for this role counts too.".strip()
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
        self.clip_button.setEnabled(bool(clippable))
        self.clip_button.setChecked(bool(clippable) and all(pick.is_clipped for pick in clippable))

    def _highlight(self, item: QListWidgetItem) -> None:
        shape = self._rows[self.shape_list.row(item)].shape
        self._picker.rubber_bands.draw("hover", [shape] if shape else [], HOVER_COLOR, 3, 60)

    def _on_item_checked(self, item: QListWidgetItem) -> None:
        shape = self._rows[self.shape_list.row(item)]
        if isinstance(shape.subject, Pick):
            change = partial(
                PickState.without_pick if shape.is_checked else PickState.with_pick_again, pick=shape.subject
            )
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
