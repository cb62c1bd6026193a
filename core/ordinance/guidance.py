"""What the county's manual and pages say. It is shown with its source, never as a clause."""

from dataclasses import dataclass

GUIDANCE_HEADING = "From the county's manual"


def _page(name: str) -> str:
    return f"Dane County Stormwater Manual, danecountystormwatermanual.com/doku.php?id={name}"


THERMAL_SOURCE = "lwrd.danecounty.gov/thermally-sensitive-areas"
PERMITS_SOURCE = _page("permit_information")
GREEN_SOURCE = _page("green_infrastructure")
CLOSED_SOURCE = _page("infiltration_guidance")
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


SEDIMENT = GuidanceNote(
    "sediment",
    "How much sediment to remove",
    "The manual rates a practice by whether it removes 80% or 40% of suspended solids. The chapter's "
    "purposes pair 80% with new development and 40% with redevelopment (14.03(2)(f)).",
    _page("stormwater_management"),
)
INFILTRATION = GuidanceNote(
    "infiltration",
    "How much to infiltrate",
    "The manual puts the standard at 90%. Where clay or slow soil at least 5 ft deep underlies the whole "
    "site, setting aside 2% of the site for infiltration will do. A high water table is no exemption.",
    _page("infiltration_exemptions"),
)
OIL_GREASE = GuidanceNote(
    "oil_grease",
    "When to treat oil and grease",
    "The manual asks for treatment with more than 40 parking stalls, or wherever oil or grease could "
    "pollute. The clause counts no stalls, so a smaller lot is not exempt for that.",
    _page("oil_and_grease_control"),
)
THERMAL = GuidanceNote(
    "thermal",
    "What thermal control asks",
    "Runoff must be cooled on land that drains to a cold water community, present or proposed, or to a "
    "Class I, II or III trout stream. An approved model that shows no warming lifts that.",
    THERMAL_SOURCE,
)
SOIL_LOSS = GuidanceNote(
    "soil_loss",
    "Working out soil loss",
    "Use a yearly rainfall factor of 150. That page is old and still allows 7.5 tons; the chapter's "
    "limit governs.",
    "ecsmmanual.countyofdane.com/wiki/48/universal-soil-loss-equation-and-spreadsheet",
)
GUIDANCE_NOTES = (SEDIMENT, INFILTRATION, OIL_GREASE, THERMAL, SOIL_LOSS)  # in the order shown
MIXED_SITE = GuidanceNote(
    "mixed_site",
    "A site that is partly redeveloped",
    "Only the impervious surface that is redeveloped gets the redevelopment standards. Everything else, lawn "
    "included, gets those for new development.",
    _page("redevelopment"),
)
SECURITY = GuidanceNote(
    "security",
    "Financial security",
    "If the practices are estimated to cost over $10,000, security of 110% of the estimate is due before the "
    "permit. It is returned after the as-built drawings and a last inspection.",
    _page("financial_security_instrument"),
)
