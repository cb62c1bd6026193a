"""The state of a takeoff in the dock: the shapes that a reviewer has picked, and the candidates."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..base.errors import InputError
from ..base.progress import Progress
from ..gis.shapes import intersection, sqft, union, union_lines
from ..intake.layers.cleaning import LINE_ROLES
from ..intake.takeoff.candidates import KIND_OF_ROLE, Candidate, CandidateKind, PickSource
from ..intake.takeoff.picks import ResolvedPick, apply_cuts, resolve_pick
from ..intake.takeoff.stated_areas import nearest_total
from ..model.plan import IMPERVIOUS_ROLES, Role
from ..model.takeoff import NO_SHAPE, XY, Pick, Placement, Takeoff

# How many candidates are suggested at most, and the least share of the best score that each must have.
_SUGGESTED = {
    CandidateKind.SITE: (3, 0.6),
    CandidateKind.DISTURBED: (3, 0.6),
    CandidateKind.IMPERVIOUS: (15, 0.3),
}
_SIMPLIFY_FT = 0.01


@dataclass(frozen=True)
class ClickOption:
    """What a click would do: take a shape, or drop one that is picked."""

    candidate: Candidate
    existing_pick: Pick | None = None


@dataclass(frozen=True)
class PickState:
    """A plan's drawings or sheets, and what is picked from them. Each change returns a new state."""

    sources: tuple[PickSource, ...] = ()  # as they came, unplaced
    source_index: int = 0
    takeoff: Takeoff = field(default_factory=Takeoff)
    candidates_by_kind: Mapping[CandidateKind, Sequence[Candidate]] | None = None  # of the current source
    shapes_by_id: Mapping[str, tuple[PickSource, Candidate]] = field(default_factory=dict)

    @property
    def is_searched(self) -> bool:
        """Whether the current source's candidates have been found."""
        return self.candidates_by_kind is not None

    @property
    def unplaced_source(self) -> PickSource:
        """The current drawing or sheet, as it came."""
        return self.sources[self.source_index]

    @property
    def source(self) -> PickSource:
        """The current drawing or sheet, as it lies on the map."""
        return self.apply_placement(self.unplaced_source)

    @property
    def is_scaled(self) -> bool:
        """Whether the current source has a scale. A sheet may have none yet."""
        return self.unplaced_source.is_scaled

    def apply_placement(self, source: PickSource) -> PickSource:
        """A source as the takeoff places it. It stays as it came where that fails, which intake will say."""
        with suppress(InputError):
            return source.with_placement(self.takeoff.placement)
        return source

    def with_candidates(self, progress: Progress) -> "PickState":
        """With the current source's candidates found, and each pick's shape. It may take seconds."""
        offers, known = self.unplaced_source.candidates(progress), dict(self.shapes_by_id)
        for pick in self.takeoff.picks:
            if pick.id not in (NO_SHAPE, *known):
                with suppress(InputError):
                    resolved = resolve_pick(pick, self.sources)
                    known[pick.id] = resolved.source, resolved.candidate
        return replace(self, candidates_by_kind=offers, shapes_by_id=known)

    def picks(self, role: Role) -> list[Pick]:
        return [pick for pick in self.takeoff.picks if pick.role is role and pick.id != NO_SHAPE]

    def has_none(self, role: Role) -> bool:
        """Whether the reviewer has said that the plan has no shape of that role."""
        return Pick(role, NO_SHAPE) in self.takeoff.picks

    def map_shape_of(self, pick: Pick) -> BaseGeometry:
        """A pick's shape on the map."""
        source, candidate = self.shapes_by_id[pick.id]
        return self.apply_placement(source).to_map(candidate.shape)

    def shapes(self, role: Role) -> list[BaseGeometry]:
        """A role's picked shapes on the map, less what is cut out."""
        shapes = []
        for source in self.sources:
            if own := self._resolved_picks(role, source):
                shapes += [self.apply_placement(source).to_map(shape) for _, shape in apply_cuts(own)]
        return shapes

    def site_shape(self, from_layers: Sequence[BaseGeometry]) -> BaseGeometry:
        """The site in the current source's coordinates: as picked, or else `from_layers`, on the map."""
        if picks := self._resolved_picks(Role.SITE):
            return union(shape for _, shape in apply_cuts(picks))
        site, source = union(from_layers), self.source
        return shapely.transform(
            site, lambda xys: np.array([source.from_map(*xy) for xy in xys]).reshape(-1, 2)
        )

    def with_placement(self, placement: Placement | None) -> "PickState":
        """With that placement. Refuses points that cannot be right."""
        self.unplaced_source.with_placement(placement)
        return replace(self, takeoff=replace(self.takeoff, placement=placement))

    def format_amount(self, role: Role) -> str:
        """A role's picked area or length as text, with each overlap counted once."""
        shapes = self.shapes(role)
        if role in LINE_ROLES:
            return f"{union_lines(shapes).length:,.1f} ft" if shapes else ""
        return self.format_with_stated(role, sqft(union(shapes))) if shapes else ""

    def format_with_stated(self, role: Role, area_sqft: int) -> str:
        """An area as text, above any total that the plan states for the role."""
        stated = (area for source in self.sources for area in source.stated_areas)
        total = nearest_total(stated, role, area_sqft)
        return f"{area_sqft:,} sq ft" + (f"\nstated: {total.sqft:,.0f}" if total else "")

    def unpicked_candidates(self, role: Role) -> list[Candidate]:
        """A role's candidates, best first, less those that are picked."""
        taken = {_shape_key(resolved.candidate) for resolved in self._resolved_picks(role)}
        return [candidate for candidate in self._candidates(role) if _shape_key(candidate) not in taken]

    def suggested_candidates(self, role: Role) -> list[Candidate]:
        """The few candidates that are likely enough to be shown unasked."""
        if not (ranked := self._candidates(role)):
            return []
        max_count, min_share = _SUGGESTED[KIND_OF_ROLE[role]]
        min_score = min(ranked[0].score, min_share * ranked[0].score)
        likely = {candidate.id for candidate in ranked[:max_count] if candidate.score >= min_score}
        return [candidate for candidate in self.unpicked_candidates(role) if candidate.id in likely]

    def _candidates(self, role: Role) -> Sequence[Candidate]:
        return (self.candidates_by_kind or {}).get(KIND_OF_ROLE[role], ()) if role in KIND_OF_ROLE else ()

    def options_at(self, role: Role, at: XY, is_cut: bool) -> list[ClickOption]:
        """What a click at a point on the map could mean, the likeliest first."""
        source = self.source
        x, y = source.from_map(*at)
        picks = [resolved for resolved in self._resolved_picks(role) if resolved.pick.is_cut == is_cut]
        options = [ClickOption(resolved.candidate, resolved.pick) for resolved in reversed(picks)]
        options += [] if is_cut else map(ClickOption, self.suggested_candidates(role))
        options = [option for option in options if option.candidate.shape.intersects(shapely.Point(x, y))]
        ranked = {_shape_key(candidate): candidate for candidate in self.unpicked_candidates(role)}
        options += [ClickOption(ranked.get(_shape_key(hit), hit)) for hit in source.candidates_at(x, y)]
        distinct: dict[tuple[float, ...], ClickOption] = {}
        for option in options:
            distinct.setdefault(_shape_key(option.candidate), option)
        return list(distinct.values())

    def with_pick(self, role: Role, candidate: Candidate, is_cut: bool = False) -> "PickState":
        """With a candidate picked for a role, or with `is_cut`, cut out of the role's picks."""
        picks = self._resolved_picks(role)
        if is_cut and not any(intersection(shape, candidate.shape).area for _, shape in apply_cuts(picks)):
            raise InputError("That shape covers none of this role's picks, so there is nothing to cut.")
        surface = candidate.surface if role in IMPERVIOUS_ROLES and not is_cut else ""
        pick = Pick(role, candidate.id, surface, is_cut=is_cut)
        if role is Role.SITE and self.takeoff.sheets and not is_cut:
            pick = replace(pick, fields=self._lot_fields(candidate))
        remaining = [other for other in self.takeoff.picks if other not in (pick, Pick(role, NO_SHAPE))]
        return self._with_known(candidate)._with_picks([*remaining, pick])

    def _lot_fields(self, candidate: Candidate) -> tuple[tuple[str, str], ...]:
        """The lot that a new site shape belongs to: one that it overlaps, or else a new one.

        A sheet's site shapes are united unless they are named apart.
        """
        picks = [lot for source in self.sources for lot in self._resolved_picks(Role.SITE, source)]
        lots, shape = [lot for lot in picks if not lot.pick.is_cut], candidate.shape
        for lot in lots:
            other = lot.candidate.shape
            if intersection(other, shape).area > 0.01 * min(other.area, shape.area):
                return lot.pick.fields
        names = ((("lot", str(number)),) for number in range(1, len(lots) + 2))
        return next(name for name in names if all(name != lot.pick.fields for lot in lots))

    def without_pick(self, pick: Pick) -> "PickState":
        """Without that pick. A cut goes too, once no pick is left before it."""
        remaining: list[Pick] = []
        for other in self.takeoff.picks:
            is_orphan = other.is_cut and not any(earlier.role is other.role for earlier in remaining)
            if other != pick and not is_orphan:
                remaining.append(other)
        return self._with_picks(remaining)

    def with_none_stated(self, role: Role, has_none: bool) -> "PickState":
        """Without the role's picks, and with or without the statement that the plan has none."""
        remaining = [pick for pick in self.takeoff.picks if pick.role is not role]
        return self._with_picks([*remaining, Pick(role, NO_SHAPE)] if has_none else remaining)

    def with_details(self, picks: Sequence[Pick], **changes: Any) -> "PickState":
        """With those fields changed in each of `picks`."""
        changed = [replace(pick, **changes) if pick in picks else pick for pick in self.takeoff.picks]
        return self._with_picks(changed)

    def handle_at(self, role: Role, at: XY, reach_ft: float) -> "VertexHandle | None":
        """The corner of a picked shape near a point on the map, or a new one in the side that is."""
        source = self.source
        point, reach = shapely.Point(source.from_map(*at)), reach_ft / source.feet_per_unit
        for resolved in reversed(self._resolved_picks(role)):
            shape = resolved.candidate.shape.simplify(_SIMPLIFY_FT / source.feet_per_unit)
            edge = shape.boundary if shape.area else shape
            if edge.distance(point) > reach:
                continue
            if edge.geom_type != "LineString":
                raise InputError("That shape has holes or several parts. Add to it or cut from it instead.")
            points = shapely.get_coordinates(edge)
            corners = [(x, y) for x, y in points[: -1 if shape.area else None].tolist()]
            distances = shapely.distance(shapely.points(corners), point)
            if distances.min() <= reach:
                return VertexHandle(resolved.pick, tuple(corners), int(distances.argmin()))
            sides = shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1))
            index = int(shapely.distance(sides, point).argmin()) + 1
            corners.insert(index, (point.x, point.y))
            return VertexHandle(resolved.pick, tuple(corners), index)
        return None

    def with_corner_moved(self, handle: "VertexHandle", to: XY) -> "PickState":
        """With a pick's corner moved to a point in the source's coordinates."""
        candidate = self.source.trace(handle.corners_after_move(to), handle.pick.role in LINE_ROLES)
        return self._with_known(candidate).with_details([handle.pick], id=candidate.id)

    def _resolved_picks(self, role: Role, source: PickSource | None = None) -> list[ResolvedPick]:
        """A role's picks on that source, or else on the current one."""
        known, source = self.shapes_by_id, source or self.unplaced_source
        picks = (ResolvedPick(pick, *known[pick.id]) for pick in self.picks(role) if pick.id in known)
        return [resolved for resolved in picks if resolved.source == source]

    def _with_known(self, candidate: Candidate) -> "PickState":
        known = {**self.shapes_by_id, candidate.id: (self.unplaced_source, candidate)}
        return replace(self, shapes_by_id=known)

    def _with_picks(self, picks: Sequence[Pick]) -> "PickState":
        return replace(self, takeoff=replace(self.takeoff, picks=tuple(dict.fromkeys(picks))))


@dataclass(frozen=True)
class VertexHandle:
    """One corner of a picked shape, being dragged."""

    pick: Pick
    corners: tuple[XY, ...]  # in the source's own coordinates
    index: int

    def corners_after_move(self, to: XY) -> list[XY]:
        """The shape's corners, with this one moved."""
        return [*self.corners[: self.index], to, *self.corners[self.index + 1 :]]


def _shape_key(candidate: Candidate) -> tuple[float, ...]:
    """What is the same for the same shape. Its id is not: a click inside lines is named by its point."""
    return (candidate.sqft, *np.round(candidate.shape.bounds, 1).tolist())
