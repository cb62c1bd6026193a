"""What stands around a map: a legend of only what it draws, the locator, the north arrow and the scale."""

import math
from collections.abc import Iterable, Sequence

import shapely
from shapely.geometry.base import BaseGeometry

from ...base.formatting import format_number
from ...gis.shapes import collect, union
from ..maps.scene import MapLayer, map_layer
from .content import Locator
from .items import SOFT_INK, Align, LayoutItem, LegendItem, MapItem, NorthArrowItem, ScaleBarItem, TextItem
from .paper import MM_PER_INCH, Typesetter, line_height_mm
from .views import MapView, PageBox, bounds_center, tightest_ft_per_inch

_CLOSE_FT_PER_INCH = 60
_CLEARANCE_MM = 1.4
_MAX_COLUMNS = 6
_ROW_GAP_MM = 1.2
LEGEND_PADDING_MM = 0.7
_BARS = ((1, 4), (1, 3), (1, 2), (0.5, 3), (0.5, 2), (0.5, 1))  # inches in a segment, and segments


def visible_layers(layers: Iterable[MapLayer], views: Sequence[MapView]) -> list[MapLayer]:
    """The layers that put ink in any of the views, each in its close-up style at a large scale."""
    ground = union([view.to_ground(view.box.inset(1, 1).shape) for view in views])
    shapely.prepare(ground)
    shown = [layer for layer in layers if shapely.intersects(ground, _inked_shapes(layer)).any()]
    is_close = views[0].ft_per_inch <= _CLOSE_FT_PER_INCH
    return [layer.close_up or layer for layer in shown] if is_close else shown


def _inked_shapes(layer: MapLayer) -> list[BaseGeometry]:
    return [shape.boundary if shape.area and not layer.style.is_filled else shape for shape in layer.shapes]


def legend_entries(layers: Iterable[MapLayer]) -> list[MapLayer]:
    """The layers that a legend lists: from the top of the map down, each style once."""
    return list({layer.style.key: layer for layer in reversed(list(layers)) if layer.style.label}.values())


def legend_columns(entries: Sequence[MapLayer], room: PageBox, setter: Typesetter) -> list[LegendItem]:
    """Lay a legend across `room` in the fewest rows. If that is too tall, long entries share a column."""
    columns = _pack_columns(entries, room, setter)
    if columns and columns[0].box.bottom > room.bottom + 0.01:
        by_length = sorted(entries, key=lambda entry: -setter.width(entry.style.label, setter.sizes.table_pt))
        return _pack_columns(by_length, room, setter)
    return columns


def legend_height(entries: Sequence[MapLayer], width: float, setter: Typesetter) -> float:
    """The height in mm of a legend that is `width` mm wide."""
    columns = _pack_columns(entries, PageBox(0, 0, width, 0), setter)
    return columns[0].box.bottom if columns else 0


def _pack_columns(entries: Sequence[MapLayer], room: PageBox, setter: Typesetter) -> list[LegendItem]:
    if not entries:
        return []
    pt = setter.sizes.table_pt
    swatch = 5.0 + 0.3 * pt, 0.85 * line_height_mm(pt)  # taller than the letters, so it sets a row's height
    lead = swatch[0] + 2 + 2 * LEGEND_PADDING_MM
    for depth in range(math.ceil(len(entries) / _MAX_COLUMNS), len(entries) + 1):
        columns = [entries[start : start + depth] for start in range(0, len(entries), depth)]
        widths = [lead + max(setter.width(entry.style.label, pt) for entry in column) for column in columns]
        spare = room.width - sum(widths)
        if spare >= 1.5 * (len(columns) - 1):
            break
    between = min(spare / max(len(columns) - 1, 1), 9)
    height = depth * (swatch[1] + _ROW_GAP_MM) - _ROW_GAP_MM + 2 * LEGEND_PADDING_MM
    legends, x = [], room.x
    for number, (column, width) in enumerate(zip(columns, widths, strict=True), 1):
        box = PageBox(x, room.y + _CLEARANCE_MM, width, height)
        legends.append(LegendItem(f"legend {number}", box, tuple(column), pt, swatch, _ROW_GAP_MM))
        x += width + between
    return legends


def locator_items(
    locator: Locator, views: Sequence[MapView], box: PageBox, setter: Typesetter
) -> list[LayoutItem]:
    """The locator map with the outline of the sheet's views, and its caption if there is room."""
    pt = setter.sizes.min_pt
    caption = PageBox(box.x, box.bottom - line_height_mm(pt), box.width, line_height_mm(pt))
    has_caption = caption.height < box.height / 4
    room = box._replace(height=box.height - caption.height - 0.4) if has_caption else box
    frames = [view.ground for view in views] if locator.shows_frame else []
    focus = collect([locator.focus, *frames])
    view = MapView(room, bounds_center(focus), tightest_ft_per_inch(focus, room, 1))
    guides = (map_layer("locator_frame", [frame.boundary for frame in frames]),)
    layers = tuple(visible_layers(locator.layers, [view]))
    items: list[LayoutItem] = [MapItem("locator", view, layers, guides=guides)]
    if has_caption:
        lines, _ = setter.fit(locator.caption, caption.width, caption.height, pt)
        items.append(TextItem("locator caption", caption, lines, pt, align=Align.CENTER, color=SOFT_INK))
    return items


def scale_items(
    map_name: str, ft_per_inch: float, north_degrees: float | None, box: PageBox, setter: Typesetter
) -> list[LayoutItem]:
    """The arrow if north is known, and the scale in words over a bar of whole or half inches."""
    pt, weight = setter.sizes.table_pt, setter.sizes.weight
    line, bar_height = line_height_mm(pt), 1.5 * weight
    bar_depth, arrow_height = line + bar_height + 2, min(box.height - line, 13 * weight)
    letter = PageBox(box.x, box.y + (box.height - line - arrow_height) / 2, 0.5 * arrow_height, line)
    arrow = PageBox(letter.x, letter.bottom, letter.width, arrow_height)
    box = PageBox(letter.right + 2.5, box.y, box.width - letter.width - 2.5, box.height)
    top = box.y + max(0.0, box.height - line - bar_depth - 2) / 2
    words = f"1 inch = {format_number(ft_per_inch)} feet"
    if setter.width(words, pt) > box.width:
        words = f"1 in = {format_number(ft_per_inch)} ft"

    def is_legible(inches: float, segments: int) -> bool:
        last = format_number(inches * segments * ft_per_inch)
        length = inches * segments * MM_PER_INCH + setter.width(f"{last} ft", pt) * 0.7
        fits = length + setter.width("0", pt) + 2 <= box.width
        return fits and setter.width(last, pt) < 0.65 * inches * MM_PER_INCH

    inches, segments = next((bar for bar in _BARS if is_legible(*bar)), (1, 1))
    bar = PageBox(box.x, top + line + 2, box.width, bar_depth)
    north: list[LayoutItem] = []
    if north_degrees is not None:
        north.append(TextItem("north", letter, ("N",), pt, True, Align.CENTER))
        north.append(NorthArrowItem("north arrow", arrow, map_name, north_degrees))
    return [
        *north,
        TextItem("scale", PageBox(box.x, top, box.width, line), (words,), pt),
        ScaleBarItem("scale bar", bar, map_name, inches * ft_per_inch, segments, bar_height, pt),
    ]
