"""The way that water runs at any angle over smoothed ground. Points are x + iy, in county feet."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely
from scipy import ndimage, sparse
from shapely.geometry.base import BaseGeometry

from ...base.arrays import BoolArray, ComplexArray, FloatArray, IntArray
from ...base.graphs import find_roots
from ...gis.projection import transform_shapes
from ...gis.shapes import padded_bounds
from ...gis.units import COUNTY_CRS
from ..depressions.basin_map import fill_depressions
from ..elevation.dem import Dem
from ..elevation.sampling import cell_coverage, heights_at
from ..grid import NEIGHBORS, Grid, Heights
from .finished_grade import steepest_receivers

_SLOPE_SMOOTHING_FT, _FLOW_SMOOTHING_FT = 2.0, 6.0
_HOLLOW_DEPTH_FT = 1.0
_STORM_RUNOFF_FT = 1.5 / 12  # about the 2-year storm's, off bare ground
_PLASTIC_NUMBER = 1.324717957244746  # whose powers spread points evenly, in no rows that water could follow


class Step(NamedTuple):
    """One move of the drops that are still running. Clear `goes_on` to stop some."""

    drops: IntArray
    start: ComplexArray
    end: ComplexArray
    cell: IntArray  # of the start
    goes_on: BoolArray


class Frame(NamedTuple):
    """Axes that belong to the work, so that a turned or moved plan meets the same cells and drops."""

    center: complex
    turn: complex

    @classmethod
    def of(cls, work: BaseGeometry, ground: Dem) -> "Frame":
        """From its centroid, along the longest side of its hull: of equal sides, the highest."""
        corners = shapely.get_coordinates(work.convex_hull.simplify(0.01)) @ (1, 1j)
        sides, middles = np.diff(corners), (corners[1:] + corners[:-1]) / 2
        heights = np.nan_to_num(heights_at(ground, middles.real, middles.imag))
        side = sides[np.where(abs(sides) > abs(sides).max() - 0.01, heights, -np.inf).argmax()]
        return cls(complex(*work.centroid.coords[0]), side / abs(side))

    def to_own(self, x: FloatArray, y: FloatArray) -> tuple[FloatArray, FloatArray]:
        points = (x + 1j * y - self.center) / self.turn
        return points.real, points.imag

    def to_county(self, x: FloatArray, y: FloatArray) -> tuple[FloatArray, FloatArray]:
        points = self.center + self.turn * (x + 1j * y)
        return points.real, points.imag


class FlowField:
    """The ground around the work, from the first surface that has each place.

    Pits are full, and spill. Water stops at the edge, and at the bottom of a hollow that holds a storm.
    Its grid lies in the frame.
    """

    def __init__(
        self, surfaces: Sequence[Dem], around: BaseGeometry, frame: Frame, finest_ft: float, cells: int
    ) -> None:
        self.around, self.frame, own = around, frame, transform_shapes(around, frame.to_own)
        self.cell_ft = cell = max(finest_ft, math.sqrt(max(around.area, own.envelope.area / 4) / cells))
        west, south, east, north = (round(edge / cell) for edge in padded_bounds(own, 4 * cell))
        rows, columns = north - south, east - west
        self.grid = Grid(west * cell, north * cell, cell, cell, rows, columns, COUNTY_CRS)
        self._corner = frame.center + frame.turn * complex(west, north) * cell
        is_read, heights = self.coverage(around) > 0.5, np.full((rows, columns), np.nan, np.float32)
        for surface in surfaces:
            wanted = is_read & np.isnan(heights)
            centers = self.centers(np.flatnonzero(wanted))
            heights[wanted] = heights_at(surface, centers.real, centers.imag)
        self.has_data = ~np.isnan(heights)
        nearest = ndimage.distance_transform_edt(~self.has_data, return_distances=False, return_indices=True)
        heights = ndimage.gaussian_filter(np.nan_to_num(heights[tuple(nearest)]), _SLOPE_SMOOTHING_FT / cell)
        drains = ~is_read
        filled = _fill(heights, drains)
        if len(bottoms := self._hollow_bottoms(heights, filled)):
            drains.flat[bottoms] = True
            filled = _fill(heights, drains)
        self.heights = np.maximum(heights, filled)
        self.gradient = self._gradient(self.heights)
        smooth = ndimage.gaussian_filter(self.heights, _FLOW_SMOOTHING_FT / cell)
        level = _fill(smooth, drains)
        self._receiver, outlet, cells_to_outlet = _route(level)
        self._level = level.ravel() + 1e-9 * cells_to_outlet
        downhill = np.where((level > smooth).ravel(), 0, -self._gradient(smooth))
        level_cells = np.flatnonzero(downhill == 0)
        downhill[level_cells] = self.centers(outlet[level_cells]) - self.centers(level_cells)
        self._stride = cell * np.exp(1j * np.angle(downhill))

    def coverage(self, shape: BaseGeometry) -> FloatArray:
        return cell_coverage(transform_shapes(shape, self.frame.to_own), self.grid)

    def centers(self, cells: IntArray) -> ComplexArray:
        row, column = np.divmod(cells, self.grid.columns)
        return self._corner + (column + 0.5 - 1j * (row + 0.5)) * (self.cell_ft * self.frame.turn)

    def cells(self, points: ComplexArray) -> IntArray:
        row, column = self._row_and_column(points)
        return np.asarray(row.astype(int) * self.grid.columns + column.astype(int))

    def sample(self, values: FloatArray, points: ComplexArray) -> FloatArray:
        """A grid's values between the centers of its cells."""
        places, found = np.subtract(self._row_and_column(points), 0.5), np.empty(len(points))
        if len(points):
            ndimage.map_coordinates(values, places, found, order=1, mode="nearest")
        return found

    def walk(self, points: ComplexArray) -> Iterator[Step]:
        """Move a drop from each point, a cell's width at a time, until it stops.

        Where the slope's own direction leads no lower, it goes cell by cell, so no drop can circle.
        """
        drops, cell = np.arange(len(points)), self.cells(points)
        goes_on = np.ones(len(points), bool)
        while (goes_on := goes_on & (self._receiver[cell] != cell)).any():
            drops, start, cell = drops[goes_on], points[goes_on], cell[goes_on]
            points = start + self._stride[cell]
            onto = self.cells(points)
            if len(stuck := ((onto != cell) & (self._level[onto] >= self._level[cell])).nonzero()[0]):
                onto[stuck] = self._receiver[cell[stuck]]
                points[stuck] = self.centers(onto[stuck])
            goes_on = np.ones(len(drops), bool)
            yield Step(drops, start, points, cell, goes_on)
            cell = onto

    def _row_and_column(self, points: ComplexArray) -> tuple[FloatArray, FloatArray]:
        places = (points - self._corner) * (1j / self.frame.turn / self.cell_ft)
        return places.real, places.imag

    def _gradient(self, heights: Heights) -> ComplexArray:
        south, east = np.gradient(heights, self.cell_ft)
        return np.asarray((east - 1j * south) * self.frame.turn).ravel()

    def _hollow_bottoms(self, heights: Heights, filled: Heights) -> IntArray:
        """The lowest cell of each depression with room for a storm's runoff from all that drains to it."""
        depth = np.maximum(filled - heights, 0).ravel()
        pools = ndimage.label(filled > heights, np.ones((3, 3)))[0].ravel()
        deep = np.unique(pools[depth >= _HOLLOW_DEPTH_FT])
        if not len(deep):
            return deep
        receiver, in_pool = _route(filled)[0], np.flatnonzero(np.isin(pools, deep))
        receiver[in_pool] = in_pool
        catchment = np.bincount(pools[find_roots(receiver)], minlength=pools.max() + 1)[deep]
        holding = deep[np.bincount(pools, depth)[deep] >= _STORM_RUNOFF_FT * catchment]
        deepest_first = in_pool[np.argsort(-depth[in_pool], kind="stable")]
        bottoms = deepest_first[np.unique(pools[deepest_first], return_index=True)[1]]
        return np.asarray(bottoms[np.isin(deep, holding)])


def scatter(area: BaseGeometry, each_sqft: float, turn: complex = 1) -> ComplexArray:
    """Points spread evenly over an area, one for so many square feet. Its first few are spread evenly too."""
    corners = shapely.get_coordinates(area) @ (1, 1j)
    center = complex(*area.centroid.coords[0])
    side = 2 * np.abs(corners - center).max() * turn
    count = np.arange(math.ceil(abs(side) ** 2 / each_sqft))
    across, up = ((0.5 + count / _PLASTIC_NUMBER**power) % 1 - 0.5 for power in (1, 2))
    points = center + side * (across + 1j * up)
    return np.asarray(points[shapely.contains_xy(area, points.real, points.imag)])


def _fill(heights: Heights, drains: BoolArray) -> Heights:
    """The heights with every depression full, and no bottom to the drains."""
    return np.where(drains, -np.inf, fill_depressions(np.where(drains, np.nan, heights)))


def _route(level: Heights) -> tuple[IntArray, IntArray, FloatArray]:
    """The cell that each drains to, the one that it heads for, and on a flat how far off that outlet is."""
    with np.errstate(invalid="ignore"):
        receiver, heights = steepest_receivers(level), level.ravel()
    is_flat = (receiver == np.arange(level.size)) & np.isfinite(heights)
    outlet, distance = receiver.copy(), np.zeros(level.size)
    if len(flat := np.flatnonzero(is_flat)):
        beside = flat[:, None] + np.array(NEIGHBORS) @ (level.shape[1], 1)
        own, way = np.nonzero(heights[beside] == heights[flat, None])
        links = (np.hypot(*np.transpose(NEIGHBORS))[way], (beside[own, way], flat[own]))
        outlets = np.unique(links[1][0][~is_flat[links[1][0]]])
        graph = sparse.csr_matrix(links, (level.size, level.size))
        away, before, source = sparse.csgraph.dijkstra(
            graph, indices=outlets, min_only=True, return_predecessors=True
        )
        flat = flat[before[flat] >= 0]
        receiver[flat], outlet[flat], distance[flat] = before[flat], source[flat], away[flat]
    return receiver, outlet, distance
