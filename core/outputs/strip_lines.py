"""Many pieces of the property-line strip, gathered into a few rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..model.review import StripRow

MOST_LISTED_SINGLY = 8


@dataclass(frozen=True)
class StripLine:
    where: str
    places: int
    area_sqft: int
    closest_ft: float
    grade: str


def by_line(pieces: Sequence[StripRow]) -> list[StripLine]:
    """A piece whose grade needs authorization is never gathered with one whose grade does not."""
    groups: dict[tuple[str, bool], list[StripRow]] = {}
    for piece in pieces:
        groups.setdefault((piece.line or piece.where, piece.needs_authorization), []).append(piece)
    return [
        StripLine(
            where,
            len(rows),
            sum(row.area_sqft for row in rows),
            min(row.closest_ft for row in rows),
            _grade(rows),
        )
        for (where, _), rows in groups.items()
    ]


def _grade(rows: Sequence[StripRow]) -> str:
    grades = {row.grade for row in rows}
    if len(grades) == 1:
        return grades.pop()
    return (
        "Changed: needs authorization"
        if rows[0].needs_authorization
        else "No change found that needs authorization"
    )
