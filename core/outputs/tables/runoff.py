"""The tables of the runoff check."""

from ...base.formatting import format_amount, format_hundredths
from ...model.runoff import AreaRunoff, RunoffCheck
from .table import Table, numeric_table, with_flags


def areas_table(runoff: RunoffCheck) -> Table:
    headings = ["Drainage area", "Area, sq ft", "CN before", "CN after", "Pervious CN after"]
    headings += ["Impervious, sq ft", "Tc before, min", "Tc after, min"]
    rows = []
    for area in runoff.areas:
        before, after = area.before, area.after
        curve_numbers = before.curve_number, after.curve_number, after.pervious_curve_number
        values = area.area_sqft, *curve_numbers, after.impervious_sqft, before.tc_min, after.tc_min
        rows.append((area.name, *map(format_amount, values)))
    return numeric_table("Drainage areas", headings, rows)


def covers_table(runoff: RunoffCheck) -> Table:
    rows = []
    for phase, condition in (("Before", runoff.total.before), ("After", runoff.total.after)):
        for patch in condition.patches:
            amounts = format_amount(patch.area_sqft), format_amount(patch.curve_number)
            rows.append((phase, patch.cover.capitalize(), patch.soil_group or "any", *amounts))
    headings = ("Ground", "Cover", "Soil group", "Area, sq ft", "Curve number")
    return numeric_table("Land cover", headings, rows, text_columns=3)


def reported_areas(runoff: RunoffCheck) -> list[AreaRunoff]:
    """The whole site, and then each drainage area if there are several."""
    return [runoff.total, *(runoff.areas if len(runoff.areas) > 1 else ())]


def storms_table(area: AreaRunoff) -> Table:
    headings = ["Storm", "Rain, in", "Runoff before, in", "Runoff after, in"]
    headings += ["Volume before, cu ft", "Volume after, cu ft", "Volume added, cu ft"]
    headings += ["Peak before, cfs", "Peak after, cfs", "Peak added, cfs"]
    rows = []
    for storm in area.storms:
        flows = storm.before, storm.after, storm.increase
        depths = map(format_hundredths, (storm.rain_in, storm.before.depth_in, storm.after.depth_in))
        volumes = [format_amount(flow.volume_cuft) for flow in flows]
        peaks = [format_hundredths(flow.peak_cfs) for flow in flows]
        rows.append((f"{storm.years}-year", *depths, *volumes, *peaks))
    return numeric_table(area.name, headings, rows)


def one_storm_table(runoff: RunoffCheck, area: AreaRunoff, years: int) -> Table:
    """An area before and after development in one storm, for a narrow medium."""
    rows = []
    if area is not runoff.total or len(runoff.areas) == 1:  # several areas have no one curve number
        ground = runoff.areas[0] if area is runoff.total else area
        conditions = ground.before, ground.after
        rows += [
            ("Curve number", *(format_amount(condition.curve_number) for condition in conditions)),
            ("Impervious, sq ft", *(format_amount(condition.impervious_sqft) for condition in conditions)),
            ("Time of concentration, min", *(format_amount(condition.tc_min) for condition in conditions)),
        ]
    for storm in (storm for storm in area.storms if storm.years == years):
        flows, rain = (storm.before, storm.after), format_hundredths(storm.rain_in)
        rows += [
            (f"Runoff from {rain} in of rain, in", *(format_hundredths(flow.depth_in) for flow in flows)),
            ("Volume, cu ft", *(format_amount(flow.volume_cuft) for flow in flows)),
            ("Peak, cfs", *(format_hundredths(flow.peak_cfs) for flow in flows)),
        ]
    title = f"{area.name}, {format_amount(area.area_sqft, 'sq ft')}"
    return numeric_table(title, ("", "Before", "After"), rows)


def declared_table(runoff: RunoffCheck) -> Table:
    rows = []
    for figure in runoff.comparisons:
        name = f"{figure.area}, {figure.label}" if figure.area else figure.label
        declared = with_flags(format_amount(figure.declared, figure.unit), {"Differs": figure.differs})
        rows.append((name, declared, format_amount(figure.ours, figure.unit)))
    return numeric_table("Declared against ours", ("Figure", "Declared", "Ours"), rows)
