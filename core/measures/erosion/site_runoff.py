"""A plan's runoff against its barriers, traps and tracking pads."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import shapely
from scipy import spatial
from shapely.geometry.base import BaseGeometry

from ...base.arrays import to_xy
from ...base.progress import SILENT, Progress
from ...gis.place_names import describe_direction, describe_from_corner, describe_place
from ...gis.shapes import difference, intersection, single_parts, sqft, union, union_lines
from ...gis.tin import Tin
from ...model.erosion import (
    CONCENTRATED_SQFT,
    CONCENTRATED_WIDTH_FT,
    UNPROTECTED_SQFT,
    BarrierLoad,
    RunoffExit,
    SiteRunoff,
    SlopeRun,
    TrapLoad,
    allowed_run_ft,
)
from ...model.plan import Plan, Role
from ...terrain.elevation.dem import Dem, open_dem
from ...terrain.elevation.sampling import heights_at
from ...terrain.site.flow_field import scatter
from ...terrain.site.ground import AROUND_FT, SiteGround
from ..grading.raster import open_surface
from ..grading.volumes import MAX_MEAN_CHANGE_FT
from .drops import Drops, Pieces, course_from

Place = TypeVar("Place", RunoffExit, BarrierLoad, TrapLoad)

_PIECE_FT = 2.5
_COVERED_SHARE = 0.98
_LEAST_SLOPE_PCT = 0.3  # a gentler run is the DEM's noise on level ground
_LONGEST_SQFT, _LONGEST_DROPS = 100, 3  # the longest run is their mean, so that no lone drop sets it
_NOISE_FT = 0.2  # in the fall of a run
_LEAST_EXIT_SQFT, _EXITS_FOLLOWED = 100, 8
_BESIDE_FT, _JOINED_FT = 15, 3
_STEERING_FALL_FT, _STEERING_SLOPE, _HOOK_FT = 1, 0.01, 0.25


def open_ground(plan: Plan, dem: Path | None, z_units: str | None = None) -> SiteGround | None:
    """The ground under the work. None where no DEM or existing grade covers it."""
    existing = [open_surface(plan.existing_surface, plan.disturbed)] if plan.existing_surface else []
    existing += [open_dem(dem, z_units)] if dem and plan.located else []
    if not existing or plan.disturbed.area < 1:
        return None
    points = scatter(plan.disturbed, plan.disturbed.area / 500)
    finished = []
    if plan.proposed_surface and (plan.located or isinstance(plan.proposed_surface, Tin)):
        finished = [open_surface(plan.proposed_surface, plan.disturbed)]
    heights = {id(each): heights_at(each, points.real, points.imag) for each in (*existing, *finished)}
    if np.isfinite([heights[id(each)] for each in existing]).any(axis=0).mean() < _COVERED_SHARE:
        return None

    def agrees(one: Dem, other: Dem) -> bool:  # in unit and datum, or the seam between them is a cliff
        change = heights[id(one)] - heights[id(other)]
        return bool(abs(np.nansum(change)) < MAX_MEAN_CHANGE_FT * np.isfinite(change).sum())

    existing = [each for each in existing if each is existing[-1] or agrees(each, existing[-1])]
    is_graded = finished and agrees(finished[0], existing[0])
    return SiteGround(
        {"existing": existing, **({"finished": finished + existing} if is_graded else {})}, plan.disturbed
    )


def measure_site_runoff(
    plan: Plan,
    ground: SiteGround,
    reaches: Callable[[BaseGeometry], tuple[str, ...]] | None = None,
    progress: Progress = SILENT,
) -> SiteRunoff:
    """Follow the runoff on each grade. `reaches` names what lies along its course beyond the work."""
    barriers = Pieces(union_lines(plan.practices.get(Role.SEDIMENT_BARRIERS, ())), _PIECE_FT)
    traps, share = union(plan.practices.get(Role.SEDIMENT_TRAPS, ())), 0.8 / len(ground.grades)
    grades = [
        _Grade(plan, name, barriers, traps, Drops(ground.field(name), plan.disturbed, barriers, traps, part))
        for place, name in enumerate(ground.grades)
        if (part := progress.part(place * share, (place + 1) * share))
    ]
    worse = max(reversed(grades), key=lambda grade: grade.drops.escapes.sum())
    drops, exits = worse.drops, sorted(worse.exits(), key=lambda pair: -pair[0].area_sqft)
    for place, (stretch, point) in enumerate(exits[:_EXITS_FOLLOWED]):
        if reaches and stretch.area_sqft > UNPROTECTED_SQFT:
            course = course_from(ground.field(worse.name, AROUND_FT), point)
            exits[place] = replace(stretch, course=course, reaches=reaches(course)), point
    slopes = ((found, grade) for grade in grades if (found := grade.drops.worst_run()))
    worst = [grade.run(*found[1:]) for found, grade in sorted(slopes, key=lambda pair: -pair[0][0])[:1]]
    runs = [list(grade.overlong_runs()) for grade in grades]
    loads = [[*grade.streams(), *grade.steered()] for grade in grades]
    pools = single_parts(traps, 2)
    drained = zip(pools, ground.catchments(pools, progress.part(0.8, 1)), strict=True)
    trap_loads = [TrapLoad(sqft(pool), *found, worse.where(pool), pool) for pool, found in drained]
    uncaught = intersection(drops.ground_of(drops.escapes).buffer(0), plan.disturbed)
    longest_ft = max(float(grade.runs["run_ft"].max(initial=0).round()) for grade in grades)
    return SiteRunoff(
        grade=worse.name,
        uncaught_sqft=worse.area_sqft(drops.escapes.sum()),
        held_sqft=worse.area_sqft((~drops.escapes & ~drops.is_caught).sum()),
        exits=_told_apart([stretch for stretch, _ in exits], plan),
        worst_slope=worst[0] if worst else None,
        longest_run_ft=longest_ft if len(barriers.lines) else None,
        overlong_runs=tuple(max(runs, key=lambda own: max(map(_excess, own), default=0))),
        loads=_told_apart(max(loads, key=lambda own: sum(load.area_sqft for load in own)), plan),
        traps=_told_apart(trap_loads, plan),
        caught=difference(plan.disturbed, uncaught),
        uncaught=uncaught,
    )


def _told_apart(places: list[Place], plan: Plan) -> tuple[Place, ...]:
    """The places, with a distance from a corner added to any that share a description."""
    counts = Counter(place.where for place in places)

    def pin(place: Place) -> Place:
        distance = describe_from_corner(place.shape, plan.site, plan.north_degrees)
        return replace(place, where=f"{place.where} ({distance})")

    return tuple(pin(place) if counts[place.where] > 1 else place for place in places)


def _excess(run: SlopeRun) -> float:
    return run.length_ft / run.allowed_ft


class _Grade:
    """What the drops on one grade show."""

    def __init__(self, plan: Plan, name: str, barriers: Pieces, traps: BaseGeometry, drops: Drops) -> None:
        self.plan, self.name, self.barriers, self.traps, self.drops = plan, name, barriers, traps, drops
        crossings = drops.crossings
        self.runs = crossings[100 * crossings["fall_ft"] > _LEAST_SLOPE_PCT * crossings["run_ft"].clip(0.1)]
        if len(lengths := self.runs["run_ft"]):
            count = max(round(_LONGEST_SQFT / drops.each_sqft), _LONGEST_DROPS)
            most_ft = np.sort(lengths)[-count:].mean()
            self.runs["fall_ft"] *= most_ft / lengths.clip(max(most_ft, 0.1))
            self.runs["run_ft"] = lengths.clip(max=most_ft)

    def area_sqft(self, drops: float) -> int:
        return min(int(round(drops * self.drops.each_sqft, -1)), sqft(self.plan.disturbed))

    def where(self, shape: BaseGeometry) -> str:
        return describe_place(shape, self.plan.site, self.plan.north_degrees)

    def run(self, length_ft: float, slope_pct: float, shape: BaseGeometry) -> SlopeRun:
        return SlopeRun(float(round(length_ft)), float(slope_pct), self.name, self.where(shape), shape)

    def exits(self) -> Iterator[tuple[RunoffExit, complex]]:
        """Each stretch of the limits that uncaught runoff crosses, with a point amid that runoff."""
        plan, left_at = self.plan, self.drops.left_at[self.drops.escapes]
        edge = Pieces(plan.disturbed.boundary, max(_PIECE_FT, self.drops.each_sqft**0.5))
        ends = shapely.get_parts(shapely.boundary(self.barriers.lines))
        for own, line in edge.stretches(spatial.KDTree(edge.middle).query(to_xy(left_at))[1]):
            if (area_sqft := self.area_sqft(own.sum())) >= _LEAST_EXIT_SQFT:
                points, beside = left_at[own], ends[shapely.dwithin(ends, line, _BESIDE_FT)]
                way = describe_direction(beside[0], line.centroid, plan.north_degrees) if len(beside) else ""
                length_ft, where = 5 * max(round(line.length / 5), 1), self.where(line)
                stretch = RunoffExit(area_sqft, length_ft, where, (), len(beside), way, line)
                yield stretch, points[np.abs(points - points.mean()).argmin()]

    def overlong_runs(self) -> Iterator[SlopeRun]:
        slope_pct = np.round(100 * self.runs["fall_ft"] / self.runs["run_ft"].clip(0.1), 1)
        for edge_pct in (5, 10, 33):  # a DEM's noise must not tip a slope at one of these into the next class
            is_noise = self.runs["fall_ft"] - edge_pct / 100 * self.runs["run_ft"] < _NOISE_FT
            slope_pct[(slope_pct > edge_pct) & is_noise] = edge_pct
        slopes, own_slope = np.unique(slope_pct, return_inverse=True)
        excess = self.runs["run_ft"].round() / np.array([*map(allowed_run_ft, slopes)])[own_slope]
        over = np.flatnonzero(excess > 1)
        for own, line in self.barriers.stretches(self.runs["piece"][over]):
            worst = over[own][excess[over[own]].argmax()]
            yield self.run(self.runs["run_ft"][worst], slope_pct[worst], line)

    def streams(self) -> Iterator[BarrierLoad]:
        """Where the ground gathers water onto a short length of barrier."""
        middle, width_ft = self.barriers.middle, CONCENTRATED_WIDTH_FT
        counts = spatial.KDTree(middle[self.runs["piece"]]).query_ball_point(
            middle, width_ft / 2 - 0.01, return_length=True
        )
        over = np.flatnonzero(counts * self.drops.each_sqft > CONCENTRATED_SQFT)
        for own, line in self.barriers.stretches(over):
            yield BarrierLoad(
                self.area_sqft(counts[over[own]].max()), False, self.name, self.where(line), line
            )

    def steered(self) -> Iterator[BarrierLoad]:
        """Where water runs along a barrier to a low end that has no hook, other barrier or trap."""
        barriers, field = self.barriers, self.drops.field
        heights = field.sample(field.heights, barriers.middle @ (1, 1j))
        for number, line in enumerate(barriers.lines):
            own = np.flatnonzero(barriers.line == number)
            for end, pieces in zip(shapely.get_parts(line.boundary), (own, own[::-1]), strict=False):
                is_joined = shapely.dwithin(barriers.lines, end, _JOINED_FT).sum() > 1
                if is_joined or self.traps.dwithin(end, _BESIDE_FT):
                    continue
                rise = heights[pieces] - heights[pieces[0]]
                climbs = np.logical_and.accumulate(rise >= np.maximum.accumulate(rise) - _HOOK_FT)
                along_ft = shapely.length(barriers.shapes[pieces]).cumsum()
                steers = climbs & (rise >= np.maximum(_STEERING_FALL_FT, _STEERING_SLOPE * along_ft))
                taken = self.runs[np.isin(self.runs["piece"], pieces[steers])]
                if (area_sqft := self.area_sqft(len(np.unique(taken["drop"])))) > UNPROTECTED_SQFT:
                    stretch = barriers.join(pieces[: np.abs(taken["piece"] - pieces[0]).max() + 1])
                    yield BarrierLoad(area_sqft, True, self.name, self.where(end), stretch)
