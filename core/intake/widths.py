"""A polyline with a width: a drive or a walk drawn in one stroke, or only a heavy pen."""

from collections.abc import Mapping

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..base.arrays import GeometryArray
from ..base.errors import InputError
from ..base.wording import format_count
from ..gis.shapes import union
from ..model.plan import Role
from .repair import HAIRLINE_FT, LayerLog, parts_of_dimension

# Limits are drawn with the heaviest pen on a sheet, and a lot is never a stroke.
_NARROWEST_AREA_FT = {Role.IMPERVIOUS_PROPOSED: 3.0, Role.IMPERVIOUS_EXISTING: 3.0, Role.DISTURBED: 8.0}


def fill_wide_lines(
    shapes: GeometryArray, bands: Mapping[int, BaseGeometry], role: Role, log: LayerLog
) -> GeometryArray:
    """The shapes, with each line wide enough to be an area replaced by the ground under it.

    `bands` holds that ground, by row, for each line that has a width.
    """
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
        raise InputError(
            f"{log.label} has a closed polyline {widths_ft[row]:g} ft wide at {log.format_place(shapes[row])}. It "
            "could be a looped drive or the outline of an area. Draw its edges, or set its width to 0."
        )
    filled = shapes.copy()
    if strokes := [row for row in wide if row not in in_ring]:
        filled[strokes] = [bands[row] for row in strokes]
        area_sqft = union(filled[strokes]).area
        log.note(
            f"{format_count(len(strokes), 'wide polyline')} measured at full width ({area_sqft:,.0f} sq ft), "
            f"as at {log.format_place(shapes[strokes[0]])}. Check that none is only a heavy line.",
            prominent=True,
        )
    return filled
