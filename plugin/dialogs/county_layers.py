"""The county's layers on the options page: which the office has, and choosing one as it was published."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import QgsProject, QgsProviderRegistry, QgsVectorLayer
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from ...core.base.errors import InputError
from ...core.base.parsing import parse_path
from ...core.dock.office_form import path_for_office_file
from ...core.jobs.county_layers import LayerStatus, SourcePreview, layer_statuses, preview_source
from ...core.office.settings import Office, parse_office
from ...core.office.sources import FIELD_LABELS, LAYER_PURPOSES, PARCELS, LayerSource
from ..jobs import JobQueue
from ..widgets.controls import ComboBox, Commands, Label, OkCancelDialog, button, single_shot_timer
from ..widgets.html_view import theme_colors
from ..widgets.layouts import StatusArea, column, form_layout, keep_room, row
from .files import PathEdit, Picker, pick_file, pick_folder

_SOURCES_PREFIX = "sources."
_LAYER_FILTER = "Map layers (*.shp *.gpkg *.zip *.geojson *.json *.kml);;All files (*)"
_PREVIEW_DELAY_MS = 500
_MAX_SAMPLE_COLUMNS = 4
_CONSTANT_FIELDS = ("name", "kind")


class CountyLayersPanel(QWidget):
    """Lists the county's layers, with what each gap leaves unknown."""

    def __init__(self) -> None:
        super().__init__()
        self.jobs, self.summary_label = JobQueue(self, self._show_error), Label(bold=True)
        self.changes: dict[str, Any] = {}  # as `save_settings` takes them
        self._saved_sources: dict[str, Any] = {}
        self._file, self._reference = Path(), ""
        self.status_labels = {name: Label() for name in LAYER_PURPOSES}
        self.choose_buttons: dict[str, QWidget] = {}
        self.remove_buttons: dict[str, QWidget] = {}
        grid = QGridLayout()
        grid.setColumnStretch(1, 1)
        for row_index, (name, purpose) in enumerate(LAYER_PURPOSES.items()):
            self.choose_buttons[name] = choose = button("Choose…", partial(self._ask_for_source, name))
            self.remove_buttons[name] = remove = button("Remove", partial(self._set_source, name, None))
            choose.setAccessibleName(f"Choose {purpose.title.lower()}")
            keep_room(remove).hide()
            status = StatusArea(self.status_labels[name], lines=3)
            title = Label(purpose.title, bold=True)
            title.setFixedWidth(20 * self.fontMetrics().averageCharWidth())
            for column_index, part in enumerate((title, status, choose, remove)):
                grid.addWidget(part, row_index, column_index, Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(StatusArea(self.summary_label, lines=2), grid))

    def show_settings(self, settings: Mapping[str, Any], office_file: Path) -> None:
        """Start from the settings as the office file has them, dropping any unsaved changes."""
        self._saved_sources = {key: settings[key] for key in settings if key.startswith(_SOURCES_PREFIX)}
        self._file, self.changes = office_file, {}
        self.use_reference(str(settings.get("reference", "")))

    def use_reference(self, path: str) -> None:
        """Count the layers in that GeoPackage or folder too."""
        self._reference = parse_path(path)
        self._check_layers()

    def _edited_office(self) -> Office:
        tables = self._saved_sources | self.changes
        sources = {key.removeprefix(_SOURCES_PREFIX): table for key, table in tables.items() if table}
        settings = {"reference": self._reference, "sources": sources}
        return parse_office(settings, self._file.parent, self._file.name)

    def _check_layers(self) -> None:
        try:
            office = self._edited_office()
        except InputError as error:
            self._show_error(error)
            return
        self.summary_label.setText("Looking at the layers…")
        self.jobs.run(lambda: layer_statuses(office.reference, office.sources), self._show_statuses)

    def _show_error(self, error: InputError) -> None:
        self.summary_label.setText(str(error))

    def _show_statuses(self, statuses: list[LayerStatus]) -> None:
        colors, count = theme_colors(self), sum(bool(status.description) for status in statuses)
        self.summary_label.setText(f"The office has {count} of these {len(statuses)}.")
        for status in statuses:
            if status.description:
                text, color = f"✓ {status.text}", colors.clear
            else:
                text, color = f"{status.text}\nFrom: {status.purpose.publisher}", colors.soft
            self.status_labels[status.name].show_text(text, colors.attention if status.problem else color)
            self.remove_buttons[status.name].setVisible(status.is_chosen)

    def _ask_for_source(self, name: str) -> None:
        try:
            chosen = self._edited_office().sources.get(name)
        except InputError:
            chosen = None
        dialog = SourceDialog(self, name, chosen, self._file.parent)
        dialog.accepted.connect(lambda: self._set_source(name, dialog.source))
        dialog.open()

    def _set_source(self, name: str, source: LayerSource | None) -> None:
        table = source and source.as_table(path_for_office_file(source.path, self._file))
        self.changes[_SOURCES_PREFIX + name] = table
        self._check_layers()


class SourceDialog(OkCancelDialog):
    def __init__(self, parent: QWidget, name: str, source: LayerSource | None, folder: Path = Path()) -> None:
        """A relative path that is typed starts from `folder`."""
        super().__init__(parent, LAYER_PURPOSES[name].title, "Use it")
        self._folder = folder
        self._name, self.source, purpose = name, source, LAYER_PURPOSES[name]
        self.jobs = JobQueue(self, self._show_error)
        self._preview_timer = single_shot_timer(self, _PREVIEW_DELAY_MS, self._on_edited)
        self._path_timer = single_shot_timer(self, _PREVIEW_DELAY_MS, self._use_typed_path)
        pickers: dict[str, Picker] = {
            "A file…": partial(pick_file, file_filter=_LAYER_FILTER),
            "A File Geodatabase…": pick_folder,
        }
        self.file_edit = PathEdit(purpose.title, pickers, "Type or paste its path", self._project_layers())
        self.layer_combo = ComboBox()
        self._asked_path: Path | None = None  # None while another is being typed
        self.filter_edit = QLineEdit(source.where if source else "")
        self.filter_edit.setPlaceholderText("Optional, such as STATUS = 'current'")
        self.field_combos = {field: ComboBox(FIELD_LABELS[field]) for field in purpose.fields}
        self.constant_edits = {field: QLineEdit() for field in purpose.fields if field in _CONSTANT_FIELDS}
        self.partial_box = QCheckBox("It covers only part of the county")
        self.partial_box.setChecked(bool(source and source.partial))
        self.partial_box.setHidden(name in (PARCELS, "county", "coverage"))
        self.summary_label, self.cautions_label = Label(bold=True), Label()
        self.sample_table = QTreeWidget(accessibleName="A sample", rootIsDecorated=False, headerHidden=True)
        header = self.sample_table.header()
        header.setSectionResizeMode(header.ResizeMode.ResizeToContents)
        self._lay_out(f"From: {purpose.publisher}.")
        for line in (self.filter_edit, *self.constant_edits.values()):
            line.textEdited.connect(self._wait_for_typing)
        for combo in self.field_combos.values():
            combo.activated.connect(self._on_edited)
        self.file_edit.textEdited.connect(self._wait_for_path)
        self.file_edit.editingFinished.connect(self._use_typed_path)
        self.layer_combo.activated.connect(self._on_layer_changed)
        self.partial_box.clicked.connect(self._on_edited)
        self.finished.connect(self.jobs.shut_down)
        for field, line in self.constant_edits.items():
            line.setPlaceholderText("or type one for all")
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
        fields = form_layout(("File", self.file_edit.row), ("&Layer", self.layer_combo))
        for field, combo in self.field_combos.items():
            constant = [self.constant_edits[field]] if field in self.constant_edits else []
            fields.addRow(FIELD_LABELS[field], row(combo, *constant))
        fields.addRow("&Filter", self.filter_edit)
        preview = (self.sample_table, StatusArea(self.summary_label, self.cautions_label, lines=6))
        self.lay_out(Label(about), fields, self.partial_box, *preview)
        self.resize(560, 480)

    def _project_layers(self) -> Commands:
        return [
            (f"{layer.name()} (on the map)", partial(self._use_layer, layer))
            for layer in QgsProject.instance().mapLayers().values()
            if isinstance(layer, QgsVectorLayer) and layer.isSpatial()
            if not any("planreview" in key for key in layer.customPropertyKeys())
        ]

    def _typed_path(self) -> Path | None:
        return (path := self.file_edit.path()) and self._folder / path

    def _wait_for_path(self) -> None:
        """Read the file after a pause, once it has an ending: a share's name half typed is slow to fail."""
        self._asked_path = None
        self.ok_button.setEnabled(False)
        self._path_timer.stop()
        if (path := self.file_edit.path()) and path.suffix:
            self._path_timer.start()

    def _use_typed_path(self) -> None:
        if (path := self._typed_path()) and path != self._asked_path:
            if self.source and self.source.path == path:
                self._start_preview(self.source)
            else:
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
        if (source := self.source) and source.path == self._asked_path:
            values = {key: text for key, line in self.constant_edits.items() if (text := line.text().strip())}
            fields = {key: name for key, combo in self.field_combos.items() if (name := combo.currentData())}
            source = replace(source, fields=fields, values=values, partial=self.partial_box.isChecked())
            self._start_preview(replace(source, where=self.filter_edit.text().strip()))

    def _start_preview(self, source: LayerSource) -> None:
        self._asked_path = source.path
        if self._typed_path() != source.path:
            self.file_edit.setText(str(source.path))
        self.ok_button.setEnabled(False)
        self.summary_label.setText("Reading…")
        self.jobs.run(partial(preview_source, self._name, source), self._show_preview)

    def _show_error(self, error: InputError | str) -> None:
        self.cautions_label.show_text(str(error), theme_colors(self).attention)

    def _show_preview(self, result: SourcePreview) -> None:
        if self.jobs.current or self._preview_timer.isActive() or self._asked_path is None:
            return  # a later preview is on its way
        self.source = result.source
        self.layer_combo.set_texts(result.layers)
        self.layer_combo.setCurrentText(result.source.layer)
        for field, combo in self.field_combos.items():
            combo.set_items({"": "(no field)"} | {column: column for column in result.columns})
            combo.select_data(result.source.fields.get(field, ""))
        self.summary_label.setText(result.summary or "It cannot be used yet.")
        self.cautions_label.show_text("\n\n".join(result.cautions), theme_colors(self).unknown)
        if result.problem:
            self._show_error(result.problem)
        self._show_sample(result)
        self.ok_button.setEnabled(not result.problem)

    def _show_sample(self, result: SourcePreview) -> None:
        shown = [*self.field_combos, *(key for fields in result.sample for key in fields)]
        keys = list(dict.fromkeys(shown))[:_MAX_SAMPLE_COLUMNS]
        self.sample_table.clear()
        self.sample_table.setColumnCount(len(keys))
        headings = [FIELD_LABELS[key] if key in self.field_combos else key.upper() for key in keys]
        self.sample_table.setHeaderLabels(headings)
        self.sample_table.setHeaderHidden(not result.sample)
        for fields in result.sample:
            QTreeWidgetItem(self.sample_table, [fields.get(key, "")[:60] for key in keys])
