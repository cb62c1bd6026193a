"""The review's tables: the impervious ledger, the strip's pieces and cold water."""

from typing import Any

from shapely.geometry.base import BaseGeometry

from ..base.plain import to_plain
from ..base.wording import day
from ..gis.shapes import sqft
from ..model.review import ColdWater, LedgerRow, StripRow, SurfaceRow
from ..ordinance.figures import CUMULATIVE_SINCE
from ..rules.case import Case
from ..rules.cold_water import path_words
from ..rules.property_line import grade_words
from ..rules.runoff import is_off

LEDGER_LABELS = {
    "before_2001": f"Existing, built before {day(CUMULATIVE_SINCE)}",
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


def ledger_rows(case: Case) -> tuple[LedgerRow, ...]:
    ledger = case.ledger
    has_existing, has_proposed = case.existing_is_known, case.plan.proposed is not None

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
        "cumulative": case.cumulative_sqft if has_proposed else None,
    }
    return tuple(LedgerRow(key, label, areas[key]) for key, label in LEDGER_LABELS.items())


def surface_rows(case: Case) -> tuple[SurfaceRow, ...]:
    existing, proposed = case.ledger.existing_by_kind, case.ledger.proposed_by_kind

    def area(by_kind: dict[str, BaseGeometry], kind: str, known: bool) -> int | None:
        return (sqft(by_kind[kind]) if kind in by_kind else 0) if known else None

    return tuple(
        SurfaceRow(
            kind,
            area(existing, kind, case.existing_is_known),
            area(proposed, kind, case.plan.proposed is not None),
        )
        for kind in {**proposed, **existing}
    )


def strip_rows(case: Case) -> tuple[StripRow, ...]:
    pieces = case.strip.pieces
    grades = [""] * len(pieces)
    if case.grading and case.plan.proposed_surface:
        grades = [grade_words(case, grade) for grade in case.grading.strip]
    return tuple(
        StripRow(p.number, p.side.value, p.where, p.area_sqft, p.closest_ft, p.x, p.y, grade)
        for p, grade in zip(pieces, grades, strict=True)
    )


def terrain_table(case: Case) -> dict[str, Any] | None:
    """The figures from the DEM. Their notes stand with the review's."""
    if case.drainage is None:
        return None
    table = {**to_plain(case.drainage), "grading": to_plain(case.grading)}
    del table["notes"], table["grading"]["notes"], table["grading"]["strip"]
    for row, path in zip(table["paths"], case.drainage.paths, strict=True):
        row["words"] = path_words(path)
    return table


def runoff_table(case: Case) -> dict[str, Any] | None:
    if case.runoff is None:
        return None
    table = case.runoff.as_json()
    del table["notes"]
    for row, comparison in zip(table["comparisons"], case.runoff.comparisons, strict=True):
        row["differs"] = is_off(comparison, case.office.screening)
    return table


def cold_water_row(case: Case) -> ColdWater:
    stream = case.trout.feature.fields if case.trout.feature else {}
    known = case.thermal.found or case.thermal.mapped
    return ColdWater(
        stream.get("name"),
        stream.get("trout_class"),
        case.measures["cold_water_distance_ft"],
        case.thermal.found if known else None,
        case.thermal.site_sqft if known else None,
    )
