"""An exhibit, put on pages."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import shapely

from ...gis.shapes import overlap
from ..maps.scene import MapLayer, map_layer
from .arrangement import Arrangement, arrange
from .content import Callout, Exhibit, Inset, Lettering, Sheet
from .flow import Poured
from .frames import BLANK, Frame, Slot
from .items import Item, Map, Page, Text
from .labels import Labeller
from .legends import in_view, legend_columns, legend_entries
from .margins import locator_items, scale_items
from .paper import line_mm
from .scales import View, extent_ft
from .typesetting import Typesetter

MAIN_MAP = "map"
_WRITTEN_OVER = (
    *("thermal_watershed_inside", "mapped_watershed_inside", "lake", "pond", "stream"),
    *("contour", "index_contour"),
)
_READ_AS_LINES = ("pond_rim", "watershed", "disturbed_outline", "strip_close_up", "strip_widened")
_TALL = 1.05


@dataclass(frozen=True)
class Relief:
    """A raster of shaded relief, with contours and their labels."""

    shade: Path
    contours: tuple[MapLayer, ...]
    heights: tuple[Callout, ...]


ReliefMaker = Callable[[Path, Sequence[View]], Relief | None]
_CONTOURS_TO_COME = (map_layer("contour", (), "100 ft"), map_layer("index_contour", (), "500 ft"))


def frame_for(exhibit: Exhibit, frames: Sequence[Frame]) -> Frame:
    """The frame that is turned to suit the site. The whole exhibit uses it."""
    across, up = extent_ft(exhibit.ground)
    return next((frame for frame in frames if frame.is_upright == (up > _TALL * across)), frames[0])


def paginate(
    exhibit: Exhibit, frames: Sequence[Frame], setter: Typesetter, make_relief: ReliefMaker | None = None
) -> list[Page]:
    """Lay out every sheet of the exhibit, on as many pages as each takes."""
    frame = frame_for(exhibit, frames)
    bodies: list[tuple[str, list[Item]]] = []
    for sheet in exhibit.sheets:
        extra = _CONTOURS_TO_COME if sheet.terrain else ()
        arrangement = arrange(sheet, extra, frame.slots["body"].box, setter)
        relief = (
            make_relief(sheet.terrain, arrangement.panels.views) if sheet.terrain and make_relief else None
        )
        for page_index, poured in enumerate(arrangement.pages):
            items = [
                *_body_items(exhibit, sheet, arrangement, poured, relief, setter),
                *locator_items(exhibit.locator, arrangement.panels.views, frame.slots["locator"].box, setter),
                *scale_items(MAIN_MAP, arrangement.panels.ft_per_inch, frame.slots["scale"].box, setter),
            ]
            bodies.append((f"{sheet.title}, continued" if page_index else sheet.title, items))
    pages = []
    for number, (title, items) in enumerate(bodies, 1):
        office = "\n".join(
            filter(None, (exhibit.words["office"], "Plan review under Dane County Chapter 14"))
        )
        words = {**exhibit.words, "title": title, "sheet": f"{number} of {len(bodies)}", "office": office}
        block = filled(frame.slots, words, setter)
        pages.append(
            Page(frame.width, frame.height, (*frame.furniture, *block, *items), frame.template_page, title)
        )
    return pages


def filled(slots: Mapping[str, Slot], words: Mapping[str, str], setter: Typesetter) -> list[Text]:
    """The title block's text: the words for each slot, fitted to it."""
    texts = []
    for name, slot in slots.items():
        if name in words:
            box, text = slot.box, words[name] and slot.pattern.replace(BLANK, words[name], 1)
            lines, pt = setter.fit(text, box.width, box.height, slot.pt, slot.bold)
            drop = max(0.0, box.height - len(lines) * line_mm(pt)) / 2 if name != "notes" else 0
            box = box._replace(y=box.y + drop, height=box.height - drop)
            texts.append(Text(name, box, lines, pt, slot.bold, slot.align, slot.colour))
    return texts


def _body_items(
    exhibit: Exhibit,
    sheet: Sheet,
    arrangement: Arrangement,
    poured: Poured,
    relief: Relief | None,
    setter: Typesetter,
) -> Iterator[Item]:
    callouts = [callout for callout in sheet.callouts if not callout.keyed or callout.text in poured.marks]
    # A piece that is enlarged is pointed at where its inset lies.
    windows = {inset.mark: view.ground for inset, view in poured.insets}
    callouts = [
        replace(callout, shape=overlap(callout.shape, windows[callout.text]))
        if callout.text in windows
        else callout
        for callout in callouts
    ]
    layers = (*relief.contours, *sheet.drawn) if relief else sheet.drawn
    views, cuts = arrangement.panels.views, arrangement.panels.match_lines
    homes = [_panel_index(callout, views) for callout in callouts]
    maps = []
    for index, view in enumerate(views):
        own = [callout for callout, home in zip(callouts, homes, strict=True) if home in (index, None)]
        matched = [(n, cut) for n, cut in enumerate(cuts) if n in (index - 1, index)]
        own += [Callout(Lettering.MATCH, f"Match {chr(ord('A') + n)}", cut) for n, cut in matched]
        own += relief.heights if relief else ()
        name = f"{MAIN_MAP} {index + 1}" if index else MAIN_MAP
        panel = _labeled_map(name, view, layers, own, setter)
        guides = (*panel.guides, map_layer("match_line", [cut for _, cut in matched]))
        shade = relief.shade if relief else sheet.backdrop
        maps.append(replace(panel, guides=guides, shade=shade, takes_imagery=exhibit.located and not shade))
    maps += [_inset_map(inset, view, setter) for inset, view in poured.insets]
    yield from maps
    yield from poured.items
    shown = [
        layer
        for panel in reversed(maps)
        for layer in panel.drawn
        if panel is maps[0] or layer not in maps[0].drawn
    ]
    yield from legend_columns(legend_entries(shown), arrangement.legend_room, setter)


def _panel_index(callout: Callout, views: Sequence[View]) -> int | None:
    """Which panel carries a callout, or None for a name, which goes on every panel."""
    if callout.kind in (Lettering.ROAD, Lettering.WATER) or len(views) == 1:
        return None
    seen = [overlap(callout.shape, view.on_ground(view.box.inset(4, 4).shape)) for view in views]
    return max(
        range(len(views)), key=lambda n: (round(seen[n].area, -1), seen[n].length, not seen[n].is_empty)
    )


def _inset_map(inset: Inset, view: View, setter: Typesetter) -> Map:
    labeled = _labeled_map(f"inset {inset.mark}", view, inset.drawn, inset.dimensions, setter)
    spans = [callout.shape for callout in inset.dimensions if callout.kind is Lettering.FIGURE]
    return replace(labeled, guides=(*labeled.guides, map_layer("dimension", spans)))


def _labeled_map(
    name: str, view: View, layers: Sequence[MapLayer], callouts: Sequence[Callout], setter: Typesetter
) -> Map:
    shown, window = in_view(layers, [view]), view.ground.envelope
    areas, lines = [], []
    for layer in (layer for layer in shown if layer.style.key not in _WRITTEN_OVER):
        shapes = shapely.get_parts(layer.shapes)
        shapes = shapely.boundary(shapes) if layer.style.key in _READ_AS_LINES else shapes
        seen = shapely.get_parts(
            [overlap(shape, window) for shape in shapes[shapely.intersects(window, shapely.envelope(shapes))]]
        )
        areas += list(seen[shapely.get_dimensions(seen) == 2])
        lines += list(seen[shapely.get_dimensions(seen) == 1])
    labeller = Labeller(view, areas, lines, setter)
    labeller.place(callouts)
    leaders = map_layer("leader", map(view.on_ground, labeller.leaders))
    return Map(name, view, tuple(shown), tuple(labeller.labels), (leaders,))
