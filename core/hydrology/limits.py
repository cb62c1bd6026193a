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
