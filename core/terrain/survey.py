"""A first look at a DEM: where it has data, where it has voids, and how fine it is."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely

from ..base.progress import SILENT, Progress
from ..gis.grid import FEET_PER_METRE, whole_sqft
from ..model.notes import Note
from .cells import Grid, Heights, Reader, Window
from .outlines import polygons, trace
from .runs import Corners, corners_of, runs_in, summed
from .seams import WIDEST_CELLS, Seams
from .voids import INTERPOLATED_UP_TO_FT, Voids
from .workers import Tiling, in_threads

COARSE_CELL_FT = 15.0  # a 2,000 sq ft pond is then under nine cells
_LEAST_PIECE_CELLS = 1000
_STEP_SAMPLE = 4096
_LEAST_LEVELS = 3  # fewer could be whole numbers by design


@dataclass(frozen=True)
class Survey:
    """Shapes are in the grid's coordinates."""

    coverage: Any  # the cells with data
    edge: Any  # lines along which water leaves
    voids: Voids
    void_shapes: Any
    notes: tuple[Note, ...]


def survey(
    read: Reader, grid: Grid, cell_ft: tuple[float, float], tiling: Tiling, progress: Progress = SILENT
) -> Survey | None:
    """None where there is no data at all. A seam between tiles is mended, and counts as a void."""
    first = _survey(read, grid, cell_ft, tiling, progress.part(0, 0.5))
    if first is None:
        return None
    cell_area = grid.cell_x * grid.cell_y
    if first.coverage.area + shapely.area(first.void_shapes).sum() > (grid.whole.cells - 1) * cell_area:
        return first
    seams = Seams(read, first.voids.read, grid.whole)

    def look(band: Window) -> Corners:
        return corners_of(runs_in(seams.find(band)[0], band))

    bands, parts = tiling.bands(grid.whole), []
    for done, corners in enumerate(in_threads(look, bands, tiling.threads)):
        progress.step(0.5 + 0.2 * done / len(bands), "Looking for seams")
        parts.append(corners)
    if not len((found := summed(parts)).owner):
        return first
    mended = _survey(seams.read, grid, cell_ft, tiling, progress.part(0.7, 1)) or first
    shape = polygons(found, grid)[1]
    text = (
        f"The DEM has seams between its tiles, up to {WIDEST_CELLS} cells wide, of "
        f"{whole_sqft(shape.area / cell_area * cell_ft[0] * cell_ft[1]):,} sq ft in all. Each was bridged "
        "with a straight slope."
    )
    voids = np.append(mended.void_shapes, shapely.get_parts(shape))
    return replace(mended, void_shapes=voids, notes=(*mended.notes, Note(text, prominent=True)))


def _survey(
    read: Reader, grid: Grid, cell_ft: tuple[float, float], tiling: Tiling, progress: Progress
) -> Survey | None:

    def look(band: Window) -> tuple[Corners, Heights]:
        heights = read(band)
        known = ~np.isnan(heights)
        sample = heights.ravel()[:: max(heights.size // _STEP_SAMPLE, 1) | 1]
        return corners_of(runs_in(known, band)), sample[~np.isnan(sample)]

    bands = tiling.bands(grid.whole)
    parts, levels = [], np.empty(0, np.float32)
    for done, (corners, sample) in enumerate(in_threads(look, bands, tiling.threads)):
        progress.step(done / len(bands), "Looking for voids")
        parts.append(corners)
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
