"""The impervious ledger: what stands today, what the project does to it, and what stands after.

What earlier permits put on the site is set against what the plan shows as existing.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date

from shapely.geometry.base import BaseGeometry

from ..base.formatting import format_amount
from ..base.parsing import Period
from ..gis.shapes import EMPTY, difference, from_hex, intersection, single_parts, sqft, union
from ..model.measured import ImperviousLedger
from ..model.notes import Note
from ..model.parcel_history import EarlierPermit, OtherCase, ParcelHistory
from ..model.plan import APPROVED_PERMEABLE, Plan, Surface

# Where two kinds overlap, the ground counts once, as the earlier of these.
_TOPMOST_FIRST = (APPROVED_PERMEABLE, "roof", "walk", "pavement", "gravel", "permeable")
_DRAFTING_TOLERANCE_FT = 2  # two drawings of one edge differ by less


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


def measure_impervious_with_history(
    plan: Plan, cutoff: date
) -> tuple[ImperviousLedger, ParcelHistory | None]:
    """The impervious ledger with earlier permits' surfaces counted, and any parcel history."""
    if not plan.other_cases:
        return measure_impervious(plan, cutoff), None
    whole, history = _add_permitted_surfaces(plan, cutoff)
    ledger = measure_impervious(whole, cutoff)
    return replace(ledger, older_removed_sqft=ledger.older_removed_sqft + history.older_removed_sqft), history


def _add_permitted_surfaces(plan: Plan, cutoff: date) -> tuple[Plan, ParcelHistory]:
    """The plan with each permit's surface among what exists, once, and dated by that permit."""
    others = plan.other_cases
    shown, planned = plan.existing or (), union(surface.shape for surface in plan.proposed or ())
    drawn = union(surface.shape for surface in shown)
    older = union(surface.shape for surface in shown if surface.built and surface.built.last < cutoff)
    permits, surfaces, omissions = [], [], []
    elsewhere: list[int | None] = []
    for case, whole in _standing_by_permit(others, plan.site, cutoff):
        if whole is None:
            permits.append(EarlierPermit(case.description, None, 0))
            elsewhere += [] if case.site and case.is_on_the_site else [case.added_sqft]
            continue
        ground = intersection(whole, plan.site)
        off_site = _without_slivers(difference(whole, plan.site), plan.site)
        elsewhere.append(sqft(off_site))
        omitted = _without_slivers(difference(ground, union([drawn, planned])), drawn)
        permits.append(EarlierPermit(case.description, sqft(ground), sqft(omitted), sqft(off_site)))
        if case.issued_on:
            built = Period(case.issued_on, date.max)
            shown = tuple(piece for surface in shown for piece in _date_within(surface, ground, built))
            surfaces.append(ground)
            omissions += [] if omitted.is_empty else [Surface(omitted, built=built)]
    permitted = union(surfaces)
    gone = union(from_hex(case.older_removed) for case in others if case.issued_on and case.is_on_the_site)
    related = [case for case in others if case.is_readable and not (case.issued_on and case.is_on_the_site)]
    history = ParcelHistory(
        tuple(permit for permit in permits if permit.sqft != 0 or permit.elsewhere_sqft),
        permitted,
        union(surface.shape for surface in omissions),
        sqft(_without_slivers(intersection(permitted, older), older)),
        sqft(difference(intersection(gone, plan.site), difference(older, permitted))),
        tuple(f"{case.description}, {_relation(case)}" for case in related),
        union(from_hex(case.site) for case in related),
        tuple(case.description for case in others if not case.is_readable),
        all(case.is_readable for case in others) and all(permit.sqft is not None for permit in permits),
        None if None in elsewhere else sum(filter(None, elsewhere)),
    )
    return replace(plan, existing=(*shown, *omissions)), history


def _relation(case: OtherCase) -> str:
    if case.is_on_the_site:
        return "on the same ground"
    return "on the same parcel" if case.shares_parcel else "next door by the same applicant"


def _standing_by_permit(
    others: Sequence[OtherCase], site: BaseGeometry, cutoff: date
) -> Iterator[tuple[OtherCase, BaseGeometry | None]]:
    """Each permit's own ground on the site or its parcel: not an earlier one's, nor what a later removed."""
    issued = [case for case in others if case.is_counted and case.issued_on and case.issued_on >= cutoff]
    issued.sort(key=lambda case: case.issued_on or date.min)
    taken = EMPTY
    for position, case in enumerate(issued, 1):
        if case.added is None:
            yield case, None
            continue
        removed = union(from_hex(later.removed) for later in issued[position:])
        added = from_hex(case.added)
        added = added if case.shares_parcel else intersection(added, site)
        ground = difference(added, union([taken, removed]))
        taken = union([taken, ground])
        yield case, ground


def _without_slivers(ground: BaseGeometry, beside: BaseGeometry) -> BaseGeometry:
    """Drop the thin parts that adjoin `beside`: a surface as built lies a little off its design."""
    return union(
        part
        for part in single_parts(ground, 2)
        if not (part.buffer(-_DRAFTING_TOLERANCE_FT / 2).is_empty and part.dwithin(beside, 0.01))
    )


def _date_within(surface: Surface, ground: BaseGeometry, built: Period) -> list[Surface]:
    """Give a date to the part of a surface that lies on a permit's ground, splitting it if need be."""
    inside = intersection(surface.shape, ground)
    if inside.is_empty or surface.kind == APPROVED_PERMEABLE:
        return [surface]
    rest = difference(surface.shape, ground)
    if surface.built is None and _without_slivers(rest, inside).is_empty:
        return [replace(surface, built=built)]
    pieces = (replace(surface, shape=inside, built=built), replace(surface, shape=rest))
    return [piece for piece in pieces if not piece.shape.is_empty]
