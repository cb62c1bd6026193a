"""What a person can pick shapes from, such as a drawing, a plan sheet or the map."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import reduce

import shapely
from shapely.geometry.base import BaseGeometry

from ...base.arrays import Geometries, GeometryArray
from ...base.errors import InputError
from ...base.progress import SILENT, Progress
from ...gis.projection import transform_shapes
from ...gis.shapes import sqft
from ...model.plan import Role
from ...model.review import TRACED_FILE
from ...model.takeoff import XY, Placement, Selection, Tool
from ..layers.coordinates import CoordinateSystem
from .stated_areas import StatedArea

SMALLEST_LOT_SQFT = 2_000  # that is offered with nothing else to speak for it


class CandidateKind(StrEnum):
    """The lists in which candidates are offered."""

    SITE = "site"
    DISTURBED = "disturbed"
    IMPERVIOUS = "impervious"


KIND_OF_ROLE = {
    Role.SITE: CandidateKind.SITE,
    Role.PARCELS: CandidateKind.SITE,
    Role.DISTURBED: CandidateKind.DISTURBED,
    Role.IMPERVIOUS_PROPOSED: CandidateKind.IMPERVIOUS,
    Role.IMPERVIOUS_EXISTING: CandidateKind.IMPERVIOUS,
}


@dataclass(frozen=True)
class Candidate:
    """A shape that is offered for picking."""

    id: str  # in lower case, with no colon or space
    shape: BaseGeometry  # in its source's own coordinates
    sqft: int
    reasons: tuple[str, ...]  # how it was found, then what speaks for or against it
    surface: str = ""  # what its layer or label suggests
    score: float = 0.0


Proposal = Mapping[Role | None, Sequence[Candidate]]  # under None, surfaces that may be existing or proposed


class PickSource:
    """A drawing, a sheet or the map. Shapes and points are in its own coordinates, whose y runs up.

    What is not overridden here is right for a source that has no lines of its own.
    """

    file: str
    system = CoordinateSystem("county feet")
    is_scaled = True
    feet_per_unit = 1.0
    stated_areas: Sequence[StatedArea] = ()

    @property
    def located(self) -> bool:
        return not self.system.is_local

    def candidates(self, progress: Progress = SILENT) -> Mapping[CandidateKind, Sequence[Candidate]]:
        """The likeliest shapes of each kind, best first. The first call may take seconds."""
        return {}

    def proposal(self) -> Proposal:
        """The first choices that are well borne out, once the candidates are found."""
        return {}

    def candidates_at(self, x: float, y: float) -> Sequence[Candidate]:
        """All that a click may mean, the likeliest first."""
        return ()

    def snap(self, x: float, y: float, reach: float) -> XY:
        """The nearest end or corner of a line within reach, or else the same point."""
        return x, y

    def lines_beside(self, x: float, y: float, reach: float) -> Sequence[GeometryArray]:
        """All the lines of each layer or pen that is drawn within reach of a point."""
        return ()

    def trace(self, corners: Sequence[XY], is_line: bool = False) -> Candidate:
        """The outline, or the line, through corners that the reviewer clicked."""
        clicks = tuple(map(self._round, corners))
        return self._traced(Selection(None, Tool.LINE if is_line else Tool.TRACE, clicks))

    def _round(self, at: XY) -> XY:
        """A click as its id will hold it."""
        return round(float(at[0]), 9) + 0.0, round(float(at[1]), 9) + 0.0

    def find(self, selection: Selection) -> Candidate | None:
        """The shape that a selection makes, if the source has it."""
        return self._traced(selection)

    def _traced(self, selection: Selection) -> Candidate:
        shape = _traced_shape(selection.clicks, selection.tool is Tool.LINE)
        return Candidate(selection.id, shape, sqft(self.to_map(shape)), (selection.description,))

    def to_map(self, shapes: Geometries) -> Geometries:
        """The shapes in county feet, or in plain feet where the source is not located."""
        return transform_shapes(shapes, self.system.to_feet())

    def from_map(self, east: float, north: float) -> XY:
        return self.system.point_from_feet(east, north)

    def with_placement(self, placement: Placement | None) -> "PickSource":
        """This source under another placement, or under none."""
        return self


@dataclass(frozen=True)
class MapView(PickSource):
    """The map as a person traces over it, where the plan is an aerial photo or a georeferenced picture."""

    file: str = TRACED_FILE


OVER_LAYERS = MapView("the map")  # on which practices are added to a plan of GIS layers


def _traced_shape(corners: Sequence[XY], is_line: bool) -> BaseGeometry:
    """The line or outline through corners. Those after a return to the first make a hole or another part."""
    if is_line:
        if len(set(corners)) < 2:
            raise InputError("A traced line needs two points or more.")
        return shapely.LineString(corners)
    rings: list[list[XY]] = [[]]
    for corner in corners:
        if len(rings[-1]) > 3 and rings[-1][0] == rings[-1][-1]:
            rings.append([])
        rings[-1].append(corner)
    parts = [shapely.Polygon(ring) for ring in rings if len(set(ring)) > 2]
    if len(parts) < len(rings) or not shapely.is_valid(parts).all():
        raise InputError("A traced outline needs three corners or more, and must not cross itself.")
    return reduce(shapely.symmetric_difference, parts)
