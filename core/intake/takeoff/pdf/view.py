"""A sheet's shapes, ranked to pick from. Its coordinates are the points of a takeoff's first page, y up."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....base.arrays import Geometries, GeometryArray, to_xy
from ....base.errors import InputError
from ....base.progress import SILENT, Progress
from ....gis.faces import SMALLEST_SQFT
from ....gis.units import whole_sqft
from ....gis.vectors import Bounds
from ....model.plan import Role
from ....model.sheets import POINTS_PER_INCH, format_scale
from ....model.takeoff import DEFAULT_SIZE_PT, XY, Placement, Selection, SheetPage, Tool
from ...layers.coordinates import CoordinateSystem, apply_placement
from ...layers.source import geometry_array
from ..candidates import SMALLEST_LOT_SQFT, Candidate, CandidateKind, PickSource, Proposal
from ..lettering import count_bearings, count_border_signs, find_edge_labels
from ..stated_areas import StatedArea
from ..topics import Topic, layer_topic
from .page_content import PageContent
from .search import PageCandidate
from .selection import margins_reached
from .sheet import Sheet

_KIND_OF_TOPIC = {
    Topic.LOT: CandidateKind.SITE,
    Topic.LIMITS: CandidateKind.DISTURBED,
    Topic.BUILDING: CandidateKind.IMPERVIOUS,
    Topic.PAVING: CandidateKind.IMPERVIOUS,
}
_SHORTEST_MATCH_PT = 36
_MOST_OFFERED, _CLEAR_LEAD, _TYPED_AGREES_WITHIN = 4, 1.5, 0.02
_BUILDING_PLAN = re.compile(
    r"(?i)\b(?:(?:floor|ceiling|framing|foundation|roof|level)\W+plan"
    r"|(?:bed|bath|living |dining )room|kitchen)"
)
_SITE_PLAN = re.compile(r"(?i)\b(?:(?:site|plot|grading|landscape|control)\W+plan|survey)\b")
_FINEST_FEET_PER_INCH = 10  # a building's own plans are at 8 or less
_SMALLEST_LOT_SHARE = 0.01  # of the page
_MOST_WEIGHED, _MEANT_SIDE = 300, 0.45  # the limits around a lot's corner bend around half of it


@dataclass(frozen=True)
class SheetView(PickSource):
    """One page of a takeoff, with its scale and placement."""

    sheet_page: SheetPage
    sheet: Sheet
    first_page_feet_per_inch: float | None  # None until it has a scale
    extent_ft: Bounds
    placement: Placement | None = None
    parcel_sqft: float | None = None  # of the county's parcel that the plan numbers

    def __post_init__(self) -> None:
        _ = self.system, self.alignment  # each may refuse

    @cached_property
    def file(self) -> str:  # type: ignore[override]
        return self.sheet.page.pdf_page.label

    @cached_property
    def is_scaled(self) -> bool:  # type: ignore[override]
        return self.first_page_feet_per_inch is not None

    @cached_property
    def feet_per_unit(self) -> float:  # type: ignore[override]
        return (self.first_page_feet_per_inch or POINTS_PER_INCH) / POINTS_PER_INCH

    @property
    def feet_per_inch(self) -> float:
        return self.feet_per_unit * abs(self.alignment[0]) * POINTS_PER_INCH

    @cached_property
    def stated_areas(self) -> Sequence[StatedArea]:  # type: ignore[override]
        return self.sheet.stated_areas

    @cached_property
    def system(self) -> CoordinateSystem:  # type: ignore[override]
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
        return shapely.transform(shapes, lambda points: to_xy(factor * (points @ (1, -1j)) + shift))

    def to_page(self, shapes: Geometries) -> Geometries:
        """Shapes in the takeoff's coordinates, moved into this page's points."""
        factor, shift = self.alignment
        return shapely.transform(shapes, lambda at: to_xy(np.conj((at @ (1, 1j) - shift) / factor)))

    def point_to_page(self, x: float, y: float) -> XY:
        """A point of the takeoff, in this page's points."""
        point = self.to_page(shapely.Point(x, y))
        return round(point.x, 6) + 0.0, round(point.y, 6) + 0.0

    def with_placement(self, placement: Placement | None) -> "SheetView":
        return replace(self, placement=placement)

    def candidates(self, progress: Progress = SILENT) -> Mapping[CandidateKind, Sequence[Candidate]]:
        """The shapes that a known area, a label, a layer or their drawing speaks for, best first."""
        found: dict[CandidateKind, dict[str, Candidate]] = {kind: {} for kind in CandidateKind}
        on_page, scale = self.sheet.candidates(progress), self.feet_per_inch if self.is_scaled else None
        for topic, kind in _KIND_OF_TOPIC.items():
            ranked = _rank_shapes(self.sheet.page, on_page, topic, self._known_areas(topic), scale)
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


def _rank_shapes(
    page: PageContent,
    candidates: Sequence[PageCandidate],
    topic: Topic,
    stated: Sequence[StatedArea],
    feet_per_inch: float | None,
) -> list[tuple[float, PageCandidate, tuple[str, ...]]]:
    """The score, shape and reasons of each that seems of a topic, best first. `stated` are its areas."""
    sqft_per_sq_pt, ranked = ((feet_per_inch or 0) / POINTS_PER_INCH) ** 2, []
    plain = sorted((item for item in candidates if item.penalty < 1), key=lambda item: -item.shape.area)
    words = "\n".join(text.words for text in page.texts)
    is_building = bool(_BUILDING_PLAN.search(words)) and not _SITE_PLAN.search(words)
    shapes = geometry_array([item.shape for item in plain])
    edges = shapely.boundary(shapes)
    labels = find_edge_labels(edges, page.lettering, topic) if topic in (Topic.LOT, Topic.LIMITS) else {}
    bearings = count_bearings(edges, page.lettering if topic is Topic.LOT else ())
    border_signs = count_border_signs(shapes, page.lettering if topic is Topic.LOT else ())
    for place, item in enumerate(plain):
        sqft = item.shape.area * sqft_per_sq_pt
        agrees = bool(sqft) and any(area.agrees_with(sqft) for area in stated)
        is_outline = item.tool is Tool.OUTLINE
        is_weighed = is_outline and topic in (Topic.LOT, Topic.LIMITS) and (agrees or place < _MOST_WEIGHED)
        cues = []
        if is_weighed:
            surveyed = "surveyed bearings run along it" if bearings[place] > 1 else ""
            cues = [cue for cue in (_layer_cue(page, item, topic), labels.get(place), surveyed) if cue]
        score = 3 * agrees + 1.5 * len(cues) - item.penalty
        if topic is Topic.LOT:
            may_be_border = (border_signs[place] > 1 or margins_reached(item.shape, page) > 1) and not cues
            if ((may_be_border or border_signs[place] > 2) and not agrees) or item.closed_side is not None:
                continue
            width_pt = (page.pens[item.pen_or_color].width_pt or 1) if is_outline else 0
            score += item.shape.area / plain[0].shape.area + min(width_pt, 2) / 2
            is_likely = agrees or (is_weighed and _looks_like_a_lot(page, item, feet_per_inch, bool(stated)))
            is_likely = is_likely and not is_building
        elif topic is Topic.LIMITS and item.closed_side is not None:
            score, is_likely = score + item.closed_side, agrees or item.closed_side >= _MEANT_SIDE
        else:
            is_likely = agrees
        if cues or is_likely:
            closing = () if item.closed_side is None else ("closed along the lot line",)
            ranked.append((score, item, (*closing, *cues)))
    return sorted(ranked, key=lambda row: -row[0])


def _looks_like_a_lot(
    page: PageContent, item: PageCandidate, feet_per_inch: float | None, has_lot_area: bool
) -> bool:
    """Whether an outline that nothing names is large enough, and drawn as a site plan's are."""
    width, height = page.pdf_page.size
    if item.shape.area < _SMALLEST_LOT_SHARE * width * height:
        return False
    if not feet_per_inch:
        return has_lot_area or item.size_pt > DEFAULT_SIZE_PT
    sqft = item.shape.area * (feet_per_inch / POINTS_PER_INCH) ** 2
    return feet_per_inch >= _FINEST_FEET_PER_INCH and sqft >= SMALLEST_LOT_SQFT


def _layer_cue(page: PageContent, item: PageCandidate, topic: Topic) -> str:
    """The reason that an outline's layer gives for its being of a topic, or nothing."""
    if not any(page.layers):
        return ""
    lines = page.line_tree.query(item.shape.boundary, "dwithin", 0.01)
    lines = lines[page.pen_of[lines] == item.pen_or_color]
    layer = page.layers[int(np.bincount(page.layer_of[lines], shapely.length(page.lines[lines]), 1).argmax())]
    return f"it is on the layer '{layer}'" if len(lines) and layer_topic(layer) is topic else ""
