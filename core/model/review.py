"""The Review, from which every output is drawn."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Any

from shapely.geometry.base import BaseGeometry

from ..base.wording import money
from .files import InputFile
from .findings import Decision, Finding, Group, Permit, Status
from .notes import Note
from .plan import LayerUse

FORMAT = 1
REVIEW_JSON = "review.json"
REVIEW_GPKG = "review.gpkg"
REPORT_HTML = "report.html"
INPUTS_ZIP = "inputs.zip"
TERRAIN_TIF = "terrain.tif"
REFERENCE_LAYERS = ("reference_points", "reference_lines", "reference_areas")  # by dimension
FINDING_LAYERS = {1: "findings_lines", 2: "findings_areas"}
EARLIER_FOLDER = "earlier"
COMPARISON_HTML = "comparison.html"
COMPARISON_GPKG = "comparison.gpkg"


@dataclass(frozen=True)
class FeeLine:
    label: str
    amount: Decimal
    clause: str
    link: str = ""


@dataclass(frozen=True)
class Fee:
    total: Decimal
    complete: bool
    lines: tuple[FeeLine, ...]
    remarks: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        if self.complete:
            return money(self.total)
        return f"{money(self.total)} so far" if self.total else "Not yet known"


@dataclass(frozen=True)
class Guidance:
    topic: str
    title: str
    status: Status
    message: str
    source: str


@dataclass(frozen=True)
class LedgerRow:
    key: str
    label: str
    sqft: int | None


@dataclass(frozen=True)
class SurfaceRow:
    surface: str
    existing_sqft: int | None
    proposed_sqft: int | None


@dataclass(frozen=True)
class StripRow:
    piece: int
    side: str  # perimeter, interior or off_site
    where: str
    area_sqft: int
    closest_ft: float
    x: float
    y: float
    grade: str = ""  # how the grade changes, where a proposed surface tells


@dataclass(frozen=True)
class ColdWater:
    stream: str | None
    trout_class: str | None
    distance_ft: float | None
    in_thermal_watershed: bool | None
    thermal_sqft: int | None


@dataclass(frozen=True)
class ReadingUsed:
    name: str
    question: str
    clause: str
    choice: str
    meaning: str
    other: str
    other_meaning: str
    differences: tuple[str, ...]  # what the other reading would change here


@dataclass(frozen=True)
class ChangedFigure:
    name: str
    label: str
    clause: str
    county: str
    office: str


class Mark(StrEnum):
    PRESENT = "present"
    MISSING = "missing"
    NOT_CHECKED = "not_checked"

    @property
    def label(self) -> str:
        return "Not yet checked" if self is Mark.NOT_CHECKED else self.capitalize()


@dataclass(frozen=True)
class ChecklistItem:
    key: str
    clause: str
    link: str
    heading: str
    mark: Mark
    shown_by: str = ""  # the layers that show it
    remark: str = ""  # who marked it, and why
    reason: str = ""


@dataclass(frozen=True)
class Deadline:
    key: str
    label: str
    clause: str
    link: str
    rule: str  # such as "30 days after the decision"
    event: str  # the date that starts the clock
    start: date | None
    due: date | None


@dataclass(frozen=True)
class CitedClause:
    citation: str
    anchor: str
    heading: str
    text: str
    quoted: bool
    marks: tuple[str, ...]
    caveat: str
    items: tuple[str, ...] = ()  # the text of its sub-items


@dataclass(frozen=True)
class Settings:
    """With the files kept in the review's folder, all that it takes to review again."""

    submission: tuple[str, ...]  # where it was read from
    facts: Mapping[str, Any]  # the reviewer's own
    layers: Mapping[str, tuple[str, ...]]
    units: str | None
    office: Mapping[str, Any]
    reference_layers: tuple[str, ...]
    reference_notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class MapFeature:
    shape: BaseGeometry
    fields: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Review:
    name: str  # of the submission
    reviewed_at: str
    located: bool
    municipality: str | None
    county_jurisdiction: bool | None
    facts: Mapping[str, Any]
    measures: Mapping[str, float | None]
    permits: Mapping[str, Permit]
    permit_reasons: Mapping[str, str]
    fee: Fee
    findings: tuple[Finding, ...]
    guidance: tuple[Guidance, ...]
    notes: tuple[Note, ...]
    ledger: tuple[LedgerRow, ...]
    surfaces: tuple[SurfaceRow, ...]
    strip: tuple[StripRow, ...]
    cold_water: ColdWater
    readings: tuple[ReadingUsed, ...]
    changed_figures: tuple[ChangedFigure, ...]
    checklist: tuple[ChecklistItem, ...]
    deadlines: tuple[Deadline, ...]
    clauses: tuple[CitedClause, ...]
    inputs: tuple[InputFile, ...]
    layers_found: tuple[LayerUse, ...]
    versions: Mapping[str, str]
    settings: Settings
    terrain: Mapping[str, Any] | None = None
    runoff: Mapping[str, Any] | None = None
    set_aside: tuple[Decision, ...] = ()  # about findings that this review no longer makes
    journal: tuple[str, ...] = ()  # the reviewer's entries that were taken into account
    layers: Mapping[str, tuple[MapFeature, ...]] = field(default_factory=dict, compare=False)

    @property
    def title(self) -> str:
        return str(self.facts.get("project_name") or self.name)

    def finding(self, rule: str) -> Finding:
        return {finding.rule: finding for finding in self.findings}[rule]

    def group(self, group: Group) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.group is group)
