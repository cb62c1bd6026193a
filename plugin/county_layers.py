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

_KEY = "sources."


class CountyLayers(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.jobs, self.tally = Jobs(self), Label(bold=True)
        self.changes: dict[str, Any] = {}  # as `save_settings` takes them
        self._written: dict[str, Any] = {}
        self._file, self._reference = Path(), ""
        self.states = {name: Label() for name in PURPOSES}
        self.choose = {name: button("Choose\u2026", partial(self._choose, name)) for name in PURPOSES}
        self.remove = {name: button("Remove", partial(self._take, name, None)) for name in PURPOSES}
        grid = QGridLayout()
        grid.setVerticalSpacing(8)
        grid.setColumnStretch(1, 1)
        for line, (name, purpose) in enumerate(PURPOSES.items()):
            self.choose[name].setAccessibleName(f"Choose {purpose.title.lower()}")
            self.remove[name].hide()
            parts = (Label(purpose.title, bold=True), self.states[name], self.choose[name], self.remove[name])
            parts[0].setFixedWidth(20 * self.fontMetrics().averageCharWidth())
            for place, part in enumerate(parts):
                grid.addWidget(part, line, place, Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(self.tally, grid))

    def show_settings(self, written: Mapping[str, Any], office_file: Path) -> None:
        self._written = {key: value for key, value in written.items() if key.startswith(_KEY)}
        self._file, self.changes = office_file, {}
        self.use_reference(str(written.get("reference", "")))

    def use_reference(self, typed: str) -> None:
        self._reference = typed.strip()
        self._look()

    def _office(self) -> Office:
        stated = {key.removeprefix(_KEY): one for key, one in (self._written | self.changes).items() if one}
        return office_from(
            {"reference": self._reference, "sources": stated}, self._file.parent, self._file.name
        )

    def _look(self) -> None:
        try:
            office = self._office()
        except InputError as refusal:
            self._refuse(refusal)
            return
        self.tally.setText("Looking at the layers\u2026")
        self.jobs.start(
            "look", "", lambda _: holdings(office.reference, office.sources), self._show, self._refuse
        )

    def _refuse(self, refusal: InputError) -> None:
        self.tally.setText(str(refusal))

    def _show(self, held: list[Holding]) -> None:
        colours = colours_for(self)
        self.tally.setText(f"The office has {sum(bool(one.has) for one in held)} of these {len(held)}.")
        for one in held:
            mark, publisher = ("\u2713 ", "") if one.has else ("", f"\nFrom: {one.purpose.publisher}")
            self.states[one.name].setText(f"{mark}{one.text}{publisher}")
            colour = colours.attention if one.problem else colours.clear if one.has else colours.soft
            self.states[one.name].set_color(colour)
            self.remove[one.name].setVisible(one.is_chosen)

    def _choose(self, name: str) -> None:
        try:
            chosen = self._office().sources.get(name)
        except InputError:
            chosen = None
        dialog = SourceDialog(self, name, chosen)
        dialog.accepted.connect(lambda: self._take(name, dialog.source))
        dialog.open()

    def _take(self, name: str, source: Source | None) -> None:
        self.changes[_KEY + name] = source and source.as_table(as_written(source.path, self._file))
        self._look()
