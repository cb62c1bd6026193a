"""A review's map scene, tidied for print, with the names and the locator that an exhibit adds."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import shapely
from scipy.ndimage import gaussian_filter1d
from shapely.geometry.base import BaseGeometry

from ...base.arrays import GeometryArray
from ...gis.shapes import difference, intersection, padded_bounds, single_parts, union, union_lines
from ...gis.units import COUNTY_EXTENT_FT
from ...model.review import MapFeature, Review
from ...office.settings import Screening
from ..maps.scene import MapLayer, MapScene, bottom_up, map_layer
from ..maps.styles import STYLES
from .content import Block, Callout, ExhibitSheet, Locator, TextKind
from .paper import shorten

_SAVED_MARGIN_FT = 200  # a review keeps the county's maps this far beyond the office's widest screen
_FEWEST_CELLS_SMOOTHED = 24
_MAX_NAME_LETTERS = 40
_BACKGROUND = ("wetland", "lake", "road", "stream", "trout_stream")
_NO_GROUND = shapely.box(0, 0, 200, 200)  # the blank map of a review that has no shapes
_NOT_ON_SLIDES = ("wetland", "building")


def _without_shared(
    lines: Iterable[BaseGeometry], others: Iterable[BaseGeometry], within_ft: float
) -> BaseGeometry:
    """The lines, less the segments that run along the others. Buffering a plat's lines takes far longer."""

    def segments(shapes: Iterable[BaseGeometry]) -> GeometryArray:
        runs = [shapely.get_coordinates(line) for shape in shapes for line in single_parts(shape, 1)]
        pairs = [np.stack([run[:-1], run[1:]], axis=1) for run in runs]
        return shapely.linestrings(np.concatenate([np.empty((0, 2, 2)), *pairs]))

    own, tree = segments(lines), shapely.STRtree(segments(others))
    along = np.ones(len(own), bool)
    for share in (0.1, 0.5, 0.9):
        points = shapely.line_interpolate_point(own, share, normalized=True)
        along &= np.isin(np.arange(len(own)), tree.query(points, "dwithin", within_ft)[0])
    return shapely.line_merge(shapely.MultiLineString(list(own[~along])))


def _smooth_outline(cells: BaseGeometry) -> BaseGeometry:
    """An outline of a DEM's cells without its steps. It moves by about half a cell: never measure it."""

    def ring(steps: BaseGeometry) -> BaseGeometry:
        sides = np.hypot(*np.diff(shapely.get_coordinates(steps), axis=0).T)
        cell_ft = max(sides.min(), np.median(sides) / 4)
        points = shapely.get_coordinates(shapely.segmentize(steps, cell_ft))[:-1]
        if len(points) < _FEWEST_CELLS_SMOOTHED:
            return steps
        return shapely.linearrings(gaussian_filter1d(points, 1.8, axis=0, mode="wrap"))

    areas = single_parts(cells, 2)
    smooth = [shapely.Polygon(ring(area.exterior), list(map(ring, area.interiors))) for area in areas]
    return union(shapely.make_valid(smooth))


class ExhibitScene(MapScene):
    def __init__(self, review: Review, brief: bool) -> None:
        """Where `brief`, as on slides, sheets have fewer words and the map has less background."""
        super().__init__(review)
        self.brief = brief
        self.site = union(self.shapes("site"))
        self.ground = union([self.site, *self.shapes("disturbed")]) or _NO_GROUND
        self.property_lines = union_lines(lot.boundary for lot in self.shapes("lots"))

    def base_map(self, *keys: str) -> list[MapLayer]:
        """Those layers, with the surroundings and the property lines that every sheet has."""
        return self.layers(*_BACKGROUND, *keys, "site", "property_line")

    def sheet(
        self,
        key: str,
        title: str,
        layers: Iterable[MapLayer],
        callouts: Iterable[Callout],
        blocks: Iterable[Block],
    ) -> ExhibitSheet:
        """A sheet whose map shows the site and the work, and names the streams and roads."""
        callouts = (*callouts, *self.name_callouts)
        if self.review.settings.as_declared:
            callouts += (Callout(TextKind.NOTE, "The work was not measured", self.ground.centroid),)
        return ExhibitSheet(key, title, self.ground, bottom_up(layers), callouts, tuple(blocks))

    def _build_layer(self, key: str) -> MapLayer:
        shapes: Iterable[BaseGeometry] = super()._build_layer(key).shapes
        match key:
            case _ if self.brief and key in _NOT_ON_SLIDES:
                shapes = []
            case "road" | "trout_stream":
                shapes = _as_lines(shapes)
            case "stream":
                shapes = [_without_shared(_as_lines(shapes), self.layer("trout_stream").shapes, 5)]
            case "kept" | "proposed":
                shapes = [union(shapes)]
            case "strip":
                close_up = map_layer("strip_close_up", [union(shapes)])
                return MapLayer(STYLES["strip_widened"], close_up.shapes, close_up)
            case "watershed" | "inundation":
                shapes = [_smooth_outline(feature.shape) for feature in self.outermost(*STYLES[key].source)]
            case "outlet":
                shapes = [feature.shape for feature in self.outermost("outlets")]
            case "pond" | "pond_flood" | "pond_rim":
                shapes = map(_smooth_outline, shapes)
            case "drainage_area":
                shapes = [_without_shared([union_lines(_as_lines(shapes))], [self.property_lines], 1)]
        return map_layer(key, shapes)

    def outermost(self, layer: str) -> list[MapFeature]:
        """The features of a layer of the DEM's watersheds, ponds or outlets that are nested in no other."""
        ids = {feature.fields["id"] for feature in self.features("closed_watersheds")}
        return [feature for feature in self.features(layer) if feature.fields["parent"] not in ids]

    @cached_property
    def name_callouts(self) -> tuple[Callout, ...]:
        """The names of streams and roads, to write along them."""
        kinds = {"trout_streams": TextKind.WATER, "streams": TextKind.WATER, "roads": TextKind.ROAD}
        named: dict[tuple[TextKind, str], list[BaseGeometry]] = {}
        for layer, kind in kinds.items():
            for feature in self.features("reference_lines", layer=layer):
                if name := feature.fields.get("name"):
                    named.setdefault((kind, " ".join(name.split())), []).append(feature.shape)
        return tuple(
            Callout(kind, shorten(name, _MAX_NAME_LETTERS), shapely.line_merge(union_lines(lines)))
            for (kind, name), lines in named.items()
        )

    def county_map(self, key: str) -> list[MapLayer]:
        """A county map's areas. Where the review's copy was cut, the cut is not drawn as their edge."""
        area = union(self.layer(key).shapes)
        if area.is_empty:
            return []
        screening = Screening(**self.review.settings.office.get("screening", {}))
        saved = shapely.box(*padded_bounds(self.ground, screening.reach_ft + _SAVED_MARGIN_FT))
        cut = saved.boundary.buffer(1)
        return [
            map_layer(f"{key}_inside", [area]),
            map_layer(f"{key}_edge", [difference(area.boundary, cut)]),
            map_layer("data_limit", [intersection(area.boundary, cut)]),
        ]

    @property
    def locator(self) -> Locator:
        """The county, or else the roads nearby, or else the county's extent, with the site on it."""
        site = map_layer("locator_site", [self.site])
        if not self.review.located:
            return Locator("Not located", self.ground.buffer(self.ground.length / 8), (site,), True)
        place = self.review.municipality or "Dane County"
        star = map_layer("locator_star", [self.ground.centroid])
        if county := self.shapes("reference_areas", layer="county"):
            return Locator(place, union(county), (map_layer("locator_county", county), star), False)
        lakes, roads, streams, trout = self.layers("lake", "road", "stream", "trout_stream")
        if roads.shapes:
            waters = map_layer("locator_stream", streams.shapes + trout.shapes)
            layers = (lakes, waters, map_layer("locator_road", roads.shapes), site)
            return Locator(place, self.ground.envelope.buffer(600), layers, True)
        extent = shapely.box(*COUNTY_EXTENT_FT)
        return Locator("County extent", extent, (map_layer("locator_county", [extent]), star), False)


def _as_lines(shapes: Iterable[BaseGeometry]) -> list[BaseGeometry]:
    """The shapes with each area as its boundary, since some offices map a road or a river as an area."""
    return [shape.boundary if single_parts(shape, 2) else shape for shape in shapes]
