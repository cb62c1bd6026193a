"""Time of concentration from the segments of a flow path (TR-55, chapter 3)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

MIN_COMPUTED_TC_MIN = 6.0
SHEET_ROUGHNESS = {  # TR-55, Table 3-1
    "smooth": 0.011,
    "paved": 0.011,
    "gravel": 0.011,
    "bare_soil": 0.011,
    "fallow": 0.05,
    "cultivated_light_residue": 0.06,
    "cultivated_heavy_residue": 0.17,
    "short_grass": 0.15,
    "dense_grass": 0.24,
    "bermudagrass": 0.41,
    "range": 0.13,
    "light_woods": 0.40,
    "dense_woods": 0.80,
}
SHALLOW_FT_PER_S = {"paved": 20.3282, "unpaved": 16.1345}  # times the square root of the slope


@dataclass(frozen=True)
class SheetFlow:
    length_ft: float
    slope: float
    roughness: float

    def minutes(self, two_year_rain_in: float) -> float:
        resistance = math.pow(self.roughness * self.length_ft, 0.8)
        return 60 * 0.007 * resistance / (math.sqrt(two_year_rain_in) * math.pow(self.slope, 0.4))


@dataclass(frozen=True)
class ShallowFlow:
    length_ft: float
    slope: float
    surface: str

    def minutes(self, two_year_rain_in: float) -> float:
        return self.length_ft / (SHALLOW_FT_PER_S[self.surface] * math.sqrt(self.slope)) / 60


@dataclass(frozen=True)
class ChannelFlow:
    length_ft: float
    slope: float
    roughness: float
    hydraulic_radius_ft: float

    def minutes(self, two_year_rain_in: float) -> float:
        ft_per_s = 1.49 * math.pow(self.hydraulic_radius_ft, 2 / 3) * math.sqrt(self.slope) / self.roughness
        return self.length_ft / ft_per_s / 60


FlowSegment = SheetFlow | ShallowFlow | ChannelFlow


def travel_time_min(path: Sequence[FlowSegment], two_year_rain_in: float) -> float:

    return sum(segment.minutes(two_year_rain_in) for segment in path)
