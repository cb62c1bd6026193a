"""Where the runoff from the work goes, over the contours, with the practices that catch it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ....model.findings import RuleTopic
from ...photos import Photo
from ...report.plots import PLOT_ASPECT, soil_loss_svg
from ...tables.site import runoff_exit_sentences
from ...tables.soil_loss import periods_table
from ..content import Block, Callout, ExhibitSheet, Paragraph, TextKind
from ..scene import ExhibitScene
from .statements import finding_paragraphs

_MAX_LABELED = 8


def erosion_sheet(scene: ExhibitScene, terrain: Path | None) -> ExhibitSheet | None:
    is_followed, worked = scene.features("runoff_ground"), list(_worked_blocks(scene))
    if not (is_followed or worked or scene.review.swales):
        return None
    labeled = [stretch for stretch in scene.features("runoff_exits") if stretch.fields["label"]][
        :_MAX_LABELED
    ]
    notes = [Callout(TextKind.NOTE, stretch.fields["label"], stretch.shape) for stretch in labeled]
    blocks = [
        *map(Paragraph, runoff_exit_sentences(scene.review) if is_followed else ()),
        *finding_paragraphs(scene, RuleTopic.EROSION),
        *worked,
    ]
    layers = scene.layers_on("erosion")
    title = "Runoff during construction" if is_followed else "Erosion control"
    return replace(scene.sheet("erosion", title, layers, notes, blocks), terrain=terrain)


def _worked_blocks(scene: ExhibitScene) -> Iterator[Block]:
    """The soil loss through the season, where a worksheet was worked."""
    if (loss := scene.review.soil_loss) and not loss.fault:
        caption = f"Soil loss through the season, by {loss.method.label}."
        yield Photo(caption, soil_loss_svg(loss).encode(), PLOT_ASPECT)
        if not scene.brief:
            yield periods_table(loss, is_brief=True)
