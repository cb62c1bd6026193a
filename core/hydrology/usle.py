"""The Universal Soil Loss Equation, as the Wisconsin DNR's tool and the county's worksheet have it."""

from typing import Any

import numpy as np


def ls_factor(slope_pct: Any, length_ft: Any) -> Any:
    """The slope factor LS, of numbers or of arrays."""
    exponent = np.array([0.2, 0.3, 0.4, 0.5])[np.digitize(slope_pct, [1, 3, 4.5])]
    ratio = slope_pct / 100
    return (length_ft / 72.6) ** exponent * (65.41 * ratio**2 + 4.56 * ratio + 0.065)
