"""What a DEM and a finished grade show of a site. A saved review's shapes are in its map layers."""

from dataclasses import dataclass
from enum import StrEnum

from shapely.geometry.base import BaseGeometry

from ..gis.shapes import EMPTY
from ..gis.vectors import Bounds
from .notes import Note


class ClosedBy(StrEnum):
    """Which test of the definition makes a watershed closed."""

    SIZE = "size"
    STORM = "storm"


class PathEnding(StrEnum):
    """Where a flow path ends."""

    TROUT_STREAM = "trout_stream"
    CLOSED_WATERSHED = "closed_watershed"
    LEAVES_DEM = "leaves_dem"
    BEYOND_LIMIT = "beyond_limit"  # the DEM goes on, but the window could grow no further


class DemDoubt(StrEnum):
    """Why the DEM's answer may not be sure."""

    PARTIAL_COVER = "partial_cover"  # the DEM lacks some or all of the site
    VOIDS = "voids"  # on the site, in a pond, on a rim or on a path
    LIMIT = "limit"  # the window could grow no further
    DEM_EDGE = "dem_edge"  # the DEM ends before the answer is settled


@dataclass(frozen=True)
class SiteWatershed:
    """A closed watershed from the DEM, and how much of the site lies in it."""

    id: int  # from 1, within this result
    parent: int | None
    test: ClosedBy
    invert_ft: float
    outlet_ft: float
    depth_ft: float
    watershed_sqft: int
    pond_sqft: int
    storage_cuft: int
    at_edge: bool
    outlet_on_road: bool
    site_lies_in: bool  # else it only takes the overflow of one that the site lies in
    site_sqft: int
    disturbed_sqft: int
    impervious_sqft: int | None  # proposed; None without that layer
    site_below_outlet_sqft: int
    disturbed_below_outlet_sqft: int
    impervious_below_outlet_sqft: int | None
    shape: BaseGeometry = EMPTY
    inundation: BaseGeometry = EMPTY
    outlet: BaseGeometry = EMPTY


@dataclass(frozen=True)
class RunoffPath:
    """The shortest flow path to one ending, from where it leaves the site, if it does."""

    length_ft: float
    ending: PathEnding
    share: float  # of the site; exact for a closed watershed, and otherwise rough
    from_disturbed: bool  # some disturbed ground drains to this ending
    stream_name: str | None = None
    trout_class: str | None = None
    watershed_id: int | None = None
    words: str = ""  # such as "reaches Token Creek (Class II) after 1,200 ft"
    line: BaseGeometry = EMPTY


@dataclass(frozen=True)
class Drainage:
    """Where the site's water goes, by the DEM."""

    watersheds: tuple[SiteWatershed, ...]  # a parent comes before those nested in it
    paths: tuple[RunoffPath, ...]  # one for each ending, the largest share first
    sure: bool
    why_unsure: str  # whole sentences; empty when sure
    doubts: tuple[DemDoubt, ...]
    window: Bounds  # the ground that was read; write_window copies it
    disturbed_in_closed_watershed_sqft: int | None  # None where the DEM has none of the site
    curve_number: float
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class SlopeClass:
    over_pct: int  # the first class includes level ground
    up_to_pct: int | None
    sqft: int


@dataclass(frozen=True)
class Slopes:
    mean_pct: float
    max_pct: float
    classes: tuple[SlopeClass, ...]
    over_12_pct_sqft: int
    covered_sqft: int


@dataclass(frozen=True)
class StripGrade:
    """The change of grade in one piece of the strip. The figures are for its covered part, if any."""

    covered: bool  # all but a fringe; if not, a change found is real but "no change" is not known
    covered_share: float
    max_rise_ft: float | None = None
    max_fall_ft: float | None = None  # zero or more
    changed_sqft: int | None = None  # by more than the tolerance
    # Wherever it changed, the new grade is between level and the house slope, up from the property line.
    within_house_slope: bool | None = None


@dataclass(frozen=True)
class Grading:
    """Earthwork and slopes.

    Volumes are within the disturbed area, to 0.1 cu yd, and a total is the sum of its rounded parts.
    """

    cut_cy: float | None  # None without a proposed surface, or where too little is covered
    fill_cy: float | None
    earthwork_cy: float | None
    covered_share: float | None  # of the disturbed area, by both surfaces
    covered_cut_cy: float | None  # found on the covered part, so a lower bound
    covered_fill_cy: float | None
    covered_earthwork_cy: float | None
    outside_earthwork_cy: float | None  # beyond the tolerance, around the disturbed area; in no total
    existing_slopes: Slopes | None
    proposed_slopes: Slopes | None
    tolerance_ft: float
    strip: tuple[StripGrade, ...] = ()  # one for each piece given, in order
    notes: tuple[Note, ...] = ()


def format_stream(name: str | None, trout_class: str | None) -> str:
    """A stream's name with its trout class, for a sentence."""
    return (name or "an unnamed trout stream") + (f" ({trout_class})" if trout_class else "")
