"""What a DEM's numbers mean: the size of its cells and the unit of its heights."""

from functools import lru_cache

import numpy as np
from pyproj import CRS, Proj

from ...base.errors import InputError
from ...gis.projection import crs_transform, horizontal_crs
from ...gis.units import COUNTY_CRS, COUNTY_EXTENT_FT, FEET_PER_METER, FEET_PER_UNIT, UNIT_NAMES, parse_unit
from ...model.notes import Note
from ..grid import CellSize, Grid

COUNTY_GROUND_FT = (700.0, 1750.0)
# Survey grids are true to a part in a thousand. Web Mercator stretches the county by over a third.
_MAX_SCALE_ERROR = 0.005


@lru_cache(maxsize=32)  # a DEM's tiles mostly state the same
def stated_unit(band_unit: str, crs: str) -> str | None:
    """The unit that a raster states for its heights: on its band, or else on its system's vertical axis."""
    axes = CRS.from_user_input(crs).axis_info if crs else []
    vertical = next((parse_unit(axis.unit_name) for axis in axes if axis.direction == "up"), None)
    return parse_unit(band_unit) or vertical


def cell_size_ft(grid: Grid) -> CellSize:
    """A cell's width and height on the ground."""
    crs = horizontal_crs(grid.crs)
    feet = round(crs.axis_info[0].unit_conversion_factor * FEET_PER_METER, 12)
    projection = Proj(crs)
    center = projection(*grid.to_map(grid.columns / 2, grid.rows / 2), inverse=True)
    factors = projection.get_factors(*center)
    if np.isfinite(factors.areal_scale) and abs(factors.areal_scale**0.5 - 1) > _MAX_SCALE_ERROR:
        across, along = round(factors.parallel_scale, 6), round(factors.meridional_scale, 6)
        return grid.cell_x * feet / across, grid.cell_y * feet / along
    return grid.cell_x * feet, grid.cell_y * feet


def is_in_county_extent(grid: Grid) -> bool:
    """Whether the grid's center is within the county's extent."""
    try:
        x, y = crs_transform(grid.crs, COUNTY_CRS)(*grid.to_map(grid.columns / 2, grid.rows / 2))
    except InputError:
        return False
    west, south, east, north = COUNTY_EXTENT_FT
    return bool(west <= x <= east and south <= y <= north)


def choose_height_unit(name: str, grid: Grid, typical: float, stated: str | None) -> tuple[str, list[Note]]:
    """The unit of a DEM's heights: as stated, else as fits the county's ground, else the grid's own."""
    lowest, highest = COUNTY_GROUND_FT
    fits = (unit for unit in ("ft", "m", "cm", "mm") if lowest <= typical * FEET_PER_UNIT[unit] <= highest)
    fitting = next(fits, None) if is_in_county_extent(grid) else None
    if stated and fitting and fitting != stated:
        doubt = (
            f"Heights in {name} are stated to be in {UNIT_NAMES[stated]} and were read so, but a height of "
            f"{typical:,.0f} fits the county's ground only in {UNIT_NAMES[fitting]}. Check the unit."
        )
        return stated, [Note(doubt, prominent=True)]
    if stated:
        return stated, []
    if fitting:
        reason = f"in which a height of {typical:,.0f} fits the county's ground"
        text = f"{name} states no height unit. It was read in {UNIT_NAMES[fitting]}, {reason}."
        return fitting, [Note(text)]
    own = parse_unit(horizontal_crs(grid.crs).axis_info[0].unit_name) or "m"
    guess = f"{name} states no height unit. It was read in {UNIT_NAMES[own]}, the unit of its grid."
    return own, [Note(guess, prominent=True)]
