"""The impervious ledger."""

from dataclasses import replace

from ....model.findings import RuleTopic
from ....model.review import Review
from ...maps.styles import styles_of
from ...tables.site import ROUNDING_NOTE, ledger_table, surfaces_table
from ...tables.table import Table
from ..content import ExhibitSheet, aside
from ..scene import ExhibitScene
from .statements import area_note, finding_paragraphs

_ON_SLIDES = ("existing", "new", "replaced", "removed", "cumulative")


def ledger_sheet(scene: ExhibitScene) -> ExhibitSheet | None:
    review = scene.review
    features = scene.features("impervious")
    if not features:
        return None
    ledger = ledger_table(review)
    blocks = finding_paragraphs(scene, RuleTopic.IMPERVIOUS)
    blocks.append(_for_slides(ledger, review) if scene.brief else ledger)
    if review.surfaces and not scene.brief:
        blocks += [surfaces_table(review), aside(ROUNDING_NOTE)]
    labels = {style.key: style.label for style in styles_of("impervious")}
    notes = [] if scene.brief else [area_note(labels[part.fields["part"]], part) for part in features]
    return scene.sheet("ledger", "Impervious ledger", scene.base_map(*labels, "building"), notes, blocks)


def _for_slides(ledger: Table, review: Review) -> Table:
    rows = tuple(
        replace(row, is_total=part.key == "cumulative")
        for part, row in zip(review.ledger, ledger.rows, strict=True)
        if part.key in _ON_SLIDES or (part.key == "undated" and part.sqft)
    )
    return replace(ledger, rows=rows)
