"""The soil loss worksheet and the swales of one plan, worked again."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import shapely
from shapely.geometry.base import BaseGeometry

from ..base.errors import InputError
from ..base.keys import Keys, Range
from ..hydrology.soil_loss import work_worksheet
from ..hydrology.swales import FLOW_YEARS, check_swale
from ..hydrology.usle import ls_factor
from ..measures.surroundings import Surroundings, mapped_soil
from ..model.plan import Plan
from ..model.soil_loss import Slope, SoilLoss, Swale
from ..ordinance.figures import storm_depths_in
from ..rules.context import RuleContext

_COORDINATE = Range("a coordinate in feet", -1e8, 1e8)


def check_soil_loss(plan: Plan, context: RuleContext, surroundings: Surroundings) -> SoilLoss | None:
    """Work the worksheet, if there is one. A fault in it stops no review."""
    if not (table := context.facts.soil_loss_worksheet):
        return None
    try:
        worked = work_worksheet(table, float(context.figures["soil_loss_tons"]))
    except InputError as refusal:
        return SoilLoss(fault=str(refusal))
    drawn = read_drawn_slope(context.facts.drawn_slope)  # the reviewer's own, so a fault is refused at once
    return replace(worked, mapped_soil=mapped_soil(plan, surroundings), drawn_slope=drawn)


def read_drawn_slope(table: Mapping[str, Any]) -> Slope | None:
    """The slope that the reviewer drew, once it has both a line and a fall."""
    keys = Keys(table, ("line", "fall_ft"), lambda path: "The fall" if "fall_ft" in path else "The slope")
    if "line" not in keys or "fall_ft" not in keys:
        return None
    ends = keys.rows("line", (_COORDINATE, _COORDINATE), "[x, y]", rising=False)
    line = shapely.LineString([ends[0], ends[-1]])
    length_ft = max(round(line.length), 1)
    slope_pct = round(100 * keys.number("fall_ft", Range("a fall in feet", 0, 2 * length_ft)) / length_ft, 1)
    return Slope(slope_pct, length_ft, float(ls_factor(slope_pct, length_ft)), line)


def check_swales(
    plan: Plan, context: RuleContext, measure: Callable[[BaseGeometry], tuple[float | None, float | None]]
) -> tuple[Swale, ...]:
    """Work each channel that has a section. `measure` gives a line's slope and drainage area."""

    def ground(line: BaseGeometry) -> tuple[float | None, float | None, float]:
        return *measure(line), storm_depths_in(context.figures)[FLOW_YEARS]

    swales = []
    for number, channel in enumerate(plan.channel_features, 1):
        if channel.fields.keys() & {"flow_cfs", "bottom_ft", "side_slope"}:
            name = channel.fields.get("name", f"Channel {number}")[:80]
            swale = check_swale(name, channel.fields, partial(ground, channel.shape))
            swales.append(replace(swale, shape=channel.shape))
    return tuple(swales)
