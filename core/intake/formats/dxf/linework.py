"""Everything that shows in a DXF, for a person to pick from, and the ground that later fills paint over."""

import cmath
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from ezdxf.math import UVec
from ezdxf.tools.text import fast_plain_mtext
from shapely.geometry.base import BaseGeometry

from ....base.arrays import GeometryArray, to_xy
from ....base.errors import InputError
from ....base.formatting import format_brief_list
from ....base.progress import Progress
from ....gis.shapes import EMPTY, difference, make_valid, union
from ... import limits
from ...layers.names import phase_in_name
from ...layers.off_plan import is_congruent
from ...layers.source import geometry_array
from ...takeoff.linework import DrawingText, Leader, Linework, Text, estimate_text_size
from ...takeoff.topics import Cover, layer_cover
from .blocks import UNREADABLE_ERRORS, BlockExpander, BlockInstance, apply_clip, to_geometries
from .flattening import Flattened, Flattener, Points, transform_points, transform_shape
from .loading import DxfFile, DxfItem

_LONGEST_TEXT = 2_000
_FARTHEST = 1e12
_ACROSS = {1: 0.5, 2: 1.0, 4: 0.5}  # by a TEXT's horizontal alignment
_UP = {2: 0.5, 3: 1.0}
_UNIT_SQUARE = ((0, 0), (1, 0), (1, 1), (0, 1))
# A text's anchor, height and angle in degrees, and how far across and up its box the anchor lies.
_Place = tuple[UVec, float, float, float, float]
_LARGEST_LABEL_MASK = 6  # times its text's box


def read_linework(blocks: BlockExpander, text: DrawingText, progress: Progress) -> Linework:
    """Flatten every visible line and fill of the drawing, by layer."""
    file = blocks.file
    flattener = Flattener(file.name)
    runs: dict[str, list[Points]] = defaultdict(list)
    fills: dict[str, list[BaseGeometry]] = defaultdict(list)
    in_blocks: dict[tuple[DxfItem, float], Flattened] = {}
    unread: Counter[str] = Counter()
    done, size = 0, blocks.expanded_size()
    for copy in _copies(blocks):
        flattener.scale = scale = copy.scale
        for item, layer in _visible_items(file, copy, copy.block.shapes):
            if not (done := done + 1) % 2_000:
                progress.step(done / size, f"Drawing {file.name}")
            try:
                if (flattened := in_blocks.get((item, scale))) is None or copy.is_clip_inverted:
                    flattened = copy.flatten(item, flattener)
                    if copy.matrix is not None:
                        in_blocks[item, scale] = flattened
                else:
                    flattener.count_vertices(flattened)
                _add_shapes(flattened, copy, runs[layer], fills[layer])
            except UNREADABLE_ERRORS:
                unread[f"{item.kind} on '{layer}'"] += 1
    kinds = format_brief_list(f"{count:,} {kind}" for kind, count in unread.most_common())
    lost = f"These objects in {file.name} cannot be read, so they are not shown: {kinds}."
    return Linework(
        {layer: lines for layer in sorted(runs) if len(lines := _lines(runs[layer]))},
        {layer: areas for layer in sorted(fills) if len(areas := _in_range(geometry_array(fills[layer])))},
        text,
        file.units,
        (*file.omissions, lost) if unread else file.omissions,
    )


def drawn_shapes(blocks: BlockExpander, wanted: str | None = None) -> Iterator[BaseGeometry]:
    """The visible lines and fills that can be read, of one layer; or all those and the lettering's places."""
    flattener = Flattener(blocks.file.name)
    for copy in blocks.instances_within_limit(wanted):
        yield from () if wanted else map(_place_of, _annotations(blocks, copy))
        for item, _ in _visible_items(blocks.file, copy, copy.block.shapes):
            if wanted in (None, copy.layer_of(item)):
                with suppress(*UNREADABLE_ERRORS):
                    yield from to_geometries(copy.flatten(item, flattener), copy.matrix)


def read_drawing_text(blocks: BlockExpander) -> DrawingText:
    """Every visible text and leader, and the texts in paper space."""
    found = [annotation for copy in _copies(blocks) for annotation in _annotations(blocks, copy)]
    in_paper_space = _annotations(blocks, BlockInstance(blocks.file.paper))
    return DrawingText(
        tuple(annotation for annotation in found if isinstance(annotation, Text)),
        tuple(annotation for annotation in found if isinstance(annotation, Leader)),
        tuple(annotation for annotation in in_paper_space if isinstance(annotation, Text)),
        tuple(_dimensions(blocks.file)),
    )


def _dimensions(file: DxfFile) -> Iterator[tuple[str, float]]:
    """The words and length of each linear dimension. Its words are in the block that draws it."""
    for item, _ in _visible_items(file, BlockInstance(file.model), file.dimensions):
        with suppress(AttributeError, *UNREADABLE_ERRORS):
            if (drawn := item.entity).dimtype in (drawn.LINEAR, drawn.ALIGNED):
                span = (drawn.dxf.defpoint3 - drawn.dxf.defpoint2).vec2
                is_aligned = drawn.dimtype == drawn.ALIGNED
                along = span.magnitude if is_aligned else span.rotate_deg(-drawn.dxf.angle).x
                yield file.blocks[drawn.dxf.geometry.lower()].texts[0].entity.plain_text(), abs(along)


def _copies(blocks: BlockExpander) -> Iterator[BlockInstance]:
    what = "objects, with its blocks expanded"
    limits.check_limit(blocks.expanded_size(), limits.MAX_DRAWN_OBJECTS, what, blocks.file.name)
    return blocks.instances(None, set())


def _visible_items(file: DxfFile, copy: BlockInstance, items: list[DxfItem]) -> Iterator[tuple[DxfItem, str]]:
    for item in items:
        if (key := copy.layer_of(item)) not in file.frozen and key not in file.switched_off:
            yield item, file.layer_titles.get(key, key)


def _add_shapes(flat: Flattened, copy: BlockInstance, runs: list[Points], fills: list[BaseGeometry]) -> None:
    if flat.is_filled:
        areas = apply_clip(to_geometries(flat, copy.matrix), copy.clip)
        is_plain = len(areas) == 1 and areas[0].is_valid
        fills += areas if is_plain else [union(shapely.make_valid(areas))] if areas else []
        return
    if copy.clip is not None:
        runs += map(shapely.get_coordinates, apply_clip(to_geometries(flat, copy.matrix), copy.clip))
    else:
        runs += [transform_points(run, copy.matrix) for run in flat.runs]
    band = flat.width_buffer
    if band is not None and band.is_valid and (flat.runs[0][0] != flat.runs[0][-1]).any():
        fills += apply_clip([transform_shape(band, copy.matrix)], copy.clip)


def _lines(runs: list[Points]) -> GeometryArray:
    runs = [run for run in runs if len(run) > 1]
    if not runs:
        return geometry_array([])
    points = np.nan_to_num(np.concatenate(runs), nan=_FARTHEST)
    lines = _in_range(shapely.linestrings(points, indices=np.repeat(range(len(runs)), list(map(len, runs)))))
    return lines[shapely.length(lines) > 0]


def _in_range(shapes: GeometryArray) -> GeometryArray:
    return shapes[(np.abs(shapely.bounds(shapes)) < _FARTHEST).all(axis=1)]


def _annotations(blocks: BlockExpander, copy: BlockInstance) -> Iterator[Text | Leader]:
    for item, layer in _visible_items(blocks.file, copy, copy.block.texts):
        with suppress(*UNREADABLE_ERRORS):  # lettering only ranks shapes, and measures nothing
            for annotation in _read_annotation(item, layer, copy):
                if copy.clip is None or copy.clip.intersects(_place_of(annotation)):
                    yield annotation


def _place_of(annotation: Text | Leader) -> BaseGeometry:
    return annotation.box if isinstance(annotation, Text) else annotation.line


def _read_annotation(item: DxfItem, layer: str, copy: BlockInstance) -> Iterator[Text | Leader]:
    entity, dxf = item.entity, item.entity.dxf
    if item.kind == "LEADER":
        yield _leader(entity.vertices, "", copy)
    elif item.kind == "MTEXT":
        row, column = divmod(dxf.attachment_point - 1, 3)
        place = dxf.insert, dxf.char_height, entity.get_rotation(), column / 2, 1 - row / 2
        yield from _text(entity.plain_text(), place, layer, copy, dxf.get("width", 0))
    elif item.kind in ("TEXT", "ATTRIB"):
        across, up = _ACROSS.get(dxf.halign, 0), _UP.get(dxf.valign, 0)
        anchor = dxf.get("align_point", dxf.insert) if across or up else dxf.insert
        place = entity.ocs().to_wcs(anchor), dxf.height, dxf.rotation, across, up
        if item.kind == "TEXT" or not entity.is_invisible:
            yield from _text(entity.plain_text(), place, layer, copy)
    else:
        context, mtext = entity.context, entity.context.mtext
        if words := str(fast_plain_mtext(mtext.default_content)) if mtext else "":
            across = (mtext.alignment - 1) / 2
            place = mtext.insert, context.char_height, mtext.text_direction.angle_deg, across, 1
            yield from _text(words, place, layer, copy)
        for leader in context.leaders:
            for line in leader.lines:
                yield _leader([*line.vertices, leader.last_leader_point], words[:_LONGEST_TEXT], copy)


def _leader(vertices: Iterable[UVec], words: str, copy: BlockInstance) -> Leader:
    points = np.array([(vertex[0], vertex[1]) for vertex in vertices])
    if not (np.abs(points) < _FARTHEST).all():
        raise ValueError("a coordinate that is not a number")
    return Leader(transform_shape(shapely.linestrings(points), copy.matrix), words)


def _text(words: str, at: _Place, layer: str, copy: BlockInstance, column_width: float = 0) -> Iterator[Text]:
    """A text, unless blank or out of range."""
    anchor, height, degrees, across, up = at
    words = words.strip()[:_LONGEST_TEXT].encode("utf-8", "replace").decode()
    wide, tall = estimate_text_size(words, height)
    if 0 < column_width < 1.5 * wide:
        wide, tall = column_width, max(tall, height * wide / column_width)
    start, turn = complex(anchor[0], anchor[1]), cmath.rect(1, math.radians(degrees))
    corners = [start + turn * complex((x - across) * wide, (y - up) * tall) for x, y in _UNIT_SQUARE]
    points = transform_points(to_xy(corners), copy.matrix)
    if copy.matrix is not None:
        height *= math.hypot(*copy.matrix[:2, 1])
        degrees = math.degrees(math.atan2(*(points[1] - points[0])[::-1]))
    if words and height > 0 and (np.abs(points) < _FARTHEST).all():
        yield Text(words, shapely.polygons(points), height, degrees, layer)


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
