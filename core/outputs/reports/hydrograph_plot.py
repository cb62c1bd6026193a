"""Hydrographs, cropped to the hours in which much flows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...model.runoff import RunoffCheck
from .line_plot import DASHED, SOLID, Axis, PlotLine, Points, line_svg, round_ticks

_SHOWN_ABOVE = 0.06  # of the peak: the hours of lower flow at either end are cropped
_LATEST_HOUR = 48


def hydrograph_svg(runoff: RunoffCheck, years: int) -> str:
    """The site's flow in one storm before and after development, or "" where neither is known."""
    storm = next((storm for storm in runoff.total.storms if storm.years == years), None)
    if storm is None:
        return ""
    lines = (
        flow_line("Before", DASHED, storm.before.hydrograph, storm.before.peak_cfs),
        flow_line("After, without controls", SOLID, storm.after.hydrograph, storm.after.peak_cfs),
    )
    return flows_svg(f"{runoff.total.name}: {years}-year, 24-hour storm, {storm.rain_in:g} in", lines)


def flow_line(name: str, stroke: str, points: Points, peak_cfs: float | None) -> PlotLine:
    """A hydrograph as a line whose legend gives its peak."""
    return PlotLine(
        f"{name}: {'not known' if peak_cfs is None else f'peak {peak_cfs:,.2f} cfs'}", stroke, points
    )


def flows_svg(title: str, lines: Sequence[PlotLine]) -> str:
    """Plot hydrographs together, or return "" if none has points."""
    points = [point for line in lines for point in line.points]
    if not points:
        return ""
    peak_hour, peak = max(points, key=lambda point: point[1])
    busy = [hour for hour, cfs in points if cfs > _SHOWN_ABOVE * peak] or [12]
    last = min(max(peak_hour + 2, *busy), peak_hour + _LATEST_HOUR)
    hours = round_ticks(max(0, min(peak_hour - 1, *busy) - 0.5), last + 0.5, most=9)
    cropped = [replace(line, points=_crop(line.points, hours[0], hours[-1])) for line in lines]
    flows = Axis("Flow (cfs)", round_ticks(0, max(peak, 0.05), most=5))
    return line_svg(title, Axis("Hour of the storm", hours), flows, cropped)


def _crop(curve: Points, first: float, last: float) -> Points:
    if not curve:
        return curve
    hours, flows = zip(*curve, strict=True)
    start, end = np.interp([first, last], hours, flows)
    return [(first, start), *(point for point in curve if first < point[0] < last), (last, end)]
