"""The impervious ledger."""

from dataclasses import replace

from ....model.findings import RuleTopic
from ....model.review import Review
from ...maps.scene import bottom_up
from ...maps.styles import styles_of
from ...tables.site import ROUNDING_NOTE, ledger_table, surfaces_table
from ...tables.table import Table
from ..content import Block, ExhibitSheet, Paragraph, ParagraphStyle
from ..scene import ExhibitScene
from .statements import area_note, finding_paragraphs

_ON_SLIDES = ("existing", "new", "replaced", "removed", "cumulative")


def ledger_sheet(scene: ExhibitScene, brief: bool) -> ExhibitSheet | None:
    review = scene.review
    features = scene.features("impervious")
    if not features:
        return None
    ledger = ledger_table(review)
    blocks: list[Block] = [
        *finding_paragraphs(review, RuleTopic.IMPERVIOUS, brief),
        _for_slides(ledger, review) if brief else ledger,
    ]
    if review.surfaces and not brief:
        blocks += [surfaces_table(review), Paragraph(ROUNDING_NOTE, ParagraphStyle.ASIDE)]
    labels = {style.key: style.label for style in styles_of("impervious")}
    notes = [] if brief else [area_note(labels[feature.fields["part"]], feature) for feature in features]
    return ExhibitSheet(
        "ledger",
        "Impervious ledger",
        scene.ground,
        bottom_up(scene.base_map(*labels, "building")),
        (*notes, *scene.name_callouts),
        tuple(blocks),
    )


def _for_slides(ledger: Table, review: Review) -> Table:
    rows = tuple(
        replace(row, is_total=part.key == "cumulative")
        for part, row in zip(review.ledger, ledger.rows, strict=True)
        if part.key in _ON_SLIDES or (part.key == "undated" and part.sqft)
    )
    return replace(ledger, rows=rows)
