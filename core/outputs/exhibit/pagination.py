"""An exhibit put on pages, each shared between a sheet's map, its legend and its words."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import shapely

from ...gis.shapes import intersection
from ..maps.scene import MapLayer, map_layer
from .content import Callout, Exhibit, ExhibitSheet, Inset, Insets, TextKind
from .frames import PLACEHOLDER, PageFrame, Slot
from .items import LayoutItem, LayoutPage, MapItem, TextItem
from .labels import LabelPlacer
from .map_margins import (
    legend_columns,
    legend_entries,
    legend_height,
    locator_items,
    scale_items,
    visible_layers,
)
from .paper import Typesetter, line_height_mm
from .text_flow import FlowedPage, flow_blocks
from .views import MapView, PageBox, Panels, fit_panels, size_ft

_MIN_MAP_MM = 55.0
_TURN_COST = 1.22  # for words under a map on a wide page, or beside it on a tall one
_LEGEND_APART_COST = 1.08
_ABRIDGED_COST = 1.15
MAIN_MAP = "map"
_WRITTEN_OVER = (
    *("thermal_watershed_inside", "mapped_watershed_inside", "lake", "pond", "stream"),
    *("contour", "index_contour"),
)
_READ_AS_LINES = ("pond_rim", "watershed", "disturbed_outline", "strip_close_up", "strip_widened")
_TALL = 1.05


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


@dataclass(frozen=True)
class Relief:
    """A raster of shaded relief, with contours and their labels."""

    raster: Path
    contours: tuple[MapLayer, ...]
    contour_labels: tuple[Callout, ...]


ReliefMaker = Callable[[Path, Sequence[MapView]], Relief | None]
_CONTOURS_TO_COME = (map_layer("contour", (), "100 ft"), map_layer("index_contour", (), "500 ft"))


def paginate(
    exhibit: Exhibit, frames: Sequence[PageFrame], setter: Typesetter, make_relief: ReliefMaker | None = None
) -> list[LayoutPage]:
    """Lay out every sheet on as many pages as it takes, all in the frame that is turned to suit the site."""
    (across, up), north = size_ft(exhibit.ground), exhibit.review.north_degrees
    frame = next((frame for frame in frames if frame.is_portrait == (up > _TALL * across)), frames[0])
    bodies: list[tuple[str, list[LayoutItem]]] = []
    for sheet in exhibit.sheets:
        extra = _CONTOURS_TO_COME if sheet.terrain else ()
        arrangement = arrange_sheet(sheet, extra, frame.slots["body"].box, setter)
        panels = arrangement.panels
        relief = make_relief(sheet.terrain, panels.views) if sheet.terrain and make_relief else None
        for page_index, content in enumerate(arrangement.pages):
            items = [
                *_body_items(exhibit, sheet, arrangement, content, relief, setter),
                *locator_items(exhibit.locator, panels.views, frame.slots["locator"].box, setter),
                *scale_items(MAIN_MAP, panels.ft_per_inch, north, frame.slots["scale"].box, setter),
            ]
            bodies.append((f"{sheet.title}, continued" if page_index else sheet.title, items))
    office = "\n".join(filter(None, (exhibit.words["office"], "Plan review under Dane County Chapter 14")))
    pages = []
    for number, (title, items) in enumerate(bodies, 1):
        words = {**exhibit.words, "title": title, "sheet": f"{number} of {len(bodies)}", "office": office}
        framed = (*frame.fixed_items, *_fill_slots(frame.slots, words, setter), *items)
        pages.append(LayoutPage(frame.width, frame.height, framed, frame.template_page, title))
    return pages


def _fill_slots(slots: Mapping[str, Slot], words: Mapping[str, str], setter: Typesetter) -> list[TextItem]:
    """The title block's text: the words for each slot, fitted to it."""
    texts = []
    for name, slot in slots.items():
        if name in words:
            box, text = slot.box, words[name] and slot.pattern.replace(PLACEHOLDER, words[name], 1)
            lines, pt = setter.fit(text, box.width, box.height, slot.pt, slot.bold)
            drop = max(0.0, box.height - len(lines) * line_height_mm(pt)) / 2 if name != "notes" else 0
            box = box._replace(y=box.y + drop, height=box.height - drop)
            texts.append(TextItem(name, box, lines, pt, slot.bold, slot.align, slot.color))
    return texts


def _body_items(
    exhibit: Exhibit,
    sheet: ExhibitSheet,
    arrangement: Arrangement,
    content: FlowedPage,
    relief: Relief | None,
    setter: Typesetter,
) -> Iterator[LayoutItem]:
    windows = {inset.mark: view.ground for inset, view in content.insets}
    callouts = []
    for callout in sheet.callouts:
        if callout.text in windows:  # a piece that is enlarged is pointed at where its inset lies
            callouts.append(replace(callout, shape=intersection(callout.shape, windows[callout.text])))
        elif not callout.is_keyed_to_row or callout.text in content.marks:
            callouts.append(callout)
    layers = (*relief.contours, *sheet.layers) if relief else sheet.layers
    backdrop = relief.raster if relief else sheet.backdrop
    takes_imagery = exhibit.review.located and not backdrop
    views, cuts = arrangement.panels.views, arrangement.panels.match_lines
    homes = [_panel_index(callout, views) for callout in callouts]
    maps = []
    for index, view in enumerate(views):
        own = [callout for callout, home in zip(callouts, homes, strict=True) if home in (index, None)]
        matched = [(n, cut) for n, cut in enumerate(cuts) if n in (index - 1, index)]
        own += [Callout(TextKind.MATCH_LINE, f"Match {chr(ord('A') + n)}", cut) for n, cut in matched]
        own += relief.contour_labels if relief else ()
        name = f"{MAIN_MAP} {index + 1}" if index else MAIN_MAP
        panel = _labeled_map(name, view, layers, own, setter)
        guides = (*panel.guides, map_layer("match_line", [cut for _, cut in matched]))
        maps.append(replace(panel, guides=guides, backdrop=backdrop, takes_imagery=takes_imagery))
    maps += [_inset_map(inset, view, setter) for inset, view in content.insets]
    yield from maps
    yield from content.items
    main = maps[0].layers
    others = [layer for panel in reversed(maps) for layer in panel.layers if layer not in main]
    yield from legend_columns(legend_entries([*others, *main]), arrangement.legend_box, setter)


def _panel_index(callout: Callout, views: Sequence[MapView]) -> int | None:
    """Which panel carries a callout, or None for a name, which goes on every panel."""
    if callout.kind in (TextKind.ROAD, TextKind.WATER) or len(views) == 1:
        return None
    seen = [intersection(callout.shape, view.to_ground(view.box.inset(4, 4).shape)) for view in views]
    amounts = [(round(part.area, -1), part.length, not part.is_empty) for part in seen]
    return amounts.index(max(amounts))


def _inset_map(inset: Inset, view: MapView, setter: Typesetter) -> MapItem:
    labeled = _labeled_map(f"inset {inset.mark}", view, inset.layers, inset.dimensions, setter)
    spans = [callout.shape for callout in inset.dimensions if callout.kind is TextKind.DIMENSION]
    return replace(labeled, guides=(*labeled.guides, map_layer("dimension", spans)))


def _labeled_map(
    name: str, view: MapView, layers: Sequence[MapLayer], callouts: Sequence[Callout], setter: Typesetter
) -> MapItem:
    shown, window = visible_layers(layers, [view]), view.ground.envelope
    areas, lines = [], []
    for layer in (layer for layer in shown if layer.style.key not in _WRITTEN_OVER):
        shapes = shapely.get_parts(layer.shapes)
        shapes = shapely.boundary(shapes) if layer.style.key in _READ_AS_LINES else shapes
        near = shapes[shapely.intersects(window, shapely.envelope(shapes))]
        seen = shapely.get_parts([intersection(shape, window) for shape in near])
        areas += list(seen[shapely.get_dimensions(seen) == 2])
        lines += list(seen[shapely.get_dimensions(seen) == 1])
    labeler = LabelPlacer(view, areas, lines, setter)
    labeler.place(callouts)
    leaders = map_layer("leader", map(view.to_ground, labeler.leaders))
    return MapItem(name, view, tuple(shown), tuple(labeler.labels), (leaders,))
