"""The ground that a DXF's later fills and wipeouts paint over."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import shapely
from shapely.geometry.base import BaseGeometry

from ....base.errors import InputError
from ....gis.shapes import EMPTY, difference, make_valid, union
from ...layers.names import phase_in_name
from ...layers.off_plan import is_congruent
from ...takeoff.linework import DrawingText
from ...takeoff.topics import Cover, layer_cover
from .blocks import UNREADABLE_ERRORS, BlockExpander, BlockInstance, apply_clip, to_geometries
from .flattening import Flattener
from .loading import DxfItem

_LARGEST_LABEL_MASK = 6  # times its text's box


@dataclass(frozen=True)
class _Area:
    shape: BaseGeometry
    layer: str
    order: tuple[int, ...]
    is_filled: bool
    is_blank: bool  # a wipeout or a white fill


@dataclass
class Paint:
    blocks: BlockExpander
    read_text: Callable[[], DrawingText]

    def painted_over(self, layer: str) -> BaseGeometry:
        """Where a layer's hatches and closed outlines cannot be seen for what is drawn after them."""
        if not self._painters[0]:
            return EMPTY
        (painters, tree), hiding, fills, shown = self._painters, [], [], []
        for area in self._areas(layer, lambda copy: copy.block.shapes):
            if not area.is_blank:
                above = (painters[index] for index in tree.query(area.shape, "intersects"))
                hiding += (own := [painter.shape for painter in above if self._hides(painter, area)])
                fills += [area.shape] if area.is_filled else []
                shown.append((difference(area.shape, union(own)) if own else area.shape, area.is_filled))
        if not hiding:
            return EMPTY
        bare = difference(union(shape for shape, is_filled in shown if not is_filled), union(fills))
        return difference(union(hiding), union([bare, *(shape for shape, is_filled in shown if is_filled)]))

    def is_label_mask(self, shape: BaseGeometry) -> bool:
        """Whether a shape only keeps a label clear of what is under it."""
        boxes = self._text_boxes.geometries[self._text_boxes.query(shape, "intersects")]
        inside = boxes[shapely.contains(shape, shapely.centroid(boxes))]
        return bool(shape.area < _LARGEST_LABEL_MASK * shapely.area(inside).sum())

    def _hides(self, painter: _Area, area: _Area) -> bool:
        file = self.blocks.file
        own, other = (file.layer_titles.get(key, key) for key in (area.layer, painter.layer))
        cover = layer_cover(other)
        is_new = phase_in_name(other) == "after" or cover is Cover.IMPERVIOUS
        if painter.order <= area.order or (phase_in_name(own) == "before" and is_new and own != other):
            return False  # what is built over is there until the work is done
        if cover is Cover.PERVIOUS:
            return True
        if is_congruent(painter.shape, area.shape, 0.02) and not (area.is_filled and painter.is_blank):
            return False  # it is the area's own shade, or the backing of its outline
        if own == other and not painter.is_filled and file.has_wipeout_frames:
            return bool(area.shape.contains_properly(painter.shape))  # or else it is one more outline
        return painter.is_blank or (area.is_filled and own != other)

    @cached_property
    def _text_boxes(self) -> shapely.STRtree:
        with suppress(InputError):
            return shapely.STRtree([text.box for text in self.read_text().texts])
        return shapely.STRtree([])

    @cached_property
    def _painters(self) -> tuple[list[_Area], shapely.STRtree]:
        """The opaque fills and the wipeouts that stand for ground, and their index."""
        file = self.blocks.file
        areas = self._areas(None, lambda copy: [*filter(_is_opaque, copy.block.shapes), *copy.block.wipeouts])
        painters = [
            area
            for area in areas
            if layer_cover(file.layer_titles.get(area.layer, area.layer)) is not Cover.NONE
            if not (area.is_filled and area.layer in file.see_through) and not self.is_label_mask(area.shape)
        ]
        return painters, shapely.STRtree([area.shape for area in painters])

    def _areas(self, wanted: str | None, items: Callable[[BlockInstance], list[DxfItem]]) -> Iterator[_Area]:
        file = self.blocks.file
        flattener = Flattener(file.name)
        for copy in self.blocks.instances_within_limit(wanted):
            flattener.scale = copy.scale
            for item in items(copy):
                layer = copy.layer_of(item)
                if item.kind == "LINE" or (layer != wanted if wanted else layer in file.hidden):
                    continue
                with suppress(*UNREADABLE_ERRORS):  # which is told where the layer is read
                    flat = copy.flatten(item, flattener)
                    shapes = apply_clip(to_geometries(flat, copy.matrix), copy.clip)
                    if not flat.is_filled:
                        shapes = [shapely.Polygon(line.coords) for line in shapes if line.is_closed]
                    if (shape := union(map(make_valid, shapes))).area:
                        is_blank = item.kind == "WIPEOUT" or (_is_opaque(item) and _is_white(item))
                        yield _Area(shape, layer, (*copy.order, item.order), flat.is_filled, is_blank)


def _is_opaque(item: DxfItem) -> bool:
    if item.entity is None or item.kind not in ("HATCH", "MPOLYGON", "SOLID", "TRACE"):
        return False
    is_solid = item.kind in ("SOLID", "TRACE") or item.entity.dxf.solid_fill
    return bool(is_solid) and not item.entity.transparency


def _is_white(item: DxfItem) -> bool:
    """Whether a fill plots as bare paper. Color 7 is white only on a black screen."""
    return bool(item.entity.rgb == (255, 255, 255) if item.entity.rgb else item.entity.dxf.color == 255)
