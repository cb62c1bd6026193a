"""The closed watershed and the ground below its outlet, over shaded relief and contours."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import shapely
from shapely.geometry.base import BaseGeometry

from ....base.formatting import format_amount
from ....gis.shapes import intersection, union
from ....model.findings import RuleTopic
from ....model.review import MapFeature
from ....reviewing.lookup import findings_about
from ...maps.scene import MapLayer
from ...tables.table import Table, numeric_table
from ..content import Callout, ExhibitSheet, TextKind, aside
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
_MAX_OUTLETS_NAMED = 8
_MAX_TIMES_THE_SITE = 8  # a watershed wider than this runs off the map, so that the site stays legible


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
    notes = [_outlet_note(outlet, numbered=len(outlets) > 1) for outlet in outlets[:_MAX_OUTLETS_NAMED]]
    county_map = scene.county_map("mapped_watershed")
    own = scene.base_map("watershed", "inundation", "disturbed_outline", "proposed", "building", "outlet")
    title = "Closed watershed and inundation" if found else "Closed watershed"
    sheet = scene.sheet("watershed", title, county_map + own, notes, blocks)
    return replace(sheet, focus=_focus(scene, county_map), terrain=terrain)


def _focus(scene: ExhibitScene, county_map: Sequence[MapLayer]) -> BaseGeometry:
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
