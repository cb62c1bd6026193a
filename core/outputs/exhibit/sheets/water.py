"""The sheets of where water goes: during construction, to a closed watershed or cold water, and in ponds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import shapely
from shapely.geometry.base import BaseGeometry

from ....base.formatting import format_amount, format_hundredths, format_sentence
from ....gis.shapes import collect, intersection, union
from ....model.findings import RuleTopic
from ....model.ponds import FLOOD_YEARS, Outfall, RoutedPond
from ....model.review import MapFeature
from ....model.terrain import format_stream
from ....reviewing.lookup import findings_about
from ...maps.scene import MapLayer, bottom_up
from ...photos import Photo
from ...report.plots import PLOT_ASPECT, soil_loss_svg
from ...tables.ponds import format_routed, outfall_table
from ...tables.site import runoff_exit_sentences
from ...tables.soil_loss import periods_table
from ...tables.table import Column, Table, numeric_table, text_table
from ..content import Block, Callout, ExhibitSheet, Paragraph, TextKind, aside
from ..paper import shorten
from ..scene import ExhibitScene
from .statements import finding_paragraphs

_FIGURES = {
    "outlet_ft": ("Outlet elevation", "ft"),
    "depth_ft": ("Depth below the outlet", "ft"),
    "watershed_sqft": ("Watershed", "sq ft"),
    "pond_sqft": ("Ground below the outlet", "sq ft"),
    "storage_cuft": ("Storage below the outlet", "cu ft"),
    "site_sqft": ("Site in the watershed", "sq ft"),
    "disturbed_sqft": ("Disturbed area in the watershed", "sq ft"),
    "site_below_outlet_sqft": ("Site below the outlet", "sq ft"),
    "impervious_below_outlet_sqft": ("Proposed impervious below it", "sq ft"),
}
_LISTED = {
    "outlet_ft": "Outlet",
    "depth_ft": "Depth",
    "watershed_sqft": "Watershed",
    "site_below_outlet_sqft": "Site below outlet",
}
_MAX_TIMES_THE_SITE = 8  # a watershed wider than this runs off the map, so that the site stays legible
_STREAM_SHOWN = 0.14  # of the map's span, around the stream's nearest point
_SMALL_SITE = 0.3  # of the map's span; a smaller site is named
_AROUND_FT = 50
_NEAR_FT = 150  # a building any further from the water is left to the report
_MAX_NAMED = 8
_NAME_LETTERS = 24


def erosion_sheet(scene: ExhibitScene, terrain: Path | None) -> ExhibitSheet | None:
    is_followed, worked = scene.features("runoff_ground"), list(_worked_blocks(scene))
    if not (is_followed or worked or scene.review.swales):
        return None
    exits = [stretch for stretch in scene.features("runoff_exits") if stretch.fields["label"]]
    notes = [Callout(TextKind.NOTE, stretch.fields["label"], stretch.shape) for stretch in exits[:_MAX_NAMED]]
    blocks = [
        *map(Paragraph, runoff_exit_sentences(scene.review) if is_followed else ()),
        *finding_paragraphs(scene, RuleTopic.EROSION),
        *worked,
    ]
    layers = scene.layers_on("erosion")
    title = "Runoff during construction" if is_followed else "Erosion control"
    return replace(scene.sheet("erosion", title, layers, notes, blocks), terrain=terrain)


def _worked_blocks(scene: ExhibitScene) -> Iterator[Block]:
    """The soil loss through the season, where a worksheet was worked."""
    if (loss := scene.review.soil_loss) and not loss.fault:
        caption = f"Soil loss through the season, by {loss.method.label}."
        yield Photo(caption, soil_loss_svg(loss).encode(), PLOT_ASPECT)
        if not scene.brief:
            yield periods_table(loss, is_brief=True)


def watershed_sheet(scene: ExhibitScene, terrain: Path | None) -> ExhibitSheet | None:
    review = scene.review
    found = [feature.fields for feature in scene.outermost("closed_watersheds")]
    if not found and all(finding.shape is None for finding in findings_about(review, RuleTopic.WATERSHED)):
        return None
    blocks = finding_paragraphs(scene, RuleTopic.WATERSHED)
    if found:
        blocks.append(_watershed_table(found, scene.brief))
    if nested := len(scene.features("closed_watersheds")) - len(found):
        blocks.append(aside(f"Nested inside, and listed in the report: {nested} more."))
    if review.terrain and not review.terrain.sure:
        blocks.append(aside(f"The DEM does not settle this. {review.terrain.why_unsure}"))
    if terrain is None:
        blocks.append(aside("The review has no DEM, so no relief or inundation is shown."))

    outlets = scene.outermost("outlets")
    notes = [_outlet_note(outlet, numbered=len(outlets) > 1) for outlet in outlets[:_MAX_NAMED]]
    county_map = scene.county_map("mapped_watershed")
    own = scene.base_map("watershed", "inundation", "disturbed_outline", "proposed", "building", "outlet")
    title = "Closed watershed and inundation" if found else "Closed watershed"
    sheet = scene.sheet("watershed", title, county_map + own, notes, blocks)
    return replace(sheet, focus=_watershed_focus(scene, county_map), terrain=terrain)


def _watershed_focus(scene: ExhibitScene, county_map: Sequence[MapLayer]) -> BaseGeometry:
    """The site with the DEM's watersheds, or else with the nearest edge of a mapped one."""
    ground = scene.ground
    size_ft = ground.envelope.length / 4
    if areas := scene.shapes("closed_watersheds"):
        reach = ground.envelope.buffer(_MAX_TIMES_THE_SITE * size_ft / 2)
        return union([ground, intersection(union(areas), reach)])
    edges = [layer.shapes for layer in county_map if layer.style.key == "mapped_watershed_edge"]
    nearest = [shapely.shortest_line(ground.envelope, line) for lines in edges for line in lines]
    return union(shape.buffer(size_ft / 2) for shape in (ground.envelope, *nearest))


def _outlet_note(outlet: MapFeature, numbered: bool) -> Callout:
    name = f"Outlet {outlet.fields['id']}" if numbered else "Outlet"
    return Callout(TextKind.NOTE, f"{name}\n{format_amount(outlet.fields['outlet_ft'], 'ft')}", outlet.shape)


def _watershed_table(found: Sequence[Mapping[str, Any]], brief: bool) -> Table:
    def figure(fields: Mapping[str, Any], key: str) -> str:
        return format_amount(fields[key], _FIGURES[key][1])

    title = "Closed watershed, from the DEM"
    if len(found) == 1:
        figures = [(_FIGURES[key][0], figure(found[0], key)) for key in (_LISTED if brief else _FIGURES)]
        return numeric_table(title, ("From the DEM", ""), figures)
    rows = [(str(fields["id"]), *(figure(fields, key) for key in _LISTED)) for fields in found]
    return numeric_table(title, ("No.", *_LISTED.values()), rows).with_stacking((0,), (1, 2), (3, 4))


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


def ponds_sheet(scene: ExhibitScene) -> ExhibitSheet | None:
    check = scene.review.ponds
    if check is None or not check.ponds:
        return None
    ponds, floods = scene.features("ponds"), scene.features("pond_flood")
    buildings = scene.features("buildings")
    near = [b for b in buildings if any(p.shape.distance(b.shape) <= _NEAR_FT for p in ponds)][:_MAX_NAMED]
    notes = [_level_note(flood, f"{FLOOD_YEARS}-year level", "level_ft") for flood in floods[:_MAX_NAMED]]
    with_openings = [building for building in near if building.fields["lowest_opening_ft"] is not None]
    notes += [_level_note(building, "Lowest opening", "lowest_opening_ft") for building in with_openings]
    blocks = finding_paragraphs(scene, RuleTopic.PONDS)
    if not scene.brief:
        blocks += [_levels_table(check.ponds), *map(_peaks_table, check.outfalls)]
    if not floods:
        blocks.append(aside("No water is mapped: that needs a routed level and a finished grade."))
    layers = scene.base_map("disturbed_outline", "kept", "proposed", "building", "pond_flood", "pond_rim")
    sheet = scene.sheet("ponds", f"Ponds in the {FLOOD_YEARS}-year storm", layers, notes, blocks)
    shown = [pond.shape.envelope.buffer(_AROUND_FT) for pond in ponds] + [building.shape for building in near]
    return replace(sheet, focus=collect(shown)) if ponds else sheet


def _level_note(feature: MapFeature, label: str, field: str) -> Callout:
    name, level = shorten(feature.fields["name"], _NAME_LETTERS), format_hundredths(feature.fields[field])
    return Callout(TextKind.NOTE, f"{name}\n{label}\n{level} ft", feature.shape)


def _levels_table(ponds: Sequence[RoutedPond]) -> Table:
    headings = ("Pond", f"{FLOOD_YEARS}-year, ft", "Top of bank", "Spills, as drawn", "To a lot line")
    rows = []
    for pond in ponds:
        spill = format_hundredths(pond.drawn.spill_ft if pond.drawn else None)
        to_line = format_amount(pond.drawn.flood_to_line_ft if pond.drawn else None, "ft")
        rows.append((pond.name, format_routed(pond.flood_ft), format_hundredths(pond.top_ft), spill, to_line))
    return numeric_table("Pond levels", headings, rows).with_stacking((0,), (1, 2), (3, 4))


def _peaks_table(outfall: Outfall) -> Table:
    """An outfall's peak flows. A sheet shows no table's title, so the first heading names the outfall."""
    table = outfall_table(outfall, with_declared=False)
    return replace(table, columns=(Column(f"Peak at {outfall.name}"), *table.columns[1:]))
