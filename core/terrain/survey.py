"""A first look at a DEM: where it has data, where it has voids, and how fine it is."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import shapely

from ..base.progress import SILENT, Progress
from ..gis.grid import FEET_PER_METRE, whole_sqft
from ..model.notes import Note
from .array_cache import ArrayCache, Arrays
from .cells import Grid, Heights, Reader, Window
from .outlines import polygons, trace
from .runs import Corners, corners_of, runs_in, summed
from .seams import WIDEST_CELLS, Seams
from .voids import INTERPOLATED_UP_TO_FT, Voids
from .workers import Tiling

COARSE_CELL_FT = 15.0  # a 2,000 sq ft pond is then under nine cells
_LEAST_PIECE_CELLS = 1000
_STEP_SAMPLE = 4096
_LEAST_LEVELS = 3  # fewer could be whole numbers by design
_Look = Callable[[Window], Arrays]


@dataclass(frozen=True)
class Survey:
    """Shapes are in the grid's coordinates."""

    coverage: Any  # the cells with data
    edge: Any  # lines along which water leaves
    voids: Voids
    void_shapes: Any
    notes: tuple[Note, ...]


def survey(
    read: Reader,
    grid: Grid,
    cell_ft: tuple[float, float],
    tiling: Tiling,
    progress: Progress = SILENT,
    shelf: ArrayCache | None = None,
) -> Survey | None:
    """None where there is no data at all. A seam between tiles is mended, and counts as a void."""

    def each(name: str, look: _Look, bands: list[Window], words: str, part: Progress) -> Iterator[Arrays]:
        return tiling.map_bands(shelf.once(name, look) if shelf else look, bands, part, words)

    def surveyed(name: str, read: Reader, part: Progress) -> Survey | None:
        looks = each(name, partial(_look, read), tiling.bands(grid.whole), "Looking for voids", part)
        return _survey(looks, read, grid, cell_ft, tiling)

    first = surveyed("survey", read, progress.part(0, 0.5))
    if first is None:
        return None
    cell_area = grid.cell_x * grid.cell_y
    if first.coverage.area + shapely.area(first.void_shapes).sum() > (grid.whole.cells - 1) * cell_area:
        return first
    seams = Seams(read, first.voids.read, grid.whole)

    def look(band: Window) -> Corners:
        return corners_of(runs_in(seams.find(band)[0], band))

    bands = _beside_the_edge(tiling.bands(grid.whole), first, grid)
    parts = [
        Corners(*its) for its in each("seams", look, bands, "Looking for seams", progress.part(0.5, 0.7))
    ]
    if not parts or not len((found := summed(parts)).owner):
        return first
    mended = surveyed("mended", seams.read, progress.part(0.7, 1)) or first
    shape = polygons(found, grid)[1]
    text = (
        f"The DEM has seams between its tiles, up to {WIDEST_CELLS} cells wide, of "
        f"{whole_sqft(shape.area / cell_area * cell_ft[0] * cell_ft[1]):,} sq ft in all. Each was bridged "
        "with a straight slope."
    )
    voids = np.append(mended.void_shapes, shapely.get_parts(shape))
    return replace(mended, void_shapes=voids, notes=(*mended.notes, Note(text, prominent=True)))


def _beside_the_edge(bands: list[Window], surveyed: Survey, grid: Grid) -> list[Window]:
    """Those that may hold a seam: they lack data, other than in voids, near where there is some."""
    top, left, bottom, right = np.array([band.grown(2 * WIDEST_CELLS) for band in bands]).T
    near = shapely.box(*grid.to_map(left, bottom), *grid.to_map(right, top))
    shapely.prepare(surveyed.edge)
    return list(compress(bands, shapely.intersects(surveyed.edge, near)))


def _look(read: Reader, band: Window) -> Arrays:
    """The corners of the cells with data, and a sample of their heights."""
    heights = read(band)
    sample = heights.flat[:: max(heights.size // _STEP_SAMPLE, 1) | 1]
    return *corners_of(runs_in(~np.isnan(heights), band)), sample[~np.isnan(sample)]


def _survey(
    looks: Iterator[Arrays], read: Reader, grid: Grid, cell_ft: tuple[float, float], tiling: Tiling
) -> Survey | None:
    parts, levels = [], np.empty(0, np.float32)
    for *corners, sample in looks:
        parts.append(Corners(*corners))
        if len(levels) < _STEP_SAMPLE:
            levels = np.union1d(levels, sample)
    known = summed(parts)
    if not len(known.owner):
        return None

    # Uncut, a hole is a patch of no data that does not reach the edge even corner to corner.
    rings = trace(known, simple=False)
    is_hole = rings.cells() < 0
    holes = [rings.ring(index) for index in np.flatnonzero(is_hole).tolist()]
    outlines = [
        hole._replace(owner=np.full_like(hole.owner, number), weight=-hole.weight)
        for number, hole in enumerate(holes)
    ]
    voids = Voids(read, outlines, cell_ft, tiling)
    void_shapes = np.array(list(polygons(summed(outlines), grid).values()) if holes else [], object)
    on_island = shapely.STRtree(shapely.points(*rings.points_inside(grid))).query(void_shapes, "contains")[1]
    is_edge = ~is_hole
    is_edge[on_island] = False

    notes = _coarseness(levels, cell_ft)
    if holes:
        void_sqft = whole_sqft(-rings.cells()[is_hole].sum() * cell_ft[0] * cell_ft[1])
        filled = (
            f"Voids in the DEM ({len(holes):,}, of {void_sqft:,} sq ft in all) were filled: from the ground "
            f"around if up to {INTERPOLATED_UP_TO_FT:.0f} ft across, else level with their lowest shore."
        )
        notes.append(Note(filled, prominent=True))
    if (pieces := int((rings.cells()[is_edge] >= _LEAST_PIECE_CELLS).sum())) > 1:
        apart = (
            f"The DEM is in {pieces} pieces. Water leaves at each gap between them, which may hide a pond."
        )
        notes.append(Note(apart, prominent=True))
    edge = shapely.multilinestrings(rings.lines(grid)[is_edge])
    return Survey(polygons(known, grid)[1], edge, voids, void_shapes, tuple(notes))


def _coarseness(levels: Heights, cell_ft: tuple[float, float]) -> list[Note]:
    notes = []
    if max(cell_ft) > COARSE_CELL_FT:
        wide = f"The DEM's cells are {max(cell_ft):.0f} ft wide, and may hide small ponds and outlets."
        notes.append(Note(wide, prominent=True))
    for step_ft, unit in ((FEET_PER_METRE, "metres"), (1.0, "feet")):
        steps = levels / step_ft
        if len(levels) >= _LEAST_LEVELS and np.allclose(steps, steps.round(), rtol=0, atol=1e-3):
            whole = f"The DEM's heights are whole {unit}, so a depth may be out by {step_ft:.1f} ft."
            return [*notes, Note(whole, prominent=True)]
    return notes
