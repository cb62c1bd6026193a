"""The Universal Soil Loss Equation, as the Wisconsin DNR's tool and the county's worksheet have it."""

import tomllib
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..model.soil_loss import LossMethod

_TABLE = tomllib.loads((Path(__file__).with_name("tables") / "soil_loss.toml").read_text("utf-8"))
TEXTURES: dict[str, tuple[float, str]] = _TABLE["textures"]
K_BY_MAP_UNIT: dict[str, float] = _TABLE["map_units"]
RAINFALL_FACTOR = 150
_STATE_C = {"bare": 1, "tracked": 0.9, "polymer": 0.5, "seed": 0.4, "mulch": 0.2, "seed_and_mulch": 0.1}
_STATE_C |= {"sod": 0.01, "paving": 0}
C_FACTORS = {
    LossMethod.STATE: _STATE_C,
    LossMethod.COUNTY: _STATE_C | {"mulch": 0.12, "seed_and_mulch": 0.12},
}
REMOVALS = {
    "none": 0,
    **dict.fromkeys(("inlet_protection", "ditch_check"), 0.3),
    **dict.fromkeys(("silt_fence", "silt_sock", "straw_bales", "vegetative_buffer"), 0.4),
    **dict.fromkeys(("sediment_trap", "sediment_basin"), 0.8),
}


def ls_factor(slope_pct: Any, length_ft: Any) -> Any:
    """The slope factor LS, of numbers or of arrays."""
    exponent = np.array([0.2, 0.3, 0.4, 0.5])[np.digitize(slope_pct, [1, 3, 4.5])]
    ratio = slope_pct / 100
    return (length_ft / 72.6) ** exponent * (65.41 * ratio**2 + 4.56 * ratio + 0.065)


@cache
def erosivity_by(day: date) -> float:
    """The years' worth of erosivity that has passed by a day. Only a difference of two has meaning."""
    marks = [date(day.year, month, first).toordinal() for month in range(1, 13) for first in (1, 15)]
    return day.year + float(np.interp(day.toordinal(), marks, _TABLE["erosivity"])) / 100


def deposition_tons(soil_class: str, slope_pct: float, ls: float) -> float:
    """What settles on an acre in a year. A soil of no known class gets the least of any."""
    by_class = {"sand": 0.5, "silt": 1, "clay": 28.444 * ls**2 - 13.143 * ls + 3.0984}
    if slope_pct >= 5:
        sand = 0.1239 * slope_pct**2 - 1.185 * slope_pct + 4.7104
        by_class = {"sand": sand, "silt": 0.1318 * slope_pct**2.1167, "clay": 18.037 * ls - 6.583}
    return by_class.get(soil_class, min(by_class.values()))


def grown_on(seeded: date) -> date:
    """The day by which seed has had 60 days of the growing season."""
    if (3, 15) <= (seeded.month, seeded.day) <= (9, 15):
        return seeded + timedelta(60)
    return date(seeded.year + (seeded.month > 3), 5, 15)
