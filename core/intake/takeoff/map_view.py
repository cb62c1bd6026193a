"""The map as a person traces over it, where the plan is an aerial photo or a georeferenced picture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...base.arrays import Geometries
from ...base.progress import SILENT, Progress
from ...gis.shapes import sqft
from ...model.review import TRACED_FILE
from ...model.takeoff import XY, Placement, Selection, Tool
from .candidates import Candidate, CandidateKind, Proposal, traced_shape
from .stated_areas import StatedArea


@dataclass(frozen=True)
class MapView:
    """The map as a PickSource. It has no lines of its own, and its coordinates are county feet."""

    file: str = TRACED_FILE
    stated_areas: Sequence[StatedArea] = ()
    located = is_scaled = True
    feet_per_unit = 1.0

    def candidates(self, progress: Progress = SILENT) -> Mapping[CandidateKind, Sequence[Candidate]]:
        return {}

    def proposal(self) -> Proposal:
        return {}

    def candidates_at(self, x: float, y: float) -> Sequence[Candidate]:
        return ()

    def snap(self, x: float, y: float, reach: float) -> XY:
        return x, y

    def lines_beside(self, x: float, y: float, reach: float) -> tuple[()]:
        return ()

    def trace(self, corners: Sequence[XY], is_line: bool = False) -> Candidate:
        return self.find(
            Selection.from_id(Selection(None, Tool.LINE if is_line else Tool.TRACE, tuple(corners)).id)
        )

    def find(self, selection: Selection) -> Candidate:
        shape = traced_shape(selection.clicks, selection.tool is Tool.LINE)
        return Candidate(selection.id, shape, sqft(shape), (selection.description,))

    def to_map(self, shapes: Geometries) -> Geometries:
        return shapes

    def from_map(self, east: float, north: float) -> XY:
        return east, north

    def with_placement(self, placement: Placement | None) -> "MapView":
        return self


OVER_LAYERS = MapView("the map")  # on which practices are added to a plan of GIS layers
