"""A drawing as a person picks from it. It holds only plain data, and outlasts the open submission."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...base.arrays import Geometries, GeometryArray
from ...base.errors import InputError
from ...base.progress import SILENT, Progress
from ...base.wording import in_brief
from ...gis.grid import whole_sqft
from ...gis.projection import moved
from ...gis.vectors import Bounds
from ...model.notes import Note
from ...model.takeoff import XY, Placement
from ..placement import System, place
from ..source import Records, shape_array
from .enclosing import TangledError
from .finding import Finder, Found, Way
from .linework import Linework, scaled
from .pickable import Candidate, Kind
from .pool import Distinct, alone, distinct, ids_of
from .ranking import Ranked, ranked
from .stated import StatedArea, stated_areas

if TYPE_CHECKING:
    from scipy.spatial import KDTree

_MOST_LINES_AROUND_A_CLICK = 60_000
_MOST_AT_A_POINT = 12
_SHORTEST_TELLING_LINE = 2.0  # a shorter one may pass for degrees by chance
_NUMBER = r"-?\d{1,12}(?:\.\d{1,9})?"
_CLICKED_ID = re.compile(rf"at_({_NUMBER})_({_NUMBER})(?:_(\w+))?")
_TRACED_ID = re.compile(rf"(by|along)(?:_{_NUMBER}_{_NUMBER}){{2,}}")


@dataclass(eq=False)
class _Search:
    """The slow search for shapes, in feet.

    It is done once, when first needed, however the drawing is then placed.
    """

    linework: Linework
    feet_per_unit: float
    pool: list[Distinct] = field(default_factory=list)
    ranks: Mapping[Kind, list[Ranked]] | None = None
    by_id: dict[str, int] = field(default_factory=dict)

    @cached_property
    def finder(self) -> Finder:
        return Finder(self.linework.scaled(self.feet_per_unit))

    @cached_property
    def corners(self) -> "KDTree":
        """Every vertex, in the drawing's own coordinates."""
        from scipy.spatial import KDTree

        return KDTree(shapely.get_coordinates(self.linework.shapes), balanced_tree=False)

    @cached_property
    def tree(self) -> shapely.STRtree:
        """An index of the pool's shapes, once the search is done."""
        return shapely.STRtree([item.found.shape for item in self.pool])

    def run(self, progress: Progress = SILENT) -> Mapping[Kind, list[Ranked]]:
        """The ranked shapes. The first call does the search."""
        if self.ranks is None:
            try:
                pool = distinct(self.finder.everything(progress.part(0, 0.8)))
                progress.step(0.8, "Ranking the shapes")
                ranks = ranked(pool, self.finder.linework, stated_areas(self.finder.linework.lettering))
            except shapely.errors.GEOSException as error:
                raise InputError(
                    f"The drawing's lines cannot be combined ({error}). Choose its layers instead."
                ) from error
            shapes = scaled(shape_array([item.found.shape for item in pool]), 1 / self.feet_per_unit)
            self.by_id = {name: index for index, name in reversed(list(enumerate(ids_of(shapes))))}
            self.pool, self.ranks = pool, ranks
        return self.ranks


@dataclass(frozen=True, eq=False)
class DrawingView:
    """A CAD drawing to pick from.

    Shapes and points are in its own coordinates; `to_map` and `from_map` go to and from feet.
    """

    file: str
    linework: Linework
    system: System
    notes: tuple[Note, ...]  # how its coordinates were read, and what is not shown
    frame: GeometryArray  # the lines that told its coordinate system
    _search: _Search
    _units: str | None
    _extent_ft: Bounds
    _unplaced: "DrawingView | None" = None

    @property
    def located(self) -> bool:
        return not self.system.is_local

    @property
    def feet_per_unit(self) -> float:
        return self._search.feet_per_unit

    @cached_property
    def stated(self) -> tuple[StatedArea, ...]:
        return stated_areas(self.linework.lettering)

    @property
    def unsearched(self) -> str:
        """A sentence on the layers that were too tangled to search, or nothing."""
        layers = in_brief(f"'{layer}'" for layer in self._search.finder.tangled)
        return layers and f"So many lines cross on {layers} that only closed outlines were taken from there."

    def to_map(self, shapes: Geometries) -> Geometries:
        """The shapes in county feet, or in plain feet where the drawing is not located."""
        return moved(shapes, self.system.mover())

    def from_map(self, east: float, north: float) -> XY:
        x, y = self.system.returner()(np.array([east]), np.array([north]))
        return float(x[0]), float(y[0])

    def placed(self, placement: Placement | None) -> "DrawingView":
        """This drawing under another placement, or under none."""
        unplaced = self._unplaced or self
        if placement is None:
            return unplaced
        system, notes = _infer_system(
            self.file, self.linework, self.frame, self._units, self._extent_ft, placement
        )
        return replace(self, system=system, notes=notes, _unplaced=unplaced)

    def candidates(self, progress: Progress = SILENT) -> Mapping[Kind, tuple[Candidate, ...]]:
        """The likeliest shapes of each kind, best first.

        The first call, of this or of what needs it, may take seconds.
        """
        return {
            kind: tuple(
                replace(
                    self._candidate(self._search.pool[rank.index], rank.reasons),
                    surface=rank.surface,
                    score=rank.score,
                )
                for rank in ranks
            )
            for kind, ranks in self._search.run(progress).items()
        }

    def around(self, x: float, y: float) -> tuple[Candidate, ...]:
        """The area between the lines around a point; then the same with its islands filled, if it has any."""
        x, y = (float(self._format_coordinate(value)) for value in (x, y))
        point = scaled(shapely.Point(x, y), self._search.feet_per_unit)
        try:
            found = self._search.finder.face_at(point, _MOST_LINES_AROUND_A_CLICK)
        except TangledError:
            raise InputError("Too many lines cross there to find an area. Trace its corners.") from None
        faces = [found] if found else []
        if found and found.shape.interiors:
            faces.append(Found(shapely.Polygon(found.shape.exterior), Way.FACE, found.layers))
        prefix = f"at_{self._format_coordinate(x)}_{self._format_coordinate(y)}_"
        return tuple(
            replace(candidate, id=prefix + candidate.id)
            for candidate in map(self._candidate, map(alone, faces))
        )

    def at(self, x: float, y: float) -> tuple[Candidate, ...]:
        """All that a click may mean: the area around it, then each shape that holds it, smallest first."""
        self._search.run()
        pool, scale = self._search.pool, self._search.feet_per_unit
        shapes = self._search.tree.geometries
        holding = np.sort(self._search.tree.query(shapely.Point(x * scale, y * scale), "within"))
        holding = holding[np.argsort(shapely.area(shapes[holding]), kind="stable")][:_MOST_AT_A_POINT]
        found = {candidate.id: candidate for candidate in (self._candidate(pool[index]) for index in holding)}
        try:
            faces = [found.pop(face.id.rpartition("_")[2], face) for face in self.around(x, y)]
        except InputError:
            if not found:
                raise
            faces = []
        return (*faces, *found.values())

    def snapped(self, x: float, y: float, reach: float) -> XY:
        """The nearest vertex within reach, or else the same point."""
        distance, index = self._search.corners.query((x, y))
        near_x, near_y = self._search.corners.data[index] if distance <= reach else (x, y)
        return float(near_x), float(near_y)

    def traced(self, corners: Sequence[XY], is_line: bool = False) -> Candidate:
        """The center line, or the outline, through corners that the reviewer clicked."""
        words = [self._format_coordinate(value) for corner in corners for value in corner]
        points = np.array(words, float).reshape(-1, 2)
        if is_line:
            if len(points) < 2 or not (line := shapely.LineString(points)).length:
                raise InputError("A traced line needs two points or more.")
            return Candidate("_".join(["along", *words]), line, 0, ("a line traced by the reviewer",))
        if len(points) < 3 or not (shape := shapely.Polygon(points)).is_valid:
            raise InputError("A traced outline needs three corners or more, and must not cross itself.")
        return Candidate(
            "_".join(["by", *words]), shape, self._sqft(shape), ("an outline traced by the reviewer",)
        )

    def find(self, name: str) -> Candidate | None:
        """The shape with an id, if the drawing has it."""
        if traced := _TRACED_ID.fullmatch(name):
            numbers = list(map(float, name.split("_")[1:]))
            return self.traced(list(zip(numbers[::2], numbers[1::2], strict=True)), traced[1] == "along")
        if clicked := _CLICKED_ID.fullmatch(name):
            faces = self.around(float(clicked[1]), float(clicked[2]))
            return next(
                (face for face in faces if not clicked[3] or face.id.endswith(f"_{clicked[3]}")), None
            )
        self._search.run()
        index = self._search.by_id.get(name)
        return None if index is None else self._candidate(self._search.pool[index])

    def _candidate(self, item: Distinct, reasons: Sequence[str] = ()) -> Candidate:
        shape = scaled(item.found.shape, 1 / self._search.feet_per_unit)
        return Candidate(ids_of(shape_array([shape]))[0], shape, self._sqft(shape), (item.how, *reasons))

    def _sqft(self, shape: BaseGeometry) -> int:
        return whole_sqft(self.to_map(shape).area)

    def _format_coordinate(self, coordinate: float) -> str:
        return f"{coordinate:.{9 if self.system.is_degrees else 3}f}".rstrip("0").rstrip(".")


def view_of(file: str, linework: Linework, units: str | None, extent_ft: Bounds) -> DrawingView:
    """An unplaced view of a drawing, with its coordinate system inferred from its lines."""
    shapes = linework.shapes
    long = shapes[shapely.length(shapes) > _SHORTEST_TELLING_LINE]
    frame = long if len(long) else shapes
    frame = frame[:: len(frame) // 500 + 1]
    system, notes = _infer_system(file, linework, frame, units, extent_ft, None)
    search = _Search(linework, system.scale_at(*shapely.get_coordinates(frame)[0]) if len(frame) else 1.0)
    return DrawingView(file, linework, system, notes, frame, search, units, extent_ft)


def _infer_system(
    file: str,
    linework: Linework,
    frame: GeometryArray,
    units: str | None,
    extent_ft: Bounds,
    placement: Placement | None,
) -> tuple[System, tuple[Note, ...]]:
    records = Records(frame[:1], [{}], units=linework.units, frame=frame)
    placed = place(records, file, units, extent_ft, is_drawing=True, placement=placement)
    return placed.system, (*placed.notes, *(Note(text, prominent=True) for text in linework.left_out))
