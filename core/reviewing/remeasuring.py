"""A saved review's plan, from its map layers: where it kept no measurements, and to try today's rules."""

import json
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import Any

from shapely.geometry.base import BaseGeometry

from ..base.parsing import Period
from ..gis.shapes import EMPTY, single_parts
from ..measures.surroundings import Surroundings
from ..model.basis import RESULT_KEY
from ..model.measured import StripPiece, StripSide
from ..model.plan import PRACTICE_ROLES, Feature, Plan, Role, Surface
from ..model.ponds import PondCheck
from ..model.review import REFERENCE_LAYERS, MapFeature, Review, StripRow
from ..model.runoff import RunoffCheck
from ..model.terrain import Drainage
from ..office.reference import InMemoryReference
from ..office.settings import Office
from ..store.migrations import parse_strip_grade
from .measuring import (
    MeasuredPlan,
    measure_shapes,
    with_drainage,
    with_fingerprints,
    with_permeable_alternative,
)


def remeasure_from_layers(review: Review, office: Office) -> MeasuredPlan:
    """Measure a review's map layers again. What the submitted files and the DEM gave is taken as saved."""
    plan = saved_plan(review)
    around = Surroundings(plan, stored_reference(review), office.screening.reach_ft)
    context = measure_shapes(plan, review.facts, office, around)
    context = replace(context, sent=review.sent, grading=review.grading, plan_measures=review.measures)
    context = replace(context, soil_loss=review.soil_loss, swales=review.swales)
    drawn = _shapes(review, "strip", "piece")
    pieces = tuple(_strip_piece(row, drawn.get(row.piece, EMPTY)) for row in review.strip)
    context = replace(context, strip=replace(context.strip, pieces=pieces), lots=review.lots or context.lots)
    if not (review.runoff or review.terrain):
        context = with_permeable_alternative(plan, context, around)
    if review.runoff:
        context = replace(context, runoff=_runoff(review, review.runoff))
    if review.ponds:
        context = replace(context, ponds=_ponds(review, review.ponds))
    if review.terrain and (grading := review.grading):
        grades = grading.strip or tuple(parse_strip_grade(row.grade) for row in review.strip)
        context = with_drainage(context, _drainage(review, review.terrain), replace(grading, strip=grades))
    saved = {key: value for f in review.findings for key, value in f.basis.items() if key != RESULT_KEY}
    fingerprints = {**with_fingerprints(plan, context, around).fingerprints, **saved}
    return MeasuredPlan(plan, replace(context, fingerprints=fingerprints), around)


def _strip_piece(row: StripRow, shape: BaseGeometry) -> StripPiece:
    side = StripSide(row.side)
    return StripPiece(
        row.piece, side, row.where, row.area_sqft, row.closest_ft, row.x, row.y, shape, row.line
    )


def saved_plan(review: Review) -> Plan:
    """The plan, as far as the review's map layers hold it."""

    def surfaces(role: Role) -> tuple[Surface, ...] | None:
        return tuple(map(_surface, review.layers.get(role, ()))) if role in review.sent else None

    def lines(role: Role) -> tuple[BaseGeometry, ...] | None:
        drawn = tuple(line for one in review.layers.get(role, ()) for line in single_parts(one.shape, 1))
        return drawn if role in review.sent else None

    return Plan(
        site=review.layer_union("site"),
        lots=tuple(lot.shape for lot in review.layers.get("lots", ())),
        disturbed=review.layer_union("disturbed"),
        proposed=surfaces(Role.IMPERVIOUS_PROPOSED),
        existing=surfaces(Role.IMPERVIOUS_EXISTING),
        drives=lines(Role.DRIVES),
        channels=lines(Role.CHANNELS),
        practices={
            role: tuple(f.shape for f in review.layers.get(role, ()))
            for role in PRACTICE_ROLES
            if role in review.sent
        },
        located=review.located,
        as_declared=review.settings.as_declared,
        other_cases=review.settings.other_cases,
        taken_off=review.taken_off,
        size_doubt=next(
            (finding.message for finding in review.findings if finding.rule == "takeoff_scale"), ""
        ),
        north_as_set=review.north_as_set,
    )


def _surface(feature: MapFeature) -> Surface:
    fields = feature.fields
    days = [date.fromisoformat(day) for day in (fields["built"] or "").split(" to ") if day]
    connected = {"yes": True, "no": False}.get(fields["connected"])
    built = Period(days[0], days[-1]) if days else None
    return Surface(feature.shape, fields["surface"], built, fields["removed"] == "yes", connected)


def _shapes(review: Review, layer: str, key: str) -> Mapping[Any, BaseGeometry]:
    return {feature.fields[key]: feature.shape for feature in review.layers.get(layer, ())}


def _runoff(review: Review, runoff: RunoffCheck) -> RunoffCheck:
    drawn = _shapes(review, "drainage_areas", "name")
    areas = tuple(replace(area, shape=drawn.get(area.name, EMPTY)) for area in runoff.areas)
    return replace(runoff, areas=areas)


def _drainage(review: Review, terrain: Drainage) -> Drainage:
    areas, lines = _shapes(review, "closed_watersheds", "id"), _shapes(review, "flow_paths", "words")
    watersheds = tuple(replace(shed, shape=areas.get(shed.id, EMPTY)) for shed in terrain.watersheds)
    paths = tuple(replace(path, line=lines.get(path.words, EMPTY)) for path in terrain.paths)
    return replace(terrain, watersheds=watersheds, paths=paths)


def _ponds(review: Review, check: PondCheck) -> PondCheck:
    shapes = _shapes(review, "ponds", "name")
    ponds = (
        replace(pond, drawn=pond.drawn and replace(pond.drawn, shape=shapes.get(pond.name, EMPTY)))
        for pond in check.ponds
    )
    return replace(check, ponds=tuple(ponds))


def stored_reference(review: Review) -> InMemoryReference:
    """The reference features that the review used, which its GeoPackage keeps."""
    layers: dict[str, list[Feature]] = {name: [] for name in review.settings.reference_layers}
    kept = [feature for name in REFERENCE_LAYERS for feature in review.layers.get(name, ())]
    for feature in sorted(kept, key=lambda feature: feature.fields["position"]):
        shape = feature.shape.geoms[0] if len(feature.shape.geoms) == 1 else feature.shape
        layers[feature.fields["layer"]].append(Feature(shape, json.loads(feature.fields["fields"])))
    return InMemoryReference(layers, notes=review.settings.reference_notes)
