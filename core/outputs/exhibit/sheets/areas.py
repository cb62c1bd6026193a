"""The sheets of areas: the takeoff on the applicant's own sheet, the impervious ledger, and a plat's lots."""

from collections.abc import Iterator
from dataclasses import replace

from ....base.formatting import format_amount
from ....gis.shapes import union
from ....model.findings import RuleTopic
from ....model.plan import ROLE_LABELS, Role
from ...maps.styles import styles_of
from ...tables.site import ROUNDING_NOTE, ledger_table, lots_table, surfaces_table
from ...tables.table import numeric_table
from ...takeoff import error_statement, sheet_overlays, takeoff_statement
from ..content import Block, Callout, ExhibitSheet, Paragraph, TextKind, aside, heading
from ..scene import ExhibitScene
from .statements import area_note, finding_paragraphs

_MEASURES = {
    Role.SITE: ("site_sqft", "sq ft"),
    Role.DISTURBED: ("disturbed_sqft", "sq ft"),
    Role.IMPERVIOUS_PROPOSED: ("impervious_proposed_sqft", "sq ft"),
    Role.DRIVES: ("longest_drive_ft", "ft"),
    Role.CHANNELS: ("channel_disturbed_ft", "ft"),
}
_LABELS = ROLE_LABELS | {Role.DRIVES: "Longest new drive", Role.CHANNELS: "Open channel disturbed"}
_PARTS_ON_SLIDES = ("undated", "existing", "new", "replaced", "removed", "cumulative")
_MAX_LOTS_ON_SLIDES = 10
_MAX_LOTS_NAMED = 60


def takeoff_sheets(scene: ExhibitScene) -> Iterator[ExhibitSheet]:
    review, taken_off = scene.review, scene.review.taken_off
    if taken_off is None:
        return
    figures = {role: format_amount(review.measures[name], unit) for role, (name, unit) in _MEASURES.items()}
    existing_sqft = next(part.sqft for part in review.ledger if part.key == "existing")
    figures[Role.IMPERVIOUS_EXISTING] = format_amount(existing_sqft, "sq ft")
    for place, overlay in enumerate(sheet_overlays(review), 1):
        rows = [(_LABELS[role], figures[role]) for role in reversed(overlay.shapes) if role in figures]
        blocks: list[Block] = [
            Paragraph(takeoff_statement(taken_off)),
            numeric_table("Taken off the sheet", ("Shape", "Size"), rows),
            *finding_paragraphs(scene, RuleTopic.TAKEOFF),
        ]
        if not scene.brief:
            check = "" if taken_off.scale_in_doubt else f" {taken_off.scale_check}"
            scaled = f"Shown: {overlay.use.title}, scaled {overlay.use.scale_from}.{check}"
            blocks.append(aside(f"{scaled} {error_statement(taken_off)}"))
        key, title = f"takeoff{place}", f"Takeoff from page {overlay.use.page}"
        focus = union([scene.ground, *overlay.shapes.values()])
        yield ExhibitSheet(key, title, focus, overlay.layers, (), tuple(blocks), overlay=overlay)


def ledger_sheet(scene: ExhibitScene) -> ExhibitSheet | None:
    review, features = scene.review, scene.features("impervious")
    if not features:
        return None
    blocks = finding_paragraphs(scene, RuleTopic.IMPERVIOUS)
    blocks.append(ledger_table(review, _PARTS_ON_SLIDES if scene.brief else ()))
    if review.surfaces and not scene.brief:
        blocks += [surfaces_table(review), aside(ROUNDING_NOTE)]
    labels = {style.key: style.label for style in styles_of("impervious")}
    notes = [] if scene.brief else [area_note(labels[part.fields["part"]], part) for part in features]
    return scene.sheet("ledger", "Impervious ledger", scene.base_map(*labels, "building"), notes, blocks)


def lots_sheet(scene: ExhibitScene) -> ExhibitSheet | None:
    """The sheet of areas by lot. Two or three lots that are no plat are plain enough without one."""
    review = scene.review
    table = lots_table(review)
    rows = table.rows
    if len(rows) < (2 if review.facts.plat else 4):
        return None
    shown = rows[:_MAX_LOTS_ON_SLIDES] if scene.brief else rows
    blocks: list[Block] = [heading("Areas in square feet"), replace(table, rows=shown)]
    if len(shown) < len(rows):
        blocks.append(aside(f"The report lists {len(rows) - len(shown)} more."))
    lots = [(name, lot.shape) for lot in scene.features("lots") if (name := lot.fields.get("name"))]
    notes = [Callout(TextKind.SQUARE, name.removeprefix("Lot ")[:12], shape) for name, shape in lots]
    layers = scene.base_map("disturbed", "kept", "proposed", "building")
    return scene.sheet("lots", "Lot by lot", layers, notes[:_MAX_LOTS_NAMED], blocks)
