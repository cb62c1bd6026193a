"""A site among the county's tax parcels: those that it lies on, and its neighbors."""

from collections.abc import Sequence

from shapely.geometry.base import BaseGeometry

from ..gis.shapes import intersection, union
from ..model.measured import Parcel, Strip, StripSide
from ..model.plan import Feature

_TAX_MAP_TOLERANCE_FT = 10  # a tax map is no survey: its lines may lie this far from the plan's
_MAJORITY = 0.5


def parcels_under(site: BaseGeometry, parcels: Sequence[Feature]) -> tuple[Parcel, ...]:
    """The parcels that a site lies on, the largest share first."""
    own = [parcel for parcel in parcels if _is_under(site, parcel.shape)]
    return _numbered_parcels(sorted(own, key=lambda parcel: -round(intersection(parcel.shape, site).area)))


def neighboring_parcels(
    site: BaseGeometry, strip: Strip, width_ft: float, parcels: Sequence[Feature]
) -> tuple[Parcel, ...]:
    """The other parcels that the work comes within `width_ft` of, or reaches into."""
    work = union(piece.shape for piece in strip.pieces if piece.side is not StripSide.INTERIOR)
    near = [parcel for parcel in parcels if not work.is_empty and parcel.shape.dwithin(work, width_ft)]
    return _numbered_parcels([parcel for parcel in near if not _is_under(site, parcel.shape)])


def _is_under(site: BaseGeometry, parcel: BaseGeometry) -> bool:
    shared = intersection(parcel, site)
    is_majority = shared.area > _MAJORITY * min(parcel.area, site.area)
    return bool(is_majority or shared.buffer(-_TAX_MAP_TOLERANCE_FT / 2).area)


def _numbered_parcels(parcels: Sequence[Feature]) -> tuple[Parcel, ...]:
    """Each parcel that has a number, once. A right of way is often drawn with none."""
    numbered = (parcel.fields for parcel in parcels if "parcel_number" in parcel.fields)
    found = (Parcel(fields["parcel_number"], fields.get("site_address", "")) for fields in numbered)
    return tuple(dict.fromkeys(found))
