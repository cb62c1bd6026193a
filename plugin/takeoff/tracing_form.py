"""Drawing each layer of a paper plan, or saying that the plan has none."""

from functools import partial

from qgis.gui import QgisInterface
from qgis.PyQt.QtWidgets import QAction, QCheckBox, QGridLayout, QLabel, QToolButton, QWidget

from ...core.base.formatting import format_count
from ...core.dock.tracing import OPTIONAL_ROLES, TRACED_ROLES
from ...core.model.plan import ROLE_LABELS, Role
from ..session import ReviewSession
from ..widgets.controls import Label, button
from ..widgets.layouts import column, row

_INSTRUCTIONS = (
    "Put the plan sheet or an aerial photo on the map. Press Draw, click each corner, and right-click to "
    "finish. A layer with nothing drawn is not known, unless you check None."
)
_NO_GEOREFERENCER = "This QGIS has no Georeferencer. Add a sheet that is already georeferenced."


class TracingForm(QWidget):
    def __init__(self, session: ReviewSession, iface: QgisInterface) -> None:
        super().__init__()
        self._session, self._iface = session, iface
        self.draw_buttons: dict[Role, QToolButton] = {}
        self.none_boxes: dict[Role, QCheckBox] = {}
        self._counts: dict[Role, QLabel] = {}
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        grid.setHorizontalSpacing(8)
        grid.setColumnStretch(1, 1)
        for row_index, role in enumerate(TRACED_ROLES):
            self._counts[role] = count = QLabel()
            self.draw_buttons[role] = draw = button("Draw", partial(self._start_drawing, role))
            draw.setAccessibleName(f"Draw: {ROLE_LABELS[role]}")
            for column_index, widget in enumerate((QLabel(ROLE_LABELS[role]), count, draw)):
                grid.addWidget(widget, row_index, column_index)
            if role in OPTIONAL_ROLES:
                self.none_boxes[role] = box = QCheckBox("None")
                box.setAccessibleName(f"The plan has none: {ROLE_LABELS[role]}")
                box.clicked.connect(self._on_none_clicked)
                grid.addWidget(box, row_index, 3)
        place_sheet = button("Place the sheet…", self._open_georeferencer, "Open QGIS's Georeferencer")
        self.save_button = button("Save the tracing", self._save)
        self.setLayout(column(Label(_INSTRUCTIONS), grid, row(place_sheet, self.save_button, even=True)))
        session.draft_changed.connect(self._refresh)

    def _refresh(self) -> None:
        if not (self._session.draft and self._session.is_traced):
            return
        for role, label in self._counts.items():
            count, is_none = self._session.traced_layers.count(role), role in self._session.draft.none_of
            empty = "" if is_none or count is None else "blank"
            label.setText(format_count(count, "shape") if count else empty)
            if role in self.none_boxes:
                self.none_boxes[role].setChecked(is_none and not count)
                self.none_boxes[role].setEnabled(not count)

    def _on_none_clicked(self) -> None:
        checked = frozenset(role for role, box in self.none_boxes.items() if box.isChecked())
        self._session.update_draft(none_of=checked)

    def _start_drawing(self, role: Role) -> None:
        layer = self._session.traced_layers.layer(role)
        self._iface.setActiveLayer(layer)
        layer.startEditing()
        self._iface.actionAddFeature().trigger()

    def _save(self) -> None:
        with self._session.showing_refusal():
            self._session.traced_layers.save()
            self._session.banner.show_message("The tracing is saved.")

    def _open_georeferencer(self) -> None:
        if action := self._iface.mainWindow().findChild(QAction, "mActionShowGeoreferencer"):
            action.trigger()
        else:
            self._session.show_refusal(_NO_GEOREFERENCER)
