"""A pond model routed through the design storms, beside what the applicant declared."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from ...base.arrays import FloatArray
from ...base.formatting import format_hundredths, format_list
from ...base.progress import SILENT, Progress
from ...gis.units import round_acres, round_half_up, whole_sqft
from ...model import ponds as records
from ...model.ponds import PLOTTED_YEARS, Curve, Outfall, Peak, PondCheck, PondStorm, RoutedPond, Settling
from ...model.runoff import Phase, RunoffCheck
from ..declared import name_key, parse_return_period
from ..hydrograph import Hydrograph, plot_points, sum_hydrographs
from .from_plan import PlanAreas, differing_storms, model_areas, prepare_for_review
from .level_pool import build_stage_table
from .model import DeclaredResults, ModelStorm, Pond, PondModel
from .routing import NodeResult, Routing, external_inflows, peak_cfs, route_model, routing_cautions

LEVEL_TOLERANCE_FT = 0.1
_MIN_TOLERANCE_CFS = 0.05
# Stokes' velocity in ft/s by microns, at a specific gravity of 2.65 and 68 degrees F.
SETTLING_FT_PER_S = {5: 7.3e-5, 20: 1.2e-3, 40: 4.7e-3}
_SETTLING_FACTOR = 1.2
_SETTLING_YEARS = 1


def check_model(
    given: PondModel,
    runoff: RunoffCheck | None,
    storms_in: Mapping[int, float],
    tested_years: Collection[int],
    peak_tolerance_pct: float,
    progress: Progress = SILENT,
) -> tuple[PondCheck, PondModel]:
    """Fill in a model from the plan, route the design storms through it, and compare the declared peaks.

    The model comes back as it was routed: with no voids below a basin's bottom.
    """
    plan = PlanAreas(runoff)
    whole = prepare_for_review(given, plan, storms_in)
    if unfilled := tuple(name for name, area in whole.subcatchments.items() if not area.is_routable):
        return PondCheck(unfilled=unfilled), whole
    basins = {name: pond.without_voids_below for name, pond in whole.ponds.items()}
    model = replace(whole, nodes={**whole.nodes, **basins}, declared=_merge_declared_peaks(whole, runoff))
    routing = route_model(model, progress)
    as_given = routing if basins == whole.ponds else route_model(whole, progress)
    results = _Results(model, routing, as_given, peak_tolerance_pct)
    ponds = [replace(results.pond(name), voids_cuft=_voids_cuft(pond)) for name, pond in whole.ponds.items()]
    warnings = [_describe_voids(pond, as_given) for pond in ponds if pond.voids_cuft]
    warnings += routing_cautions(model, routing)
    if others := [name for name in given.storms if parse_return_period(name) not in storms_in]:
        warnings.append(f"Not routed, since they are no design storms: {', '.join(others)}.")
    if fed := ", ".join(dict.fromkeys(name for storm in model.storms.values() for name in storm.inflows)):
        warnings.append(f"The hydrographs that enter {fed} are the applicant's, and were not checked.")
    modeled = {name_key(name) for name in model.subcatchments}
    check = PondCheck(
        weighting=model.weighting.value,
        areas=tuple(model_areas(given, model, plan)),
        left_out=tuple(name for name in plan.drawn_areas(Phase.AFTER) if name_key(name) not in modeled),
        plan_acres=round_acres(plan.sqft(Phase.AFTER)) or None,
        other_storms=tuple(differing_storms(given, storms_in)),
        unrouted_years=tuple(years for years in sorted(storms_in) if str(years) not in model.storms),
        outfalls=tuple(results.outfall(name, tested_years) for name in model.outfalls),
        ponds=tuple(ponds),
        cautions=tuple(warnings),
    )
    return check, model


def _voids_cuft(pond: Pond) -> int:
    """The storage that a review leaves out, from the pond's starting level up."""
    levels_ft = np.array([pond.start_ft, pond.top_ft])
    return whole_sqft(float(np.ptp(pond.cuft(levels_ft) - pond.without_voids_below.cuft(levels_ft))))


def _describe_voids(pond: RoutedPond, as_given: Routing) -> str:
    peaks = [
        f"{format_hundredths(theirs)} cfs and not {format_hundredths(ours)} in the {storm.years}-year storm"
        for storm in pond.storms
        if (theirs := as_given[str(storm.years)][pond.name].peak_out_cfs) != (ours := storm.outflow.ours)
        and None not in (theirs, ours)
    ]
    return (
        f"Our routing leaves out {pond.voids_cuft:,} cu ft of voids below the bottom of {pond.name}, since "
        "the county's manual gives them no credit in peak rates."
    ) + (f" Routed as given, with them, it releases {format_list(peaks)}." if peaks else "")


def reroute_as_drawn(check: PondCheck, model: PondModel, as_drawn: Mapping[str, Pond]) -> PondCheck:
    """Route again with the ponds `as_drawn` in place of their namesakes, and add those peaks to the check."""
    changed = replace(model, nodes={**model.nodes, **as_drawn}, declared={})
    routing = route_model(changed)

    def with_storms(pond: RoutedPond) -> RoutedPond:
        if not (pond.drawn and pond.name in as_drawn):
            return pond
        storms = _Results(changed, routing, routing, 0).pond_storms(pond.name)
        return replace(pond, drawn=replace(pond.drawn, rerouted=storms))

    def with_peaks(outfall: Outfall) -> Outfall:
        peaks = {int(years): nodes[outfall.name].peak_out_cfs for years, nodes in routing.items()}
        return replace(outfall, storms=tuple(replace(s, as_drawn_cfs=peaks[s.years]) for s in outfall.storms))

    ponds, outfalls = map(with_storms, check.ponds), map(with_peaks, check.outfalls)
    return replace(check, ponds=tuple(ponds), outfalls=tuple(outfalls))


def check_settling(
    pool_ft: float, pool_sqft: int, outflow_cfs: float | None, is_as_drawn: bool = False
) -> Settling:
    """The finest particle that a permanent pool settles, and the area that each size needs.

    A pool traps a particle that falls at v if its area is 1.2 Q / v or more.
    """
    if outflow_cfs is None or not pool_sqft:
        return Settling(pool_ft, pool_sqft, is_as_drawn, outflow_cfs, None, ())
    needed = {size: _SETTLING_FACTOR * outflow_cfs / fall for size, fall in SETTLING_FT_PER_S.items()}
    finest = min(needed)
    microns = round_half_up(finest * (needed[finest] / pool_sqft) ** 0.5, 1)
    areas = tuple((size, whole_sqft(sqft)) for size, sqft in needed.items())
    return Settling(pool_ft, pool_sqft, is_as_drawn, outflow_cfs, microns, areas)


def _merge_declared_peaks(model: PondModel, runoff: RunoffCheck | None) -> dict[str, DeclaredResults]:
    """Add to each outfall the peaks that [runoff] declares for the site, or for its only area."""
    declared = dict(model.declared)
    if runoff is None:
        return declared
    for outfall in model.outfalls:
        areas = [name_key(name) for name in model.draining_to(outfall)]
        names = areas if len(areas) == 1 else []
        names += [name_key(runoff.total.name)] if len(model.outfalls) == 1 else []
        rows = [row for row in runoff.declared_peaks if name_key(row.area) in names]
        unrouted = {row.years: row.post_cfs for row in rows if not row.released}
        released = {row.years: row.post_cfs for row in rows if row.released}
        own = declared.get(outfall, DeclaredResults())
        declared[outfall] = replace(
            own,
            peaks_pre_cfs={**{row.years: row.pre_cfs for row in rows}, **own.peaks_pre_cfs},
            peaks_post_cfs={**unrouted, **own.peaks_post_cfs},
            peaks_released_cfs={**released, **own.peaks_released_cfs},
        )
    return declared


@dataclass(frozen=True)
class _Results:
    """Turns a routing into the review's records of outfalls and ponds."""

    model: PondModel
    routing: Routing
    as_given: Routing  # with every void counted. A declared figure that agrees with this is no fault
    tolerance_pct: float

    def outfall(self, name: str, tested_years: Collection[int]) -> Outfall:
        declared, rows, plotted = self.model.declared.get(name, DeclaredResults()), [], []
        above = replace(self.model, nodes=self.model.upstream_of(name))
        for key, storm in self.model.storms.items():
            years = int(key)
            before = self._predevelopment_flow(name, storm)
            after = sum_hydrographs(list(external_inflows(above, storm).values()))
            routed = self.routing[key][name].outflow
            pre = self._compare_flow(declared.peaks_pre_cfs.get(years), peak_cfs(before))
            post = self._compare_flow(declared.peaks_post_cfs.get(years), peak_cfs(after))
            released = self._released(name, key)
            rows.append(records.OutfallStorm(years, pre, post, released, is_tested=years in tested_years))
            if years == PLOTTED_YEARS:
                plotted = [_plot_points(series) for series in (before, after, routed)]
        return Outfall(name, tuple(rows), *plotted)

    def pond(self, name: str) -> RoutedPond:
        pond, storms = self.model.ponds[name], self.pond_storms(name)
        stages = build_stage_table(pond)
        drains_ft = float(stages.level_ft[np.argmax(np.append(stages.outflow_cfs, 1) > 0) - 1])
        is_undrained = drains_ft > pond.start_ft + LEVEL_TOLERANCE_FT and not pond.exfiltration_in_hr
        plotted = self.routing.get(str(PLOTTED_YEARS), {}).get(name)
        return RoutedPond(
            name=name,
            to=pond.to,
            start_ft=pond.start_ft,
            top_ft=pond.top_ft,
            ceiling_ft=pond.ceiling_ft,
            undrained_ft=round_half_up(drains_ft, 2) if is_undrained else None,
            is_buried=pond.above_ground is None,
            storms=storms,
            devices=tuple(self._devices(name)),
            rating=_rating_curve(stages.outflow_cfs, stages.level_ft),
            inflow=_plot_points(plotted.inflow if plotted else None),
            outflow=_plot_points(plotted.outflow if plotted else None),
            settling=self._check_settling(pond, min(pond.start_ft, drains_ft), storms),
        )

    def pond_storms(self, name: str) -> tuple[PondStorm, ...]:
        declared, top_ft = self.model.declared.get(name, DeclaredResults()), self.model.ponds[name].top_ft

        def storm(years: str, routed: NodeResult) -> PondStorm:
            level_ft = routed.peak_elevation_ft
            levels_ft = level_ft, self.as_given[years][name].peak_elevation_ft
            return PondStorm(
                int(years),
                routed.peak_in_cfs,
                self._released(name, years),
                _compare_peak(declared.peak_elevations_ft.get(int(years)), levels_ft, LEVEL_TOLERANCE_FT),
                routed.peak_storage_cuft,
                None if level_ft is None else round_half_up(top_ft - level_ft, 2),
                routed.overtopped,
                routed.drowned,
            )

        return tuple(storm(years, nodes[name]) for years, nodes in self.routing.items())

    def _released(self, name: str, storm: str) -> Peak:
        declared = self.model.declared.get(name, DeclaredResults()).peaks_released_cfs.get(int(storm))
        ours, as_given = self.routing[storm][name], self.as_given[storm][name]
        return self._compare_flow(declared, ours.peak_out_cfs, as_given.peak_out_cfs)

    def _compare_flow(self, declared: float | None, *ours: float | None) -> Peak:
        return _compare_peak(declared, ours, _MIN_TOLERANCE_CFS, self.tolerance_pct)

    def _predevelopment_flow(self, outfall: str, storm: ModelStorm) -> Hydrograph | None:
        areas = [area for area in self.model.before.values() if area.to == outfall]
        if not areas or storm.rain_in is None or not all(area.is_routable for area in areas):
            return None
        return sum_hydrographs([area.runoff(storm, self.model.weighting) for area in areas])

    def _devices(self, name: str) -> Iterator[records.OutletDevice]:
        for key, outlet in self.model.ponds[name].outlets.items():
            words = outlet.description if outlet.count == 1 else f"{outlet.count} of {outlet.description}"
            is_culvert, discharges = outlet.kind == "culvert", tuple(self._discharges(name, key))
            yield records.OutletDevice(key, words, outlet.invert_ft, outlet.through, is_culvert, discharges)

    def _discharges(self, name: str, key: str) -> Iterator[records.Discharge]:
        pond, chain = self.model.ponds[name], [key]
        velocity = pond.outlets[key].outlet_ft_per_s
        while through := pond.outlets[chain[-1]].through:
            chain.append(through)
        for years, nodes in self.routing.items():
            if (level_ft := nodes[name].unrounded_ft) is not None and velocity:
                cfs = min(float(pond.outlet_cfs(link, np.array([level_ft]))[0]) for link in chain)
                yield records.Discharge(int(years), round_half_up(cfs, 2), round_half_up(velocity(cfs), 1))

    @staticmethod
    def _check_settling(pond: Pond, pool_ft: float, storms: tuple[PondStorm, ...]) -> Settling | None:
        open_pond = pond.above_ground
        if open_pond is None or not (pool_ft > open_pond.bottom_ft if pond.wet is None else pond.wet):
            return None
        pool_ft = max(pool_ft, open_pond.bottom_ft)
        # Just above it, so that a forebay's last row and the main pool's first are not both counted.
        pool_sqft = whole_sqft(float(open_pond.sqft(np.array([pool_ft + 1e-6]))[0]))
        outflow = next((storm.outflow.ours for storm in storms if storm.years == _SETTLING_YEARS), None)
        return check_settling(round_half_up(pool_ft, 2), pool_sqft, outflow)


def _compare_peak(declared: float | None, ours: Sequence[float | None], least: float, pct: float = 0) -> Peak:
    """Our first figure beside the declared one, which differs if it is within tolerance of none of ours."""
    if declared is None or ours[0] is None:
        return Peak(ours[0], declared)
    known = (value for value in ours if value is not None)
    return Peak(ours[0], declared, all(abs(v - declared) > max(least, v * pct / 100) + 1e-9 for v in known))


def _plot_points(series: Hydrograph | None) -> Curve:
    return () if series is None or len(series) < 2 else plot_points(series)


def _rating_curve(cfs: FloatArray, level_ft: FloatArray) -> Curve:
    scale = np.array([cfs.max() or 1, np.ptp(level_ft)])
    line = shapely.LineString(np.column_stack([cfs, level_ft]) / scale).simplify(0.0005)
    return tuple((round(x, 3), round(y, 3)) for x, y in (shapely.get_coordinates(line) * scale).tolist())
