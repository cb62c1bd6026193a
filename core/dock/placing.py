"""Parcels and points from the map, for placing a plan."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import shapely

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
    """Moved by our own transform, since QGIS's may add a datum shift."""

    wkb: bytes
    crs: str

    def in_feet(self) -> Any:
        return mended(moved(shapely.from_wkb(self.wkb), mover(self.crs)))


def as_one(parcels: Sequence[Outline]) -> Any:
    return united(one.in_feet() for one in parcels)


def fitted(source: Pickable, lot: Any, parcels: Sequence[Outline]) -> tuple[Any, tuple[Fit, ...]]:
    """The parcels as one, and each way that the lot lies on them."""
    parcel = as_one(parcels)
    return parcel, fits(source, lot, parcel)


def known_point(words: str) -> XY:
    if not (numbers := _POINT.fullmatch(words)):
        raise InputError(
            f"Cannot read '{words}' as a point. Give east and north in county feet: 780000, 490000."
        )
    return float(numbers[1].replace(",", "")), float(numbers[2].replace(",", ""))
