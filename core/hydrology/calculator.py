"""The runoff calculator: one area in one storm, from numbers typed in."""

from dataclasses import dataclass, replace

from ..gis.units import SQFT_PER_ACRE, round_half_up
from . import limits
from .hydrograph import IMPERVIOUS_CURVE_NUMBER, runoff_hydrograph, volume_cuft
from .rainfall import STEP_HOURS, Distribution


@dataclass(frozen=True)
class RunoffCalculation:
    acres: float
    impervious_acres: float
    curve_number: float
    tc_min: float
    rain_in: float
    distribution: str
    runoff_in: float
    volume_cuft: int
    volume_acft: float
    peak_cfs: float
    peak_hour: float | None  # None where nothing runs off


def calculate_runoff(
    acres: float | str,
    curve_number: float | str,
    tc_min: float | str,
    rain_in: float | str,
    distribution: str = Distribution.MSE4,
    impervious_acres: float | str = 0,
) -> RunoffCalculation:
    """Runoff from one area. Its `impervious_acres` run off separately, and `curve_number` is for the rest."""
    whole = limits.ACRES.read(acres, "The area")
    paved = replace(limits.ACRES, lowest=0, highest=whole).read(impervious_acres, "The impervious part")
    number = limits.CURVE_NUMBER.read(curve_number, "The curve number")
    minutes = limits.TC_MIN.read(tc_min, "The time of concentration")
    inches = limits.RAIN_IN.read(rain_in, "The rain")
    parts = [(paved * SQFT_PER_ACRE, IMPERVIOUS_CURVE_NUMBER), ((whole - paved) * SQFT_PER_ACRE, number)]
    volume = volume_cuft(parts, inches)
    series = runoff_hydrograph(parts, inches, minutes, Distribution(distribution))
    return RunoffCalculation(
        acres=whole,
        impervious_acres=paved,
        curve_number=number,
        tc_min=minutes,
        rain_in=inches,
        distribution=str(distribution),
        runoff_in=round_half_up(12 * volume / (whole * SQFT_PER_ACRE), 2),
        volume_cuft=int(round_half_up(volume)),
        volume_acft=round_half_up(volume / SQFT_PER_ACRE, 3),
        peak_cfs=round_half_up(series.max(), 2),
        peak_hour=round_half_up(int(series.argmax()) * STEP_HOURS, 2) if volume else None,
    )
