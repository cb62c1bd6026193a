"""Lines on two axes, as an inline SVG that reads in grayscale."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

Points = Sequence[Sequence[float]]

DASHED = 'stroke="#1c2126" stroke-width="1.6" stroke-dasharray="6 4"'
DOTTED = 'stroke="#1c2126" stroke-width="1.6" stroke-dasharray="1.5 3"'
SOLID = 'stroke="#0b5cad" stroke-width="2.4"'
THIN = 'stroke="#a8540a" stroke-width="1.1"'
_WIDTH, _HEIGHT = 640, 330
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 624, 62, 284
_LETTER_WIDTH = 5.6


@dataclass(frozen=True)
class PlotLine:
    legend: str
    stroke: str
    points: Points  # none where it is not known


@dataclass(frozen=True)
class Axis:
    label: str
    ticks: Sequence[float]

    def position(self, value: float, start: int, end: int) -> str:
        """Where a value falls between the axis's two ends on the page, as an SVG number."""
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return f"{start + min(max(share, 0), 1) * (end - start):.1f}"


def line_svg(title: str, x_axis: Axis, y_axis: Axis, lines: Sequence[PlotLine]) -> str:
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
        parts.append(f'<text x="{x(value)}" y="{_BOTTOM + 19}" text-anchor="middle">{value:g}</text>')
    left = _LEFT
    for line in lines:
        parts.append(
            f'<path d="M{left} 40h22" {line.stroke}/>'
            f'<text x="{left + 27}" y="44">{escape(line.legend)}</text>'
        )
        left += 48 + round(_LETTER_WIDTH * len(line.legend))
    for line in (line for line in reversed(lines) if line.points):
        points = " ".join(f"{x(along)},{y(up)}" for along, up in line.points)
        parts.append(f'<polyline points="{points}" fill="none" stroke-linejoin="round" {line.stroke}/>')
    parts += [
        f'<text x="{(_LEFT + _RIGHT) // 2}" y="{_HEIGHT - 8}" text-anchor="middle">{x_axis.label}</text>',
        f'<text transform="translate(12 {(_TOP + _BOTTOM) // 2}) rotate(-90)" text-anchor="middle">'
        f"{y_axis.label}</text></svg>",
    ]
    return "\n".join(parts)


def round_ticks(lowest: float, highest: float, most: int) -> list[float]:
    """Round numbers, evenly spaced, from at or below `lowest` to at or above `highest`."""
    least_step = (highest - lowest) / most
    power = 10.0 ** math.floor(math.log10(least_step))
    step = next(power * size for size in (1, 2, 5, 10) if power * size >= least_step)
    return [
        round(count * step, 6) for count in range(math.floor(lowest / step), math.ceil(highest / step) + 1)
    ]
