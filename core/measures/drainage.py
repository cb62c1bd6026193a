"""Where a site's water goes, from a DEM. Every shape given or returned is in county feet."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..base.formatting import format_amount
from ..base.progress import SILENT, Progress
from ..gis.shapes import difference, intersection, sqft, union
from ..gis.units import round_half_up, tenth_ft, whole_sqft
from ..gis.vectors import Bounds
from ..model.notes import Note
from ..model.plan import Feature
from ..model.terrain import ClosedBy, DemDoubt, Drainage, PathEnding, RunoffPath, SiteWatershed, format_stream
from ..terrain.criteria import WatershedCriteria
from ..terrain.depressions.watersheds import RoadIndex, Watershed
from ..terrain.elevation.dem import Dem, open_dem
from ..terrain.elevation.units import cell_size_ft
from ..terrain.grid import Window
from ..terrain.site.window_drainage import FlowPath, WindowDrainage
from ..terrain.site.window_search import FIRST_MARGIN_FT, MAX_WINDOW_CELLS, WindowSearch, search_site_drainage
from ..terrain.watershed_map.mapping import storm_note

_FeatureLookup = Callable[[str, Bounds], Sequence[Feature]]
# An ending, with its stream's name and class, or its watershed's id.
_EndingKey = tuple[PathEnding, str | None, str | None, int | None]
WINDOW_LIMIT_FT = 26_400.0
_ENDING_PHRASES = {
    PathEnding.CLOSED_WATERSHED: "ends in a closed watershed",
    PathEnding.LEAVES_DEM: "leaves the DEM",
    PathEnding.BEYOND_LIMIT: "runs beyond the ground that was read",
}


def measure_drainage(
    dem: Path,
    site: BaseGeometry,
    disturbed: BaseGeometry,
    impervious_proposed: BaseGeometry | None,
    criteria: WatershedCriteria,
    *,
    lookup: _FeatureLookup,
    z_units: str | None = None,
    window_limit_ft: float = WINDOW_LIMIT_FT,
    progress: Progress = SILENT,
) -> Drainage:
    """Find the closed watersheds that a site lies in, and where its runoff goes.

    `window_limit_ft` is the farthest from the site that ground is read. A watershed that is listed was found,
    sure or not. Where none is and runoff leaves the DEM, the result is unsure: one may lie beyond.
    """
    source, ground = open_dem(dem, z_units), union([site, disturbed])
    features: dict[str, Sequence[Feature]] = {}

    def shapes_in(name: str, window: Window) -> list[BaseGeometry]:
        found = lookup(name, _bounds(source, window))
        features[name] = [feature for feature in found if not feature.shape.is_empty]
        return list(source.from_county(np.array([feature.shape for feature in features[name]], object)))

    search = WindowSearch(Window(0, 0, 0, 0), None)
    if source.window_under(ground).intersection(source.grid.full_window).cells:
        placed = source.from_county(ground), source.from_county(disturbed)
        search = search_site_drainage(source, *placed, shapes_in, criteria, window_limit_ft, progress)
    drainage, notes = search.drainage, source.notes()
    watersheds: list[SiteWatershed] = []
    paths: list[RunoffPath] = []
    if drainage is not None:
        roads = shapes_in("roads", search.window)
        watersheds, ids = _site_watersheds(source, drainage, roads, site, disturbed, impervious_proposed)
        paths = _runoff_paths(source, search, drainage, ids, features["trout_streams"])
        paths = _with_exact_shares(paths, watersheds, site)
        notes += [*drainage.notes, storm_note(criteria), *_notes(drainage, watersheds, paths)]
    doubts = _doubts(source, search, ground, watersheds, paths, window_limit_ft)
    progress.step(1)
    inside = union(watershed.shape for watershed in watersheds if watershed.parent is None)
    bounds = _bounds(source, search.window) if search.window.cells else ground.buffer(FIRST_MARGIN_FT).bounds
    return Drainage(
        watersheds=tuple(watersheds),
        paths=tuple(paths),
        sure=not doubts,
        why_unsure=" ".join(doubts.values()),
        doubts=tuple(doubts),
        window=bounds,
        disturbed_in_closed_watershed_sqft=_sqft_in(disturbed, inside) if paths else None,
        curve_number=criteria.curve_number,
        notes=tuple(notes),
    )


def _bounds(dem: Dem, window: Window) -> Bounds:
    """A window's bounds in county feet, two cells wider so that a copy still shows where the DEM goes on."""
    west, south, east, north = dem.to_county(dem.grid.subgrid(window.padded(2)).outline()).bounds
    return round(west, 2), round(south, 2), round(east, 2), round(north, 2)


def _sqft_in(shape: BaseGeometry, other: BaseGeometry) -> int:
    return sqft(intersection(shape, other))


def _site_watersheds(
    dem: Dem,
    drainage: WindowDrainage,
    roads: list[BaseGeometry],
    site: BaseGeometry,
    disturbed: BaseGeometry,
    impervious: BaseGeometry | None,
) -> tuple[list[SiteWatershed], dict[int, int]]:
    """The watersheds, and their new ids by their old."""
    ground = union([site, disturbed])
    holding = [found for found in drainage.containing if _sqft_in(ground, dem.to_county(found.shape))]
    listed = holding + drainage.receiving if holding else []
    ids = {watershed.depression.id: number for number, watershed in enumerate(listed, 1)}
    road_index = RoadIndex(roads, drainage.grid, cell_size_ft(drainage.grid))
    outlets_on_road = road_index.are_on_road([watershed.outlet for watershed in listed])

    def describe(watershed: Watershed, on_road: bool) -> SiteWatershed:
        depression = watershed.depression
        shape, pond = dem.to_county(watershed.shape), dem.to_county(watershed.inundation)
        return SiteWatershed(
            id=ids[depression.id],
            parent=ids.get(depression.parent or 0),
            **depression.figures,
            at_edge=watershed.at_edge,
            shape=shape,
            inundation=pond,
            outlet=dem.to_county(watershed.outlet),
            outlet_on_road=on_road,
            site_lies_in=ids[depression.id] <= len(holding),
            site_sqft=_sqft_in(site, shape),
            disturbed_sqft=_sqft_in(disturbed, shape),
            impervious_sqft=None if impervious is None else _sqft_in(impervious, shape),
            site_below_outlet_sqft=_sqft_in(site, pond),
            disturbed_below_outlet_sqft=_sqft_in(disturbed, pond),
            impervious_below_outlet_sqft=None if impervious is None else _sqft_in(impervious, pond),
        )

    return list(map(describe, listed, outlets_on_road)), ids


def _runoff_paths(
    dem: Dem, search: WindowSearch, drainage: WindowDrainage, ids: dict[int, int], streams: Sequence[Feature]
) -> list[RunoffPath]:
    """The shortest flow path to each ending, with the share of all paths that end there."""
    cell = max(drainage.grid.cell_x, drainage.grid.cell_y)
    by_ending: dict[_EndingKey, list[FlowPath]] = defaultdict(list)
    for flow_path in drainage.flow_paths:
        if flow_path.ending == PathEnding.TROUT_STREAM:
            fields = streams[flow_path.target].fields
            by_ending[flow_path.ending, fields.get("name"), fields.get("trout_class"), None].append(flow_path)
        elif flow_path.ending == PathEnding.LEAVES_DEM:
            cut_short = shapely.dwithin(search.open_edge, shapely.Point(flow_path.points[-1]), cell)
            ending: PathEnding = PathEnding.BEYOND_LIMIT if cut_short else flow_path.ending
            by_ending[ending, None, None, None].append(flow_path)
        elif flow_path.target in ids:
            by_ending[flow_path.ending, None, None, ids[flow_path.target]].append(flow_path)

    def off_site(flow_path: FlowPath) -> tuple[float, int]:
        length = np.hypot(*np.diff(flow_path.points[flow_path.last_on_site :], axis=0).T).sum()
        return round(float(length), 3), -len(flow_path.points)

    paths = []
    for (ending, name, trout_class, watershed), flow_paths in by_ending.items():
        shortest = min(flow_paths, key=off_site)
        leaves_site = off_site(shortest)[0] > 0
        points = shortest.points[shortest.last_on_site :] if leaves_site else shortest.points
        # Steps from cell to cell zigzag, which would add up to 8% to the length.
        line = shapely.LineString(np.repeat(points, 2 if len(points) == 1 else 1, axis=0).round(4))
        line = dem.to_county(line.simplify(1.49 * cell))
        share = len(flow_paths) / len(drainage.flow_paths)
        disturbed = any(flow_path.disturbed for flow_path in flow_paths)
        feet = tenth_ft(line.length)
        end = _ENDING_PHRASES.get(ending) or f"reaches {format_stream(name, trout_class)}"
        words = f"{end} after {format_amount(feet, 'ft')}{' beyond the site' if leaves_site else ''}"
        paths.append(RunoffPath(feet, ending, share, disturbed, name, trout_class, watershed, words, line))
    return paths


def _with_exact_shares(
    paths: list[RunoffPath], watersheds: list[SiteWatershed], site: BaseGeometry
) -> list[RunoffPath]:
    """Give each closed watershed its exact share of the site, and scale the other paths to the rest."""
    ends = {path.watershed_id for path in paths}
    reached = [watershed for watershed in watersheds if watershed.id in ends]
    exact: dict[int | None, float] = {}
    for watershed in reached:
        nested_sqft = sum(nested.site_sqft for nested in reached if nested.parent == watershed.id)
        exact[watershed.id] = (watershed.site_sqft - nested_sqft) / site.area
    traced = sum(path.share for path in paths if path.watershed_id is None)
    scale = max(0.0, 1 - sum(exact.values())) / traced if traced else 0
    shares = [round_half_up(exact.get(path.watershed_id, path.share * scale), 3) for path in paths]
    shared = (replace(path, share=share) for path, share in zip(paths, shares, strict=True))
    return sorted(shared, key=lambda path: -path.share)


def _doubts(
    dem: Dem,
    search: WindowSearch,
    ground: BaseGeometry,
    watersheds: list[SiteWatershed],
    paths: list[RunoffPath],
    limit_ft: float,
) -> dict[DemDoubt, str]:
    """Each reason that the result is unsure, with a sentence that explains it."""
    drainage, doubts = search.drainage, {}
    if search.at_limit:
        doubts[DemDoubt.LIMIT] = (
            f"The answer depends on ground beyond the most that is read for one site ({limit_ft:,.0f} ft "
            f"from it, and {MAX_WINDOW_CELLS:,} cells). Map the whole DEM's closed watersheds instead."
        )
    if drainage is None:
        return doubts or {DemDoubt.PARTIAL_COVER: "The DEM does not cover the site."}
    voids = union(dem.to_county(drainage.coverage.void_shapes))
    if missing := sqft(difference(ground, union([dem.to_county(drainage.coverage.footprint), voids]))):
        part = "" if missing >= whole_sqft(ground.area) else f"{missing:,} sq ft of "
        doubts[DemDoubt.PARTIAL_COVER] = f"The DEM does not cover {part}the site."
    relevant = [ground, *(path.line for path in paths)]
    for watershed in watersheds:
        if watershed.site_lies_in:
            relevant += [watershed.inundation, watershed.shape.boundary]
    if shapely.intersects(voids, relevant).any():
        text = "The DEM has voids on the site or where its water goes, so heights there are estimates."
        doubts[DemDoubt.VOIDS] = text

    reach = drainage.grid.cell_x + drainage.grid.cell_y
    at_dem_edge = [found for found in drainage.containing if found.at_edge and not search.at_limit]
    if any(shapely.dwithin(drainage.coverage.edge, watershed.outlet, reach) for watershed in at_dem_edge):
        text = "A closed watershed spills at the DEM's edge, so its true outlet may be higher."
    elif any(watershed.depression.test == ClosedBy.STORM for watershed in at_dem_edge):
        text = "A closed watershed runs off the DEM, so it may take more runoff than was counted."
    elif not watersheds and any(path.ending == PathEnding.LEAVES_DEM for path in paths):
        text = "The site's runoff leaves the DEM, and a closed watershed may lie beyond it."
    else:
        return doubts
    return doubts | {DemDoubt.DEM_EDGE: text}


def _notes(drainage: WindowDrainage, watersheds: list[SiteWatershed], paths: list[RunoffPath]) -> list[Note]:
    notes = []
    if any(watershed.at_edge for watershed in watersheds):
        notes.append(Note("A closed watershed reaches the edge of the ground read, and may be larger.", True))
    if any(watershed.outlet_on_road for watershed in watersheds):
        text = "A closed watershed's outlet is on a road. An unmapped culvert may drain it."
        notes.append(Note(text, prominent=True))
    if watersheds and any(path.ending == PathEnding.LEAVES_DEM for path in paths):
        notes.append(Note("Part of the site's runoff leaves the DEM, and was followed no further."))
    if any(path.ending == PathEnding.LEAVES_DEM for path in drainage.overflow_that_may_back_up):
        notes.append(Note("A larger closed watershed that reaches beyond the ground read was not ruled out."))
    return notes
