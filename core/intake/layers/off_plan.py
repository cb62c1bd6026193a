"""What a drawing holds beside the plan: legends, details, and copies of the site on other sheets."""

from dataclasses import replace
from itertools import compress, pairwise

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...base.arrays import BoolArray, GeometryArray
from ...base.errors import InputError
from ...base.formatting import format_count
from ...gis.faces import fill_holes
from ...gis.projection import transform_shapes
from ...gis.shapes import intersection, union
from ..takeoff.lettering import count_border_signs, find_swatches
from .cleaning import CleanLayer
from .repair import LayerLog, parts_of_dimension

DETACHED_FT = 200.0
_ACROSS_A_STREET_FT = 100.0


def drop_site_copies(site: CleanLayer, disturbed: BaseGeometry) -> tuple[CleanLayer, BaseGeometry]:
    """The site without the pieces that stand apart from the work, and those pieces."""
    if not site.source.is_drawing or site.source.is_picked or not site.features or disturbed.is_empty:
        return site, shapely.Polygon()
    blocks = parts_of_dimension(union(shapely.buffer(site.shapes, 0.5, quad_segs=1)), 2)
    is_worked = shapely.intersects(blocks, disturbed)
    if not is_worked.any():
        return site, shapely.Polygon()
    _refuse_copies(blocks[is_worked], disturbed, site.log)
    worked = union(blocks[is_worked])
    is_copy = np.array([any(is_congruent(block, other) for other in blocks[is_worked]) for block in blocks])
    is_near = shapely.dwithin(blocks, worked, _ACROSS_A_STREET_FT)
    if (apart := blocks[is_near & ~is_worked & ~is_copy]).size:
        site.log.warn(f"an outline at {site.log.format_place(apart[0])} stands apart but counts as site.")
    elsewhere = union(blocks[~is_worked & (is_copy | ~is_near)])
    is_elsewhere = shapely.intersects(site.shapes, elsewhere)
    return _set_aside(site, is_elsewhere, "away from the disturbed area"), elsewhere


def drop_detached(layer: CleanLayer, plan: BaseGeometry, other_sheets: BaseGeometry) -> CleanLayer:
    """A drawing's layer without the shapes that lie far from the site and the work, or on another sheet."""
    if not layer.features:
        return layer
    shapely.prepare(plan)
    is_far = ~shapely.dwithin(plan, layer.shapes, DETACHED_FT)
    is_elsewhere = shapely.intersects(layer.shapes, other_sheets) & ~shapely.intersects(plan, layer.shapes)
    if (is_far | is_elsewhere).all():
        fault = f"lies wholly away from the site, as at {layer.log.format_place(layer.shapes[0])}"
        raise InputError(f"{layer.log.label} {fault}. Draw it in place on the site, or choose another layer.")
    return _set_aside(layer, is_far | is_elsewhere, "away from the site")


def drop_details(layer: CleanLayer, disturbed: BaseGeometry) -> CleanLayer:
    """A drawing's layer of practices without the details and samples that are drawn far from the work."""
    if layer.source.drawing is None or layer.source.is_picked or not layer.features:
        return layer
    return _set_aside(layer, ~shapely.dwithin(disturbed, layer.shapes, DETACHED_FT), "away from the work")


def drop_legend(layer: CleanLayer, site: BaseGeometry) -> CleanLayer:
    """A drawing's layer without the swatches off the site. On it, a captioned shape may well be a stoop."""
    drawing = layer.source.drawing
    if drawing is None or layer.source.is_picked or not layer.features:
        return layer
    as_drawn = transform_shapes(layer.shapes, layer.placed.system.from_feet())
    is_swatch = find_swatches(as_drawn, drawing.read_text().texts)
    is_on_site = shapely.intersects(site, layer.shapes)
    if (doubtful := layer.shapes[is_swatch & is_on_site]).size:
        text = f"{format_count(len(doubtful), 'shape')} on the site may be a legend's swatch"
        layer.log.warn_at(text, doubtful[0], "Each was counted.")
    return _set_aside(layer, is_swatch & ~is_on_site, "beside a caption, off the site,")


def refuse_border(lots: CleanLayer) -> None:
    """Refuse a drawing's layer of lots that takes in the sheet's border."""
    if (drawing := lots.source.drawing) is None or not lots.features:
        return
    whole = fill_holes(parts_of_dimension(union(lots.shapes), 2))
    as_drawn = transform_shapes(whole, lots.placed.system.from_feet())
    if (count_border_signs(as_drawn, drawing.read_text().texts) > 2).any():
        fault = "seems to hold the sheet's border: a rectangle around the legend, scale or title block"
        raise InputError(f"{lots.log.label} {fault}. Move the border to another layer.")


def _set_aside(layer: CleanLayer, is_aside: BoolArray, where: str) -> CleanLayer:
    if not is_aside.any():
        return layer
    aside = layer.shapes[is_aside]
    area = union(aside).area
    size = f" ({area:,.0f} sq ft)" if area else ""
    text = f"{format_count(len(aside), 'shape')}{size} {where} set aside as a copy, a legend or a detail"
    layer.log.warn_at(text, aside[0], area_sqft=-area if area else None)
    return replace(layer, features=list(compress(layer.features, ~is_aside)))


def is_congruent(one: BaseGeometry, other: BaseGeometry, tolerance: float = 1e-4) -> bool:
    """Whether two shapes have the same area and perimeter, to within a share of them."""
    return bool(np.allclose([one.area, one.length], [other.area, other.length], rtol=tolerance))


def _refuse_copies(blocks: GeometryArray, disturbed: BaseGeometry, log: LayerLog) -> None:
    """Refuse a site and its work that are drawn twice. Nothing tells which copy stands in the true place."""
    for one, other in pairwise(sorted(blocks, key=shapely.area)):
        if not is_congruent(one, other) or shapely.dwithin(one, other, _ACROSS_A_STREET_FT):
            continue
        if is_congruent(intersection(one, disturbed), intersection(other, disturbed)):
            places = f"at {log.format_place(one)} and at {log.format_place(other)}"
            advice = "Remove the copy, or move it to other layers."
            raise InputError(f"{log.label} and the disturbed area are drawn twice, {places}. {advice}")
