"""The options page's list of the county's layers: which the office has, and what each gap leaves unknown."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QGridLayout, QWidget

from ..core.base.errors import InputError
from ..core.dock.office_form import as_written
from ..core.jobs.county_layers import Holding, holdings
from ..core.office.settings import Office, office_from
from ..core.office.sources import PURPOSES, Source
from .jobs import Jobs
from .page import colours_for
from .source_dialog import SourceDialog
from .widgets import Label, button, column

_SOURCES_PREFIX = "sources."


class CountyLayers(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.jobs, self.tally = Jobs(self), Label(bold=True)
        self.changes: dict[str, Any] = {}  # as `save_settings` takes them
        self._saved_sources: dict[str, Any] = {}
        self._file, self._reference = Path(), ""
        self.states = {name: Label() for name in PURPOSES}
        self.choose = {name: button("Choose\u2026", partial(self._ask_for_source, name)) for name in PURPOSES}
        self.remove_buttons = {
            name: button("Remove", partial(self._set_source, name, None)) for name in PURPOSES
        }
        grid = QGridLayout()
        grid.setVerticalSpacing(8)
        grid.setColumnStretch(1, 1)
        for row_index, (name, purpose) in enumerate(PURPOSES.items()):
            self.choose[name].setAccessibleName(f"Choose {purpose.title.lower()}")
            self.remove_buttons[name].hide()
            parts = (
                Label(purpose.title, bold=True),
                self.states[name],
                self.choose[name],
                self.remove_buttons[name],
            )
            parts[0].setFixedWidth(20 * self.fontMetrics().averageCharWidth())
            for column_index, part in enumerate(parts):
                grid.addWidget(part, row_index, column_index, Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(self.tally, grid))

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
        return office_from(
            {"reference": self._reference, "sources": sources}, self._file.parent, self._file.name
        )

    def _check_layers(self) -> None:
        try:
            office = self._edited_office()
        except InputError as error:
            self._show_error(error)
            return
        self.tally.setText("Looking at the layers\u2026")
        self.jobs.start(
            "check",
            "",
            lambda _: holdings(office.reference, office.sources),
            self._show_holdings,
            self._show_error,
        )

    def _show_error(self, error: InputError) -> None:
        self.tally.setText(str(error))

    def _show_holdings(self, statuses: list[Holding]) -> None:
        colors = colours_for(self)
        self.tally.setText(
            f"The office has {sum(bool(holding.has) for holding in statuses)} of these {len(statuses)}."
        )
        for holding in statuses:
            mark, publisher = ("\u2713 ", "") if holding.has else ("", f"\nFrom: {holding.purpose.publisher}")
            self.states[holding.name].setText(f"{mark}{holding.text}{publisher}")
            color = colors.attention if holding.problem else colors.clear if holding.has else colors.soft
            self.states[holding.name].set_color(color)
            self.remove_buttons[holding.name].setVisible(holding.is_chosen)

    def _ask_for_source(self, name: str) -> None:
        try:
            chosen = self._edited_office().sources.get(name)
        except InputError:
            chosen = None
        dialog = SourceDialog(self, name, chosen)
        dialog.accepted.connect(lambda: self._set_source(name, dialog.source))
        dialog.open()

    def _set_source(self, name: str, source: Source | None) -> None:
        self.changes[_SOURCES_PREFIX + name] = source and source.as_table(as_written(source.path, self._file))
        self._check_layers()
