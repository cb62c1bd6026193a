"""The shapes that the runoff check starts from, and helpers for their fields and slivers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import shapely
from shapely.geometry.base import BaseGeometry

from ...base.parsing import is_not_stated, snake_case
from ...gis.shapes import intersection, union
from ...model.plan import Feature
from ...model.runoff import Phase

_SLIVER_SQFT = 25
_SLIVER_WIDTH_FT = 1
_MAX_SLIVER_SHARE = 0.01
PHASE_FIELDS = ("phase", "stage", "scenario")
_SHAPEFILE_NAME_LENGTH = 10


@dataclass(frozen=True)
class RunoffLayers:
    """The layers of the runoff check, in county feet. None means "not known"."""

    site: BaseGeometry
    disturbed: BaseGeometry
    impervious_today: BaseGeometry | None = None
    impervious_before_2001: BaseGeometry | None = None
    impervious_undated: BaseGeometry | None = None  # there today, and perhaps before 2001
    impervious_after: BaseGeometry | None = None  # all that stands after the project, old and new
    soils: Sequence[Feature] | None = None
    land_cover: Sequence[Feature] | None = None
    drainage_areas: Sequence[Feature] | None = None
    soil_restored: bool = False  # all that is disturbed; a land cover's own field can say so of a part


def parse_phase(text: str) -> Phase | None:
    """The phase that a text such as "existing" or "post" names, or None."""
    first = snake_case(text).partition("_")[0]
    if first in ("before", "pre", "predevelopment", "existing", "exist", "ex"):
        return Phase.BEFORE
    is_after = first in ("after", "post", "postdevelopment", "proposed", "prop", "pr")
    return Phase.AFTER if is_after else None


def find_field(fields: Mapping[str, str], *names: str) -> str | None:
    """The first filled-in field with one of these names, whole or as a shapefile cuts it."""
    spellings = (spelling for name in names for spelling in (name, name[:_SHAPEFILE_NAME_LENGTH].rstrip("_")))
    return next((spelling for spelling in spellings if not is_not_stated(fields.get(spelling))), None)


def field_text(fields: Mapping[str, str], *names: str) -> str:
    """The text of the first filled-in field with one of these names, or ""."""
    name = find_field(fields, *names)
    return fields[name].strip() if name else ""


def mutual_overlap(zones: Sequence[BaseGeometry]) -> BaseGeometry:
    """Where any two of the zones overlap."""
    if len(zones) < 2:
        return union([])
    pairs = shapely.STRtree(zones).query(zones, predicate="intersects").T
    return union(intersection(zones[first], zones[second]) for first, second in pairs if first < second)


def is_only_slivers(shape: BaseGeometry, total_sqft: float) -> bool:
    """Whether each piece is tiny or thin, and all of them together are a trifle of the whole."""
    return shape.area < _MAX_SLIVER_SHARE * total_sqft and all(
        piece.area < _SLIVER_SQFT or piece.buffer(-_SLIVER_WIDTH_FT / 2).is_empty
        for piece in shapely.get_parts(shape)
    )
