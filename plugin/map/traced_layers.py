"""The editable layers in which a reviewer traces a paper plan."""

from pathlib import Path

from qgis.core import (
    Qgis,
    QgsEditorWidgetSetup,
    QgsFeature,
    QgsProject,
    QgsValueMapFieldFormatter,
    QgsVariantUtils,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...core.base.errors import InputError
from ...core.dock.tracing import TRACED_ROLES, TracedShape, TracedShapes, tracing_path
from ...core.model.plan import APPROVED_PERMEABLE, ROLE_LABELS, Role
from ...core.outputs.maps.styles import takeoff_style
from ...processing.symbols import build_symbol, dimension_of

TRACING_PROPERTY = "planreview/tracing"
_ROLE_PROPERTY = "planreview/role"
ROLE_COLORS = {role: line.color for role in TRACED_ROLES if (line := takeoff_style(role).line)}
SURFACE_CHOICES = ("roof", "pavement", "gravel", "walk", "permeable", APPROVED_PERMEABLE)
_CHOICES = {"surface": SURFACE_CHOICES, "connected": ("yes", "no"), "removed": ("yes", "no")}
_ALIASES = {
    "surface": "Surface",
    "built": "Year or date built",
    "removed": "To be removed",
    "connected": "Directly connected",
}


class TracedLayers(QObject):
    """A tracing's layers. They are looked up each time, since the user may remove one or change project."""

    edited = pyqtSignal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._folder: Path | None = None
        self._connected_ids: set[str] = set()

    def open(self, folder: Path | None) -> None:
        """Load the tracing in a review's folder, and remove any other that has no unsaved edits."""
        self._folder, project = folder, QgsProject.instance()
        others = [
            layer.id()
            for layer in project.mapLayers().values()
            if layer.customProperty(TRACING_PROPERTY) not in (None, str(folder)) and not layer.isModified()
        ]
        project.removeMapLayers(others)
        for group in project.layerTreeRoot().findGroups():
            if group.customProperty(TRACING_PROPERTY) and not group.children():
                project.layerTreeRoot().removeChildNode(group)
        for role in TRACED_ROLES if folder else ():
            self.layer(role)

    def layer(self, role: Role) -> QgsVectorLayer:
        """The role's layer, loaded if need be."""
        layer = self._find_layer(role)
        if layer is None:
            layer = self._load_layer(role)
        if layer.id() not in self._connected_ids:
            self._connected_ids.add(layer.id())
            for signal in (layer.editCommandEnded, layer.layerModified, layer.afterRollBack):
                signal.connect(self.edited)
        return layer

    def count(self, role: Role) -> int | None:
        """How many shapes a role has, or None if its layer is not loaded."""
        layer = self._find_layer(role)
        return None if layer is None else max(int(layer.featureCount()), 0)

    def shapes(self) -> TracedShapes:
        """Every shape as it stands, saved or not, as plain data for another thread."""
        traced = {}
        for role in TRACED_ROLES:
            layer = self.layer(role)
            if not layer.isValid():
                raise InputError(f"The traced layer {layer.name()} cannot be read. Restore {layer.source()}.")
            if layer.subsetString():
                raise InputError(f"A filter hides some shapes of {layer.name()}. Clear the layer's filter.")
            traced[role] = [_to_traced_shape(feature) for feature in layer.getFeatures()]
        return traced

    def save(self) -> None:
        for layer in map(self.layer, TRACED_ROLES):
            if layer.isEditable() and not layer.commitChanges():
                raise InputError(f"{layer.name()} could not be saved. {' '.join(layer.commitErrors())}")

    def _find_layer(self, role: Role) -> QgsVectorLayer | None:
        for layer in QgsProject.instance().mapLayers().values():
            found = (layer.customProperty(TRACING_PROPERTY), layer.customProperty(_ROLE_PROPERTY))
            if found == (str(self._folder), role.value):
                return layer
        return None

    def _load_layer(self, role: Role) -> QgsVectorLayer:
        folder, project = self._folder or Path(), QgsProject.instance()
        layer = QgsVectorLayer(f"{tracing_path(folder)}|layername={role}", ROLE_LABELS[role], "ogr")
        layer.setCustomProperty(TRACING_PROPERTY, str(folder))
        layer.setCustomProperty(_ROLE_PROPERTY, role.value)
        if layer.isValid():
            layer.renderer().setSymbol(build_symbol(takeoff_style(role), dimension_of(layer)))
            _set_up_attribute_form(layer)
        root = project.layerTreeRoot()
        groups = [
            group for group in root.findGroups() if group.customProperty(TRACING_PROPERTY) == str(folder)
        ]
        if groups:
            group = groups[0]
        else:
            group = root.insertGroup(0, f"Tracing: {folder.name}")
            group.setCustomProperty(TRACING_PROPERTY, str(folder))
        project.addMapLayer(layer, False)
        group.addLayer(layer)
        return layer


def _to_traced_shape(feature: QgsFeature) -> TracedShape:
    geometry = feature.geometry()
    geometry.convertToStraightSegment()
    fields = {
        name: None if QgsVariantUtils.isNull(feature[name]) else str(feature[name])
        for name in feature.fields().names()
        if name in _ALIASES
    }
    return TracedShape(None if geometry.isNull() else bytes(geometry.asWkb()), fields)


def _set_up_attribute_form(layer: QgsVectorLayer) -> None:
    names = layer.fields().names()
    for index, name in enumerate(names):
        layer.setFieldAlias(index, _ALIASES.get(name, ""))
        if name in _CHOICES:
            value_map = [{"not stated": QgsValueMapFieldFormatter.NULL_VALUE}]
            value_map += [{word.replace("_", " "): word} for word in _CHOICES[name]]
            layer.setEditorWidgetSetup(index, QgsEditorWidgetSetup("ValueMap", {"map": value_map}))
        elif name not in _ALIASES:
            layer.setEditorWidgetSetup(index, QgsEditorWidgetSetup("Hidden", {}))
    if not _ALIASES.keys() & names:
        config = layer.editFormConfig()
        config.setSuppress(Qgis.AttributeFormSuppression.On)
        layer.setEditFormConfig(config)
