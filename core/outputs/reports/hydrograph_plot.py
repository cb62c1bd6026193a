"""The site's hydrographs before and after development, as an inline SVG that reads in greyscale."""

import math
from collections.abc import Sequence
from html import escape

import numpy as np

from ...model.runoff import RunoffCheck

Points = Sequence[Sequence[float]]  # (hour, cfs)

_WIDTH, _HEIGHT = 640, 330
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 624, 62, 284
_LINES = {
    "before": ("Before", 'stroke="#1c2126" stroke-width="1.6" stroke-dasharray="6 4"'),
    "after": ("After, without controls", 'stroke="#0b5cad" stroke-width="2.4"'),
}
_SHOWN_ABOVE = 0.06  # of the peak: the hours of lower flow at either end are cropped


def hydrograph_svg(runoff: RunoffCheck, years: int) -> str:
    """The plot of one storm, or "" where neither hydrograph is known."""
    total = runoff.total
    storm = next((storm for storm in total.storms if storm.years == years), None)
    phases = {"before": storm.before, "after": storm.after} if storm else {}
    curves = {phase: flow.hydrograph for phase, flow in phases.items() if flow.hydrograph}
    if not storm or not curves:
        return ""
    peak = max(phases[phase].peak_cfs or 0 for phase in curves)
    hours = _ticks(*_busy_hours(list(curves.values()), peak), most=9)
    flows = _ticks(0, max(peak, 0.05), most=5)

    def x(hour: float) -> str:
        return f"{np.interp(hour, [hours[0], hours[-1]], [_LEFT, _RIGHT]):.1f}"

    def y(cfs: float) -> str:
        return f"{np.interp(cfs, [0, flows[-1]], [_BOTTOM, _TOP]):.1f}"

    title = escape(f"{total.name}: {years}-year, 24-hour storm, {storm.rain_in:g} in")
    legends = {phase: f"{_LINES[phase][0]}: {_peak_words(phases[phase].peak_cfs)}" for phase in _LINES}
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" '
        f'aria-label="{title}. {". ".join(legends.values())}." font-family="sans-serif" font-size="12" '
        'fill="#1c2126">',
        f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="#fff"/>',
        f'<text x="{_LEFT}" y="20" font-size="14" font-weight="bold">{title}</text>',
    ]
    for cfs in flows:
        parts.append(f'<path d="M{_LEFT} {y(cfs)}H{_RIGHT}" stroke="{"#d5dbe1" if cfs else "#59636e"}"/>')
        parts.append(f'<text x="{_LEFT - 6}" y="{y(cfs)}" dy="4" text-anchor="end">{cfs:,g}</text>')
    for hour in hours:
        parts.append(f'<path d="M{x(hour)} {_BOTTOM}v5" stroke="#59636e"/>')
        parts.append(f'<text x="{x(hour)}" y="{_BOTTOM + 19}" text-anchor="middle">{hour:g}</text>')
    for left, (phase, (_, stroke)) in zip((_LEFT, _LEFT + 230), _LINES.items(), strict=True):
        parts.append(
            f'<path d="M{left} 40h28" {stroke}/><text x="{left + 34}" y="44">{legends[phase]}</text>'
        )
    for phase in reversed(curves):
        points = " ".join(f"{x(hour)},{y(cfs)}" for hour, cfs in _cropped(curves[phase], hours[0], hours[-1]))
        parts.append(f'<polyline points="{points}" fill="none" stroke-linejoin="round" {_LINES[phase][1]}/>')
    parts += [
        f'<text x="{(_LEFT + _RIGHT) // 2}" y="{_HEIGHT - 8}" text-anchor="middle">Hour of the storm</text>',
        f'<text transform="translate(14 {(_TOP + _BOTTOM) // 2}) rotate(-90)" text-anchor="middle">'
        "Flow (cfs)</text></svg>",
    ]
    return "\n".join(parts)


def _peak_words(cfs: float | None) -> str:
    return "not known" if cfs is None else f"peak {cfs:,.2f} cfs"


def _busy_hours(curves: Sequence[Points], peak: float) -> tuple[float, float]:
    busy = [hour for curve in curves for hour, cfs in curve if cfs > _SHOWN_ABOVE * peak] or [12]
    return max(0, min(11, *busy) - 0.5), max(14, *busy) + 0.5


def _cropped(curve: Points, first: float, last: float) -> Points:
    hours, flows = zip(*curve, strict=True)
    start, end = np.interp([first, last], hours, flows)
    return [(first, start), *(point for point in curve if first < point[0] < last), (last, end)]


def _ticks(lowest: float, highest: float, most: int) -> list[float]:
    """Round numbers, evenly spaced, from at or below `lowest` to at or above `highest`."""
    least_step = (highest - lowest) / most
    power = 10.0 ** math.floor(math.log10(least_step))
    step = next(power * size for size in (1, 2, 5, 10) if power * size >= least_step)
    return [
        round(count * step, 6) for count in range(math.floor(lowest / step), math.ceil(highest / step) + 1)
    ]
