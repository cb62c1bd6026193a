"""The pond form: the applicant's model as their report sums it up, routed as it is typed."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from qgis.PyQt.QtWidgets import QAbstractItemView, QTabWidget, QWidget

from ...core.base.errors import InputError
from ...core.base.formatting import format_limited_list
from ...core.base.text import read_toml
from ...core.dock import pond_form
from ...core.dock.pond_rows import ModelRows, PondRows, keys_not_shown
from ...core.intake.documents.pond_model import json_safe_table
from ...core.model.ponds import UNREADABLE_KEY, PondCheck
from ...core.model.runoff import Phase
from ..widgets.controls import ComboBox, Label, OkCancelDialog, button, single_shot_timer
from ..widgets.editable_table import EditableTable
from ..widgets.html_view import theme_colors
from ..widgets.layouts import ScrollArea, column, row, widget_with
from .files import pick_file
from .pond_editor import DeclaredPeaks, PeaksTable, PondEditor, column_labels, format_peak, format_remark

_ROUTE_DELAY_MS = 250
_SUBCATCHMENT_COLUMNS = ("name", "acres", "cn", "tc_min", "to")
_BUILDING_COLUMNS = ("name", "lowest_opening_ft", "easting", "northing")
_DECLARED_COLUMNS = ("peaks_pre_cfs", "peaks_post_cfs", "peaks_released_cfs")
_OUTFALL_COLUMNS = {
    "point": "Leaves at",
    "storm": "Storm",
    "before": "Before, cfs",
    "peaks_pre_cfs": pond_form.COLUMN_LABELS["peaks_pre_cfs"],
    "after": "Without ponds",
    "peaks_post_cfs": pond_form.COLUMN_LABELS["peaks_post_cfs"],
    "routed": "Routed",
    "peaks_released_cfs": "Declared routed",
    "remark": "",
}


class PondDialog(OkCancelDialog):
    def __init__(self, parent: QWidget, table: Mapping[str, Any] | None, plan: pond_form.PlanInputs) -> None:
        super().__init__(parent, "Pond model", "Save and review")
        self._plan, self._storms, self.routing_result = plan, None, pond_form.RoutingResult(None)
        self._declared: DeclaredPeaks = {}
        self._route_timer = single_shot_timer(self, _ROUTE_DELAY_MS, self._route_unless_editing)
        self.weighting_combo = ComboBox("Weighting of curve numbers", pond_form.WEIGHTING_LABELS)
        self.weighting_combo.activated.connect(self._on_edited)
        self.tabs = QTabWidget()
        areas, drains_to = column_labels(*_SUBCATCHMENT_COLUMNS), {"to": self._receivers}
        self.subcatchments_table = EditableTable("Subcatchments", areas, drains_to)
        areas_before = areas | {"to": "Left at"}
        self.before_table = EditableTable("Before development", areas_before, {"to": self._outfalls})
        self.junctions_table = EditableTable("Junctions", column_labels("name", "to"), drains_to)
        self.buildings_table = EditableTable("Buildings", column_labels(*_BUILDING_COLUMNS))
        self.outfalls_table = PeaksTable("Peaks that leave the site", _OUTFALL_COLUMNS, self._declared)
        self._node_tables = (self.subcatchments_table, self.before_table, self.junctions_table)
        for grid in (*self._node_tables, self.buildings_table, self.outfalls_table):
            grid.edited.connect(self._on_edited)
        colors, self.cautions_label = theme_colors(self), Label()
        self.notice_label, self.problem_label = Label(color=colors.unknown), Label(color=colors.attention)
        self.add_pond_button = button("Add a pond", self._add_new_pond, icon="symbologyAdd.svg")
        self.remove_pond_button = button("Remove this pond", self._remove_pond, icon="symbologyRemove.svg")
        opener = button("Open a model file…", self._pick_file, icon="mActionFileOpen.svg")
        buttons = row(opener, None, self.button_box)
        self.setLayout(column(self._build_body(), self.notice_label, self.problem_label, buttons, margin=10))
        self.resize(1160, min(860, parent.screen().availableGeometry().height() - 80))
        self._load(table)

    def _build_body(self) -> ScrollArea:
        def section(title: str, about: str, *widgets: QWidget) -> QWidget:
            return widget_with(column(Label(title, bold=True), Label(about), *widgets, None))

        about = (
            "Gray figures come from the plan. Type the report's over them. For a second kind of cover, add "
            "a row with no name below it."
        )
        after = section("Subcatchments", about, self.subcatchments_table, self.weighting_combo)
        about = "If this is empty, the plan's drainage areas are used wherever they match."
        before = section("Before development", about, self.before_table)
        junctions = section("Junctions", "Points where flows join, such as a ditch.", self.junctions_table)
        buildings = section("Buildings", "Each is compared with the 200-year level.", self.buildings_table)
        about = "Type the report's peaks beside ours."
        leaving = section("Leaving the site", about, self.outfalls_table, self.cautions_label)
        ponds = row(Label("Ponds", bold=True), None, self.add_pond_button, self.remove_pond_button)
        areas, points = row(after, before, even=True), row(junctions, buildings, even=True)
        layout = column(areas, ponds, self.tabs, points, leaving, None)
        layout.setSpacing(10)
        return ScrollArea(layout)

    @property
    def pond_editors(self) -> list[PondEditor]:
        return [self.tabs.widget(index) for index in range(self.tabs.count())]

    def model_rows(self) -> ModelRows:
        """Everything in the form, as it is typed."""
        return ModelRows(
            self.weighting_combo.currentData(),
            self.subcatchments_table.rows(),
            self.before_table.rows(),
            self.junctions_table.rows(),
            [editor.pond_rows() for editor in self.pond_editors],
            self.buildings_table.rows(),
            self._declared,
            self._storms,
        )

    def open_file(self, path: Path) -> None:
        """Fill the form from a TOML model."""
        try:
            self._load(json_safe_table(read_toml(path)))
            self.is_edited = True
        except InputError as error:
            self.problem_label.show_text(str(error))

    def accept(self) -> None:
        self.ok_button.setFocus()  # which ends any typing in a cell
        self.route()
        if self.routing_result.table is not None:
            super().accept()

    def route(self) -> None:
        """Route the model as it is typed, and show the peaks or what is wrong."""
        self._route_timer.stop()
        self._show_plan_hints()
        self.routing_result = trial = pond_form.route_rows(self.model_rows(), self._plan)
        self.problem_label.show_text(trial.problem)
        self.cautions_label.show_text("\n".join(trial.check.cautions) if trial.check else "")
        routed = {pond.name: pond for pond in trial.check.ponds} if trial.check else {}
        for editor in self.pond_editors:
            editor.show_results(routed.get(editor.name), sorted(self._plan.storms_in))
        self._show_outfalls(trial.check or PondCheck())

    def _load(self, table: Mapping[str, Any] | None) -> None:
        rows, table = pond_form.initial_rows(table, self._plan), table or {}
        dropped = [] if UNREADABLE_KEY in table else keys_not_shown(table)
        notice = table.get(UNREADABLE_KEY, "")
        if dropped:
            keys = format_limited_list(dropped, 6)
            notice = f"The form has no place for {keys}. Saving leaves that out of your model."
        self.notice_label.show_text(notice)
        self._storms = rows.storms
        self._declared.clear()
        self._declared.update(rows.declared)
        self.weighting_combo.select_data(rows.weighting)
        while self.tabs.count():
            self._close_tab(0)
        for page in rows.ponds:
            self._add_pond(page)
        self.subcatchments_table.fill(rows.areas)
        self.before_table.fill(rows.before)
        self.junctions_table.fill(rows.junctions)
        self.buildings_table.fill(rows.buildings)
        self.route()

    def _pick_file(self) -> None:
        if path := pick_file(self, "Pond model", "TOML (*.toml)"):
            self.open_file(path)

    def _on_edited(self) -> None:
        self.is_edited = True
        self._route_timer.start()

    def _route_unless_editing(self) -> None:
        """Route, or wait while a cell of the results is open, since it would be redrawn."""
        grids = (self.outfalls_table, *(editor.peaks_table for editor in self.pond_editors))
        if any(grid.state() == QAbstractItemView.State.EditingState for grid in grids):
            self._route_timer.start()
        else:
            self.route()

    def _receivers(self) -> dict[str, str]:
        """The ponds and junctions that something can drain to."""
        names = [editor.name for editor in self.pond_editors]
        names += [junction["name"] for junction in self.junctions_table.rows()]
        return {name: name for name in names if name}

    def _outfalls(self) -> dict[str, str]:
        """The nodes that drain off the site."""
        nodes = [editor.pond_table.rows()[0] for editor in self.pond_editors]
        nodes += self.junctions_table.rows() + self.subcatchments_table.rows()
        return {node["name"]: node["name"] for node in nodes if node["name"] and not node["to"]}

    def _add_pond(self, page: PondRows) -> None:
        editor = PondEditor(page, self._receivers, self._declared)
        editor.edited.connect(self._on_edited)
        editor.renamed.connect(self._on_pond_renamed)
        self.tabs.addTab(editor, editor.name.replace("&", "&&"))

    def _add_new_pond(self) -> None:
        pages = map(pond_form.new_pond, range(1, len(self._receivers()) + 2))
        self._add_pond(next(page for page in pages if page.fields["name"] not in self._receivers()))
        self.tabs.setCurrentIndex(self.tabs.count() - 1)
        self._on_edited()

    def _remove_pond(self) -> None:
        if self.tabs.count():
            self._close_tab(self.tabs.currentIndex())
            self._on_edited()

    def _close_tab(self, index: int) -> None:
        editor = self.tabs.widget(index)
        self.tabs.removeTab(index)
        editor.deleteLater()

    def _on_pond_renamed(self, old: str, new: str) -> None:
        for index, editor in enumerate(self.pond_editors):
            self.tabs.setTabText(index, editor.name.replace("&", "&&"))
        for grid in (*self._node_tables, *(editor.pond_table for editor in self.pond_editors)):
            grid.replace_in_column("to", old, new)
        for key in [key for key in self._declared if key[0] == old]:
            self._declared[new, *key[1:]] = self._declared.pop(key)

    def _show_plan_hints(self) -> None:
        for grid, phase in zip(self._node_tables, (Phase.AFTER, Phase.BEFORE, None), strict=True):
            for number, typed in enumerate(grid.rows()):
                hints = dict(self._plan.area_hints(typed["name"], phase)) if phase and typed["name"] else {}
                if typed["name"]:
                    hints["to"] = "as after" if phase is Phase.BEFORE else "off the site"
                for key in grid.column_keys:
                    grid.style_cell(number, key, hints.get(key, ""))
            grid.fit_to_contents()

    def _show_outfalls(self, check: PondCheck) -> None:
        rows = []
        for outfall, storm in ((point, storm) for point in check.outfalls for storm in point.storms):
            columns = {"before": storm.before, "after": storm.after, "routed": storm.routed}
            peaks = dict(zip(_DECLARED_COLUMNS, columns.values(), strict=True))
            ours = {key: format_peak(peak.ours) for key, peak in columns.items()}
            ours |= {"point": outfall.name, "remark": format_remark({"above before": storm.rises}, peaks)}
            rows.append((outfall.name, storm.years, ours, peaks))
        self.outfalls_table.show_rows(rows)
