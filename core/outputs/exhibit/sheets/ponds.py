"""Each pond's 200-year water, beside its bank, the buildings and the property lines."""

from collections.abc import Sequence
from dataclasses import replace

from shapely.geometry.base import BaseGeometry

from ....base.formatting import format_amount, format_hundredths
from ....gis.shapes import collect
from ....model.findings import RuleTopic
from ....model.ponds import FLOOD_YEARS, Outfall, RoutedPond
from ...maps.scene import bottom_up
from ...tables.ponds import format_routed, outfall_table
from ...tables.table import Column, Row, Table
from ..content import Block, Callout, ExhibitSheet, Paragraph, ParagraphStyle, TextKind
from ..scene import ExhibitScene
from ..typesetting import shorten
from .statements import finding_paragraphs

_AROUND_FT = 50
_NEAR_FT = 150  # a building any further from the water is left to the report
_MOST_NAMED = 8
_NAME_LETTERS = 24


def ponds_sheet(scene: ExhibitScene, brief: bool) -> ExhibitSheet | None:
    review, check = scene.review, scene.review.ponds
    if check is None or not check.ponds:
        return None
    ponds, floods = scene.features("ponds"), scene.features("pond_flood")
    near = [
        building
        for building in scene.features("buildings")
        if any(pond.shape.distance(building.shape) <= _NEAR_FT for pond in ponds)
    ][:_MOST_NAMED]
    notes = [
        _level_note(
            feature.fields["name"], f"{FLOOD_YEARS}-year level", feature.fields["level_ft"], feature.shape
        )
        for feature in floods[:_MOST_NAMED]
    ]
    notes += [
        _level_note(feature.fields["name"], "Lowest opening", opening_ft, feature.shape)
        for feature in near
        if (opening_ft := feature.fields["lowest_opening_ft"]) is not None
    ]
    blocks: list[Block] = [*finding_paragraphs(review, RuleTopic.PONDS, brief)]
    if not brief:
        blocks += [_levels_table(check.ponds), *map(_peaks_table, check.outfalls)]
    if not floods:
        blocks.append(
            Paragraph(
                "No water is mapped: that needs a routed level and a finished grade.", ParagraphStyle.ASIDE
            )
        )
    layers = bottom_up(
        scene.base_map("disturbed_outline", "kept", "proposed", "building", "pond_flood", "pond_rim")
    )
    shown = [feature.shape.envelope.buffer(_AROUND_FT) for feature in ponds] + [
        feature.shape for feature in near
    ]
    focus = collect(shown) if ponds else scene.ground
    return ExhibitSheet(
        "ponds",
        f"Ponds in the {FLOOD_YEARS}-year storm",
        focus,
        layers,
        (*notes, *scene.name_callouts),
        tuple(blocks),
    )


def _level_note(name: str, what: str, level_ft: float, shape: BaseGeometry) -> Callout:
    return Callout(
        TextKind.NOTE, f"{shorten(name, _NAME_LETTERS)}\n{what}\n{format_hundredths(level_ft)} ft", shape
    )


def _levels_table(ponds: Sequence[RoutedPond]) -> Table:
    headings = (f"{FLOOD_YEARS}-year, ft", "Top of bank", "Spills, as drawn", "To a lot line")
    rows = tuple(
        Row(
            (
                pond.name,
                format_routed(pond.flood_ft),
                format_hundredths(pond.top_ft),
                format_hundredths(pond.drawn.spill_ft if pond.drawn else None),
                format_amount(pond.drawn.flood_to_line_ft if pond.drawn else None, "ft"),
            )
        )
        for pond in ponds
    )
    columns = (Column("Pond"), *(Column(heading, True) for heading in headings))
    return Table("Pond levels", columns, rows, ((0,), (1, 2), (3, 4)))


def _peaks_table(outfall: Outfall) -> Table:
    """An outfall's peak flows. A sheet shows no table's title, so the first heading names the outfall."""
    table = outfall_table(outfall, with_declared=False)
    return replace(table, columns=(Column(f"Peak at {outfall.name}"), *table.columns[1:]))
