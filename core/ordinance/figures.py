"""The ordinance's thresholds and rates, each with its unit and clause."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import product

from ..base.formatting import format_amount, format_list, format_storms
from .tables import read_table

_SPELLED_UNITS = {"tons/acre/yr": "tons per acre per year", "in/ft": "in per foot"}
_COMPARISONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


@dataclass(frozen=True)
class Figure:
    """A threshold or rate of the ordinance."""

    name: str
    label: str
    value: Decimal
    clause: str
    unit: str = ""
    comparison: str = ""
    time_to: str = ""  # "act" or "file", where it is a permittee's or an appellant's time

    @classmethod
    def office_limit(cls, value: float, comparison: str, unit: str) -> "Figure":
        """A limit that is the office's own, and so has no clause."""
        return cls("", "", Decimal(str(value)), "", unit, comparison)

    def holds_for(self, measured: float) -> bool:
        """Whether `measured <comparison> value` is true."""
        return bool(_COMPARISONS[self.comparison](Decimal(str(measured)), self.value))

    def __float__(self) -> float:
        return float(self.value)


Figures = Mapping[str, Figure]

_DATA = read_table("figures")
CUMULATIVE_SINCE: date = _DATA["cumulative_since"]
COUNTY_FIGURES: Figures = {
    name: Figure(name, **row | {"value": Decimal(row["value"])}) for name, row in _DATA["figures"].items()
}
STORM_YEARS = (1, 2, 10, 100, 200, 500)


def figures_as_saved(values: Mapping[str, Decimal]) -> Figures:
    """The figures with the values that a review saved. One that is newer than the review has today's."""
    return {
        name: replace(figure, value=values.get(name, figure.value)) for name, figure in COUNTY_FIGURES.items()
    }


def fill_in_figures(words: str, figures: Figures) -> str:
    """The words with each figure that they name in braces, and its unit."""
    amounts = {
        name: format_amount(f.value, _SPELLED_UNITS.get(f.unit, f.unit)) for name, f in figures.items()
    }
    years = rate_control_years(figures)
    depths = format_list(amounts[f"storm_{storm}yr_in"] for storm in years)
    storms = f"{format_storms(years)} ({depths} of rain in 24 hours)" if years else "no storm"
    return words.format(**amounts, rate_control_storms=storms)


def storm_depths_in(figures: Figures) -> dict[int, float]:
    """Inches of rain in each design storm, by its return period in years."""
    return {years: float(figures[f"storm_{years}yr_in"]) for years in STORM_YEARS}


def rate_control_years(figures: Figures) -> list[int]:
    """The design storms in which the peak after development is held against the peak before."""
    smallest, largest = (figures[f"rate_control_{end}_years"].value for end in ("smallest", "largest"))
    return [years for years in STORM_YEARS if smallest <= years <= largest]


def max_curve_numbers(figures: Figures) -> dict[tuple[str, str], float]:
    """The highest pre-development curve number for each (cover, soil group)."""
    covers = product(("woodland", "grassland", "cropland"), "ABCD")
    return {(cover, group): float(figures[f"max_cn_{cover}_{group.lower()}"]) for cover, group in covers}
