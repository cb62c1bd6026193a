"""A legend of only what a page's maps draw."""

import math
from collections.abc import Iterable, Sequence

import shapely
from shapely.geometry.base import BaseGeometry

from ...gis.shapes import union
from ..maps.scene import MapLayer
from .items import LegendItem
from .paper import line_height_mm
from .scales import MapView, PageBox
from .typesetting import Typesetter

_CLOSE_FT_PER_INCH = 60
_CLEARANCE_MM = 1.4
_MOST_COLUMNS = 6
_ROW_GAP_MM = 1.2
LEGEND_PADDING_MM = 0.7


def visible_layers(layers: Iterable[MapLayer], views: Sequence[MapView]) -> list[MapLayer]:
    """The layers that put ink in any of the views, each in its close-up style at a large scale."""
    ground = union([view.to_ground(view.box.inset(1, 1).shape) for view in views])
    shapely.prepare(ground)
    shown = [layer for layer in layers if shapely.intersects(ground, _inked_shapes(layer)).any()]
    return (
        [layer.close_up or layer for layer in shown] if views[0].ft_per_inch <= _CLOSE_FT_PER_INCH else shown
    )


def _inked_shapes(layer: MapLayer) -> list[BaseGeometry]:
    return [shape.boundary if shape.area and not layer.style.is_filled else shape for shape in layer.shapes]


def legend_entries(layers: Iterable[MapLayer]) -> list[MapLayer]:
    """The layers that a legend lists: from the top of the map down, each style once."""
    return list({layer.style.key: layer for layer in reversed(list(layers)) if layer.style.label}.values())


def legend_columns(entries: Sequence[MapLayer], room: PageBox, setter: Typesetter) -> list[LegendItem]:
    """Lay a legend across `room` in as few rows as fit.

    Where the map's order takes too many, long entries share a column.
    """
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
    swatch = (
        5.0 + 0.3 * pt,
        0.85 * line_height_mm(pt),
    )  # taller than the letters, so that it sets a row's height
    lead = swatch[0] + 2 + 2 * LEGEND_PADDING_MM
    for depth in range(math.ceil(len(entries) / _MOST_COLUMNS), len(entries) + 1):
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
