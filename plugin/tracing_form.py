"""Drawing each layer of a paper plan, or saying that the plan has none."""

from functools import partial

from qgis.gui import QgisInterface
from qgis.PyQt.QtWidgets import QAction, QCheckBox, QGridLayout, QLabel, QToolButton, QWidget

from ..core.base.errors import InputError
from ..core.base.wording import counted
from ..core.dock.tracing import MAY_BE_NONE, TRACED_ROLES
from ..core.model.plan import ROLE_LABELS, Role
from .desk import Desk
from .widgets import Label, button, column, row

_INSTRUCTIONS = (
    "Put the plan sheet or an aerial photo on the map. Press Draw, click each corner, and right-click to "
    "finish. A layer with nothing drawn is not known, unless you tick None."
)


class TracingForm(QWidget):
    def __init__(self, session: Desk, iface: QgisInterface) -> None:
        super().__init__()
        self._session, self._iface = session, iface
        self.draw: dict[Role, QToolButton] = {}
        self.none: dict[Role, QCheckBox] = {}
        self._counts: dict[Role, QLabel] = {}
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        grid.setHorizontalSpacing(8)
        grid.setColumnStretch(1, 1)
        for row_index, role in enumerate(TRACED_ROLES):
            self._counts[role] = QLabel()
            self.draw[role] = button("Draw", partial(self._start_drawing, role))
            self.draw[role].setAccessibleName(f"Draw: {ROLE_LABELS[role]}")
            for column_index, widget in enumerate(
                (QLabel(ROLE_LABELS[role]), self._counts[role], self.draw[role])
            ):
                grid.addWidget(widget, row_index, column_index)
            if role in MAY_BE_NONE:
                self.none[role] = box = QCheckBox("None")
                box.setAccessibleName(f"The plan has none: {ROLE_LABELS[role]}")
                box.clicked.connect(self._on_none_clicked)
                grid.addWidget(box, row_index, 3)
        place_sheet = button("Place the sheet\u2026", self._open_georeferencer, "Open QGIS's Georeferencer")
        self.save = button("Save the tracing", self._save)
        self.setLayout(column(Label(_INSTRUCTIONS), grid, row(place_sheet, self.save, even=True)))
        session.drafted.connect(self._refresh)

    def _refresh(self) -> None:
        if not (self._session.draft and self._session.is_traced):
            return
        for role, label in self._counts.items():
            count, is_none = self._session.tracing.count(role), role in self._session.draft.none_of
            label.setText(counted(count, "shape") if count else "" if is_none or count is None else "blank")
            if role in self.none:
                self.none[role].setChecked(is_none and not count)
                self.none[role].setEnabled(not count)

    def _on_none_clicked(self) -> None:
        self._session.amend(none_of=frozenset(role for role, box in self.none.items() if box.isChecked()))

    def _start_drawing(self, role: Role) -> None:
        layer = self._session.tracing.layer(role)
        self._iface.setActiveLayer(layer)
        layer.startEditing()
        self._iface.actionAddFeature().trigger()

    def _save(self) -> None:
        try:
            self._session.tracing.save()
        except InputError as error:
            self._session.refuse(str(error))
        else:
            self._session.banner.say("The tracing is saved.")

    def _open_georeferencer(self) -> None:
        if action := self._iface.mainWindow().findChild(QAction, "mActionShowGeoreferencer"):
            action.trigger()
        else:
            self._session.refuse("This QGIS has no Georeferencer. Add a sheet that is already georeferenced.")
