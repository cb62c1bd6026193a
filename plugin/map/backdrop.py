"""The drawing or sheet that shapes are picked from, shown as temporary map layers."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import shapely
from qgis.core import (
    Qgis,
    QgsFeature,
    QgsMapLayer,
    QgsNullSymbolRenderer,
    QgsPalLayerSettings,
    QgsProject,
    QgsProperty,
    QgsRectangle,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor
from shapely.geometry.base import BaseGeometry

from ...core.gis.units import COUNTY_CRS
from ...core.intake.layers.repair import parts_of_dimension
from ...core.intake.takeoff.cad.view import DrawingView
from ...core.intake.takeoff.candidates import PickSource
from ...core.intake.takeoff.pdf.view import SheetView
from ...core.outputs.maps.styles import STYLES
from ...processing.geometry import to_qgs_geometry
from ...processing.symbols import build_symbol, dimension_of

_BACKDROP_PROPERTY = "planreview/backdrop"
_INITIAL_EXTENT_PROPERTY = "planreview/first_view"
_LINES_PER_FEATURE = 200
_FONT_SIZE_PER_CAP_HEIGHT = 1.25  # in heights of a capital
_MIN_LEGIBLE_PX = 5


def _build_layers(source: PickSource | None) -> list[QgsMapLayer]:
    """The layers that show a source, from the top down."""
    if isinstance(source, SheetView):  # only its edge: SheetRenderer draws the page while that is checked
        edge = _shape_layer("MultiPolygon", "Sheet", "sheet_edge")
        page = shapely.multipolygons([shapely.box(0, 0, *source.sheet.page.pdf_page.size)])
        _add_features(edge, [(source.to_map(source.from_page(page)), [source.file])])
        return [edge]
    return _drawing_layers(source) if isinstance(source, DrawingView) else []


def _drawing_layers(source: DrawingView) -> list[QgsMapLayer]:
    linework = source.linework
    lines = _shape_layer("MultiLineString", "Lines", "drawing_line")
    leaders = np.array([leader.line for leader in linework.text.leaders], object)
    for name, shapes in (*linework.lines.items(), ("", leaders)):
        # QGIS loads a few large features far sooner than many small ones.
        bundles = np.split(source.to_map(shapes), range(_LINES_PER_FEATURE, len(shapes), _LINES_PER_FEATURE))
        _add_features(lines, ((shapely.multilinestrings(each), [name]) for each in bundles if len(each)))
    fills = _shape_layer("MultiPolygon", "Hatches", "drawing_hatch")
    for name, shapes in linework.fills.items():
        polygons = (shapely.multipolygons(parts_of_dimension(fill, 2)) for fill in source.to_map(shapes))
        _add_features(fills, ((polygon, [name]) for polygon in polygons))
    if len(source.crs_sample):  # a title block may lie at the origin, far from the plan
        boxes = shapely.bounds(source.to_map(source.crs_sample))
        distances = np.abs(boxes[:, :2] - np.median(boxes[:, :2], axis=0)).max(axis=1)
        near = boxes[distances <= max(4 * np.median(distances), distances.min())]
        extent = [*near[:, :2].min(axis=0).tolist(), *near[:, 2:].max(axis=0).tolist()]
        lines.setCustomProperty(_INITIAL_EXTENT_PROPERTY, extent)
    return [_text_layer(source), lines, fills]


def show_backdrop(source: PickSource | None, below: Sequence[QgsMapLayer]) -> None:
    """Show a source in place of the last one, under the group that holds `below`. None only removes."""
    project = QgsProject.instance()
    root, layers = project.layerTreeRoot(), _build_layers(source)
    old = [layer.id() for layer in backdrop_layers()]
    if source:
        above = [
            index + 1
            for index, node in enumerate(root.children())
            if below and hasattr(node, "findLayer") and node.findLayer(below[0].id())
        ]
        group = root.insertGroup(max(above, default=0), f"Plan: {source.file[-80:]}")
        group.setCustomProperty(_BACKDROP_PROPERTY, True)
        for layer in layers:
            layer.setCustomProperty(_BACKDROP_PROPERTY, True)
            layer.setCustomProperty("skipMemoryLayersCheck", 1)
            project.addMapLayer(layer, False)
            group.addLayer(layer)
    project.removeMapLayers(old)
    for group in root.findGroups(True):
        if group.customProperty(_BACKDROP_PROPERTY) and not group.children():
            group.parent().removeChildNode(group)


def backdrop_layers() -> list[QgsMapLayer]:
    layers = QgsProject.instance().mapLayers().values()
    return [layer for layer in layers if layer.customProperty(_BACKDROP_PROPERTY)]


def backdrop_extent() -> QgsRectangle:
    """The part of the backdrop that is worth showing first, in county feet."""
    extent = QgsRectangle()
    for layer in backdrop_layers():
        if initial := layer.customProperty(_INITIAL_EXTENT_PROPERTY):
            return QgsRectangle(*map(float, initial))
        extent.combineExtentWith(layer.extent())
    return extent


def _text_layer(source: DrawingView) -> QgsVectorLayer:
    fields = "field=words:string(0)&field=feet:double&field=clockwise:double"
    layer = _memory_layer("Point", "Lettering", fields)
    texts, rows = source.linework.text.texts, []
    for text, box in zip(texts, source.to_map(np.array([text.box for text in texts], object)), strict=True):
        (x, y), (end_x, end_y), _, top_left = shapely.get_coordinates(box)[:4]
        feet = _FONT_SIZE_PER_CAP_HEIGHT * text.height * source.feet_per_unit
        clockwise = -math.atan2(end_y - y, end_x - x)
        rows.append((shapely.Point(top_left), [text.wrapped, feet, math.degrees(clockwise)]))
    _add_features(layer, rows)
    text_format, labels, key = QgsTextFormat(), QgsPalLayerSettings(), QgsPalLayerSettings.Property
    text_format.setColor(QColor("#3c4650"))
    text_format.setSizeUnit(Qgis.RenderUnit.MetersInMapUnits)
    labels.setFormat(text_format)
    labels.fieldName, labels.placement = "words", Qgis.LabelPlacement.OverPoint
    labels.pointSettings().setQuadrant(Qgis.LabelQuadrantPosition.BelowRight)
    labels.multilineAlign = Qgis.LabelMultiLineAlignment.Left
    labels.upsidedownLabels = Qgis.UpsideDownLabelHandling.AlwaysAllowUpsideDown
    labels.fontLimitPixelSize, labels.fontMinPixelSize = True, _MIN_LEGIBLE_PX
    labels.placementSettings().setOverlapHandling(Qgis.LabelOverlapHandling.AllowOverlapAtNoCost)
    labels.dataDefinedProperties().setProperty(key.Size, QgsProperty.fromExpression('"feet" * 0.3048'))
    labels.dataDefinedProperties().setProperty(key.LabelRotation, QgsProperty.fromField("clockwise"))
    layer.setRenderer(QgsNullSymbolRenderer())
    layer.setLabeling(QgsVectorLayerSimpleLabeling(labels))
    layer.setLabelsEnabled(True)
    return layer


def _shape_layer(geometry_type: str, title: str, style: str) -> QgsVectorLayer:
    layer = _memory_layer(geometry_type, title, "field=layer:string")
    layer.renderer().setSymbol(build_symbol(STYLES[style], dimension_of(layer)))
    return layer


def _memory_layer(geometry_type: str, title: str, fields: str) -> QgsVectorLayer:
    options = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
    layer = QgsVectorLayer(f"{geometry_type}?crs={COUNTY_CRS}&{fields}", title, "memory", options)
    layer.setReadOnly(True)
    return layer


def _add_features(layer: QgsVectorLayer, rows: Iterable[tuple[BaseGeometry, list[object]]]) -> None:
    features = []
    for shape, values in rows:
        feature = QgsFeature(layer.fields())
        feature.setGeometry(to_qgs_geometry(shape))
        feature.setAttributes(values)
        features.append(feature)
    layer.dataProvider().addFeatures(features)
    layer.updateExtents()
