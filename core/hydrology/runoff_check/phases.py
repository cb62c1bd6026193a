"""Every drainage area and their total, worked out for one phase: before development, or after."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from shapely.geometry.base import BaseGeometry

from ...base.errors import InputError
from ...base.formatting import format_sentence
from ...base.progress import Progress
from ...gis.units import round_half_up, whole_sqft
from ...model.notes import Note
from ...model.runoff import Condition, CoverGap, Flow, Phase
from .. import limits
from ..declared import DeclaredArea
from ..hydrograph import Hydrograph, plot_points, runoff_hydrograph, sum_hydrographs
from ..travel_time import MIN_COMPUTED_TC_MIN
from .conditions import AreaTally, area_condition, storm_flow, sum_tallies, tally_area
from .curve_numbers import CoverRating
from .drainage_areas import DrainageArea
from .zones import Zones

_NO_TC = "No time of concentration is given, so the peaks are not known."


@dataclass(frozen=True)
class PhaseRunoff:
    """One area's curve numbers, flows and hydrographs in one phase."""

    condition: Condition
    flows: dict[int, Flow] = field(default_factory=dict)  # by storm
    hydrographs: Mapping[int, Hydrograph] = field(default_factory=dict)


@dataclass
class PhaseCalculator:
    """Works out the runoff of one phase, and collects the gaps, missing inputs and notes that it meets."""

    phase: Phase
    zones: Zones[CoverRating]
    storms_in: Mapping[int, float]
    gaps: list[CoverGap] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    def calculate(
        self, areas: Sequence[DrainageArea], site: DeclaredArea, progress: Progress
    ) -> tuple[list[PhaseRunoff], PhaseRunoff]:
        """The runoff of each drainage area, and their total."""
        drawn = [area for area in areas if self.phase in area.shapes]
        absent = PhaseRunoff(Condition(reason=f"Not drawn for {self.phase} development."))
        if not drawn:
            self.missing.append(f"Draw the drainage areas for {self.phase} development, to give its runoff.")
            return [absent] * len(areas), absent
        site_tc = self._tc_min(site, "the site")
        tallies, by_name = [], {}
        for number, area in enumerate(drawn):
            progress.step(number / len(drawn), f"Runoff {self.phase} development")
            tallies.append(self._tally(area))
            tc = self._tc_min(area.declared, f"'{area.name}'") or (site_tc if len(drawn) == 1 else None)
            by_name[area.name] = self._outcome(tallies[-1:], tc)
            if tc is None:
                whose = "" if len(drawn) == 1 else f" for '{area.name}'"
                self.missing.append(f"Give the time of concentration{whose} {self.phase} development.")
        total = self._total(tallies, list(by_name.values()), site_tc)
        for years, series in total.hydrographs.items():
            total.flows[years] = replace(total.flows[years], hydrograph=plot_points(series))
        return [total] if len(areas) == 1 else [by_name.get(area.name, absent) for area in areas], total

    def site_curve_number(self, site: BaseGeometry) -> float | None:
        area_tally = tally_area(self.zones, site, self.phase)
        self.missing += (format_sentence(unknown.remedy) for unknown in area_tally.unknown)
        return area_condition(area_tally, self.phase).curve_number

    def _tally(self, area: DrainageArea) -> AreaTally:
        area_tally = tally_area(self.zones, area.shapes[self.phase], self.phase)
        for unknown, shape in area_tally.unknown.items():
            sqft = whole_sqft(shape.area)
            reason = f"{sqft:,} sq ft {unknown.reason}."
            self.gaps.append(CoverGap(area.name, self.phase, reason, sqft, shape))
            self.missing.append(format_sentence(unknown.remedy))
        if sqft := whole_sqft(area_tally.sliver_sqft):
            slivers = f"In '{area.name}' {self.phase} development, {sqft:,} sq ft of slivers"
            self.notes.append(Note(f"{slivers} had no curve number and took that of the ground around them."))
        return area_tally

    def _outcome(self, tallies: Sequence[AreaTally], tc: tuple[float, str] | None) -> PhaseRunoff:
        result = area_condition(sum_tallies(tallies), self.phase)
        if tc:
            result = replace(result, tc_min=tc[0], tc_source=tc[1])
        if result.curve_number is None:
            return PhaseRunoff(result)
        if not tc:
            return PhaseRunoff(replace(result, reason=_NO_TC), self._flows(tallies, {}))
        parts = [part for area_tally in tallies for part in area_tally.parts]
        series = {years: runoff_hydrograph(parts, rain, tc[0]) for years, rain in self.storms_in.items()}
        return PhaseRunoff(replace(result, reason=""), self._flows(tallies, series), series)

    def _total(
        self, tallies: Sequence[AreaTally], outcomes: Sequence[PhaseRunoff], site_tc: tuple[float, str] | None
    ) -> PhaseRunoff:
        if len(outcomes) == 1:
            return outcomes[0]
        if all(outcome.hydrographs for outcome in outcomes):
            each = [outcome.hydrographs for outcome in outcomes]
            series = {years: sum_hydrographs([area[years] for area in each]) for years in self.storms_in}
            condition = area_condition(sum_tallies(tallies), self.phase)
            return PhaseRunoff(condition, self._flows(tallies, series), series)
        total = self._outcome(tallies, site_tc)
        if total.hydrographs:
            text = f"The total peaks {self.phase} development use the site's one time of concentration."
            self.notes.append(Note(text))
        return total

    def _flows(self, tallies: Sequence[AreaTally], series: Mapping[int, Hydrograph]) -> dict[int, Flow]:
        return {years: storm_flow(tallies, rain, series.get(years)) for years, rain in self.storms_in.items()}

    def _tc_min(self, declared: DeclaredArea, name: str) -> tuple[float, str] | None:
        """Minutes, and their source. A flow path comes before a stated time, which it then checks."""
        is_before = self.phase == Phase.BEFORE
        path = declared.flow_pre if is_before else declared.flow_post
        stated_min = declared.tc_pre_min if is_before else declared.tc_post_min
        if not path:
            return None if stated_min is None else (round_half_up(stated_min, 1), "stated")
        minutes = round_half_up(sum(segment.minutes(self.storms_in[2]) for segment in path), 1)
        where = f"The flow path of {name} {self.phase} development takes {minutes:,} minutes"
        if minutes > (limit := limits.TC_MIN.highest):
            raise InputError(f"{where}, over the limit of {limit}. Check its lengths and slopes.")
        if minutes < MIN_COMPUTED_TC_MIN:
            text = f"{where}. TR-55's least time, {MIN_COMPUTED_TC_MIN:g} minutes, was used."
            self.notes.append(Note(text))
        return max(minutes, MIN_COMPUTED_TC_MIN), "flow path"
