"""A map fitted to a page, ready for the SVG and picture back ends. Places are from its top left corner."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely
from shapely import LineString, Point
from shapely.geometry.base import BaseGeometry

from ...gis.shapes import collect, difference, intersection, single_parts
from ...model.comments import Comment
from ...model.findings import FindingGroup, RuleKind
from ...model.review import PINS_LAYER, Review
from .scene import MapLayer, MapScene

WIDTH = 720
_UNITS_PER_MM = 4.0  # of a style's sizes
_MAX_HEIGHT, _MIN_HEIGHT = 500, 260
_MARGIN = 46
_MARK_SPACING = 26
_ROOM_FOR_A_NAME = 1200
_LONGEST_SCALE_BAR = 150
SWATCH_WIDTH, SWATCH_HEIGHT = 30, 15
Numbered = tuple[int | str | None, str, str, BaseGeometry | None]  # a number, with its key, group and shape


@dataclass(frozen=True)
class NumberMark:
    """The number of a finding or comment, at the end of a leader."""

    number: int | str
    key: str  # of what it links to, if anything
    group: str
    x: float
    y: float
    to_x: float
    to_y: float


@dataclass(frozen=True)
class MapFigure:
    width: int
    height: int
    layers: tuple[MapLayer, ...]  # from the bottom up
    units_per_mm: float = _UNITS_PER_MM
    marks: tuple[NumberMark, ...] = ()
    lot_names: tuple[tuple[str, float, float], ...] = ()
    bar_ft: int = 0  # 0 for no scale bar
    bar_width: float = 0
    north_degrees: float | None = None  # clockwise from up; None for no arrow
    backdrop_png: str = ""  # in base 64
    place: Callable[[BaseGeometry], BaseGeometry] = lambda shape: shape  # from the plan onto the figure


def report_map(review: Review) -> MapFigure:
    """The site, with every numbered finding and pinned comment."""
    scene = MapScene(review)
    layers = scene.layers_on("report")
    if not any(finding.number for finding in review.of_kind(RuleKind.PLACE)):
        layers.remove(scene.layer("stream_distance"))
    numbered = [(finding.number, finding.rule, finding.group, finding.shape) for finding in review.findings]
    for pin in scene.features(PINS_LAYER):
        numbered.append((pin.fields["number"], pin.fields["key"], FindingGroup.ATTENTION, pin.shape))
    return _site_map(scene, layers, numbered)


def erosion_map(review: Review) -> MapFigure:
    """Where the work's runoff is caught and where it leaves, with the area behind each such stretch."""
    scene = MapScene(review)
    figure = _site_map(scene, scene.layers_on("erosion"), ())
    spots = (
        (each.fields["label"], figure.place(each.shape).centroid) for each in scene.features("runoff_exits")
    )
    labels: list[tuple[str, float, float]] = []
    for label, spot in spots:
        if label and all(abs(spot.x - x) > 70 or abs(spot.y + 13 - y) > 13 for _, x, y in labels):
            labels.append((label, round(spot.x, 1), round(spot.y + 13, 1)))
    return replace(figure, lot_names=tuple(labels))


def letter_map(review: Review, comments: Sequence[Comment]) -> MapFigure:
    """The site in fewer layers, with the numbers of a letter's comments."""
    scene = MapScene(review)
    numbered = [(comment.number, comment.key, FindingGroup.ATTENTION, comment.shape) for comment in comments]
    return _site_map(scene, scene.layers_on("letter"), numbered)


def picture_map(png: str, width: int, height: int, layers: Sequence[MapLayer]) -> MapFigure:
    """Layers over a picture, in whose pixels they lie."""
    units_per_mm = _UNITS_PER_MM * max(width, height) / WIDTH
    return MapFigure(width, height, tuple(layers), units_per_mm, backdrop_png=png)


def legend_swatches(figure: MapFigure) -> list[MapFigure]:
    """A small map of each layer, from the top one down."""
    middle = SWATCH_HEIGHT / 2
    samples = (
        Point(SWATCH_WIDTH / 2, middle),
        LineString([(1, middle), (SWATCH_WIDTH - 1, middle)]),
        shapely.box(2, 2, SWATCH_WIDTH - 2, SWATCH_HEIGHT - 2),
    )
    return [
        MapFigure(SWATCH_WIDTH, SWATCH_HEIGHT, (MapLayer(layer.style, (samples[layer.dimension],)),))
        for layer in reversed(figure.layers)
    ]


def _site_map(scene: MapScene, layers: Sequence[MapLayer], numbered: Sequence[Numbered]) -> MapFigure:
    focus = collect(scene.shapes("site", "disturbed", PINS_LAYER))
    figure = fit_map(focus, layers, numbered, scene.review.north_degrees)
    lots = scene.features("lots") if len(scene.review.lots) > 1 else []
    named = [(name, lot.shape) for lot in lots if (name := lot.fields.get("name"))]
    return with_names(
        figure, [(name, lot) for name, lot in named if figure.place(lot).area > _ROOM_FOR_A_NAME]
    )


def fit_map(
    focus: BaseGeometry, layers: Sequence[MapLayer], numbered: Sequence[Numbered], north_degrees: float | None
) -> MapFigure:
    """The layers at the scale at which `focus` fills the page, with a mark on each numbered shape."""
    west, south, east, north = focus.bounds
    scale = min((WIDTH - 2 * _MARGIN) / (east - west), (_MAX_HEIGHT - 2 * _MARGIN) / (north - south))
    height = max(_MIN_HEIGHT, round((north - south) * scale) + 2 * _MARGIN)
    center, page_center = np.array([west + east, south + north]) / 2, (WIDTH / 2, height / 2)
    frame = shapely.box(-5, -5, WIDTH + 5, height + 5)

    def on_page(shape: BaseGeometry) -> BaseGeometry:
        placed = shapely.transform(shape, lambda xy: (xy - center) * (scale, -scale) + page_center)
        return placed if frame.covers(placed.envelope) else intersection(placed, frame)

    placed_layers = [MapLayer(one.style, tuple(filter(None, map(on_page, one.shapes)))) for one in layers]
    marks: list[NumberMark] = []
    for number, key, group, shape in numbered:
        if number and shape and (placed := on_page(shape)):
            marks.append(NumberMark(number, key, group, *_place_mark(placed, marks, height)))
    bar_ft = _round_down(_LONGEST_SCALE_BAR / scale)
    return MapFigure(
        WIDTH,
        height,
        tuple(layer for layer in placed_layers if layer.shapes),
        marks=tuple(marks),
        bar_ft=bar_ft,
        bar_width=round(bar_ft * scale, 1),
        north_degrees=north_degrees,
        place=on_page,
    )


def with_names(figure: MapFigure, named: Iterable[tuple[str, BaseGeometry]]) -> MapFigure:
    """The map with each name on its shape, if that is in view."""
    spots = [(name, _anchor(placed)) for name, shape in named if (placed := figure.place(shape))]
    return replace(figure, lot_names=tuple((name, round(at.x, 1), round(at.y, 1)) for name, at in spots))


def _anchor(shape: BaseGeometry, taken: Sequence[NumberMark] = ()) -> Point:
    """A point on the shape's largest part, clear of the other marks' tips where it can be."""
    if polygons := single_parts(shape, 2):
        largest = max(polygons, key=lambda polygon: polygon.area)
        tips = shapely.MultiPoint([(mark.to_x, mark.to_y) for mark in taken])
        return (difference(largest, tips.buffer(2 * _MARK_SPACING)) or largest).representative_point()
    if lines := single_parts(shape, 1):
        return max(lines, key=lambda line: line.length).interpolate(0.5, normalized=True)
    return shape.centroid


def _place_mark(shape: BaseGeometry, others: Sequence[NumberMark], height: int) -> list[float]:
    """The x and y of a number and of its leader's tip: the nearest free spot to the shape's largest part."""
    tip = _anchor(shape, others)
    angles = [math.radians(degrees) for degrees in (-45, -135, 45, 135, -90, 0, 90, 180)]
    spots = [(tip.x + r * math.cos(a), tip.y + r * math.sin(a)) for r in (30, 56, 82) for a in angles]
    taken = [point for mark in others for point in ((mark.x, mark.y), (mark.to_x, mark.to_y))]

    def is_free(spot: tuple[float, float]) -> bool:
        is_on_page = 14 < spot[0] < WIDTH - 14 and 14 < spot[1] < height - 14
        return is_on_page and all(math.dist(spot, point) >= _MARK_SPACING for point in taken)

    return [round(value, 1) for value in (*next(filter(is_free, spots), spots[0]), tip.x, tip.y)]


def _round_down(feet: float) -> int:
    """The nearest 1, 2 or 5 times a power of ten that is no longer."""
    power = 10 ** max(0, math.floor(math.log10(feet)))
    return int(max((step * power for step in (1, 2, 5) if step * power <= feet), default=1))
