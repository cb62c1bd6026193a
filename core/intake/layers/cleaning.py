"""A layer that has a role: read, placed in county feet and cleaned."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
import shapely
from shapely import GeometryType, Polygon
from shapely.geometry.base import BaseGeometry

from ...base.arrays import BoolArray, GeometryArray
from ...base.errors import ChoiceNeededError, InputError, Remedy
from ...base.formatting import format_count
from ...gis.faces import without_holes
from ...gis.projection import transform_shapes
from ...gis.shapes import difference, union
from ...model.plan import IMPERVIOUS_ROLES, ROLE_LABELS, Feature, Role
from .. import limits
from .coordinates import CoordinateSettings, PlacedShapes, compare_to_extent, extent_name, place_records
from .markings import MARK_WIDTHS_FT, as_seen, find_corner_marks
from .outlines import LotContext, areas_from_lines, without_setback_polygons
from .repair import (
    HAIRLINE_FT,
    NEGLIGIBLE_SQFT,
    LayerLog,
    parts_of_dimension,
    repair_polygons,
    simple_parts,
    unshared_area,
)
from .source import Fields, Records, SourceLayer, geometry_array

LINE_ROLES = (Role.DRIVES, Role.CHANNELS, Role.SEDIMENT_BARRIERS)
LOT_ROLES = (Role.SITE, Role.PARCELS)
_AREA_TYPES = (GeometryType.POLYGON, GeometryType.MULTIPOLYGON)
# A polyline this wide is a drive or a walk drawn in one stroke, and not only a heavy pen. Limits are drawn
# with the heaviest pen on a sheet, and a lot is never a stroke.
_NARROWEST_AREA_FT = {Role.IMPERVIOUS_PROPOSED: 3.0, Role.IMPERVIOUS_EXISTING: 3.0, Role.DISTURBED: 8.0}


@dataclass(frozen=True)
class CleanLayer:
    """A layer's valid features in county feet, with the notes on how they were made so."""

    source: SourceLayer
    placed: PlacedShapes
    features: list[Feature]
    log: LayerLog

    @property
    def shapes(self) -> GeometryArray:
        return geometry_array([feature.shape for feature in self.features])


@dataclass
class LayerReader:
    """Reads, places and cleans layers, each at most once."""

    settings: CoordinateSettings
    _records: dict[SourceLayer, Records] = field(default_factory=dict)
    _cleaned: dict[tuple[SourceLayer, Role, bool], CleanLayer] = field(default_factory=dict)

    def records(self, source: SourceLayer) -> Records:
        """The layer's rows as they were sent."""
        if source not in self._records:
            records = source.read()
            limits.check_vertices(shapely.get_num_coordinates(records.shapes).sum(), layer_label(source))
            self._records[source] = records
        return self._records[source]

    def is_center_lines(self, source: SourceLayer) -> bool:
        """Whether a layer named after drives holds lines along them, rather than their pavement."""
        parts = simple_parts(self.records(source).shapes)
        dimensions = shapely.get_dimensions(parts)
        if (dimensions == 2).any():
            return False
        return source.title.lower() == Role.DRIVES or not shapely.is_closed(parts[dimensions == 1]).all()

    def has_dimensions(self, source: SourceLayer, *dimensions: int) -> bool:
        """Whether the layer is empty, or has a shape of these dimensions: 1 for lines, 2 for areas."""
        found = shapely.get_dimensions(simple_parts(self.records(source).shapes))
        return not len(found) or bool(np.isin(found, dimensions).any())

    def clean(self, source: SourceLayer, role: Role, clues: LotContext | None = None) -> CleanLayer:
        """The layer as valid lines or areas in county feet, whichever the role needs."""
        key = (source, role, clues is None)
        if key not in self._cleaned:
            self._cleaned[key] = self._clean(source, role, clues)
        return self._cleaned[key]

    def _clean(self, source: SourceLayer, role: Role, clues: LotContext | None) -> CleanLayer:
        records, label = self.records(source), layer_label(source)
        is_blank = shapely.is_missing(records.shapes) | shapely.is_empty(records.shapes)
        if len(is_blank) and is_blank.all():
            raise InputError(f"{label} has rows but no shapes. Export it again with its geometry.")
        flat = replace(records, shapes=shapely.force_2d(records.shapes))
        name = source.file if source.is_drawing else label
        placed = place_records(flat, name, self.settings, source.is_drawing)
        log = LayerLog(label, placed.system.is_local, [*placed.notes, *records.notes])
        if is_blank.any():
            log.note(f"{format_count(is_blank.sum(), 'row')} with no shape left out.", area_sqft=0)
        is_kept = ~is_blank & ~self._find_strays(source, role, placed, log)
        move, buffers = placed.system.to_feet(), records.width_buffers
        bands = {row: transform_shapes(band, move) for row, band in buffers.items() if is_kept[row]}
        shapes = fill_wide_lines(placed.shapes, bands, role, log)[is_kept]
        fields = list(compress(records.fields, is_kept))
        if role in LINE_ROLES:
            return CleanLayer(source, placed, _line_features(shapes, fields, role, log), log)
        is_drawn_limits = source.drawing and role is Role.DISTURBED
        if is_drawn_limits and (is_mark := find_corner_marks(shapes, MARK_WIDTHS_FT)).any():
            log.note(f"{format_count(is_mark.sum(), 'corner mark')} left out.")
            shapes, fields = shapes[~is_mark], list(compress(fields, ~is_mark))
        lots = (clues or LotContext()) if role in LOT_ROLES else None
        features = _area_features(shapes, fields, role, log, lots)
        if source.painted_over and role in IMPERVIOUS_ROLES:
            features = _features_as_seen(features, transform_shapes(source.painted_over(), move), log)
        return CleanLayer(source, placed, features, log)

    def _find_strays(self, source: SourceLayer, role: Role, placed: PlacedShapes, log: LayerLog) -> BoolArray:
        """Which shapes lie outside the county. Only a drawing's or a channel's can be set aside safely."""
        if placed.system.is_local:
            return np.zeros(len(placed.shapes), bool)
        extent_ft, is_drawn = self.settings.extent_ft, shapely.get_num_coordinates(placed.shapes) > 0
        county, extent = shapely.box(*extent_ft), extent_name(extent_ft)
        reaches, stays_near = compare_to_extent(shapely.bounds(placed.shapes), extent_ft)
        is_stray, is_far_reaching = is_drawn & ~reaches, is_drawn & reaches & ~stays_near
        is_refused = is_far_reaching if source.is_drawing else is_far_reaching | is_stray
        if is_refused.any() and role is not Role.CHANNELS:
            points = shapely.points(shapely.get_coordinates(placed.shapes[is_refused][0]))
            place = log.format_place(points[shapely.distance(county, points).argmax()])
            advice = "Remove or correct that shape."
            raise InputError(f"{log.label} reaches outside {extent}, to {place}. {advice}")
        if is_stray.any():
            text = f"{format_count(is_stray.sum(), 'shape')} outside {extent} set aside"
            log.warn_at(text, placed.shapes[is_stray][0])
        return is_stray


def layer_label(source: SourceLayer) -> str:
    """What notes and refusals call a layer."""
    return f"The {source.name}" if source.is_picked else f"Layer '{source.name}'"


def _line_features(shapes: GeometryArray, fields: list[Fields], role: Role, log: LayerLog) -> list[Feature]:
    features = []
    for shape, row in zip(shapes, fields, strict=True):
        if role is Role.SEDIMENT_BARRIERS and shape.area:  # a fence that closes, as some formats keep it
            shape = shapely.multilinestrings(shapely.get_rings(parts_of_dimension(shape, 2)))
        if len(parts_of_dimension(shape, 2)):
            advice = Remedy(
                f"Send those, or leave it out with --layer {role}= and state the length as a fact.",
                f"Ask for those, or choose no layer as {ROLE_LABELS[role]} and enter the length.",
            )
            raise ChoiceNeededError(f"{log.label} holds areas, but {role} must be center lines.", advice)
        if lines := [line for line in parts_of_dimension(shape, 1) if line.length]:
            features.append(Feature(lines[0] if len(lines) == 1 else shapely.MultiLineString(lines), row))
    if len(shapes) and not features:
        raise InputError(f"{log.label} holds only points, but {role} must be lines. Choose another layer.")
    if len(features) < len(shapes):
        log.note(f"{format_count(len(shapes) - len(features), 'shape')} with no length left out.")
    return features


def _area_features(
    shapes: GeometryArray, fields: list[Fields], role: Role, log: LayerLog, lots: LotContext | None
) -> list[Feature]:
    """Valid polygons from a layer's shapes, whether they were drawn as polygons or as outlines."""
    is_valid_area = np.isin(shapely.get_type_id(shapes), _AREA_TYPES) & shapely.is_valid(shapes)
    features, lines, line_fields, changes, points = [], [], [], [], 0
    for shape, row, is_valid in zip(shapes, fields, is_valid_area, strict=True):
        if is_valid:
            features.append(Feature(shape, row))
            continue
        for part in (parts := simple_parts(shape))[shapely.get_dimensions(parts) == 1]:
            lines.append(shapely.LineString(part) if part.geom_type == "LinearRing" else part)
            line_fields.append(row)
        points += int((shapely.get_dimensions(parts) == 0).sum())
        if len(polygons := parts[shapely.get_dimensions(parts) == 2]):
            valid = repair_polygons(shape, log)
            change = valid.area - shape.area
            if abs(change) > 1e-6 or not shapely.is_valid(polygons).all():
                changes.append(change)
            if not valid.is_empty:
                features.append(Feature(valid, row))
    if changes:
        faults = "a spike, a slit, a loop or overlapping parts"
        log.note(f"{format_count(len(changes), 'shape')} with {faults} repaired.", area_sqft=sum(changes))
    if points:
        log.note(f"{format_count(points, 'point')} left out.")
    if lines:
        features += _features_from_outlines(geometry_array(lines), line_fields, features, role, log, lots)
    if len(shapes) and not features:
        fault = f"encloses no area, but {role} must be polygons or closed lines"
        raise InputError(f"{log.label} {fault}. Check the layer.")
    return without_setback_polygons(features, log) if lots else features


def _features_as_seen(features: list[Feature], painted_over: BaseGeometry, log: LayerLog) -> list[Feature]:
    """A drawing's surfaces, less what later fills paint over, and with no holes for markings."""
    changed = as_seen(geometry_array([feature.shape for feature in features]), painted_over)
    seen = [replace(feature, shape=changed.get(row, feature.shape)) for row, feature in enumerate(features)]
    if changed:
        before, after = (union(feature.shape for feature in each) for each in (features, seen))
        if (lost := difference(before, after)).area > NEGLIGIBLE_SQFT:
            text = f"{lost.area:,.0f} sq ft that a later fill or a wipeout paints over was left out"
            log.warn_at(text, lost, area_sqft=-lost.area)
        if (sqft := difference(after, before).area) > NEGLIGIBLE_SQFT:
            holes = "holes as narrow as stripes or as small as tables"
            log.note(f"{sqft:,.0f} sq ft of {holes} was counted as paved.", area_sqft=sqft)
    return [feature for feature in seen if not feature.shape.is_empty]


def _features_from_outlines(
    lines: GeometryArray,
    fields: list[Fields],
    hatches: list[Feature],
    role: Role,
    log: LayerLog,
    lots: LotContext | None,
) -> list[Feature]:
    """The areas that lines enclose. Each takes the fields of the line that makes most of its outline."""
    filled = geometry_array([feature.shape for feature in hatches])
    areas = areas_from_lines(lines, filled, log, lots, role is Role.DISTURBED)
    if len(filled) and areas:
        areas = _without_hatch_outlines(areas, filled, log)
    if not any(fields):
        return [Feature(area) for area in areas]
    tree, features = shapely.STRtree(lines), []
    for area in areas:
        shell = shapely.get_exterior_ring(parts_of_dimension(area, 2)[0])
        probes = shapely.line_interpolate_point(shell, (np.arange(15) + 0.5) / 15, normalized=True)
        votes = tree.query(probes, "dwithin", HAIRLINE_FT)[1]
        features.append(Feature(area, fields[np.bincount(votes).argmax()] if len(votes) else {}))
    return features


def _without_hatch_outlines(areas: list[Polygon], filled: GeometryArray, log: LayerLog) -> list[Polygon]:
    """The areas, less those that only outline a hatch, whose islands are often drawn on another layer."""
    tree, unhatched, islands = shapely.STRtree(filled), [], []
    for area in areas:
        near = filled[tree.query(area)]
        if any(is_same_area(area, hatch) for hatch in near):
            continue
        if hatches := [hatch for hatch in near if is_same_area(without_holes(area), without_holes(hatch))]:
            islands.append(difference(area, union(hatches)))
        else:
            unhatched.append(area)
    if islands and (bare := difference(union(islands), union([*unhatched, *filled]))).area > NEGLIGIBLE_SQFT:
        text = f"{bare.area:,.0f} sq ft inside an outline is left out of its hatch"
        log.warn_at(text, bare, "It was read as holes.", area_sqft=-bare.area)
    return unhatched


def is_same_area(one: BaseGeometry, other: BaseGeometry) -> bool:
    """Whether two areas differ by no more than copies in different formats do."""
    slack_sqft = 0.002 * min(one.length, other.length)
    return bool(abs(one.area - other.area) <= slack_sqft and unshared_area(one, other) <= slack_sqft)


def is_same_layer(one: CleanLayer, other: CleanLayer, role: Role) -> bool:
    """Whether two layers cover the same ground, or follow the same lines."""
    if not (one.features and other.features):
        return not (one.features or other.features)
    if role in LINE_ROLES:
        lines = [shapely.union_all(layer.shapes) for layer in (one, other)]
        return bool(shapely.hausdorff_distance(*lines) <= HAIRLINE_FT)
    return is_same_area(union(one.shapes), union(other.shapes))


def fill_wide_lines(
    shapes: GeometryArray, bands: Mapping[int, BaseGeometry], role: Role, log: LayerLog
) -> GeometryArray:
    """The shapes, with each line that is wide enough replaced by its band, which is the ground under it."""
    widths_ft = {row: round(band.area / shapes[row].length, 2) for row, band in bands.items() if band.area}
    wide = [row for row, width in widths_ft.items() if width >= _NARROWEST_AREA_FT.get(role, np.inf)]
    if not wide:
        return shapes
    chains = parts_of_dimension(shapely.line_merge(shapely.multilinestrings(shapes[wide])), 1)
    end_gaps_ft = shapely.distance(shapely.get_point(chains, 0), shapely.get_point(chains, -1))
    # Limits that all but close were meant to, and a drive may well curve back to the street.
    rings = chains[end_gaps_ft <= (shapely.length(chains) / 4 if role is Role.DISTURBED else HAIRLINE_FT)]
    in_ring = {wide[index] for index in shapely.STRtree(shapes[wide]).query(rings, "covers")[1]}
    if in_ring and role is not Role.DISTURBED:
        row = min(in_ring)
        fault = f"has a closed polyline {widths_ft[row]:g} ft wide at {log.format_place(shapes[row])}"
        doubt = "It could be a looped drive or the outline of an area."
        raise InputError(f"{log.label} {fault}. {doubt} Draw its edges, or set its width to 0.")
    filled = shapes.copy()
    if strokes := [row for row in wide if row not in in_ring]:
        filled[strokes] = [bands[row] for row in strokes]
        count, area_sqft = format_count(len(strokes), "wide polyline"), union(filled[strokes]).area
        text = f"{count} measured at full width ({area_sqft:,.0f} sq ft)"
        log.warn_at(text, shapes[strokes[0]], "Check that none is only a heavy line.")
    return filled
