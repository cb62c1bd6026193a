"""A plat, lot by lot."""

from ...lot_table import lot_table
from ...maps.scene import bottom_up
from ..content import Block, Callout, Column, Lettering, Paragraph, Row, Sheet, Table, Tone
from ..scene import ExhibitScene

_MOST_ROWS_ON_SLIDES = 10
_MOST_NAMED = 60


def lots_sheet(scene: ExhibitScene, brief: bool) -> Sheet | None:
    """Two or three lots that are no plat are plain enough on the other sheets."""
    review = scene.review
    heads, rows = lot_table(review)
    if len(rows) < (2 if review.facts.plat else 4):
        return None
    shown = rows[:_MOST_ROWS_ON_SLIDES] if brief else rows
    columns = (Column(heads[0]), *(Column(head, True) for head in heads[1:]))
    blocks: list[Block] = [
        Paragraph("Areas in square feet", Tone.HEADING),
        Table("Lots", columns, tuple(Row(tuple(row)) for row in shown)),
    ]
    if len(shown) < len(rows):
        blocks.append(Paragraph(f"The report lists {len(rows) - len(shown)} more.", Tone.ASIDE))
    named = [lot for lot in scene.features("lots") if lot.fields.get("name")]
    notes = [
        Callout(Lettering.SQUARE, lot.fields["name"].removeprefix("Lot ")[:12], lot.shape)
        for lot in named[:_MOST_NAMED]
    ]
    layers = bottom_up(scene.base_map("disturbed", "kept", "proposed", "building"))
    return Sheet("lots", "Lot by lot", scene.ground, layers, (*notes, *scene.names), tuple(blocks))
