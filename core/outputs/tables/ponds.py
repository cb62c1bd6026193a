"""The tables of the pond check."""

from collections.abc import Sequence

from ...base.formatting import format_amount, format_hundredths
from ...model.ponds import FLOOD_YEARS, DrawnPond, Outfall, Peak, PondCheck, PondStorm, RoutedPond
from .table import Table, numeric_table, with_flags


def format_routed(value: float | None) -> str:
    """A level or flow that routing gave, or could not give."""
    return "no answer" if value is None else format_hundredths(value)


def _format_given(value: float | None) -> str:
    return "not given" if value is None else format_hundredths(value)


def _ours_and_declared(peak: Peak, flags: dict[str, bool | None] | None = None) -> tuple[str, str]:
    ours = with_flags(format_routed(peak.ours), flags or {})
    return ours, with_flags(_format_given(peak.declared), {"Differs": peak.differs})


def subcatchments_table(check: PondCheck) -> Table:
    headings = ("Subcatchment", "Acres", "Acres on the plan", "CN", "CN on the plan", "Tc, min")
    rows = []
    for area in check.areas:
        origin = " (from the plan)" if area.from_plan else ""
        name = f"{area.name}, {area.phase}{origin}, to {area.to or 'off the site'}"
        values = area.acres, area.plan_acres, area.curve_number, area.plan_curve_number, area.tc_min
        rows.append((name, *map(format_amount, values)))
    return numeric_table("Subcatchments", headings, rows)


def outfall_table(outfall: Outfall, *, with_declared: bool = True) -> Table:
    """The peak flows that leave the site at an outfall."""
    headings = ["Storm", "Before, cfs", "Declared before", "Without ponds", "Declared without"]
    headings += ["Routed", "Declared routed"]
    rows = []
    for storm in outfall.storms:
        before, after = _ours_and_declared(storm.before), _ours_and_declared(storm.after)
        routed = _ours_and_declared(storm.routed, {"Above before": storm.rises})
        rows.append((f"{storm.years}-year", *before, *after, *routed))
    table = numeric_table(f"Peak flows that leave the site at {outfall.name}", headings, rows)
    return table if with_declared else table.select(*headings[1::2])


def routing_table(pond: RoutedPond) -> Table:
    headings = ["Storm", "Inflow, cfs", "Outflow, cfs", "Declared outflow", "Level, ft", "Declared level"]
    headings += ["Storage, cu ft", "Freeboard, ft"]
    rows = []
    for storm in pond.storms:
        flags = {"Overtopped": storm.overtopped, "Tailwater": bool(storm.drowned)}
        name, inflow = with_flags(f"{storm.years}-year", flags), format_routed(storm.inflow_cfs)
        outflow, level = _ours_and_declared(storm.outflow), _ours_and_declared(storm.level)
        storage = format_routed(None) if storm.storage_cuft is None else format_amount(storm.storage_cuft)
        rows.append((name, inflow, *outflow, *level, storage, format_routed(storm.freeboard_ft)))
    return numeric_table(pond.name, headings, rows)


def storage_table(drawn: DrawnPond, flood_ft: float | None) -> Table:
    """The model's area and storage at each level, against the finished grade's."""
    headings = ("Elevation", "Area modeled, sq ft", "Area drawn", "Storage modeled, cu ft", "Storage drawn")
    rows = []
    for stage in drawn.stages:
        flood = f" ({FLOOD_YEARS}-year)" if stage.level_ft == flood_ft else ""
        values = stage.modeled_sqft, stage.drawn_sqft, stage.modeled_cuft, stage.drawn_cuft
        rows.append((f"{format_hundredths(stage.level_ft)} ft{flood}", *map(format_amount, values)))
    return numeric_table("Storage", headings, rows)


def rerouted_table(storms: Sequence[PondStorm]) -> Table:
    rows = []
    for storm in storms:
        name = with_flags(f"{storm.years}-year", {"Overtopped": storm.overtopped})
        rows.append((name, format_routed(storm.outflow.ours), format_routed(storm.level.ours)))
    title = "Routed with the storage drawn"
    return numeric_table(title, (title, "Outflow, cfs", "Level, ft"), rows)


def buildings_table(check: PondCheck) -> Table:
    headings = ("Building", "Water, ft", "Lowest opening", "Above the water", "Lowest ground", "Distance, ft")
    rows = []
    for building in check.buildings:
        name = building.name if building.is_named else building.name.capitalize()
        name += f"{'' if building.is_new else ' (existing)'}, by {building.pond}"
        water, opening = format_routed(building.flood_ft), _format_given(building.lowest_opening_ft)
        heights = map(format_hundredths, (building.above_flood_ft, building.lowest_ground_ft))
        rows.append((name, water, opening, *heights, format_amount(building.distance_ft)))
    return numeric_table(f"Buildings and the {FLOOD_YEARS}-year level", headings, rows)
