"""Impervious surface, land cover and soils laid over one another, to give all ground a curve number."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from shapely.geometry.base import BaseGeometry

from ...gis.shapes import difference, intersection, union
from ...gis.units import whole_sqft
from ...model.notes import Note
from ...model.runoff import Phase
from ..covers import IMPERVIOUS, WATER, Cover, CurveNumberCaps
from ..declared import DeclaredRunoff
from .layers import RunoffLayers
from .zones import Unrated, Zones, cover_zones, restored_ground, soil_zones

_COMPACTED = ", compacted"
_NO_SOIL = Unrated("has no hydrologic soil group", "add a soil map to the office's data, or state the group.")
_NO_COVER = {
    phase: Unrated(f"has no cover stated for {phase} development", f"give the cover {phase} development.")
    for phase in Phase
}
_NO_EXISTING = Unrated("may or may not be impervious", "show the existing impervious surfaces, if any.")
_NO_AFTER = Unrated("may or may not be impervious", "show the existing and proposed impervious surfaces.")
_UNDATED = Unrated("is impervious and may or may not date from before 2001", "date each existing surface.")
_NO_BASELINE = Unrated(
    "may have changed since 2001, and it is not known whether the baseline goes back to then",
    "show the existing and proposed impervious surfaces, with the date of each existing one.",
)
_NOT_IN_LEDGER = Unrated("is paved in the land cover, but not in the impervious layers", "make them agree.")


@dataclass(frozen=True)
class CoverRating:
    """The curve number of a cover on a soil group, and any cap on it."""

    cover: str
    soil_group: str | None
    curve_number: float
    cap: float | None = None

    @property
    def is_pervious(self) -> bool:
        return self.cover not in (IMPERVIOUS.name, WATER.name)


class CurveNumberOverlay:
    """Rates all the ground in `extent`, before development and after."""

    def __init__(
        self, ground: RunoffLayers, declared: DeclaredRunoff, caps: CurveNumberCaps, extent: BaseGeometry
    ) -> None:
        self._ground, self._declared, self._caps, self._extent = ground, declared, caps, extent
        self._covers = cover_zones(ground.land_cover or (), extent)
        self._today = union([ground.impervious_today])
        self._mapped_soils = soil_zones(ground.soils or (), extent)
        self._unmapped_soil = difference(extent, union(shape for shape, _ in self._mapped_soils))
        self.notes, self.compacted_sqft = list(self._covers.notes), 0
        if declared.soil_group and (sqft := whole_sqft(self._unmapped_soil.area)):
            text = f"Soil group {declared.soil_group} is as stated, not mapped, on {sqft:,} sq ft."
            self.notes.append(Note(text))
        others = [shape for shape, group in self._mapped_soils if group != declared.soil_group]
        if declared.soil_group and (sqft := whole_sqft(union(others).area)):
            text = f"Soil group {declared.soil_group} is stated, but the map's was used on {sqft:,} sq ft."
            self.notes.append(Note(text, prominent=True))

    def before(self, back_to_2001: bool | None) -> Zones[CoverRating]:
        """The rated zones before development: in 2001 if `back_to_2001`, else today. None is unknown."""
        ground, declared, covers = self._ground, self._declared, self._covers
        baseline = ground.impervious_today if back_to_2001 is False else ground.impervious_before_2001
        if baseline is None:
            return [(self._extent, _NO_EXISTING)]
        layers: Zones[Cover] = [(union([baseline]), IMPERVIOUS)]
        if back_to_2001 is None:
            changed = union([baseline, self._today, *(shape for shape, _ in self._stated_for_2001())])
            layers = [(intersection(union([baseline]), self._today), IMPERVIOUS), (changed, _NO_BASELINE)]
        earlier = self._reconcile(covers.before)
        if back_to_2001:
            layers += [(union([ground.impervious_undated]), _UNDATED), *self._stated_for_2001()]
            # What a land cover layer shows as paved today says nothing of that ground in 2001.
            earlier = [
                (difference(shape, self._today) if cover == _NOT_IN_LEDGER else shape, cover)
                for shape, cover in earlier
            ]
            if not self._stated_for_2001():
                text = "The ground is taken back to 2001, with the cover stated for before development."
                self.notes.append(Note(text))
        layers += [*earlier, (self._extent, declared.cover_before or _NO_COVER[Phase.BEFORE])]
        return self._rate_zones(_flatten(layers, self._extent), self._rate_as_before)

    def after(self) -> Zones[CoverRating]:
        """The rated zones after development."""
        ground, declared, extent = self._ground, self._declared, self._extent
        if ground.impervious_after is None:
            return [(extent, _NO_AFTER)]
        stated = [(union([ground.impervious_after]), IMPERVIOUS), *self._reconcile(self._covers.after)]
        changed = intersection(union([ground.disturbed, self._today]), extent)
        new = [*stated, (changed, declared.cover_after or _NO_COVER[Phase.AFTER])]
        old = [*stated, *self._reconcile(self._covers.before)]
        old.append((extent, declared.cover_before or _NO_COVER[Phase.BEFORE]))
        # Untouched ground is rated as it was before, or the cap alone would show an increase there.
        untouched = self._rate_zones(_flatten(old, difference(extent, changed)), self._rate_as_before)
        marked = restored_ground(ground.land_cover or ())
        worked = changed if ground.soil_restored else intersection(changed, marked)
        restored = self._rate_zones(_flatten(new, worked), _rate)
        compacted = self._rate_zones(_flatten(new, difference(changed, worked)), _rate_compacted)
        if sqft := _rated_sqft(restored, lambda rating: rating.soil_group):
            text = f"The soil of {sqft:,} sq ft of disturbed ground is taken as restored, as is stated"
            self.notes.append(Note(f"{text}, so it keeps its soil group. The plan must show how."))
        self.compacted_sqft = _rated_sqft(compacted, lambda rating: rating.cover.endswith(_COMPACTED))
        if self.compacted_sqft:
            text = (
                f"After development, {self.compacted_sqft:,} sq ft of disturbed ground is rated one soil "
                "group lower, since nothing says that its soil will be restored (14.12(2)(c))."
            )
            self.notes.append(Note(text))
        return [*compacted, *restored, *untouched]

    def _stated_for_2001(self) -> Zones[Cover]:
        fallback = self._declared.cover_2001
        return [*self._reconcile(self._covers.in_2001), *([(self._extent, fallback)] if fallback else [])]

    def _reconcile(self, covers: Zones[Cover]) -> Zones[Cover]:
        """Mark as unknown any impervious cover on the site, where only the impervious layers count."""
        site = self._ground.site
        paved = [(intersection(part, site), _NOT_IN_LEDGER) for part, cover in covers if cover == IMPERVIOUS]
        rest = [(difference(shape, site) if cover == IMPERVIOUS else shape, cover) for shape, cover in covers]
        return [*paved, *rest]

    def _rate_zones(
        self, covers: Zones[Cover], rate: Callable[[Cover, str], CoverRating]
    ) -> Zones[CoverRating]:
        soils = [*self._mapped_soils, (self._unmapped_soil, self._declared.soil_group or _NO_SOIL)]
        unrated_soils = [(part, soil) for part, soil in soils if isinstance(soil, Unrated)]
        rated: Zones[CoverRating] = []
        for shape, cover in covers:
            if isinstance(cover, Unrated):
                rated.append((shape, cover))
                if cover in _NO_COVER.values():
                    # Listed now as well, so that one round of corrections settles both.
                    rated += [(intersection(shape, part), why) for part, why in unrated_soils]
            elif cover.fixed_curve_number is not None:
                rated.append((shape, CoverRating(cover.name, None, cover.fixed_curve_number)))
            else:
                for part, soil in soils:
                    rating = soil if isinstance(soil, Unrated) else rate(cover, soil)
                    rated.append((intersection(shape, part), rating))
        return [(shape, rating) for shape, rating in rated if not shape.is_empty]

    def _rate_as_before(self, cover: Cover, soil: str) -> CoverRating:
        if cover.condition != "good":
            text = (
                f"'{cover.name}, {cover.condition}' is rated in good condition, as all ground is before "
                "development and where it is left untouched."
            )
            self.notes.append(Note(text))
        good, cap = _rate(Cover(cover.name), soil), cover.cap(soil, self._caps)
        return CoverRating(good.cover, soil, min(good.curve_number, cap), cap)


def _rate(cover: Cover, soil: str) -> CoverRating:
    label, curve_number = cover.label_and_curve_number(soil)
    return CoverRating(label, soil, curve_number)


def _rate_compacted(cover: Cover, soil: str) -> CoverRating:
    """The rating one soil group lower, though none is below D."""
    lower = _rate(cover, {"A": "B", "B": "C"}.get(soil, "D"))
    return lower if soil == "D" else replace(lower, cover=lower.cover + _COMPACTED)


def _rated_sqft(zones: Zones[CoverRating], counts: Callable[[CoverRating], object]) -> int:
    return whole_sqft(sum(part.area for part, one in zones if isinstance(one, CoverRating) and counts(one)))


def _flatten(layers: Zones[Cover], extent: BaseGeometry) -> Zones[Cover]:
    """Each part of `extent` with the first layer that covers it."""
    zones: Zones[Cover] = []
    for shape, cover in layers:
        zones.append((intersection(shape, extent), cover))
        extent = difference(extent, shape)
    return [(shape, cover) for shape, cover in zones if not shape.is_empty]
