"""The tests that make a depression a closed watershed."""

from dataclasses import dataclass
from functools import cached_property

from ..base.errors import InputError
from ..gis.units import round_half_up, whole_sqft
from ..hydrology.hydrograph import runoff_in
from ..model.terrain import ClosedBy

_HALF_STEP_FT = 0.005  # depths are compared to the hundredth of a foot


@dataclass(frozen=True)
class WatershedCriteria:
    """The thresholds of the size test (watershed area and depth) and of the storm test."""

    watershed_sqft: float
    depth_ft: float
    storm_in: float
    curve_number: float
    noise_pond_sqft: float  # the storm test passes over smaller ponds
    noise_depth_ft: float  # and over shallower ones

    def __post_init__(self) -> None:
        if not 0 < (number := self.curve_number) <= 100:
            raise InputError(f"The curve number is {number:g}. Give one above 0 and no higher than 100.")

    @cached_property
    def runoff_ft(self) -> float:
        """The depth of runoff in the storm."""
        return float(runoff_in(self.storm_in, self.curve_number)) / 12

    @property
    def min_depth_ft(self) -> float:
        """The depth below which no depression can pass either test."""
        return max(min(self.depth_ft, self.noise_depth_ft) - 1.1 * _HALF_STEP_FT, _HALF_STEP_FT)

    def holds_storm(self, watershed_sqft: float, storage_cuft: float) -> bool:
        """Whether the storage holds all the storm's runoff from the watershed."""
        return storage_cuft >= watershed_sqft * self.runoff_ft

    def closed_by(
        self, depth_ft: float, watershed_sqft: float, pond_sqft: float, storage_cuft: float
    ) -> ClosedBy | None:
        """The first test that a depression passes, on its figures as they are reported."""
        if watershed_sqft < self.watershed_sqft - 1 and pond_sqft < self.noise_pond_sqft - 1:
            return None  # most depressions end here, before the slower rounding
        depth_ft, watershed_sqft = round_half_up(depth_ft, 2), whole_sqft(watershed_sqft)
        if depth_ft >= self.depth_ft and watershed_sqft >= self.watershed_sqft:
            return ClosedBy.SIZE
        above_noise = depth_ft >= self.noise_depth_ft and whole_sqft(pond_sqft) >= self.noise_pond_sqft
        if above_noise and self.holds_storm(watershed_sqft, round_half_up(storage_cuft)):
            return ClosedBy.STORM
        return None
