"""The impervious ledger: what stands today, what the project does to it, and what stands after."""

from collections.abc import Callable, Sequence
from datetime import date

from shapely.geometry.base import BaseGeometry

from ..base.formatting import format_amount
from ..gis.shapes import EMPTY, difference, intersection, sqft, union
from ..model.measured import ImperviousLedger
from ..model.notes import Note
from ..model.plan import APPROVED_PERMEABLE, Plan, Surface

# Where two kinds overlap, the ground counts once, as the earlier of these.
_TOPMOST_FIRST = (APPROVED_PERMEABLE, "roof", "walk", "pavement", "gravel", "permeable")


def measure_impervious(plan: Plan, cutoff: date) -> ImperviousLedger:
    """Overlay existing and proposed impervious surface. What was built before `cutoff` is not cumulative."""
    planned = plan.proposed or ()
    approved = _union_where(planned, lambda surface: surface.kind == APPROVED_PERMEABLE)
    drawn = _union_where(planned, lambda surface: surface.kind != APPROVED_PERMEABLE)
    proposed = difference(drawn, approved)

    # A neighbor's roof is no part of this site, though an apron that is rebuilt in the road is.
    ground = union([plan.site, proposed])
    today = plan.existing or ()
    existing_drawn = _union_where(today, lambda surface: surface.kind != APPROVED_PERMEABLE)
    permeable_drawn = _union_where(today, lambda surface: surface.kind == APPROVED_PERMEABLE)
    existing_permeable = intersection(permeable_drawn, ground)
    existing = difference(intersection(existing_drawn, ground), existing_permeable)

    older = _union_where(today, lambda surface: bool(surface.built and surface.built.last < cutoff))
    before = intersection(existing, older)
    later = difference(existing, older)
    newer = _union_where(today, lambda surface: bool(surface.built and surface.built.first >= cutoff))
    since, undated = intersection(later, newer), difference(later, newer)
    marked_removed = _union_where(today, lambda surface: surface.removed)
    retained = difference(existing, union([marked_removed, approved, proposed]))
    standing = union([retained, proposed])
    removed = difference(existing, standing)
    disconnected_new = intersection(proposed, _disconnected_ground(planned))
    disconnected = union([disconnected_new, intersection(retained, _disconnected_ground(today))])
    kept_roofs = _union_where(today, lambda surface: surface.kind == "roof" and not surface.removed)
    reroofed = intersection(_union_where(planned, lambda surface: surface.kind == "roof"), kept_roofs)
    on_the_ground = proposed if reroofed.is_empty else difference(proposed, reroofed)
    notes = []

    def note(shape: BaseGeometry, words: str, prominent: bool = False) -> None:
        if sqft(shape) > 1:
            notes.append(Note(f"{format_amount(sqft(shape), 'sq ft')} {words}.", prominent))

    off_site = "impervious surface lies off the site"
    note(difference(existing_drawn, ground), f"of existing {off_site} and is left out")
    note(difference(proposed, plan.site), f"of proposed {off_site} and is counted")
    both = intersection(drawn, approved)
    note(both, "is drawn as both impervious and approved permeable, and is not counted", prominent=True)
    return ImperviousLedger(
        existing=existing,
        before_cutoff=before,
        since_cutoff=since,
        undated=undated,
        proposed=proposed,
        new=difference(proposed, existing),
        replaced=intersection(proposed, existing),
        removed=removed,
        approved_permeable=approved,
        standing=standing,
        connected=difference(standing, disconnected),
        cumulative=difference(standing, union([before, undated])),
        existing_by_kind=_by_kind(today, union([existing, existing_permeable])),
        proposed_by_kind=_by_kind(planned, union([proposed, approved])),
        undated_standing_sqft=sqft(intersection(undated, standing)),
        undated_removed_sqft=sqft(intersection(undated, removed)),
        older_removed_sqft=sqft(intersection(before, removed)),
        beyond_limits=difference(on_the_ground, plan.disturbed),
        disturbed_or_paved_sqft=sqft(union([plan.disturbed, on_the_ground])),
        ground_sqft=sqft(union([ground, plan.disturbed])),
        notes=tuple(notes),
    )


def _union_where(surfaces: Sequence[Surface], predicate: Callable[[Surface], bool]) -> BaseGeometry:
    shapes = [surface.shape for surface in surfaces if predicate(surface)]
    return union(shapes) if shapes else EMPTY


def _disconnected_ground(surfaces: Sequence[Surface]) -> BaseGeometry:
    """The ground that is marked as disconnected, and not also drawn without that mark."""
    marked = _union_where(surfaces, lambda surface: surface.connected is False)
    if marked.is_empty:
        return marked
    return difference(marked, _union_where(surfaces, lambda surface: surface.connected is not False))


def _by_kind(surfaces: Sequence[Surface], within: BaseGeometry) -> dict[str, BaseGeometry]:
    """Divide `within` among the kinds of surface, counting each place once."""
    drawn: dict[str, list[BaseGeometry]] = {}
    for surface in surfaces:
        drawn.setdefault(surface.kind, []).append(surface.shape)
    order = [kind for kind in _TOPMOST_FIRST if kind in drawn] + sorted(drawn.keys() - set(_TOPMOST_FIRST))
    shapes = {}
    for kind in order:
        shapes[kind] = intersection(union(drawn[kind]), within)
        within = difference(within, shapes[kind])
    return shapes
