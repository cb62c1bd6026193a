"""The state of a takeoff in the dock: the shapes that a reviewer has picked, and the candidates."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import count
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..base.arrays import FloatArray
from ..base.errors import InputError
from ..gis.shapes import as_multi, collect, intersection, polygons_only, union
from ..intake.layers.cleaning import LINE_ROLES
from ..intake.layers.source import geometry_array
from ..intake.takeoff.candidates import KIND_OF_ROLE, Candidate, CandidateKind, PickSource, Proposal
from ..intake.takeoff.picks import (
    PicksByRole,
    ResolvedPick,
    apply_cuts,
    drop_idle_cuts,
    group_and_clip,
    resolve_pick,
)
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
_OFF_THE_SITE = "That shape lies wholly off the site, so clipping would leave nothing of it."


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
    proposal: Proposal = field(default_factory=dict)  # likewise
    shapes_by_id: Mapping[str, tuple[PickSource, Candidate]] = field(default_factory=dict)
    missing_ids: frozenset[str] = frozenset()  # of picks that no source has

    @property
    def is_searched(self) -> bool:
        """Whether the current source's candidates have been found."""
        return self.candidates_by_kind is not None

    @property
    def unplaced_source(self) -> PickSource:
        """The current drawing or sheet, as it came."""
        return self.sources[self.source_index]

    @cached_property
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

    def with_shapes_found(self) -> "PickState":
        """With each pick's shape. It may take seconds."""
        known = dict(self.shapes_by_id)
        for pick in self.takeoff.shape_picks:
            if pick.id not in known:
                with suppress(InputError):
                    resolved = resolve_pick(pick, self.sources)
                    known[pick.id] = resolved.source, resolved.candidate
        missing = frozenset(pick.id for pick in self.takeoff.shape_picks if pick.id not in known)
        return replace(self, shapes_by_id=known, missing_ids=missing)

    @cached_property
    def resolved(self) -> PicksByRole:
        """Each role's picks with their shapes, as far as those are found."""
        known = self.shapes_by_id
        picks = (pick for pick in self.takeoff.picks if pick.id in known)
        return group_and_clip([ResolvedPick(pick, *known[pick.id]) for pick in picks])

    def picks(self, role: Role) -> list[Pick]:
        return [pick for pick in self.takeoff.picks if pick.role is role and pick.id != NO_SHAPE]

    def has_none(self, role: Role) -> bool:
        """Whether the reviewer has said that the plan has no shape of that role."""
        return Pick(role, NO_SHAPE) in self.takeoff.picks

    def to_map(self, shapes: Sequence[tuple[ResolvedPick, BaseGeometry]]) -> list[BaseGeometry]:
        """Shapes in the coordinates of their picks' sources, on the map."""
        moved = geometry_array([shape for _, shape in shapes])
        for source in self.sources:
            if own := [place for place, (pick, _) in enumerate(shapes) if pick.source.file == source.file]:
                moved[own] = self.apply_placement(source).to_map(moved[own])
        return list(moved)

    @cached_property
    def _shapes(self) -> dict[Role, list[BaseGeometry]]:
        return {role: self.to_map(apply_cuts(picks)) for role, picks in self.resolved.items()}

    def shapes(self, role: Role) -> list[BaseGeometry]:
        """A role's picked shapes on the map, less what is cut out."""
        return self._shapes.get(role, [])

    def snap(self, at: XY, reach_ft: float, corners: Sequence[XY] = ()) -> XY:
        """A point on the map in the source's coordinates, moved to its nearest corner or a traced one."""
        point, reach = self.source.from_map(*at), reach_ft / self.source.feet_per_unit
        if (snapped := self.source.snap(*point, reach)) != point:
            return snapped
        traced = np.vstack([self._traced_corners, *corners, (np.inf, np.inf)])
        x, y = traced[(distances := np.hypot(*(traced - point).T)).argmin()].tolist()
        return (x, y) if distances.min() <= reach else point

    @cached_property
    def _traced_corners(self) -> FloatArray:
        picks = (own for role in self.resolved for own in self._resolved_picks(role))
        return shapely.get_coordinates([own.candidate.shape for own in picks if own.pick.selection.is_traced])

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

    def format_with_stated(self, role: Role, area_sqft: int) -> str:
        """An area as text, with any total that the plan states for the role."""
        stated = (area for source in self.sources for area in source.stated_areas)
        total = nearest_total(stated, role, area_sqft)
        return f"{area_sqft:,} (stated {total.sqft:,.0f})" if total else f"{area_sqft:,} sq ft"

    def unpicked_candidates(self, role: Role) -> list[Candidate]:
        """A role's candidates, best first, less those that are picked. All of a lot may be disturbed."""
        taken = {_shape_key(self._unclipped(resolved.pick)) for resolved in self._resolved_picks(role)}
        lots = self._resolved_picks(Role.SITE) if role is Role.DISTURBED else []
        whole = [replace(lot.candidate, reasons=("the whole lot",)) for lot in lots if not lot.pick.is_cut]
        offers = {candidate.id: candidate for candidate in self._candidates(role)}
        offers |= {lot.id: lot for lot in whole if lot.id not in offers}
        return [candidate for candidate in offers.values() if _shape_key(candidate) not in taken]

    def suggested_candidates(self, role: Role) -> list[Candidate]:
        """The few candidates that are likely enough to be shown unasked."""
        if not (ranked := self._candidates(role)):
            return []
        max_count, min_share = _SUGGESTED[KIND_OF_ROLE[role]]
        min_score = min(ranked[0].score, min_share * ranked[0].score)
        likely = {candidate.id for candidate in ranked[:max_count] if candidate.score >= min_score}
        offers = [candidate for candidate in self.unpicked_candidates(role) if candidate.id in likely]
        lots = [own.candidate.shape for own in self._resolved_picks(role) if role is Role.SITE]
        return [offer for offer in offers if not any(_overlaps(offer.shape, lot) for lot in lots)]

    def _candidates(self, role: Role) -> Sequence[Candidate]:
        return (self.candidates_by_kind or {}).get(KIND_OF_ROLE[role], ()) if role in KIND_OF_ROLE else ()

    @property
    def open_proposal(self) -> Proposal:
        """The proposal until something is picked. Once it is taken, its surfaces that have no role."""
        taken = {(pick.role, pick.id) for pick in self.takeoff.shape_picks}
        proposed = {(role, one.id) for role, shapes in self.proposal.items() for one in shapes if role}
        is_open = {role: not taken or (role is None and taken == proposed) for role in self.proposal}
        return {
            role: shapes
            for role, shapes in self.proposal.items()
            if shapes and is_open[role] and not (role and self.has_none(role))
        }

    def with_proposal(self, surfaces_role: Role | None = None) -> "PickState":
        """With the open proposal picked. Its surfaces with no role are left, unless they are given one."""
        state = self
        for own_role, shapes in self.open_proposal.items():
            if role := own_role or surfaces_role:
                for candidate in shapes:
                    state = state.with_pick(role, candidate)
        return state

    def options_at(self, role: Role, at: XY, is_cut: bool) -> list[ClickOption]:
        """What a click at a point on the map could mean, the likeliest first."""
        source = self.source
        x, y = source.from_map(*at)
        picks = [resolved for resolved in self._resolved_picks(role) if resolved.pick.is_cut == is_cut]
        options = [ClickOption(self._unclipped(resolved.pick), resolved.pick) for resolved in reversed(picks)]
        options += [] if is_cut else map(ClickOption, self.suggested_candidates(role))
        options = [option for option in options if option.candidate.shape.intersects(shapely.Point(x, y))]
        ranked = {_shape_key(candidate): candidate for candidate in self.unpicked_candidates(role)}
        options += [ClickOption(ranked.get(_shape_key(hit), hit)) for hit in source.candidates_at(x, y)]
        distinct: dict[tuple[float, ...], ClickOption] = {}
        for option in options:
            distinct.setdefault(_shape_key(option.candidate), option)
        return list(distinct.values())

    def lines_at(self, role: Role, at: XY, reach_ft: float) -> list[ClickOption]:
        """The lines that a click on the map could mean: those picked, then those drawn, the nearest first."""
        source = self.source
        point, reach = shapely.Point(source.from_map(*at)), reach_ft / source.feet_per_unit
        options = [ClickOption(self._unclipped(own.pick), own.pick) for own in self._resolved_picks(role)]
        if options := [option for option in options if option.candidate.shape.dwithin(point, reach)]:
            return options
        layers = [as_multi(collect(lines), 1) for lines in source.lines_beside(point.x, point.y, reach)]
        joined = shapely.get_parts(shapely.line_merge(geometry_array(layers)))
        near = sorted(joined[shapely.dwithin(joined, point, reach)], key=point.distance)
        return [ClickOption(source.trace(list(line.simplify(0).coords), is_line=True)) for line in near]

    def with_pick(self, role: Role, candidate: Candidate, is_cut: bool = False) -> "PickState":
        """With a candidate picked for a role, or with `is_cut`, cut out of the role's picks."""
        shapes = apply_cuts(self._resolved_picks(role)) if is_cut else ()
        if is_cut and not any(intersection(shape, candidate.shape).area for _, shape in shapes):
            raise InputError("That shape covers none of this role's picks, so there is nothing to cut.")
        surface = candidate.surface if role in IMPERVIOUS_ROLES and not is_cut else ""
        pick = Pick(role, candidate.id, surface, is_cut=is_cut)
        if role is Role.SITE and self.takeoff.sheets and not is_cut:
            pick = replace(pick, fields=self._lot_fields(candidate))
        return self._with_known(candidate).with_pick_again(pick)

    def with_pick_again(self, pick: Pick) -> "PickState":
        """With a pick whose shape is known, after all the others."""
        replaced = {pick, Pick(pick.role, NO_SHAPE)}
        return self._with_picks([*(other for other in self.takeoff.picks if other not in replaced), pick])

    def with_clip(
        self, picks: Sequence[Pick], is_clipped: bool, from_layers: Sequence[BaseGeometry] = ()
    ) -> "PickState":
        """With those picks clipped to the site, or whole again. An unpicked site is `from_layers`."""
        if is_clipped and not self.shapes(Role.SITE):
            if self.takeoff.sheets or not from_layers or picks[0].role in LINE_ROLES:
                raise InputError("Pick the site first. Its outline is what a shape is clipped to.")
            site = self.site_shape(from_layers)
            return reduce(lambda state, pick: state._with_part_traced(pick, site), picks, self)
        state = self.with_details(picks, is_clipped=is_clipped)
        if is_clipped and any(own.candidate.shape.is_empty for own in state.resolved.get(picks[0].role, ())):
            raise InputError(_OFF_THE_SITE)
        return state

    def _with_part_traced(self, pick: Pick, site: BaseGeometry) -> "PickState":
        """With a pick replaced by a tracing of its part on the site, since a replay knows only picks."""
        part = intersection(self._unclipped(pick).shape, site)
        grid = _SIMPLIFY_FT / 10 / self.source.feet_per_unit
        if not (part := polygons_only(shapely.set_precision(part, grid))).area:
            raise InputError(_OFF_THE_SITE)
        candidate = self.source.trace([(x, y) for x, y in shapely.get_coordinates(part)])
        return self._with_known(candidate).with_details([pick], id=candidate.id)

    def _lot_fields(self, candidate: Candidate) -> tuple[tuple[str, str], ...]:
        """The lot that a new site shape belongs to: one that it overlaps, or else a new one.

        A sheet's site shapes are united unless they are named apart.
        """
        lots = [lot for lot in self.resolved.get(Role.SITE, ()) if not lot.pick.is_cut]
        for lot in lots:
            if _overlaps(lot.candidate.shape, candidate.shape):
                return lot.pick.fields
        names, taken = ((("lot", str(number)),) for number in count(1)), {lot.pick.fields for lot in lots}
        return next(name for name in names if name not in taken)

    def without_pick(self, pick: Pick) -> "PickState":
        """Without that pick. A cut goes too, once no pick is left before it."""
        return self._with_picks(drop_idle_cuts(other for other in self.takeoff.picks if other != pick))

    def with_none_stated(self, role: Role, has_none: bool) -> "PickState":
        """Without the role's picks, and with or without the statement that the plan has none."""
        remaining = [pick for pick in self.takeoff.picks if pick.role is not role]
        return self._with_picks([*remaining, Pick(role, NO_SHAPE)] if has_none else remaining)

    def with_details(self, picks: Sequence[Pick], **changes: Any) -> "PickState":
        """With those fields changed in each of `picks`."""
        changed = {pick: replace(pick, **changes) for pick in picks}
        return self._with_picks([changed.get(pick, pick) for pick in self.takeoff.picks])

    def handle_at(self, role: Role, at: XY, reach_ft: float) -> "VertexHandle | None":
        """The corner of a picked shape near a point on the map, or a new one in the side that is."""
        source = self.source
        point, reach = shapely.Point(source.from_map(*at)), reach_ft / source.feet_per_unit
        for resolved in reversed(self._resolved_picks(role)):
            shape = resolved.candidate.shape.simplify(_SIMPLIFY_FT / source.feet_per_unit)
            edge = shape.boundary if shape.area else shape
            if not edge.dwithin(point, reach):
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

    def _resolved_picks(self, role: Role) -> list[ResolvedPick]:
        """A role's picks on the current source."""
        return [own for own in self.resolved.get(role, ()) if own.source.file == self.unplaced_source.file]

    def _unclipped(self, pick: Pick) -> Candidate:
        return self.shapes_by_id[pick.id][1]

    def _with_known(self, candidate: Candidate) -> "PickState":
        known = {candidate.id: (self.unplaced_source, candidate), **self.shapes_by_id}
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


def _overlaps(one: BaseGeometry, other: BaseGeometry) -> bool:
    return bool(intersection(one, other).area > 0.01 * min(one.area, other.area))


def _shape_key(candidate: Candidate) -> tuple[float, ...]:
    """What is the same for the same shape. Its id is not: a click inside lines is named by its point."""
    return (candidate.sqft, *np.round(candidate.shape.bounds, 1).tolist())
