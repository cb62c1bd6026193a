"""Carrying the last round's picks and placement over to a resubmitted drawing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....base.errors import InputError
from ....base.formatting import format_count
from ....model.notes import Note
from ....model.plan import ROLE_LABELS
from ....model.takeoff import NO_SHAPE, Pick, Placement, Takeoff
from ...layers.outlines import points_along
from ..candidates import PickSource
from .view import DrawingView

_ON_A_LINE_FT = 0.5
_PROBES, _MIN_SHARE_ON_LINES = 100, 0.9


def carry_over_picks(
    earlier: Takeoff, views: Sequence[PickSource], site: BaseGeometry
) -> tuple[Takeoff, tuple[Note, ...]]:
    """What holds of a takeoff on new drawings, with notes on the rest. `site` is the old, in county feet."""
    is_kept = {pick: any(_is_still_there(pick, view) for view in views) for pick in earlier.picks}
    kept, notes = surviving_picks(earlier.picks, is_kept, "drawing")
    placement = earlier.placement
    if placement and not any(_lies_on(view, placement, site) for view in views):
        placement = None
        if not all(view.located for view in views):
            notes += (Note("The lot is not where it was in the last round's drawing. Place it again.", True),)
    if earlier.north_degrees is not None and not (
        placement or any(_follows_lines(view, site) for view in views)
    ):
        earlier = replace(earlier, north_degrees=None)  # the plan may have been turned
        notes += (Note("The lot is not where it was in the last round's drawing. Set north again.", True),)
    return replace(earlier, picks=tuple(kept), placement=placement), notes


def surviving_picks(
    picks: Sequence[Pick], is_kept: Mapping[Pick, bool], what: str
) -> tuple[list[Pick], tuple[Note, ...]]:
    """The picks that carry over, with a note on the rest. `what` is "drawing" or "sheet"."""
    # Without the shape that was cut out of it, an area would be too large and look right.
    spoiled = {pick.role for pick in picks if pick.is_cut and not is_kept[pick]}
    kept: list[Pick] = []
    for pick in picks:
        is_idle_cut = pick.is_cut and not any(other.role is pick.role for other in kept)
        if is_kept[pick] and pick.role not in spoiled and not is_idle_cut:
            kept.append(pick)
    if not (dropped := [pick for pick in picks if pick not in kept]):
        return kept, ()
    roles = ", ".join(dict.fromkeys(ROLE_LABELS[pick.role].lower() for pick in dropped))
    text = f"{format_count(len(dropped), 'pick')} of the last round ({roles}) did not carry to this {what}."
    return kept, (Note(f"{text} Pick again what is on the plan now.", prominent=True),)


def _is_still_there(pick: Pick, view: PickSource) -> bool:
    """Whether a pick holds. A tracing must follow lines; "none" never holds, as that may be what is new."""
    if pick.id == NO_SHAPE or (found := view.find(pick.selection)) is None:
        return False
    return not pick.selection.is_traced or _follows_lines(view, view.to_map(found.shape))


def _lies_on(view: PickSource, placement: Placement, site: BaseGeometry) -> bool:
    try:
        return not view.located and _follows_lines(view.with_placement(placement), site)
    except InputError:
        return False


def _follows_lines(view: PickSource, shape_ft: BaseGeometry) -> bool:
    if not isinstance(view, DrawingView):
        return False
    drawn = view.linework.shapes
    is_fill = shapely.get_dimensions(drawn) == 2
    drawn[is_fill] = shapely.boundary(drawn[is_fill])
    edge = shape_ft.boundary if shape_ft.area else shape_ft
    probes = points_along(edge, _PROBES)
    on_lines = shapely.STRtree(view.to_map(drawn)).query(probes, "dwithin", _ON_A_LINE_FT)[0]
    return len(np.unique(on_lines)) >= _MIN_SHARE_ON_LINES * _PROBES
