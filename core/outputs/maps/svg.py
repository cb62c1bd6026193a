"""A map's layers as SVG. The template map.html adds its numbers, scale bar and legend."""

from collections.abc import Iterator
from functools import lru_cache

import shapely
from markupsafe import Markup

from ...base.arrays import GeometryArray
from .figure import MapFigure
from .markers import marker_grid, marker_layer
from .scene import MapLayer
from .styles import LineStyle, Style


def layers_svg(figure: MapFigure) -> Markup:
    """The layers, which refer to the patterns of `patterns_svg`."""
    elements = (element for layer in figure.layers for element in _elements(layer, figure.units_per_mm))
    return Markup("\n".join(elements))  # nosec B704: only numbers and the style table go into it


def patterns_svg(figure: MapFigure) -> Markup:
    patterns = (
        f'<pattern id="{layer.style.key}-pattern-{index}" patternUnits="userSpaceOnUse" {tile}</pattern>'
        for layer in figure.layers
        for index, tile in enumerate(_tiles(layer.style, figure.units_per_mm))
    )
    return Markup("\n".join(patterns))  # nosec B704: only numbers and the style table go into it


def _elements(layer: MapLayer, units_per_mm: float) -> Iterator[str]:
    style, marker = layer.style, layer.style.marker
    pieces = shapely.get_parts(layer.shapes)
    is_area = shapely.get_dimensions(pieces) == 2
    areas = "".join(f"{run}Z" for run in _runs(shapely.get_rings(pieces[is_area])))
    lines = areas + "".join(_runs(pieces[~is_area]))
    patterns = [f"url(#{style.key}-pattern-{index})" for index in range(len(_tiles(style, units_per_mm)))]
    if style.casing:
        yield _stroke(lines, style.casing, units_per_mm)
    for paint in filter(None, (style.fill, *patterns)):
        yield f'<path d="{areas}" fill="{paint}" fill-rule="evenodd"/>'
    if style.line:
        yield _stroke(lines, style.line, units_per_mm)
    if marker and not marker.grid:
        yield from _elements(marker_layer(marker, layer.shapes, units_per_mm), units_per_mm)


@lru_cache
def _tiles(style: Style, units_per_mm: float) -> list[str]:
    """For each pattern that fills the style's areas, the rest of its opening tag, and its content."""
    tiles = []
    if hatch := style.hatch:
        side = round(hatch.spacing * units_per_mm, 2)
        line = _stroke(f"M0,{side / 2}h{side}", hatch.line, units_per_mm)
        for angle in hatch.angles:
            tiles.append(f'width="{side}" height="{side}" patternTransform="rotate({-angle})">{line}')
    if (marker := style.marker) and marker.grid:
        width, height = marker.grid[0] * units_per_mm, 2 * marker.grid[1] * units_per_mm
        stamps = "".join(_elements(marker_grid(marker, width, height, units_per_mm), units_per_mm))
        tiles.append(f'width="{width:g}" height="{height:g}">{stamps}')
    return tiles


def _stroke(path: str, stroke: LineStyle, units_per_mm: float) -> str:
    dashes = " ".join(f"{length * units_per_mm:.3g}" for length in stroke.dashes)
    ends = f'stroke-dasharray="{dashes}"' if dashes else 'stroke-linecap="round"'
    pen = f'stroke="{stroke.color}" stroke-width="{stroke.width * units_per_mm:.3g}"'
    return f'<path d="{path}" fill="none" {pen} stroke-linejoin="round" {ends}/>'


def _runs(lines: GeometryArray) -> Iterator[str]:
    """Each line as path data."""
    for line in shapely.simplify(lines, 0.1):
        yield "M" + " ".join(f"{x:g},{y:g}" for x, y in shapely.get_coordinates(line).round(1).tolist())
