"""The report's drawn map: what goes where on the page. Its template gives each part a look."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...gis.shapes import gathered, outside, overlap, parts
from ...model.comments import Comment
from ...model.findings import Group, Kind
from ...model.review import PINS_LAYER, Review

WIDTH = 720
_MARGIN = 46
_MARK_SPACING = 26
_ROOM_FOR_A_NAME = 1200
_SURFACES = ("impervious_existing", "impervious_proposed")
_REFERENCE_LABELS = {
    "thermal_watersheds": "Thermal watershed",
    "closed_watersheds": "Mapped closed watershed",
    "floodplain": "Floodplain",
    "wetlands": "Wetland",
    "lakes": "Lake",
    "roads": "Road",
    "streams": "Stream",
    "trout_streams": "Trout stream",
}


@dataclass(frozen=True)
class Drawn:
    style: str
    label: str
    path: str
    is_line: bool
    shapes: tuple[BaseGeometry, ...]


@dataclass(frozen=True)
class Mark:
    number: int
    key: str
    group: str
    x: float
    y: float
    to_x: float
    to_y: float


@dataclass(frozen=True)
class SiteMap:
    width: int
    height: int
    drawn: tuple[Drawn, ...]
    marks: tuple[Mark, ...]
    bar_ft: int
    bar_width: float
    lot_names: tuple[tuple[str, float, float], ...]


def site_map(review: Review, comments: Sequence[Comment] | None = None) -> SiteMap:
    """It marks those comments or, with none named, every numbered finding and pin."""
    pins = review.layers.get(PINS_LAYER, ())
    ground = gathered([review.ground("site"), review.ground("disturbed"), *(pin.shape for pin in pins)])
    west, south, east, north = ground.bounds
    scale = min((WIDTH - 2 * _MARGIN) / (east - west), (500 - 2 * _MARGIN) / (north - south))
    height = max(260, round((north - south) * scale) + 2 * _MARGIN)
    centre = np.array([west + east, south + north]) / 2

    def on_page(shape: BaseGeometry) -> BaseGeometry:
        placed = shapely.transform(
            shape, lambda xy: (xy - centre) * (scale, -scale) + (WIDTH / 2, height / 2)
        )
        return overlap(placed, shapely.box(-5, -5, WIDTH + 5, height + 5))

    drawn = []
    for style, label, shapes in _contents(review):
        placed = [shape for shape in map(on_page, shapes) if not shape.is_empty]
        if path := "".join(map(svg_path, placed)):
            drawn.append(Drawn(style, label, path, all(shape.area == 0 for shape in placed), tuple(placed)))
    marks: list[Mark] = []
    marked = [(f.number, f.rule, f.group, f.shape) for f in review.findings]
    marked += [(pin.fields["number"], pin.fields["key"], Group.ATTENTION, pin.shape) for pin in pins]
    if comments is not None:
        marked = [(one.number, one.key, Group.ATTENTION, one.shape) for one in comments]
    for number, key, group, shape in marked:
        if number and shape and not (placed := on_page(shape)).is_empty:
            marks.append(_mark(number, key, group, placed, marks, height))
    named = ((lot.fields.get("name"), on_page(lot.shape)) for lot in review.layers.get("lots", ()))
    names = tuple(
        (name, round(spot.x, 1), round(spot.y, 1))
        for name, lot in named
        if name
        and len(review.lots) > 1
        and lot.area > _ROOM_FOR_A_NAME
        and (spot := lot.representative_point())
    )
    bar_ft = _round_down(150 / scale)
    return SiteMap(WIDTH, height, tuple(drawn), tuple(marks), bar_ft, round(bar_ft * scale, 1), names)


def _contents(review: Review) -> Iterator[tuple[str, str, list[BaseGeometry]]]:
    """Each style, its legend and its shapes, from the bottom up."""

    def shapes(*names: str, **having: str) -> list[BaseGeometry]:
        features = [feature for name in names for feature in review.layers.get(name, ())]
        return [f.shape for f in features if having.items() <= f.fields.items()]

    for layer, label in _REFERENCE_LABELS.items():
        yield layer, label, shapes("reference_areas", "reference_lines", layer=layer)
    yield "disturbed", "Limits of disturbance", shapes("disturbed")
    yield "dem_watershed", "Closed watershed, from the DEM", shapes("closed_watersheds")
    yield "inundation", "Below its outlet", shapes("inundation")
    for feature in review.layers.get("impervious", ()):
        yield feature.fields["part"], feature.fields["label"], [feature.shape]
    yield "roofs", "Building", [roof.boundary for roof in shapes(*_SURFACES, surface="roof", removed="no")]
    for change in review.layers.get("changes", ()):
        look = "added" if change.fields["change"] == "added" else "taken_out"
        yield f"{change.fields['layer']}_change {look}", change.fields["label"], [change.shape]
    yield "pond_flood", "Pond in the 200-year storm", shapes("pond_flood")
    yield "channels", "Open channel", shapes("channels")
    yield "drives", "New drive", shapes("drives")
    yield "strip", "Work near a property line", shapes("strip")
    yield "lots", "Property line", [lot.boundary for lot in shapes("lots")]
    yield "flow_paths", "Path of runoff", shapes("flow_paths")
    if any(finding.number for finding in review.of_kind(Kind.PLACE)):
        yield "cold_water_line", "Toward the nearest trout stream", shapes("cold_water_line")


def svg_path(shape: BaseGeometry) -> str:
    def run(line: BaseGeometry) -> str:
        points = shapely.get_coordinates(line.simplify(0.1)).round(1).tolist()
        return "M" + " ".join(f"{x:g},{y:g}" for x, y in points)

    rings = [ring for polygon in parts(shape, 2) for ring in shapely.get_rings(polygon)]
    return "".join(run(ring) + "Z" for ring in rings) or "".join(map(run, parts(shape, 1)))


def _mark(
    number: int, key: str, group: str, shape: BaseGeometry, others: Sequence[Mark], height: int
) -> Mark:
    """Point at the shape's largest part, from the nearest spot that no other mark has."""
    if polygons := parts(shape, 2):
        largest = max(polygons, key=lambda polygon: polygon.area)
        free = outside(
            largest, shapely.MultiPoint([(m.to_x, m.to_y) for m in others]).buffer(2 * _MARK_SPACING)
        )
        target = (largest if free.is_empty else free).representative_point()
    else:
        lines = parts(shape, 1)
        target = (
            max(lines, key=lambda line: line.length).interpolate(0.5, normalized=True)
            if lines
            else shape.centroid
        )
    turns = [math.radians(degrees) for degrees in (-45, -135, 45, 135, -90, 0, 90, 180)]
    spots = [
        (target.x + reach * math.cos(t), target.y + reach * math.sin(t))
        for reach in (30, 56, 82)
        for t in turns
    ]
    taken = [point for m in others for point in ((m.x, m.y), (m.to_x, m.to_y))]
    x, y = next(
        (
            spot
            for spot in spots
            if 14 < spot[0] < WIDTH - 14
            and 14 < spot[1] < height - 14
            and all(math.dist(spot, point) >= _MARK_SPACING for point in taken)
        ),
        spots[0],
    )
    return Mark(number, key, group, *(round(value, 1) for value in (x, y, target.x, target.y)))


def _round_down(feet: float) -> int:
    """The nearest 1, 2 or 5 times a power of ten that is no longer."""
    power = 10 ** max(0, math.floor(math.log10(feet)))
    return int(max((step * power for step in (1, 2, 5) if step * power <= feet), default=1))
