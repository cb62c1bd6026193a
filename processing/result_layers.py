"""Result layers: drawn by the style table, with an action that opens the clause."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from qgis import utils
from qgis.core import (
    Qgis,
    QgsAction,
    QgsMapLayer,
    QgsProcessingContext,
    QgsProject,
    QgsProviderRegistry,
    QgsReferencedRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QTimer

from ..core.outputs.maps.styles import layer_titles, styles_of, styles_on
from .symbols import apply_style, filter_expression

SOURCE_PROPERTY = "planreview/source"
NAME_PROPERTY = "planreview/layer"
_AFTER_LOADING_MS = 600

# The layers of review.gpkg that are worth drawing, from the top down.
REVIEW_LAYERS = layer_titles(*reversed(dict.fromkeys(style.source[0] for style in styles_on("qgis"))))

# The anchor is cut down to letters, digits and hyphens, so that no attribute can become Python.
_OPEN_CLAUSE = (
    "from qgis.utils import iface, plugins\n"
    'if "planreview" not in plugins:\n'
    '    iface.messageBar().pushInfo("Open the clause", "Enable the Stormwater Plan Review plugin first.")\n'
    "else:\n"
    """    plugins["planreview"].show_clause("[% regexp_replace("anchor", '[^a-z0-9-]', '') %]")"""
)


def layers_to_draw(is_stream_far: bool) -> dict[str, str]:
    """A review's layers, less the line to a trout stream that is too far off to mention."""
    return {k: title for k, title in REVIEW_LAYERS.items() if not (is_stream_far and k == "cold_water_line")}


def style_result_layer(layer: QgsVectorLayer, source: str) -> None:
    apply_style(layer, source)
    if layer.fields().lookupField("anchor") >= 0:
        title, scopes = "Open the clause", {"Feature", "Canvas", "Field"}
        python = Qgis.AttributeActionType.GenericPython
        action = QgsAction(python, title, _OPEN_CLAUSE, "", False, title, scopes)
        layer.actions().addAction(action)
        layer.actions().setDefaultAction("Canvas", action.id())


def load_styled_layers(
    geopackage: Path, titles: Mapping[str, str], layer_class: type[QgsVectorLayer] = QgsVectorLayer
) -> Iterator[QgsVectorLayer]:
    """Those of the named layers that the file holds, in order, styled and read-only."""
    sublayers = QgsProviderRegistry.instance().providerMetadata("ogr").querySublayers(str(geopackage))
    uris = {sublayer.name(): sublayer.uri() for sublayer in sublayers}
    for name, title in titles.items():
        if name in uris:
            options = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
            options.forceReadOnly = True
            layer = layer_class(uris[name], title, "ogr", options)
            if styles_of(name):  # a large map's overview has its style in the file
                style_result_layer(layer, name)
            if name == "reference_areas":  # it also keeps the county's outline and more, which are not drawn
                layer.setSubsetString(" OR ".join(map(filter_expression, styles_of(name))))
            layer.setReadOnly(True)
            layer.setCustomProperty(SOURCE_PROPERTY, str(geopackage.resolve()))
            layer.setCustomProperty(NAME_PROPERTY, name)
            yield layer


def layers_loaded_from(project: QgsProject, geopackage: Path) -> list[QgsMapLayer]:
    """The layers that we loaded into the project from a file."""
    source, layers = str(geopackage.resolve()), project.mapLayers().values()
    return [layer for layer in layers if layer.customProperty(SOURCE_PROPERTY) == source]


def remove_layers_from(project: QgsProject | None, geopackage: Path) -> None:
    """Remove the layers that we loaded from a file.

    While one is open, Windows will not replace the file, and QGIS serves new layers from the old one.
    """
    if project is None:
        return
    old = [layer.id() for layer in layers_loaded_from(project, geopackage)]
    root = project.layerTreeRoot()
    groups = {node.parent() for layer_id in old if (node := root.findLayer(layer_id))}
    project.removeMapLayers(old)
    for group in groups:
        if group is not root and not group.children():
            group.parent().removeChildNode(group)


def _zoom_once_loaded(extent: QgsReferencedRectangle) -> None:
    """Zoom after a delay: in an empty project, QGIS zooms to new layers a moment after they are added."""
    if utils.iface is not None:
        QTimer.singleShot(_AFTER_LOADING_MS, lambda: utils.iface.mapCanvas().setReferencedExtent(extent))
        QTimer.singleShot(_AFTER_LOADING_MS, utils.iface.mapCanvas().refresh)


def load_on_completion(
    context: QgsProcessingContext, geopackage: Path, titles: Mapping[str, str], group: str
) -> list[QgsVectorLayer]:
    """Have Processing load the file's styled layers into a group, in place of any loaded from it before."""
    remove_layers_from(context.project(), geopackage)
    layers = list(load_styled_layers(geopackage, titles))
    for lots in (layer for layer in layers if layer.customProperty(NAME_PROPERTY) == "lots"):
        _zoom_once_loaded(QgsReferencedRectangle(lots.extent().scaled(1.3), lots.crs()))
    for position, layer in enumerate(reversed(layers)):
        details = QgsProcessingContext.LayerDetails(layer.name(), context.project())
        details.forceName, details.groupName, details.layerSortKey = True, group, position
        context.temporaryLayerStore().addMapLayer(layer)
        context.addLayerToLoadOnCompletion(layer.id(), details)
    return layers
