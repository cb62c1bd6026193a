"""The facts form: the applicant's values, under whatever the reviewer has stated or changed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..base.formatting import format_number
from ..intake.documents.application import format_fact, parse_fact
from ..model.facts import FACT_SPECS, Exemption, FactKind, LandUse
from ..rules import exemptions

USE_LABELS = {use: use.capitalize() for use in LandUse} | {LandUse.ONE_TWO_FAMILY: "One or two family"}
# Each section of the form starts at a fact, so a fact that is added later has its place.
_SECTION_STARTS = {
    "project_name": "Project",
    "existing_use": "Use and land division",
    "cut_cy": "Earthwork, drives and channels",
    "declared_disturbed_sqft": "Declared figures",
    "exemptions": "Exemptions claimed",
    "simplified_plan": "Plan and fee",
}
_DEFAULTS = {FactKind.CLAIM: False, FactKind.EXEMPTIONS: ()}


def exemption_clause(exemption: Exemption) -> str:
    return str(getattr(exemptions, f"exemption_{exemption}").clause)


def fact_sections() -> dict[str, list[str]]:
    """The keys of the facts, by the title of the form's section."""
    sections: dict[str, list[str]] = {}
    title = ""
    for key in FACT_SPECS:
        title = _SECTION_STARTS.get(key, title)
        sections.setdefault(title, []).append(key)
    return sections


@dataclass(frozen=True)
class DraftFacts:
    applicant: Mapping[str, Any] = field(default_factory=dict)
    reviewer: Mapping[str, Any] = field(default_factory=dict)
    doubted: tuple[str, ...] = ()  # what the documents leave in doubt, so that even a "no" is an answer

    def value(self, key: str) -> Any:
        """The value that a review would use. None is "not stated"."""
        return self.reviewer.get(key, self._applicants_value(key))

    def text(self, key: str) -> str:
        """A typed fact as it stands in its box, which reads back as the same value."""
        value = self.value(key)
        if value is None:
            return ""
        return format_number(value) if FACT_SPECS[key].kind is FactKind.NUMBER else str(value)

    def with_typed_fact(self, key: str, typed: object) -> "DraftFacts":
        """With a fact as typed. A blank gives the applicant's back; what cannot be read is a ValueError."""
        value = parse_fact(key, typed)
        others = {other: stated for other, stated in self.reviewer.items() if other != key}
        if value is None or (key not in self.doubted and _is_same(value, self._applicants_value(key))):
            return replace(self, reviewer=others)
        return replace(self, reviewer={**others, key: value})

    def with_house_facts(self, existing_use: str) -> "DraftFacts":
        """With the facts of one or two dwellings on an existing lot. What has been stated stays."""
        house = LandUse.ONE_TWO_FAMILY.value
        defaults = {"existing_use": existing_use, "proposed_use": house, "plat": False, "csm": False}
        facts = self.with_typed_fact("exemptions", [*self.value("exemptions"), Exemption.UDC_DWELLING])
        for key, value in defaults.items():
            facts = facts.with_typed_fact(key, value) if facts.value(key) is None else facts
        return facts

    def describe_change(self, key: str) -> str:
        """What the applicant gave for a fact that the reviewer has changed. Empty for any other."""
        if key not in self.reviewer or key not in self.applicant:
            return ""
        return f"You changed this. The applicant gave {format_fact(self.applicant[key]).replace('_', ' ')}."

    def for_resubmittal(self, applicant: Mapping[str, Any]) -> "DraftFacts":
        """The next round's facts: the reviewer's carry forward, unless the applicant says something new."""
        unchanged = [key for key in self.reviewer if _is_same(applicant.get(key), self.applicant.get(key))]
        return DraftFacts(applicant, {key: self.reviewer[key] for key in unchanged})

    def _applicants_value(self, key: str) -> Any:
        return self.applicant.get(key, _DEFAULTS.get(FACT_SPECS[key].kind))


def _is_same(first: object, second: object) -> bool:
    if isinstance(first, tuple) and isinstance(second, tuple):
        return set(first) == set(second)
    return bool(first == second)
