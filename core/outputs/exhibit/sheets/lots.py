"""A plat, lot by lot."""

from dataclasses import replace

from ...tables.site import lots_table
from ..content import Block, Callout, ExhibitSheet, TextKind, aside, heading
from ..scene import ExhibitScene

_MAX_ROWS_ON_SLIDES = 10
_MAX_NAMED = 60


def lots_sheet(scene: ExhibitScene) -> ExhibitSheet | None:
    """The sheet of areas by lot. Two or three lots that are no plat are plain enough without one."""
    review = scene.review
    table = lots_table(review)
    rows = table.rows
    if len(rows) < (2 if review.facts.plat else 4):
        return None
    shown = rows[:_MAX_ROWS_ON_SLIDES] if scene.brief else rows
    blocks: list[Block] = [heading("Areas in square feet"), replace(table, rows=shown)]
    if len(shown) < len(rows):
        blocks.append(aside(f"The report lists {len(rows) - len(shown)} more."))
    lots = [(name, lot.shape) for lot in scene.features("lots") if (name := lot.fields.get("name"))]
    notes = [Callout(TextKind.SQUARE, name.removeprefix("Lot ")[:12], shape) for name, shape in lots]
    layers = scene.base_map("disturbed", "kept", "proposed", "building")
    return scene.sheet("lots", "Lot by lot", layers, notes[:_MAX_NAMED], blocks)
