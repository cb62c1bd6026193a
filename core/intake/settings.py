"""The choices on how a submission is read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..gis.units import COUNTY_EXTENT_FT
from ..model.forms import FormMap
from ..model.plan import Feature
from ..model.takeoff import Takeoff
from .layers.coordinates import CoordinateSettings
from .layers.matching import LayerNamesByRole
from .submission import Submission


@dataclass(frozen=True)
class IntakeSettings:
    """The reviewer's and the office's choices on how a submission is read."""

    layers: LayerNamesByRole = field(default_factory=dict)  # () means none
    units: str | None = None  # of a plan in local coordinates
    extent_ft: tuple[float, float, float, float] = COUNTY_EXTENT_FT
    office_names: LayerNamesByRole = field(default_factory=dict)  # more names for each role
    allow_empty_disturbed: bool = False
    takeoff: Takeoff = field(default_factory=Takeoff)
    dwg2dxf: Path | None = None
    forms: Sequence[FormMap] = ()  # the office's own
    lists_candidates: bool = True  # in a refusal. The dock shows them on the map instead
    parcel_number: str | None = None  # the reviewer's, which wins over the applicant's
    declared_disturbed_sqft: float | None = None  # likewise
    county_parcels: Callable[[str], Sequence[Feature]] = lambda number: ()

    def coordinates(self, units: str | None) -> CoordinateSettings:
        return CoordinateSettings(self.extent_ft, units, self.takeoff.placement)

    def parcel_number_of(self, submission: Submission) -> str | None:
        return self.parcel_number or submission.application.facts.get("parcel_number")
