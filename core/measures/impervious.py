"""The impervious ledger: what stands today, what the project does to it, and what stands after."""

from collections.abc import Callable, Sequence
from datetime import date

from shapely.geometry.base import BaseGeometry

from ..base.wording import amount
from ..gis.shapes import NOTHING, outside, overlap, sqft, united
from ..model.measured import Ledger
from ..model.notes import Note
from ..model.plan import APPROVED_PERMEABLE, Plan, Surface

# Where two kinds overlap, the ground counts once, as the earlier of these.
_TOPMOST_FIRST = (APPROVED_PERMEABLE, "roof", "walk", "pavement", "gravel", "permeable")


def measure_impervious(plan: Plan, cutoff: date) -> Ledger:
    """Overlay existing and proposed impervious surface. What was built before `cutoff` is not cumulative."""
    planned = plan.proposed or ()
    approved = _union_where(planned, lambda surface: surface.kind == APPROVED_PERMEABLE)
    drawn = _union_where(planned, lambda surface: surface.kind != APPROVED_PERMEABLE)
    proposed = outside(drawn, approved)

    # A neighbor's roof is no part of this site, though an apron that is rebuilt in the road is.
    ground = united([plan.site, proposed])
    today = plan.existing or ()
    existing_drawn = _union_where(today, lambda surface: surface.kind != APPROVED_PERMEABLE)
    permeable_drawn = _union_where(today, lambda surface: surface.kind == APPROVED_PERMEABLE)
    existing_permeable = overlap(permeable_drawn, ground)
    existing = outside(overlap(existing_drawn, ground), existing_permeable)

    older = _union_where(today, lambda surface: bool(surface.built and surface.built.last < cutoff))
    before = overlap(existing, older)
    later = outside(existing, older)
    newer = _union_where(today, lambda surface: bool(surface.built and surface.built.first >= cutoff))
    since, undated = overlap(later, newer), outside(later, newer)
    marked_removed = _union_where(today, lambda surface: surface.removed)
    retained = outside(existing, united([marked_removed, approved, proposed]))
    standing = united([retained, proposed])
    removed = outside(existing, standing)
    disconnected = united(
        [overlap(proposed, _disconnected(planned)), overlap(retained, _disconnected(today))]
    )

    remarks = (
        (
            outside(existing_drawn, ground),
            "of existing impervious surface lies off the site and is left out",
            False,
        ),
        (
            outside(proposed, plan.site),
            "of proposed impervious surface lies off the site and is counted",
            False,
        ),
        (
            overlap(drawn, approved),
            "is drawn as both impervious and approved permeable, and is not counted",
            True,
        ),
    )
    return Ledger(
        existing=existing,
        before_cutoff=before,
        since_cutoff=since,
        undated=undated,
        proposed=proposed,
        new=outside(proposed, existing),
        replaced=overlap(proposed, existing),
        removed=removed,
        approved_permeable=approved,
        standing=standing,
        connected=outside(standing, disconnected),
        cumulative=outside(standing, united([before, undated])),
        existing_by_kind=_by_kind(today, united([existing, existing_permeable])),
        proposed_by_kind=_by_kind(planned, united([proposed, approved])),
        undated_standing_sqft=sqft(overlap(undated, standing)),
        undated_removed_sqft=sqft(overlap(undated, removed)),
        older_removed_sqft=sqft(overlap(before, removed)),
        beyond_limits=outside(proposed, plan.disturbed),
        disturbed_or_paved_sqft=sqft(united([plan.disturbed, proposed])),
        ground_sqft=sqft(united([ground, plan.disturbed])),
        notes=tuple(
            Note(f"{amount(sqft(shape), 'sq ft')} {words}.", prominent)
            for shape, words, prominent in remarks
            if sqft(shape) > 1
        ),
    )


def _union_where(surfaces: Sequence[Surface], predicate: Callable[[Surface], bool]) -> BaseGeometry:
    shapes = [surface.shape for surface in surfaces if predicate(surface)]
    return united(shapes) if shapes else NOTHING


def _disconnected(surfaces: Sequence[Surface]) -> BaseGeometry:
    """The ground that is marked as disconnected, and not also drawn without that mark."""
    marked = _union_where(surfaces, lambda surface: surface.connected is False)
    if marked.is_empty:
        return marked
    return outside(marked, _union_where(surfaces, lambda surface: surface.connected is not False))


def _by_kind(surfaces: Sequence[Surface], within: BaseGeometry) -> dict[str, BaseGeometry]:
    """Divide `within` among the kinds of surface, counting each place once."""
    drawn: dict[str, list[BaseGeometry]] = {}
    for surface in surfaces:
        drawn.setdefault(surface.kind, []).append(surface.shape)
    order = [kind for kind in _TOPMOST_FIRST if kind in drawn] + sorted(drawn.keys() - set(_TOPMOST_FIRST))
    shapes = {}
    for kind in order:
        shapes[kind] = overlap(united(drawn[kind]), within)
        within = outside(within, shapes[kind])
    return shapes
