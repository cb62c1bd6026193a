"""A PDF sheet on the map, drawn anew for each view so that it is sharp at any zoom."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from qgis.core import (
    QgsCsException,
    QgsPointXY,
)
from qgis.gui import QgsMapCanvas, QgsMapCanvasItem
from qgis.PyQt.QtCore import QObject, QPointF, QRectF, Qt
from qgis.PyQt.QtGui import QImage, QPainter, QPainterPath, QTransform

from ..core.intake.pdf.pixels import MOST_PIXELS_A_UNIT, Pixels, rendered
from ..core.intake.pdf.view import SheetView
from ..processing.geometry import (
    transform_from_county,
)
from .backdrops import backdrop_layers
from .jobs import Jobs
from .widgets import single_shot_timer

_WHOLE, _CLOSE = "whole", "close"
_WHOLE_PX, _MOST_PX = 1600, 5000
_OVERSAMPLED = 2  # so that it is smooth when turned, and fine lines keep their weight
_SETTLING_MS = 80
_BELOW_RUBBER_BANDS = -5


def image_of(pixels: Pixels) -> QImage:
    rows, columns, _ = pixels.shape
    image = QImage(
        np.ascontiguousarray(pixels).tobytes(), columns, rows, 3 * columns, QImage.Format.Format_RGB888
    )
    return image.convertToFormat(QImage.Format.Format_RGB32)


@dataclass(frozen=True)
class _Tile:
    image: QImage
    on_page: QRectF


class _Item(QgsMapCanvasItem):
    """Its paper is clear, so that parcels, photographs and the review show through."""

    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self.corners: list[QgsPointXY] = []  # the page's top left, top right and bottom left, on the map
        self.page = QRectF()
        self.tiles: dict[str, _Tile] = {}
        self._bounds = QRectF()
        self.setZValue(_BELOW_RUBBER_BANDS)

    def to_screen(self) -> QTransform:
        origin, right, bottom = (self.toCanvasCoordinates(corner) for corner in self.corners)
        across, down = (right - origin) / self.page.width(), (bottom - origin) / self.page.height()
        return QTransform(across.x(), across.y(), down.x(), down.y(), origin.x(), origin.y())

    def boundingRect(self) -> QRectF:
        return self._bounds

    def updatePosition(self) -> None:
        self.prepareGeometryChange()
        size = self._canvas.viewport().size()
        self._bounds = QRectF(-size.width(), -size.height(), 3 * size.width(), 3 * size.height())
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        if not (self.corners and self.tiles):
            return
        painter.save()
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Multiply)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setTransform(self.to_screen(), True)
        rest = QPainterPath()
        rest.addRect(self.page)
        if close := self.tiles.get(_CLOSE):
            painter.drawImage(close.on_page, close.image)
            rest.addRect(close.on_page)
        if whole := self.tiles.get(_WHOLE):
            painter.setClipPath(rest, Qt.ClipOperation.IntersectClip)
            painter.drawImage(whole.on_page, whole.image)
        painter.restore()


class SheetPicture(QObject):
    """It shows while the sheet's layer, which is only its edge, is ticked."""

    def __init__(self, canvas: QgsMapCanvas, refused: Any, parent: QObject) -> None:
        super().__init__(parent)
        self._canvas, self._refused = canvas, refused
        self._view: SheetView | None = None
        self.item, self.jobs = _Item(canvas), Jobs(self)
        self._settled = single_shot_timer(self, _SETTLING_MS, self._draw_close)
        for signal in self._signals():
            signal.connect(self._follow)

    def _signals(self) -> tuple[Any, ...]:
        return self._canvas.extentsChanged, self._canvas.layersChanged, self._canvas.destinationCrsChanged

    def show(self, view: SheetView | None) -> None:
        if view == self._view:
            return
        is_new = view is None or self._view is None or view.sheet is not self._view.sheet
        self._view = view
        if is_new:
            self.jobs.cancel()
            self.item.tiles = {}
            if view:
                self.item.page = QRectF(0, 0, *view.sheet.page.leaf.size)
                self._draw(_WHOLE, self.item.page, _WHOLE_PX / max(view.sheet.page.leaf.size))
        self._follow()

    def shut_down(self) -> None:
        for signal in self._signals():
            signal.disconnect(self._follow)
        self._settled.stop()
        self.jobs.shut_down()
        self._canvas.scene().removeItem(self.item)

    def _follow(self) -> None:
        self.item.corners, view = [], self._view
        if view and any(layer in self._canvas.layers() for layer in backdrop_layers()):
            width, height = view.sheet.page.leaf.size
            corners = view.to_map(view.from_page(shapely.points([(0, 0), (width, 0), (0, height)])))
            transform = transform_from_county(self._canvas.mapSettings().destinationCrs())
            with suppress(QgsCsException):  # this projection cannot show it
                self.item.corners = [transform.transform(QgsPointXY(at.x, at.y)) for at in corners]
            self._settled.start()
        self.item.updatePosition()

    def _draw_close(self) -> None:
        if not self.item.corners:
            return
        to_screen = self.item.to_screen()
        window = to_screen.inverted()[0].mapRect(QRectF(self._canvas.viewport().rect())) & self.item.page
        per_pt = abs(to_screen.determinant()) ** 0.5 * self._canvas.devicePixelRatioF()
        if min(window.width(), window.height()) * per_pt >= 1:
            self.jobs.cancel(_CLOSE)
            self._draw(
                _CLOSE, window, min(_OVERSAMPLED * per_pt, _MOST_PX / max(window.width(), window.height()))
            )

    def _draw(self, kind: str, window: QRectF, per_pt: float) -> None:
        if (view := self._view) is None:
            return
        per_pt = min(per_pt, MOST_PIXELS_A_UNIT / view.sheet.page.leaf.unit_pt)
        box = (window.left(), window.top(), window.right(), window.bottom())

        def work(progress: Any) -> Pixels:
            progress.step(0)
            return rendered(view.sheet.page.leaf, box, per_pt)

        def done(pixels: Pixels) -> None:
            if self._view and self._view.sheet is view.sheet:
                image = image_of(pixels)
                corner = window.topLeft() + QPointF(image.width(), image.height()) / per_pt
                self.item.tiles[kind] = _Tile(image, QRectF(window.topLeft(), corner))
                self.item.update()

        self.jobs.start(kind, "", work, done, self._refused if kind == _WHOLE else lambda _: None)
