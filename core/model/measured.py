"""All that was measured of one plan. It is saved, so that an entry need measure nothing again."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from shapely.geometry.base import BaseGeometry

from ..base.parsing import snake_case
from ..gis.shapes import EMPTY
from .erosion import RoadEntrance, SiteRunoff
from .notes import Note
from .parcel_history import ParcelHistory
from .ponds import PondCheck
from .runoff import RunoffCheck
from .sheets import SheetTakeoff
from .soil_loss import SoilLoss, Swale
from .terrain import Drainage, Grading

MENTIONED_FT = 5280  # a stream that is farther off is not mentioned


@dataclass(frozen=True)
class ImperviousLedger:
    """The impervious surfaces by age and fate. Each counts its ground once; a layer not sent is empty."""

    existing: BaseGeometry
    before_cutoff: BaseGeometry
    since_cutoff: BaseGeometry
    undated: BaseGeometry
    proposed: BaseGeometry
    new: BaseGeometry
    replaced: BaseGeometry
    removed: BaseGeometry
    approved_permeable: BaseGeometry
    standing: BaseGeometry  # after the project
    connected: BaseGeometry  # standing, and not marked as disconnected
    cumulative: BaseGeometry  # standing on ground that is known to have had none before the cutoff
    existing_by_kind: Mapping[str, BaseGeometry]
    proposed_by_kind: Mapping[str, BaseGeometry]
    undated_standing_sqft: int
    undated_removed_sqft: int
    older_removed_sqft: int  # from before the cutoff
    beyond_limits: BaseGeometry  # proposed outside the limits of disturbance
    disturbed_or_paved_sqft: int
    notes: tuple[Note, ...]
    ground_sqft: int | None = None  # the site, the disturbed area and the proposed surface together


@dataclass(frozen=True)
class Length:
    """A measured length, and the line that it is of."""

    feet: float
    shape: BaseGeometry
    exact: bool = True  # False where a street grid has too many routes to try: then it is a lower bound


class StripSide(StrEnum):
    """Which property line a piece of the strip lies along."""

    PERIMETER = "perimeter"
    INTERIOR = "interior"
    OFF_SITE = "off_site"


@dataclass(frozen=True)
class StripPiece:
    number: int
    side: StripSide
    where: str
    area_sqft: int
    closest_ft: float  # to the property line
    x: float
    y: float
    shape: BaseGeometry
    line: str = ""  # where, in brief
    is_entrance: bool = False  # it is only where a drive meets the road


@dataclass(frozen=True)
class Strip:
    """The disturbed ground near property lines."""

    on_site_sqft: int
    off_site_sqft: int
    interior_sqft: int
    pieces: tuple[StripPiece, ...]
    shape: BaseGeometry  # all the pieces
    property_lines: BaseGeometry


@dataclass(frozen=True)
class Overlap:
    """A site against a layer of areas."""

    shape: BaseGeometry
    site_sqft: int
    disturbed_sqft: int
    names: tuple[str, ...]
    mapped: bool  # the layer was drawn for all of this ground, so finding nothing means "no"

    @property
    def found(self) -> bool:
        """Whether any of the site or the work lies in the layer's areas."""
        return self.site_sqft > 0 or self.disturbed_sqft > 0


@dataclass(frozen=True)
class Nearest:
    """The work against the nearest feature of a layer."""

    within_ft: float
    mapped: bool  # the layer was drawn as far out as `within_ft`
    distance_ft: float | None = None  # None where the layer has no feature
    line: BaseGeometry | None = None
    name: str | None = None
    trout_class: str | None = None

    @property
    def is_far(self) -> bool:
        """Whether it is too far off to be worth a mention."""
        return self.distance_ft is not None and self.distance_ft > max(MENTIONED_FT, self.within_ft)

    @property
    def near(self) -> bool:
        return self.distance_ft is not None and self.distance_ft <= self.within_ft


@dataclass(frozen=True)
class Municipality:
    name: str
    kind: str | None  # City, Village or Town

    def __str__(self) -> str:
        return f"{self.kind} of {self.name}" if self.kind else self.name

    def is_named(self, words: str) -> bool:
        """Whether that names it. A bare name never means a town, since a city or village often shares it."""
        name = snake_case(words)
        return name == snake_case(str(self)) or (name == snake_case(self.name) and self.kind != "Town")


UNNAMED_LOT_PREFIX = "#"  # and a number of our own, for a lot that the plan does not name


@dataclass(frozen=True)
class Lot:
    """One lot's areas, as far as it lies on the site."""

    name: str
    site_sqft: int
    disturbed_sqft: int
    strip_sqft: int
    impervious_proposed_sqft: int | None
    allowance_sqft: int | None = None  # what it may still build, beyond what is drawn
    is_empty: bool | None = None  # for building on, with no building and little paving. None in older reviews

    @property
    def label(self) -> str:
        return lot_label(self.name)


def lot_label(name: str) -> str:
    """Such as "Lot 3" for "3" or "A", and any longer name as it is."""
    return f"Lot {name}" if name[:1].isdigit() or len(name) == 1 else name


@dataclass(frozen=True)
class PermeableAlternative:
    """What changes where the reviewer finds that surface marked as approved permeable is impervious."""

    ledger: ImperviousLedger
    lots: tuple[Lot, ...]
    runoff: RunoffCheck | None
    drainage: Drainage | None
    ponds: PondCheck | None = None


@dataclass(frozen=True)
class Parcel:
    number: str
    address: str = ""

    def __str__(self) -> str:
        return f"{self.number} ({self.address})" if self.address else self.number


@dataclass(frozen=True, kw_only=True)
class Measurements:
    """Every shape and number that was measured of a plan."""

    located: bool
    sent: Mapping[str, int]  # how many features each role has; a role that was not sent is absent
    site: BaseGeometry
    disturbed: BaseGeometry
    disturbed_off_site_sqft: int
    ledger: ImperviousLedger
    strip: Strip
    drive: Length | None
    channel: Length | None
    mapped_layers: Mapping[str, int]  # each of the office's layers, and how many of its features are near
    municipalities: tuple[Municipality, ...]  # that hold part of the site, the largest share first
    closed: Overlap
    thermal: Overlap
    floodplain: Overlap
    trout: Nearest
    shores: Mapping[str, Nearest]  # by layer
    drainage: Drainage | None = None
    in_dem_watersheds: BaseGeometry | None = None  # the part of the site and the work
    grading: Grading | None = None
    runoff: RunoffCheck | None = None
    taken_off: SheetTakeoff | None = None
    size_doubt: str = ""  # why the plan's units or scale may be wrong, if they may
    lots: tuple[Lot, ...] = ()
    marked_permeable: BaseGeometry = EMPTY  # as approved, by the plan
    if_permeable_counts: PermeableAlternative | None = None
    history: ParcelHistory | None = None
    neighbors: tuple[Parcel, ...] = ()  # the tax parcels that the work in the strip comes near
    ponds: PondCheck | None = None
    site_runoff: SiteRunoff | None = None
    entrance: RoadEntrance | None = None  # only where the tracking pads are known
    soil_loss: SoilLoss | None = None
    swales: tuple[Swale, ...] = ()
    as_declared: bool = False  # nothing is drawn but perhaps the site, and the applicant's areas stand
    fingerprints: Mapping[str, str] = field(default_factory=dict)  # of what a finding can rest on
