"""The inputs that can settle an unknown, in words."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..base.formatting import format_list
from .facts import FACT_SPECS

LOCATION = "location"
PARCEL_SITE = "parcel_site"
PLACE_NEEDS = (LOCATION, PARCEL_SITE)
BUILT_DATES = "built"
DECISION = "decision"
WHOLE_SITE = "whole_site"


@dataclass(frozen=True)
class Need:
    """An input that a finding can lack."""

    title: str  # for a heading
    description: str  # for anyone, in a sentence
    is_office_data: bool = False


def _plain_need(title: str) -> Need:
    return Need(title, f"the {title}")


def _map_need(title: str) -> Need:
    return Need(title, f"a {title} that covers the site", is_office_data=True)


_NEEDS = {
    "impervious_proposed": _plain_need("proposed impervious surfaces"),
    "impervious_existing": _plain_need("existing impervious surfaces"),
    BUILT_DATES: Need("dates of existing surfaces", "the date on which each existing surface was built"),
    "drives": Need("new drives", "the length of the longest new road or driveway, if any"),
    "channels": Need("open channels", "the length of any ditch or channel that the work disturbs"),
    "proposed_surface": _plain_need("finished grade"),
    "land_cover": _plain_need("land cover"),
    "drainage_areas": _plain_need("drainage areas"),
    "pond_model": Need(
        "a complete routing", "a pond model with an answer in each storm, before development and after"
    ),
    "runoff": Need("runoff model", "the figures of the runoff model"),
    "plat": Need("whether it needs a plat", "whether the project needs a plat"),
    "csm": Need("whether it needs a survey map", "whether the project needs a certified survey map"),
    "existing_use": Need("existing use", "how the land is used now"),
    "proposed_use": Need("proposed use", "how the land will be used"),
    "declared_soil_loss": Need("soil loss", "the soil loss calculation, in tons per acre per year"),
    "declared_stay_on_pct": Need(
        "stay-on", "the yearly stay-on after development, as a share of that before it"
    ),
    "lot_allowance_sqft": Need("impervious allowance", "the most impervious area allowed on each lot"),
    "cut_cy": Need("cut", "the cubic yards of earth to be dug (cut)"),
    "fill_cy": Need("fill", "the cubic yards of fill"),
    WHOLE_SITE: Need("the whole common plan", "the whole common plan, with every phase"),
    LOCATION: Need("the site's place", "the site's place on the county's map", True),
    PARCEL_SITE: Need("the site's parcel", "the site, by its number on the county's parcel map", True),
    "earlier_impervious_sqft": Need(
        "impervious area built since 2001",
        "how much impervious area has been built on the site since August 2001",
    ),
    "declared_new_impervious_sqft": _plain_need("new impervious area"),
    "closed_watersheds": _map_need("closed watershed map"),
    "thermal_watersheds": _map_need("thermal watershed map"),
    "trout_streams": _map_need("trout stream map"),
    "soils": _map_need("soil map"),
    "municipalities": Need("municipal map", "the municipal boundaries", True),
    DECISION: Need("the reviewer's decision", "the reviewer's decision", True),
    "dem": Need("elevation model", "an elevation model of the ground that drains with the site", True),
}


def get_need(key: str) -> Need:
    """The need with that key: a role, a fact or one of the office's layers."""
    return _NEEDS.get(key) or _plain_need(FACT_SPECS[key].label.lower())


def is_office_need(key: str) -> bool:
    """Whether the office, and not the applicant, must supply it."""
    return get_need(key).is_office_data


def describe_need(key: str) -> str:
    """The need in words, for a sentence."""
    return get_need(key).description


def format_request(needs: Iterable[str]) -> str:
    """What to ask of the applicant, or nothing where the gap is in the office's own data."""
    asked = [get_need(need).description for need in needs if not is_office_need(need)]
    return f"Tell or send us {format_list(asked)}." if asked else ""
