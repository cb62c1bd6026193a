"""Work near a property line, with enlarged, dimensioned insets."""

from string import ascii_uppercase

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....base.formatting import format_amount, format_count, format_sentence
from ....gis.shapes import intersection, single_parts
from ....model.findings import RuleTopic
from ....model.review import StripRow
from ...maps.scene import bottom_up, map_layer
from ...tables.site import strip_table
from ..content import Callout, ExhibitSheet, Inset, Insets, TextKind, aside
from ..scene import ExhibitScene
from ..views import bounds_center
from .statements import finding_paragraphs

_MAX_INSETS = 8
_WORK = ("disturbed", "kept", "proposed", "building")
_INSETS_OF_MANY = 4
_SPAN_WIDTHS = 2.35  # an inset shows at least this many strip widths each way
_MIN_DIMENSION_FT = 0.05


def strip_sheet(scene: ExhibitScene) -> ExhibitSheet | None:
    review = scene.review
    if not review.strip:
        return None
    shapes = {feature.fields["piece"]: feature.shape for feature in scene.features("strip")}
    width_ft = float(review.figures["strip_ft"])
    ranked = sorted(review.strip, key=_importance, reverse=True)
    most = _INSETS_OF_MANY if scene.brief or len(ranked) > _MAX_INSETS else _MAX_INSETS
    enlarged, has_others = sorted(ranked[:most], key=lambda row: row.piece), len(ranked) > most

    # Lettered, so that none is taken for a finding's number.
    letters = {row.piece: letter for row, letter in zip(enlarged, ascii_uppercase, strict=False)}
    insets = [_inset(row, letters[row.piece], shapes[row.piece], scene, width_ft) for row in enlarged]
    blocks = [*finding_paragraphs(scene, RuleTopic.STRIP), Insets(tuple(insets))]
    if has_others:
        chosen = f"Enlarged: {len(enlarged)} of the {format_count(len(review.strip), 'place')}"
        if scene.brief:
            blocks.insert(-1, aside(f"{chosen}. The report has the rest."))
        else:
            order = "first any whose grade needs authorization, then any off the site, then the largest"
            blocks += [aside(f"{chosen}; {order}."), strip_table(review.strip)]
    callouts = [Callout(TextKind.SQUARE, letters[n], shapes[n], has_others) for n in shapes if n in letters]
    layers = scene.base_map(*_WORK, "strip")
    return scene.sheet("strip", "Work near a property line", layers, callouts, blocks)


def _importance(row: StripRow) -> tuple[bool, bool, int]:
    return row.needs_authorization, row.side == "off_site", row.area_sqft


def _inset(row: StripRow, letter: str, piece: BaseGeometry, scene: ExhibitScene, width_ft: float) -> Inset:
    nearby = intersection(scene.property_lines, piece.envelope.buffer(2 * width_ft))
    gap = _closest_approach(row, piece, nearby)
    foot = shapely.get_point(gap, 0)
    lines = intersection(scene.property_lines, foot.buffer(12 * width_ft))
    dimensions = _dimensions(row, piece, gap, lines, width_ft)
    center = bounds_center(shapely.GeometryCollection([dimension.shape for dimension in dimensions]))
    if row.side == "interior":  # it lies on both sides of the line
        center = bounds_center(shapely.get_point(shapely.shortest_line(lines, shapely.Point(center)), 0))
    layers = [*scene.layers(*_WORK, "site", "property_line"), map_layer("strip_enlarged", [piece])]
    layers.append(map_layer("strip_limit", [lines.buffer(width_ft).boundary], format_amount(width_ft, "ft")))
    title = f"Detail {letter}: {format_amount(row.area_sqft, 'sq ft')}"
    grade = f"\nGrade: {row.grade[:1].lower()}{row.grade[1:]}." if row.grade else ""
    closest = f"Closest to the line: {format_amount(row.closest_ft, 'ft')}."
    caption = f"{format_sentence(row.where)}\n{closest}{grade}"
    return Inset(letter, title, caption, center, _SPAN_WIDTHS * width_ft, bottom_up(layers), dimensions)


def _closest_approach(row: StripRow, piece: BaseGeometry, lines: BaseGeometry) -> BaseGeometry:
    """The shortest line from a property line to the piece, taken near its middle where they are parallel."""
    nearest = intersection(piece, lines.buffer(piece.distance(lines) + 0.02))
    spot = shapely.shortest_line(shapely.Point(row.x, row.y), piece if nearest.is_empty else nearest)
    return shapely.shortest_line(lines, shapely.get_point(spot, 1))


def _dimensions(
    row: StripRow, piece: BaseGeometry, gap: BaseGeometry, lines: BaseGeometry, width_ft: float
) -> tuple[Callout, ...]:
    """The closest approach, and beside it the strip's width. Only their places are worked out here."""
    foot, dimensions = shapely.get_point(gap, 0), []
    if row.closest_ft >= _MIN_DIMENSION_FT:
        dimensions.append(Callout(TextKind.DIMENSION, format_amount(row.closest_ft, "ft"), gap))
    # Among lines less than two widths apart, the strip has no far edge to measure to.
    if edges := single_parts(intersection(lines.buffer(width_ft).boundary, foot.buffer(2 * width_ft)), 1):
        ends = shapely.points(shapely.get_coordinates(shapely.segmentize(edges, width_ft / 20)))
        spans = shapely.shortest_line(lines, ends)
        apart = np.abs(shapely.distance(spans, gap) - (0.9 * width_ft if dimensions else 0))
        best = spans[np.argmin(apart + 2 * shapely.distance(ends, piece))]
        dimensions.append(Callout(TextKind.DIMENSION, format_amount(width_ft, "ft"), best))
    return tuple(dimensions) or (Callout(TextKind.NOTE, "On the line", foot),)
