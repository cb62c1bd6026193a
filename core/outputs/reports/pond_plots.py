"""The pond check's plots: hydrographs at each outfall and pond, and each pond's rating."""

import numpy as np

from ...model.ponds import FLOOD_YEARS, PLOTTED_YEARS, Outfall, RoutedPond
from .hydrograph_plot import flow_line, flows_svg
from .line_plot import DASHED, DOTTED, SOLID, THIN, Axis, PlotLine, line_svg, round_ticks

_STORM = f"{PLOTTED_YEARS}-year, 24-hour storm"


def outfall_svg(outfall: Outfall) -> str:
    """The flow at an outfall before development, without ponds and routed."""
    storm = next((storm for storm in outfall.storms if storm.years == PLOTTED_YEARS), None)
    if storm is None:
        return ""
    lines = (
        flow_line("Before", DASHED, outfall.before, storm.before.ours),
        flow_line("Without ponds", THIN, outfall.after, storm.after.ours),
        flow_line("Routed", SOLID, outfall.routed, storm.routed.ours),
    )
    return flows_svg(f"Leaving at {outfall.name}: {_STORM}", lines)


def pond_svg(pond: RoutedPond) -> str:
    """A pond's inflow and outflow in the plotted storm."""
    storm = next((storm for storm in pond.storms if storm.years == PLOTTED_YEARS), None)
    if storm is None:
        return ""
    lines = (
        flow_line("Inflow", THIN, pond.inflow, storm.inflow_cfs),
        flow_line("Outflow", SOLID, pond.outflow, storm.outflow.ours),
    )
    return flows_svg(f"{pond.name}: {_STORM}", lines)


def rating_svg(pond: RoutedPond) -> str:
    """A pond's outflow against its level, or "" if nothing flows out."""
    most_cfs = max(cfs for cfs, _ in pond.rating)
    if not most_cfs:
        return ""
    lowest_ft = min(pond.start_ft, max(level for cfs, level in pond.rating if not cfs))
    peaks = [most_cfs if storm.outflow.ours is None else storm.outflow.ours for storm in pond.storms]
    # A wide spillway, running full, would leave no room for the outlets that the storms use.
    flows = round_ticks(0, min(most_cfs, 1.5 * max(peaks, default=0) or most_cfs), most=8)
    curve = [(cfs, max(level, lowest_ft)) for cfs, level in pond.rating]
    if past := next((row for row, (cfs, _) in enumerate(curve) if cfs > flows[-1]), None):
        (cfs, level_ft), (next_cfs, next_ft) = curve[past - 1 : past + 1]
        curve[past:] = [(flows[-1], float(np.interp(flows[-1], [cfs, next_cfs], [level_ft, next_ft])))]
    levels = {f"{FLOOD_YEARS}-year": (pond.flood_ft, DASHED), "Top": (pond.top_ft, DOTTED)}
    lines = [PlotLine("Free discharge", SOLID, curve)]
    lines += [
        PlotLine(f"{name}: {level:,.2f} ft", stroke, [(0, level), (flows[-1], level)])
        for name, (level, stroke) in levels.items()
        if level is not None
    ]
    y_axis = Axis("Elevation (ft)", round_ticks(min(lowest_ft, pond.top_ft - 1), pond.top_ft, most=6))
    return line_svg(f"{pond.name}: rating of its outlets", Axis("Outflow (cfs)", flows), y_axis, lines)
