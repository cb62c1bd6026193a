"""QGIS symbols from styles/exhibit/symbols.toml, and the lettering of maps."""

import tomllib
from collections.abc import Mapping
from functools import cache
from typing import Any

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsProperty,
    QgsSymbol,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtCore import QSizeF
from qgis.PyQt.QtGui import QColor

from ...core.outputs.exhibit.content import Lettering
from ...core.outputs.exhibit.items import INK, SOFT_INK
from ...core.outputs.exhibit.labels import NUMBERS, is_bold, letter_pt
from ...core.outputs.exhibit.paper import Sizes
from ..base import STYLES
from .fonts import text_format

OWN_MAP = '"map" = @map_id'
_KINDS = {
    Qgis.SymbolType.Marker: QgsMarkerSymbol,
    Qgis.SymbolType.Line: QgsLineSymbol,
    Qgis.SymbolType.Fill: QgsFillSymbol,
}
_COLOURS = {
    Lettering.FINDING: "#ffffff",
    Lettering.WATER: "#0a4a8c",
    Lettering.ROAD: SOFT_INK,
    Lettering.CONTOUR: "#5e4326",
}


@cache
def definitions() -> dict[str, list[dict[str, Any]]]:
    return tomllib.loads((STYLES / "exhibit" / "symbols.toml").read_text("utf-8"))


def symbol(style: str, weight: float) -> QgsSymbol:
    layers = [_symbol_layer(definition, weight) for definition in definitions()[style]]
    return _KINDS[layers[0].type()](layers)


def _symbol_layer(definition: Mapping[str, Any], weight: float) -> Any:
    def written(value: Any) -> str:
        return str(value * weight) if isinstance(value, float) else str(value)

    properties = {
        key: written(value) for key, value in definition.items() if key not in ("type", "marker", "line")
    }
    if "dashes" in definition:
        dashes = ";".join(written(length) for length in definition["dashes"])
        properties |= {"use_custom_dash": "1", "customdash": dashes, "capstyle": "flat"}
    properties = {"joinstyle": "round"} | properties
    layer = QgsApplication.symbolLayerRegistry().createSymbolLayer(definition["type"], properties)
    if "marker" in definition:
        marker = _symbol_layer({"type": "SimpleMarker", **definition["marker"]}, weight)
        layer.setSubSymbol(QgsMarkerSymbol([marker]))
    if "line" in definition:
        layer.setSubSymbol(
            QgsLineSymbol([_symbol_layer({"type": "SimpleLine", **definition["line"]}, weight)])
        )
    return layer


def labeling(kind: Lettering, family: str, sizes: Sizes) -> QgsVectorLayerSimpleLabeling:
    """Each label stands exactly on its point, and reads a field, never an expression."""
    form = text_format(
        family,
        letter_pt(kind, sizes),
        bold=is_bold(kind),
        italic=kind is Lettering.WATER,
        colour=_COLOURS.get(kind, INK),
    )
    if kind in (Lettering.FIGURE, Lettering.MATCH):
        ground = form.background()
        ground.setEnabled(True)
        ground.setFillSymbol(QgsFillSymbol.createSimple({"color": "#ffffff", "outline_style": "no"}))
        ground.setSize(QSizeF(0.5, 0))
    elif kind not in NUMBERS:
        halo = form.buffer()
        halo.setEnabled(True)
        halo.setSize((0.5 if kind is Lettering.CONTOUR else 0.75) * sizes.weight)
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
    properties.setProperty(QgsPalLayerSettings.Property.Show, QgsProperty.fromExpression(OWN_MAP))
    return QgsVectorLayerSimpleLabeling(settings)
