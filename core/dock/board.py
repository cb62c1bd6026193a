"""The shapes that a reviewer has picked, and those on offer, as the dock shows them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import shapely

from ..base.errors import InputError
from ..base.progress import Progress
from ..gis.shapes import joined, overlap, sqft, united
from ..intake.layers import LINE_ROLES
from ..intake.takeoff.pickable import KIND_OF, Candidate, Kind, Pickable
from ..intake.takeoff.picking import Picked, picked, picked_shapes
from ..intake.takeoff.stated import nearest_total
from ..model.plan import IMPERVIOUS_ROLES, Role
from ..model.takeoff import NO_SHAPE, XY, Pick, Placement, Takeoff

_MOST_LIT = {Kind.SITE: 3, Kind.DISTURBED: 3, Kind.IMPERVIOUS: 15}
_LIT_SHARE_OF_BEST = {Kind.SITE: 0.6, Kind.DISTURBED: 0.6, Kind.IMPERVIOUS: 0.3}
_SMOOTH_FT = 0.01


@dataclass(frozen=True)
class Option:
    """What a click would do: take a shape, or drop one that is picked."""

    found: Candidate
    taken: Pick | None = None


@dataclass(frozen=True)
class Board:
    sources: tuple[Pickable, ...] = ()  # as they came, unplaced
    in_hand: int = 0
    takeoff: Takeoff = field(default_factory=Takeoff)
    offers: Mapping[Kind, Sequence[Candidate]] | None = None  # of the source in hand, once it is searched
    known: Mapping[str, tuple[Pickable, Candidate]] = field(default_factory=dict)  # by id

    @property
    def unplaced_source(self) -> Pickable:
        """The current drawing or sheet, as it came."""
        return self.sources[self.in_hand]

    @property
    def source(self) -> Pickable:
        return self.placed(self.unplaced_source)

    @property
    def is_scaled(self) -> bool:
        """A sheet may have no scale yet."""
        return bool(getattr(self.unplaced_source, "is_scaled", True))

    def placed(self, source: Pickable) -> Pickable:
        """Unplaced where the placement does not suit it, which intake will say."""
        with suppress(InputError):
            return source.placed(self.takeoff.placement)
        return source

    def searched(self, progress: Progress) -> "Board":
        offers, known = self.unplaced_source.candidates(progress), dict(self.known)
        for pick in self.takeoff.picks:
            if pick.id not in (NO_SHAPE, *known):
                with suppress(InputError):
                    one = picked(pick, self.sources)
                    known[pick.id] = one.source, one.found
        return replace(self, offers=offers, known=known)

    def picks(self, role: Role) -> list[Pick]:
        return [pick for pick in self.takeoff.picks if pick.role is role and pick.id != NO_SHAPE]

    def has_none(self, role: Role) -> bool:
        return Pick(role, NO_SHAPE) in self.takeoff.picks

    def on_map(self, pick: Pick) -> Any:
        source, found = self.known[pick.id]
        return self.placed(source).to_map(found.shape)

    def shapes(self, role: Role) -> list[Any]:
        """On the map, less what is cut out."""
        shapes = []
        for source in self.sources:
            if own := self._picked(role, source):
                shapes += [self.placed(source).to_map(shape) for _, shape in picked_shapes(own)]
        return shapes

    def lot(self, by_name: Sequence[Any]) -> Any:
        """In the coordinates of the source in hand. `by_name` is the site on the map, as a layer gave it."""
        if picks := self._picked(Role.SITE, self.unplaced_source):
            return united(shape for _, shape in picked_shapes(picks))
        source = self.source
        return shapely.transform(
            united(by_name), lambda points: np.array([source.from_map(*at) for at in points]).reshape(-1, 2)
        )

    def placing(self, placement: Placement | None) -> "Board":
        """Refuses points that cannot be right."""
        self.unplaced_source.placed(placement)
        return replace(self, takeoff=replace(self.takeoff, placement=placement))

    def amount(self, role: Role) -> str:
        """With each overlap counted once, and beside what the sheet states."""
        shapes = self.shapes(role)
        if role in LINE_ROLES:
            return f"{joined(shapes).length:,.1f} ft" if shapes else ""
        return self.beside_stated(role, sqft(united(shapes))) if shapes else ""

    def beside_stated(self, role: Role, ours: int) -> str:
        total = nearest_total((area for source in self.sources for area in source.stated), role, ours)
        return f"{ours:,} sq ft" + (f"\nstated: {total.sqft:,.0f}" if total else "")

    def offered(self, role: Role) -> list[Candidate]:
        """Best first, less those that are picked."""
        taken = {_likeness(one.found) for one in self._picked(role, self.unplaced_source)}
        offers = (self.offers or {}).get(KIND_OF[role], ()) if role in KIND_OF else ()
        return [one for one in offers if _likeness(one) not in taken]

    def lit(self, role: Role) -> list[Candidate]:
        """The few that are likely enough to be shown unasked."""
        if role not in KIND_OF or not (ranked := (self.offers or {}).get(kind := KIND_OF[role])):
            return []
        least = min(ranked[0].score, _LIT_SHARE_OF_BEST[kind] * ranked[0].score)
        likely = {one.id for one in ranked[: _MOST_LIT[kind]] if one.score >= least}
        return [one for one in self.offered(role) if one.id in likely]

    def options(self, role: Role, at: XY, is_cut: bool) -> list[Option]:
        """At a point on the map, what the reviewer most likely means first."""
        source = self.source
        x, y = source.from_map(*at)
        options = [
            Option(one.found, one.pick)
            for one in reversed(self._picked(role, self.unplaced_source))
            if one.pick.is_cut == is_cut
        ]
        options += [] if is_cut else map(Option, self.lit(role))
        options = [one for one in options if one.found.shape.intersects(shapely.Point(x, y))]
        ranked = {_likeness(one): one for one in self.offered(role)}
        options += [Option(ranked.get(_likeness(one), one)) for one in source.at(x, y)]
        distinct: dict[Any, Option] = {}
        for option in options:
            distinct.setdefault(_likeness(option.found), option)
        return list(distinct.values())

    def taking(self, role: Role, found: Candidate, is_cut: bool = False) -> "Board":
        picks = self._picked(role, self.unplaced_source)
        if is_cut and not any(overlap(shape, found.shape).area for _, shape in picked_shapes(picks)):
            raise InputError("That shape covers none of this role's picks, so there is nothing to cut.")
        surface = found.surface if role in IMPERVIOUS_ROLES and not is_cut else ""
        pick = Pick(role, found.id, surface, is_cut=is_cut)
        if role is Role.SITE and self.takeoff.sheets and not is_cut:
            pick = replace(pick, fields=self._lot_of(found))
        kept = [other for other in self.takeoff.picks if other not in (pick, Pick(role, NO_SHAPE))]
        return self._knowing(found)._with([*kept, pick])

    def _lot_of(self, found: Candidate) -> tuple[tuple[str, str], ...]:
        """A sheet's site shapes are united unless named apart. One that overlaps a lot is a patch."""
        lots = [
            one for source in self.sources for one in self._picked(Role.SITE, source) if not one.pick.is_cut
        ]
        for one in lots:
            if overlap(one.found.shape, found.shape).area > 0.01 * min(
                one.found.shape.area, found.shape.area
            ):
                return one.pick.fields
        names = ((("lot", str(number)),) for number in range(1, len(lots) + 2))
        return next(name for name in names if all(name != one.pick.fields for one in lots))

    def dropping(self, pick: Pick) -> "Board":
        """A cut goes too, once nothing is left before it."""
        kept: list[Pick] = []
        for other in self.takeoff.picks:
            if other != pick and (not other.is_cut or any(one.role is other.role for one in kept)):
                kept.append(other)
        return self._with(kept)

    def saying_none(self, role: Role, has_none: bool) -> "Board":
        kept = [pick for pick in self.takeoff.picks if pick.role is not role]
        return self._with([*kept, *[Pick(role, NO_SHAPE)] * has_none])

    def changing(self, picks: Sequence[Pick], **changes: Any) -> "Board":
        return self._with(
            [replace(pick, **changes) if pick in picks else pick for pick in self.takeoff.picks]
        )

    def grip(self, role: Role, at: XY, reach_ft: float) -> "Grip | None":
        """The corner of a picked shape near a point on the map, or a new one in the side that is."""
        source = self.source
        point, reach = shapely.Point(source.from_map(*at)), reach_ft / source.feet_per_unit
        for one in reversed(self._picked(role, self.unplaced_source)):
            shape = one.found.shape.simplify(_SMOOTH_FT / source.feet_per_unit)
            edge = shape.boundary if shape.area else shape
            if edge.distance(point) > reach:
                continue
            if edge.geom_type != "LineString":
                raise InputError("That shape has holes or several parts. Add to it or cut from it instead.")
            points = shapely.get_coordinates(edge)
            corners = [(x, y) for x, y in points[: -1 if shape.area else None].tolist()]
            distances = shapely.distance(shapely.points(corners), point)
            if distances.min() <= reach:
                return Grip(one.pick, tuple(corners), int(distances.argmin()))
            sides = shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1))
            index = int(shapely.distance(sides, point).argmin()) + 1
            return Grip(one.pick, (*corners[:index], (point.x, point.y), *corners[index:]), index)
        return None

    def reshaping(self, grip: "Grip", to: XY) -> "Board":
        found = self.source.traced(grip.moved(to), grip.pick.role in LINE_ROLES)
        return self._knowing(found).changing([grip.pick], id=found.id)

    def _picked(self, role: Role, source: Pickable) -> list[Picked]:
        found = (Picked(pick, *self.known[pick.id]) for pick in self.picks(role) if pick.id in self.known)
        return [one for one in found if one.source == source]

    def _knowing(self, found: Candidate) -> "Board":
        return replace(self, known={**self.known, found.id: (self.unplaced_source, found)})

    def _with(self, picks: Sequence[Pick]) -> "Board":
        return replace(self, takeoff=replace(self.takeoff, picks=tuple(dict.fromkeys(picks))))


@dataclass(frozen=True)
class Grip:
    pick: Pick
    corners: tuple[XY, ...]  # in the source's own coordinates
    index: int

    def moved(self, to: XY) -> list[XY]:
        return [*self.corners[: self.index], to, *self.corners[self.index + 1 :]]


def size_of(found: Candidate, source: Pickable) -> str:
    return f"{found.sqft:,} sq ft" if found.shape.area else f"{source.to_map(found.shape).length:,.1f} ft"


def _likeness(found: Candidate) -> tuple[float, ...]:
    """One shape has many ids, since a click inside lines is named by its point."""
    return (found.sqft, *np.round(found.shape.bounds, 1).tolist())
