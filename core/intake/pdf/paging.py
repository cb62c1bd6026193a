"""Bringing another page into a takeoff."""

from dataclasses import replace

from ...model.sheets import POINTS_PER_INCH
from ...model.takeoff import SheetPage, Takeoff
from . import scales
from .aligning import USUAL_SCALE_FACTORS, align_outline
from .marks import Selection
from .measuring import TakeoffReplay
from .page import PageContent


def add_page(replay: TakeoffReplay | None, file: str, number: int, page: PageContent) -> Takeoff:
    """The takeoff with a page added, laid over the first by the site's outline.

    A page that nothing was picked from is dropped.
    """
    before = replay.takeoff if replay else Takeoff()
    if replay is None or not any(Selection.from_id(pick.id) for pick in before.picks):
        lot_sqft = before.sheets[0].lot_sqft if before.sheets else None
        return Takeoff(
            before.picks, None, (SheetPage(1, file, number, scales.printed_scale(page), lot_sqft),)
        )
    first = replay.unplaced_views[0].feet_per_unit * POINTS_PER_INCH
    sizes = (
        *USUAL_SCALE_FACTORS,
        *(first / other.feet_per_inch for other in scales.printed_scales(page)[:2]),
    )
    match = align_outline(replay.site, page, dict.fromkeys(sizes)) or ()
    added = SheetPage(max(other.key for other in before.sheets) + 1, file, number, match=match)
    return replace(before, sheets=(*(view.sheet_page for view in replay.used_views()), added))
