"""What a drawing holds beside the plan: legends, details, and copies of the site on other sheets."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...base.arrays import BoolArray, GeometryArray
from ...base.errors import InputError
from ...base.formatting import format_count
from ...gis.projection import transform_shapes
from ...gis.shapes import intersection, union
from ..takeoff.legends import find_swatches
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
    is_copy = np.array([any(_is_congruent(block, other) for other in blocks[is_worked]) for block in blocks])
    is_near = shapely.dwithin(blocks, worked, _ACROSS_A_STREET_FT)
    if (apart := blocks[is_near & ~is_worked & ~is_copy]).size:
        site.log.note(
            f"an outline at {site.log.format_place(apart[0])} stands apart but counts as site.",
            prominent=True,
        )
    elsewhere = union(blocks[~is_worked & (is_copy | ~is_near)])
    return _set_aside(
        site, shapely.intersects(site.shapes, elsewhere), "away from the disturbed area"
    ), elsewhere


def drop_detached(layer: CleanLayer, plan: BaseGeometry, other_sheets: BaseGeometry) -> CleanLayer:
    """A drawing's layer without the shapes that lie far from the site and the work, or on another sheet."""
    if not layer.features:
        return layer
    shapely.prepare(plan)
    is_far = ~shapely.dwithin(plan, layer.shapes, DETACHED_FT)
    is_elsewhere = shapely.intersects(layer.shapes, other_sheets) & ~shapely.intersects(plan, layer.shapes)
    if (is_far | is_elsewhere).all():
        raise InputError(
            f"{layer.log.label} lies wholly away from the site, as at "
            f"{layer.log.format_place(layer.shapes[0])}. Draw it in place on the site, or choose another "
            "layer."
        )
    return _set_aside(layer, is_far | is_elsewhere, "away from the site")


def drop_legend(layer: CleanLayer, site: BaseGeometry) -> CleanLayer:
    """A drawing's layer without the swatches off the site.

    On the site, a small shape with a caption may well be a stoop.
    """
    drawing = layer.source.drawing
    if drawing is None or layer.source.is_picked or not layer.features:
        return layer
    is_swatch = find_swatches(
        transform_shapes(layer.shapes, layer.placed.system.from_feet()), drawing.read_text().texts
    )
    is_on_site = shapely.intersects(site, layer.shapes)
    if (doubtful := layer.shapes[is_swatch & is_on_site]).size:
        text = f"{format_count(len(doubtful), 'shape')} on the site may be a legend's swatch, as at"
        layer.log.note(f"{text} {layer.log.format_place(doubtful[0])}. Each was counted.", prominent=True)
    return _set_aside(layer, is_swatch & ~is_on_site, "beside a caption, off the site,")


def _set_aside(layer: CleanLayer, is_aside: BoolArray, where: str) -> CleanLayer:
    if not is_aside.any():
        return layer
    aside = layer.shapes[is_aside]
    area = union(aside).area
    size = f" ({area:,.0f} sq ft)" if area else ""
    layer.log.note(
        f"{format_count(len(aside), 'shape')}{size} {where} set aside as a copy, a legend or a detail, "
        f"as at {layer.log.format_place(aside[0])}.",
        prominent=True,
        area_sqft=-area if area else None,
    )
    return replace(
        layer, features=[feature for feature, goes in zip(layer.features, is_aside, strict=True) if not goes]
    )


def _is_congruent(one: BaseGeometry, other: BaseGeometry) -> bool:
    return bool(np.allclose([one.area, one.length], [other.area, other.length], rtol=1e-4))


def _refuse_copies(blocks: GeometryArray, disturbed: BaseGeometry, log: LayerLog) -> None:
    """Refuse a site and its work that are drawn twice. Nothing tells which copy stands in the true place."""
    by_size = sorted(blocks, key=shapely.area)
    for one, other in pairwise(by_size):
        if not _is_congruent(one, other) or shapely.dwithin(one, other, _ACROSS_A_STREET_FT):
            continue
        if _is_congruent(intersection(one, disturbed), intersection(other, disturbed)):
            raise InputError(
                f"{log.label} and the disturbed area are drawn twice, at {log.format_place(one)} and at "
                f"{log.format_place(other)}. Remove the copy, or move it to other layers."
            )
