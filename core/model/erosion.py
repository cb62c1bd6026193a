"""Where runoff from the disturbed area goes, and what the plan's practices catch of it."""

from dataclasses import dataclass

from shapely.geometry.base import BaseGeometry

from ..gis.shapes import EMPTY
from ..gis.units import SQFT_PER_ACRE

UNPROTECTED_SQFT = 500  # our screen: less is a corner or a sliver
CONCENTRATED_SQFT, CONCENTRATED_WIDTH_FT = 5_000, 10  # more, through that width, is no longer sheet flow
ESCAPE_FT = 25  # runoff that gets this far past the limits has left
_TRAP_SQFT_PER_ACRE = {"sand": 625, "silt": 1_560, "clay": 5_300}  # DNR standard 1063, an older edition


@dataclass(frozen=True)
class SlopeRun:
    """A way that water takes down disturbed ground."""

    length_ft: float
    slope_pct: float
    grade: str  # "existing" or "finished"
    where: str
    shape: BaseGeometry = EMPTY

    @property
    def allowed_ft(self) -> int:
        return allowed_run_ft(self.slope_pct)


def allowed_run_ft(slope_pct: float) -> int:
    """The longest slope above a silt fence, by an older edition of Wisconsin DNR's standard 1056."""
    if slope_pct < 2:
        return 100
    return next((feet for up_to_pct, feet in ((5, 75), (10, 50), (33, 25)) if slope_pct <= up_to_pct), 20)


@dataclass(frozen=True)
class RunoffExit:
    """A stretch of the limits that runoff crosses with nothing to catch it."""

    area_sqft: int  # of the disturbed ground behind it
    length_ft: int
    where: str
    reaches: tuple[str, ...]  # in order, such as "the neighboring land"
    fence_ends: int  # how many ends of barriers are beside it
    direction: str  # from the one such end
    shape: BaseGeometry = EMPTY
    course: BaseGeometry = EMPTY  # the way on from there


@dataclass(frozen=True)
class BarrierLoad:
    """Water that gathers at one place on a barrier."""

    area_sqft: int
    is_steered: bool  # along the barrier to its end, and not brought by the ground
    grade: str
    where: str
    shape: BaseGeometry = EMPTY


@dataclass(frozen=True)
class TrapLoad:
    """A sediment trap or basin, and all the ground that drains to it."""

    area_sqft: int
    drains_sqft: int
    is_whole: bool  # else more may drain to it from beyond the ground that was read
    where: str
    shape: BaseGeometry = EMPTY
    soil: str = ""  # sand, silt or clay, if that is known

    @property
    def needed_sqft(self) -> int:
        """By its soil. Where that is not known: by sand if even that fails it, or else by clay."""
        return self._needed_on(self.soil or ("sand" if self.is_small else "clay"))

    def _needed_on(self, soil: str) -> int:
        return round(_TRAP_SQFT_PER_ACRE[soil] * self.drains_sqft / SQFT_PER_ACRE)

    @property
    def is_small(self) -> bool:
        return self.area_sqft < self._needed_on(self.soil or "sand")

    @property
    def is_settled(self) -> bool:
        """Whether it is too small, or large enough, whatever is not known."""
        return self.is_small or (self.is_whole and self.area_sqft >= self.needed_sqft)


@dataclass(frozen=True)
class SiteRunoff:
    """The disturbed area's runoff. Each part is from the grade, existing or finished, that is worse."""

    grade: str  # of the areas and the exits
    uncaught_sqft: int
    held_sqft: int  # level, or draining to a hollow that holds it
    exits: tuple[RunoffExit, ...]  # the largest first
    worst_slope: SlopeRun | None
    longest_run_ft: float | None  # above any barrier
    overlong_runs: tuple[SlopeRun, ...]  # the worst above each stretch of barrier, which is its shape
    loads: tuple[BarrierLoad, ...]
    traps: tuple[TrapLoad, ...]
    caught: BaseGeometry = EMPTY
    uncaught: BaseGeometry = EMPTY


@dataclass(frozen=True)
class RoadEntrance:
    """Where the work meets a road."""

    road: str
    has_pad: bool
    where: str
    shape: BaseGeometry = EMPTY
