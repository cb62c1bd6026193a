"""What the dock does with a submission's PDFs: their thumbnails, the current page, and its scale."""

import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..base.atomic import temporary_folder
from ..base.errors import InputError, translate_os_errors
from ..base.parsing import parse_number
from ..base.progress import Progress
from ..gis.units import SQFT_PER_ACRE
from ..intake.submission import list_documents, unpack_document
from ..intake.takeoff.pdf import scales
from ..intake.takeoff.pdf.document import PdfPage, open_document
from ..intake.takeoff.pdf.gdal_pdf import Pixels
from ..intake.takeoff.pdf.rendering import render_window
from ..intake.takeoff.pdf.replay import TakeoffReplay, add_page, read_sheet
from ..intake.takeoff.pdf.sheet import Sheet
from ..intake.takeoff.pdf.view import SheetView
from ..model.packet import Document, SheetRef
from ..model.takeoff import XY, Scale, Takeoff
from .draft import Draft, submission_paths

THUMBNAIL_PX = 132


@dataclass(frozen=True)
class Thumbnail:
    """A small picture of a page. Number 0 has none, and only tells how many pages there are."""

    number: int
    pages: int  # in its file
    pixels: Pixels | None  # None where it cannot be drawn


@contextmanager
def _document_path(draft: Draft, file: str) -> Iterator[Path]:
    """Where one of the submission's documents can be read, within a `with` block."""
    with translate_os_errors(), submission_paths(draft, file) as paths, temporary_folder() as scratch:
        yield unpack_document(paths, file, scratch)


def read_page(draft: Draft, sheet: SheetRef) -> PdfPage:
    with _document_path(draft, sheet.file) as path, open_document(sheet.file, path) as document:
        return document.extract_page(sheet.page)


def list_every_sheet(draft: Draft, progress: Progress) -> list[Document]:
    """The documents with every sheet's title, which takes long in a huge set."""
    with submission_paths(draft) as paths:
        return list_documents(paths, (), progress)


def copy_document(draft: Draft, file: str, folder: Path) -> Path:
    """A copy of a document for another program to open, so that nothing can change the submitted file."""
    folder.mkdir(parents=True)
    with _document_path(draft, file) as path:
        return Path(shutil.copyfile(path, folder / f"document{Path(file).suffix.lower()}"))


def draw_thumbnails(
    draft: Draft,
    file: str,
    next_page: Callable[[], int | None],
    show: Callable[[Thumbnail], None],
    progress: Progress,
) -> None:
    """Render each page that `next_page` gives, until it gives None, and pass it to `show`."""
    with _document_path(draft, file) as path, open_document(file, path) as document:
        show(Thumbnail(0, document.page_count, None))
        while (number := next_page()) is not None:
            progress.step(0)
            try:
                page = document.extract_page(number)
                pixels = render_window(page, (0, 0, *page.size), 2 * THUMBNAIL_PX / max(page.size))
            except InputError:  # choosing the page says why
                pixels = None
            show(Thumbnail(number, document.page_count, pixels))


def turn_to_page(
    draft: Draft, replay: TakeoffReplay | None, file: str, number: int, progress: Progress
) -> tuple[Takeoff, Sheet]:
    """The takeoff with that page added, and the page as read: hold that, and it will not be read twice."""
    with _document_path(draft, file) as path:
        sheet = read_sheet(file, path, number, progress)
    return add_page(replay, file, number, sheet.page), sheet


def parse_in_range(text: str, what: str, minimum: float, maximum: float) -> float:
    """Read a number within a range. `what` names it in the refusal."""
    with suppress(ValueError):
        if minimum <= (value := parse_number(text.strip().rstrip("'"))) <= maximum:
            return value
    raise InputError(f"'{text}' is not {what}. Give a number from {minimum:g} to {maximum:,.0f}.")


def parse_lot_area(text: str) -> float | None:
    """Read a lot's area into square feet. It is in acres where it says so, and None if blank."""
    number, in_acres = re.subn(r"(?i)\s*ac(res?)?\.?\s*$", "", text)
    if in_acres:
        return round(parse_in_range(number, "an area in acres", 0.001, 20_000) * SQFT_PER_ACRE)
    if not text.strip():
        return None
    number = re.sub(r"(?i)\s*(s\.?f|sq\.? ?ft)\.?\s*$", "", text)
    return parse_in_range(number, "an area in square feet (write acres as 1.5 ac)", 100, 1e9)


def replace_first_sheet(takeoff: Takeoff, **changes: Any) -> Takeoff:
    """The takeoff with those fields of its first sheet changed."""
    first, *others = takeoff.sheets
    return replace(takeoff, sheets=(replace(first, **changes), *others))


def with_scale(takeoff: Takeoff, scale: Scale) -> Takeoff:
    """The takeoff at another scale. Its placement is dropped, since that would lay the lot elsewhere."""
    is_same = scale == takeoff.sheets[0].scale
    return takeoff if is_same else replace(replace_first_sheet(takeoff, scale=scale), placement=None)


def scale_between(first: SheetView, ends: Sequence[XY], feet: float) -> Scale:
    """The scale at which two points, snapped and in the sheet's own coordinates, are that many feet apart."""
    at = tuple((round(x, 3), round(y, 3)) for x, y in (first.point_to_page(*end) for end in ends))
    scale = Scale(at=at, feet=feet, snaps=False)
    scales.feet_per_inch(scale, first.sheet.page, 0)
    return scale


def line_up_page(takeoff: Takeoff, view: SheetView, on_lot: Sequence[XY], on_page: Sequence[XY]) -> Takeoff:
    """The takeoff with a further page laid so that `on_page` falls on `on_lot`, both in sheet coordinates."""
    match = (*(view.point_to_page(*at) for at in on_page), *((x, -y) for x, y in on_lot))
    setup = replace(view, sheet_page=replace(view.sheet_page, match=match)).sheet_page
    return replace(takeoff, sheets=tuple(setup if page.key == setup.key else page for page in takeoff.sheets))
