"""Growing a window around a site until the site's drainage no longer depends on the window's edge."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...base.arrays import IntArray
from ...base.progress import Progress
from ...model.terrain import PathEnding
from ..criteria import WatershedCriteria
from ..depressions.watersheds import Watershed
from ..elevation.dem import Dem
from ..elevation.units import cell_size_ft
from ..grid import Window
from ..tiling import Tiling, read_window
from .window_drainage import FlowPath, WindowDrainage, find_window_drainage

FIRST_MARGIN_FT = 500.0
MAX_WINDOW_CELLS = 36_000_000  # about 700 MB
_SIDES = range(4)  # top, left, bottom and right, as in a Window

# The shapes of a layer, in the DEM's coordinates, for a window.
_LayerReader = Callable[[str, Window], Sequence[BaseGeometry]]
_Edges = dict[int, tuple[BaseGeometry, BaseGeometry]]  # by side: its line, and that with any nodata it cuts


@dataclass(frozen=True)
class WindowSearch:
    """The last window that was read, and the drainage found in it."""

    window: Window
    drainage: WindowDrainage | None  # None where there is no data, or the site alone is over the limit
    open_edge: BaseGeometry | None = None  # the window's sides beyond which the DEM goes on
    at_limit: bool = False  # the site's runoff or one of its watersheds runs past them


def search_site_drainage(
    dem: Dem,
    site: BaseGeometry,
    disturbed: BaseGeometry,
    shapes_in: _LayerReader,
    criteria: WatershedCriteria,
    limit_ft: float,
    progress: Progress,
) -> WindowSearch:
    """Find a site's drainage, reading no more of the DEM than it depends on.

    Each side of the window that matters doubles its distance from the site, up to `limit_ft`. Shapes are in
    the DEM's coordinates.
    """
    site_window = dem.grid.window_over(site)
    cell_ft = min(cell_size_ft(dem.grid.subgrid(site_window)))
    max_margin = max(math.ceil(limit_ft / cell_ft), 2)
    margins = np.full(len(_SIDES), min(max(math.ceil(FIRST_MARGIN_FT / cell_ft), 8), max_margin))

    def window_with(margins: IntArray) -> Window:
        return Window(*(site_window + margins * (-1, -1, 1, 1)).tolist()).intersection(dem.grid.full_window)

    window = window_with(margins)
    if window.cells > MAX_WINDOW_CELLS:
        return WindowSearch(Window(*site_window[:2], *site_window[:2]), None, at_limit=True)
    previous_measures, done = None, 0.0
    while True:
        share = (1 - done) * max(window.cells / MAX_WINDOW_CELLS / 2, 0.1)
        grid = dem.grid.subgrid(window)
        heights = read_window(dem.read, window, Tiling(), progress.part(done, done))
        borders = heights[0], heights[:, 0], heights[-1], heights[:, -1]
        has_nodata = [np.isnan(line).any() for line in borders]
        culverts, streams = shapes_in("culverts", window), shapes_in("trout_streams", window)
        part = progress.part(done, done + share)
        drainage = find_window_drainage(heights, grid, site, disturbed, culverts, streams, criteria, part)
        done += share
        if drainage is None:
            return WindowSearch(window, None)

        edges = _open_edges(dem, window, drainage, has_nodata)
        needed, wanted = _sides_to_grow(drainage, edges, grid.cell_x + grid.cell_y)
        # A pond cut by the window may overflow into one that is not, so one wider window must agree.
        measures = [watershed.depression.figures for watershed in drainage.containing]
        if measures and measures != previous_measures and not needed:
            wanted = set(edges)
        previous_measures = measures

        for sides in (needed | wanted, needed):
            wider = np.minimum(margins * [2 if side in sides else 1 for side in _SIDES], max_margin)
            if window_with(wider).cells <= MAX_WINDOW_CELLS:
                break
        else:
            wider = margins
        if window_with(wider) == window:
            open_edge = shapely.union_all([line for line, _ in edges.values()])
            return WindowSearch(window, drainage, open_edge, bool(needed))
        margins, window = wider, window_with(wider)


def _open_edges(dem: Dem, window: Window, drainage: WindowDrainage, has_nodata: list[np.bool_]) -> _Edges:
    """For each side beyond which the DEM goes on: its line, and that with any shore that may hang on it.

    Nodata that reaches a side may be a void that the window has cut, and not the DEM's edge.
    """
    (west, north), (east, south) = (dem.grid.to_map(*corner) for corner in (window[1::-1], window[:1:-1]))
    corners = [(east, north), (west, north), (west, south), (east, south), (east, north)]
    box = shapely.box(west, south, east, north)
    gaps = shapely.get_parts(box.buffer(-dem.grid.cell_x / 100).difference(drainage.coverage.footprint))
    edges = {}
    for side in _SIDES:
        if window[side] != dem.grid.full_window[side]:
            line = shapely.LineString(corners[side : side + 2])
            cut = gaps[shapely.dwithin(gaps, line, dem.grid.cell_x / 2)] if has_nodata[side] else []
            edges[side] = (line, shapely.GeometryCollection([line, *cut]))
    return edges


def _sides_to_grow(drainage: WindowDrainage, edges: _Edges, reach: float) -> tuple[set[int], set[int]]:
    """The sides on which the answer plainly depends, and those beyond which it might yet change."""

    def sides_near(shapes: list[BaseGeometry]) -> set[int]:
        return {side for side in edges if shapely.dwithin(edges[side][1], shapes or [None], reach).any()}

    def exits(paths: list[FlowPath]) -> list[BaseGeometry]:
        return [shapely.Point(path.points[-1]) for path in paths if path.ending == PathEnding.LEAVES_DEM]

    def truncated(watersheds: list[Watershed]) -> list[BaseGeometry]:
        return [watershed.shape for watershed in watersheds if watershed.at_edge]

    high = [path for source, path in drainage.overflow if path.end_level_ft > source.depression.invert_ft]
    needed = sides_near(exits(drainage.flow_paths + high) + truncated(drainage.containing))
    return needed, sides_near(exits(drainage.overflow_that_may_back_up) + truncated(drainage.receiving))
