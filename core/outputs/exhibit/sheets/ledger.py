"""The impervious ledger."""

from ....model.findings import RuleTopic
from ...maps.styles import styles_of
from ...tables.site import ROUNDING_NOTE, ledger_table, surfaces_table
from ..content import ExhibitSheet, aside
from ..scene import ExhibitScene
from .statements import area_note, finding_paragraphs

_ON_SLIDES = ("undated", "existing", "new", "replaced", "removed", "cumulative")


def ledger_sheet(scene: ExhibitScene) -> ExhibitSheet | None:
    review = scene.review
    features = scene.features("impervious")
    if not features:
        return None
    blocks = finding_paragraphs(scene, RuleTopic.IMPERVIOUS)
    blocks.append(ledger_table(review, _ON_SLIDES if scene.brief else ()))
    if review.surfaces and not scene.brief:
        blocks += [surfaces_table(review), aside(ROUNDING_NOTE)]
    labels = {style.key: style.label for style in styles_of("impervious")}
    notes = [] if scene.brief else [area_note(labels[part.fields["part"]], part) for part in features]
    return scene.sheet("ledger", "Impervious ledger", scene.base_map(*labels, "building"), notes, blocks)
