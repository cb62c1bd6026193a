"""The roles, the shapes picked for them, and those on offer."""

import re
from functools import partial
from typing import Any

from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtGui import QColor, QIcon, QPixmap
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
from ..core.intake.takeoff.picking import is_picks
from ..core.model.plan import IMPERVIOUS_ROLES, ROLE_LABELS, Role
from ..core.model.takeoff import Pick
from .desk import Desk
from .picker import IN_HAND, Way
from .place_form import PlaceForm
from .traced_layers import ROLE_COLOURS, SURFACE_CHOICES
from .widgets import Combo, Label, button, column, holder, row, tip

_HOW = {
    Way.CLICK: "Click a shape on the map, or tick one below. Right-click for another under the pointer.",
    Way.TRACE: "Click each corner, and right-click to finish. Clicks snap to the plan's own corners.",
    Way.EDIT: "Drag a corner of a picked shape, or a side to add one.",
}
_ROWS_SHOWN = 6


class PickForm(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._picker = desk, desk.picker
        picker = desk.picker
        self.source, self.how, self.why = Combo("The drawing to pick from"), Label(), Label()
        self.source.activated.connect(lambda index: picker.show(picker.board.sources[index]))
        self.roles: dict[Role, QToolButton] = {}
        self.amounts: dict[Role, Label] = {}
        self.none: dict[Role, QCheckBox] = {}
        self.ways = {way: button(way.value, partial(self._turn_to, way)) for way in Way}
        self.cut = button("Cut", self._cut, "Take shapes out of what is picked")
        self.undo = button("Undo", picker.undo, "Ctrl+Z or Backspace on the map")
        for toggle in (*self.ways.values(), self.cut):
            toggle.setCheckable(True)
        self.shapes = QListWidget()
        self._rows: list[Any] = []
        self._lay_out_shapes()
        self.placing = PlaceForm(desk)
        tools = row(*self.ways.values(), self.cut, self.undo, even=True)
        self.setLayout(
            column(
                self.source,
                self._role_grid(),
                tools,
                self.how,
                self._details(),
                self.shapes,
                self.why,
                self.placing,
            )
        )
        picker.changed.connect(self._show)
        picker.took.connect(self._select)

    def showEvent(self, event: Any) -> None:
        self._picker.set_visible(True)

    def hideEvent(self, event: Any) -> None:
        if not event.spontaneous():  # as it is when the window is minimised
            self._picker.set_visible(False)

    def _role_grid(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(2)
        grid.setColumnStretch(1, 1)
        for line, role in enumerate(TRACED_ROLES):
            swatch = QPixmap(10, 10)
            swatch.fill(QColor(ROLE_COLOURS[role]))
            self.roles[role] = toggle = button(ROLE_LABELS[role], partial(self._picker.start, role))
            toggle.setCheckable(True)
            toggle.setIcon(QIcon(swatch))
            toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            toggle.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
            self.amounts[role] = Label()
            grid.addWidget(toggle, line, 0)
            if role in MAY_BE_NONE:
                self.none[role] = box = QCheckBox("None")
                box.setAccessibleName(f"The plan has none: {ROLE_LABELS[role]}")
                box.setToolTip("The plan has none. Otherwise, with nothing picked, it is not known")
                box.clicked.connect(partial(self._say_none, role))
            boxes = [self.none[role]] if role in self.none else []
            grid.addLayout(row(self.amounts[role], *boxes, stretch=self.amounts[role]), line, 1)
        return grid

    def _lay_out_shapes(self) -> None:
        shapes = self.shapes
        shapes.setAccessibleName("Shapes picked and on offer")
        shapes.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        shapes.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        shapes.setFixedHeight(_ROWS_SHOWN * (shapes.fontMetrics().height() + 3) + 4)
        shapes.setTextElideMode(Qt.TextElideMode.ElideRight)
        shapes.setMouseTracking(True)
        shapes.itemChanged.connect(self._ticked)
        shapes.itemEntered.connect(self._point_at)
        shapes.itemSelectionChanged.connect(self._show_selected)

    def _details(self) -> QWidget:
        surfaces = {surface: surface.replace("_", " ").capitalize() for surface in SURFACE_CHOICES}
        self.surface = Combo("Surface", {"": "Surface not stated", **surfaces})
        self.connected = Combo(
            "Directly connected", {None: "Connected?", True: "Connected", False: "Disconnected"}
        )
        self.built, self.removed = QLineEdit(), QCheckBox("To be removed")
        self.built.setPlaceholderText("Year built")
        self.built.setAccessibleName("Year or date built")
        self.surface.activated.connect(lambda: self._change(surface=self.surface.currentData()))
        self.connected.activated.connect(lambda: self._change(connected=self.connected.currentData()))
        self.removed.clicked.connect(lambda: self._change(removed=self.removed.isChecked()))
        self.built.editingFinished.connect(self._date)
        self._age = holder(row(self.built, self.removed, even=True))
        self.details = holder(column(row(self.surface, self.connected, even=True), self._age))
        return self.details

    def _turn_to(self, way: Way) -> None:
        self._picker.start(way=way, is_cutting=self._picker.is_cutting and way is not Way.EDIT)

    def _cut(self) -> None:
        way = Way.CLICK if self._picker.way is Way.EDIT else self._picker.way
        self._picker.start(way=way, is_cutting=self.cut.isChecked())

    def _say_none(self, role: Role, has_none: bool) -> None:
        self._picker.do(lambda board: board.saying_none(role, has_none))

    def _show(self) -> None:
        picker, board = self._picker, self._picker.board
        if not board.sources:
            return
        self.source.clear()
        self.source.addItems([source.file for source in board.sources])
        self.source.setCurrentIndex(board.in_hand)
        self.source.setVisible(len(board.sources) > 1)
        for role, toggle in self.roles.items():
            toggle.setChecked(picker.is_on and role is picker.role)
            self.amounts[role].say(amount := self._amount(role))
            if role in self.none:
                self.none[role].setChecked(board.has_none(role))
                self.none[role].setVisible(not board.picks(role) and not amount)
        for way, toggle in self.ways.items():
            toggle.setChecked(picker.is_on and way is (Way.TRACE if picker.is_tracing else picker.way))
        self.ways[Way.CLICK].setEnabled(picker.role not in LINE_ROLES)
        self.cut.setChecked(picker.is_on and picker.is_cutting)
        self.cut.setEnabled(picker.role not in LINE_ROLES and bool(board.picks(picker.role)))
        self.undo.setEnabled(bool(picker.history))
        how = _HOW[Way.TRACE if picker.is_tracing else picker.way]
        self.how.setText(how if picker.is_on else "Press a role to pick its shapes on the map.")
        self._list_shapes()

    def _amount(self, role: Role) -> str:
        board, inspection = self._picker.board, self._desk.inspection
        if board.picks(role) or board.has_none(role):
            return board.amount(role)
        if (shapes := inspection.shapes.get(role)) and role not in LINE_ROLES:
            return board.beside_stated(role, sqft(united(shapes)))
        roles = (role, Role.PARCELS) if role is Role.SITE else (role,)
        names = [
            layer.name for layer in inspection.layers if layer.role in roles and not is_picks(layer.name)
        ]
        if names and role not in inspection.unsettled:
            return f"layer {names[0][:40]}"
        return "" if role in MAY_BE_NONE else "to be picked"

    def _list_shapes(self) -> None:
        board, role = self._picker.board, self._picker.role
        rows = [*board.picks(role), *board.offered(role)] if board.offers is not None else []
        if rows != self._rows:
            selected, self._rows = [pick.id for pick in self._selected()], rows
            self.shapes.blockSignals(True)
            self.shapes.clear()
            for one in rows:
                item = QListWidgetItem(_words(board, one), self.shapes)
                item.setCheckState(
                    Qt.CheckState.Checked if isinstance(one, Pick) else Qt.CheckState.Unchecked
                )
                item.setToolTip(tip(_why(board, one)))
                item.setSelected(isinstance(one, Pick) and one.id in selected)
            self.shapes.blockSignals(False)
        self._show_details()

    def _selected(self) -> list[Pick]:
        rows = (self._rows[index.row()] for index in self.shapes.selectedIndexes())
        return [one for one in rows if isinstance(one, Pick) and not one.is_cut]

    def _select(self, pick: Pick) -> None:
        if pick in self._rows:
            self.shapes.clearSelection()
            self.shapes.setCurrentRow(self._rows.index(pick))
            self._picker.outlines.clear("in hand")

    def _show_selected(self) -> None:
        self._show_details()
        for item in self.shapes.selectedItems()[-1:]:
            self._point_at(item)

    def _show_details(self) -> None:
        picks, role = self._selected(), self._picker.role
        self.details.setVisible(role in IMPERVIOUS_ROLES)
        self._age.setVisible(role is Role.IMPERVIOUS_EXISTING)
        self.details.setEnabled(bool(picks))
        shown = picks[0] if picks else Pick(role, "")
        if self.surface.findData(shown.surface) < 0:
            self.surface.addItem(shown.surface.capitalize(), shown.surface)
        self.surface.choose(shown.surface)
        self.connected.setCurrentIndex((None, True, False).index(shown.connected))
        self.removed.setChecked(shown.removed)
        if not (self.built.hasFocus() and self.built.isModified()):
            self.built.setText(shown.built)
        rows = [self._rows[index.row()] for index in self.shapes.selectedIndexes()]
        self.why.say(_why(self._picker.board, rows[0]) if len(rows) == 1 else "")

    def _point_at(self, item: QListWidgetItem) -> None:
        board, one = self._picker.board, self._rows[self.shapes.row(item)]
        if not isinstance(one, Pick):
            self._picker.outlines.draw("in hand", [board.source.to_map(one.shape)], IN_HAND, 3, 60)
        elif one.id in board.known:
            self._picker.outlines.draw("in hand", [board.on_map(one)], IN_HAND, 3, 60)

    def _ticked(self, item: QListWidgetItem) -> None:
        one, role = self._rows[self.shapes.row(item)], self._picker.role
        change = (
            partial(Board.dropping, pick=one)
            if isinstance(one, Pick)
            else partial(Board.taking, role=role, found=one)
        )
        # Later, since the list is rebuilt, and Qt is still using the item.
        QTimer.singleShot(0, lambda: self._picker.do(change))

    def _change(self, **changes: Any) -> None:
        picks = self._selected()
        self._picker.do(lambda board: board.changing(picks, **changes))

    def _date(self) -> None:
        if not self.built.isModified():
            return
        self.built.setModified(False)
        words = self.built.text().strip()
        try:
            if words:
                parse_period(words)
        except ValueError:
            self._desk.refuse(f"'{words}' is not a date. Give a year, such as 1995.")
        else:
            self._change(built=words)


def _words(board: Board, one: Any) -> str:
    if not isinstance(one, Pick):
        quotes = [quote for reason in one.why for quote in re.findall('"(.+)"', reason)]
        return f"{one.sqft:,} sq ft: {quotes[-1] if quotes else one.why[0]}"
    if one.id not in board.known:
        return "A shape that is no longer in the drawing"
    details = (one.surface.replace("_", " "), one.built and f"built {one.built}", "removed" * one.removed)
    size = size_of(board.known[one.id][1], board.known[one.id][0])
    return ", ".join(filter(None, (f"Less {size}" if one.is_cut else size, *details)))


def _why(board: Board, one: Any) -> str:
    found = board.known.get(one.id, (None, None))[1] if isinstance(one, Pick) else one
    reasons = "; ".join(found.why) if found else "untick it, and pick the shape again"
    return f"{reasons[0].upper()}{reasons[1:]}."
