"""The impervious ledger."""

from ....base.wording import amount
from ....model.findings import RuleTopic
from ...maps.scene import bottom_up
from ...maps.styles import styles_of
from ..content import Block, Column, Paragraph, Row, Sheet, Table, Tone
from ..scene import ExhibitScene
from ..statements import area_note, stated

_ON_SLIDES = ("existing", "new", "replaced", "removed", "cumulative")
_TOTALS = ("existing", "proposed", "cumulative")


def ledger_sheet(scene: ExhibitScene, brief: bool) -> Sheet | None:
    review = scene.review
    features = scene.features("impervious")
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
    labels = {style.key: style.label for style in styles_of("impervious")}
    notes = [] if brief else [area_note(labels[feature.fields["part"]], feature) for feature in features]
    return Sheet(
        "ledger",
        "Impervious ledger",
        scene.ground,
        bottom_up(scene.base_map(*labels, "building")),
        (*notes, *scene.names),
        tuple(blocks),
    )
