"""A DXF's blocks, counted and expanded, and the shapes that they put on one layer."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice, product

import numpy as np
import shapely
from ezdxf.entities import Insert
from shapely import LinearRing, Polygon
from shapely.geometry.base import BaseGeometry

from ....base.errors import InputError
from ....base.formatting import format_brief_list, format_count
from ....gis.shapes import single_parts
from ....model.notes import Note
from ... import limits
from ...layers.source import Records, geometry_array
from .flattening import Flattened, Flattener, Points, ocs_matrix, transform_points, transform_shape
from .loading import MALFORMED_ERRORS, ON_A_LAYOUT, Block, DxfFile, DxfItem

BY_BLOCK = "0"  # in a block, this layer stands for the layer of the insert
UNREADABLE_ERRORS = (*MALFORMED_ERRORS, shapely.errors.ShapelyError)


@dataclass(frozen=True)
class BlockInstance:
    """One appearance of a block in the drawing. Model space is the outermost."""

    block: Block
    layer: str = BY_BLOCK
    matrix: Points | None = None
    clip: BaseGeometry | None = None  # the area that XCLIP leaves showing, in the drawing's coordinates
    is_clip_inverted: bool = False
    order: tuple[int, ...] = ()  # its inserts' places in the draw order

    def layer_of(self, item: DxfItem) -> str:
        return self.layer if item.layer == BY_BLOCK else item.layer

    def flatten(self, item: DxfItem, flattener: Flattener) -> Flattened:
        """Flatten one of its items. Raises ValueError, with words for a refusal, if it cannot be measured."""
        if self.is_clip_inverted:
            raise ValueError("a block with an inverted clip")
        return flattener.flatten(item)

    @property
    def scale(self) -> float:
        """The largest factor by which this copy stretches its block."""
        return 1.0 if self.matrix is None else float(np.abs(self.matrix[:2, :2]).max())


@dataclass
class BlockExpander:
    """Counts a file's blocks before expanding any, so that those which multiply are refused at no cost."""

    file: DxfFile
    missing_blocks: set[str] = field(default_factory=set)
    _counts: dict[int, Counter[str]] = field(default_factory=dict)
    _sizes: dict[int, int] = field(default_factory=dict)

    def shape_counts(self, block: Block | None = None, depth: int = 0) -> Counter[str]:
        """How many shapes each layer has, with those of inner blocks."""
        block = block or self.file.model
        limits.check_limit(depth, limits.MAX_NESTED_BLOCKS, "blocks within blocks", self.file.name)
        if id(block) not in self._counts:
            counts = Counter(item.layer for item in block.shapes)
            size = 1 + len(block.shapes) + len(block.texts)
            for insert in block.inserts:
                inner = self._inserted_block(insert)
                if inner is None:
                    self.missing_blocks.add(insert.entity.dxf.get("name", ""))
                    continue
                copies = math.prod(map(len, _grid(insert.entity)))
                for layer, count in self.shape_counts(inner, depth + 1).items():
                    counts[insert.layer if layer == BY_BLOCK else layer] += count * copies
                size += self._sizes[id(inner)] * copies
            self._counts[id(block)], self._sizes[id(block)] = counts, size
        return self._counts[id(block)]

    def expanded_size(self) -> int:
        """How many shapes, texts and copies of blocks the drawing would expand to."""
        self.shape_counts()
        return self._sizes[id(self.file.model)]

    def instances(
        self, wanted: str | None, frozen: set[str], outer: BlockInstance | None = None
    ) -> Iterator[BlockInstance]:
        """The copies of blocks that have shapes on the layer `wanted`, or all for None.

        `frozen` gains the blocks that a frozen layer hides.
        """
        outer = outer or BlockInstance(self.file.model)
        yield outer
        for insert in outer.block.inserts:
            inner, layer = self._inserted_block(insert), outer.layer_of(insert)
            if inner is None:
                continue
            counts = self.shape_counts(inner)
            if wanted is not None and not (counts[wanted] or (layer == wanted and counts[BY_BLOCK])):
                continue
            if layer != wanted and layer in self.file.frozen:
                frozen.add(insert.entity.dxf.name)
                continue
            for placement in _insert_matrices(insert.entity, inner.origin):
                matrix = placement if outer.matrix is None else outer.matrix @ placement
                clip, order = self._clip(insert.entity, matrix, outer), (*outer.order, insert.order)
                copy = BlockInstance(inner, layer, matrix, *clip, order)
                yield from self.instances(wanted, frozen, copy)

    def instances_within_limit(self, wanted: str | None) -> Iterator[BlockInstance]:
        """The same, or model space alone if the blocks are too many to expand."""
        is_too_large = self.expanded_size() > limits.MAX_DRAWN_OBJECTS
        return islice(self.instances(wanted, set()), 1 if is_too_large else None)

    def _inserted_block(self, insert: DxfItem) -> Block | None:
        inner = self.file.blocks.get(insert.entity.dxf.get("name", "").strip().lower())
        return None if inner is None or inner.is_external else inner

    def _clip(self, insert: Insert, matrix: Points, outer: BlockInstance) -> tuple[BaseGeometry | None, bool]:
        """The area that shows of an insert, and whether its clip is inverted."""
        if insert.dxf.handle not in self.file.clips:
            return outer.clip, outer.is_clip_inverted
        if (clip := self.file.clips[insert.dxf.handle]) is None:
            return outer.clip, True
        corners = [(corner.x, corner.y) for corner in clip.boundary_vertices]
        drawn = shapely.box(*corners[0], *corners[1]) if len(corners) == 2 else shapely.Polygon(corners)
        into_block = np.array(list(clip.inverse_insert_matrix.rows())).T[np.ix_((0, 1, 3), (0, 1, 3))]
        area = shapely.make_valid(transform_shape(drawn, matrix @ into_block))
        return area if outer.clip is None else shapely.intersection(area, outer.clip), outer.is_clip_inverted


def _grid(insert: Insert) -> tuple[range, range]:
    return range(max(1, insert.dxf.column_count)), range(max(1, insert.dxf.row_count))


def _insert_matrices(insert: Insert, origin: tuple[float, float]) -> Iterator[Points]:
    turn, at = math.radians(insert.dxf.rotation), insert.dxf.insert
    cos, sin = math.cos(turn), math.sin(turn)
    placed = np.array([[cos, -sin, at.x], [sin, cos, at.y], [0, 0, 1]])
    if insert.dxf.hasattr("extrusion"):
        placed = ocs_matrix(insert, at.z) @ placed
    wide, tall = insert.dxf.xscale, insert.dxf.yscale
    for column, row in product(*_grid(insert)):
        across = column * insert.dxf.column_spacing - wide * origin[0]
        up = row * insert.dxf.row_spacing - tall * origin[1]
        yield placed @ np.array([[wide, 0, across], [0, tall, up], [0, 0, 1]])


def read_layer(blocks: BlockExpander, key: str, is_label_mask: Callable[[BaseGeometry], bool]) -> Records:
    """The shapes on the layer whose lower-case name is `key`, with its blocks expanded."""
    file = blocks.file
    where = f"Layer '{file.layer_titles[key]}' of {file.name}"
    limits.check_features(blocks.shape_counts()[key], where)
    flattener, bands, clipped, carried = Flattener(where, is_fine=True), {}, 0, 0
    shapes: list[BaseGeometry] = []
    frozen: set[str] = set()
    try:
        for copy in blocks.instances(key, frozen):
            flattener.scale = copy.scale
            for item in copy.block.shapes:
                if copy.layer_of(item) != key:
                    continue
                flattened = copy.flatten(item, flattener)
                whole = to_geometries(flattened, copy.matrix)
                if item.kind == "WIPEOUT" and all(map(is_label_mask, shapely.convex_hull(whole))):
                    continue
                carried += ON_A_LAYOUT in copy.order
                shown = apply_clip(whole, copy.clip)
                clipped += shown is not whole
                if flattened.width_buffer is not None and shown is whole and whole:
                    bands[len(shapes)] = transform_shape(flattened.width_buffer, copy.matrix)
                shapes += shown
    except UNREADABLE_ERRORS as error:
        advice = "Explode it to polylines, or move it to another layer, and save the DXF again."
        raise InputError(f"{where} holds something that cannot be read ({error}). {advice}") from error
    notes = [Note(text, prominent=True) for text in file.omissions]
    if unseen := file.unseen_counts[key]:
        notes.append(Note(f"{where}: {format_count(unseen, 'object')} in paper space or invisible left out."))
    if carried:
        text = f"{where}: {format_count(carried, 'object')} drawn on a layout, over the plan, counted too."
        notes.append(Note(text, prominent=True))
    if names := format_brief_list(sorted(frozen)):
        notes.append(Note(f"{where}: blocks inserted on frozen layers were left out ({names}).", True))
    if clipped:
        text = f"{where}: {format_count(clipped, 'object')} cut or hidden by a block's clip (XCLIP)."
        notes.append(Note(f"{text} Only what shows was measured.", prominent=True))
    return Records(geometry_array(shapes), [{}] * len(shapes), None, file.units, tuple(notes), bands)


def to_geometries(flattened: Flattened, matrix: Points | None) -> list[BaseGeometry]:
    """A flattened entity's lines or polygons, transformed by `matrix`."""
    fewest = 3 if flattened.is_filled else 2
    runs = [transform_points(run, matrix) for run in flattened.runs if len(run) >= fewest]
    if not all(np.isfinite(run).all() for run in runs):
        raise ValueError("a coordinate that is not a number")
    if not flattened.is_filled:
        return [shapely.linestrings(run) for run in runs]
    rings = [shapely.linearrings(run) for run in runs if len(set(map(tuple, run[:50].tolist()))) > 2]
    if len(rings) > 1:
        return _hatch_polygons(rings, flattened.deepest_ring)
    return [shapely.polygons(ring) for ring in rings]


def apply_clip(shapes: list[BaseGeometry], clip: BaseGeometry | None) -> list[BaseGeometry]:
    """What a clip leaves of the shapes: the same list, if it leaves all. A cut outline follows the clip."""
    if clip is None or shapely.covers(clip, shapes).all():
        return shapes
    shown = []
    for shape in shapes:
        if shape.geom_type == "Polygon":
            shown += single_parts(shapely.intersection(shapely.make_valid(shape), clip), 2)
        elif shape.is_closed and len(shape.coords) > 3:
            inside = shapely.intersection(shapely.make_valid(shapely.Polygon(shape.coords)), clip)
            shown += [shapely.LineString(ring) for ring in shapely.get_rings(single_parts(inside, 2))]
        else:
            shown += single_parts(shapely.intersection(shape, clip), 1)
    return shown


def _hatch_polygons(rings: list[LinearRing], deepest: int | None) -> list[Polygon]:
    """A hatch's rings as polygons: one inside an odd number of others is a hole."""
    areas = shapely.make_valid(shapely.polygons(rings))
    sizes = shapely.area(areas)
    around: dict[int, list[int]] = defaultdict(list)
    for inner, outer in shapely.STRtree(areas).query(shapely.point_on_surface(areas), "within").T:
        if sizes[outer] > sizes[inner] * (1 + 1e-9):
            around[inner].append(outer)
    kept = [index for index in range(len(rings)) if deepest is None or len(around[index]) <= deepest]
    holes: dict[int, list[LinearRing]] = {index: [] for index in kept if len(around[index]) % 2 == 0}
    for index in kept:
        if index not in holes:
            closest = min((outer for outer in around[index] if outer in holes), key=sizes.__getitem__)
            holes[closest].append(rings[index])
    return [shapely.Polygon(rings[index], inside) for index, inside in holes.items()]
