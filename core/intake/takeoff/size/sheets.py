"""The check of a sheet's scale, by what lies in the lot's own view. Sizes here are in feet to a point."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import shapely

from ....base.formatting import format_list
from ....gis.shapes import union
from ....model.plan import ROLE_LABELS, Role
from ....model.sheets import POINTS_PER_INCH, format_scale
from ....model.takeoff import Scale
from ..pdf.replay import TakeoffReplay
from ..pdf.scales import PageView, enlarged_view_of, page_views, sign_of_reduction, view_of
from . import evidence
from .evidence import KnownArea
from .weighing import Evidence, SizeCheck, weigh_size

_USUAL_FEET_PER_INCH = (8, 10, 16, 20, 30, 40, 50, 60, 80, 100, 200)


def check_scale(replay: TakeoffReplay, known: Sequence[KnownArea]) -> SizeCheck:
    """Whether a takeoff's scale is borne out, and holds for each of its shapes."""
    first, scale = replay.unplaced_views[0], replay.scale
    if not first.is_scaled:
        return SizeCheck(replay.no_scale_message)
    size, site = first.feet_per_inch / POINTS_PER_INCH, first.to_page(replay.site)
    home = view_of(site, views := page_views(first.sheet.page))
    found = [*_page_evidence(replay, home, size), *_area_evidence(replay, known)]

    def choose(option: float) -> Scale:
        chosen = scale if option == size else Scale(round(option * POINTS_PER_INCH, 2))
        return replace(chosen, is_confirmed=True)

    printed = [own for view in views if not view.is_inset for own in view.sizes]
    remark = ""
    if any(item.fits(2 * size) and not item.fits(size) for item in found):
        remark = "This may be a half-size print."
    elif size not in printed and any(size in view.sizes for view in views):
        remark = "The sheet gives that scale only for a vicinity map or a detail."
    check = weigh_size(
        size,
        site.area * size**2,
        found,
        usual=[2 * size, size / 2, *printed, *(feet / POINTS_PER_INCH for feet in _USUAL_FEET_PER_INCH)],
        name=lambda option: format_scale(option * POINTS_PER_INCH),
        choose=choose,
        is_settled=scale.is_confirmed,
        remark=remark,
    )
    if scale.is_for_all_views or not (strays := " ".join(dict.fromkeys(_strays(replay, home)))):
        return check
    label = f"Keep {format_scale(first.feet_per_inch)} for every shape"
    choices = check.choices or {label: replace(scale, is_for_all_views=True)}
    remedy = "Pick such shapes on the view that shows the lot."
    return SizeCheck(f"{check.sentence} {strays} {remedy}", True, choices=choices)


def _page_evidence(replay: TakeoffReplay, home: PageView | None, size: float) -> Iterator[Evidence]:
    first = replay.unplaced_views[0]
    page, site = first.sheet.page, first.to_page(replay.site)
    views, texts, scale = page_views(page), page.lettering, replay.scale
    label = view_of(site, [view for view in views if view.sizes and not view.is_viewport])
    printed = label and Evidence(f"the printed {label.words}", label.sizes, 0.01, False)
    is_copied = scale.feet_per_inch and printed and printed.fits(size)  # and so not checked by the note
    if printed and not is_copied:
        yield printed
    if home and home.is_viewport:
        is_contested = printed and not printed.fits(size) and not replay.takeoff.sheets[0].scale
        yield Evidence("the scale stored in the PDF", home.sizes, 0.01, True, 0 if is_contested else 1)
    bars = [(view_of(zero.box, views), bar) for zero, bar in evidence.scale_bars(texts)]
    own = [bar for view, bar in bars if not view or not (view.is_inset or view.differs_from(label, home))]
    if own:  # of several, the one that fits may be another view's
        is_alone = all(bar.fits(own[0].sizes[0]) for bar in own)
        yield replace(min(own, key=lambda bar: bar.misfit(size)), telling_within=1 if is_alone else 0)
    in_view = [text for text in texts if not (home and home.is_viewport) or home.shape.intersects(text.box)]
    near = [text for text in in_view if site.dwithin(text.box, POINTS_PER_INCH)]
    lot_lines = shapely.boundary(shapely.get_parts(site))  # whole, where the page has dashes
    yield from evidence.written_lengths(near, np.append(page.lines, lot_lines))
    on_site = page.lines[page.line_tree.query(site, "contains")]
    yield from evidence.parking_stalls(on_site, is_telling=bool(printed and printed.fits(size)))
    if not scale.lot_sqft:  # which would make any lot fit its parcel
        yield from evidence.placement_fit(replay.takeoff.placement, size, 0.01, first.feet_per_unit)
    if scale.feet_per_inch and (is_copied or not printed) and (sign := sign_of_reduction(page)):
        yield Evidence(sign, (2 * size,), 0.01, False)


def _area_evidence(replay: TakeoffReplay, known: Sequence[KnownArea]) -> Iterator[Evidence]:
    first, roles = replay.unplaced_views[0], (Role.DISTURBED, Role.IMPERVIOUS_PROPOSED)
    shapes = {Role.SITE: replay.site} | {role: union(replay.shapes(role)) for role in roles}
    stated = [area for view in replay.unplaced_views for area in view.stated_areas]
    if lot_sqft := first.sheet_page.lot_sqft:
        stated = [area for area in stated if area.role is not Role.SITE]
        known = [KnownArea(f"its known area of {lot_sqft:,.0f} sq ft", Role.SITE, (lot_sqft,), True), *known]
    labels = [view for view in page_views(first.sheet.page) if not view.is_viewport]
    is_floor_plan = (label := view_of(first.to_page(replay.site), labels)) and label.is_of_a_building
    on_page = {role: first.to_page(shape) for role, shape in shapes.items()}
    for role, item in evidence.areas(stated, known, on_page, first.sheet.page.lines):
        is_circular = role is Role.SITE and replay.scale.lot_sqft
        yield replace(item, telling_within=0) if is_circular or is_floor_plan else item


def _strays(replay: TakeoffReplay, home: PageView | None) -> Iterator[str]:
    """A sentence for each view, at another scale than the lot's, in which shapes were picked."""
    first = replay.unplaced_views[0]
    in_use = first.feet_per_inch / POINTS_PER_INCH
    printed = home.sizes if home and home.sizes else (in_use,)  # which differ on a half-size print
    for page in replay.used_views():
        factor, views = abs(page.alignment[0] / first.alignment[0]), page_views(page.sheet.page)
        roles: dict[PageView, dict[str, None]] = {}
        is_lined_up, site = page is first or replay.is_aligned(page), page.to_page(replay.site)
        for role, picked in replay.shapes_on(page):
            view, sizes = view_of(shape := page.to_page(picked), views), printed
            if not (view and view.is_viewport):
                if is_lined_up and shape.intersects(site):  # a label is only near its view
                    continue
                if enlarged := enlarged_view_of(shape, site, page.sheet.page):
                    view, sizes = enlarged, (in_use,)  # its scale may be the only one printed
            expected = Evidence("", tuple(size * factor for size in sizes), 0.02)
            if view and not any(map(expected.fits, view.sizes)):
                roles.setdefault(view, {})[ROLE_LABELS[role].lower()] = None
        for view, names in roles.items():
            where = f"another view ({view.words}) of {page.file}"
            yield f"But shapes for the {format_list(names)} were picked in {where}."
