"""The pointer on the map, and the outlines drawn over it, all in county feet."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from qgis.core import (
    QgsCsException,
    QgsPointXY,
)
from qgis.gui import QgsMapCanvas, QgsMapMouseEvent, QgsMapTool, QgsRubberBand
from qgis.PyQt.QtCore import QEvent, QObject, QPoint, Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor, QKeyEvent, QKeySequence

from ..core.intake.takeoff.pickable import Pickable
from ..core.model.takeoff import XY
from ..processing.geometry import (
    county_crs,
    to_qgs_geometry,
    transform_to_county,
)
from .widgets import Label

_REACH_PX = 10
_TAG_WIDTH_PX, _TAG_OFFSET_PX = 270, 18


@dataclass(frozen=True)
class Spot:
    at: XY
    reach_ft: float  # what looks near, at this zoom

    def snap_to(self, source: Pickable) -> XY:
        """The nearest corner of a drawing or sheet that is within reach, in its own coordinates."""
        return source.snapped(*source.from_map(*self.at), self.reach_ft / source.feet_per_unit)


class Pointer(QgsMapTool):
    moved = pyqtSignal(object)  # each with a Spot
    pressed = pyqtSignal(object)
    clicked = pyqtSignal(object)
    right_clicked = pyqtSignal()
    left_the_map = pyqtSignal()
    escaped = pyqtSignal()
    undone = pyqtSignal()

    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__(canvas)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self._before: QgsMapTool | None = None
        self._pixel = QPoint()
        self.tag = Label()
        self.tag.setParent(canvas)
        self.tag.setMaximumWidth(_TAG_WIDTH_PX)
        self.tag.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.tag.setStyleSheet("background: #fffef2; color: #111; border: 1px solid #777; padding: 3px;")
        self.tag.hide()
        self.deactivated.connect(self.tag.hide)
        canvas.installEventFilter(self)

    def take_up(self) -> None:
        if not self.isActive():
            before = self.canvas().mapTool()
            self._before = before._before if isinstance(before, Pointer) else before
            self.canvas().setMapTool(self)

    def put_down(self) -> None:
        if self.isActive():
            self.canvas().unsetMapTool(self)
            with suppress(RuntimeError):  # its plugin may have been unloaded
                if self._before is not None:
                    self.canvas().setMapTool(self._before)

    def shut_down(self) -> None:
        self.put_down()
        self.canvas().removeEventFilter(self)
        self.tag.deleteLater()
        self.deleteLater()

    def say(self, words: str) -> None:
        """Beside the pointer, and within the map."""
        self.tag.say(words if self.isActive() else "")
        width = min(max(map(self.tag.fontMetrics().horizontalAdvance, words.split("\n"))) + 16, _TAG_WIDTH_PX)
        self.tag.resize(width, self.tag.heightForWidth(width))
        room, corner = (
            self.canvas().size() - self.tag.size(),
            self._pixel + QPoint(_TAG_OFFSET_PX, _TAG_OFFSET_PX),
        )
        self.tag.move(min(corner.x(), room.width()), min(corner.y(), room.height()))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave and self.isActive():
            self.tag.hide()
            self.left_the_map.emit()
        return False

    def canvasMoveEvent(self, event: QgsMapMouseEvent) -> None:
        self._tell(self.moved, event)

    def canvasPressEvent(self, event: QgsMapMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._tell(self.pressed, event)

    def canvasReleaseEvent(self, event: QgsMapMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._tell(self.clicked, event)
        elif event.button() == Qt.MouseButton.RightButton:
            self.right_clicked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """To the canvas, an ignored key is one that the tool has used."""
        if event.key() == Qt.Key.Key_Escape:
            self.escaped.emit()
            event.ignore()
        elif event.key() == Qt.Key.Key_Backspace or event.matches(QKeySequence.StandardKey.Undo):
            self.undone.emit()
            event.ignore()

    def _tell(self, signal: Any, event: QgsMapMouseEvent) -> None:
        self._pixel, point = event.pixelPoint(), event.mapPoint()
        beside = QgsPointXY(point.x() + _REACH_PX * self.canvas().mapUnitsPerPixel(), point.y())
        transform = transform_to_county(self.canvas().mapSettings().destinationCrs())
        try:
            at, near = transform.transform(point), transform.transform(beside)
        except QgsCsException:
            return  # that is nowhere in the county's grid
        signal.emit(Spot((at.x(), at.y()), at.distance(near)))


class Outlines:
    """Each named set is replaced whole."""

    def __init__(self, canvas: QgsMapCanvas) -> None:
        self._canvas = canvas
        self.bands: dict[str, list[QgsRubberBand]] = {}

    def draw(
        self,
        name: str,
        shapes: Iterable[Any],
        colour: str,
        width: int = 2,
        tint: int = 0,
        dashed: bool = False,
    ) -> None:
        self.clear(name)
        for shape in shapes:
            geometry, fill = to_qgs_geometry(shape), QColor(colour)
            fill.setAlpha(tint)
            band = QgsRubberBand(self._canvas, geometry.type())
            band.setStrokeColor(QColor(colour))
            band.setFillColor(fill)
            band.setWidth(width)
            band.setIconSize(12)
            band.setLineStyle(Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
            band.setToGeometry(geometry, county_crs())
            self.bands.setdefault(name, []).append(band)

    def clear(self, *names: str) -> None:
        for name in names or list(self.bands):
            for band in self.bands.pop(name, ()):
                self._canvas.scene().removeItem(band)
