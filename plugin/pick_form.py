"""The form for a takeoff: the roles, the shapes picked for each, and the candidates."""

import re
from functools import partial
from typing import Any

from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtGui import QColor, QHideEvent, QIcon, QPixmap, QShowEvent
from qgis.PyQt.QtWidgets import (
    QAbstractItemView,
    QCheckBox,
    QGridLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from ..core.base.values import parse_period
from ..core.dock.board import Board, size_of
from ..core.dock.tracing import MAY_BE_NONE, TRACED_ROLES
from ..core.gis.shapes import sqft, united
from ..core.intake.layers import LINE_ROLES
from ..core.intake.takeoff.pickable import Candidate
from ..core.intake.takeoff.picking import is_picks
from ..core.model.plan import IMPERVIOUS_ROLES, ROLE_LABELS, Role
from ..core.model.takeoff import Pick
from .desk import Desk
from .picker import IN_HAND, Way
from .place_form import PlaceForm
from .traced_layers import ROLE_COLOURS, SURFACE_CHOICES
from .widgets import Combo, Label, button, column, holder, row, tip

_INSTRUCTIONS = {
    Way.CLICK: "Click a shape on the map, or tick one below. Right-click for another under the pointer.",
    Way.TRACE: "Click each corner, and right-click to finish. Clicks snap to the plan's own corners.",
    Way.EDIT: "Drag a corner of a picked shape, or a side to add one.",
}
_VISIBLE_ROWS = 6


class PickForm(QWidget):
    def __init__(self, session: Desk) -> None:
        super().__init__()
        self._session, self._picker = session, session.picker
        picker = session.picker
        self.source_combo = Combo("The drawing to pick from")
        self.instructions_label = Label()
        self.reasons_label = Label()
        self.source_combo.activated.connect(lambda index: picker.show(picker.board.sources[index]))
        self.roles: dict[Role, QToolButton] = {}
        self.amounts: dict[Role, Label] = {}
        self.none: dict[Role, QCheckBox] = {}
        self.ways = {mode: button(mode.value, partial(self._set_mode, mode)) for mode in Way}
        self.cut = button("Cut", self._toggle_cutting, "Take shapes out of what is picked")
        self.undo_button = button("Undo", picker.undo, "Ctrl+Z or Backspace on the map")
        for toggle in (*self.ways.values(), self.cut):
            toggle.setCheckable(True)
        self.shapes = QListWidget()
        self._rows: list[Pick | Candidate] = []
        self._set_up_shape_list()
        self.placing = PlaceForm(session)
        tools = row(*self.ways.values(), self.cut, self.undo_button, even=True)
        self.setLayout(
            column(
                self.source_combo,
                self._build_role_grid(),
                tools,
                self.instructions_label,
                self._build_details(),
                self.shapes,
                self.reasons_label,
                self.placing,
            )
        )
        picker.changed.connect(self._refresh)
        picker.took.connect(self._select)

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
            swatch.fill(QColor(ROLE_COLOURS[role]))
            self.roles[role] = toggle = button(ROLE_LABELS[role], partial(self._picker.start, role))
            toggle.setCheckable(True)
            toggle.setIcon(QIcon(swatch))
            toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            toggle.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
            self.amounts[role] = Label()
            grid.addWidget(toggle, row_index, 0)
            if role in MAY_BE_NONE:
                self.none[role] = box = QCheckBox("None")
                box.setAccessibleName(f"The plan has none: {ROLE_LABELS[role]}")
                box.setToolTip("The plan has none. Otherwise, with nothing picked, it is not known")
                box.clicked.connect(partial(self._set_has_none, role))
            boxes = [self.none[role]] if role in self.none else []
            grid.addLayout(row(self.amounts[role], *boxes, stretch=self.amounts[role]), row_index, 1)
        return grid

    def _set_up_shape_list(self) -> None:
        shapes = self.shapes
        shapes.setAccessibleName("Shapes picked and on offer")
        shapes.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        shapes.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        shapes.setFixedHeight(_VISIBLE_ROWS * (shapes.fontMetrics().height() + 3) + 4)
        shapes.setTextElideMode(Qt.TextElideMode.ElideRight)
        shapes.setMouseTracking(True)
        shapes.itemChanged.connect(self._on_item_checked)
        shapes.itemEntered.connect(self._highlight)
        shapes.itemSelectionChanged.connect(self._on_selection_changed)

    def _build_details(self) -> QWidget:
        surfaces = {surface: surface.replace("_", " ").capitalize() for surface in SURFACE_CHOICES}
        self.surface = Combo("Surface", {"": "Surface not stated", **surfaces})
        self.connected_combo = Combo(
            "Directly connected", {None: "Connected?", True: "Connected", False: "Disconnected"}
        )
        self.built, self.removed = QLineEdit(), QCheckBox("To be removed")
        self.built.setPlaceholderText("Year built")
        self.built.setAccessibleName("Year or date built")
        self.surface.activated.connect(lambda: self._update_selected(surface=self.surface.currentData()))
        self.connected_combo.activated.connect(
            lambda: self._update_selected(connected=self.connected_combo.currentData())
        )
        self.removed.clicked.connect(lambda: self._update_selected(removed=self.removed.isChecked()))
        self.built.editingFinished.connect(self._commit_built_date)
        self._existing_details = holder(row(self.built, self.removed, even=True))
        self.details_panel = holder(
            column(row(self.surface, self.connected_combo, even=True), self._existing_details)
        )
        return self.details_panel

    def _set_mode(self, mode: Way) -> None:
        self._picker.start(mode=mode, is_cutting=self._picker.is_cutting and mode is not Way.EDIT)

    def _toggle_cutting(self) -> None:
        mode = Way.CLICK if self._picker.way is Way.EDIT else self._picker.way
        self._picker.start(mode=mode, is_cutting=self.cut.isChecked())

    def _set_has_none(self, role: Role, has_none: bool) -> None:
        self._picker.do(lambda state: state.saying_none(role, has_none))

    def _refresh(self) -> None:
        picker, state = self._picker, self._picker.board
        if not state.sources:
            return
        self.source_combo.clear()
        self.source_combo.addItems([source.file for source in state.sources])
        self.source_combo.setCurrentIndex(state.in_hand)
        self.source_combo.setVisible(len(state.sources) > 1)
        for role, toggle in self.roles.items():
            toggle.setChecked(picker.is_on and role is picker.role)
            self.amounts[role].say(amount := self._format_amount(role))
            if role in self.none:
                self.none[role].setChecked(state.has_none(role))
                self.none[role].setVisible(not state.picks(role) and not amount)
        for mode, toggle in self.ways.items():
            toggle.setChecked(picker.is_on and mode is (Way.TRACE if picker.is_tracing else picker.way))
        self.ways[Way.CLICK].setEnabled(picker.role not in LINE_ROLES)
        self.cut.setChecked(picker.is_on and picker.is_cutting)
        self.cut.setEnabled(picker.role not in LINE_ROLES and bool(state.picks(picker.role)))
        self.undo_button.setEnabled(bool(picker.history))
        instructions = _INSTRUCTIONS[Way.TRACE if picker.is_tracing else picker.way]
        self.instructions_label.setText(
            instructions if picker.is_on else "Press a role to pick its shapes on the map."
        )
        self._list_shapes()

    def _format_amount(self, role: Role) -> str:
        state, inspection = self._picker.board, self._session.inspection
        if state.picks(role) or state.has_none(role):
            return state.amount(role)
        if (shapes := inspection.shapes.get(role)) and role not in LINE_ROLES:
            return state.beside_stated(role, sqft(united(shapes)))
        roles = (role, Role.PARCELS) if role is Role.SITE else (role,)
        names = [
            layer.name for layer in inspection.layers if layer.role in roles and not is_picks(layer.name)
        ]
        if names and role not in inspection.unsettled:
            return f"layer {names[0][:40]}"
        return "" if role in MAY_BE_NONE else "to be picked"

    def _list_shapes(self) -> None:
        state, role = self._picker.board, self._picker.role
        rows: list[Pick | Candidate] = (
            [*state.picks(role), *state.offered(role)] if state.offers is not None else []
        )
        if rows != self._rows:
            selected, self._rows = [pick.id for pick in self._selected_picks()], rows
            self.shapes.blockSignals(True)
            self.shapes.clear()
            for subject in rows:
                item = QListWidgetItem(_row_label(state, subject), self.shapes)
                item.setCheckState(
                    Qt.CheckState.Checked if isinstance(subject, Pick) else Qt.CheckState.Unchecked
                )
                item.setToolTip(tip(_row_reasons(state, subject)))
                item.setSelected(isinstance(subject, Pick) and subject.id in selected)
            self.shapes.blockSignals(False)
        self._show_details()

    def _selected_picks(self) -> list[Pick]:
        rows = (self._rows[index.row()] for index in self.shapes.selectedIndexes())
        return [subject for subject in rows if isinstance(subject, Pick) and not subject.is_cut]

    def _select(self, pick: Pick) -> None:
        if pick in self._rows:
            self.shapes.clearSelection()
            self.shapes.setCurrentRow(self._rows.index(pick))
            self._picker.outlines.clear("hover")

    def _on_selection_changed(self) -> None:
        self._show_details()
        for item in self.shapes.selectedItems()[-1:]:
            self._highlight(item)

    def _show_details(self) -> None:
        picks, role = self._selected_picks(), self._picker.role
        self.details_panel.setVisible(role in IMPERVIOUS_ROLES)
        self._existing_details.setVisible(role is Role.IMPERVIOUS_EXISTING)
        self.details_panel.setEnabled(bool(picks))
        shown = picks[0] if picks else Pick(role, "")
        if self.surface.findData(shown.surface) < 0:
            self.surface.addItem(shown.surface.capitalize(), shown.surface)
        self.surface.choose(shown.surface)
        self.connected_combo.setCurrentIndex((None, True, False).index(shown.connected))
        self.removed.setChecked(shown.removed)
        if not (self.built.hasFocus() and self.built.isModified()):
            self.built.setText(shown.built)
        rows = [self._rows[index.row()] for index in self.shapes.selectedIndexes()]
        self.reasons_label.say(_row_reasons(self._picker.board, rows[0]) if len(rows) == 1 else "")

    def _highlight(self, item: QListWidgetItem) -> None:
        state, subject = self._picker.board, self._rows[self.shapes.row(item)]
        if not isinstance(subject, Pick):
            self._picker.outlines.draw("hover", [state.source.to_map(subject.shape)], IN_HAND, 3, 60)
        elif subject.id in state.known:
            self._picker.outlines.draw("hover", [state.on_map(subject)], IN_HAND, 3, 60)

    def _on_item_checked(self, item: QListWidgetItem) -> None:
        subject, role = self._rows[self.shapes.row(item)], self._picker.role
        change = (
            partial(Board.dropping, pick=subject)
            if isinstance(subject, Pick)
            else partial(Board.taking, role=role, found=subject)
        )
        # Later, since the list is rebuilt, and Qt is still using the item.
        QTimer.singleShot(0, lambda: self._picker.do(change))

    def _update_selected(self, **changes: Any) -> None:
        picks = self._selected_picks()
        self._picker.do(lambda state: state.changing(picks, **changes))

    def _commit_built_date(self) -> None:
        if not self.built.isModified():
            return
        self.built.setModified(False)
        text = self.built.text().strip()
        try:
            if text:
                parse_period(text)
        except ValueError:
            self._session.refuse(f"'{text}' is not a date. Give a year, such as 1995.")
        else:
            self._update_selected(built=text)


def _row_label(state: Board, subject: Pick | Candidate) -> str:
    if not isinstance(subject, Pick):
        quotes = [quote for reason in subject.why for quote in re.findall('"(.+)"', reason)]
        return f"{subject.sqft:,} sq ft: {quotes[-1] if quotes else subject.why[0]}"
    if subject.id not in state.known:
        return "A shape that is no longer in the drawing"
    details = (
        subject.surface.replace("_", " "),
        subject.built and f"built {subject.built}",
        "removed" if subject.removed else "",
    )
    size = size_of(state.known[subject.id][1], state.known[subject.id][0])
    return ", ".join(filter(None, (f"Less {size}" if subject.is_cut else size, *details)))


def _row_reasons(state: Board, subject: Pick | Candidate) -> str:
    candidate = state.known.get(subject.id, (None, None))[1] if isinstance(subject, Pick) else subject
    reasons = "; ".join(candidate.why) if candidate else "untick it, and pick the shape again"
    return f"{reasons[0].upper()}{reasons[1:]}."
