"""The form for a takeoff: the roles, the shapes picked for each, and the candidates."""

from collections.abc import Sequence
from functools import partial

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor, QHideEvent, QIcon, QPixmap, QShowEvent
from qgis.PyQt.QtWidgets import QAction, QCheckBox, QGridLayout, QLayout, QSizePolicy, QToolButton, QWidget
from shapely.geometry.base import BaseGeometry

from ...core.dock.pick_list import format_total
from ...core.dock.tracing import OPTIONAL_ROLES, TRACED_ROLES
from ...core.gis.shapes import sqft, union
from ...core.intake.layers.cleaning import LINE_ROLES
from ...core.intake.takeoff.cad.view import DrawingView
from ...core.intake.takeoff.picks import is_picks_layer
from ...core.model.plan import IMPERVIOUS_ROLES, PRACTICE_ROLES, ROLE_LABELS, Role
from ..session import ReviewSession
from ..widgets.controls import ComboBox, Label, button, plain_tooltip, toggle_button
from ..widgets.layouts import StatusArea, column, row, widget_with
from .overlay import ROLE_COLORS
from .place_form import PlaceForm
from .runoff_preview import RunoffPreview
from .shape_list import ShapeList
from .shape_picker import PickMode

_INSTRUCTIONS = {
    PickMode.CLICK: "Click a shape on the map. Right-click for another there.",
    PickMode.TRACE: "Click each corner, and right-click to finish.",
    PickMode.EDIT: "Drag a corner of a picked shape, or a side to add one.",
}
_OVER_THE_MAP = (
    "Put a photo or the sheet on the map. Press what to trace, click each corner, and right-click."
)
_OVER_THE_LAYERS = "Press a practice, click each corner, and right-click. It adds to any that was sent."
_PRESS_A_ROLE = "Press what you want to pick, then click it on the map."
_CHECK_THE_PROPOSAL = "Check the dashed shapes on the map."
_ASK_FOR_SURFACES = "Are the blue ones proposed, or existing?"
_NO_GEOREFERENCER = "This QGIS has no Georeferencer. Add a sheet that is already georeferenced."


def practices_button(session: ReviewSession) -> QToolButton:
    tooltip = "Mark the silt fence, traps and tracking pads, and see what runoff they catch"
    return button("Erosion practices…", partial(session.picker.start, PRACTICE_ROLES[0]), tooltip)


class PickForm(QWidget):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self._picker = picker = session.picker
        self.source_combo, self.instructions_label = ComboBox("The drawing to pick from"), Label()
        self.source_combo.activated.connect(picker.show_source)
        self.role_buttons: dict[Role, QWidget] = {}
        self.amount_labels: dict[Role, Label] = {}
        self.none_boxes: dict[Role, QCheckBox] = {}
        self.mode_buttons = {
            mode: toggle_button(mode.value, partial(self._set_mode, mode)) for mode in PickMode
        }
        self.cut_button = toggle_button("Cut", self._toggle_cutting, "Take shapes out of what is picked")
        self.undo_button = button("Undo", picker.undo, "Ctrl+Z or Backspace on the map")
        self.practices_button, self.runoff_preview = practices_button(session), RunoffPreview(session)
        self.shapes, self.place_form = ShapeList(session, self.runoff_preview), PlaceForm(session)
        tools = (*self.mode_buttons.values(), self.cut_button, self.shapes.clip_button, self.undo_button)
        roles = (self._build_guide(), self._build_role_grid(), row(*tools, even=True))
        self.setLayout(column(*roles, self.shapes, self.source_combo, self.place_form))
        picker.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._picker.set_visible(True)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # as it is when the window is minimized
            self._picker.set_visible(False)

    def _build_guide(self) -> QLayout:
        blue = {Role.IMPERVIOUS_PROPOSED: "Blue: proposed", Role.IMPERVIOUS_EXISTING: "Blue: existing"}
        self.proposal_buttons = {
            role: button(text, partial(self._take_proposal, role), bold=role is None)
            for role, text in ((None, "Take all"), *blue.items())
        }
        self.georeference_button = button("Place a sheet…", self._georeference, "Open QGIS's Georeferencer")
        buttons = (*self.proposal_buttons.values(), self.georeference_button)
        self._guide_buttons = widget_with(row(*buttons, even=True))
        self._guide_buttons.setFixedHeight(self.georeference_button.sizeHint().height())
        return column(StatusArea(self.instructions_label, lines=2), self._guide_buttons)

    def _build_role_grid(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(2)
        grid.setColumnStretch(1, 1)
        for row_index, role in enumerate(TRACED_ROLES):
            swatch = QPixmap(10, 10)
            swatch.fill(QColor(ROLE_COLORS[role]))
            self.role_buttons[role] = toggle = toggle_button(
                ROLE_LABELS[role], partial(self._picker.start, role)
            )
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
                box.setToolTip("Check this if the plan has none. Left blank, it counts as not known.")
                box.clicked.connect(partial(self._set_has_none, role))
            boxes = [self.none_boxes[role]] if role in self.none_boxes else []
            grid.addLayout(row(amount, *boxes, stretch=amount), row_index, 1)
        grid.addWidget(self.practices_button, len(TRACED_ROLES), 0)
        return grid

    def _set_mode(self, mode: PickMode) -> None:
        self._picker.start(mode=mode, is_cutting=self._picker.is_cutting and mode is not PickMode.EDIT)

    def _toggle_cutting(self) -> None:
        mode = PickMode.CLICK if self._picker.pick_mode is PickMode.EDIT else self._picker.pick_mode
        self._picker.start(mode=mode, is_cutting=self.cut_button.isChecked())

    def _take_proposal(self, surfaces_role: Role | None) -> None:
        self._picker.apply_change(lambda state: state.with_proposal(surfaces_role))
        needed = (role for role in (Role.SITE, Role.DISTURBED) if not self._shapes(role))
        self._picker.start(next(needed, Role.IMPERVIOUS_PROPOSED))

    def _shapes(self, role: Role) -> Sequence[BaseGeometry]:
        return self._picker.pick_state.shapes(role) or self._session.inspection.shapes.get(role, ())

    def _georeference(self) -> None:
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
                is_blank = not (state.picks(role) or amount or picker.is_over_layers)
                self.none_boxes[role].setVisible(is_shown and is_blank)
        current_mode = PickMode.TRACE if picker.is_tracing else picker.pick_mode
        for mode, toggle in self.mode_buttons.items():
            toggle.setChecked(picker.is_picking and mode is current_mode)
        self.mode_buttons[PickMode.CLICK].setEnabled(picker.can_click)
        self.cut_button.setChecked(picker.is_picking and picker.is_cutting)
        self.cut_button.setEnabled(picker.role not in LINE_ROLES and bool(state.picks(picker.role)))
        self.undo_button.setEnabled(bool(picker.undo_stack))
        self._show_guide(current_mode)
        self.shapes.refresh()

    def _show_guide(self, mode: PickMode) -> None:
        picker, proposal = self._picker, self._picker.proposal
        text = _INSTRUCTIONS[mode] if picker.is_picking else _PRESS_A_ROLE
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
            return f"{state.format_with_stated(role, area_sqft)}?"
        if (shapes := inspection.shapes.get(role)) and role not in LINE_ROLES:
            return state.format_with_stated(role, sqft(union(shapes)))
        roles = (role, Role.PARCELS) if role is Role.SITE else (role,)
        names = [layer.name for layer in inspection.layers if layer.role in roles]
        names = [name for name in names if not is_picks_layer(name)]
        if names and role not in inspection.unsettled_roles:
            return f"layer {names[0][:40]}"
        return "" if role in OPTIONAL_ROLES else "to be picked"
