"""Mapping every closed watershed of a DEM into a GeoPackage."""

import shutil
from collections import Counter
from contextlib import ExitStack
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from shapely.geometry.base import BaseGeometry

from ...base.atomic import stage_file
from ...base.errors import InputError
from ...base.ownership import check_replaceable
from ...base.progress import SILENT, Progress
from ...gis.geopackage import copy_other_layers
from ...model.notes import Note
from ...model.terrain import ClosedBy
from ..array_cache import ArrayCache
from ..criteria import WatershedCriteria
from ..depressions.basin_map import FlowSurface
from ..depressions.culverts import snap_culverts
from ..depressions.watersheds import RoadIndex, WatershedFinder
from ..elevation.dem import Dem, open_dem
from ..elevation.files import dem_files
from ..elevation.units import cell_size_ft
from ..grid import array_reader
from ..nodata.coverage import scan_coverage
from ..tiling import Tiling, read_window
from .checkpoint import open_checkpoint
from .layers import WatershedWriter, is_watershed_file, read_shapes, replaced_tables


@dataclass(frozen=True)
class MappingSummary:
    """How many closed watersheds of each kind were mapped."""

    watersheds: int
    outermost: int
    by_size: int
    by_storm: int  # and not by size
    at_edge: int
    outlets_on_roads: int | None  # None without a roads layer
    culverts: int  # used as passes
    cells: int
    notes: tuple[Note, ...]


def map_closed_watersheds(
    dem: Path,
    out: Path,
    criteria: WatershedCriteria,
    *,
    z_units: str | None = None,
    culverts: Path | None = None,
    roads: Path | None = None,
    progress: Progress = SILENT,
    tiling: Tiling | None = None,
) -> MappingSummary:
    """Write the layers closed_watersheds, inundation and coverage to `out`, in the DEM's coordinates.

    A large DEM's run goes on from where an earlier one was stopped.
    """
    _check_output(out, [*dem_files(dem), culverts, roads])
    tiling = tiling or Tiling()
    source = open_dem(dem, z_units)
    grid, cell_ft = source.grid, cell_size_ft(source.grid)
    culvert_shapes, culvert_notes = read_shapes(culverts, "culverts", grid)
    road_shapes, road_notes = read_shapes(roads, "roads", grid)

    is_large = 4 * grid.full_window.cells > tiling.memory_bytes
    run_notes: list[Note] = []
    with ExitStack() as stack:
        if is_large:  # each pass reads the files again
            resume_key = _resume_key(dem, source, criteria, culvert_shapes)
            cache, draft, run_notes = stack.enter_context(open_checkpoint(out, resume_key, tiling))
            read = source.resumable_reader(cache)
        else:
            draft = stack.enter_context(stage_file(out, is_watershed_file))
            cache = stack.enter_context(ArrayCache(tiling))
            read = array_reader(read_window(source.read, grid.full_window, tiling, progress.part(0, 0.05)))
        coverage = scan_coverage(read, grid, cell_ft, tiling, progress.part(0.05, 0.1), cache)
        if coverage is None:
            raise InputError(f"{dem.name} holds no heights: every cell is empty. Export it again.")
        passes, pass_notes = snap_culverts(culvert_shapes, coverage.voids.read, grid, cell_ft, tiling)
        ground = FlowSurface(coverage.voids.read, grid.full_window, cell_ft, passes)
        watersheds = WatershedFinder(ground, criteria, tiling, cache, progress.part(0.1, 0.75))
        cache.save()

        copy_other_layers(out, draft, but_for=replaced_tables(out))
        file = WatershedWriter(draft, grid.crs, criteria.curve_number, coverage.footprint, is_large)
        stack.enter_context(file)
        at_edge = on_road = 0
        road_index = RoadIndex(road_shapes, grid, cell_ft)
        for batch in watersheds.delineate(grid, coverage, progress.part(0.75, 1), with_overview=is_large):
            outlets_on_road = road_index.are_on_road([watershed.outlet for watershed in batch])
            file.add(batch, outlets_on_road if roads else None)
            at_edge += sum(watershed.at_edge for watershed in batch)
            on_road += sum(outlets_on_road)
        file.finish(cell_ft[0])
        progress.step(1)
        if is_large:
            with stage_file(out, is_watershed_file) as beside:
                shutil.move(draft, beside, shutil.copyfile)

    closed = watersheds.closure.closed
    tests = Counter(depression.test for depression in closed)
    notes = [*source.notes(), *coverage.notes, *culvert_notes, *pass_notes, *road_notes, storm_note(criteria)]
    if culverts is None and closed:
        notes.append(Note("No culverts were given, so a road fill over one shows as a dam."))
    return MappingSummary(
        watersheds=len(closed),
        outermost=sum(depression.parent is None for depression in closed),
        by_size=tests[ClosedBy.SIZE],
        by_storm=tests[ClosedBy.STORM],
        at_edge=at_edge,
        outlets_on_roads=on_road if roads else None,
        culverts=len(passes.upper),
        cells=grid.full_window.cells,
        notes=(*notes, *run_notes),
    )


def _resume_key(dem: Path, source: Dem, criteria: WatershedCriteria, culverts: list[BaseGeometry]) -> object:
    """All that the cached passes depend on, as plain values.

    The curve number, the roads and most thresholds are applied only after the passes over the DEM.
    """
    stats = [(file.resolve(), file.stat().st_size, file.stat().st_mtime_ns) for file in dem_files(dem)]
    tiles = [(astuple(replace(tile.raster, path=Path())), tile.window) for tile in source.tiles]
    pipes = [culvert.wkb for culvert in culverts]
    return stats, tiles, astuple(source.grid), source.feet_per_unit, criteria.min_depth_ft, pipes


def storm_note(criteria: WatershedCriteria) -> Note:
    """The note that states the storm test's assumptions."""
    return Note(
        f"The storm test used {criteria.storm_in:g} in of rain and curve number {criteria.curve_number:g}, "
        f"and passed over ponds under {criteria.noise_pond_sqft:,.0f} sq ft or "
        f"{criteria.noise_depth_ft:g} ft deep."
    )


def _check_output(out: Path, inputs: list[Path | None]) -> None:
    if out.suffix.lower() != ".gpkg" or out.is_dir():
        raise InputError(f"The output is a GeoPackage, and {out} is not one. Give a name that ends in .gpkg.")
    if out.resolve() in {path.resolve() for path in inputs if path}:
        raise InputError(f"{out} is also an input, and would be replaced. Give another name for the output.")
    check_replaceable(out, is_watershed_file)
