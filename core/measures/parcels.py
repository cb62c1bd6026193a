"""A site among the county's tax parcels: those that it lies on, and its neighbours."""

from collections.abc import Sequence

from shapely.geometry.base import BaseGeometry

from ..gis.shapes import overlap, united
from ..model.measured import Parcel, Side, Strip
from ..model.plan import Feature

_MAPS_DIFFER_FT = 10  # a tax map is no survey: its lines may lie this far from the plan's
_MOST = 0.5


def parcels_under(site: BaseGeometry, parcels: Sequence[Feature]) -> tuple[Parcel, ...]:
    """The largest share first."""
    own = [parcel for parcel in parcels if _is_under(site, parcel.shape)]
    return _named(sorted(own, key=lambda parcel: -round(overlap(parcel.shape, site).area)))


def neighbours(
    site: BaseGeometry, strip: Strip, width_ft: float, parcels: Sequence[Feature]
) -> tuple[Parcel, ...]:
    """Those that the work comes near, or reaches into."""
    work = united(piece.shape for piece in strip.pieces if piece.side is not Side.INTERIOR)
    near = [parcel for parcel in parcels if not work.is_empty and parcel.shape.dwithin(work, width_ft)]
    return _named([parcel for parcel in near if not _is_under(site, parcel.shape)])


def _is_under(site: BaseGeometry, parcel: BaseGeometry) -> bool:
    shared = overlap(parcel, site)
    return bool(shared.area > _MOST * min(parcel.area, site.area) or shared.buffer(-_MAPS_DIFFER_FT / 2).area)


def _named(parcels: Sequence[Feature]) -> tuple[Parcel, ...]:
    """A right of way is often drawn with no number."""
    numbered = (parcel.fields for parcel in parcels if "parcel_number" in parcel.fields)
    return tuple(dict.fromkeys(Parcel(one["parcel_number"], one.get("site_address", "")) for one in numbered))
