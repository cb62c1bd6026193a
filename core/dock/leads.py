"""Where in the dock an unknown can be settled."""

from dataclasses import dataclass
from enum import StrEnum

from ..model.facts import FACT_SPECS, Use
from ..model.findings import TRIGGER_KINDS, Group, Permit, Status
from ..model.needs import BUILT_DATES, DECISION, LOCATION, is_the_offices
from ..model.plan import ROLE_LABELS, Role
from ..model.ponds import POND_MODEL
from ..model.review import Review
from ..office.sources import PURPOSES
from ..rules.exemptions import exemption_udc_dwelling
from .tracing import TRACED_ROLES

DWELLING = exemption_udc_dwelling.name
_LENGTH_FACTS = {Role.DRIVES: "longest_drive_ft", Role.CHANNELS: "channel_disturbed_ft"}


class Place(StrEnum):
    """The scheme of a link: which part of the dock it goes to."""

    FACT = "fact"
    ROLE = "role"
    OFFICE = "office"
    FINDING = "finding"
    HOUSE = "house"


@dataclass(frozen=True)
class Lead:
    """A link to where something that is missing can be supplied."""

    place: Place
    key: str  # of the fact, the role, the office's setting or the outline's row
    words: str


def leads_for(need: str, traced: bool = False) -> tuple[Lead, ...]:
    """The links that settle one need of a finding. None where only the applicant can supply it."""
    if need == DECISION:
        return (Lead(Place.FINDING, Group.ATTENTION.label, "Decide the finding that it turns on"),)
    if is_the_offices(need):
        text = PURPOSES[need].title.lower() if need in PURPOSES else "elevation model"
        return (Lead(Place.OFFICE, need, f"Set the office's {text}"),)
    if need in FACT_SPECS:
        return (_fact_link(need),)
    if need == POND_MODEL:
        return (Lead(Place.FACT, need, "Change the pond model"),)
    if need == BUILT_DATES:
        text = "Date the existing surfaces" if traced else "Choose an existing impervious layer with dates"
        return (Lead(Place.ROLE, Role.IMPERVIOUS_EXISTING, text),)
    if need == LOCATION and not traced:
        return (Lead(Place.ROLE, Role.SITE, "Choose layers in county coordinates"),)
    if need not in (TRACED_ROLES if traced else tuple(Role)):
        return ()
    role = Role(need)
    layer = Lead(Place.ROLE, role, f"{'Trace' if traced else 'Choose the layer'}: {ROLE_LABELS[role]}")
    return (layer, _fact_link(_LENGTH_FACTS[role])) if role in _LENGTH_FACTS else (layer,)


def leads_to_settle(review: Review, permit: str, traced: bool = False) -> tuple[Lead, ...]:
    """The links that would settle a permit that is unknown: what its open triggers need, each once."""
    if review.permits[permit] is not Permit.UNKNOWN:
        return ()
    needs = [
        need
        for finding in review.findings
        if finding.kind is TRIGGER_KINDS[permit]
        and finding.status is Status.UNKNOWN
        and not finding.judgement
        for need in finding.needs
    ]
    return tuple(dict.fromkeys(link for need in needs for link in leads_for(need, traced)))


def house_leads(review: Review) -> tuple[Lead, ...]:
    """Links that state a house's facts in one click, while that exemption is open.

    Each one's key is the existing use.
    """
    offer = review.found.get(DWELLING)
    if offer is None or not offer.judgement or offer.decided:
        return ()
    uses = {
        Use.UNDEVELOPED: "a new house on a vacant lot",
        Use.ONE_TWO_FAMILY: "work on a house that is there",
    }
    known = review.facts.existing_use
    return tuple(
        Lead(Place.HOUSE, use, f"This is {text}") for use, text in uses.items() if known in (None, use)
    ) or (Lead(Place.HOUSE, str(known), "This is a house"),)


def _fact_link(key: str) -> Lead:
    return Lead(Place.FACT, key, f"Enter the fact: {FACT_SPECS[key].label}")
