"""The one place that turns a page into pixels: on pypdfium2, or else on GDAL's PDF driver, as in QGIS."""

import io
import threading
import uuid
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....base.errors import InputError
from ....model.sheets import POINTS_PER_INCH, Box
from .document import ASK_AGAIN, PdfPage, refusing_damage

Pixels = NDArray[np.uint8]  # rows, columns, and red, green and blue

RENDERER = "PDFium" if find_spec("pypdfium2") else "GDAL"
MAX_PIXELS_A_UNIT = 96  # above 7,200 dpi, GDAL draws at 72 without a word
_RENDER_LOCK = threading.Lock()  # PDFium is not safe on two threads


def render_window(pdf_page: PdfPage, window: Box, pixels_per_pt: float) -> Pixels:
    """Render a window of the page, from its top left corner to the nearest whole pixel of its other edges."""
    left, top, right, bottom = window
    columns, rows = (max(1, round(side * pixels_per_pt)) for side in (right - left, bottom - top))
    with refusing_damage(pdf_page.label):
        content = pdf_page.crop((left, top, left + columns / pixels_per_pt, top + rows / pixels_per_pt))
    try:
        with _RENDER_LOCK:
            if RENDERER == "PDFium":
                return _render_with_pdfium(content, columns, rows)
            return _render_with_gdal(content, columns, rows, pixels_per_pt * pdf_page.unit_pt)
    except RuntimeError as error:
        raise InputError(f"{pdf_page.label} cannot be drawn ({error}). {ASK_AGAIN}") from error


def _render_with_pdfium(content: bytes, columns: int, rows: int) -> Pixels:
    import pypdfium2
    from pypdfium2 import raw

    document = pypdfium2.PdfDocument(content)
    bitmap = pypdfium2.PdfBitmap.new_native(columns, rows, raw.FPDFBitmap_BGR, rev_byteorder=True)
    try:
        pixels: Pixels = bitmap.to_numpy()
        pixels[:] = 255
        flags = raw.FPDF_ANNOT | raw.FPDF_REVERSE_BYTE_ORDER
        raw.FPDF_RenderPageBitmap(bitmap, document[0], 0, 0, columns, rows, 0, flags)
        return pixels
    finally:
        bitmap.close()
        document.close()


def _render_with_gdal(content: bytes, columns: int, rows: int, pixels_per_unit: float) -> Pixels:
    from osgeo import gdal

    name = f"/vsimem/planreview-{uuid.uuid4().hex}.pdf"
    # Unless some layer is named, GDAL 3.10 draws even those that the PDF has switched off.
    options = [f"DPI={pixels_per_unit * POINTS_PER_INCH:.8f}", "BANDS=3", "LAYERS_OFF=no layer of this name"]
    with gdal.ExceptionMgr(useExceptions=False), gdal.quiet_errors():  # Poppler's every remark is an "error"
        if gdal.GetDriverByName("PDF") is None:
            raise InputError("This GDAL has no PDF driver. Install libgdal-pdf, or the package pypdfium2.")
        gdal.FileFromMemBuffer(name, content)
        try:
            file: Any = gdal.OpenEx(name, gdal.OF_RASTER, ["PDF"], options)
            if file is None or (read := file.ReadRaster(band_list=[1, 2, 3])) is None:
                raise RuntimeError(gdal.GetLastErrorMsg())
            bands = np.frombuffer(read, np.uint8).reshape(3, file.RasterYSize, file.RasterXSize)
        finally:
            file = None
            gdal.Unlink(name)
    if max(abs(bands.shape[1] - rows), abs(bands.shape[2] - columns)) > 2:
        raise RuntimeError("GDAL gave it another size")
    pixels = np.moveaxis(bands[:3, :rows, :columns], 0, -1)
    if pixels.shape[:2] == (rows, columns):
        return pixels
    return np.pad(pixels, ((0, rows - pixels.shape[0]), (0, columns - pixels.shape[1]), (0, 0)), "edge")


def encode_png(pixels: Pixels) -> bytes:
    """A PNG in 16 levels a color, which makes a scan's grain cheap to keep."""
    from PIL import Image

    png = io.BytesIO()
    Image.fromarray((pixels >> 4) * np.uint8(17)).save(png, "PNG")
    return png.getvalue()
