"""A drawing as a person picks from it. It holds only plain data, and outlasts the open submission."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np
import scipy
import shapely
from shapely.geometry.base import BaseGeometry

from ....base.arrays import GeometryArray
from ....base.errors import InputError
from ....base.formatting import format_brief_list
from ....base.progress import SILENT, Progress
from ....gis.faces import TooManyCrossingsError
from ....gis.projection import transform_shapes
from ....gis.shapes import collect, sqft, union
from ....model.notes import Note
from ....model.plan import IMPERVIOUS_ROLES, Role
from ....model.takeoff import XY, Placement, Selection, Tool
from ...layers.coordinates import CoordinateSettings, CoordinateSystem, place_records
from ...layers.source import Records, geometry_array
from ..candidates import Candidate, CandidateKind, PickSource, Proposal
from ..lettering import quote_label
from ..linework import Linework, scale_shapes
from ..size.drawings import drawn_evidence, likeliest_units
from ..size.weighing import Evidence
from ..stated_areas import StatedArea, find_stated_areas
from .cues import Arrow, surface_labels
from .found import FindMethod, FoundShape, merge_duplicates, shape_ids
from .ranking import Ranking, parts_on_other_lots, rank_shapes
from .scores import RankedShape, propose
from .search import ShapeFinder

_MAX_LINES_AROUND_A_CLICK = 60_000
_MAX_AT_A_POINT = 12
_LABEL_REACH_FT = 1.0
_SHORTEST_TELLING_LINE = 2.0  # a shorter one may pass for degrees by chance


@dataclass(eq=False)
class ShapePool:
    """The slow search for shapes, in feet. It is done once, when needed, however the drawing is placed."""

    linework: Linework
    feet_per_unit: float
    parcel: BaseGeometry | None = None  # the county's, in feet; among the shapes if the drawing is located
    pool: list[FoundShape] = field(default_factory=list)
    ranks: Ranking | None = None
    _found: list[FoundShape] = field(default_factory=list)  # before duplicates were merged

    @cached_property
    def finder(self) -> ShapeFinder:
        return ShapeFinder(self.linework.scale(self.feet_per_unit))

    @cached_property
    def model_space(self) -> "ShapePool | None":
        linework = self.linework.model_space
        return ShapePool(linework, self.feet_per_unit) if linework else None

    @cached_property
    def surface_labels(self) -> list[Arrow]:
        """In the drawing's own coordinates."""
        return surface_labels(self.linework)

    @cached_property
    def corners(self) -> "scipy.spatial.KDTree":
        """Every vertex, in the drawing's own coordinates."""
        return scipy.spatial.KDTree(shapely.get_coordinates(self.linework.shapes), balanced_tree=False)

    @cached_property
    def tree(self) -> shapely.STRtree:
        """An index of the pool's shapes, once the search is done."""
        return shapely.STRtree([item.shape for item in self.pool])

    def run(self, progress: Progress = SILENT) -> Ranking:
        """The ranked shapes. The first call does the search."""
        if self.ranks is None:
            try:
                self._found = self.finder.find_all(progress.part(0, 0.8))
                pool = merge_duplicates(self._found)
                progress.step(0.8, "Ranking the shapes")
                ranks = rank_shapes(pool, self.finder.linework, self.parcel)
            except shapely.errors.GEOSException as error:
                advice = "Choose its layers instead."
                raise InputError(f"The drawing's lines cannot be combined ({error}). {advice}") from error
            self.pool, self.ranks = pool, ranks
        return self.ranks

    def find(self, name: str) -> FoundShape | None:
        self.run()
        return self._shapes_by_id.get(name) or self._others_by_id.get(name)

    @cached_property
    def _shapes_by_id(self) -> dict[str, FoundShape]:
        return self._by_id(self.pool)

    @cached_property
    def _others_by_id(self) -> dict[str, FoundShape]:
        """What a saved pick may name: a near duplicate, or a part on what was then the likeliest lot."""
        parts = parts_on_other_lots(merge_duplicates(self._found), self.finder.linework)
        return self._by_id([*self._found, *parts])

    def _by_id(self, found: list[FoundShape]) -> dict[str, FoundShape]:
        shapes = scale_shapes(geometry_array([item.shape for item in found]), 1 / self.feet_per_unit)
        return dict(zip(shape_ids(shapes)[::-1], found[::-1], strict=True))


@dataclass(frozen=True, eq=False)
class DrawingView(PickSource):
    """A CAD drawing to pick from. Shapes and points are in its own coordinates."""

    file: str
    linework: Linework
    crs_sample: GeometryArray  # the lines that told its coordinate system
    _settings: CoordinateSettings
    _search: ShapePool
    notes: tuple[Note, ...]  # how its coordinates were read, and what is not shown
    size_evidence: tuple[Evidence, ...]  # where it is in local coordinates
    system: CoordinateSystem
    feet_per_unit: float
    _unplaced: "DrawingView | None" = None

    @property
    def units(self) -> str | None:
        """The units of local coordinates: as chosen, or as the drawing shows."""
        return self._settings.units

    @property
    def skipped_layers_message(self) -> str:
        """A sentence on the layers that were not searched in full, or nothing."""
        finder = self._search.finder
        layers = format_brief_list(f"'{layer}'" for layer in finder.skipped_layers)
        faulty = format_brief_list(f"'{layer}'" for layer in dict.fromkeys(finder.faulty_layers))
        sentences = (
            layers and f"So many lines cross on {layers} that only closed outlines were taken from there.",
            faulty and f"A faulty shape on {faulty} could not be used, so not every shape there is offered.",
        )
        return " ".join(filter(None, sentences))

    @cached_property
    def stated_areas(self) -> Sequence[StatedArea]:  # type: ignore[override]
        return find_stated_areas(self.linework.text)

    def with_placement(self, placement: Placement | None) -> "DrawingView":
        unplaced = self._unplaced or self
        if placement is None:
            return unplaced
        settings = replace(self._settings, placement=placement)
        system, notes = _place(self.file, self.linework, self.crs_sample, settings)
        return replace(self, system=system, notes=notes, _unplaced=unplaced)

    def candidates(self, progress: Progress = SILENT) -> Mapping[CandidateKind, tuple[Candidate, ...]]:
        ranking = self._search.run(progress)
        return {kind: tuple(map(self._ranked_candidate, ranks)) for kind, ranks in ranking.items()}

    def proposal(self) -> Proposal:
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
        return replace(self._candidate(rank.item, rank.reasons), surface=rank.surface, score=rank.score)

    def faces_around(self, x: float, y: float) -> tuple[Candidate, ...]:
        """The area between the lines around a point; then the same with its islands filled, if it has any."""
        at = self._round((x, y))
        point = scale_shapes(shapely.Point(at), self.feet_per_unit)
        try:
            found = self._search.finder.face_at(point, _MAX_LINES_AROUND_A_CLICK)
        except TooManyCrossingsError:
            raise InputError("Too many lines cross there to find an area. Trace its corners.") from None
        faces = [found] if found else []
        if found and found.shape.interiors:
            faces.append(FoundShape(shapely.Polygon(found.shape.exterior), FindMethod.FACE, found.layers))
        offers = map(self._candidate, faces)
        return tuple(replace(one, id=Selection(None, Tool.FACE, (at,), digest=one.id).id) for one in offers)

    def candidates_at(self, x: float, y: float) -> tuple[Candidate, ...]:
        """All that a click may mean: the area around it, then each shape that holds it, smallest first."""
        self._search.run()
        pool, scale = self._search.pool, self.feet_per_unit
        shapes = self._search.tree.geometries
        holding = np.sort(self._search.tree.query(shapely.Point(x * scale, y * scale), "within"))
        holding = holding[np.argsort(shapely.area(shapes[holding]), kind="stable")][:_MAX_AT_A_POINT]
        found = {offer.id: offer for offer in (self._candidate(pool[index]) for index in holding)}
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
            same = (face for face in faces if selection.digest in ("", Selection.from_id(face.id).digest))
            return next(same, None)
        found = self._search.find(selection.id)
        return self._candidate(found) if found else None

    def _candidate(self, found: FoundShape, reasons: Sequence[str] = ()) -> Candidate:
        shape = scale_shapes(found.shape, 1 / self.feet_per_unit)
        (shape_id,) = shape_ids(geometry_array([shape]))
        return Candidate(shape_id, shape, sqft(self.to_map(shape)), (found.description, *reasons))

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
    system, notes = _place(file, linework, frame, settings)
    evidence = drawn_evidence(linework) if system.is_local else ()
    if system.is_local and not settings.units:
        settings = replace(settings, units=likeliest_units(linework, evidence))
        system, notes = _place(file, linework, frame, settings)
    feet_per_unit = system.feet_per_unit_at(*shapely.get_coordinates(frame)[0]) if len(frame) else 1.0
    if parcel and not system.is_local:
        parcel = scale_shapes(transform_shapes(parcel, system.from_feet()), feet_per_unit)
    search = ShapePool(linework, feet_per_unit, parcel)
    return DrawingView(file, linework, frame, settings, search, notes, evidence, system, feet_per_unit)


def _place(
    file: str, linework: Linework, frame: GeometryArray, settings: CoordinateSettings
) -> tuple[CoordinateSystem, tuple[Note, ...]]:
    records = Records(frame[:1], [{}], units=linework.units, crs_sample=frame)
    placed = place_records(records, file, settings, is_drawing=True)
    return placed.system, (*placed.notes, *(Note(text, prominent=True) for text in linework.omissions))
