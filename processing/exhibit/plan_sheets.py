"""A plan sheet's picture, as a raster for an exhibit's map."""

import base64
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from osgeo import gdal

from ...core.model.sheets import SheetPicture
from ...core.outputs.exhibit.content import Exhibit


def with_backdrops(exhibit: Exhibit, folder: Path) -> Exhibit:
    sheets = (
        replace(one, backdrop=_written(one.picture, folder)) if one.picture else one for one in exhibit.sheets
    )
    return replace(exhibit, sheets=tuple(sheets))


def _written(picture: SheetPicture, folder: Path) -> Path:
    """In grey, so that all colour is the reviewer's, and with north up."""
    path, name = folder / f"sheet-{uuid4().hex}.tif", f"/vsimem/{uuid4().hex}.png"
    with gdal.ExceptionMgr(useExceptions=True):
        gdal.FileFromMemBuffer(name, base64.b64decode(picture.png))
        try:
            with gdal.OpenEx(name, gdal.OF_RASTER, ["PNG"]) as file:
                grey = file.ReadAsArray().reshape(-1, picture.rows, picture.columns).min(axis=0)
        finally:
            gdal.Unlink(name)
        a, b, c, d, e, f = picture.matrix
        source = gdal.GetDriverByName("MEM").Create("", picture.columns, picture.rows)
        source.SetGeoTransform((e, a, c, f, b, d))
        source.WriteRaster(0, 0, picture.columns, picture.rows, grey.tobytes())
        gdal.Warp(str(path), source, resampleAlg="bilinear", warpOptions=["INIT_DEST=255"]).Close()
    return path
