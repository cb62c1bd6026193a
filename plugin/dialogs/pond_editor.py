"""One pond of the pond form, as a routing report sums it up: storage, results and outlets."""

from collections.abc import Callable, Mapping, Sequence

from qgis.PyQt.QtCore import QSignalBlocker, pyqtSignal
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import QHBoxLayout, QWidget

from ...core.base.formatting import format_hundredths
from ...core.dock.pond_form import COLUMN_LABELS, DEVICE_LABELS
from ...core.dock.pond_rows import BURIED, OPEN, POND_NUMBERS, PondRows, Row, outlet_columns
from ...core.model.ponds import Peak, RoutedPond
from ..widgets.controls import Label
from ..widgets.editable_table import EditableTable
from ..widgets.html_view import theme_colors
from ..widgets.layouts import column

DeclaredPeaks = dict[tuple[str, str, str], str]
_POND_COLUMNS = ("name", "to", *POND_NUMBERS, "wet", "easting", "northing")
_POND_HINTS = {
    "to": "off the site",
    "start_ft": "the bottom",
    "top_ft": "the highest row",
    "exfiltration_in_hr": "none",
    "tailwater_ft": "none",
    "wet": "by its level",
    "easting": "optional",
    "northing": "optional",
}
_OUTLET_COLUMNS = (
    *("name", "type", "through", "invert_ft", "count", "diameter_in", "width_in", "height_in", "length_ft"),
    *("breadth_ft", "angle_deg", "outlet_invert_ft", "n", "ke", "c", "contractions", "frame_width_in"),
    *("frame_length_in", "flows"),
)
_DEFAULT_C = {"orifice": "0.6", "grate": "0.6", "sharp_weir": "3.27", "v_notch": "2.5"}
_OUTLET_HINTS = {"through": "primary", "count": "1", "contractions": "2"}
_RESULT_COLUMNS = {
    "storm": "Storm",
    "inflow": "In, cfs",
    "outflow": "Out, cfs",
    "peaks_released_cfs": "Declared",
    "level": "Level, ft",
    "peak_elevations_ft": "Declared",
    "storage": "Cu ft",
    "remark": "",
}


def column_labels(*keys: str) -> dict[str, str]:
    """Those columns' headings, by key."""
    return {key: COLUMN_LABELS[key] for key in keys}


def format_peak(value: float | None) -> str:
    return "no answer" if value is None else format_hundredths(value)


class PeaksTable(EditableTable):
    """Our peaks, storm by storm, with room to type the declared ones beside them."""

    def __init__(self, name: str, columns: Mapping[str, str], declared: DeclaredPeaks) -> None:
        super().__init__(name, columns, is_fixed=True)
        self._declared = declared
        self._row_keys: list[tuple[str, str]] = []  # each row's node and storm
        self._last_rows: list[Row] = []
        self.edited.connect(self._store_declared)

    def show_rows(self, rows: Sequence[tuple[str, int, Row, Mapping[str, Peak]]]) -> None:
        """Fill the table. A row is a node, a storm's years, our values, and the declared columns' peaks."""
        self._row_keys = [(node, str(years)) for node, years, _, _ in rows]
        declared_keys, cells = self.column_keys & COLUMN_LABELS.keys(), []
        for node, years, ours, _ in rows:
            declared = {key: self._declared.get((node, key, str(years)), "") for key in declared_keys}
            cells.append({"storm": f"{years}-year", **ours, **declared})
        self.fill(cells)
        self._last_rows = self.rows()
        alarm = QColor(theme_colors(self).attention)
        with QSignalBlocker(self):
            for number, (_, _, _, peaks) in enumerate(rows):
                for key in self.column_keys:
                    peak = peaks.get(key, Peak())
                    hint = "" if peak.declared is None else format_peak(peak.declared)
                    self.style_cell(number, key, hint, key in declared_keys)
                    is_flagged = peak.differs or key == "remark"
                    self.cell(number, key).setForeground(alarm if is_flagged else self.palette().text())

    def _store_declared(self) -> None:
        """Keep only the peaks just edited: a pond that leaves the site has its outflow in two tables."""
        for (node, storm), shown, row in zip(self._row_keys, self._last_rows, self.rows(), strict=True):
            self._declared.update({(node, key, storm): row[key] for key in row if row[key] != shown[key]})
        self._last_rows = self.rows()


def format_remark(flags: Mapping[str, object], peaks: Mapping[str, Peak]) -> str:
    """The flags that hold, and whether any declared peak differs from ours, as a row's remark."""
    differs = any(peak.differs for peak in peaks.values())
    return ", ".join(word for word, holds in {**flags, "declared differs": differs}.items() if holds)


class PondEditor(QWidget):
    edited = pyqtSignal()
    renamed = pyqtSignal(str, str)

    def __init__(
        self, page: PondRows, receivers: Callable[[], Mapping[str, str]], declared: DeclaredPeaks
    ) -> None:
        super().__init__()
        self.name = page.fields["name"]
        choices = {"to": receivers, "wet": lambda: {"yes": "Yes", "no": "No"}}
        self.pond_table = EditableTable("Pond", column_labels(*_POND_COLUMNS), choices, is_fixed=True)
        self.peaks_table = PeaksTable("Routed peaks", _RESULT_COLUMNS, declared)
        volumes = {"part": lambda: {OPEN: "In the open", BURIED: "Buried"}}
        storage_columns = column_labels("elevation", "sqft", "part", "voids")
        self.storage_table = EditableTable("Storage", storage_columns, volumes, pasted_columns=2)
        devices = {"type": lambda: DEVICE_LABELS, "through": self._outlet_names}
        self.outlets_table = EditableTable("Outlets", column_labels(*_OUTLET_COLUMNS), devices)
        self.pond_table.fill([page.fields])
        self.storage_table.fill(page.storage)
        self.outlets_table.fill(page.outlets)
        for key, hint in _POND_HINTS.items():
            self.pond_table.style_cell(0, key, hint)
        self.pond_table.fit_to_contents()
        storage_heading = Label("Storage. Paste elevations and areas from a spreadsheet.")
        storage = column(storage_heading, self.storage_table, None)
        results = column(Label("Routed here. Type the report's peaks beside ours."), self.peaks_table, None)
        beside = QHBoxLayout()
        beside.addLayout(storage, 2)
        beside.addLayout(results, 3)
        devices_heading = Label("Outlet devices. In a riser, route each opening to the pipe.")
        self.setLayout(column(self.pond_table, beside, devices_heading, self.outlets_table, None, margin=6))
        self._update_outlet_columns()
        self.outlets_table.edited.connect(self._update_outlet_columns)
        self.pond_table.edited.connect(self._check_for_rename)
        for grid in (self.pond_table, self.peaks_table, self.storage_table, self.outlets_table):
            grid.edited.connect(self.edited)

    def pond_rows(self) -> PondRows:
        return PondRows(self.pond_table.rows()[0], self.storage_table.rows(), self.outlets_table.rows())

    def show_results(self, pond: RoutedPond | None, design_years: Sequence[int]) -> None:
        storms, rows = {storm.years: storm for storm in pond.storms} if pond else {}, []
        for years in design_years:
            ours, peaks = {}, {}
            if storm := storms.get(years):
                peaks = {"peaks_released_cfs": storm.outflow, "peak_elevations_ft": storm.level}
                flags = {"overtopped": storm.overtopped, "tailwater": storm.drowned}
                ours = {
                    "inflow": format_peak(storm.inflow_cfs),
                    "outflow": format_peak(storm.outflow.ours),
                    "level": format_peak(storm.level.ours),
                    "storage": "no answer" if storm.storage_cuft is None else f"{storm.storage_cuft:,}",
                    "remark": format_remark(flags, peaks),
                }
            rows.append((self.name, years, ours, peaks))
        self.peaks_table.show_rows(rows)

    def _check_for_rename(self) -> None:
        old, new = self.name, self.pond_table.rows()[0]["name"]
        if new and new != old:
            self.name = new
            self.renamed.emit(old, new)

    def _outlet_names(self) -> dict[str, str]:
        rows = [row for row in self.outlets_table.rows() if any(row.values())]
        names = [row["name"] or f"#{number}" for number, row in enumerate(rows, 1)]
        return {name: name for name in names}

    def _update_outlet_columns(self) -> None:
        grid, names, used = self.outlets_table, iter(self._outlet_names()), set()
        for number, row in enumerate(grid.rows()):
            applicable = outlet_columns(row["type"])
            used |= applicable
            hints = {"type": "add a device"}
            if any(row.values()):
                hints = {**_OUTLET_HINTS, "c": _DEFAULT_C.get(row["type"], ""), "name": next(names, "")}
            for key in grid.column_keys:
                is_open = key in applicable
                grid.style_cell(number, key, hints.get(key, "") if is_open else "", is_open)
        for index, key in enumerate(grid.column_keys):
            grid.setColumnHidden(index, key not in used)
        grid.fit_to_contents()
