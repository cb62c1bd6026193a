"""One pond of the pond form, as a routing report sums it up: storage, results and outlets."""

from collections.abc import Callable, Mapping, Sequence

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import QHBoxLayout, QWidget

from ..core.base.wording import hundredths
from ..core.dock.pond_form import DEVICES, LABELS
from ..core.dock.pond_sheet import BURIED, OPEN, POND_NUMBERS, PondPage, Row, outlet_columns
from ..core.model.ponds import Peak, RoutedPond
from .grid import Grid
from .page import colours_for
from .widgets import Label, column

Declared = dict[tuple[str, str, str], str]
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


def labelled(*keys: str) -> dict[str, str]:
    """Those columns' headings, by key."""
    return {key: LABELS[key] for key in keys}


def figure(value: float | None) -> str:
    return "no answer" if value is None else hundredths(value)


class Results(Grid):
    """Our peaks, storm by storm, with room to type the declared ones beside them."""

    def __init__(self, name: str, columns: Mapping[str, str], declared: Declared) -> None:
        super().__init__(name, columns, is_fixed=True)
        self._declared = declared
        self._row_keys: list[tuple[str, str]] = []  # each row's node and storm
        self._last_rows: list[Row] = []
        self.edited.connect(self._store_declared)

    def show_rows(self, rows: Sequence[tuple[str, int, Row, Mapping[str, Peak]]]) -> None:
        """Fill the table.

        A row is a node, a storm's years, our values, and the peaks for the declared columns.
        """
        self._row_keys = [(node, str(years)) for node, years, _, _ in rows]
        self.fill(
            [
                {
                    "storm": f"{years}-year",
                    **ours,
                    **{
                        key: self._declared.get((node, key, str(years)), "")
                        for key in self.keys
                        if key in LABELS
                    },
                }
                for node, years, ours, _ in rows
            ]
        )
        self._last_rows = self.rows()
        alarm = QColor(colours_for(self).attention)
        with self.quietly():
            for number, (_, _, _, peaks) in enumerate(rows):
                for key in self.keys:
                    peak = peaks.get(key, Peak())
                    self.dress(
                        number, key, "" if peak.declared is None else figure(peak.declared), key in LABELS
                    )
                    is_flagged = peak.differs or key == "remark"
                    self.cell(number, key).setForeground(alarm if is_flagged else self.palette().text())

    def _store_declared(self) -> None:
        """Keep the declared peaks that were just edited.

        Only those, since a pond that leaves the site has its outflow in two tables.
        """
        for (node, storm), shown, row in zip(self._row_keys, self._last_rows, self.rows(), strict=True):
            self._declared.update({(node, key, storm): row[key] for key in row if row[key] != shown[key]})
        self._last_rows = self.rows()


def remark(flags: Mapping[str, object], peaks: Mapping[str, Peak]) -> str:
    """The flags that hold, and whether any declared peak differs from ours, as a row's remark."""
    differs = any(peak.differs for peak in peaks.values())
    return ", ".join(word for word, holds in {**flags, "declared differs": differs}.items() if holds)


class PondEditor(QWidget):
    edited = pyqtSignal()
    renamed = pyqtSignal(str, str)

    def __init__(
        self, page: PondPage, receivers: Callable[[], Mapping[str, str]], declared: Declared
    ) -> None:
        super().__init__()
        self.name = page.fields["name"]
        choices = {"to": receivers, "wet": lambda: {"yes": "Yes", "no": "No"}}
        self.fields = Grid("Pond", labelled(*_POND_COLUMNS), choices, is_fixed=True)
        self.results = Results("Routed peaks", _RESULT_COLUMNS, declared)
        volumes = {"part": lambda: {OPEN: "In the open", BURIED: "Buried"}}
        self.storage = Grid(
            "Storage", labelled("elevation", "sqft", "part", "voids"), volumes, pasted_columns=2
        )
        devices = {"type": lambda: DEVICES, "through": self._outlet_names}
        self.outlets = Grid("Outlets", labelled(*_OUTLET_COLUMNS), devices)
        self.fields.fill([page.fields])
        self.storage.fill(page.storage)
        self.outlets.fill(page.outlets)
        for key, hint in _POND_HINTS.items():
            self.fields.dress(0, key, hint)
        self.fields.fit()
        storage = column(Label("Storage. Paste elevations and areas from a spreadsheet."), self.storage, None)
        results = column(Label("Routed here. Type the report's peaks beside ours."), self.results, None)
        beside = QHBoxLayout()
        beside.addLayout(storage, 2)
        beside.addLayout(results, 3)
        devices_heading = Label("Outlet devices. In a riser, route each opening to the pipe.")
        self.setLayout(column(self.fields, beside, devices_heading, self.outlets, None, margin=6))
        self._update_outlet_columns()
        self.outlets.edited.connect(self._update_outlet_columns)
        self.fields.edited.connect(self._check_for_rename)
        for grid in (self.fields, self.results, self.storage, self.outlets):
            grid.edited.connect(self.edited)

    def page(self) -> PondPage:
        """The pond as it is typed."""
        return PondPage(self.fields.rows()[0], self.storage.rows(), self.outlets.rows())

    def show_results(self, pond: RoutedPond | None, design_years: Sequence[int]) -> None:
        storms, rows = {storm.years: storm for storm in pond.storms} if pond else {}, []
        for years in design_years:
            ours, peaks = {}, {}
            if storm := storms.get(years):
                peaks = {"peaks_released_cfs": storm.outflow, "peak_elevations_ft": storm.level}
                ours = {
                    "inflow": figure(storm.inflow_cfs),
                    "outflow": figure(storm.outflow.ours),
                    "level": figure(storm.level.ours),
                    "storage": "no answer" if storm.storage_cuft is None else f"{storm.storage_cuft:,}",
                    "remark": remark({"overtopped": storm.overtopped, "tailwater": storm.drowned}, peaks),
                }
            rows.append((self.name, years, ours, peaks))
        self.results.show_rows(rows)

    def _check_for_rename(self) -> None:
        old, new = self.name, self.fields.rows()[0]["name"]
        if new and new != old:
            self.name = new
            self.renamed.emit(old, new)

    def _outlet_names(self) -> dict[str, str]:
        names = [row["name"] or f"#{n}" for n, row in enumerate(self._outlet_rows(), 1)]
        return dict(zip(names, names, strict=True))

    def _outlet_rows(self) -> list[Row]:
        return [row for row in self.outlets.rows() if any(row.values())]

    def _update_outlet_columns(self) -> None:
        grid, names, used = self.outlets, iter(self._outlet_names()), set()
        for number, row in enumerate(grid.rows()):
            applicable = outlet_columns(row["type"])
            used |= applicable
            hints = {
                "through": "primary",
                "count": "1",
                "contractions": "2",
                "c": _DEFAULT_C.get(row["type"], ""),
            }
            hints = {**hints, "name": next(names, "")} if any(row.values()) else {"type": "add a device"}
            for key in grid.keys:
                grid.dress(number, key, hints.get(key, "") if key in applicable else "", key in applicable)
        for index, key in enumerate(grid.keys):
            grid.setColumnHidden(index, key not in used)
        grid.fit()
