"""Growing a window around a site until what it says no longer depends on its edge."""

import math
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np
import shapely

from ..base.progress import Progress
from ..model.terrain import Ending
from .cells import Heights, Window
from .criteria import Criteria
from .dem import Dem
from .units import cell_size_ft
from .vicinity import Trace, Vicinity, study
from .watersheds import Watershed
from .workers import Tiling, read_all

FIRST_MARGIN_FT = 500.0
MOST_CELLS = 36_000_000  # about 700 MB
# Overflow that has fallen this far is taken not to back up over the outlet that it came from.
OVERFLOW_FALL_FT = 30.0
_TOP, _LEFT, _BOTTOM, _RIGHT = _SIDES = range(4)

# The shapes of a layer, in the DEM's coordinates, for a window.
ShapesIn = Callable[[str, Window], Sequence[Any]]


@dataclass(frozen=True)
class Search:
    window: Window
    vicinity: Vicinity | None  # None where there is no data, or the site alone is over the limit
    open_edge: Any = None  # the window's sides beyond which the DEM goes on
    at_limit: bool = False  # the site's runoff or one of its watersheds runs past them


def search_around(
    dem: Dem,
    site: Any,
    disturbed: Any,
    shapes_in: ShapesIn,
    criteria: Criteria,
    limit_ft: float,
    progress: Progress,
) -> Search:
    """Each side that matters doubles its distance from the site, up to `limit_ft`."""
    core = dem.grid.window_over(site)
    cell_ft = min(cell_size_ft(dem.grid.part(core)))
    most = max(math.ceil(limit_ft / cell_ft), 2)
    margins = np.full(len(_SIDES), min(max(math.ceil(FIRST_MARGIN_FT / cell_ft), 8), most))

    def window_with(margins: Any) -> Window:
        return Window(*(core + margins * (-1, -1, 1, 1)).tolist()).overlap(dem.grid.whole)

    window = window_with(margins)
    if window.cells > MOST_CELLS:
        return Search(Window(core.top, core.left, core.top, core.left), None, at_limit=True)
    figures_before, done = None, 0.0
    while True:
        share = (1 - done) * max(window.cells / MOST_CELLS / 2, 0.1)
        grid = dem.grid.part(window)
        heights = read_all(dem.read, window, Tiling(), progress.part(done, done))
        gapped = _sides_with_gaps(heights)
        culverts, streams = shapes_in("culverts", window), shapes_in("trout_streams", window)
        found = study(
            heights, grid, site, disturbed, culverts, streams, criteria, progress.part(done, done + share)
        )
        done += share
        if found is None:
            return Search(window, None)

        edges = _open_edges(dem, window, found, gapped)
        needed, wanted = _sides_to_grow(found, edges, grid.cell_x + grid.cell_y)
        # A pond cut by the window may overflow into one that is not, so one wider window must agree.
        figures = [astuple(replace(one.depression, id=0, parent=0, outlet_cell=0)) for one in found.holding]
        if figures and figures != figures_before and not needed:
            wanted = set(edges)
        figures_before = figures

        for sides in (needed | wanted, needed):
            wider = np.minimum(margins * [1 + (side in sides) for side in _SIDES], most)
            if window_with(wider).cells <= MOST_CELLS:
                break
        else:
            wider = margins
        if window_with(wider) == window:
            return Search(
                window, found, shapely.union_all([line for line, _ in edges.values()]), bool(needed)
            )
        margins, window = wider, window_with(wider)


def _sides_with_gaps(heights: Heights) -> list[bool]:
    return [bool(np.isnan(line).any()) for line in (heights[0], heights[:, 0], heights[-1], heights[:, -1])]


def _open_edges(dem: Dem, window: Window, found: Vicinity, gapped: list[bool]) -> dict[int, tuple[Any, Any]]:
    """For each side beyond which the DEM goes on: its line, and that with any shore that may hang on it.

    No data that reaches a side may be a void that the window has cut, and not the DEM's edge.
    """
    (west, north), (east, south) = (dem.grid.to_map(*corner) for corner in (window[1::-1], window[:1:-1]))
    corners = [(east, north), (west, north), (west, south), (east, south), (east, north)]
    box = shapely.box(west, south, east, north)
    gaps = shapely.get_parts(box.buffer(-dem.grid.cell_x / 100).difference(found.survey.coverage))
    edges = {}
    for side in _SIDES:
        if window[side] != dem.grid.whole[side]:
            line = shapely.LineString(corners[side : side + 2])
            cut = gaps[shapely.dwithin(gaps, line, dem.grid.cell_x / 2)] if gapped[side] else []
            edges[side] = (line, shapely.GeometryCollection([line, *cut]))
    return edges


def _sides_to_grow(
    found: Vicinity, edges: dict[int, tuple[Any, Any]], reach: float
) -> tuple[set[int], set[int]]:
    """The sides on which the answer plainly depends, and those beyond which it might yet change."""

    def sides_near(shapes: list[Any]) -> set[int]:
        return {
            side for side, (_, edge) in edges.items() if shapely.dwithin(edge, shapes or [None], reach).any()
        }

    def exits(traces: list[Trace]) -> list[Any]:
        return [shapely.Point(trace.points[-1]) for trace in traces if trace.ending == Ending.LEAVES_DEM]

    def cut(watersheds: list[Watershed]) -> list[Any]:
        return [one.shape for one in watersheds if one.at_edge]

    high = [trace for one, trace in found.overflow if trace.last_ft > one.depression.invert_ft]
    near = [
        trace for one, trace in found.overflow if trace.last_ft > one.depression.outlet_ft - OVERFLOW_FALL_FT
    ]
    needed = sides_near(exits(found.runoff + high) + cut(found.holding))
    return needed, sides_near(exits(near) + cut(found.receiving))
