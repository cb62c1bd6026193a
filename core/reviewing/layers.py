"""The review's map layers, each feature carrying the review's own figures."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import shapely
from shapely.geometry.base import BaseGeometry

from ..base.parsing import Period
from ..gis.shapes import difference, intersection, sqft
from ..measures.strip import site_lots
from ..model.comments import Comment, CommentState
from ..model.findings import Finding
from ..model.measured import lot_label
from ..model.plan import Feature, Plan, Surface
from ..model.ponds import PondCheck
from ..model.review import FINDING_LAYERS, PINS_LAYER, REFERENCE_LAYERS, MapFeature, Review, StripRow
from ..model.runoff import AreaRunoff
from ..model.sheets import SHEETS_LAYER
from ..office.sources import fields_read
from ..ordinance.catalog import load_catalog
from ..rules.context import RuleContext
from ..store.serialization import serialize
from .comments import reviewer_comment
from .runoff_layers import runoff_layers
from .tables import LEDGER_LABELS, cold_water_row

if TYPE_CHECKING:
    from .measuring import MeasuredPlan


def map_layers(measured: "MeasuredPlan", strip: Sequence[StripRow]) -> dict[str, tuple[MapFeature, ...]]:
    """The layers of a new review by name, but for its findings' marks. Empty ones are left out."""
    plan, context = measured.plan, measured.context
    pieces = zip(context.strip.pieces, strip, strict=True)
    layers: dict[str, Iterable[MapFeature]] = {
        "site": [_feature(plan.site, '14.04, "Site"', area_sqft=context.measures["site_sqft"])],
        "lots": _lot_features(plan),
        "disturbed": [_feature(plan.disturbed, "14.06(1)", area_sqft=context.disturbed_sqft)],
        "impervious_proposed": map(_surface_feature, plan.proposed or ()),
        "impervious_existing": map(_surface_feature, plan.existing or ()),
        "drives": [_feature(line, "14.06(4)") for line in plan.drives or ()],
        "channels": [_feature(line, "14.06(3)") for line in plan.channels or ()],
        "land_cover": map(_foreign_feature, plan.land_cover or ()),
        SHEETS_LAYER: [MapFeature(picture.outline, picture.fields) for picture in plan.pictures],
        "strip": [_feature(piece.shape, "14.11(5)", **serialize(row)) for piece, row in pieces],
        **impervious_layers(context),
        **runoff_layers(plan, context),
    }
    if context.trout.line and context.measures["cold_water_distance_ft"] is not None:
        fields = serialize(cold_water_row(context))
        layers["cold_water_line"] = [_feature(context.trout.line, "14.12(2)(f)", **fields)]
    for dimension, name in enumerate(REFERENCE_LAYERS):
        layers[name] = [
            _foreign_feature(
                replace(feature, fields=fields_read(layer, feature.fields)), layer=layer, position=position
            )
            for layer, features in measured.surroundings.features_read.items()
            for position, feature in enumerate(features)
            if shapely.get_dimensions(feature.shape) == dimension
        ]
    return _without_empty(layers)


def impervious_layers(context: RuleContext) -> dict[str, tuple[MapFeature, ...]]:
    """The layers that change with what counts as impervious."""
    layers: dict[str, Iterable[MapFeature]] = {
        "impervious": _ledger_features(context),
        "drainage_areas": map(_drainage_area_feature, context.runoff.areas if context.runoff else ()),
        **(_pond_layers(context.ponds) if context.ponds else {}),
    }
    if drainage := context.drainage:
        rows, clause = [(watershed, serialize(watershed)) for watershed in drainage.watersheds], "14.12(2)(g)"
        layers["closed_watersheds"] = [_feature(watershed.shape, clause, **row) for watershed, row in rows]
        layers["inundation"] = [_feature(watershed.inundation, clause, **row) for watershed, row in rows]
        layers["outlets"] = [_feature(watershed.outlet, clause, **row) for watershed, row in rows]
        layers["flow_paths"] = [
            _feature(path.line, "14.12(2)(f)", **serialize(path)) for path in drainage.paths
        ]
    return _without_empty(layers)


def _feature(shape: BaseGeometry, citation: str, /, **fields: Any) -> MapFeature:
    """A map feature with those fields, and two more by which it cites a clause."""
    return MapFeature(shape, {**fields, "clause": citation, "anchor": load_catalog()[citation].anchor})


def _pond_layers(check: PondCheck) -> dict[str, list[MapFeature]]:
    ponds, floods, clause = [], [], "14.12(1)(k)"
    for pond, drawn in ((pond, pond.drawn) for pond in check.ponds if pond.drawn):
        levels = {"bottom_ft": drawn.bottom_ft, "spill_ft": drawn.spill_ft, "top_ft": pond.top_ft}
        flood = {"level_ft": pond.flood_ft, "area_sqft": drawn.flood_sqft}
        ponds.append(_feature(drawn.shape, clause, name=pond.name, **levels))
        floods.append(_feature(drawn.flood, clause, name=pond.name, **flood))
    buildings = [_feature(building.shape, clause, **serialize(building)) for building in check.buildings]
    return {"ponds": ponds, "pond_flood": floods, "buildings": buildings}


def _without_empty(layers: Mapping[str, Iterable[MapFeature]]) -> dict[str, tuple[MapFeature, ...]]:
    drawn = {name: tuple(f for f in features if not f.shape.is_empty) for name, features in layers.items()}
    return {name: features for name, features in drawn.items() if features}


def _lot_features(plan: Plan) -> list[MapFeature]:
    named = site_lots(plan)
    tree = shapely.STRtree([lot.shape for lot in named])
    names = (
        [lot_label(named[index].name) for index in tree.query(lot.representative_point(), "within")]
        for lot in plan.lots
    )
    return [
        MapFeature(lot, {"lot": number, "area_sqft": sqft(lot), "name": name[0] if name else None})
        for number, (lot, name) in enumerate(zip(plan.lots, names, strict=True), 1)
    ]


def with_finding_layers(review: Review) -> Review:
    """The review with the layers that show its findings and the reviewer's own comments."""
    layers = dict(review.layers)
    for dimension, name in FINDING_LAYERS.items():
        drawn = (finding for finding in review.findings if shapely.get_dimensions(finding.shape) == dimension)
        layers[name] = tuple(map(_finding_feature, drawn))
    own = (reviewer_comment(each, review) for each in review.comments if each.state is CommentState.OPEN)
    layers[PINS_LAYER] = tuple(_pin_feature(comment, comment.shape) for comment in own if comment.shape)
    return replace(review, layers={name: features for name, features in layers.items() if features})


def _pin_feature(comment: Comment, shape: BaseGeometry) -> MapFeature:
    fields = {"number": comment.number, "key": comment.key, "title": comment.title, "text": comment.remedy}
    return _feature(shape.centroid, comment.clause or "14.10(3)(c)", **fields)


def _ledger_features(context: RuleContext) -> list[MapFeature]:
    """A feature for each part of the ledger. What is existing here is what the project leaves standing."""
    ledger = context.ledger
    left_standing = difference(ledger.standing, ledger.proposed)
    kept = {
        "before_2001": ("Kept, from before 2001", ledger.before_cutoff),
        "since_2001": ("Kept, built since 2001", ledger.since_cutoff),
        "undated": ("Kept, undated", ledger.undated),
    }
    parts = [(key, label, intersection(shape, left_standing)) for key, (label, shape) in kept.items()]
    for key in ("new", "replaced", "removed", "approved_permeable"):
        parts.append((key, LEDGER_LABELS[key], getattr(ledger, key)))
    return [
        _feature(shape, "14.07(1)", part=key, label=label, area_sqft=sqft(shape))
        for key, label, shape in parts
        if sqft(shape)
    ]


def _surface_feature(surface: Surface) -> MapFeature:
    answers = {True: "yes", False: "no", None: None}
    fields = {"removed": answers[surface.removed], "connected": answers[surface.connected]}
    return MapFeature(
        surface.shape, {"surface": surface.kind, "built": _format_period(surface.built), **fields}
    )


def _format_period(period: Period | None) -> str | None:
    if period is None:
        return None
    return str(period.first) if period.first == period.last else f"{period.first} to {period.last}"


def _foreign_feature(feature: Feature, **known: str | int) -> MapFeature:
    """Someone else's feature. Its field names could clash with ours or SQL's, so they go in as JSON."""
    fields = json.dumps(dict(feature.fields), ensure_ascii=False)
    return MapFeature(feature.shape, {**known, "name": feature.fields.get("name"), "fields": fields})


def _drainage_area_feature(area: AreaRunoff) -> MapFeature:
    fields: dict[str, Any] = {"name": area.name, "area_sqft": area.area_sqft}
    for phase in ("before", "after"):
        fields[f"cn_{phase}"] = getattr(area, phase).curve_number
        for storm in area.storms:
            fields[f"peak_{storm.years}yr_{phase}_cfs"] = getattr(storm, phase).peak_cfs
    return _feature(area.shape, "14.12(1)(c)", **fields)


def _finding_feature(finding: Finding) -> MapFeature:
    fields = {
        "number": finding.number,
        "rule": finding.rule,
        "title": finding.title,
        "status": finding.status.value,
        "group": finding.group.value,
        "value": finding.value_text,
        "threshold": finding.threshold_text,
        "message": finding.message,
        "decision": finding.decision.text if finding.decision else None,
        "link": finding.link,
    }
    return _feature(finding.shape, finding.clause, **fields)
