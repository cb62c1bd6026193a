"""A first scan of a DEM: where it has data, where it has voids and seams, and how fine it is."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

import numpy as np
import shapely
from shapely import MultiLineString, MultiPolygon

from ...base.arrays import GeometryArray
from ...base.progress import SILENT, Progress
from ...gis.units import FEET_PER_METER, whole_sqft
from ...model.notes import Note
from ..array_cache import ArrayCache, Arrays
from ..grid import CellSize, Grid, HeightReader, Heights, Window
from ..regions.polygons import build_rings, polygonize
from ..regions.runs import Corners, encode_runs, runs_to_corners, sum_corners
from ..tiling import Tiling
from .seams import MAX_SEAM_WIDTH_CELLS, SeamBridger
from .voids import INTERPOLATED_UP_TO_FT, VoidFiller

_COARSE_CELL_FT = 15.0  # a 2,000 sq ft pond is then under nine cells
_MIN_PIECE_CELLS = 1000
_HEIGHT_SAMPLE_SIZE = 4096
_MIN_DISTINCT_HEIGHTS = 3  # fewer could be whole numbers by design
_BandScan = Callable[[Window], Arrays]


@dataclass(frozen=True)
class DataCoverage:
    """Where a DEM has data, edges and voids. Shapes are in the grid's coordinates."""

    footprint: MultiPolygon  # the cells with data
    edge: MultiLineString  # lines along which water leaves
    voids: VoidFiller
    void_shapes: GeometryArray
    notes: tuple[Note, ...]


def scan_coverage(
    read: HeightReader,
    grid: Grid,
    cell_ft: CellSize,
    tiling: Tiling,
    progress: Progress = SILENT,
    cache: ArrayCache | None = None,
) -> DataCoverage | None:
    """Scan a DEM for nodata. None if it has no data. A seam between tiles is bridged, as a void is."""
    all_bands = tiling.bands(grid.full_window)

    def cached(name: str, scan: _BandScan) -> _BandScan:
        return cache.memoize(name, scan) if cache else scan

    def scan_data(name: str, read: HeightReader, part: Progress) -> DataCoverage | None:
        scan = cached(name, partial(_scan_band, read))
        scans = tiling.map_bands(scan, all_bands, part, "Looking for voids")
        return _combine_scans(scans, read, grid, cell_ft, tiling)

    first = scan_data("survey", read, progress.part(0, 0.5))
    if first is None:
        return None
    cell_area = grid.cell_x * grid.cell_y
    known_area = first.footprint.area + shapely.area(first.void_shapes).sum()
    if known_area > (grid.full_window.cells - 1) * cell_area:
        return first
    seams = SeamBridger(read, first.voids.read, grid.full_window)

    def scan(band: Window) -> Corners:
        return runs_to_corners(encode_runs(seams.find(band)[0], band))

    bands = _bands_near_edge(all_bands, first, grid)
    scans = tiling.map_bands(cached("seams", scan), bands, progress.part(0.5, 0.7), "Looking for seams")
    parts = [Corners(*arrays) for arrays in scans]
    if not parts or not len((seam_corners := sum_corners(parts)).region):
        return first
    bridged = scan_data("bridged", seams.read, progress.part(0.7, 1)) or first
    shape = polygonize(seam_corners, grid)[1]
    text = (
        f"The DEM has seams between its tiles, up to {MAX_SEAM_WIDTH_CELLS} cells wide, of "
        f"{whole_sqft(shape.area / cell_area * cell_ft[0] * cell_ft[1]):,} sq ft in all. Each was bridged "
        "with a straight slope."
    )
    voids = np.append(bridged.void_shapes, shapely.get_parts(shape))
    return replace(bridged, void_shapes=voids, notes=(*bridged.notes, Note(text, prominent=True)))


def _bands_near_edge(bands: list[Window], coverage: DataCoverage, grid: Grid) -> list[Window]:
    """The bands that may hold a seam, being near the edge of the data."""
    top, left, bottom, right = np.array([band.padded(2 * MAX_SEAM_WIDTH_CELLS) for band in bands]).T
    near = shapely.box(*grid.to_map(left, bottom), *grid.to_map(right, top))
    shapely.prepare(coverage.edge)
    return list(compress(bands, shapely.intersects(coverage.edge, near)))


def _scan_band(read: HeightReader, band: Window) -> Arrays:
    """The corners of the cells with data, and a sample of their heights."""
    heights = read(band)
    sample = heights.flat[:: max(heights.size // _HEIGHT_SAMPLE_SIZE, 1) | 1]
    return *runs_to_corners(encode_runs(~np.isnan(heights), band)), sample[~np.isnan(sample)]


def _combine_scans(
    scans: Iterator[Arrays], read: HeightReader, grid: Grid, cell_ft: CellSize, tiling: Tiling
) -> DataCoverage | None:
    parts, levels = [], np.empty(0, np.float32)
    for *corners, sample in scans:
        parts.append(Corners(*corners))
        if len(levels) < _HEIGHT_SAMPLE_SIZE:
            levels = np.union1d(levels, sample)
    data_corners = sum_corners(parts)
    if not len(data_corners.region):
        return None

    # Uncut, a hole is a patch of nodata that does not reach the edge even corner to corner.
    rings = build_rings(data_corners, simple=False)
    is_hole = rings.signed_areas() < 0
    holes = [rings.ring(index) for index in np.flatnonzero(is_hole).tolist()]
    outlines = [
        hole._replace(region=np.full_like(hole.region, number), weight=-hole.weight)
        for number, hole in enumerate(holes)
    ]
    voids = VoidFiller(read, outlines, cell_ft, tiling)
    void_shapes = np.array(list(polygonize(sum_corners(outlines), grid).values()) if holes else [], object)
    on_island = shapely.STRtree(shapely.points(*rings.points_inside(grid))).query(void_shapes, "contains")[1]
    is_edge = ~is_hole
    is_edge[on_island] = False

    notes = _resolution_notes(levels, cell_ft)
    if holes:
        void_sqft = whole_sqft(-rings.signed_areas()[is_hole].sum() * cell_ft[0] * cell_ft[1])
        filled = (
            f"Voids in the DEM ({len(holes):,}, of {void_sqft:,} sq ft in all) were filled: from the ground "
            f"around if up to {INTERPOLATED_UP_TO_FT:.0f} ft across, else level with their lowest shore."
        )
        notes.append(Note(filled, prominent=True))
    if (pieces := int((rings.signed_areas()[is_edge] >= _MIN_PIECE_CELLS).sum())) > 1:
        text = f"The DEM is in {pieces} pieces. Water leaves at each gap between them, which may hide a pond."
        notes.append(Note(text, prominent=True))
    edge = shapely.multilinestrings(rings.lines(grid)[is_edge])
    return DataCoverage(polygonize(data_corners, grid)[1], edge, voids, void_shapes, tuple(notes))


def _resolution_notes(levels: Heights, cell_ft: CellSize) -> list[Note]:
    """Warn of wide cells, and of heights that are rounded to whole feet or meters."""
    notes = []
    if max(cell_ft) > _COARSE_CELL_FT:
        wide = f"The DEM's cells are {max(cell_ft):.0f} ft wide, and may hide small ponds and outlets."
        notes.append(Note(wide, prominent=True))
    for step_ft, unit in ((FEET_PER_METER, "meters"), (1.0, "feet")):
        steps = levels / step_ft
        if len(levels) >= _MIN_DISTINCT_HEIGHTS and np.allclose(steps, steps.round(), rtol=0, atol=1e-3):
            whole = f"The DEM's heights are whole {unit}, so a depth may be out by {step_ft:.1f} ft."
            return [*notes, Note(whole, prominent=True)]
    return notes
