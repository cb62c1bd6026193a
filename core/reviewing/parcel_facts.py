"""The parcel numbers and the address that the county's tax parcels give a site."""

from dataclasses import replace

from ..base.formatting import format_limited_list, format_list
from ..gis.shapes import padded_bounds
from ..measures.surroundings import parcels_under
from ..model.facts import Facts
from ..model.notes import Note
from ..model.plan import Plan
from ..office.parcels import parcel_keys, split_parcel_numbers
from ..office.reference import Reference
from ..office.sources import PARCELS, parcel_key

_MAX_NAMED = 6


def with_parcel_facts(facts: Facts, plan: Plan, reference: Reference) -> tuple[Facts, tuple[Note, ...]]:
    """Fill in the parcel number and address from the county's parcels, with notes.

    What the application states stays, with a warning where the map puts the site on other parcels.
    """
    if not plan.located or PARCELS not in reference.names:
        return facts, ()
    parcels = parcels_under(plan.site, reference.features(PARCELS, padded_bounds(plan.site, 0)))
    if not parcels:
        return facts, (Note("None of the county's tax parcels lies under the site."),)
    numbers = list(dict.fromkeys(parcel.number for parcel in parcels))
    addresses = list(dict.fromkeys(parcel.address for parcel in parcels if parcel.address))
    filled_in, notes = [], []
    if facts.parcel_number is None:
        facts, filled_in = replace(facts, parcel_number=", ".join(numbers)), ["parcel number"]
    elif not _are_among(split_parcel_numbers(facts.parcel_number), numbers):
        mapped = format_limited_list(numbers, _MAX_NAMED)
        stated = f"The application gives the parcel number {facts.parcel_number}"
        notes.append(
            Note(f"{stated}, but the county's tax parcels put the site on {mapped}.", prominent=True)
        )
    if facts.site_address is None and addresses:
        facts = replace(facts, site_address=format_limited_list(addresses, _MAX_NAMED))
        filled_in.append("address")
    if filled_in:
        notes.append(Note(f"The county's tax parcels gave the site's {format_list(filled_in)}."))
    return facts, tuple(notes)


def _are_among(stated: list[str], mapped: list[str]) -> bool:
    keys = set(map(parcel_key, mapped))
    return all(keys.intersection(parcel_keys(number)) for number in stated)
