"""The applicant's numbers beside ours. Whether a difference matters is for the rules to say."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...gis.units import round_acres, round_half_up
from ...model.runoff import AreaRunoff, Condition, CurveNumberCheck, DeclaredPeaks, ModelComparison, Phase
from ...model.runoff import ComparedValue as Kind
from ..declared import DeclaredArea


@dataclass(frozen=True)
class DeclaredComparison:
    """What was declared for an area, and what we found for it if it is drawn."""

    name: str
    declared: DeclaredArea
    computed: AreaRunoff | None

    def comparisons(self) -> Iterator[ModelComparison]:
        """Each declared area, curve number, time and peak, beside ours."""
        given, found, pre, post = self.declared, self.computed, Phase.BEFORE, Phase.AFTER
        before, after = (found.before, found.after) if found else (Condition(), Condition())
        cn, tc = Kind.CURVE_NUMBER, "Time of concentration"
        rows = [
            (Kind.AREA, post, "Area", given.acres, _acres(found.area_sqft if found else None)),
            (Kind.AREA, pre, "Area before", given.acres_pre, _acres(before.area_sqft)),
            (cn, pre, "Curve number before", given.cn_pre, before.curve_number),
            (cn, post, "Curve number after", given.cn_post, after.curve_number),
            (cn, post, "Pervious curve number after", given.cn_pervious_post, after.pervious_curve_number),
            (Kind.TC, pre, f"{tc} before", given.tc_pre_min if given.flow_pre else None, before.tc_min),
            (Kind.TC, post, f"{tc} after", given.tc_post_min if given.flow_post else None, after.tc_min),
        ]
        storms = {storm.years: storm for storm in found.storms} if found else {}
        for years, cfs in sorted(given.peaks_pre_cfs.items()):
            ours = storms[years].before.peak_cfs if years in storms else None
            rows.append((Kind.PEAK, pre, f"{years}-year peak before", cfs, ours))
        for years, cfs in sorted(given.peaks_post_cfs.items()):
            ours = storms[years].after.peak_cfs if years in storms else None
            rows.append((Kind.PEAK, post, f"{years}-year peak after, without controls", cfs, ours))
        for kind, phase, label, theirs, ours in rows:
            if theirs is not None:
                unit = {Kind.AREA: "acres", Kind.TC: "min", Kind.PEAK: "cfs"}.get(kind, "")
                yield ModelComparison(self.name, kind, label, theirs, ours, unit, phase=phase)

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


def _acres(area_sqft: int | None) -> float | None:
    return None if area_sqft is None else round_acres(area_sqft)
