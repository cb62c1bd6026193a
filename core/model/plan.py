"""A submitted plan, cleaned and in county feet. An empty layer means "none"; None means "not known"."""

import re
from collections.abc import Mapping, Sized
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from shapely.geometry.base import BaseGeometry

from ..base.parsing import Period
from ..gis.tin import Tin
from .files import InputFile
from .notes import Note
from .parcel_history import OtherCase
from .sheets import SheetPicture, SheetTakeoff

APPROVED_PERMEABLE = "permeable_approved"
# Patterns for the whole name of a kind of surface.
FOOT_SURFACE = re.compile(
    r"(\w+_)?(walk|patio|deck(ing)?|pool|terrace|stoop|step|trail|(tennis|\w+ball|sport)_court)s?"
)
PAVING = re.compile(rf"pavement|gravel|crushed_\w+|permeable\w*|apron|curb|hardscape|{FOOT_SURFACE.pattern}")
OUTBUILDING = re.compile(r"(\w+_)?(shed|barn)s?")


class Role(StrEnum):
    """What a layer stands for in a plan."""

    SITE = "site"
    PARCELS = "parcels"
    DISTURBED = "disturbed"
    IMPERVIOUS_PROPOSED = "impervious_proposed"
    IMPERVIOUS_EXISTING = "impervious_existing"
    DRIVES = "drives"
    CHANNELS = "channels"
    PROPOSED_SURFACE = "proposed_surface"
    EXISTING_SURFACE = "existing_surface"
    DRAINAGE_AREAS = "drainage_areas"
    LAND_COVER = "land_cover"
    SEDIMENT_BARRIERS = "sediment_barriers"
    SEDIMENT_TRAPS = "sediment_traps"
    TRACKING_PADS = "tracking_pads"


IMPERVIOUS_ROLES = (Role.IMPERVIOUS_PROPOSED, Role.IMPERVIOUS_EXISTING)
GRADE_ROLES = (Role.PROPOSED_SURFACE, Role.EXISTING_SURFACE)
PRACTICE_ROLES = (Role.SEDIMENT_BARRIERS, Role.SEDIMENT_TRAPS, Role.TRACKING_PADS)
ROLE_LABELS = {
    Role.SITE: "Site",
    Role.PARCELS: "Lots",
    Role.DISTURBED: "Disturbed area",
    Role.IMPERVIOUS_PROPOSED: "Proposed impervious",
    Role.IMPERVIOUS_EXISTING: "Existing impervious",
    Role.DRIVES: "New drives",
    Role.CHANNELS: "Open channels",
    Role.PROPOSED_SURFACE: "Finished grade",
    Role.EXISTING_SURFACE: "Existing grade",
    Role.DRAINAGE_AREAS: "Drainage areas",
    Role.LAND_COVER: "Land cover",
    Role.SEDIMENT_BARRIERS: "Silt fence and socks",
    Role.SEDIMENT_TRAPS: "Sediment traps",
    Role.TRACKING_PADS: "Tracking pads",
}


@dataclass(frozen=True)
class Surface:
    """One impervious or permeable area of the plan."""

    shape: BaseGeometry
    kind: str = "unspecified"  # roof, pavement, gravel, walk, permeable, permeable_approved or any other word
    built: Period | None = None
    removed: bool = False
    connected: bool | None = None


@dataclass(frozen=True)
class Feature:
    """A shape with its filled-in fields as text, under lower_snake_case names."""

    shape: BaseGeometry
    fields: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class LayerUse:
    """A layer found in the submission, and the role that it was given, if any."""

    name: str  # the word that --layer ROLE=NAME takes
    file: str
    role: Role | None
    features: int
    crs: str = ""
    is_applicants: bool = True  # False where the reviewer picked or drew it, or the county's map gave it


@dataclass(frozen=True)
class Plan:
    site: BaseGeometry  # as one shape
    lots: tuple[BaseGeometry, ...]  # snapped together; their edges are the property lines
    disturbed: BaseGeometry  # as one shape
    proposed: tuple[Surface, ...] | None = None
    existing: tuple[Surface, ...] | None = None
    drives: tuple[BaseGeometry, ...] | None = None
    channels: tuple[BaseGeometry, ...] | None = None
    drainage_areas: tuple[Feature, ...] | None = None
    land_cover: tuple[Feature, ...] | None = None
    proposed_surface: Path | Tin | None = None  # a file is readable only while the submission is open
    drawn_lots: tuple[Feature, ...] = ()  # the lots as they were sent, for their fields
    channel_features: tuple[Feature, ...] = ()  # likewise
    located: bool = True  # False for a drawing in local coordinates
    coordinate_step_ft: float = 0.0  # how coarsely the coordinates were rounded, where that is known
    layers: tuple[LayerUse, ...] = ()
    files: tuple[InputFile, ...] = ()
    notes: tuple[Note, ...] = ()
    other_cases: tuple[OtherCase, ...] = ()  # on and beside the site, from the register
    taken_off: SheetTakeoff | None = None  # where its shapes are from PDF sheets
    pictures: tuple[SheetPicture, ...] = ()
    existing_surface: Tin | None = None  # in place of the office's DEM, for grading alone
    as_declared: bool = False  # nothing is drawn, but perhaps the site from the county's parcels
    size_doubt: str = ""  # why its units or scale may be wrong, if they may
    north_as_set: float | None = None  # the takeoff's
    practices: Mapping[Role, tuple[BaseGeometry, ...]] = field(default_factory=dict)  # those that are known

    @property
    def north_degrees(self) -> float | None:
        """Where north lies, clockwise from up. None where that is not known."""
        return 0 if self.located else self.north_as_set

    @property
    def sent(self) -> dict[str, int]:
        """How many features each role has. A role that was not sent is absent."""
        layers: dict[Role, Sized | None] = {
            Role.SITE: self.lots or None,
            Role.DISTURBED: None if self.as_declared else [self.disturbed],
            Role.IMPERVIOUS_PROPOSED: self.proposed,
            Role.IMPERVIOUS_EXISTING: self.existing,
            Role.DRIVES: self.drives,
            Role.CHANNELS: self.channels,
            Role.DRAINAGE_AREAS: self.drainage_areas,
            Role.LAND_COVER: self.land_cover,
            Role.PROPOSED_SURFACE: [self.proposed_surface] if self.proposed_surface else None,
            Role.EXISTING_SURFACE: [self.existing_surface] if self.existing_surface else None,
            **self.practices,
        }
        return {role.value: len(features) for role, features in layers.items() if features is not None}
