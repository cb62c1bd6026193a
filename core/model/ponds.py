"""What the pond check found: plain data, each figure rounded once. None means "no answer"."""

from dataclasses import dataclass

from shapely.geometry.base import BaseGeometry

from ..gis.shapes import EMPTY
from .runoff import Phase

POND_MODEL = "pond_model"  # the fact that holds the model's table
UNREADABLE_KEY = "could_not_be_read"  # that table's only key, where the file that was sent is no TOML
FLOOD_YEARS = 200
PLOTTED_YEARS = 100
SHORT_TC_MIN = 10  # under it, programs differ in their peaks
Curve = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class ModelArea:
    """A subcatchment as it was routed, and the plan's drainage area of the same name."""

    name: str
    phase: Phase
    to: str | None
    acres: float
    curve_number: float
    tc_min: float
    from_plan: bool  # the model left its area and curve number to the plan
    plan_acres: float | None = None
    plan_curve_number: float | None = None


@dataclass(frozen=True)
class NonstandardStorm:
    """A design storm that the applicant modeled otherwise than the ordinance gives it."""

    years: int
    rain_in: float
    design_in: float
    is_mse4: bool


@dataclass(frozen=True)
class Peak:
    """A peak flow or water level, by our routing and as the applicant declares it."""

    ours: float | None = None
    declared: float | None = None
    differs: bool = False  # by more than the office's tolerance


@dataclass(frozen=True)
class OutfallStorm:
    """The peak flows at one outfall in one storm, in cfs."""

    years: int
    before: Peak
    after: Peak  # without the ponds
    routed: Peak
    as_drawn_cfs: float | None = None  # with the storage that is drawn, where some pond's is short
    is_tested: bool = True  # rate control compares this storm

    @property
    def rises(self) -> bool | None:
        """Whether the routed peak is above the one before development. None where that is not tested."""
        before, routed = self.before.ours, self.routed.ours
        return None if before is None or routed is None or not self.is_tested else routed > before


@dataclass(frozen=True)
class Outfall:
    """A point where water leaves the site."""

    name: str
    storms: tuple[OutfallStorm, ...]
    before: Curve = ()  # (hour, cfs) in the plotted storm
    after: Curve = ()
    routed: Curve = ()


@dataclass(frozen=True)
class PondStorm:
    """One pond's routing in one storm."""

    years: int
    inflow_cfs: float | None
    outflow: Peak
    level: Peak
    storage_cuft: int | None
    freeboard_ft: float | None
    overtopped: bool | None
    drowned: tuple[str, ...]  # the outlets that tailwater stands above


@dataclass(frozen=True)
class Discharge:
    years: int
    cfs: float
    ft_per_s: float


@dataclass(frozen=True)
class OutletDevice:
    """One outlet structure of a pond."""

    name: str
    words: str  # such as "6 in round orifice"
    invert_ft: float
    through: str | None
    is_culvert: bool = False
    discharges: tuple[Discharge, ...] = ()  # of a culvert, in each storm that has an answer


@dataclass(frozen=True)
class Settling:
    """A wet pond's permanent pool against the 1-year peak outflow."""

    pool_ft: float
    pool_sqft: int
    is_as_drawn: bool  # the finished grade shows a smaller pool than the model, and that was used
    outflow_cfs: float | None
    microns: float | None  # the smallest particle that it traps
    needed: tuple[tuple[int, int], ...]  # (microns, sq ft)

    def needed_sqft(self, microns: float) -> int:
        """The pool that traps a size of particle, from the nearest size in the table by Stokes' law."""
        size, area_sqft = min(self.needed, key=lambda row: abs(row[0] - microns), default=(0, 0))
        return round(area_sqft * (size / max(microns, 0.1)) ** 2)


@dataclass(frozen=True)
class PondStage:
    """A pond's area and storage at one water level, as modeled and as drawn."""

    level_ft: float
    modeled_sqft: int
    drawn_sqft: int
    modeled_cuft: int  # in the open, above the starting level
    drawn_cuft: int


@dataclass(frozen=True)
class DrawnPond:
    """The hollow in the finished grade that is this pond."""

    bottom_ft: float
    spill_ft: float | None  # the lowest point of its rim; None where the surface ends first
    overflow_ft: float  # where the model has it overflow: its spillway, or else the top of its bank
    spills_early: bool
    stages: tuple[PondStage, ...]
    compared: PondStage | None  # at the 200-year level, or as near to it as could be measured
    is_short: bool
    rerouted: tuple[PondStorm, ...] = ()  # with the storage that is drawn, where that is short
    flood_sqft: int | None = None  # at the 200-year level
    flood_off_site_sqft: int | None = None
    flood_to_line_ft: float | None = None  # to the nearest property line
    shape: BaseGeometry = EMPTY
    flood: BaseGeometry = EMPTY


@dataclass(frozen=True)
class RoutedPond:
    """A pond of the applicant's model, as routed here."""

    name: str
    to: str | None
    start_ft: float
    top_ft: float
    ceiling_ft: float  # lower than the top where a rating ends first
    undrained_ft: float | None  # it starts below this level, though nothing draws it down from there
    is_buried: bool  # all of it
    storms: tuple[PondStorm, ...]
    devices: tuple[OutletDevice, ...]
    rating: Curve  # (cfs, elevation)
    inflow: Curve = ()
    outflow: Curve = ()
    settling: Settling | None = None
    drawn: DrawnPond | None = None
    why_not_drawn: str = ""  # where a finished grade was sent
    voids_cuft: int = 0  # below its bottom, which the model counts and the review does not

    @property
    def flood(self) -> PondStorm | None:
        """Its routing in the 200-year storm."""
        return next((storm for storm in self.storms if storm.years == FLOOD_YEARS), None)

    @property
    def flood_ft(self) -> float | None:
        """Its peak water level in the 200-year storm."""
        return self.flood.level.ours if self.flood else None


@dataclass(frozen=True)
class BuildingLevel:
    """A building against the nearest pond or, where that cannot be told, the one that rises highest."""

    name: str
    lowest_opening_ft: float | None
    pond: str | None = None
    flood_ft: float | None = None
    above_flood_ft: float | None = None
    distance_ft: float | None = None  # from the water
    lowest_ground_ft: float | None = None  # of the finished grade beside it
    is_named: bool = True  # else it is a roof on the plan that the model does not list
    is_new: bool = True
    is_placed: bool = True
    shape: BaseGeometry = EMPTY


@dataclass(frozen=True)
class PondCheck:
    fault: str = ""  # why the model could not be read
    unfilled: tuple[str, ...] = ()  # subcatchments for which neither the model nor the plan has figures
    weighting: str = ""
    areas: tuple[ModelArea, ...] = ()
    left_out: tuple[str, ...] = ()  # the plan's drainage areas that no subcatchment is named for
    plan_acres: float | None = None
    other_storms: tuple[NonstandardStorm, ...] = ()
    unrouted_years: tuple[int, ...] = ()  # design storms for which the model's hydrographs are missing
    outfalls: tuple[Outfall, ...] = ()
    ponds: tuple[RoutedPond, ...] = ()
    buildings: tuple[BuildingLevel, ...] = ()
    cautions: tuple[str, ...] = ()
