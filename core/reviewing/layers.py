"""The review's map layers, each feature carrying the review's own figures."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import shapely
from shapely.geometry.base import BaseGeometry

from ..base.parsing import Period
from ..gis.shapes import difference, intersection, sqft
from ..measures.lots import site_lots
from ..model.comments import CommentState
from ..model.findings import Finding
from ..model.measured import lot_label
from ..model.plan import Feature, Plan, Surface
from ..model.review import FINDING_LAYERS, PINS_LAYER, REFERENCE_LAYERS, MapFeature, Review, StripRow
from ..model.runoff import AreaRunoff
from ..model.sheets import SHEETS_LAYER
from ..ordinance.catalog import load_catalog
from ..rules.context import RuleContext
from ..store.serialization import serialize
from .comments import reviewer_comment
from .ponds import pond_layers
from .tables import LEDGER_LABELS, cold_water_row

if TYPE_CHECKING:
    from .measuring import MeasuredPlan


def map_layers(measuring: "MeasuredPlan", strip: Sequence[StripRow]) -> dict[str, tuple[MapFeature, ...]]:
    """The layers of a new review by name, but for its findings' marks. Empty ones are left out."""
    plan, context = measuring.plan, measuring.context
    layers: dict[str, Iterable[MapFeature]] = {
        "site": [
            MapFeature(
                plan.site, {"area_sqft": context.measures["site_sqft"], **citation_fields('14.04, "Site"')}
            )
        ],
        "lots": _lot_features(plan),
        "disturbed": [
            MapFeature(plan.disturbed, {"area_sqft": context.disturbed_sqft, **citation_fields("14.06(1)")})
        ],
        "impervious_proposed": map(_surface_feature, plan.proposed or ()),
        "impervious_existing": map(_surface_feature, plan.existing or ()),
        "drives": [MapFeature(line, citation_fields("14.06(4)")) for line in plan.drives or ()],
        "channels": [MapFeature(line, citation_fields("14.06(3)")) for line in plan.channels or ()],
        "land_cover": map(_foreign_feature, plan.land_cover or ()),
        SHEETS_LAYER: [MapFeature(picture.outline, picture.fields) for picture in plan.pictures],
        "strip": [
            MapFeature(piece.shape, serialize(row) | citation_fields("14.11(5)"))
            for piece, row in zip(context.strip.pieces, strip, strict=True)
        ],
    }
    layers |= impervious_layers(context)
    if context.trout.line and context.measures["cold_water_distance_ft"] is not None:
        fields = serialize(cold_water_row(context)) | citation_fields("14.12(2)(f)")
        layers["cold_water_line"] = [MapFeature(context.trout.line, fields)]
    for dimension, name in enumerate(REFERENCE_LAYERS):
        layers[name] = [
            _foreign_feature(feature, layer=layer, position=position)
            for layer, features in measuring.surroundings.features_read.items()
            for position, feature in enumerate(features)
            if shapely.get_dimensions(feature.shape) == dimension
        ]
    return _without_empty(layers)


def impervious_layers(context: RuleContext) -> dict[str, tuple[MapFeature, ...]]:
    """The layers that change with what counts as impervious."""
    layers = {
        "impervious": _ledger_features(context),
        "drainage_areas": [
            _drainage_area_feature(area) for area in (context.runoff.areas if context.runoff else ())
        ],
        **pond_layers(context.ponds, citation_fields("14.12(1)(k)")),
    }
    if context.drainage:
        watersheds = [
            (watershed, serialize(watershed) | citation_fields("14.12(2)(g)"))
            for watershed in context.drainage.watersheds
        ]
        layers["closed_watersheds"] = [
            MapFeature(watershed.shape, fields) for watershed, fields in watersheds
        ]
        layers["inundation"] = [MapFeature(watershed.inundation, fields) for watershed, fields in watersheds]
        layers["outlets"] = [MapFeature(watershed.outlet, fields) for watershed, fields in watersheds]
        layers["flow_paths"] = [
            MapFeature(path.line, serialize(path) | citation_fields("14.12(2)(f)"))
            for path in context.drainage.paths
        ]
    return _without_empty(layers)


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
    marks = {
        name: tuple(
            _finding_feature(f) for f in review.findings if shapely.get_dimensions(f.shape) == dimension
        )
        for dimension, name in FINDING_LAYERS.items()
    }
    pinned = (
        reviewer_comment(comment, review)
        for comment in review.comments
        if comment.pin and comment.state is CommentState.OPEN
    )
    marks[PINS_LAYER] = tuple(
        MapFeature(
            comment.shape,
            {
                "number": comment.number,
                "key": comment.key,
                "title": comment.title,
                "text": comment.remedy,
                **citation_fields(comment.clause or "14.10(3)(c)"),
            },
        )
        for comment in pinned
    )
    return replace(
        review, layers={name: drawn for name, drawn in {**review.layers, **marks}.items() if drawn}
    )


def citation_fields(citation: str) -> dict[str, str]:
    """The fields by which a map feature cites a clause."""
    return {"clause": citation, "anchor": load_catalog()[citation].anchor}


def _ledger_features(context: RuleContext) -> list[MapFeature]:
    """A feature for each part of the ledger. What is existing here is what the project leaves standing."""
    ledger = context.ledger
    left_standing = difference(ledger.standing, ledger.proposed)
    parts: dict[str, BaseGeometry] = {
        "before_2001": intersection(ledger.before_cutoff, left_standing),
        "since_2001": intersection(ledger.since_cutoff, left_standing),
        "undated": intersection(ledger.undated, left_standing),
        "new": ledger.new,
        "replaced": ledger.replaced,
        "removed": ledger.removed,
        "approved_permeable": ledger.approved_permeable,
    }
    labels = LEDGER_LABELS | {
        "before_2001": "Kept, from before 2001",
        "since_2001": "Kept, built since 2001",
        "undated": "Kept, undated",
    }
    return [
        MapFeature(
            shape,
            {"part": key, "label": labels[key], "area_sqft": sqft(shape), **citation_fields("14.07(1)")},
        )
        for key, shape in parts.items()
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
    """A feature from someone else's layer.

    Their field names could clash with ours or SQL's, so they go in one column, as JSON.
    """
    fields = json.dumps(dict(feature.fields), ensure_ascii=False)
    return MapFeature(feature.shape, {**known, "name": feature.fields.get("name"), "fields": fields})


def _drainage_area_feature(area: AreaRunoff) -> MapFeature:
    fields: dict[str, Any] = {"name": area.name, "area_sqft": area.area_sqft}
    for phase in ("before", "after"):
        fields[f"cn_{phase}"] = getattr(area, phase).curve_number
        fields |= {
            f"peak_{storm.years}yr_{phase}_cfs": getattr(storm, phase).peak_cfs for storm in area.storms
        }
    return MapFeature(area.shape, fields | citation_fields("14.12(1)(c)"))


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
    return MapFeature(finding.shape, fields | citation_fields(finding.clause))
