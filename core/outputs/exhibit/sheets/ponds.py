"""Each pond's 200-year water, beside its bank, the buildings and the property lines."""

from collections.abc import Sequence
from dataclasses import replace

from ....base.formatting import format_amount, format_hundredths
from ....gis.shapes import collect
from ....model.findings import RuleTopic
from ....model.ponds import FLOOD_YEARS, Outfall, RoutedPond
from ....model.review import MapFeature
from ...tables.ponds import format_routed, outfall_table
from ...tables.table import Column, Table, numeric_table
from ..content import Callout, ExhibitSheet, TextKind, aside
from ..scene import ExhibitScene
from ..typesetting import shorten
from .statements import finding_paragraphs

_AROUND_FT = 50
_NEAR_FT = 150  # a building any further from the water is left to the report
_MAX_NAMED = 8
_NAME_LETTERS = 24


def ponds_sheet(scene: ExhibitScene) -> ExhibitSheet | None:
    check = scene.review.ponds
    if check is None or not check.ponds:
        return None
    ponds, floods = scene.features("ponds"), scene.features("pond_flood")
    buildings = scene.features("buildings")
    near = [b for b in buildings if any(p.shape.distance(b.shape) <= _NEAR_FT for p in ponds)][:_MAX_NAMED]
    notes = [_level_note(flood, f"{FLOOD_YEARS}-year level", "level_ft") for flood in floods[:_MAX_NAMED]]
    with_openings = [building for building in near if building.fields["lowest_opening_ft"] is not None]
    notes += [_level_note(building, "Lowest opening", "lowest_opening_ft") for building in with_openings]
    blocks = finding_paragraphs(scene, RuleTopic.PONDS)
    if not scene.brief:
        blocks += [_levels_table(check.ponds), *map(_peaks_table, check.outfalls)]
    if not floods:
        blocks.append(aside("No water is mapped: that needs a routed level and a finished grade."))
    layers = scene.base_map("disturbed_outline", "kept", "proposed", "building", "pond_flood", "pond_rim")
    sheet = scene.sheet("ponds", f"Ponds in the {FLOOD_YEARS}-year storm", layers, notes, blocks)
    shown = [pond.shape.envelope.buffer(_AROUND_FT) for pond in ponds] + [building.shape for building in near]
    return replace(sheet, focus=collect(shown)) if ponds else sheet


def _level_note(feature: MapFeature, label: str, field: str) -> Callout:
    name, level = shorten(feature.fields["name"], _NAME_LETTERS), format_hundredths(feature.fields[field])
    return Callout(TextKind.NOTE, f"{name}\n{label}\n{level} ft", feature.shape)


def _levels_table(ponds: Sequence[RoutedPond]) -> Table:
    headings = ("Pond", f"{FLOOD_YEARS}-year, ft", "Top of bank", "Spills, as drawn", "To a lot line")
    rows = []
    for pond in ponds:
        spill = format_hundredths(pond.drawn.spill_ft if pond.drawn else None)
        to_line = format_amount(pond.drawn.flood_to_line_ft if pond.drawn else None, "ft")
        rows.append((pond.name, format_routed(pond.flood_ft), format_hundredths(pond.top_ft), spill, to_line))
    return numeric_table("Pond levels", headings, rows).with_stacking((0,), (1, 2), (3, 4))


def _peaks_table(outfall: Outfall) -> Table:
    """An outfall's peak flows. A sheet shows no table's title, so the first heading names the outfall."""
    table = outfall_table(outfall, with_declared=False)
    return replace(table, columns=(Column(f"Peak at {outfall.name}"), *table.columns[1:]))
