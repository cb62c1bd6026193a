"""Rasters laid side by side on one north-up grid."""

from dataclasses import dataclass, replace

import numpy as np
import shapely
from pyproj.exceptions import CRSError

from ...base.errors import InputError
from ...gis.projection import crs_transform, horizontal_crs
from ...gis.units import COUNTY_CRS
from ...model.notes import Note
from ..grid import Grid, Window
from .raster import RasterInfo
from .units import is_in_county_extent

_MAX_MISALIGNMENT_CELLS = 0.01
_MAX_CELLS = 100_000_000_000


@dataclass(frozen=True)
class MosaicTile:
    raster: RasterInfo
    window: Window  # its place in the mosaic


def build_mosaic(rasters: list[RasterInfo], name: str) -> tuple[Grid, list[MosaicTile], list[Note]]:
    """The grid that holds all the rasters, and each one's place on it. Mismatched tiles are refused."""
    grids = [_own_grid(raster) for raster in rasters]
    first = grids[0]
    systems = {grid.crs: raster for grid, raster in zip(grids, rasters, strict=True)}
    plane = _projected_wkt(first.crs, rasters[0])
    for crs, raster in systems.items():
        if crs != first.crs and not _is_same_grid(_projected_wkt(crs, raster), plane, first):
            raise _mismatch_error(raster, rasters[0], "coordinate system")
    pairs = zip(grids, rasters, strict=True)
    windows = [_window_in_mosaic(grid, first, raster, rasters[0]) for grid, raster in pairs]
    whole = Window.enclosing(windows)
    if whole.cells > _MAX_CELLS:
        raise InputError(f"{name} spans more than {_MAX_CELLS:,} cells. Split it, or leave out stray tiles.")
    tiles = list(map(MosaicTile, rasters, (window.relative_to(whole) for window in windows)))
    notes = []
    if not all(raster.crs for raster in rasters):
        assumed = f"{name} names no coordinate system. Its coordinates fit {COUNTY_CRS}, which was assumed."
        notes.append(Note(assumed, prominent=True))
    return replace(first.subgrid(whole), crs=plane), tiles, notes


def _is_same_grid(crs: str, other: str, grid: Grid) -> bool:
    """Whether two coordinate systems put a grid in the same place, as NAD83's versions do here."""
    corners = shapely.get_coordinates(grid.outline()).T
    try:
        shift = np.abs(crs_transform(crs, other)(*corners) - corners).max()
    except InputError:
        return False
    return bool(shift < _MAX_MISALIGNMENT_CELLS * grid.cell_x)


def _own_grid(raster: RasterInfo) -> Grid:
    name = raster.path.name
    x, step_x, skew_x, y, skew_y, step_y = raster.transform
    if raster.is_bytes and (raster.bands >= 3 or (raster.scale, raster.offset) == (1, 0)):
        raise InputError(f"{name} is a picture, such as a hillshade, not heights. Give the DEM itself.")
    if raster.transform == (0, 1, 0, 0, 0, 1) or not step_x * step_y:
        raise InputError(f"{name} does not say where it lies. Export it again as a georeferenced GeoTIFF.")
    if skew_x or skew_y:
        raise InputError(f"The grid of {name} is rotated. Warp it to a north-up grid (gdalwarp) first.")
    west, north = min(x, x + step_x * raster.columns), max(y, y + step_y * raster.rows)
    grid = Grid(west, north, abs(step_x), abs(step_y), raster.rows, raster.columns, raster.crs or COUNTY_CRS)
    if not raster.crs and not is_in_county_extent(grid):
        raise InputError(f"{name} names no coordinate system. Assign the right one and try again.")
    return grid


def _projected_wkt(crs: str, raster: RasterInfo) -> str:
    try:
        plane = horizontal_crs(crs)
    except CRSError as error:
        raise InputError(f"The coordinate system of {raster.path.name} is unreadable. Assign one.") from error
    if not plane.is_projected:
        raise InputError(
            f"{raster.path.name} is in '{plane.name}', which is not a projected coordinate system. "
            f"Warp it to one, such as {COUNTY_CRS}, with bilinear resampling."
        )
    return str(plane.to_wkt())


def _window_in_mosaic(grid: Grid, first: Grid, raster: RasterInfo, first_raster: RasterInfo) -> Window:
    left, top = first.to_cells(grid.west, grid.north)
    right, bottom = first.to_cells(*grid.to_map(grid.columns, grid.rows))
    edges = (top, left, bottom, right)
    window = Window(*(round(edge) for edge in edges))
    if window.shape != (grid.rows, grid.columns):
        raise _mismatch_error(raster, first_raster, "cell size")
    if any(abs(edge - round(edge)) > _MAX_MISALIGNMENT_CELLS for edge in edges):
        raise _mismatch_error(raster, first_raster, "alignment of cells")
    return window


def _mismatch_error(raster: RasterInfo, first: RasterInfo, what: str) -> InputError:
    return InputError(
        f"The tiles {first.path.name} and {raster.path.name} differ in {what}. "
        "Take the odd ones out of the folder, or warp them all to one grid (gdalwarp)."
    )
