"""The range that each input may take."""

from dataclasses import dataclass
from typing import Any

from ..base.errors import InputError
from ..base.values import parse_number


@dataclass(frozen=True)
class Range:
    wanted: str
    lowest: float
    highest: float

    def read(self, value: Any, where: str) -> float:
        """`value` as a number, or a refusal that names `where` it was given."""
        remedy = f"Give {self.wanted}, from {self.lowest:,g} to {self.highest:,g}."
        try:
            number = parse_number(value)
        except ValueError as error:
            raise InputError(f"{where} is '{str(value)[:40]}', which is {error}. {remedy}") from error
        if not self.lowest <= number <= self.highest:
            raise InputError(f"{where} is {number:,.10g}, which is out of range. {remedy}")
        return number


ACRES = Range("an area in acres", 0.001, 16_000)
CURVE_NUMBER = Range("a curve number", 30, 100)
TC_MIN = Range("a time of concentration in minutes", 1, 600)
RAIN_IN = Range("a 24-hour depth in inches", 0, 30)
PEAK_CFS = Range("a flow in cubic feet a second", 0, 100_000)
SHEET_LENGTH_FT = Range("a length of sheet flow in feet", 1, 300)
LENGTH_FT = Range("a length in feet", 1, 100_000)
SLOPE = Range("a slope in feet per foot (2% is 0.02)", 0.0001, 0.99)
ROUGHNESS = Range("Manning's n", 0.005, 1)
SECTION_SQFT = Range("a flow area in square feet", 0.01, 10_000)
SECTION_FT = Range("a length in feet", 0.01, 10_000)
DIAMETER_IN = Range("a diameter in inches", 2, 240)
ELEVATION_FT = Range("an elevation in feet", -1_000, 15_000)
COORDINATE_FT = Range("a coordinate in feet", -100_000_000, 100_000_000)
POND_SQFT = Range("an area in square feet", 0, 1_000_000_000)
VOIDS = Range("the share that is open (40% is 0.4)", 0.01, 1)
EXFILTRATION_IN_HR = Range("a rate in inches an hour", 0, 500)
OPENING_IN = Range("a size in inches", 0.1, 1_200)
COUNT = Range("how many there are", 1, 10_000)
ORIFICE_C = Range("an orifice coefficient", 0.1, 1)
WEIR_C = Range("a weir coefficient in US units", 1, 5)
CONTRACTIONS = Range("the number of end contractions", 0, 2)
ANGLE_DEG = Range("the notch's whole angle in degrees", 1, 179)
ENTRANCE_LOSS = Range("an entrance loss coefficient", 0, 2)
HOURS = Range("an hour from the storm's start", 0, 480)
SHARE = Range("a share (50% is 0.5)", 0, 1.001)
DEEPEST_OUTLET_FT = 50  # below its pond's bottom
