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
    given_as: str = ""  # for whoever prepares the files
    is_office_data: bool = False


def _map_need(title: str, layer: str) -> Need:
    return Need(title, f"a {title} that covers the site", f"reference layer {layer}", is_office_data=True)


_NEEDS = {
    "impervious_proposed": Need(
        "proposed impervious surfaces", "the proposed impervious surfaces", "layer impervious_proposed"
    ),
    "impervious_existing": Need(
        "existing impervious surfaces", "the existing impervious surfaces", "layer impervious_existing"
    ),
    BUILT_DATES: Need(
        "dates of existing surfaces", "the date on which each existing surface was built", "field built"
    ),
    "drives": Need(
        "new drives",
        "the center lines of new drives, or the longest one's length",
        "layer drives, or longest_drive_ft",
    ),
    "channels": Need(
        "open channels",
        "the open channels, or the length disturbed",
        "layer channels, or channel_disturbed_ft",
    ),
    "proposed_surface": Need(
        "finished grade", "the finished grade", "a LandXML surface, or raster proposed_surface"
    ),
    "land_cover": Need("land cover", "the land cover", "layer land_cover"),
    "drainage_areas": Need("drainage areas", "the drainage areas", "layer drainage_areas"),
    "pond_model": Need(
        "a complete routing",
        "a pond model with an answer in each storm, before development and after",
        "ponds.toml",
    ),
    "runoff": Need("runoff model", "the figures of the runoff model", "[runoff] in application.toml"),
    "plat": Need("whether it needs a plat", "whether the project needs a plat", "plat"),
    "csm": Need(
        "whether it needs a certified survey map", "whether the project needs a certified survey map", "csm"
    ),
    "existing_use": Need("existing use", "how the land is used now", "existing_use"),
    "proposed_use": Need("proposed use", "how the land will be used", "proposed_use"),
    "declared_soil_loss": Need(
        "soil loss", "the soil loss calculation, in tons per acre per year", "declared_soil_loss"
    ),
    "declared_stay_on_pct": Need(
        "stay-on",
        "the yearly stay-on after development, as a share of that before it",
        "declared_stay_on_pct",
    ),
    "lot_allowance_sqft": Need(
        "impervious allowance", "the most impervious area that each lot will be allowed", "lot_allowance_sqft"
    ),
    "cut_cy": Need("cut", "the volume of cut", "cut_cy"),
    "fill_cy": Need("fill", "the volume of fill", "fill_cy"),
    WHOLE_SITE: Need("the whole common plan", "the whole common plan, with every phase"),
    LOCATION: Need("the site's place", "the site's place on the county's map", "", True),
    PARCEL_SITE: Need("the site's parcel", "the site, by its number on the county's parcel map", "", True),
    "earlier_impervious_sqft": Need(
        "impervious area built since 2001",
        "how much impervious area has been built on the site since August 2001",
        "earlier_impervious_sqft",
    ),
    "declared_new_impervious_sqft": Need(
        "new impervious area", "the new impervious area", "declared_new_impervious_sqft"
    ),
    "closed_watersheds": _map_need("closed watershed map", "closed_watersheds"),
    "thermal_watersheds": _map_need("thermal watershed map", "thermal_watersheds"),
    "trout_streams": _map_need("trout stream map", "trout_streams"),
    "soils": _map_need("soil map", "soils"),
    "municipalities": Need(
        "municipal map", "the municipal boundaries", "reference layer municipalities", True
    ),
    DECISION: Need("the reviewer's decision", "the reviewer's decision", "", True),
    "dem": Need("DEM", "a DEM that covers the ground draining with the site", "", True),
}


def get_need(key: str) -> Need:
    """The need with that key: a role, a fact or one of the office's layers."""
    if key in _NEEDS:
        return _NEEDS[key]
    label = FACT_SPECS[key].label.lower()
    return Need(label, f"the {label}", key)


def is_office_need(key: str) -> bool:
    """Whether the office, and not the applicant, must supply it."""
    return get_need(key).is_office_data


def describe_need(key: str) -> str:
    """The need in words, with the layer or fact that supplies it."""
    need = get_need(key)
    return f"{need.description} ({need.given_as})" if need.given_as else need.description


def format_request(needs: Iterable[str]) -> str:
    """What to ask of the applicant, or nothing where the gap is in the office's own data."""
    asked = [get_need(need).description for need in needs if not is_office_need(need)]
    return f"Tell or send us {format_list(asked)}." if asked else ""
