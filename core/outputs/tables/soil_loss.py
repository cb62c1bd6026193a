"""The tables of a soil loss worksheet and of swales."""

from collections.abc import Sequence

from ...base.formatting import format_hundredths
from ...gis.units import round_half_up
from ...model.soil_loss import COVER_LABELS, SoilLoss, Swale
from .table import Row, Table, numeric_table, with_flags

_BRIEF = ("Cover", "Loss", "Declared", "Discharge")
_SWALE_HEADINGS = ("Flow, cfs", "Slope, %", "Depth, ft", "Banks, ft", "Velocity, ft/s", "Shear, lb/sq ft")


def periods_table(loss: SoilLoss, is_brief: bool = False) -> Table:
    """Each period's inputs and tons an acre. A column with nothing in it is left out."""
    headings = ["From", "To", "Cover", "Practice", "Slope, %", "Length, ft", "Erosivity, %", "K", "LS", "C"]
    headings += ["Loss", "Declared", "Discharge"]
    rows = []
    for row in loss.periods:
        days = (f"{day:%b} {day.day}, {day.year}" for day in (row.begin, row.end))
        practice = "" if row.practice == "none" else row.practice.replace("_", " ").capitalize()
        inputs = (f"{figure:g}" for figure in (row.slope_pct, row.length_ft, row.share_pct))
        factors = map(format_hundredths, (row.k, row.ls, row.c))
        tons = map(_format_tenths, (row.soil_loss, row.declared, row.discharge))
        rows.append(Row((*days, COVER_LABELS.get(row.cover, "Other"), practice, *inputs, *factors, *tons)))
    totals = map(_format_tenths, (loss.soil_loss, loss.declared, loss.discharge))
    rows.append(Row((f"The {loss.year} year" if loss.year else "Total", *[""] * 9, *totals), is_total=True))
    table = numeric_table("Soil loss, in tons an acre", headings, rows, text_columns=4)
    filled = [name for at, name in enumerate(headings) if any(row.cells[at] for row in rows)]
    return table.select(*(name for name in filled[1:] if name in _BRIEF or not is_brief))


def swales_table(swales: Sequence[Swale]) -> Table:
    rows = []
    for one in (swale for swale in swales if not swale.problem):
        name = with_flags(one.name, {"Shear too high": one.scours, "Overflows": one.overflows})
        figures = one.flow_cfs, one.slope_pct, one.depth_ft, one.bank_ft, one.velocity_fps, one.shear_psf
        rows.append((name, *map(format_hundredths, (*figures, one.allowed_psf))))
    return numeric_table("Channels at normal depth", ("Channel", *_SWALE_HEADINGS, "Allowed"), rows)


def _format_tenths(tons: float | None) -> str:
    return "" if tons is None else f"{round_half_up(tons, 1):,.1f}"
