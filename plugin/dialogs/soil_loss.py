"""The forms for a soil loss worksheet and for a swale, each worked as it is typed."""

from collections.abc import Mapping
from typing import Any

from qgis.PyQt.QtWidgets import QWidget

from ...core.base.errors import InputError
from ...core.base.parsing import snake_case
from ...core.hydrology.soil_loss import work_worksheet
from ...core.hydrology.swales import check_swale
from ...core.hydrology.usle import REMOVALS, TEXTURES
from ...core.model.soil_loss import COVER_LABELS, SWALE_FIELDS, LossMethod
from ..widgets.controls import Label, OkCancelDialog
from ..widgets.editable_table import EditableTable, Row
from ..widgets.html_view import theme_colors

_HEAD = {
    "method": "Method",
    "texture": "Soil texture",
    "k": "K, if not the texture's",
    "end": "Last row ends",
}
_COLUMNS = {"begin": "Begins on", "cover": "Cover", "slope_pct": "Slope, %", "length_ft": "Length, ft"}
_COLUMNS |= {"practice": "Sediment practice", "k": "Own K", "c": "Own C"}
_CHOICES: dict[str, dict[str, str]] = {
    "method": {LossMethod.STATE.value: "Wisconsin DNR", LossMethod.COUNTY.value: "Dane County"},
    "texture": {name: name.replace("_", " ").capitalize() for name in TEXTURES},
    "practice": {name: name.replace("_", " ").capitalize() for name in REMOVALS},
    "cover": COVER_LABELS,
}


class _TableDialog(OkCancelDialog):
    """Tables over a line that says what they give, or what is wrong."""

    def __init__(self, parent: QWidget, title: str, ok_text: str, about: str, *tables: EditableTable) -> None:
        super().__init__(parent, title, ok_text)
        self.result_label = Label()
        for table in tables:
            table.edited.connect(self._on_edited)
        self.lay_out(Label(about), *tables, self.result_label, None)
        self.resize(900, self.sizeHint().height() + 90)
        if any(map(_filled, tables[-1].rows())):  # a blank form is no fault yet
            self._show_result()

    def work(self) -> str:
        """The result in words. What cannot be worked is an InputError."""
        raise NotImplementedError

    def accept(self) -> None:
        self.ok_button.setFocus()  # which ends any typing in a cell
        if self._show_result():
            super().accept()

    def _on_edited(self) -> None:
        self.is_edited = True
        self._show_result()

    def _show_result(self) -> bool:
        try:
            self.result_label.show_text(self.work(), "")
        except InputError as refusal:
            self.result_label.show_text(str(refusal), theme_colors(self).attention)
            return False
        return True


class WorksheetDialog(_TableDialog):
    def __init__(self, parent: QWidget, table: Mapping[str, Any], limit: float) -> None:
        self._others, self._limit = table.get("others", []), limit
        choices = {key: labels.copy for key, labels in _CHOICES.items()}
        self.head_table = EditableTable("Soil and method", _HEAD, choices, is_fixed=True)
        self.periods_table = EditableTable("Periods", _COLUMNS, choices)
        self.head_table.fill([{"method": LossMethod.STATE.value, **_as_row(table)}])
        periods = table.get("period")
        self.periods_table.fill(list(map(_as_row, periods if isinstance(periods, list) else [periods])))
        about = "Type a row for each change of cover, in order of date. Each lasts until the next begins."
        super().__init__(parent, "Soil loss", "Save and review", about, self.head_table, self.periods_table)

    @property
    def worksheet(self) -> dict[str, Any]:
        periods = [filled for row in self.periods_table.rows() if (filled := _filled(row))]
        own = {"source": "the reviewer's worksheet", "period": periods, "others": self._others}
        return _filled({**self.head_table.rows()[0], **own})

    def work(self) -> str:
        loss = work_worksheet(self.worksheet, self._limit)
        return f"{loss.summary} {loss.advice}"


class SwaleDialog(_TableDialog):
    def __init__(self, parent: QWidget, fields: Row) -> None:
        self.table = EditableTable("Section and flow", SWALE_FIELDS, is_fixed=True)
        self.table.fill([fields])
        self._given = fields
        about = (
            "Leave out the slope or the flow, and the review takes it from the ground. For the shear "
            "allowed, you may type a WisDOT mat: II-B or III-C."
        )
        super().__init__(parent, "Swale", "Save", about, self.table)

    @property
    def fields(self) -> tuple[tuple[str, str], ...]:
        return tuple(_filled({**self._given, **self.table.rows()[0]}).items())

    def work(self) -> str:
        swale = check_swale("This swale", dict(self.fields))
        if swale.is_faulty and not swale.ponds:
            raise InputError(swale.summary)
        return f"So far, {swale.problem}." if swale.problem else swale.summary


def _as_row(table: object) -> Row:
    items = table.items() if isinstance(table, Mapping) else ()
    cells = {snake_case(key): str(value) for key, value in items if value is not None}
    return {key: snake_case(text) if key in _CHOICES else text for key, text in cells.items()}


def _filled(row: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in row.items() if value}
