"""A sheet as a person picks from it. Its own coordinates are the points of a takeoff's first page, y up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely

from ...base.errors import InputError
from ...base.progress import SILENT, Progress
from ...gis.grid import whole_sqft
from ...gis.projection import moved
from ...gis.vectors import Bounds
from ...model.plan import Role
from ...model.sheets import POINTS_PER_INCH, scale_text
from ...model.takeoff import XY, Placement, SheetPage
from ..placement import System, by_placement
from ..takeoff.enclosing import SMALLEST_SQFT
from ..takeoff.pickable import Candidate, Kind
from ..takeoff.stated import StatedArea
from ..takeoff.vocabulary import Topic
from .marks import Mark, Tool
from .offers import Sheet
from .paths import pairs

_KIND_OF_TOPIC = {
    Topic.LOT: Kind.SITE,
    Topic.LIMITS: Kind.DISTURBED,
    Topic.BUILDING: Kind.IMPERVIOUS,
    Topic.PAVING: Kind.IMPERVIOUS,
}
_SHORTEST_MATCH_PT = 36


@dataclass(frozen=True)
class SheetView:
    setup: SheetPage
    sheet: Sheet
    own_feet_per_inch: float | None  # None until it has a scale
    extent_ft: Bounds
    placement: Placement | None = None

    def __post_init__(self) -> None:
        _ = self.system, self.motion  # each may refuse

    @property
    def file(self) -> str:
        return self.sheet.page.leaf.label

    @property
    def located(self) -> bool:
        return not self.system.is_local

    @property
    def is_scaled(self) -> bool:
        return self.own_feet_per_inch is not None

    @property
    def feet_per_unit(self) -> float:
        return (self.own_feet_per_inch or POINTS_PER_INCH) / POINTS_PER_INCH

    @property
    def feet_per_inch(self) -> float:
        return self.feet_per_unit * abs(self.motion[0]) * POINTS_PER_INCH

    @property
    def stated(self) -> Sequence[StatedArea]:
        return self.sheet.stated

    @property
    def system(self) -> System:
        local = System(
            f"a sheet at {scale_text(self.feet_per_inch)}", None, self.feet_per_unit, is_local=True
        )
        if self.placement and self.own_feet_per_inch:
            return by_placement(local, self.placement, self.file, self.extent_ft)
        return local

    @property
    def motion(self) -> tuple[complex, complex]:
        """The point x - iy of this page lies at the first times it, plus the second."""
        if not self.setup.match:
            return 1, 0
        start, end, true_start, true_end = (complex(x, -y) for x, y in self.setup.match)
        if min(abs(end - start), abs(true_end - true_start)) < _SHORTEST_MATCH_PT:
            raise InputError(f"The two points that line up {self.file} are too close. Choose two far apart.")
        factor = (true_end - true_start) / (end - start)
        return factor, true_start - factor * start

    def from_page(self, shapes: Any) -> Any:
        factor, shift = self.motion
        return shapely.transform(shapes, lambda points: pairs(factor * (points @ (1, -1j)) + shift))

    def to_page(self, shapes: Any) -> Any:
        factor, shift = self.motion
        return shapely.transform(shapes, lambda points: pairs(np.conj((points @ (1, 1j) - shift) / factor)))

    def on_page(self, x: float, y: float) -> XY:
        point = self.to_page(shapely.Point(x, y))
        return round(point.x, 6) + 0.0, round(point.y, 6) + 0.0

    def to_map(self, shapes: Any) -> Any:
        return moved(shapes, self.system.mover())

    def from_map(self, east: float, north: float) -> XY:
        x, y = self.system.returner()(np.array([east]), np.array([north]))
        return float(x[0]), float(y[0])

    def placed(self, placement: Placement | None) -> "SheetView":
        return replace(self, placement=placement)

    def candidates(self, progress: Progress = SILENT) -> Mapping[Kind, Sequence[Candidate]]:
        """A sheet has no layer names, so only the shapes whose areas it prints are put forward."""
        found: dict[Kind, list[Candidate]] = {kind: [] for kind in Kind}
        offers = sorted(self.sheet.offers(progress), key=lambda offer: offer.doubt)
        sizes = [offer.shape.area * (self.feet_per_inch / POINTS_PER_INCH) ** 2 for offer in offers]
        for area in self.stated if self.own_feet_per_inch else ():
            if kind := _KIND_OF_TOPIC.get(area.topic):
                agreeing = (one for one, sqft in zip(offers, sizes, strict=True) if area.agrees_with(sqft))
                marks = [mark for one in agreeing if one.doubt < 1 and (mark := self.sheet.mark_of(one))]
                found[kind] += [self._candidate(mark) for mark in marks[:2]]
        return {kind: list({one.id: one for one in ones}.values()) for kind, ones in found.items()}

    def at(self, x: float, y: float) -> Sequence[Candidate]:
        """A shape whose area is printed on it comes first, and a shrub or a symbol last."""
        found = [self._candidate(mark, shape) for mark, shape in self.sheet.at(self.on_page(x, y))]
        return sorted(found, key=lambda one: (not self._is_labelled(one), 0 < one.sqft < SMALLEST_SQFT))

    def _is_labelled(self, one: Candidate) -> bool:
        # A sheet's lettering has y up, where its shapes have it down.
        labels = [area.text.box.centroid for area in self.stated if area.text and area.agrees_with(one.sqft)]
        return any(one.shape.contains(self.from_page(shapely.Point(at.x, -at.y))) for at in labels)

    def snapped(self, x: float, y: float, reach: float) -> XY:
        corner = self.sheet.page.corner_near(self.on_page(x, y), reach / abs(self.motion[0]))
        point = self.from_page(shapely.Point(corner)) if corner else shapely.Point(x, y)
        return point.x, point.y

    def traced(self, corners: Sequence[XY], is_line: bool = False) -> Candidate:
        if len(corners) < (2 if is_line else 3):
            raise InputError("A line needs two points or more, and an outline three.")
        at = tuple((round(x, 3), round(y, 3)) for x, y in (self.on_page(*corner) for corner in corners))
        return self._candidate(Mark(0, Tool.LINE if is_line else Tool.TRACE, at, snaps=False))

    def find(self, name: str) -> Candidate | None:
        mark = Mark.named(name)
        return self._candidate(mark) if mark and mark.page == self.setup.key else None

    def _candidate(self, mark: Mark, on_page: Any = None) -> Candidate:
        shape = self.from_page(self.sheet.shape(mark) if on_page is None else on_page)
        sqft = whole_sqft(shape.area * self.feet_per_unit**2) if self.own_feet_per_inch else 0
        agreeing = [area for area in self.stated if sqft and area.agrees_with(sqft)]
        why = (mark.how, *(f'the sheet says "{area.words}"' for area in agreeing[:1]))
        is_roof = any(area.topic is Topic.BUILDING and area.role is not Role.SITE for area in agreeing)
        return Candidate(replace(mark, page=self.setup.key).id, shape, sqft, why, "roof" * is_roof)
