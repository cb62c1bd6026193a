"""Carrying the last round's takeoff over to a revised set of sheets."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

import shapely
from shapely.geometry.base import BaseGeometry

from ....base.errors import InputError
from ....base.parsing import closest_match
from ....base.progress import Progress
from ....model.notes import Note
from ....model.plan import Role
from ....model.takeoff import NO_SHAPE, XY, Pick, Scale, Takeoff, Tool
from ...layers.cleaning import unshared_area
from ..cad.carry_over import surviving_picks
from . import scales
from .alignment import align_outline, share_on_lines
from .document import open_document
from .replay import TakeoffReplay, read_sheet
from .view import SheetView

_PAGES_EITHER_WAY = 2  # a sheet may have been put in or taken out before it
_SAME_WITHIN = 0.002


@dataclass(frozen=True)
class CarriedTakeoff:
    """What still holds of a takeoff on the revised sheets."""

    takeoff: Takeoff = field(default_factory=Takeoff)
    notes: tuple[Note, ...] = ()
    earlier_shapes: Mapping[Role, BaseGeometry] = field(default_factory=dict)  # in this round's frame
    is_complete: bool = True  # every shape carried
    views: tuple[SheetView, ...] = ()  # while these are held, their pages are not read again


def carry_over_takeoff(
    earlier: TakeoffReplay, pdfs: Mapping[str, Path], progress: Progress
) -> CarriedTakeoff:
    """Replay a takeoff on revised PDFs, and keep what still holds.

    The new pages are laid over the old, so both rounds share a frame wherever the plan has moved.
    """
    views, is_found = [], []
    for done, old in enumerate(earlier.unplaced_views):
        part = progress.part(done / len(earlier.unplaced_views), (done + 1) / len(earlier.unplaced_views))
        view, found = _find_revised_page(old, earlier.site, pdfs, part)
        views.append(view)
        is_found.append(found)
    pairs = list(zip(earlier.unplaced_views, views, strict=True))
    new_ids = {pick: _id_on_new_page(pick, pairs) for pick in earlier.takeoff.picks}
    is_kept = {pick: bool(name) for pick, name in new_ids.items()}
    kept, notes = surviving_picks(earlier.takeoff.picks, is_kept, "sheet")
    if kept:
        notes += (Note("Shapes picked in the last round are picked here. Look for any that are new."),)
    old, first = pairs[0]
    if is_found[0]:
        page = replace(first.sheet_page, scale=_carry_scale(old, first, earlier.site))
        picks = tuple(replace(pick, id=new_ids[pick]) for pick in kept)
        takeoff = replace(
            earlier.takeoff, picks=picks, sheets=(page, *(view.sheet_page for view in views[1:]))
        )
    else:
        takeoff = Takeoff(sheets=(replace(first.sheet_page, scale=scales.printed_scale(first.sheet.page)),))
        text = "The last round's lot was not found on this sheet. Check the page and the scale."
        kept, notes = [], (Note(text, prominent=True),)
    shapes = {role: shapely.GeometryCollection(own) for role in Role if (own := earlier.shapes(role))}
    is_whole = all(pick in kept for pick in new_ids if pick.id != NO_SHAPE)
    return CarriedTakeoff(takeoff, notes, shapes, is_whole, tuple(views))


def _find_revised_page(
    old: SheetView, site: BaseGeometry, pdfs: Mapping[str, Path], progress: Progress
) -> tuple[SheetView, bool]:
    """The revised page, and whether the lot was found on it. If on none, the page of the same number."""
    names = {PurePosixPath(name).name: name for name in pdfs}
    file = names[closest_match(PurePosixPath(old.sheet_page.file).name, names)]
    fallback = None
    for number in _nearby_page_numbers(old.sheet_page.number, file, pdfs[file]):
        sheet = read_sheet(file, pdfs[file], number, progress)
        view = replace(old, sheet_page=replace(old.sheet_page, file=file, number=number), sheet=sheet)
        fallback = fallback or view
        if not site.is_empty:
            before, after = (share_on_lines(old.to_page(site), own.page) for own in (old.sheet, sheet))
            if after >= 0.9 * max(before, 0.3):
                return view, True
        if (match := align_outline(site, sheet.page)) is not None:
            return replace(view, sheet_page=replace(view.sheet_page, match=match)), True
    return fallback or old, False


def _nearby_page_numbers(number: int, file: str, path: Path) -> Iterator[int]:
    with open_document(file, path) as document:
        number, pages = min(number, document.page_count), document.page_count
    steps = sorted(range(-_PAGES_EITHER_WAY, _PAGES_EITHER_WAY + 1), key=lambda step: (abs(step), -step))
    return (number + step for step in steps if 1 <= number + step <= pages)


def _point_on_new_page(at: XY, old: SheetView, new: SheetView) -> XY:
    point = old.from_page(shapely.Point(at))
    x, y = new.point_to_page(point.x, point.y)
    return round(x, 3), round(y, 3)


def _carry_scale(old: SheetView, new: SheetView, site: BaseGeometry) -> Scale | None:
    """The new page's scale. The lot is the same size as it was, so it gives that of a print that is not."""
    scale, page = old.sheet_page.scale, new.sheet.page
    if not (scale and old.first_page_feet_per_inch):
        return None
    scale = replace(scale, at=tuple(_point_on_new_page(at, old, new) for at in scale.at))
    is_on_the_bar = all(page.corner_near(at, 0.5) for at in scales.scale_endpoints(scale, page))
    for option in filter(None, (scale if is_on_the_bar else None, scales.printed_scale(page))):
        with suppress(InputError):
            found = scales.feet_per_inch(option, page, new.to_page(site).area)
            if found and abs(found / new.feet_per_inch - 1) < _SAME_WITHIN / 2:
                return option
    return Scale(lot_sqft=round(site.area * old.feet_per_unit**2, 1))


def _id_on_new_page(pick: Pick, pairs: list[tuple[SheetView, SheetView]]) -> str:
    """The same shape's id on the new page, or nothing. A tracing holds while it follows lines as well."""
    selection = pick.selection
    if selection.page is None:
        return ""
    old, new = next(pair for pair in pairs if pair[0].sheet_page.key == selection.page)
    size_pt = round(selection.size_pt * abs(old.alignment[0] / new.alignment[0]), 2)
    clicks = tuple(_point_on_new_page(at, old, new) for at in selection.clicks)
    moved = replace(selection, clicks=clicks, size_pt=size_pt)
    try:
        old_shape, new_shape = old.sheet.shape(selection), new.sheet.shape(moved)
    except InputError:
        return ""
    if selection.tool in (Tool.TRACE, Tool.LINE):
        followed = share_on_lines(old_shape, old.sheet.page)
        still_follows = followed > 0.5 and share_on_lines(new_shape, new.sheet.page) >= followed - 0.03
        return moved.id if still_follows else ""
    old_shape, new_shape = old.from_page(old_shape), new.from_page(new_shape)
    slack = 0.15 * old_shape.length if selection.tool is Tool.FLOOD else _SAME_WITHIN * old_shape.area
    return moved.id if unshared_area(old_shape, new_shape) <= slack else ""
