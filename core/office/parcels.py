"""Parcel numbers, which match whatever their punctuation."""

import re
from collections.abc import Sequence

from ..base.errors import InputError
from ..model.plan import Feature
from .reference import Reference
from .sources import parcel_key

_BETWEEN_NUMBERS = re.compile(r"[,;&\n]|\band\b")


def split_parcel_numbers(text: str) -> list[str]:
    """The parcel numbers in a list as someone typed it. A word such as "none" or "TBD" is no number."""
    return [number.strip() for number in _BETWEEN_NUMBERS.split(text) if re.search("[1-9]", number)]


def parcel_keys(number: str) -> list[str]:
    """A number's lookup keys: as written, and without a leading municipality code such as 008/."""
    return [parcel_key(number), parcel_key(re.sub(r"^\D*(\d{3}\s*/)?", "", number))]


def all_parcel_keys(text: str | None) -> set[str]:
    """The lookup keys of every number in a typed list."""
    return {key for number in split_parcel_numbers(text or "") for key in parcel_keys(number)} - {""}


def find_parcels(reference: Reference, text: str) -> Sequence[Feature]:
    """The tax parcels with those numbers. Each must be found, or part of the site would be lost."""
    parcels: list[Feature] = []
    for number in split_parcel_numbers(text):
        found = next(filter(None, map(reference.parcels, parcel_keys(number))), None)
        if not found:
            raise InputError(
                f"The plan has no site, and the county's tax parcels have no number '{number[:60]}'. Correct "
                "the parcel number, with commas between several, or send the site's boundary."
            )
        parcels += found
    return parcels
