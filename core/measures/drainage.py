"""Where a site's water goes, from a DEM. Every shape given or returned is in county feet."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..base.progress import SILENT, Progress
from ..base.wording import amount
from ..gis.grid import round_half_up, tenth_ft, whole_sqft
from ..gis.shapes import outside, overlap, sqft, united
from ..gis.vectors import Bounds
from ..model.notes import Note
from ..model.plan import Feature
from ..model.terrain import ClosedBy, Doubt, Drainage, Ending, RunoffPath, SiteWatershed, stream_words
from ..terrain.cells import Window
from ..terrain.criteria import Criteria
from ..terrain.dem import Dem, open_dem
from ..terrain.growing import FIRST_MARGIN_FT, MOST_CELLS, OVERFLOW_FALL_FT, Search, search_around
from ..terrain.mapping import storm_note
from ..terrain.units import cell_size_ft
from ..terrain.vicinity import Trace, Vicinity
from ..terrain.watersheds import Roads

Lookup = Callable[[str, Bounds], Sequence[Feature]]
WINDOW_LIMIT_FT = 26_400.0
_ENDINGS = {
    Ending.CLOSED_WATERSHED: "ends in a closed watershed",
    Ending.LEAVES_DEM: "leaves the DEM",
    Ending.BEYOND_LIMIT: "runs beyond the ground that was read",
}


def measure_drainage(
    dem: Path,
    site: BaseGeometry,
    disturbed: BaseGeometry,
    impervious_proposed: BaseGeometry | None,
    criteria: Criteria,
    *,
    lookup: Lookup,
    z_units: str | None = None,
    window_limit_ft: float = WINDOW_LIMIT_FT,
    progress: Progress = SILENT,
) -> Drainage:
    """`window_limit_ft` is the furthest from the site that ground is read.

    A watershed that is listed was found, sure or not. Where none is and runoff leaves the DEM, the
    result is unsure, since a closed watershed may lie beyond.
    """
    source, ground = open_dem(dem, z_units), united([site, disturbed])
    features: dict[str, Sequence[Feature]] = {}

    def shapes_in(name: str, window: Window) -> list[Any]:
        features[name] = [one for one in lookup(name, _bounds(source, window)) if not one.shape.is_empty]
        return list(source.from_county(np.array([one.shape for one in features[name]], object)))

    search = Search(Window(0, 0, 0, 0), None)
    if source.window_under(ground).overlap(source.grid.whole).cells:
        placed = source.from_county(ground), source.from_county(disturbed)
        search = search_around(source, *placed, shapes_in, criteria, window_limit_ft, progress)
    found, notes = search.vicinity, source.notes()
    watersheds: list[SiteWatershed] = []
    paths: list[RunoffPath] = []
    if found is not None:
        roads = shapes_in("roads", search.window)
        watersheds, ids = _watersheds(source, found, roads, site, disturbed, impervious_proposed)
        paths = _by_area(_paths(source, search, found, ids, features["trout_streams"]), watersheds, site)
        notes += [*found.notes, storm_note(criteria), *_remarks(found, watersheds, paths)]
    doubts = _doubts(source, search, ground, watersheds, paths, window_limit_ft)
    progress.step(1)
    inside = united(one.shape for one in watersheds if one.parent is None)
    return Drainage(
        watersheds=tuple(watersheds),
        paths=tuple(paths),
        sure=not doubts,
        why_unsure=" ".join(doubts.values()),
        doubts=tuple(doubts),
        window=_bounds(source, search.window)
        if search.window.cells
        else ground.buffer(FIRST_MARGIN_FT).bounds,
        disturbed_in_closed_watershed_sqft=_sqft_in(disturbed, inside) if paths else None,
        curve_number=criteria.curve_number,
        notes=tuple(notes),
    )


def _bounds(dem: Dem, window: Window) -> Bounds:
    """Two cells wider than the window, so that a copy of this ground still shows where the DEM goes on."""
    west, south, east, north = dem.to_county(dem.grid.part(window.grown(2)).outline()).bounds
    return round(west, 2), round(south, 2), round(east, 2), round(north, 2)


def _sqft_in(shape: BaseGeometry, other: BaseGeometry) -> int:
    return sqft(overlap(shape, other))


def _watersheds(
    dem: Dem, found: Vicinity, roads: list[Any], site: Any, disturbed: Any, impervious: Any
) -> tuple[list[SiteWatershed], dict[int, int]]:
    """The watersheds, and their new ids by their old."""
    ground = united([site, disturbed])
    holding = [one for one in found.holding if _sqft_in(ground, dem.to_county(one.shape))]
    listed = holding + found.receiving if holding else []
    ids = {one.depression.id: number for number, one in enumerate(listed, 1)}
    marks = Roads(roads, found.grid, cell_size_ft(found.grid)).under([one.outlet for one in listed])
    watersheds = []
    for one, on_road in zip(listed, marks, strict=True):
        depression, shape, pond = one.depression, dem.to_county(one.shape), dem.to_county(one.inundation)
        watersheds.append(
            SiteWatershed(
                id=ids[depression.id],
                parent=ids.get(depression.parent or 0),
                test=depression.test,
                invert_ft=depression.invert_ft,
                outlet_ft=depression.outlet_ft,
                depth_ft=depression.depth_ft,
                watershed_sqft=depression.watershed_sqft,
                pond_sqft=depression.pond_sqft,
                storage_cuft=depression.storage_cuft,
                at_edge=one.at_edge,
                shape=shape,
                inundation=pond,
                outlet=dem.to_county(one.outlet),
                outlet_on_road=on_road,
                site_lies_in=ids[depression.id] <= len(holding),
                site_sqft=_sqft_in(site, shape),
                disturbed_sqft=_sqft_in(disturbed, shape),
                impervious_sqft=None if impervious is None else _sqft_in(impervious, shape),
                site_below_outlet_sqft=_sqft_in(site, pond),
                disturbed_below_outlet_sqft=_sqft_in(disturbed, pond),
                impervious_below_outlet_sqft=None if impervious is None else _sqft_in(impervious, pond),
            )
        )
    return watersheds, ids


def _paths(
    dem: Dem, search: Search, found: Vicinity, ids: dict[int, int], streams: Sequence[Feature]
) -> list[RunoffPath]:
    cell = max(found.grid.cell_x, found.grid.cell_y)
    by_ending: dict[tuple[Any, ...], list[Trace]] = defaultdict(list)
    for trace in found.runoff:
        if trace.ending == Ending.TROUT_STREAM:
            fields = streams[trace.target].fields
            by_ending[trace.ending, fields.get("name"), fields.get("trout_class"), None].append(trace)
        elif trace.ending == Ending.LEAVES_DEM:
            cut_short = shapely.dwithin(search.open_edge, shapely.Point(trace.points[-1]), cell)
            by_ending[Ending.BEYOND_LIMIT if cut_short else trace.ending, None, None, None].append(trace)
        elif trace.target in ids:
            by_ending[trace.ending, None, None, ids[trace.target]].append(trace)

    def off_site(trace: Trace) -> tuple[float, int]:
        length = np.hypot(*np.diff(trace.points[trace.on_site :], axis=0).T).sum()
        return round(float(length), 3), -len(trace.points)

    paths = []
    for (ending, name, trout_class, watershed), traces in by_ending.items():
        shortest = min(traces, key=off_site)
        points = shortest.points[shortest.on_site :] if off_site(shortest)[0] else shortest.points
        # Steps from cell to cell zigzag, which would add up to 8% to the length.
        line = shapely.LineString(np.repeat(points, 1 + (len(points) == 1), axis=0).round(4)).simplify(
            1.49 * cell
        )
        line = dem.to_county(line)
        share, disturbed = len(traces) / len(found.runoff), any(t.disturbed for t in traces)
        feet = tenth_ft(line.length)
        end = _ENDINGS.get(ending) or f"reaches {stream_words(name, trout_class)}"
        words = f"{end} after {amount(feet, 'ft')}{' beyond the site' if off_site(shortest)[0] else ''}"
        paths.append(RunoffPath(feet, ending, share, disturbed, name, trout_class, watershed, words, line))
    return paths


def _by_area(
    paths: list[RunoffPath], watersheds: list[SiteWatershed], site: BaseGeometry
) -> list[RunoffPath]:
    """A closed watershed's share of the site is known exactly. The places traced divide only the rest."""
    ends = {path.watershed_id for path in paths}
    exact: dict[int | None, float] = {
        one.id: (one.site_sqft - sum(w.site_sqft for w in watersheds if w.parent == one.id and w.id in ends))
        / site.area
        for one in watersheds
        if one.id in ends
    }
    traced = sum(path.share for path in paths if path.watershed_id is None)
    scale = max(0.0, 1 - sum(exact.values())) / traced if traced else 0
    shared = (
        replace(path, share=round_half_up(exact.get(path.watershed_id, path.share * scale), 3))
        for path in paths
    )
    return sorted(shared, key=lambda path: -path.share)


def _doubts(
    dem: Dem,
    search: Search,
    ground: Any,
    watersheds: list[SiteWatershed],
    paths: list[RunoffPath],
    limit_ft: float,
) -> dict[Doubt, str]:
    found, doubts = search.vicinity, {}
    if search.at_limit:
        doubts[Doubt.LIMIT] = (
            f"The answer depends on ground beyond the most that is read for one site ({limit_ft:,.0f} ft "
            f"from it, and {MOST_CELLS:,} cells). Map the whole DEM's closed watersheds instead."
        )
    if found is None:
        return doubts or {Doubt.PARTIAL_COVER: "The DEM does not cover the site."}
    voids = united(dem.to_county(found.survey.void_shapes))
    if missing := sqft(outside(ground, united([dem.to_county(found.survey.coverage), voids]))):
        whole = missing >= whole_sqft(ground.area)
        doubts[Doubt.PARTIAL_COVER] = (
            f"The DEM does not cover {'' if whole else f'{missing:,} sq ft of '}the site."
        )
    telling = [ground, *(path.line for path in paths)]
    telling += [
        shape for one in watersheds if one.site_lies_in for shape in (one.inundation, one.shape.boundary)
    ]
    if shapely.intersects(voids, telling).any():
        doubts[Doubt.VOIDS] = (
            "The DEM has voids on the site or where its water goes, so heights there are estimates."
        )

    reach = found.grid.cell_x + found.grid.cell_y
    at_dem_edge = [one for one in found.holding if one.at_edge and not search.at_limit]
    if any(shapely.dwithin(found.survey.edge, one.outlet, reach) for one in at_dem_edge):
        doubts[Doubt.DEM_EDGE] = (
            "A closed watershed spills at the DEM's edge, so its true outlet may be higher."
        )
    elif any(one.depression.test == ClosedBy.STORM for one in at_dem_edge):
        doubts[Doubt.DEM_EDGE] = (
            "A closed watershed runs off the DEM, so it may take more runoff than was counted."
        )
    elif not watersheds and any(path.ending == Ending.LEAVES_DEM for path in paths):
        doubts[Doubt.DEM_EDGE] = "The site's runoff leaves the DEM, and a closed watershed may lie beyond it."
    return doubts


def _remarks(found: Vicinity, watersheds: list[SiteWatershed], paths: list[RunoffPath]) -> list[Note]:
    notes = []
    if any(one.at_edge for one in watersheds):
        notes.append(Note("A closed watershed reaches the edge of the ground read, and may be larger.", True))
    if any(one.outlet_on_road for one in watersheds):
        notes.append(
            Note("A closed watershed's outlet is on a road. An unmapped culvert may drain it.", True)
        )
    if watersheds and any(path.ending == Ending.LEAVES_DEM for path in paths):
        notes.append(Note("Part of the site's runoff leaves the DEM, and was followed no further."))
    if any(
        trace.ending == Ending.LEAVES_DEM and trace.last_ft > one.depression.outlet_ft - OVERFLOW_FALL_FT
        for one, trace in found.overflow
    ):
        notes.append(Note("A larger closed watershed that reaches beyond the ground read was not ruled out."))
    return notes
