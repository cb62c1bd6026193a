"""The tables of the runoff check."""

from ...base.formatting import format_amount, format_hundredths
from ...model.runoff import AreaRunoff, RunoffCheck
from .table import Table, numeric_table, with_flags


def areas_table(runoff: RunoffCheck) -> Table:
    headings = (
        *("Drainage area", "Area, sq ft", "CN before", "CN after", "Pervious CN after"),
        *("Impervious, sq ft", "Tc before, min", "Tc after, min"),
    )
    rows = (
        (
            area.name,
            format_amount(area.area_sqft),
            *map(format_amount, (area.before.curve_number, area.after.curve_number)),
            *map(format_amount, (area.after.pervious_curve_number, area.after.impervious_sqft)),
            *map(format_amount, (area.before.tc_min, area.after.tc_min)),
        )
        for area in runoff.areas
    )
    return numeric_table("Drainage areas", headings, rows)


def covers_table(runoff: RunoffCheck) -> Table:
    rows = (
        (
            phase,
            patch.cover.capitalize(),
            patch.soil_group or "any",
            format_amount(patch.area_sqft),
            format_amount(patch.curve_number),
        )
        for phase, condition in (("Before", runoff.total.before), ("After", runoff.total.after))
        for patch in condition.patches
    )
    headings = ("Ground", "Cover", "Soil group", "Area, sq ft", "Curve number")
    return numeric_table("Land cover", headings, rows, text_columns=3)


def reported_areas(runoff: RunoffCheck) -> list[AreaRunoff]:
    """The whole site, and then each drainage area if there are several."""
    return [runoff.total, *(runoff.areas if len(runoff.areas) > 1 else ())]


def storms_table(area: AreaRunoff) -> Table:
    headings = (
        *("Storm", "Rain, in", "Runoff before, in", "Runoff after, in"),
        *("Volume before, cu ft", "Volume after, cu ft", "Volume added, cu ft"),
        *("Peak before, cfs", "Peak after, cfs", "Peak added, cfs"),
    )
    rows = (
        (
            f"{storm.years}-year",
            *map(format_hundredths, (storm.rain_in, storm.before.depth_in, storm.after.depth_in)),
            *(format_amount(flow.volume_cuft) for flow in (storm.before, storm.after, storm.increase)),
            *(format_hundredths(flow.peak_cfs) for flow in (storm.before, storm.after, storm.increase)),
        )
        for storm in area.storms
    )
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
    return numeric_table(
        f"{area.name}, {format_amount(area.area_sqft, 'sq ft')}", ("", "Before", "After"), rows
    )


def declared_table(runoff: RunoffCheck) -> Table:
    rows = (
        (
            f"{comparison.area}, {comparison.label}" if comparison.area else comparison.label,
            with_flags(format_amount(comparison.declared, comparison.unit), {"Differs": comparison.differs}),
            format_amount(comparison.ours, comparison.unit),
        )
        for comparison in runoff.comparisons
    )
    return numeric_table("Declared against ours", ("Figure", "Declared", "Ours"), rows)
