"""Valid polygons from the corners of regions of cells, and rough ones for drawing a large map from afar."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import MultiPolygon
from shapely.geometry.base import BaseGeometry

from ...base.arrays import BoolArray, FloatArray, GeometryArray, IntArray
from ..grid import Grid
from .runs import Corners, expand_ranges, sum_corners

_UNIT_GRID = Grid(0, 0, 1, 1, 0, 0, "")
_OVERVIEW_STEP_CELLS = 8
_COUNT_BYTES, _HEADER_BYTES, _POINT_BYTES = 4, 9, 16  # sizes in well-known binary
_LITTLE_ENDIAN, _POLYGON, _MULTIPOLYGON = 1, 3, 6  # and its codes


@dataclass(frozen=True)
class Rings:
    """Corners in the order of a walk around each ring. A ring's first side runs along a row."""

    corners: Corners
    starts: IntArray  # of each ring, then the end of the last

    @property
    def region(self) -> IntArray:
        return self.corners.region[self.starts[:-1]]

    def signed_areas(self) -> IntArray:
        """The area within each ring: above zero for a shell, below for a hole."""
        _, row, column, weight = self.corners
        return np.add.reduceat(row.astype(np.int64) * column * weight, self.starts[:-1])

    def ring(self, index: int) -> Corners:
        return self.corners.select(slice(self.starts[index], self.starts[index + 1]))

    def select(self, which: IntArray) -> "Rings":
        lengths = np.diff(self.starts)[which]
        corners = self.corners.select(expand_ranges(self.starts[which], lengths))
        return Rings(corners, np.append(0, np.cumsum(lengths)))

    def boxes(self) -> tuple[IntArray, ...]:
        """The top, left, bottom and right of each ring."""
        places = (self.corners.row, self.corners.column)
        return tuple(end.reduceat(at, self.starts[:-1]) for end in (np.minimum, np.maximum) for at in places)

    def lines(self, grid: Grid) -> GeometryArray:
        ring = np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))
        points = np.column_stack(grid.to_map(self.corners.column, self.corners.row))
        return shapely.linearrings(points, indices=ring)

    def points_inside(self, grid: Grid) -> tuple[FloatArray, FloatArray]:
        """For each ring, the x and y of the center of one of its region's cells beside it."""
        row, column = self.corners.row[self.starts[:-1]], self.corners.column[self.starts[:-1]]
        half = 0.5 * np.sign(self.corners.column[self.starts[:-1] + 1] - column)
        return grid.to_map(column + half, row + half)


def build_rings(corners: Corners, *, simple: bool = True) -> Rings:
    """Link corners into rings that have their region on the right.

    Cells that touch only at a corner are kept apart. A ring that then touches itself is cut in two there,
    unless `simple` is false.
    """
    pinch = np.abs(corners.weight) == 2
    corners = corners.select(np.repeat(np.arange(len(pinch)), 1 + pinch))
    corners = corners._replace(weight=np.sign(corners.weight))
    twin = np.flatnonzero(pinch)
    twin += np.arange(len(twin))  # the first of each pinch's two corners

    # Corners pair off along each row into sides, and so they do down each column.
    index = np.arange(len(corners.row))
    turned = twin[corners.weight[twin] < 0]
    index[turned], index[turned + 1] = turned + 1, turned
    bits = len(index).bit_length()
    region = (corners.region - corners.region[0]).astype(np.int64)
    column = region * (corners.column.max() + 1) + corners.column
    key = column << bits | index
    key.sort()
    down = index.take(key & (2**bits - 1))
    partner = np.empty_like(down)
    partner[down[0::2]], partner[down[1::2]] = down[1::2], down[0::2]
    # A side along a row runs from its positive corner to its negative one.
    first = np.flatnonzero(corners.weight > 0)
    following = partner.take(first ^ 1) >> 1

    ring, steps_left = _cycles(following)
    if simple and (touching := ring[twin >> 1] == ring[(twin + 1) >> 1]).any():
        swapped = np.arange(len(down))
        swapped[twin[touching]], swapped[twin[touching] + 1] = twin[touching] + 1, twin[touching]
        ring, steps_left = _cycles(swapped.take(partner.take(swapped.take(first ^ 1))) >> 1)
    lengths = np.bincount(ring)
    ends = np.cumsum(lengths)
    order = np.empty((len(ring), 2), np.intp)
    order[:, 0][ends.take(ring) - 1 - steps_left] = first
    order[:, 1] = order[:, 0] ^ 1
    return Rings(corners.select(order.ravel()), 2 * np.append(0, ends[lengths > 0]))


def _cycles(following: IntArray) -> tuple[IntArray, IntArray]:
    """For each item of a permutation: the least item of its cycle, and how many steps ahead that lies.

    Each round looks twice as far ahead. The steps ride in the low bits, so one minimum keeps both.
    """
    least, reach = np.arange(len(following), dtype=np.int64) << 32, 1
    while True:
        ahead = least.take(following)
        ahead += reach
        if not (ahead < least).any():
            return least >> 32, least & 0xFFFFFFFF
        np.minimum(least, ahead, out=least)
        following, reach = following.take(following), 2 * reach


class RegionWkb(NamedTuple):
    wkb: bytes  # a multipolygon
    bounds: tuple[float, ...]


def polygonize(corners: Corners, grid: Grid) -> dict[int, MultiPolygon]:
    """Each region's multipolygon, in the grid's coordinates."""
    return {region: shapely.from_wkb(wkb) for region, (wkb, _) in polygonize_to_wkb(corners, grid).items()}


def polygonize_to_wkb(corners: Corners, grid: Grid) -> dict[int, RegionWkb]:
    """Each region's multipolygon as WKB. A county has too many rings to make an object of each."""
    if not len(corners.region):
        return {}
    rings = build_rings(corners)
    cells, boxes = rings.signed_areas(), rings.boxes()
    shell = _shells_around(rings, cells, boxes)
    order = np.lexsort((cells < 0, shell))
    regions, first = np.unique(rings.region, return_index=True)
    top, left = (np.minimum.reduceat(side, first) for side in boxes[:2])
    bottom, right = (np.maximum.reduceat(side, first) for side in boxes[2:])
    bounds = np.column_stack([*grid.to_map(left, bottom), *grid.to_map(right, top)]).tolist()
    shapes = _to_wkb(rings, order, cells[order] > 0, first, grid)
    return dict(zip(regions.tolist(), map(RegionWkb, shapes, map(tuple, bounds)), strict=True))


def _to_wkb(rings: Rings, order: IntArray, is_shell: BoolArray, first: IntArray, grid: Grid) -> list[bytes]:
    """Encode rings as multipolygons.

    `order` puts each shell before its holes, and `first` is where in it each multipolygon starts.
    """
    starts, lengths, shells = rings.starts[:-1], np.diff(rings.starts), np.flatnonzero(is_shell)
    sizes = _COUNT_BYTES + _POINT_BYTES * (lengths[order] + 1) + _HEADER_BYTES * is_shell
    sizes[first] += _HEADER_BYTES
    ends = np.cumsum(sizes)
    data = np.empty(ends[-1], np.uint8)

    def unaligned_view(kind: str) -> NDArray[np.number]:
        return np.ndarray(len(data) - np.dtype(kind).itemsize + 1, kind, data, strides=1)

    counts, points = unaligned_view("<u4"), unaligned_view("<c16")
    ring_at = np.empty_like(ends)
    ring_at[order] = ends - _POINT_BYTES * (lengths[order] + 1)
    counts[ring_at - _COUNT_BYTES] = lengths + 1
    shape_at = (ends - sizes)[first]
    for at, kind, members in (
        (ring_at[order[shells]] - _COUNT_BYTES - _HEADER_BYTES, _POLYGON, np.diff(shells, append=len(order))),
        (shape_at, _MULTIPOLYGON, np.add.reduceat(is_shell, first, dtype=np.intp)),
    ):
        data[at], counts[at + 1], counts[at + 1 + _COUNT_BYTES] = _LITTLE_ENDIAN, kind, members
    places = np.empty(rings.starts[-1], complex)
    places.real, places.imag = grid.to_map(rings.corners.column, rings.corners.row)
    ring_offsets = np.repeat(ring_at - _POINT_BYTES * starts, lengths)
    points[ring_offsets + np.arange(0, _POINT_BYTES * len(places), _POINT_BYTES)] = places
    points[ring_at + _POINT_BYTES * lengths] = places[starts]
    return [shape.tobytes() for shape in np.split(data, shape_at[1:])]


def _shells_around(rings: Rings, cells: IntArray, boxes: tuple[IntArray, ...]) -> IntArray:
    """For a shell, itself. For a hole, the smallest of its owner's shells that lies around it."""
    around, region = np.arange(len(cells)), rings.region.astype(np.int64)
    holes = np.flatnonzero(cells < 0)
    if not len(holes):
        return around
    shells = np.flatnonzero(cells >= 8)  # no smaller one has room for a hole
    shells = shells[np.lexsort((-cells[shells], region[shells]))]

    # An owner's largest shell needs no test: it is the answer where no smaller one is.
    is_largest = np.diff(region[shells], prepend=-1) != 0
    largest, shells = shells[is_largest], shells[~is_largest]
    around[holes] = largest[np.searchsorted(region[largest], region[holes])]

    # Rings come in order of owner and top row, so the holes within a shell's rows lie together.
    top, left, bottom, right = boxes
    start, stop = (
        np.searchsorted(region[holes] << 32 | top[holes], region[shells] << 32 | row[shells])
        for row in (top + 1, bottom)
    )
    shell, hole = np.repeat(shells, stop - start), holes[expand_ranges(start, stop - start)]
    possible = (left[hole] >= left[shell]) & (right[hole] <= right[shell]) & (cells[shell] > -cells[hole])
    hole, shell = hole[possible], shell[possible]
    if not len(hole):
        return around
    candidates, which = np.unique(shell, return_inverse=True)
    areas = shapely.polygons(rings.select(candidates).lines(_UNIT_GRID))
    shapely.prepare(areas)
    x, y = rings.points_inside(_UNIT_GRID)
    fits = shapely.contains_xy(areas[which], x[hole], y[hole])
    enclosed, smallest = np.unique(hole[fits][::-1], return_index=True)
    around[enclosed] = shell[fits][::-1][smallest]
    return around


def overview_polygons(corners: Corners, grid: Grid) -> dict[int, BaseGeometry]:
    """Each region's rough outline, from every eighth row and column. One that falls between them has none."""
    row, column = (
        np.minimum((at + _OVERVIEW_STEP_CELLS // 2) // _OVERVIEW_STEP_CELLS * _OVERVIEW_STEP_CELLS, limit)
        for at, limit in ((corners.row, grid.rows), (corners.column, grid.columns))
    )
    shapes = polygonize(sum_corners([corners._replace(row=row, column=column)]), grid)
    smooth = shapely.simplify(list(shapes.values()), _OVERVIEW_STEP_CELLS * min(grid.cell_x, grid.cell_y))
    return dict(zip(shapes, smooth, strict=True))
