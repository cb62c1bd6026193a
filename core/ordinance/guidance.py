"""What the county's manual and pages say. It is shown with its source, never as a clause."""

from dataclasses import dataclass

from .tables import read_table

GUIDANCE_HEADING = "From the county's manual"

_PAGE = "Dane County Stormwater Manual, danecountystormwatermanual.com/doku.php?id="
THERMAL_SOURCE = "lwrd.danecounty.gov/thermally-sensitive-areas"
PERMITS_SOURCE = f"{_PAGE}permit_information"
GREEN_SOURCE = f"{_PAGE}green_infrastructure"
CLOSED_SOURCE = f"{_PAGE}infiltration_guidance"
STEEP_SLOPE_SOURCE = "The city's own program, which 14.05(3) allows; check its current ordinance"

STEEP_SLOPE_CITY = "City of Sun Prairie"
STEEP_SLOPE_PCT = 12
GREEN_OVER_EXISTING_PCT = 80
GREEN_CAPTURE_IN = 0.5


@dataclass(frozen=True)
class GuidanceNote:
    """What the county says of a standard, shown wherever that standard may apply."""

    topic: str
    title: str
    text: str
    source: str
    rule: str = ""


GUIDANCE_NOTES = tuple(GuidanceNote(topic, **row) for topic, row in read_table("guidance").items())
