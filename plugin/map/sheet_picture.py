"""A PDF sheet on the map, drawn anew for each view so that it is sharp at any zoom."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
import shapely
from qgis.core import QgsCsException, QgsPointXY
from qgis.gui import QgsMapCanvas, QgsMapCanvasItem
from qgis.PyQt.QtCore import QObject, QPointF, QRectF, Qt, pyqtBoundSignal
from qgis.PyQt.QtGui import QImage, QPainter, QPainterPath, QTransform

from ...core.base.arrays import GeometryArray
from ...core.base.progress import Progress
from ...core.intake.takeoff.pdf.document import PdfPage
from ...core.intake.takeoff.pdf.gdal_pdf import Pixels
from ...core.intake.takeoff.pdf.rendering import MAX_PIXELS_A_UNIT, render_window
from ...processing.geometry import transform_from_county
from ..jobs import JobQueue, OnError
from ..widgets.controls import single_shot_timer

_WHOLE_PAGE, _CLOSE_UP = "whole", "close"
_WHOLE_PX, _MAX_PX = 1600, 5000
_OVERSAMPLING = 2  # so that it is smooth when turned, and fine lines keep their weight
_SETTLING_MS = 80
_BELOW_RUBBER_BANDS = -5


def to_qimage(pixels: Pixels) -> QImage:
    rows, columns, _ = pixels.shape
    data = np.ascontiguousarray(pixels).tobytes()
    image = QImage(data, columns, rows, 3 * columns, QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


class _SheetItem(QgsMapCanvasItem):
    """Paints a sheet's tiles. Its paper is clear, so parcels, photographs and the review show through."""

    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self.corners: list[QgsPointXY] = []  # the page's top left, top right and bottom left, on the map
        self.page = QRectF()
        self.tiles: dict[str, tuple[QRectF, QImage]] = {}  # each with its place on the page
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

    def paint(self, painter: QPainter, *_: object) -> None:
        if not (self.corners and self.tiles):
            return
        painter.save()
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Multiply)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setTransform(self.to_screen(), True)
        rest = QPainterPath()
        rest.addRect(self.page)
        if close := self.tiles.get(_CLOSE_UP):
            painter.drawImage(*close)
            rest.addRect(close[0])
        if whole := self.tiles.get(_WHOLE_PAGE):
            painter.setClipPath(rest, Qt.ClipOperation.IntersectClip)
            painter.drawImage(*whole)
        painter.restore()


class SheetRenderer(QObject):
    """Renders a page for a map's view, for as long as it `is_shown`."""

    def __init__(
        self,
        canvas: QgsMapCanvas,
        on_error: OnError,
        parent: QObject,
        is_shown: Callable[[], bool] = lambda: True,
    ) -> None:
        super().__init__(parent)
        self._canvas, self._is_shown = canvas, is_shown
        self._page: PdfPage | None = None
        self._corners_ft: list[shapely.Point] = []
        self.item, self.jobs = _SheetItem(canvas), JobQueue(self, on_error)
        self._close_up_timer = single_shot_timer(self, _SETTLING_MS, self._render_close_up)
        for signal in self._signals():
            signal.connect(self._update_position)

    def _signals(self) -> tuple[pyqtBoundSignal, ...]:
        return self._canvas.extentsChanged, self._canvas.layersChanged, self._canvas.destinationCrsChanged

    def show(self, page: PdfPage | None, to_map: Callable[[GeometryArray], GeometryArray]) -> None:
        """Show a page, or none. `to_map` takes its points to county feet."""
        if page is not self._page:
            self.jobs.cancel()
            self._page, self.item.tiles = page, {}
            if page:
                self.item.page = QRectF(0, 0, *page.size)
                self._render(_WHOLE_PAGE, self.item.page, _WHOLE_PX / max(page.size))
        width, height = self.item.page.width(), self.item.page.height()
        corners = list(to_map(shapely.points([(0, 0), (width, 0), (0, height)]))) if page else []
        if corners != self._corners_ft or not self.item.tiles:
            self._corners_ft = corners
            self._update_position()

    def shut_down(self) -> None:
        for signal in self._signals():
            signal.disconnect(self._update_position)
        self._canvas.scene().removeItem(self.item)

    def _update_position(self) -> None:
        self.item.corners = []
        if self._page and self._is_shown():
            transform = transform_from_county(self._canvas.mapSettings().destinationCrs())
            with suppress(QgsCsException):  # this projection cannot show it
                self.item.corners = [transform.transform(QgsPointXY(at.x, at.y)) for at in self._corners_ft]
            self._close_up_timer.start()
        self.item.updatePosition()

    def _render_close_up(self) -> None:
        if not (self.item.corners and self._page):
            return
        to_screen = self.item.to_screen()
        window = to_screen.inverted()[0].mapRect(QRectF(self._canvas.viewport().rect())) & self.item.page
        px_per_pt = abs(to_screen.determinant()) ** 0.5 * self._canvas.devicePixelRatioF()
        is_whole_enough = _OVERSAMPLING * px_per_pt <= _WHOLE_PX / max(self._page.size)
        if min(window.width(), window.height()) * px_per_pt >= 1 and not is_whole_enough:
            self.jobs.cancel(_CLOSE_UP)
            max_px_per_pt = _MAX_PX / max(window.width(), window.height())
            self._render(_CLOSE_UP, window, min(_OVERSAMPLING * px_per_pt, max_px_per_pt))

    def _render(self, kind: str, window: QRectF, px_per_pt: float) -> None:
        if (page := self._page) is None:
            return
        px_per_pt = min(px_per_pt, MAX_PIXELS_A_UNIT / page.unit_pt)
        box = (window.left(), window.top(), window.right(), window.bottom())

        def work(progress: Progress) -> Pixels:
            progress.step(0)
            return render_window(page, box, px_per_pt)

        def on_done(pixels: Pixels) -> None:
            if self._page is page:
                image = to_qimage(pixels)
                corner = window.topLeft() + QPointF(image.width(), image.height()) / px_per_pt
                self.item.tiles[kind] = QRectF(window.topLeft(), corner), image
                self.item.update()

        self.jobs.start(kind, "", work, on_done, None if kind == _WHOLE_PAGE else lambda _: None)
