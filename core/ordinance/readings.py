"""The places where the chapter's text does not settle a question, and the two ways to read each."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Reading:
    """A question that the chapter's text leaves open, and its two answers."""

    name: str
    question: str
    clause: str
    choices: Mapping[str, str]  # each choice and what it means, the default first
    changes_findings: bool = True

    @property
    def default(self) -> str:
        return next(iter(self.choices))

    def other_than(self, choice: str) -> str:
        return next(other for other in self.choices if other != choice)


_READINGS = (
    Reading(
        "base_fees",
        "Base fee when both permits are required",
        "14.15",
        {"highest": "only the highest base fee is charged", "add": "the base fees are added"},
        changes_findings=False,
    ),
    Reading(
        "cumulative_impervious",
        "Cumulative impervious area",
        "14.07(1)",
        {"net": "older surface removed is subtracted", "gross": "removing older surface earns no credit"},
    ),
    Reading(
        "connected_share_of",
        "Connected imperviousness",
        "14.08(4)(b)",
        {"site": "it is a share of the site", "impervious": "it is a share of the impervious area"},
    ),
    Reading(
        "redevelopment_by_replacing",
        "Replacing impervious surface",
        '14.04, "Redevelopment"',
        {
            "developed_sites": "it is redevelopment only on the kinds of site that the definition lists",
            "any_site": "it is redevelopment on any site",
        },
    ),
    Reading(
        "simplified_fee",
        "Fee for a simplified plan",
        "14.15",
        {"flat": "it pays no fee by disturbed area", "with_area": "it pays the fee by disturbed area too"},
        changes_findings=False,
    ),
    Reading(
        "letter_credit",
        "Preliminary letter credit on a doubled fee",
        "14.15",
        {"before_doubling": "it comes off before doubling", "after_doubling": "it comes off after doubling"},
        changes_findings=False,
    ),
    Reading(
        "counting_days",
        "Counting a permittee's or an appellant's time",
        "14.18(2)",
        {
            "statute": "Sundays and legal holidays are treated as in Wis. Stat. 990.001(4)",
            "calendar": "every day counts, and no last day moves",
        },
        changes_findings=False,
    ),
)
READINGS = {reading.name: reading for reading in _READINGS}
DEFAULT_READINGS = {name: reading.default for name, reading in READINGS.items()}
