"""Parcels and points from the map, for placing a plan."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import shapely
from shapely.geometry.base import BaseGeometry

from ..base.errors import InputError
from ..gis.projection import moved, mover
from ..gis.shapes import mended, united
from ..intake.takeoff.fitting import Fit, fits
from ..intake.takeoff.pickable import Pickable
from ..model.takeoff import XY

_NUMBER = r"(\d{1,3}(?:,\d{3})+(?:\.\d*)?|\d+(?:\.\d*)?)"
_POINT = re.compile(rf"(?i)\s*E?\s*{_NUMBER}\s*(?:[,;]\s*|\s)N?\s*{_NUMBER}\s*")


@dataclass(frozen=True)
class Outline:
    """A parcel from the map, in its layer's coordinate system."""

    wkb: bytes
    crs: str

    def in_feet(self) -> BaseGeometry:
        """Its shape in county feet, by our own transform, since QGIS's may add a datum shift."""
        return mended(moved(shapely.from_wkb(self.wkb), mover(self.crs)))


def as_one(parcels: Sequence[Outline]) -> BaseGeometry:
    """The union of the parcels, in county feet."""
    return united(parcel.in_feet() for parcel in parcels)


def fitted(
    source: Pickable, lot: BaseGeometry, parcels: Sequence[Outline]
) -> tuple[BaseGeometry, tuple[Fit, ...]]:
    """The union of the parcels, and each way that the lot fits it."""
    parcel = as_one(parcels)
    return parcel, fits(source, lot, parcel)


def known_point(text: str) -> XY:
    """Read "east, north" in county feet."""
    if not (numbers := _POINT.fullmatch(text)):
        raise InputError(
            f"Cannot read '{text}' as a point. Give east and north in county feet: 780000, 490000."
        )
    return float(numbers[1].replace(",", "")), float(numbers[2].replace(",", ""))
