"""Cut and fill between two TINs, by their exact overlay."""

from dataclasses import dataclass

import numpy as np
from shapely.geometry.base import BaseGeometry

from ...base.progress import SILENT, Progress
from ...gis.tin import CHANGE, HEIGHT, Tin, clip_above, integral, signed_areas
from ...gis.units import CUFT_PER_CY, FEET_PER_METER, round_half_up
from ...model.notes import Note

# Surfaces that differ by this much on average are in different units or on different datums.
MAX_MEAN_CHANGE_FT = 100.0
DAYLIGHT_TOLERANCE_FT = 1.0  # a finished grade comes back to the ground somewhere
_SAME_WITHIN_FT = 0.005
_UNITS_DIFFER = "One seems to be in meters and the other in feet"


@dataclass(frozen=True)
class Volumes:
    cut_cuft: float
    fill_cuft: float
    sqft: float  # that both surfaces cover
    lowest_ft: float  # of the change, below zero in a cut
    highest_ft: float
    mean_height_ft: float  # of the finished grade

    @property
    def mean_change_ft(self) -> float:
        return (self.fill_cuft - self.cut_cuft) / self.sqft if self.sqft else 0.0


def cubic_yards(cuft: float) -> float:
    """Convert cubic feet to cubic yards, rounded to a tenth."""
    return round_half_up(cuft / CUFT_PER_CY, 1)


def volumes_between(
    existing: Tin, proposed: Tin, shape: BaseGeometry | None = None, progress: Progress = SILENT
) -> Volumes:
    """Cut and fill where both surfaces have faces, within `shape` if one is given."""
    net = fill = sqft = heights = 0.0
    lowest, highest = np.inf, -np.inf
    for pieces in proposed.overlay(existing, shape, progress):
        net += integral(pieces, CHANGE)
        fill += integral(clip_above(pieces, CHANGE), CHANGE)
        heights += integral(pieces, HEIGHT)
        sqft += float(signed_areas(pieces).sum())
        lowest, highest = pieces[:, :, CHANGE].min(initial=lowest), pieces[:, :, CHANGE].max(initial=highest)
    return Volumes(fill - net, fill, sqft, float(lowest), float(highest), heights / sqft if sqft else 0.0)


def surface_warnings(volumes: Volumes, existing: str, proposed: str) -> list[Note]:
    """Why two surfaces, given by their names, may not be the same ground before and after."""
    if not volumes.sqft:
        return []
    mean_ft, gap_ft = volumes.mean_change_ft, round(max(volumes.lowest_ft, -volumes.highest_ft), 2)
    side = f"{'above' if mean_ft > 0 else 'below'} '{existing}'"
    if abs(mean_ft) > MAX_MEAN_CHANGE_FT:
        low, high = sorted(map(abs, (volumes.mean_height_ft, volumes.mean_height_ft - mean_ft)))
        is_unit = np.isclose(high, low * FEET_PER_METER, rtol=0.05)
        cause = _UNITS_DIFFER if is_unit else "They differ in datum or unit"
        text = f"lies about {abs(mean_ft):,.0f} ft {side}, so the two cannot be the same ground. {cause}."
    elif gap_ft > DAYLIGHT_TOLERANCE_FT:
        text = (
            f"is everywhere at least {gap_ft:,.2f} ft {side}, and never meets it. They may differ in datum, "
            "or it may lack its side slopes."
        )
    elif max(-volumes.lowest_ft, volumes.highest_ft) < _SAME_WITHIN_FT:
        text = f"nowhere differs from '{existing}'. Check that it is not a copy."
    else:
        return []
    return [Note(f"'{proposed}' {text}", prominent=True)]
