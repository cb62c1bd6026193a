"""Elevation models in; depressions, watersheds and flow paths out. Nothing here knows the law."""

from .criteria import Criteria
from .dem import write_heights, write_window
from .files import dem_files
from .mapping import MappingSummary, map_closed_watersheds

__all__ = [
    "Criteria",
    "MappingSummary",
    "dem_files",
    "map_closed_watersheds",
    "write_heights",
    "write_window",
]
