"""The layers that an exhibit's maps draw, and the font in which they and its pages are lettered."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import shapely
from qgis.core import (
    Qgis,
    QgsContrastEnhancement,
    QgsFeature,
    QgsFillSymbol,
    QgsMapLayer,
    QgsPalLayerSettings,
    QgsProperty,
    QgsRasterLayer,
    QgsRuleBasedRenderer,
    QgsSingleBandGrayRenderer,
    QgsSingleSymbolRenderer,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtCore import QSizeF
from qgis.PyQt.QtGui import QColor, QFont, QFontInfo, QFontMetricsF
from shapely.geometry.base import BaseGeometry

from ...core.gis.shapes import single_parts
from ...core.gis.units import COUNTY_CRS
from ...core.outputs.exhibit import labels
from ...core.outputs.exhibit.content import TextKind
from ...core.outputs.exhibit.items import INK, SOFT_INK, MapItem
from ...core.outputs.exhibit.labels import DISC_PER_DIGIT, NUMBER_KINDS
from ...core.outputs.exhibit.paper import MM_PER_PT, LayoutSizes, Typesetter, line_height_mm
from ...core.outputs.maps.scene import MapLayer, map_layer
from ...core.outputs.maps.styles import STYLES, Style
from ..geometry import county_crs, to_qgs_geometry
from ..symbols import build_symbol, dimension_of

# Each has a true bold and italic. The last but one comes with conda's QGIS.
_FAMILIES = ("Arial", "Helvetica", "Liberation Sans", "Noto Sans", "Ubuntu", "DejaVu Sans")
_MEASURED_PIXELS = 1000
_GEOMETRIES = ("Point", "LineString", "Polygon")  # by dimension
_OWN_MAP = '"map" = @map_id'
_TEXT_COLORS = {
    TextKind.FINDING: "#ffffff",
    TextKind.WATER: "#0a4a8c",
    TextKind.ROAD: SOFT_INK,
    TextKind.CONTOUR: "#5e4326",
}
_FIELDS = "field=map:string&field=text:string&field=clockwise:double"


def default_font_family() -> str:
    """The first of our fonts that is really installed. A reopened project does not follow aliases."""
    installed = (name for name in _FAMILIES if QFontInfo(QFont(name)).family() == name)
    return str(next(installed, QFontInfo(QFont()).family()))


def create_typesetter(family: str, sizes: LayoutSizes) -> Typesetter:
    """A typesetter that measures words as Qt draws them in that font."""

    @lru_cache(maxsize=50_000)
    def ems(word: str, bold: bool) -> float:
        font = QFont(family)
        font.setPixelSize(_MEASURED_PIXELS)
        font.setBold(bold)
        return float(QFontMetricsF(font).horizontalAdvance(word)) / _MEASURED_PIXELS

    return Typesetter(sizes, ems)


def text_format(
    family: str, pt: float, *, bold: bool = False, italic: bool = False, color: str = INK
) -> QgsTextFormat:
    font = QFont(family)
    font.setBold(bold)
    font.setItalic(italic)
    # Any spacing at all turns off ligatures, which would hide "fill" from a search.
    font.setLetterSpacing(QFont.SpacingType.AbsoluteSpacing, 1 / 64)
    form = QgsTextFormat()
    form.setFont(font)
    if bold:  # QGIS 3.44 forces it even when told False
        form.setForcedBold(True)
    if italic:
        form.setForcedItalic(True)
    form.setSize(pt)
    form.setColor(QColor(color))
    form.setLineHeightUnit(Qgis.RenderUnit.Points)
    form.setLineHeight(line_height_mm(pt) / MM_PER_PT)
    return form


def escape_label(text: str) -> str:
    """Escape text for a layout's label, which would evaluate [% … %] and replace $CURRENT_DATE."""
    return re.sub(r"\[(?=%)|\$(?=CURRENT_DATE)", lambda found: f"[% '{found[0]}' %]", text)


class LayoutLayers:
    """The QGIS layers of a layout. Maps share each layer of the scene; text and leaders carry a map's id."""

    def __init__(self, family: str, sizes: LayoutSizes, imagery: QgsMapLayer | None) -> None:
        self._family, self._sizes, self._imagery = family, sizes, imagery
        self.by_key: dict[object, QgsMapLayer] = {}

    def for_map(self, item: MapItem, map_id: str) -> list[QgsMapLayer]:
        """A map's layers, from the top down."""
        layers: list[QgsMapLayer] = []
        if self._imagery is not None and item.takes_imagery:
            veil = map_layer("imagery_veil", [item.view.ground.buffer(1e4)])
            layers += [self._imagery, self._guide_layer(veil, map_id)]
        if item.backdrop:
            layers.append(self._raster_layer(item.backdrop))
        layers += map(self.vector_layer, item.layers)
        layers += [self._guide_layer(guide, map_id) for guide in item.guides if guide.shapes]
        for label in item.labels:
            layer = self._text_layer(label.kind)
            _add_features(layer, [shapely.Point(label.center)], [map_id, label.text, -label.angle])
            layers += [] if layer in layers else [layer]
        return layers[::-1]

    def vector_layer(self, drawn: MapLayer) -> QgsMapLayer:
        """The QGIS layer for a layer of the scene, made when it is first asked for."""
        if drawn not in self.by_key:
            self.by_key[drawn] = layer = self._memory_layer(drawn.style, drawn.dimension, shared=True)
            _add_features(layer, drawn.shapes, ["", "", 0.0])
        return self.by_key[drawn]

    def _guide_layer(self, guide: MapLayer, map_id: str) -> QgsMapLayer:
        if guide.style not in self.by_key:
            self.by_key[guide.style] = self._memory_layer(guide.style, guide.dimension, shared=False)
        _add_features(self.by_key[guide.style], guide.shapes, [map_id, "", 0.0])
        return self.by_key[guide.style]

    def _text_layer(self, kind: TextKind) -> QgsMapLayer:
        if kind not in self.by_key:
            style = STYLES[f"{kind}_number" if kind in NUMBER_KINDS else "text_anchor"]
            self.by_key[kind] = layer = self._memory_layer(style, 0, shared=False)
            layer.setName(f"Lettering: {kind}")
            if kind in NUMBER_KINDS:
                size = labels.disc_diameter_mm(self._sizes) * (1 if kind is TextKind.FINDING else 0.9)
                disc = layer.renderer().rootRule().children()[0].symbol()
                disc.setSize(size)
                expression = f'{size} * max(1, length("text") * {DISC_PER_DIGIT})'
                disc.setDataDefinedSize(QgsProperty.fromExpression(expression))
            layer.setLabeling(_labeling(kind, self._family, self._sizes))
            layer.setLabelsEnabled(True)
        return self.by_key[kind]

    def _memory_layer(self, style: Style, dimension: int, shared: bool) -> QgsVectorLayer:
        symbol = build_symbol(style, dimension, self._sizes.weight)
        source = f"{_GEOMETRIES[dimension]}?crs={COUNTY_CRS}&{_FIELDS}"
        name = style.label or style.key.replace("_", " ").capitalize()
        layer = QgsVectorLayer(source, name, "memory", QgsVectorLayer.LayerOptions(loadDefaultStyle=False))
        if shared:
            layer.setRenderer(QgsSingleSymbolRenderer(symbol))
        else:
            root = QgsRuleBasedRenderer.Rule(None)
            root.appendChild(QgsRuleBasedRenderer.Rule(symbol, filterExp=_OWN_MAP))
            layer.setRenderer(QgsRuleBasedRenderer(root))
        return layer

    def _raster_layer(self, path: Path) -> QgsMapLayer:
        if path not in self.by_key:
            options = QgsRasterLayer.LayerOptions(loadDefaultStyle=False)
            options.skipCrsValidation = True
            self.by_key[path] = layer = QgsRasterLayer(str(path), "Backdrop", "gdal", options)
            layer.setCrs(county_crs())
            as_stored = QgsContrastEnhancement(Qgis.DataType.Byte)
            renderer = QgsSingleBandGrayRenderer(layer.dataProvider(), 1)
            renderer.setContrastEnhancement(as_stored)
            layer.setRenderer(renderer)
        return self.by_key[path]


def _add_features(layer: QgsVectorLayer, shapes: Sequence[BaseGeometry], values: list[object]) -> None:
    features = []
    for part in (part for shape in shapes for part in single_parts(shape, dimension_of(layer))):
        feature = QgsFeature(layer.fields())
        feature.setGeometry(to_qgs_geometry(part))
        feature.setAttributes(values)
        features.append(feature)
    layer.dataProvider().addFeatures(features)
    layer.updateExtents()


def _labeling(kind: TextKind, family: str, sizes: LayoutSizes) -> QgsVectorLayerSimpleLabeling:
    """Each label stands exactly on its point, and reads a field, never an expression."""
    pt, color = labels.text_size_pt(kind, sizes), _TEXT_COLORS.get(kind, INK)
    form = text_format(family, pt, bold=labels.is_bold(kind), italic=kind is TextKind.WATER, color=color)
    if kind in (TextKind.DIMENSION, TextKind.MATCH_LINE):
        ground = form.background()
        ground.setEnabled(True)
        ground.setFillSymbol(QgsFillSymbol.createSimple({"color": "#ffffff", "outline_style": "no"}))
        ground.setSize(QSizeF(0.5, 0))
    elif kind not in NUMBER_KINDS:
        halo = form.buffer()
        halo.setEnabled(True)
        halo.setSize((0.5 if kind is TextKind.CONTOUR else 0.75) * sizes.weight)
        halo.setColor(QColor("#ffffff"))
    settings = QgsPalLayerSettings()
    settings.fieldName = "text"
    settings.placement = Qgis.LabelPlacement.OverPoint
    settings.multilineAlign = Qgis.LabelMultiLineAlignment.Center
    settings.upsidedownLabels = Qgis.UpsideDownLabelHandling.AlwaysAllowUpsideDown
    settings.placementSettings().setOverlapHandling(Qgis.LabelOverlapHandling.AllowOverlapAtNoCost)
    settings.obstacleSettings().setIsObstacle(False)
    settings.setFormat(form)
    properties = settings.dataDefinedProperties()
    properties.setProperty(QgsPalLayerSettings.Property.LabelRotation, QgsProperty.fromField("clockwise"))
    properties.setProperty(QgsPalLayerSettings.Property.Show, QgsProperty.fromExpression(_OWN_MAP))
    return QgsVectorLayerSimpleLabeling(settings)
