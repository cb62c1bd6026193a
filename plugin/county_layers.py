"""The options page's list of the county's layers: which the office has, and what each gap leaves unknown."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QGridLayout, QWidget

from ..core.base.errors import InputError
from ..core.dock.office_form import path_for_office_file
from ..core.jobs.county_layers import LayerStatus, layer_statuses
from ..core.office.settings import Office, parse_office
from ..core.office.sources import LAYER_PURPOSES, LayerSource
from .jobs import JobQueue
from .page import theme_colors
from .source_dialog import SourceDialog
from .widgets import Label, button, column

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
            f"The office has {sum(bool(holding.description) for holding in statuses)} of these {len(statuses)}."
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
