"""A plat, lot by lot."""

from dataclasses import replace

from ...maps.scene import bottom_up
from ...tables.site import lots_table
from ..content import Block, Callout, ExhibitSheet, Paragraph, ParagraphStyle, TextKind
from ..scene import ExhibitScene

_MOST_ROWS_ON_SLIDES = 10
_MOST_NAMED = 60


def lots_sheet(scene: ExhibitScene, brief: bool) -> ExhibitSheet | None:
    """The sheet of areas by lot. Two or three lots that are no plat are plain enough without one."""
    review = scene.review
    table = lots_table(review)
    rows = table.rows
    if len(rows) < (2 if review.facts.plat else 4):
        return None
    shown = rows[:_MOST_ROWS_ON_SLIDES] if brief else rows
    blocks: list[Block] = [
        Paragraph("Areas in square feet", ParagraphStyle.HEADING),
        replace(table, rows=shown),
    ]
    if len(shown) < len(rows):
        blocks.append(Paragraph(f"The report lists {len(rows) - len(shown)} more.", ParagraphStyle.ASIDE))
    named = [lot for lot in scene.features("lots") if lot.fields.get("name")]
    notes = [
        Callout(TextKind.SQUARE, lot.fields["name"].removeprefix("Lot ")[:12], lot.shape)
        for lot in named[:_MOST_NAMED]
    ]
    layers = bottom_up(scene.base_map("disturbed", "kept", "proposed", "building"))
    return ExhibitSheet(
        "lots", "Lot by lot", scene.ground, layers, (*notes, *scene.name_callouts), tuple(blocks)
    )
