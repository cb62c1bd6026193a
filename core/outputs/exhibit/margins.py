"""The locator, the north arrow and the scale."""

from collections.abc import Sequence

from ...base.wording import format_number
from ...gis.shapes import collect
from ..maps.scene import map_layer
from .content import Locator
from .items import SOFT_INK, Align, LayoutItem, MapItem, NorthArrowItem, ScaleBarItem, TextItem
from .legends import visible_layers
from .paper import MM_PER_INCH, line_height_mm
from .scales import MapView, PageBox, bounds_center, tightest_ft_per_inch
from .typesetting import Typesetter

_BARS = ((1, 4), (1, 3), (1, 2), (0.5, 3), (0.5, 2), (0.5, 1))  # inches in a segment, and segments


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
    items: list[LayoutItem] = [
        MapItem("locator", view, tuple(visible_layers(locator.layers, [view])), guides=guides)
    ]
    if has_caption:
        lines, _ = setter.fit(locator.caption, caption.width, caption.height, pt)
        items.append(TextItem("locator caption", caption, lines, pt, align=Align.CENTER, color=SOFT_INK))
    return items


def scale_items(map_name: str, ft_per_inch: float, box: PageBox, setter: Typesetter) -> list[LayoutItem]:
    """The arrow, and beside it the scale in words over a bar whose segments are whole or half inches."""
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

    def length(inches: float, segments: int) -> float:
        last = f"{format_number(inches * segments * ft_per_inch)} ft"
        return inches * segments * MM_PER_INCH + setter.width(last, pt) * 0.7 + setter.width("0", pt) + 2

    def is_legible(inches: float, segments: int) -> bool:
        widest = setter.width(format_number(inches * segments * ft_per_inch), pt)
        return length(inches, segments) <= box.width and widest < 0.65 * inches * MM_PER_INCH

    inches, segments = next((bar for bar in _BARS if is_legible(*bar)), (1, 1))
    bar = PageBox(box.x, top + line + 2, box.width, bar_depth)
    return [
        TextItem("north", letter, ("N",), pt, True, Align.CENTER),
        NorthArrowItem("north arrow", arrow, map_name),
        TextItem("scale", PageBox(box.x, top, box.width, line), (words,), pt),
        ScaleBarItem("scale bar", bar, map_name, inches * ft_per_inch, segments, bar_height, pt),
    ]
