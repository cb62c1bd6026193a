"""Carrying the last round's takeoff over to a revised drawing or set of sheets."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

import shapely
from shapely.geometry.base import BaseGeometry

from ...base.errors import InputError
from ...base.formatting import format_count
from ...base.parsing import closest_match
from ...base.progress import Progress
from ...model.notes import Note
from ...model.plan import ROLE_LABELS, Role
from ...model.takeoff import XY, Pick, Placement, Scale, Takeoff, Tool
from ..layers.outlines import points_along
from ..layers.repair import unshared_area
from .cad.view import DrawingView
from .pdf import scales
from .pdf.alignment import align_outline, share_on_lines
from .pdf.document import open_document
from .pdf.replay import TakeoffReplay, read_sheet
from .pdf.view import SheetView
from .picks import drop_idle_cuts

_PAGES_EITHER_WAY = 2  # a sheet may have been put in or taken out before it
_SAME_WITHIN = 0.002
_ON_A_LINE_FT, _PROBES, _MIN_SHARE_ON_LINES = 0.5, 100, 0.9


@dataclass(frozen=True)
class CarriedTakeoff:
    """What still holds of a takeoff in the next round."""

    takeoff: Takeoff = field(default_factory=Takeoff)
    notes: tuple[Note, ...] = ()
    earlier_shapes: Mapping[Role, BaseGeometry] = field(default_factory=dict)  # in this round's frame
    lost_roles: tuple[Role, ...] = ()  # of the shapes that did not carry
    views: tuple[SheetView, ...] = ()  # while these are held, their pages are not read again
    is_in_place: bool = False  # the lot lies on a drawing as it did, and so is in the same units


def _carry_picks(earlier: Takeoff, find_again: Callable[[Pick], str], what: str) -> CarriedTakeoff:
    """Keep each pick for which `find_again` gives an id. "None" never holds, as that may be what is new."""
    moved = {pick: replace(pick, id=find_again(pick)) for pick in earlier.shape_picks}
    # Without the shape that was cut out of it, an area would be too large and look right.
    spoiled = {pick.role for pick in moved.values() if pick.is_cut and not pick.id}
    found = (pick for pick in moved.values() if pick.id and pick.role not in spoiled)
    kept = dict.fromkeys(drop_idle_cuts(found))
    dropped, notes = [pick for pick in earlier.picks if moved.get(pick) not in kept], []
    if dropped:
        roles = ", ".join(dict.fromkeys(ROLE_LABELS[pick.role].lower() for pick in dropped))
        count = format_count(len(dropped), "pick")
        text = f"{count} of the last round ({roles}) did not carry to this {what}."
        notes.append(Note(f"{text} Pick again what is on the plan now.", prominent=True))
    if kept:
        notes.append(Note("Shapes picked in the last round are picked here. Look for any that are new."))
    lost = tuple(pick.role for pick in dropped if pick in moved)
    return CarriedTakeoff(replace(earlier, picks=tuple(kept)), tuple(notes), lost_roles=lost)


def carry_to_drawings(earlier: Takeoff, views: Sequence[DrawingView], site: BaseGeometry) -> CarriedTakeoff:
    """What holds of a takeoff on revised drawings. `site` is the last round's, in county feet."""

    def find_again(pick: Pick) -> str:
        for view in views:
            found = view.find(pick.selection)
            if found and (not pick.selection.is_traced or _follows_lines(view, view.to_map(found.shape))):
                return pick.id
        return ""

    carried = _carry_picks(earlier, find_again, "drawing")
    takeoff, steps = carried.takeoff, []
    if takeoff.placement and not any(_lies_on(view, takeoff.placement, site) for view in views):
        takeoff = replace(takeoff, placement=None)
        steps += [] if all(view.located for view in views) else ["Place it again."]
    is_in_place = bool(takeoff.placement) or any(_follows_lines(view, site) for view in views)
    if takeoff.north_degrees is not None and not is_in_place:  # it may have been turned
        takeoff, steps = replace(takeoff, north_degrees=None), [*steps, "Set north again."]
    notes = (Note(f"The lot is not where it was in the last round's drawing. {step}", True) for step in steps)
    return replace(carried, takeoff=takeoff, notes=(*carried.notes, *notes), is_in_place=is_in_place)


def _lies_on(view: DrawingView, placement: Placement, site: BaseGeometry) -> bool:
    with suppress(InputError):
        return not view.located and _follows_lines(view.with_placement(placement), site)
    return False


def _follows_lines(view: DrawingView, shape_ft: BaseGeometry) -> bool:
    drawn = view.linework.shapes
    is_fill = shapely.get_dimensions(drawn) == 2
    drawn[is_fill] = shapely.boundary(drawn[is_fill])
    probes = points_along(shape_ft.boundary if shape_ft.area else shape_ft, _PROBES)
    on_lines = shapely.STRtree(view.to_map(drawn)).query(probes, "dwithin", _ON_A_LINE_FT)[0]
    return len(set(on_lines)) >= _MIN_SHARE_ON_LINES * _PROBES


def carry_to_sheets(earlier: TakeoffReplay, pdfs: Mapping[str, Path], progress: Progress) -> CarriedTakeoff:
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
    carried = _carry_picks(earlier.takeoff, lambda pick: _id_on_new_page(pick, pairs), "sheet")
    old, first = pairs[0]
    if is_found[0]:
        page = replace(first.sheet_page, scale=_carry_scale(old, first, earlier.site))
        takeoff = replace(carried.takeoff, sheets=(page, *(view.sheet_page for view in views[1:])))
    else:
        takeoff = Takeoff(sheets=(replace(first.sheet_page, scale=scales.printed_scale(first.sheet.page)),))
        text = "The last round's lot was not found on this sheet. Check the page and the scale."
        lost = tuple(pick.role for pick in earlier.takeoff.shape_picks)
        carried = CarriedTakeoff(notes=(Note(text, prominent=True),), lost_roles=lost)
    shapes = {role: shapely.GeometryCollection(own) for role in Role if (own := earlier.shapes(role))}
    return replace(carried, takeoff=takeoff, earlier_shapes=shapes, views=tuple(views))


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
    old, new = next(pair for pair in pairs if pair[0].sheet_page.key == selection.page)
    size_pt = round(selection.size_pt * abs(old.alignment[0] / new.alignment[0]), 2)
    clicks = tuple(_point_on_new_page(at, old, new) for at in selection.clicks)
    moved = replace(selection, clicks=clicks, size_pt=size_pt)
    try:
        old_shape, new_shape = old.sheet.shape(selection), new.sheet.shape(moved)
    except InputError:
        return ""
    if selection.is_traced:
        followed = share_on_lines(old_shape, old.sheet.page)
        still_follows = followed > 0.5 and share_on_lines(new_shape, new.sheet.page) >= followed - 0.03
        return moved.id if still_follows else ""
    old_shape, new_shape = old.from_page(old_shape), new.from_page(new_shape)
    slack = 0.15 * old_shape.length if selection.tool is Tool.FLOOD else _SAME_WITHIN * old_shape.area
    return moved.id if unshared_area(old_shape, new_shape) <= slack else ""
