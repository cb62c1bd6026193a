"""A sheet as a person picks from it. Its own coordinates are the points of a takeoff's first page, y up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....base.arrays import Geometries
from ....base.errors import InputError
from ....base.progress import SILENT, Progress
from ....gis.projection import transform_shapes
from ....gis.units import whole_sqft
from ....gis.vectors import Bounds
from ....model.plan import Role
from ....model.sheets import POINTS_PER_INCH, format_scale
from ....model.takeoff import XY, Placement, SheetPage
from ...layers.coordinates import CoordinateSystem, apply_placement
from ..cad.faces import SMALLEST_SQFT
from ..candidates import Candidate, CandidateKind
from ..stated_areas import StatedArea
from ..topics import Topic
from .graphics import complex_to_xy
from .selection import Selection, Tool
from .sheet import Sheet

_KIND_OF_TOPIC = {
    Topic.LOT: CandidateKind.SITE,
    Topic.LIMITS: CandidateKind.DISTURBED,
    Topic.BUILDING: CandidateKind.IMPERVIOUS,
    Topic.PAVING: CandidateKind.IMPERVIOUS,
}
_SHORTEST_MATCH_PT = 36


@dataclass(frozen=True)
class SheetView:
    """One page of a takeoff, with its scale and placement."""

    sheet_page: SheetPage
    sheet: Sheet
    first_page_feet_per_inch: float | None  # None until it has a scale
    extent_ft: Bounds
    placement: Placement | None = None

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
        local = CoordinateSystem(
            f"a sheet at {format_scale(self.feet_per_inch)}", None, self.feet_per_unit, is_local=True
        )
        if self.placement and self.first_page_feet_per_inch:
            return apply_placement(local, self.placement, self.file, self.extent_ft)
        return local

    @property
    def alignment(self) -> tuple[complex, complex]:
        """The factor and shift that lay this page over the first: its point x - iy lies at factor * point +
        shift.
        """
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
        return shapely.transform(
            shapes, lambda points: complex_to_xy(np.conj((points @ (1, 1j) - shift) / factor))
        )

    def point_to_page(self, x: float, y: float) -> XY:
        """A point of the takeoff, in this page's points."""
        point = self.to_page(shapely.Point(x, y))
        return round(point.x, 6) + 0.0, round(point.y, 6) + 0.0

    def to_map(self, shapes: Geometries) -> Geometries:
        return transform_shapes(shapes, self.system.to_feet())

    def from_map(self, east: float, north: float) -> XY:
        x, y = self.system.from_feet()(np.array([east]), np.array([north]))
        return float(x[0]), float(y[0])

    def with_placement(self, placement: Placement | None) -> "SheetView":
        return replace(self, placement=placement)

    def candidates(self, progress: Progress = SILENT) -> Mapping[CandidateKind, Sequence[Candidate]]:
        """The shapes whose areas the sheet prints. It has no layer names to rank the others by."""
        found: dict[CandidateKind, list[Candidate]] = {kind: [] for kind in CandidateKind}
        on_page = sorted(self.sheet.candidates(progress), key=lambda item: item.penalty)
        sizes = [item.shape.area * (self.feet_per_inch / POINTS_PER_INCH) ** 2 for item in on_page]
        for area in self.stated_areas if self.first_page_feet_per_inch else ():
            if kind := _KIND_OF_TOPIC.get(area.topic):
                agreeing = (
                    candidate
                    for candidate, sqft in zip(on_page, sizes, strict=True)
                    if area.agrees_with(sqft)
                )
                selections = [
                    selection
                    for candidate in agreeing
                    if candidate.penalty < 1 and (selection := self.sheet.selection_for(candidate))
                ]
                found[kind] += [self._candidate(selection) for selection in selections[:2]]
        return {
            kind: list({candidate.id: candidate for candidate in of_kind}.values())
            for kind, of_kind in found.items()
        }

    def candidates_at(self, x: float, y: float) -> Sequence[Candidate]:
        """All that a click may mean.

        A shape whose area is printed on it comes first, and a shrub or a symbol last.
        """
        found = [
            self._candidate(selection, shape)
            for selection, shape in self.sheet.selections_at(self.point_to_page(x, y))
        ]
        return sorted(
            found, key=lambda candidate: (not self._is_labeled(candidate), 0 < candidate.sqft < SMALLEST_SQFT)
        )

    def _is_labeled(self, candidate: Candidate) -> bool:
        # A sheet's lettering has y up, where its shapes have it down.
        labels = [
            area.text.box.centroid
            for area in self.stated_areas
            if area.text and area.agrees_with(candidate.sqft)
        ]
        return any(candidate.shape.contains(self.from_page(shapely.Point(at.x, -at.y))) for at in labels)

    def snap(self, x: float, y: float, reach: float) -> XY:
        corner = self.sheet.page.corner_near(self.point_to_page(x, y), reach / abs(self.alignment[0]))
        point = self.from_page(shapely.Point(corner)) if corner else shapely.Point(x, y)
        return point.x, point.y

    def trace(self, corners: Sequence[XY], is_line: bool = False) -> Candidate:
        if len(corners) < (2 if is_line else 3):
            raise InputError("A line needs two points or more, and an outline three.")
        at = tuple((round(x, 3), round(y, 3)) for x, y in (self.point_to_page(*corner) for corner in corners))
        return self._candidate(Selection(0, Tool.LINE if is_line else Tool.TRACE, at, snaps=False))

    def find(self, name: str) -> Candidate | None:
        selection = Selection.from_id(name)
        return self._candidate(selection) if selection and selection.page == self.sheet_page.key else None

    def _candidate(self, selection: Selection, on_page: BaseGeometry | None = None) -> Candidate:
        shape = self.from_page(self.sheet.shape(selection) if on_page is None else on_page)
        sqft = whole_sqft(shape.area * self.feet_per_unit**2) if self.first_page_feet_per_inch else 0
        agreeing = [area for area in self.stated_areas if sqft and area.agrees_with(sqft)]
        why = (selection.description, *(f'the sheet says "{area.quote}"' for area in agreeing[:1]))
        is_roof = any(area.topic is Topic.BUILDING and area.role is not Role.SITE for area in agreeing)
        return Candidate(
            replace(selection, page=self.sheet_page.key).id, shape, sqft, why, "roof" if is_roof else ""
        )
