"""The applicant's own sheet, with the shapes that were taken off it."""

from collections.abc import Iterator

from ....base.formatting import format_amount
from ....gis.shapes import union
from ....model.findings import RuleTopic
from ....model.plan import ROLE_LABELS, Role
from ...tables.table import numeric_table
from ...takeoff import error_statement, sheet_overlays, takeoff_statement
from ..content import Block, ExhibitSheet, Paragraph, aside
from ..scene import ExhibitScene
from .statements import finding_paragraphs

_MEASURES = {
    Role.SITE: ("site_sqft", "sq ft"),
    Role.DISTURBED: ("disturbed_sqft", "sq ft"),
    Role.IMPERVIOUS_PROPOSED: ("impervious_proposed_sqft", "sq ft"),
    Role.DRIVES: ("longest_drive_ft", "ft"),
    Role.CHANNELS: ("channel_disturbed_ft", "ft"),
}
_LABELS = ROLE_LABELS | {Role.DRIVES: "Longest new drive", Role.CHANNELS: "Open channel disturbed"}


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
