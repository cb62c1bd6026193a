"""The review's tables: the impervious ledger, the strip's pieces and cold water."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from shapely.geometry.base import BaseGeometry

from ..base.formatting import format_date
from ..gis.shapes import EMPTY, sqft
from ..model.plan import Role
from ..model.review import ColdWater, LedgerRow, StripRow, SurfaceRow
from ..ordinance.figures import CUMULATIVE_SINCE
from ..rules.context import RuleContext
from ..rules.property_line import describe_grade, needs_authorization
from ..store.serialization import as_stored

LEDGER_LABELS = {
    "before_2001": f"Existing, built before {format_date(CUMULATIVE_SINCE)}",
    "since_2001": "Existing, built on or after that day",
    "undated": "Existing, with no date that tells",
    "existing": "All existing",
    "new": "New",
    "replaced": "Replaced",
    "proposed": "All proposed",
    "removed": "Removed",
    "approved_permeable": "Approved permeable, not counted",
    "standing": "Standing after the project",
    "cumulative": "Cumulative since 2001",
}


def ledger_rows(context: RuleContext) -> tuple[LedgerRow, ...]:
    """The impervious ledger. An area is None where the layer that it needs was not sent."""
    ledger = context.ledger
    has_existing, has_proposed = context.existing_is_known, context.proposed_is_known

    def area(shape: BaseGeometry, known: bool) -> int | None:
        return sqft(shape) if known else None

    areas = {
        "before_2001": area(ledger.before_cutoff, has_existing),
        "since_2001": area(ledger.since_cutoff, has_existing),
        "undated": area(ledger.undated, has_existing),
        "existing": area(ledger.existing, has_existing),
        "new": area(ledger.new, has_proposed),
        "replaced": area(ledger.replaced, has_proposed),
        "proposed": area(ledger.proposed, has_proposed),
        "removed": area(ledger.removed, has_existing),
        "approved_permeable": area(ledger.approved_permeable, has_proposed),
        "standing": area(ledger.standing, has_existing and has_proposed),
        "cumulative": context.cumulative_sqft if has_proposed else None,
    }
    if context.as_declared:
        areas |= {
            key: int(whole)
            for key in areas
            if (whole := context.measures.get(f"impervious_{key}_sqft")) is not None
        }
    rows = [LedgerRow(key, label, areas[key]) for key, label in LEDGER_LABELS.items()]
    if context.allowance_sqft is not None:
        built_out = context.built_out_sqft if has_proposed else None
        rows.append(LedgerRow("allowance", "Allowed on the lots, and not yet drawn", context.allowance_sqft))
        rows.append(LedgerRow("built_out", "Cumulative once the lots are built", built_out))
    return tuple(rows)


def surface_rows(context: RuleContext) -> tuple[SurfaceRow, ...]:
    """The existing and proposed area of each kind of surface."""
    existing, proposed = context.ledger.existing_by_kind, context.ledger.proposed_by_kind
    has_existing, has_proposed = context.existing_is_known, context.proposed_is_known

    def area(by_kind: Mapping[str, BaseGeometry], kind: str, known: bool) -> int | None:
        return sqft(by_kind.get(kind, EMPTY)) if known else None

    return tuple(
        SurfaceRow(kind, area(existing, kind, has_existing), area(proposed, kind, has_proposed))
        for kind in {**proposed, **existing}
    )


def strip_rows(context: RuleContext) -> tuple[StripRow, ...]:
    """A row for each piece of the strip, with its change of grade where that was measured."""
    rows = [
        StripRow(p.number, p.side.value, p.where, p.area_sqft, p.closest_ft, p.x, p.y, line=p.line)
        for p in context.strip.pieces
    ]
    if not (context.grading and Role.PROPOSED_SURFACE in context.sent):
        return tuple(rows)
    graded = zip(rows, context.strip.pieces, context.grading.strip, strict=True)
    return tuple(
        replace(
            row,
            grade=describe_grade(context, piece, grade),
            needs_authorization=needs_authorization(context, piece, grade),
        )
        for row, piece, grade in graded
    )


def impervious_fields(context: RuleContext) -> dict[str, Any]:
    """The fields of a review that change with what counts as impervious."""
    return {
        "measures": context.measures,
        "ledger": ledger_rows(context),
        "surfaces": surface_rows(context),
        "lots": context.lots,
        # Their shapes are in the map layers, and their notes stand with the review's.
        "terrain": context.drainage and as_stored(replace(context.drainage, notes=())),
        "runoff": context.runoff and as_stored(replace(context.runoff, notes=())),
        "ponds": as_stored(context.ponds),
    }


def cold_water_row(context: RuleContext) -> ColdWater:
    trout, thermal, distance_ft = context.trout, context.thermal, context.measures["cold_water_distance_ft"]
    if thermal.found or thermal.mapped:
        return ColdWater(trout.name, trout.trout_class, distance_ft, thermal.found, thermal.site_sqft)
    return ColdWater(trout.name, trout.trout_class, distance_ft, None, None)
