"""From heights to closed watersheds with their shapes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from ..base.progress import Progress
from .cells import Grid, Integers
from .closure import OPEN, Depression, find_closed
from .criteria import Criteria
from .flooding import Flood, Ground
from .nesting import nest
from .outlines import polygons
from .ponds import measure_ponds
from .runs import Corners, Runs, all_runs, corners_of, summed
from .survey import Survey
from .workers import Shelf, Tiling, in_threads

ROAD_REACH_FT = 33.0  # from a centre line: half of a 66 ft right of way


@dataclass(frozen=True)
class Watershed:
    """Shapes are in the grid's coordinates."""

    depression: Depression
    shape: Any
    inundation: Any
    outlet: Any
    at_edge: bool
    has_void: bool


class Watersheds:
    def __init__(
        self, ground: Ground, criteria: Criteria, tiling: Tiling, shelf: Shelf, progress: Progress
    ) -> None:
        self.flood = Flood(ground, criteria.least_depth_ft, tiling, shelf, progress.part(0, 0.7))
        self.nesting = nest(self.flood.graph)
        self._ponds = measure_ponds(self.flood, self.nesting, progress.part(0.7, 1))
        self.closure = find_closed(
            self.nesting, self.flood.graph.cells, self._ponds, ground.cell_sqft, criteria
        )

    def outlined(
        self, grid: Grid, survey: Survey, progress: Progress, only: list[int] | None = None
    ) -> Iterator[list[Watershed]]:
        """A few at a time, from north to south. `only` limits them to these ids and their relatives."""
        voids = shapely.STRtree(survey.void_shapes)
        shapely.prepare(survey.edge)

        def outline(batch: tuple[Runs, Runs]) -> list[dict[int, Any]]:
            return [polygons(self._with_nested(corners_of(runs)), grid) for runs in batch]

        for lands, ponds in in_threads(outline, self._batches(only, progress), self.flood.tiling.threads):
            shapes = np.array(list(lands.values()), object)
            at_edge = near_edge(shapes, survey.edge, grid)
            has_void = np.isin(np.arange(len(shapes)), voids.query(shapes, "intersects")[0])
            found = [self.closure.closed[number - 1] for number in lands]
            yield [
                Watershed(one, shape, ponds[one.id], _centre(one.outlet_cell, grid), bool(edge), bool(void))
                for one, shape, edge, void in zip(found, shapes, at_edge, has_void, strict=True)
            ]

    def _batches(self, only: list[int] | None, progress: Progress) -> Iterator[tuple[Runs, Runs]]:
        """The runs of land and of water of whole families of watersheds, once their last row is passed."""
        closure, whole, tiling = self.closure, self.flood.ground.whole, self.flood.tiling
        family = closure.outermost
        wanted = np.isin(family, family if only is None else family[only]) * np.arange(
            len(family), dtype=np.int32
        )
        names = {"land": wanted[closure.drains_to], "water": wanted[closure.pond_in]}
        last_row = np.zeros(len(family), np.int32)
        np.maximum.at(last_row, family[closure.drains_to], self._ponds.last_row)
        last_row = last_row[family]

        waiting: dict[str, list[Runs]] = {"land": [], "water": []}
        new_runs = 0
        for band in self._ponds.bands:
            progress.step(band.top / whole.bottom, "Drawing watersheds")
            for kind, parts in waiting.items():
                parts.append(Runs(*self.flood.shelf.get((kind, band))).renamed(names[kind]))
                new_runs += len(parts[-1].owner)
            if band.right < whole.right or (new_runs < tiling.outline_runs and band.bottom < whole.bottom):
                continue
            ready, new_runs = [], 0
            for parts in waiting.values():
                runs = all_runs(parts)
                passed = last_row[runs.owner] < band.bottom
                ready.append(runs.only(np.flatnonzero(passed)))
                parts[:] = [runs.only(np.flatnonzero(~passed))]
            if len(ready[0].owner):
                yield ready[0], ready[1]

    def _with_nested(self, own: Corners) -> Corners:
        """Add to each watershed all that is nested in it, from the innermost out."""
        parents = self.closure.parents
        ids = np.unique(own.owner)
        depth, ancestor = np.zeros(len(parents), np.int32), parents[ids]
        while (ancestor != OPEN).any():
            depth[ids] += ancestor != OPEN
            ancestor = parents[ancestor]
        own_depth: Integers = depth[own.owner]
        layers = [own.only(np.flatnonzero(own_depth == depth.max()))]
        for level in reversed(range(depth.max())):
            inner = layers[-1]._replace(owner=parents[layers[-1].owner])
            layers.append(summed([inner, own.only(np.flatnonzero(own_depth == level))]))
        every = Corners(*map(np.concatenate, zip(*layers, strict=True)))
        return every.only(np.argsort(every.owner, kind="stable"))


def near_edge(shapes: Any, edge: Any, grid: Grid) -> Any:
    """Whether each shape comes within a cell of the edge. The outermost cells themselves drain off it."""
    reach = 1.01 * float(np.hypot(grid.cell_x, grid.cell_y))
    near = shapely.intersects(
        edge, shapely.box(*(shapely.bounds(shapes) + reach * np.array([-1, -1, 1, 1])).T)
    )
    near[near] = shapely.dwithin(edge, shapes[near], reach)
    return near


def on_roads(outlets: list[Any], roads: list[Any], grid: Grid, cell_ft: tuple[float, float]) -> list[bool]:
    """Whether each outlet is on a road, given as a centre line or as an area, to within a cell."""
    is_line = shapely.get_dimensions(np.array(roads, object)) < 2
    reach = max(grid.cell_x, grid.cell_y) + is_line * ROAD_REACH_FT * grid.cell_x / cell_ft[0]
    hit = shapely.STRtree(outlets).query(np.array(roads, object), "dwithin", reach)[1] if roads else []
    return list(np.isin(np.arange(len(outlets)), hit).tolist())


def _centre(cell: int, grid: Grid) -> Any:
    row, column = divmod(cell, grid.columns)
    return shapely.Point(grid.to_map(column + 0.5, row + 0.5))
