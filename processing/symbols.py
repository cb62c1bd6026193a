"""The style table in QGIS: symbols for any shapes, and the renderer and labels of a result layer."""

from collections.abc import Iterator, Mapping

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsExpression,
    QgsFeatureRenderer,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsNullSymbolRenderer,
    QgsPalLayerSettings,
    QgsProperty,
    QgsRuleBasedRenderer,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsSymbolLayer,
    QgsTextBackgroundSettings,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtCore import QSizeF
from qgis.PyQt.QtGui import QColor

from ..core.outputs.maps.styles import (
    FEATURE_TEXT,
    GROUP_COLORS,
    FeatureText,
    LineStyle,
    Marker,
    Style,
    rgba,
    styles_of,
)

_SYMBOL_CLASSES = (QgsMarkerSymbol, QgsLineSymbol, QgsFillSymbol)  # by dimension
_DIMENSIONS = {Qgis.GeometryType.Point: 0, Qgis.GeometryType.Line: 1}
_VERTICES = {"end": "LastVertex", "ends": "FirstVertex|LastVertex"}


def dimension_of(layer: QgsVectorLayer) -> int:
    """2 for a layer of areas, 1 for lines and 0 for points."""
    return _DIMENSIONS.get(layer.geometryType(), 2)


def build_symbol(style: Style, dimension: int, weight: float = 1) -> QgsSymbol:
    """The style for areas (2), lines (1) or points (0), with every size multiplied by `weight`."""
    return _SYMBOL_CLASSES[dimension](list(_symbol_layers(style, dimension, weight)))


def apply_style(layer: QgsVectorLayer, source: str) -> None:
    """Draw and label the layer as the style table does that source."""
    layer.setRenderer(_renderer(styles_of(source), dimension_of(layer)))
    if text := FEATURE_TEXT.get(source):
        layer.setLabeling(_labeling(text))
        layer.setLabelsEnabled(True)


def filter_expression(style: Style) -> str:
    """What picks the style's features in QGIS or in SQL, or "" if it takes them all."""
    tests = (
        f"{QgsExpression.quotedColumnRef(name)} IN ({', '.join(map(QgsExpression.quotedString, values))})"
        for name, values in style.where.items()
    )
    return style.filter or " AND ".join(tests)


def _renderer(styles: list[Style], dimension: int) -> QgsFeatureRenderer:
    if len(styles) == 1 and not filter_expression(styles[0]):
        if not any(_symbol_layers(styles[0], dimension, 1)):  # QGIS would give an empty symbol a layer
            return QgsNullSymbolRenderer()
        return QgsSingleSymbolRenderer(build_symbol(styles[0], dimension))
    root = QgsRuleBasedRenderer.Rule(None)
    for level, style in enumerate(styles):
        symbol = build_symbol(style, dimension)
        for part in symbol.symbolLayers():
            part.setRenderingPass(len(styles) if part.layerType() == "CentroidFill" else level)
        rule = QgsRuleBasedRenderer.Rule(symbol, filterExp=filter_expression(style), label=style.label)
        root.insertChild(0, rule)
    return QgsRuleBasedRenderer(root)


def _symbol_layers(style: Style, dimension: int, weight: float) -> Iterator[QgsSymbolLayer]:
    if style.casing:
        yield _line(style.casing, weight)
    if style.fill and dimension == 2:
        yield _create("SimpleFill", {"color": _color(style.fill), "outline_style": "no"})
    if (hatch := style.hatch) and dimension == 2:
        for angle in hatch.angles:
            lines = _create("LinePatternFill", {"angle": angle, "distance": hatch.spacing * weight})
            lines.setSubSymbol(QgsLineSymbol([_line(hatch.line, weight)]))
            yield lines
    if style.line:
        yield _line(style.line, weight)
    if style.marker:
        yield _markers(style.marker, dimension, weight)


def _line(stroke: LineStyle, weight: float) -> QgsSymbolLayer:
    properties = {
        "line_color": _color(stroke.color),
        "line_width": stroke.width * weight,
        "capstyle": "round",
    }
    if stroke.dashes:
        dashes = ";".join(str(length * weight) for length in stroke.dashes)
        properties |= {"use_custom_dash": 1, "customdash": dashes, "capstyle": "flat"}
    return _create("SimpleLine", properties | {"joinstyle": "round"})


def _markers(marker: Marker, dimension: int, weight: float) -> QgsSymbolLayer:
    """One marker for a point, or what repeats it along a line or over an area."""
    look = {"name": marker.shape, "size": marker.size * weight, "angle": marker.angle, "joinstyle": "miter"}
    look["color"] = _color(marker.fill or "#00000000")
    if line := marker.line:
        look |= {"outline_color": _color(line.color), "outline_width": line.width * weight}
    else:
        look["outline_style"] = "no"
    stamp = _create("SimpleMarker", look)
    if dimension == 0:
        return stamp
    if marker.grid:
        across, down = (step * weight for step in marker.grid)
        grid = {"distance_x": across, "distance_y": down, "displacement_x": across / 2}
        repeater = _create("PointPatternFill", grid)
    elif step := marker.every * weight:
        repeater = _create("MarkerLine", {"interval": step, "offset_along_line": step / 2})
    elif marker.at in _VERTICES:
        repeater = _create("MarkerLine", {"placements": _VERTICES[marker.at]})
    else:
        repeater = _create("CentroidFill", {"point_on_surface": 1, "point_on_all_parts": 0})
    repeater.setSubSymbol(QgsMarkerSymbol([stamp]))
    return repeater


def _create(class_name: str, properties: Mapping[str, object]) -> QgsSymbolLayer:
    written = {name: str(value) for name, value in properties.items()}
    return QgsApplication.symbolLayerRegistry().createSymbolLayer(class_name, written)


def _color(color: str) -> str:
    """Qt would read the last two digits of #rrggbbaa as blue."""
    return ",".join(map(str, rgba(color)))


def _labeling(text: FeatureText) -> QgsVectorLayerSimpleLabeling:
    settings = QgsPalLayerSettings()
    settings.fieldName, settings.isExpression = text.expression, True
    settings.placement, settings.dist = getattr(Qgis.LabelPlacement, text.placement), text.distance
    settings.centroidInside = True
    settings.scaleVisibility, settings.minimumScale = bool(text.smallest_scale), text.smallest_scale
    settings.obstacleSettings().setIsObstacle(False)
    form = settings.format()
    form.setSize(text.size)
    if text.disc:
        settings.priority = 9
        form.setColor(QColor("white"))
        form.setForcedBold(True)
        disc = form.background()
        disc.setEnabled(True)
        disc.setType(QgsTextBackgroundSettings.ShapeType.ShapeCircle)
        disc.setSize(QSizeF(0.7, 0.7))
        disc.setFillSymbol(QgsFillSymbol.createSimple({"outline_color": "white", "outline_width": "0.3"}))
        colors = ", ".join(f"'{group}', '{color}'" for group, color in GROUP_COLORS.items())
        color = QgsProperty.fromExpression(f"map({colors})[{text.disc}]")
        settings.dataDefinedProperties().setProperty(QgsPalLayerSettings.Property.ShapeFillColor, color)
    else:
        form.setColor(QColor(text.color))
        form.buffer().setEnabled(True)
        form.buffer().setSize(0.8)
    settings.setFormat(form)
    return QgsVectorLayerSimpleLabeling(settings)
