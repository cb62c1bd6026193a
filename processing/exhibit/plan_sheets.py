"""A plan sheet's picture, as a raster for an exhibit's map."""

import base64
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from osgeo import gdal

from ...core.model.sheets import SheetPicture
from ...core.outputs.exhibit.content import Exhibit


def with_backdrops(exhibit: Exhibit, folder: Path) -> Exhibit:
    """The exhibit with each plan sheet's picture written to `folder` as a raster."""
    sheets = (
        replace(sheet, backdrop=_write_backdrop(sheet.picture, folder)) if sheet.picture else sheet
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
        source = gdal.GetDriverByName("MEM").Create("", picture.columns, picture.rows)
        source.SetGeoTransform((e, a, c, f, b, d))
        source.WriteRaster(0, 0, picture.columns, picture.rows, gray.tobytes())
        gdal.Warp(str(path), source, resampleAlg="bilinear", warpOptions=["INIT_DEST=255"]).Close()
    return path
