"""Simple landforms in county feet, and DEM files in any form on either raster back end."""

from importlib.util import find_spec

import numpy as np
import shapely
from pyproj import CRS

from planreview.core.terrain.criteria import WatershedCriteria
from planreview.core.terrain.elevation.dem import write_dem

WEST, NORTH, CELL = 820_000.0, 484_000.0, 2.0
CRITERIA = WatershedCriteria(20_000, 1.0, 2.84, 68, 2_000, 0.5)


def centers(rows, columns, cell=CELL):
    """Feet east and feet south of the north-west corner."""
    south, east = (np.mgrid[:rows, :columns] + 0.5) * cell
    return east, south


def at(east, south):
    return WEST + east, NORTH - south


def box(east, south, width, height):
    return shapely.box(*at(east, south + height), *at(east + width, south))


def crater(area_sqft=30_000, depth_ft=1.5, cells=201, cell=CELL):
    """A cone 5 ft deep that drains `area_sqft`, notched to the east `depth_ft` above its 900 ft floor."""
    radius, middle = (area_sqft / np.pi) ** 0.5, cells // 2
    distance = cell * np.hypot(*np.ogrid[-middle : middle + 1, -middle : middle + 1])
    heights = np.where(distance <= radius, 900 + 5 * distance / radius, 905 - 0.1 * (distance - radius))
    east = heights[middle, middle:]
    brim = int(np.argmax(east >= 900 + depth_ft))
    east[brim:] = np.minimum(east[brim:], 900 + depth_ft - 0.001 * np.arange(len(east) - brim))
    return heights


def dammed_valley():
    """A valley that falls 1% to the east, 800 by 400 ft, under a level road whose center is 600 ft east."""
    east, south = centers(200, 400)
    valley = 906 - 0.01 * east + 0.05 * np.abs(south - 201)
    return np.where(np.abs(east - 600) < 14, np.maximum(valley, 904), valley)


def terraces(pits):
    """Pits of 16 cells square in a row, each sill 2 ft above the last, so each pond is in the next."""
    row = np.concatenate([[*[900 + pit / 100] * 16, 902 + 2 * pit] for pit in range(pits)])[:-1]
    return np.pad(np.tile(row, (16, 1)), 1, constant_values=910 + 2 * pits).astype("f4")


def county_dem(path, heights, cell=CELL, west=WEST, north=NORTH):
    path.unlink(missing_ok=True)
    write_dem(path, heights, west, north, cell)
    return path


def any_dem(path, cells, transform=(WEST, CELL, 0, NORTH, 0, -CELL), crs="EPSG:8193", **band):
    """A GeoTIFF of `cells` as they are. `band` takes nodata, scale, offset, unit and mask."""
    wkt = CRS(crs).to_wkt() if crs else None
    (_by_rasterio if find_spec("rasterio") else _by_gdal)(path, cells, transform, wkt, **band)
    return path


def _by_rasterio(path, cells, transform, wkt, nodata=None, scale=1, offset=0, unit=None, mask=None):
    import rasterio

    size = {"height": cells.shape[0], "width": cells.shape[1], "count": 1, "dtype": cells.dtype}
    place = {"crs": wkt, "transform": rasterio.Affine.from_gdal(*transform)}
    with rasterio.open(path, "w", driver="GTiff", nodata=nodata, **size, **place) as file:
        file.write(cells, 1)
        if (scale, offset) != (1, 0):
            file.scales, file.offsets = (scale,), (offset,)
        if unit:
            file.units = (unit,)
        if mask is not None:
            file.write_mask(mask)


def _by_gdal(path, cells, transform, wkt, nodata=None, scale=1, offset=0, unit=None, mask=None):
    from osgeo import gdal, gdal_array

    kind = gdal_array.NumericTypeCodeToGDALTypeCode(cells.dtype)
    with (
        gdal.ExceptionMgr(useExceptions=True),
        gdal.GetDriverByName("GTiff").Create(str(path), *cells.shape[::-1], 1, kind) as file,
    ):
        file.SetGeoTransform(transform)
        file.SetProjection(wkt or "")
        band = file.GetRasterBand(1)
        if nodata is not None:
            band.SetNoDataValue(nodata)
        if (scale, offset) != (1, 0):
            band.SetScale(scale)
            band.SetOffset(offset)
        if unit:
            band.SetUnitType(unit)
        band.WriteArray(cells)
        if mask is not None:
            file.CreateMaskBand(gdal.GMF_PER_DATASET)
            band.GetMaskBand().WriteArray(mask.astype("uint8") * 255)


def vrt(path, shape, sources):
    """A VRT in county feet over (name, top row, left column, rows, columns) sources."""
    parts = "".join(
        f'<SimpleSource><SourceFilename relativeToVRT="1">{name}</SourceFilename><SourceBand>1</SourceBand>'
        f'<SrcRect xOff="0" yOff="0" xSize="{columns}" ySize="{rows}"/>'
        f'<DstRect xOff="{left}" yOff="{top}" xSize="{columns}" ySize="{rows}"/></SimpleSource>'
        for name, top, left, rows, columns in sources
    )
    path.write_text(
        f'<VRTDataset rasterXSize="{shape[1]}" rasterYSize="{shape[0]}"><SRS>EPSG:8193</SRS>'
        f"<GeoTransform>{WEST}, {CELL}, 0, {NORTH}, 0, {-CELL}</GeoTransform>"
        f'<VRTRasterBand dataType="Float32" band="1">{parts}</VRTRasterBand></VRTDataset>'
    )
    return path
