"""Rasters to lie under an exhibit's map: shaded relief, with its contours, or a plan sheet's picture."""

import base64
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

import numpy as np
import shapely
from osgeo import gdal, ogr
from scipy import ndimage
from shapely.geometry.base import BaseGeometry

from ...core.base.arrays import FloatArray, IntArray
from ...core.base.formatting import format_amount, format_number
from ...core.gis.projection import crs_transform
from ...core.gis.units import COUNTY_CRS
from ...core.model.sheets import SheetPicture
from ...core.outputs.exhibit.content import Callout, Exhibit, TextKind
from ...core.outputs.exhibit.pagination import Relief
from ...core.outputs.exhibit.views import MapView
from ...core.outputs.maps.scene import map_layer
from ...core.terrain.elevation.dem import open_dem

_CELL_MM = 0.3
_INTERVALS_FT = {0.5: 4, 1: 5, 2: 5, 5: 5, 10: 5, 20: 5, 50: 4, 100: 5}  # and how many go to an index contour
_MIN_SPACING_MM = 1.6  # between contours, on the steeper ground
_MAX_CONTOURS = 32
_MIN_LENGTH_MM = 7
_FLAT_GRAY, _CONTRAST = 238, 20
_NO_DATA = -9999.0


def make_relief(terrain: Path, views: Sequence[MapView], folder: Path) -> Relief | None:
    """Write shaded relief for the views to `folder`, and trace contours. None if the DEM misses them.

    It uses pyproj, so call it through `run_in_own_thread`.
    """
    ft_per_mm = views[0].ft_per_mm
    west, south, east, north = shapely.total_bounds([view.ground for view in views])
    cell = max(_CELL_MM * ft_per_mm, (east - west) / 2000, (north - south) / 2000)
    eastings = np.arange(west - cell, east + 2 * cell, cell)
    x, y = np.meshgrid(eastings, np.arange(north + cell, south - 2 * cell, -cell))
    heights = _sample_heights(terrain, x, y)
    if np.isnan(heights).all():
        return None
    transform = (x[0, 0] - cell / 2, cell, 0, y[0, 0] + cell / 2, 0, -cell)
    southward, eastward = np.gradient(heights, cell)
    steep = float(np.nanpercentile(np.nan_to_num(np.hypot(southward, eastward)), 90))
    lit = (southward + eastward) / max(steep, 0.01)  # from the northwest
    gray = np.where(np.isnan(lit), 255, np.clip(_FLAT_GRAY + _CONTRAST * lit, 180, 254)).astype(np.uint8)
    range_ft = float(np.nanmax(heights) - np.nanmin(heights))
    least = max(steep * ft_per_mm * _MIN_SPACING_MM, range_ft / _MAX_CONTOURS)
    interval = next((step for step in _INTERVALS_FT if step >= least), max(_INTERVALS_FT))
    index = interval * _INTERVALS_FT[interval]
    shade = folder / f"relief-{uuid4().hex}.tif"
    with gdal.ExceptionMgr(useExceptions=True), ogr.ExceptionMgr(useExceptions=True):
        _create_raster("GTiff", str(shade), gray, gdal.GDT_Byte, transform).FlushCache()
        found = _trace_contours(heights, transform, interval)
    lines = [(z, line.simplify(cell / 6)) for z, line in found if line.length > _MIN_LENGTH_MM * ft_per_mm]
    heavy = [(z, line) for z, line in lines if math.isclose(z / index, round(z / index))]
    light = [(z, line) for z, line in lines if not math.isclose(z / index, round(z / index))]
    contours = (
        map_layer("contour", (line for _, line in light), format_amount(interval, "ft")),
        map_layer("index_contour", (line for _, line in heavy), format_amount(index, "ft")),
    )
    named = heavy if len({z for z, _ in heavy}) > 1 else lines
    named = sorted(named, key=lambda pair: -pair[1].length)[:20]
    labels = tuple(Callout(TextKind.CONTOUR, format_number(z), line) for z, line in named)
    return Relief(shade, contours, labels)


def _sample_heights(terrain: Path, x: FloatArray, y: FloatArray) -> FloatArray:
    """The ground at points in county feet, smoothed just enough that its cells do not show."""
    dem = open_dem(terrain)
    grid, stored = dem.grid, dem.read(dem.grid.full_window).astype(float)
    across, up = crs_transform(COUNTY_CRS, grid.crs)(x.ravel(), y.ravel())
    places = [(grid.north - up) / grid.cell_y - 0.5, (across - grid.west) / grid.cell_x - 0.5]
    known = np.isfinite(stored)
    cells_a_step = math.hypot(places[0][1] - places[0][0], places[1][1] - places[1][0])
    blur = max(0.7, 1.5 * cells_a_step)
    weights = ndimage.gaussian_filter(known.astype(float), blur)
    smooth = ndimage.gaussian_filter(np.where(known, stored, 0), blur) / np.maximum(weights, 1e-9)
    nearest_known = ndimage.distance_transform_edt(~known, return_distances=False, return_indices=True)
    smooth = smooth[tuple(nearest_known)]
    heights = ndimage.map_coordinates(smooth, places, order=3, mode="nearest")
    heights[ndimage.map_coordinates(known.astype(float), places, order=1) < 0.99] = np.nan
    return heights.reshape(x.shape)


def _create_raster(
    driver: str, name: str, cells: FloatArray | IntArray, kind: int, transform: Sequence[float]
) -> gdal.Dataset:
    raster = gdal.GetDriverByName(driver).Create(name, cells.shape[1], cells.shape[0], 1, kind)
    raster.SetGeoTransform(transform)
    raster.WriteRaster(0, 0, cells.shape[1], cells.shape[0], cells.tobytes())
    return raster


def _trace_contours(
    heights: FloatArray, transform: Sequence[float], interval: float
) -> list[tuple[float, BaseGeometry]]:
    ground = _create_raster("MEM", "", np.nan_to_num(heights, nan=_NO_DATA), gdal.GDT_Float64, transform)
    name = f"/vsimem/{uuid4().hex}.gpkg"
    store = gdal.GetDriverByName("GPKG").Create(name, 0, 0, 0, gdal.GDT_Unknown)
    try:
        layer = store.CreateLayer("contours", geom_type=ogr.wkbLineString)
        layer.CreateField(ogr.FieldDefn("height", ogr.OFTReal))
        gdal.ContourGenerate(ground.GetRasterBand(1), interval, 0, [], 1, _NO_DATA, layer, -1, 0)
        return [(row["height"], shapely.from_wkb(bytes(row.GetGeometryRef().ExportToWkb()))) for row in layer]
    finally:
        layer = store = None
        gdal.Unlink(name)


def with_backdrops(exhibit: Exhibit, folder: Path) -> Exhibit:
    """The exhibit with each plan sheet's picture written to `folder` as a raster."""
    sheets = (
        replace(sheet, backdrop=_write_backdrop(sheet.overlay.picture, folder)) if sheet.overlay else sheet
        for sheet in exhibit.sheets
    )
    return replace(exhibit, sheets=tuple(sheets))


def _write_backdrop(picture: SheetPicture, folder: Path) -> Path:
    """Write the picture as a GeoTIFF with north up. It is gray, so that all color is the reviewer's."""
    path, name = folder / f"sheet-{uuid4().hex}.tif", f"/vsimem/{uuid4().hex}.png"
    with gdal.ExceptionMgr(useExceptions=True):
        gdal.FileFromMemBuffer(name, base64.b64decode(picture.png))
        try:
            with gdal.OpenEx(name, gdal.OF_RASTER, ["PNG"]) as file:
                gray = file.ReadAsArray().reshape(-1, picture.rows, picture.columns).min(axis=0)
        finally:
            gdal.Unlink(name)
        a, b, c, d, e, f = picture.matrix
        source = _create_raster("MEM", "", gray, gdal.GDT_Byte, (e, a, c, f, b, d))
        gdal.Warp(str(path), source, resampleAlg="bilinear", warpOptions=["INIT_DEST=255"]).Close()
    return path
