"""What is picked from, as layers on the map."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import singledispatch
from typing import Any

import numpy as np
import shapely
from qgis.core import (
    Qgis,
    QgsFeature,
    QgsGeometry,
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

from ..core.gis.grid import COUNTY_CRS
from ..core.intake.pdf.view import SheetView
from ..core.intake.repair import parts_of
from ..core.intake.takeoff.pickable import Pickable
from ..core.intake.takeoff.view import DrawingView
from ..core.outputs.maps.styles import STYLES
from ..processing.symbols import build_symbol

_OURS = "planreview/backdrop"
_FIRST_VIEW = "planreview/first_view"
_LINES_A_FEATURE = 200
_TYPE_SIZE = 1.25  # in heights of a capital
_LEGIBLE_PX = 5


@singledispatch
def backdrop(source: object) -> list[QgsMapLayer]:
    """From the top down. Each kind of source registers its own."""
    raise TypeError(f"no backdrop is registered for {type(source).__name__}")


@backdrop.register
def _drawing(source: DrawingView) -> list[QgsMapLayer]:
    linework = source.linework
    lines = _layer("MultiLineString", "Lines", "field=layer:string")
    lines.renderer().setSymbol(build_symbol(STYLES["drawing_line"], 1))
    leaders = np.array([leader.line for leader in linework.lettering.leaders], object)
    for name, drawn in (*linework.lines.items(), ("", leaders)):
        _add(lines, ((bundle, [name]) for bundle in _bundles(source.to_map(drawn))))
    fills = _layer("MultiPolygon", "Hatches", "field=layer:string")
    fills.renderer().setSymbol(build_symbol(STYLES["drawing_hatch"], 2))
    for name, drawn in linework.fills.items():
        _add(fills, ((shapely.multipolygons(parts_of(one, 2)), [name]) for one in source.to_map(drawn)))
    if len(source.frame):  # a title block may lie at the origin, far from the plan
        boxes = shapely.bounds(source.to_map(source.frame))
        distances = np.abs(boxes[:, :2] - np.median(boxes[:, :2], axis=0)).max(axis=1)
        near = boxes[distances <= max(4 * np.median(distances), distances.min())]
        lines.setCustomProperty(
            _FIRST_VIEW, [*near[:, :2].min(axis=0).tolist(), *near[:, 2:].max(axis=0).tolist()]
        )
    return [_lettering(source), lines, fills]


@backdrop.register
def _sheet(source: SheetView) -> list[QgsMapLayer]:
    """Only its edge. SheetPicture draws the rest while this is ticked."""
    edge = _layer("MultiPolygon", "Sheet", "field=layer:string")
    edge.renderer().setSymbol(build_symbol(STYLES["sheet_edge"], 2))
    page = shapely.multipolygons([shapely.box(0, 0, *source.sheet.page.leaf.size)])
    _add(edge, [(source.to_map(source.from_page(page)), [source.file])])
    return [edge]


def show_backdrop(source: Pickable | None, below: Sequence[QgsMapLayer]) -> None:
    """In place of the last one, and under the group that holds `below`."""
    project = QgsProject.instance()
    root, layers = project.layerTreeRoot(), backdrop(source) if source else []
    old = [layer.id() for layer in project.mapLayers().values() if layer.customProperty(_OURS)]
    if source:
        above = [
            index + 1
            for index, node in enumerate(root.children())
            if below and hasattr(node, "findLayer") and node.findLayer(below[0].id())
        ]
        group = root.insertGroup(max(above, default=0), f"Plan: {source.file[-80:]}")
        group.setCustomProperty(_OURS, True)
        for layer in layers:
            layer.setCustomProperty(_OURS, True)
            layer.setCustomProperty("skipMemoryLayersCheck", 1)
            project.addMapLayer(layer, False)
            group.addLayer(layer)
    project.removeMapLayers(old)
    for group in root.findGroups(True):
        if group.customProperty(_OURS) and not group.children():
            group.parent().removeChildNode(group)


def backdrop_layers() -> list[QgsMapLayer]:
    return [layer for layer in QgsProject.instance().mapLayers().values() if layer.customProperty(_OURS)]


def backdrop_extent() -> QgsRectangle:
    whole = QgsRectangle()
    for layer in backdrop_layers():
        if first_view := layer.customProperty(_FIRST_VIEW):
            return QgsRectangle(*map(float, first_view))
        whole.combineExtentWith(layer.extent())
    return whole


def _bundles(lines: Any) -> Iterator[Any]:
    """QGIS takes a few large features far sooner than many small ones."""
    for start in range(0, len(lines), _LINES_A_FEATURE):
        yield shapely.multilinestrings(lines[start : start + _LINES_A_FEATURE])


def _lettering(source: DrawingView) -> QgsVectorLayer:
    layer = _layer("Point", "Lettering", "field=words:string(0)&field=feet:double&field=clockwise:double")
    texts, rows = source.linework.lettering.texts, []
    for text, box in zip(texts, source.to_map(np.array([text.box for text in texts], object)), strict=True):
        (x, y), (end_x, end_y), _, top_left = shapely.get_coordinates(box)[:4]
        feet, clockwise = _TYPE_SIZE * text.height * source.feet_per_unit, -math.atan2(end_y - y, end_x - x)
        rows.append((shapely.Point(top_left), [text.wrapped, feet, math.degrees(clockwise)]))
    _add(layer, rows)
    look, labels, key = QgsTextFormat(), QgsPalLayerSettings(), QgsPalLayerSettings.Property
    look.setColor(QColor("#3c4650"))
    look.setSizeUnit(Qgis.RenderUnit.MetersInMapUnits)
    labels.setFormat(look)
    labels.fieldName, labels.placement = "words", Qgis.LabelPlacement.OverPoint
    labels.pointSettings().setQuadrant(Qgis.LabelQuadrantPosition.BelowRight)
    labels.multilineAlign = Qgis.LabelMultiLineAlignment.Left
    labels.upsidedownLabels = Qgis.UpsideDownLabelHandling.AlwaysAllowUpsideDown
    labels.fontLimitPixelSize, labels.fontMinPixelSize = True, _LEGIBLE_PX
    labels.placementSettings().setOverlapHandling(Qgis.LabelOverlapHandling.AllowOverlapAtNoCost)
    labels.dataDefinedProperties().setProperty(key.Size, QgsProperty.fromExpression('"feet" * 0.3048'))
    labels.dataDefinedProperties().setProperty(key.LabelRotation, QgsProperty.fromField("clockwise"))
    layer.setRenderer(QgsNullSymbolRenderer())
    layer.setLabeling(QgsVectorLayerSimpleLabeling(labels))
    layer.setLabelsEnabled(True)
    return layer


def _layer(kind: str, title: str, fields: str) -> QgsVectorLayer:
    options = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
    layer = QgsVectorLayer(f"{kind}?crs={COUNTY_CRS}&{fields}", title, "memory", options)
    layer.setReadOnly(True)
    return layer


def _add(layer: QgsVectorLayer, rows: Iterable[tuple[Any, list[Any]]]) -> None:
    features = []
    for shape, values in rows:
        geometry, feature = QgsGeometry(), QgsFeature(layer.fields())
        geometry.fromWkb(shape.wkb)
        feature.setGeometry(geometry)
        feature.setAttributes(values)
        features.append(feature)
    layer.dataProvider().addFeatures(features)
    layer.updateExtents()
