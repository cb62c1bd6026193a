"""Cold water: the stream, how far it is, and where the runoff goes."""

from dataclasses import replace

import shapely

from ....base.formatting import format_amount, format_sentence
from ....gis.shapes import collect
from ....model.findings import RuleTopic
from ....model.terrain import format_stream
from ....reviewing.lookup import findings_about
from ...maps.scene import bottom_up
from ...tables.table import text_table
from ..content import Callout, ExhibitSheet, TextKind, aside
from ..scene import ExhibitScene
from .statements import finding_paragraphs

_STREAM_SHOWN = 0.14  # of the map's span, around the stream's nearest point
_SMALL_SITE = 0.3  # of the map's span; a smaller site is named


def cold_water_sheet(scene: ExhibitScene) -> ExhibitSheet | None:
    review, water = scene.review, scene.review.cold_water
    finding, lines = findings_about(review, RuleTopic.COLD_WATER)[0], scene.layer("stream_distance").shapes
    if finding.shape is None and not (finding.remarks and lines):
        return None
    paths = scene.features("flow_paths")
    shown = [scene.ground, *lines, *scene.shapes("flow_paths", ending="trout_stream")]
    span_ft = shapely.GeometryCollection(shown).envelope.length / 4
    ends = [shapely.Point(shapely.get_coordinates(line)[-1]) for line in shown[1:]]
    focus = collect([*shown, *(end.buffer(_STREAM_SHOWN * span_ft) for end in ends)])

    distance = format_amount(water.distance_ft, "ft")
    notes = [Callout(TextKind.NOTE, f"{distance}\nfrom the work", line) for line in lines]
    notes += [
        Callout(TextKind.NOTE, f"Runoff path\n{format_amount(path.fields['length_ft'], 'ft')}", path.shape)
        for path in paths
        if not scene.brief or path.fields["ending"] == "trout_stream"
    ]
    if scene.ground.envelope.length / 4 < _SMALL_SITE * span_ft:
        notes.append(Callout(TextKind.NOTE, "Site", scene.site))

    blocks = finding_paragraphs(scene, RuleTopic.COLD_WATER)
    if not scene.brief:
        stream = "not known" if water.distance_ft is None else format_stream(water.stream, water.trout_class)
        routes = [format_sentence(path.fields["words"]).removesuffix(".") for path in paths]
        rows = [
            ("Nearest trout stream", stream),
            ("From the work, in a straight line", distance),
            ("Site in a thermal watershed", format_amount(water.thermal_sqft, "sq ft")),
            *(("Shortest path of runoff, by the DEM", route) for route in routes),
        ]
        blocks.append(text_table("Cold water", ("Cold water", ""), rows[2:] if water.is_far else rows))
    if review.terrain is None:
        blocks.append(aside("The review has no DEM, so the path of runoff was not traced."))
    names = [replace(name, is_required=name.text == water.stream) for name in scene.name_callouts]
    layers = scene.county_map("thermal_watershed")
    layers += scene.base_map("disturbed", "proposed", "flow_path", "stream_distance")
    return ExhibitSheet("cold_water", "Cold water", focus, bottom_up(layers), (*notes, *names), tuple(blocks))
