"""From heights to closed watersheds with their shapes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from shapely import MultiPolygon, Point
from shapely.geometry.base import BaseGeometry

from ...base.arrays import BoolArray, GeometryArray, IntArray
from ...base.progress import Progress
from ..array_cache import ArrayCache
from ..criteria import WatershedCriteria
from ..grid import CellSize, Grid
from ..nodata.coverage import DataCoverage
from ..regions.polygons import RegionWkb, overview_polygons, polygonize_to_wkb
from ..tiling import Tiling, map_in_threads
from .basin_map import BasinMap, FlowSurface
from .closure import OPEN, ClosedDepression, find_closed_depressions
from .hierarchy import build_depression_tree
from .storage import measure_storage
from .watershed_regions import WatershedRegions

_ROAD_REACH_FT = 33.0  # from a centerline: half of a 66 ft right of way


@dataclass(frozen=True)
class Watershed:
    """A closed watershed with its shapes, in the grid's coordinates."""

    depression: ClosedDepression
    shape_wkb: bytes
    inundation_wkb: bytes
    outlet: Point
    at_edge: bool
    has_void: bool
    # Rough outlines of catchment and pond, if asked for. None for a nested or a tiny one.
    overview_shapes: tuple[BaseGeometry | None, ...] = ()

    @cached_property
    def shape(self) -> MultiPolygon:
        return shapely.from_wkb(self.shape_wkb)

    @cached_property
    def inundation(self) -> MultiPolygon:
        return shapely.from_wkb(self.inundation_wkb)


class WatershedFinder:
    """Finds every closed depression of a surface, in two passes over it."""

    def __init__(
        self,
        ground: FlowSurface,
        criteria: WatershedCriteria,
        tiling: Tiling,
        cache: ArrayCache,
        progress: Progress,
    ) -> None:
        self.basin_map = BasinMap(ground, criteria.min_depth_ft, tiling, cache, progress.part(0, 0.7))
        self.tree = build_depression_tree(self.basin_map.graph)
        self._storage = measure_storage(self.basin_map, self.tree, progress.part(0.7, 1))
        self.closure = find_closed_depressions(self.tree, self._storage, criteria)

    def delineate(
        self,
        grid: Grid,
        coverage: DataCoverage,
        progress: Progress,
        only: list[int] | None = None,
        with_overview: bool = False,
    ) -> Iterator[list[Watershed]]:
        """Yield the watersheds with their shapes, a few at a time: all, or `only` those ids' families."""
        voids = shapely.STRtree(coverage.void_shapes)
        shapely.prepare(coverage.edge)
        regions = WatershedRegions(self.basin_map, self._storage, self.closure, only)
        is_outermost = self.closure.parents == OPEN

        def outline(both: list[IntArray]) -> tuple[list[dict[int, RegionWkb]], list[dict[int, BaseGeometry]]]:
            kinds = [regions.packing.unpack(packed) for packed in both]
            exact = [polygonize_to_wkb(corners, grid) for corners in kinds]
            if not with_overview:
                return exact, []
            outer = (corners.select(np.flatnonzero(is_outermost[corners.region])) for corners in kinds)
            return exact, [overview_polygons(corners, grid) for corners in outer]

        batches = map_in_threads(outline, regions.batches(progress), self.basin_map.tiling.threads)
        for (catchments, ponds), overviews in batches:
            at_edge, has_void = _meets_edge_and_voids(list(catchments.values()), coverage.edge, voids, grid)
            depressions = [self.closure.closed[number - 1] for number in catchments]
            row, column = np.divmod([depression.outlet_cell for depression in depressions], grid.columns)
            outlets = shapely.points(*grid.to_map(column + 0.5, row + 0.5))
            rows = zip(catchments, depressions, outlets, at_edge.tolist(), has_void.tolist(), strict=True)
            batch = []
            for number, depression, outlet, edge, void in rows:
                land, water = catchments[number].wkb, ponds[number].wkb
                rough = tuple(kind.get(number) for kind in overviews)
                batch.append(Watershed(depression, land, water, outlet, edge, void, rough))
            yield batch


def _meets_edge_and_voids(
    catchments: list[RegionWkb], edge: BaseGeometry, voids: shapely.STRtree, grid: Grid
) -> tuple[BoolArray, BoolArray]:
    """Whether each catchment reaches the edge of the data, and whether it meets a void."""
    # Most are far from both, as their boxes show, and are never parsed.
    boxes = shapely.box(*np.array([catchment.bounds for catchment in catchments]).T)
    near = np.union1d(np.flatnonzero(_is_near_edge(boxes, edge, grid)), voids.query(boxes)[0])
    shapes = shapely.from_wkb(np.array([catchment.wkb for catchment in catchments], object)[near])
    at_edge, has_void = np.zeros((2, len(boxes)), bool)
    at_edge[near] = _is_near_edge(shapes, edge, grid)
    has_void[near[voids.query(shapes, "intersects")[0]]] = True
    return at_edge, has_void


def _is_near_edge(shapes: GeometryArray, edge: BaseGeometry, grid: Grid) -> BoolArray:
    """Whether each shape comes within a cell of the edge. The outermost cells themselves drain off it."""
    reach = 1.01 * float(np.hypot(grid.cell_x, grid.cell_y))
    boxes = shapely.box(*(shapely.bounds(shapes) + reach * np.array([-1, -1, 1, 1])).T)
    near = shapely.intersects(edge, boxes)
    near[near] = shapely.dwithin(edge, shapes[near], reach)
    return near


class RoadIndex:
    """An index of roads, mapped as centerlines or as areas."""

    def __init__(self, roads: list[BaseGeometry], grid: Grid, cell_ft: CellSize) -> None:
        self._tree = shapely.STRtree(roads)
        is_line = shapely.get_dimensions(self._tree.geometries) < 2
        beside = np.where(is_line, _ROAD_REACH_FT, 0) * grid.cell_x / cell_ft[0]
        self._reach = max(grid.cell_x, grid.cell_y) + beside

    def are_on_road(self, outlets: list[Point]) -> list[bool]:
        """Whether each outlet is on a road, to within a cell."""
        points = np.array(outlets, object)
        outlet, road = self._tree.query(points, "dwithin", self._reach.max(initial=0))
        hit = shapely.dwithin(points[outlet], self._tree.geometries[road], self._reach[road])
        return list(np.isin(np.arange(len(points)), outlet[hit]).tolist())
