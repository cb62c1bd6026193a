"""One role's list of shapes in the dock, and the sum that leads from its picks to its total."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import shapely
from shapely.geometry.base import BaseGeometry

from ..gis.shapes import difference, intersection, sqft, union, union_lines
from ..intake.layers.cleaning import LINE_ROLES
from ..intake.takeoff.candidates import Candidate
from ..model.plan import Role
from ..model.takeoff import Pick
from .pick_state import PickState


@dataclass(frozen=True)
class ShapeRow:
    label: str
    reasons: str
    shape: BaseGeometry | None  # on the map
    subject: Pick | Candidate
    is_checked: bool = False

    @property
    def key(self) -> tuple[str, bool]:
        """What stays the same as it is checked, unchecked or described."""
        return self.subject.id, isinstance(self.subject, Pick) and self.subject.is_cut


def list_shapes(state: PickState, role: Role) -> tuple[list[ShapeRow], str]:
    """A role's picks, then its candidates; and a sentence on how the picks add up."""
    resolved, picks = state.resolved.get(role, []), state.picks(role)
    shapes = state.to_map([(own, own.candidate.shape) for own in resolved])
    removed = _ground_removed([own.pick for own in resolved], shapes, state.shapes(role))
    sizes = [_size(role, removed.get(place, shape)) for place, shape in enumerate(shapes)]
    found = {own.pick: (own.candidate, shapes[place], sizes[place]) for place, own in enumerate(resolved)}
    rows = []
    for pick in picks:
        if pick in found:
            candidate, shape, size = found[pick]
            label = _pick_label(pick, _format_size(role, size) if state.is_scaled else "A shape")
            rows.append(ShapeRow(label, _sentence(candidate.reasons), shape, pick, True))
        elif pick.id in state.missing_ids:
            advice = "Uncheck it, and pick the shape again."
            rows.append(ShapeRow("A shape that is no longer on the plan", advice, None, pick, True))
    for candidate in state.unpicked_candidates(role):
        quotes = [quote for reason in candidate.reasons for quote in re.findall('"(.+)"', reason)]
        label = f"{candidate.sqft:,} sq ft: {quotes[-1] if quotes else candidate.reasons[0]}"
        shape = state.source.to_map(candidate.shape)
        rows.append(ShapeRow(label, _sentence(candidate.reasons), shape, candidate))
    if len(shapes) < 2 or not state.is_scaled:
        return rows, ""
    listed = sum(-size if place in removed else size for place, size in enumerate(sizes))
    added = [shape for place, shape in enumerate(shapes) if place not in removed]
    return rows, _explain_total(role, listed, added, state)


def format_total(state: PickState, role: Role) -> str:
    """A role's picked area or length, with each overlap counted once."""
    if not (state.resolved.get(role) and state.is_scaled):
        return ""
    total = _size(role, _merge(role, state.shapes(role)))
    return _format_size(role, total) if role in LINE_ROLES else state.format_with_stated(role, int(total))


def keep_order(rows: Sequence[ShapeRow], before: Sequence[ShapeRow]) -> list[ShapeRow]:
    """The rows where they stood before, with any that was just dropped left in its place, unchecked."""
    by_key = {row.key: replace(row, is_checked=False) for row in before}
    return list((by_key | {row.key: row for row in rows}).values())


def _ground_removed(
    picks: Sequence[Pick], shapes: Sequence[BaseGeometry], left: Sequence[BaseGeometry]
) -> dict[int, BaseGeometry]:
    """By each cut's place in the list, the ground that the total loses by it and by no earlier cut."""
    picked, remaining = shapely.STRtree(shapes), shapely.STRtree(left)
    removed: dict[int, BaseGeometry] = {}
    for place in (place for place, pick in enumerate(picks) if pick.is_cut):
        cut, page = shapes[place], picks[place].selection.page
        earlier = [index for index in picked.query(cut).tolist() if index < place]
        under = union(shapes[at] for at in earlier if at not in removed and picks[at].selection.page == page)
        counted = [*(left[index] for index in remaining.query(cut)), *map(removed.get, earlier)]
        removed[place] = difference(intersection(cut, under), union(counted))
    return removed


def _explain_total(role: Role, listed: float, added: Sequence[BaseGeometry], state: PickState) -> str:
    total, merged = _size(role, _merge(role, state.shapes(role))), _merge(role, added)
    if role in LINE_ROLES:
        overlap = round(sum(shape.length for shape in added) - merged.length, 1)
    else:
        overlap = round(sum(shape.area for shape in added) - merged.area)
    steps = [f"less {_format_size(role, overlap)} of overlap"] if overlap else []
    if rounding := round(total - listed + overlap, 1):
        steps.append(f"{'plus' if rounding > 0 else 'less'} {_format_size(role, abs(rounding))} for rounding")
    result = f", {', '.join(steps)}, which leaves {_format_size(role, total)}" if steps else ""
    return f"The checked shapes add up to {_format_size(role, listed)}{result}."


def _merge(role: Role, shapes: Sequence[BaseGeometry]) -> BaseGeometry:
    return union_lines(shapes) if role in LINE_ROLES else union(shapes)


def _size(role: Role, shape: BaseGeometry) -> float:
    return round(shape.length, 1) if role in LINE_ROLES else sqft(shape)


def _format_size(role: Role, size: float) -> str:
    return f"{size:,.1f} ft" if role in LINE_ROLES else f"{size:,.0f} sq ft"


def _pick_label(pick: Pick, size: str) -> str:
    details = (
        f"Less {size}" if pick.is_cut else size,
        "clipped to the site" if pick.is_clipped else "",
        pick.surface.replace("_", " "),
        pick.built and f"built {pick.built}",
        "removed" if pick.removed else "",
    )
    return ", ".join(filter(None, details))


def _sentence(reasons: Sequence[str]) -> str:
    text = "; ".join(reasons)
    return f"{text[0].upper()}{text[1:]}."
