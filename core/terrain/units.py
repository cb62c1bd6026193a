"""What a DEM's numbers mean: the size of its cells and the unit of its heights."""

import re

import numpy as np
from pyproj import CRS, Proj

from ..base.errors import InputError
from ..gis.grid import COUNTY_CRS, COUNTY_EXTENT_FT, FEET_PER_METRE
from ..gis.projection import horizontal, mover
from ..model.notes import Note
from .cells import Grid

COUNTY_GROUND_FT = (700.0, 1750.0)
FEET_PER = {"ft": 1.0, "m": FEET_PER_METRE, "cm": FEET_PER_METRE / 100, "mm": FEET_PER_METRE / 1000}
_WORDS = {"ft": "feet", "m": "metres", "cm": "centimetres", "mm": "millimetres"}
_SPELLINGS = {
    "ft": r".*(foot|feet).*|(us.?)?ft(.?us)?",
    "m": r"m|met(er|re)s?",
    "cm": r"cm|centimet(er|re)s?",
    "mm": r"mm|millimet(er|re)s?",
}
# Survey grids are true to a part in a thousand. Web Mercator stretches the county by over a third.
_MOST_STRETCH = 0.005


def unit_named(name: str) -> str | None:
    word = name.strip().lower()
    return next((unit for unit, spelling in _SPELLINGS.items() if re.fullmatch(spelling, word)), None)


def vertical_unit(crs: str) -> str | None:
    axes = CRS.from_user_input(crs).axis_info if crs else []
    return next((unit_named(axis.unit_name) for axis in axes if axis.direction == "up"), None)


def cell_size_ft(grid: Grid) -> tuple[float, float]:
    """A cell's width and height on the ground."""
    crs = horizontal(grid.crs)
    feet = round(crs.axis_info[0].unit_conversion_factor * FEET_PER_METRE, 12)
    projection = Proj(crs)
    centre = projection(*grid.to_map(grid.columns / 2, grid.rows / 2), inverse=True)
    factors = projection.get_factors(*centre)
    if np.isfinite(factors.areal_scale) and abs(factors.areal_scale**0.5 - 1) > _MOST_STRETCH:
        across, along = round(factors.parallel_scale, 6), round(factors.meridional_scale, 6)
        return grid.cell_x * feet / across, grid.cell_y * feet / along
    return grid.cell_x * feet, grid.cell_y * feet


def in_county(grid: Grid) -> bool:
    try:
        x, y = mover(grid.crs, COUNTY_CRS)(*grid.to_map(grid.columns / 2, grid.rows / 2))
    except InputError:
        return False
    west, south, east, north = COUNTY_EXTENT_FT
    return bool(west <= x <= east and south <= y <= north)


def height_unit(name: str, grid: Grid, typical: float, stated: str | None) -> tuple[str, list[Note]]:
    """The stated unit, else the one that fits the county's ground, else the grid's own."""
    lowest, highest = COUNTY_GROUND_FT
    local = in_county(grid)
    fitting = next((u for u in FEET_PER if local and lowest <= typical * FEET_PER[u] <= highest), None)
    if stated and fitting and fitting != stated:
        doubt = (
            f"Heights in {name} are stated to be in {_WORDS[stated]} and were read so, but a height of "
            f"{typical:,.0f} fits the county's ground only in {_WORDS[fitting]}. Check the unit."
        )
        return stated, [Note(doubt, prominent=True)]
    if stated:
        return stated, []
    if fitting:
        reason = f"in which a height of {typical:,.0f} fits the county's ground"
        return fitting, [Note(f"{name} states no height unit. It was read in {_WORDS[fitting]}, {reason}.")]
    own = unit_named(horizontal(grid.crs).axis_info[0].unit_name) or "m"
    guess = f"{name} states no height unit. It was read in {_WORDS[own]}, the unit of its grid."
    return own, [Note(guess, prominent=True)]
