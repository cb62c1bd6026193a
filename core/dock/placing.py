"""Parcels and points from the map, for placing a plan."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import shapely
from shapely.geometry.base import BaseGeometry

from ..base.errors import InputError
from ..gis.projection import crs_transform, transform_shapes
from ..gis.shapes import make_valid, union
from ..intake.takeoff.parcel_fit import NumberedParcel
from ..model.takeoff import XY

_NUMBER = r"(\d{1,3}(?:,\d{3})+(?:\.\d*)?|\d+(?:\.\d*)?)"
_POINT = re.compile(rf"(?i)\s*E?\s*{_NUMBER}\s*(?:[,;]\s*|\s)N?\s*{_NUMBER}\s*")


@dataclass(frozen=True)
class MapParcel:
    """A parcel from the map, in its layer's coordinate system."""

    wkb: bytes
    crs: str

    def to_county_feet(self) -> BaseGeometry:
        """Its shape in county feet, by our own transform, since QGIS's may add a datum shift."""
        return make_valid(transform_shapes(shapely.from_wkb(self.wkb), crs_transform(self.crs)))


def union_parcels(parcels: Sequence[MapParcel]) -> BaseGeometry:
    """The union of the parcels, in county feet."""
    return union(parcel.to_county_feet() for parcel in parcels)


def parcel_for_lot(parcels: Sequence[NumberedParcel], lot_sqft: float) -> NumberedParcel | None:
    """The plan's own parcel: the only one that it numbers, or the only one of the lot's size."""
    alike = [parcel for parcel in parcels if math.isclose(parcel.shape.area, lot_sqft, rel_tol=0.05)]
    return next((each[0] for each in (parcels, alike) if len(each) == 1), None)


def parse_county_point(text: str) -> XY:
    """Read "east, north" in county feet."""
    if not (numbers := _POINT.fullmatch(text)):
        advice = "Give east and north in county feet: 780000, 490000."
        raise InputError(f"Cannot read '{text}' as a point. {advice}")
    return float(numbers[1].replace(",", "")), float(numbers[2].replace(",", ""))
