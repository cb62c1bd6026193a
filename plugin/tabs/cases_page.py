"""The office's cases in the dock: with search, the totals of a period, a map layer and exports."""

from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

from qgis.core import QgsMapLayer, QgsProject
from qgis.gui import QgsFilterLineEdit
from qgis.PyQt.QtCore import QTimer, pyqtSignal

from ...core.base.errors import InputError
from ...core.cases.register import indexed_cases, list_cases
from ...core.dock.lists import group_by_due_date, group_by_stage, group_by_who_must_act
from ...core.dock.pages import render
from ...core.model.cases import ListedCase
from ...core.office.settings import Office, load_office
from ...core.outputs.case_list import CaseList, export_cases
from ...core.outputs.work_summary import NAMED_PERIODS, read_period
from ...core.store.register_index import CASES_LAYER, index_path
from ...processing.result_layers import layers_loaded_from, load_styled_layers
from ...processing.settings import office_file
from ..dialogs.files import pick_new_file
from ..jobs import JobQueue
from ..session import ReviewSession
from ..widgets.controls import (
    ComboBox,
    button,
    menu_button,
    open_externally,
    single_shot_timer,
    toggle_button,
)
from ..widgets.layouts import column, row
from .list_page import ListPage

_REFRESH_INTERVAL_MS = 60_000
_SEARCH_DELAY_MS = 150
_REFRESH_JOB = "refresh"
_ORDERS = {
    "By stage": group_by_stage,
    "By what is due": group_by_due_date,
    "By who must act": group_by_who_must_act,
}


class CasesPage(ListPage):
    register_changed = pyqtSignal()

    def __init__(self, session: ReviewSession) -> None:
        super().__init__(session, "Cases")
        self.register: Path | None = None
        self.jobs = JobQueue(self, self._on_error)  # its own, so that a slow share holds up no review
        self._listing, self._day_count = CaseList([], date.min), Office().day_count
        self._error, self._is_behind = "", False
        self.search_box, self.order_combo = QgsFilterLineEdit(), ComboBox("Order")
        self.search_box.setPlaceholderText("Name, number, parcel or address")
        self.search_box.setAccessibleName("Search the cases")
        self.order_combo.addItems(list(_ORDERS))
        self.period_combo = ComboBox("Period")
        self.period_combo.setEditable(True)
        self.period_combo.addItems(NAMED_PERIODS)
        self.period_combo.setToolTip("Choose a period, or type one such as 2026-04-01 to 2026-06-30")
        self.period_combo.hide()
        self.totals_button = toggle_button("Totals", self._show_totals, "Add up the work of any period")
        self.map_button = button("Map", self._show_on_map, "Show every case as a map layer")
        exports = [
            ("A spreadsheet…", partial(self._export, ".csv", "Spreadsheet (*.csv)")),
            ("A web page…", partial(self._export, ".html", "Web page (*.html)")),
            ("A calendar file…", partial(self._export, ".ics", "Calendar (*.ics)")),
        ]
        self.export_button = menu_button("Export", exports, "Save the cases that are listed")
        top = row(self.search_box, self.order_combo, stretch=self.search_box)
        self.lay_out(column(top, self.period_combo), self.totals_button, self.map_button, self.export_button)
        self._search_timer = single_shot_timer(self, _SEARCH_DELAY_MS, self._fill_list)
        self.search_box.textChanged.connect(lambda: self._search_timer.start())
        self.order_combo.currentIndexChanged.connect(self._fill_list)
        self.period_combo.editTextChanged.connect(lambda: self._search_timer.start())
        session.review_loaded.connect(self._on_review_changed)
        QTimer(self, timeout=self._refresh_if_seen).start(_REFRESH_INTERVAL_MS)
        self.jobs.changed.connect(self._show_progress)
        self.jobs.idle.connect(lambda: self._refresh_if_seen() if self._is_behind else None)
        self.read_office()

    def read_office(self) -> None:
        """Find the office's register, list its index at once, and then check that against the folders."""
        file = office_file()

        def read() -> tuple[Office, list[ListedCase]]:
            office = load_office(file)
            try:
                return office, indexed_cases(office.register, date.today()) if office.register else []
            except InputError:  # the refresh that follows repairs the index, or says why it cannot
                return office, []

        def on_done(loaded: tuple[Office, list[ListedCase]]) -> None:
            office, cases = loaded
            self.register, self._day_count = office.register, office.day_count
            self._set_cases(cases)
            self.register_changed.emit()
            self.refresh_cases()

        self.jobs.cancel()
        self.jobs.run(read, on_done, lambda _: on_done((Office(), [])))

    def refresh_cases(self) -> None:
        """Check the register's folders in the background, and list what has changed."""
        if (register := self.register) and not self.jobs.has(_REFRESH_JOB):
            self._is_behind, work = False, partial(list_cases, register, date.today(), self._day_count)
            self.jobs.start(_REFRESH_JOB, "", work, self._set_cases)

    def details_html(self, subject: object) -> str:
        if isinstance(subject, ListedCase):
            return render("listed_case.html", case=subject, today=date.today())
        return render("register.html", listing=self._listing)

    def _map_layers(self) -> list[QgsMapLayer]:
        return layers_loaded_from(QgsProject.instance(), index_path(self.register)) if self.register else []

    def _refresh_if_seen(self) -> None:
        if self.isVisible() or self._map_layers():
            self.refresh_cases()

    def _on_review_changed(self) -> None:
        self._is_behind = True  # a check that is under way may have passed its folder already
        self._refresh_if_seen()

    def _set_cases(self, cases: list[ListedCase]) -> None:
        self._error = ""
        if (cases, date.today()) == (self._listing.everything, self._listing.today):
            return
        self._listing = replace(self._listing, everything=cases)
        self._fill_list()
        for layer in self._map_layers():
            layer.reload()
            layer.triggerRepaint()

    def _show_totals(self) -> None:
        self.period_combo.setVisible(is_on := self.totals_button.isChecked())
        self.splitter.setSizes(sorted(self.splitter.sizes(), reverse=not is_on))  # totals need more room
        self.splitter.keep_sizes()
        self._fill_list()

    def _on_error(self, error: InputError) -> None:
        self._error = f"{error} The list is as it was last seen." if self._listing.everything else str(error)

    def _show_progress(self) -> None:
        job = self.jobs.current
        self.status_label.show_text(f"{job.status_text}…" if job and job.fraction_done else self._error)

    def _fill_list(self) -> None:
        today, words, period, refusal = date.today(), self.search_box.text(), None, ""
        try:
            if self.totals_button.isChecked():
                period = read_period(self.period_combo.currentText(), today)
        except InputError as error:
            refusal = str(error)
        self.status_label.show_text(refusal or self._error)
        if period != self._listing.period:
            self.tree.setCurrentItem(None)  # so that its totals show
        self._listing = CaseList(self._listing.everything, today, words, period)
        sections = _ORDERS[self.order_combo.currentText()](self._listing.cases, today)
        self.fill(sections, expand_all=bool(words.strip() or period))

    def _show_on_map(self) -> None:
        if self.register is None or not (path := index_path(self.register)).is_file():
            return
        project = QgsProject.instance()
        self._session.map.set_county_crs_if_empty()
        if not self._map_layers():
            for layer in load_styled_layers(path, {CASES_LAYER: "Cases"}):
                project.addMapLayer(layer, False)
                project.layerTreeRoot().insertLayer(0, layer)
        for layer in self._map_layers():
            layer.removeSelection()
            if folder := self.selected_row and self.selected_row.folder:
                layer.selectByIds([case.id() for case in layer.getFeatures() if case["folder"] == folder])
            box = layer.boundingBoxOfSelected() if layer.selectedFeatureCount() else layer.extent()
            layer.removeSelection()
            if not box.isEmpty():
                self._session.map.zoom_when_loaded(box)

    def _export(self, suffix: str, file_filter: str) -> None:
        self._fill_list()  # with what was typed a moment ago
        listing, period, session = self._listing, self._listing.period, self._session
        name = f"Work {period.first} to {period.last}" if period else f"Cases {listing.today}"
        name = "Cases" if suffix == ".ics" else name
        if path := pick_new_file(self, "Save the cases", Path(name + suffix), file_filter):
            session.jobs.start("export", "Saving", lambda _: export_cases(path, listing), self._offer_file)

    def _offer_file(self, path: Path) -> None:
        self._session.banner.show_message(f"Saved {path.name}.", ("Open it", partial(open_externally, path)))
