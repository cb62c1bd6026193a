"""A model made ready for a review: the ordinance's storms, and the plan's numbers where it gives none."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from ...gis.units import round_acres, round_half_up
from ...model.ponds import ModelArea, NonstandardStorm
from ...model.runoff import Condition, Phase, RunoffCheck
from ..declared import name_key, parse_return_period
from ..hydrograph import IMPERVIOUS_CURVE_NUMBER, Subarea
from ..rainfall import Distribution
from .model import ModelStorm, PondModel, Subcatchment

_AREA_TOLERANCE = 0.05  # the share by which two areas may differ, and still be set against each other


class PlanAreas:
    """The runoff check's drainage areas, by name."""

    def __init__(self, runoff: RunoffCheck | None) -> None:
        self.all = runoff.areas if runoff else ()
        self._named = {name_key(area.name): area for area in self.all}

    def condition(self, name: str, phase: Phase) -> Condition:
        area = self._named.get(name_key(name))
        return Condition() if area is None else area.before if phase is Phase.BEFORE else area.after

    def drawn_areas(self, phase: Phase) -> dict[str, Condition]:
        """The areas that are drawn for a phase, with their conditions."""
        conditions = {area.name: self.condition(area.name, phase) for area in self.all}
        return {name: condition for name, condition in conditions.items() if condition.area_sqft}

    def sqft(self, phase: Phase) -> int:
        return sum(condition.area_sqft or 0 for condition in self.drawn_areas(phase).values())

    def fill_in(self, name: str, phase: Phase, given: Subcatchment) -> Subcatchment:
        """A subcatchment with the plan's parts and time of concentration where it lacks its own."""
        condition = self.condition(name, phase)
        return replace(given, parts=given.parts or _parts(condition), tc_min=given.tc_min or condition.tc_min)


def _parts(condition: Condition) -> tuple[Subarea, ...]:
    """The two parts that the runoff check itself uses."""
    if condition.curve_number is None or not condition.area_sqft:
        return ()
    if condition.pervious_curve_number is None:
        return ((condition.area_sqft, condition.curve_number),)
    unsoiled = (patch for patch in condition.patches if patch.soil_group is None)
    hard = sum(patch.area_sqft for patch in unsoiled if patch.curve_number == IMPERVIOUS_CURVE_NUMBER)
    return (hard, IMPERVIOUS_CURVE_NUMBER), (condition.area_sqft - hard, condition.pervious_curve_number)


def prepare_for_review(model: PondModel, plan: PlanAreas, storms_in: Mapping[int, float]) -> PondModel:
    """The model with the design storms in place of its own, and its blanks filled from the plan."""
    after = {name: plan.fill_in(name, Phase.AFTER, area) for name, area in model.subcatchments.items()}
    model = replace(model, nodes={**model.nodes, **after}, storms=_design_storms(model, storms_in))
    before = model.before or _predevelopment_from_plan(model, plan)
    before = {name: plan.fill_in(name, Phase.BEFORE, area) for name, area in before.items()}
    return replace(model, before=before)


def _design_storms(model: PondModel, storms_in: Mapping[int, float]) -> dict[str, ModelStorm]:
    """The storms to route. A model that brings its own hydrographs has only the storms that they are for."""
    given = {parse_return_period(name): storm for name, storm in model.storms.items()}
    if not any(storm.inflows for storm in model.storms.values()):
        return {str(years): ModelStorm(inches) for years, inches in sorted(storms_in.items())}
    return {
        str(years): ModelStorm(None if given[years].rain_in is None else inches, inflows=given[years].inflows)
        for years, inches in sorted(storms_in.items())
        if years in given and given[years].inflows
    }


def _predevelopment_from_plan(model: PondModel, plan: PlanAreas) -> dict[str, Subcatchment]:
    """The plan's areas before development, but only where they are plainly the model's own ground."""
    drawn, areas = plan.drawn_areas(Phase.BEFORE), model.subcatchments
    if not areas or any(storm.inflows for storm in model.storms.values()):
        return {}
    difference_sqft = abs(sum(area.sqft for area in areas.values()) - plan.sqft(Phase.AFTER))
    if len(model.outfalls) == 1 and difference_sqft <= _AREA_TOLERANCE * plan.sqft(Phase.AFTER):
        return {name: Subcatchment((), None, model.outfalls[0]) for name in drawn}
    if any(name not in plan.drawn_areas(Phase.AFTER) for name in drawn):
        return {}
    before: dict[str, Subcatchment] = {}
    for outfall in model.outfalls:
        names = model.draining_to(outfall)
        if all(plan.condition(name, Phase.BEFORE).area_sqft for name in names):
            before |= dict.fromkeys(names, Subcatchment((), None, outfall))
    return before


def differing_storms(given: PondModel, storms_in: Mapping[int, float]) -> Iterator[NonstandardStorm]:
    """The model's own storms that differ from the design storms in depth or distribution."""
    for name, storm in given.storms.items():
        years, is_mse4 = parse_return_period(name), storm.distribution == Distribution.MSE4
        if years is None or years not in storms_in or storm.rain_in is None:
            continue
        if storm.rain_in != storms_in[years] or not is_mse4:
            yield NonstandardStorm(years, storm.rain_in, storms_in[years], is_mse4)


def model_areas(given: PondModel, model: PondModel, plan: PlanAreas) -> Iterator[ModelArea]:
    """Each subcatchment as it was routed, beside the plan's area of the same name."""
    after = Phase.AFTER, given.subcatchments, model.subcatchments
    for phase, stated, used in (after, (Phase.BEFORE, given.before, model.before)):
        for name, area in used.items():
            if not area.is_routable:
                continue
            drawn = plan.condition(name, phase)
            from_plan = name not in stated or not stated[name].parts
            yield ModelArea(
                name,
                phase,
                area.to,
                round_acres(area.sqft),
                (from_plan and drawn.curve_number) or round_half_up(area.curve_number, 1),
                area.tc_min or 0,
                from_plan,
                round_acres(drawn.area_sqft) if drawn.area_sqft else None,
                drawn.curve_number,
            )
