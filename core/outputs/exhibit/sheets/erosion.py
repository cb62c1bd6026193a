"""Where the runoff from the work goes, over the contours, with the practices that catch it."""

from dataclasses import replace
from pathlib import Path

from ....model.findings import RuleTopic
from ...tables.site import runoff_exit_sentences
from ..content import Callout, ExhibitSheet, Paragraph, TextKind
from ..scene import ExhibitScene
from .statements import finding_paragraphs

_MAX_LABELED = 8


def erosion_sheet(scene: ExhibitScene, terrain: Path | None) -> ExhibitSheet | None:
    if not scene.features("runoff_ground"):
        return None
    labeled = [stretch for stretch in scene.features("runoff_exits") if stretch.fields["label"]][
        :_MAX_LABELED
    ]
    notes = [Callout(TextKind.NOTE, stretch.fields["label"], stretch.shape) for stretch in labeled]
    blocks = [
        *map(Paragraph, runoff_exit_sentences(scene.review)),
        *finding_paragraphs(scene, RuleTopic.EROSION),
    ]
    layers = scene.layers_on("erosion")
    return replace(
        scene.sheet("erosion", "Runoff during construction", layers, notes, blocks), terrain=terrain
    )
