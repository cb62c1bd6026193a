"""Drawing each layer of a paper plan, or saying that the plan has none."""

from functools import partial
from typing import Any

from qgis.PyQt.QtWidgets import QAction, QCheckBox, QGridLayout, QLabel, QToolButton, QWidget

from ..core.base.errors import InputError
from ..core.base.wording import counted
from ..core.dock.tracing import MAY_BE_NONE, TRACED_ROLES
from ..core.model.plan import ROLE_LABELS, Role
from .desk import Desk
from .widgets import Label, button, column, row

_HOW = (
    "Put the plan sheet or an aerial photo on the map. Press Draw, click each corner, and right-click to "
    "finish. A layer with nothing drawn is not known, unless you tick None."
)


class TracingForm(QWidget):
    def __init__(self, desk: Desk, iface: Any) -> None:
        super().__init__()
        self._desk, self._iface = desk, iface
        self.draw: dict[Role, QToolButton] = {}
        self.none: dict[Role, QCheckBox] = {}
        self._counts: dict[Role, QLabel] = {}
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        grid.setHorizontalSpacing(8)
        grid.setColumnStretch(1, 1)
        for line, role in enumerate(TRACED_ROLES):
            self._counts[role] = QLabel()
            self.draw[role] = button("Draw", partial(self._draw, role))
            self.draw[role].setAccessibleName(f"Draw: {ROLE_LABELS[role]}")
            for place, widget in enumerate((QLabel(ROLE_LABELS[role]), self._counts[role], self.draw[role])):
                grid.addWidget(widget, line, place)
            if role in MAY_BE_NONE:
                self.none[role] = box = QCheckBox("None")
                box.setAccessibleName(f"The plan has none: {ROLE_LABELS[role]}")
                box.clicked.connect(self._none_ticked)
                grid.addWidget(box, line, 3)
        place_sheet = button("Place the sheet\u2026", self._georeference, "Open QGIS's Georeferencer")
        self.save = button("Save the tracing", self._save)
        self.setLayout(column(Label(_HOW), grid, row(place_sheet, self.save, even=True)))
        desk.drafted.connect(self._show)

    def _show(self) -> None:
        if not (self._desk.draft and self._desk.is_traced):
            return
        for role, label in self._counts.items():
            count, is_none = self._desk.tracing.count(role), role in self._desk.draft.none_of
            label.setText(counted(count, "shape") if count else "" if is_none or count is None else "blank")
            if role in self.none:
                self.none[role].setChecked(is_none and not count)
                self.none[role].setEnabled(not count)

    def _none_ticked(self) -> None:
        self._desk.amend(none_of=frozenset(role for role, box in self.none.items() if box.isChecked()))

    def _draw(self, role: Role) -> None:
        layer = self._desk.tracing.layer(role)
        self._iface.setActiveLayer(layer)
        layer.startEditing()
        self._iface.actionAddFeature().trigger()

    def _save(self) -> None:
        try:
            self._desk.tracing.save()
        except InputError as refusal:
            self._desk.refuse(str(refusal))
        else:
            self._desk.banner.say("The tracing is saved.")

    def _georeference(self) -> None:
        if action := self._iface.mainWindow().findChild(QAction, "mActionShowGeoreferencer"):
            action.trigger()
        else:
            self._desk.refuse("This QGIS has no Georeferencer. Add a sheet that is already georeferenced.")
