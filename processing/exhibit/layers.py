"""The layers that an exhibit's maps draw."""

from collections.abc import Sequence
from pathlib import Path

import shapely
from qgis.core import (
    Qgis,
    QgsContrastEnhancement,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsGeometry,
    QgsMapLayer,
    QgsProperty,
    QgsRasterLayer,
    QgsRuleBasedRenderer,
    QgsSingleBandGrayRenderer,
    QgsSingleSymbolRenderer,
    QgsVectorLayer,
)
from shapely.geometry.base import BaseGeometry

from ...core.gis.grid import COUNTY_CRS
from ...core.gis.shapes import parts
from ...core.outputs.exhibit.content import Drawn, Lettering
from ...core.outputs.exhibit.items import Map
from ...core.outputs.exhibit.labels import DISC_A_DIGIT, NUMBERS, disc_mm
from ...core.outputs.exhibit.paper import Sizes
from .symbols import OWN_MAP, labeling, symbol

_GEOMETRIES = {
    Qgis.SymbolType.Marker: "Point",
    Qgis.SymbolType.Line: "LineString",
    Qgis.SymbolType.Fill: "Polygon",
}
_FIELDS = "field=map:string&field=text:string&field=clockwise:double"


class Layers:
    """Maps share a layer for each thing drawn. Lettering and leaders carry the id of their own map."""

    def __init__(self, family: str, sizes: Sizes, imagery: QgsMapLayer | None) -> None:
        self._family, self._sizes, self._imagery = family, sizes, imagery
        self.made: dict[object, QgsMapLayer] = {}

    def of(self, item: Map, map_id: str) -> list[QgsMapLayer]:
        """A map's layers, from the top down."""
        layers: list[QgsMapLayer] = []
        if self._imagery is not None and item.takes_imagery:
            layers += [self._imagery, self._guide(Drawn("veil", "", (item.view.ground.buffer(1e4),)), map_id)]
        if item.shade:
            layers.append(self._shade(item.shade))
        layers += map(self.drawn, item.drawn)
        layers += [self._guide(guide, map_id) for guide in item.guides if guide.shapes]
        for label in item.labels:
            layer = self._lettering(label.kind)
            _add(layer, [shapely.Point(label.at)], [map_id, label.text, -label.angle])
            layers += [] if layer in layers else [layer]
        return layers[::-1]

    def drawn(self, drawn: Drawn) -> QgsMapLayer:
        if drawn not in self.made:
            self.made[drawn] = layer = self._vector(drawn.style, drawn.legend, shared=True)
            _add(layer, drawn.shapes, ["", "", 0.0])
        return self.made[drawn]

    def _guide(self, guide: Drawn, map_id: str) -> QgsMapLayer:
        if guide.style not in self.made:
            self.made[guide.style] = self._vector(guide.style, "", shared=False)
        _add(self.made[guide.style], guide.shapes, [map_id, "", 0.0])
        return self.made[guide.style]

    def _lettering(self, kind: Lettering) -> QgsMapLayer:
        if kind not in self.made:
            style = f"{kind}_number" if kind in NUMBERS else "lettering"
            self.made[kind] = layer = self._vector(style, f"Lettering: {kind}", shared=False)
            if kind in NUMBERS:
                size = disc_mm(self._sizes) * (1 if kind is Lettering.FINDING else 0.9)
                disc = layer.renderer().rootRule().children()[0].symbol()
                disc.setSize(size)
                disc.setDataDefinedSize(
                    QgsProperty.fromExpression(f'{size} * max(1, length("text") * {DISC_A_DIGIT})')
                )
            layer.setLabeling(labeling(kind, self._family, self._sizes))
            layer.setLabelsEnabled(True)
        return self.made[kind]

    def _vector(self, style: str, title: str, shared: bool) -> QgsVectorLayer:
        look = symbol(style, self._sizes.weight)
        source = f"{_GEOMETRIES[look.type()]}?crs={COUNTY_CRS}&{_FIELDS}"
        options = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
        layer = QgsVectorLayer(source, title or style.replace("_", " ").capitalize(), "memory", options)
        if shared:
            layer.setRenderer(QgsSingleSymbolRenderer(look))
        else:
            root = QgsRuleBasedRenderer.Rule(None)
            root.appendChild(QgsRuleBasedRenderer.Rule(look, filterExp=OWN_MAP))
            layer.setRenderer(QgsRuleBasedRenderer(root))
        return layer

    def _shade(self, path: Path) -> QgsMapLayer:
        if path not in self.made:
            options = QgsRasterLayer.LayerOptions(loadDefaultStyle=False)
            options.skipCrsValidation = True
            self.made[path] = layer = QgsRasterLayer(str(path), "Backdrop", "gdal", options)
            layer.setCrs(QgsCoordinateReferenceSystem(COUNTY_CRS))
            as_stored = QgsContrastEnhancement(Qgis.DataType.Byte)
            renderer = QgsSingleBandGrayRenderer(layer.dataProvider(), 1)
            renderer.setContrastEnhancement(as_stored)
            layer.setRenderer(renderer)
        return self.made[path]


def _add(layer: QgsVectorLayer, shapes: Sequence[BaseGeometry], values: list[object]) -> None:
    dimension = {Qgis.GeometryType.Point: 0, Qgis.GeometryType.Line: 1}.get(layer.geometryType(), 2)
    features = []
    for part in (part for shape in shapes for part in parts(shape, dimension)):
        geometry, feature = QgsGeometry(), QgsFeature(layer.fields())
        geometry.fromWkb(part.wkb)
        feature.setGeometry(geometry)
        feature.setAttributes(values)
        features.append(feature)
    layer.dataProvider().addFeatures(features)
    layer.updateExtents()
