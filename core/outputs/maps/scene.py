"""What a review has to show on a map: its shapes, sorted into the layers of the style table."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import shapely
from shapely.geometry.base import BaseGeometry

from ...model.review import MapFeature, Review
from .styles import STYLES, MapName, Style, styles_on

_BOUNDARIES = ("site", "property_line")  # kept as areas, and shown as lines


@dataclass(frozen=True, eq=False)
class MapLayer:
    style: Style
    shapes: tuple[BaseGeometry, ...]
    close_up: "MapLayer | None" = None  # takes its place at a large scale

    @property
    def dimension(self) -> int:
        """2 for areas, 1 for lines and 0 for points."""
        return int(shapely.get_dimensions(self.shapes).max())


def map_layer(key: str, shapes: Iterable[BaseGeometry], figure: str = "") -> MapLayer:
    """Those of the shapes that are not empty, in the style of that key. `figure` completes its label."""
    style = replace(STYLES[key], label=STYLES[key].label.format(figure)) if figure else STYLES[key]
    return MapLayer(style, tuple(shape for shape in shapes if not shape.is_empty))


def bottom_up(layers: Iterable[MapLayer]) -> tuple[MapLayer, ...]:
    """The layers in the order of the style table."""
    order = list(STYLES)
    return tuple(sorted(layers, key=lambda layer: order.index(layer.style.key)))


class MapScene:
    def __init__(self, review: Review) -> None:
        self.review = review
        self._layers: dict[str, MapLayer] = {}

    def features(self, *sources: str, **having: str) -> list[MapFeature]:
        """The features of those layers of the review whose fields have the given values."""
        found = [feature for source in sources for feature in self.review.layers.get(source, ())]
        return [feature for feature in found if having.items() <= feature.fields.items()]

    def shapes(self, *sources: str, **having: str) -> list[BaseGeometry]:
        return [feature.shape for feature in self.features(*sources, **having)]

    def layer(self, key: str) -> MapLayer:
        """One row of the style table, with its shapes. Every map of a scene gets the same object."""
        if key not in self._layers:
            self._layers[key] = self._build_layer(key)
        return self._layers[key]

    def layers(self, *keys: str) -> list[MapLayer]:
        return [self.layer(key) for key in keys]

    def layers_on(self, name: MapName) -> list[MapLayer]:
        return [self.layer(style.key) for style in styles_on(name)]

    def _build_layer(self, key: str) -> MapLayer:
        style = STYLES[key]
        shapes = [feature.shape for feature in self.features(*style.source) if style.matches(feature.fields)]
        return map_layer(key, shapely.boundary(shapes) if key in _BOUNDARIES else shapes)
