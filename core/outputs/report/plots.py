"""Hydrographs, ponds' ratings and soil loss, as inline SVG that reads in grayscale."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from html import escape

import numpy as np
from markupsafe import Markup

from ...base.formatting import format_date
from ...model.ponds import FLOOD_YEARS, PLOTTED_YEARS, Outfall, RoutedPond
from ...model.runoff import RunoffCheck
from ...model.soil_loss import SoilLoss, format_tons

Points = Sequence[Sequence[float]]

DASHED = 'stroke="#1c2126" stroke-width="1.6" stroke-dasharray="6 4"'
DOTTED = 'stroke="#1c2126" stroke-width="1.6" stroke-dasharray="1.5 3"'
SOLID = 'stroke="#0b5cad" stroke-width="2.4"'
THIN = 'stroke="#a8540a" stroke-width="1.1"'
_WIDTH, _HEIGHT = 640, 330
PLOT_ASPECT = _WIDTH / _HEIGHT
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 624, 62, 284
_LETTER_WIDTH = 5.6
_SHOWN_ABOVE = 0.06  # of the peak: the hours of lower flow at either end are cropped
_LATEST_HOUR = 48
_STORM = f"{PLOTTED_YEARS}-year, 24-hour storm"


@dataclass(frozen=True)
class PlotLine:
    legend: str
    stroke: str
    points: Points  # none where it is not known


@dataclass(frozen=True)
class Axis:
    label: str
    ticks: Sequence[float]
    format_tick: Callable[[float], str] = "{:g}".format

    def position(self, value: float, start: int, end: int) -> str:
        """Where a value falls between the axis's two ends on the page, as an SVG number."""
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return f"{start + min(max(share, 0), 1) * (end - start):.1f}"


def line_svg(title: str, x_axis: Axis, y_axis: Axis, lines: Sequence[PlotLine]) -> Markup:
    def x(value: float) -> str:
        return x_axis.position(value, _LEFT, _RIGHT)

    def y(value: float) -> str:
        return y_axis.position(value, _BOTTOM, _TOP)

    in_words = escape(". ".join([title, *(line.legend for line in lines)]))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" '
        f'aria-label="{in_words}." font-family="sans-serif" font-size="12" fill="#1c2126">',
        f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="#fff"/>',
        f'<text x="{_LEFT}" y="20" font-size="14" font-weight="bold">{escape(title)}</text>',
    ]
    for value in y_axis.ticks:
        color = "#59636e" if value == y_axis.ticks[0] else "#d5dbe1"
        parts.append(f'<path d="M{_LEFT} {y(value)}H{_RIGHT}" stroke="{color}"/>')
        parts.append(f'<text x="{_LEFT - 6}" y="{y(value)}" dy="4" text-anchor="end">{value:,g}</text>')
    for value in x_axis.ticks:
        parts.append(f'<path d="M{x(value)} {_BOTTOM}v5" stroke="#59636e"/>')
        label = x_axis.format_tick(value)
        parts.append(f'<text x="{x(value)}" y="{_BOTTOM + 19}" text-anchor="middle">{label}</text>')
    left = _LEFT
    for line in lines:
        swatch = f'<path d="M{left} 40h22" {line.stroke}/>'
        parts.append(f'{swatch}<text x="{left + 27}" y="44">{escape(line.legend)}</text>')
        left += 48 + round(_LETTER_WIDTH * len(line.legend))
    for line in (line for line in reversed(lines) if line.points):
        points = " ".join(f"{x(along)},{y(up)}" for along, up in line.points)
        parts.append(f'<polyline points="{points}" fill="none" stroke-linejoin="round" {line.stroke}/>')
    parts += [
        f'<text x="{(_LEFT + _RIGHT) // 2}" y="{_HEIGHT - 8}" text-anchor="middle">{x_axis.label}</text>',
        f'<text transform="translate(12 {(_TOP + _BOTTOM) // 2}) rotate(-90)" text-anchor="middle">'
        f"{y_axis.label}</text></svg>",
    ]
    return Markup("\n".join(parts))  # nosec B704: the names in it are escaped above


def round_ticks(lowest: float, highest: float, most: int) -> list[float]:
    """Round numbers, evenly spaced, from at or below `lowest` to at or above `highest`."""
    min_step = (highest - lowest) / most
    power = 10.0 ** math.floor(math.log10(min_step))
    step = next(power * size for size in (1, 2, 5, 10) if power * size >= min_step)
    first, last = math.floor(lowest / step), math.ceil(highest / step)
    return [round(count * step, 6) for count in range(first, last + 1)]


def hydrograph_svg(runoff: RunoffCheck, years: int = PLOTTED_YEARS) -> str:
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
    peak = "not known" if peak_cfs is None else f"peak {peak_cfs:,.2f} cfs"
    return PlotLine(f"{name}: {peak}", stroke, points)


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
    max_cfs = max(cfs for cfs, _ in pond.rating)
    if not max_cfs:
        return ""
    lowest_ft = min(pond.start_ft, max(level for cfs, level in pond.rating if not cfs))
    peaks = [max_cfs if storm.outflow.ours is None else storm.outflow.ours for storm in pond.storms]
    # A wide spillway, running full, would leave no room for the outlets that the storms use.
    flows = round_ticks(0, min(max_cfs, 1.5 * max(peaks, default=0) or max_cfs), most=8)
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


def soil_loss_svg(loss: SoilLoss) -> str:
    """The tons an acre that have been lost by each day, against the limit."""
    first, last = (date.fromordinal(int(loss.curve[end][0])) for end in (0, -1))
    months = range(12 * first.year + first.month - 1, 12 * last.year + last.month + 1)
    ticks = [date(month // 12, month % 12 + 1, 1).toordinal() for month in months]
    days = Axis(
        f"{format_date(first)} to {format_date(last)}", ticks, lambda day: f"{date.fromordinal(int(day)):%b}"
    )
    lines = [PlotLine(f"Soil loss: {format_tons(loss.soil_loss)}", THIN, [point[:2] for point in loss.curve])]
    if loss.discharge is not None:
        leaving = [point[::2] for point in loss.curve]
        lines.append(PlotLine(f"Leaves the site: {format_tons(loss.discharge)}", SOLID, leaving))
    lines.append(PlotLine(f"Limit: {format_tons(loss.limit)}", DASHED, [(day, loss.limit) for day in ticks]))
    tons = Axis("Tons an acre, so far", round_ticks(0, 1.05 * max(loss.soil_loss, loss.limit, 1), most=6))
    return line_svg("Soil loss through the season", days, tons, lines)
