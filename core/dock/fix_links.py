"""Where in the dock an unknown can be settled."""

from dataclasses import dataclass
from enum import StrEnum

from ..model.facts import FACT_SPECS, LandUse
from ..model.findings import TRIGGER_KINDS, FindingGroup, PermitStatus, Status
from ..model.needs import BUILT_DATES, DECISION, LOCATION, PARCEL_SITE, is_office_need
from ..model.plan import ROLE_LABELS, Role
from ..model.ponds import POND_MODEL
from ..model.review import Review
from ..office.sources import LAYER_PURPOSES
from ..rules.exemptions import exemption_udc_dwelling
from .tracing import TRACED_ROLES

DWELLING = exemption_udc_dwelling.name
_LENGTH_FACTS = {Role.DRIVES: "longest_drive_ft", Role.CHANNELS: "channel_disturbed_ft"}
_HOUSE_LABELS = {
    LandUse.UNDEVELOPED: "This is a new house on a vacant lot",
    LandUse.ONE_TWO_FAMILY: "This is a house, or work on one",
}


class LinkTarget(StrEnum):
    """The scheme of a link: which part of the dock it goes to."""

    FACT = "fact"
    ROLE = "role"
    OFFICE = "office"
    FINDING = "finding"
    HOUSE = "house"
    PLACE = "place"


@dataclass(frozen=True)
class FixLink:
    """A link to where something that is missing can be supplied."""

    scheme: LinkTarget
    key: str  # of the fact, the role, the office's setting or the outline's row
    label: str


def links_for_need(need: str, traced: bool = False) -> tuple[FixLink, ...]:
    """The links that settle one need of a finding. None where only the applicant can supply it."""
    if need == DECISION:
        text = "Decide the finding that it turns on"
        return (FixLink(LinkTarget.FINDING, FindingGroup.ATTENTION.label, text),)
    if need == LOCATION:
        return () if traced else (FixLink(LinkTarget.PLACE, "", "Place the plan on the map"),)
    if need == PARCEL_SITE:
        return (_fact_link("parcel_number"),)
    if is_office_need(need):
        text = LAYER_PURPOSES[need].title.lower() if need in LAYER_PURPOSES else "elevation model"
        return (FixLink(LinkTarget.OFFICE, need, f"Set the office's {text}"),)
    if need in FACT_SPECS:
        return (_fact_link(need),)
    if need == POND_MODEL:
        return (FixLink(LinkTarget.FACT, need, "Change the pond model"),)
    if need == BUILT_DATES:
        text = "Date the existing surfaces" if traced else "Choose an existing impervious layer with dates"
        return (FixLink(LinkTarget.ROLE, Role.IMPERVIOUS_EXISTING, text),)
    if need not in (TRACED_ROLES if traced else tuple(Role)):
        return ()
    role, verb = Role(need), "Trace" if traced else "Choose the layer or shapes"
    layer = FixLink(LinkTarget.ROLE, role, f"{verb}: {ROLE_LABELS[role]}")
    return (layer, _fact_link(_LENGTH_FACTS[role])) if role in _LENGTH_FACTS else (layer,)


def links_to_settle_permit(review: Review, permit: str, traced: bool = False) -> tuple[FixLink, ...]:
    """The links that would settle a permit that is unknown, each once. Facts are asked for as questions."""
    if review.permits[permit] is not PermitStatus.UNKNOWN:
        return ()
    needs = [
        need
        for finding in review.findings
        if finding.kind is TRIGGER_KINDS[permit] and finding.status is Status.UNKNOWN and not finding.judgment
        for need in finding.needs
    ]
    links = dict.fromkeys(link for need in needs for link in links_for_need(need, traced))
    moot = (LinkTarget.FACT, LinkTarget.ROLE) if review.settings.as_declared else (LinkTarget.FACT,)
    return tuple(link for link in links if link.scheme not in moot)


def house_links(review: Review) -> tuple[FixLink, ...]:
    """Links, keyed by the existing use, that state a house's facts at once while that exemption is open."""
    offer = review.findings_by_id.get(DWELLING)
    if offer and offer.status is Status.UNKNOWN and Role.IMPERVIOUS_PROPOSED in offer.needs:
        return (FixLink(LinkTarget.ROLE, Role.IMPERVIOUS_PROPOSED, "Show where the house is on the plan"),)
    if offer is None or not offer.judgment or offer.decided:
        return ()
    known = review.facts.existing_use
    labels = {use: label for use, label in _HOUSE_LABELS.items() if known in (None, use)}
    links = tuple(FixLink(LinkTarget.HOUSE, use, label) for use, label in labels.items())
    return links or (FixLink(LinkTarget.HOUSE, str(known), "This is a house"),)


def _fact_link(key: str) -> FixLink:
    return FixLink(LinkTarget.FACT, key, f"Enter the fact: {FACT_SPECS[key].label}")
