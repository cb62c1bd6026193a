"""A review's shapes, sorted by how they are drawn. Sheets share them."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from scipy.ndimage import gaussian_filter1d
from shapely.geometry.base import BaseGeometry

from ...gis.grid import COUNTY_EXTENT_FT
from ...gis.shapes import joined, outside, overlap, parts, united, window
from ...model.review import MapFeature, Review
from ...office.settings import Screening
from .content import Callout, Drawn, Lettering, Locator
from .typesetting import shorten

_KEPT_MARGIN_FT = 200  # a review keeps the county's maps this far beyond the office's widest screen
_FEWEST_CELLS_SMOOTHED = 24
_MOST_NAME_LETTERS = 40
_KEPT_PARTS = ("before_2001", "since_2001", "undated")


def drawn(style: str, legend: str, shapes: Iterable[BaseGeometry]) -> Drawn:
    return Drawn(style, legend, tuple(shape for shape in shapes if not shape.is_empty))


def apart_from(
    lines: Iterable[BaseGeometry], others: Iterable[BaseGeometry], within_ft: float
) -> BaseGeometry:
    """The lines, less the segments that run along the others. Buffering a plat's lines takes far longer."""

    def segments(shapes: Iterable[BaseGeometry]) -> Any:
        runs = [shapely.get_coordinates(line) for shape in shapes for line in parts(shape, 1)]
        pairs = [np.stack([run[:-1], run[1:]], axis=1) for run in runs]
        return shapely.linestrings(np.concatenate([np.empty((0, 2, 2)), *pairs]))

    own, tree = segments(lines), shapely.STRtree(segments(others))
    along = np.ones(len(own), bool)
    for share in (0.1, 0.5, 0.9):
        points = shapely.line_interpolate_point(own, share, normalized=True)
        along &= np.isin(np.arange(len(own)), tree.query(points, "dwithin", within_ft)[0])
    return shapely.line_merge(shapely.MultiLineString(list(own[~along])))


def smoothed(cells: BaseGeometry) -> BaseGeometry:
    """An outline of a DEM's cells without its steps. It moves by about half a cell: never measure it."""

    def ring(steps: BaseGeometry) -> BaseGeometry:
        sides = np.hypot(*np.diff(shapely.get_coordinates(steps), axis=0).T)
        cell_ft = max(sides.min(), np.median(sides) / 4)
        points = shapely.get_coordinates(shapely.segmentize(steps, cell_ft))[:-1]
        if len(points) < _FEWEST_CELLS_SMOOTHED:
            return steps
        return shapely.linearrings(gaussian_filter1d(points, 1.8, axis=0, mode="wrap"))

    areas = [
        shapely.Polygon(ring(area.exterior), list(map(ring, area.interiors))) for area in parts(cells, 2)
    ]
    return united(shapely.make_valid(areas))


class Drawing:
    def __init__(self, review: Review, brief: bool) -> None:
        """Where `brief`, the map leaves out background that a slide's legend has no room for."""
        self.review, self._brief = review, brief
        self.site = united(self.shapes("site"))
        self.ground = united([self.site, *self.shapes("disturbed")])
        self.property_lines = joined(lot.boundary for lot in self.shapes("lots"))

    def features(self, *layers: str, **having: str) -> list[MapFeature]:
        found = [feature for name in layers for feature in self.review.layers.get(name, ())]
        return [feature for feature in found if having.items() <= feature.fields.items()]

    def shapes(self, *layers: str, **having: str) -> list[BaseGeometry]:
        return [feature.shape for feature in self.features(*layers, **having)]

    def outermost(self, layer: str) -> list[MapFeature]:
        """Of the DEM's closed watersheds, their ponds or their outlets, those nested in no other."""
        ids = {feature.fields["id"] for feature in self.features("closed_watersheds")}
        return [feature for feature in self.features(layer) if feature.fields["parent"] not in ids]

    def reference(self, layer: str) -> list[BaseGeometry]:
        return self.shapes("reference_areas", "reference_lines", layer=layer)

    @cached_property
    def lines(self) -> tuple[Drawn, ...]:
        outline = self.site.boundary
        is_lot_line = apart_from([outline], [self.property_lines], 0.05).length < 1
        thin, heavy = ("Lot line", "Property line") if is_lot_line else ("Property line", "Site boundary")
        return (
            drawn("lot_line", thin, [apart_from([self.property_lines], [outline], 0.05)]),
            drawn("site_line", heavy, [outline]),
        )

    @cached_property
    def disturbed(self) -> Drawn:
        return drawn("disturbed", "Disturbed area", self.shapes("disturbed"))

    @cached_property
    def surfaces(self) -> tuple[Drawn, ...]:
        def ledger(*names: str) -> list[BaseGeometry]:
            return [united(shape for name in names for shape in self.shapes("impervious", part=name))]

        return (
            drawn("existing", "Kept impervious", ledger(*_KEPT_PARTS)),
            drawn("proposed", "Proposed impervious", ledger("new", "replaced")),
            self.buildings,
        )

    @cached_property
    def buildings(self) -> Drawn:
        roofs = self.shapes("impervious_existing", "impervious_proposed", surface="roof", removed="no")
        return drawn("building", "Building", [] if self._brief else roofs)

    @cached_property
    def strip(self) -> Drawn:
        pieces = (united(self.shapes("strip")),) if self.review.strip else ()
        return Drawn(
            "strip_widened", "Work near a line, widened", pieces, Drawn("strip", "Work near a line", pieces)
        )

    @cached_property
    def watersheds(self) -> tuple[Drawn, ...]:
        return (
            *self.mapped("closed_watersheds", "mapped_watershed", "Closed watershed, mapped"),
            drawn(
                "watershed",
                "Closed watershed",
                (smoothed(f.shape) for f in self.outermost("closed_watersheds")),
            ),
        )

    @cached_property
    def toward_trout(self) -> Drawn:
        return drawn("distance", "Distance to stream", self.shapes("cold_water_line"))

    @cached_property
    def surroundings(self) -> tuple[Drawn, ...]:
        trout = self.reference("trout_streams")
        streams = apart_from(_lines(self.reference("streams")), _lines(trout), 5)
        return (
            drawn("wetland", "Wetland", [] if self._brief else self._areas("wetlands")),
            drawn("lake", "Lake or pond", self._areas("lakes")),
            drawn("road", "Road", _lines(self.reference("roads"))),
            drawn("stream", "Stream", [streams]),
            drawn("trout_stream", "Trout stream", _lines(trout)),
        )

    @cached_property
    def names(self) -> tuple[Callout, ...]:
        kinds = {"trout_streams": Lettering.WATER, "streams": Lettering.WATER, "roads": Lettering.ROAD}
        named: dict[tuple[Lettering, str], list[BaseGeometry]] = {}
        for layer, kind in kinds.items():
            for feature in self.features("reference_lines", layer=layer):
                if name := feature.fields.get("name"):
                    named.setdefault((kind, " ".join(name.split())), []).append(feature.shape)
        return tuple(
            Callout(kind, shorten(name, _MOST_NAME_LETTERS), shapely.line_merge(joined(lines)))
            for (kind, name), lines in named.items()
        )

    def mapped(self, layer: str, style: str, legend: str) -> tuple[Drawn, ...]:
        """A county map's areas. Where the review's copy was cut, the cut is not drawn as their edge."""
        area = united(self._areas(layer))
        if area.is_empty:
            return ()
        cut = self._kept_window.boundary.buffer(1)
        return (
            drawn(style, legend, [area]),
            drawn(f"{style}_edge", "Edge of watershed", [outside(area.boundary, cut)]),
            drawn("data_limit", "Limit of map data", [overlap(area.boundary, cut)]),
        )

    @cached_property
    def locator(self) -> Locator:
        if not self.review.located:
            return Locator("Not located", self.ground.buffer(self.ground.length / 8), self._site_key, True)
        place = self.review.municipality or "Dane County"
        star = drawn("locator_star", "", [self.ground.centroid])
        if county := self._areas("county"):
            return Locator(place, united(county), (drawn("locator_county", "", county), star), False)
        _, lakes, roads, streams, trout = self.surroundings
        if roads.shapes:
            waters = drawn("locator_stream", "", streams.shapes + trout.shapes)
            context = (lakes, waters, drawn("locator_road", "", roads.shapes))
            return Locator(place, self.ground.envelope.buffer(600), (*context, *self._site_key), True)
        extent = shapely.box(*COUNTY_EXTENT_FT)
        return Locator("County extent", extent, (drawn("locator_county", "", [extent]), star), False)

    @property
    def _site_key(self) -> tuple[Drawn, ...]:
        return (drawn("locator_site", "", [self.site]),)

    def _areas(self, layer: str) -> list[BaseGeometry]:
        return self.shapes("reference_areas", layer=layer)

    @cached_property
    def _kept_window(self) -> BaseGeometry:
        screening = Screening(**self.review.settings.office.get("screening", {}))
        return shapely.box(*window(self.ground, screening.reach_ft + _KEPT_MARGIN_FT))


def _lines(shapes: Iterable[BaseGeometry]) -> list[BaseGeometry]:
    """Some offices map a road or a river as an area."""
    return [shape.boundary if parts(shape, 2) else shape for shape in shapes]
