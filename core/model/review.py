"""The Review, from which every output is drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from typing import Any

from shapely.geometry.base import BaseGeometry

from ..base.formatting import format_amount, format_money
from ..gis.shapes import union
from .comments import ReviewerComment
from .facts import Facts
from .files import InputFile
from .findings import Decision, Finding, FindingGroup, PermitStatus, RuleKind, Status
from .measure_names import LEDGER_MEASURES, MEASURES, OPTIONAL_MEASURES
from .measured import MENTIONED_FT, Lot
from .notes import Note
from .packet import Packet
from .parcel_history import OtherCase
from .plan import PRACTICE_ROLES, LayerUse
from .ponds import PondCheck
from .runoff import RunoffCheck
from .sheets import SHEETS_LAYER, SheetTakeoff
from .soil_loss import SoilLoss, Swale
from .takeoff import Takeoff
from .terrain import Drainage, Grading

FORMAT = 1
AS_DECLARED = (
    "This review is on the applicant's figures: staff accepted the declared areas and measured nothing."
)
REVIEW_JSON = "review.json"
REVIEW_GPKG = "review.gpkg"
REPORT_HTML = "report.html"
INPUTS_ZIP = "inputs.zip"
TERRAIN_TIF = "terrain.tif"
TRACED_FILE = "traced.gpkg"  # as a submission
MEASURED_JSON = "measured.json"
EXHIBITS = "exhibits"
HISTORY_FOLDER = "history"
REFERENCE_LAYERS = ("reference_points", "reference_lines", "reference_areas")  # by dimension
FINDING_LAYERS = {1: "findings_lines", 2: "findings_areas"}
PINS_LAYER = "comment_pins"
MAP_LAYERS = (
    *("site", "lots", "disturbed", "impervious", "impervious_proposed", "impervious_existing", "drives"),
    *("channels", "land_cover", "drainage_areas", "strip", "closed_watersheds", "inundation", "outlets"),
    *("ponds", "pond_flood", "buildings", *map(str, PRACTICE_ROLES)),
    *("runoff_ground", "runoff_exits", "runoff_courses", "flagged_barriers"),
    *("flow_paths", "cold_water_line", SHEETS_LAYER, *FINDING_LAYERS.values(), PINS_LAYER, *REFERENCE_LAYERS),
)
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
    """The permit fee, line by line. Unless it is `complete`, it may rise."""

    total: Decimal
    complete: bool
    lines: tuple[FeeLine, ...]
    remarks: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        if self.complete:
            return format_money(self.total)
        return f"{format_money(self.total)} so far" if self.total else "Not yet known"


@dataclass(frozen=True)
class Guidance:
    """What the county's manual says of this plan, which is not in the ordinance."""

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
    line: str = ""  # where, in brief
    needs_authorization: bool = False


@dataclass(frozen=True)
class ColdWater:
    stream: str | None
    trout_class: str | None
    distance_ft: float | None
    in_thermal_watershed: bool | None
    thermal_sqft: int | None

    @property
    def is_far(self) -> bool:
        """Whether the stream is too far off to be worth a mention."""
        return (self.distance_ft or 0) > MENTIONED_FT


@dataclass(frozen=True)
class ReadingUsed:
    """The office's reading of an unsettled passage, and what the other would change."""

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
    """A threshold or rate that the office sets otherwise than the county."""

    name: str
    label: str
    clause: str
    county: str
    office: str


class CheckMark(StrEnum):
    """Whether an item of the checklist is in the application."""

    PRESENT = "present"
    MISSING = "missing"
    NOT_CHECKED = "not_checked"

    @property
    def label(self) -> str:
        return "Not yet checked" if self is CheckMark.NOT_CHECKED else self.capitalize()


@dataclass(frozen=True)
class ChecklistItem:
    key: str
    clause: str
    link: str
    heading: str
    mark: CheckMark
    shown_by: str = ""  # the layers that show it
    remark: str = ""  # who marked it, and why
    reason: str = ""
    where: str = ""  # as the applicant's form says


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
    """A clause's text as the review keeps it, so that it can be read alone."""

    citation: str
    anchor: str
    heading: str
    text: str
    quoted: bool
    marks: tuple[str, ...]
    caveat: str
    items: tuple[str, ...] = ()  # the text of its sub-items


@dataclass(frozen=True)
class ReviewSettings:
    """With the files kept in the review's folder, all that it takes to review again."""

    submission: tuple[str, ...]  # where it was read from
    facts: Mapping[str, Any]  # the reviewer's own
    layers: Mapping[str, tuple[str, ...]]
    units: str | None
    office: Mapping[str, Any]
    reference_layers: tuple[str, ...]
    reference_notes: tuple[Note, ...] = ()
    takeoff: Takeoff = field(default_factory=Takeoff)
    other_cases: tuple[OtherCase, ...] = ()  # on and beside the site, as the register had them
    has_permit: bool | None = None  # whether the register had one for a claimed revision to revise
    as_declared: bool = False  # staff accepted the applicant's figures, and nothing was measured


@dataclass(frozen=True)
class MapFeature:
    shape: BaseGeometry
    fields: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class ResultChange:
    """One result, in an earlier review and a later."""

    label: str
    earlier: str
    later: str
    change: str  # empty where there is none

    @property
    def text(self) -> str:
        by = "" if self.change == "changed" else f" ({self.change})"
        return f"{self.label}: {self.earlier} to {self.later}{by}"


def format_changes(changes: Sequence[ResultChange], most: int = 4, between: str = "; ") -> str:
    """The first few changes, and a count of the rest."""
    more = [f"and {len(changes) - most} more"] if len(changes) > most else []
    return between.join([*(change.text for change in changes[:most]), *more]) + "."


@dataclass(frozen=True)
class PreviousReview:
    """The review that stood in the folder before this one."""

    kept_in: str  # within the folder
    reviewed_at: str
    changes: tuple[ResultChange, ...]


@dataclass(frozen=True)
class Review:
    """All that was found of one submission, with the reviewer's decisions applied."""

    name: str  # of the submission
    reviewed_at: str
    located: bool
    municipality: str | None
    county_jurisdiction: bool | None
    facts: Facts
    measures: Mapping[str, float | None]
    permits: Mapping[str, PermitStatus]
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
    settings: ReviewSettings
    figures: Mapping[str, Decimal]  # every threshold and rate, as it stood
    rules: tuple[str, ...]  # all that were tried, whether or not they made a finding
    lots: tuple[Lot, ...] = ()
    terrain: Drainage | None = None
    runoff: RunoffCheck | None = None
    taken_off: SheetTakeoff | None = None
    grading: Grading | None = None
    ponds: PondCheck | None = None
    soil_loss: SoilLoss | None = None
    swales: tuple[Swale, ...] = ()
    set_aside: tuple[Decision, ...] = ()  # about findings that this review no longer makes
    journal: tuple[str, ...] = ()  # the reviewer's entries that were taken into account
    replaces: PreviousReview | None = None
    comments: tuple[ReviewerComment, ...] = ()  # each as it last stood
    numbers: Mapping[str, int] = field(default_factory=dict)  # of the comments that are no finding
    north_as_set: float | None = None  # the takeoff's
    packet: Packet = field(default_factory=Packet)
    layers: Mapping[str, tuple[MapFeature, ...]] = field(default_factory=dict, compare=False)

    @property
    def north_degrees(self) -> float | None:
        """Where north lies, clockwise from up. None where that is not known."""
        return 0 if self.located else self.north_as_set

    @property
    def title(self) -> str:
        return self.facts.project_name or self.name

    @property
    def sent(self) -> dict[str, int]:
        """How many features each role had. A role that was not sent is absent."""
        roles = {layer.role for layer in self.layers_found if layer.role}
        return {role: sum(use.features for use in self.layers_found if use.role is role) for role in roles}

    @property
    def measure_rows(self) -> list[tuple[str, str]]:
        """The label and amount of each measure outside the ledger. One newer than the review has no row."""
        return [
            (label, format_amount(self.measures[key], unit))
            for key, (label, unit) in MEASURES.items()
            if key in self.measures and key not in LEDGER_MEASURES
            if self.measures[key] is not None or key not in OPTIONAL_MEASURES
            if key != "cold_water_distance_ft" or not self.cold_water.is_far
        ]

    @property
    def is_traced(self) -> bool:
        """Whether the reviewer traced any of the plan over the map."""
        return any(layer.file == TRACED_FILE and layer.role for layer in self.layers_found)

    @property
    def shoreland_notice(self) -> str:
        """What is read first where the work is in the shoreland zone, or may be and needs no other permit."""
        is_spared = not self.permits["erosion"].may_be_required
        leads = (Status.FLAG, Status.UNKNOWN) if is_spared else (Status.FLAG,)
        return next((g.message for g in self.guidance if g.topic == "shoreland" and g.status in leads), "")

    @property
    def notices(self) -> list[str]:
        """What every output says before the permits and the fee."""
        return list(filter(None, (self.shoreland_notice, AS_DECLARED if self.settings.as_declared else "")))

    @property
    def submitted_files(self) -> tuple[InputFile, ...]:
        """The inputs that the applicant sent."""
        return tuple(file for file in self.inputs if not file.is_office_file)

    @cached_property
    def findings_by_id(self) -> dict[str, Finding]:
        """The findings by their rules' ids."""
        return {finding.rule: finding for finding in self.findings}

    def finding(self, rule: str) -> Finding:
        return self.findings_by_id[rule]

    def of_kind(self, kind: RuleKind) -> tuple[Finding, ...]:
        """The findings of a kind, in the order of the rules."""
        return tuple(f for rule in self.rules if (f := self.findings_by_id.get(rule)) and f.kind is kind)

    def layer_union(self, layer: str) -> BaseGeometry:
        """All the shapes of a map layer, as one."""
        return union(feature.shape for feature in self.layers.get(layer, ()))

    def group(self, group: FindingGroup) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.group is group)
