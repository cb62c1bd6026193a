"""Choosing one county layer as it was published, with a count and a sample of what it gives."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from qgis.core import QgsProject, QgsProviderRegistry, QgsVectorLayer
from qgis.PyQt.QtWidgets import (
    QCheckBox,
    QHeaderView,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from ..core.base.errors import InputError
from ..core.jobs.county_layers import SourcePreview, preview_source
from ..core.office.sources import FIELD_LABELS, LAYER_PURPOSES, PARCELS, LayerSource
from .jobs import JobQueue
from .page import theme_colors
from .pickers import pick_file, pick_folder
from .widgets import (
    ComboBox,
    Label,
    OkCancelDialog,
    fill_menu,
    form_layout,
    menu_button,
    row,
    single_shot_timer,
)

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
