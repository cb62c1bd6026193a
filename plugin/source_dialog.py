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
from ..core.jobs.county_layers import Preview, preview
from ..core.office.sources import FIELD_LABELS, PARCELS, PURPOSES, Source
from .jobs import Jobs
from .page import colours_for
from .pickers import pick_file, pick_folder
from .widgets import Combo, Label, Question, fill_menu, form, menu_button, row, single_shot_timer

_FILES = "Map layers (*.shp *.gpkg *.zip *.geojson *.json *.kml);;All files (*)"
_TYPING_MS = 500
_MOST_COLUMNS = 4
_ONE_FOR_ALL = ("name", "kind")


class SourceDialog(Question):
    def __init__(self, parent: QWidget, name: str, source: Source | None) -> None:
        super().__init__(parent, PURPOSES[name].title, "Use it")
        self._name, self.source, purpose = name, source, PURPOSES[name]
        self.jobs, self._typing = Jobs(self), single_shot_timer(self, _TYPING_MS, self._edited)
        self.file, self.layer, self.where = QLineEdit(), Combo(), QLineEdit(source.where if source else "")
        self.file.setReadOnly(True)
        self.where.setPlaceholderText("Optional, such as STATUS = 'current'")
        self.fields = {ours: Combo(FIELD_LABELS[ours]) for ours in purpose.fields}
        self.values = {ours: QLineEdit() for ours in purpose.fields if ours in _ONE_FOR_ALL}
        self.partial = QCheckBox("It covers only part of the county, so it can rule nothing out")
        self.partial.setChecked(bool(source and source.partial))
        self.partial.setHidden(name in (PARCELS, "county", "coverage"))
        self.summary, self.cautions, self.sample = Label(bold=True), Label(), QTreeWidget()
        self.sample.setAccessibleName("A sample")
        self.sample.setRootIsDecorated(False)
        self.sample.setHeaderHidden(True)
        self.sample.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.pick = menu_button("Choose", ())
        self._offer_places()
        self._lay_out(f"From: {purpose.publisher}.")
        for line in (self.where, *self.values.values()):
            line.textEdited.connect(self._wait_for_typing)
        for combo in self.fields.values():
            combo.activated.connect(self._edited)
        self.layer.activated.connect(self._layer_changed)
        self.partial.clicked.connect(self._edited)
        self.finished.connect(self.jobs.shut_down)
        for ours, line in self.values.items():
            line.setPlaceholderText("or one for every shape")
            line.setText(source.values.get(ours, "") if source else "")
        self.summary.setText("Choose the file, or a layer of the open project.")
        if source:
            self._look(source)

    def use(self, source: Source) -> None:
        self.where.setText(source.where)
        for line in self.values.values():
            line.clear()
        self._look(replace(source, partial=self.partial.isChecked()))

    def _lay_out(self, about: str) -> None:
        self.ok.setEnabled(False)
        fields = form()
        fields.addRow("File", row(self.file, self.pick))
        fields.addRow("&Layer", self.layer)
        for ours, combo in self.fields.items():
            fields.addRow(
                FIELD_LABELS[ours], row(combo, *([self.values[ours]] if ours in self.values else []))
            )
        fields.addRow("Only &where", self.where)
        self.lay_out(Label(about), fields, self.partial, self.summary, self.cautions, self.sample)
        self.resize(560, 480)

    def _offer_places(self) -> None:
        menu = self.pick.menu()
        files = [
            ("A file\u2026", lambda: self._use_path(pick_file(self, self.windowTitle(), _FILES))),
            ("A File Geodatabase\u2026", lambda: self._use_path(pick_folder(self, "The .gdb folder"))),
        ]
        fill_menu(menu, files)
        layers = QgsProject.instance().mapLayers().values()
        theirs = [one for one in layers if isinstance(one, QgsVectorLayer) and one.isSpatial()]
        theirs = [one for one in theirs if not any("planreview" in key for key in one.customPropertyKeys())]
        if theirs:
            menu.addSection("In the open project")
            fill_menu(menu, [(one.name(), partial(self._use_layer, one)) for one in theirs])

    def _use_path(self, path: Path | None) -> None:
        if path:
            self.use(Source(path))

    def _use_layer(self, layer: QgsVectorLayer) -> None:
        """Its filter comes too."""
        parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
        if layer.providerType() != "ogr" or not Path(parts.get("path") or "").is_absolute():
            self._refuse(f"{layer.name()} is not a file. Export it as a GeoPackage, and choose that.")
            return
        name = parts.get("layerName") or Path(parts.get("vsiSuffix") or "").stem
        self.use(Source(Path(parts["path"]), name, layer.subsetString()))

    def _wait_for_typing(self) -> None:
        self.ok.setEnabled(False)
        self._typing.start()

    def _layer_changed(self) -> None:
        if self.source:
            self.use(Source(self.source.path, self.layer.currentText()))

    def _edited(self) -> None:
        if self.source:
            values = {ours: line.text().strip() for ours, line in self.values.items() if line.text().strip()}
            fields = {ours: combo.currentData() for ours, combo in self.fields.items() if combo.currentData()}
            where, partial = self.where.text().strip(), self.partial.isChecked()
            self._look(replace(self.source, where=where, fields=fields, values=values, partial=partial))

    def _look(self, source: Source) -> None:
        name = self._name
        self.ok.setEnabled(False)
        self.summary.setText("Reading\u2026")
        self.jobs.start("look", "", lambda _: preview(name, source), self._show, self._refuse)

    def _refuse(self, refusal: InputError | str) -> None:
        self.cautions.say(str(refusal))
        self.cautions.set_color(colours_for(self).attention)

    def _show(self, seen: Preview) -> None:
        if self.jobs.current or self._typing.isActive():
            return  # a later look is on its way
        self.source = seen.source
        self.file.setText(str(seen.source.path))
        self.layer.clear()
        self.layer.addItems(seen.layers)
        self.layer.setCurrentText(seen.source.layer)
        for ours, combo in self.fields.items():
            combo.set_items({"": "(no field)"} | {column: column for column in seen.columns})
            combo.choose(seen.source.fields.get(ours, ""))
        self.summary.setText(seen.summary or "It cannot be used yet.")
        self.cautions.say("\n\n".join(seen.cautions))
        self.cautions.set_color(colours_for(self).unknown)
        if seen.problem:
            self._refuse(seen.problem)
        self._show_sample(seen)
        self.ok.setEnabled(not seen.problem)

    def _show_sample(self, seen: Preview) -> None:
        shown = [*self.fields, *(key for fields in seen.sample for key in fields)]
        keys = list(dict.fromkeys(shown))[:_MOST_COLUMNS]
        self.sample.clear()
        self.sample.setColumnCount(len(keys))
        self.sample.setHeaderLabels(
            [FIELD_LABELS[key] if key in self.fields else key.upper() for key in keys]
        )
        self.sample.setHeaderHidden(not seen.sample)
        for fields in seen.sample:
            QTreeWidgetItem(self.sample, [fields.get(key, "")[:60] for key in keys])
