"""The units of a drawing in local coordinates. Its header is only a claim, and is often wrong."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import median

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....base.arrays import GeometryArray
from ....gis.shapes import union
from ....gis.units import FEET_PER_UNIT, UNIT_NAMES
from ....model.plan import Plan, Role
from ....model.takeoff import Takeoff
from ...layers.coordinates import CoordinateSystem, unit_of_local_system
from ...layers.source import Records
from ..linework import Linework, scale_shapes
from ..stated_areas import find_stated_areas
from . import evidence
from .weighing import MIN_LOT_SQFT, Evidence, SizeCheck, weigh_size

_USUAL_UNITS = ("ft", "in", "m", "mm")
_UNIT_OF_SIZE = {feet: unit for unit, feet in FEET_PER_UNIT.items()}
_SMALLEST_LETTER_FT = 0.3  # 3/32 in, at a quarter inch to the foot, is 0.375
_ROUGHLY = 0.12  # enough to tell one unit from another


def drawn_evidence(linework: Linework) -> tuple[Evidence, ...]:
    """What a drawing shows of its units before any shape has a role."""
    lines, text = _lines(linework), linework.text
    # A drawing's bar is often sized for a sheet that is plotted at another scale.
    bars = (replace(bar, is_binding=False) for _, bar in evidence.scale_bars(text.texts))
    return (
        *evidence.written_lengths(text.texts, lines),
        *evidence.dimensions(text.dimensions),
        *bars,
        *evidence.parking_stalls(lines, is_telling=True),
    )


def linework_of(records: Records) -> Linework:
    """What is known of the drawing behind a layer that is not CAD: an import's lines, or only its units."""
    units = records.units or unit_of_local_system(records.crs or "")
    return records.linework or Linework({}, {}, units=units)


def drawn_shapes(plan: Plan, system: CoordinateSystem) -> dict[Role, BaseGeometry]:
    """The shapes whose areas a plan may state, in the units that they were drawn in."""
    proposed = union(surface.shape for surface in plan.proposed or ())
    shapes = {Role.SITE: plan.site, Role.DISTURBED: plan.disturbed, Role.IMPERVIOUS_PROPOSED: proposed}
    return {role: scale_shapes(shape, 1 / system.feet_per_unit) for role, shape in shapes.items()}


def _lines(linework: Linework) -> GeometryArray:
    return np.concatenate([np.empty(0, object), *linework.lines.values()])


def likeliest_units(linework: Linework, found: Sequence[Evidence], lot_area: float | None = None) -> str:
    """The units that the evidence shows; else the header's, or feet if those make the plan too small."""
    claimed, texts = linework.units or "ft", linework.text.texts
    lots = [area.sqft / 2 for area in find_stated_areas(linework.text) if area.role is Role.SITE]
    if lot_area is None:  # which is no larger than the whole drawing
        lot_area = shapely.box(*shapely.total_bounds(linework.shapes)).area if len(linework.shapes) else 0

    def is_too_small(size: float) -> bool:
        is_fine_print = bool(texts) and median(text.height for text in texts) * size < _SMALLEST_LETTER_FT
        return is_fine_print or lot_area * size**2 < max(MIN_LOT_SQFT, min(lots, default=0))

    telling = [item for item in found if item.source != evidence.STALLS]  # pavers may look the same

    def weight(unit: str) -> tuple[int, bool]:
        size = FEET_PER_UNIT[unit]
        support = sum(3 if item.is_binding else 1 for item in telling if item.bears_out(size))
        return support, unit in (claimed, "ft") and not is_too_small(size)

    return max((claimed, *_USUAL_UNITS), key=weight)


def check_units(
    linework: Linework,
    drawn: Sequence[Evidence],
    shapes: Mapping[Role, BaseGeometry],
    known: Sequence[evidence.KnownArea],
    takeoff: Takeoff,
    units: str | None,
    is_chosen: bool,
) -> tuple[str, SizeCheck]:
    """The `units`, or else the likeliest, and their check. `shapes` are in the drawing's own coordinates."""
    claimed, lot_area = linework.units or "ft", shapes[Role.SITE].area
    found, picked_from = list(drawn), _lines(linework)[: None if takeoff.picks else 0]
    # A rough match of areas bears out the claimed units, and only a close one overrules them.
    for _, item in evidence.areas(find_stated_areas(linework.text), known, shapes, picked_from):
        rough = replace(item, tolerance=_ROUGHLY, telling_within=7 * item.telling_within)
        if rough.fits(FEET_PER_UNIT[claimed]):
            found.append(rough)
        elif any(item.fits(FEET_PER_UNIT[unit]) for unit in _USUAL_UNITS):
            found.append(item)  # else the outline is what differs, as a note says
    units = units or likeliest_units(linework, found, lot_area)
    size, is_overruled = FEET_PER_UNIT[units], linework.units not in (None, units)
    return units, weigh_size(
        size,
        lot_area * size**2,
        [*found, *evidence.placement_fit(takeoff.placement, size, _ROUGHLY, size)],
        usual=[FEET_PER_UNIT[unit] for unit in (claimed, *_USUAL_UNITS)],
        name=lambda size: UNIT_NAMES.get(_UNIT_OF_SIZE.get(size, ""), f"{size:.3g} ft to a unit"),
        choose=_UNIT_OF_SIZE.get,
        is_settled=is_chosen,
        remark=f"Its header says {UNIT_NAMES[claimed]}, but headers are often wrong." if is_overruled else "",
    )
