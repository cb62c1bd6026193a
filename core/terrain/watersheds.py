"""From heights to closed watersheds with their shapes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from ..base.arrays import IntArray
from ..base.progress import Progress
from .array_cache import ArrayCache
from .cells import Grid
from .closure import OPEN, Depression, find_closed
from .criteria import Criteria
from .families import Families
from .flooding import Flood, Ground
from .nesting import nest
from .outlines import Outline, outlines
from .overview import sketches
from .ponds import measure_ponds
from .survey import Survey
from .workers import Tiling, in_threads

ROAD_REACH_FT = 33.0  # from a centre line: half of a 66 ft right of way


@dataclass(frozen=True)
class Watershed:
    """Shapes are in the grid's coordinates."""

    depression: Depression
    shape_wkb: bytes
    inundation_wkb: bytes
    outlet: Any
    at_edge: bool
    has_void: bool
    sketches: tuple[Any, ...] = ()  # of land and pond, if asked for; None for a nested or a tiny one

    @cached_property
    def shape(self) -> Any:
        return shapely.from_wkb(self.shape_wkb)

    @cached_property
    def inundation(self) -> Any:
        return shapely.from_wkb(self.inundation_wkb)


class Watersheds:
    def __init__(
        self, ground: Ground, criteria: Criteria, tiling: Tiling, shelf: ArrayCache, progress: Progress
    ) -> None:
        self.flood = Flood(ground, criteria.least_depth_ft, tiling, shelf, progress.part(0, 0.7))
        self.nesting = nest(self.flood.graph)
        self._ponds = measure_ponds(self.flood, self.nesting, progress.part(0.7, 1))
        self.closure = find_closed(
            self.nesting, self.flood.graph.cells, self._ponds, ground.cell_sqft, criteria
        )

    def outlined(
        self,
        grid: Grid,
        survey: Survey,
        progress: Progress,
        only: list[int] | None = None,
        sketched: bool = False,
    ) -> Iterator[list[Watershed]]:
        """A few at a time. `only` limits them to these ids and their relatives."""
        voids = shapely.STRtree(survey.void_shapes)
        shapely.prepare(survey.edge)
        families = Families(self.flood, self._ponds, self.closure, only)
        is_outermost = self.closure.parents == OPEN

        def outline(batch: list[IntArray]) -> tuple[list[dict[int, Outline]], list[dict[int, Any]]]:
            both = [families.packing.unpacked(packed) for packed in batch]
            outer = (its.only(np.flatnonzero(is_outermost[its.owner])) for its in both if sketched)
            return [outlines(its, grid) for its in both], [sketches(its, grid) for its in outer]

        for (lands, ponds), rough in in_threads(
            outline, families.batches(progress), self.flood.tiling.threads
        ):
            # Most are far from both the edge and any void, as their boxes show.
            shapes = shapely.box(*np.array([land.bounds for land in lands.values()]).T)
            doubtful = np.union1d(
                np.flatnonzero(near_edge(shapes, survey.edge, grid)), voids.query(shapes)[0]
            )
            shapes[doubtful] = shapely.from_wkb(
                np.array([land.wkb for land in lands.values()], object)[doubtful]
            )
            at_edge, has_void = np.zeros((2, len(shapes)), bool)
            at_edge[doubtful] = near_edge(shapes[doubtful], survey.edge, grid)
            has_void[doubtful[voids.query(shapes[doubtful], "intersects")[0]]] = True
            found = [self.closure.closed[number - 1] for number in lands]
            row, column = np.divmod([one.outlet_cell for one in found], grid.columns)
            outlets = shapely.points(*grid.to_map(column + 0.5, row + 0.5))
            yield [
                Watershed(
                    one,
                    lands[one.id].wkb,
                    ponds[one.id].wkb,
                    outlet,
                    edge,
                    void,
                    tuple(kind.get(one.id) for kind in rough),
                )
                for one, outlet, edge, void in zip(
                    found, outlets, at_edge.tolist(), has_void.tolist(), strict=True
                )
            ]


def near_edge(shapes: Any, edge: Any, grid: Grid) -> Any:
    """Whether each shape comes within a cell of the edge. The outermost cells themselves drain off it."""
    reach = 1.01 * float(np.hypot(grid.cell_x, grid.cell_y))
    near = shapely.intersects(
        edge, shapely.box(*(shapely.bounds(shapes) + reach * np.array([-1, -1, 1, 1])).T)
    )
    near[near] = shapely.dwithin(edge, shapes[near], reach)
    return near


class Roads:
    """Centre lines or areas."""

    def __init__(self, roads: list[Any], grid: Grid, cell_ft: tuple[float, float]) -> None:
        self._tree = shapely.STRtree(roads)
        is_line = shapely.get_dimensions(self._tree.geometries) < 2
        self._reach = max(grid.cell_x, grid.cell_y) + is_line * ROAD_REACH_FT * grid.cell_x / cell_ft[0]

    def under(self, outlets: list[Any]) -> list[bool]:
        """Whether each outlet is on one, to within a cell."""
        points = np.array(outlets, object)
        outlet, road = self._tree.query(points, "dwithin", self._reach.max(initial=0))
        hit = shapely.dwithin(points[outlet], self._tree.geometries[road], self._reach[road])
        return list(np.isin(np.arange(len(points)), outlet[hit]).tolist())
