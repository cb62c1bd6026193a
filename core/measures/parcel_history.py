"""What earlier permits put on a site, set against what a plan shows as existing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

import shapely
from shapely.geometry.base import BaseGeometry

from ..base.parsing import Period
from ..gis.shapes import EMPTY, difference, intersection, single_parts, sqft, union
from ..model.measured import ImperviousLedger
from ..model.parcel_history import EarlierPermit, OtherCase, ParcelHistory
from ..model.plan import APPROVED_PERMEABLE, Plan, Surface
from .impervious import measure_impervious

_DRAFTING_TOLERANCE_FT = 2  # two drawings of one edge differ by less
_RELATIONS = {True: "on the same ground", False: "next door by the same applicant"}  # by is_on_the_site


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
    for case, ground in _standing_by_permit(others, plan.site, cutoff):
        if ground is None:
            permits.append(EarlierPermit(case.description, None, 0))
            continue
        omitted = _without_slivers(difference(ground, union([drawn, planned])), drawn)
        permits.append(EarlierPermit(case.description, sqft(ground), sqft(omitted)))
        if case.issued_on:
            built = Period(case.issued_on, date.max)
            shown = tuple(piece for surface in shown for piece in _date_within(surface, ground, built))
            surfaces.append(ground)
            omissions += [] if omitted.is_empty else [Surface(omitted, built=built)]
    permitted = union(surfaces)
    gone = union(_from_wkb(case.older_removed) for case in others if case.issued_on and case.is_on_the_site)
    related = [case for case in others if case.is_readable and not (case.issued_on and case.is_on_the_site)]
    history = ParcelHistory(
        tuple(permit for permit in permits if permit.sqft != 0),
        permitted,
        union(surface.shape for surface in omissions),
        sqft(_without_slivers(intersection(permitted, older), older)),
        sqft(difference(intersection(gone, plan.site), difference(older, permitted))),
        tuple(f"{case.description}, {_RELATIONS[case.is_on_the_site]}" for case in related),
        union(_from_wkb(case.site) for case in related),
        tuple(case.description for case in others if not case.is_readable),
    )
    return replace(plan, existing=(*shown, *omissions)), history


def _from_wkb(wkb: str) -> BaseGeometry:
    return shapely.from_wkb(wkb) if wkb else EMPTY


def _standing_by_permit(
    others: Sequence[OtherCase], site: BaseGeometry, cutoff: date
) -> Iterator[tuple[OtherCase, BaseGeometry | None]]:
    """Each permit's own ground on the site: not an earlier one's, and not what a later one removed."""
    issued = [case for case in others if case.is_on_the_site and case.issued_on and case.issued_on >= cutoff]
    issued.sort(key=lambda case: case.issued_on or date.min)
    taken = EMPTY
    for position, case in enumerate(issued, 1):
        if case.added is None:
            yield case, None
            continue
        removed = union(_from_wkb(later.removed) for later in issued[position:])
        ground = difference(intersection(_from_wkb(case.added), site), union([taken, removed]))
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
