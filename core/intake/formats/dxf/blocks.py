"""A DXF's blocks, counted and expanded."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

import numpy as np
import shapely
from ezdxf.entities import Insert
from shapely.geometry.base import BaseGeometry

from ... import limits
from .flattening import Points, ocs_matrix, transform_shape
from .loading import Block, DxfFile, DxfItem

BY_BLOCK = "0"  # in a block, this layer stands for the layer of the insert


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
        self,
        wanted: str | None,
        frozen: set[str],
        outer: BlockInstance | None = None,
        is_bounded: bool = False,
    ) -> Iterator[BlockInstance]:
        """The copies of blocks that have shapes on the layer `wanted`, or all for None.

        `frozen` gains the blocks that a frozen layer hides. With `is_bounded`, no block is expanded if
        they are too many.
        """
        outer = outer or BlockInstance(self.file.model)
        yield outer
        if is_bounded and self.expanded_size() > limits.MAX_DRAWN_OBJECTS:
            return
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
