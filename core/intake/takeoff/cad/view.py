"""A drawing as a person picks from it. It holds only plain data, and outlasts the open submission."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....base.arrays import Geometries, GeometryArray
from ....base.errors import InputError
from ....base.formatting import format_brief_list
from ....base.progress import SILENT, Progress
from ....gis.faces import TooManyCrossingsError
from ....gis.projection import transform_shapes
from ....gis.shapes import collect, union
from ....gis.units import whole_sqft
from ....model.notes import Note
from ....model.plan import IMPERVIOUS_ROLES, Role
from ....model.takeoff import XY, Placement, Selection, Tool
from ...layers.coordinates import CoordinateSettings, CoordinateSystem, PlacedShapes, place_records
from ...layers.source import Records, geometry_array
from ..candidates import Candidate, CandidateKind, traced_shape
from ..edge_labels import quote_label
from ..linework import Linework, scale_shapes
from ..size.drawings import drawn_evidence, likeliest_units
from ..size.weighing import Evidence
from ..stated_areas import StatedArea, find_stated_areas
from .found import FindMethod, FoundShape, shape_ids
from .pool import ShapePool
from .proposal import propose
from .scores import RankedShape

_MAX_LINES_AROUND_A_CLICK = 60_000
_MAX_AT_A_POINT = 12
_LABEL_REACH_FT = 1.0
_SHORTEST_TELLING_LINE = 2.0  # a shorter one may pass for degrees by chance


@dataclass(frozen=True, eq=False)
class DrawingView:
    """A CAD drawing to pick from, as a PickSource. Shapes and points are in its own coordinates."""

    file: str
    linework: Linework
    crs_sample: GeometryArray  # the lines that told its coordinate system
    _settings: CoordinateSettings
    _placed: PlacedShapes
    _search: ShapePool
    size_evidence: tuple[Evidence, ...] = ()  # where it is in local coordinates
    _unplaced: "DrawingView | None" = None
    is_scaled = True

    @property
    def system(self) -> CoordinateSystem:
        return self._placed.system

    @property
    def notes(self) -> tuple[Note, ...]:
        """How its coordinates were read, and what is not shown."""
        return (*self._placed.notes, *(Note(text, prominent=True) for text in self.linework.omissions))

    @property
    def units(self) -> str | None:
        """The units of local coordinates: as chosen, or as the drawing shows."""
        return self._settings.units

    @property
    def located(self) -> bool:
        return not self.system.is_local

    @property
    def feet_per_unit(self) -> float:
        return self._search.feet_per_unit

    @cached_property
    def stated_areas(self) -> tuple[StatedArea, ...]:
        return find_stated_areas(self.linework.text)

    @property
    def skipped_layers_message(self) -> str:
        """A sentence on the layers that were not searched in full, or nothing."""
        return self._search.finder.omission

    def to_map(self, shapes: Geometries) -> Geometries:
        return transform_shapes(shapes, self.system.to_feet())

    def from_map(self, east: float, north: float) -> XY:
        return self.system.point_from_feet(east, north)

    def with_placement(self, placement: Placement | None) -> "DrawingView":
        unplaced = self._unplaced or self
        if placement is None:
            return unplaced
        settings = replace(self._settings, placement=placement)
        placed = _place(self.file, self.linework, self.crs_sample, settings)
        return replace(self, _placed=placed, _unplaced=unplaced)

    def candidates(self, progress: Progress = SILENT) -> Mapping[CandidateKind, tuple[Candidate, ...]]:
        ranking = self._search.run(progress)
        return {kind: tuple(map(self._ranked_candidate, ranks)) for kind, ranks in ranking.items()}

    def proposal(self) -> Mapping[Role | None, Sequence[Candidate]]:
        """The shapes that are well borne out. Under None are surfaces not said to be existing or proposed."""
        proposal = propose(self._search.run())
        return {role: tuple(map(self._ranked_candidate, ranks)) for role, ranks in proposal.items()}

    def uncounted_surfaces(self, shapes: Mapping[Role, Sequence[BaseGeometry]]) -> str:
        """A list of the labels of roofs and paving that lie on the site, but on no impervious shape."""
        labels = self._search.surface_labels
        tips = self.to_map(geometry_array([label.tip for label in labels]))
        counted = collect(shape for role in IMPERVIOUS_ROLES for shape in shapes.get(role, ()))
        is_missed = shapely.intersects(union(shapes.get(Role.SITE, ())), tips)
        is_missed &= ~shapely.dwithin(counted, tips, _LABEL_REACH_FT)
        return format_brief_list(dict.fromkeys(quote_label(one.words) for one in compress(labels, is_missed)))

    def _ranked_candidate(self, rank: RankedShape) -> Candidate:
        candidate = self._candidate(rank.item.found, rank.reasons)
        return replace(candidate, surface=rank.surface, score=rank.score)

    def faces_around(self, x: float, y: float) -> tuple[Candidate, ...]:
        """The area between the lines around a point; then the same with its islands filled, if it has any."""
        at = self._round((x, y))
        point = scale_shapes(shapely.Point(at), self._search.feet_per_unit)
        try:
            found = self._search.finder.face_at(point, _MAX_LINES_AROUND_A_CLICK)
        except TooManyCrossingsError:
            raise InputError("Too many lines cross there to find an area. Trace its corners.") from None
        faces = [found] if found else []
        if found and found.shape.interiors:
            faces.append(FoundShape(shapely.Polygon(found.shape.exterior), FindMethod.FACE, found.layers))
        clicked = Selection(None, Tool.FACE, (at,))
        return tuple(
            replace(face, id=replace(clicked, digest=face.id).id) for face in map(self._candidate, faces)
        )

    def candidates_at(self, x: float, y: float) -> tuple[Candidate, ...]:
        """All that a click may mean: the area around it, then each shape that holds it, smallest first."""
        self._search.run()
        pool, scale = self._search.pool, self._search.feet_per_unit
        shapes = self._search.tree.geometries
        holding = np.sort(self._search.tree.query(shapely.Point(x * scale, y * scale), "within"))
        holding = holding[np.argsort(shapely.area(shapes[holding]), kind="stable")][:_MAX_AT_A_POINT]
        found = {offer.id: offer for offer in (self._candidate(pool[index].found) for index in holding)}
        try:
            faces = [found.pop(Selection.from_id(face.id).digest, face) for face in self.faces_around(x, y)]
        except InputError:
            if not found:
                raise
            faces = []
        return (*faces, *found.values())

    def snap(self, x: float, y: float, reach: float) -> XY:
        distance, index = self._search.corners.query((x, y))
        near_x, near_y = self._search.corners.data[index] if distance <= reach else (x, y)
        return float(near_x), float(near_y)

    def lines_beside(self, x: float, y: float, reach: float) -> list[GeometryArray]:
        at = shapely.Point(x, y)
        return [lines for lines in self.linework.lines.values() if shapely.dwithin(lines, at, reach).any()]

    def trace(self, corners: Sequence[XY], is_line: bool = False) -> Candidate:
        selection = Selection(None, Tool.LINE if is_line else Tool.TRACE, tuple(map(self._round, corners)))
        shape = traced_shape(selection.clicks, is_line)
        return Candidate(selection.id, shape, self._sqft(shape), (selection.description,))

    def find(self, selection: Selection) -> Candidate | None:
        """The shape selected. A saved pick may name one that only model space, taken alone, has."""
        if found := self._find(selection):
            return found
        model_space = self._search.model_space
        return replace(self, _search=model_space)._find(selection) if model_space else None

    def _find(self, selection: Selection) -> Candidate | None:
        if selection.is_traced and selection.page is None:
            return self.trace(selection.clicks, selection.tool is Tool.LINE)
        if selection.tool is Tool.FACE and len(selection.clicks) == 1:
            faces = self.faces_around(*selection.clicks[0])
            return next(
                (face for face in faces if selection.digest in ("", Selection.from_id(face.id).digest)), None
            )
        found = self._search.find(selection.id)
        return self._candidate(found) if found else None

    def _candidate(self, found: FoundShape, reasons: Sequence[str] = ()) -> Candidate:
        shape = scale_shapes(found.shape, 1 / self._search.feet_per_unit)
        (shape_id,) = shape_ids(geometry_array([shape]))
        return Candidate(shape_id, shape, self._sqft(shape), (found.description, *reasons))

    def _sqft(self, shape: BaseGeometry) -> int:
        return whole_sqft(self.to_map(shape).area)

    def _round(self, at: XY) -> XY:
        places = 9 if self.system.is_degrees else 3
        return round(float(at[0]), places), round(float(at[1]), places)


def make_view(
    file: str, linework: Linework, settings: CoordinateSettings, parcel: BaseGeometry | None = None
) -> DrawingView:
    """An unplaced view of a drawing, with its coordinate system inferred from its lines."""
    shapes = linework.shapes
    long = shapes[shapely.length(shapes) > _SHORTEST_TELLING_LINE]
    frame = long if len(long) else shapes
    frame = frame[:: len(frame) // 500 + 1]
    placed = _place(file, linework, frame, settings)
    evidence = drawn_evidence(linework) if placed.system.is_local else ()
    if placed.system.is_local and not settings.units:
        settings = replace(settings, units=likeliest_units(linework, evidence))
        placed = _place(file, linework, frame, settings)
    feet_per_unit = placed.system.feet_per_unit_at(*shapely.get_coordinates(frame)[0]) if len(frame) else 1.0
    if parcel and not placed.system.is_local:
        parcel = scale_shapes(transform_shapes(parcel, placed.system.from_feet()), feet_per_unit)
    return DrawingView(
        file, linework, frame, settings, placed, ShapePool(linework, feet_per_unit, parcel), evidence
    )


def _place(file: str, linework: Linework, frame: GeometryArray, settings: CoordinateSettings) -> PlacedShapes:
    records = Records(frame[:1], [{}], units=linework.units, crs_sample=frame)
    return place_records(records, file, settings, is_drawing=True)
