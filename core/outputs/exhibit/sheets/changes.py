"""Changes since the last submittal."""

from datetime import date

from ....base.wording import day
from ....gis.shapes import united
from ....reviewing.changes import Comparison
from ..content import Block, Column, Paragraph, Row, Sheet, Table, Tone
from ..drawing import Drawing, drawn
from ..statements import area_note

_LEGENDS = {
    "site": "Site",
    "disturbed": "Disturbance",
    "impervious_existing": "Existing surface",
    "impervious_proposed": "Proposed surface",
}
_MOST_ROWS_ON_SLIDES = 6


def changes_sheet(drawing: Drawing, brief: bool, comparison: Comparison | None) -> Sheet | None:
    if comparison is None:
        return None
    moved = [figure for figure in comparison.moved if figure.change]
    if not (moved or comparison.changes or comparison.resolved or comparison.still_open or comparison.new):
        return None
    standings = {"Resolved": comparison.resolved, "Still open": comparison.still_open, "New": comparison.new}
    counts = ", ".join(f"{len(comments)} {standing.lower()}" for standing, comments in standings.items())
    earlier = day(date.fromisoformat(comparison.earlier.reviewed_at[:10]))
    blocks: list[Block] = [Paragraph(f"Since the review of {earlier}\nComments: {counts}", Tone.HEADING)]
    if comparison.remark:
        blocks.append(Paragraph(comparison.remark))
    if moved:
        headings = ("Earlier", "Now") if brief else ("Earlier", "Now", "Change")
        columns = (Column("What moved"), *(Column(heading, True) for heading in headings))
        rows = tuple(Row((m.label, m.earlier, m.later, m.change)[: len(columns)]) for m in moved)
        most = _MOST_ROWS_ON_SLIDES if brief else len(rows)
        blocks.append(Table("Figures that moved", columns, rows[:most]))
        if rows[most:]:
            blocks.append(Paragraph(f"The comparison lists {len(rows[most:])} more.", Tone.ASIDE))
    else:
        blocks.append(Paragraph("No figure has changed."))
    comments = tuple(
        Row((f"{one.number}. {one.title}" if one.number else one.title, one.clause, standing))
        for standing, group in standings.items()
        for one in group
    )
    if comments and not brief:
        columns = (Column("Comment"), Column("Clause"), Column("Standing"))
        blocks.append(Table("Comments", columns, comments, ((0, 1), (2,))))

    layers, notes = [], []
    for layer, name in _LEGENDS.items():
        for change in (change for change in comparison.changes if change.fields["layer"] == layer):
            way = change.fields["change"]
            layers.append(drawn(f"{layer}_{way}", f"{name} {way}", [change.shape]))
            notes += [] if brief else [area_note(f"{name} {way}", change)]
    unchanged = (
        drawn("disturbed_outline", "Disturbed, now", drawing.disturbed.shapes),
        drawn("existing", "Impervious, now", drawing.surfaces[0].shapes + drawing.surfaces[1].shapes),
    )
    return Sheet(
        "changes",
        "Changes since the last submittal",
        united([drawing.ground, *(change.shape for change in comparison.changes)]),
        (*drawing.surroundings, *unchanged, drawing.buildings, *layers, *drawing.lines),
        (*sorted(notes, key=lambda note: -note.shape.area), *drawing.names),
        tuple(blocks),
    )
