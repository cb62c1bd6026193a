"""Measures that are one number, taken straight from the plan and the office's layers near it.

Each is named for its key in model/measure_names.py, is rounded once, and is None where the inputs do not
give it. review.json keeps the number, so nothing else need store it.
"""

from collections.abc import Callable

from ..gis.shapes import sqft
from ..model.plan import Plan
from .surroundings import Surroundings

PlanMeasure = Callable[[Plan, Surroundings], float | None]
_MEASURERS: list[PlanMeasure] = []


def take_plan_measures(plan: Plan, surroundings: Surroundings) -> dict[str, float | None]:
    """Every measure in this file, by its key."""
    return {measurer.__name__: measurer(plan, surroundings) for measurer in _MEASURERS}


def plan_measure(measurer: PlanMeasure) -> PlanMeasure:
    """Have a function's result taken with every review."""
    _MEASURERS.append(measurer)
    return measurer


@plan_measure
def site_sqft(plan: Plan, surroundings: Surroundings) -> int:
    return sqft(plan.site)
