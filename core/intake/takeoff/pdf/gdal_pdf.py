"""GDAL's PDF driver, which QGIS has."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....base.errors import InputError
from ....model.sheets import POINTS_PER_INCH

Pixels = NDArray[np.uint8]  # rows, columns, and red, green and blue

_PICTURE_DPI, _MAX_PICTURE_PIXELS = 200, 36_000_000


@contextmanager
def _opened(name: str, dpi: float = POINTS_PER_INCH) -> Iterator[Any]:
    from osgeo import gdal

    # Unless some layer is named, GDAL 3.10 draws even those that the PDF has switched off.
    options = [f"DPI={dpi:.8f}", "BANDS=3", "LAYERS_OFF=no layer of this name"]
    with gdal.ExceptionMgr(useExceptions=False), gdal.quiet_errors():  # Poppler's every remark is an "error"
        if gdal.GetDriverByName("PDF") is None:
            raise InputError("This GDAL has no PDF driver. Install libgdal-pdf, or the package pypdfium2.")
        if (file := gdal.OpenEx(name, gdal.OF_RASTER, ["PDF"], options)) is None:
            raise RuntimeError(gdal.GetLastErrorMsg())
        with file:
            yield file


def count_pages(name: str) -> int:
    """How many pages a file has. Raises RuntimeError."""
    with _opened(name) as file:
        return len(file.GetSubDatasets()) or 1


def picture_dpi(name: str) -> float:
    """The resolution at which a whole page is sharp, and still fits in memory."""
    with _opened(name) as file:
        square_inches = file.RasterXSize * file.RasterYSize / POINTS_PER_INCH**2
    return min(_PICTURE_DPI, math.isqrt(int(_MAX_PICTURE_PIXELS / square_inches)))


def read_pixels(name: str, dpi: float) -> Pixels:
    """A whole page as pixels. Raises RuntimeError."""
    with _opened(name, dpi) as file:
        if (read := file.ReadRaster(band_list=[1, 2, 3])) is None:
            raise RuntimeError("GDAL gave no picture")
        bands = np.frombuffer(read, np.uint8).reshape(3, file.RasterYSize, file.RasterXSize)
        return np.moveaxis(bands, 0, -1)
