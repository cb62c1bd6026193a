"""Opening a PDF, and lifting one page out of it."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast

from pypdf import PageObject, PdfReader, PdfWriter
from pypdf.errors import DependencyError, LimitReachedError
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, NumberObject, RectangleObject

from ....base.errors import InputError
from ....base.formatting import format_count
from ....model.sheets import POINTS_PER_INCH, Box
from . import gdal_pdf
from .objects import DAMAGE_ERRORS, pdf_list, pdf_rectangle, pdf_value
from .visibility import draw_markup, is_shown, layers_off, settle_layers

Matrix = tuple[float, ...]  # a b c d e f, as PDF writes them

MAX_BYTES = 1_000_000_000
MAX_PAGES = 2_000
LONGEST_SIDE_IN = 200
ASK_AGAIN = "Ask for the sheet again, or print it to a new PDF."
_HIDDEN_FLAGS = 2 | 32  # an annotation's flags Hidden and NoView
_ANNOTATION_KEYS = (
    *("/Subtype", "/Rect", "/AP", "/AS", "/F", "/Contents", "/Border", "/DA"),
    *("/Vertices", "/L", "/InkList", "/QuadPoints"),  # without its points, Poppler draws no picture of one
)


@contextmanager
def refusing_damage(label: str) -> Iterator[None]:
    """Turn what pypdf raises on a faulty file into a refusal that names `label`."""
    try:
        yield
    except DependencyError as error:
        raise _locked_error(label) from error
    except LimitReachedError as error:
        raise InputError(f"{label} is too large or too intricate to read ({error}). {ASK_AGAIN}") from error
    except DAMAGE_ERRORS as error:
        raise InputError(f"{label} is damaged or incomplete ({str(error)[:120]}). {ASK_AGAIN}") from error


def _locked_error(label: str) -> InputError:
    fault = "is locked against editing in a way that only the package cryptography can read"
    return InputError(f"{label} {fault}. Install that, or print the file to a new PDF.")


def _encrypted_error(label: str) -> InputError:
    return InputError(f"{label} is encrypted. Ask for a copy with no password, or print it to a new PDF.")


@dataclass(frozen=True)
class PdfPage:
    """One page as a PDF of its own, so that it outlasts its file and every renderer frames it alike."""

    label: str
    content: bytes
    crop_box: Box  # its crop box, in its own coordinates
    rotation_degrees: int  # clockwise
    unit_pt: float
    omissions: tuple[str, ...] = ()  # sentences on what of it could not be read

    @property
    def size(self) -> tuple[float, float]:
        """Its width and height in points, as displayed."""
        across, up = ((self.crop_box[end + 2] - self.crop_box[end]) * self.unit_pt for end in (0, 1))
        return (up, across) if self.rotation_degrees % 180 else (across, up)

    @property
    def matrix(self) -> Matrix:
        """The transform from its own coordinates to the page as displayed."""
        left, bottom, right, top = self.crop_box
        matrix = {
            0: (1, 0, 0, -1, -left, top),
            90: (0, 1, 1, 0, -bottom, -left),
            180: (-1, 0, 0, 1, right, -bottom),
            270: (0, -1, -1, 0, top, right),
        }[self.rotation_degrees]
        return tuple(value * self.unit_pt for value in matrix)

    def pypdf_page(self) -> PageObject:
        return PdfReader(io.BytesIO(self.content)).pages[0]

    def crop(self, window: Box) -> bytes:
        """A PDF whose page is that part of this one, in this one's units."""
        a, b, c, d, e, f = self.matrix
        corners = [(x - e, y - f) for x, y in (window[:2], window[2:])]
        xs = sorted((a * x + b * y) / self.unit_pt**2 for x, y in corners)
        ys = sorted((c * x + d * y) / self.unit_pt**2 for x, y in corners)
        return _single_page_pdf(self.pypdf_page(), (xs[0], ys[0], xs[1], ys[1]), self.rotation_degrees)


class PdfDocument:
    """An open PDF. Only the pages that are asked for are read."""

    is_pictured = False  # its pages can be drawn, and nothing else of it read

    def __init__(self, name: str, reader: PdfReader) -> None:
        self.name, self._reader = name, reader
        self.page_count = len(reader.pages)

    @property
    def reader(self) -> PdfReader:
        return self._reader

    def _page(self, number: int) -> PageObject:
        return self._reader.pages[number - 1]

    def extract_page(self, number: int) -> PdfPage:
        """Lift out a page, counting from 1."""
        if not 1 <= number <= self.page_count:
            pages = format_count(self.page_count, "page")
            raise InputError(f"{self.name} has {pages}, so no page {number}. Count from 1.")
        label = f"{self.name}, page {number}"
        with refusing_damage(label):
            page = self._page(number)
            media, crop = pdf_rectangle(page.mediabox), pdf_rectangle(page.cropbox)
            box = (*map(max, media[:2], crop[:2]), *map(min, media[2:], crop[2:]))
            unit_pt = float(pdf_value(page, "/UserUnit", 1))
            sides_in = [(box[end + 2] - box[end]) * unit_pt / POINTS_PER_INCH for end in (0, 1)]
            if not all(0.1 <= side <= LONGEST_SIDE_IN for side in sides_in):
                raise InputError(
                    f"{label} is {sides_in[0]:,.1f} by {sides_in[1]:,.1f} in. The limit is "
                    f"{LONGEST_SIDE_IN} in a side, and at least 0.1. Print it to a PDF of a usual size."
                )
            turn = round(float(pdf_value(page, "/Rotate", 0)) / 90) % 4 * 90
            frame = (box[0], box[1], box[2], box[3])
            return PdfPage(label, _single_page_pdf(page, frame, turn), frame, turn, unit_pt)


class _PicturedDocument(PdfDocument):
    """A PDF that is locked with AES, where nothing can unlock it but GDAL. Its pages come as pictures."""

    is_pictured = True

    def __init__(self, name: str, path: Path) -> None:
        if not find_spec("osgeo"):
            raise _locked_error(name)
        self.name, self._path = name, path
        try:
            self.page_count = gdal_pdf.count_pages(str(path))
        except RuntimeError as error:
            raise (_encrypted_error if "password" in str(error) else _locked_error)(name) from error

    @property
    def reader(self) -> PdfReader:
        raise _locked_error(self.name)

    def _page(self, number: int) -> PageObject:
        from PIL import Image

        source, written = f"PDF:{number}:{self._path}", io.BytesIO()
        try:
            picture = Image.fromarray(gdal_pdf.read_pixels(source, dpi := gdal_pdf.picture_dpi(source)))
        except RuntimeError as error:
            raise ValueError(error) from error
        picture.save(written, "PDF", resolution=dpi, quality=90)
        return PdfReader(written).pages[0]

    def extract_page(self, number: int) -> PdfPage:
        page = super().extract_page(number)
        text = "is locked against editing, so it is shown as a picture. Pick from it as from a scan."
        return replace(page, omissions=(f"{page.label} {text}",))


@contextmanager
def open_document(name: str, path: Path) -> Iterator[PdfDocument]:
    """Open a PDF for the length of the block. One that is damaged, encrypted or too large is refused."""
    if path.stat().st_size > MAX_BYTES:
        advice = "Ask for the site plan's sheets alone."
        raise InputError(f"{name} is over the limit of {MAX_BYTES / 1e9:g} GB. {advice}")
    with path.open("rb") as file:
        if b"%PDF-" not in file.read(1024):
            raise InputError(f"{name} is not a PDF, whatever its name says. Ask for it again.")
        file.seek(max(0, path.stat().st_size - 65_536))
        if b"%%EOF" not in file.read():  # pypdf would search the whole file, a line at a time
            raise InputError(f"{name} is damaged or incomplete (its end is missing). {ASK_AGAIN}")
        with refusing_damage(name):
            try:
                document = _read_document(name, PdfReader(file))
            except DependencyError:
                document = _PicturedDocument(name, path)
            if not document.page_count:
                raise ValueError("it has no pages")
        yield document


def _read_document(name: str, reader: PdfReader) -> PdfDocument:
    # A sheet that is locked only against editing has an empty password, and opens in any viewer.
    if reader.is_encrypted and not reader.decrypt(""):
        raise _encrypted_error(name)
    if pdf_value(pdf_value(reader.root_object, "/Pages"), "/Count", 0) > MAX_PAGES:
        raise InputError(f"{name} is over the limit of {MAX_PAGES:,} pages. Ask for the site plan's alone.")
    if reader.is_encrypted:  # pypdf tells that it cannot unlock a file only on reaching a page's drawing
        any(pdf_list(page, "/Contents") for page in reader.pages)
    return PdfDocument(name, reader)


def multiply_matrices(first: Matrix, then: Matrix) -> Matrix:
    """The matrix that applies `first`, then `then`."""
    a, b, c, d, e, f = first
    g, h, i, j, k, m = then
    return a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + m


def _single_page_pdf(page: PageObject, box: Box, turn_degrees: int) -> bytes:
    """One page as a PDF, less links, which would bring other pages, and georeferencing, which turns it."""
    writer = PdfWriter()
    copy = writer.add_blank_page(1, 1)
    copy[NameObject("/MediaBox")] = RectangleObject(box)
    copy[NameObject("/Rotate")] = NumberObject(turn_degrees)
    if "/Contents" in page and pdf_value(page, "/Contents") is None:
        raise ValueError("the page's drawing is missing")
    catalog = cast(PdfReader, page.pdf).root_object
    with suppress(*DAMAGE_ERRORS):  # as in a viewer, all then shows
        settle_layers(catalog)
        writer.root_object.update(_clone_entries(catalog, ("/OCProperties",), writer))
    copy.update(_clone_entries(page, ("/Contents", "/Resources", "/Group"), writer))
    copy[NameObject("/VP")] = viewports = ArrayObject()
    for view in pdf_list(page, "/VP"):
        if pdf_value(pdf_value(view, "/Measure"), "/Subtype") != "/GEO":
            viewports.append(_clone_entries(view, ("/BBox", "/Name", "/Measure"), writer))
    off = layers_off(catalog)
    copies = (_copy_annotation(annotation, off, writer) for annotation in pdf_list(page, "/Annots"))
    copy[NameObject("/Annots")] = ArrayObject(filter(None, copies))
    output = io.BytesIO()
    writer.write(output)
    return output.getvalue()


def _copy_annotation(annotation: Any, off: set[int], writer: PdfWriter) -> DictionaryObject | None:
    """An annotation as a viewer shows it, or None. One that is damaged is left with no rectangle."""
    try:
        if pdf_value(annotation, "/F", 0) & _HIDDEN_FLAGS or not is_shown(pdf_value(annotation, "/OC"), off):
            return None
        look = DictionaryObject() if pdf_value(annotation, "/AP") else draw_markup(annotation, writer)
        if not (look or pdf_value(annotation, "/AP")):
            if pdf_value(annotation, "/Subtype") not in ("/Square", "/FreeText"):  # these hold text
                return None
            look[NameObject("/Border")] = ArrayObject([NumberObject(0)] * 3)
        return DictionaryObject(_clone_entries(annotation, _ANNOTATION_KEYS, writer) | look)
    except DAMAGE_ERRORS:
        return DictionaryObject({NameObject("/Subtype"): NameObject("/Square")})


def _clone_entries(table: DictionaryObject, keys: tuple[str, ...], writer: PdfWriter) -> DictionaryObject:
    present = (key for key in keys if pdf_value(table, key) is not None)
    return DictionaryObject({NameObject(key): table.raw_get(key).clone(writer) for key in present})
