"""The map layers of a plan's practices, and of the runoff that gets past them."""

from ..base.formatting import format_sentence, format_sqft
from ..model.erosion import UNPROTECTED_SQFT
from ..model.plan import Plan, Role
from ..model.review import MapFeature
from ..rules.context import RuleContext
from ..rules.site_runoff import describe_exit


def runoff_layers(plan: Plan, context: RuleContext) -> dict[str, list[MapFeature]]:
    layers = {role.value: [MapFeature(shape) for shape in shapes] for role, shapes in plan.practices.items()}
    if (runoff := context.site_runoff) is None:
        return layers
    stays, leaves = ("caught", "not caught") if context.catchers_are_known else ("stays", "leaves")
    ground = [
        (runoff.caught, stays, context.disturbed_sqft - runoff.uncaught_sqft),
        (runoff.uncaught, leaves, runoff.uncaught_sqft),
    ]
    layers["runoff_ground"] = [
        MapFeature(shape, {"runoff": fate, "area_sqft": area_sqft, "grade": runoff.grade})
        for shape, fate, area_sqft in ground
    ]
    layers["runoff_exits"], layers["runoff_courses"] = [], []
    for stretch in runoff.exits:
        label = format_sqft(stretch.area_sqft) if stretch.area_sqft > UNPROTECTED_SQFT else ""
        words = format_sentence(describe_exit(stretch))
        fields = {"area_sqft": stretch.area_sqft, "label": label, "words": words}
        layers["runoff_exits"].append(MapFeature(stretch.shape, fields))
        layers["runoff_courses"].append(MapFeature(stretch.course, fields))
    faults = [(run.shape, "too much slope above it") for run in runoff.overlong_runs]
    for load in runoff.loads:
        faults.append((load.shape, "steers water to its end" if load.is_steered else "concentrated flow"))
    layers["flagged_barriers"] = [MapFeature(shape, {"fault": fault}) for shape, fault in faults]
    traps = layers[Role.SEDIMENT_TRAPS.value] = []
    for trap in runoff.traps:
        sizes = {"area_sqft": trap.area_sqft, "drains_sqft": trap.drains_sqft}
        traps.append(MapFeature(trap.shape, {**sizes, "flagged": "yes" if trap.is_small else "no"}))
    return layers
