"""Every closed shape that one might see in a drawing. Lengths are in feet."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import shapely
from shapely import Point, Polygon, STRtree
from shapely.geometry.base import BaseGeometry

from ....base.arrays import GeometryArray
from ....base.progress import Progress
from ....gis.faces import GAP_FT, SMALLEST_SQFT, TooManyCrossingsError, face_at, fill_holes, polygonize_lines
from ....gis.shapes import difference, union
from ...layers.markings import MARK_WIDTHS_FT, find_corner_marks
from ...layers.outlines import drop_duplicates, line_merge
from ...layers.repair import HAIRLINE_FT, drop_small, parts_of_dimension
from ...layers.source import geometry_array
from ..candidates import SMALLEST_LOT_SQFT
from ..closing import OVERSHOOT, all_ends, close_along, join_runs
from ..linework import Linework
from ..topics import Topic, label_topic, layer_topic
from .found import FindMethod, FoundShape

_DASH_GAP_FT = 6.0  # or a doorway
_REACH_FT = 3.0  # a line that ends this near another stops at it
_LOT_GAPS_FT, _ENTRANCE_GAP_FT = (_DASH_GAP_FT, 25.0, 60.0), 40.0
_MAX_LOT_LINES, _MAX_LIMITS_LINES, _MAX_CLOSING_SHAPES = 300, 5_000, 60
_ROUNDING_FT = 0.001
_WIDEST_OPENING = 0.35  # as a share of the line's length: three sides of a square are 0.33
_SMALLEST_OPEN_SQFT = 200.0
_NARROWEST_BAND_FT = 1.25  # area over perimeter, below which a fill is a wall or a bold line
_MAX_OPEN_LINES, _MAX_CLOSERS, _MAX_LABELS, _MAX_LINES_AROUND_A_LABEL = 150, 5, 30, 1_500
# Layers that often close each other's shapes, if one of the first kind is there.
_FAMILIES = (
    (Topic.LOT, Topic.BORDER),
    (Topic.LIMITS, Topic.EROSION),
    (Topic.LIMITS, Topic.LOT, Topic.BORDER),
    (Topic.BUILDING,),
    (Topic.PAVING, Topic.BUILDING, Topic.LOT, Topic.BORDER),
)
_Search = tuple[list[str], Iterator[FoundShape]]  # the layers that it looks at, and what it finds


class ShapeFinder:
    def __init__(self, linework: Linework) -> None:
        self.linework, drawn = linework, linework.lines
        self.skipped_layers: list[str] = []  # layers whose loose lines were not joined up
        self.faulty_layers: list[str] = []  # those on which a search failed
        self._lines = {layer: drawn[layer] for layer in drawn if layer_topic(layer) is not Topic.CLUTTER}
        self._owners = np.repeat(list(self._lines), [len(lines) for lines in self._lines.values()])
        self._tree = STRtree(np.concatenate([geometry_array([]), *self._lines.values()]))

    def find_all(self, progress: Progress) -> list[FoundShape]:
        """Every shape that any search finds, duplicates included. One that fails does not stop the rest."""
        found: list[FoundShape] = []
        for layers, search in self._searches(progress, found):
            try:
                found.extend(search)  # which keeps what came before a failure
            except shapely.errors.GEOSException:
                self.faulty_layers += layers
        return found

    def _searches(self, progress: Progress, found: list[FoundShape]) -> Iterator[_Search]:
        """Each search in turn. The last builds on what was `found` before."""
        for done, (layer, lines) in enumerate(self.linework.lines.items()):
            progress.step(0.6 * done / len(self.linework.lines), f"Looking for shapes on {layer}")
            yield [layer], _from_closed_lines(lines, layer)
            if layer in self._lines:
                yield [layer], self._from_layer(layer)
        progress.step(0.6, "Looking at hatches")
        labels = STRtree(shapely.centroid([text.box for text in self.linework.text.texts]))
        for layer, fills in self.linework.fills.items():
            yield [layer], self._from_hatches(fills, layer, labels)
        topics = {layer: layer_topic(layer) for layer in self._lines if layer not in self.skipped_layers}
        for family in _FAMILIES:
            progress.step(0.7, "Looking across layers")
            layers = [layer for layer in topics if topics[layer] in family]
            if len(layers) > 1 and family[0] in map(layer_topic, layers):
                yield layers, self._from_joined_lines(layers)
        progress.step(0.9, "Closing open lines")
        yield list(topics), self._from_open_lines()
        yield list(topics), self._from_labels()
        for layer, topic in topics.items():
            progress.step(0.9, "Closing open lines")
            if topic in (Topic.LOT, Topic.OTHER) and len(self._lines[layer]) <= _MAX_LOT_LINES:
                yield [layer], self._from_broken_lot_lines(layer)
        for layer, topic in topics.items():
            if topic in (Topic.LIMITS, Topic.EROSION) and len(self._lines[layer]) <= _MAX_LIMITS_LINES:
                yield [layer], self._from_open_limits(layer, list(found))

    def _from_layer(self, layer: str) -> Iterator[FoundShape]:
        lines = self._lines[layer]
        if len(lines) > _MAX_LIMITS_LINES or not (is_mark := find_corner_marks(lines, MARK_WIDTHS_FT)).any():
            yield from self._from_joined_lines([layer])
        else:
            yield from (replace(found, has_corner_marks=True) for found in self._from_joined_lines([layer]))
            yield from self._from_joined_lines([layer], only=lines[~is_mark])

    def _from_broken_lot_lines(self, layer: str) -> Iterator[FoundShape]:
        """Shapes as large as lots, across the gaps that are left for labels, monuments and drives."""
        lines = self._lines[layer][~find_corner_marks(self._lines[layer], MARK_WIDTHS_FT)]
        for gap_ft in _LOT_GAPS_FT if not shapely.is_closed(line_merge(lines)).all() else ():
            joined = self._from_joined_lines([layer], gap_ft, lines)
            yield from (lot for lot in joined if lot.gap_ft > GAP_FT and lot.shape.area >= SMALLEST_LOT_SQFT)

    def _from_open_limits(self, layer: str, found: list[FoundShape]) -> Iterator[FoundShape]:
        """Open limits closed along each shape that they stop at, or along the two lines that they end on."""
        drawn = self._lines[layer][~shapely.is_closed(self._lines[layer])]
        others = [item for item in found if item.shape.geom_type == "Polygon" and layer not in item.layers]
        edges = STRtree([item.shape.exterior for item in others])
        runs = join_runs(drawn, _DASH_GAP_FT)
        near = edges.query(all_ends(runs), "dwithin", OVERSHOOT * _REACH_FT)[1]
        for index in np.flatnonzero(np.bincount(near) > 1)[:_MAX_CLOSING_SHAPES]:
            closer = others[index]
            sides = geometry_array(close_along(runs, closer.shape, _REACH_FT, _ENTRANCE_GAP_FT))
            for side in drop_small(sides, _SMALLEST_OPEN_SQFT):
                gap_ft = _widest_gap(side, np.append(drawn, [closer.shape.exterior]))
                yield FoundShape(side, FindMethod.CLOSED_ALONG, (layer, *closer.layers[:1]), gap_ft)
        touched = self._tree.query(all_ends(line_merge(drawn)), "dwithin", _REACH_FT)[1]
        met = set(self._owners[touched].tolist()) - {layer, *self.skipped_layers}
        is_few = sum(len(self._lines[other]) for other in met) <= _MAX_LIMITS_LINES
        if 1 < len(met) <= _MAX_CLOSERS and is_few:
            joined = self._from_joined_lines([layer, *sorted(met)], _REACH_FT)
            for face in (face for face in joined if face.method is FindMethod.FACE and layer in face.layers):
                layers = tuple(dict.fromkeys((layer, *face.layers)))
                yield replace(face, method=FindMethod.CLOSED_ALONG, layers=layers)

    def face_at(self, point: Point, max_lines: int) -> FoundShape | None:
        """The area around a point, between lines that may bound one. Raises TooManyCrossingsError."""
        if (face := face_at(self._tree, point, max_lines)) is None:
            return None
        face = _without_small_islands(face)
        method = FindMethod.FACE_WITH_HOLES if face.interiors else FindMethod.FACE
        return FoundShape(face, method, self._bounding_layers(geometry_array([face]))[0])

    def _bounding_layers(self, shapes: GeometryArray, among: Sequence[str] = ()) -> list[tuple[str, ...]]:
        """For each shape, the layers along its edge, the one that makes most of it first."""
        shares = (np.arange(12) + 0.37) / 12
        edges = shapely.get_exterior_ring(shapes)
        probes = shapely.line_interpolate_point(edges[:, None], shares, normalized=True).ravel()
        votes: list[dict[str, set[int]]] = [defaultdict(set) for _ in edges]
        probed, lines = self._tree.query(probes, "dwithin", 0.01)
        for probe, layer in zip(probed.tolist(), self._owners[lines].tolist(), strict=True):
            if not among or layer in among:
                votes[probe // len(shares)][layer].add(probe)
        return [tuple(sorted(vote, key=lambda layer: (-len(vote[layer]), layer))) for vote in votes]

    def _from_joined_lines(
        self, layers: list[str], gap_ft: float = GAP_FT, only: GeometryArray | None = None
    ) -> Iterator[FoundShape]:
        """The faces and outer edges that these layers' lines form together, or `only` some of them."""
        lines = np.concatenate([self._lines[layer] for layer in layers]) if only is None else only
        is_alone = len(layers) == 1
        try:
            found = polygonize_lines(lines, gap_ft)
        except TooManyCrossingsError:
            self.skipped_layers += layers if is_alone and gap_ft == GAP_FT else []
            return
        faces = drop_small(found.faces, SMALLEST_SQFT)
        holed = [_without_small_islands(face) for face in faces[shapely.get_num_interior_rings(faces) > 0]]
        bridges = found.bridges[shapely.length(found.bridges) > HAIRLINE_FT]
        middles = STRtree(shapely.centroid(bridges))
        for method, shapes in (
            (FindMethod.OUTER_EDGE, drop_small(found.outer_outlines(), SMALLEST_SQFT)),
            (FindMethod.FACE, fill_holes(faces)),
            (FindMethod.FACE_WITH_HOLES, geometry_array([face for face in holed if face.interiors])),
        ):
            gaps = np.zeros(len(shapes))
            shape_of, bridge = middles.query(shapely.boundary(shapes), "dwithin", 0.001)
            np.maximum.at(gaps, shape_of, shapely.length(bridges[bridge]))
            owners = [tuple(layers)] * len(shapes) if is_alone else self._bounding_layers(shapes, layers)
            for shape, owner, gap in zip(shapes, owners, gaps.tolist(), strict=True):
                if is_alone or len(owner) > 1:
                    yield FoundShape(shape, method, owner, gap)
        topic = layer_topic(layers[0])
        is_named = topic in (Topic.LOT, Topic.LIMITS, Topic.EROSION, Topic.BUILDING)
        if is_named and is_alone and gap_ft == GAP_FT and len(lines) < 5_000:
            for wider in self._from_joined_lines(layers, _DASH_GAP_FT, only):
                may_count = wider.method is FindMethod.OUTER_EDGE or topic is not Topic.BUILDING
                if may_count and wider.gap_ft > GAP_FT:
                    yield wider

    def _from_hatches(self, fills: GeometryArray, layer: str, labels: STRtree) -> Iterator[FoundShape]:
        """One layer's hatches: each whole, in its parts, and united with those that it touches."""
        fills = geometry_array([self._without_label_islands(fill, labels) for fill in fills])
        yield from (FoundShape(fill, FindMethod.HATCH, (layer,)) for fill in _broad(fills))
        pieces = parts_of_dimension(fills[shapely.get_num_geometries(fills) > 1], 2)
        for part in drop_small(pieces, SMALLEST_SQFT):
            yield FoundShape(part, FindMethod.HATCH_PART, (layer,))
        if layer_topic(layer) is Topic.CLUTTER:
            return
        # Growing and shrinking closes the hairlines between hatches, and the doorways in hatched walls.
        grow_ft = 2.0 if layer_topic(layer) is Topic.BUILDING else 0.05
        # Rounding drops a corner's near double, which would be cut off as it grew.
        rounded = shapely.set_precision(shapely.set_precision(fills, _ROUNDING_FT), 0)
        grown = parts_of_dimension(union(shapely.buffer(rounded, grow_ft, join_style="mitre")), 2)
        for method, shapes in (
            (FindMethod.TOUCHING_HATCHES, grown if grow_ft < 1 else grown[:0]),
            (FindMethod.HATCH_OUTER_EDGE, fill_holes(grown)),
        ):
            shapes = shapely.buffer(shapes, -grow_ft, join_style="mitre")
            yield from (FoundShape(shape, method, (layer,)) for shape in _broad(shapes))

    def _without_label_islands(self, fill: BaseGeometry, labels: STRtree) -> BaseGeometry:
        """Fill the undrawn rectangles by which a hatch keeps clear of labels. A courtyard's edge is drawn."""
        if fill.geom_type == "Polygon" and not fill.interiors:
            return fill
        rings = [ring for part in parts_of_dimension(fill, 2) for ring in part.interiors]
        holes = geometry_array([shapely.Polygon(ring) for ring in rings])
        holes = holes[np.unique(labels.query(holes, "contains")[0])]
        holes = holes[shapely.area(holes) > 0.97 * shapely.area(shapely.oriented_envelope(holes))]
        blank = [hole for hole, layers in zip(holes, self._bounding_layers(holes), strict=True) if not layers]
        return union([fill, *blank]) if blank else fill

    def _from_open_lines(self) -> Iterator[FoundShape]:
        """Long open lines, closed by a line that meets both ends, or else straight across."""
        chains, owners = [], []
        for layer, lines in self._lines.items():
            if layer not in self.skipped_layers:
                bent = lines[shapely.get_num_points(lines) > 2]
                joined = drop_duplicates(np.append(line_merge(lines), bent[~shapely.is_closed(bent)]))
                chains += list(joined)
                owners += [layer] * len(joined)
        tree, sizes = STRtree(chains), shapely.area(shapely.convex_hull(geometry_array(chains)))
        is_open = ~shapely.is_closed(tree.geometries) & (sizes >= _SMALLEST_OPEN_SQFT)
        is_named = np.array([layer_topic(layer) not in (Topic.OTHER, Topic.BESIDE) for layer in owners], bool)
        order = np.lexsort((-sizes, ~is_named))
        named = order[is_open[order] & is_named[order]][:_MAX_OPEN_LINES]
        for index in [*named, *order[is_open[order] & ~is_named[order]][:_MAX_OPEN_LINES]]:
            chain, layer = chains[index], owners[index]
            points = shapely.get_coordinates(chain)
            opening_ft, across = float(np.hypot(*(points[0] - points[-1]))), shapely.Polygon(points)
            if opening_ft <= _WIDEST_OPENING * chain.length and across.is_valid:
                yield FoundShape(across, FindMethod.OPEN_LINE, (layer,), opening_ft)
            ends = shapely.linestrings([points[:2], points[-2:]])
            closers = np.intersect1d(*(tree.query(end, "dwithin", _REACH_FT) for end in ends))
            closers = closers[closers != index]
            misses = shapely.distance(tree.geometries[closers, None], shapely.points(points[[0, -1]]))
            for other in closers[np.argsort(misses.sum(axis=1), kind="stable")][:_MAX_CLOSERS]:
                gap_ft = float(shapely.distance(ends, chains[other]).max())
                joined_up = polygonize_lines(geometry_array([chain, chains[other]]), gap_ft + HAIRLINE_FT)
                outlines = drop_small(joined_up.outer_outlines(), _SMALLEST_OPEN_SQFT)
                layers = tuple(dict.fromkeys((layer, owners[other])))
                middle = chain.interpolate(0.5, normalized=True)
                gap_ft = gap_ft if gap_ft > HAIRLINE_FT else 0.0
                for outline in outlines[shapely.dwithin(shapely.boundary(outlines), middle, GAP_FT)]:
                    yield FoundShape(outline, FindMethod.CLOSED_BY_LINE, layers, gap_ft)

    def _from_labels(self) -> Iterator[FoundShape]:
        """The face around each label that names a building or paving."""
        short = (text for text in self.linework.text.texts if len(text.words) < 40)
        labels = [text for text in short if label_topic(text.words) in (Topic.BUILDING, Topic.PAVING)]
        for text in labels[:_MAX_LABELS]:
            with suppress(TooManyCrossingsError):
                found = self.face_at(text.box.centroid, _MAX_LINES_AROUND_A_LABEL)
                if found and found.shape.area >= SMALLEST_SQFT:
                    yield found


def _without_small_islands(polygon: Polygon) -> Polygon:
    """The polygon without its small holes, which are symbols and text that stand on it."""
    holes = [ring for ring in polygon.interiors if shapely.Polygon(ring).area >= 4 * SMALLEST_SQFT]
    return shapely.Polygon(polygon.exterior, holes)


def _widest_gap(shape: BaseGeometry, drawn: GeometryArray) -> float:
    """The longest stretch of a shape's edge that follows none of the lines."""
    along = drawn[STRtree(drawn).query(shape.boundary, "dwithin", 0.01)]
    undrawn = difference(shape.boundary, union(shapely.buffer(along, 0.01, quad_segs=1)))
    return round(shapely.length(line_merge(parts_of_dimension(undrawn, 1))).max(initial=0), 1)


def _broad(fills: GeometryArray) -> GeometryArray:
    return drop_small(fills, np.maximum(SMALLEST_SQFT, _NARROWEST_BAND_FT * shapely.length(fills)))


def _from_closed_lines(lines: GeometryArray, layer: str) -> Iterator[FoundShape]:
    rings = lines[shapely.is_closed(lines) & (shapely.get_num_points(lines) > 3)]
    rings = rings[shapely.length(rings) ** 2 >= 4 * np.pi * SMALLEST_SQFT]
    if len(rings):
        points, owners = shapely.get_coordinates(rings, return_index=True)
        areas = drop_small(shapely.polygons(shapely.linearrings(points, indices=owners)), SMALLEST_SQFT)
        yield from (FoundShape(area, FindMethod.OUTLINE, (layer,)) for area in areas[shapely.is_valid(areas)])
