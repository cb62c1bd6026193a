"""The inputs that can settle an unknown, in words."""

from collections.abc import Iterable

from ..base.wording import listed
from .facts import FACT_SPECS

LOCATION = "location"
BUILT_DATES = "built"
DECISION = "decision"
_FROM_APPLICANT = {
    "impervious_proposed": "the proposed impervious surfaces (layer impervious_proposed)",
    "impervious_existing": "the existing impervious surfaces (layer impervious_existing)",
    BUILT_DATES: "the date on which each existing surface was built (field built)",
    "drives": "the centre lines of new drives (layer drives) or the longest one's length (longest_drive_ft)",
    "channels": "the open channels (layer channels) or the length disturbed (channel_disturbed_ft)",
    "proposed_surface": "the finished grade (raster proposed_surface)",
    "land_cover": "the land cover (layer land_cover)",
    "drainage_areas": "the drainage areas (layer drainage_areas)",
    "runoff": "the figures of the runoff model ([runoff] in application.toml)",
    "plat": "a yes or no on a plat (plat)",
    "csm": "a yes or no on a certified survey map (csm)",
    "cut_cy": "the volume of cut (cut_cy)",
    "fill_cy": "the volume of fill (fill_cy)",
    LOCATION: "a plan in county coordinates",
}
_FROM_OFFICE = {
    "closed_watersheds": "a closed watershed map that covers the site (reference layer closed_watersheds)",
    "thermal_watersheds": "a thermal watershed map that covers the site (reference layer thermal_watersheds)",
    "trout_streams": "a trout stream map that covers the area (reference layer trout_streams)",
    "municipalities": "the municipal boundaries (reference layer municipalities)",
    "soils": "a soil map that covers the site (reference layer soils)",
    DECISION: "the reviewer's decision on the flagged finding that the permit turns on",
    "dem": "a DEM that covers the ground draining with the site",
}


def is_the_offices(need: str) -> bool:
    return need in _FROM_OFFICE


def describe_need(need: str) -> str:
    return (
        _FROM_APPLICANT.get(need)
        or _FROM_OFFICE.get(need)
        or f"the {FACT_SPECS[need].label.lower()} ({need})"
    )


def need_title(need: str) -> str:
    """A few words for a heading."""
    if need in FACT_SPECS:
        return FACT_SPECS[need].label.lower().replace("needs a", "whether it needs a")
    return describe_need(need).partition(" (")[0].removeprefix("the ")


def ask_for(needs: Iterable[str]) -> str:
    """What to ask of the applicant, or nothing where the gap is in the office's own data."""
    asked = [describe_need(need) for need in needs if not is_the_offices(need)]
    return f"Send {listed(asked)}." if asked else ""
