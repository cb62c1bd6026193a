"""What the office's reference layers show on and near a site, its tax parcels and soil among them."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import shapely
from shapely.geometry.base import BaseGeometry

from ..base.errors import InputError
from ..base.parsing import parse_number, snake_case
from ..gis.shapes import EMPTY, difference, intersection, padded_bounds, sqft, union
from ..gis.units import tenth_ft
from ..gis.vectors import Bounds
from ..hydrology.usle import K_BY_MAP_UNIT, TEXTURES
from ..model.measured import Municipality, Nearest, Overlap, Parcel, Strip, StripSide
from ..model.plan import Feature, Plan
from ..model.soil_loss import MappedSoil, SoilLoss
from ..office.reference import COVERAGE, LAYERS, Reference
from ..office.sources import PARCELS, SOIL_NAME_FIELDS

_WATER_LAYERS = ("closed_watersheds", "thermal_watersheds", "wetlands", "floodplain", "lakes")
_CLIPPED_LAYERS = (*_WATER_LAYERS, "municipalities", "soils")
_MARGIN_FT = 200
_PARCEL_MARGIN_FT = 50
_MUNICIPALITY_KINDS = {"c": "City", "v": "Village", "t": "Town"}
_TAX_MAP_TOLERANCE_FT = 10  # a tax map is no survey: its lines may lie this far from the plan's
_MAJORITY = 0.5
_LEAST_SHARE = 0.25  # of the work, since a soil map's lines are not exact


class Surroundings:
    """Reads the reference near one plan, and keeps what it read: that alone gives the same review again."""

    def __init__(self, plan: Plan, reference: Reference, reach_ft: float) -> None:
        self._plan = plan
        self._reference = reference
        self.ground = union([plan.site, plan.disturbed])
        self.work = plan.site if plan.disturbed.is_empty else plan.disturbed
        self.names = reference.names if plan.located else frozenset()
        self._window = padded_bounds(self.ground, reach_ft + _MARGIN_FT)
        # Every feature that has been read, by layer.
        self.features_read = {name: self._read_near_site(name) for name in LAYERS if name in self.names}
        county = self.features("county")
        if county and not any(feature.shape.intersects(self.ground) for feature in county):
            raise InputError(
                "The site lies outside Dane County, by the reference layer 'county'. "
                "Check the plan's coordinate system, or send it to the county where it lies."
            )

    def features(self, name: str) -> Sequence[Feature]:
        return self.features_read.get(name, ())

    def lookup(self, name: str, bounds: Bounds) -> Sequence[Feature]:
        """Read a layer's features within any bounds, as following the water needs, and keep them."""
        if name not in self.names:
            return ()
        found = self._reference.features(name, bounds)
        known = {feature.shape.wkb for feature in self.features_read[name]}
        self.features_read[name] += [feature for feature in found if feature.shape.wkb not in known]
        return found

    def overlap_with(self, name: str) -> Overlap:
        """Where a layer's areas cover the site or the work."""
        shared = [(feature, intersection(feature.shape, self.ground)) for feature in self.features(name)]
        shared = [(feature, shape) for feature, shape in shared if not shape.is_empty]
        shape = union(shape for _, shape in shared) if shared else EMPTY
        names = {row.fields["name"] for row, part in shared if "name" in row.fields and sqft(part)}
        on_site = sqft(intersection(shape, self._plan.site))
        on_work = sqft(intersection(shape, self._plan.disturbed))
        return Overlap(shape, on_site, on_work, tuple(sorted(names)), self._is_mapped(name, self.ground, 0))

    def nearest(self, name: str, within_ft: float) -> Nearest:
        """A layer's feature nearest the work, and whether the layer is mapped within that distance."""
        mapped = self._is_mapped(name, self.work, within_ft)
        feature = self._closest(self.features(name))
        if feature is None:
            return Nearest(within_ft, mapped)
        line = shapely.shortest_line(self.work, feature.shape)
        title, trout_class = feature.fields.get("name"), feature.fields.get("trout_class")
        return Nearest(within_ft, mapped, tenth_ft(line.length), line, title, trout_class)

    def municipalities(self) -> tuple[Municipality, ...]:
        """Those that the site lies in, the largest share first."""
        features = self.features("municipalities")
        shares = [(sqft(intersection(feature.shape, self._plan.site)), feature) for feature in features]
        ordered = sorted(shares, key=lambda share: -share[0])
        return tuple(dict.fromkeys(_municipality(feature) for area, feature in ordered if area))

    def _closest(self, features: Sequence[Feature]) -> Feature | None:
        if not features:
            return None
        tree = shapely.STRtree([feature.shape for feature in features])
        return features[min(tree.query_nearest(self.work))]

    def _read_near_site(self, name: str) -> list[Feature]:
        if name == "county":
            return list(self._reference.features(name))
        if name == COVERAGE:  # a row that lies elsewhere still says that its layer is partial
            return [self._clip_to_window(row, keep=True) for row in self._reference.features(name)]
        if name == PARCELS:
            near = self._reference.features(name, padded_bounds(self.ground, _PARCEL_MARGIN_FT))
            return [parcel for parcel in near if parcel.shape.dwithin(self.ground, _PARCEL_MARGIN_FT)]
        found = list(self._reference.features(name, self._window))
        if name == "trout_streams":  # the nearest counts however far it is
            closest = self._closest(self._reference.features(name))
            found += [closest] if closest and closest not in found else []
        return [self._clip_to_window(feature) for feature in found] if name in _CLIPPED_LAYERS else found

    def _clip_to_window(self, feature: Feature, keep: bool = False) -> Feature:
        if shapely.get_dimensions(feature.shape) != 2:
            return feature
        inside = intersection(feature.shape, shapely.box(*self._window))
        if keep and inside.is_empty:
            return replace(feature, shape=feature.shape.representative_point().buffer(1, quad_segs=1))
        return replace(feature, shape=inside)

    @cached_property
    def _coverage(self) -> dict[str, BaseGeometry]:
        rows: dict[str, list[BaseGeometry]] = {}
        for row in self.features(COVERAGE):
            name = snake_case(row.fields.get("layer", ""))
            if name not in LAYERS:
                raise InputError(
                    f"A row of the reference layer 'coverage' has '{name}' in its 'layer' field. "
                    f"Give it one of: {', '.join(name for name in LAYERS if name != COVERAGE)}."
                )
            rows.setdefault(name, []).append(row.shape)
        return {name: union(shapes) for name, shapes in rows.items()}

    def _is_mapped(self, name: str, shape: BaseGeometry, around_ft: float) -> bool:
        if name not in self.names:
            return False
        drawn = self._coverage.get(name)
        if drawn is None:
            return True
        is_inside = not sqft(difference(shape, drawn))
        return is_inside and (not around_ft or drawn.boundary.distance(shape) >= around_ft)


def _municipality(feature: Feature) -> Municipality:
    name = feature.fields.get("name", "an unnamed municipality")
    name = name.title() if name.isupper() else name
    prefix, of, rest = name.partition(" of " if " of " in name else " Of ")
    if of and prefix in _MUNICIPALITY_KINDS.values():
        return Municipality(rest, prefix)
    written = feature.fields.get("kind", "").lower()
    kinds = (kind for code, kind in _MUNICIPALITY_KINDS.items() if written in (code, kind.lower()))
    return Municipality(name, next(kinds, None))


def parcels_under(site: BaseGeometry, parcels: Sequence[Feature]) -> tuple[Parcel, ...]:
    """The parcels that a site lies on, the largest share first."""
    own = [parcel for parcel in parcels if _is_under(site, parcel.shape)]
    return _numbered_parcels(sorted(own, key=lambda parcel: -round(intersection(parcel.shape, site).area)))


def neighboring_parcels(
    site: BaseGeometry, strip: Strip, width_ft: float, parcels: Sequence[Feature]
) -> tuple[Parcel, ...]:
    """The other parcels that the work comes within `width_ft` of, or reaches into."""
    work = union(piece.shape for piece in strip.pieces if piece.side is not StripSide.INTERIOR)
    near = [parcel for parcel in parcels if not work.is_empty and parcel.shape.dwithin(work, width_ft)]
    return _numbered_parcels([parcel for parcel in near if not _is_under(site, parcel.shape)])


def _is_under(site: BaseGeometry, parcel: BaseGeometry) -> bool:
    shared = intersection(parcel, site)
    is_majority = shared.area > _MAJORITY * min(parcel.area, site.area)
    return bool(is_majority or shared.buffer(-_TAX_MAP_TOLERANCE_FT / 2).area)


def _numbered_parcels(parcels: Sequence[Feature]) -> tuple[Parcel, ...]:
    """Each parcel that has a number, once. A right of way is often drawn with none."""
    numbered = (parcel.fields for parcel in parcels if "parcel_number" in parcel.fields)
    found = (Parcel(fields["parcel_number"], fields.get("site_address", "")) for fields in numbered)
    return tuple(dict.fromkeys(found))


def mapped_soil(plan: Plan, surroundings: Surroundings) -> MappedSoil | None:
    """The soil under most of the work. None where the map names none that covers a quarter of it."""
    areas: dict[MappedSoil, float] = defaultdict(float)
    for feature in surroundings.features("soils"):
        if soil := _read_soil(feature.fields):
            areas[soil] += intersection(feature.shape, plan.disturbed).area
    main = max(areas, key=areas.__getitem__, default=None)
    return main if main and areas[main] > _LEAST_SHARE * plan.disturbed.area else None


def soil_class(plan: Plan, surroundings: Surroundings, worksheet: SoilLoss | None) -> str:
    """Whether the soil is sand, silt or clay: by the map, else by the worksheet. Empty if neither says."""
    soils = (mapped_soil(plan, surroundings), worksheet)
    return next((soil.soil_class for soil in soils if soil and soil.soil_class), "")


def _read_soil(fields: Mapping[str, str]) -> MappedSoil | None:
    """Its K is the least of the map's own, the map unit's and the texture's, as a worksheet may use any."""
    names = [fields[key] for key in SOIL_NAME_FIELDS if key in fields]
    words = f"_{snake_case(' '.join(names))}_"
    texture = max((name for name in TEXTURES if f"_{name}_" in words), key=len, default="")
    unit = next((name for name in names if re.fullmatch(r"[A-Z][a-z]([A-F]\d?)?", name)), "")
    k, kind = TEXTURES.get(texture, (0, ""))
    factors = [k, K_BY_MAP_UNIT.get(unit[:2], 0)]
    with suppress(ValueError):
        factors.append(parse_number(fields.get("kwfact") or fields.get("kffact", "")))
    name = f"{unit} {texture.replace('_', ' ')}".strip() or "this ground"
    return MappedSoil(name, min(filter(None, factors)), kind) if any(factors) else None
