"""The soils and land cover layers, as zones that do not overlap."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from shapely.geometry.base import BaseGeometry

from ...gis.shapes import difference, intersection, make_valid, union
from ...model.notes import Note
from ...model.plan import Feature
from ...model.runoff import Phase
from .. import limits
from ..covers import COVER_NAMES, IMPERVIOUS, SOIL_GROUP_FIELD, WATER, Cover, parse_cover, parse_soil_group
from .layers import PHASE_FIELDS, field_text, mutual_overlap, parse_phase

_LAND_USE_FIELDS = ("land_use", "landuse", "type", "class")
_UNPHASED_COVER_FIELDS = ("cover", "land_cover", "landcover", "cover_type", *_LAND_USE_FIELDS)
_COVER_FIELDS = {
    Phase.BEFORE: ("before", "cover_before", "cover_pre", "pre_cover", "existing", "pre"),
    Phase.AFTER: ("after", "cover_after", "cover_post", "post_cover", "proposed", "post"),
}
_CURVE_NUMBER_FIELDS = {Phase.BEFORE: ("cn_before", "cn_pre"), Phase.AFTER: ("cn_after", "cn_post")}


@dataclass(frozen=True)
class Unrated:
    """Why some ground has no curve number, and what would give it one."""

    reason: str  # follows "1,000 sq ft"
    remedy: str


Value = TypeVar("Value")
Zones = list[tuple[BaseGeometry, Value | Unrated]]
_FieldReader = Callable[[Mapping[str, str]], Value | Unrated | None]


class CoverZones(NamedTuple):
    before: Zones[Cover]
    in_2001: Zones[Cover]
    after: Zones[Cover]
    notes: tuple[Note, ...]


def soil_zones(soils: Sequence[Feature], extent: BaseGeometry) -> Zones[str]:
    """The ground in `extent` by hydrologic soil group."""
    clash = Unrated("has two soil groups", "remove the overlap from the soil map.")
    return _zones(soils, extent, _soil_group, clash)


def cover_zones(land_cover: Sequence[Feature], extent: BaseGeometry) -> CoverZones:
    """The ground in `extent` by land cover: before development, in 2001 and after."""
    clash = Unrated("has two covers", "remove the overlap from the land cover.")
    before = _zones(land_cover, extent, lambda fields: _cover_in_phase(fields, Phase.BEFORE), clash)
    after = _zones(land_cover, extent, lambda fields: _cover_in_phase(fields, Phase.AFTER), clash)
    in_2001 = _zones(land_cover, extent, lambda fields: _cover_named(field_text(fields, "cover_2001")), clash)
    warnings = []
    if any(_is_undated_cover(feature.fields) for feature in land_cover):
        warnings.append(
            "The land cover layer gives a cover without saying whether it is before or after "
            "development. It was read as the cover before."
        )
    warnings += [
        f"We have no curve number for '{cover.name}', so the land cover layer's "
        f"{cover.fixed_curve_number:g} was used as given, on any soil."
        for _, cover in (*before, *after)
        if isinstance(cover, Cover) and cover.fixed_curve_number and cover not in (IMPERVIOUS, WATER)
    ]
    if land_cover and not (before or after or in_2001):
        warnings.append('The land cover layer gives no cover here. Name its fields "before" and "after".')
    return CoverZones(before, in_2001, after, tuple(Note(text, prominent=True) for text in warnings))


def restored_ground(land_cover: Sequence[Feature]) -> BaseGeometry:
    """The land cover that is marked as having its soil restored."""
    marks = ((field_text(cover.fields, "soil_restored", "restored"), cover.shape) for cover in land_cover)
    return union(make_valid(shape) for mark, shape in marks if mark.lower() in ("yes", "y", "true", "t", "1"))


def _zones(
    features: Sequence[Feature], extent: BaseGeometry, read: _FieldReader[Value], clash: Unrated
) -> Zones[Value]:
    """Dissolve features by the value that `read` gives. Where two values overlap, the zone is `clash`."""
    grouped: dict[Value | Unrated, list[BaseGeometry]] = defaultdict(list)
    for feature in features:
        if feature.shape.envelope.intersects(extent) and (value := read(feature.fields)) is not None:
            grouped[value].append(feature.shape)
    zones: Zones[Value] = [
        (intersection(union(map(make_valid, shapes)), extent), value) for value, shapes in grouped.items()
    ]
    disputed = mutual_overlap([shape for shape, _ in zones])
    zones = [(difference(shape, disputed), value) for shape, value in zones]
    zones.append((disputed, clash))
    return [(shape, value) for shape, value in zones if not shape.is_empty]


def _soil_group(fields: Mapping[str, str]) -> str | None:
    groups = (parse_soil_group(text) for name, text in fields.items() if SOIL_GROUP_FIELD.fullmatch(name))
    return next(filter(None, groups), None)


def _is_undated_cover(fields: Mapping[str, str]) -> bool:
    """Whether the only cover given is in a field that does not say when."""
    others = (*PHASE_FIELDS, *_COVER_FIELDS[Phase.BEFORE])
    return bool(field_text(fields, *_UNPHASED_COVER_FIELDS)) and not field_text(fields, *others)


def _cover_in_phase(fields: Mapping[str, str], phase: Phase) -> Cover | Unrated | None:
    when = field_text(fields, *PHASE_FIELDS)
    text, number = field_text(fields, *_COVER_FIELDS[phase]), field_text(fields, *_CURVE_NUMBER_FIELDS[phase])
    if not text and (parse_phase(when) if when else Phase.BEFORE) == phase:
        text, number = field_text(fields, *_UNPHASED_COVER_FIELDS), number or field_text(fields, "cn")
    if not text and when and not parse_phase(when) and field_text(fields, *_UNPHASED_COVER_FIELDS):
        remedy = "give each land cover's phase as before or after."
        return Unrated(f"has a cover for the phase '{when[:40]}'", remedy)
    cover = _cover_named(text)
    if isinstance(cover, Unrated) and number.strip("0."):
        stated = limits.CURVE_NUMBER.read(number, f"The land cover layer's curve number for '{text[:40]}'")
        return Cover(f"{text[:40]} (stated)", fixed_curve_number=stated)
    return cover


def _cover_named(text: str) -> Cover | Unrated | None:
    if not text:
        return None
    return parse_cover(text) or Unrated(
        f"has the cover '{text[:40]}', for which we have no curve number",
        f"give '{text[:40]}' its own curve number, or call it one of: {', '.join(COVER_NAMES)}.",
    )
