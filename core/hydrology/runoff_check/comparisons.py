"""The applicant's numbers beside ours. Whether a difference matters is for the rules to say."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ...gis.units import round_acres, round_half_up
from ...model import runoff
from ...model.runoff import AreaRunoff, ComparedValue, CurveNumberCheck, DeclaredPeaks, ModelComparison
from ..declared import DeclaredArea


@dataclass(frozen=True)
class DeclaredComparison:
    """What was declared for an area, and what we found for it if it is drawn."""

    name: str
    declared: DeclaredArea
    computed: AreaRunoff | None

    def comparisons(self) -> Iterator[ModelComparison]:
        """Each declared area, curve number, time and peak, beside ours."""
        declared, found = self.declared, self.computed
        before, after = (found.before, found.after) if found else (runoff.Condition(), runoff.Condition())
        cn, tc = ComparedValue.CURVE_NUMBER, ComparedValue.TC
        rows = [
            (ComparedValue.AREA, "Area", declared.acres, _acres(found.area_sqft if found else None), "acres"),
            (ComparedValue.AREA, "Area before", declared.acres_pre, _acres(before.area_sqft), "acres"),
            (cn, "Curve number before", declared.cn_pre, before.curve_number, ""),
            (cn, "Curve number after", declared.cn_post, after.curve_number, ""),
            (cn, "Pervious curve number after", declared.cn_pervious_post, after.pervious_curve_number, ""),
        ]
        if declared.flow_pre:
            rows.append((tc, "Time of concentration before", declared.tc_pre_min, before.tc_min, "min"))
        if declared.flow_post:
            rows.append((tc, "Time of concentration after", declared.tc_post_min, after.tc_min, "min"))
        storms = {storm.years: storm for storm in found.storms} if found else {}
        for years, cfs in sorted(declared.peaks_pre_cfs.items()):
            ours = storms[years].before.peak_cfs if years in storms else None
            rows.append((ComparedValue.PEAK, f"{years}-year peak before", cfs, ours, "cfs"))
        for years, cfs in sorted(declared.peaks_post_cfs.items()):
            ours = storms[years].after.peak_cfs if years in storms else None
            rows.append((ComparedValue.PEAK, f"{years}-year peak after, without controls", cfs, ours, "cfs"))
        for kind, label, theirs, ours, unit in rows:
            if theirs is not None:
                yield ModelComparison(self.name, kind, label, theirs, ours, unit)

    def cap_checks(self) -> Iterator[CurveNumberCheck]:
        """The declared curve number before development, against the highest allowed."""
        if (declared := self.declared.cn_pre) is not None:
            cap = self.computed.before.max_curve_number if self.computed else None
            exceeds = None if cap is None else declared > cap and declared != round_half_up(cap)
            yield CurveNumberCheck(self.name, declared, cap, exceeds)

    def peaks(self) -> Iterator[DeclaredPeaks]:
        """The declared peak before development beside the one that leaves after it, storm by storm."""
        declared = self.declared
        leaving = {**declared.peaks_post_cfs, **declared.peaks_released_cfs}
        for years in sorted(declared.peaks_pre_cfs.keys() & leaving.keys()):
            released = years in declared.peaks_released_cfs
            yield DeclaredPeaks(self.name, years, declared.peaks_pre_cfs[years], leaving[years], released)

    def unpaired_years(self) -> list[int]:
        """Storms with a peak released from the ponds, but none from before to set it against."""
        return sorted(self.declared.peaks_released_cfs.keys() - self.declared.peaks_pre_cfs.keys())


def rain_comparisons(declared: Mapping[int, float], storms_in: Mapping[int, float]) -> list[ModelComparison]:
    """Each declared rainfall depth beside the design storm's."""
    return [
        ModelComparison("", ComparedValue.RAIN, f"{years}-year rainfall", inches, storms_in[years], "in")
        for years, inches in sorted(declared.items())
        if years in storms_in
    ]


def _acres(area_sqft: int | None) -> float | None:
    return None if area_sqft is None else round_acres(area_sqft)
