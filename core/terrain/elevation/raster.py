"""The one place that reads and writes rasters, on rasterio or else GDAL's bindings.

A file is opened for each call. Any thread may then read, and GDAL's block cache, which belongs to the
whole of QGIS, keeps nothing of a large DEM.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import BoolArray
from ...base.errors import InputError
from ...gis.thread_scope import ignore_warnings
from ..grid import Grid, Heights, Window

if TYPE_CHECKING:
    from osgeo.gdal import Dataset
    from rasterio import DatasetReader

StoredValues = NDArray[np.number]  # as a file has them, before its scale, offset and unit

# Formats that hold their cells in local files. Others, such as a web service's description, are not opened.
_DRIVERS = ["GTiff", "VRT", "HFA", "AAIGrid", "AIG", "EHdr", "USGSDEM", "GPKG"]
_CREATION_OPTIONS = {"COMPRESS": "DEFLATE", "PREDICTOR": "3", "TILED": "YES", "BIGTIFF": "IF_SAFER"}
_NODATA = -9999.0
_HAS_RASTERIO = find_spec("rasterio") is not None


@dataclass(frozen=True)
class RasterInfo:
    """What a file says of itself and of its first band."""

    path: Path
    rows: int
    columns: int
    bands: int
    transform: tuple[float, ...]  # in GDAL's order
    crs: str
    is_bytes: bool
    nodata: float | None
    masked: bool  # has a mask or alpha band
    scale: float
    offset: float
    unit: str


def read_raster_info(path: Path) -> RasterInfo:
    with ignore_warnings(), _open_dataset(path) as file:  # a file with no location is refused later
        return _describe_rasterio(path, file) if _HAS_RASTERIO else _describe_gdal(path, file)


def read_cells(raster: RasterInfo, window: Window) -> tuple[StoredValues, BoolArray | None]:
    """The stored values, and which of them a mask band hides."""
    with _open_dataset(raster.path) as file:
        if _HAS_RASTERIO:
            ranges = ((window.top, window.bottom), (window.left, window.right))
            hidden = file.read_masks(1, window=ranges) == 0 if raster.masked else None
            return file.read(1, window=ranges), hidden
        band, box = file.GetRasterBand(1), (window.left, window.top, *window.shape[::-1])
        hidden = _require_values(band.GetMaskBand().ReadAsArray(*box)) == 0 if raster.masked else None
        return _require_values(band.ReadAsArray(*box)), hidden


def write_geotiff(path: Path, heights: Heights, grid: Grid) -> None:
    """Write a compressed GeoTIFF that records its heights as feet."""
    _write_feet(path, heights, grid)
    try:  # GDAL writes the end of the file as it closes it, and says nothing if the disk is full by then
        read_cells(read_raster_info(path), Window(grid.rows - 1, 0, grid.rows, grid.columns))
    except InputError as error:
        raise OSError("the heights were not written whole") from error


def _write_feet(path: Path, heights: Heights, grid: Grid) -> None:
    cells = np.where(np.isnan(heights), _NODATA, heights).astype(np.float32)
    transform = (grid.west, grid.cell_x, 0.0, grid.north, 0.0, -grid.cell_y)
    if _HAS_RASTERIO:
        import rasterio

        size = {"height": grid.rows, "width": grid.columns, "count": 1, "dtype": "float32"}
        place = {"crs": grid.crs, "transform": rasterio.Affine.from_gdal(*transform)}
        with rasterio.open(path, "w", "GTiff", nodata=_NODATA, **size, **place, **_CREATION_OPTIONS) as file:
            file.units = ("ft",)
            file.write(cells, 1)
        return
    from osgeo import gdal, osr

    with gdal.ExceptionMgr(useExceptions=True), osr.ExceptionMgr(useExceptions=True):
        try:
            create = gdal.GetDriverByName("GTiff").Create
            with create(str(path), grid.columns, grid.rows, 1, gdal.GDT_Float32, _CREATION_OPTIONS) as file:
                file.SetGeoTransform(transform)
                file.SetProjection(osr.GetUserInputAsWKT(grid.crs))
                band = file.GetRasterBand(1)
                band.SetNoDataValue(_NODATA)
                band.SetUnitType("ft")
                band.WriteArray(cells)
        except RuntimeError as error:
            raise OSError(str(error)) from error


@contextmanager
def _open_dataset(path: Path) -> Iterator["DatasetReader | Dataset"]:
    try:
        if _HAS_RASTERIO:
            import rasterio

            with rasterio.Env(), rasterio.DatasetReader(path.absolute(), driver=_DRIVERS) as file:
                yield file
        else:
            from osgeo import gdal

            with (
                gdal.ExceptionMgr(useExceptions=True),
                gdal.OpenEx(str(path.absolute()), gdal.OF_RASTER, allowed_drivers=_DRIVERS) as file,
            ):
                yield file
    except (OSError, RuntimeError, IndexError) as error:
        raise InputError(
            f"Cannot read heights from {path.name}: {str(error.__cause__ or error).rstrip('.')}. "
            "Give a whole, undamaged GeoTIFF, a VRT or a folder of tiles."
        ) from error


def _require_values(values: StoredValues | None) -> StoredValues:
    """Raise where a read gave None, as GDAL's array module does when its own exceptions are off."""
    if values is None:
        raise OSError("some of its cells cannot be decoded")
    return values


def _describe_rasterio(path: Path, file: "DatasetReader") -> RasterInfo:
    return RasterInfo(
        path=path,
        rows=file.height,
        columns=file.width,
        bands=file.count,
        transform=tuple(file.transform.to_gdal()),
        crs=file.crs.to_wkt(version="WKT2_2019") if file.crs else "",
        is_bytes=file.dtypes[0] == "uint8",
        nodata=file.nodatavals[0],
        masked="per_dataset" in {flag.name for flag in file.mask_flag_enums[0]},
        scale=file.scales[0],
        offset=file.offsets[0],
        unit=file.units[0] or "",
    )


def _describe_gdal(path: Path, file: "Dataset") -> RasterInfo:
    from osgeo import gdal

    band, crs = file.GetRasterBand(1), file.GetSpatialRef()
    return RasterInfo(
        path=path,
        rows=file.RasterYSize,
        columns=file.RasterXSize,
        bands=file.RasterCount,
        transform=tuple(file.GetGeoTransform()),
        crs=crs.ExportToWkt(["FORMAT=WKT2_2019"]) if crs else "",
        is_bytes=band.DataType == gdal.GDT_Byte,
        nodata=band.GetNoDataValue(),
        masked=bool(band.GetMaskFlags() & gdal.GMF_PER_DATASET),
        scale=band.GetScale() or 1.0,
        offset=band.GetOffset() or 0.0,
        unit=band.GetUnitType() or "",
    )
