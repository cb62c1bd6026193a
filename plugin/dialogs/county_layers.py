"""The options page's list of the county's layers: which the office has, and what each gap leaves unknown.

Choosing one county layer as it was published, with a count and a sample of what it gives.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import QgsProject, QgsProviderRegistry, QgsVectorLayer
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import (
    QCheckBox,
    QGridLayout,
    QHeaderView,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from ...core.base.errors import InputError
from ...core.dock.office_form import path_for_office_file
from ...core.jobs.county_layers import LayerStatus, SourcePreview, layer_statuses, preview_source
from ...core.office.settings import Office, parse_office
from ...core.office.sources import FIELD_LABELS, LAYER_PURPOSES, PARCELS, LayerSource
from ..jobs import JobQueue
from ..widgets.controls import (
    ComboBox,
    Label,
    OkCancelDialog,
    button,
    column,
    fill_menu,
    form_layout,
    menu_button,
    row,
    single_shot_timer,
)
from ..widgets.html_view import theme_colors
from .files import pick_file, pick_folder

_SOURCES_PREFIX = "sources."


class CountyLayersPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.jobs, self.summary_label = JobQueue(self), Label(bold=True)
        self.changes: dict[str, Any] = {}  # as `save_settings` takes them
        self._saved_sources: dict[str, Any] = {}
        self._file, self._reference = Path(), ""
        self.status_labels = {name: Label() for name in LAYER_PURPOSES}
        self.choose_buttons = {
            name: button("Choose\u2026", partial(self._ask_for_source, name)) for name in LAYER_PURPOSES
        }
        self.remove_buttons = {
            name: button("Remove", partial(self._set_source, name, None)) for name in LAYER_PURPOSES
        }
        grid = QGridLayout()
        grid.setVerticalSpacing(8)
        grid.setColumnStretch(1, 1)
        for row_index, (name, purpose) in enumerate(LAYER_PURPOSES.items()):
            self.choose_buttons[name].setAccessibleName(f"Choose {purpose.title.lower()}")
            self.remove_buttons[name].hide()
            parts = (
                Label(purpose.title, bold=True),
                self.status_labels[name],
                self.choose_buttons[name],
                self.remove_buttons[name],
            )
            parts[0].setFixedWidth(20 * self.fontMetrics().averageCharWidth())
            for column_index, part in enumerate(parts):
                grid.addWidget(part, row_index, column_index, Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(self.summary_label, grid))

    def show_settings(self, settings: Mapping[str, Any], office_file: Path) -> None:
        """Start from the settings as the office file has them, dropping any unsaved changes."""
        self._saved_sources = {
            key: value for key, value in settings.items() if key.startswith(_SOURCES_PREFIX)
        }
        self._file, self.changes = office_file, {}
        self.use_reference(str(settings.get("reference", "")))

    def use_reference(self, path: str) -> None:
        """Count the layers in that GeoPackage or folder too."""
        self._reference = path.strip()
        self._check_layers()

    def _edited_office(self) -> Office:
        sources = {
            key.removeprefix(_SOURCES_PREFIX): table
            for key, table in (self._saved_sources | self.changes).items()
            if table
        }
        return parse_office(
            {"reference": self._reference, "sources": sources}, self._file.parent, self._file.name
        )

    def _check_layers(self) -> None:
        try:
            office = self._edited_office()
        except InputError as error:
            self._show_error(error)
            return
        self.summary_label.setText("Looking at the layers\u2026")
        self.jobs.start(
            "check",
            "",
            lambda _: layer_statuses(office.reference, office.sources),
            self._show_holdings,
            self._show_error,
        )

    def _show_error(self, error: InputError) -> None:
        self.summary_label.setText(str(error))

    def _show_holdings(self, statuses: list[LayerStatus]) -> None:
        colors = theme_colors(self)
        self.summary_label.setText(
            f"The office has {sum(bool(holding.description) for holding in statuses)} of these "
            f"{len(statuses)}."
        )
        for holding in statuses:
            mark, publisher = (
                ("\u2713 ", "") if holding.description else ("", f"\nFrom: {holding.purpose.publisher}")
            )
            self.status_labels[holding.name].setText(f"{mark}{holding.text}{publisher}")
            color = (
                colors.attention if holding.problem else colors.clear if holding.description else colors.soft
            )
            self.status_labels[holding.name].set_color(color)
            self.remove_buttons[holding.name].setVisible(holding.is_chosen)

    def _ask_for_source(self, name: str) -> None:
        try:
            chosen = self._edited_office().sources.get(name)
        except InputError:
            chosen = None
        dialog = SourceDialog(self, name, chosen)
        dialog.accepted.connect(lambda: self._set_source(name, dialog.source))
        dialog.open()

    def _set_source(self, name: str, source: LayerSource | None) -> None:
        self.changes[_SOURCES_PREFIX + name] = source and source.as_table(
            path_for_office_file(source.path, self._file)
        )
        self._check_layers()


_LAYER_FILTER = "Map layers (*.shp *.gpkg *.zip *.geojson *.json *.kml);;All files (*)"
_PREVIEW_DELAY_MS = 500
_MAX_SAMPLE_COLUMNS = 4
_CONSTANT_FIELDS = ("name", "kind")


class SourceDialog(OkCancelDialog):
    def __init__(self, parent: QWidget, name: str, source: LayerSource | None) -> None:
        super().__init__(parent, LAYER_PURPOSES[name].title, "Use it")
        self._name, self.source, purpose = name, source, LAYER_PURPOSES[name]
        self.jobs = JobQueue(self)
        self._preview_timer = single_shot_timer(self, _PREVIEW_DELAY_MS, self._on_edited)
        self.file_edit = QLineEdit()
        self.layer_combo = ComboBox()
        self.filter_edit = QLineEdit(source.where if source else "")
        self.file_edit.setReadOnly(True)
        self.filter_edit.setPlaceholderText("Optional, such as STATUS = 'current'")
        self.field_combos = {field: ComboBox(FIELD_LABELS[field]) for field in purpose.fields}
        self.constant_edits = {field: QLineEdit() for field in purpose.fields if field in _CONSTANT_FIELDS}
        self.partial_box = QCheckBox("It covers only part of the county, so it can rule nothing out")
        self.partial_box.setChecked(bool(source and source.partial))
        self.partial_box.setHidden(name in (PARCELS, "county", "coverage"))
        self.summary_label, self.cautions_label, self.sample_table = Label(bold=True), Label(), QTreeWidget()
        self.sample_table.setAccessibleName("A sample")
        self.sample_table.setRootIsDecorated(False)
        self.sample_table.setHeaderHidden(True)
        self.sample_table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.choose_button = menu_button("Choose", ())
        self._fill_source_menu()
        self._lay_out(f"From: {purpose.publisher}.")
        for line in (self.filter_edit, *self.constant_edits.values()):
            line.textEdited.connect(self._wait_for_typing)
        for combo in self.field_combos.values():
            combo.activated.connect(self._on_edited)
        self.layer_combo.activated.connect(self._on_layer_changed)
        self.partial_box.clicked.connect(self._on_edited)
        self.finished.connect(self.jobs.shut_down)
        for field, line in self.constant_edits.items():
            line.setPlaceholderText("or one for every shape")
            line.setText(source.values.get(field, "") if source else "")
        self.summary_label.setText("Choose the file, or a layer of the open project.")
        if source:
            self._start_preview(source)

    def use_source(self, source: LayerSource) -> None:
        """Start over with that file or layer."""
        self.filter_edit.setText(source.where)
        for line in self.constant_edits.values():
            line.clear()
        self._start_preview(replace(source, partial=self.partial_box.isChecked()))

    def _lay_out(self, about: str) -> None:
        self.ok_button.setEnabled(False)
        fields = form_layout()
        fields.addRow("File", row(self.file_edit, self.choose_button))
        fields.addRow("&Layer", self.layer_combo)
        for field, combo in self.field_combos.items():
            fields.addRow(
                FIELD_LABELS[field],
                row(combo, *([self.constant_edits[field]] if field in self.constant_edits else [])),
            )
        fields.addRow("Only &where", self.filter_edit)
        self.lay_out(
            Label(about), fields, self.partial_box, self.summary_label, self.cautions_label, self.sample_table
        )
        self.resize(560, 480)

    def _fill_source_menu(self) -> None:
        menu = self.choose_button.menu()
        files = [
            ("A file\u2026", lambda: self._use_path(pick_file(self, self.windowTitle(), _LAYER_FILTER))),
            ("A File Geodatabase\u2026", lambda: self._use_path(pick_folder(self, "The .gdb folder"))),
        ]
        fill_menu(menu, files)
        layers = QgsProject.instance().mapLayers().values()
        users_layers = [layer for layer in layers if isinstance(layer, QgsVectorLayer) and layer.isSpatial()]
        users_layers = [
            layer
            for layer in users_layers
            if not any("planreview" in key for key in layer.customPropertyKeys())
        ]
        if users_layers:
            menu.addSection("In the open project")
            fill_menu(menu, [(layer.name(), partial(self._use_layer, layer)) for layer in users_layers])

    def _use_path(self, path: Path | None) -> None:
        if path:
            self.use_source(LayerSource(path))

    def _use_layer(self, layer: QgsVectorLayer) -> None:
        """Use the file behind a layer of the open project, with that layer's filter."""
        parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
        if layer.providerType() != "ogr" or not Path(parts.get("path") or "").is_absolute():
            self._show_error(f"{layer.name()} is not a file. Export it as a GeoPackage, and choose that.")
            return
        name = parts.get("layerName") or Path(parts.get("vsiSuffix") or "").stem
        self.use_source(LayerSource(Path(parts["path"]), name, layer.subsetString()))

    def _wait_for_typing(self) -> None:
        self.ok_button.setEnabled(False)
        self._preview_timer.start()

    def _on_layer_changed(self) -> None:
        if self.source:
            self.use_source(LayerSource(self.source.path, self.layer_combo.currentText()))

    def _on_edited(self) -> None:
        if self.source:
            values = {
                field: line.text().strip()
                for field, line in self.constant_edits.items()
                if line.text().strip()
            }
            fields = {
                field: combo.currentData()
                for field, combo in self.field_combos.items()
                if combo.currentData()
            }
            where, partial = self.filter_edit.text().strip(), self.partial_box.isChecked()
            self._start_preview(
                replace(self.source, where=where, fields=fields, values=values, partial=partial)
            )

    def _start_preview(self, source: LayerSource) -> None:
        name = self._name
        self.ok_button.setEnabled(False)
        self.summary_label.setText("Reading\u2026")
        self.jobs.start(
            "preview", "", lambda _: preview_source(name, source), self._show_preview, self._show_error
        )

    def _show_error(self, error: InputError | str) -> None:
        self.cautions_label.show_text(str(error))
        self.cautions_label.set_color(theme_colors(self).attention)

    def _show_preview(self, result: SourcePreview) -> None:
        if self.jobs.current or self._preview_timer.isActive():
            return  # a later preview is on its way
        self.source = result.source
        self.file_edit.setText(str(result.source.path))
        self.layer_combo.clear()
        self.layer_combo.addItems(result.layers)
        self.layer_combo.setCurrentText(result.source.layer)
        for field, combo in self.field_combos.items():
            combo.set_items({"": "(no field)"} | {column: column for column in result.columns})
            combo.select_data(result.source.fields.get(field, ""))
        self.summary_label.setText(result.summary or "It cannot be used yet.")
        self.cautions_label.show_text("\n\n".join(result.cautions))
        self.cautions_label.set_color(theme_colors(self).unknown)
        if result.problem:
            self._show_error(result.problem)
        self._show_sample(result)
        self.ok_button.setEnabled(not result.problem)

    def _show_sample(self, result: SourcePreview) -> None:
        shown = [*self.field_combos, *(key for fields in result.sample for key in fields)]
        keys = list(dict.fromkeys(shown))[:_MAX_SAMPLE_COLUMNS]
        self.sample_table.clear()
        self.sample_table.setColumnCount(len(keys))
        self.sample_table.setHeaderLabels(
            [FIELD_LABELS[key] if key in self.field_combos else key.upper() for key in keys]
        )
        self.sample_table.setHeaderHidden(not result.sample)
        for fields in result.sample:
            QTreeWidgetItem(self.sample_table, [fields.get(key, "")[:60] for key in keys])
