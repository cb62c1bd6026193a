"""Changes since the last submittal."""

from dataclasses import replace
from datetime import date

from ....base.formatting import format_date
from ....gis.shapes import union
from ....reviewing.changes import RoundComparison
from ...maps.scene import map_layer
from ...maps.styles import styles_of
from ...tables.table import numeric_table, text_table
from ..content import Block, ExhibitSheet, Paragraph, aside, heading
from ..scene import ExhibitScene
from .statements import area_note

_MAX_ROWS_ON_SLIDES = 6


def changes_sheet(scene: ExhibitScene, comparison: RoundComparison | None) -> ExhibitSheet | None:
    if comparison is None:
        return None
    moved = [figure for figure in comparison.rows if figure.change]
    standings = comparison.standings
    if not (moved or comparison.changes or any(standings.values())):
        return None
    counts = ", ".join(f"{len(comments)} {standing.lower()}" for standing, comments in standings.items())
    earlier = format_date(date.fromisoformat(comparison.earlier.reviewed_at[:10]))
    blocks: list[Block] = [heading(f"Since the review of {earlier}\nComments: {counts}")]
    if comparison.remark:
        blocks.append(Paragraph(comparison.remark))
    if moved:
        rows = [(row.label, row.earlier, row.later, row.change) for row in moved]
        most = _MAX_ROWS_ON_SLIDES if scene.brief else len(rows)
        table = numeric_table("Figures that moved", ("What moved", "Earlier", "Now", "Change"), rows[:most])
        blocks.append(table.select("Earlier", "Now") if scene.brief else table)
        if rows[most:]:
            blocks.append(aside(f"The comparison lists {len(rows[most:])} more."))
    else:
        blocks.append(Paragraph("No figure has changed."))
    comments = [
        (f"{f'{one.number}. ' if one.number else ''}{one.title}{comparison.was(one)}", one.clause, standing)
        for standing, group in standings.items()
        for one in group
    ]
    if comments and not scene.brief:
        table = text_table("Comments", ("Comment", "Clause", "Standing"), comments)
        blocks.append(table.with_stacking((0, 1), (2,)))

    layers = scene.base_map("disturbed_outline", "kept_and_proposed", "building")
    notes = []
    for style in styles_of("changes"):
        changes = [change for change in comparison.changes if style.matches(change.fields)]
        layers.append(map_layer(style.key, (change.shape for change in changes)))
        notes += [] if scene.brief else [area_note(style.label, change) for change in changes]
    notes.sort(key=lambda note: -note.shape.area)
    sheet = scene.sheet("changes", "Changes since the last submittal", layers, notes, blocks)
    return replace(sheet, focus=union([scene.ground, *(change.shape for change in comparison.changes)]))
