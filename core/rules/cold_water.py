"""Whether the site lies near or drains to cold water, permit or no permit: 14.12(2)(f)."""

from dataclasses import replace

from shapely.geometry.base import BaseGeometry

from ..base.formatting import format_feet, format_list, format_sentence, format_sqft
from ..model.findings import RuleKind, RuleTopic, Status
from ..model.terrain import PathEnding, RunoffPath, format_stream
from ..ordinance.figures import Figure
from .context import RuleContext
from .rule import Findings, RuleResult, join_sentences, rule, unknown_result


def path_to_trout(context: RuleContext) -> RunoffPath | None:
    """The shortest flow path from the site that reaches a trout stream, if the DEM shows one."""
    paths = context.drainage.paths if context.drainage else ()
    to_trout = (path for path in paths if path.ending is PathEnding.TROUT_STREAM)
    return min(to_trout, key=lambda path: path.length_ft, default=None)


def describe_flow_path(context: RuleContext) -> str:
    """A clause on where the DEM takes the site's runoff; empty with no flow path."""
    if to_trout := path_to_trout(context):
        return f"by the DEM, the shortest path of runoff {to_trout.words}"
    paths = context.drainage.paths if context.drainage else ()
    return f"by the DEM, most of the site's runoff {paths[0].words}" if paths else ""


@rule(
    "Cold water",
    "14.12(2)(f)",
    RuleKind.PLACE,
    "site",
    "thermal_watersheds",
    "trout_streams",
    "runoff_paths",
    rests_on_value=False,
    topic=RuleTopic.COLD_WATER,
)
def cold_water(context: RuleContext, findings: Findings) -> RuleResult:
    trout, thermal = context.trout, context.thermal
    distance_ft = None if trout.is_far else trout.distance_ft
    screen = Figure.office_limit(trout.within_ft, "<=", "ft")
    watershed = _describe_thermal_watershed(context)
    clauses = (watershed, _describe_distance(context), describe_flow_path(context))
    words = join_sentences(filter(None, clauses))
    result = RuleResult(Status.DOES_NOT_APPLY, words, distance_ft, screen, quantity="to a trout stream")
    flow_path = None if thermal.mapped else path_to_trout(context)
    if thermal.found or trout.near or flow_path:
        stream = format_stream(trout.name, trout.trout_class)
        near = f"{stream} is {format_feet(distance_ft)} away" if trout.near else ""
        why = "; ".join(filter(None, (watershed, near))) or "runoff appears to reach a trout stream"
        shape = _finding_shape(context, flow_path)
        return replace(result, status=Status.FLAG, shape=shape, to_applicant=format_sentence(why))
    if thermal.mapped and trout.mapped:
        return result
    maps = {"thermal_watersheds": thermal.mapped, "trout_streams": trout.mapped}
    needs = dict.fromkeys(context.need_for_layer(layer) for layer, mapped in maps.items() if not mapped)
    result = unknown_result("Cold water is not ruled out", *needs, value=distance_ft, figure=screen)
    return result.with_sentence(words)


def _finding_shape(context: RuleContext, flow_path: RunoffPath | None) -> BaseGeometry | None:
    if context.trout.near:
        work = context.site if context.disturbed.is_empty else context.disturbed
        return context.trout.line if context.trout.distance_ft else work
    return flow_path.line if flow_path and not context.thermal.found else context.thermal.shape


def _describe_thermal_watershed(context: RuleContext) -> str:
    thermal = context.thermal
    if not thermal.found:
        return "the site is outside the mapped thermal watersheds" if thermal.mapped else ""
    area = format_sqft(thermal.site_sqft or thermal.disturbed_sqft)
    name = f" ({format_list(thermal.names)})" if thermal.names else ""
    return f"{area} of the {'site' if thermal.site_sqft else 'work'} lies in a thermal watershed{name}"


def _describe_distance(context: RuleContext) -> str:
    trout = context.trout
    if trout.distance_ft is None or trout.is_far:
        return "no mapped trout stream is near" if trout.mapped else ""
    stream = format_stream(trout.name, trout.trout_class)
    start = "site" if context.disturbed.is_empty else "work"
    return f"the nearest trout stream, {stream}, is {format_feet(trout.distance_ft)} from the {start}"
