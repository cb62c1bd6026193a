"""One area, before development or after: its curve numbers, and its flow in each storm."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from shapely.geometry.base import BaseGeometry

from ...gis.shapes import intersection, union
from ...gis.units import round_half_up, whole_sqft
from ...model.runoff import Condition, CoverPatch, Flow, Phase, Storm
from ..covers import IMPERVIOUS
from ..hydrograph import IMPERVIOUS_CURVE_NUMBER, Hydrograph, Subarea, volume_cuft
from .curve_numbers import CoverRating
from .layers import is_only_slivers
from .zones import Unrated, Zones


@dataclass(frozen=True)
class AreaTally:
    """The square feet of an area under each rating, and the ground that has none."""

    area_sqft: float
    rated_sqft: Mapping[CoverRating, float]
    unknown: Mapping[Unrated, BaseGeometry]
    sliver_sqft: float = 0.0

    @property
    def parts(self) -> list[Subarea]:
        """The impervious part and the pervious part (with any slivers), each with its curve number."""
        pervious = {rating: sqft for rating, sqft in self.rated_sqft.items() if rating.is_pervious}
        whole = whole_sqft(self.area_sqft)
        hard = whole_sqft(sum(self.rated_sqft.values()) - sum(pervious.values()))
        if not pervious or hard >= whole:
            return [(whole, IMPERVIOUS_CURVE_NUMBER)]
        number = _weighted_curve_number([(sqft, rating.curve_number) for rating, sqft in pervious.items()])
        return [(hard, IMPERVIOUS_CURVE_NUMBER), (whole - hard, number)]


def tally_area(zones: Zones[CoverRating], shape: BaseGeometry, phase: Phase) -> AreaTally:
    """Overlay the rated zones on a shape, and add up its area by rating."""
    rated: dict[CoverRating, float] = defaultdict(float)
    pieces: dict[Unrated, list[BaseGeometry]] = defaultdict(list)
    for zone, rating in zones:
        piece = intersection(zone, shape)
        if isinstance(rating, Unrated):
            pieces[rating].append(piece)
        else:
            rated[rating if phase == Phase.BEFORE else replace(rating, cap=None)] += piece.area
    rated = {rating: sqft for rating, sqft in rated.items() if whole_sqft(sqft)}
    unknown = {cause: union(parts) for cause, parts in pieces.items()}
    unrated = union(unknown.values())
    if is_only_slivers(unrated, shape.area):
        return AreaTally(shape.area, rated, {}, unrated.area)
    unknown = {cause: part for cause, part in unknown.items() if whole_sqft(part.area)}
    return AreaTally(shape.area, rated, unknown)


def sum_tallies(tallies: Sequence[AreaTally]) -> AreaTally:
    rated: dict[CoverRating, float] = defaultdict(float)
    unknown: dict[Unrated, BaseGeometry] = {}
    for area in tallies:
        for rating, sqft in area.rated_sqft.items():
            rated[rating] += sqft
        for cause, part in area.unknown.items():
            unknown[cause] = union([unknown.get(cause), part])
    return AreaTally(sum(area.area_sqft for area in tallies), rated, unknown)


def area_condition(area: AreaTally, phase: Phase) -> Condition:
    """An area's composite curve numbers, or the reason that it has none."""
    ratings = sorted(area.rated_sqft.items(), key=lambda pair: (pair[0].cover, pair[0].soil_group or ""))
    patches = tuple(
        CoverPatch(rating.cover, rating.soil_group, whole_sqft(sqft), float(rating.curve_number), rating.cap)
        for rating, sqft in ratings
    )
    known = Condition(whole_sqft(area.area_sqft), patches)
    if area.unknown or not patches:
        reasons = [f"{whole_sqft(part.area):,} sq ft {cause.reason}." for cause, part in area.unknown.items()]
        return replace(known, reason=" ".join(reasons) or "The area is too small to rate.")
    caps = [(sqft, rating.cap or rating.curve_number) for rating, sqft in ratings]
    # A cover rated by the applicant's own number has no row in Table 1.
    is_capped = phase == Phase.BEFORE and all(rating.cap for rating, _ in ratings if rating.is_pervious)
    _, *pervious = area.parts
    return replace(
        known,
        curve_number=_weighted_curve_number([(sqft, rating.curve_number) for rating, sqft in ratings]),
        pervious_curve_number=pervious[0][1] if pervious else None,
        impervious_sqft=sum(patch.area_sqft for patch in patches if patch.cover == IMPERVIOUS.name),
        max_curve_number=_weighted_curve_number(caps) if is_capped else None,
    )


def storm_flow(areas: Sequence[AreaTally], rain_in: float, series: Hydrograph | None) -> Flow:
    """One storm's runoff from some areas. Volumes are rounded area by area, so that a table adds up."""
    volumes = [volume_cuft(area.parts, rain_in) for area in areas]
    depth_in = 12 * sum(volumes) / sum(whole_sqft(area.area_sqft) for area in areas)
    result = Flow(round_half_up(depth_in, 2), sum(int(round_half_up(volume)) for volume in volumes))
    return result if series is None else replace(result, peak_cfs=round_half_up(series.max(), 2))


def compare_storm(years: int, rain_in: float, before: Flow, after: Flow) -> Storm:
    """A storm's flows before and after development, with the increase."""

    def rise(earlier: float | None, later: float | None) -> float | None:
        return None if earlier is None or later is None else round_half_up(later - earlier, 2)

    depth, volume = rise(before.depth_in, after.depth_in), rise(before.volume_cuft, after.volume_cuft)
    increase = Flow(depth, None if volume is None else int(volume), rise(before.peak_cfs, after.peak_cfs))
    return Storm(years, rain_in, before, after, increase)


def _weighted_curve_number(parts: Sequence[Subarea]) -> float:
    return round_half_up(sum(sqft * number for sqft, number in parts) / sum(sqft for sqft, _ in parts), 1)
