"""What the dock does with a submission's PDFs: their pages, the one in hand, and its scale."""

import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..base.errors import InputError, system_refusals
from ..base.progress import Progress
from ..base.values import parse_number
from ..gis.grid import SQFT_PER_ACRE
from ..intake.pdf import scales
from ..intake.pdf.document import open_document
from ..intake.pdf.measuring import Replay, read_sheet
from ..intake.pdf.offers import Sheet
from ..intake.pdf.paging import with_page
from ..intake.pdf.pixels import Pixels, rendered
from ..intake.pdf.view import SheetView
from ..intake.submission import pdfs_in
from ..model.takeoff import XY, Scale, Takeoff
from .draft import Draft, submitted

THUMBNAIL_PX = 132


@dataclass(frozen=True)
class Thumbnail:
    number: int
    pages: int  # in its file
    pixels: Pixels | None  # None where it cannot be drawn


@contextmanager
def _pdfs(draft: Draft) -> Iterator[Mapping[str, Path]]:
    with (
        submitted(draft) as paths,
        tempfile.TemporaryDirectory(prefix="planreview-", ignore_cleanup_errors=True) as scratch,
    ):
        yield pdfs_in(paths, Path(scratch))


def _path(pdfs: Mapping[str, Path], file: str) -> Path:
    if file not in pdfs:
        raise InputError(f"{file} is no longer in the submission. Open the submission again.")
    return pdfs[file]


def draw_thumbnails(
    draft: Draft,
    file: str,
    wanted: Callable[[], int | None],
    show: Callable[[Thumbnail], None],
    progress: Progress,
) -> None:
    """`wanted` gives each page in turn, so that only those in view are drawn."""
    with system_refusals(), _pdfs(draft) as pdfs, open_document(file, _path(pdfs, file)) as document:
        show(Thumbnail(0, document.pages, None))
        while (number := wanted()) is not None:
            progress.step(0)
            try:
                leaf = document.leaf(number)
                pixels = rendered(leaf, (0, 0, *leaf.size), 2 * THUMBNAIL_PX / max(leaf.size))
            except InputError:  # choosing the page says why
                pixels = None
            show(Thumbnail(number, document.pages, pixels))


def turned_to(
    draft: Draft, replay: Replay | None, file: str, number: int, progress: Progress
) -> tuple[Takeoff, Sheet]:
    """Hold the sheet until the takeoff is read, and it will not be read twice."""
    with system_refusals(), _pdfs(draft) as pdfs:
        sheet = read_sheet(file, _path(pdfs, file), number, progress)
    return with_page(replay, file, number, sheet.page), sheet


def amount_typed(words: str, what: str, least: float, most: float) -> float:
    try:
        if least <= (found := parse_number(words.strip().rstrip("'"))) <= most:
            return found
    except ValueError:
        pass
    raise InputError(f"'{words}' is not {what}. Give a number from {least:g} to {most:,.0f}.")


def lot_typed(words: str) -> float | None:
    """In square feet, or in acres where it says so."""
    figure, in_acres = re.subn(r"(?i)\s*ac(res?)?\.?\s*$", "", words)
    if in_acres:
        return round(amount_typed(figure, "an area in acres", 0.001, 20_000) * SQFT_PER_ACRE)
    figure = re.sub(r"(?i)\s*(s\.?f|sq\.? ?ft)\.?\s*$", "", words)
    return (
        amount_typed(figure, "an area in square feet (write acres as 1.5 ac)", 100, 1e9)
        if words.strip()
        else None
    )


def changing_first(takeoff: Takeoff, **changes: Any) -> Takeoff:
    first, *others = takeoff.sheets
    return replace(takeoff, sheets=(replace(first, **changes), *others))


def scaled(takeoff: Takeoff, scale: Scale) -> Takeoff:
    """A placement was made at the last scale, and would now lay the lot elsewhere."""
    is_same = scale == takeoff.sheets[0].scale
    return takeoff if is_same else replace(changing_first(takeoff, scale=scale), placement=None)


def scale_between(first: SheetView, ends: Sequence[XY], feet: float) -> Scale:
    """`ends` are in the sheet's own coordinates, and snapped already."""
    at = tuple((round(x, 3), round(y, 3)) for x, y in (first.on_page(*end) for end in ends))
    scale = Scale(at=at, feet=feet, snaps=False)
    scales.feet_per_inch(scale, first.sheet.page, 0)
    return scale


def lined_up(takeoff: Takeoff, view: SheetView, on_lot: Sequence[XY], on_page: Sequence[XY]) -> Takeoff:
    """Both are in the sheet's own coordinates, as it lies now."""
    match = (*(view.on_page(*at) for at in on_page), *((x, -y) for x, y in on_lot))
    setup = replace(view, setup=replace(view.setup, match=match)).setup
    return replace(takeoff, sheets=tuple(setup if page.key == setup.key else page for page in takeoff.sheets))
