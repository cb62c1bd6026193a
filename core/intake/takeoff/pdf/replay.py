"""A takeoff replayed on its sheets, as the layers of a plan; and bringing another page into it."""

import base64
import hashlib
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import cast
from weakref import WeakValueDictionary

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....base.errors import InputError
from ....base.formatting import format_brief_list
from ....base.progress import SILENT, Progress
from ....gis.shapes import collect, union
from ....gis.vectors import Bounds
from ....model.notes import Note
from ....model.plan import Role
from ....model.sheets import POINTS_PER_INCH, SheetPicture, SheetTakeoff, SheetUse
from ....model.takeoff import Pick, Scale, SheetPage, Takeoff, Tool
from ...layers.cleaning import LINE_ROLES, LOT_ROLES
from ...layers.source import LayersByRole
from ..picks import ResolvedPick, apply_cuts, group_and_clip, picks_layer, resolve_pick, resolve_picks
from ..stated_areas import compare_with_stated
from . import scales
from .alignment import USUAL_SCALE_FACTORS, align_outline, share_on_lines
from .document import open_document
from .page_content import PageContent, read_page_content
from .rendering import RENDERER, encode_png, render_window
from .sheet import Sheet
from .view import SheetView

# The method's error: a share of each area, or so much along its edge if that is more. See docs/methods.md.
_SHARE_FROM_LINES, _SHARE_FROM_PIXELS = 0.005, 0.02
_EDGE_FROM_LINES_PT, _EDGE_FROM_PIXELS_PT, _EDGE_BY_EYE_PT = 0.1, 0.25, 0.5
_LOT_AREA_SHARE = 0.01  # allowed for the figure that a scale is taken from
_MIN_SHARE_LINED_UP = 0.5
_PICTURE_PIXELS = 2800
# While the dock shows a sheet, each reading of its submission finds the work on it already done.
_OPEN_SHEETS: WeakValueDictionary[tuple[str, float, bytes], Sheet] = WeakValueDictionary()


def find_pdf(name: str, pdfs: Sequence[str]) -> str:
    """The one of a submission's PDFs that a takeoff means, in whatever folder or capitals."""
    wanted = name.replace("\\", "/").removeprefix("./").casefold()
    suffixes = (f"/{wanted}", f"/{wanted}.pdf")
    ending = [file for file in pdfs if f"/{file.casefold()}".endswith(suffixes) or not name]
    if len(found := [file for file in ending if file.casefold() == wanted] or ending) == 1:
        return found[0]
    if found:
        remedy = f'Name one, as in sheet = "{found[0]}".'
        raise InputError(f"The takeoff could be of {format_brief_list(found)}. {remedy}")
    remedy = "Put the PDF and the takeoff in one folder, and review that."
    if pdfs:
        remedy = f"Its PDFs are {format_brief_list(pdfs)}."
    sheet = PurePosixPath(wanted).name or "a PDF"
    raise InputError(f"The takeoff's sheet, {sheet}, is not in the submission. {remedy}")


def read_sheet(name: str, path: Path, number: int, progress: Progress = SILENT) -> Sheet:
    """Read one page of a PDF, counting from 1. A sheet that is already in use is shared."""
    progress.step(0, f"Opening {name}")
    with open_document(name, path) as document:
        pdf_page = document.extract_page(number)
    key = (pdf_page.label, pdf_page.unit_pt, hashlib.sha256(pdf_page.content).digest())
    if (sheet := _OPEN_SHEETS.get(key)) is None:
        sheet = _OPEN_SHEETS[key] = Sheet(read_page_content(pdf_page, progress))
    return sheet


def replay_takeoff(
    takeoff: Takeoff, pdfs: Mapping[str, Path], extent_ft: Bounds, progress: Progress
) -> "TakeoffReplay":
    """Read the sheets that a takeoff names, ready to measure its picks."""
    pages = tuple(replace(page, file=find_pdf(page.file, list(pdfs))) for page in takeoff.sheets)
    sheets = {}
    for done, page in enumerate(pages):
        part = progress.part(done / len(pages), (done + 1) / len(pages))
        sheets[page.key] = read_sheet(page.file, pdfs[page.file], page.number, part)
    return TakeoffReplay(replace(takeoff, sheets=pages), sheets, extent_ft)


@dataclass(frozen=True, eq=False)
class TakeoffReplay:
    """A takeoff together with its sheets, from which its shapes, scale and notes are worked out."""

    takeoff: Takeoff
    sheets: Mapping[int, Sheet]  # by the key of each page
    extent_ft: Bounds

    def check(self, progress: Progress) -> None:
        """Work out every shape, and refuse the first that cannot be."""
        for place, pick in enumerate(picks := self.takeoff.picks):
            if sheet := self.sheets.get(pick.selection.page or 0):
                progress.step(share := place / len(picks), f"Measuring {sheet.page.pdf_page.label}")
                try:
                    sheet.shape(pick.selection, progress.part(share, share))
                except InputError as refusal:
                    which = f"Shape {place + 1} ({pick.role})"
                    raise InputError(f"{which} cannot be measured. {refusal}") from None
        if not self._own_feet_per_inch():
            raise InputError(self.no_scale_message)

    @cached_property
    def _unscaled_views(self) -> list[SheetView]:
        return [SheetView(page, self.sheets[page.key], None, self.extent_ft) for page in self.takeoff.sheets]

    def _own_feet_per_inch(self) -> float | None:
        first = self._unscaled_views[0]
        scale = scales.feet_per_inch(self.scale, first.sheet.page, first.to_page(self.site).area)
        return scale and scale / abs(first.alignment[0])

    @cached_property
    def unplaced_views(self) -> tuple[SheetView, ...]:
        """A view of each page, unplaced. A faulty scale is left out, so that the dock can show them."""
        scale = None
        with suppress(InputError):
            scale = self._own_feet_per_inch()
        return tuple(replace(view, first_page_feet_per_inch=scale) for view in self._unscaled_views)

    @cached_property
    def views(self) -> tuple[SheetView, ...]:
        """A view of each page, under the takeoff's placement."""
        return tuple(view.with_placement(self.takeoff.placement) for view in self.unplaced_views)

    @cached_property
    def scale(self) -> Scale:
        """The scale that was set, or else the one that the first page gives for the lot's view."""
        first, given = self._unscaled_views[0], self.takeoff.sheets[0].scale or Scale()
        if given.feet_per_inch or given.feet or given.lot_sqft:
            return given
        own = scales.printed_scale(first.sheet.page, first.to_page(self.site))
        return replace(given, feet_per_inch=own.feet_per_inch if own else None)

    @cached_property
    def _picks(self) -> dict[Role, list[ResolvedPick]]:
        """Each role's picks with their shapes, page by page, less any that `check` refuses."""
        found = []
        for pick in sorted(self.takeoff.shape_picks, key=lambda pick: pick.selection.page or 0):
            with suppress(InputError):
                found.append(resolve_pick(pick, self._unscaled_views))
        return group_and_clip(found)

    def shapes(self, role: Role) -> list[BaseGeometry]:
        """A role's shapes, in the takeoff's own coordinates."""
        return [shape for _, shape in apply_cuts(self._picks.get(role, ()))]

    @cached_property
    def site(self) -> BaseGeometry:
        return union(self.shapes(Role.SITE) or self.shapes(Role.PARCELS))

    def shapes_on(self, view: SheetView) -> list[tuple[Role, BaseGeometry]]:
        """The role and shape of each pick on a page, in the takeoff's own coordinates."""
        picks = (own for chosen in self._picks.values() for own in chosen if own.source.file == view.file)
        return [(own.pick.role, own.candidate.shape) for own in picks if not own.candidate.shape.is_empty]

    @property
    def no_scale_message(self) -> str:
        step = "Pick the site, whose area gives it." if self.scale.lot_sqft else "Give its feet to the inch."
        return f"{self._unscaled_views[0].file} has no scale yet. {step}"

    def layers(self) -> LayersByRole:
        """A layer for each role that has picks."""
        layers = {}
        for role, chosen in resolve_picks(self.takeoff.picks, self.views).items():
            files = {own.source.file for own in chosen}
            view = next((view for view in self.views if view.file in files), self.views[0])
            layers[role] = [picks_layer(role, view.sheet_page.file, chosen, system=self.views[0].system)]
        return layers

    def notes(self) -> Iterator[Note]:
        first = self.views[0]
        for use in map(self._use, self.used_views()):
            yield Note(f"Areas were taken off {use.title}, at {use.scale}, scaled {use.scale_from}.")
        yield from (Note(text, True) for view in self.used_views() for text in view.sheet.page.omissions)
        if first.placement:
            yield Note(f"The sheet {first.placement.describe(first.feet_per_unit)}.", prominent=True)
        else:
            yield Note("The sheet is not placed on the map, so whatever needs its location is unknown.")
        for view in self.used_views()[1:]:
            if not self.is_aligned(view):
                how = "by its two points" if view.sheet_page.match else "corner on corner"
                text = f"{view.file} was laid over {first.file} {how}, but the lot's outline does not then"
                yield Note(f"{text} follow its lines. Line it up by two points that both pages show.", True)
        roles = [role for role in self._picks if role not in LOT_ROLES]  # the lot's area checks the scale
        shapes = {role: [first.to_map(shape) for shape in self.shapes(role)] for role in roles}
        stated = [area for view in self.views for area in view.stated_areas]
        yield from compare_with_stated(stated, shapes, "sheet")

    def is_aligned(self, view: SheetView) -> bool:
        """Whether the site's outline follows a page's lines."""
        if self.site.is_empty:
            return False
        return share_on_lines(view.to_page(self.site), view.sheet.page) >= _MIN_SHARE_LINED_UP

    def _picks_on(self, view: SheetView) -> list[Pick]:
        return [pick for pick in self.takeoff.picks if pick.selection.page == view.sheet_page.key]

    def used_views(self) -> list[SheetView]:
        """The first page, and each other that something is picked on."""
        first, *others = self.unplaced_views
        return [first, *filter(self._picks_on, others)]

    def _use(self, view: SheetView) -> SheetUse:
        page, picks = view.sheet_page, self._picks_on(view)
        is_first = view is self.unplaced_views[0]
        source = scales.describe_scale_source(self.scale) if is_first else f"to match {self.views[0].file}"
        roles = tuple(dict.fromkeys(pick.role.value for pick in picks))
        renderer = RENDERER if any(pick.selection.tool is Tool.FLOOD for pick in picks) else ""
        scale = round(view.feet_per_inch, 4)
        return SheetUse(page.file, page.number, scale, source, roles, view.sheet.page.is_scan, renderer)

    def pictures(self, progress: Progress = SILENT) -> tuple[SheetPicture, ...]:
        """A picture of each page in use, cropped to the picks."""
        drawn = collect(own.candidate.shape for chosen in self._picks.values() for own in chosen)
        pictures = []
        for view in self.used_views():
            progress.step(0, f"Drawing {view.file}")
            pictures.append(_picture(view.with_placement(self.takeoff.placement), drawn))
        return tuple(filter(None, pictures))

    def summary(self) -> SheetTakeoff:
        """The review's record of the takeoff: its sheets, its scale and its likely error."""
        picks = {role: self._picks[role] for role in Role if role in self._picks}
        feet_per_pt = self.views[0].feet_per_unit
        edges = {role: max(map(self._edge_error, picks[role])) * feet_per_pt for role in picks}
        edge_ft = edges.get(Role.DISTURBED, 0) + max(edges.get(role, 0) for role in LOT_ROLES)
        shares = {role.value: round(self._error_share(role), 4) for role in picks}
        return SheetTakeoff(tuple(map(self._use, self.used_views())), shares, round(edge_ft, 2))

    def _edge_error(self, resolved: ResolvedPick) -> float:
        """How far a pick's edge may be off, in points of the first page."""
        view, selection = cast(SheetView, resolved.source), resolved.pick.selection
        corners = shapely.get_coordinates(view.sheet.shape(selection)) if selection.is_traced else ()
        is_by_eye = any(view.sheet.page.corner_near(corner, 0.01) is None for corner in corners)
        found_pt = _EDGE_FROM_PIXELS_PT if selection.tool is Tool.FLOOD else _EDGE_FROM_LINES_PT
        return (_EDGE_BY_EYE_PT if is_by_eye else found_pt) * abs(view.alignment[0])

    def _error_share(self, role: Role) -> float:
        """The likely error of a role's area or length, as a share of it."""
        error = 0.0
        for resolved in self._picks[role]:
            view, selection = cast(SheetView, resolved.source), resolved.pick.selection
            shape, edge = resolved.candidate.shape, self._edge_error(resolved)
            is_traced_scan = view.sheet.page.is_scan and selection.is_traced
            is_from_pixels = is_traced_scan or selection.tool is Tool.FLOOD
            share = _SHARE_FROM_PIXELS if is_from_pixels else _SHARE_FROM_LINES
            if role in LINE_ROLES:
                error += max(share / 2 * shape.length, 2 * edge)
            else:
                error += max(share * shape.area, edge * shape.length)
        shapes = self.shapes(role)
        size = sum(shape.length for shape in shapes) if role in LINE_ROLES else union(shapes).area
        return (error / size if size else 0) + self._scale_error() * (1 if role in LINE_ROLES else 2)

    def _scale_error(self) -> float:
        """The likely error of the scale, as a share of any length."""
        page = self.views[0].sheet.page
        if ends := scales.scale_endpoints(self.scale, page):
            slips = [_EDGE_FROM_LINES_PT if page.corner_near(end, 0.01) else _EDGE_BY_EYE_PT for end in ends]
            return math.hypot(*slips) / math.dist(*ends)
        return _LOT_AREA_SHARE / 2 if self.scale.lot_sqft else 0.0


def _picture(view: SheetView, drawn: BaseGeometry) -> SheetPicture | None:
    if drawn.is_empty:
        return None
    left, top, right, bottom = view.to_page(drawn).bounds
    margin = max(0.3 * max(right - left, bottom - top), POINTS_PER_INCH)
    width, height = view.sheet.page.pdf_page.size
    left, top = max(left - margin, 0), max(top - margin, 0)
    right, bottom = min(right + margin, width), min(bottom + margin, height)
    if right - left < 1 or bottom - top < 1:
        return None
    per_pt = min(_PICTURE_PIXELS / max(right - left, bottom - top), 300 / POINTS_PER_INCH)
    pixels = render_window(view.sheet.page.pdf_page, (left, top, right, bottom), per_pt)
    axes = shapely.points(np.array([(0, 0), (1, 0), (0, 1)]) / per_pt + (left, top))
    origin, across, down = shapely.get_coordinates(view.to_map(view.from_page(axes)))
    matrix = tuple(map(float, (*(across - origin), *(down - origin), *origin)))
    png = base64.b64encode(encode_png(pixels)).decode()
    return SheetPicture(view.file, png, pixels.shape[1], len(pixels), matrix, (left, top, 1 / per_pt))


def add_page(replay: TakeoffReplay | None, file: str, number: int, page: PageContent) -> Takeoff:
    """The takeoff with a page added, laid over the first by the site's outline. Unused pages are dropped."""
    before = replay.takeoff if replay else Takeoff()
    if replay is None or not before.shape_picks:
        lot_sqft = before.sheets[0].lot_sqft if before.sheets else None
        views = [view for view in scales.page_views(page) if not view.is_inset]
        is_plain = not any(view.differs_from(views[0]) for view in views)  # else the lot's view will tell
        only = SheetPage(1, file, number, scales.printed_scale(page) if is_plain else None, lot_sqft)
        return Takeoff(before.picks, None, (only,))
    sizes = [size for view in scales.page_views(page) if not view.is_inset for size in view.sizes]
    printed = (replay.unplaced_views[0].feet_per_unit / size for size in sorted(set(sizes), reverse=True)[:2])
    match = align_outline(replay.site, page, dict.fromkeys((*USUAL_SCALE_FACTORS, *printed))) or ()
    added = SheetPage(max(other.key for other in before.sheets) + 1, file, number, match=match)
    return replace(before, sheets=(*(view.sheet_page for view in replay.used_views()), added))
