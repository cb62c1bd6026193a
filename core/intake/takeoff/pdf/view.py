"""A sheet as a person picks from it. Its own coordinates are the points of a takeoff's first page, y up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....base.arrays import Geometries, GeometryArray
from ....base.errors import InputError
from ....base.progress import SILENT, Progress
from ....gis.faces import SMALLEST_SQFT
from ....gis.projection import transform_shapes
from ....gis.units import whole_sqft
from ....gis.vectors import Bounds
from ....model.plan import Role
from ....model.sheets import POINTS_PER_INCH, format_scale
from ....model.takeoff import XY, Placement, Selection, SheetPage, Tool
from ...layers.coordinates import CoordinateSystem, apply_placement
from ..candidates import Candidate, CandidateKind, Proposal
from ..stated_areas import StatedArea
from ..topics import Topic
from .graphics import complex_to_xy
from .ranking import rank_shapes
from .sheet import Sheet

_KIND_OF_TOPIC = {
    Topic.LOT: CandidateKind.SITE,
    Topic.LIMITS: CandidateKind.DISTURBED,
    Topic.BUILDING: CandidateKind.IMPERVIOUS,
    Topic.PAVING: CandidateKind.IMPERVIOUS,
}
_SHORTEST_MATCH_PT = 36
_MOST_OFFERED, _CLEAR_LEAD, _TYPED_AGREES_WITHIN = 4, 1.5, 0.02


@dataclass(frozen=True)
class SheetView:
    """One page of a takeoff, with its scale and placement."""

    sheet_page: SheetPage
    sheet: Sheet
    first_page_feet_per_inch: float | None  # None until it has a scale
    extent_ft: Bounds
    placement: Placement | None = None
    parcel_sqft: float | None = None  # of the county's parcel that the plan numbers

    def __post_init__(self) -> None:
        _ = self.system, self.alignment  # each may refuse

    @property
    def file(self) -> str:
        return self.sheet.page.pdf_page.label

    @property
    def located(self) -> bool:
        return not self.system.is_local

    @property
    def is_scaled(self) -> bool:
        return self.first_page_feet_per_inch is not None

    @property
    def feet_per_unit(self) -> float:
        return (self.first_page_feet_per_inch or POINTS_PER_INCH) / POINTS_PER_INCH

    @property
    def feet_per_inch(self) -> float:
        return self.feet_per_unit * abs(self.alignment[0]) * POINTS_PER_INCH

    @property
    def stated_areas(self) -> Sequence[StatedArea]:
        return self.sheet.stated_areas

    @property
    def system(self) -> CoordinateSystem:
        name = f"a sheet at {format_scale(self.feet_per_inch)}"
        local = CoordinateSystem(name, None, self.feet_per_unit, is_local=True)
        if self.placement and self.first_page_feet_per_inch:
            return apply_placement(local, self.placement, self.file, self.extent_ft)
        return local

    @property
    def alignment(self) -> tuple[complex, complex]:
        """The factor and shift that lay this page over the first, moving x - iy to factor * it + shift."""
        if not self.sheet_page.match:
            return 1, 0
        start, end, true_start, true_end = (complex(x, -y) for x, y in self.sheet_page.match)
        if min(abs(end - start), abs(true_end - true_start)) < _SHORTEST_MATCH_PT:
            raise InputError(f"The two points that line up {self.file} are too close. Choose two far apart.")
        factor = (true_end - true_start) / (end - start)
        return factor, true_start - factor * start

    def from_page(self, shapes: Geometries) -> Geometries:
        """Shapes in this page's points, moved into the takeoff's coordinates."""
        factor, shift = self.alignment
        return shapely.transform(shapes, lambda points: complex_to_xy(factor * (points @ (1, -1j)) + shift))

    def to_page(self, shapes: Geometries) -> Geometries:
        """Shapes in the takeoff's coordinates, moved into this page's points."""
        factor, shift = self.alignment
        return shapely.transform(shapes, lambda at: complex_to_xy(np.conj((at @ (1, 1j) - shift) / factor)))

    def point_to_page(self, x: float, y: float) -> XY:
        """A point of the takeoff, in this page's points."""
        point = self.to_page(shapely.Point(x, y))
        return round(point.x, 6) + 0.0, round(point.y, 6) + 0.0

    def to_map(self, shapes: Geometries) -> Geometries:
        return transform_shapes(shapes, self.system.to_feet())

    def from_map(self, east: float, north: float) -> XY:
        return self.system.point_from_feet(east, north)

    def with_placement(self, placement: Placement | None) -> "SheetView":
        return replace(self, placement=placement)

    def candidates(self, progress: Progress = SILENT) -> Mapping[CandidateKind, Sequence[Candidate]]:
        """The shapes that a known area, a label, a layer or their drawing speaks for, best first."""
        found: dict[CandidateKind, dict[str, Candidate]] = {kind: {} for kind in CandidateKind}
        on_page, scale = self.sheet.candidates(progress), self.feet_per_inch if self.is_scaled else None
        for topic, kind in _KIND_OF_TOPIC.items():
            ranked = rank_shapes(self.sheet.page, on_page, topic, self._known_areas(topic), scale)
            for score, item, reasons in ranked[:_MOST_OFFERED]:
                if selection := self.sheet.selection_for(item):
                    offer = self._candidate(selection)
                    found[kind][offer.id] = replace(offer, reasons=(*offer.reasons, *reasons), score=score)
        return {kind: list(by_id.values()) for kind, by_id in found.items()}

    def _known_areas(self, topic: Topic) -> list[StatedArea]:
        stated = [area for area in self.stated_areas if area.topic is topic]
        lot_sqft = self.sheet_page.lot_sqft or (None if stated else self.parcel_sqft)
        if topic is Topic.LOT and lot_sqft:
            return [StatedArea("", lot_sqft, topic, Role.SITE, _TYPED_AGREES_WITHIN * lot_sqft)]
        return stated

    def proposal(self) -> Proposal:
        """The lot and the limits, each where it has its known area and no other shape comes near."""
        offers, proposal = self.candidates(), dict[Role | None, Sequence[Candidate]]()
        for role, topic in ((Role.SITE, Topic.LOT), (Role.DISTURBED, Topic.LIMITS)):
            ranked, known = offers[_KIND_OF_TOPIC[topic]], self._known_areas(topic)
            is_clear = ranked and all(other.score <= ranked[0].score - _CLEAR_LEAD for other in ranked[1:])
            if is_clear and len(known) == 1 and known[0].agrees_with(ranked[0].sqft):
                proposal[role] = ranked[:1]
        return proposal

    def candidates_at(self, x: float, y: float) -> Sequence[Candidate]:
        """All that a click may mean: first a shape with its area printed on it, last a shrub or symbol."""
        selected = self.sheet.selections_at(self.point_to_page(x, y))
        found = [self._candidate(selection, shape) for selection, shape in selected]
        return sorted(found, key=lambda offer: (not self._is_labeled(offer), 0 < offer.sqft < SMALLEST_SQFT))

    def _is_labeled(self, candidate: Candidate) -> bool:
        # A sheet's lettering has y up, where its shapes have it down.
        agreeing = (area for area in self.stated_areas if area.agrees_with(candidate.sqft))
        labels = [area.text.box.centroid for area in agreeing if area.text]
        return any(candidate.shape.contains(self.from_page(shapely.Point(at.x, -at.y))) for at in labels)

    def snap(self, x: float, y: float, reach: float) -> XY:
        corner = self.sheet.page.corner_near(self.point_to_page(x, y), reach / abs(self.alignment[0]))
        point = self.from_page(shapely.Point(corner)) if corner else shapely.Point(x, y)
        return point.x, point.y

    def lines_beside(self, x: float, y: float, reach: float) -> list[GeometryArray]:
        page, at = self.sheet.page, shapely.Point(self.point_to_page(x, y))
        near = page.line_tree.query(at, "dwithin", reach / abs(self.alignment[0]))
        return [self.from_page(page.lines[page.pen_of == pen]) for pen in set(page.pen_of[near])]

    def trace(self, corners: Sequence[XY], is_line: bool = False) -> Candidate:
        if len(corners) < (2 if is_line else 3):
            raise InputError("A line needs two points or more, and an outline three.")
        at = tuple((round(x, 3), round(y, 3)) for x, y in (self.point_to_page(*corner) for corner in corners))
        return self._candidate(Selection(0, Tool.LINE if is_line else Tool.TRACE, at, snaps=False))

    def find(self, selection: Selection) -> Candidate | None:
        return self._candidate(selection) if selection.page == self.sheet_page.key else None

    def _candidate(self, selection: Selection, on_page: BaseGeometry | None = None) -> Candidate:
        shape = self.from_page(self.sheet.shape(selection) if on_page is None else on_page)
        sqft = whole_sqft(shape.area * self.feet_per_unit**2) if self.first_page_feet_per_inch else 0
        agreeing = [area for area in self.stated_areas if sqft and area.agrees_with(sqft)]
        why = (selection.description, *(f'the sheet says "{area.quote}"' for area in agreeing[:1]))
        is_roof = any(area.topic is Topic.BUILDING and area.role is not Role.SITE for area in agreeing)
        pick_id = replace(selection, page=self.sheet_page.key).id
        return Candidate(pick_id, shape, sqft, why, "roof" if is_roof else "")
