"""Sharing a page between a sheet's map, its legend and its words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...gis.shapes import intersection
from ..maps.scene import MapLayer
from .content import ExhibitSheet, Insets
from .map_margins import legend_entries, legend_height, visible_layers
from .text_flow import FlowedPage, flow_blocks
from .typesetting import Typesetter
from .views import PageBox, Panels, fit_panels

_MIN_MAP_MM = 55.0
_TURN_COST = 1.22  # for words under a map on a wide page, or beside it on a tall one
_LEGEND_APART_COST = 1.08
_ABRIDGED_COST = 1.15


@dataclass(frozen=True)
class Arrangement:
    """A sheet's map, legend and pages of text, placed. The lowest `cost` is the best."""

    panels: Panels
    legend_box: PageBox
    pages: list[FlowedPage]
    cost: float


@dataclass(frozen=True)
class _Division:
    """One way to divide a page's body between the map, the columns of text and the legend."""

    map: PageBox
    columns: Sequence[PageBox]
    legend: PageBox  # it stands on the bottom edge of this, and shortens what is there
    cost: float

    def clear_of_legend(self, box: PageBox, height: float) -> PageBox:
        """The box, shortened by a legend of that height if the legend stands in it."""
        is_over = intersection(box.shape, self.legend.shape).area > 1
        return box._replace(height=box.height - height) if is_over else box


def arrange_sheet(
    sheet: ExhibitSheet, extra: Sequence[MapLayer], body: PageBox, setter: Typesetter
) -> Arrangement:
    """Choose the arrangement with the largest scale on the fewest pages. `extra` layers join the legend."""
    insets = [inset for block in sheet.blocks if isinstance(block, Insets) for inset in block.members]
    always = [*extra, *(layer for inset in insets[:1] for layer in inset.layers if layer not in sheet.layers)]
    options = []
    for division in _divisions(body, setter):
        if not (found := _map_and_legend(sheet, always, division, setter)):
            continue
        shown, height = found
        columns = [division.clear_of_legend(column, height) for column in division.columns]
        if columns[0].height < setter.sizes.inset_mm + 8:
            continue
        pages, cost = flow_blocks(sheet.blocks, columns, setter), division.cost
        if len(pages) > 1 and sheet.abridged_blocks:
            fewer = flow_blocks(sheet.abridged_blocks, columns, setter)
            if len(fewer) < len(pages):
                pages, cost = fewer, cost * _ABRIDGED_COST
        cost *= shown.ft_per_inch * len(pages) ** setter.sizes.page_penalty
        cost *= 1 + height / body.height
        band = division.legend._replace(y=division.legend.bottom - height, height=height)
        options.append(Arrangement(shown, band, pages, cost))
    return min(options, key=lambda option: option.cost)


def _divisions(body: PageBox, setter: Typesetter) -> Iterator[_Division]:
    """The ways to divide a page. The most usual comes first, since the first of equals is taken."""
    gap, usual = 5.0, setter.sizes.column_mm
    is_wide = body.width > 1.1 * body.height
    beside, beneath = (1, _TURN_COST) if is_wide else (_TURN_COST, 1)
    for share in (1, 1.1, 0.9, 1.2, 0.82) if is_wide else (1, 0.88):
        width = min(share * usual, 0.56 * body.width)
        area = body._replace(width=body.width - width - gap)
        column = PageBox(body.right - width, body.y, width, body.height)
        cost = beside * (1 + abs(share - 1) / 2)  # so that an exhibit's sheets look alike
        yield _Division(area, [column], area, cost)
        yield _Division(area, [column], body, cost * _LEGEND_APART_COST)
        yield _Division(area, [column], column, cost * _LEGEND_APART_COST)
    for share in (0.25, 0.31, 0.37, 0.43, 0.49, 0.55):
        height = share * body.height
        if height < setter.sizes.inset_mm + 8:
            continue
        area = body._replace(height=body.height - height - 3)
        words = PageBox(body.x, body.bottom - height, body.width, height)
        if body.width < 2.2 * usual:
            yield _Division(area, [words], area, beneath)
        if (across := int(body.width / (0.88 * usual))) > 1:
            yield _Division(area, words.columns(across, gap), area, beneath)


def _map_and_legend(
    sheet: ExhibitSheet, always: Sequence[MapLayer], division: _Division, setter: Typesetter
) -> tuple[Panels, float] | None:
    """The map's panels and the legend's height in mm, or None if the map would be too small.

    Each depends on the other: the map's size decides what it draws, and so how tall its legend is.
    """
    height = 0.0
    while True:
        box = division.clear_of_legend(division.map, height)
        if min(box.width, box.height) < _MIN_MAP_MM:
            return None
        shown = fit_panels(sheet.focus, box)
        entries = legend_entries([*always, *visible_layers(sheet.layers, shown.views)])
        needed = legend_height(entries, division.legend.width, setter)
        if needed <= height:
            return shown, height
        height = needed
