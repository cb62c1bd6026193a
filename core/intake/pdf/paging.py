"""Bringing another page into a takeoff."""

from dataclasses import replace

from ...model.sheets import POINTS_PER_INCH
from ...model.takeoff import SheetPage, Takeoff
from . import scales
from .aligning import USUAL_SIZES, matched
from .marks import Mark
from .measuring import Replay
from .page import Page


def with_page(replay: Replay | None, file: str, number: int, page: Page) -> Takeoff:
    """The takeoff with a page added, laid over the first by the site's outline.

    A page that nothing was picked from is dropped.
    """
    before = replay.takeoff if replay else Takeoff()
    if replay is None or not any(Mark.named(pick.id) for pick in before.picks):
        lot_sqft = before.sheets[0].lot_sqft if before.sheets else None
        return Takeoff(
            before.picks, None, (SheetPage(1, file, number, scales.printed_scale(page), lot_sqft),)
        )
    first = replay.sources[0].feet_per_unit * POINTS_PER_INCH
    sizes = (*USUAL_SIZES, *(first / other.feet_per_inch for other in scales.printed_scales(page)[:2]))
    match = matched(replay.site, page, dict.fromkeys(sizes)) or ()
    added = SheetPage(max(other.key for other in before.sheets) + 1, file, number, match=match)
    return replace(before, sheets=(*(view.setup for view in replay.used()), added))
