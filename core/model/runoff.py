"""What the runoff check found: plain data, each figure rounded once. None means "not known"."""

from dataclasses import dataclass
from enum import StrEnum

from shapely.geometry.base import BaseGeometry

from ..gis.shapes import EMPTY
from .notes import Note


class Phase(StrEnum):
    BEFORE = "before"
    AFTER = "after"


@dataclass(frozen=True)
class CoverPatch:
    """All of one cover on one soil group."""

    cover: str
    soil_group: str | None  # None where the soil makes no difference
    area_sqft: int
    curve_number: float
    max_curve_number: float | None  # from Table 1, before development


@dataclass(frozen=True)
class Condition:
    """An area before development, or after."""

    area_sqft: int | None = None
    patches: tuple[CoverPatch, ...] = ()
    curve_number: float | None = None  # composite
    pervious_curve_number: float | None = None
    impervious_sqft: int | None = None
    max_curve_number: float | None = None  # the composite that Table 1 allows before development, if it says
    tc_min: float | None = None
    tc_source: str = ""  # "stated" or "flow path"
    reason: str = ""  # why a curve number or a peak is None


@dataclass(frozen=True)
class Flow:
    """The runoff from one storm."""

    depth_in: float | None = None
    volume_cuft: int | None = None
    peak_cfs: float | None = None
    hydrograph: tuple[tuple[float, float], ...] = ()  # of the total: (hour, cfs), thinned for plotting


@dataclass(frozen=True)
class Storm:
    years: int
    rain_in: float
    before: Flow
    after: Flow  # with no pond or other control
    increase: Flow


@dataclass(frozen=True)
class AreaRunoff:
    """One drainage area's runoff in each design storm."""

    name: str
    area_sqft: int
    before: Condition
    after: Condition
    storms: tuple[Storm, ...]
    first_flush_cuft: int | None
    shape: BaseGeometry = EMPTY  # as after development, where it is drawn both ways


@dataclass(frozen=True)
class CoverGap:
    """Ground whose curve number the inputs do not give."""

    area: str
    phase: Phase
    reason: str
    area_sqft: int
    shape: BaseGeometry = EMPTY


class ComparedValue(StrEnum):
    """The kind of value that a comparison is of."""

    RAIN = "rain"
    AREA = "area"
    CURVE_NUMBER = "curve_number"
    TC = "tc"
    PEAK = "peak"


@dataclass(frozen=True)
class ModelComparison:
    """A value of the applicant's model against ours."""

    area: str  # "" for a storm depth
    kind: ComparedValue
    label: str
    declared: float
    ours: float | None
    unit: str
    differs: bool | None = None  # by more than the office's tolerance
    phase: Phase | None = None


@dataclass(frozen=True)
class CurveNumberCheck:
    """A declared pre-development curve number against the most that Table 1 allows on that ground."""

    area: str
    declared: float
    cap: float | None
    exceeds: bool | None  # rounding the cap to a whole number is no excess


@dataclass(frozen=True)
class DeclaredPeaks:
    area: str
    years: int
    pre_cfs: float
    post_cfs: float
    released: bool  # the post figure is after the ponds


@dataclass(frozen=True)
class RunoffCheck:
    areas: tuple[AreaRunoff, ...]  # the drainage areas, or the site alone
    total: AreaRunoff
    areas_drawn: bool
    back_to_2001: bool | None
    site_curve_number_before: float | None  # of the site itself, whatever the drainage areas
    first_flush_in: float
    first_flush_sqft: int | None  # the site's impervious area after development
    first_flush_cuft: int | None
    gaps: tuple[CoverGap, ...]
    overlap_sqft: int | None  # None where no drainage areas are drawn
    left_out_sqft: int | None
    comparisons: tuple[ModelComparison, ...]
    cap_checks: tuple[CurveNumberCheck, ...]
    declared_peaks: tuple[DeclaredPeaks, ...]
    missing: tuple[str, ...]
    notes: tuple[Note, ...] = ()
    overlap_shape: BaseGeometry | None = None
    left_out_shape: BaseGeometry | None = None
    unpaired_peaks: tuple[str, ...] = ()  # areas that declare a released peak, but none from before
    compacted_sqft: int = 0  # disturbed ground that drops a soil group after development
