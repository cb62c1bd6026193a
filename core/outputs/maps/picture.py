"""A map as a PNG, with its legend beneath it."""

import base64
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle

import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFont
from shapely import LineString, affinity
from shapely.geometry.base import BaseGeometry

from ...base.arrays import FloatArray
from ...base.formatting import format_amount
from ...gis.shapes import single_parts
from .figure import SWATCH_WIDTH, WIDTH, MapFigure, legend_swatches
from .markers import marker_grid, marker_layer
from .scene import MapLayer
from .styles import GROUP_COLORS, Hatch, LineStyle, Style, rgba

_PIXELS_PER_UNIT = 3  # Pillow does not smooth edges, so the map is drawn large and then reduced
_INK, _FRAME = "#1c2430", "#8b9098"
_LEGEND_ROW, _LEGEND_COLUMNS = 20, 3


def map_png(figure: MapFigure, unnumbered: Image.Image | None = None) -> bytes:
    """The map with its numbers. `unnumbered` is its `map_image`, where that is already drawn."""
    canvas, content = _Canvas(1, 1, _PIXELS_PER_UNIT), io.BytesIO()
    image = canvas.image = unnumbered.copy() if unnumbered else map_image(figure)
    leaders = [LineString([(mark.x, mark.y), (mark.to_x, mark.to_y)]) for mark in figure.marks]
    canvas.stroke(leaders, LineStyle(_INK, 1.2))
    for mark in figure.marks:
        canvas.dot(mark.to_x, mark.to_y, 3.5, GROUP_COLORS[mark.group])
        canvas.dot(mark.x, mark.y, 12.5, GROUP_COLORS[mark.group])
        canvas.text(mark.x, mark.y, str(mark.number), "mm", "white", 15)
    (image if figure.backdrop_png else image.reduce(2)).save(content, "PNG")  # small print needs every pixel
    return content.getvalue()


def map_image(figure: MapFigure) -> Image.Image:
    canvas = _draw(figure, _PIXELS_PER_UNIT * WIDTH / max(figure.width, figure.height))
    _annotate(canvas, figure)
    swatches, top = legend_swatches(figure), canvas.image.height / _PIXELS_PER_UNIT
    legend_height = math.ceil(len(swatches) / _LEGEND_COLUMNS) * _LEGEND_ROW
    page = _Canvas(WIDTH, top + legend_height + 8, _PIXELS_PER_UNIT)
    page.image.paste(canvas.image, ((page.image.width - canvas.image.width) // 2, 0))
    for index, swatch in enumerate(swatches):
        row, column = divmod(index, _LEGEND_COLUMNS)
        x, y = 4 + column * WIDTH / _LEGEND_COLUMNS, top + 8 + row * _LEGEND_ROW
        page.image.paste(_draw(swatch, page.scale).image, (round(x * page.scale), round(y * page.scale)))
        page.text(x + SWATCH_WIDTH + 5, y + swatch.height / 2, swatch.layers[0].style.label)
    return page.image


class _Canvas:
    """A white image that is drawn on in a figure's units, `scale` pixels each."""

    def __init__(self, width: float, height: float, scale: float) -> None:
        self.width, self.height, self.scale = width, height, scale
        self.image = Image.new("RGB", (round(width * scale), round(height * scale)), "white")

    @property
    def draw(self) -> ImageDraw.ImageDraw:
        return ImageDraw.Draw(self.image)

    def layer(self, layer: MapLayer, units_per_mm: float) -> None:
        if not layer.shapes:
            return
        style, marker = layer.style, layer.style.marker
        areas = [area for shape in layer.shapes for area in single_parts(shape, 2)]
        lines = [ring for area in areas for ring in shapely.get_rings(area)]
        lines += [line for shape in layer.shapes for line in single_parts(shape, 1)]
        if style.casing:
            self.stroke(lines, style.casing, units_per_mm)
        if style.fill:
            self._paint(style.fill, self._area_mask(areas, rgba(style.fill)[3]))
        if style.hatch:
            self._pattern(areas, _hatch_layer(style.hatch, self, units_per_mm), units_per_mm)
        if marker and marker.grid:
            self._pattern(areas, marker_grid(marker, self.width, self.height, units_per_mm), units_per_mm)
        if style.line:
            self.stroke(lines, style.line, units_per_mm)
        if marker and not marker.grid:
            self.layer(marker_layer(marker, layer.shapes, units_per_mm), units_per_mm)

    def stroke(self, lines: Iterable[BaseGeometry], stroke: LineStyle, units_per_mm: float = 1) -> None:
        mask = Image.new("L", self.image.size)
        draw, width = ImageDraw.Draw(mask), max(1, round(stroke.width * units_per_mm * self.scale))
        for line in lines:
            for run in _dashes(shapely.get_coordinates(line), [units_per_mm * mm for mm in stroke.dashes]):
                draw.line(self.pixels(run), rgba(stroke.color)[3], width, joint="curve")
        self._paint(stroke.color, mask)

    def dot(self, x: float, y: float, radius: float, color: str) -> None:
        box = self.pixels([(x - radius, y - radius), (x + radius, y + radius)])
        self.draw.ellipse(box, color, "white", round(self.scale))

    def text(
        self, x: float, y: float, words: str, anchor: str = "lm", color: str = _INK, size: int = 13
    ) -> None:
        font, halo = ImageFont.load_default(size * self.scale), round(self.scale) if color == _INK else 0
        spot = x * self.scale, y * self.scale
        self.draw.text(spot, words, color, font, anchor, stroke_width=halo, stroke_fill="white")

    def pixels(self, points: FloatArray | Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
        return [(x * self.scale, y * self.scale) for x, y in points]

    def _paint(self, color: str, mask: Image.Image) -> None:
        if box := mask.getbbox():  # most layers cover little of the map
            self.image.paste(color[:7], box, mask.crop(box))

    def _pattern(self, areas: Sequence[BaseGeometry], pattern: MapLayer, units_per_mm: float) -> None:
        unpatterned = self.image.copy()
        self.layer(pattern, units_per_mm)
        self.image.paste(Image.composite(self.image, unpatterned, self._area_mask(areas, 255)))

    def _area_mask(self, areas: Sequence[BaseGeometry], opacity: int) -> Image.Image:
        """Larger areas go first, so that none's hole wipes out an island within it."""
        mask = Image.new("L", self.image.size)
        for area in sorted(areas, key=lambda area: -area.envelope.area):
            for index, ring in enumerate(shapely.get_rings(area)):
                ImageDraw.Draw(mask).polygon(self.pixels(ring.coords), 0 if index else opacity)
        return mask


def _draw(figure: MapFigure, scale: float) -> _Canvas:
    canvas = _Canvas(figure.width, figure.height, scale)
    if figure.backdrop_png:
        backdrop = Image.open(io.BytesIO(base64.b64decode(figure.backdrop_png)))
        canvas.image.paste(backdrop.convert("L").resize(canvas.image.size))
    for layer in figure.layers:
        canvas.layer(layer, figure.units_per_mm)
    return canvas


def _annotate(canvas: _Canvas, figure: MapFigure) -> None:
    """Draw the frame, the lots' names, the scale bar and the north arrow."""
    frame = shapely.box(0.5, 0.5, figure.width - 0.5, figure.height - 0.5)
    canvas.stroke([frame.exterior], LineStyle(_FRAME, 1))
    for name, x, y in figure.lot_names:
        canvas.text(x, y, name[:20], "mm", size=12)
    if figure.bar_ft:
        foot, end = figure.height - 12, 14 + figure.bar_width
        bar = LineString([(14, foot - 6), (14, foot), (end, foot), (end, foot - 6)])
        canvas.stroke([bar], LineStyle(_INK, 1.5))
        canvas.text(end + 6, foot - 4, format_amount(figure.bar_ft, "ft"))
    if figure.north_degrees is not None:
        arrow = affinity.rotate(LineString([(0, -9), (6, 9), (0, 5), (-6, 9)]), figure.north_degrees, (0, 0))
        canvas.draw.polygon(canvas.pixels(affinity.translate(arrow, figure.width - 20, 19).coords), _INK)
        canvas.text(figure.width - 20, 38, "N", "mm")


def _hatch_layer(hatch: Hatch, canvas: _Canvas, units_per_mm: float) -> MapLayer:
    """Hatch lines across the whole canvas."""
    reach = canvas.width + canvas.height
    heights = np.arange(-reach, reach, hatch.spacing * units_per_mm)
    level = shapely.MultiLineString([[(-reach, y), (reach, y)] for y in heights])
    return MapLayer(Style(line=hatch.line), tuple(affinity.rotate(level, -a, (0, 0)) for a in hatch.angles))


def _dashes(points: FloatArray, lengths: Sequence[float]) -> Iterator[FloatArray]:
    """The stretches of a line that get ink. `lengths` are of dashes and gaps in turn; none means solid."""
    if not lengths:
        yield points
        return
    along = np.concatenate([[0], np.hypot(*np.diff(points, axis=0).T).cumsum()])
    start = 0.0
    for dash, gap in cycle(zip(lengths[::2], lengths[1::2], strict=True)):
        if start >= along[-1]:
            return
        stops = [start, *along[(along > start) & (along < start + dash)], start + dash]
        yield np.column_stack([np.interp(stops, along, axis) for axis in points.T])
        start += dash + gap
