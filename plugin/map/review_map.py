"""The review on the map: one group of layers, and a highlight on the selected finding."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from qgis.core import (
    QgsCsException,
    QgsLayerTreeGroup,
    QgsMapLayer,
    QgsProject,
    QgsRectangle,
    QgsReferencedRectangle,
    QgsVectorLayer,
)
from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import QObject
from qgis.PyQt.QtGui import QPainter
from shapely.geometry.base import BaseGeometry

from ...core.dock.saved_review import SavedReview
from ...core.gis.units import COUNTY_EXTENT_FT
from ...core.model.review import COMPARISON_GPKG, REVIEW_GPKG, Review
from ...core.outputs.maps.styles import styles_of
from ...processing import result_layers
from ...processing.geometry import bounding_box, county_crs, transform_from_county
from ..jobs import IdleQueue
from ..widgets.controls import single_shot_timer
from .backdrop import backdrop_layers
from .pointer import RubberBands

OPEN_FILES_ARE_LOCKED = sys.platform == "win32"
_DOCK_PROPERTY = "planreview/dock"
_MIN_VIEW_FT = 120
_ZOOM_MARGIN = 1.25
_HIGHLIGHT_COLOR = "#00c8ff"
_SETTLING_MS = 30
_OPACITY_OVER_A_PLAN = 0.45


class _SavedLayer(QgsVectorLayer):
    """A saved review's layer. QGIS would warn of losing one that is saved under the temporary folder."""

    def isTemporary(self) -> bool:
        return False


class ReviewMap(QObject):
    def __init__(self, canvas: QgsMapCanvas, idle_queue: IdleQueue, parent: QObject) -> None:
        super().__init__(parent)
        self.canvas, self._idle_queue = canvas, idle_queue
        self._is_loading = self._has_pending_zoom = False
        self.needs_redraw = False  # the layers are older than the review in the dock
        self._saved_view: QgsReferencedRectangle | None = None  # while the layers are set aside
        self.highlight = RubberBands(canvas)
        self._is_checked: dict[str, bool] = {"changes": False}
        self._pending_box = QgsRectangle()
        # QGIS zooms to all of a project's first layers a moment after they load, so ours must come later.
        self._view_timer = single_shot_timer(self, _SETTLING_MS, self._apply_view)
        QgsProject.instance().cleared.connect(self.clear_highlight)
        QgsProject.instance().cleared.connect(self._stop_loading)

    @property
    def is_empty(self) -> bool:
        return not (self._is_loading or self.layers())

    def layers(self) -> list[QgsMapLayer]:
        layers = QgsProject.instance().mapLayers().values()
        return [layer for layer in layers if layer.customProperty(_DOCK_PROPERTY)]

    def show(self, saved: SavedReview) -> None:
        """Show a review in place of the last one's layers, keeping which of them were checked."""
        if self._saved_view is None:
            self.set_county_crs_if_empty()  # first, since a project with only our layers is not a new one
        self._save_view()
        self.clear(saved.folder)
        self.needs_redraw, self._is_loading = False, True
        self._idle_queue.start(self, self._load_layers(saved))

    def _load_layers(self, saved: SavedReview) -> Iterator[None]:
        changes = {"changes": "Changes"} if saved.comparison else {}
        layers, shown = [], result_layers.layers_to_draw(saved.review.cold_water.is_far)
        for file, titles in ((COMPARISON_GPKG, changes), (REVIEW_GPKG, shown)):
            for layer in (
                result_layers.load_styled_layers(saved.folder / file, titles, _SavedLayer) if titles else ()
            ):
                layers.append(layer)
                yield
        self._is_loading = False
        if self._has_pending_zoom or self._saved_view is not None:
            self._view_timer.start()
        if not layers:
            return
        project = QgsProject.instance()
        group = self._group()
        group.setName(f"Review: {' '.join(saved.review.title.split())[:80]}")
        for layer in layers:
            layer.setCustomProperty(_DOCK_PROPERTY, True)
            name = layer.customProperty(result_layers.NAME_PROPERTY)
            if backdrop_layers() and any(style.fill for style in styles_of(name)):
                layer.setOpacity(_OPACITY_OVER_A_PLAN)  # as a highlighter would, so that the plan can be read
                layer.setBlendMode(QPainter.CompositionMode.CompositionMode_Multiply)
            project.addMapLayer(layer, False)
            node = group.addLayer(layer)
            node.setExpanded(False)
            node.setItemVisibilityChecked(self._is_checked.get(name, True))

    def clear(self, folder: Path | None = None) -> None:
        """Remove the dock's layers, and any others that were loaded from that review."""
        self._stop_loading()
        project = QgsProject.instance()
        files = {folder / REVIEW_GPKG, folder / COMPARISON_GPKG} if folder else set()
        for layer in self.layers():
            files.add(Path(layer.customProperty(result_layers.SOURCE_PROPERTY)))
            if node := project.layerTreeRoot().findLayer(layer.id()):
                self._is_checked[layer.customProperty(result_layers.NAME_PROPERTY)] = (
                    node.itemVisibilityChecked()
                )
        self.canvas.stopRendering()
        for file in files:
            result_layers.remove_layers_from(project, file)
        for group in _our_groups():
            if not group.children():
                group.parent().removeChildNode(group)
        self.canvas.refresh()  # or, with no layer left, it would go on showing the last plan

    def release_files(self, folder: Path | None) -> None:
        """Before the review's files may be rewritten, remove the layers if they would lock them (Windows)."""
        if OPEN_FILES_ARE_LOCKED:
            self.needs_redraw |= not self.is_empty
            self._save_view()
            self.clear(folder)

    def set_layer_visible(self, name: str, is_checked: bool) -> None:
        """Show or hide one of the review's layers, now and whenever it is loaded again."""
        self._is_checked[name] = is_checked
        for layer in self.layers():
            node = QgsProject.instance().layerTreeRoot().findLayer(layer.id())
            if node and layer.customProperty(result_layers.NAME_PROPERTY) == name:
                node.setItemVisibilityChecked(is_checked)

    def set_county_crs_if_empty(self) -> None:
        """Give an empty project the county's coordinate system."""
        project = QgsProject.instance()
        if not project.mapLayers():
            project.setCrs(county_crs())

    def zoom_to_county_if_elsewhere(self) -> None:
        """Zoom to the county from where an empty project or an unplaced plan has left the map."""
        self.set_county_crs_if_empty()
        county, crs = QgsRectangle(*COUNTY_EXTENT_FT), self.canvas.mapSettings().destinationCrs()
        with suppress(QgsCsException):  # this projection cannot show it
            if not transform_from_county(crs).transformBoundingBox(county).contains(self.canvas.center()):
                self.zoom_when_loaded(county)

    def highlight_shape(self, shape: BaseGeometry | None) -> None:
        """Outline a shape and zoom to it. With none, the view stays."""
        self.clear_highlight()
        if shape is not None:
            self.highlight.draw("highlight", [shape], _HIGHLIGHT_COLOR, 3, 40)
            self.zoom(bounding_box([shape]))

    def clear_highlight(self) -> None:
        self.highlight.clear()

    def zoom_to_site(self, review: Review) -> None:
        features = [feature for name in ("site", "disturbed") for feature in review.layers.get(name, ())]
        if features:
            self.zoom_when_loaded(bounding_box(feature.shape for feature in features))

    def zoom_when_loaded(self, box_ft: QgsRectangle) -> None:
        """Zoom once the layers have loaded, after QGIS's own zoom to them."""
        self._pending_box, self._saved_view, self._has_pending_zoom = box_ft, None, True
        self._view_timer.start()

    def zoom(self, box_ft: QgsRectangle) -> None:
        width, height = (max(side * _ZOOM_MARGIN, _MIN_VIEW_FT) for side in (box_ft.width(), box_ft.height()))
        view = QgsRectangle.fromCenterAndSize(box_ft.center(), width, height)
        crs = self.canvas.mapSettings().destinationCrs()
        if self._saved_view is not None:
            crs = self._saved_view.crs()
        try:
            view = transform_from_county(crs).transformBoundingBox(view)
        except QgsCsException:
            return  # this projection cannot show the site
        self._pending_box = box_ft  # a view that waits for the layers is now this one
        if self._saved_view is not None:
            self._saved_view = QgsReferencedRectangle(view, crs)
        self.canvas.setExtent(view)
        self.canvas.refresh()

    def _save_view(self) -> None:
        """Note the view and projection. QGIS resets both from a project's first layers, as ours may be."""
        if self.layers() and self._saved_view is None and not self._has_pending_zoom:
            self._saved_view = QgsReferencedRectangle(self.canvas.extent(), QgsProject.instance().crs())

    def _stop_loading(self) -> None:
        self._idle_queue.discard_steps(self)
        self._is_loading = False

    def _apply_view(self) -> None:
        if self._is_loading:
            return
        view, self._saved_view, self._has_pending_zoom = self._saved_view, None, False
        if view is None:
            self.zoom(self._pending_box)
        else:
            QgsProject.instance().setCrs(view.crs())
            self.canvas.setExtent(view)
            self.canvas.refresh()

    def _group(self) -> QgsLayerTreeGroup:
        """The review's layer group, made if need be. It outlives our layers if it holds one of the user's."""
        if groups := _our_groups():
            return groups[0]
        group = QgsProject.instance().layerTreeRoot().insertGroup(0, "")
        group.setCustomProperty(_DOCK_PROPERTY, True)
        return group


def _our_groups() -> list[QgsLayerTreeGroup]:
    groups = QgsProject.instance().layerTreeRoot().findGroups(True)
    return [group for group in groups if group.customProperty(_DOCK_PROPERTY)]
