"""What earlier permits put on a site, set against what a plan shows as existing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from shapely.geometry.base import BaseGeometry

from ..base.parsing import Period
from ..gis.shapes import EMPTY, difference, from_hex, intersection, single_parts, sqft, union
from ..model.measured import ImperviousLedger
from ..model.parcel_history import EarlierPermit, OtherCase, ParcelHistory
from ..model.plan import APPROVED_PERMEABLE, Plan, Surface
from .impervious import measure_impervious

_DRAFTING_TOLERANCE_FT = 2  # two drawings of one edge differ by less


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
