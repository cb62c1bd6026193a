"""The impervious ledger."""

from ....base.wording import amount
from ....model.findings import RuleTopic
from ..content import Block, Column, Paragraph, Row, Sheet, Table, Tone
from ..drawing import Drawing, drawn
from ..statements import area_note, stated

_LEGENDS = {
    "removed": "Removed",
    "before_2001": "Kept, before 2001",
    "since_2001": "Kept, since 2001",
    "undated": "Kept, undated",
    "approved_permeable": "Approved permeable",
    "replaced": "Replaced",
    "new": "New",
}
_ON_SLIDES = ("existing", "new", "replaced", "removed", "cumulative")
_TOTALS = ("existing", "proposed", "cumulative")


def ledger_sheet(drawing: Drawing, brief: bool) -> Sheet | None:
    review = drawing.review
    features = drawing.features("impervious")
    if not features:
        return None
    rows = tuple(
        Row((row.label, amount(row.sqft, "sq ft")), strong=row.key in (_TOTALS[-1:] if brief else _TOTALS))
        for row in review.ledger
        if not brief or row.key in _ON_SLIDES or (row.key == "undated" and row.sqft)
    )
    blocks: list[Block] = [
        *stated(review, RuleTopic.IMPERVIOUS, brief),
        Table("Impervious ledger", (Column("Part"), Column("Area", True)), rows),
    ]
    if review.surfaces and not brief:
        kinds = tuple(
            Row(
                (
                    row.surface.replace("_", " ").capitalize(),
                    amount(row.existing_sqft, "sq ft"),
                    amount(row.proposed_sqft, "sq ft"),
                )
            )
            for row in review.surfaces
        )
        columns = (Column("Surface"), Column("Existing", True), Column("Proposed", True))
        rounding = "Each area is rounded once, so parts can differ from their total by a square foot."
        blocks += [Table("Surfaces", columns, kinds), Paragraph(rounding, Tone.ASIDE)]
    parts = [drawn(part, words, drawing.shapes("impervious", part=part)) for part, words in _LEGENDS.items()]
    notes = [] if brief else [area_note(_LEGENDS[feature.fields["part"]], feature) for feature in features]
    return Sheet(
        "ledger",
        "Impervious ledger",
        drawing.ground,
        (*drawing.surroundings, *parts, drawing.buildings, *drawing.lines),
        (*notes, *drawing.names),
        tuple(blocks),
    )
