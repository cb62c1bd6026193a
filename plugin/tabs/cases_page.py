"""The office's cases in the dock: by stage or by what is due, with search, a map layer and exports."""

from datetime import date
from functools import partial
from pathlib import Path

from qgis.core import QgsProject
from qgis.gui import QgsFilterLineEdit
from qgis.PyQt.QtCore import QTimer, pyqtSignal

from ...core.base.errors import InputError
from ...core.cases.register import indexed_cases, list_cases
from ...core.dock.lists import group_by_due_date, group_by_stage
from ...core.dock.pages import listed_case_page, register_page
from ...core.model.cases import ListedCase
from ...core.office.settings import load_office
from ...core.outputs.case_list import export_cases
from ...core.store.register_index import CASES_LAYER, index_path
from ...processing.result_layers import layers_loaded_from, load_styled_layers
from ...processing.settings import office_file
from ..dialogs.files import pick_new_file
from ..jobs import JobQueue
from ..session import ReviewSession
from ..widgets.controls import ComboBox, Label, button, menu_button, open_externally, single_shot_timer
from ..widgets.layouts import column, row
from .list_page import ListPage

_REFRESH_INTERVAL_MS = 60_000
_SEARCH_DELAY_MS = 150
_REFRESH_JOB = "refresh"


class CasesPage(ListPage):
    register_changed = pyqtSignal()

    def __init__(self, session: ReviewSession) -> None:
        super().__init__(session, "Cases")
        self.register: Path | None = None
        self.jobs = JobQueue(self, self._on_error)  # its own, so that a slow share holds up no review
        self._cases: list[ListedCase] = []
        self._error, self._shown_on = "", date.min
        self.search_box, self.order_combo, self.status_label = QgsFilterLineEdit(), ComboBox("Order"), Label()
        self.search_box.setPlaceholderText("Name, number, parcel or address")
        self.search_box.setAccessibleName("Search the cases")
        self.order_combo.addItems(["By stage", "By what is due"])
        self.map_button = button("Map", self._show_on_map, "Show every case as a map layer")
        exports = [
            ("A spreadsheet…", partial(self._export, ".csv", "Spreadsheet (*.csv)")),
            ("A calendar file…", partial(self._export, ".ics", "Calendar (*.ics)")),
        ]
        self.export_button = menu_button("Export", exports, "Save the cases that are listed")
        top = row(self.search_box, self.order_combo, stretch=self.search_box)
        self.lay_out(column(top, self.status_label), self.map_button, self.export_button)
        self._search_timer = single_shot_timer(self, _SEARCH_DELAY_MS, self._fill_list)
        self._refresh_timer = QTimer(self)
        self.search_box.textChanged.connect(lambda: self._search_timer.start())
        self.order_combo.currentIndexChanged.connect(self._fill_list)
        self._refresh_timer.timeout.connect(lambda: self.refresh_cases() if self.isVisible() else None)
        self._refresh_timer.start(_REFRESH_INTERVAL_MS)
        self.jobs.changed.connect(self._show_progress)
        self.read_office()

    def read_office(self) -> None:
        """Find the office's register, list its index at once, and then check that against the folders."""
        file = office_file()

        def read() -> tuple[Path | None, list[ListedCase]]:
            register = load_office(file).register
            try:
                return register, indexed_cases(register, date.today()) if register else []
            except InputError:  # the refresh that follows repairs the index, or says why it cannot
                return register, []

        def on_done(loaded: tuple[Path | None, list[ListedCase]]) -> None:
            self.register, cases = loaded
            self._set_cases(cases)
            self.register_changed.emit()
            self.refresh_cases()

        self.jobs.cancel()
        self.jobs.run(read, on_done, lambda _: on_done((None, [])))

    def refresh_cases(self) -> None:
        """Check the register's folders in the background, and list what has changed."""
        if (register := self.register) and not self.jobs.has(_REFRESH_JOB):
            self.jobs.start(_REFRESH_JOB, "", partial(list_cases, register, date.today()), self._set_cases)

    def shut_down(self) -> None:
        self._refresh_timer.stop()
        self.jobs.shut_down()

    def details_html(self, subject: object) -> str:
        if isinstance(subject, ListedCase):
            return listed_case_page(subject, date.today())
        return register_page(self._cases, date.today())

    def _matching_cases(self) -> list[ListedCase]:
        query = self.search_box.text()
        return [case for case in self._cases if case.matches(query)]

    def _set_cases(self, cases: list[ListedCase]) -> None:
        self._error = ""
        if (cases, date.today()) == (self._cases, self._shown_on):
            return
        self._cases, self._shown_on = cases, date.today()
        self._fill_list()
        if self.register:
            for layer in layers_loaded_from(QgsProject.instance(), index_path(self.register)):
                layer.reload()
                layer.triggerRepaint()

    def _on_error(self, error: InputError) -> None:
        self._error = f"{error} The list is as it was last seen." if self._cases else str(error)

    def _show_progress(self) -> None:
        job = self.jobs.current
        self.status_label.show_text(f"{job.status_text}…" if job and job.fraction_done else self._error)

    def _fill_list(self) -> None:
        arrange = group_by_due_date if self.order_combo.currentIndex() else group_by_stage
        is_searching = bool(self.search_box.text().strip())
        self.fill(arrange(self._matching_cases(), date.today()), expand_all=is_searching)

    def _show_on_map(self) -> None:
        if self.register is None or not (path := index_path(self.register)).is_file():
            return
        project = QgsProject.instance()
        self._session.map.set_county_crs_if_empty()
        if not layers_loaded_from(project, path):
            for layer in load_styled_layers(path, {CASES_LAYER: "Cases"}):
                project.addMapLayer(layer, False)
                project.layerTreeRoot().insertLayer(0, layer)
        for layer in layers_loaded_from(project, path):
            layer.removeSelection()
            if folder := self.selected_row and self.selected_row.folder:
                layer.selectByIds([case.id() for case in layer.getFeatures() if case["folder"] == folder])
            box = layer.boundingBoxOfSelected() if layer.selectedFeatureCount() else layer.extent()
            layer.removeSelection()
            if not box.isEmpty():
                self._session.map.zoom_when_loaded(box)

    def _export(self, suffix: str, file_filter: str) -> None:
        cases, today, session = self._matching_cases(), date.today(), self._session
        name = "Cases" if suffix == ".ics" else f"Cases {today}"

        def on_done(saved: Path) -> None:
            session.banner.show_message(f"Saved {saved.name}.", ("Open it", partial(open_externally, saved)))

        if path := pick_new_file(self, "Save the cases", Path(name + suffix), file_filter):
            session.jobs.start("export", "Saving", lambda _: export_cases(path, cases, today), on_done)
