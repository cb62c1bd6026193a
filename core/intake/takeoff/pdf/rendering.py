"""The one place that turns a page into pixels: on pypdfium2, or else on GDAL's PDF driver, as in QGIS."""

import io
import threading
import uuid
from importlib.util import find_spec

import numpy as np

from ....base.errors import InputError
from ....model.sheets import POINTS_PER_INCH, Box
from .document import ASK_AGAIN, PdfPage, refusing_damage
from .gdal_pdf import Pixels, read_pixels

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
    gdal.FileFromMemBuffer(name, content)
    try:
        pixels = read_pixels(name, pixels_per_unit * POINTS_PER_INCH)
    finally:
        gdal.Unlink(name)
    if max(abs(pixels.shape[0] - rows), abs(pixels.shape[1] - columns)) > 2:
        raise RuntimeError("GDAL gave it another size")
    pixels = pixels[:rows, :columns]
    if pixels.shape[:2] == (rows, columns):
        return pixels
    return np.pad(pixels, ((0, rows - pixels.shape[0]), (0, columns - pixels.shape[1]), (0, 0)), "edge")


def encode_png(pixels: Pixels) -> bytes:
    """A PNG in 16 levels a color, which makes a scan's grain cheap to keep."""
    from PIL import Image

    png = io.BytesIO()
    Image.fromarray((pixels >> 4) * np.uint8(17)).save(png, "PNG")
    return png.getvalue()
